"""The mornings that count as fertile whatever a model's chances say, and why.

Each rule reads only the cycle up to its morning, and holds for every model.
"""

import numpy as np

from core.entries import MONITOR_WORDS, MUCUS_WORDS, EntryKind
from core.models.fever import feverish
from core.models.interface import CycleView, PastCycle
from core.models.priors import DAYS, plausible, usual_length
from core.models.reasons import Doubt, Sign
from core.models.rules import bracketed
from core.models.treatment import awaiting_a_period, tested_pregnant, under_treatment
from core.settings import ANOVULATORY_CHANCE
from core.signal.series import days_since, held_for

SURELY_OVER = 0.9  # from this chance that ovulation has passed, a morning is "after the rise"
FEVER_SHADOW_DAYS = 2  # the mornings after a fever can still pass for a shift
NIGHTS_EACH_SIDE = 3  # of an ovulation, before the days after it count as free
LONGEST_LUTEAL_DAYS = 18  # later than this she is pregnant, or a period went unlogged
EARLY_BLEEDING_DAYS = 21  # bleeding sooner after the last start may be spotting around ovulation
SURE_RISE = 0.25  # with a greater chance of no ovulation, her last bleeding may be no period

# A rise may be a logged spell if ovulation is put within these days of one of its entries.
SPELL_CAUSES = (EntryKind.ILLNESS, EntryKind.TRAVEL, EntryKind.SENSOR_CHANGE)
SPELL_DAYS_BEFORE, SPELL_DAYS_AFTER = 3, 2
LONGEST_SPELL_DAYS = 10

SURGE_HOLDS_DAYS = 3  # after a positive LH test, or a monitor's first peak
HIGH, PEAK = MONITOR_WORDS.index("high"), MONITOR_WORDS.index("peak")
FERTILE_MUCUS = MUCUS_WORDS.index("watery")
HIGH_HOLDS_DAYS = 1  # a high also covers the day after it, if she skips that
MUCUS_HOLDS_DAYS = 2  # ovulation comes about a day after its last day (PMID 6378714)


def watched_days(cycle: CycleView) -> np.ndarray:
    """The days with an entry of a sign that warns of ovulation days ahead: a monitor or mucus."""
    return cycle.logged(EntryKind.MONITOR) | cycle.logged(EntryKind.MUCUS)


def doubts(cycle: CycleView, mornings: np.ndarray) -> np.ndarray:
    """The first Doubt that holds on each of the models' mornings, as [models, days]."""
    today = DAYS[: mornings.shape[1]]
    measured = np.isfinite(cycle.nights.level)
    fever = held_for(feverish(cycle), FEVER_SHADOW_DAYS)
    over, ovulation = mornings["p_over"] >= SURELY_OVER, mornings["day"].astype(int)
    has_history = any(past.ovulation_day for past in plausible(cycle.history))
    watched = watched_days(cycle)
    last = cycle.history[-1] if cycle.history else None
    due = np.where(over, ovulation + LONGEST_LUTEAL_DAYS, usual_length(cycle.history))
    nights_by = np.r_[0, np.cumsum(measured & ~fever)]
    nights_before = nights_by[np.minimum(ovulation, today)]
    clear_nights_by = np.r_[0, np.cumsum(measured & ~fever & ~bracketed(cycle))]
    nights_after = clear_nights_by[today] - clear_nights_by[np.minimum(ovulation, today)]
    reasons = {
        Doubt.UNDER_TREATMENT: under_treatment(cycle),
        Doubt.NO_PERIOD_SINCE_A_PREGNANCY_OR_THE_PILL: awaiting_a_period(cycle),
        Doubt.A_POSITIVE_PREGNANCY_TEST: tested_pregnant(cycle),
        Doubt.NO_DATA_TODAY: ~(measured | watched),
        Doubt.FEVER: fever,
        Doubt.NO_HISTORY: (ovulation == 0) | (~over & ~held_for(watched, 1) & (not has_history)),
        Doubt.CYCLE_RUNNING_LONG: today > due,
        Doubt.TOO_FEW_NIGHTS: over & (np.minimum(nights_before, nights_after) < NIGHTS_EACH_SIDE),
        Doubt.MAY_NOT_OVULATE: mornings["p_none"] >= ANOVULATORY_CHANCE,
        Doubt.BLEEDING_CAME_EARLY: ~over & bool(last and last.length_days < EARLY_BLEEDING_DAYS),
        Doubt.NO_RISE_BEFORE_THIS_BLEEDING: ~over & bool(last and not _rose(last)),
        Doubt.RISE_MAY_BE_A_DISTURBANCE: _may_be_a_spell(cycle, ovulation, today),
    }
    return np.select(list(reasons.values()), list(reasons))


def signs(cycle: CycleView) -> np.ndarray:
    """The first Sign that holds on each morning."""
    monitor, mucus = cycle.grades(EntryKind.MONITOR), cycle.grades(EntryKind.MUCUS)
    first_peak = np.diff(monitor == PEAK, prepend=0) > 0
    since_high = days_since(monitor >= HIGH)
    still_high = (since_high <= HIGH_HOLDS_DAYS) & (since_high == days_since(monitor >= 0))
    reasons = {
        Sign.LH_POSITIVE: held_for(cycle.logged(EntryKind.LH_POSITIVE), SURGE_HOLDS_DAYS),
        Sign.MONITOR: held_for(first_peak, SURGE_HOLDS_DAYS) | still_high,
        Sign.MUCUS: held_for(mucus >= FERTILE_MUCUS, MUCUS_HOLDS_DAYS),
    }
    return np.select(list(reasons.values()), list(reasons))


def _rose(past: PastCycle) -> bool:
    return bool(past.ovulation_day) and (past.p_anovulatory or 0) < SURE_RISE


def _may_be_a_spell(cycle: CycleView, ovulation: np.ndarray, today: np.ndarray) -> np.ndarray:
    """Where the rise began with a logged illness, journey or new sensor that may not be over."""
    logged = np.any([cycle.logged(kind) for kind in SPELL_CAUSES], axis=0)
    result = np.zeros(ovulation.shape, bool)
    for day in today[logged]:
        began_with_it = (ovulation >= day - SPELL_DAYS_BEFORE) & (
            ovulation <= day + SPELL_DAYS_AFTER
        )
        result |= began_with_it & (today >= day) & (today <= day + LONGEST_SPELL_DAYS)
    return result
