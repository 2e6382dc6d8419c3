"""One upload: being read, asked about, previewed, being stored, or done."""

import re
from typing import Any

from dash import html

from core.importers.options import Question
from core.importers.report import ImportReport, RowOutcome, UserSummary
from core.importers.tables import FoundTable, quoted
from dashboard.components import wording
from dashboard.components.basics import (
    badge,
    card,
    empty_state,
    graph,
    job_progress,
    link,
    notice,
    table,
)
from dashboard.components.forms import Form, submit_button
from dashboard.components.wording import count, number
from dashboard.figures.sample import sample_figure
from dashboard.pages.data import questions
from dashboard.pages.data.frame import IMPORT
from dashboard.pages.data.mapping import ANSWERS, FIELD_NAMES
from dashboard.pages.data.uploads import ImportPreview, Upload

DISCARD = Form("discard-upload")
DRAWN_USERS = 4
SHOWN_FILES = 8
SHOWN_PROBLEMS = 10
SHOWN_PASSED_OVER = 200


def gone() -> html.Div:
    """Returns what stands at the address of an upload that has been deleted."""
    explanation = (
        "Uploads are deleted after an hour, and when the server stops. "
        "Finished imports are listed under Import."
    )
    content = empty_state("This upload is no longer here", explanation, _again("primary"))
    return html.Div(content, className="card")


def upload_view(upload: Upload, preview: ImportPreview) -> Any:
    """Returns the page of one preview, or of the import that was made from it."""
    job = preview.job
    discard = DISCARD.button("Discard" if job.finished else "Cancel", upload=upload.token)
    if not job.finished:
        title = f"{'Importing' if upload.imported else 'Reading'} {upload.name}"
        note = "Others can go on reviewing, and you can close this tab."
        return card(title, job_progress(job, redraw=True), note=note, actions=[discard])
    if isinstance(job.result, ImportReport):
        cards = _report(upload, preview, job.result, discard)
    else:
        is_question = isinstance(job.result, Question) and job.result.option
        cause = _without_options(str(job.result or job.error or "It was cancelled."))
        title = f"A question about {upload.name}" if is_question else f"{upload.name} was refused"
        said = notice(cause, "warn" if is_question else "danger")
        cards = [card(title, said, note="Nothing has been stored.", actions=[discard])]
    if upload.imported:
        return html.Div(cards, className="stack")
    answers = questions.fields(preview)
    return ANSWERS.layout(*cards, answers, upload=upload.token, preview=preview.number)


def _report(
    upload: Upload, preview: ImportPreview, report: ImportReport, discard: Any
) -> list[Any]:
    has_news = report.total(RowOutcome.NEW, RowOutcome.CHANGED)
    if upload.imported:
        title, actions = f"Imported {upload.name}", [_again(), _landing(report)]
        note = f"Stored as import {report.import_id}." if has_news else "Nothing in it was new."
    else:
        title = f"Preview of {upload.name}"
        actions = [discard, html.Div(submit_button("Import", step="import"), id="confirm")]
        note = "Nothing has been stored yet." if has_news else "There is nothing new in it."
    warning = notice(_without_options(report.warning), "warn") if report.warning else None
    notes = [notice(_without_options(each), "info") for each in report.notes]
    return [
        card(title, warning, _counts(report), *notes, note=note, actions=actions),
        _users(report),
        _problems(report, upload.address(preview, "/left-out.csv")),
        _files(report),
    ]


def _again(look: str = "") -> Any:
    return link("Import other files", IMPORT, className=f"button {look}")


def _landing(report: ImportReport) -> Any:
    """New users come last in the queue's order of users, so it goes on from the first of them."""
    first = next((user for user in report.users if user.starts), None)
    label, address = "See the users", "/users"
    if first:
        label = "Review the new cycles"
        address = wording.link("/review", user=first.user_id, start=first.starts[0], order="user")
    return link(label, address, id="landing", className="button primary")


def _counts(report: ImportReport) -> html.Div:
    outcomes = [each for each in RowOutcome if each is RowOutcome.NEW or report.total(each)]
    rows = [
        [name.capitalize(), *map(number, [sum(counts.values()), *map(counts.get, outcomes)])]
        for name, counts in report.counts.items()
        if any(counts.values())
    ]
    headers = ["Rows", "Read", *(each.capitalize() for each in outcomes)]
    return table(headers, rows, numeric=range(1, len(headers)))


