"""Follows a rhythm's phase from cycle to cycle, by the forward pass of a hidden Markov model.

Each cycle bets that its attention falls at the phase. With no rhythm, the attention at a day over its cycle's mean
averages 1 however bursty the news is, so the winnings are evidence that one huge story cannot inflate.
"""

import math
from typing import NamedTuple

import numpy as np

from ..text.compiling import compiled, scanner

# The chances that from one cycle to the next a rhythm starts, stops, moves anywhere, slips a year, or drifts a step.
_STARTS, _STOPS, _MOVES, _SLIPS, _DRIFTS = 0.05, 0.01, 0.015, 0.02, 0.05
_RUNS_AT_FIRST = 0.7


class Bet(NamedTuple):
    """`attention` is by day, blurred by as much as the event strays. `totals` and `days_covered` are running sums.

    `stake` is the share of reported cycles that report the event. A cycle with under `quiet` attention a day
    counts as unreported, and leaves `silence` of the winnings.
    """

    attention: np.ndarray
    totals: np.ndarray
    days_covered: np.ndarray
    stake: float
    quiet: float
    silence: float


@compiled
def _winnings(bet: Bet, day: int, period: int) -> float:
    size = len(bet.attention)
    if day < 0 or day >= size or bet.days_covered[day + 1] == bet.days_covered[day]:
        return 1.0
    start = max(0, min(day - period // 2, size - period))
    stop = min(start + period, size)
    usual = (bet.totals[stop] - bet.totals[start]) / (bet.days_covered[stop] - bet.days_covered[start])
    return (bet.quiet * bet.silence + (1 - bet.stake) * usual + bet.stake * bet.attention[day]) / (usual + bet.quiet)


@scanner
def follow(bet: Bet, ticks: np.ndarray, period: int, year: int, beliefs: np.ndarray, before: np.ndarray) -> float:
    """The log of the odds against no rhythm. `beliefs` gets the chance that it runs at each phase, at the end.

    The phases are evenly spaced, and `year` of them make a year by which it can slip.
    """
    count, evidence, dormant = len(beliefs), 0.0, 1 - _RUNS_AT_FIRST
    beliefs[:] = _RUNS_AT_FIRST / count
    for tick in ticks:
        if tick >= len(bet.attention):
            break
        running = 1 - dormant
        arrivals = (dormant * _STARTS + running * _MOVES) / count
        dormant = total = dormant * (1 - _STARTS) + running * _STOPS
        for phase in range(count):
            before[phase] = beliefs[phase]
        for phase in range(count):
            earlier, later = before[phase - 1], before[phase + 1 - count]
            belief = (1 - _STOPS - _MOVES - _SLIPS - 2 * _DRIFTS) * before[phase] + _DRIFTS * (earlier + later)
            belief += _SLIPS / 2 * (before[phase - year] + before[phase + year - count]) + arrivals
            beliefs[phase] = belief * _winnings(bet, tick + phase * period // count, period)
            total += beliefs[phase]
        for phase in range(count):
            beliefs[phase] /= total
        dormant /= total
        evidence += math.log(total)
    return evidence
