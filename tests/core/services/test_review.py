import datetime as dt
from dataclasses import replace

import pytest

from core.review import loading
from core.review.analysis import Provenance
from core.review.decisions import Conflict, accepting, dismissing, seen_in, touched
from core.review.verdicts import Status, verdicts
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analysis_of
from core.services.review.decisions import decide, decide_together, undo, undo_line
from core.types import Action, Decision, DisturbanceKind, Flag, Refusal, Suggestion, SuggestionKind
from tests.factories import act, add_user, during, menstruation, on, ring, warmed

READINGS = ring([28, 28, 28, 28], noise=0.15)


@pytest.fixture
def store(store):
    add_user(store, "U", READINGS.select(during(READINGS, 1, 100)), menstruation(1, 29, 57, 85))
    refresh(store, forecasts=False)
    return store


def cycles(store, user="U"):
    return analysis_of(store, user).cycles


def seen(store, user="U"):
    return seen_in(analysis_of(store, user))


def test_an_approval_confirms_the_day_that_was_shown(store):
    [approval] = act(store, "U", Action.APPROVE, on(29))
    assert (approval.new_date, approval.account) == (on(43), "reviewer")
    assert approval.subject.startswith("bayesian ")
    assert (cycles(store)[1].ovulation_date, cycles(store)[1].provenance) == (
        on(43),
        Provenance.CONFIRMED,
    )


@pytest.mark.parametrize(
    "mark",
    [{"action": Action.FEVER}, {"action": Action.DISTURBANCE, "subject": "warm_spell"}],
)
def test_a_mark_sends_only_its_cycle_back_until_it_is_undone(store, mark):
    for start in (1, 29):
        act(store, "U", Action.APPROVE, on(start))
    act(store, "U", date=on(42), end_date=on(50), **mark)
    assert [each.status for each in cycles(store)[:2]] == [Status.APPROVED, Status.CHANGED]
    assert cycles(store)[1].provenance is Provenance.MODEL
    undo(store, "reviewer")
    assert cycles(store)[1].status is Status.APPROVED


def test_a_verdict_from_format_1_allows_for_marks_made_before_the_upgrade_only(store):
    act(store, "U", Action.APPROVE, on(29))
    act(store, "U", Action.FEVER, on(33), end_date=on(34))
    act(store, "U", Action.FEVER, on(44), end_date=on(45))
    analysis = analysis_of(store, "U")
    approval, before, after = analysis.record.decisions
    upgraded = replace(approval, marks_through=before.id)
    bases = [each.basis for each in analysis.results]

    def status(*log):
        return verdicts(analysis.record.with_decisions(log), bases)[1].status

    assert status(upgraded, before) is Status.APPROVED
    assert status(upgraded, before, after) is Status.CHANGED


@pytest.mark.parametrize("kind", DisturbanceKind)
def test_a_suggested_disturbance_is_accepted_with_its_kind_and_dates(store, kind):
    suggestion = Suggestion(SuggestionKind(kind), on(33), 0.8, "Warm.", end_date=on(36))
    decide(store, "reviewer", "U", accepting(suggestion), seen(store))
    [marked] = analysis_of(store, "U").record.disturbances
    last = on(33 if kind is DisturbanceKind.SENSOR_STEP else 36)
    assert (marked.kind, marked.first, marked.last) == (kind, on(33), last)
    with pytest.raises(Refusal, match="already marked"):
        decide(store, "reviewer", "U", accepting(suggestion), seen(store))


def test_a_split_is_in_both_halves_history_and_outlasts_undo_while_a_colleague_rests_on_it(store):
    [split] = act(store, "U", Action.ADD_START, on(40))
    assert [each.cycle.start for each in touched(analysis_of(store, "U"), split)] == [
        on(29),
        on(40),
    ]
    act(store, "U", Action.APPROVE, on(29), account="other")
    with pytest.raises(Refusal, match="Someone else"):
        undo(store, "reviewer")
    with pytest.raises(Refusal, match="verdict by other"):
        undo_line(store, "reviewer", "U", split.id, seen(store))
    assert cycles(store)[1].status is Status.APPROVED


