"""The records of an Apple Health export. Some versions of iOS write XML that no parser accepts."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from core.importers.files import File
from core.types import Refusal

HEAD_BYTES = 1 << 16
BLOCK_BYTES = 8 << 20
CLOSING_TAG = b"</HealthData>"

_RECORD = re.compile(rb'<Record((?:\s+\w+="[^"]*")*)\s*(?:/>|>(.{0,20000}?)</Record>)', re.DOTALL)
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
_METADATA = re.compile(r'key="(\w+)"\s+value="([^"]*)"')


class HealthRecord(NamedTuple):
    """One Record element. One that is malformed has no attributes."""

    line: int
    type: str  # without its prefix
    attributes: list[tuple[str, str]]  # one version of iOS repeats a name
    metadata: dict[str, str]
    share_read: float


def is_health_export(file: File) -> bool:
    """Whether a file is the main one of an export, whose name is translated."""
    return b"<HealthData" in file.head(HEAD_BYTES)


def health_records(file: File, types: Collection[str]) -> Iterator[HealthRecord]:
    """Scans the file for the records of these types, a block at a time."""
    wanted = re.compile(rf'TypeIdentifier({"|".join(types)})"'.encode())
    line, rest, size = 1, b"", file.path.stat().st_size
    with file.path.open("rb") as stream:
        while rest or stream.tell() < size:
            text = rest + stream.read(BLOCK_BYTES)
            is_last = stream.tell() == size
            if is_last and CLOSING_TAG not in text:
                raise Refusal("The export is cut short. Export it from the phone again.")
            end = len(text) if is_last else _boundary(text)
            counted = 0
            for found in wanted.finditer(text, 0, end):
                start = max(text.rfind(b"<", 0, found.start()), 0)
                if text.startswith(b"<Record", start):
                    line, counted = line + text.count(b"\n", counted, start), start
                    yield _record(text, start, line, found[1].decode(), stream.tell() / size)
            line, rest = line + text.count(b"\n", counted, end), text[end:]


def _record(text: bytes, start: int, line: int, type: str, share_read: float) -> HealthRecord:
    match = _RECORD.match(text, start)
    parts = match.groups(b"") if match else (b"", b"")
    own, inside = (part.decode(errors="replace") for part in parts)
    metadata = dict(_METADATA.findall(inside))
    return HealthRecord(line, type, _ATTRIBUTE.findall(own), metadata, share_read)


def _boundary(text: bytes) -> int:
    """Before the last record, which may go on in the next block. The rest never piles up."""
    last = text.rfind(b"<Record", -HEAD_BYTES)
    return last if last >= 0 else len(text) - len(CLOSING_TAG + b"\r\n")
