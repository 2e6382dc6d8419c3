"""Saved mappings, which say how to read the tables that have certain headings."""

import json
from dataclasses import asdict, replace

from core.importers.options import FIELDS, SavedMapping
from core.importers.report import ImportReport
from core.store.database import Store
from core.types import Refusal

COLUMNS = "column_mappings"  # by name, the heading of each field
DETAILS = "mapping_details"  # by name, the rest; format 1 has none
MAX_NAME_CHARACTERS = 60


def saved_mappings(store: Store) -> list[SavedMapping]:
    """All saved mappings, the oldest first."""
    details = json.loads(store.setting(DETAILS) or "{}")
    return [
        SavedMapping(
            name,
            {FIELDS[field]: heading for field, heading in columns.items()},
            **details.get(name, {}),
        )
        for name, columns in json.loads(store.setting(COLUMNS) or "{}").items()
    ]


def mapping_from(name: str, report: ImportReport) -> SavedMapping:
    """The mapping by which an import reads its mapped table, or else its last, under a name."""
    if not name.strip() or len(name) > MAX_NAME_CHARACTERS or not name.isprintable():
        raise Refusal(f"A mapping's name has 1 to {MAX_NAME_CHARACTERS} printable characters.")
    mappings = [table.mapping for table in report.files if table.mapping]
    if not mappings:
        raise Refusal("These files have no columns to map, so there is no mapping to save.")
    fullest = max(reversed(mappings), key=lambda each: sum(map(bool, each.columns.values())))
    return replace(fullest, name=name.strip())


def save_mapping(store: Store, mapping: SavedMapping) -> None:
    """From now on it applies to every table with its headings. It replaces one of its name."""
    with store.write():
        others = [each for each in saved_mappings(store) if each.name != mapping.name]
        _keep(store, [*others, mapping])


def forget_mapping(store: Store, name: str) -> None:
    """Deletes the mapping of this name, if there is one."""
    with store.write():
        _keep(store, [each for each in saved_mappings(store) if each.name != name])


def _keep(store: Store, mappings: list[SavedMapping]) -> None:
    details = {each.name: asdict(each) for each in mappings}
    columns = {name: each.pop("columns") for name, each in details.items()}
    for each in details.values():
        del each["name"]
    store.set_setting(COLUMNS, json.dumps(columns))
    store.set_setting(DETAILS, json.dumps(details))
