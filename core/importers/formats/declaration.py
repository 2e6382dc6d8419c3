"""How an export is declared: the headings that tell it, and what each row says in plain words."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from core.entries import EntryKind
from core.importers.cells import meanings
from core.importers.cells.arrays import as_texts
from core.importers.cells.dates import MORNING_SECONDS
from core.importers.grids.grid import OVERLONG, Grid
from core.importers.options import (
    EVERY_FIELD,
    AnyField,
    DateOrder,
    Field,
    UnknownWord,
    Words,
    words_of,
)
from core.importers.plain.reshaping import from_tags
from core.importers.tables import Chunk, FoundTable, Precedence, Retime
from core.importers.unknown_words import ask_meanings
from core.importers.words import unaccented, word_key
from core.signal.quality import DAY_SECONDS, NOON_SECONDS
from core.types import Source

CHUNK_ROWS = 50_000

Cells = dict[AnyField, str]  # one row of a plain table
# Its line, its cells or why it has none, and how much of the file has been read.
Translated = tuple[int, Cells | str, float]


class Row(dict[str, str]):
    """One row of an export by its `plain_names`. A column that it lacks is blank."""

    def __missing__(self, name: str) -> str:
        return ""

    def is_yes(self, name: str) -> bool:
        """Whether a cell says yes. An unknown word is a question for the person."""
        try:
            return meanings.is_yes(self[name])
        except meanings.UnknownWordError as error:
            raise ask_meanings([UnknownWord(EVERY_FIELD, self[name], error.choices)]) from None

    def first(self, *names: str) -> str:
        """The first of these cells that is not empty."""
        return next(filter(None, (self[name] for name in names)), "")


@dataclass(frozen=True)
class Format:
    """One kind of table that an app or a device exports."""

    name: str
    headings: Sequence[str]  # a pattern for each of the `plain_names` that it must have
    translate: Callable[[Row], Cells | list[Cells]]  # a ValueError makes the row unreadable
    source: Source | None = None  # of its temperatures, if it has any
    retime: Retime | None = None
    is_diary: bool = False  # it has a row for each day, with a column for bleeding
    has_tags: bool = False  # its KIND may be any tag, and those that are not known are reported
    never: str = ""  # a pattern for a heading that shows a table to be something else
    title: str = ""  # a pattern that the rows above the header must hold
    json_only: bool = False  # a person's own table could have the same headings
    precedence: Precedence = Precedence.MAIN
    date_order: Callable[[Grid], DateOrder | None] | None = None
    from_above: Callable[[Grid], Mapping[str, str]] | None = None  # what holds for every row
    splits_decimals: bool = False  # it leaves decimal commas unquoted

    def matches(self, grid: Grid) -> bool:
        """Whether a grid is in this format."""
        names = plain_names(grid)

        def has(pattern: str) -> bool:
            return any(re.fullmatch(pattern, name) for name in names)

        if not all(map(has, self.headings)) or (self.never and has(self.never)):
            return False
        if self.json_only and not grid.is_json:
            return False
        return bool(re.search(self.title, text_above(grid), re.IGNORECASE))

    def table(self, grid: Grid, words: Words) -> FoundTable:
        """How a grid in this format will be read. `words` are the person's."""
        bleeding = EntryKind.MENSTRUATION if self.is_diary else Field.KIND
        return FoundTable(
            grid.name,
            self.name,
            [Field.DATE, bleeding, Field.TEMPERATURE] if self.source else [Field.DATE, bleeding],
            partial(self._chunks, grid, words),
            source=self.source,
            date_order=self.date_order(grid) if self.date_order else None,
            retime=self.retime,
            precedence=self.precedence,
        )

    def _chunks(self, grid: Grid, words: Words) -> Iterator[Chunk]:
        for chunk in chunked(partial(self._translated, grid, words_of(words, EVERY_FIELD))):
            yield from_tags(chunk, words_of(words, Field.KIND)) if self.has_tags else chunk

    def _translated(self, grid: Grid, words: Mapping[str, str]) -> Iterator[Translated]:
        names = plain_names(grid)
        shared = self.from_above(grid) if self.from_above else {}
        for block in grid.blocks(range(len(names))):
            columns = [as_texts(column).to_pylist() for column in block.columns.values()]
            for line, *texts in zip(block.lines.tolist(), *columns, strict=True):
                if overlong := block.overlong.get(line):
                    if not self.splits_decimals:
                        yield line, OVERLONG, block.share_read
                        continue
                    last = len(names) - 1
                    texts = [*overlong[:last], ",".join(overlong[last:])]
                if words:
                    texts = [words.get(word_key(text), text) for text in texts]
                row = Row(zip(names, map(str.strip, texts), strict=True), **shared)
                yield from ((line, cells, block.share_read) for cells in self._cells(row))

    def _cells(self, row: Row) -> Sequence[Cells | str]:
        try:
            translated = self.translate(row)
        except ValueError as error:
            return [str(error)]
        return translated if isinstance(translated, list) else [translated]


def plain_names(grid: Grid) -> list[str]:
    """The headings in lower case with underscores, however a spreadsheet has respelled them."""
    return [re.sub(r"\W+", "_", unaccented(heading)).strip("_") for heading in grid.header]


def text_above(grid: Grid) -> str:
    """The lines above a grid's header."""
    return "\n".join(" ".join(row) for row in grid.above)


def chunked(translated: Callable[[], Iterable[Translated]]) -> Iterator[Chunk]:
    """Translated rows as chunks. Each row is dated by its DATE, which may hold a time too."""
    stream = iter(translated())
    while batch := list(itertools.islice(stream, CHUNK_ROWS)):
        rows = [(line, row) for line, row, _ in batch if isinstance(row, dict)]
        fields = {Field.DATE, *(field for _, row in rows for field in row)}
        yield Chunk(
            np.array([line for line, _ in rows], np.int64),
            {
                each: pa.array([row.get(each, "") for _, row in rows], pa.string())
                for each in fields
            },
            {line: cause for line, cause, _ in batch if isinstance(cause, str)},
            batch[-1][2],
        )


def date_alone(text: str) -> str:
    """The date of an ISO timestamp whose time means nothing, such as midnight in UTC."""
    return re.sub(r"(?<=\d)[T ]\d\d?:.*", "", text)


def by_noon(at: np.ndarray) -> np.ndarray:
    """For the end of a sleep. One after noon would otherwise count for the next morning."""
    return at - np.maximum(at % DAY_SECONDS - NOON_SECONDS, 0)


def that_morning(at: np.ndarray) -> np.ndarray:
    """For a waking temperature that is stamped when it is typed, which may be after noon."""
    clock = at % DAY_SECONDS
    return np.where(clock > NOON_SECONDS, at - clock + MORNING_SECONDS, at)


def next_day(at: np.ndarray) -> np.ndarray:
    """For a night that is dated by its evening."""
    return at + DAY_SECONDS


def morning_after(at: np.ndarray) -> np.ndarray:
    """For a day that is dated by the time of falling asleep, before midnight or after it."""
    return at + NOON_SECONDS
