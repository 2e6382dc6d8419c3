"""The workbench's panels as HTML, by the name of the element that each one fills. The markup is in templates/review."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from core.models.forecast import NOT_A_CONTRACEPTIVE
from core.review.analysis import Analysis
from core.review.decisions import MAX_REASON_CHARACTERS, touched
from core.services.review.queue import SHOWN_ITEMS
from core.signal.loess import DEFAULT_SPAN_DAYS, MAX_SPAN_DAYS, MIN_SPAN_DAYS
from core.store.accounts import Account
from core.store.queue import Counts, Item
from core.types import Action, Decision, Flag, Role
from dashboard.components import review_words, wording
from dashboard.figures.curves import SOURCE_NAMES
from dashboard.pages.review.commands import Place

FUNNEL_NAMES = {
    "usable": "Usable",
    "incomplete": "Incomplete",
    "hardware_fault": "Hardware fault",
    "length": "Too short or long",
    "excluded": "Excluded",
}


@cache
def macros(template: str) -> Any:
    environment = Environment(
        loader=PackageLoader("dashboard", "templates/review"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        vars(wording) | vars(review_words), SOURCE_NAMES=SOURCE_NAMES, FUNNEL_NAMES=FUNNEL_NAMES
    )
    return environment.get_template(template).module


@dataclass(frozen=True)
class Line:
    """One line of a cycle's history."""

    decision: Decision
    undone_by: Decision | None


def history(analysis: Analysis, index: int) -> list[Line]:
    """Newest first."""
    log, reviewed = analysis.record.decisions, analysis.cycles[index]
    undos = {decision.undoes: decision for decision in log}
    about = [
        d
        for d in log
        if d.action is not Action.UNDO and any(each is reviewed for each in touched(analysis, d))
    ]
    return [Line(decision, undos.get(decision.id)) for decision in reversed(about)]


def fixtures(may_decide: bool, training_note: str) -> dict[str, str]:
    """The parts that stay from cycle to cycle."""
    controls = macros("controls.html")
    return {
        "tools": controls.tools(may_decide, MIN_SPAN_DAYS, DEFAULT_SPAN_DAYS, MAX_SPAN_DAYS),
        "overlay": controls.overlay(may_decide),
        "replay": controls.replay(training_note, NOT_A_CONTRACEPTIVE),
        "note": controls.note(MAX_REASON_CHARACTERS) if may_decide else "",
        "approve": controls.approve(may_decide),
        "help": controls.help(),
        "filters": macros("queue.html").filters(),
    }


def queue(place: Place, queued: list[Item], tally: Counts) -> dict[str, str]:
    rows = [
        (item, wording.link("/review", **place.on_item(item).query))
        for item in queued[:SHOWN_ITEMS]
    ]
    sheet = wording.link("/review/sheet", **place.on(None, None).placed(None).query)
    return {
        "progress": macros("queue.html").progress(tally, sheet),
        "queue": macros("queue.html").items(rows),
    }


def empty(place: Place, tally: Counts, account: Account) -> dict[str, str]:
    return {"empty": macros("queue.html").empty(place, tally, account.may(Role.ADMIN))}


def cycle(
    analysis: Analysis, index: int, place: Place, may_decide: bool, holder: str | None
) -> dict[str, str]:
    parts, reviewed = macros("cycle.html"), analysis.cycles[index]
    return {
        "empty": "",
        "header": parts.header(analysis, index, place.source or reviewed.results.estimates.source),
        "verdict": parts.verdict(reviewed, list(Flag), may_decide, holder, place.unit),
        "history": parts.history(history(analysis, index), may_decide),
    }
