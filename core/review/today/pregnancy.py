"""A pregnancy: its state, its gestational age from ovulation, and its outcome."""

import datetime as dt
from dataclasses import dataclass, replace
from enum import StrEnum

from core.cycles import in_force
from core.entries import Entry, EntryKind
from core.models.treatment import follows_trigger
from core.record import Record
from core.review.analysis import Analysis
from core.review.suggestions.pregnancy import OUTCOME_BLEEDING_DAYS, OUTCOMES
from core.review.suggestions.wording import days, on
from core.review.summary import is_pregnancy
from core.review.today.ovulation import Ovulation, OvulationBasis, by_signs, ordinary_ovulation
from core.review.today.spells import first_rise
from core.types import DAY, Action, SuggestionKind

# By convention a pregnancy is two weeks old at ovulation, and due at 40 weeks.
WEEK_DAYS = 7
AGE_AT_OVULATION_DAYS = 2 * WEEK_DAYS
TERM_DAYS = 40 * WEEK_DAYS
# The rest is set by rule.
LONGEST_DAYS = 44 * WEEK_DAYS  # with no outcome on record by then, she is no longer called pregnant
HCG_LINGERS_DAYS = 28  # a positive test this soon after a birth or a loss shows no new pregnancy
EARLIEST_TEST_DAY = 18  # a positive test sooner in a cycle shows that its bleeding was no period
EARLIEST_TEST_AFTER_OVULATION_DAYS = 7


class PregnancyState(StrEnum):
    """Whether a pregnancy goes on, or how it ended. The API gives the values."""

    ONGOING = "ongoing"
    BIRTH = "birth"
    LOSS = "loss"
    NEW_CYCLE = "new_cycle"  # bleeding has started one, and no outcome is on record
    NEGATIVE_TEST = "negative_test"
    OUTCOME_UNKNOWN = "outcome_unknown"  # it would be past LONGEST_DAYS


ENDINGS = {
    PregnancyState.BIRTH: "She gave birth on {}",
    PregnancyState.LOSS: "She had a pregnancy loss on {}",
    PregnancyState.NEW_CYCLE: "Her pregnancy has no outcome on record, and bleeding began on {}",
    PregnancyState.NEGATIVE_TEST: "After a positive pregnancy test, one was negative on {}",
}


@dataclass(frozen=True)
class Pregnancy:
    """One pregnancy, known from a positive test, a reviewer's flag or its outcome."""

    state: PregnancyState
    first_test: dt.date | None
    ovulation: Ovulation | None  # None: nothing dates it
    ended_on: dt.date | None = None

    @property
    def ongoing(self) -> bool:
        """Whether she is pregnant, for all that is on record."""
        return self.state is PregnancyState.ONGOING

    @property
    def due_date(self) -> dt.date | None:
        """The date on which it is 40 weeks old."""
        if not self.ovulation:
            return None
        return self.ovulation.date + (TERM_DAYS - AGE_AT_OVULATION_DAYS) * DAY

    def gestational_days(self, today: dt.date) -> int | None:
        """Its age today or, if it has ended, at its end."""
        if not self.ovulation or self.state is PregnancyState.OUTCOME_UNKNOWN:
            return None
        return ((self.ended_on or today) - self.ovulation.date).days + AGE_AT_OVULATION_DAYS

    def describe(self, today: dt.date) -> str:
        """The pregnancy in a sentence or two."""
        age_days = self.gestational_days(today)
        weeks, odd_days = divmod(age_days or 0, WEEK_DAYS)
        age = f"{weeks} weeks {days(odd_days)}"
        if self.ended_on:
            ending = ENDINGS[self.state].format(f"{on(self.ended_on)} {self.ended_on.year}")
            return f"{ending}, at {age}." if age_days else f"{ending}."
        if not self.ongoing:
            return "Her last pregnancy has no outcome on record."
        if not (self.ovulation and self.due_date):
            return "Pregnant, with nothing on record to date it by."
        due = f"{on(self.due_date)} {self.due_date.year}"
        return f"Pregnant: {age}, dated by {self.ovulation.basis.words}. Due on {due}."


