"""The bleeding that each import held, from which follows what a user has since deleted."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from core.entries import EntryKind
from core.importers.options import Field
from core.importers.report import ImportReport
from core.importers.tables import ENTRY
from core.signal.quality import DAY_SECONDS


@dataclass(frozen=True)
class Diary:
    """What one import's tables of one layout say about one user's bleeding."""

    layout: str  # their format and fields
    first_date: dt.date
    last_date: dt.date
    is_daily: bool  # it has a column for bleeding, and rows on most of its dates
    bleeding: list[dt.date]


class Diaries:
    """Collects an import's diaries as its rows pass."""

    def __init__(self, report: ImportReport) -> None:
        # By layout, whether each table has it.
        self._files: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(report.files), bool))
        self._with_column: set[str] = set()
        for file, table in enumerate(report.files):
            layout = " ".join([table.format, *sorted(table.fields)])
            if EntryKind.MENSTRUATION in table.fields:
                self._with_column.add(layout)
            if layout in self._with_column or Field.KIND in table.fields:
                self._files[layout][file] = True
        self._days: dict[tuple[int, str], set[int]] = defaultdict(set)  # by user and layout
        self._bleeding: dict[tuple[int, str], set[int]] = defaultdict(set)

    def note(self, number: int, rows: np.ndarray) -> None:
        """Takes one user's readings or entries."""
        has_kinds = rows.dtype == ENTRY
        for layout in self._files if has_kinds else self._with_column:
            own = rows[self._files[layout][rows["file"]]]
            if not len(own):
                continue
            days = own["at"] // DAY_SECONDS
            self._days[number, layout].update(days.tolist())
            if has_kinds:
                is_bleeding = own["kind"] == EntryKind.MENSTRUATION.traits.code
                self._bleeding[number, layout].update(days[is_bleeding].tolist())

    def __iter__(self) -> Iterator[tuple[int, Diary]]:
        """Yields each diary that could ever withdraw a day, with its user's number."""
        for (number, layout), days in self._days.items():
            first, last = min(days), max(days)
            is_daily = layout in self._with_column and len(days) > (last - first) / 2
            bleeding = sorted(self._bleeding[number, layout])
            if is_daily or bleeding:
                dates = np.array([first, last, *bleeding], "M8[D]").tolist()
                yield number, Diary(layout, dates[0], dates[1], is_daily, dates[2:])


@dataclass
class DiaryTotals:
    """What one user's diaries add up to."""

    held: dict[str, frozenset[dt.date]] = field(default_factory=dict)  # at any time, by layout
    withdrawn: set[dt.date] = field(default_factory=set)  # a later diary no longer holds them

    def add(self, diary: Diary) -> None:
        """Takes her next diary, which withdraws what earlier ones of its layout held and it lacks.

        A list of entries may merely add a few. It withdraws only if it repeats as much as it lacks.
        """
        held = self.held.get(diary.layout, frozenset())
        earlier = {day for day in held if diary.first_date <= day <= diary.last_date}
        lacking = earlier.difference(diary.bleeding)
        if diary.is_daily or len(lacking) <= len(earlier) / 2:
            self.withdrawn |= lacking
        self.withdrawn.difference_update(diary.bleeding)
        self.held[diary.layout] = held.union(diary.bleeding)

    def copy(self) -> "DiaryTotals":
        """Returns totals that can be added to without changing these."""
        return DiaryTotals(dict(self.held), set(self.withdrawn))
