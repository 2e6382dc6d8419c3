"""An Apple Health export: temperatures, bleeding, mucus, sex and tests."""

import datetime as dt
import itertools
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

from core.cycles import runs
from core.entries import EntryKind
from core.importers import cells
from core.importers.clock import NEEDS_ZONE
from core.importers.files import File
from core.importers.formats.apple_records import HealthRecord, health_records, is_health_export
from core.importers.formats.declaration import Cells, Translated, chunked
from core.importers.options import Field, Question
from core.importers.tables import FoundTable
from core.settings import PERIOD_GAP_DAYS
from core.types import DAY, Source

FORMAT = "Apple Health"
ONE_OFFSET = "Apple Health writes every time with the offset of the day of export"
WITHOUT_ZONE = (
    f"{ONE_OFFSET}, so those of another season can be an hour off. "
    "Her time zone sets that right (--timezone)."
)
NEAR_MIDNIGHT = (
    f"{ONE_OFFSET}, and some entries are so near midnight that their dates depend on it. "
    "Give her time zone, such as Europe/Berlin (--timezone)."
)
MAX_PERIOD_DAYS = 31

FLOW = "MenstrualFlow"
TEMPERATURES = {
    "BasalBodyTemperature": Source.BASAL,
    "BodyTemperature": Source.BASAL,
    "AppleSleepingWristTemperature": Source.SKIN,
}
ENTRIES = {
    FLOW: EntryKind.MENSTRUATION,
    "IntermenstrualBleeding": EntryKind.SPOTTING,
    "SexualActivity": EntryKind.INTERCOURSE,
    "OvulationTestResult": EntryKind.LH_POSITIVE,
    "PregnancyTestResult": EntryKind.PREGNANCY_POSITIVE,
    "CervicalMucusQuality": EntryKind.MUCUS,
}
# The values, less their prefix, that are not the words of a plain table already.
WORDS = {
    "Unspecified": "yes",
    "None": "no",
    "Indeterminate": "no",
    "LuteinizingHormoneSurge": "positive",
    "EstrogenSurge": "high",
}
_PREFIX = re.compile(rf"^HKCategoryValue(?:{'|'.join(ENTRIES)}|VaginalBleeding)?")


class _FlowDay(NamedTuple):
    date: dt.date
    line: int
    is_start: bool | None  # None where the record does not say


def understand(file: File, zone: str | None) -> FoundTable | None:
    """How the file will be read, if it is an Apple Health export."""
    if not is_health_export(file):
        return None
    chunks = partial(chunked, partial(_rows, file, zone))
    return FoundTable(file.name, FORMAT, [Field.DATE, Field.TEMPERATURE, Field.KIND], chunks)


def _rows(file: File, zone: str | None) -> Iterator[Translated]:
    flow: list[_FlowDay] = []
    for record in health_records(file, [*TEMPERATURES, *ENTRIES]):
        try:
            if record.type in TEMPERATURES:
                yield record.line, _reading(record, zone), record.share_read
            elif record.type == FLOW and _word(record) in ("yes", "Light", "Medium", "Heavy"):
                flow += _flow_days(record, zone)
            else:
                date = _dates(record, zone)[0]
                entry: Cells = {Field.DATE: str(date), ENTRIES[record.type]: _word(record)}
                yield record.line, entry, record.share_read
        except (KeyError, ValueError, OverflowError):
            cause = f"the {record.type} record is incomplete, or has a date that cannot be read"
            yield record.line, cause, record.share_read
    yield from _bleeding(flow)


def _word(record: HealthRecord) -> str:
    if ENTRIES[record.type] in (EntryKind.SPOTTING, EntryKind.INTERCOURSE):
        return "yes"  # the record is the fact
    word = _PREFIX.sub("", dict(record.attributes)["value"])
    return WORDS.get(word, word)


def _flow_days(record: HealthRecord, zone: str | None) -> list[_FlowDay]:
    first, last = _dates(record, zone)
    days = (last - first).days + 1
    if days > MAX_PERIOD_DAYS:
        raise ValueError("It is longer than a period.")
    is_start = {"1": True, "0": False}.get(record.metadata.get("HKMenstrualCycleStart", ""))
    return [_FlowDay(first + day * DAY, record.line, is_start) for day in range(days)]


def _bleeding(flow: list[_FlowDay]) -> Iterator[Translated]:
    """Flow is spotting until a day that may start a cycle, where the export marks any starts."""
    marks_starts = any(day.is_start for day in flow)
    possible_starts = {day.date for day in flow if day.is_start is not False or not marks_starts}
    periods: set[dt.date] = set()
    for first, last in runs((day.date for day in flow), PERIOD_GAP_DAYS):
        dates = [first + day * DAY for day in range((last - first).days + 1)]
        periods.update(itertools.dropwhile(lambda date: date not in possible_starts, dates))
    for day in flow:
        word = "yes" if day.date in periods else "spotting"
        yield day.line, {Field.DATE: str(day.date), EntryKind.MENSTRUATION: word}, 1.0


def _dates(record: HealthRecord, zone: str | None) -> tuple[dt.date, dt.date]:
    """The first and the last date that an entry covers."""
    start, end = _times(record, zone)
    last = max(start, end - dt.timedelta(seconds=1))
    # Apps write a whole day from midnight to midnight, which another season moves by an hour.
    is_moved = start.time() == dt.time(23) or (last > start and f"{last:%H:%M}" == "00:59")
    if is_moved and not isinstance(start.tzinfo, ZoneInfo):
        raise Question(NEAR_MIDNIGHT, "timezone")
    return start.date(), last.date()


def _times(record: HealthRecord, zone: str | None) -> tuple[dt.datetime, dt.datetime]:
    """Its start and end, on her own clock if her zone or the record's is known."""
    if not zone and "HKTimeZone" in record.metadata:
        zone = cells.timezone(record.metadata["HKTimeZone"])
    # One version of iOS calls the end startDate too.
    texts = [text for name, text in record.attributes if name in ("startDate", "endDate")]
    times = [dt.datetime.strptime(text, "%Y-%m-%d %H:%M:%S %z") for text in texts]
    if zone:
        times = [time.astimezone(ZoneInfo(zone)) for time in times]
    elif not all(time.utcoffset() for time in times):
        raise Question(NEEDS_ZONE, "timezone")
    return min(times), max(times)


def _reading(record: HealthRecord, zone: str | None) -> Cells:
    values, source = dict(record.attributes), TEMPERATURES[record.type]
    moment, end = _times(record, zone)
    if source is Source.SKIN:  # a night belongs to its morning, even if she sleeps past noon
        moment = min(end, end.replace(hour=12, minute=0, second=0))
    return {
        Field.DATE: f"{moment:%Y-%m-%d %H:%M:%S}",
        Field.UTC_OFFSET: f"{moment:%z}",
        Field.TEMPERATURE: values["value"],
        Field.UNIT: values["unit"],
        Field.SOURCE: source,
        # That type is any thermometer reading, as often as not of a fever.
        Field.DISTURBED: str(record.type == "BodyTemperature"),
    }
