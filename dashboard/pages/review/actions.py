"""A reviewer's command, carried out and answered with the view that follows it."""

import datetime as dt
from functools import partial

from core.review.decisions import Conflict, accepting, dismissing, touched
from core.review.verdicts import Status
from core.services.analysis.users import analysis_of
from core.services.review.decisions import Step, decide, undo, undo_line, undoable
from core.types import Action, Decision, Refusal
from dashboard.components.review_words import deed
from dashboard.components.wording import count
from dashboard.pages.review.messages import (
    Decide,
    Draft,
    Outcome,
    Reply,
    UndoLine,
    UndoOffer,
    UndoStep,
    View,
)
from dashboard.pages.review.place import Place
from dashboard.pages.review.view import Workbench

# After these the queue moves on, and the cycle that she leaves has this status.
MOVING_ON = {Action.APPROVE: Status.APPROVED, Action.SECOND_LOOK: Status.SECOND_LOOK}


def carry_out(workbench: Workbench, request: Decide) -> View:
    """Does what a command says. The view has an `outcome` only once that is committed."""
    place, command = Place.parse(request.query), request.command
    try:
        if isinstance(command, UndoStep):
            undos = undo(workbench.store, workbench.account.name, command.step)
            return _after_undo(workbench, place, undos, from_history=False)
        if place.user is None or place.start is None:
            raise Refusal("Open a cycle first.")
        if isinstance(command, UndoLine):
            name, reason = workbench.account.name, request.reason.strip()
            hers = undo_line(
                workbench.store, name, place.user, command.decision, request.seen, reason
            )
            return _after_undo(workbench, place, {place.user: hers}, from_history=True)
        if isinstance(command, Reply):
            draft = _reply(workbench, place.user, place.start, command, request)
        else:
            draft = _draft(command, place.start, request.reason.strip())
        return _decide(workbench, place, place.user, draft, request)
    except Conflict as conflict:
        view = with_undo(workbench, workbench.show(place))
        view.conflict = str(conflict)
        return view


def with_undo(workbench: Workbench, view: View, step: Step | None = None) -> View:
    """The view, with the offer to undo the account's last step. Give that if it is known."""
    if workbench.may_decide:
        step = step or undoable(workbench.store, workbench.account.name)
    if step:
        user_id, hers = next(iter(step.items()))
        whose = "" if _approvals(step) > 1 else f" ({user_id})"
        view.undo = UndoOffer(step=hers[0].step, label=_in_words(step) + whose)
    return view


def _approvals(step: Step) -> int:
    return sum(each.action is Action.APPROVE for hers in step.values() for each in hers)


def _in_words(step: Step) -> str:
    if _approvals(step) > 1:
        return f"{count(_approvals(step), 'approval')} from a contact sheet"
    return deed(next(iter(step.values()))[-1])


def _draft(command: Draft, cycle_start: dt.date, reason: str) -> Decision:
    action = command.action
    if action in (Action.UNDO, Action.DISMISS):
        raise Refusal("That is not a decision about the chart.")
    new_date = command.new_date if action in (Action.MOVE_START, Action.SET_OVULATION) else None
    date = command.date or cycle_start
    return Decision(action, date, new_date, command.end_date, command.subject, reason)


def _reply(
    workbench: Workbench, user_id: str, start: dt.date, command: Reply, request: Decide
) -> Decision:
    analysis = analysis_of(workbench.store, user_id)
    reviewed = analysis.cycles[analysis.index(start)] if analysis.cycles else None
    if not reviewed or reviewed.state != request.seen.get(start):
        raise Conflict
    if command.suggestion >= len(reviewed.suggestions):
        raise Conflict
    answering = accepting if command.do == "accept" else dismissing
    return answering(reviewed.suggestions[command.suggestion], request.reason.strip())


def _decide(
    workbench: Workbench, place: Place, user_id: str, draft: Decision, request: Decide
) -> View:
    left_as = MOVING_ON.get(draft.action)
    next_user = workbench.still_next(place, request.following) if left_as else None
    log_visit = partial(workbench.site.opened, next_user) if next_user else None
    name = workbench.account.name
    logged = decide(workbench.store, name, user_id, draft, request.seen, also=log_visit)
    if left_as:
        view = workbench.step_to(place, request.following)
    elif draft.action is Action.MOVE_START and draft.date == place.start:
        view = workbench.show(place.on(user_id, draft.new_date), with_queue=False)
    else:
        view = workbench.show(place, with_queue=False)
    saved = ". ".join(map(deed, reversed(logged))) or "Already approved"
    view.outcome = Outcome(saved=saved, stays=not left_as, took_reason=True, left_as=left_as)
    return with_undo(workbench, view, {user_id: logged} if logged else None)


def _after_undo(workbench: Workbench, place: Place, undos: Step, from_history: bool) -> View:
    """Shows a cycle that the undo changed: this one, if it is among them."""
    undone: Step = {}
    for user_id, hers in undos.items():
        ids = {each.undoes for each in hers}
        log = analysis_of(workbench.store, user_id).record.decisions
        undone[user_id] = [each for each in log if each.id in ids]
    user_id = place.user if place.user in undone else next(iter(undone))
    last = undone[user_id][-1]
    start_moved_back = last.action is Action.MOVE_START and place.start == last.new_date
    # The cycle that the queue handed her was merged into the one before, and is there again.
    hers_is_back = last.action is Action.REMOVE_START and place.at and place.at.start == last.date
    date = last.date if place.start is None or start_moved_back or hers_is_back else place.start
    changed = touched(analysis_of(workbench.store, user_id), last)
    is_among_them = user_id == place.user and any(date in each.cycle for each in changed)
    stays = from_history or is_among_them
    view = workbench.show(place.on(user_id, date if stays else last.date))
    saved = f"Undone: {_in_words(undone)}"
    view.outcome = Outcome(saved=saved, stays=stays, took_reason=from_history)
    return with_undo(workbench, view)
