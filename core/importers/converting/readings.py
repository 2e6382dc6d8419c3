"""The readings in a chunk, in hundredths of a degree Celsius."""

import numpy as np

from core.importers import cells
from core.importers.cells import meanings
from core.importers.cells.arrays import Errors, Parsed, read_temperatures, rows_where
from core.importers.converting.places import Context, Places, WordCounts
from core.importers.options import Field
from core.importers.plain.headings import unit_in
from core.importers.tables import NO_SOURCE, READING, SOURCES, Chunk
from core.importers.unknown_words import WordCount
from core.types import Source

READABLE_CELSIUS = (-40, 60)  # wide, as a sensor off the body reads its surroundings
LIKELY_FAHRENHEIT = (50, 115)
BODILY_FAHRENHEIT = 90
FAHRENHEIT_RUN = 5  # so many bodily values of one user are another thermometer, and no slip
FAHRENHEIT_AT_ZERO, FAHRENHEIT_PER_DEGREE = 32, 1.8
# A little over 100 rounds a half away from zero, even one that a 32-bit float holds as less.
CENTI_PER_DEGREE = 100.00001


def readings_in(
    chunk: Chunk, places: Places, context: Context, counts: WordCounts
) -> tuple[np.ndarray, Errors, int]:
    """The good readings, why others are not, and how many rows have a date but no temperature."""
    if Field.TEMPERATURE not in chunk.cells:
        return np.zeros(0, READING), {}, 0
    usual = SOURCES.index(context.source) if context.source else NO_SOURCE
    source = context.read(chunk, Field.SOURCE, _source_code, usual)
    disturbed = context.read(chunk, Field.DISTURBED, meanings.is_disturbed, False)
    if disturbed.unknown:
        counts[Field.DISTURBED] = WordCount.of(Field.DISTURBED, disturbed)
    is_deviation = source.values == SOURCES.index(Source.DEVIATION)
    centi = _centi(chunk, places.user, is_deviation, context)
    good, errors = places.check(centi.given, source.errors | centi.errors | places.time_errors)
    rows = places.rows(READING)
    rows["centi"], rows["source"] = centi.values, source.values
    rows["offset"], rows["written_offset"] = places.offset, places.written_offset
    rows["disturbed"], rows["can_mark"] = disturbed.values, Field.DISTURBED in chunk.cells
    is_entry = context.read(chunk, Field.KIND, str, "").given
    blank = np.count_nonzero(places.at.given & ~centi.given & ~is_entry)
    return rows if good.all() else rows.compress(good), errors, int(blank)


def _source_code(text: str) -> int:
    return SOURCES.index(meanings.source_of(text))


def _centi(chunk: Chunk, user: Parsed, is_deviation: np.ndarray, context: Context) -> Parsed:
    """The unit is the cell's, else the unit column's, else the heading's, else as it seems."""
    number, in_cell = read_temperatures(chunk.cells[Field.TEMPERATURE])
    unit = context.read(chunk, Field.UNIT, cells.is_fahrenheit, False)
    in_heading = unit_in(context.table.columns.get(Field.TEMPERATURE, ""))
    usual = (
        cells.is_fahrenheit(in_heading) if in_heading else _seems_fahrenheit(number, user.values)
    )
    beside = np.where(unit.given, unit.values, usual)
    is_fahrenheit = np.where(np.isnan(in_cell), beside, in_cell == 1)
    celsius = number.values
    if is_fahrenheit.any():
        zero = np.where(is_deviation, 0, FAHRENHEIT_AT_ZERO)
        celsius = np.where(is_fahrenheit, (celsius - zero) / FAHRENHEIT_PER_DEGREE, celsius)
    is_readable = (celsius >= READABLE_CELSIUS[0]) & (celsius <= READABLE_CELSIUS[1])
    wild = {}
    for row in rows_where(number.given & ~is_readable):
        scale = "°F" if is_fahrenheit[row] else "°C"
        wild[row] = f"{number.values[row]:g} is no temperature in {scale} that a sensor would read"
    centi = np.rint(np.where(is_readable, celsius, 0) * CENTI_PER_DEGREE).astype(np.int16)
    return Parsed(centi, number.given, wild | unit.errors | number.errors)


def _seems_fahrenheit(number: Parsed, user: np.ndarray) -> np.ndarray:
    is_high = (number.values > LIKELY_FAHRENHEIT[0]) & (number.values < LIKELY_FAHRENHEIT[1])
    if not is_high.any():
        return is_high
    bodily = np.bincount(user, is_high & (number.values > BODILY_FAHRENHEIT))
    is_most = np.bincount(user, is_high) * 2 > np.bincount(user, number.given)
    return is_high & (is_most | (bodily >= FAHRENHEIT_RUN))[user]
