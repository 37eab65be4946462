"""When the event was in the news. Days count from the start of the series."""

from statistics import median_low
from typing import NamedTuple

import numpy as np

from .series import Series

_LEAST_PROMINENCE = 1.5
# An occurrence with so few articles may have none between its first days and its last.
_FEW_ARTICLES, _LONGEST_GAP = 6, 24
# The event is on while it has this share of the attention at its centre. Laying peak on peak makes the centre taller.
_BUSY_BY_RULE, _BUSY = 0.6, 0.45


class Occurrence(NamedTuple):
    start: int
    peak: int
    end: int


def occurrence_near(series: Series, beat: int, period: float, stray: int) -> Occurrence | None:
    """However faint, if it stands out from its own cycle."""
    reach = round(max(1, min(period / 5, 20 + 2 * stray)))
    sigma = min(round(period / 30), 3)
    days = np.arange(max(0, beat - reach), min(len(series.rate), beat + reach + 1))
    if not series.counts[days].any():
        return None
    smooth, attention = series.smooth(sigma), series.attention(sigma)
    peak = days[np.argmax(smooth[days] * np.exp(-(((days - beat) / reach) ** 2)) * (series.counts[days] > 0))]
    cycle = attention.daily[max(0, peak - round(period / 2)) : peak + round(period / 2) + 1]
    if attention.daily[peak] < _LEAST_PROMINENCE * min(cycle.mean(), 4 * np.sort(cycle)[len(cycle) * 3 // 4]):
        return None
    found = _extent(series.rate, smooth, peak, round(period / 4))
    close = days[(series.counts[days] > 0) & (np.abs(days - peak) <= _LONGEST_GAP)]
    if series.counts[days].sum() <= _FEW_ARTICLES:
        return Occurrence(min(found.start, int(close[0])), found.peak, max(found.end, int(close[-1])))
    return found


def _extent(rate: np.ndarray, smooth: np.ndarray, peak: int, reach: int) -> Occurrence:
    """The days around a peak that have a third of its attention, with the busiest of those nearest it."""
    first = max(0, peak - reach)
    low = np.flatnonzero(smooth[first : peak + reach + 1] < smooth[peak] / 3) + first
    start = low[low < peak].max(initial=first - 1) + 1
    end = low[low > peak].min(initial=min(len(rate), peak + reach + 1)) - 1
    days = np.flatnonzero(rate[start : end + 1]) + start
    if not len(days):
        return Occurrence(int(peak), int(peak), int(peak))
    return Occurrence(int(days[0]), int(days[np.argmax(rate[days] * smooth[days] ** 4)]), int(days[-1]))


def usual_length(recent: list[Occurrence]) -> tuple[int, int]:
    """The days before the peak, and after."""
    return median_low(it.peak - it.start for it in recent), median_low(it.end - it.peak for it in recent)


def busy_days(series: Series, centres: np.ndarray, reach: int, is_exact: bool) -> tuple[int, int]:
    """The days before the centre, and after, in the occurrences laid over each other. That thins their build-up."""
    rates = series.rate.take(centres[:, None] + np.arange(-reach, reach + 1), mode="clip")
    shares = (rates / np.maximum(rates.sum(axis=1, keepdims=True), 1e-9)).mean(axis=0)
    height = shares[max(0, reach - 1) : reach + 2].mean()
    surplus = shares - (_BUSY_BY_RULE if is_exact else _BUSY) * height
    before, after = (np.append(0, side.cumsum()).argmax() for side in (surplus[:reach][::-1], surplus[reach + 1 :]))
    return int(before), int(after)


def bursts(series: Series, most: int = 12) -> list[Occurrence]:
    """The largest stories of a series that has no rhythm."""
    smooth = series.smooth(4)
    left, least = smooth.copy(), max(3 * smooth.mean(), smooth.max() / 20)
    found: list[Occurrence] = []
    while len(found) < most and left.max() > least:
        occurrence = _extent(series.rate * (left > 0), left, int(left.argmax()), 180)
        found.append(occurrence)
        left[max(0, occurrence.start - 30) : occurrence.end + 31] = 0
    return sorted(found)
