"""Time zones. All times here are seconds since 1970."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.importers.options import Question
from core.importers.tables import NO_OFFSET

# Between them, these turn their clocks back at the hours when nearly everyone who does so does.
USUAL_ZONES = (
    *("Europe/London", "Europe/Berlin", "Europe/Helsinki", "Asia/Jerusalem"),
    *("America/New_York", "America/Santiago", "Australia/Sydney", "Pacific/Auckland"),
)
STEP_SECONDS = 1800  # clocks change on the hour or the half hour
NEEDS_ZONE = (
    "The times are in UTC, and nights are counted on the user's own clock. "
    "Give her time zone, such as Europe/Berlin (--timezone)."
)


def wall_clock(
    written: np.ndarray, offset: np.ndarray, user: np.ndarray, zones: Sequence[str | None]
) -> tuple[np.ndarray, np.ndarray]:
    """Times that were written with an offset, moved to each user's zone, and their offsets."""
    stated = offset != NO_OFFSET
    at, offset = written.copy(), offset.copy()
    for zone in set(zones):
        rows = stated & np.array([hers == zone for hers in zones])[user]
        if zone is None:
            has_rows = np.bincount(user[rows]) > 0
            has_only_utc = np.bincount(user[rows], offset[rows] != 0) == 0
            if (has_rows & has_only_utc).any():
                raise Question(NEEDS_ZONE, "timezone")
            continue
        instant = written[rows] - offset[rows].astype(np.int64) * 60
        at[rows] = (
            pc.local_timestamp(pa.array(instant, pa.timestamp("s", zone)))
            .cast(pa.int64())
            .to_numpy()
        )
        offset[rows] = (at[rows] - instant) // 60
    return at, offset


def lived_twice(at: np.ndarray, zone: str | None) -> np.ndarray:
    """Which wall-clock times fall in the repeated autumn hour of this zone, or of a usual one."""
    if not len(at):
        return np.zeros(0, bool)
    first, last = np.array([at.min(), at.max()], np.int64).astype("M8[s]").astype("M8[Y]")
    zones = [zone] if zone else USUAL_ZONES
    repeated = [
        _repeated_steps(each, year) for each in zones for year in np.arange(first, last + 1)
    ]
    return np.isin(at // STEP_SECONDS, np.concatenate(repeated), kind="table")


@cache
def _repeated_steps(zone: str, year: np.datetime64) -> np.ndarray:
    times = np.arange(year, year + 1, np.timedelta64(STEP_SECONDS, "s"))
    first, second = (
        pc.assume_timezone(times, zone, ambiguous=which, nonexistent="latest")
        for which in ("earliest", "latest")
    )
    return (
        times[pc.not_equal(first, second).to_numpy(zero_copy_only=False)].astype(np.int64)
        // STEP_SECONDS
    )
