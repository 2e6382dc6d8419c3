"""The bands and lines over a cycle's curve: menses, ovulation, marks and suggestions."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.cycles import Cycle, DateRange, periods
from core.models.interface import SeenDisturbance
from core.record import Record
from core.review.analysis import ReviewedCycle
from core.review.corrected import menses
from core.settings import FERTILE_DAYS_AFTER, FERTILE_DAYS_BEFORE
from core.types import DAY, DisturbanceKind, Suggestion, SuggestionKind
from dashboard.colours import light
from dashboard.components.review_words import SUGGESTION_NAMES
from dashboard.figures import style
from dashboard.figures.chart_parts import Caption, Layer, LegendItem
from dashboard.figures.curves import Scale
from dashboard.figures.shapes import NOON, band, ms, rule
from dashboard.figures.style import tint

SUGGESTED = light("suggested")
AS_LOGGED = light("as-logged")
# Darker than their bands, so that they can be read.
MENSES_INK, FERTILE_INK, MARK_INK = light("danger"), light("good"), light("warn")

MENSES = LegendItem("band", tint(style.MENSTRUATION, 0.11), "Menses")
FERTILE = LegendItem("band", tint(style.FERTILE, 0.11), "Fertile window")
MARKED = LegendItem("band", tint(style.FEVER, 0.2), "Marked")
ALLOWED_FOR = LegendItem("band", tint(style.MUTED, 0.1), "Allowed for")
SUGGESTION = LegendItem("outline", SUGGESTED, "Suggested")


@dataclass(frozen=True)
class _Spell:
    """A fever, disturbance or fault, and whose word it rests on."""

    kind: str
    first: dt.date
    last: dt.date
    look: LegendItem


def landmarks(record: Record, reviewed: ReviewedCycle, shown: Cycle, scale: Scale) -> Layer:
    """Everything that is drawn across the curve. Earlier captions get the better places."""
    layer = menses_bands(record, shown)
    layer.add(_ovulation(reviewed))
    for part in (*_starts(record, reviewed, shown), *_spells(record, reviewed, shown, scale)):
        layer.add(part)
    return layer


def menses_bands(record: Record, shown: Cycle) -> Layer:
    """A band over each menses in view."""
    layer = Layer()
    for first, last in filter(shown.overlaps, menses(record)):
        layer.add(_band((first, last), "menses", MENSES_INK, MENSES))
    return layer


def start_lines(starts: Sequence[dt.date]) -> Layer:
    """A line through the curve and the lanes at each of these starts."""
    return Layer(
        shapes=[
            rule(ms(start), style.INK, "2px,3px", yref=axis)
            for start in starts
            for axis in ("y domain", "y2 domain")
        ],
        legend=[LegendItem("dashes", style.INK, "Cycle start")],
    )


def allowed_for(record: Record, reviewed: ReviewedCycle) -> list[SeenDisturbance]:
    """The disturbances that the estimate allowed for, and the marked steps in its cycle."""
    cycle, estimates = reviewed.cycle, reviewed.results.estimates
    result = list(estimates.recommended.disturbances)
    step = DisturbanceKind.SENSOR_STEP
    known = {each.first_day for each in result if each.kind is step}
    for date, celsius in record.sensor_steps(estimates.source):
        if date in cycle and (day := cycle.day_of(date)) not in known:
            result.append(SeenDisturbance(step, day, day, celsius, chance=1, marked=True))
    return result


def _band(days: DateRange, text: str, ink: str, look: LegendItem) -> Layer:
    shape = band(*days, look.colour)
    if look is SUGGESTION:
        outline = {"color": SUGGESTED, "width": 1.5, "dash": "dash"}
        shape = band(*days, tint(SUGGESTED, 0.06), line=outline)
    return Layer(shapes=[shape], captions=[Caption(ms(days[0]), text, ink)], legend=[look])


def _line(at_ms: float, text: str, colour: str, dash: str = "solid", width: float = 2) -> Layer:
    return Layer(shapes=[rule(at_ms, colour, dash, width)], captions=[Caption(at_ms, text, colour)])


def _ovulation(reviewed: ReviewedCycle) -> Layer:
    layer = Layer()
    if date := reviewed.ovulation_date:
        window = (date - FERTILE_DAYS_BEFORE * DAY, date + FERTILE_DAYS_AFTER * DAY)
        layer.add(_line(ms(date, NOON), "ovulation", style.OVULATION))
        layer.add(_band(window, "fertile", FERTILE_INK, FERTILE))
    estimate = reviewed.results.estimates.recommended
    if estimate.rival_day:
        for day in filter(None, (estimate.day, estimate.rival_day)):
            if (other := reviewed.cycle.date_of(day)) != date:
                layer.add(_line(ms(other, NOON), f"or day {day}?", style.OVULATION, "dash"))
        layer.legend.append(LegendItem("dashes", style.OVULATION, "Other possible rise"))
    return layer


def _starts(record: Record, reviewed: ReviewedCycle, shown: Cycle) -> Iterator[Layer]:
    starts = [cycle.start for cycle in record.cycles if cycle.start in shown]
    yield start_lines(starts)
    for first, _ in periods(record.entries):
        if first in shown and first not in starts:
            yield _line(ms(first), "as logged", AS_LOGGED, "dash", 1)
    for suggestion in reviewed.suggestions:
        if text := _question_about_start(suggestion):
            yield _line(ms(suggestion.new_date or suggestion.date), text, SUGGESTED, "dash", 2.5)
            yield Layer(legend=[SUGGESTION])


def _question_about_start(suggestion: Suggestion) -> str | None:
    return {
        SuggestionKind.MOVE_START: "start here?",
        SuggestionKind.ADD_START: "start here?",
        SuggestionKind.REMOVE_START: "only spotting?",
    }.get(suggestion.kind)


def _spells(record: Record, reviewed: ReviewedCycle, shown: Cycle, scale: Scale) -> Iterator[Layer]:
    """Each spell is drawn once, with its size if the estimate allowed for it."""
    spells = [_Spell(SuggestionKind.FEVER, *days, MARKED) for days in record.fevers]
    spells += [_Spell(each.kind, each.first, each.last, MARKED) for each in record.disturbances]
    spells += [
        _Spell(each.kind, each.date, each.end_date, SUGGESTION)
        for each in reviewed.suggestions
        if each.end_date
    ]
    sizes = {}
    for seen in allowed_for(record, reviewed):
        own = _spell_of(reviewed.cycle, seen)
        spell = next((each for each in spells if _are_one(each, own)), own)
        sizes[spell] = seen.celsius
    for spell in dict.fromkeys([*spells, *sizes]):
        if shown.overlaps((spell.first, spell.last)):
            yield _spell(spell, scale.difference(sizes[spell]) if spell in sizes else "")


def _spell_of(cycle: Cycle, seen: SeenDisturbance) -> _Spell:
    first, last = cycle.date_of(seen.first_day), cycle.date_of(seen.last_day)
    return _Spell(seen.kind, first, last, ALLOWED_FOR)


def _are_one(one: _Spell, other: _Spell) -> bool:
    return one.kind == other.kind and one.first <= other.last and other.first <= one.last


def _spell(spell: _Spell, size: str) -> Layer:
    text = f"{SUGGESTION_NAMES[spell.kind].lower()} {size}".strip()
    text += "?" if spell.look is SUGGESTION else ""
    ink = {MARKED: MARK_INK, SUGGESTION: SUGGESTED, ALLOWED_FOR: style.MUTED}[spell.look]
    if spell.kind == DisturbanceKind.SENSOR_STEP:  # it has a moment, not days
        return _line(ms(spell.first), text, ink, "dash" if spell.look is SUGGESTION else "solid")
    return _band((spell.first, spell.last), text, ink, spell.look)
