"""From a model's chances for each ovulation day to what a user is told each morning. Every model goes through it."""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.models.bayesian.model import feverish
from core.models.interface import CycleView, PastCycle
from core.models.priors import DAYS, plausible
from core.models.reasons import Doubt, Sign
from core.models.rules import TEXTBOOK_CYCLE_DAYS
from core.settings import FERTILE_DAYS_AFTER, FERTILE_DAYS_BEFORE, MAX_USABLE_DAYS

NOT_A_CONTRACEPTIVE = "A forecast is not a contraceptive."

# The chance of conception by days until ovulation, from 0 to 5 (Wilcox 1995).
CONCEPTION_CHANCES = (0.33, 0.31, 0.27, 0.14, 0.16, 0.10)
SURELY_OVER = 0.9
FEVER_SHADOW_DAYS = 2  # the mornings after a fever can still pass for a shift
NIGHTS_EACH_SIDE = 3  # of an ovulation, before the days after it count as free
LONGEST_LUTEAL_DAYS = 18  # later than this she is pregnant, or a period went unlogged
# Bleeding sooner than this after the last start may be spotting around ovulation, the more so if no rise came first.
EARLY_BLEEDING_DAYS, EARLY_BLEEDING_WITHOUT_RISE_DAYS = 21, 24

_UNTIL = DAYS - DAYS[:, None]  # [today, ovulation day]
FERTILE = (_UNTIL >= -FERTILE_DAYS_AFTER) & (_UNTIL <= FERTILE_DAYS_BEFORE)
_OVER = _UNTIL < 0
_CONCEPTION = sum(chance * (days == _UNTIL) for days, chance in enumerate(CONCEPTION_CHANCES))
_EVENTS = np.stack([FERTILE, _OVER, _CONCEPTION])


# One model on one morning. Where it gave no answer, the chances are NaN and the days 0.
MORNING = np.dtype(
    [
        ("p_fertile", "<f2"),  # if she ovulates this cycle, which temperature can never rule out
        ("p_over", "<f2"),  # ovulation was before today
        ("p_conception", "<f2"),  # from intercourse today
        ("p_none", "<f2"),  # no ovulation this cycle
        ("day", "u1"),  # the median ovulation day, if she ovulates
        ("low", "u1"),  # from `low` to `high` holds 80% of that chance
        ("high", "u1"),
        ("doubt", "u1"),  # a Doubt
        ("sign", "u1"),  # a Sign
        ("fertile_avoid", "?"),
        ("fertile_conceive", "?"),
    ]
)


@dataclass(frozen=True)
class Thresholds:
    avoid: float = 0.02  # a day is free only below this chance of being fertile
    conceive: float = 0.6  # a day is named from this chance up


@dataclass(frozen=True)
class Forecasts:
    """What every model said on each morning of one cycle."""

    models: tuple[str, ...]  # the recommended one first
    mornings: np.ndarray  # [models, days] of MORNING

    def __getitem__(self, model: str) -> np.ndarray:
        return self.mornings[self.models.index(model)]

    @property
    def recommended(self) -> np.ndarray:
        return self.mornings[0]

    def to_bytes(self) -> bytes:
        # Like bytes side by side pack to half the size.
        by_byte = np.frombuffer(self.mornings.tobytes(), np.uint8).reshape(-1, MORNING.itemsize).T
        return zlib.compress(" ".join(self.models).encode() + b"\n" + by_byte.tobytes())

    @classmethod
    def from_bytes(cls, payload: bytes) -> Self:
        names, _, data = zlib.decompress(payload).partition(b"\n")
        models = tuple(names.decode().split())
        by_morning = np.frombuffer(data, np.uint8).reshape(MORNING.itemsize, -1).T.copy()
        return cls(models, by_morning.view(MORNING).reshape(len(models), -1))


