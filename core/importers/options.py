"""What the person importing can say about her files, and what she may be asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from core.types import Refusal, Source


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


class Field(StrEnum):
    """What a column can hold."""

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
    MENSTRUATION = "menstruation"
    SPOTTING = "spotting"
    INTERCOURSE = "intercourse"
    LH_TEST = "lh_positive"
    PREGNANCY_TEST = "pregnancy_positive"
    ILLNESS = "illness"
    AGE = "age"
    HEIGHT = "height_cm"
    WEIGHT = "weight_kg"
    TIMEZONE = "timezone"


DATE_FIELDS = {Field.TIMESTAMP, Field.DATE, Field.TIME}

# The heading of the column that holds each field. An empty heading says that no column does.
ColumnNames = Mapping[Field, str]


@dataclass(frozen=True)
class Options:
    user: str | None = None  # for files with no column of ids
    timezone: str | None = None  # for users who have none yet
    date_order: DateOrder | None = None
    source: Source | None = None  # for files that do not say where the temperature was taken
    columns: ColumnNames = field(default_factory=dict)
    saved_columns: Sequence[
        ColumnNames
    ] = ()  # each applies to the tables that have all of its headings
    dry_run: bool = False
    overrule: bool = False  # its rows count even where they contradict most of those stored


class Question(Refusal):
    """A refusal that one of the Options would lift. `option` names it, and is empty if that is not certain."""

    def __init__(self, message: str, option: str, headings: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.headings = tuple(headings)


class NotATable(Refusal):
    """A file with nothing known in it. Inside a folder or a zip it is passed over."""


class UnknownColumns(Question, NotATable):
    """A table that can be imported once its columns are mapped."""
