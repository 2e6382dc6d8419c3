"""Starts to move, remove or add, read off the chances of `chain`."""

import datetime as dt
from collections.abc import Iterator, Sequence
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
from core.types import DAY

MARGIN_DAYS = int(SLIPS[-1]) + 2
ENDING_DAYS = int(LUTEAL[-1]) + 2  # room for the open cycle to end
CERTAIN = 1e30  # the odds of a start that a reviewer placed
FIRST_START_ODDS = 1000
SILENT_DAYS = (
    15  # with no reading for this long she has stopped, and may well have stopped logging too
)


@dataclass(frozen=True)
class Starts:
    """Her effective starts, judged. Days are positions in `dates`."""

    dates: np.ndarray
    logged: np.ndarray
    period_days: np.ndarray
    placed: np.ndarray  # [logged]: by a reviewer
    slipped: np.ndarray  # [logged, SLIPS]: the chance that the true start lies that many days later
    unlogged: np.ndarray  # [day]: the chance of a true start that she did not log
    barred: np.ndarray  # [day]: a reviewer took a start away from here
    height: np.ndarray  # [day]: see Phases
    ring_out: np.ndarray  # [day]: see `ring_out_odds`

    def date(self, day: int) -> dt.date:
        return self.dates[day].item()

    def doubts(self) -> list[float]:
        """For each cycle, the chance that either boundary is wrong or that a start is missing inside."""
        right = self.slipped[:, np.abs(SLIPS) <= 1].sum(axis=1)
        missing = np.add.reduceat(self.unlogged, self.logged)
        return (
            (1 - right * np.append(right[1:], 1) * (1 - missing.clip(max=1)))
            .clip(0, 1)
            .round(4)
            .tolist()
        )


def judge_starts(
    record: Record, unreliable: Sequence[DateRange], pregnant: Sequence[DateRange]
) -> Starts:
    """Nights in the `unreliable` and `pregnant` ranges say nothing of the phase."""
    dates, sources = _days_to_judge(record, (*unreliable, *pregnant))
    seen = phases(sources)
    logged = np.searchsorted(dates, np.array([cycle.start for cycle in record.cycles], "M8[D]"))
    decisions = in_force(record.decisions)
    placed = np.isin(
        dates[logged], np.array([start_placed(decision) for decision in decisions], "M8[D]")
    )
    removed = np.isin(dates, np.array([start_removed(decision) for decision in decisions], "M8[D]"))
    barred = blurred(removed, np.ones(2 * MIN_START_SPACING_DAYS - 1)) > 0

    period_days = np.fromiter(_period_days(record), int)
    slips = slip_odds(period_days)
    if np.isnan(
        seen.height[: logged[0]]
    ).all():  # with no nights before it, a slip cannot be told from a slow fall
        slips[0] *= FIRST_START_ODDS * (SLIPS == 0)
    slips[placed] = CERTAIN * (SLIPS == 0)
    watched = blurred(np.isfinite(seen.height), np.ones(SILENT_DAYS)) > 0
    watched[:MARGIN_DAYS] = watched[-ENDING_DAYS - 1 :] = False
    unlogged = np.where(watched, UNLOGGED_SHARE, 0.5)
    odds = unlogged + np.bincount((logged[:, None] + SLIPS).ravel(), slips.ravel(), len(unlogged))
    ring_out = ring_out_odds(max(sources, key=lambda nights: nights.coverage.sum()), logged)

    per_odds = start_chances(seen, odds * ring_out + 1e-12, np.diff(logged)) / (odds + 1e-12)
    slipped = per_odds[logged[:, None] + SLIPS] * slips
    missing = per_odds * unlogged * (watched & ~barred)
    return Starts(
        dates, logged, period_days, placed, slipped, missing, barred, seen.height, ring_out
    )


def _days_to_judge(
    record: Record, hidden: tuple[DateRange, ...]
) -> tuple[np.ndarray, list[Nights]]:
    """Years without a reading or a start, as after a mistyped date, are cut short: they cost time and say nothing."""
    assert record.span
    first = min(record.span[0], record.cycles[0].start) - MARGIN_DAYS * DAY
    last = record.cycles[-1].last_day + ENDING_DAYS * DAY
    sources = [nights.between(first, last).without(hidden) for nights in record.nights.values()]
    active = np.any([nights.marked.any(axis=1) for nights in sources], axis=0)
    active[[-1, 0, *((cycle.start - first).days for cycle in record.cycles)]] = True
    kept = np.flatnonzero(blurred(active, np.ones(2 * LONGEST_DAYS + 1)))
    return np.datetime64(first) + kept, [nights.select(kept) for nights in sources]


def _period_days(record: Record) -> Iterator[int]:
    """How many days she logged from each start; her usual number where a reviewer placed it."""
    lengths = {first: (last - first).days + 1 for first, last in periods(record.entries)}
    usual = int(np.median([*lengths.values()] or 1))
    return (lengths.get(cycle.start, usual) for cycle in record.cycles)
