"""One upload: being read, asked about, previewed, being stored, or done."""

import re

from dash import html

from core.importers.options import Question
from core.importers.report import SELDOM, Report
from core.importers.report import RowOutcome as Outcome
from core.importers.tables import FoundTable as Understood
from dashboard.components.basics import badge, card, empty_state, graph, notice, table
from dashboard.components.wording import count, number
from dashboard.pages.data import questions
from dashboard.pages.data.frame import IMPORT, post_button, waiting_for
from dashboard.pages.data.uploads import Upload

SHOWN_FILES = 8
SHOWN_PROBLEMS = 10


def gone() -> html.Div:
    explanation = "Uploads are deleted after an hour, and when the server stops. Finished imports are listed under Import."
    return html.Div(
        empty_state("This upload is no longer here", explanation, _again("primary")),
        className="card",
    )


def upload_view(upload: Upload) -> list:
    job = upload.job
    discard = post_button("Discard" if job.finished else "Cancel", f"{upload.url}/discard")
    if not job.finished:
        title = f"{'Importing' if upload.is_confirmed else 'Reading'} {upload.name}"
        note = "Others can go on reviewing, and you can close this tab."
        return [card(title, waiting_for(job), note=note, actions=[discard])]
    if isinstance(job.result, Report):
        return (
            _done(upload, job.result)
            if upload.is_confirmed
            else _preview(upload, job.result, discard)
        )
    is_question = isinstance(job.result, Question) and job.result.option
    cause = notice(
        _without_options(str(job.result or job.error)), "warn" if is_question else "danger"
    )
    title = f"A question about {upload.name}" if is_question else f"{upload.name} was not imported"
    form = None if upload.is_confirmed else questions.form(upload)
    return [card(title, cause, note="Nothing has been stored.", actions=[discard]), form]


def _preview(upload: Upload, report: Report, discard: html.Form) -> list:
    changes = report.total(Outcome.NEW) or upload.options.timezone or upload.mapping_name
    confirm = post_button(
        "Import", f"{upload.url}/confirm", "primary", id="confirm", disabled=not changes
    )
    note = "Nothing has been stored yet." if changes else "There is nothing new in it."
    summary = card(
        f"Preview of {upload.name}", *_counts(report), note=note, actions=[discard, confirm]
    )
    beside = html.Div([_files(report), questions.form(upload)], className="grid")
    return [summary, _chart(report), _problems(upload, report), beside]


def _done(upload: Upload, report: Report) -> list:
    label = (
        "Review the new cycles" if upload.landing.startswith("/review") else "See what was imported"
    )
    actions = [
        _again(),
        html.A(label, href=upload.landing, id="landing", className="button primary"),
    ]
    note = (
        f"Stored as import {report.import_id}."
        if report.import_id
        else "There was nothing new to store."
    )
    summary = card(f"Imported {upload.name}", *_counts(report), note=note, actions=actions)
    return [summary, _chart(report), _problems(upload, report), _files(report)]


def _again(kind: str = "") -> html.A:
    return html.A("Import other files", href=IMPORT, className=f"button {kind}")


def _counts(report: Report) -> list:
    outcomes = [each for each in Outcome if each not in SELDOM or report.total(each)]
    rows = [
        [
            name.capitalize(),
            number(sum(counts.values())),
            *(number(counts[each]) for each in outcomes),
        ]
        for name, counts in report.counts.items()
        if any(counts.values())
    ]
    headers = ["Rows", "Read", *(each.capitalize() for each in outcomes)]
    notes = [notice(_without_options(note), "warn") for note in report.notes]
    return [table(headers, rows, numeric=range(1, len(headers))), *notes]


def _chart(report: Report) -> html.Section | None:
    if report:
        return None
    chart = graph({}, "Her new readings and entries", id="sample-chart")
    return card(
        f"New for {report.sample.user_id}",
        chart,
        note="The first user with new rows, for up to half a year.",
    )


def _problems(upload: Upload, report: Report) -> html.Section | None:
    if not report.problems:
        return None
    rows = [
        [each.file, each.line, each.outcome.capitalize(), each.cause]
        for each in report.problems[:SHOWN_PROBLEMS]
    ]
    total = report.total(Outcome.CONFLICTING, Outcome.UNREADABLE)
    link = html.A("Download the list", href=f"{upload.url}/left-out.csv", className="button")
    note = f"The first {SHOWN_PROBLEMS} are shown." if total > SHOWN_PROBLEMS else None
    listed = table(["File", "Line", "Why", "Cause"], rows)
    return card(f"{count(total, 'row')} left out", listed, note=note, actions=[link])


def _files(report: Report) -> html.Section:
    lines: list = [*map(_file, report.files[:SHOWN_FILES])]
    if len(report.files) > SHOWN_FILES:
        lines.append(
            html.P(f"and {count(len(report.files) - SHOWN_FILES, 'more table')}", className="muted")
        )
    if report.passed_over:
        reasons = html.Ul(
            [html.Li(_without_options(reason)) for reason in report.passed_over[:200]]
        )
        lines.append(
            html.Details(
                [html.Summary(f"{count(len(report.passed_over), 'file')} passed over"), reasons]
            )
        )
    return card("What was understood", *lines)


def _file(understood: Understood) -> html.Div:
    read = [
        badge(f"{heading} → {questions.FIELD_NAMES[field]}")
        for field, heading in understood.columns.items()
    ]
    unused = ", ".join(f"“{heading}”" for heading in understood.unread_headings)
    title = html.P([html.B(understood.name), f" · {understood.format}"])
    return html.Div(
        [
            title,
            html.Div(read, className="row"),
            html.P(f"Not read: {unused}", className="muted") if unused else None,
        ],
        className="understood",
    )


def _without_options(message: str) -> str:
    """The command line's options stand in brackets, and mean nothing here."""
    return re.sub(r" \(--[^)]*\)", "", message)
