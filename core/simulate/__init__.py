"""Seeded users with known truth, for the demo, for training and for measuring."""

from core.simulate.settings import Settings
from core.simulate.truth import Episode, LoggingError, SimulatedUser, Timing, TrueCycle, Truth
from core.simulate.user import simulate_user, simulate_users

__all__ = [
    "Episode",
    "LoggingError",
    "Settings",
    "SimulatedUser",
    "Timing",
    "TrueCycle",
    "Truth",
    "simulate_user",
    "simulate_users",
]
