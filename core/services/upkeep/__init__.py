"""Work on a whole store: backups, erasure and the demo."""

from pathlib import Path

from core.store.database import COMMAND_MEMORY_MB, SERVER_MEMORY_MB
from core.store.files import StoreFiles, StoreHeld

__all__ = ["COMMAND_MEMORY_MB", "SERVER_MEMORY_MB", "StoreHeld", "store_exists"]


def store_exists(path: Path) -> bool:
    """Whether there is a store at `path`, or what is left of one."""
    return path.is_dir() or StoreFiles(path.resolve()).holds_anything()
