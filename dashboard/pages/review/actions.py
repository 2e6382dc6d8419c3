"""A reviewer's command, carried out and answered with the view that follows it."""

import datetime as dt

from core.review.decisions import Conflict, accepting, dismissing, touched
from core.services.analysis.users import analysis_of
from core.services.review.decisions import decide, undo
from core.types import Action, Decision, Refusal
from dashboard.components.review_words import deed
from dashboard.components.wording import count
from dashboard.pages.review.commands import Command, Place
from dashboard.pages.review.view import Viewer


def carry_out(viewer: Viewer, command: Command) -> dict:
    """The view carries `saved` only once the decision is committed."""
    place = Place.parse(command.query)
    try:
        if command.do == "undo":
            return _undo(viewer, place, command)
        return _decide(viewer, place, command)
    except Conflict as conflict:
        return viewer.show(place) | {"conflict": str(conflict)}


def _decide(viewer: Viewer, place: Place, command: Command) -> dict:
    if place.user is None or place.start is None:
        raise Refusal("Open a cycle first.")
    draft = command.draft(place.start)
    if command.do in ("accept", "dismiss"):
        draft = _answer(viewer, place.user, place.start, command)
    logged = decide(viewer.store, viewer.account.name, place.user, draft, command.seen)
    saved = {"saved": ". ".join(map(deed, reversed(logged))) or "Already approved"}
    if command.do == "approve":
        return viewer.step(place) | saved | {"left": "approved"}
    if draft.action is Action.SECOND_LOOK:
        return viewer.step(place) | saved | {"left": "second_look"}
    if draft.action is Action.MOVE_START and draft.date == place.start:
        place = place.on(place.user, draft.new_date)
    return viewer.show(place) | saved | {"stay": True}


def _answer(viewer: Viewer, user_id: str, start: dt.date, command: Command) -> Decision:
    analysis = analysis_of(viewer.store, user_id)
    reviewed = analysis.cycles[analysis.index(start)] if analysis.cycles else None
    if (
        not reviewed
        or reviewed.state != command.seen.get(start)
        or not 0 <= command.suggestion < len(reviewed.suggestions)
    ):
        raise Conflict
    suggestion = reviewed.suggestions[command.suggestion]
    return (accepting if command.do == "accept" else dismissing)(suggestion, command.reason.strip())


def _undo(viewer: Viewer, place: Place, command: Command) -> dict:
    seen = {place.user: command.seen} if place.user and command.step else None
    step = undo(viewer.store, viewer.account.name, command.step, seen)
    user_id = place.user if place.user in step else next(iter(step))
    analysis = analysis_of(viewer.store, user_id)
    last = next(each for each in analysis.record.decisions if each.id == step[user_id][-1].undoes)
    undone = sum(map(len, step.values()))
    saved = f"Undone: {count(undone, 'approval') if last.action is Action.APPROVE and len(step) > 1 else deed(last)}"
    date = last.date if place.start is None or place.start == last.new_date else place.start
    bears_on = [each.cycle for each in touched(analysis, last)]
    here = user_id == place.user and (
        bool(command.step) or any(date in cycle for cycle in bears_on)
    )
    return viewer.show(place.on(user_id, date if here else last.date)) | {
        "saved": saved,
        "stay": here,
        "undone": True,
    }
