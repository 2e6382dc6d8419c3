"""The old name of core.importers.merging.staging."""

from core.importers.merging.staging import Staging

__all__ = ["Staging"]
