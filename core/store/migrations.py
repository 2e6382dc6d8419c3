"""The store's format: creating it, and bringing an older one up to date."""

import secrets
import shutil
from pathlib import Path

import duckdb

from core.store.damage import StoreFacts, examine, facts_of, read_facts
from core.store.files import CONFIG, Cursor, StoreFiles, publish

FORMATS = Path(__file__).parent / "formats"


def format_script(number: int) -> str:
    """The SQL that leads to a format from the one before: its folder's files, in order of name."""
    scripts = sorted((FORMATS / str(number)).glob("*.sql"))
    return "\n".join(script.read_text(encoding="utf-8") for script in scripts)


# A released format's SQL never changes. The first script here leads to format 2, and so on.
MIGRATIONS: list[str] = [format_script(2)]


def current_format() -> int:
    """Returns the format that this release writes."""
    return 1 + len(MIGRATIONS)


def prepare(files: StoreFiles) -> StoreFacts:
    """Leaves a sound store of the current format at the path, or raises a refusal.

    The schema changes in a draft that then replaces the store, since a kill amid such a change can
    ruin a DuckDB file.
    """
    facts = examine(files, current_format())
    if facts and facts.format == current_format():
        return facts
    draft = files.temp_dir / "draft.duckdb"
    if facts:
        read_facts(files, current_format(), read_whole=True)
        _back_up(files, draft, facts.format)
    with duckdb.connect(draft, config=CONFIG) as connection:
        if facts is None:
            _create(connection)
        for script in MIGRATIONS[facts.format - 1 if facts else 0 :]:
            connection.execute(script)
        connection.execute("INSERT OR REPLACE INTO meta VALUES ('format', ?)", [current_format()])
        connection.execute("CHECKPOINT")
        facts = facts_of(connection)
    publish(draft, files.path)
    return facts


def _create(connection: Cursor) -> None:
    connection.begin()
    connection.execute(format_script(1))
    connection.execute("INSERT INTO meta VALUES ('erasure_key', ?)", [secrets.token_hex(32)])
    connection.commit()


def _back_up(files: StoreFiles, draft: Path, found: int) -> None:
    """Leaves one copy among the backups and another as the draft."""
    with duckdb.connect(files.path, config=CONFIG) as connection:
        connection.execute("CHECKPOINT")
    publish(shutil.copyfile(files.path, draft), files.new_backup(f"format-{found}"))
    shutil.copyfile(files.path, draft)
