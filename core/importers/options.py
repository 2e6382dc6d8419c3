"""What the person importing can say about her files, and what she may be asked."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from core.entries import EntryKind
from core.importers.words import tidy, word_key
from core.types import Refusal, Source

EXAMPLES = 4
EXAMPLE_CHARACTERS = 25


class DateOrder(StrEnum):
    """Whether 01/02/2024 begins with its day or its month."""

    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


class Field(StrEnum):
    """What a column can hold, besides the entries of one kind. Saved mappings store the values."""

    USER = "user_id"
    TIMESTAMP = "timestamp"
    DATE = "date"
    TIME = "time"
    UTC_OFFSET = "utc_offset"
    TEMPERATURE = "temperature"
    UNIT = "unit"
    SOURCE = "source"
    DISTURBED = "disturbed"
    KIND = "kind"
    VALUE = "value"
    END_DATE = "end_date"
    PERIOD_LENGTH = "period_length"
    CYCLE_DAY = "cycle_day"
    CYCLE_START = "cycle_start"
    AGE = "age"
    HEIGHT = "height_cm"
    WEIGHT = "weight_kg"
    TIMEZONE = "timezone"
    GOAL = "goal"
    TAGS = "tags"


# A diary may have a column for any kind of entry.
AnyField = Field | EntryKind
FIELDS: dict[str, AnyField] = {str(each): each for each in (*Field, *EntryKind)}

# The heading of the column that holds each field. An empty heading says that no column does.
ColumnNames = Mapping[AnyField, str]

# By field, the known word that each of a file's own words stands for.
Words = Mapping[str, Mapping[str, str]]
EVERY_FIELD = ""
EVERY_OTHER_WORD = "*"


def parse_columns(pairs: Sequence[str]) -> ColumnNames:
    """A mapping of columns, from texts such as "date=Wann"."""
    columns: dict[AnyField, str] = {}
    for pair in pairs:
        name, sign, heading = pair.partition("=")
        if not sign or name not in FIELDS:
            raise Refusal(f"Map a column as FIELD=HEADING. The fields are {', '.join(FIELDS)}.")
        if (earlier := columns.setdefault(FIELDS[name], heading)) != heading:
            raise Refusal(f"“{earlier}” and “{heading}” cannot both be the {name}. Choose one.")
    return columns


def parse_words(pairs: Sequence[str]) -> Words:
    """The meanings of words, from texts such as "menstruation:tak=yes", or "tak=yes" for all."""
    words: dict[str, dict[str, str]] = {}
    for pair in pairs:
        subject, _, meaning = pair.rpartition("=")
        name, _, word = subject.partition(":")
        if name not in FIELDS or not word:
            name, word = EVERY_FIELD, subject
        if not word.strip() or not meaning.strip():
            raise Refusal("Give a word's meaning as FIELD:WORD=MEANING, or as WORD=MEANING.")
        words.setdefault(name, {})[word] = meaning
    return words


def words_of(words: Words, field: str) -> dict[str, str]:
    """What the person says that words in this field stand for, by their keys."""
    stated = {**words.get(EVERY_FIELD, {}), **words.get(field, {})}
    return {word_key(word): meaning for word, meaning in stated.items()}


@dataclass(frozen=True)
class SavedMapping:
    """How to read the tables that have certain headings."""

    name: str
    columns: ColumnNames = field(default_factory=dict)
    words: Words = field(default_factory=dict)
    encoding: str | None = None
    header_row: int | None = None
    headings: Sequence[str] = ()  # those that a table must have besides the mapped ones

    def fits(self, header: Sequence[str]) -> bool:
        """Whether a table with this header is one that the mapping is for."""
        needed = {tidy(name) for name in (*self.columns.values(), *self.headings)} - {""}
        return bool(needed) and needed <= set(map(tidy, header))


@dataclass(frozen=True)
class Options:
    """What a person says about the files of one import."""

    user: str | None = None  # for files with no column of ids
    timezone: str | None = None  # for users who have none yet
    date_order: DateOrder | None = None
    source: Source | None = None  # for files that do not say where the temperature was taken
    columns: ColumnNames = field(default_factory=dict)
    words: Words = field(default_factory=dict)
    encoding: str | None = None
    header_row: int | None = None  # counted from 1
    day_one: dt.date | None = None  # for tables that have cycle days and no dates
    saved_mappings: Sequence[SavedMapping] | None = None  # None: those that the store has now
    save_as: str | None = None  # the name under which to save the mapping
    dry_run: bool = False
    overrule: bool = False  # its rows count even where they contradict most of those stored


@dataclass(frozen=True)
class TableTop:
    """The first rows of a table and how its columns are read, for a person to check."""

    above: Sequence[Sequence[str]]  # the header
    header: Sequence[str]
    sample: Sequence[Sequence[str]]
    columns: ColumnNames = field(default_factory=dict)

    def examples(self, position: int) -> list[str]:
        """The first few different values of a column."""
        cells = (row[position].strip() for row in self.sample if position < len(row))
        different = list(dict.fromkeys(filter(None, cells)))
        return [cell[:EXAMPLE_CHARACTERS] for cell in different[:EXAMPLES]]


@dataclass(frozen=True)
class UnknownWord:
    """A word in a column whose meaning only the person can give."""

    field: str
    word: str
    choices: tuple[str, ...]  # what it could mean


class Question(Refusal):
    """A refusal that one of the Options would lift. `option` names it, if that is certain."""

    def __init__(self, message: str, option: str, words: Sequence[UnknownWord] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.words = words
        self.top: TableTop | None = None  # of the table that it is about


class NotATable(Refusal):
    """A file with nothing known in it. Inside a folder or a zip it is passed over."""


class UnknownTable(Question, NotATable):
    """A table that can be imported once the person has said how to read it."""
