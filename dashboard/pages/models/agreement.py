"""Any two scorers compared, with a Bland–Altman plot."""

from functools import partial
from typing import Any

from dash import html

from core.models.estimates import RECOMMENDED
from core.services.background.jobs import JobKind
from core.services.models.comparison import Comparison, compare, last_comparison
from core.services.models.scorers import Scorer, Scorers
from core.services.models.scoring import is_quick_to_score
from core.services.models.versions import scoring_inputs
from core.types import Refusal, Role
from dashboard.components import scores
from dashboard.components.basics import card, empty_state, graph, job_progress, notice, table
from dashboard.components.forms import Filters, Form
from dashboard.components.wording import moment
from dashboard.figures.scores import bland_altman_figure
from dashboard.pages.models.address import PATH, kept_query
from dashboard.pages.models.waiting import under_way
from dashboard.web.actions import Done, Values
from dashboard.web.site import Query, Site, current_account

PAIR = Filters("scorer-pair")
COMPARE = Form("compare-scorers")
FALLBACK_SCORER = "three-over-six"  # for a store that has labels by models only


def register_agreement(site: Site) -> None:
    """Adds the action that compares two scorers of a large store."""

    @site.action(COMPARE, Role.REVIEWER)
    def start(values: Values) -> Done:
        if under_way(site, JobKind.COMPARING):
            return Done("A comparison is already under way.")
        work = partial(compare, site.store, values["first"], values["second"])
        site.jobs.start(JobKind.COMPARING, work)
        return Done()


def agreement_section(site: Site, query: Query, reference: str) -> html.Section:
    """The part of /models that compares two scorers, of which the second is usually `reference`."""
    scorers = Scorers.of(site.store)
    first = scorers.get(query.get("first", "")) or scorers.find(RECOMMENDED)
    others = {scorer.name: scorer for scorer in scorers.others}
    usual_second = others.get(reference) or next(
        iter(scorers.others), scorers.find(FALLBACK_SCORER)
    )
    second = scorers.get(query.get("second", "")) or usual_second
    titles = {scorer.name: scorer.title for scorer in scorers.all}
    choices = PAIR.layout(
        PATH,
        PAIR.select("first", "First scorer", titles, first.name),
        PAIR.select("second", "Second scorer", titles, second.name),
        **kept_query(query, "against", "group", "model"),
    )
    try:
        content = _content(site, first, second)
    except Refusal as refusal:
        content = [notice(str(refusal), "warn")]
    note = "A model without an estimate gives the day that it forecast on the cycle’s last morning."
    return card("Compare two scorers", choices, *content, note=note)


def _content(site: Site, first: Scorer, second: Scorer) -> list[Any]:
    last = last_comparison(site.store, first, second)
    if last and last.inputs == scoring_inputs(site.store):
        return _shown(last)
    analysis = under_way(site, JobKind.ANALYSIS)
    if is_quick_to_score(site.store):
        if analysis:
            return [job_progress(analysis, redraw=True)]
        return _shown(compare(site.store, first.name, second.name))
    job = site.jobs.latest(JobKind.COMPARING)
    action: Any = html.P("A reviewer can start the comparison.", className="muted")
    if job and not job.finished:
        action = job_progress(job, redraw=True)
    elif current_account().may(Role.REVIEWER):
        action = html.Div(COMPARE.button("Compare", first=first.name, second=second.name))
    failure = notice(job.error, "danger") if job and job.error else None
    if last is None:
        return [failure, action]
    stale = notice(f"Out of date: the store has changed since {moment(last.made_at)}.", "warn")
    return [failure, html.Div([stale, action], className="models-stale"), *_shown(last)]


def _shown(comparison: Comparison) -> list[Any]:
    agreement, notes = comparison.agreement, " ".join(scores.comparison_notes(comparison))
    if not agreement.cycles:
        return [empty_state("No cycle has a label by both", notes)]
    rows = [
        [
            [row.title, html.Span(row.meaning, className="meaning")],
            row.with_interval(agreement.measures[row.measure]),
        ]
        for row in scores.AGREEMENT_ROWS
    ]
    parts = [html.Div(table(["Measure", "Value (95% interval)"], rows, [1]), className="agreement")]
    if agreement.cycles_dated:
        figure = bland_altman_figure(agreement, comparison.first.title, comparison.second.title)
        caption = html.P(
            "Bland–Altman plot. Larger dots hold more cycles. The limits lie 1.96 standard "
            "deviations from the mean.",
            className="muted small",
        )
        plot = graph(figure, "The difference between the two ovulation days, against their mean")
        parts.append(html.Div([plot, caption]))
    return [html.P(notes), html.Div(parts, className="grid")]
