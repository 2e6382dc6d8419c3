"""The models compared on this store, and the versions of the networks."""

from importlib import import_module

from dash import Input, Output, html
from flask import redirect, request
from werkzeug import Response

from core.services.background.jobs import Job, State
from core.services.models.scoring import ScoreReport, is_current, kept_report, score_and_keep
from core.services.models.versions import activate, active_ensemble, ensembles
from core.store.models import user_count
from core.types import Progress, Role
from dashboard.components.basics import card, empty_state, job_progress, notice, page, page_header
from dashboard.components.scores import small_print
from dashboard.components.wording import moment
from dashboard.pages.models.comparison import comparison
from dashboard.pages.models.versions import post_button, versions_card
from dashboard.web.shell import JOB_FINISHED
from dashboard.web.site import Query, Site, current_account

SCORING_JOB, TRAINING_JOB = "Scoring", "Training"
SCORED_UNASKED_USERS = 300  # up to here scoring takes seconds


def register(site: Site) -> None:
    @site.page("/models", Role.VIEWER, "Models", charts=True)
    def layout(query: Query) -> html.Div:
        report, ensemble = kept_report(site.store), active_ensemble(site.store)
        current = report is not None and is_current(site.store, report)
        job = None if current else _scoring_under_way(site)
        versions = versions_card(
            ensembles(site.store),
            ensemble,
            site.jobs.latest(TRAINING_JOB),
            current_account().may(Role.ADMIN),
        )
        return page(
            page_header("Models", small_print(ensemble.metadata.trained_on)),
            None if current else _scoring_state(report, job),
            *(comparison(site.store, report, query) if report else ()),
            versions,
            html.Div(id="models-reloader", hidden=True),
        )

    @site.route("/models/score", Role.REVIEWER, "POST")
    def score() -> Response:
        _start_scoring(site)
        return redirect("/models", 303)

    @site.route("/models/train", Role.ADMIN, "POST")
    def train() -> Response:
        job, account = site.jobs.latest(TRAINING_JOB), current_account().name

        def work(progress: Progress) -> None:
            _await_analysis(site, progress)
            import_module("core.services.models.training").train(site.store, account, progress)

        if job is None or job.finished:
            site.jobs.start(TRAINING_JOB, work)
        return redirect("/models#versions", 303)

    @site.route("/models/cancel", Role.ADMIN, "POST")
    def cancel() -> Response:
        if job := site.jobs.latest(TRAINING_JOB):
            job.cancel()
        return redirect("/models#versions", 303)

    @site.route("/models/activate", Role.ADMIN, "POST")
    def make_active() -> Response:
        activate(site.store, request.args.get("version", ""), current_account().name)
        site.refresh()
        return redirect("/models", 303)

    site.clientside(
        "models.reloadAfter", Output("models-reloader", "title"), Input(JOB_FINISHED, "data")
    )


def _scoring_under_way(site: Site) -> Job | None:
    """A small store is scored without being asked, unless the last try failed."""
    job = site.jobs.latest(SCORING_JOB)
    if job and job.state is not State.DONE:
        return job
    return _start_scoring(site) if user_count(site.store) <= SCORED_UNASKED_USERS else None


def _start_scoring(site: Site) -> Job:
    def work(progress: Progress) -> None:
        _await_analysis(site, progress)
        score_and_keep(site.store, progress)

    job = site.jobs.latest(SCORING_JOB)
    return job if job and not job.finished else site.jobs.start(SCORING_JOB, work)


def _await_analysis(site: Site, progress: Progress) -> None:
    analysis = site.refresh()
    while not analysis.wait(0.2):
        progress(analysis.stage, analysis.done, analysis.total)


def _scoring_state(report: ScoreReport | None, job: Job | None) -> html.Div | html.Section:
    if job and not job.finished:
        action = job_progress(job)
    elif current_account().may(Role.REVIEWER):
        action = html.Div(post_button("Score now", "/models/score", "primary"))
    else:
        action = html.Div("A reviewer can start the scoring.", className="muted")
    failure = notice(f"Scoring stopped. {job.error}", "danger") if job and job.error else None
    if report is None:
        explanation = "Each model is held against the ovulation days that this store knows."
        return card("Scores", failure, empty_state("Not scored yet", explanation, action))
    stale = f"Out of date: the data, the decisions or the models have changed since {moment(report.made_at)}."
    return html.Div([failure or notice(stale, "warn"), action], className="models-stale")
