"""Files over HTTP, for the page and for the API."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from flask import Response
from werkzeug.datastructures import FileStorage

from core.importers.options import DateOrder, Options
from core.services.exports import Export, export
from core.store.database import Store
from core.store.queue import CycleFilter
from core.types import Refusal, Source

MAX_UPLOAD_FILES = 900  # each is held open while the request is read
NAME_CHARACTERS = 60


def save_uploads(files: Sequence[FileStorage], folder: Path) -> list[Path]:
    """The paths to import. Files whose names show that they came in a folder are put in one."""
    if not files:
        raise Refusal("No file was sent.")
    paths = []
    for number, file in enumerate(files):
        *parents, name = map(_harmless, (file.filename or "").split("/"))
        path = folder / "folders" / parents[0] / name if parents else folder / str(number) / name
        path = path.with_stem(f"{path.stem} ({number})") if path.exists() else path
        path.parent.mkdir(parents=True, exist_ok=True)
        file.save(path)
        paths.append(path.parent if parents else path)
    return list(dict.fromkeys(paths))


def _harmless(name: str) -> str:
    return re.sub(r"[^\w .,()~$-]", "_", name)[-NAME_CHARACTERS:].rstrip(". ") or "file"


def options_from(values: Mapping[str, str]) -> Options:
    given = {name: value.strip() for name, value in values.items() if value.strip()}
    try:
        order = DateOrder(given["date_order"]) if "date_order" in given else None
        source = Source(given["source"]) if "source" in given else None
    except ValueError:
        raise Refusal(
            f"The date order is dmy or mdy, and the source one of {', '.join(Source)}."
        ) from None
    return Options(
        given.get("user"), given.get("timezone"), order, source, dry_run=_is_on(given, "dry_run")
    )


def download(store: Store, name: str, query: Mapping[str, str], account: str) -> Response:
    """`name` is a table's, with .csv, .parquet or no suffix."""
    table = name.removesuffix(".csv").removesuffix(".parquet")
    chosen = CycleFilter.parse({**query, "funnel": "usable"} if _is_on(query, "usable") else query)
    wanted = Export(table, chosen, _is_on(query, "corrected"), parquet=name.endswith(".parquet"))
    return attachment(export(store, wanted, account), wanted.file_name)


def attachment(pieces: Iterator[bytes], name: str) -> Response:
    kind = "text/csv" if name.endswith(".csv") else "application/vnd.apache.parquet"
    return Response(
        pieces, mimetype=kind, headers={"Content-Disposition": f"attachment; filename={name}"}
    )


def _is_on(values: Mapping[str, str], name: str) -> bool:
    return values.get(name, "0").lower() not in ("0", "false", "no")
