"""Logs say where something failed, never with what: an error's message may quote health data."""

import logging
import traceback

logger = logging.getLogger("cyclescope")


def log_fault(doing: str, error: BaseException) -> None:
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("%s failed with %s\n%s", doing, type(error).__name__, frames)