def test_a_day_that_was_set_and_approved_is_not_undone_from_under_the_approval(store):
    [setting] = act(store, "U", Action.SET_OVULATION, on(29), new_date=on(41))
    act(store, "U", Action.APPROVE, on(29))
    with pytest.raises(Refusal, match="later approval"):
        undo_line(store, "reviewer", "U", setting.id, seen(store))
    undo(store, "reviewer")
    undo_line(store, "reviewer", "U", setting.id, seen(store))
    assert cycles(store)[1].ovulation_date == on(43)


def test_one_approval_of_a_sheet_is_undone_alone_and_a_note_does_not_hold_the_rest(store):
    drafts = [(Decision(Action.APPROVE, on(start)), seen(store)) for start in (1, 29, 57)]
    logged = decide_together(store, "reviewer", {"U": drafts})["U"]
    undo_line(store, "other", "U", logged[1].id, seen(store))
    assert [bool(each.verdict.approval) for each in cycles(store)[:3]] == [True, False, True]
    act(store, "U", Action.NOTE, on(1), account="other", reason="A clear rise")
    assert len(undo(store, "reviewer")["U"]) == 2
    with pytest.raises(Refusal, match="already been undone"):
        undo(store, "reviewer", logged[0].step)


def test_a_note_typed_on_an_approved_cycle_is_kept(store):
    act(store, "U", Action.APPROVE, on(1))
    [note] = act(store, "U", Action.APPROVE, on(1), reason="Seen twice")
    assert (note.action, note.reason) == (Action.NOTE, "Seen twice")
    assert cycles(store)[0].status is Status.APPROVED


def test_what_was_said_of_a_first_cycle_goes_with_its_start(store):
    act(store, "U", Action.FLAG, on(1), subject=Flag.EXCLUDED)
    act(store, "U", Action.APPROVE, on(29))
    act(store, "U", Action.APPROVE, on(1))
    before = seen(store)
    act(store, "U", Action.REMOVE_START, on(1))
    assert (cycles(store)[0].flags, cycles(store)[0].status) == ([], Status.APPROVED)
    with pytest.raises(Conflict):
        decide(store, "other", "U", Decision(Action.FLAG, on(1), subject=Flag.PREGNANT), before)
    undo(store, "reviewer")
    assert cycles(store)[0].flags == ["excluded"]


def test_a_start_in_the_future_is_refused(store):
    today = (dt.date.today() - on(1)).days + 1
    add_user(store, "V", entries=menstruation(today - 20))
    with pytest.raises(Refusal, match="future"):
        act(store, "V", Action.ADD_START, on(today + 2))
    assert act(store, "V", Action.ADD_START, on(today))


def test_only_a_day_that_a_reviewer_set_is_independent(store):
    [decision] = act(store, "U", Action.SET_OVULATION, on(29), new_date=on(41))
    act(store, "U", Action.APPROVE, on(29))
    assert decision.estimated_date == on(43)
    assert (cycles(store)[1].ovulation_date, cycles(store)[1].provenance) == (
        on(41),
        Provenance.REVIEWER,
    )


@pytest.mark.parametrize(
    "details",
    [{"action": Action.CLEAR_OVULATION}, {"action": Action.FLAG, "subject": Flag.ANOVULATORY}],
)
def test_a_later_verdict_takes_the_day_and_the_approval_away(store, details):
    act(store, "U", Action.APPROVE, on(29))
    act(store, "U", date=on(29), **details)
    assert (cycles(store)[1].ovulation_date, cycles(store)[1].status) == (None, Status.UNREVIEWED)


