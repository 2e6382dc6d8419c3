"""Looking a store over before it is opened. All of this only reads, so damage stays as it is."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import duckdb

from core.errors import is_bad_block, logger
from core.store.commits import CommitCount, Condition
from core.store.files import CONFIG, Cursor, StoreFiles, StoreHeld, quoted
from core.store.withdrawals import Withdrawal, lacking, stored_withdrawals, withdrawals_beside
from core.types import Refusal

# A store up to this size is read whole at every start, which takes well under a second. In a
# larger one, a bad block is met by the query that needs it, by `check` and by every backup.
READ_WHOLE_BYTES = 32 * 2**20
STORE_ID_DIGITS = 16


class DamagedStore(Refusal):
    """A store that must not be used as it is. The message names the file and the way out."""

    def __init__(self, files: StoreFiles, finding: str, first_way_out: str = "") -> None:
        self.finding = finding
        backups = files.sound_backups()
        backup = f'"{backups[0]}"' if backups else "BACKUP"
        restore = (
            "To go back to a backup, stop any server on this store and run this. If you keep a "
            "newer backup elsewhere, name that one:\n"
            f'  cyclescope restore {backup} --replace --store "{files.path}"'
        )
        lines = [f"{finding} It has been left as it is.", first_way_out, restore]
        super().__init__("\n".join(filter(None, lines)))


class LostCommits(DamagedStore):
    """A store whose own file is sound, but whose latest work is gone."""

    def __init__(self, files: StoreFiles, finding: str) -> None:
        recover = (
            "If you have the missing files whole, put them back. To go on with what is left:\n"
            f'  cyclescope recover --store "{files.path}"'
        )
        super().__init__(files, finding, recover)


def bad_block(files: StoreFiles) -> DamagedStore:
    """Returns the refusal for a store's file that DuckDB cannot read."""
    finding = f"The store {files.path} is damaged: part of it is missing or unreadable."
    return DamagedStore(files, finding)


@dataclass(frozen=True)
class StoreFacts:
    """What a store says of itself."""

    format: int
    store_id: str  # the same in all its copies and backups
    commits: int
    withdrawals: list[Withdrawal]


def facts_of(cursor: Cursor) -> StoreFacts:
    """Reads the facts of a store of any format."""
    meta = dict(
        cursor.execute(
            "SELECT name, value FROM meta WHERE name IN ('format', 'erasure_key')"
        ).fetchall()
    )
    number = int(meta["format"])
    store_id = hashlib.sha256(meta["erasure_key"].encode()).hexdigest()[:STORE_ID_DIGITS]
    if number == 1:
        return StoreFacts(number, store_id, 0, [])
    [(commits,)] = cursor.execute("SELECT coalesce(max(number), 0) FROM commits").fetchall()
    return StoreFacts(number, store_id, commits, stored_withdrawals(cursor))


def examine(files: StoreFiles, newest_format: int, read_whole: bool = False) -> StoreFacts | None:
    """Returns a sound store's facts, None where there is no store, or raises a refusal."""
    if not files.path.exists():
        if journals := files.journals():
            finding = f"The store {files.path} is missing, but its journal {journals[0]} is there."
            way_out = "Put the store back. To start a new one, move the journal away."
            raise DamagedStore(files, finding, way_out)
        return None
    size_bytes = files.path.stat().st_size
    if size_bytes == 0:
        finding = f"The store {files.path} is damaged: the file is empty."
        way_out = "" if files.journals() else "If it never held anything, delete it."
        raise DamagedStore(files, finding, way_out)
    count = CommitCount.read(files.commits)
    was_damaged = count is not None and count.condition is Condition.DAMAGED
    read_whole = read_whole or was_damaged or size_bytes <= READ_WHOLE_BYTES
    facts = read_facts(files, newest_format, read_whole)
    if count and count.store_id == facts.store_id and facts.commits < count.commits:
        _judge_shortfall(files, facts, count)
    return facts


def read_facts(files: StoreFiles, newest_format: int, read_whole: bool = False) -> StoreFacts:
    """Opens a store read-only for its facts, and names what keeps it from being read."""
    files.path.open("rb").close()  # a file that we may not read is not a damaged one
    config = CONFIG | {"temp_directory": ""}
    try:
        with duckdb.connect(files.path, read_only=True, config=config) as connection:
            _refuse_newer(connection, files.path, newest_format)
            if read_whole:
                _read_every_block(connection)
            return facts_of(connection)
    except duckdb.OutOfMemoryException:
        raise
    except (duckdb.Error, ValueError, KeyError) as error:
        raise _diagnosis(files, error) from None


def _refuse_newer(cursor: Cursor, path: Path, newest_format: int) -> None:
    query = "SELECT value::INTEGER FROM meta WHERE name = 'format'"
    [(found,)] = cursor.execute(query).fetchall()
    if found > newest_format:
        raise Refusal(
            f"{path} was written by a newer release (format {found}; this one reads up to "
            f"{newest_format}). Upgrade Cyclescope. The store was not changed."
        )


def _read_every_block(cursor: Cursor) -> None:
    """DuckDB tests a block's checksum when it loads it."""
    for (table,) in cursor.execute("SELECT table_name FROM duckdb_tables()").fetchall():
        cursor.execute(f"SELECT bit_xor(hash(COLUMNS(*))) FROM {quoted(table)}").fetchall()


def _diagnosis(files: StoreFiles, error: Exception) -> Refusal:
    words = str(error).split()
    if "lock" in words:
        return StoreHeld(files.path, None)
    if is_bad_block(error):
        return bad_block(files)
    if "WAL" in words:
        return LostCommits(
            files, f"The journal {files.journal} is damaged, or is not this store's."
        )
    if files.commits.exists() or files.journals():  # so it has been a store
        return bad_block(files)
    return Refusal(
        f"{files.path} is not a Cyclescope store, or is too damaged to tell. If it was one:\n"
        f'  cyclescope restore BACKUP --replace --store "{files.path}"'
    )


def _judge_shortfall(files: StoreFiles, facts: StoreFacts, count: CommitCount) -> None:
    """Refuses a store with fewer commits than were acknowledged, unless someone meant it."""
    gone = f"{count.commits - facts.commits:,} of the changes that were saved"
    if count.condition is Condition.OPEN:
        state = "is cut short or damaged" if files.journal.exists() else "is missing"
        raise LostCommits(files, f"The journal {files.journal} {state}: the store lacks {gone}.")
    # It had no journal to lose, so an older copy has been put in its place.
    older = f"{files.path} is an older copy of the store that was here, and lacks {gone}."
    if lacking(facts.withdrawals, withdrawals_beside(files).get(facts.store_id, [])):
        raise LostCommits(files, f"{older} Erasures or changes to accounts are among them.")
    logger.warning(older)
