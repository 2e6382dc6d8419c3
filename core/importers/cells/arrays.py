"""Whole columns read at once. Python sees each distinct cell once, and Arrow does the rest."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pyarrow as pa

from core.importers import cells
from core.importers.cells.meanings import UnknownWordError
from core.importers.options import EVERY_OTHER_WORD
from core.importers.words import word_key

SHOWN_CHARACTERS = 40

Errors = dict[int, str]  # why each of these rows cannot be read


@dataclass(frozen=True)
class Parsed:
    """The values of one column."""

    values: np.ndarray
    given: np.ndarray  # False where the cell is blank
    errors: Errors
    unknown: dict[int, tuple[str, UnknownWordError]] = field(default_factory=dict)  # by row

    @classmethod
    def blank(cls, value: Any, rows: int) -> Self:
        """A column that the table does not have."""
        return cls(np.broadcast_to(value, rows), np.broadcast_to(False, rows), {})


def rows_where(which: np.ndarray) -> list[int]:
    """The positions at which a mask is true."""
    return np.flatnonzero(which).tolist()


def as_texts(column: pa.Array) -> pa.Array:
    """A column of any type as text, with no nulls."""
    return column.cast(pa.string()).fill_null("")


def distinct(column: pa.Array) -> tuple[list[str], np.ndarray]:
    """The texts in a column, the last of them blank, and each row's position among them."""
    encoded = column.dictionary_encode()
    texts = [*as_texts(encoded.dictionary).to_pylist(), ""]
    codes = encoded.indices.cast(pa.int64()).fill_null(len(texts) - 1)
    return texts, codes.to_numpy()


def read_column(
    column: pa.Array,
    parse: Callable[[str], Any],
    blank: Any,
    words: Mapping[str, str] | None = None,
) -> Parsed:
    """Parses each cell. `words` holds, by its key, what the person says a word stands for."""
    texts, codes = distinct(column)
    meant = [words.get(word_key(text), text) for text in texts] if words else texts
    given = np.array([not cells.is_blank(text) for text in meant])
    values = [blank] * len(texts)
    failures: dict[int, ValueError] = {}
    for code in rows_where(given):
        try:
            values[code] = _parse_word(meant[code], parse, (words or {}).get(EVERY_OTHER_WORD))
        except ValueError as error:
            failures[code] = error
    errors, unknown = {}, {}
    for row in rows_where(np.isin(codes, list(failures))) if failures else []:
        text, failure = texts[codes[row]], failures[codes[row]]
        errors[row] = f"“{text[:SHOWN_CHARACTERS]}” {failure}"
        if isinstance(failure, UnknownWordError):
            unknown[row] = text.strip(), failure
    return Parsed(np.array(values).take(codes, axis=0), given[codes], errors, unknown)


def read_temperatures(column: pa.Array) -> tuple[Parsed, np.ndarray | float]:
    """The numbers, and for each 1 or 0 if its cell says Fahrenheit or Celsius, else NaN."""
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        numbers = column.cast(pa.float64()).to_numpy(zero_copy_only=False)
        return Parsed(numbers, ~np.isnan(numbers), {}), np.nan
    both = read_column(column, cells.temperature, (np.nan, np.nan))
    return Parsed(both.values[:, 0], both.given, both.errors), both.values[:, 1]


def _parse_word(text: str, parse: Callable[[str], Any], otherwise: str | None) -> Any:
    try:
        return parse(text)
    except UnknownWordError:
        if otherwise is None:
            raise
        return parse(otherwise)
