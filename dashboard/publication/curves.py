"""Example cycles and users for print. They carry no id and no date."""

import datetime as dt
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from core.review.analysis import ReviewedCycle
from core.review.corrected import menses
from core.services import Store
from core.services.analysis.users import readings_of
from core.services.publication.examples import CycleExample, ExampleKind, fevers_in
from core.settings import FERTILE_DAYS_AFTER, FERTILE_DAYS_BEFORE
from core.signal.cadence import is_logger
from core.signal.loess import smooth
from core.signal.quality import Mark, marks
from core.types import DAY, Readings
from dashboard.components.review_words import LABEL_NAMES
from dashboard.components.wording import percent
from dashboard.figures import style
from dashboard.figures.curves import SOURCE_NAMES, drawn_points

HEIGHT_INCHES = 2.7
MARGIN_DAYS = 3
MAX_POINTS = 12_000  # past it, readings are drawn as their envelope
OUTLIER_SHARE = 0.001  # of the readings, at each end, may lie beyond the axis
HEADROOM_CELSIUS = 0.25
BAND = {"linewidth": 0, "zorder": 0}

# From dates or times to days along the axis, on which day 1 is centred on 1.
ToDays = Callable[[dt.date | np.ndarray], Any]  # a number for a date, an array for times


def example_figure(
    store: Store, kind: ExampleKind, example: CycleExample, width_inches: float
) -> tuple[str, Figure]:
    """An example's caption and figure."""
    first, last = example.cycles[0].cycle.start, example.cycles[-1].cycle.last_day
    shown = first - MARGIN_DAYS * DAY, last + (1 + MARGIN_DAYS) * DAY

    def to_days(time: dt.date | np.ndarray) -> Any:
        return (np.asarray(time, "M8[s]") - np.datetime64(first)) / np.timedelta64(1, "D") + 0.5

    figure = Figure((width_inches, HEIGHT_INCHES))
    axes = figure.subplots()
    record, source = example.analysis.record, example.cycles[-1].results.estimates.source
    for readings in readings_of(store, record.user, shown):
        if readings.source is source:
            _temperatures(axes, readings, to_days)
    for begins, ends in menses(record):
        days = to_days(begins), to_days(ends + DAY)
        axes.axvspan(*days, ymax=0.04, color=style.MENSTRUATION, label="Menstruation", **BAND)
    for reviewed in example.cycles:
        _landmarks(axes, reviewed, to_days)
    is_of_user = len(example.cycles) > 1
    if is_of_user:
        _lengths(axes, example, to_days)
    axes.set(
        title=kind.replace("-", " ").capitalize(),
        xlim=tuple(map(to_days, shown)),
        xlabel="Day" if is_of_user else "Cycle day",
        ylabel=f"{SOURCE_NAMES[source]}, °C",
    )
    handles, labels = axes.get_legend_handles_labels()
    once = dict(zip(labels, handles, strict=True))
    looks = {"ncols": len(once), "fontsize": 7, "columnspacing": 1.2, "handlelength": 1.4}
    figure.legend(once.values(), once, loc="outside upper right", **looks)
    return f"{axes.get_title('left')}: {_description(example)}.", figure


def _temperatures(axes: Axes, readings: Readings, to_days: ToDays) -> None:
    mark = marks(readings)
    good = readings.select(mark == Mark.GOOD)
    if not good:
        return
    times, celsius = drawn_points(good, MAX_POINTS)
    marker = None if is_logger(good) else "."
    axes.plot(to_days(times), celsius, color=style.RAW, lw=0.4, marker=marker, label="Readings")
    times, celsius = smooth(readings, mark)
    axes.plot(to_days(times), celsius, color=style.LOESS, lw=1.3, label="Smoothed")
    low, high = np.quantile(good.centi / 100, [OUTLIER_SHARE, 1 - OUTLIER_SHARE])
    axes.set_ylim(low - HEADROOM_CELSIUS, high + HEADROOM_CELSIUS)


def _landmarks(axes: Axes, reviewed: ReviewedCycle, to_days: ToDays) -> None:
    for start in reviewed.cycle.start, reviewed.cycle.last_day + DAY:
        axes.axvline(to_days(start), color="black", lw=0.6, ls=":", label="Start")
    if ovulation := reviewed.ovulation_date:
        opens = to_days(ovulation - FERTILE_DAYS_BEFORE * DAY)
        closes = to_days(ovulation + (FERTILE_DAYS_AFTER + 1) * DAY)
        axes.axvspan(opens, closes, color=style.FERTILE, alpha=0.15, label="Fertile window", **BAND)
        noon = to_days(ovulation) + 0.5
        axes.axvline(noon, color=style.OVULATION, lw=1, label="Ovulation")
    for first, last in fevers_in(reviewed):
        days = to_days(first), to_days(last + DAY)
        axes.axvspan(*days, color=style.FEVER, alpha=0.25, label="Fever", **BAND)


def _lengths(axes: Axes, example: CycleExample, to_days: ToDays) -> None:
    cycles = [reviewed.cycle for reviewed in example.cycles]
    middles = [to_days(cycle.start) + cycle.days / 2 for cycle in cycles]
    above = axes.secondary_xaxis("top")
    above.set_xticks(middles, [f"{cycle.days} days" for cycle in cycles])
    above.tick_params(length=0, labelsize=7)
    above.spines["top"].set_visible(False)


def _description(example: CycleExample) -> str:
    lengths = [reviewed.cycle.days for reviewed in example.cycles]
    if len(lengths) > 1:
        return f"{len(lengths)} cycles in a row, of {min(lengths)} to {max(lengths)} days"
    [reviewed] = example.cycles
    facts = [f"{lengths[0]} days, with {percent(reviewed.results.density)} of its readings"]
    how = LABEL_NAMES[reviewed.provenance]
    if reviewed.ovulation_date:
        facts.append(f"ovulation on day {reviewed.cycle.day_of(reviewed.ovulation_date)} ({how})")
    elif reviewed.anovulatory:
        facts.append(f"no ovulation ({how})")
    if fevers_in(reviewed):
        facts.append("the fever is marked" if reviewed.fevers else "the fever is only suggested")
    return "; ".join(facts)
