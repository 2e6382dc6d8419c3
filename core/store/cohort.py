"""The whole store in numbers. Each count of cycles agrees with the CycleFilter that opens them."""

from collections import Counter
from dataclasses import dataclass

from core.store.database import Cursor, Store
from core.store.queue import MEASURES
from core.store.records import snapshot

IN_FORCE = "id NOT IN (SELECT undoes FROM decisions WHERE undoes IS NOT NULL)"
DENSITY_BINS = 20


@dataclass(frozen=True)
class Cohort:
    """Counters give how many there are of each value."""

    users: int
    readings: int
    funnel: Counter[str]  # all cycles, by why they are unusable, or 'usable'
    statuses: Counter[str]
    # Of usable cycles:
    cycles_per_user: Counter[int]
    measures: dict[str, Counter[int]]  # by CycleFilter's name for each; density in DENSITY_BINS
    mean_density: float | None
    # By kind of suggestion:
    accepted: Counter[str]
    dismissed: Counter[str]
    waiting: Counter[str]  # cycles with an open one
    # The estimated day of ovulation:
    confirmed: int
    moved_days: Counter[int]


def cohort(store: Store) -> Cohort:
    usable = "cycles WHERE unusable IS NULL"
    # Densities have four decimals, and are binned as integers so that none falls on the wrong side of an edge.
    density_bin = (
        f"least((density * 10000)::INTEGER // {10_000 // DENSITY_BINS}, {DENSITY_BINS - 1})"
    )
    with snapshot(store) as cursor:
        users, readings, mean_density, confirmed = cursor.execute(
            f"""SELECT (SELECT count(*) FROM users), (SELECT count(*) FROM readings),
                (SELECT avg(density) FROM {usable}),
                (SELECT count(ovulation_date) FROM cycles WHERE ovulation_by = 'confirmed')"""
        ).fetchall()[0]
        moves = f"""(SELECT new_date - estimated_date AS days FROM decisions JOIN cycles USING (user_key)
            WHERE action = 'set_ovulation' AND {IN_FORCE} AND ovulation_by = 'reviewer' AND new_date = ovulation_date
            QUALIFY id = max(id) OVER (PARTITION BY user_key, cycle_start))"""
        return Cohort(
            users,
            readings,
            funnel=_tally(cursor, "coalesce(unusable, 'usable')", "cycles"),
            statuses=_tally(cursor, "status", "cycles"),
            cycles_per_user=_tally(
                cursor, "n", f"(SELECT count(*) n FROM {usable} GROUP BY user_key)"
            ),
            measures={
                name: _tally(cursor, sql, usable)
                for name, sql in (MEASURES | {"density": density_bin}).items()
            },
            mean_density=mean_density,
            accepted=_tally(
                cursor, "suggestion", f"decisions WHERE action != 'dismiss' AND {IN_FORCE}"
            ),
            dismissed=_tally(
                cursor, "suggestion", f"decisions WHERE action = 'dismiss' AND {IN_FORCE}"
            ),
            waiting=_tally(
                cursor,
                "kind",
                "(SELECT unnest(list_distinct(split(suggested, ';'))) kind FROM cycles WHERE suggested != '')",
            ),
            confirmed=confirmed,
            moved_days=_tally(cursor, "days", moves),
        )


def _tally(cursor: Cursor, value: str, rows: str) -> Counter:
    counts = cursor.execute(f"SELECT {value}, count(*) FROM {rows} GROUP BY 1").fetchall()
    return Counter({each: count for each, count in counts if each is not None})
