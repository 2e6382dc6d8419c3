"""Any sequence of decisions, undos, imports, take-backs and erasures keeps the record whole."""

import tempfile
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from core.cycles import derive_cycles, in_force
from core.review.decisions import seen_in
from core.review.loading import analysis_from
from core.services.analysis.failures import failures
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analysis_of, load_users
from core.services.exports import TABLES
from core.services.imports.taking_back import preview_take_back, take_back
from core.services.review.decisions import decide_together, undo, undo_line
from core.services.upkeep.backups import erase
from core.settings import MIN_START_SPACING_DAYS
from core.store import records
from core.store.database import Store
from core.types import DAY, Action, Decision, Flag, Refusal
from dashboard.web.app import create_site
from tests.factories import act, diary, on
from tests.harness import client_for, page_text
from tests.importing import exported, load

USERS = ["user-A", "user-B"]
REVIEWERS = ["first", "second"]
PAGES = ["/review", "/review/sheet", "/users", "/cohort", "/models", "/data", "/admin/access"]
REVISIONS = [
    diary(),
    diary(day_12=(37.2, "")),
    diary(day_45=(None, "x"), days=95),
    diary(periods=(1, 57)),
    diary(periods=(1, 29, 43, 57), warmer=0.2),
    "date,kind,value\n2025-03-13,mucus,eggwhite\n2025-03-14,lh_positive,",
]

days = st.integers(1, 90).map(on)
places = st.integers(0, 20)
reviewers = st.sampled_from(REVIEWERS)
has_cycles = precondition(lambda self: self.cycles)


def pick(items, place):
    return items[place % len(items)]


def imported_data(store):
    """Keys, and so the order of users, may differ from store to store."""
    tables = "readings", "entries", "users"
    return [sorted(exported(store, table).splitlines()) for table in tables]


