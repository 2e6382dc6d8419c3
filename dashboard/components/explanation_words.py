"""An explanation in sentences. Each says only what is true of the model that was asked."""

import numpy as np

from core.cycles import Cycle
from core.models.ensemble import Combined
from core.models.explanation.explain import Explanation
from core.models.explanation.questions import NO_ANSWER, EstimateQuestion, ModelAnswer
from core.models.explanation.workings import has_ovulated
from core.models.networks.model import NetworkModel
from core.models.priors import plausible, usual_length
from core.models.rules import (
    LOW_VALUES,
    TEXTBOOK_LUTEAL_DAYS,
    Calendar,
    LastCycle,
    Symptothermal,
    ThreeOverSix,
)
from core.models.treatment import warmed_dates
from core.signal.series import spans
from core.types import DAY
from dashboard.components.review_words import SUGGESTION_NAMES
from dashboard.components.wording import count
from dashboard.figures.curves import Scale

USUAL_WITHIN_DAYS = 2  # of her median day, as in the lanes that are folded for agreeing
DECISIVE_DAYS = 2  # what moves an answer this far is named in its sentence
MAX_SHOWN_CHANCE = 0.99  # temperature never makes anything certain


def chance(share: float) -> str:
    """A chance as a percentage that never claims certainty."""
    if share > MAX_SHOWN_CHANCE:
        return ">99%"
    return "<1%" if share < 1 - MAX_SHOWN_CHANCE else f"{share:.0%}"


def day_named(answer: ModelAnswer) -> str:
    """An answer in a few words: "day 15 (14–16)"."""
    if answer.anovulatory:
        return f"no ovulation ({chance(answer.p_anovulatory or 0)})"
    if not answer.day:
        return answer.reason
    if answer.rival_day:
        return f"day {answer.day} or {answer.rival_day}"
    low, high = answer.interval or (0, 0)
    return f"day {answer.day} ({low}–{high})" if low < high else f"day {answer.day}"


def verdict(answer: ModelAnswer) -> str:
    """What a forecast's morning counts as for avoiding, and why. It is empty for an estimate."""
    if answer.morning is None:
        return ""
    reason, p_fertile = answer.why_fertile, float(answer.morning["p_fertile"])
    said = f"Counts as fertile: {reason}." if reason else "A free day."
    if np.isnan(p_fertile):
        return said
    return f"{said} The model’s chance of a fertile day is {chance(p_fertile)}."


def sentence(explanation: Explanation, scale: Scale) -> str:
    """The answer and its grounds, in one sentence."""
    answer, grounds = explanation.answer, _grounds(explanation, scale)
    if answer.day and _is_warmed(explanation, answer.day):
        return f"It would expect day {answer.day}, but under a progestogen no rise can show that."
    if answer.anovulatory:
        claim = f"The cycle is probably anovulatory ({chance(answer.p_anovulatory or 0)})"
    elif not answer.day:
        reason = "" if answer.reason == NO_ANSWER else f" ({answer.reason})"
        claim = f"It names no day{reason}"
    elif answer.rival_day:
        claim = f"Ovulation came on day {answer.day} or, less likely, on day {answer.rival_day}"
    else:
        claim = f"Ovulation {_verb(explanation)} day {answer.day}{_timing(explanation)}"
    return f"{claim}: {grounds}." if grounds else f"{claim}."


def _is_warmed(explanation: Explanation, day: int) -> bool:
    """Whether a drug warms this day of the cycle."""
    view = explanation.question.view
    so_far = Cycle(view.nights.first, view.nights.first + (len(view.nights) - 1) * DAY)
    date = so_far.date_of(day)
    return any(first <= date <= last for first, last in warmed_dates(view.entries, so_far))


def _verb(explanation: Explanation) -> str:
    question, answer = explanation.question, explanation.answer
    is_unmet = isinstance(question.model, ThreeOverSix | Symptothermal) and answer.p_anovulatory
    if is_unmet or isinstance(question.model, Calendar | LastCycle):
        return "is put on"  # by counting days, which is no evidence that it came
    is_past = has_ovulated(answer) and (answer.day or 0) <= len(question.view.nights)
    return "probably came on" if is_past else "is expected around"


def _timing(explanation: Explanation) -> str:
    history = plausible(explanation.question.view.history)
    days = [past.ovulation_day for past in history if past.ovulation_day]
    if not days or not explanation.answer.day:
        return ""
    later = round(explanation.answer.day - float(np.median(days)))
    if abs(later) <= USUAL_WITHIN_DAYS:
        return ", at her usual time"
    return f", {abs(later)} days {'later' if later > 0 else 'earlier'} than usual for her"


