"""What a version's networks can go without. They always read the nightly level and the calendar."""

from collections.abc import Collection
from dataclasses import replace
from enum import StrEnum

import numpy as np

from core.entries import EntryKind
from core.models.interface import CycleView


class Input(StrEnum):
    """One thing that the networks read. Files of weights hold the values, so they never change."""

    CURVE = "curve"
    HISTORY = "history"
    PERSON = "person"
    LH = "lh"
    MUCUS = "mucus"
    CIRCUMSTANCES = "circumstances"


INPUT_LABELS = {
    Input.CURVE: "The curve within each day",
    Input.HISTORY: "Earlier cycles",
    Input.PERSON: "Age, height and weight",
    Input.LH: "LH tests and monitors",
    Input.MUCUS: "Mucus",
    Input.CIRCUMSTANCES: "Illness, alcohol, sleep, travel, sensor changes",
}
KINDS_OF_INPUT = {
    Input.LH: {EntryKind.LH_POSITIVE, EntryKind.LH_NEGATIVE, EntryKind.MONITOR},
    Input.MUCUS: {EntryKind.MUCUS},
    Input.CIRCUMSTANCES: {kind for kind in EntryKind if kind.traits.confounds},
}


def without(cycle: CycleView, left_out: Collection[Input]) -> CycleView:
    """The cycle as if these inputs had never been recorded, for training and forecasts alike."""
    if hidden := {kind for each in left_out for kind in KINDS_OF_INPUT.get(each, ())}:
        entries = tuple(entry for entry in cycle.entries if entry.kind not in hidden)
        cycle = replace(cycle, entries=entries)
    if Input.HISTORY in left_out:
        cycle = replace(cycle, history=())
    if Input.PERSON in left_out:
        cycle = replace(cycle, user=replace(cycle.user, age=None, height_cm=None, weight_kg=None))
    if Input.CURVE in left_out:
        unknown = np.full(len(cycle.nights), np.nan)
        nights = replace(
            cycle.nights,
            hourly=np.full_like(cycle.nights.hourly, np.nan),
            amplitude=unknown,
            shift_hours=np.zeros_like(unknown),
        )
        cycle = replace(cycle, nights=nights, grid=None)
    return cycle
