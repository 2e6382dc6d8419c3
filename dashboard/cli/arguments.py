"""Options and target files that several commands share."""

from pathlib import Path
from urllib.parse import urlencode

from core.paths import default_store
from core.types import Refusal

CURL = 'curl --fail-with-body -H "Authorization: Bearer $TOKEN"'


def query_of(values: dict) -> str:
    """Returns the query of an API call that takes these values, less those left unset."""
    is_set = {name: value is not None and value is not False for name, value in values.items()}
    query = urlencode({name: values[name] for name in values if is_set[name]}, doseq=True)
    return f"?{query}" if query else ""


def pairs_of(texts: list[str] | None, option: str, names: list) -> dict:
    """Reads a repeated option of the form NAME=VALUE, whose names come from `names`."""
    pairs = [text.partition("=") for text in texts or []]
    if not all(name in names and sign for name, sign, _ in pairs):
        raise Refusal(f"Write {option} NAME=VALUE, where NAME is one of {', '.join(names)}.")
    return {names[names.index(name)]: value for name, _, value in pairs}


def check_target(target: Path, store: Path | None, *inputs: Path) -> None:
    """Refuses a file that a table cannot or must not be written to."""
    store = (store or default_store()).resolve()
    in_use = [store, Path(f"{store}.commits"), Path(f"{store}.withdrawals"), *inputs]
    if target.resolve() in [path.resolve() for path in in_use]:
        raise Refusal(
            f"Writing to {target} would overwrite the store or a file that is being imported."
        )
    if target.suffix.lower() in (".duckdb", ".wal", ".xlsx", ".xls"):
        raise Refusal(f"Cannot write {target}: give it a name that ends in .csv or .parquet.")
    if target.is_dir() or not target.parent.is_dir():
        raise Refusal(f"Cannot write {target}: it must be a file in a folder that exists.")
