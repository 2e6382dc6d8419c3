"""One open store: its tables, imports, scores and figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self, TypeAlias, Unpack

import pandas as pd
from plotly.graph_objects import Figure

from core.models.interface import Model
from core.signal.loess import DEFAULT_SPAN_DAYS
from core.types import Refusal
from dashboard.study.arguments import Date, ImportOptions, Unit, as_parameters
from dashboard.study.connection import Json
from dashboard.study.tables import Tables

Importable: TypeAlias = str | PathLike[str] | pd.DataFrame
PROBLEM_COLUMNS = ["file", "line", "outcome", "cause"]


@dataclass(frozen=True)
class ImportResult:
    """What became of an import's rows."""

    import_id: int | None  # None for a dry run
    counts: dict[str, dict[str, int]]  # by table, then by outcome, such as "new"
    problems: pd.DataFrame  # the first 1,000 rows that were left out
    passed_over: list[str]  # files that held no table
    notes: list[str]  # what was assumed


class Study(Tables):
    """A store, as `cyclescope.open` gives it. What cannot be done raises `Refusal`."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Lets go of the store, so that a server or a command can open it."""
        self._connection.close()

    def import_data(self, *data: Importable, **options: Unpack[ImportOptions]) -> ImportResult:
        """Imports files, folders, zips and DataFrames, together or not at all.

        With `labels=NAME` they hold that scorer's `user_id, cycle_start, ovulation_date`.
        """
        if self._frozen is not None:
            raise Refusal("A frozen set cannot be changed. Open the store without frozen=.")
        if not data:
            raise Refusal("Give at least one file, folder or DataFrame to import.")
        with TemporaryDirectory() as scratch:
            paths = [
                _as_path(each, Path(scratch, f"DataFrame {number}.csv"))
                for number, each in enumerate(data, 1)
            ]
            answer = self._connection.import_files(paths, as_parameters(options))
        problems = pd.DataFrame(answer.pop("problems"), columns=PROBLEM_COLUMNS)
        return ImportResult(problems=problems, **answer)

    def evaluate(
        self,
        against: str | None = None,
        *,
        models: Sequence[Model] = (),
        withhold: Sequence[str] = (),
        all_users: bool = False,
    ) -> pd.DataFrame:
        """Scores every model as `model, measure, value, low, high`, with 95% intervals.

        The reference is the scorer `against`, or else the store's best. `models` are objects of
        your own, which must pass `check_model`. `withhold` names kinds of entry that no model may
        read. `attrs["notes"]` says what was scored, and what was left out.
        """
        arguments = {"against": against, "withhold": withhold or None, "all_users": all_users}
        parameters = self._parameters(arguments)
        if models:
            return _as_scores(self._connection.evaluate_with(models, parameters))
        return _as_scores(self._connection.ask("evaluate", parameters))

    def compare(self, first: str, second: str) -> pd.DataFrame:
        """Gives two scorers' agreement as `measure, value, low, high`, with `attrs["notes"]`."""
        parameters = self._parameters({"first": first, "second": second})
        return _as_scores(self._connection.ask("compare", parameters))

    def plot_cycle(
        self,
        user: str,
        date: Date,
        *,
        source: str | None = None,
        unit: Unit = "C",
        span_days: float = DEFAULT_SPAN_DAYS,
        forecasts: bool = True,
        all_lanes: bool = False,
    ) -> Figure:
        """Draws the cycle that holds `date`: its curve, entries, estimates and forecasts."""
        looks = {"span_days": span_days, "forecasts": forecasts, "all_lanes": all_lanes}
        return self._figure("cycle", user=user, date=date, source=source, unit=unit, **looks)

    def plot_timeline(
        self,
        user: str,
        first: Date | None = None,
        last: Date | None = None,
        *,
        source: str | None = None,
        unit: Unit = "C",
    ) -> Figure:
        """Draws her whole record, or the days from `first` to `last`, under a strip of cycles."""
        return self._figure("timeline", user=user, first=first, last=last, source=source, unit=unit)

    def _figure(self, name: str, **arguments: object) -> Figure:
        answer = self._connection.ask(f"figures/{name}", self._parameters(arguments))
        return Figure(answer["data"], answer["layout"] | {"template": "none"})


def _as_path(data: Importable, spare: Path) -> Path:
    """The path of a file or folder. A DataFrame is written to `spare`, with any named index."""
    if isinstance(data, pd.DataFrame):
        data.to_csv(spare, index=any(data.index.names))
        return spare
    path = Path(data).expanduser()
    if not path.exists():
        raise Refusal(f"There is no file {path}.")
    return path


def _as_scores(answer: Json) -> pd.DataFrame:
    frame = pd.DataFrame(answer["rows"], columns=answer["columns"])
    frame = frame.astype(dict.fromkeys(("value", "low", "high"), float))
    frame.attrs["notes"] = answer["notes"]
    return frame
