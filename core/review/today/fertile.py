"""What "fertile now" means for each goal.

To avoid pregnancy a miss is the harm, so doubt counts as fertile. For any other goal a false alarm
is the harm, so only likely days are named.
"""

import datetime as dt
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.cycles import runs
from core.entries import EntryKind
from core.models.doubts import LONGEST_LUTEAL_DAYS, SURELY_OVER, SURGE_HOLDS_DAYS, signs
from core.models.reasons import Doubt, Sign, why_fertile
from core.review.suggestions.wording import on
from core.review.today.alerts import CURRENT_DAYS, Alert, Reason
from core.review.today.ovulation import OvulationBasis, lh_surges
from core.review.today.situation import Situation
from core.review.today.spells import stretch
from core.settings import ANOVULATORY_CHANCE, FERTILE_DAYS_AFTER, FERTILE_DAYS_BEFORE
from core.types import DAY

FORECAST_HOLDS_DAYS = 2  # a named day stands for so long without new data. Set by rule


def fertile_now(her: Situation) -> Iterator[Alert]:
    """The alert for a patient who is avoiding pregnancy, and the one for any other."""
    known_day, sign = _by_known_day(her), _by_sign(her)
    forecast = None if known_day else _by_forecast(her)
    taken_until = dt.date.min  # each speaks only of the days after those of a surer one
    for likely in filter(None, (known_day, sign, forecast)):
        first_day = max(likely.first_day, taken_until + DAY)
        taken_until = max(taken_until, likely.last_day)
        if first_day <= likely.last_day:
            yield replace(likely, first_day=first_day, if_avoiding=False)
    yield replace(_not_free(her), if_avoiding=True)


def _by_known_day(her: Situation) -> Alert | None:
    ovulation = her.ovulation
    if not ovulation or ovulation.basis in (OvulationBasis.RISE, OvulationBasis.LH_TEST):
        return None
    first_day = ovulation.date - FERTILE_DAYS_BEFORE * DAY
    last_day = ovulation.date + FERTILE_DAYS_AFTER * DAY
    text = f"Ovulation is dated to {on(ovulation.date)} by {ovulation.basis.words}."
    return Alert(Reason.FERTILE_NOW, ovulation.date, first_day, last_day, text)


def _by_sign(her: Situation) -> Alert | None:
    if her.rise or not her.last_data or her.last_data < her.since:
        return None
    first = max(her.since, her.last_data - CURRENT_DAYS * DAY)
    view = stretch(her.analysis.record, first, her.last_data + SURGE_HOLDS_DAYS * DAY)
    surges = lh_surges(her.analysis.record)
    own = [
        entry
        for entry in view.entries
        if entry.kind is not EntryKind.LH_POSITIVE or entry.date in surges
    ]
    held = signs(replace(view, entries=tuple(own)))
    windows = runs(first + offset * DAY for offset in np.flatnonzero(held).tolist())
    if not windows:
        return None
    began, last_day = windows[-1]
    surest = held[(began - first).days : (last_day - first).days + 1].min()
    sign = Sign(int(surest))
    return Alert(Reason.FERTILE_NOW, began, began, last_day, f"By {sign.reason}.")


def _by_forecast(her: Situation) -> Alert | None:
    if her.rise or her.is_ruled_out or not her.last_morning:
        return None
    date, morning = her.last_morning
    if her.is_warmed(date) or not morning["day"] or morning["p_none"] >= ANOVULATORY_CHANCE:
        return None
    if not morning["fertile_conceive"]:
        return None
    expected = her.analysis.cycles[-1].cycle.date_of(int(morning["day"]))
    last_day = min(expected + FERTILE_DAYS_AFTER * DAY, date + FORECAST_HOLDS_DAYS * DAY)
    text = f"Ovulation is expected on about {on(expected)}."
    began = her.window_began("fertile_conceive")
    return Alert(Reason.FERTILE_NOW, began, date, max(last_day, date), text)


def _not_free(her: Situation) -> Alert:
    """With no new data a day stays off the list only after a rise, as long as a luteal phase."""
    if not her.last_morning:
        why = her.spell.no_period if her.spell else Doubt.NO_HISTORY.reason
        return _counts_as_fertile(her.since, her.since, why)
    date, morning = her.last_morning
    if morning["fertile_avoid"]:
        return _counts_as_fertile(her.window_began("fertile_avoid"), date, why_fertile(morning))
    if morning["p_over"] < SURELY_OVER:
        return _counts_as_fertile(date + DAY, date + DAY, f"no data since {on(date)}")
    overdue = her.analysis.cycles[-1].cycle.date_of(int(morning["day"]) + LONGEST_LUTEAL_DAYS + 1)
    return _counts_as_fertile(overdue, overdue, Doubt.CYCLE_RUNNING_LONG.reason)


def _counts_as_fertile(occasion: dt.date, first_day: dt.date, why: str) -> Alert:
    return Alert(Reason.FERTILE_NOW, occasion, first_day, dt.date.max, f"No free day: {why}.")
