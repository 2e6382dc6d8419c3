"""A method for each exported table."""

import warnings
from collections.abc import Mapping
from typing import Unpack

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from dashboard.study.arguments import FilterArguments, as_parameters
from dashboard.study.connection import Connection, Parameters

# With these, a column's dtype does not depend on whether any of its values is missing.
NULLABLE = {pa.int32(): pd.Int64Dtype(), pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
CALLERS_FRAME = 3  # above `_table` and the table's own method


class Tables:
    """A store's tables as DataFrames, always current. Each read is in the access log."""

    def __init__(self, connection: Connection, frozen: str | None = None) -> None:
        self._connection, self._frozen = connection, frozen

    def cycles(self, **filters: Unpack[FilterArguments]) -> pd.DataFrame:
        """Each cycle with its length, phases, shift, status, flags and ovulation day."""
        return self._table("cycles", filters)

    def training(self, **filters: Unpack[FilterArguments]) -> pd.DataFrame:
        """Each cycle day with its phase, whether it was fertile, and who or what says so."""
        return self._table("training", filters)

    def readings(self, **filters: Unpack[FilterArguments]) -> pd.DataFrame:
        """Every temperature that counts, in °C at her own wall-clock time."""
        return self._table("readings", filters)

    def users(self, **filters: Unpack[FilterArguments]) -> pd.DataFrame:
        """Each user's age, height, weight, time zone, goal and tags."""
        return self._table("users", filters)

    def versions(self, **filters: Unpack[FilterArguments]) -> pd.DataFrame:
        """Each value that a later import replaced, and what replaced it."""
        return self._table("versions", filters)

    def estimates(self, **filters: Unpack[FilterArguments]) -> pd.DataFrame:
        """Each model's ovulation day, judged with the whole cycle in view."""
        return self._table("estimates", filters)

    def labels(self, **filters: Unpack[FilterArguments]) -> pd.DataFrame:
        """Each scorer's ovulation day. None is anovulatory."""
        return self._table("labels", filters)

    def forecasts(self, **filters: Unpack[FilterArguments]) -> pd.DataFrame:
        """What each model would have said on each morning."""
        return self._table("forecasts", filters)

    def suggestions(self, **filters: Unpack[FilterArguments]) -> pd.DataFrame:
        """The corrections that reviewers are shown."""
        return self._table("suggestions", filters)

    def audit(self, **filters: Unpack[FilterArguments]) -> pd.DataFrame:
        """Every decision: who, when, what and why."""
        return self._table("audit", filters)

    def entries(
        self, *, corrected: bool = False, **filters: Unpack[FilterArguments]
    ) -> pd.DataFrame:
        """Bleeding, signs, tests and drugs. `corrected` ones give the cycles as reviewed."""
        return self._table("entries", {**filters, "corrected": corrected})

    def today(self, **filters: Unpack[FilterArguments]) -> pd.DataFrame:
        """Each patient who needs attention today, and why, the most urgent first."""
        return self._table("today", filters)

    def access(self) -> pd.DataFrame:
        """The access log, which a server gives only to an admin token."""
        return self._table("access", {})

    def _parameters(self, arguments: Mapping[str, object]) -> Parameters:
        return as_parameters({"frozen": self._frozen, **arguments})

    def _table(self, name: str, arguments: Mapping[str, object]) -> pd.DataFrame:
        exported = self._connection.export(name, self._parameters(arguments))
        table = parquet.read_table(pa.BufferReader(exported.parquet))
        frame = table.to_pandas(date_as_object=False, types_mapper=NULLABLE.get)
        frame.attrs["left_out"] = exported.left_out
        if exported.left_out:
            message = f"Left out, since their analysis failed: {', '.join(exported.left_out)}."
            warnings.warn(message, stacklevel=CALLERS_FRAME)
        return frame
