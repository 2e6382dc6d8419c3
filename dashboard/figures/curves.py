"""The temperature traces that the cycle chart and the timeline share."""

import re
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from core.signal.cadence import is_logger
from core.signal.loess import DEFAULT_SPAN_DAYS, smooth
from core.signal.nights import Nights
from core.signal.quality import Mark, marks
from core.types import Readings, Source
from dashboard.colours import light
from dashboard.figures import style
from dashboard.figures.style import typed, typed_times

SOURCE_NAMES = {
    Source.CORE: "Core temperature",
    Source.BASAL: "Waking temperature",
    Source.SKIN: "Skin temperature",
    Source.DEVIATION: "Deviation from her baseline",
}
MARK_NAMES = {
    Mark.DISTURBED: "marked as disturbed",
    Mark.OFF_BODY: "off the body",
    Mark.STUCK: "sensor stuck",
    Mark.JUMPING: "sensor jumping",
}
# The lowest and highest °C on the axis, and the night-time level that they are drawn around.
SCALES = {
    Source.CORE: (35.75, 38.25, 36.6),
    Source.BASAL: (35.65, 37.65, 36.6),
    Source.SKIN: (32.9, 36.1, 34.5),
    Source.DEVIATION: (-1.1, 1.4, 0.0),
}
LOGGER_GAP = np.timedelta64(20, "m")
THERMOMETER_GAP = np.timedelta64(36, "h")
LONGEST_LOGGER_GAP = np.timedelta64(3, "h")
MISSED_READINGS = 3  # a logger's line breaks where this many are missing
FAHRENHEIT_PER_CELSIUS, FREEZING_FAHRENHEIT = 1.8, 32
# For each UNUSUAL_CELSIUS that she runs warmer or cooler than most, the axis moves by AXIS_STEP.
UNUSUAL_CELSIUS, AXIS_STEP_CELSIUS = 0.4, 0.5
ARROW_INSET_CELSIUS = 0.04
DOT, MARKED = light("reading"), light("faint")


class Unit(StrEnum):
    """The unit in which temperatures are shown."""

    CELSIUS = "C"
    FAHRENHEIT = "F"


@dataclass(frozen=True)
class Scale:
    """An axis of temperature. Calling it turns °C into its unit."""

    source: Source
    unit: Unit
    low_celsius: float
    high_celsius: float

    def __call__(self, celsius: np.ndarray | float) -> np.ndarray:
        if self.unit is Unit.CELSIUS:
            return np.asarray(celsius)
        zero = 0 if self.source is Source.DEVIATION else FREEZING_FAHRENHEIT
        return np.asarray(celsius) * FAHRENHEIT_PER_CELSIUS + zero

    def difference(self, celsius: float) -> str:
        """A change of temperature in words, with its sign and unit."""
        return self._change(celsius, "+.2f")

    def restated(self, reason: str) -> str:
        """A suggestion's reason in this unit. Each temperature in one is a change, in °C."""
        return re.sub(r"(\d+\.\d+) °C", lambda size: self._change(float(size[1]), ".1f"), reason)

    def _change(self, celsius: float, form: str) -> str:
        factor = FAHRENHEIT_PER_CELSIUS if self.unit is Unit.FAHRENHEIT else 1
        return f"{celsius * factor:{form}}\N{NO-BREAK SPACE}°{self.unit}".replace("-", "−")

    @property
    def limits(self) -> tuple[float, float]:
        """The axis's ends, in its unit."""
        return float(self(self.low_celsius)), float(self(self.high_celsius))

    def axis(self, **settings: object) -> dict:
        """The axis as Plotly takes it."""
        title = f"{SOURCE_NAMES[self.source]}, °{self.unit}"
        return style.axis(title, range=self.limits, fixedrange=True, tickformat=".1f", **settings)


def scale_for(nights: Nights, unit: Unit) -> Scale:
    """The axis for all her cycles. It is the same for all users but the unusually warm or cool."""
    low, high, usual = SCALES[nights.source]
    warmer = np.nanmedian(nights.level) - usual if nights.count else 0
    offset = float(np.trunc(warmer / UNUSUAL_CELSIUS) * AXIS_STEP_CELSIUS)
    return Scale(nights.source, unit, low + offset, high + offset)


