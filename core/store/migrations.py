"""The store's format: creating it, recognising it, and bringing an older one up to date."""

import secrets
import shutil
from pathlib import Path

import duckdb

from core.store.files import CONFIG, Cursor, StoreFiles, StoreHeld, publish
from core.types import Refusal

FORMATS = Path(__file__).parent / "formats"


def format_script(number: int) -> str:
    """The SQL that leads to a format from the one before: its folder's files, in order of name."""
    scripts = sorted((FORMATS / str(number)).glob("*.sql"))
    return "\n".join(script.read_text(encoding="utf-8") for script in scripts)


# A released format's SQL never changes. The first script here leads to format 2, and so on.
MIGRATIONS: list[str] = [format_script(2)]


def current_format() -> int:
    return 1 + len(MIGRATIONS)


def read_format(path: Path) -> int:
    """Only reads, so a file that is refused stays as it was."""
    try:
        with duckdb.connect(path, read_only=True, config=CONFIG) as connection:
            [(found,)] = connection.execute(
                "SELECT value::INTEGER FROM meta WHERE name = 'format'"
            ).fetchall()
    except (duckdb.Error, ValueError) as error:
        if "lock" in str(error).split():
            raise StoreHeld(path, None) from None
        raise Refusal(f"{path} is not a Cyclescope store, or cannot be read.") from None
    if found > current_format():
        raise Refusal(
            f"{path} was written by a newer release (format {found}; this one reads up to {current_format()}). "
            "Upgrade Cyclescope. The store was not changed."
        )
    return found


def prepare(files: StoreFiles) -> None:
    """The schema changes in a draft that then replaces the store: a kill amid a change can ruin a DuckDB file."""
    draft = files.temp_dir / "draft.duckdb"
    is_new = not files.path.exists() or files.path.stat().st_size == 0
    found = 1 if is_new else read_format(files.path)
    if is_new:
        files.drop_journals()
    elif found == current_format():
        return
    else:
        _back_up(files, draft, found)
    with duckdb.connect(draft, config=CONFIG) as connection:
        if is_new:
            _create(connection)
        for script in MIGRATIONS[found - 1 :]:
            connection.execute(script)
        connection.execute("INSERT OR REPLACE INTO meta VALUES ('format', ?)", [current_format()])
        connection.execute("CHECKPOINT")
    publish(draft, files.path)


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
