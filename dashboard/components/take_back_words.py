"""What taking an import back does, in the same words on the page and on the command line."""

from core.services.imports.taking_back import Effects, RowEffects
from dashboard.components.review_words import deed
from dashboard.components.wording import count, days, moment

NAMED = 5  # users or later imports in one sentence
LISTED_DECISIONS = 50


def effect_sentences(effects: Effects) -> list[str]:
    """A sentence for each thing that changes, and one on the later imports that are touched."""
    sentences = [
        *_rows(effects.readings, "reading", "readings"),
        *_rows(effects.entries, "entry", "entries"),
    ]
    if effects.labels:
        sentences.append(f"Removes {count(effects.labels, 'label')}.")
    if effects.with_other_details:
        sentences.append(f"Puts back the earlier details of {_some(effects.with_other_details)}.")
    if moved := effects.with_moved_readings:
        sentences.append(f"Moves readings of {_some(moved)} to the clock that they had without it.")
    if restored := effects.with_restored_bleeding:
        sentences.append(f"Bleeding that it lacks no longer counts as deleted ({_some(restored)}).")
    if effects.gone:
        sentences.append(f"Removes {_some(effects.gone)}, whom no other import holds.")
    sentences = sentences or ["Changes nothing that counts now."]
    if effects.later_imports:
        later = [
            f"import {number} ({count(rows, 'row')})"
            for number, rows in effects.later_imports.items()
        ]
        sentences.append(f"Rows that came again stay, as they are in {_some(later)}.")
    return sentences


def title(effects: Effects) -> str:
    """The question that names the import and its users."""
    whose = effects.users[0] if len(effects.users) == 1 else count(len(effects.users), "user")
    return f"Take back import {effects.import_id}, of {whose}?"


def decision_count(effects: Effects) -> str:
    """Such as "2 decisions"."""
    return count(sum(map(len, effects.decisions.values())), "decision")


def decision_lines(effects: Effects) -> list[str]:
    """A line for each of the first decisions that rested on the import."""
    lines = [
        f"{user_id}: {deed(decision)} ({decision.account}, {moment(decision.made_at)})"
        for user_id, decisions in effects.decisions.items()
        for decision in decisions
    ]
    more = len(lines) - LISTED_DECISIONS
    return [*lines[:LISTED_DECISIONS], f"and {more:,} more"] if more > 0 else lines


def _rows(rows: RowEffects, noun: str, plural: str) -> list[str]:
    if not (rows.first_date and rows.last_date):
        return []
    parts = []
    if rows.removed:
        parts.append(f"removes {count(rows.removed, noun, plural)}")
    if rows.restored:
        parts.append(f"puts back the earlier version of {count(rows.restored, noun, plural)}")
    return [f"{' and '.join(parts).capitalize()} ({days(rows.first_date, rows.last_date)})."]


def _some(names: list[str]) -> str:
    more = len(names) - NAMED
    return ", ".join(names[:NAMED]) + (f" and {more:,} more" if more > 0 else "")
