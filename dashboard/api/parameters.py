"""What each call of the API takes and gives. The OpenAPI document is made from these."""

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar, get_origin

from pydantic import BaseModel, Field, ValidationError, model_validator
from werkzeug.datastructures import MultiDict

from core.entries import EntryKind
from core.importers import options
from core.importers.report import ImportReport, Problem, RowOutcome
from core.services.analysis.today import TodaysForecast
from core.services.exports import CycleFilter, Export
from core.services.models.label_sets import LabelReport
from core.signal.loess import DEFAULT_SPAN_DAYS, MAX_SPAN_DAYS, MIN_SPAN_DAYS
from core.types import Refusal, Source
from dashboard.figures.curves import Unit

Model = TypeVar("Model", bound=BaseModel)

LISTED_PROBLEMS = 1000
# Left empty, these would widen an export or turn a dry run into a real one.
NEVER_EMPTY = ("user", "of_user", "usable", "corrected", "dry_run", "labels", "frozen", "against")
HINT = re.compile(r"\(--[a-z].*?\)(?=[.,]|$)")
OPTION = re.compile(r"--(?P<name>[a-z-]+)(?: '(?P<quoted>[^']*)'| (?P<bare>[^ )]+))?")


class NoParameters(BaseModel, extra="forbid"):
    """For a call that takes none."""


class ImportParameters(BaseModel, extra="forbid"):
    """What the sender can say about the files."""

    user: str | None = Field(None, description="Her id, for files with no column of ids.")
    timezone: str | None = Field(None, description="For users who have none.")
    date_order: options.DateOrder | None = Field(None, description="If the dates leave it open.")
    source: Source | None = Field(None, description="Where the temperature was taken.")
    column: list[str] = Field([], description="FIELD=HEADING, once for each column to map.")
    word: list[str] = Field([], description="FIELD:WORD=MEANING, once for each unknown word.")
    encoding: str | None = Field(None, description="Of text files, such as cp1250.")
    header_row: int | None = Field(None, ge=1, description="The row with the headings.")
    day_one: dt.date | None = Field(None, description="For a table with cycle days and no dates.")
    save_mapping: str | None = Field(None, description="A name under which to keep the mapping.")
    labels: str | None = Field(None, description="The files hold the labels of this scorer.")
    overrule: bool = Field(False, description="Import a file that contradicts the store.")
    dry_run: bool = Field(False, description="Report, and store nothing.")

    def as_options(self) -> options.Options:
        """Returns these as the importer takes them."""
        return options.Options(
            columns=options.parse_columns(self.column),
            words=options.parse_words(self.word),
            save_as=self.save_mapping,
            **self.model_dump(exclude={"column", "word", "save_mapping", "labels"}),
        )


class ReadParameters(BaseModel, frozen=True, extra="forbid"):
    """What every call takes that reads a study's data."""

    frozen: str | None = Field(None, description="Read this frozen set, as it was.")


class ExportParameters(ReadParameters, CycleFilter, frozen=True, extra="forbid"):
    """The queue's filters, and what else chooses an export's rows."""

    user: str | None = Field(None, description="Only this user.")
    usable: bool = Field(False, description="Only cycles that pass the inclusion funnel.")
    corrected: bool = Field(False, description="Entries that give the corrected cycles.")

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.user and self.of_user not in (None, self.user):
            raise Refusal("The parameters “user” and “of_user” name different users.")
        if self.usable and self.funnel not in (None, "usable"):
            raise Refusal("The parameters “usable” and “funnel” ask for different cycles.")
        return self

    def as_export(self, table: str, parquet: bool) -> Export:
        """Returns the request for these rows of a table."""
        chosen = self.model_dump(include=set(CycleFilter.model_fields))
        chosen["of_user"] = self.user or self.of_user
        chosen["funnel"] = "usable" if self.usable else self.funnel
        cycles = CycleFilter.model_validate(chosen)
        return Export(table, cycles, self.corrected, parquet, self.frozen)


class EvaluateParameters(ReadParameters, frozen=True):
    """What to score the models against."""

    against: str | None = Field(None, description="The scorer to take as the reference.")
    withhold: list[EntryKind] = Field([], description="Kinds that the models must not read.")
    all_users: bool = Field(False, description="Leave out only users the active version saw.")


class CompareParameters(ReadParameters, frozen=True):
    """The two scorers to compare."""

    first: str
    second: str


