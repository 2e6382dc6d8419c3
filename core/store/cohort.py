"""The whole store in numbers. Each count of cycles agrees with the filter that opens them."""

from collections import Counter
from dataclasses import dataclass

from core.review.funnel import FunnelLimits
from core.store.database import Cursor, Store
from core.store.limits import funnel_limits
from core.store.queue import MEASURES
from core.store.records import snapshot

DENSITY_BINS = 20
DENSITY_STEPS = 10_000  # densities have four decimals
# Binned as integers, so that none falls on the wrong side of an edge.
DENSITY_BIN = f"""least(
    (density * {DENSITY_STEPS})::INTEGER // {DENSITY_STEPS // DENSITY_BINS}, {DENSITY_BINS - 1}
)"""

USABLE = "cycles WHERE unusable IS NULL"
IN_FORCE = """(
    FROM decisions SEMI JOIN users USING (user_key)
    WHERE id NOT IN (SELECT undoes FROM decisions WHERE undoes IS NOT NULL)
)"""
ACCEPTED_SINGLY = f"{IN_FORCE} WHERE action != 'dismiss' AND NOT automatic"
# For each day that a reviewer set and that still stands, how far it lies from the estimate.
MOVES = f"""(
    SELECT new_date - estimated_date AS days FROM {IN_FORCE} JOIN cycles USING (user_key)
    WHERE action = 'set_ovulation' AND ovulation_by = 'reviewer' AND new_date = ovulation_date
    QUALIFY id = max(id) OVER (PARTITION BY user_key, cycle_start)
)"""
OPEN_SUGGESTIONS = """(
    SELECT unnest(list_distinct(split(suggested, ';'))) AS kind FROM cycles WHERE suggested != ''
)"""
TOTALS = f"""SELECT
    (SELECT count(*) FROM users),
    (SELECT count(*) FROM readings),
    (SELECT avg(density) FROM {USABLE}),
    (SELECT count(ovulation_date) FROM cycles WHERE ovulation_by = 'confirmed')"""


@dataclass(frozen=True)
class Cohort:
    """The store's figures. Each Counter gives how many there are of each value."""

    users: int
    readings: int
    limits: FunnelLimits
    funnel: Counter[str]  # all cycles, by why they are unusable, or 'usable'
    statuses: Counter[str]
    # Of usable cycles:
    cycles_per_user: Counter[int]
    measures: dict[str, Counter[int]]  # by CycleFilter's name for each; density in DENSITY_BINS
    mean_density: float | None
    # By kind of suggestion:
    accepted: Counter[str]  # by a person
    automatic: Counter[str]  # accepted in bulk
    dismissed: Counter[str]
    waiting: Counter[str]  # cycles with an open one
    # The estimated day of ovulation:
    confirmed: int
    moved_days: Counter[int]


def cohort(store: Store) -> Cohort:
    """Counts the whole store, as of one moment."""
    per_user = f"(SELECT count(*) AS cycles FROM {USABLE} GROUP BY user_key)"
    measures = MEASURES | {"density": DENSITY_BIN}
    with snapshot(store) as cursor:
        [(users, readings, mean_density, confirmed)] = cursor.execute(TOTALS).fetchall()
        return Cohort(
            users,
            readings,
            limits=funnel_limits(cursor),
            funnel=_tally(cursor, "coalesce(unusable, 'usable')", "cycles"),
            statuses=_tally(cursor, "status", "cycles"),
            cycles_per_user=_tally(cursor, "cycles", per_user),
            measures={name: _tally(cursor, sql, USABLE) for name, sql in measures.items()},
            mean_density=mean_density,
            accepted=_tally(cursor, "suggestion", ACCEPTED_SINGLY),
            automatic=_tally(cursor, "suggestion", f"{IN_FORCE} WHERE automatic"),
            dismissed=_tally(cursor, "suggestion", f"{IN_FORCE} WHERE action = 'dismiss'"),
            waiting=_tally(cursor, "kind", OPEN_SUGGESTIONS),
            confirmed=confirmed,
            moved_days=_tally(cursor, "days", MOVES),
        )


def _tally(cursor: Cursor, value: str, rows: str) -> Counter:
    counts = cursor.execute(f"SELECT {value}, count(*) FROM {rows} GROUP BY 1").fetchall()
    return Counter({each: count for each, count in counts if each is not None})
