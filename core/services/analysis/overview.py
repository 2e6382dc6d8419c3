"""All users at once: their list, the cohort's figures, and who still waits for analysis."""

from core.store.caches import pending_users
from core.store.cohort import DENSITY_BINS, Cohort, cohort
from core.store.directory import ListedUser, UserStatus, listed_users
from core.store.limits import set_funnel_limits

__all__ = [
    "DENSITY_BINS",
    "Cohort",
    "ListedUser",
    "UserStatus",
    "cohort",
    "listed_users",
    "pending_users",
    "set_funnel_limits",
]
