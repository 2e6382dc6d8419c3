"""What the rules of attention go by: her spell or cycle, her pregnancy, and her latest rise."""

import datetime as dt
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.cycles import runs
from core.entries import EntryKind
from core.models.doubts import NIGHTS_EACH_SIDE, SURELY_OVER
from core.models.estimates import REFERENCES
from core.models.forecast import Forecasts
from core.models.reasons import Doubt
from core.models.rules import bracketed
from core.models.treatment import CONTRACEPTION, follows_trigger
from core.review.analysis import Analysis
from core.review.heeding import heed_reviewers, ruling_on_ovulation
from core.review.references import doubt_of_a_rise
from core.review.today.ovulation import (
    Ovulation,
    OvulationBasis,
    by_signs,
    lh_surges,
    ordinary_ovulation,
)
from core.review.today.pregnancy import Pregnancy, latest_pregnancy
from core.review.today.spells import (
    Spell,
    SpellCause,
    first_rise,
    spell_on,
    stretch,
    warmed_since_last_start,
)
from core.types import DAY, Flag

# Set by rule.
SURE_NIGHTS = 6  # so many nights confirm a rise even where the forecast is unsure
LATE_SURGE_DAYS = 3  # a positive LH test later than this after a rise puts the rise in doubt
SAME_WINDOW_DAYS = 3  # fertile days with no more than this between them are one window
NOT_HER_OWN = (EntryKind.MEDICATION, *REFERENCES)  # the clinic enters these
UNTRUSTED_FLAGS = frozenset({Flag.HARDWARE_FAULT, Flag.EXCLUDED})
DOUBTS_OF_A_RISE = (Doubt.RISE_MAY_BE_A_DISTURBANCE, Doubt.RISE_MARKED_AS_FEVER_OR_DISTURBED)