class FigureParameters(ReadParameters, frozen=True):
    """Whose temperatures to draw, and how."""

    user: str
    source: Source | None = Field(None, description="By default, her fullest.")
    unit: Unit = Unit.CELSIUS


class CycleParameters(FigureParameters, frozen=True):
    """Which of her cycles to draw."""

    date: dt.date = Field(description="Any day of the cycle.")
    span_days: float = Field(DEFAULT_SPAN_DAYS, ge=MIN_SPAN_DAYS, le=MAX_SPAN_DAYS)
    forecasts: bool = Field(True, description="Add the lanes of forecasts.")
    all_lanes: bool = Field(False, description="Keep the lanes of scorers that agree.")


class TimelineParameters(FigureParameters, frozen=True):
    """Which part of her record to draw."""

    first: dt.date = Field(dt.date.min, description="By default, her first day.")
    last: dt.date = Field(dt.date.max, description="By default, her last day.")


class ScoresAnswer(BaseModel):
    """Measures with their 95% intervals over users. An unknown number is null."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str | float | None]]
    notes: list[str]  # what was scored, left out and withheld


class FigureAnswer(BaseModel):
    """A Plotly figure."""

    data: list[dict[str, Any]]
    layout: dict[str, Any]


class ImportAnswer(BaseModel):
    """What became of an import's rows."""

    import_id: int | None
    counts: dict[str, dict[RowOutcome, int]]
    problems: list[Problem]
    passed_over: list[str]
    notes: list[str]

    @classmethod
    def of(cls, report: ImportReport) -> Self:
        """Sums up an import of users' own data."""
        mapped = [each for each in report.files if each.mapping and each.mapping.name]
        notes = [report.warning, *report.notes]
        notes += [f"{each.name}: {each.description}" for each in mapped]
        return cls(
            import_id=report.import_id,
            counts=report.counts,
            problems=report.problems[:LISTED_PROBLEMS],
            passed_over=[in_api_words(reason) for reason in report.passed_over],
            notes=[in_api_words(note) for note in notes if note],
        )

    @classmethod
    def of_labels(cls, report: LabelReport) -> Self:
        """Sums up an import of labels."""
        counts = {
            RowOutcome.NEW: report.new,
            RowOutcome.CHANGED: report.changed,
            RowOutcome.KNOWN: report.repeated,
        }
        return cls(
            import_id=report.import_id,
            counts={"labels": counts},
            problems=[],
            passed_over=[],
            notes=report.summary(),
        )


@dataclass(frozen=True)
class ForecastAnswer(TodaysForecast):
    """The recommended model's answer for today, in her time zone."""

    user_id: str


class ErrorAnswer(BaseModel):
    """Why a call was refused, or failed."""

    error: str


def parse(model: type[Model], values: MultiDict[str, str]) -> Model:
    """Reads a request's parameters, or refuses by naming the one that is wrong.

    An unknown one is refused, since a misspelt filter must not export everyone.
    """
    given: dict[str, Any] = {}
    for name, texts in values.lists():
        if name not in model.model_fields:
            known = ", ".join(model.model_fields) or "none"
            raise Refusal(f"There is no parameter “{name}”. This call takes {known}.")
        stripped = [text.strip() for text in texts]
        if get_origin(model.model_fields[name].annotation) is list:
            given[name] = stripped
        elif len(set(stripped)) > 1:
            raise Refusal(f"The parameter “{name}” is given twice. It takes one value.")
        elif stripped[0]:
            given[name] = stripped[0]
        elif name in NEVER_EMPTY:
            raise Refusal(f"The parameter “{name}” is empty. Give it a value, or leave it out.")
    try:
        return model.model_validate(given)
    except ValidationError as invalid:
        error = invalid.errors()[-1]
        if error["type"] == "missing":
            raise Refusal(f"The parameter “{error['loc'][0]}” is missing.") from None
        wrong = f"The parameter “{error['loc'][0]}” cannot be “{error['input']}”."
        raise Refusal(f"{wrong} {error['msg']}.") from None


def in_api_words(message: str) -> str:
    """Turns the importer's hints, such as (--date-order dmy or mdy), into the API's parameters."""
    return HINT.sub(lambda hint: OPTION.sub(_as_parameter, hint[0]), message)


def _as_parameter(option: re.Match[str]) -> str:
    name = option["name"].replace("-", "_")
    field = ImportParameters.model_fields.get(name)
    if field is None:
        return option[0]
    value = "true" if field.annotation is bool else option["quoted"] or option["bare"]
    return f"{name}={value}" if value else f"the parameter {name}"
