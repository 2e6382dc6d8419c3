"""Cyclescope from Python: a store's tables, scores and figures, and what a model needs.

with cyclescope.open("store.duckdb") as study:  # or a running server's URL, with token=
    study.cycles(usable=True)
    study.plot_cycle("U-0412", "2026-03-14")
"""

# The build, and run.py, put this folder's parent on the path.

from core.entries import Entry, EntryKind
from core.models.conformance import check_model
from core.models.interface import OUTCOMES, CycleView, Estimate, Estimator, Model, PastCycle
from core.signal.nights import Nights
from core.types import Refusal, Source, User
from dashboard.study import Study, open

__all__ = [
    "OUTCOMES",
    "CycleView",
    "Entry",
    "EntryKind",
    "Estimate",
    "Estimator",
    "Model",
    "Nights",
    "PastCycle",
    "Refusal",
    "Source",
    "Study",
    "User",
    "check_model",
    "open",
]
