"""What people and the log are told about an error that nobody expected."""

import logging
import traceback
from collections.abc import Callable

import duckdb

logger = logging.getLogger("cyclescope")

DISK_FULL = (
    "The disk is full, so this could not be finished. Nothing already saved is lost. "
    "Make room and try again."
)
# DuckDB and Arrow pass on the system's words without its error number.
NO_ROOM = (
    "no space left on device",
    "quota exceeded",
    "file too large",
    "not enough space on the disk",
)
# DuckDB has no class of error for a block that fails its checksum or lies past the file's end.
BAD_BLOCK = ("Corrupt database file", "Could not read enough bytes from file")

# Any query can meet a damaged block, and DuckDB's error names no file. So each open store puts a
# function here that stops its writing and returns what to tell people.
damage_handlers: list[Callable[[], str]] = []


def is_disk_full(error: BaseException) -> bool:
    """Whether the error came of a disk with no room."""
    return any(words in str(error).lower() for words in NO_ROOM)


def is_bad_block(error: BaseException) -> bool:
    """Whether the error came of damage in a store's file."""
    if not isinstance(error, (duckdb.Error, OSError)):  # Arrow passes them on as OSError
        return False
    return any(words in str(error) for words in BAD_BLOCK)


def explain_fault(doing: str, error: BaseException) -> str:
    """Returns what to tell people of an error, and logs where it arose.

    The log never gets the error's message, which may quote health data.
    """
    if is_disk_full(error):
        logger.error("%s failed: the disk is full", doing)
        return DISK_FULL
    if is_bad_block(error) and damage_handlers:
        message = damage_handlers[-1]()
        logger.error("%s failed: %s", doing, message)
        return message
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("%s failed with %s\n%s", doing, type(error).__name__, frames)
    return "Something went wrong on the server. Its log says where."
