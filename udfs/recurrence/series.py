"""A query's daily counts, against the archive's volume. Days count from 1970."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import uniform_filter1d

# A day with less than this share of the archive's usual volume tells too little to be scaled up fully.
_THIN = 0.1


def smoothed(values: np.ndarray, sigma: float) -> np.ndarray:
    """Nearly Gaussian, from three box filters, whose cost does not grow with sigma."""
    width = int(sigma) * 2 + 1
    for _ in range(3):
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
    def covered(self) -> np.ndarray:
        """False in the gaps: runs of empty days far longer than the archive's usual spacing."""
        filled = np.flatnonzero(self.volume)
        spacing = np.diff(filled, append=len(self.volume))
        is_gap = spacing > max(14, 12 * np.quantile(spacing, 0.75))
        covered = np.ones(len(self.volume), bool)
        for start, length in zip(filled[is_gap], spacing[is_gap], strict=True):
            covered[start + 1 : start + length] = False
        return covered

    def counts(self, days: np.ndarray) -> np.ndarray:
        return np.bincount(days - self.first, minlength=len(self.volume)).astype(float)

    def rate(self, counts: np.ndarray) -> np.ndarray:
        """Counts as they would be at the archive's mean volume."""
        share = counts.sum() / self.volume.sum()
        # In an archive about little else, the volume is the event itself.
        return counts if share > 0.2 else counts / np.maximum(self.level, _THIN)
