"""The chance that each day is a true start, given her whole record.

True starts form a chain. Each link is a cycle, weighed by its length and by the luteal phase that ends it, if one
does. Summing over all chains, forwards and backwards, is a hidden semi-Markov model's usual pass. It runs once for
each timing that her fall in temperature may have, so her own starts decide which is hers.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.models.priors import ANOVULATORY_SHARE, EARLIEST_DAY, LUTEAL_DAYS, bell
from core.review.suggestions.phases import Phases
from core.signal.series import around

SHORTEST_DAYS, LONGEST_DAYS = 15, 120
LENGTHS = np.arange(
    LONGEST_DAYS, SHORTEST_DAYS - 1, -1
)  # falling, so that the starts they lead back to rise
LUTEAL = np.arange(3, 27)  # from halfway up the rise to the next start
LUTEAL_SHARE = bell(LUTEAL, LUTEAL_DAYS - 1.3, 2.2)
LUTEAL_ROOM = np.minimum(LENGTHS - EARLIEST_DAY, LUTEAL[-1]) - LUTEAL[0]

# The temperature is halfway down on her usual day, counted from the start, give or take a little.
# Real waking temperatures (the QUIDEL cohort) sink later and less sharply.
FALL_REACH = 6
FALL_DAYS = np.arange(-FALL_REACH, FALL_REACH + 1)
LOGGER_FALLS = np.array([bell(FALL_DAYS, usual, 0.65, 10) for usual in (-2, -1, 0, 1, 2, 3)])
THERMOMETER_FALLS = np.array(
    [bell(FALL_DAYS, usual, 0.9, 6) for usual in (-1.7, -0.5, 0.7, 1.8, 3, 4.5)]
)
USUAL_FALL_SHARE = np.array([0.14, 0.24, 0.26, 0.21, 0.13, 0.02])


def start_chances(phases: Phases, odds: np.ndarray, logged_lengths: np.ndarray) -> np.ndarray:
    """`odds` is all that speaks for a start on each day besides the temperature and the lengths of cycles."""
    length_share = _her_lengths(logged_lengths)
    ending = (
        _endings(phases) * odds[:, None]
    )  # [usual fall, day, longest luteal phase that there is room for]
    links = (
        ending[:, :, LUTEAL_ROOM] * length_share
    )  # [usual fall, day, LENGTHS]: the cycle before that day
    # The cycles at either end reach beyond the record.
    days = np.arange(len(odds))
    outlasts = np.interp(days, LENGTHS[::-1], np.cumsum(length_share)[::-1], right=0)
    forwards = _sum_chains(links, ending[:, :, -1] * outlasts)
    following = np.minimum(days[::-1, None] + LENGTHS, days[-1])
    backwards = _sum_chains(links[:, following, np.arange(len(LENGTHS))], outlasts)[:, ::-1]
    total = np.logaddexp.reduce(
        forwards[:, ::-1][:, outlasts > 0] + np.log(outlasts[outlasts > 0]), axis=1
    )
    total = np.logaddexp.reduce(total + np.log(USUAL_FALL_SHARE))
    return USUAL_FALL_SHARE @ np.exp(forwards + backwards - total)


def _her_lengths(logged: np.ndarray) -> np.ndarray:
    """Around her median, which a few wrong starts leave alone, and drawn towards all women's while she has few."""
    logs = np.log(logged[(logged >= 20) & (logged <= LONGEST_DAYS)])
    middle = np.median([*logs, np.log(27), np.log(30)])
    spread = 1.3 * np.median([*np.abs(logs - middle), 0.08, 0.12]) + 0.015
    share = 0.93 * bell(np.log(LENGTHS), middle, spread) + 0.07 * bell(
        np.log(LENGTHS), np.log(36), 0.45
    )
    share = share / LENGTHS * np.minimum(1, 2.0 ** (LENGTHS - 21))
    return share / share.sum()


def _endings(phases: Phases) -> np.ndarray:
    """The odds that a cycle which ends before each day has the nights that it has, ovulatory or not."""
    days = np.arange(len(phases.fall))
    falls = np.exp(np.nan_to_num(around(phases.fall, FALL_REACH) - phases.fall[:, None]))
    falls = falls @ (LOGGER_FALLS if phases.by_logger else THERMOMETER_FALLS).T
    luteal = (
        np.exp(phases.rise[(days[:, None] - LUTEAL).clip(min=0)] + phases.fall[:, None])
        * LUTEAL_SHARE
    )
    return ANOVULATORY_SHARE + (1 - ANOVULATORY_SHARE) * falls.T[:, :, None] * np.cumsum(
        luteal, axis=1
    )


def _sum_chains(links: np.ndarray, first: np.ndarray) -> np.ndarray:
    """[usual fall, day]: the logarithm of the weight of all chains that end on each day.

    No cycle is shorter than SHORTEST_DAYS, so that many days are summed at once.
    """
    kinds, days, _ = links.shape
    sums, logs, log_scale = (
        np.zeros((kinds, LONGEST_DAYS + days)),
        np.empty((kinds, days)),
        np.zeros((kinds, 1)),
    )
    earlier = sliding_window_view(sums, len(LENGTHS), axis=1)
    sums[:, LONGEST_DAYS:] = first
    for begin in range(0, days, SHORTEST_DAYS):
        block = slice(begin, min(begin + SHORTEST_DAYS, days))
        new = sums[:, LONGEST_DAYS:][:, block]
        new += np.einsum("kdl,kdl->kd", earlier[:, block], links[:, block])
        logs[:, block] = np.log(new + 1e-300) + log_scale
        live = sums[:, begin : block.stop + 2 * LONGEST_DAYS]
        scale = live.max(axis=1, keepdims=True)
        live /= scale
        log_scale += np.log(scale)
    return logs