def latest_pregnancy(analysis: Analysis, today: dt.date) -> Pregnancy | None:
    """Her latest pregnancy, unless a whole cycle has followed its end."""
    record = analysis.record
    outcomes = [entry for entry in record.entries if entry.kind in OUTCOMES]
    tests = _positive_tests(record, outcomes)
    flagged = [each.cycle.start for each in analysis.cycles if is_pregnancy(each)]
    last_sign = max([*tests, *flagged], default=None)
    outcome = outcomes[-1] if outcomes else None
    if outcome and (last_sign is None or last_sign <= outcome.date):
        earlier = [each.date for each in outcomes if each.date < outcome.date]
        # Its bleeding may be logged as a start some days before the outcome is.
        within = outcome.date - OUTCOME_BLEEDING_DAYS * DAY
        begun = _begun(analysis, within, tests, max(earlier, default=dt.date.min))
        is_birth = outcome.kind is EntryKind.BIRTH
        state = PregnancyState.BIRTH if is_birth else PregnancyState.LOSS
        pregnancy = replace(begun, state=state, ended_on=outcome.date)
        if (pregnancy.gestational_days(today) or 0) > LONGEST_DAYS:
            pregnancy = replace(pregnancy, ovulation=None)
    elif last_sign:
        begun = _begun(analysis, last_sign, tests, outcome.date if outcome else dt.date.min)
        pregnancy = _without_outcome(analysis, begun, last_sign, today)
    else:
        return None
    end = pregnancy.ended_on or today
    starts_since = sum(each.cycle.start > end for each in analysis.cycles)
    return pregnancy if starts_since <= 1 else None


def _positive_tests(record: Record, outcomes: list[Entry]) -> list[dt.date]:
    """Those that no trigger or earlier pregnancy explains, and no reviewer has since dismissed."""
    dismissals = [
        each
        for each in in_force(record.decisions)
        if each.action is Action.DISMISS and each.suggestion is SuggestionKind.PREGNANT
    ]
    dismissed = [
        (cycle.start, min(cycle.last_day, each.made_at.date()))
        for each in dismissals
        for cycle in record.cycles
        if each.date in cycle
    ]
    lingering = [(each.date + DAY, each.date + HCG_LINGERS_DAYS * DAY) for each in outcomes]
    return [
        date
        for date in record.dates_of(EntryKind.PREGNANCY_POSITIVE)
        if not follows_trigger(date, record.entries)
        and not any(first <= date <= last for first, last in (*dismissed, *lingering))
    ]


def _begun(
    analysis: Analysis, within: dt.date, tests: list[dt.date], last_outcome: dt.date
) -> Pregnancy:
    """The pregnancy that was under way on the date `within`, as if it went on."""
    cycles = [each for each in analysis.cycles if each.cycle.start <= within]

    def tests_since(date: dt.date) -> list[dt.date]:
        return [test for test in tests if max(date, last_outcome + DAY) <= test]

    while len(cycles) > 1 and (own := tests_since(cycles[-1].cycle.start)):
        if cycles[-1].cycle.day_of(own[0]) >= EARLIEST_TEST_DAY:
            break
        cycles.pop()
    start = cycles[-1].cycle.start if cycles else dt.date.min
    first_test = min(tests_since(start), default=None)
    latest = first_test - EARLIEST_TEST_AFTER_OVULATION_DAYS * DAY if first_test else within
    candidates: list[Ovulation | None] = []
    if start > last_outcome:
        candidates.append(ordinary_ovulation(cycles[-1]))
    since = max(start, last_outcome)
    candidates.append(by_signs(analysis.record, since, latest))
    if first_test:
        candidates.append(first_rise(analysis.record, since, first_test))
    if start > last_outcome:
        candidates.append(Ovulation(start + AGE_AT_OVULATION_DAYS * DAY, OvulationBasis.PERIOD))
    possible = [each for each in candidates if each and each.date <= (first_test or dt.date.max)]
    best = min(possible, key=lambda each: each.basis, default=None)
    return Pregnancy(PregnancyState.ONGOING, first_test, best)


def _without_outcome(
    analysis: Analysis, begun: Pregnancy, last_sign: dt.date, today: dt.date
) -> Pregnancy:
    record = analysis.record
    ends = [
        (each.cycle.start, PregnancyState.NEW_CYCLE)
        for each in analysis.cycles
        if each.cycle.start > last_sign
    ]
    if begun.first_test:
        negatives = record.dates_of(EntryKind.PREGNANCY_NEGATIVE)
        ends += [(date, PregnancyState.NEGATIVE_TEST) for date in negatives if date > last_sign]
    if ends:
        ended_on, state = min(ends)
        return replace(begun, state=state, ended_on=ended_on)
    age_days = begun.gestational_days(today) or (today - last_sign).days
    if age_days > LONGEST_DAYS:
        return replace(begun, state=PregnancyState.OUTCOME_UNKNOWN)
    return begun