class Reviewing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.store = Store(Path(self.folder.name) / "store.duckdb")
        self.imports = {}  # by number, the user and the file of those in force
        self.erased = set()
        for user_id in USERS:
            self.revise(user_id, REVISIONS[0], refreshed=True)

    @property
    def analyses(self):
        return [analysis_of(self.store, user.user_id) for user in records.users(self.store)]

    @property
    def cycles(self):
        return [
            (analysis.record.user.user_id, cycle.start)
            for analysis in self.analyses
            for cycle in analysis.record.cycles
        ]

    def attempt(self, *decision, **details):
        with suppress(Refusal):
            act(self.store, *decision, **details)

    @rule(by=reviewers, user_id=st.sampled_from(USERS), date=days, is_fever=st.booleans())
    def add_a_start_or_a_fever(self, by, user_id, date, is_fever):
        if is_fever:
            self.attempt(user_id, Action.FEVER, date, by, end_date=date + 2 * DAY)
        else:
            self.attempt(user_id, Action.ADD_START, date, by)

    @has_cycles
    @rule(
        by=reviewers,
        place=places,
        action=st.sampled_from([Action.MOVE_START, Action.SET_OVULATION]),
        later=st.integers(-12, 16),
    )
    def choose_a_day(self, by, place, action, later):
        user_id, start = pick(self.cycles, place)
        self.attempt(user_id, action, start, by, new_date=start + later * DAY)

    @has_cycles
    @rule(
        by=reviewers,
        place=places,
        action=st.sampled_from(
            [Action.REMOVE_START, Action.APPROVE, Action.FLAG, Action.SECOND_LOOK]
        ),
    )
    def decide(self, by, place, action):
        user_id, start = pick(self.cycles, place)
        subject = Flag.ANOVULATORY if action is Action.FLAG else ""
        self.attempt(user_id, action, start, by, subject=subject, reason="Why")

    @has_cycles
    @rule(by=reviewers)
    def approve_a_contact_sheet(self, by):
        drafts = {
            analysis.record.user.user_id: [
                (Decision(Action.APPROVE, cycle.start), seen_in(analysis))
                for cycle in analysis.record.cycles[:-1]
            ]
            for analysis in self.analyses
        }
        with suppress(Refusal):
            decide_together(self.store, by, drafts)

    @rule(by=reviewers)
    def undo_her_last(self, by):
        """It never costs a colleague an approval."""

        def colleagues_approvals():
            verdicts = [each.verdict for analysis in self.analyses for each in analysis.cycles]
            return {v.approval.id for v in verdicts if v.approval and v.approval.account != by}

        before = colleagues_approvals()
        with suppress(Refusal):
            undo(self.store, by)
        assert colleagues_approvals() >= before

    @has_cycles
    @rule(by=reviewers, place=places)
    def undo_any_line(self, by, place):
        analysis = pick(self.analyses, place)
        if log := analysis.record.decisions:
            user_id, line = analysis.record.user.user_id, pick(log, place // 2)
            with suppress(Refusal):
                undo_line(self.store, by, user_id, line.id, seen_in(analysis))

    @rule(user_id=st.sampled_from(USERS), file=st.sampled_from(REVISIONS), refreshed=st.booleans())
    def revise(self, user_id, file, refreshed):
        audit = self.store.read().execute("FROM decisions").fetchall()
        number = load(self.store, file, user=user_id, overrule=True).import_id
        assert self.store.read().execute("FROM decisions").fetchall() == audit
        if user_id not in self.erased:
            self.imports[number] = user_id, file
        if refreshed:
            refresh(self.store, forecasts=False)

    @precondition(lambda self: self.imports)
    @rule(place=places, undo_decisions=st.booleans())
    def take_an_import_back(self, place, undo_decisions):
        number = pick(list(self.imports), place)
        shown = preview_take_back(self.store, number)
        assert take_back(self.store, number, "admin", undo_decisions, shown.digest) == shown
        del self.imports[number]
        for analysis in self.analyses:
            resting = set(shown.decisions.get(analysis.record.user.user_id, ()))
            standing = resting.intersection(in_force(analysis.record.decisions))
            assert standing == (set() if undo_decisions else resting)

    @precondition(lambda self: not self.erased and len(self.imports) != len(USERS))
    @rule(user_id=st.sampled_from(USERS))
    def erase_a_user(self, user_id):
        erase(self.store, user_id, "admin")
        self.erased.add(user_id)
        self.imports = {n: each for n, each in self.imports.items() if each[0] != user_id}

    @invariant()
    def cycles_neither_overlap_nor_leave_a_hole(self):
        for analysis in self.analyses:
            for first, second in pairwise(analysis.record.cycles):
                assert first.last_day + DAY == second.start
                assert first.days >= MIN_START_SPACING_DAYS

    @invariant()
    def the_store_holds_what_the_screen_shows(self):
        stored = load_users(self.store, records.users(self.store)).values()
        shown = [analysis.cycles for analysis in self.analyses]
        assert [analysis_from(each).cycles for each in stored] == shown

    def check_that_every_export_and_page_answers(self):
        for table in TABLES:
            text = exported(self.store, table).decode()
            assert not any(user_id in text for user_id in self.erased)
        assert not failures(self.store)
        site = create_site(self.store)
        client = client_for(site, "admin")
        for address in *PAGES, *(f"/users/{user.user_id}" for user in records.users(self.store)):
            text = page_text(client, address)
            assert "screen" in text
            assert "Back to the review queue" not in text  # as every page of an error says
        for job in site.jobs.recent():
            job.wait()
            assert not job.error

    def check_against_a_store_with_only_the_imports_in_force(self):
        with Store(self.store.path.with_name("other.duckdb")) as other:
            for user_id, file in self.imports.values():
                load(other, file, user=user_id, overrule=True)
            assert imported_data(self.store) == imported_data(other)
            for analysis in self.analyses:
                expected = analysis_of(other, analysis.record.user.user_id).record
                assert analysis.record.withdrawn_bleeding == expected.withdrawn_bleeding

    def check_that_undoing_all_leaves_no_trace(self):
        for analysis in self.analyses:
            user_id = analysis.record.user.user_id
            while log := in_force(analysis.record.decisions):
                undo_line(self.store, log[-1].account, user_id, log[-1].id, seen_in(analysis))
                analysis = analysis_of(self.store, user_id)
            record = analysis.record
            assert record.cycles == derive_cycles(record.entries, [], record.span[1])
            assert all(each.status == "unreviewed" and not each.flags for each in analysis.cycles)

    def teardown(self):
        with self.folder, self.store:
            self.check_against_a_store_with_only_the_imports_in_force()
            self.check_that_every_export_and_page_answers()
            self.check_that_undoing_all_leaves_no_trace()


TestReviewing = Reviewing.TestCase
TestReviewing.settings = settings(max_examples=5, stateful_step_count=25, phases=[Phase.generate])
