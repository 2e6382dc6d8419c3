"""Which cycles need a reviewer first, and which need only a glance."""

from core.review.analysis import DISTURBANCES, FLAG_FOR, Provenance, ReviewedCycle
from core.review.verdicts import Status
from core.types import (
    SuggestionKind,
)

NOT_ABOUT_STARTS = (SuggestionKind.FEVER, *DISTURBANCES, *FLAG_FOR)

# The queue's order. A doubt about a start counts as its chance, from 0 to 1.
QUESTION_PRIORITY = 3.0
START_FIX_PRIORITY = 1.0  # plus the suggestion's confidence
DISPUTED_RISE_PRIORITY = 1.25  # below any fix of a start, whose confidence is at least 0.3
LAPSED_PRIORITY = 1.0
SLIGHT_DOUBT = 0.05  # about a start: any more than this outranks a fever or a fault

# The models' disagreement, tuned on the simulator.
COMPARED_MODELS = ("three-over-six", "calendar")
UNDATED_APART_DAYS = 3  # what a model that names no day counts as
HALF_DISAGREEMENT_DAYS = 10

# What a contact sheet asks of a cycle, tuned on the simulator.
UNREMARKABLE_DENSITY = 0.7
UNREMARKABLE_PRIORITY = 0.012  # below it the models agree to within a few days


def priority(reviewed: ReviewedCycle) -> float:
    """A cycle's rank in the queue: questions, wrong starts, disputed rises, and then the rest."""
    if reviewed.verdict.question:
        return QUESTION_PRIORITY
    start_fixes = [
        each.confidence
        for each in reviewed.suggestions
        if each.kind not in NOT_ABOUT_STARTS and each.date in reviewed.cycle
    ]
    if start_fixes:
        return START_FIX_PRIORITY + max(start_fixes)
    if reviewed.rival_date or any(each.kind in DISTURBANCES for each in reviewed.suggestions):
        return DISPUTED_RISE_PRIORITY
    if reviewed.verdict.lapsed and not reviewed.cycle.open:
        return LAPSED_PRIORITY
    # From 0 to 2: any suggestion comes before any disagreement among the models.
    concerns = [1 + each.confidence for each in reviewed.suggestions]
    concern = max(concerns, default=_disagreement(reviewed))
    return max(reviewed.results.doubt, SLIGHT_DOUBT * concern / 2)


def is_unremarkable(reviewed: ReviewedCycle) -> bool:
    """Whether a cycle is fit to be approved at a glance, on a contact sheet."""
    is_untouched = reviewed.status is Status.UNREVIEWED and reviewed.provenance is Provenance.MODEL
    is_unmarked = not reviewed.flags and not reviewed.disturbances
    is_well_recorded = not reviewed.unusable and reviewed.results.density >= UNREMARKABLE_DENSITY
    is_plain = priority(reviewed) < UNREMARKABLE_PRIORITY
    return is_untouched and is_unmarked and is_well_recorded and is_plain


def _disagreement(reviewed: ReviewedCycle) -> float:
    """How unsure the models are of a cycle's ovulation day, from 0 to 1."""
    estimates = reviewed.results.estimates
    best = estimates.recommended
    if reviewed.cycle.open:
        return 0
    if not (best.day and best.interval):
        return 1
    earliest, latest = best.interval
    apart_days = latest - earliest
    for name in COMPARED_MODELS:
        day = estimates.by_model[name].day
        apart_days += abs(day - best.day) if day else UNDATED_APART_DAYS
    about_the_day = apart_days / (apart_days + HALF_DISAGREEMENT_DAYS)
    about_ovulating = 2 * (best.p_anovulatory or 0)  # 1 at even odds
    return max(about_the_day, about_ovulating)
