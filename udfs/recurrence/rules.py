"""Sharpens a yearly rhythm into a rule that names its day. Days count from the start of the series."""

from typing import NamedTuple

import numpy as np

from .clocks import date_of, days_by_rule
from .fitting import Fit
from .series import Series, smoothed

_REACH, _FEWEST_YEARS = 15, 4
# Where a report falls around a rule's day: some look ahead, and a morning paper is a day late.
_AROUND = {-3: 0.05, -2: 0.08, -1: 0.17, 0: 0.5, 1: 0.14, 2: 0.06}
_STAKE, _MEMORY = 0.75, 0.93
# The log of each rule's share among the events of its kind, against having no rule.
_FIXED_DAY, _NTH_WEEKDAY, _AFTER_NTH_WEEKDAY = -3.6, -3.6, -5.8


class Rule(NamedTuple):
    words: str
    beats: np.ndarray


def rule_of(series: Series, fit: Fit) -> Rule | None:
    beats = fit.beats
    if not fit.clock.years and not fit.clock.rule:
        return None
    shares = _shares(series, beats)
    is_reported = shares.sum(axis=1) > 0
    weights = _MEMORY ** np.cumsum(is_reported[::-1])[::-1] * is_reported
    sharp = np.sum([weight * np.roll(shares, -step, axis=1) for step, weight in _AROUND.items()], axis=0)

    def evidence(near: np.ndarray, days: np.ndarray) -> np.ndarray:
        """Of each row of days."""
        found = near[np.arange(len(beats)), np.clip(days - beats, -_REACH, _REACH) + _REACH]
        return np.log(1 - _STAKE + _STAKE * (2 * _REACH + 1) * found) @ weights

    if fit.clock.rule:
        shifted = beats + np.arange(-6, 7)[:, None]
        best = shifted[evidence(sharp, shifted).argmax()]
        return Rule(fit.clock.rule(date_of(series.first + best[best >= len(series.rate)][0])), best)
    if is_reported.sum() < _FEWEST_YEARS:
        return None
    usual = date_of(series.first + beats[-1])
    years = [usual.year + step * fit.clock.years for step in range(1 - len(beats), 1)]
    rules = days_by_rule(usual, years)
    days = np.array(list(rules.values())) - series.first
    odds = evidence(sharp, days) + [_plausibility(words) for words in rules]
    without = evidence(smoothed(shares, 3), beats + np.arange(-4, 5)[:, None]).max() - 1
    return Rule(list(rules)[odds.argmax()], days[odds.argmax()]) if odds.max() > without else None


def _shares(series: Series, beats: np.ndarray) -> np.ndarray:
    """For each beat, how its news is spread over the days around it."""
    days = beats[:, None] + np.arange(-_REACH, _REACH + 1)
    rates = series.rate.take(days, mode="clip") * (
        (days >= 0) & (days[:, -1:] < len(series.rate) + _REACH // 2) & (days < len(series.rate))
    )
    rates = rates**1.5
    return rates / np.maximum(rates.sum(axis=1, keepdims=True), 1e-9)


def _plausibility(words: str) -> float:
    if " after " in words:
        return _AFTER_NTH_WEEKDAY
    return _NTH_WEEKDAY if words.startswith("on the ") else _FIXED_DAY
