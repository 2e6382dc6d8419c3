"""Who and what a study includes."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import StrEnum

from core.entries import EntryKind
from core.review.analysis import Analysis, Provenance, ReviewedCycle
from core.review.funnel import Unusable
from core.review.summary import follicular_days, luteal_days, shift_celsius
from core.review.verdicts import Status
from core.types import Source


class Characteristic(StrEnum):
    """What is measured of an included user, or of a usable cycle. The values are headings."""

    AGE = "Age, years"
    HEIGHT = "Height, cm"
    WEIGHT = "Weight, kg"
    CYCLES_A_USER = "Usable cycles a user"
    LENGTH = "Cycle length, days"
    FOLLICULAR = "Follicular phase, days"
    LUTEAL = "Luteal phase, days"
    SHIFT = "Temperature shift, °C"
    DENSITY = "Readings present, %"


@dataclass
class CohortSummary:
    """Adds up users. All but `cycles` and `left_out` is of usable cycles, and of their users."""

    cycles: int = 0
    left_out: Counter[Unusable] = field(default_factory=Counter)
    values: dict[Characteristic, list[float]] = field(default_factory=lambda: defaultdict(list))
    anovulatory: int = 0
    undated: int = 0  # neither dated nor anovulatory
    approved: int = 0
    dated_by_reviewer: int = 0
    sources: Counter[Source] = field(default_factory=Counter)
    entries: Counter[EntryKind] = field(default_factory=Counter)  # cycles with one of the kind

    @property
    def usable(self) -> int:
        """How many cycles pass the funnel."""
        return self.cycles - self.left_out.total()

    @property
    def included_users(self) -> int:
        """How many users have a usable cycle."""
        return len(self.values[Characteristic.CYCLES_A_USER])

    def add(self, analysis: Analysis) -> None:
        """Counts one user."""
        self.cycles += len(analysis.cycles)
        self.left_out.update(why for each in analysis.cycles if (why := each.unusable))
        usable = [each for each in analysis.cycles if not each.unusable]
        if not usable:
            return
        user = analysis.record.user
        self._note(
            {
                Characteristic.AGE: user.age,
                Characteristic.HEIGHT: user.height_cm,
                Characteristic.WEIGHT: user.weight_kg,
                Characteristic.CYCLES_A_USER: len(usable),
            }
        )
        for reviewed in usable:
            self._add_cycle(reviewed)
            entries = analysis.record.entries
            self.entries.update({each.kind for each in entries if each.date in reviewed.cycle})

    def _add_cycle(self, reviewed: ReviewedCycle) -> None:
        self._note(
            {
                Characteristic.LENGTH: reviewed.cycle.days,
                Characteristic.FOLLICULAR: follicular_days(reviewed),
                Characteristic.LUTEAL: luteal_days(reviewed),
                Characteristic.SHIFT: shift_celsius(reviewed),
                Characteristic.DENSITY: 100 * reviewed.results.density,
            }
        )
        is_dated = reviewed.ovulation_date is not None
        self.anovulatory += reviewed.anovulatory
        self.undated += not (is_dated or reviewed.anovulatory)
        self.approved += reviewed.status is Status.APPROVED
        self.dated_by_reviewer += is_dated and reviewed.provenance is Provenance.REVIEWER
        self.sources[reviewed.results.estimates.source] += 1

    def _note(self, measured: dict[Characteristic, float | None]) -> None:
        for characteristic, value in measured.items():
            if value is not None:
                self.values[characteristic].append(value)
