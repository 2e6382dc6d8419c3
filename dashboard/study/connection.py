"""What a study asks of a store, whether it is a file here or behind a server."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from core.models.interface import Model

# As in an address of the HTTP API, so that one parser reads them on both ways.
Parameters = Mapping[str, list[str]]
Json = dict[str, Any]

CLOSED = "This study is closed. Open it again."


@dataclass(frozen=True)
class ExportedTable:
    """One table as it was exported."""

    parquet: bytes
    left_out: list[str]  # the ids of users whose analysis failed


class Connection(Protocol):
    """One way to a store."""

    def export(self, table: str, parameters: Parameters) -> ExportedTable:
        """Exports a table."""

    def import_files(self, paths: Sequence[Path], parameters: Parameters) -> Json:
        """Imports files and folders, and returns the API's answer."""

    def ask(self, name: str, parameters: Parameters) -> Json:
        """Returns the answer of one of `dashboard.api.answers.READERS`."""

    def evaluate_with(self, models: Sequence[Model], parameters: Parameters) -> Json:
        """Scores these models beside the store's."""

    def close(self) -> None:
        """Lets go of the store."""
