"""What people and the log are told about an error that nobody expected."""

import logging
import traceback

logger = logging.getLogger("cyclescope")

DISK_FULL = "The disk is full, so this could not be finished. Nothing already saved is lost. Make room and try again."
# DuckDB and Arrow pass on the system's words without its error number.
NO_ROOM = (
    "no space left on device",
    "quota exceeded",
    "file too large",
    "not enough space on the disk",
)


def is_disk_full(error: BaseException) -> bool:
    return any(words in str(error).lower() for words in NO_ROOM)


def explain_fault(doing: str, error: BaseException) -> str:
    """Logs where it failed but never the error's message, which may quote health data."""
    if is_disk_full(error):
        logger.error("%s failed: the disk is full", doing)
        return DISK_FULL
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("%s failed with %s\n%s", doing, type(error).__name__, frames)
    return "Something went wrong on the server. Its log says where."