def derive(cycle: CycleView, outcomes: np.ndarray, thresholds: list[Thresholds]) -> np.ndarray:
    """[models, days] of MORNING from [models, days, OUTCOMES], for up to MAX_USABLE_DAYS days."""
    result = np.zeros(outcomes.shape[:2], MORNING)
    so_far = np.cumsum(outcomes[..., 1:], axis=-1)
    events = np.einsum("mdo,edo->emd", outcomes[..., 1:], _EVENTS[:, : outcomes.shape[1]])
    events[0] /= so_far[..., -1]
    result["p_fertile"], result["p_over"], result["p_conception"] = events.round(3)
    result["p_none"] = outcomes[..., 0].round(3)
    for name, share in ("low", 0.1), ("day", 0.5), ("high", 0.9):
        result[name] = np.isfinite(events[0]) + (so_far < share * so_far[..., -1:]).sum(axis=-1)
    result["doubt"] = _doubts(cycle, result)
    avoid, conceive = np.array([(each.avoid, each.conceive) for each in thresholds]).T[..., None]
    result["fertile_avoid"] = ~(chance_for_avoid(result) < avoid)
    result["fertile_conceive"] = chance_for_conceive(result) >= conceive
    return result


def chance_for_avoid(mornings: np.ndarray) -> np.ndarray:
    """A fertile day called free is the harm, so any doubt counts as fertile."""
    held = (mornings["doubt"] != Doubt.NONE) | (mornings["sign"] != Sign.NONE)
    return np.where(held, 1, mornings["p_fertile"].astype(float))


def chance_for_conceive(mornings: np.ndarray) -> np.ndarray:
    """A false alarm is the harm, so no day is named without data, or in a cycle that looks anovulatory."""
    likely = (mornings["doubt"] != Doubt.NO_DATA_TODAY) & (mornings["p_none"] < 0.5)
    return np.where(likely, mornings["p_fertile"].astype(float), 0)


def overlong(models: int, days: int) -> np.ndarray:
    """For mornings past MAX_USABLE_DAYS, where no model knows more than that some days in any month are fertile."""
    result = np.zeros((models, days), MORNING)
    result["p_over"] = result["p_conception"] = result["p_none"] = np.nan
    result["p_fertile"] = FERTILE[MAX_USABLE_DAYS // 2].sum() / TEXTBOOK_CYCLE_DAYS
    result["doubt"], result["fertile_avoid"] = Doubt.CYCLE_RUNNING_LONG, True
    return result


def _doubts(cycle: CycleView, mornings: np.ndarray) -> np.ndarray:
    today = DAYS[: mornings.shape[1]]
    measured = np.isfinite(cycle.nights.level)
    fever = np.convolve(feverish(cycle), np.ones(FEVER_SHADOW_DAYS + 1))[: len(today)] > 0
    past = plausible(cycle.history)
    usual_days = np.median([each.length_days for each in past] or [TEXTBOOK_CYCLE_DAYS])
    over, ovulation = mornings["p_over"] >= SURELY_OVER, mornings["day"].astype(int)
    nights_by = np.r_[0, np.cumsum(measured & ~fever)]
    before = nights_by[np.minimum(ovulation, today)]
    reasons = {
        Doubt.NO_DATA_TODAY: ~measured,
        Doubt.FEVER: fever,
        Doubt.NO_HISTORY: (ovulation == 0)
        | (~over & (not any(each.ovulation_day for each in past))),
        Doubt.CYCLE_RUNNING_LONG: np.where(
            over, today > ovulation + LONGEST_LUTEAL_DAYS, today > usual_days
        ),
        Doubt.TOO_FEW_NIGHTS: over
        & (np.minimum(before, nights_by[today] - before) < NIGHTS_EACH_SIDE),
        Doubt.MAY_NOT_OVULATE: mornings["p_none"] >= 0.5,
        Doubt.BLEEDING_CAME_EARLY: ~over & any(map(_ended_early, cycle.history[-1:])),
    }
    return np.select(list(reasons.values()), list(reasons))


def _ended_early(past: PastCycle) -> bool:
    return past.length_days < (
        EARLY_BLEEDING_DAYS if past.ovulation_day else EARLY_BLEEDING_WITHOUT_RISE_DAYS
    )
