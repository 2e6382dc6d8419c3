"""Her daily rhythm: when her night falls, and how deep it is. No value depends on a later day.

Arrays are [day, 24], of hourly means from noon, with NaN for an hour that was not recorded.
"""

from dataclasses import dataclass

import numpy as np

from core.signal.series import row_medians, running_mean

HOURS = np.arange(24)
# The usual rhythm is a cosine of this amplitude, lowest at 03:30.
USUAL_CELSIUS, LOWEST_HOUR = 0.35, 15.5
WAVE = -np.cos((HOURS + 0.5 - LOWEST_HOUR) * np.pi / 12)
DELAYED_WAVES = np.array([np.roll(WAVE, hours) for hours in HOURS]).T  # [hour, delay]
FULL_DAY = WAVE @ WAVE

# Tuned on the simulator.
PEAK_CELSIUS = 0.8  # an hour further than this from its day's median is exercise, and is capped
HABIT_DAYS = 28  # recorded days that set the hour of her night
USUAL_PULL = 0.4  # how many days the usual hour is worth against them
SHIFT_GAIN = 1.7  # in °C²: how much better another hour must fit a day than her habit does
MIN_WORTH = 0.25  # of a full day, before an amplitude is given


@dataclass(frozen=True)
class Rhythm:
    """What each day's hours say about her body clock."""

    delay_hours: np.ndarray  # how much later than usual the night fell, from 0 to 23
    shift_hours: np.ndarray  # the same against her own habit, from −12 to 11
    amplitude: np.ndarray  # half the swing from night to day in °C; NaN if shifted or barely worn
    worth: np.ndarray  # the share of a full day's evidence behind the amplitude


def daily_rhythm(hourly: np.ndarray) -> Rhythm:
    """Fits a cosine to each day at every delay. Her habit holds unless a day clearly breaks it."""
    present = np.isfinite(hourly)
    hours = present.sum(axis=1, keepdims=True)
    swing = np.nan_to_num(np.clip(hourly - row_medians(hourly), -PEAK_CELSIUS, PEAK_CELSIUS))
    swing = (swing - swing.sum(axis=1, keepdims=True) / hours) * present

    # Each is [day, delay]. einsum adds in one order, so no digit depends on the number of days.
    agreement = np.einsum("dh,hs->ds", swing, DELAYED_WAVES)
    spread = np.full(agreement.shape, FULL_DAY)
    partial = np.flatnonzero(hours < len(HOURS))
    wave_sum = np.einsum("dh,hs->ds", present[partial], DELAYED_WAVES)
    wave_squares = np.einsum("dh,hs->ds", present[partial], DELAYED_WAVES**2)
    spread[partial] = wave_squares - wave_sum**2 / hours[partial]
    gain = USUAL_CELSIUS * (2 * agreement - USUAL_CELSIUS * spread)

    usual_gain = 2 * USUAL_CELSIUS**2 * WAVE @ DELAYED_WAVES
    recent_gain = running_mean(gain, HABIT_DAYS) + USUAL_PULL / HABIT_DAYS * usual_gain
    habit, best = recent_gain.argmax(axis=1), gain.argmax(axis=1)
    day = np.arange(len(hourly))
    shifted = gain[day, best] - gain[day, habit] > SHIFT_GAIN
    delay = np.where(shifted, best, habit)

    worth = spread[day, delay] / FULL_DAY
    known = ~shifted & (worth >= MIN_WORTH)
    amplitude = agreement[day, delay] / np.where(known, spread[day, delay], np.nan)
    return Rhythm(delay, (delay - habit + 12) % 24 - 12, amplitude, worth * known)


def aligned(hourly: np.ndarray, delay_hours: np.ndarray) -> np.ndarray:
    """Each day's hours turned so that her night lies where the usual one does."""
    return np.take_along_axis(hourly, (HOURS + delay_hours[:, None]) % 24, axis=1)