def test_a_moved_start_sends_both_cycles_back_with_their_old_verdicts_and_keeps_the_rest(store):
    act(store, "U", Action.FEVER, on(33), end_date=on(34))
    act(store, "U", Action.FLAG, on(29), subject=Flag.EXCLUDED)
    for start in (1, 29, 57):
        act(store, "U", Action.APPROVE, on(start))
    act(store, "U", Action.MOVE_START, on(29), new_date=on(31))
    assert [each.status for each in cycles(store)[:3]] == [
        Status.CHANGED,
        Status.CHANGED,
        Status.APPROVED,
    ]
    assert cycles(store)[1].verdict.lapsed[0].action is Action.APPROVE
    assert cycles(store)[1].flags == ["excluded", "fever"]
    undo(store, "reviewer")
    assert [each.status for each in cycles(store)[:3]] == [Status.APPROVED] * 3


@pytest.mark.parametrize("flag", [Flag.EXCLUDED, Flag.HARDWARE_FAULT])
def test_both_parts_of_a_split_stay_ruled_out_until_each_is_cleared(store, flag):
    act(store, "U", Action.FLAG, on(29), subject=flag)
    act(store, "U", Action.ADD_START, on(40))
    assert [each.flags for each in cycles(store)[:4]] == [[], [flag], [flag], []]
    act(store, "U", Action.UNFLAG, on(29), subject=flag)
    assert [each.flags for each in cycles(store)[:4]] == [[], [], [flag], []]


def test_taking_the_anovulatory_flag_off_brings_her_day_back(store):
    act(store, "U", Action.SET_OVULATION, on(29), new_date=on(41))
    for action in Action.FLAG, Action.UNFLAG:
        act(store, "U", action, on(29), subject=Flag.ANOVULATORY)
    assert (cycles(store)[1].ovulation_date, cycles(store)[1].provenance) == (
        on(41),
        Provenance.REVIEWER,
    )


def test_dismissed_anovulation_is_no_label(store):
    add_user(store, "V", ring([28, 28], shift=0), menstruation(1, 29))
    before = cycles(store, "V")[0]
    decide(
        store, "reviewer", "V", dismissing(*before.suggestions), seen_in(analysis_of(store, "V"))
    )
    assert before.anovulatory
    assert not cycles(store, "V")[0].anovulatory


def test_a_sensor_that_reads_low_does_not_hide_a_rise(store):
    add_user(store, "V", warmed(READINGS, 46, 51, -1.1), menstruation(1, 29, 57, 85))
    assert abs((cycles(store, "V")[1].ovulation_date - on(43)).days) <= 1
    assert [each.kind for each in cycles(store, "V")[1].suggestions] == [
        SuggestionKind.HARDWARE_FAULT
    ]


def test_new_readings_reopen_only_the_cycle_that_they_fall_in(store):
    for start in (57, 85):
        act(store, "U", Action.APPROVE, on(start))
    act(store, "U", Action.FLAG, on(85), subject=Flag.PREGNANT)
    add_user(store, "U", READINGS.select(during(READINGS, 101, 101)))
    assert [each.status for each in cycles(store)[2:]] == [Status.APPROVED, Status.CHANGED]
    assert cycles(store)[3].flags == ["pregnant"]


def test_the_second_of_two_on_one_cycle_is_refused_but_another_cycle_is_free(store):
    seen = seen_in(analysis_of(store, "U"))
    decide(store, "first", "U", Decision(Action.MOVE_START, on(29), on(30)), seen)
    for start in (1, 29):
        with pytest.raises(Conflict):
            decide(store, "second", "U", Decision(Action.APPROVE, on(start)), seen)
    assert decide(store, "second", "U", Decision(Action.APPROVE, on(57)), seen)


def test_a_command_sent_twice_is_logged_once(store):
    seen = seen_in(analysis_of(store, "U"))
    decide(store, "reviewer", "U", Decision(Action.APPROVE, on(1)), seen)
    with pytest.raises(Conflict):
        decide(store, "reviewer", "U", Decision(Action.APPROVE, on(1)), seen)
    assert act(store, "U", Action.APPROVE, on(1)) == []


