"""A cycle with something kept from the model. Any model can be asked about such a cycle."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from core.entries import EntryKind
from core.models.interface import CycleView
from core.signal.nights import BLANKS
from core.types import DAY

# The entries that are withheld together, by what screens call them.
SIGNS = {
    "LH tests": (EntryKind.LH_POSITIVE, EntryKind.LH_NEGATIVE),
    "the monitor": (EntryKind.MONITOR,),
    "mucus": (EntryKind.MUCUS,),
    "circumstances": tuple(kind for kind in EntryKind if kind.traits.confounds),
}


def as_of(cycle: CycleView, day: int) -> CycleView:
    """The cycle as it was known at noon of that day."""
    today = cycle.nights.first + (day - 1) * DAY
    return replace(
        cycle,
        nights=cycle.nights.between(cycle.nights.first, today),
        closed=False,
        entries=tuple(entry for entry in cycle.entries if entry.date <= today),
        grid=None if cycle.grid is None else cycle.grid[:day],
    )


def without_entries(cycle: CycleView, kinds: Collection[EntryKind]) -> CycleView:
    """The cycle as if she had logged nothing of these kinds in it."""
    return replace(cycle, entries=tuple(each for each in cycle.entries if each.kind not in kinds))


def without_nights(cycle: CycleView, days: Collection[int]) -> CycleView:
    """The cycle with no readings in the 24 hours up to noon of these days."""
    is_withheld = np.isin(np.arange(1, len(cycle.nights) + 1), list(days))

    def blanked(series: np.ndarray, blank: float) -> np.ndarray:
        result = series.copy()
        result[is_withheld] = blank
        return result

    series = {name: blanked(getattr(cycle.nights, name), blank) for name, blank in BLANKS.items()}
    nights = type(cycle.nights)(cycle.nights.source, cycle.nights.first, **series)
    grid = None if cycle.grid is None else blanked(cycle.grid, np.nan)
    return replace(cycle, nights=nights, grid=grid)


def history_alone(cycle: CycleView) -> CycleView:
    """The cycle's first morning, with nothing yet measured or logged."""
    return without_entries(without_nights(as_of(cycle, 1), [1]), list(EntryKind))


def each_withheld(cycle: CycleView) -> dict[str, CycleView]:
    """The cycle without her history, and without each sign that she logged, by what is withheld."""
    result = {"her history": replace(cycle, history=())} if cycle.history else {}
    for name, kinds in SIGNS.items():
        if any(entry.kind in kinds for entry in cycle.entries):
            result[name] = without_entries(cycle, kinds)
    return result
