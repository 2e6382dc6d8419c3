"""One user's imported entries against her stored ones: new, repeated, or a newer version.

A date has one entry of each kind, and one medication for each drug. The rest is its value.
"""

import numpy as np

from core.importers.merging.rows import (
    Held,
    Merged,
    check_agreement,
    entry_keys,
    report_pairs,
    time_of,
)
from core.importers.report import ImportReport, RowOutcome
from core.importers.tables import KINDS
from core.types import DAY, User


def merge_entries(
    rows: np.ndarray, held: Held, user: User, overrule: bool, report: ImportReport
) -> Merged:
    """Sorts out her rows, and accounts for each in the report."""
    rows, keys = _without_doubles(rows, report)
    if not (len(held.rows) or len(held.versioned_keys)):
        report.count("entries", RowOutcome.NEW, len(rows))
        return Merged(rows, keys[:0], rows[:0], keys[:0])
    stored_keys = entry_keys(held.rows)
    _, places, stored_places = np.intersect1d(keys, stored_keys, return_indices=True)
    is_new, is_version = np.ones(len(rows), bool), np.isin(keys, held.versioned_keys)
    is_new[places] = False
    report.count("entries", RowOutcome.NEW, len(rows) - len(places))
    if len(places):
        again, before = rows[places], held.rows[stored_places]
        differs = _differ(again, before)
        is_version[places] |= differs
        report.count("entries", RowOutcome.KNOWN, np.count_nonzero(~differs))
        if differs.any():
            if not overrule:
                check_agreement(report, "entries", user.user_id, again["file"], differs)
            pairs = again[differs], before[differs]
            report_pairs(report, "entries", RowOutcome.CHANGED, pairs, _change)
    versions = rows[is_version]
    twins = np.zeros(len(versions), np.int64)
    return Merged(rows[is_new & ~is_version], keys[~is_new & ~is_version], versions, twins)


def _without_doubles(rows: np.ndarray, report: ImportReport) -> tuple[np.ndarray, np.ndarray]:
    """The rows in order of key, and their keys. Of several with one key, the highest counts.

    That is how a day is charted: by its most fertile mucus, and by its leading follicle.
    """
    keys = entry_keys(rows)
    if (keys[1:] > keys[:-1]).all():
        return rows, keys
    order = np.lexsort((rows["days"], rows["word"], np.nan_to_num(rows["amount"]), -keys))[::-1]
    rows = rows[order]
    keys, firsts, which = np.unique(keys[order], return_index=True, return_inverse=True)
    kept = rows[firsts[which]]
    differs = _differ(rows, kept)
    report.count("entries", RowOutcome.KNOWN, len(rows) - len(keys) - np.count_nonzero(differs))
    pairs = rows[differs], kept[differs]
    report_pairs(report, "entries", RowOutcome.CONFLICTING, pairs, _conflict)
    return rows[firsts], keys


def _differ(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    same_amount = np.isclose(rows["amount"], others["amount"], equal_nan=True)
    return ~same_amount | (rows["word"] != others["word"]) | (rows["days"] != others["days"])


def _conflict(row: np.void, kept: np.void) -> str:
    return f"{_described(row)}, but this import also has {_value(kept)}, which is kept"


def _change(row: np.void, replaced: np.void) -> str:
    return f"{_described(row)} replaces {_value(replaced)}"


def _described(entry: np.void) -> str:
    return f"{KINDS[entry['kind']]} on {time_of(entry).date()}: {_value(entry)}"


def _value(entry: np.void) -> str:
    traits = KINDS[entry["kind"]].traits
    parts = []
    if entry["word"]:
        parts.append(traits.words[entry["word"] - 1])
    if traits.quantity and not np.isnan(entry["amount"]):
        parts.append(f"{entry['amount']:g} {traits.quantity.unit}")
    if entry["days"]:
        parts.append(f"until {time_of(entry).date() + (int(entry['days']) - 1) * DAY}")
    return " ".join(parts) or "no value"