def _users(report: ImportReport) -> html.Section:
    """The first few users with their curves, and some more in a list."""
    drawn = [user for user in report.users if user.first_date][:DRAWN_USERS]
    parts: list[Any] = [_user(user, is_first=user is drawn[0]) for user in drawn]
    drawn_ids = {user.user_id for user in drawn}
    if others := [user for user in report.users if user.user_id not in drawn_ids]:
        rows = [
            [each.user_id, _span(each), *map(number, (each.readings, len(each.starts)))]
            for each in others
        ]
        listed = table(["User", "Dates", "Readings", "Cycles"], rows, numeric=[2, 3])
        summary = html.Summary(count(len(others), "more user" if drawn else "user"))
        parts.append(html.Details([summary, listed]))
    is_cut = report.user_count > len(report.users)
    note = f"The first {len(report.users)} are shown." if is_cut else None
    return card(count(report.user_count, "user"), *parts, note=note)


def _user(user: UserSummary, is_first: bool) -> html.Div:
    facts = [
        _span(user),
        count(len(user.starts), "cycle"),
        count(user.readings, "reading"),
        count(user.entries, "entry", "entries"),
    ]
    line = [
        html.B(user.user_id),
        badge("New", "info") if user.is_new else badge("In the store"),
        html.Span(" · ".join(facts), className="muted"),
    ]
    named = {"id": "sample-chart"} if is_first else {}
    description = f"The daily temperatures and the starts of {user.user_id}"
    chart = graph(sample_figure(user), description, None, **named)
    return html.Div([html.Div(line, className="row"), chart])


def _span(user: UserSummary) -> str:
    if not user.first_date or not user.last_date:
        return "–"
    return wording.days(user.first_date, user.last_date)


def _problems(report: ImportReport, address: str) -> html.Section | None:
    if not report.problems:
        return None
    rows = [
        [each.file, each.line, each.outcome.capitalize(), each.cause]
        for each in report.problems[:SHOWN_PROBLEMS]
    ]
    totals = {
        "left out": report.total(RowOutcome.CONFLICTING, RowOutcome.UNREADABLE),
        "changed": report.total(RowOutcome.CHANGED),
    }
    title = ", ".join(f"{count(rows, 'row')} {what}" for what, rows in totals.items() if rows)
    download = html.A("Download the list", href=address, className="button")
    is_cut = len(report.problems) > SHOWN_PROBLEMS
    note = f"The first {SHOWN_PROBLEMS} are shown." if is_cut else None
    listed = html.Div(table(["File", "Line", "Why", "Cause"], rows), className="stacks-rows")
    return card(title, listed, note=note, actions=[download])


def _files(report: ImportReport) -> html.Section:
    lines: list[Any] = [_file(each) for each in report.files[:SHOWN_FILES]]
    if (more := len(report.files) - SHOWN_FILES) > 0:
        lines.append(html.P(f"and {count(more, 'more table')}", className="muted"))
    if passed_over := report.passed_over:
        reasons = [html.Li(_without_options(each)) for each in passed_over[:SHOWN_PASSED_OVER]]
        summary = html.Summary(f"{count(len(passed_over), 'file')} passed over")
        lines.append(html.Details([summary, html.Ul(reasons)]))
    return card("What was understood", *lines)


def _file(found: FoundTable) -> html.Div:
    about = [found.format, found.layout]
    title = html.P([html.B(found.name), *(f" · {each}" for each in about if each)])
    badges = [badge(f"{name} → {FIELD_NAMES[field]}") for field, name in found.columns.items()]
    if found.mapping and found.mapping.name:
        badges.insert(0, badge(f"By the saved mapping {found.mapping.name}", "info"))
    parts = [title, html.Div(badges, className="row")]
    if found.unread_headings:
        parts.append(html.P(f"Not read: {quoted(found.unread_headings)}", className="muted"))
    return html.Div(parts, className="understood")


def _without_options(message: str) -> str:
    """The command line's options stand in brackets, and mean nothing here."""
    return re.sub(r" \(--(?:[^()]|\([^()]*\))*\)", "", message)