@dataclass(frozen=True)
class Situation:
    """One patient on one date. `analysis` holds no entry or cycle that begins later."""

    analysis: Analysis
    forecasts: Forecasts | None  # of her last cycle, as the models made them
    today: dt.date

    @cached_property
    def pregnancy(self) -> Pregnancy | None:
        """Her latest pregnancy."""
        return latest_pregnancy(self.analysis, self.today)

    @property
    def is_pregnant(self) -> bool:
        """Whether she is pregnant, for all that is on record."""
        return self.pregnancy is not None and self.pregnancy.ongoing

    @property
    def test_after_trigger(self) -> dt.date | None:
        """Her last positive pregnancy test in this spell or cycle that a trigger explains."""
        record = self.analysis.record
        tests = record.dates_of(EntryKind.PREGNANCY_POSITIVE)
        explained = [date for date in tests if follows_trigger(date, record.entries)]
        return max((date for date in explained if date >= self.since), default=None)

    @cached_property
    def spell(self) -> Spell | None:
        """The time outside ordinary cycles that she is in, if any."""
        if self.is_pregnant or self.is_on_contraception:
            return None
        return spell_on(self.analysis, self.today)

    @property
    def counts_from_a_start(self) -> bool:
        """Whether her last cycle's estimate and forecasts still speak of her."""
        is_same_cycle = not self.spell or self.spell.cause is SpellCause.LONG_WAIT
        return is_same_cycle and bool(self.analysis.cycles)

    @property
    def since(self) -> dt.date:
        """The first day of her spell or cycle."""
        if self.spell:
            return self.spell.since
        return self.analysis.cycles[-1].cycle.start if self.analysis.cycles else self.today

    @cached_property
    def is_on_contraception(self) -> bool:
        """Whether a course covers today. One with no end date lasts until the next bleeding."""
        start = self.analysis.cycles[-1].cycle.start if self.analysis.cycles else dt.date.min
        return any(
            self.today <= entry.end_date if entry.end_date else start <= entry.date
            for entry in self.analysis.record.entries
            if entry.word == CONTRACEPTION
        )

    def is_warmed(self, date: dt.date) -> bool:
        """Whether a progestogen may act on this date."""
        warmed = warmed_since_last_start(self.analysis.record, max(date, self.today))
        return any(first <= date <= last for first, last in warmed)

    @cached_property
    def measured_dates(self) -> list[dt.date]:
        """The mornings on which she has a temperature, in order."""
        dates = {
            nights.first + offset * DAY
            for nights in self.analysis.record.nights.values()
            for offset in np.flatnonzero(np.isfinite(nights.level)).tolist()
        }
        # An evening's readings belong to a morning that her record has not reached.
        span = self.analysis.record.span
        last = min(self.today, span[1]) if span else self.today
        return sorted(date for date in dates if date <= last)

    @cached_property
    def last_data(self) -> dt.date | None:
        """The last date on which she recorded anything."""
        entries = self.analysis.record.entries
        own = [entry.date for entry in entries if entry.kind not in NOT_HER_OWN]
        return max([*self.measured_dates[-1:], *own[-1:]], default=None)

    @cached_property
    def last_morning(self) -> tuple[dt.date, np.ndarray] | None:
        """The last forecast that had data of its day, with reviewers heeded, and its date."""
        if not (self.forecasts and self.counts_from_a_start):
            return None
        reviewed = self.analysis.cycles[-1]
        mornings = self.forecasts.recommended[: reviewed.cycle.day_of(self.today)]
        informed = np.flatnonzero(mornings["doubt"] != Doubt.NO_DATA_TODAY)
        index = int(informed[-1]) if len(informed) else len(mornings) - 1
        date = reviewed.cycle.date_of(index + 1)
        return date, heed_reviewers(self.forecasts, reviewed, date).recommended[index]

    def window_began(self, answer: str) -> dt.date:
        """The first day of the last run of mornings with this answer of a forecast."""
        if not (self.forecasts and self.last_morning):
            return self.since
        cycle = self.analysis.cycles[-1].cycle
        mornings = self.forecasts.recommended[: cycle.day_of(self.last_morning[0])]
        dates = [cycle.date_of(index + 1) for index in np.flatnonzero(mornings[answer]).tolist()]
        return runs(dates, SAME_WINDOW_DAYS)[-1][0] if dates else self.since

    @cached_property
    def ruling(self) -> Ovulation | None:
        """The day that a reviewer set in this cycle or spell."""
        ruled = ordinary_ovulation(self.analysis.cycles[-1]) if self.analysis.cycles else None
        is_hers = ruled and ruled.basis is OvulationBasis.REVIEWER and ruled.date >= self.since
        return ruled if is_hers else None

    @property
    def is_ruled_out(self) -> bool:
        """Whether a reviewer said that this cycle has no day of ovulation."""
        if not self.analysis.cycles:
            return False
        ruling = ruling_on_ovulation(self.analysis.cycles[-1].verdict)
        return bool(ruling and not ruling.new_date and ruling.made_at.date() >= self.since)

    @cached_property
    def rise(self) -> Ovulation | None:
        """The ovulation before a confirmed rise in this cycle or spell."""
        record, cycles = self.analysis.record, self.analysis.cycles
        is_untrusted = cycles and cycles[-1].verdict.flags & UNTRUSTED_FLAGS
        if is_untrusted or self.is_ruled_out or self.is_on_contraception:
            return None
        found = first_rise(record, self.since, self.today) if self.spell else None
        if not found and self.counts_from_a_start and cycles[-1].estimated_date:
            found = ordinary_ovulation(cycles[-1])
        if not found:
            return None
        found = self.ruling or found
        if found.date >= self.today or self.is_warmed(found.date):
            return None
        since = stretch(record, found.date, self.today)
        is_clear = np.isfinite(since.nights.level) & ~bracketed(since)
        nights_after = int(is_clear[1:].sum())
        if nights_after < NIGHTS_EACH_SIDE:
            return None
        return found if self.ruling or not self._is_in_doubt(found, nights_after) else None

    @cached_property
    def ovulation(self) -> Ovulation | None:
        """The best date for an ovulation in this cycle or spell, which may lie a little ahead."""
        if self.is_ruled_out or self.is_on_contraception:
            return None
        candidates = self.ruling, self.rise, by_signs(self.analysis.record, self.since, self.today)
        return min(filter(None, candidates), key=lambda each: each.basis, default=None)

    def _is_in_doubt(self, rise: Ovulation, nights_after: int) -> bool:
        surges = lh_surges(self.analysis.record)
        # A pregnancy turns LH tests positive too, so only a surge under a young rise counts.
        late = rise.date + LATE_SURGE_DAYS * DAY, rise.date + 2 * SURE_NIGHTS * DAY
        if any(late[0] < date <= late[1] for date in surges):
            return True
        if doubt_of_a_rise(rise.date, self.analysis.record.entries):
            return True
        if not self.last_morning or self.spell:
            return False
        _, morning = self.last_morning
        is_sure = morning["p_over"] >= SURELY_OVER or nights_after >= SURE_NIGHTS
        return morning["doubt"] in DOUBTS_OF_A_RISE or not is_sure
