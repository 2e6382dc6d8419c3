"""The keyword arguments of a study's methods, and how they become the API's parameters."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

from dashboard.study.connection import Parameters

Date = str | dt.date  # ISO text, a date, or a pandas Timestamp
Unit = Literal["C", "F"]


class FilterArguments(TypedDict, total=False):
    """What chooses an export's cycles. Bounds are inclusive."""

    user: str
    usable: bool
    status: str
    flag: str
    suggestion: str
    funnel: str
    min_length: int
    max_length: int
    min_density: float
    max_density: float
    min_ovulation_day: int
    max_ovulation_day: int
    min_luteal: int
    max_luteal: int


class ImportOptions(TypedDict, total=False):
    """What can be said about the files of an import, as in the HTTP API."""

    user: str
    timezone: str
    date_order: Literal["dmy", "mdy"]
    source: str
    column: str | Sequence[str]  # "FIELD=HEADING"
    word: str | Sequence[str]  # "FIELD:WORD=MEANING"
    encoding: str
    header_row: int
    day_one: Date
    save_mapping: str
    labels: str
    overrule: bool
    dry_run: bool


def as_parameters(arguments: Mapping[str, object]) -> Parameters:
    """The arguments as text. One that is None is left out."""
    parameters = {}
    for name, value in arguments.items():
        if value is not None:
            values = value if isinstance(value, list | tuple | set) else [value]
            # An empty list is sent as an empty value, so that `user=[]` is refused.
            parameters[name] = list(map(_as_text, values)) or [""]
    return parameters


def _as_text(value: object) -> str:
    return str(value.date() if isinstance(value, dt.datetime) else value)
