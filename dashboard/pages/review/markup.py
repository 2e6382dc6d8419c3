"""The workbench's parts as HTML, from the autoescaped templates in templates/review.

Functions that return a dict key it by the name of the element that each part fills.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from core.models.ensemble import Ensemble
from core.models.forecast import NOT_A_CONTRACEPTIVE
from core.models.registry import estimators, model_label
from core.review.analysis import Analysis
from core.review.decisions import MAX_REASON_CHARACTERS, touched
from core.review.funnel import FUNNEL_LABELS
from core.review.verdicts import ABOUT_A_CYCLE
from core.services.models.scorers import Scorer
from core.services.review.colleagues import Answer
from core.services.review.filters import USUAL_DAYS_APART
from core.services.review.queue import SHOWN_ITEMS, Counts, Item
from core.signal.loess import DEFAULT_SPAN_DAYS, MAX_SPAN_DAYS, MIN_SPAN_DAYS
from core.types import Action, Decision, DisturbanceKind, Flag
from dashboard.components import explanation_words, review_words, wording
from dashboard.figures.curves import SOURCE_NAMES, scale_for
from dashboard.pages.review.charts import source_shown
from dashboard.pages.review.place import Place


@cache
def macros(template: str) -> Any:
    """A template's macros, as functions that return HTML."""
    environment = Environment(
        loader=PackageLoader("dashboard", "templates/review"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        vars(wording) | vars(review_words) | vars(explanation_words),
        model_label=model_label,
        SOURCE_NAMES=SOURCE_NAMES,
        FUNNEL_NAMES={"usable": "Usable", **FUNNEL_LABELS},
        FLAGS=list(Flag),
        DISTURBANCE_KINDS=list(DisturbanceKind),
        SPAN_DAYS={"min": MIN_SPAN_DAYS, "usual": DEFAULT_SPAN_DAYS, "max": MAX_SPAN_DAYS},
        MAX_REASON_CHARACTERS=MAX_REASON_CHARACTERS,
        USUAL_DAYS_APART=USUAL_DAYS_APART,
        NOT_A_CONTRACEPTIVE=NOT_A_CONTRACEPTIVE,
    )
    return environment.get_template(template).module


@dataclass(frozen=True)
class HistoryLine:
    """One line of a cycle's history."""

    decision: Decision
    undone_by: Decision | None
    can_be_undone: bool


def history(analysis: Analysis, index: int) -> list[HistoryLine]:
    """The decisions about a cycle, newest first."""
    log, reviewed = analysis.record.decisions, analysis.cycles[index]
    undos = {decision.undoes: decision for decision in log}
    approving_steps = {decision.step for decision in log if decision.action is Action.APPROVE}
    lines = []
    for decision in reversed(log):
        if decision.action is Action.UNDO:
            continue
        if any(each is reviewed for each in touched(analysis, decision)):
            # What an approval dismissed is undone with the approval.
            stands_alone = decision.action in ABOUT_A_CYCLE or decision.step not in approving_steps
            undone_by = undos.get(decision.id)
            lines.append(HistoryLine(decision, undone_by, stands_alone and not undone_by))
    return lines


def frame(may_decide: bool, ensemble: Ensemble, scorers: Sequence[Scorer]) -> str:
    """The parts that stay from cycle to cycle, around the elements that the others fill."""
    titles = {scorer.name: scorer.title for scorer in scorers}
    models = {"estimate": [model.name for model in estimators()], "forecast": ensemble.models}
    return macros("frame.html").frame(may_decide, ensemble.training_note(), titles, models)


def queue(place: Place, queued: Sequence[Item], tally: Counts) -> dict[str, str]:
    """The queue's progress, and the cycles that come next."""
    rows = [(item, _link(place.on_item(item))) for item in queued[:SHOWN_ITEMS]]
    sheet = wording.link("/review/sheet", **place.on(None, None).placed(None).query)
    parts = macros("queue.html")
    return {"progress": parts.progress(tally, sheet), "queue": parts.items(rows)}


def inbox(place: Place, questions: Sequence[Item], answers: Sequence[Answer]) -> dict[str, str]:
    """The second looks that wait for her, and the answers to hers."""
    first = _link(place.on(questions[0].user_id, questions[0].start)) if questions else ""
    rows = [(each, _link(place.on(each.user_id, each.middle_day))) for each in answers]
    return {"inbox": macros("queue.html").inbox(len(questions), first, rows)}


def empty(place: Place, tally: Counts, may_import: bool, problem: str) -> dict[str, str]:
    """What stands in for a cycle when there is none to show."""
    return {"empty": macros("queue.html").empty(place, tally, may_import, problem)}


def cycle(
    analysis: Analysis, index: int, place: Place, may_decide: bool, holder: str | None
) -> dict[str, str]:
    """The parts about one cycle. `holder` is a colleague who has it open too."""
    parts, reviewed = macros("cycle.html"), analysis.cycles[index]
    source = source_shown(analysis, index, place)
    scale = scale_for(analysis.record.nights[source], place.unit)
    return {
        "empty": "",
        "header": parts.header(analysis, index, source, may_decide),
        "summary": parts.summary(reviewed, scale),
        "notices": parts.notices(reviewed, scale, may_decide, holder),
        "flags": parts.flags(reviewed, may_decide),
        "history": parts.history(history(analysis, index), may_decide),
    }


def _link(place: Place) -> str:
    return wording.link("/review", **place.query)
