"""What a table's dates show together: the order of day and month, and the slips among them."""

import re
from collections.abc import Iterable

import numpy as np

from core.importers.cells import dates
from core.importers.options import DateOrder, Question
from core.types import Refusal

MAX_SLIPS = 2  # so few dates may all be slips of the pen
MIXED_SHARE = 0.25  # with more dates than this against the others' order, neither is a slip
LIKELIER_SPAN = 3  # an order that makes the dates cover so many times fewer days is likelier
NEAR_DAYS = 7
MAX_JUMP_SHARE = 0.1  # of the rows of a diary that is in order
YEAR_DAYS = 365.25
MAX_STRAY_ROWS = 10
MIN_ROWS_FOR_A_STRAY = 3
DIARY_STEP_DAYS = 3
ASK_ORDER = "Give the date order (--date-order dmy or mdy)."

Dated = dict[str, int]  # the days since 1970 that each text stands for


def settle_order(texts: Iterable[str]) -> DateOrder:
    """The one order in which all the dates of a file make sense, a few mistyped ones aside."""
    open_texts = sorted(filter(dates.needs_order, texts))
    read = {order: readable(open_texts, order) for order in DateOrder}
    day_first, month_first = read.values()
    if day_first == month_first:
        return DateOrder.DAY_FIRST
    order, other = sorted(DateOrder, key=lambda each: -len(read[each]))
    speaking_for = read[order].keys() - read[other].keys()
    against = read[other].keys() - read[order].keys()
    if not speaking_for:
        example = next(text for text in day_first if day_first[text] != month_first[text])
        cause = f"“{example}” could have the day or the month first, and no other date settles it."
        raise Question(f"{cause} {ASK_ORDER}", "date_order")
    if len(against) > MIXED_SHARE * len(speaking_for):
        raise Refusal(
            f"The dates mix day first and month first (“{min(speaking_for)}”, “{min(against)}”). "
            "Write them all one way."
        )
    is_unlikely = _span(read[order], read[other]) > LIKELIER_SPAN * _span(read[other], read[order])
    if len(speaking_for) <= MAX_SLIPS and is_unlikely:
        cause = f"Only “{min(speaking_for)}” settles day and month, and it may be mistyped."
        raise Question(f"{cause} {ASK_ORDER}", "date_order")
    _refuse_year_first(read[order])
    return order


def readable(texts: Iterable[str], order: DateOrder) -> Dated:
    """Those of the texts that are dates in this order."""
    result = {}
    for text in texts:
        try:
            result[text] = dates.days(text, order)
        except ValueError:
            continue
    return result


def swapped(days: np.ndarray) -> np.ndarray:
    """The rows of an ordered diary that fit between their neighbours with day and month swapped."""
    months = days.astype("M8[D]").astype("M8[M]")
    day = days - months.astype("M8[D]").astype(int)  # both count from 0
    month = months.astype(int) % 12
    mended = ((months + (day - month)).astype("M8[D]").astype(int) + month)[1:-1]
    low, high = np.minimum(days[:-2], days[2:]), np.maximum(days[:-2], days[2:])
    fits = (day[1:-1] < 12) & (low <= mended) & (mended <= high) & (high - low <= NEAR_DAYS)
    is_far = np.abs(np.diff(days)) > NEAR_DAYS
    rows = np.flatnonzero(fits & is_far[:-1] & is_far[1:]) + 1
    other_jumps = is_far.sum() - 2 * len(rows)
    return rows if other_jumps <= MAX_JUMP_SHARE * len(days) else rows[:0]


def wrong_year_at_an_end(days: np.ndarray) -> np.ndarray:
    """The last or first few rows of one user's diary, if another year would continue it."""
    steps = np.diff(days)
    jumps = np.flatnonzero(np.abs(steps) > YEAR_DAYS / 2)
    if not len(jumps) or np.median(np.abs(steps)) > DIARY_STEP_DAYS:
        return jumps[:0]
    left_over = steps - np.round(steps / YEAR_DAYS) * YEAR_DAYS
    direction = -1 if np.median(steps) < 0 else 1
    continues = (direction * left_over > 0) & (direction * left_over <= DIARY_STEP_DAYS + 1)
    stretches = np.split(np.arange(len(days)), jumps + 1)
    ends = [(jumps[0], stretches[0], stretches[1]), (jumps[-1], stretches[-1], stretches[-2])]
    strays = [
        rows
        for jump, rows, beside in ends
        if continues[jump] and len(rows) <= min(MAX_STRAY_ROWS, len(beside) / MIN_ROWS_FOR_A_STRAY)
    ]
    return np.concatenate([jumps[:0], *strays])


def _span(read: Dated, other: Dated) -> int:
    """The days that the dates which can be read both ways cover, when read the first way."""
    both = [read[text] for text in read.keys() & other.keys()]
    return max(both, default=0) - min(both, default=0)


def _refuse_year_first(read: Dated) -> None:
    """24-01-08, 24-01-09 and 24-01-10 are three days in a row rather than three years."""
    short = [f"20{text}" for text in read if re.fullmatch(r"\d\d\D\d\d\D\d\d", text)]
    year_first = readable(short, DateOrder.DAY_FIRST)
    if len(year_first) == len(read) and _span(year_first, year_first) < _span(read, read):
        raise Refusal(f"“{min(read)}” seems to begin with its year. Write years with four digits.")
