"""Cycles with a known ovulation day, to learn from and to score against."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.models.estimates import cycle_views, estimate_cycles
from core.models.interface import CycleView
from core.record import build_record
from core.settings import MAX_USABLE_DAYS, MIN_USABLE_DAYS
from core.signal.days import five_minute_grid, summarise
from core.simulate import SimulatedUser

ANOVULATORY = 0  # in place of an ovulation day, as in a forecast's columns


@dataclass(frozen=True)
class Example:
    """One cycle, and its day of ovulation."""

    views: Sequence[CycleView]  # through each source
    ovulation_day: int

    @property
    def view(self) -> CycleView:
        """The cycle through the source with the most nights."""
        return max(self.views, key=lambda view: view.nights.count)


def simulated_examples(one: SimulatedUser) -> list[Example]:
    """Her finished cycles and her pregnancy as she logged them, with her estimates as history."""
    record = build_record(one.user, one.entries, (), {one.readings.source: summarise(one.readings)})
    estimates = estimate_cycles(record)
    finished = (cycle for cycle in one.truth.cycles if cycle.pregnant or not cycle.open)
    truth = {cycle.start: cycle.ovulation_date for cycle in finished}
    examples = []
    for number, cycle in enumerate(record.cycles):
        if cycle.start in truth and MIN_USABLE_DAYS <= cycle.days <= MAX_USABLE_DAYS:
            [view] = cycle_views(record, cycle, estimates[:number])
            view = replace(view, grid=five_minute_grid(one.readings, cycle.start, cycle.days))
            ovulation = truth[cycle.start]
            examples.append(Example([view], cycle.day_of(ovulation) if ovulation else ANOVULATORY))
    return examples
