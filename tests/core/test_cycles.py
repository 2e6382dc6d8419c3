from dataclasses import replace

import numpy as np
import pytest

from core.cycles import derive_cycles, effective_starts
from core.entries import Entry, EntryKind
from core.types import Action, Decision
from tests.factories import during, menstruation, on, record_of, ring, thermometer


def logged(*decisions):
    return [replace(decision, id=number) for number, decision in enumerate(decisions, 1)]


@pytest.mark.parametrize(
    ("days", "starts"), [((1, 2, 5), [1]), ((1, 2, 6), [1, 6]), ((1, 4, 7, 10), [1])]
)
def test_two_unlogged_days_do_not_split_a_period_but_three_do(days, starts):
    assert effective_starts(menstruation(*days), []) == [on(day) for day in starts]


def test_spotting_starts_no_cycle():
    assert effective_starts([Entry(on(3), EntryKind.SPOTTING)], []) == []


def test_a_cycle_ends_the_day_before_the_next_and_the_last_is_open():
    first, last = derive_cycles(menstruation(1, 29), [], on(40))
    assert (first.start, first.last_day, first.length_days) == (on(1), on(28), 28)
    assert (last.open, last.last_day, last.length_days) == (True, on(40), None)


def test_move_add_remove_and_undo():
    entries = menstruation(1, 15, 34)
    log = logged(
        Decision(Action.REMOVE_START, on(15)),
        Decision(Action.MOVE_START, on(34), on(29)),
        Decision(Action.ADD_START, on(57)),
        Decision(Action.UNDO, on(15), undoes=1),
    )
    assert effective_starts(entries, log[:3]) == [on(1), on(29), on(57)]
    assert effective_starts(entries, log) == [on(1), on(15), on(29), on(57)]


def test_decisions_hold_when_a_later_import_logs_more_of_the_same_bleeding():
    log = logged(Decision(Action.REMOVE_START, on(15)), Decision(Action.ADD_START, on(29)))
    assert effective_starts(menstruation(1, 14, 15, 30), log) == [on(1), on(29)]


def test_the_open_cycle_runs_to_the_calendar_date_of_the_last_reading():
    assert record_of(ring([28]), entries=menstruation(1)).cycles[0].last_day == on(28)


def test_density_is_the_share_of_readings_that_her_device_owes():
    readings = ring([28, 28])
    record = record_of(readings.select(~during(readings, 1, 7)), entries=menstruation(1, 29))
    assert [record.tally(cycle).density for cycle in record.cycles] == [0.75, 1]
    record = record_of(thermometer([36.5, None] * 14), entries=menstruation(1, 29))
    assert record.tally(record.cycles[0]).density == pytest.approx(0.5)
    assert np.isclose(record.tally(record.cycles[1]).density, 0)
