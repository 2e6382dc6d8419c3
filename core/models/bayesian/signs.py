"""What LH tests, a hormone monitor and mucus say about the day of ovulation.

Each sign comes in a wave around the LH surge. A day is likely as the surge if the entries around it
fit such a wave better than they fit her everyday entries, in which false waves occur too. The
tables give the chance of each grade, from the lowest, and are tuned on the simulator.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.entries import EntryKind
from core.models.interface import CycleView
from core.models.priors import DAYS
from core.models.treatment import surge_days

# By days from the surge to ovulation, from −2 to 4. Ultrasound puts it 0.7 days later on average
# (PMID 6378714).
OVULATION_DELAY = np.array([0.012, 0.06, 0.25, 0.44, 0.18, 0.046, 0.012])
FIRST_DELAY = -2
LEADS = np.arange(13)  # days from a wave's first sign to its peak
LEAD_SPREAD = 0.6  # of their logarithm
UNRELATED = 0.004  # the odds that the signs say nothing of ovulation in this cycle
TRUST = 0.95  # under 1, since mistakes in neighbouring entries go together


@dataclass(frozen=True)
class Wave:
    """How one sign runs around the surge, and on any other day."""

    everyday: tuple[tuple[float, ...], ...]  # by the grade of her last entry
    building: tuple[float, ...]  # from the first sign on
    near_peak: dict[int, tuple[float, ...]]  # by days after the surge
    usual_lead_days: float

    @cached_property
    def lead_share(self) -> np.ndarray:
        """The chance of each of LEADS."""
        log_lead = np.log((LEADS + 0.8) / (self.usual_lead_days + 0.8))
        share = np.exp(-0.5 * (log_lead / LEAD_SPREAD) ** 2) / (LEADS + 0.8)
        return share / share.sum()

    def surge_odds(self, grades: np.ndarray) -> np.ndarray:
        """The odds for each day as the surge, as [morning, DAYS], from each day's grade or −1."""
        days = np.flatnonzero(grades >= 0)
        said = grades[days]
        everyday = np.array(self.everyday)[np.r_[0, said[:-1]], said]
        after_surge = days[:, None] + 1 - DAYS  # [entry, surge day]

        near = np.zeros(after_surge.shape)
        for offset, chances in self.near_peak.items():
            near += (after_surge == offset) * np.log(np.array(chances)[said] / everyday)[:, None]
        building = np.log(np.array(self.building)[said] / everyday)[:, None, None]
        in_lead = -after_surge[..., None] <= LEADS  # [entry, surge day, lead]
        log_odds = np.where(
            (after_surge < min(self.near_peak))[..., None], building, near[..., None]
        )
        odds = np.exp(TRUST * np.cumsum(log_odds * in_lead, axis=0))
        by_entry = np.vstack([np.ones(len(DAYS)), (odds * self.lead_share).sum(axis=-1)])
        return by_entry[np.cumsum(grades >= 0)]


LH_TEST = Wave(
    everyday=((0.99, 0.01), (0.8, 0.2)),
    building=(0.99, 0.01),
    near_peak={0: (0.12, 0.88), 1: (0.68, 0.32)},
    usual_lead_days=0,
)
MONITOR = Wave(
    everyday=((0.965, 0.03, 0.005), (0.3, 0.64, 0.06), (0.3, 0.3, 0.4)),
    building=(0.03, 0.96, 0.01),
    near_peak={
        0: (0.03, 0.11, 0.86),
        1: (0.14, 0.26, 0.6),
        2: (0.53, 0.45, 0.02),
        3: (0.9, 0.09, 0.01),
        4: (0.93, 0.06, 0.01),
    },
    usual_lead_days=2.6,
)
MUCUS = Wave(
    everyday=(
        (0.85, 0.1, 0.035, 0.01, 0.005),
        (0.2, 0.67, 0.09, 0.03, 0.01),
        (0.2, 0.2, 0.5, 0.07, 0.03),
        (0.25, 0.25, 0.15, 0.27, 0.08),
        (0.25, 0.2, 0.15, 0.15, 0.25),
    ),
    building=(0.03, 0.2, 0.34, 0.35, 0.08),
    near_peak={
        -1: (0.02, 0.06, 0.12, 0.37, 0.43),
        0: (0.04, 0.06, 0.08, 0.26, 0.56),
        1: (0.18, 0.24, 0.17, 0.13, 0.28),
        2: (0.42, 0.32, 0.18, 0.03, 0.05),
        3: (0.58, 0.3, 0.1, 0.012, 0.008),
    },
    usual_lead_days=4,
)

_DELAY = DAYS - DAYS[:, None] - FIRST_DELAY  # [surge day, ovulation day]
_SURGE_TO_OVULATION = np.append(OVULATION_DELAY, 0)[
    np.where(_DELAY < 0, -1, np.minimum(_DELAY, len(OVULATION_DELAY)))
]
_SURGE_TO_OVULATION /= _SURGE_TO_OVULATION.sum(axis=0)


def sign_odds(cycle: CycleView) -> np.ndarray:
    """The odds for each day of ovulation as [morning, DAYS]: all 1 if she logs no sign."""
    lh_grades = np.where(surge_days(cycle), 1, cycle.grades(EntryKind.LH_NEGATIVE))
    waves = (
        (LH_TEST, lh_grades),
        (MONITOR, cycle.grades(EntryKind.MONITOR)),
        (MUCUS, cycle.grades(EntryKind.MUCUS)),
    )
    odds = np.ones((len(cycle.nights), len(DAYS)))
    for wave, grades in waves:
        if (grades >= 0).any():
            odds *= wave.surge_odds(grades)
    mornings = np.any([np.maximum.accumulate(grades) >= 0 for _, grades in waves], axis=0)
    odds[mornings] = (odds[mornings] @ _SURGE_TO_OVULATION + UNRELATED) / (1 + UNRELATED)
    return odds
