"""/models/experiments: any two runs side by side, and the form that starts another."""

from functools import partial
from typing import Any

from dash import html

from core.models.networks.metadata import Metadata
from core.services.background.jobs import JobKind
from core.services.models.runs import compare_runs, last_contrast
from core.services.models.scorers import Scorers
from core.services.models.trials import Contrast, MeasureChange
from core.services.models.versions import ensembles
from core.types import Role
from dashboard.components import runs, scores
from dashboard.components.basics import card, empty_state, graph, notice, page, page_header, table
from dashboard.components.forms import Filters, Form
from dashboard.figures.learning import learning_figure
from dashboard.pages.models.address import EXPERIMENTS, model_tabs
from dashboard.pages.models.training import experiment_form, training_state
from dashboard.pages.models.waiting import job_state, under_way
from dashboard.web.actions import Done, Values
from dashboard.web.site import Query, Site, current_account

PAIR = Filters("run-pair")
COMPARE = Form("compare-runs")
BEST_REFERENCE = "(best)"  # no scorer's name begins with a bracket


def register_experiments(site: Site) -> None:
    """Adds the page, and the action that compares two runs."""

    @site.page(EXPERIMENTS, Role.VIEWER, "Experiments")
    def layout(query: Query) -> html.Div:
        is_admin = current_account().may(Role.ADMIN)
        may_train = is_admin and not under_way(site, JobKind.TRAINING)
        return page(
            page_header("Models"),
            model_tabs(EXPERIMENTS),
            training_state(site, is_admin),
            *_two_runs(site, query),
            experiment_form(site) if may_train else None,
        )

    @site.action(COMPARE, Role.REVIEWER)
    def compare(values: Values) -> Done:
        if under_way(site, JobKind.TRIAL):
            return Done("A comparison is already under way.")
        chosen = values["first"], values["second"], values["against"]
        site.jobs.start(JobKind.TRIAL, partial(compare_runs, site.store, *chosen))
        return Done()


def _two_runs(site: Site, query: Query) -> list[Any]:
    known = {each.metadata.version: each.metadata for each in ensembles(site.store)}
    if len(known) == 1:
        explanation = (
            "A run trains the networks on this store, with settings that an admin chooses."
        )
        return [card("Compare two runs", empty_state("No runs yet", explanation))]
    *_, previous, newest = known.values()
    first = known.get(query.get("first", ""), previous)
    second = known.get(query.get("second", ""), newest)
    references = {each.name: each.title for each in Scorers.of(site.store).references}
    against = query["against"] if query.get("against") in references else ""
    names = {name: name for name in reversed(known)}
    choices = PAIR.layout(
        EXPERIMENTS,
        PAIR.select("first", "First run", names, first.version),
        PAIR.select("second", "Second run", names, second.version),
        PAIR.select(
            "against", "Against", {BEST_REFERENCE: "The best there is"} | references, against
        ),
    )
    comparison = _comparison(site, first.version, second.version, against)
    return [
        card("Compare two runs", choices, *comparison),
        html.Div([_run(first), _run(second)], className="grid"),
    ]


def _comparison(site: Site, first: str, second: str, against: str) -> list[Any]:
    if first == second:
        return [notice("Choose two different runs.")]
    state = job_state(site.jobs.latest(JobKind.TRIAL))  # first, since the job may end meanwhile
    if contrast := last_contrast(site.store, first, second, against):
        return _differences(first, second, contrast)
    if under_way(site, JobKind.TRIAL):
        return [state]
    if not current_account().may(Role.REVIEWER):
        return [html.P("A reviewer can start the comparison.", className="muted")]
    button = COMPARE.button("Compare", "primary", first=first, second=second, against=against)
    return [state, html.Div(button)]


def _differences(first: str, second: str, contrast: Contrast) -> list[Any]:
    headings = ["Model", *(column.title for column in scores.CONTRAST_COLUMNS)]
    rows = [
        [runs.compared_models(changes[0]), *map(_difference, changes)]
        for changes in scores.contrast_rows(contrast).values()
    ]
    key = (
        "Each cell is the second run minus the first, with its 95% interval over users, which "
        "needs five. Shares differ by percentage points. Bold: the interval excludes zero."
    )
    return [
        html.P(runs.verdict(first, second, contrast), className="models-headline"),
        html.P(scores.contrast_note(first, second, contrast)),
        html.Div(table(headings, rows), className="scores"),
        html.P(key, className="muted small"),
    ]


def _difference(change: MeasureChange) -> list[Any]:
    weight = html.Strong if change.difference.excludes_zero else html.Span
    values = html.Span(scores.change_text(change), className="interval")
    return [weight(runs.difference_text(change)), values]


def _run(metadata: Metadata) -> html.Section:
    settings = [
        part
        for heading, value in runs.settings_of(metadata).items()
        for part in (html.Dt(heading), html.Dd(value))
    ]
    curves: list[Any] = [html.P("Its file holds no learning curve.", className="muted")]
    if metadata.curves:
        key = "Solid: the tuning users. Dotted: the fitted users. The large dot is the epoch kept."
        description = f"The loss of each network of {metadata.version}, by epoch"
        chart = graph(learning_figure(metadata.curves), description)
        curves = [chart, html.P(key, className="muted small")]
    note = f"Trained on {metadata.trained_on}"
    return card(metadata.version, html.Dl(settings, className="run-settings"), *curves, note=note)