@pytest.mark.parametrize(
    ("action", "day", "details", "cause"),
    [
        (Action.MOVE_START, 29, {"new_date": on(55)}, "at least 4 days apart"),
        (Action.MOVE_START, 29, {"new_date": on(70)}, "past its neighbour"),
        (Action.MOVE_START, 30, {"new_date": on(32)}, "No cycle starts"),
        (Action.ADD_START, 500, {}, "outside her record"),
        (Action.FEVER, 10, {"end_date": on(9)}, "first day to its last"),
        (Action.DISTURBANCE, 10, {"end_date": on(11), "subject": "odd"}, "kinds of disturbance"),
        (Action.SET_OVULATION, 29, {"new_date": on(20)}, "inside this cycle"),
        (Action.FLAG, 29, {"subject": "odd"}, "The flags are"),
        (Action.NOTE, 29, {"reason": " "}, "Write the note"),
        (Action.NOTE, 29, {"reason": "x" * 2001}, "2,000 characters"),
    ],
)
def test_what_makes_no_sense_is_refused(store, action, day, details, cause):
    with pytest.raises(Refusal, match=cause):
        act(store, "U", action, on(day), **details)
    assert not analysis_of(store, "U").record.decisions


def test_a_pregnant_cycle_cannot_be_anovulatory(store):
    act(store, "U", Action.FLAG, on(85), subject=Flag.PREGNANT)
    with pytest.raises(Refusal, match="both anovulatory and pregnant"):
        act(store, "U", Action.FLAG, on(85), subject=Flag.ANOVULATORY)


def test_undo_waits_for_what_builds_on_it_and_for_others_work(store):
    [first] = act(store, "U", Action.MOVE_START, on(29), new_date=on(31))
    act(store, "U", Action.MOVE_START, on(31), new_date=on(33))
    with pytest.raises(Refusal, match="builds on"):
        undo(store, "reviewer", first.step)
    act(store, "U", Action.APPROVE, on(33), account="other")
    with pytest.raises(Refusal, match="Someone else"):
        undo(store, "reviewer")


def test_a_sheet_lands_whole_or_not_at_all_and_is_undone_as_one(store):
    add_user(store, "V", READINGS, menstruation(1, 29))
    drafts = {
        user: [(Decision(Action.APPROVE, on(1)), seen_in(analysis_of(store, user)))]
        for user in "UV"
    }
    act(store, "V", Action.NOTE, on(1), account="other", reason="Seen")
    with pytest.raises(Conflict):
        decide_together(store, "reviewer", drafts)
    assert cycles(store)[0].status is Status.UNREVIEWED
    undo(store, "other")
    decide_together(store, "reviewer", drafts)
    assert {cycles(store, user)[0].status for user in "UV"} == {Status.APPROVED}
    undo(store, "reviewer")
    assert {cycles(store, user)[0].status for user in "UV"} == {Status.UNREVIEWED}


def test_suggestions_are_accepted_dismissed_for_good_or_dismissed_by_an_approval(store):
    feverish = warmed(warmed(READINGS, 8, 10, 2), 64, 66, 2)
    add_user(store, "V", feverish.select(during(READINGS, 1, 100)), menstruation(1, 35, 57, 85))

    def answer(how, suggestion):
        decide(store, "reviewer", "V", how(suggestion), seen_in(analysis_of(store, "V")))

    [move] = [
        each
        for each in analysis_of(store, "V").suggestions
        if each.kind is SuggestionKind.MOVE_START
    ]
    answer(accepting, move)
    assert abs((cycles(store, "V")[1].cycle.start - on(29)).days) <= 1
    answer(dismissing, cycles(store, "V")[0].suggestions[0])
    logged = act(store, "V", Action.APPROVE, on(57))
    assert [(each.action, each.suggestion) for each in logged] == [
        (Action.DISMISS, "fever"),
        (Action.APPROVE, None),
    ]
    add_user(store, "V", feverish.select(during(READINGS, 101, 105)))
    assert analysis_of(store, "V").suggestions == []


def test_an_approval_and_a_note_recompute_nothing(store, monkeypatch):
    monkeypatch.setattr(loading, "find", None)
    act(store, "U", Action.APPROVE, on(1))
    act(store, "U", Action.NOTE, on(1), reason="Clear rise")
    assert cycles(store)[0].status is Status.APPROVED
