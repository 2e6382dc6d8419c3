"""A store's file, opened by this process."""

import getpass
import os
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from werkzeug.datastructures import MultiDict

from core.models.interface import Model
from core.services import Store
from core.services.background.workers import without_workers
from core.services.exports import export
from core.services.upkeep import StoreHeld, store_exists
from core.types import Refusal
from dashboard.api import answers
from dashboard.api.parameters import (
    EvaluateParameters,
    ExportParameters,
    ImportParameters,
    in_api_words,
    parse,
)
from dashboard.study.connection import CLOSED, ExportedTable, Json, Parameters

OWNER_ONLY = 0o077  # a umask


class FileConnection:
    """Does the work of the HTTP API's calls on a store that it holds."""

    def __init__(self, path: Path, create: bool) -> None:
        if not (create or store_exists(path)):
            raise Refusal(f"There is no store at {path}. Pass create=True to make one.")
        self._account = f"{getpass.getuser()} (Python)"
        try:
            with _private_files():
                path.parent.mkdir(parents=True, exist_ok=True)
                self._store = Store(path)
        except StoreHeld as held:
            raise Refusal(_how_to_reach(path, held.server_url)) from None
        self._closer = weakref.finalize(self, self._store.close)  # at the latest, when Python ends

    def export(self, table: str, parameters: Parameters) -> ExportedTable:
        """Exports a table."""
        wanted = parse(ExportParameters, MultiDict(parameters)).as_export(table, parquet=True)
        with self._working() as store:
            exported = export(store, wanted, self._account)
            left_out = [failure.user_id for failure in exported.left_out]
            return ExportedTable(b"".join(exported), left_out)

    def import_files(self, paths: Sequence[Path], parameters: Parameters) -> Json:
        """Imports files and folders, and returns the API's answer."""
        given = parse(ImportParameters, MultiDict(parameters))
        with self._working() as store:
            try:
                answer = answers.import_paths(store, self._account, given, paths)
            except Refusal as refusal:
                raise Refusal(in_api_words(str(refusal))) from None
        return answer.model_dump(mode="json")

    def ask(self, name: str, parameters: Parameters) -> Json:
        """Returns the answer of one of the API's readers."""
        [reader] = [each for each in answers.READERS if each.name == name]
        given = parse(reader.parameters, MultiDict(parameters))
        with self._working() as store:
            return reader.answer(store, self._account, given).model_dump(mode="json")

    def evaluate_with(self, models: Sequence[Model], parameters: Parameters) -> Json:
        """Scores these models beside the store's."""
        given = parse(EvaluateParameters, MultiDict(parameters))
        with self._working() as store:
            return answers.evaluate(store, self._account, given, models).model_dump(mode="json")

    def close(self) -> None:
        """Lets go of the store."""
        with _private_files():
            self._closer()

    @contextmanager
    def _working(self) -> Iterator[Store]:
        if not self._closer.alive:
            raise Refusal(CLOSED)
        with _private_files(), without_workers():
            yield self._store


@contextmanager
def _private_files() -> Iterator[None]:
    """The store's journal holds health data, and DuckDB gives it no mode of its own."""
    before = os.umask(OWNER_ONLY)
    try:
        yield
    finally:
        os.umask(before)


def _how_to_reach(path: Path, server_url: str | None) -> str:
    if server_url is None:
        return (
            f"The store {path} is open elsewhere, and only one can hold it. "
            "Close the study that has it, or stop the other program."
        )
    return (
        f"The server at {server_url} holds the store {path}. Connect to the server instead:\n"
        f'  cyclescope.open("{server_url}", token=TOKEN)\n'
        f"An admin makes an export token at {server_url}/admin/tokens."
    )
