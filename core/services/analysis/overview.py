"""All users at once: their list, the cohort's figures, and who still waits for analysis."""

from core.store.caches import pending_users
from core.store.cohort import DENSITY_BINS, Cohort, cohort
from core.store.directory import ListedUser, UserStatus, listed_users

__all__ = [
    "DENSITY_BINS",
    "Cohort",
    "ListedUser",
    "UserStatus",
    "cohort",
    "listed_users",
    "pending_users",
]
