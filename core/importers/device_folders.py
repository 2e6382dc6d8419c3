"""Which tables to read where a folder or zip is a device's whole export.

Such an export has many tables that say "temperature" of other things. A patient may have put
a table of her own among them.
"""

from pathlib import Path

from core.entries import EntryKind
from core.importers import cells
from core.importers.files import File
from core.importers.formats import apple_health, clue, fitbit, oura, whoop
from core.importers.options import Field
from core.importers.plain import table as plain
from core.importers.plain.columns import can_read
from core.importers.tables import FoundTable, Precedence
from core.types import Source

WHOLE_EXPORTS = {apple_health.FORMAT, oura.NAME, fitbit.NAME, whoop.NAME, clue.NAME}
PERIOD_FIELDS = {EntryKind.MENSTRUATION, Field.KIND, Field.CYCLE_DAY, Field.CYCLE_START}
BODY_TEMPERATURES = ((35.5, 39), (96, 102))  # °C and °F
# Fitbit's and Whoop's own tables name their device or their cycle in a column.
DEVICE_HEADINGS = {"data source", "sensor_type", "cycle timezone"}


def why_left_aside(found: list[tuple[File, FoundTable]]) -> list[str]:
    """For each table, why it is not read, or nothing if it is."""
    exports: set[Path | None] = {
        file.inside for file, table in found if file.inside and table.format in WHOLE_EXPORTS
    }
    with_nights = {
        table.format
        for _, table in found
        if table.source and table.precedence < Precedence.LAST_RESORT
    }
    reasons = []
    for file, table in found:
        if table.precedence is Precedence.LAST_RESORT and table.format in with_nights:
            reasons.append("The device's nightly values are read instead.")
        elif file.inside in exports and table.format == plain.FORMAT and not _is_her_own(table):
            reasons.append("It is another part of a device's export.")
        else:
            reasons.append("")
    return reasons


def _is_her_own(table: FoundTable) -> bool:
    if table.columns.get(Field.USER) == Field.USER or any(table.chosen_fields):
        return True
    if not table.top or DEVICE_HEADINGS & set(map(str.lower, table.top.header)):
        return False
    if PERIOD_FIELDS & set(table.fields):
        return True
    if Field.TEMPERATURE not in table.columns or table.source in (Source.SKIN, Source.DEVIATION):
        return False
    position = list(table.top.header).index(table.columns[Field.TEMPERATURE])
    texts = [row[position] for row in table.top.sample if position < len(row)]
    values = [cells.temperature(text)[0] for text in texts if can_read(cells.temperature, text)]
    bodily = [each for each in values for low, high in BODY_TEMPERATURES if low <= each <= high]
    return len(bodily) * 2 > len(values)
