"""The rule for each reason. Each gives the days on which it holds if nothing new is recorded."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.entries import EntryKind
from core.models.doubts import LONGEST_LUTEAL_DAYS, SURGE_HOLDS_DAYS
from core.review.suggestions.wording import on
from core.review.today.alerts import CURRENT_DAYS, Alert, Reason
from core.review.today.fertile import fertile_now
from core.review.today.ovulation import lh_surges, surge_began
from core.review.today.pregnancy import PregnancyState
from core.review.today.situation import Situation
from core.review.today.spells import Spell, SpellCause, stretch
from core.types import DAY

# Progesterone peaks about 7 days after ovulation. A sample from DONE_FROM_DAY on has measured it.
PROGESTERONE_DAY, PROGESTERONE_DAYS, PROGESTERONE_DONE_FROM_DAY = 7, (6, 9), 5
NO_PERIOD_DAYS = 90  # secondary amenorrhoea
# The rest is set by rule.
CONCLUSIVE_TEST_DAY = 14  # after ovulation; a negative test before it came too soon
RETEST_DAYS = 7
BLEEDING_DAYS = 7  # for which bleeding after a positive test is listed
LOW_DAYS = 10  # before ovulation, which give her low level
RISING_DAYS = 2
LAST_NIGHTS = 3
STILL_HIGH_SHARE = 0.5  # of the rise
NO_DATA_DAYS = 3
HABIT_DAYS, HABIT_MIN_DAYS = 14, 4  # she was recording if so many of her last days have data
DAILY_SIGNS = (EntryKind.MONITOR, EntryKind.MUCUS, EntryKind.LH_NEGATIVE, EntryKind.LH_POSITIVE)


def alerts_of(her: Situation) -> Iterator[Alert]:
    """Her alerts for today and the days to come. None outlasts her being a current patient."""
    if her.is_pregnant:
        rules = [_pregnancy_positive]
    elif her.is_on_contraception:
        rules = [_no_data]
    else:
        rules = [_bleeding_after_test, _lh_positive, _test_due, _progesterone_due, fertile_now]
        rules += [_no_period, _no_data, _rise_confirmed]
    dates = [entry.date for entry in her.analysis.record.entries[-1:]] + her.measured_dates[-1:]
    if not dates:
        return
    current_until = max(dates) + CURRENT_DAYS * DAY
    for rule in rules:
        for alert in rule(her):
            last_day = min(alert.last_day, current_until)
            if max(alert.first_day, her.today) <= last_day:
                yield replace(alert, last_day=last_day)


def _pregnancy_positive(her: Situation) -> Iterator[Alert]:
    if not (her.pregnancy and (first_test := her.pregnancy.first_test)):
        return
    text = f"First positive on {on(first_test)}."
    if due_date := her.pregnancy.due_date:
        text += f" Due on {on(due_date)} {due_date.year}."
    last_day = first_test + CURRENT_DAYS * DAY
    yield Alert(Reason.PREGNANCY_POSITIVE, first_test, first_test, last_day, text)


def _bleeding_after_test(her: Situation) -> Iterator[Alert]:
    pregnancy = her.pregnancy
    if not pregnancy or pregnancy.state is not PregnancyState.NEW_CYCLE:
        return
    if (test := pregnancy.first_test) and (began := pregnancy.ended_on):
        text = f"It began on {on(began)}, after a test on {on(test)}. No outcome is on record."
        yield Alert(Reason.BLEEDING_AFTER_TEST, began, began, began + BLEEDING_DAYS * DAY, text)


def _lh_positive(her: Situation) -> Iterator[Alert]:
    if surges := [date for date in lh_surges(her.analysis.record) if date >= her.since]:
        began, last_day = surge_began(surges), surges[-1] + SURGE_HOLDS_DAYS * DAY
        text = f"On {on(surges[-1])}. Ovulation usually follows within two days."
        yield Alert(Reason.LH_POSITIVE, began, began, last_day, text)


def _test_due(her: Situation) -> Iterator[Alert]:
    if not her.rise or not _is_still_high(her, her.rise.date):
        return
    ovulation = (her.ovulation or her.rise).date
    text = f"High for over {LONGEST_LUTEAL_DAYS} days since ovulation on {on(ovulation)}"
    occasion, first_day = her.since, ovulation + (LONGEST_LUTEAL_DAYS + 1) * DAY
    negatives = her.analysis.record.dates_of(EntryKind.PREGNANCY_NEGATIVE)
    if negatives and (negatives[-1] - ovulation).days >= CONCLUSIVE_TEST_DAY:
        occasion, first_day = negatives[-1], negatives[-1] + RETEST_DAYS * DAY
        text += f", with a negative test on {on(occasion)}"
    # A pregnancy that has ended in this cycle explains the rise.
    if not (her.pregnancy and ovulation <= (her.pregnancy.ended_on or her.today)):
        yield Alert(Reason.TEST_DUE, occasion, first_day, dt.date.max, f"{text}.")


def _is_still_high(her: Situation, ovulation: dt.date) -> bool:
    """Whether her last nights that no drug warmed reach the end of a luteal phase, and are high."""
    level = stretch(her.analysis.record, ovulation - LOW_DAYS * DAY, her.today).nights.level
    days_after = np.arange(len(level)) - LOW_DAYS
    measured = np.isfinite(level)
    low, high = level[measured & (days_after <= 0)], level[measured & (days_after > RISING_DAYS)]
    if not len(low) or not measured[days_after >= LONGEST_LUTEAL_DAYS - 1].any():
        return False
    baseline = np.median(low)
    rise_celsius = np.median(high[:CONCLUSIVE_TEST_DAY]) - baseline
    return bool(np.median(high[-LAST_NIGHTS:]) - baseline > STILL_HIGH_SHARE * rise_celsius > 0)


def _progesterone_due(her: Situation) -> Iterator[Alert]:
    if not her.ovulation:
        return
    ovulation = her.ovulation.date
    best_day = ovulation + PROGESTERONE_DAY * DAY
    samples = her.analysis.record.dates_of(EntryKind.PROGESTERONE)
    is_done = any((date - ovulation).days >= PROGESTERONE_DONE_FROM_DAY for date in samples)
    first_day, last_day = (ovulation + days * DAY for days in PROGESTERONE_DAYS)
    # Under a progestogen, the result says nothing of ovulation.
    if not is_done and not her.is_warmed(first_day) and not her.is_warmed(best_day):
        text = (
            f"Best on {on(best_day)}, {PROGESTERONE_DAY} days after ovulation as dated by "
            f"{her.ovulation.basis.words}."
        )
        yield Alert(Reason.PROGESTERONE_DUE, her.since, first_day, last_day, text)


def _no_period(her: Situation) -> Iterator[Alert]:
    if not (her.spell or her.analysis.cycles):
        return
    spell = her.spell or Spell(SpellCause.LONG_WAIT, her.since)
    text = f"She has had {spell.no_period}."
    first_day = spell.since + NO_PERIOD_DAYS * DAY
    yield Alert(Reason.NO_PERIOD, spell.since, first_day, dt.date.max, text)


def _no_data(her: Situation) -> Iterator[Alert]:
    if not (last := her.last_data):
        return
    signs = (entry.date for entry in her.analysis.record.entries if entry.kind in DAILY_SIGNS)
    recorded = {date for date in (*her.measured_dates, *signs) if (last - date).days < HABIT_DAYS}
    if len(recorded) >= HABIT_MIN_DAYS:
        text = f"She last recorded on {on(last)}."
        yield Alert(Reason.NO_DATA, last, last + NO_DATA_DAYS * DAY, dt.date.max, text)


def _rise_confirmed(her: Situation) -> Iterator[Alert]:
    if not her.rise:
        return
    ovulation = (her.ovulation or her.rise).date
    text = f"Ovulation was on about {on(ovulation)}."
    if her.spell:
        text += f" It is her first rise, with {her.spell.no_period}."
    last_day = ovulation + LONGEST_LUTEAL_DAYS * DAY
    yield Alert(Reason.RISE_CONFIRMED, her.since, ovulation, last_day, text)