def temperature_traces(
    readings: Readings,
    scale: Scale,
    span_days: float = DEFAULT_SPAN_DAYS,
    max_points: int | None = None,
) -> list[dict]:
    """The traces of readings: trusted, off the scale, marked and smoothed.

    Past `max_points`, readings are drawn as their envelope.
    """
    mark, logger = marks(readings), is_logger(readings)
    times, celsius = smooth(readings, mark, span_days)
    smoothed = {
        "name": "Smoothed",
        "x": typed_times(times),
        "y": typed(scale(celsius)),
        "mode": "lines",
    }
    smoothed |= {"line": {"color": style.LOESS, "width": 2.2}, "hoverinfo": "skip"}
    good = readings.select(mark == Mark.GOOD)
    excess = np.maximum(
        readings.centi / 100 - scale.high_celsius, scale.low_celsius - readings.centi / 100
    )
    traces = [
        _line(good, scale, logger, max_points, "Readings", style.RAW),
        *_beyond(readings, mark, excess, scale),
    ]
    for kind in np.unique(mark[(mark != Mark.GOOD) & (excess <= 0)]):
        traces.append(
            _marked(
                readings.select(mark == kind), scale, logger, max_points, MARK_NAMES[Mark(kind)]
            )
        )
    return [*traces, smoothed]


def drawn_points(readings: Readings, max_points: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The times and °C of a line through the readings, with a NaN in each gap."""
    times, celsius = readings.times, readings.centi / 100
    usual_step = np.median(np.diff(times)) if len(times) > 1 else np.timedelta64(0)
    gap = THERMOMETER_GAP
    if is_logger(readings):
        gap = np.clip(MISSED_READINGS * usual_step, LOGGER_GAP, LONGEST_LOGGER_GAP)
    if max_points and len(times) > max_points:
        width = (times[-1] - times[0]) // (max_points // 2) + 1
        first = np.flatnonzero(np.diff((times - times[0]) // width, prepend=-1))
        lowest, highest = np.minimum.reduceat(celsius, first), np.maximum.reduceat(celsius, first)
        celsius = np.column_stack([lowest, highest]).ravel()
        times, gap = np.repeat(times[first], 2), max(gap, 2 * width)
    after_gap = np.flatnonzero(np.diff(times) > gap) + 1
    return np.insert(times, after_gap, times[after_gap - 1]), np.insert(celsius, after_gap, np.nan)


def _hover(value: str, scale: Scale, note: str = "") -> str:
    return (
        f"<b>%{{{value}:.2f}} °{scale.unit}</b> {note}<br>%{{x|%a %-d %b %Y, %H:%M}}<extra></extra>"
    )


def _line(
    readings: Readings, scale: Scale, logger: bool, max_points: int | None, name: str, colour: str
) -> dict:
    times, celsius = drawn_points(readings, max_points)
    trace = {
        "name": name,
        "x": typed_times(times),
        "y": typed(scale(celsius)),
        "hovertemplate": _hover("y", scale),
    }
    if logger:
        return trace | {"mode": "lines", "line": {"color": colour, "width": 1}}
    marker = {"color": DOT, "size": 6}
    return trace | {
        "mode": "lines+markers",
        "line": {"color": colour, "width": 1.3},
        "marker": marker,
    }


def _marked(
    readings: Readings, scale: Scale, logger: bool, max_points: int | None, name: str
) -> dict:
    times, celsius = drawn_points(readings, max_points)
    trace = {"name": name, "x": typed_times(times), "y": typed(scale(celsius))}
    trace["hovertemplate"] = _hover("y", scale, name)
    if logger and name != MARK_NAMES[Mark.DISTURBED]:
        return trace | {"mode": "lines", "line": {"color": MARKED, "width": 1}}
    return trace | {
        "mode": "markers",
        "marker": {"color": MARKED, "size": 7, "symbol": "x-thin-open"},
    }


def _beyond(readings: Readings, mark: np.ndarray, excess: np.ndarray, scale: Scale) -> list[dict]:
    """An arrow for each day's furthest reading off the scale, and a grey one for the untrusted."""
    celsius, off = readings.centi / 100, np.flatnonzero(excess > 0)
    off = off[np.argsort(-excess[off], kind="stable")]
    day = readings.times[off].astype("M8[D]").astype(int)
    off = off[np.unique(2 * day + (mark[off] != Mark.GOOD), return_index=True)[1]]
    if not len(off):
        return []
    symbols = np.where(celsius[off] > scale.high_celsius, "triangle-up", "triangle-down").tolist()
    edges = (scale.low_celsius + ARROW_INSET_CELSIUS, scale.high_celsius - ARROW_INSET_CELSIUS)
    return [
        {
            "name": "Off the scale",
            "x": typed_times(readings.times[off]),
            "y": typed(scale(np.clip(celsius[off], *edges))),
            "customdata": typed(scale(celsius[off])),
            "mode": "markers",
            "marker": {
                "symbol": symbols,
                "size": 7,
                "color": np.where(mark[off], MARKED, DOT).tolist(),
            },
            "text": [MARK_NAMES.get(each, "off the scale") for each in mark[off]],
            "hovertemplate": _hover("customdata", scale, "%{text}"),
        }
    ]
