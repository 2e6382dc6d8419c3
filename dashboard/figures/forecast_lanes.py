"""The lanes that say what each model forecast on each morning."""

import numpy as np

from core.models.forecast import Forecasts
from core.models.interface import Estimate
from core.models.reasons import cannot_tell, why_fertile
from core.review.analysis import ReviewedCycle
from dashboard.colours import light
from dashboard.components.wording import count
from dashboard.figures import style
from dashboard.figures.chart_parts import Goal, Lane, Layer, LegendItem, Morning, Words
from dashboard.figures.lanes import TRACK, bars, fertile_chances, lane_name
from dashboard.figures.shapes import NOON, ms, points
from dashboard.figures.style import tint

COUNTS_AS_FERTILE = LegendItem("band", light("fertile-soft"), "Counts as fertile", "avoid")
NAMED = LegendItem("band", light("named-fertile"), "Named as likely", "conceive")
CANNOT_TELL = LegendItem("band", light("cannot-tell"), "Cannot tell")
FREE = LegendItem("band", TRACK, "Free", "avoid")
CHANCE = LegendItem("bars", tint(style.FERTILE, 0.8), "Chance of fertile")
CROSS = light("danger")
WRONG_WORDS: dict[Goal, str] = {"avoid": "Wrongly free", "conceive": "Wrongly named"}


def forecast_lanes(
    reviewed: ReviewedCycle, forecasts: Forecasts, first_row: int, fold: bool
) -> Layer:
    """The recommended model's lane and, unless folded, the others'.

    One that called a day of the fertile window free is never folded.
    """
    cycle, date = reviewed.cycle, reviewed.ovulation_date
    fertile = fertile_chances(Estimate(cycle.day_of(date) if date else None), cycle.days) > 0
    erred = (~forecasts.mornings["fertile_avoid"] & fertile).any(axis=1)
    kept = [row for row in range(len(forecasts.models)) if not row or not fold or erred[row]]
    mornings = forecasts.mornings[kept]
    free, named = ~mornings["fertile_avoid"], mornings["fertile_conceive"]
    is_known = date is not None or reviewed.anovulatory
    wrong: dict[Goal, np.ndarray] = {
        "avoid": free & fertile,
        "conceive": named & ~fertile & is_known,
    }
    layer = Layer(folded=len(forecasts.models) - len(kept))
    for row, model in enumerate(forecasts.models[each] for each in kept):
        says: dict[Goal, Words] = {
            "avoid": _total(free[row], wrong["avoid"][row], "free"),
            "conceive": _total(named[row], wrong["conceive"][row], "named"),
        }
        replay = [_morning(each, model) for each in mornings[row]]
        name = lane_name(model, not row)
        layer.lanes.append(Lane(name, says, [], replay, not row, f"forecast.{model}"))
    layer.legend = [FREE, COUNTS_AS_FERTILE, NAMED, CANNOT_TELL, CHANCE]
    layer.traces = [
        bars(cycle, first_row, np.ones(free.shape), TRACK),
        bars(cycle, first_row, ~free, COUNTS_AS_FERTILE.colour, meta="avoid"),
        bars(cycle, first_row, mornings["doubt"] > 0, CANNOT_TELL.colour),
        bars(cycle, first_row, named, NAMED.colour, meta="conceive"),
        bars(cycle, first_row, mornings["p_fertile"].astype(float), CHANCE.colour),
    ]
    for goal, days in wrong.items():
        places = np.argwhere(days).tolist()
        crosses = [(ms(cycle.start, day + NOON), first_row + row) for row, day in places]
        if crosses:
            cross = {"symbol": "x", "size": 8, "color": CROSS}
            layer.traces.append(
                points(crosses, mode="markers", meta=goal, marker=cross, yaxis="y2")
            )
            layer.legend.append(LegendItem("cross", CROSS, WRONG_WORDS[goal], goal))
    return layer


def _total(called: np.ndarray, wrong: np.ndarray, word: str) -> Words:
    if wrong.any():
        return f"{wrong.sum()} wrong", f"of {called.sum()} {word}"
    return "", f"forecast {count(int(called.sum()), 'day')} {word}"


def _morning(morning: np.ndarray, model: str) -> Morning:
    doubt = cannot_tell(morning, model)
    chance = float(morning["p_fertile"])
    odds = "" if doubt or np.isnan(chance) else f"{chance:.0%}"
    avoid = ("Free", odds)
    if reason := why_fertile(morning, model):
        avoid = ("Fertile", reason if morning["sign"] or not odds else f"{odds}, {reason}")
    conceive = ("Named" if morning["fertile_conceive"] else "Not named", doubt or odds)
    day, low, high = (int(morning[name]) for name in ("day", "low", "high"))
    return Morning({"avoid": avoid, "conceive": conceive}, day, low, high)
