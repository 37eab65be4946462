"""Periods that follow no calendar, proposed by autocorrelation."""

from functools import cache

import numpy as np
from scipy import fft

from .clocks import YEAR
from .series import Series, smoothed

_SHORTEST, _LONGEST = 6.5, 10.3 * YEAR
# Each resolution in days, with the periods that it looks for.
_BANDS = ((1, _SHORTEST, 70), (4, 60, 800), (16, 300, _LONGEST))
_CANDIDATES = 3


def likely_periods(series: Series) -> list[float]:
    """Those at whose multiples the series most resembles itself."""
    found = set()
    for sigma, shortest, longest in _BANDS:
        longest = min(longest, len(series.rate) / 2.05)
        if longest <= shortest:
            continue
        step = max(1, sigma // 2)
        bursts = np.sqrt(series.smooth(sigma)[::step])
        bursts = (bursts - smoothed(bursts, min(longest / 4, 200) / step)) * series.covered[::step]
        spectrum = fft.rfft(bursts, fft.next_fast_len(2 * len(bursts), True))
        likeness = fft.irfft(spectrum.real**2 + spectrum.imag**2)[: len(bursts)]
        periods, lags = _comb(shortest, step)
        count = np.searchsorted(periods, longest)
        scores = np.append(likeness, 0).take(lags[:, :count], mode="clip").sum(axis=0)
        peaks = np.flatnonzero((scores > np.roll(scores, 1)) & (scores >= np.roll(scores, -1)))
        found |= set(periods[peaks[np.argsort(-scores[peaks])[:_CANDIDATES]]].tolist())
    return sorted(found)


@cache
def _comb(shortest: float, step: int) -> tuple[np.ndarray, np.ndarray]:
    """A grid of periods, fine enough that the last multiple of each moves by about one step; and those multiples."""
    multiples = np.arange(1, 13)[:, None]
    periods = np.arange(shortest, min(14 * shortest, _LONGEST), step / 10)
    return periods, np.rint(periods * multiples / step).astype(int)
