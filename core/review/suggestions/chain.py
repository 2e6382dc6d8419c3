"""The chance that each day is a true start, given her whole record.

True starts form a chain. Each link is a cycle, weighed by its length and by the luteal phase that
ends it, if one does. Summing over all chains, forwards and backwards, is a hidden semi-Markov
model's usual pass. It runs once for each timing that her fall in temperature may have, so her own
starts decide which is hers. Figures with no source are tuned on the simulator.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.models.priors import EARLIEST_DAY, LUTEAL_DAYS, bell
from core.review.suggestions.phases import Phases
from core.signal.series import around

SHORTEST_DAYS, LONGEST_DAYS = 15, 120
# Falling, so that the starts which they lead back to rise.
LENGTHS = np.arange(LONGEST_DAYS, SHORTEST_DAYS - 1, -1)
LUTEAL = np.arange(3, 27)  # days from halfway up the rise to the next start
HALF_RISEN_DAYS = 1.3
# Her own usual number of those days is one of these. Women differ, and so do one woman's cycles.
USUAL_LUTEALS = np.arange(7.5, 16)
BETWEEN_WOMEN_DAYS, BETWEEN_CYCLES_DAYS = 1.4, 1.6
USUAL_LUTEAL_SHARE = bell(
    USUAL_LUTEALS, LUTEAL_DAYS - HALF_RISEN_DAYS, BETWEEN_WOMEN_DAYS, tails=30
)
LUTEAL_SHARES = np.array([bell(LUTEAL, usual, BETWEEN_CYCLES_DAYS) for usual in USUAL_LUTEALS])
MISLEADING_SHARE = 0.1  # of starts, which say nothing of her luteal phase
# Of cycles, in which no luteal phase shows: the anovulatory ones, and those that hide theirs.
NO_LUTEAL_SHARE = 0.2
LUTEAL_ROOM = np.minimum(LENGTHS - EARLIEST_DAY, LUTEAL[-1]) - LUTEAL[0]

# Her lengths, on their logarithm. Two made-up cycles draw her median and spread to all women's.
COUNTED_FROM_DAYS = 20
ASSUMED_LENGTHS, ASSUMED_DEVIATIONS = (27, 30), (0.08, 0.12)
SPREAD_PER_DEVIATION, LEAST_SPREAD = 1.3, 0.015
ODD_SHARE, ODD_LENGTH_DAYS, ODD_SPREAD = 0.07, 36, 0.45  # cycles that follow no pattern of hers
SHORT_BELOW_DAYS = 21  # each day shorter halves the chance

# The temperature is halfway down on her usual day, counted from the start, give or take a little.
# Real waking temperatures (the QUIDEL cohort) sink later and less sharply.
FALL_REACH = 6
FALL_DAYS = np.arange(-FALL_REACH, FALL_REACH + 1)
LOGGER_FALL_DAYS, THERMOMETER_FALL_DAYS = (-2, -1, 0, 1, 2, 3), (-1.7, -0.5, 0.7, 1.8, 3, 4.5)
LOGGER_FALLS = np.array([bell(FALL_DAYS, day, scale=0.65, tails=10) for day in LOGGER_FALL_DAYS])
THERMOMETER_FALLS = np.array(
    [bell(FALL_DAYS, day, scale=0.75, tails=6) for day in THERMOMETER_FALL_DAYS]
)
USUAL_FALL_SHARE = np.array([0.14, 0.24, 0.26, 0.21, 0.13, 0.02])


def start_chances(phases: Phases, odds: np.ndarray, guessed: np.ndarray) -> np.ndarray:
    """The chance of a true start on each day.

    `odds` is all that speaks for one but temperature. What is usual for her is learnt from the
    `guessed` starts, some of which may be wrong.
    """
    length_share = _her_lengths(np.diff(guessed))
    # [usual fall, day, longest luteal phase that there is room for]
    ending = _endings(phases, _her_luteal(phases, guessed)) * odds[:, None]
    # [usual fall, day, LENGTHS]: the cycle before that day
    links = ending[:, :, LUTEAL_ROOM] * length_share
    # The cycles at either end reach beyond the record.
    days = np.arange(len(odds))
    outlasts = np.interp(days, LENGTHS[::-1], np.cumsum(length_share)[::-1], right=0)
    forwards = _sum_chains(links, ending[:, :, -1] * outlasts)
    following = np.minimum(days[::-1, None] + LENGTHS, days[-1])
    backwards = _sum_chains(links[:, following, np.arange(len(LENGTHS))], outlasts)[:, ::-1]

    last_starts = forwards[:, ::-1][:, outlasts > 0] + np.log(outlasts[outlasts > 0])
    by_fall = np.logaddexp.reduce(last_starts, axis=1)
    total = np.logaddexp.reduce(by_fall + np.log(USUAL_FALL_SHARE))
    return USUAL_FALL_SHARE @ np.exp(forwards + backwards - total)


def _her_lengths(logged: np.ndarray) -> np.ndarray:
    """The chance of each of LENGTHS, around her median, which a few wrong starts leave alone."""
    logs = np.log(logged[(logged >= COUNTED_FROM_DAYS) & (logged <= LONGEST_DAYS)])
    middle = np.median([*logs, *np.log(ASSUMED_LENGTHS)])
    deviation = np.median([*np.abs(logs - middle), *ASSUMED_DEVIATIONS])
    hers = bell(np.log(LENGTHS), middle, SPREAD_PER_DEVIATION * deviation + LEAST_SPREAD)
    odd = bell(np.log(LENGTHS), np.log(ODD_LENGTH_DAYS), ODD_SPREAD)
    share = ((1 - ODD_SHARE) * hers + ODD_SHARE * odd) / LENGTHS
    share *= np.minimum(1, 2.0 ** (LENGTHS - SHORT_BELOW_DAYS))
    return share / share.sum()


def _her_luteal(phases: Phases, guessed: np.ndarray) -> np.ndarray:
    """The chance of each of LUTEAL, given the rises before her starts."""
    rises = phases.rise[(guessed[:, None] - LUTEAL).clip(min=0)]
    odds = np.exp(rises + phases.fall[guessed, None]) @ LUTEAL_SHARES.T  # [start, USUAL_LUTEALS]
    odds = NO_LUTEAL_SHARE + (1 - NO_LUTEAL_SHARE) * odds
    relative = odds / (odds @ USUAL_LUTEAL_SHARE)[:, None]
    evidence = np.log(MISLEADING_SHARE + (1 - MISLEADING_SHARE) * relative).sum(axis=0)
    weights = USUAL_LUTEAL_SHARE * np.exp(evidence - evidence.max())
    return weights @ LUTEAL_SHARES / weights.sum()


def _endings(phases: Phases, luteal_share: np.ndarray) -> np.ndarray:
    """The odds that a cycle which ends before each day has the nights that it has."""
    days = np.arange(len(phases.fall))
    nearby_falls = np.exp(np.nan_to_num(around(phases.fall, FALL_REACH) - phases.fall[:, None]))
    falls = (LOGGER_FALLS if phases.by_logger else THERMOMETER_FALLS) @ nearby_falls.T
    rises = phases.rise[(days[:, None] - LUTEAL).clip(min=0)]
    luteal = np.cumsum(np.exp(rises + phases.fall[:, None]) * luteal_share, axis=1)
    return NO_LUTEAL_SHARE + (1 - NO_LUTEAL_SHARE) * falls[:, :, None] * luteal


def _sum_chains(links: np.ndarray, first: np.ndarray) -> np.ndarray:
    """The logarithm of the weight of all chains that end on each day, as [usual fall, day].

    No cycle is shorter than SHORTEST_DAYS, so that many days are summed at once.
    """
    falls, days, _ = links.shape
    sums = np.zeros((falls, LONGEST_DAYS + days))
    sums[:, LONGEST_DAYS:] = first
    earlier = sliding_window_view(sums, len(LENGTHS), axis=1)
    logs, log_scale = np.empty((falls, days)), np.zeros((falls, 1))
    for begin in range(0, days, SHORTEST_DAYS):
        block = slice(begin, min(begin + SHORTEST_DAYS, days))
        new = sums[:, LONGEST_DAYS:][:, block]
        new += np.einsum("kdl,kdl->kd", earlier[:, block], links[:, block])
        logs[:, block] = np.log(new + 1e-300) + log_scale
        # Rescale the sums that later days still read, or they would overflow.
        live = sums[:, begin : block.stop + 2 * LONGEST_DAYS]
        scale = live.max(axis=1, keepdims=True)
        live /= scale
        log_scale += np.log(scale)
    return logs
