"""From a model's chances for each ovulation day to what a user is told each morning."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.models.doubts import doubts, signs, watched_days
from core.models.interface import INTERVAL_SHARES, CycleView
from core.models.outside import FAILED
from core.models.priors import DAYS, TEXTBOOK_CYCLE_DAYS
from core.models.reasons import Doubt, Sign
from core.settings import ANOVULATORY_CHANCE, FERTILE_DAYS_AFTER, FERTILE_DAYS_BEFORE

NOT_A_CONTRACEPTIVE = "A forecast is not a contraceptive."

# The chance of conception by days until ovulation (Wilcox 1995). That study saw none on the day
# after. The window includes that day, so it gets a tenth of the day before, which is set by rule.
CONCEPTION_CHANCES = {5: 0.10, 4: 0.16, 3: 0.14, 2: 0.27, 1: 0.31, 0: 0.33, -1: 0.03}
CHANCE_DECIMALS = 3

_UNTIL = DAYS - DAYS[:, None]  # [today, ovulation day]
FERTILE = (_UNTIL >= -FERTILE_DAYS_AFTER) & (_UNTIL <= FERTILE_DAYS_BEFORE)
_OVER = _UNTIL < 0
_CONCEPTION = sum(chance * (days == _UNTIL) for days, chance in CONCEPTION_CHANCES.items())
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
        ("watched", "?"),  # she logged a monitor or mucus today
        ("fertile_avoid", "?"),
        ("fertile_conceive", "?"),
    ]
)


@dataclass(frozen=True)
class Thresholds:
    """Where one model's chance of a fertile day becomes an answer."""

    avoid: float = 0.02  # a day is free only below this chance of being fertile
    conceive: float = 0.6  # a day is named from this chance up
    avoid_watched: float = 0.0  # where it is higher, it stands in for `avoid` on a watched day


@dataclass(frozen=True)
class Forecasts:
    """What every model said on each morning of one cycle."""

    models: tuple[str, ...]  # the recommended one first
    mornings: np.ndarray  # [models, days] of MORNING

    def __getitem__(self, model: str) -> np.ndarray:
        return self.mornings[self.models.index(model)]

    @property
    def recommended(self) -> np.ndarray:
        """The mornings of the recommended forecaster."""
        return self.mornings[0]

    def to_bytes(self) -> bytes:
        """The forecasts packed for the store. Like bytes side by side pack to half the size."""
        by_byte = np.frombuffer(self.mornings.tobytes(), np.uint8).reshape(-1, MORNING.itemsize).T
        return zlib.compress(" ".join(self.models).encode() + b"\n" + by_byte.tobytes())

    @classmethod
    def from_bytes(cls, payload: bytes) -> Self:
        """The forecasts that `to_bytes` packed."""
        names, _, data = zlib.decompress(payload).partition(b"\n")
        models = tuple(names.decode().split())
        by_morning = np.frombuffer(data, np.uint8).reshape(MORNING.itemsize, -1).T.copy()
        return cls(models, by_morning.view(MORNING).reshape(len(models), -1))


def derive(cycle: CycleView, outcomes: np.ndarray, thresholds: Sequence[Thresholds]) -> np.ndarray:
    """Each model's mornings, as [models, days] of MORNING, from [models, days, OUTCOMES]."""
    failed = outcomes[..., 0] == FAILED
    outcomes = np.where(failed[..., None], np.nan, outcomes)
    so_far = np.cumsum(outcomes[..., 1:], axis=-1)
    ovulates = np.where(so_far[..., -1] > 0, so_far[..., -1], np.nan)
    fertile, over, conception = np.einsum(
        "mdo,edo->emd", outcomes[..., 1:], _EVENTS[:, : outcomes.shape[1]]
    )

    result = np.zeros(outcomes.shape[:2], MORNING)
    result["p_fertile"] = (fertile / ovulates).round(CHANCE_DECIMALS)
    result["p_over"] = over.round(CHANCE_DECIMALS)
    result["p_conception"] = conception.round(CHANCE_DECIMALS)
    result["p_none"] = outcomes[..., 0].round(CHANCE_DECIMALS)
    for name, share in zip(("low", "day", "high"), INTERVAL_SHARES, strict=True):
        result[name] = np.isfinite(ovulates) + (so_far < share * ovulates[..., None]).sum(axis=-1)
    result["doubt"] = np.where(failed, Doubt.MODEL_FAILED, doubts(cycle, result))
    result["sign"], result["watched"] = signs(cycle), watched_days(cycle)

    avoid = np.array([[each.avoid] for each in thresholds])
    avoid_watched = np.array([[each.avoid_watched] for each in thresholds])
    avoid = np.maximum(avoid, avoid_watched * result["watched"])
    conceive = np.array([[each.conceive] for each in thresholds])
    result["fertile_avoid"] = ~(chance_for_avoid(result) < avoid)
    result["fertile_conceive"] = chance_for_conceive(result) >= conceive
    return result


def chance_for_avoid(mornings: np.ndarray) -> np.ndarray:
    """The chance that counts for avoiding: 1 with any doubt or sign, since a miss is the harm."""
    held = (mornings["doubt"] != Doubt.NONE) | (mornings["sign"] != Sign.NONE)
    return np.where(held, 1, mornings["p_fertile"].astype(float))


def chance_for_conceive(mornings: np.ndarray) -> np.ndarray:
    """The chance that counts for conceiving: 0 with nothing known of today, or no ovulation."""
    informed = (mornings["doubt"] != Doubt.NO_DATA_TODAY) | (mornings["sign"] != Sign.NONE)
    likely = informed & (mornings["p_none"] < ANOVULATORY_CHANCE)
    return np.where(likely, mornings["p_fertile"].astype(float), 0)


def overlong(models: int, days: int) -> np.ndarray:
    """Mornings past MAX_USABLE_DAYS, of which models know only that a week a month is fertile."""
    result = np.zeros((models, days), MORNING)
    result["p_over"] = result["p_conception"] = result["p_none"] = np.nan
    result["p_fertile"] = (FERTILE_DAYS_BEFORE + 1 + FERTILE_DAYS_AFTER) / TEXTBOOK_CYCLE_DAYS
    result["doubt"], result["fertile_avoid"] = Doubt.CYCLE_RUNNING_LONG, True
    return result
