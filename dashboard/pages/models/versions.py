"""The versions of the networks: trying one, and choosing which forecasts."""

from functools import partial
from typing import Any

from dash import html

from core.models.ensemble import COMBINED, Ensemble
from core.services.background.jobs import JobKind
from core.services.models.activation import Trial, activate, kept_trial, try_version
from core.services.models.trials import Contrast, MeasureChange
from core.services.models.versions import (
    active_ensemble,
    ensembles,
    find_ensemble,
    shipped_ensemble,
)
from core.types import Role
from dashboard.components import scores
from dashboard.components.basics import badge, card, notice, table
from dashboard.components.forms import Form
from dashboard.components.runs import compared_models
from dashboard.components.wording import moment
from dashboard.pages.models.waiting import job_state, under_way
from dashboard.web.actions import Ask, Done, Values
from dashboard.web.site import Site, current_account

TRY = Form("try-version")
ACTIVATE = Form("activate")


def register_versions(site: Site) -> None:
    """Adds the actions on versions."""
    store = site.store

    @site.action(TRY, Role.ADMIN)
    def start_trial(values: Values) -> Done:
        if not under_way(site, JobKind.TRIAL):
            site.jobs.start(JobKind.TRIAL, partial(try_version, store, values["version"]))
        return Done()

    @site.action(ACTIVATE, Role.ADMIN)
    def make_active(values: Values) -> Done | Ask:
        version, active = values["version"], active_ensemble(store).metadata.version
        if version == active:
            return Done(f"{version} is active already.")
        trial = kept_trial(store, version)
        if trial is None and find_ensemble(store, version) != shipped_ensemble():
            return start_trial(values)
        # Consent was given to the losses against one version, and a colleague may have changed it.
        consented = values.confirmed and values["in_place_of"] == active
        if trial and scores.loss_sentences(trial) and not consented:
            body = [html.Ul([html.Li(loss) for loss in scores.loss_sentences(trial)])]
            title = f"Make {version} active, despite what it loses?"
            return Ask(title, body, "Accept and make active", values={"in_place_of": active})
        activate(store, version, current_account().name, accept_losses=consented)
        site.refresh()
        return Done(f"{version} is now active.")


def free_days_warning(active: Ensemble) -> html.P | None:
    """Says why no day is free, if the active version's threshold is the cause."""
    if active.metadata.thresholds[COMBINED].avoid > 0:
        return None
    return notice(
        f"The active version, {active.metadata.version}, calls no day free: its threshold was set "
        "on too few days. An admin can train a new one, or make the shipped one active.",
        "warn",
    )


def versions_section(site: Site, is_admin: bool) -> html.Div:
    """The part of /models that lists the versions, newest first."""
    active = active_ensemble(site.store)
    versions = [_version(site, each, active, is_admin) for each in reversed(ensembles(site.store))]
    section = card(
        "Versions of the networks",
        job_state(site.jobs.latest(JobKind.TRIAL)),
        *versions,
        note="A new version forecasts only once an admin makes it active.",
    )
    return html.Div(section, id="versions")


def _version(site: Site, ensemble: Ensemble, active: Ensemble, is_admin: bool) -> html.Div:
    version, is_active = ensemble.metadata.version, ensemble == active
    trial = None if is_active else kept_trial(site.store, version)
    heading = [
        html.H3(version),
        badge("Active", "good") if is_active else None,
        html.Span(ensemble.training_note(), className="muted spacer"),
    ]
    if is_admin and not is_active:
        heading.append(TRY.button("Compare with the active one", small=True, version=version))
        if trial or ensemble == shipped_ensemble():
            heading.append(ACTIVATE.button("Make active", small=True, version=version))
    details = _trial(trial) if trial else []
    return html.Div([html.Div(heading, className="row"), *details], className="stack version")


def _trial(trial: Trial) -> list[Any]:
    when = f"compared on {moment(trial.made_at)}"
    if losses := scores.loss_sentences(trial):
        verdict = notice(" ".join([f"What would be lost, as {when}:", *losses]), "warn")
    else:
        verdict = notice(f"No loss was found, as {when}.", "good")
    return [verdict, *(_contrast(trial, contrast) for contrast in trial.contrasts)]


def _contrast(trial: Trial, contrast: Contrast) -> html.Div:
    headings = ["Model", *(column.title for column in scores.CONTRAST_COLUMNS)]
    rows = [
        [compared_models(changes[0]), *map(_change, changes)]
        for changes in scores.contrast_rows(contrast).values()
    ]
    note = html.P(
        scores.contrast_note(trial.active, trial.version, contrast), className="muted small"
    )
    return html.Div([note, table(headings, rows)], className="scores")


def _change(change: MeasureChange) -> Any:
    text = scores.change_text(change)
    return badge(f"{text}, worse", "danger") if change.is_loss else text
