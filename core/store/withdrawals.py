"""What a restore must not undo: erasures, and rights taken from accounts and tokens.

They are rows in the store, and so in its backups. A file beside the store repeats them, for when
the store can no longer be read.
"""

import datetime as dt
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from enum import StrEnum

from pydantic import TypeAdapter, ValidationError

from core.store.files import Cursor, StoreFiles, publish


class WithdrawalKind(StrEnum):
    """What was withdrawn, with what its subject and value are. The values are stored."""

    ERASURE = "erasure"  # the keyed hash of a user's id
    DISABLED = "disabled"  # an account; "true", or "false" once it is enabled again
    ROLE = "role"  # an account; its new role
    PASSWORD = "password"  # an account; the hash of its new password
    TOKEN = "token"  # the name of a token that was revoked


@dataclass(frozen=True)
class Withdrawal:
    """The latest change of one kind to one subject."""

    kind: WithdrawalKind
    subject: str
    value: str
    made_at: dt.datetime  # UTC
    account: str  # who made it


# By the id of the store, since one path can hold different stores over time.
FILE_FORM = TypeAdapter(dict[str, list[Withdrawal]])


def stored_withdrawals(cursor: Cursor) -> list[Withdrawal]:
    """Returns the withdrawals in a store's own table."""
    query = "SELECT kind, subject, value, made_at, account FROM withdrawals"
    return [
        Withdrawal(WithdrawalKind(kind), *rest) for kind, *rest in cursor.execute(query).fetchall()
    ]


def save_withdrawal(cursor: Cursor, withdrawal: Withdrawal) -> None:
    """Stores a withdrawal in place of any earlier one of its kind and subject."""
    cursor.execute(
        "DELETE FROM withdrawals WHERE kind = ? AND subject = ?",
        [withdrawal.kind, withdrawal.subject],
    )
    cursor.execute("INSERT INTO withdrawals VALUES (?, ?, ?, ?, ?)", astuple(withdrawal))


def latest(withdrawals: Iterable[Withdrawal]) -> list[Withdrawal]:
    """Returns the latest withdrawal of each kind and subject."""
    in_order = sorted(withdrawals, key=lambda each: (each.made_at, each.kind, each.subject))
    return list({(each.kind, each.subject): each for each in in_order}.values())


def lacking(held: list[Withdrawal], known: list[Withdrawal]) -> list[Withdrawal]:
    """Returns those of `known` that a store which holds `held` has not seen or overtaken."""
    seen = set(held)
    return [each for each in latest([*held, *known]) if each not in seen]


def withdrawals_beside(files: StoreFiles) -> dict[str, list[Withdrawal]]:
    """Reads the file beside a store. One that is missing or unreadable knows of no store."""
    try:
        return FILE_FORM.validate_json(files.withdrawals.read_bytes())
    except (FileNotFoundError, ValidationError):
        return {}


def keep_beside(files: StoreFiles, store_id: str, withdrawals: list[Withdrawal]) -> None:
    """Adds a store's withdrawals to the file beside it."""
    before = withdrawals_beside(files)
    after = before | {store_id: latest([*before.get(store_id, []), *withdrawals])}
    if store_id not in before or set(after[store_id]) != set(before[store_id]):
        draft = files.temp_dir / "withdrawals"
        draft.write_bytes(FILE_FORM.dump_json(after, indent=1))
        publish(draft, files.withdrawals)