def _grounds(explanation: Explanation, scale: Scale) -> str:
    question, answer = explanation.question, explanation.answer
    match question.model:
        case ThreeOverSix() | Symptothermal():
            return _by_rule(explanation, scale)
        case Calendar() if answer.day:
            if isinstance(question, EstimateQuestion) and question.view.closed:
                return f"the next period came {TEXTBOOK_LUTEAL_DAYS} days later"
            length = round(usual_length(question.view.history))
            whose = "her usual" if plausible(question.view.history) else "a textbook"
            return f"that is {TEXTBOOK_LUTEAL_DAYS} days before {whose} cycle of {length} days ends"
        case LastCycle() if answer.day:
            return "it goes by her last dated cycle"
        case LastCycle() if answer.reason == NO_ANSWER:
            return "no earlier cycle is dated"
    if explanation.workings.sizes:
        return _by_fit(explanation, scale)
    grounds = [_by_what_moves_it(explanation)]
    if isinstance(question.model, Combined | NetworkModel):
        grounds.insert(0, _nights_since(explanation, scale))
    return ", and ".join(filter(None, grounds))


def _nights_since(explanation: Explanation, scale: Scale) -> str:
    """The median of the nights after its day, against that of the six up to it."""
    answer, celsius = explanation.answer, explanation.workings.celsius
    if celsius is None or not answer.day or answer.anovulatory or not has_ovulated(answer):
        return ""
    before, after = (each[np.isfinite(each)] for each in np.split(celsius, [answer.day]))
    before = before[-LOW_VALUES:]
    if not len(before) or not len(after):
        return ""
    shift = scale.difference(float(np.median(after) - np.median(before)))
    return f"she has been at {shift} from her baseline for {count(len(after), 'night')}"


def _by_fit(explanation: Explanation, scale: Scale) -> str:
    answer, workings = explanation.answer, explanation.workings
    if workings.sizes is None or workings.weights is None:
        return ""
    if answer.day and not answer.anovulatory and has_ovulated(answer):
        nights = int(np.count_nonzero(workings.weights[answer.day :]))
        shift = scale.difference(workings.sizes.shift_celsius or 0)
        fit = "fits" if nights == 1 else "fit"
        grounds = f"{count(nights, 'night')} since then {fit} a rise of {shift} from her baseline"
        grounds = grounds if nights else "no night has been read since then"
    else:
        nights = int(np.count_nonzero(workings.weights))
        grounds = f"it finds no clear rise in {count(nights, 'night')}"
    for seen in workings.sizes.disturbances:
        kind, size = SUGGESTION_NAMES[seen.kind].lower(), scale.difference(seen.celsius)
        grounds += f", allowing for a {kind} of {size} from day {seen.first_day}"
    if answer.by_history:
        grounds += "; the cycle alone was unclear, so her history weighed in"
    return grounds


def _by_rule(explanation: Explanation, scale: Scale) -> str:
    shift, answer = explanation.workings.shift, explanation.answer
    if not answer.day:
        return "she has logged no mucus" if answer.reason == NO_ANSWER else ""
    if not shift:
        return "the rule is not met yet, so it counts by the calendar"
    cover = f"{float(scale(shift.cover_centi / 100)):.2f}\N{NO-BREAK SPACE}°{scale.unit}"
    grounds = (
        f"the rise from day {shift.first_high_day} clears the cover line of {cover} over the "
        f"{LOW_VALUES} nights before it, and is confirmed on day {shift.confirmed_day}"
    )
    if not isinstance(explanation.question.model, Symptothermal):
        return grounds
    # A rule that is met leaves no chance of anovulation.
    if answer.p_anovulatory:
        return "the mucus does not yet agree with the rise, so it counts by the calendar"
    return f"{grounds}; the day lies halfway between that rise and her mucus peak"


def _by_what_moves_it(explanation: Explanation) -> str:
    """All that can be said of a model whose workings are not known."""
    day, expected = explanation.answer.day, explanation.expected.day
    if not day or not expected or explanation.answer.anovulatory:
        return ""
    days_without = {name: each.day for name, each in explanation.without.items() if each.day}
    decisive = max(days_without, key=lambda name: abs(days_without[name] - day), default=None)
    if decisive and abs(days_without[decisive] - day) >= DECISIVE_DAYS:
        return f"without {decisive} it would say day {days_without[decisive]}"
    if day == expected:
        return "it expected that day before this cycle began"
    moved = f"{count(abs(day - expected), 'day')} {'later' if day > expected else 'earlier'}"
    return f"this cycle’s evidence puts it {moved} than first expected"


def night_notes(explanation: Explanation) -> dict[int, str]:
    """For each cycle day whose night is not read like any other, why not."""
    reasons, notes = explanation.workings.reasons, {}
    for row in range(len(explanation.question.view.nights)):
        if said := [reason for reason, holds in reasons.items() if holds[row]]:
            notes[row + 1] = "; ".join(said)
    return notes


def night_groups(explanation: Explanation) -> list[tuple[str, str, str]]:
    """For each reason to read nights otherwise: their days, what they count for, and the reason."""
    workings, groups = explanation.workings, []
    for reason, holds in workings.reasons.items():
        if not holds.any():
            continue
        runs = [
            f"{begin + 1}–{end}" if end - begin > 1 else f"{end}" for begin, end in spans(holds)
        ]
        effect = "" if workings.weights is None else _weights(workings.weights[holds])
        groups.append((", ".join(runs), effect, reason))
    return groups


def _weights(weights: np.ndarray) -> str:
    least, most = round(100 * weights.min()), round(100 * weights.max())
    if not most:
        return "left out"
    return f"{most}%" if least == most else f"{least}–{most}%"
