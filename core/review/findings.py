"""Where a user's cycles lie outside the usual limits.

Leaving a cycle out never makes a finding more reassuring: a finding is usual only if it would
be so with the cycles that were left out, and otherwise it is "cannot tell".
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from statistics import median

from core.cycles import Cycle
from core.review.analysis import Analysis, Provenance, ReviewedCycle
from core.review.summary import (
    has_counted_length,
    has_counted_temperatures,
    is_outside_her_cycles,
    luteal_days,
    recent_cycles,
)

MIN_CYCLES = 3
REPEATED_CYCLES = 2
SHORT_LUTEAL_DAYS = 10  # ASRM 2021: this or less
NO_PERIOD_DAYS = 90  # amenorrhoea, in FIGO's terminology


@dataclass(frozen=True)
class Limits:
    """The usual cycle lengths at some age."""

    shortest_days: int
    longest_days: int
    variation_days: int | None  # from shortest to longest; None: any, within the two limits
    source: str


ADULT_AGE = 18
STEADY_AGES = range(26, 42)
# ACOG Committee Opinion 651 gives the two lengths. Applying them up to ADULT_AGE is our choice.
ADOLESCENT = Limits(21, 45, None, "ACOG 2015 for adolescents")
STEADY = Limits(24, 38, 7, "FIGO 2018")
OTHER_ADULT = Limits(24, 38, 9, "FIGO 2018")


class Judgement(Enum):
    """How a finding comes out."""

    USUAL = auto()
    UNUSUAL = auto()
    CANNOT_TELL = auto()


@dataclass(frozen=True)
class Finding:
    """One statement about her cycles, with the figures behind it."""

    judgement: Judgement
    title: str
    detail: str
    plain: str = ""  # an unusual finding, as it is said to her
    seen_in: tuple[Cycle, ...] = ()  # the cycles that make it unusual
    rests_on: tuple[Cycle, ...] = ()  # all that were judged


def completed_years(age: float | None) -> int | None:
    """Her age as it is printed and judged."""
    return None if age is None else int(age)


def limits_for(age: float | None) -> Limits:
    """The limits that apply at this age, which may be unknown."""
    years = completed_years(age)
    if years is not None and years < ADULT_AGE:
        return ADOLESCENT
    return STEADY if years in STEADY_AGES else OTHER_ADULT


def findings(analysis: Analysis) -> list[Finding]:
    """Her recent cycles against the limits: length, regularity, luteal phase and ovulation.

    A long time without a period comes first, as a finding of its own.
    """
    closed = [each for each in _judged_cycles(analysis) if not each.cycle.open]
    timed = _cycles(filter(has_counted_length, closed))
    counted = list(filter(has_counted_temperatures, closed))
    dated = [each for each in counted if each.ovulation_date]
    judged = [each for each in counted if each.ovulation_date or _shows_no_rise(each)]
    usual = [
        replace(_length(analysis), rests_on=timed),
        replace(regularity(analysis), rests_on=timed),
        _resting_on(_luteal_phase(closed), dated),
        _resting_on(_ovulation(closed), judged),
    ]
    absence = _absent_periods(analysis)
    return [absence, *usual] if absence else usual


def regularity(analysis: Analysis) -> Finding:
    """Whether her cycles differ in length by more than is usual at her age."""
    lengths, left_out = _lengths(analysis)
    if len(lengths) < MIN_CYCLES:
        return _too_few("Regularity", len(lengths), "completed, untreated cycles")
    limits = limits_for(analysis.record.user.age)
    detail = f"From {min(lengths)} to {max(lengths)} days."
    if min(lengths) == max(lengths):
        detail = f"Each lasted {lengths[0]} days."
    if limits.variation_days is None:
        detail += f" At her age, {limits.shortest_days} to {limits.longest_days} is usual."
    else:
        detail += f" A difference of up to {limits.variation_days} days is usual."
    if not _is_regular(lengths, limits):
        plain = "The length of your cycles changes more than is usual."
        return Finding(Judgement.UNUSUAL, "Irregular cycles", detail, plain)
    if not _is_regular(lengths + left_out, limits):
        return Finding(Judgement.CANNOT_TELL, "Regularity", f"{detail} {_but_for(left_out)}")
    return Finding(Judgement.USUAL, "Regular cycles", detail)


def _cycles(reviewed: Iterable[ReviewedCycle]) -> tuple[Cycle, ...]:
    return tuple(each.cycle for each in reviewed)


def _resting_on(finding: Finding, cycles: Sequence[ReviewedCycle]) -> Finding:
    """The finding with its cycles, and how many of those a drug may have brought about."""
    treated = sum(bool(each.hormonal_drugs) for each in cycles)
    note = f" She was under treatment in {treated} of {len(cycles)}." if treated else ""
    return replace(finding, detail=finding.detail + note, rests_on=_cycles(cycles))


def _judged_cycles(analysis: Analysis) -> list[ReviewedCycle]:
    return [each for each in recent_cycles(analysis) if not is_outside_her_cycles(each)]


def _lengths(analysis: Analysis) -> tuple[list[int], list[int]]:
    """The counted lengths, and those left out. An open cycle says that it is at least so long."""
    cycles = _judged_cycles(analysis)
    lengths = [each.cycle.days for each in cycles if has_counted_length(each)]
    longest = max(lengths, default=0)
    left_out = [
        each.cycle.days
        for each in cycles
        if not has_counted_length(each) and (not each.cycle.open or each.cycle.days > longest)
    ]
    return lengths, left_out


def _is_regular(lengths: Sequence[int], limits: Limits) -> bool:
    if limits.variation_days is None:
        return limits.shortest_days <= min(lengths) and max(lengths) <= limits.longest_days
    return max(lengths) - min(lengths) <= limits.variation_days


def _but_for(left_out: Sequence[int]) -> str:
    listed = ", ".join(map(str, left_out))
    why = "open, treated, excluded or in question"
    return f"That leaves out {listed} days ({why}), which would change it."


def _too_few(title: str, has: int, kind: str) -> Finding:
    detail = f"This needs {MIN_CYCLES} {kind}, and she has {has or 'none'}."
    return Finding(Judgement.CANNOT_TELL, title, detail)


def _absent_periods(analysis: Analysis) -> Finding | None:
    spells = [each.cycle.days for each in _judged_cycles(analysis)]
    span = analysis.record.span
    if span and not analysis.cycles:
        spells.append((span[1] - span[0]).days + 1)
    elif span and len(recent_cycles(analysis)) == len(analysis.cycles):
        spells.append((analysis.cycles[0].cycle.start - span[0]).days)
    longest = max(spells, default=0)
    if longest < NO_PERIOD_DAYS:
        return None
    detail = (
        f"From {NO_PERIOD_DAYS} days this is amenorrhoea, "
        "unless she was pregnant or a period went unlogged."
    )
    title = f"No period for {longest} days"
    plain = f"Your record has a stretch of {longest} days with no period."
    long = _cycles(each for each in _judged_cycles(analysis) if each.cycle.days >= NO_PERIOD_DAYS)
    return Finding(Judgement.UNUSUAL, title, detail, plain, rests_on=long)


def _length(analysis: Analysis) -> Finding:
    lengths, left_out = _lengths(analysis)
    if len(lengths) < MIN_CYCLES:
        return _too_few("Cycle length", len(lengths), "completed, untreated cycles")
    limits = limits_for(analysis.record.user.age)
    low, high = limits.shortest_days, limits.longest_days
    detail = f"The median is {median(lengths):g} days. From {low} to {high} is usual."
    if median(lengths) < low:
        return Finding(
            Judgement.UNUSUAL, "Short cycles", detail, "Your cycles are shorter than most."
        )
    if median(lengths) > high:
        return Finding(
            Judgement.UNUSUAL, "Long cycles", detail, "Your cycles are longer than most."
        )
    if not low <= median(lengths + left_out) <= high:
        return Finding(Judgement.CANNOT_TELL, "Cycle length", f"{detail} {_but_for(left_out)}")
    return Finding(Judgement.USUAL, "Normal cycle length", detail)


def _shows_no_rise(reviewed: ReviewedCycle) -> bool:
    """Approving a cycle with no rise agrees that it has none, though it sets no flag."""
    if reviewed.anovulatory:
        return True
    is_approved_undated = (
        reviewed.provenance is Provenance.CONFIRMED and not reviewed.ovulation_date
    )
    return is_approved_undated and reviewed.results.estimates.recommended.anovulatory


def _may_be_short(reviewed: ReviewedCycle) -> bool:
    """A progestogen holds the period back, and so hides a short luteal phase."""
    return reviewed.is_warmed or (luteal_days(reviewed) or 0) <= SHORT_LUTEAL_DAYS


def _luteal_phase(cycles: Sequence[ReviewedCycle]) -> Finding:
    measured = {each.cycle: luteal_days(each) for each in cycles if has_counted_temperatures(each)}
    luteal = {cycle: days for cycle, days in measured.items() if days is not None}
    seen_in = tuple(cycle for cycle, days in luteal.items() if days <= SHORT_LUTEAL_DAYS)
    short = len(seen_in)
    detail = f"It lasted over {SHORT_LUTEAL_DAYS} days in all {len(luteal)} dated cycles."
    if short:
        detail = f"It lasted {SHORT_LUTEAL_DAYS} days or less in {short} of {len(luteal)} cycles."
    if short >= REPEATED_CYCLES:
        plain = f"In {short} cycles, your period came sooner after ovulation than is usual."
        return Finding(Judgement.UNUSUAL, "Short luteal phase", detail, plain, seen_in)
    if len(luteal) < MIN_CYCLES:
        return _too_few("Luteal phase", len(luteal), "usable cycles with an ovulation day")
    may_be_short = sum(_may_be_short(each) for each in cycles if not _shows_no_rise(each))
    if may_be_short >= REPEATED_CYCLES:
        detail += f" It may have been short in {may_be_short - short} more."
        return Finding(Judgement.CANNOT_TELL, "Luteal phase", detail)
    return Finding(Judgement.USUAL, "No repeated short luteal phase", detail)


def _ovulation(cycles: Sequence[ReviewedCycle]) -> Finding:
    counted = list(filter(has_counted_temperatures, cycles))
    seen_in = _cycles(filter(_shows_no_rise, counted))
    without = len(seen_in)
    judged = without + sum(each.ovulation_date is not None for each in counted)
    detail = f"All {judged} cycles that can be judged show signs of ovulation."
    if without:
        detail = f"Signs of ovulation are missing in {without} of {judged} cycles."
    if without >= REPEATED_CYCLES:
        plain = f"In {without} cycles we saw no sign of ovulation. You may still ovulate in any."
        return Finding(Judgement.UNUSUAL, "Repeated anovulation", detail, plain, seen_in)
    if judged < MIN_CYCLES:
        return _too_few("Ovulation", judged, "cycles that can be judged")
    undated = sum(each.ovulation_date is None for each in cycles)
    if undated >= REPEATED_CYCLES:
        detail += f" She may not have ovulated in {undated - without} more."
        return Finding(Judgement.CANNOT_TELL, "Ovulation", detail)
    return Finding(Judgement.USUAL, "No repeated anovulation", detail)
