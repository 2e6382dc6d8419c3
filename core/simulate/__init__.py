"""Seeded users with known truth, for the demo, for training and for measuring."""

from core.simulate.disturbances import LifeEvent
from core.simulate.settings import Cause, Settings
from core.simulate.truth import Episode, LoggingError, SimulatedUser, Timing, TrueCycle, Truth
from core.simulate.user import simulate_user, simulate_users

__all__ = [
    "Cause",
    "Episode",
    "LifeEvent",
    "LoggingError",
    "Settings",
    "SimulatedUser",
    "Timing",
    "TrueCycle",
    "Truth",
    "simulate_user",
    "simulate_users",
]
