"""The list of earlier imports, and the dialog that takes one back."""

from typing import Any

from dash import html

from core.importers.report import RowOutcome
from core.services.background.jobs import Job, JobKind
from core.services.imports.taking_back import (
    Effects,
    PastImport,
    past_imports,
    preview_take_back,
    take_back,
)
from core.types import Progress, Refusal, Role
from dashboard.components import basics, wording
from dashboard.components import take_back_words as words
from dashboard.components.forms import Form
from dashboard.web.actions import Ask, Done, Values
from dashboard.web.site import Query, Site, current_account

TAKE_BACK = Form("take-back")
OWN_JOBS = (JobKind.TAKE_BACK_PREVIEW, JobKind.TAKING_BACK)
SHOWN_IMPORTS = 20
MAX_SHOWN_IMPORTS = 10_000
MORE_IMPORTS_FACTOR = 5
QUICK_SECONDS = 2  # a job this short is waited for, and shows no progress bar
HEADINGS = ["No.", "When", "By", "Format"]
NUMBER_HEADINGS = ["Users", "New readings", "New entries", "Changed", "Left out", "Actions"]


def register(site: Site) -> None:
    """Adds the action that takes an import back."""

    @site.action(TAKE_BACK, Role.ADMIN)
    def take_one_back(values: Values) -> Done | Ask:
        if not values["number"].isdecimal():
            raise Refusal("There is no such import.")
        number, account = int(values["number"]), current_account().name
        if not values.confirmed:
            _check_idle(site)
            return _preview(site, number, values["job"])

        def work(progress: Progress) -> None:
            take_back(site.store, number, account, bool(values["undo"]), values["previewed"])
            site.refresh()

        job = site.jobs.start(JobKind.TAKING_BACK, work)
        page = "/data" if values["job"] else None  # without the offer of this preview
        return _go_and_watch(job) or Done(f"Took back import {number}.", go=page)


def _preview(site: Site, number: int, job_id: str) -> Done | Ask:
    """Asks about a take-back once its effects are known, which takes as long as making it."""
    job = _named_job(site, job_id)
    if not (job and job.result and job.result.import_id == number):
        job = site.jobs.start(
            JobKind.TAKE_BACK_PREVIEW, lambda _progress: preview_take_back(site.store, number)
        )
    return _go_and_watch(job) or _question(job.result)


def _go_and_watch(job: Job) -> Done | None:
    """Leads to the progress of a long job. Returns None if it has ended well in a moment."""
    if not job.wait(QUICK_SECONDS):
        return Done(go=wording.link("/data", job=job.id))
    if job.error:
        raise Refusal(job.error)
    return None


def _named_job(site: Site, job_id: str) -> Job | None:
    job = site.jobs.get(int(job_id)) if job_id.isdecimal() else None
    return job if job and job.kind in OWN_JOBS else None


def _check_idle(site: Site) -> None:
    for kind in JobKind.IMPORT, *OWN_JOBS:
        job = site.jobs.latest(kind)
        if job and not job.finished:
            raise Refusal("An import is being stored or taken back. Try again when it is done.")


def _question(effects: Effects) -> Ask:
    body: list[Any] = [html.Ul([html.Li(each) for each in words.effect_sentences(effects)])]
    if effects.decisions:
        decisions = words.decision_count(effects)
        body += [
            html.P(f"{decisions} rested on it."),
            TAKE_BACK.checkbox("undo", f"Also undo {decisions}"),  # first: the list may scroll
            html.Ul([html.Li(line) for line in words.decision_lines(effects)]),
        ]
    note = "Reviewed cycles whose data change return to the queue. To reverse this, import again."
    body.append(html.P(note, className="muted"))
    return Ask(words.title(effects), body, "Take it back", values={"previewed": effects.digest})


def card(site: Site, query: Query) -> html.Section:
    """Returns the newest imports, or as many as the query's `shown` asks for."""
    asked = query.get("shown", "")
    shown = min(int(asked), MAX_SHOWN_IMPORTS) if asked.isdecimal() else SHOWN_IMPORTS
    imports = past_imports(site.store, shown + 1)
    if not imports:
        return basics.card("Earlier imports", basics.empty_state("Nothing has been imported yet"))
    headings = [*HEADINGS, *NUMBER_HEADINGS]
    numeric = range(len(HEADINGS), len(headings))
    table = basics.table(headings, map(_row, imports[:shown]), numeric=numeric)
    older = None
    if len(imports) > shown:
        address = wording.link("/data", shown=shown * MORE_IMPORTS_FACTOR)
        older = basics.link("Show older imports", address)
    return basics.card("Earlier imports", _state(site, query), table, older)


def _state(site: Site, query: Query) -> Any:
    """The progress of a long take-back or its preview or, for the one who began it, the outcome."""
    for job in map(site.jobs.latest, OWN_JOBS):
        if job and not job.finished:
            return basics.job_progress(job, redraw=True)
    job = _named_job(site, query.get("job", ""))
    if job and job.error:
        return basics.notice(job.error, "danger")
    if job and job.result:
        number = job.result.import_id
        label = f"See what taking back import {number} would do"
        return html.P(TAKE_BACK.button(label, "primary", number=number, job=job.id))
    return None


def _row(past: PastImport) -> list[Any]:
    counts = [
        past.count(RowOutcome.NEW, table="readings"),
        past.count(RowOutcome.NEW, table="entries"),
        past.count(RowOutcome.CHANGED),
        past.count(RowOutcome.CONFLICTING, RowOutcome.UNREADABLE),
    ]
    action: Any = TAKE_BACK.button("Take back", "danger", small=True, number=past.id)
    if past.taken_back_at:
        action = basics.badge(f"Taken back {wording.moment(past.taken_back_at)}")
    return [
        past.id,
        wording.moment(past.made_at),
        past.account,
        ", ".join(past.formats),
        past.user_id or wording.number(past.users),
        *map(wording.number, counts),
        action,
    ]
