"""Starting a run of training, and how it is going."""

from functools import partial
from typing import Any

from dash import html

from core.models.networks.inputs import INPUT_LABELS
from core.models.networks.metadata import Start
from core.models.registry import NETWORKS, model_label
from core.services import Store
from core.services.background.jobs import JobKind, State
from core.services.frozen import as_frozen, frozen_sets
from core.services.models.activation import Trial
from core.services.models.run_settings import EPOCHS, SHIPPED_SIZE, SIZES, RunSettings
from core.services.models.scorers import Scorers
from core.services.models.versions import active_ensemble, check_unused
from core.types import Progress, Role
from dashboard.components.basics import card, job_progress, notice
from dashboard.components.forms import Form, submit_button
from dashboard.components.runs import SHOWN_LABELS
from dashboard.pages.models.address import PATH
from dashboard.pages.models.waiting import await_analysis, under_way
from dashboard.web.actions import Done, FieldRefusal, Values, beside
from dashboard.web.site import Site, current_account

TRAIN = Form("train")
EXPERIMENT = Form("experiment")
STOP = Form("stop-training")
NO_SCORER = "(shown)"  # no scorer's name begins with a bracket
LIVE = "(live)"  # nor does a frozen set's
STARTS = {Start.SHIPPED.value: "The shipped weights", Start.FRESH.value: "Fresh, random weights"}


def register_training(site: Site) -> None:
    """Adds the actions that start and stop a run."""

    @site.action(TRAIN, Role.ADMIN)
    def train_as_usual(values: Values) -> Done:
        return _start(site, RunSettings(labels=_scorer(values)))

    @site.action(EXPERIMENT, Role.ADMIN)
    def train_as_chosen(values: Values) -> Done:
        name = values["name"].strip()
        with beside("name"):
            check_unused(site.store, RunSettings(name).name)
        settings = RunSettings(
            name=name,
            networks=[each for each in NETWORKS if values[each]],
            left_out=[each for each in INPUT_LABELS if not values[each]],
            size=values["size"],
            labels=_scorer(values),
            start=values["start"],
            seed=_whole_number(values, "seed"),
            epochs=_whole_number(values, "epochs"),
        )
        return _start(site, settings, values["frozen"].removeprefix(LIVE))

    @site.action(STOP, Role.ADMIN)
    def stop_training(_values: Values) -> Done:
        if job := under_way(site, JobKind.TRAINING):
            job.cancel()
        return Done()


def training_form(site: Site) -> html.Form:
    """The choice of labels, and the button that starts a run with the usual settings."""
    button = submit_button("Train on this store", "plain")
    return TRAIN.layout(_labels_field(site, TRAIN), button, row=True)


def experiment_form(site: Site) -> html.Section:
    """The form that starts a run with any settings."""
    sets = {each.name: each.name for each in frozen_sets(site.store)}
    fields = [
        EXPERIMENT.text("name", "Name", placeholder="Today’s date"),
        EXPERIMENT.select("frozen", "Data", {LIVE: "As they are now"} | sets) if sets else None,
        _labels_field(site, EXPERIMENT),
        EXPERIMENT.select("start", "Start from", STARTS, className="models-wide"),
        EXPERIMENT.select("size", "Size", {each: each.title() for each in SIZES}, SHIPPED_SIZE),
        EXPERIMENT.text("epochs", "Most epochs", str(EPOCHS)),
        EXPERIMENT.text("seed", "Seed", "0"),
    ]
    form = EXPERIMENT.layout(
        html.Div(fields, className="fields"),
        _boxes("Networks", {name: model_label(name) for name in NETWORKS}),
        _boxes("Inputs", {each.value: label for each, label in INPUT_LABELS.items()}),
        submit="Start the run",
    )
    note = "The networks always read the nightly temperature and the day of the cycle."
    return card("New run", form, note=note)


def training_state(site: Site, is_admin: bool) -> Any:
    """The progress or the outcome of the last training, for the top of the page."""
    job = site.jobs.latest(JobKind.TRAINING)
    if job is None:
        return None
    if not job.finished:
        stop = [STOP.button("Stop training", "danger")] if is_admin else []
        return card("Training", job_progress(job, redraw=True), actions=stop)
    if job.error:
        return notice(f"Training stopped. {job.error}", "danger")
    active = active_ensemble(site.store).metadata.version
    if job.state is State.DONE and job.result.active == active:
        waiting = f"Version {job.result.version} is trained, and waits to be made active. "
        return notice([waiting, html.A("See how it does", href=f"{PATH}#versions")], "info")
    return None


def _start(site: Site, settings: RunSettings, frozen: str = "") -> Done:
    if under_way(site, JobKind.TRAINING):
        return Done("Training is already under way.")
    data, account = as_frozen(site.store, frozen), current_account().name
    site.jobs.start(JobKind.TRAINING, partial(_train, site, data, account, settings))
    return Done()


def _train(
    site: Site, data: Store, account: str, settings: RunSettings, progress: Progress
) -> Trial:
    from core.services.models.training import train  # PyTorch takes over a second to load

    await_analysis(site, progress)
    return train(data, account, settings, progress)


def _labels_field(site: Site, form: Form) -> Any:
    titles = {scorer.name: scorer.title for scorer in Scorers.of(site.store).references}
    options = {NO_SCORER: SHOWN_LABELS} | titles
    return form.select("labels", "Learn from", options, className="models-wide")


def _boxes(title: str, labels: dict[str, str]) -> html.Fieldset:
    boxes = [EXPERIMENT.checkbox(name, label, checked=True) for name, label in labels.items()]
    return html.Fieldset([html.Legend(title), *boxes], className="run-choices")


def _scorer(values: Values) -> str | None:
    return None if values["labels"] == NO_SCORER else values["labels"]


def _whole_number(values: Values, name: str) -> int:
    try:
        return int(values[name])
    except ValueError:
        raise FieldRefusal(name, "Type a whole number.") from None
