"""An Apple Health export, streamed. Some versions of iOS write XML that no parser accepts, so it is scanned."""

import datetime as dt
import re
from collections.abc import Iterator
from functools import partial
from zoneinfo import ZoneInfo

from core.entries import EntryKind
from core.importers import cells
from core.importers.clock import NEEDS_ZONE
from core.importers.files import File
from core.importers.formats.named import Cells, Translated, chunked
from core.importers.options import Field, Question
from core.importers.tables import Understood
from core.types import DAY, Refusal, Source

FORMAT = "Apple Health"
WITHOUT_ZONE = (
    "Apple Health writes every time with the offset of the day of export, so those of another season can be an hour "
    "off. Her time zone sets that right (--timezone). If they are stored already, take that import back first."
)
HEAD_BYTES = 1 << 16
BLOCK_BYTES = 8 << 20
MAX_PERIOD_DAYS = 31

TEMPERATURES = {
    "BasalBodyTemperature": Source.BASAL,
    "BodyTemperature": Source.BASAL,
    "AppleSleepingWristTemperature": Source.SKIN,
}
# For each type of record: what it is when its value is one of the first words, and not when one of the second.
EVENTS = {
    "MenstrualFlow": (
        EntryKind.MENSTRUATION,
        ("Unspecified", "Light", "Medium", "Heavy"),
        ("None",),
    ),
    "IntermenstrualBleeding": (EntryKind.SPOTTING, ("",), ()),
    "SexualActivity": (EntryKind.INTERCOURSE, ("",), ()),
    "OvulationTestResult": (
        EntryKind.LH_POSITIVE,
        ("LuteinizingHormoneSurge", "Positive"),
        ("EstrogenSurge", "Negative", "Indeterminate"),
    ),
    "PregnancyTestResult": (
        EntryKind.PREGNANCY_POSITIVE,
        ("Positive",),
        ("Negative", "Indeterminate"),
    ),
}
FIELDS = (
    Field.TIMESTAMP,
    Field.UTC_OFFSET,
    Field.TEMPERATURE,
    Field.UNIT,
    Field.SOURCE,
    Field.DISTURBED,
    Field.KIND,
)

_TYPE = re.compile(rf"TypeIdentifier({'|'.join([*TEMPERATURES, *EVENTS])})\"".encode())
_RECORD = re.compile(rb'<Record((?:\s+\w+="[^"]*")*)\s*(?:/>|>(.*?)</Record>)', re.DOTALL)
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
_ZONE = re.compile(rb'key="HKTimeZone"\s+value="([^"]*)"')


def understand(file: File, zone: str | None) -> Understood | None:
    if b"<HealthData" not in file.head(HEAD_BYTES):
        return None
    return Understood(
        file.name, FORMAT, FIELDS, partial(chunked, partial(_rows, file, zone), FIELDS)
    )


def _rows(file: File, zone: str | None) -> Iterator[Translated]:
    for line, kind, record, share in _records(file):
        try:
            yield from ((line, row, share) for row in _translate(kind, record, zone))
        except (KeyError, ValueError, OverflowError):
            yield (
                line,
                f"the {kind} record is incomplete, or has a value or a date that is not known",
                share,
            )


def _records(file: File) -> Iterator[tuple[int, str, re.Match[bytes] | None, float]]:
    line, rest, size = 1, b"", file.path.stat().st_size
    with file.path.open("rb") as stream:
        while rest or stream.tell() < size:
            text = rest + stream.read(BLOCK_BYTES)
            is_last = stream.tell() == size
            if is_last and b"</HealthData>" not in text:
                raise Refusal("The export is cut short. Export it from the phone again.")
            end = len(text) if is_last else _boundary(text)
            counted = 0
            for found in _TYPE.finditer(text, 0, end):
                start = max(text.rfind(b"<", 0, found.start()), 0)
                if text.startswith(b"<Record", start):
                    line, counted = line + text.count(b"\n", counted, start), start
                    yield line, found[1].decode(), _RECORD.match(text, start), stream.tell() / size
            line, rest = line + text.count(b"\n", counted, end), text[end:]


def _boundary(text: bytes) -> int:
    """Before the last record, which may go on in the next block, but never so early that the rest piles up."""
    last = text.rfind(b"<Record", -HEAD_BYTES)
    return last if last >= 0 else len(text) - len("</HealthData>\r\n")


def _translate(kind: str, record: re.Match[bytes] | None, zone: str | None) -> list[Cells]:
    if not record:
        raise ValueError
    pairs = _ATTRIBUTE.findall(record[1].decode(errors="replace"))
    values = dict(pairs)
    if own_zone := _ZONE.search(record[2] or b""):
        zone = zone or cells.timezone(own_zone[1].decode())
    # One version of iOS calls the end startDate too.
    times = [_local(text, zone) for name, text in pairs if name in ("startDate", "endDate")]
    start, end = min(times), max(times)
    if kind in TEMPERATURES:
        return [_reading(kind, values, start, end)]
    entry, yes, no = EVENTS[kind]
    if values.get("value", "").endswith(no):
        return []
    last = max(start, end - dt.timedelta(seconds=1)) if entry == EntryKind.MENSTRUATION else start
    days = (last.date() - start.date()).days + 1
    if not values.get("value", "").endswith(yes) or days > MAX_PERIOD_DAYS:
        raise ValueError
    return [
        {Field.TIMESTAMP: str(start.date() + day * DAY), Field.KIND: entry} for day in range(days)
    ]


def _local(text: str, zone: str | None) -> dt.datetime:
    """The written offset is the phone's on the day of the export, whatever the season of the record."""
    moment = dt.datetime.strptime(text, "%Y-%m-%d %H:%M:%S %z")
    if not zone and not moment.utcoffset():
        raise Question(NEEDS_ZONE, "timezone")
    return moment.astimezone(ZoneInfo(zone)) if zone else moment


def _reading(kind: str, values: dict[str, str], start: dt.datetime, end: dt.datetime) -> Cells:
    # A night's value belongs to the morning on which it ends, even if she sleeps past noon.
    moment = (
        min(end, end.replace(hour=12, minute=0, second=0))
        if TEMPERATURES[kind] == Source.SKIN
        else start
    )
    return {
        Field.TIMESTAMP: f"{moment:%Y-%m-%d %H:%M:%S}",
        Field.UTC_OFFSET: f"{moment:%z}",
        Field.TEMPERATURE: values["value"],
        Field.UNIT: values["unit"],
        Field.SOURCE: TEMPERATURES[kind],
        Field.DISTURBED: str(
            kind == "BodyTemperature"
        ),  # any thermometer reading, as often as not of a fever
    }
