"""What the pages, the command line and the API do: each joins the store to the pure domain."""

from core.store.database import Store

__all__ = ["Store"]
