"""The models compared on this store, any two scorers compared, and the versions of the networks."""

from collections.abc import Mapping
from typing import Any

from dash import html

from core.services.background.jobs import Job, JobKind, State
from core.services.models.scoring import ScoreReport, is_quick_to_score, kept_report, score_and_keep
from core.services.models.versions import active_ensemble, scoring_inputs
from core.types import Progress, Role
from dashboard.components.basics import card, empty_state, job_progress, notice, page, page_header
from dashboard.components.forms import Form
from dashboard.components.scores import small_print
from dashboard.components.wording import moment
from dashboard.pages.models.address import PATH, model_tabs
from dashboard.pages.models.agreement import agreement_section, register_agreement
from dashboard.pages.models.experiments import register_experiments
from dashboard.pages.models.label_upload import register_label_upload, upload_section
from dashboard.pages.models.results import score_sections
from dashboard.pages.models.training import register_training, training_form, training_state
from dashboard.pages.models.versions import (
    free_days_warning,
    register_versions,
    versions_section,
)
from dashboard.pages.models.waiting import await_analysis, under_way
from dashboard.web.actions import Done, Values
from dashboard.web.site import Query, Site, current_account

SCORE = Form("score")


def register(site: Site) -> None:
    """Adds /models and its actions."""
    register_versions(site)
    register_training(site)
    register_experiments(site)
    register_agreement(site)
    label_reports = register_label_upload(site)

    @site.page(PATH, Role.VIEWER, "Models")
    def layout(query: Query) -> html.Div:
        account, report = current_account(), kept_report(site.store)
        model = _model_as_reference(site, query)
        shown = kept_report(site.store, model) if model else report
        active = active_ensemble(site.store)
        is_admin = account.may(Role.ADMIN)
        may_train = is_admin and not under_way(site, JobKind.TRAINING)
        imported = label_reports.get(account.name) if query.get("imported") else None
        reference = report.preferred.reference.scorer.name if report and report.results else ""
        # Before a scoring sets the analysis going.
        agreement = agreement_section(site, query, reference)
        return page(
            page_header("Models", actions=[training_form(site)] if may_train else ()),
            model_tabs(PATH),
            html.P(small_print(active.metadata.trained_on), className="muted small"),
            free_days_warning(active),
            training_state(site, is_admin),
            _scoring_state(site, shown, model),
            *(score_sections(site.store, report, shown, query)),
            agreement,
            upload_section(imported) if is_admin else None,
            versions_section(site, is_admin),
        )

    @site.action(SCORE, Role.REVIEWER)
    def score(values: Values) -> Done:
        _start_scoring(site, _model_as_reference(site, values))
        return Done()


def _model_as_reference(site: Site, chosen: Mapping[str, str]) -> str:
    """The model that is chosen as the reference, or nothing if that is not a model."""
    name = chosen.get("against", "")
    return name if name in active_ensemble(site.store).models else ""


def _start_scoring(site: Site, model: str) -> Job:
    def work(progress: Progress) -> None:
        await_analysis(site, progress)
        score_and_keep(site.store, progress, model)

    return under_way(site, JobKind.SCORING) or site.jobs.start(JobKind.SCORING, work)


def _scoring_job(site: Site, model: str) -> Job | None:
    """A small store is scored without being asked, unless the last try failed."""
    job = site.jobs.latest(JobKind.SCORING)
    if job and job.state is not State.DONE:
        return job
    return _start_scoring(site, model) if is_quick_to_score(site.store) else None


def _scoring_state(site: Site, report: ScoreReport | None, model: str) -> Any:
    if report and report.inputs == scoring_inputs(site.store):
        return None
    job = _scoring_job(site, model)
    if job and job.state not in (State.FAILED, State.CANCELLED):
        action = job_progress(job, redraw=True)
    elif current_account().may(Role.REVIEWER):
        action = html.Div(SCORE.button("Score now", "primary", against=model))
    else:
        action = html.Div("A reviewer can start the scoring.", className="muted")
    failure = notice(f"Scoring stopped. {job.error}", "danger") if job and job.error else None
    if report is None:
        explanation = "Each model is held against the ovulation days that this store knows."
        return card("Scores", failure, empty_state("Not scored yet", explanation, action))
    since = moment(report.made_at)
    stale = f"Out of date: the data, the decisions or the models have changed since {since}."
    shown = notice(stale, "warn") if failure is None else failure
    return html.Div([shown, action], className="models-stale")
