"""Work on a whole store: backups, erasure and the demo."""

from core.store.database import COMMAND_MEMORY_MB, SERVER_MEMORY_MB
from core.store.files import StoreHeld

__all__ = ["COMMAND_MEMORY_MB", "SERVER_MEMORY_MB", "StoreHeld"]
