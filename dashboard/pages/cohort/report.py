"""/cohort/report: a study's figures, tables and methods, as one download."""

import io
import zipfile
from functools import partial

# Plotly looks into this module for every page, and would fail while a report's thread imports it.
import PIL.Image  # noqa: F401
from dash import html
from flask import Response, abort, send_file

from core.services.background.jobs import JobKind, State
from core.services.frozen import as_frozen, frozen_sets
from core.types import Role
from dashboard.components.basics import card, notice
from dashboard.components.forms import Form
from dashboard.pages.cohort.frame import REPORT, frame, job_state
from dashboard.publication import StudyReport, log_report, study_report
from dashboard.web.actions import Done, Values
from dashboard.web.site import Query, Site, current_account

WRITE = Form("study-report")
FROZEN = "frozen:"  # before a set's name, in the choice of data
SUBTITLE = "What a paper needs, from the store as it is or from a frozen set."
CONTENTS = {
    "Figures, as PDF and SVG": "the inclusion flow diagram, distributions with their long tails, "
    "example cycles and users, and the models’ scores.",
    "Tables, as CSV and LaTeX": "inclusion, the cohort, the models’ scores, and agreement "
    "between scorers.",
    "Text": "a methods paragraph filled from the settings in force, and a caption for each file.",
}


def register(site: Site) -> None:
    """Adds the tab, its button and its download."""
    store = site.store

    @site.page(REPORT, Role.ADMIN, "Study report")
    def layout(query: Query) -> html.Div:
        job = site.jobs.latest(JobKind.REPORT)
        contents = html.Ul(
            [html.Li([html.B(f"{name}: "), text]) for name, text in CONTENTS.items()]
        )
        sets = {f"{FROZEN}{each.name}": f"Frozen: {each.name}" for each in frozen_sets(store)}
        sources = {"live": "The store as it is now", **sets}
        form = WRITE.layout(
            WRITE.select("source", "Data", sources), submit="Write the report", row=True
        )
        is_busy = job and not job.finished
        cards = [card("Write a report", contents, None if is_busy else form, job_state(job))]
        if job and job.state is State.DONE:
            cards.append(_written(job.id, job.result))
        return frame(REPORT, SUBTITLE, *cards)

    @site.action(WRITE, Role.ADMIN)
    def write(values: Values) -> Done:
        latest = site.jobs.latest(JobKind.REPORT)
        if latest and not latest.finished:
            return Done("A report is already being written.")
        _, _, name = values["source"].partition(FROZEN)
        site.jobs.start(JobKind.REPORT, partial(study_report, as_frozen(store, name)))
        return Done()

    @site.route(f"{REPORT}/<int:job_id>", Role.ADMIN)
    def download(job_id: int) -> Response:
        job = site.jobs.latest(JobKind.REPORT)
        if not (job and job.id == job_id and job.state is State.DONE):
            abort(404)
        log_report(store, current_account().name, job.result)
        return send_file(_zipped(job.result), as_attachment=True, download_name="study-report.zip")


def _written(job_id: int, report: StudyReport) -> html.Section:
    address = f"{REPORT}/{job_id}"
    download = html.A("Download the report", href=address, className="button primary")
    left_out = [notice(sentence) for sentence in report.left_out]
    methods = [html.H3("Methods"), html.P(report.methods, id="report-methods")]
    note = f"{len(report.files)} files, from {report.source}."
    return card("The last report", *left_out, *methods, note=note, actions=[download])


def _zipped(report: StudyReport) -> io.BytesIO:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in report.files.items():
            archive.writestr(name, content)
    packed.seek(0)
    return packed
