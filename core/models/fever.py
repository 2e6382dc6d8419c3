"""The mornings that every model takes for fever. None depends on a later morning."""

import numpy as np

from core.entries import EntryKind
from core.models.interface import CycleView
from core.signal.series import earlier_medians
from core.types import Source

FEVER_CELSIUS = 37.9
# Over twice a luteal shift. Skin swings further than the core does.
ABOVE_MEDIAN_CELSIUS = {
    Source.CORE: 0.85,
    Source.BASAL: 0.85,
    Source.SKIN: 1.3,
    Source.DEVIATION: 1.1,
}


def feverish(cycle: CycleView) -> np.ndarray:
    """For each morning, whether it is logged as ill or lies far above the cycle so far."""
    level = cycle.nights.level
    limit = earlier_medians(level, 0, len(level)) + ABOVE_MEDIAN_CELSIUS[cycle.nights.source]
    return (level > limit) | (level > FEVER_CELSIUS) | cycle.logged(EntryKind.ILLNESS)
