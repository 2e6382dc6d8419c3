"""The lanes of cycle days and of her entries: one for each topic that has any in view."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence

from core.amendments import Amendment
from core.cycles import Cycle, DateRange
from core.entries import Entry, EntryKind, Topic
from core.record import Record
from core.review.corrected import menses
from core.services.imports.versions import Replaced
from dashboard.colours import light
from dashboard.components.review_words import entry_value, entry_words
from dashboard.components.wording import day, days
from dashboard.figures import style
from dashboard.figures.chart_parts import Glyph, Lane, Layer
from dashboard.figures.shapes import NOON, ms, points
from dashboard.figures.style import tint

TOPIC_COLOURS = {
    Topic.DIARY: light("diary"),
    Topic.SIGNS: light("good"),
    Topic.TESTS: style.OVULATION,
    Topic.DRUGS: light("drugs"),
    Topic.CIRCUMSTANCES: light("warn"),
}
BLEEDING = (EntryKind.MENSTRUATION, EntryKind.SPOTTING)
CRAMPED = "▪"  # stands for entries whose symbols have no room until she zooms in
LEVELS = "▁▂▄▆█"
CORRECTED, REPLACED, STRUCK = "○", "✎", "✕"
# For cycles of up to so many days, every how many days a number is written.
NUMBERING = ((16, 1), (36, 2), (90, 5), (200, 20))
SPARSEST_NUMBERING = 50


def entry_lanes(record: Record, cycle: Cycle, shown: Cycle, replaced: Sequence[Replaced]) -> Layer:
    """The first lanes of a chart."""
    layer = Layer(lanes=[Lane("Cycle day", glyphs=_day_numbers(cycle))])
    visible = [each for each in record.entries if shown.overlaps((each.date, each.last_date))]
    bleeding = menses(record)
    for topic in Topic:
        if entries := [each for each in visible if each.kind.traits.topic is topic]:
            layer.traces += durations(entries, len(layer.lanes), TOPIC_COLOURS[topic])
            layer.lanes.append(Lane(topic.capitalize(), glyphs=_glyphs(entries, shown, bleeding)))
    struck = [
        each for each in record.struck if shown.overlaps((each.entry.date, each.entry.last_date))
    ]
    if struck:
        layer.lanes.append(Lane("Struck out", glyphs=_struck(struck, shown)))
    if older := [each for each in replaced if each.of_table == "entries"]:
        layer.lanes.append(Lane("Replaced", glyphs=_replaced(older)))
    return layer


def grade(entry: Entry) -> float | None:
    """Where an entry's word stands among its kind's, from 0 to 1, if they are in rising order."""
    traits = entry.kind.traits
    if entry.word not in traits.words or traits.lasts:
        return None
    return traits.words.index(entry.word) / (len(traits.words) - 1)


def _day_numbers(cycle: Cycle) -> list[Glyph]:
    step = next((step for most, step in NUMBERING if cycle.days <= most), SPARSEST_NUMBERING)
    first = 1 if step <= 2 else step
    numbers = sorted({1, *range(first, cycle.days + 1, step)})
    return [
        Glyph(ms(cycle.date_of(each), NOON), ["", str(each)], "", style.INK) for each in numbers
    ]


def durations(entries: Sequence[Entry], row: int, colour: str) -> list[dict]:
    """A band along this lane for each entry that has an end date."""
    ends = []
    for entry in entries:
        if entry.end_date:
            ends += [(ms(entry.date), row), (ms(entry.end_date, 1), row), (None, None)]
    line = {"color": tint(colour, 0.18), "width": 12}
    return [points(ends, mode="lines", line=line, yaxis="y2")] if ends else []


def _glyphs(entries: Sequence[Entry], shown: Cycle, bleeding: Sequence[DateRange]) -> list[Glyph]:
    by_date: dict[dt.date, list[Glyph]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.kind.traits.code):
        date = max(entry.date, shown.start)
        by_date[date].append(_glyph(entry, date, bleeding))
    return [_joined(glyphs) for glyphs in by_date.values()]


def _glyph(entry: Entry, date: dt.date, bleeding: Sequence[DateRange]) -> Glyph:
    traits, dates = entry.kind.traits, days(entry.date, entry.last_date)
    colour = style.MENSTRUATION if entry.kind in BLEEDING else TOPIC_COLOURS[traits.topic]
    is_in_menses = any(first <= entry.date <= last for first, last in bleeding)
    if entry.kind is EntryKind.MENSTRUATION and not is_in_menses:
        title = f"Logged as menstruation, since corrected, {dates}"
        return Glyph(ms(date, NOON), [CORRECTED] * 4, title, colour)
    smallest = traits.symbol if len(traits.symbol) == 1 else CRAMPED
    forms = [smallest, traits.symbol, traits.symbol]
    if entry.amount is not None:
        forms[-1] = f"{traits.symbol} {entry.amount:.3g}"
    elif (share := grade(entry)) is not None:
        forms = [LEVELS[round(share * (len(LEVELS) - 1))]] * len(forms)
    forms.append(f"{traits.symbol} {entry_value(entry)}".strip())
    return Glyph(ms(date, NOON), forms, f"{entry_words(entry)}, {dates}", colour)


def _joined(glyphs: Sequence[Glyph]) -> Glyph:
    """One day's glyphs, whose forms are equally many, as one."""
    first = glyphs[0]
    if len(glyphs) == 1:
        return first
    forms = [" ".join(parts) for parts in zip(*(each.forms for each in glyphs), strict=True)]
    tight = "".join(each.forms[0] for each in glyphs)
    title = "\n".join(each.title for each in glyphs)
    return Glyph(first.at_ms, [first.forms[0], tight, *forms[1:]], title, first.colour)


def _struck(struck: Sequence[Amendment], shown: Cycle) -> list[Glyph]:
    by_date: dict[dt.date, list[Glyph]] = defaultdict(list)
    for each in struck:
        entry, date = each.entry, max(each.entry.date, shown.start)
        forms = [STRUCK, f"{STRUCK} {entry.kind.traits.symbol}", f"{STRUCK} {entry_words(entry)}"]
        dates = days(entry.date, entry.last_date)
        title = f"{entry_words(entry)}, {dates}, struck out by {each.decision.account}"
        by_date[date].append(Glyph(ms(date, NOON), forms, title, style.MUTED))
    return [_joined(glyphs) for glyphs in by_date.values()]


def _replaced(older: Sequence[Replaced]) -> list[Glyph]:
    by_date: dict[dt.date, list[Glyph]] = defaultdict(list)
    for each in older:
        if each.taken_at is None:
            continue
        date, traits = each.taken_at.date(), EntryKind(each.subject).traits
        was = f"{traits.symbol} was {each.old_value}"
        title = f"{traits.label}, {day(date)}: was {each.old_value}, now {each.new_value}"
        by_date[date].append(Glyph(ms(date, NOON), [REPLACED, was], title, style.MUTED))
    return [_joined(glyphs) for glyphs in by_date.values()]
