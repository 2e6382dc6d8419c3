"""A store behind a running server, reached through the HTTP API."""

import re
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote, unquote

import requests

from core.models.interface import Model
from core.types import Refusal
from dashboard.study.connection import CLOSED, ExportedTable, Json, Parameters

TIMEOUTS_SECONDS = (10, None)  # to connect, and to answer: scoring an archive takes minutes
TOKEN = re.compile(r"[\w-]+", re.ASCII)


class ServerConnection:
    """Sends each call to the server, with a token."""

    def __init__(self, url: str, token: str | None) -> None:
        self._url, self._token = url.rstrip("/"), (token or "").strip()
        if not TOKEN.fullmatch(self._token):
            raise Refusal(f"Pass token=, which an admin makes at {self._url}/admin/tokens.")
        self._is_open = True
        self._send("GET", "openapi.json")  # so that a wrong address or token is told at once

    def export(self, table: str, parameters: Parameters) -> ExportedTable:
        """Exports a table."""
        response = self._send("GET", f"export/{quote(table, safe='')}.parquet", params=parameters)
        left_out = filter(None, response.headers.get("X-Users-Left-Out", "").split(","))
        return ExportedTable(response.content, list(map(unquote, left_out)))

    def import_files(self, paths: Sequence[Path], parameters: Parameters) -> Json:
        """Imports files, and folders as zips, and returns the API's answer."""
        with TemporaryDirectory() as scratch, ExitStack() as opened:
            files = []
            for number, path in enumerate(paths):
                if path.is_dir():
                    stem = Path(scratch, str(number), path.resolve().name)
                    path = Path(shutil.make_archive(str(stem), "zip", path))
                files.append(("file", (path.name, opened.enter_context(path.open("rb")))))
            return self._send("POST", "import", data=parameters, files=files).json()

    def ask(self, name: str, parameters: Parameters) -> Json:
        """Returns the answer of one of the API's readers."""
        return self._send("GET", name, params=parameters).json()

    def evaluate_with(self, models: Sequence[Model], parameters: Parameters) -> Json:
        """Refuses, since a server runs no code that it is sent."""
        raise Refusal(
            "A server runs only the models that are installed beside it. "
            "To score your own, open a store's file, such as one restored from a backup."
        )

    def close(self) -> None:
        """Ends the use of the token."""
        self._is_open = False

    def _send(self, method: str, call: str, **content: Any) -> requests.Response:
        if not self._is_open:
            raise Refusal(CLOSED)
        try:
            response = requests.request(
                method,
                f"{self._url}/api/{call}",
                auth=self._with_token,
                timeout=TIMEOUTS_SECONDS,
                allow_redirects=False,
                **content,
            )
        except requests.RequestException as error:
            raise Refusal(f"No whole answer came from {self._url}: {error}") from None
        is_page = response.headers.get("Content-Type", "").startswith("text/html")
        if response.status_code != HTTPStatus.OK or is_page:
            raise Refusal(self._cause(response))
        return response

    def _with_token(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """As `auth` and not as a header, which an entry in .netrc would replace."""
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _cause(self, response: requests.Response) -> str:
        if response.status_code == HTTPStatus.UNAUTHORIZED:
            return f"The server at {self._url} does not know this token, or no longer takes it."
        try:
            return response.json()["error"]
        except (requests.JSONDecodeError, KeyError, TypeError):
            status = f"{response.status_code} {response.reason}"
            return f"{self._url} answered {status}, and not as Cyclescope does. Check the address."
