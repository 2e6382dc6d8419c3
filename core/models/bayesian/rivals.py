"""The rivals of ovulation: what else can move her level, how it looks, and how likely it is.

Each rival is tried with each day as its first. All figures are tuned on the simulator.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from core.entries import EntryKind
from core.models.bayesian.regression import Patterns
from core.models.interface import CycleView, SeenDisturbance
from core.models.priors import DAYS
from core.settings import MAX_USABLE_DAYS
from core.types import DisturbanceKind

LASTING = MAX_USABLE_DAYS
# A change begins and ends at any hour, so its first night and the one after its last show a part.
FIRST_NIGHT, NIGHT_AFTER = 0.6, 0.35
NO_CHANGE = (0.0, 1e-3)

# The day of a new cycle often brings a new ring, which her last baseline knows nothing of.
FIRST_DAY_STEP_ODDS = 0.15
SEEN_STEP_SHARE = 0.5  # of steps come while the sensor is recording, and show as a jump
# A forecast may distrust an abrupt rise more than an estimate does: there, a false doubt costs a
# few free days, and not the cycle's day of ovulation.
MAX_JUMP_ODDS, MAX_JUMP_ODDS_IN_HINDSIGHT = 300, 40
# The largest of a day's ordinary changes is about 3 jitters: here is where a jump gives even
# odds, and how much more of one doubles them.
EVEN_JUMP_JITTERS, DOUBLING_JITTERS = 3.4, 0.2
MIN_JUMP_CELSIUS = 0.1

LOGGED_ODDS = 0.08  # for each length and first day of a spell that she has logged a cause of
LOGGED_STEP_ODDS = 0.7
LOGGED_DAYS_LATER = np.arange(3)  # from the entry to the first night that shows it


@dataclass(frozen=True)
class Rival:
    """One way in which the level can move without ovulation."""

    kind: DisturbanceKind  # a warm spell that turns out to be cool is a low spell
    days: int
    odds: float  # that it begins on any one day
    level_celsius: tuple[float, float]  # mean and spread
    amplitude_celsius: tuple[float, float] = NO_CHANGE
    ramp_days: float = 1 / FIRST_NIGHT
    causes: tuple[EntryKind, ...] = ()

    def heights(self, since: np.ndarray) -> np.ndarray:
        """How much of it shows, from 0 to 1, so many days after its first."""
        if self.amplitude_celsius != NO_CHANGE:
            return (since >= 0) & (since < self.days)
        rising = np.clip((since + 1) / self.ramp_days, 0, 1)
        return np.where(since < self.days, rising, NIGHT_AFTER * (since == self.days))


def _spell(days: int, odds: float, ramp_days: float = 1 / FIRST_NIGHT) -> Rival:
    causes = (EntryKind.ILLNESS, EntryKind.TRAVEL, EntryKind.POOR_SLEEP)
    return Rival(
        DisturbanceKind.WARM_SPELL, days, odds, (0.17, 0.35), ramp_days=ramp_days, causes=causes
    )


def _warm_nights(days: int, odds: float) -> Rival:
    """Alcohol warms the night by about 0.36 °C, and cools the day (Danel 2001)."""
    causes = (EntryKind.ALCOHOL, EntryKind.POOR_SLEEP)
    return Rival(DisturbanceKind.FLAT_RHYTHM, days, odds, (0.15, 0.08), (-0.2, 0.09), causes=causes)


STEP = Rival(
    DisturbanceKind.SENSOR_STEP, LASTING, 0.0025, (0.08, 0.33), causes=(EntryKind.SENSOR_CHANGE,)
)
DRIFT = Rival(DisturbanceKind.SENSOR_STEP, LASTING, 0.0005, (0.08, 0.33), ramp_days=10)
RIVALS = (
    _warm_nights(1, 0.004),
    _warm_nights(2, 0.0008),
    _warm_nights(3, 0.0008),
    _spell(1, 0.004),
    _spell(2, 0.002),
    _spell(3, 0.0025),
    _spell(4, 0.0025),
    _spell(5, 0.003, ramp_days=2.2),
    _spell(7, 0.003, ramp_days=2.2),
    _spell(10, 0.001),
    STEP,
    DRIFT,
)


@dataclass(frozen=True)
class Rivals:
    """Every rival on every first day of one cycle. Place 0 is "no disturbance at all"."""

    odds: np.ndarray
    first_day: np.ndarray
    level: Patterns
    amplitude: Patterns


def rivals_in(cycle: CycleView, hindsight: bool) -> Rivals:
    """The rivals in a cycle, likelier where she logged a cause or where a jump shows."""
    days = len(cycle.nights)
    odds = np.tile([rival.odds for rival in RIVALS], (days, 1))  # [first day, rival]
    level = np.tile([rival.level_celsius for rival in RIVALS], (days, 1, 1))
    amplitude = np.tile([rival.amplitude_celsius for rival in RIVALS], (days, 1, 1))
    step = RIVALS.index(STEP)

    jump, jitter = cycle.nights.jump, cycle.nights.jitter
    jump_odds = _jump_odds(jump, jitter, MAX_JUMP_ODDS_IN_HINDSIGHT if hindsight else MAX_JUMP_ODDS)
    odds[:, step] *= 1 - SEEN_STEP_SHARE + SEEN_STEP_SHARE * jump_odds
    level[jump_odds > 1, step] = np.column_stack([jump, np.hypot(jitter, 0.04)])[jump_odds > 1]
    odds[0, step] = FIRST_DAY_STEP_ODDS

    kinds = {entry.kind for entry in cycle.entries}
    for number, rival in enumerate(RIVALS):
        for cause in kinds.intersection(rival.causes):
            first_days = np.flatnonzero(np.diff(cycle.logged(cause), prepend=0) > 0)
            near = (first_days[:, None] + LOGGED_DAYS_LATER).ravel()
            odds[near[near < days], number] += LOGGED_STEP_ODDS if rival is STEP else LOGGED_ODDS

    def patterns(prior: np.ndarray) -> Patterns:
        mean, spread = np.vstack([NO_CHANGE, prior.reshape(-1, 2)]).T.astype(np.float32)
        return Patterns(_all_heights()[: days + 1, : len(mean)], mean, spread)

    first_day = np.append(0, np.repeat(DAYS[:days], len(RIVALS)))
    return Rivals(np.append(1, odds), first_day, patterns(level), patterns(amplitude))


def seen_disturbance(chances: np.ndarray, celsius: np.ndarray) -> SeenDisturbance:
    """The likeliest disturbance, from the chance and the fitted size of each place.

    Its chance is that of any rival that moves the same days in the same direction.
    """
    heights = _all_heights()[: (len(chances) - 1) // len(RIVALS) + 1, : len(chances)]
    centred = (heights - heights.mean(axis=0)) * np.sign(celsius)
    patterns = centred / (np.linalg.norm(centred, axis=0) + 1e-9)
    likely = np.argsort(chances[1:])[-len(RIVALS) :] + 1
    alike = patterns[:, likely].T @ patterns > 0.7  # [likely place, place]
    best = int(np.argmax(alike @ chances + chances[likely]))
    place = int(likely[best])
    offset, number = divmod(place - 1, len(RIVALS))
    rival, size = RIVALS[number], float(celsius[place])
    kind, first_day = rival.kind, offset + 1
    last_day = min(first_day + rival.days, len(heights)) - 1
    if kind is DisturbanceKind.SENSOR_STEP:
        first_day = last_day = min(first_day + round(rival.ramp_days / 2) - 1, last_day)
    elif kind is DisturbanceKind.WARM_SPELL and size < 0:
        kind = DisturbanceKind.LOW_SPELL
    return SeenDisturbance(
        kind, first_day, last_day, round(size, 2), round(float(alike[best] @ chances), 3)
    )


def _jump_odds(jump: np.ndarray, jitter: np.ndarray, most: float) -> np.ndarray:
    """For each day, how much its jump speaks for a step: 1 where the readings cannot show one."""
    jitters = np.abs(jump) * (np.abs(jump) >= MIN_JUMP_CELSIUS) / np.where(jitter > 0, jitter, 1)
    doublings = np.minimum((jitters - EVEN_JUMP_JITTERS) / DOUBLING_JITTERS, np.log2(most))
    return np.where(jitter > 0, 2**doublings, 1)


@cache
def _all_heights() -> np.ndarray:
    mornings = np.arange(MAX_USABLE_DAYS + 1)
    since = mornings[:, None] - mornings[1:]
    heights = np.stack([rival.heights(since) for rival in RIVALS], axis=-1)
    return np.column_stack([np.zeros(len(mornings)), heights.reshape(len(mornings), -1)]).astype(
        np.float32
    )
