"""The limits of a store's inclusion funnel."""

import json
from dataclasses import asdict

from core.review.funnel import DEFAULT_LIMITS, FunnelLimits
from core.store.database import Cursor, Store

FUNNEL_LIMITS = "funnel_limits"  # a setting


def funnel_limits(cursor: Cursor) -> FunnelLimits:
    """The limits that are in force."""
    rows = cursor.execute("SELECT value FROM meta WHERE name = ?", [FUNNEL_LIMITS]).fetchall()
    return FunnelLimits(**json.loads(rows[0][0])) if rows else DEFAULT_LIMITS


def set_funnel_limits(store: Store, limits: FunnelLimits) -> None:
    """Stores new limits. Everyone is then pending, since each cycle's row names its step."""
    if limits == funnel_limits(store.read()):
        return
    with store.long_write() as cursor:
        setting = [FUNNEL_LIMITS, json.dumps(asdict(limits))]
        cursor.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", setting)
        cursor.execute("INSERT INTO pending (user_key) SELECT user_key FROM users")
