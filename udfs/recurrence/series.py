"""A query's daily counts, against the archive's volume. Days count from 1970."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.ndimage import uniform_filter1d

# A day with less than this share of the archive's usual volume tells too little to be scaled up fully.
_THIN = 0.1
# Attention is capped at the peak of the year that is so far from the top.
_TALLEST = 3


def smoothed(values: np.ndarray, sigma: float) -> np.ndarray:
    """Nearly Gaussian, from three box filters, whose cost does not grow with sigma."""
    width = int(sigma) * 2 + 1
    for _ in range(3 * (width > 1)):
        values = uniform_filter1d(values, width, mode="constant")
    return np.maximum(values, 0)


@dataclass(frozen=True)
class Archive:
    """The number of articles on each day from `first` to an as-of date."""

    first: int
    volume: np.ndarray

    @cached_property
    def level(self) -> np.ndarray:
        """The volume over a quarter, relative to its mean: too wide for an event to normalise itself away."""
        weights = np.ones(len(self.volume))
        level = smoothed(self.volume.astype(float), 45) / smoothed(weights, 45)
        return level / level.mean()

    @cached_property
    def _weekly(self) -> np.ndarray:
        """Each day's weekday's share of the volume, relative to the others': a Sunday paper is a thick one."""
        weekdays = np.arange(len(self.volume)) % 7
        return np.maximum(7 * np.bincount(weekdays, self.volume) / max(self.volume.sum(), 1), 0.5)[weekdays]

    @cached_property
    def covered(self) -> np.ndarray:
        """False in the gaps: runs of empty days far longer than the archive's usual spacing."""
        filled = np.flatnonzero(self.volume)
        spacing = np.diff(filled, append=len(self.volume))
        is_gap = spacing > max(14, 12 * np.quantile(spacing, 0.75))
        covered = np.ones(len(self.volume), bool)
        for start, length in zip(filled[is_gap], spacing[is_gap], strict=True):
            covered[start + 1 : start + length] = False
        return covered

    def counts(self, days: np.ndarray, articles: np.ndarray) -> np.ndarray:
        return np.bincount(days - self.first, articles, len(self.volume)).astype(float)

    def rate(self, counts: np.ndarray) -> np.ndarray:
        """Counts as they would be at the archive's mean volume."""
        share = counts.sum() / self.volume.sum()
        # In an archive about little else, the volume is the event itself.
        return counts if share > 0.2 else counts / np.maximum(self.level * self._weekly, _THIN)

    def series(self, counts: np.ndarray) -> "Series":
        return Series(self.first, counts, self.rate(counts), self.covered)


class Attention:
    """A rate squared, so that a peak stands out from a steady background, and capped, so that none hides others."""

    def __init__(self, rate: np.ndarray) -> None:
        yearly_peaks = np.sort(np.maximum.reduceat(rate, np.arange(0, len(rate), 365)))
        capped = np.minimum(rate, max(yearly_peaks[-min(_TALLEST, len(yearly_peaks))], rate.max() / 20))
        self.daily, self.usual = capped * capped, float(capped.mean()) ** 2 + 1e-12
        self.totals = np.concatenate([[0], np.cumsum(self.daily)])
        self.blurred = cache(lambda sigma: smoothed(self.daily, sigma))


class Series:
    """One query's articles on each day from `first`, and their rate on the days that the archive covers."""

    def __init__(self, first: int, counts: np.ndarray, rate: np.ndarray, covered: np.ndarray) -> None:
        self.first, self.counts, self.rate, self.covered = first, counts, rate, covered
        self.days_covered = np.concatenate([[0], np.cumsum(covered)])
        self._days, self._totals = np.flatnonzero(counts), np.concatenate([[0], np.cumsum(counts)])
        self.smooth = cache(lambda sigma: smoothed(rate, sigma))
        self.attention = cache(lambda sigma: Attention(self.smooth(sigma)))
        self.usual_burst = cache(self._usual_burst)

    def without(self, is_hidden: np.ndarray) -> "Series":
        return Series(self.first, self.counts * ~is_hidden, self.rate * ~is_hidden, self.covered & ~is_hidden)

    def articles_near(self, days: np.ndarray, reach: int) -> np.ndarray:
        return self._totals.take(days + reach + 1, mode="clip") - self._totals.take(days - reach, mode="clip")

    def _usual_burst(self, reach: int) -> float:
        """How many articles there are within so many days of the usual day that has one."""
        near = self.articles_near(self._days, reach)
        return float(np.sort(near)[len(near) // 2])

    def share_reported(self, period: int) -> float:
        """Of the cycles between the first article and the last."""
        cycles = self._days // period
        return (np.count_nonzero(np.diff(cycles)) + 1) / (cycles[-1] - cycles[0] + 1)
