"""What an import gives its first few users, for the preview."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from core.importers.report import UserSummary
from core.signal.quality import DAY_SECONDS

SUMMARISED_USERS = 50
CURVE_READINGS_PER_DAY = 24  # enough for a day's median in a small picture


@dataclass
class UserTally:
    """One user's imported rows, boiled down as they pass."""

    readings: int = 0
    entries: int = 0
    days: list[int] = field(default_factory=list)  # since 1970: the ends of readings and entries
    curve_days: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    curve_celsius: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def add_readings(self, rows: np.ndarray) -> None:
        """Takes her readings, in order of time. The curve is of their commonest source."""
        self.readings = len(rows)
        first, last = (rows["at"][[0, -1]] // DAY_SECONDS).tolist()
        self.days += [first, last]
        rows = rows[:: 1 + len(rows) // (CURVE_READINGS_PER_DAY * (last - first + 1))]
        is_drawn = rows["source"] == np.bincount(rows["source"]).argmax()
        days, centi = rows["at"][is_drawn] // DAY_SECONDS, rows["centi"][is_drawn]
        self.curve_days, firsts, counts = np.unique(days, return_index=True, return_counts=True)
        rising = centi[np.lexsort((centi, days))]
        self.curve_celsius = rising[firsts + counts // 2] / 100

    def add_entries(self, rows: np.ndarray) -> None:
        """Takes her entries, in order of date."""
        self.entries = len(rows)
        self.days += (rows["at"][[0, -1]] // DAY_SECONDS).tolist()

    def summary(self, user_id: str, is_new: bool, starts: Iterable[dt.date]) -> UserSummary:
        """Her summary, given all the starts that she has after the import."""
        dates = np.array(self.days, "M8[D]").tolist()
        first, last = min(dates, default=None), max(dates, default=None)
        within = tuple(start for start in starts if first and last and first <= start <= last)
        curve = self.curve_days.astype("M8[D]"), self.curve_celsius
        return UserSummary(
            user_id, is_new, first, last, self.readings, self.entries, within, *curve
        )
