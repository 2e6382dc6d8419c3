"""Any sequence of corrections, undos and imports keeps the record whole."""

import tempfile
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from core.cycles import derive_cycles
from core.review.decisions import seen_in
from core.review.loading import analysis_from
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analysis_of, stored_users_of
from core.services.imports.importing import import_files
from core.services.review.decisions import undo
from core.settings import MIN_START_SPACING_DAYS
from core.store.database import Store
from core.store.decisions import last_step
from core.types import DAY, Action, Flag, Refusal
from tests.factories import act, add_user, menstruation, on, thermometer

days = st.integers(1, 90).map(on)
places = st.integers(0, 20)


class Reviewing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.store = Store(Path(self.folder.name) / "store.duckdb")
        add_user(
            self.store,
            "U",
            thermometer(([36.4] * 16 + [36.8] * 12) * 3),
            menstruation(1, 2, 29, 30, 57),
        )
        refresh(self.store, forecasts=False)

    @property
    def analysis(self):
        return analysis_of(self.store, "U")

    def start(self, place):
        return self.analysis.cycles[place % len(self.analysis.cycles)].cycle.start

    def attempt(self, action, date, **details):
        with suppress(Refusal):
            act(self.store, "U", action, date, **details)

    @rule(date=days)
    def add(self, date):
        self.attempt(Action.ADD_START, date)

    @precondition(lambda self: self.analysis.cycles)
    @rule(place=places, by=st.integers(-12, 12))
    def move(self, place, by):
        self.attempt(Action.MOVE_START, self.start(place), new_date=self.start(place) + by * DAY)

    @precondition(lambda self: self.analysis.cycles)
    @rule(place=places, action=st.sampled_from([Action.REMOVE_START, Action.APPROVE, Action.FLAG]))
    def decide(self, place, action):
        self.attempt(action, self.start(place), subject=Flag.ANOVULATORY)

    @rule(date=days)
    def fever(self, date):
        self.attempt(Action.FEVER, date, end_date=date + 2 * DAY)

    @precondition(lambda self: self.analysis.record.decisions)
    @rule(place=places)
    def undo_any(self, place):
        log = self.analysis.record.decisions
        with suppress(Refusal):
            undo(self.store, "reviewer", log[place % len(log)].step, {"U": seen_in(self.analysis)})

    @rule(date=days)
    def import_again_with_one_more_entry(self, date):
        path, log = Path(self.folder.name) / "entries.csv", self.analysis.record.decisions
        dates = [date, *(entry.date for entry in self.analysis.record.entries)]
        path.write_text(
            "user_id,date,kind\n" + "".join(f"U,{each},menstruation\n" for each in dates)
        )
        import_files(self.store, [path])
        refresh(self.store, forecasts=False)
        assert [entry.date for entry in self.analysis.record.entries] == sorted(set(dates))
        assert self.analysis.record.decisions == log

    @invariant()
    def cycles_neither_overlap_nor_leave_a_hole(self):
        for first, second in pairwise(self.analysis.record.cycles):
            assert first.last_day + DAY == second.start
            assert first.days >= MIN_START_SPACING_DAYS

    @invariant()
    def the_store_holds_what_the_screen_shows(self):
        assert (
            analysis_from(*stored_users_of(self.store, [self.analysis.record.user])).cycles
            == self.analysis.cycles
        )

    def teardown(self):
        with self.folder, self.store:
            while last_step(self.store, "reviewer"):
                undo(self.store, "reviewer")
            record = self.analysis.record
            assert record.cycles == derive_cycles(record.entries, [], record.span[1])
            assert all(
                each.status == "unreviewed" and not each.flags for each in self.analysis.cycles
            )


TestReviewing = Reviewing.TestCase
TestReviewing.settings = settings(max_examples=12, stateful_step_count=15)
