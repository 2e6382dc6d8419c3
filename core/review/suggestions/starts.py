"""Her starts, judged: how likely each is right, slipped or spurious, and where one is missing."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from core.cycles import DateRange, in_force, periods, start_placed, start_removed
from core.record import Record
from core.review.suggestions.chain import LONGEST_DAYS, LUTEAL, start_chances
from core.review.suggestions.habits import SLIPS, UNLOGGED_SHARE, ring_out_odds, slip_odds
from core.review.suggestions.phases import phases
from core.settings import MIN_START_SPACING_DAYS
from core.signal.nights import Nights
from core.signal.series import blurred
from core.types import DAY, Disturbance, DisturbanceKind

MARGIN_DAYS = int(SLIPS[-1]) + 2
ENDING_DAYS = int(LUTEAL[-1]) + 2  # room for the open cycle to end
CERTAIN = 1e30  # the odds of a start that a reviewer placed
LEAST_ODDS = 1e-12
FIRST_START_ODDS = 1000
# With no reading for this long she has stopped, and may well have stopped logging too.
SILENT_DAYS, UNLOGGED_WHILE_SILENT = 15, 0.5
RIGHT_WITHIN_DAYS = 1
PASSES = 2


@dataclass(frozen=True)
class Starts:
    """Her effective starts, judged. Days are positions in `dates`."""

    dates: np.ndarray
    logged: np.ndarray
    period_days: np.ndarray
    placed: np.ndarray  # [logged]: by a reviewer
    slipped: np.ndarray  # [logged, SLIPS]: the chance that the true start is that many days later
    unlogged: np.ndarray  # [day]: the chance of a true start that she did not log
    barred: np.ndarray  # [day]: a reviewer took a start away from here
    height: np.ndarray  # [day]: see Phases
    ring_out: np.ndarray  # [day]: see `ring_out_odds`

    def date(self, day: int) -> dt.date:
        """The date at a position."""
        return self.dates[day].item()

    def doubts(self) -> list[float]:
        """For each cycle, the chance that a boundary is wrong or that a start is missing inside."""
        start_right = self.slipped[:, np.abs(SLIPS) <= RIGHT_WITHIN_DAYS].sum(axis=1)
        end_right = np.append(start_right[1:], 1)
        none_missing = 1 - np.add.reduceat(self.unlogged, self.logged).clip(max=1)
        return (1 - start_right * end_right * none_missing).clip(0, 1).round(4).tolist()


def judge_starts(
    record: Record,
    unreliable: Sequence[DateRange],
    disturbances: Sequence[tuple[Disturbance, float]],
) -> Starts:
    """Judges the starts of a record that has cycles.

    The `unreliable` nights are left out, and the disturbances, given with their °C, are undone.
    """
    corrected = [
        _undisturbed(record.corrected_nights(each), disturbances) for each in record.nights
    ]
    dates, sources = _days_to_judge(record, [nights.without(unreliable) for nights in corrected])
    seen = phases(sources)
    logged = np.searchsorted(dates, _as_array(cycle.start for cycle in record.cycles))
    decisions = in_force(record.decisions)
    placed = np.isin(dates[logged], _as_array(map(start_placed, decisions)))
    removed = np.isin(dates, _as_array(map(start_removed, decisions)))
    barred = blurred(removed, np.ones(2 * MIN_START_SPACING_DAYS - 1)) > 0

    period_days = np.fromiter(_period_days(record), int)
    slips = slip_odds(period_days)
    if np.isnan(seen.height[: logged[0]]).all():
        # With no nights before it, a slip cannot be told from a slow fall.
        slips[0] *= FIRST_START_ODDS * (SLIPS == 0)
    slips[placed] = CERTAIN * (SLIPS == 0)
    watched = blurred(np.isfinite(seen.height), np.ones(SILENT_DAYS)) > 0
    watched[:MARGIN_DAYS] = watched[-ENDING_DAYS - 1 :] = False
    unlogged = np.where(watched, UNLOGGED_SHARE, UNLOGGED_WHILE_SILENT)
    slipped_days = logged[:, None] + SLIPS
    odds = unlogged + np.bincount(slipped_days.ravel(), slips.ravel(), len(unlogged))
    worn = max(sources, key=lambda nights: nights.coverage.sum())

    # Her habits are learnt from her logged starts, and then again from the starts that this finds.
    guessed = logged
    for _ in range(PASSES):
        ring_out = ring_out_odds(worn, guessed)
        chances = start_chances(seen, odds * ring_out + LEAST_ODDS, guessed)
        found = _likely_starts(chances)
        if np.array_equal(found, guessed):
            break
        guessed = found

    # A day's chance is shared among its explanations by their odds.
    slipped = (chances / odds)[slipped_days] * slips
    missing = chances / odds * unlogged * (watched & ~barred)
    return Starts(
        dates, logged, period_days, placed, slipped, missing, barred, seen.height, ring_out
    )


def _likely_starts(chances: np.ndarray) -> np.ndarray:
    """The days of her record at which the running sum of chances passes each half."""
    so_far = np.cumsum(chances)
    days = np.searchsorted(so_far, np.arange(0.5, so_far[-1]))
    return days[(days >= MARGIN_DAYS) & (days < len(chances) - ENDING_DAYS)]


def _as_array(dates: Iterable[dt.date | None]) -> np.ndarray:
    return np.array(list(dates), "M8[D]")


def _undisturbed(nights: Nights, disturbances: Sequence[tuple[Disturbance, float]]) -> Nights:
    for each, celsius in disturbances:
        nights = nights.without([(each.first, each.last + DAY)])
        if each.kind is DisturbanceKind.SENSOR_STEP:
            nights = nights.lowered(each.first, celsius)
    return nights


def _days_to_judge(record: Record, whole: Sequence[Nights]) -> tuple[np.ndarray, list[Nights]]:
    """Her days, but for years with no reading or start, as after a mistyped date."""
    first = min([record.cycles[0].start, *(record.span or ())]) - MARGIN_DAYS * DAY
    last = record.cycles[-1].last_day + ENDING_DAYS * DAY
    sources = [nights.between(first, last) for nights in whole]
    active = np.any([nights.marked.any(axis=1) for nights in sources], axis=0)
    active[[-1, 0, *((cycle.start - first).days for cycle in record.cycles)]] = True
    kept = np.flatnonzero(blurred(active, np.ones(2 * LONGEST_DAYS + 1)))
    return np.datetime64(first) + kept, [nights.select(kept) for nights in sources]


def _period_days(record: Record) -> Iterator[int]:
    """How many days she logged from each start; her usual number where a reviewer placed it."""
    lengths = {first: (last - first).days + 1 for first, last in periods(record.entries)}
    usual = int(np.median([*lengths.values()] or 1))
    return (lengths.get(cycle.start, usual) for cycle in record.cycles)
