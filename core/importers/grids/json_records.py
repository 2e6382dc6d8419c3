"""JSON that holds lists of records. Each list is a grid, whose records are numbered from 1."""

import re
from collections.abc import Iterator
from dataclasses import replace

import orjson

from core.importers.files import File, check_limit
from core.importers.grids.grid import Grid, cell_text, grid_in_memory
from core.importers.options import NotATable
from core.types import Refusal

MAX_JSON_BYTES = 100 * 10**6  # it is read whole
MAX_DEPTH = 32
MAX_CELLS = 20 * 10**6  # records times distinct keys
HEAD_BYTES = 1 << 20
LIST_SEPARATOR = ";"
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
# A device's export holds thousands of JSON files about other things, which are not even parsed.
_SUBJECT = re.compile(rb"(?i)temp|period|menstr|bleed|bbt|tag_type|\"option\"")


def is_json(file: File) -> bool:
    """Whether a file begins as a JSON object or a list of objects does."""
    head = file.head(1024).removeprefix(BYTE_ORDER_MARK)
    return bool(re.match(rb'\s*(\{\s*["}]|\[\s*[\[{\]])', head))


def open_json(file: File) -> list[Grid]:
    """A grid for the list at the top of the file, or for each list in the object there."""
    if file.inside and not _SUBJECT.search(file.head(HEAD_BYTES)):
        raise NotATable("It says nothing of temperatures or periods.")
    check_limit(file.path.stat().st_size, MAX_JSON_BYTES, "bytes in a JSON file")
    try:
        content = orjson.loads(file.path.read_bytes().removeprefix(BYTE_ORDER_MARK))
    except orjson.JSONDecodeError as error:
        raise Refusal(f"It is damaged JSON, or is nested too deeply ({error}).") from error
    parts = content if isinstance(content, dict) else {"": content}
    lists = {key: part for key, part in parts.items() if _is_records(part)}
    if not lists:
        raise NotATable("It holds no list of records.")
    return [
        _grid(file.name if len(lists) == 1 else f"{file.name}, list {key}", records)
        for key, records in lists.items()
    ]


def _is_records(part: object) -> bool:
    return isinstance(part, list) and any(isinstance(each, dict) and each for each in part)


def _grid(name: str, records: list[object]) -> Grid:
    """Nested keys are joined by dots, and the values of a list share one cell."""
    flat: list[dict[str, list[str]]] = [{} for _ in records]
    for cells, record in zip(flat, records, strict=True):
        for key, text in _leaves(record, ()):
            cells.setdefault(key, []).append(text)
    header = list(dict.fromkeys(key for cells in flat for key in cells)) or [""]
    check_limit(len(header) * len(flat), MAX_CELLS, "cells in a JSON list")
    rows = [[LIST_SEPARATOR.join(cells.get(key, ())) for key in header] for cells in flat]
    return replace(grid_in_memory(name, [header, *rows], 0, first_line=0), is_json=True)


def _leaves(value: object, keys: tuple[str, ...], depth: int = 0) -> Iterator[tuple[str, str]]:
    if depth > MAX_DEPTH:
        raise Refusal(f"Its records are nested more than {MAX_DEPTH} levels deep.")
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*keys, key), depth + 1)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, keys, depth + 1)
    else:
        yield ".".join(keys), cell_text(value)
