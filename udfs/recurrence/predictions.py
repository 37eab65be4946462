"""The next occurrence, from a rhythm, from what articles announce, or from both. Days count from 1970."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from .announcements import Announced, best_supported, edition, named_years, own_dates
from .chance import chance_of, signs_of
from .clocks import YEAR, date_of
from .dates.spans import MONTHS
from .fitting import HIT_DAYS
from .model import Matches, Mention, iso
from .occurrences import bursts
from .rhythms import Rhythm, Timing
from .series import Series

# A rhythm that is less sure than this gives way to any announcement.
_SURE = 0.95
_SEASON_DAYS = 40


@dataclass(frozen=True)
class Prediction:
    """`period` is None without a rhythm. `cited` are the sentences that it rests on, and `signs` give its chance."""

    timing: Timing
    basis: str
    period: float | None
    signs: dict[str, float]
    confidence: float = 0.0
    reason: str = ""
    cited: list[Mention] = field(default_factory=list)

    def as_row(self) -> dict[str, Any]:
        names = ("next_date", "next_earliest", "next_latest", "next_start", "next_end")
        row: dict[str, Any] = dict(zip(names, map(iso, self.timing), strict=True))
        row |= {"basis": self.basis, "chance": chance_of(self.signs), "signs": self.signs}
        if self.period is None:
            return row
        return row | {"periodic": True, "period_days": round(self.period, 2), "confidence": round(self.confidence, 4)}


def by_rhythm(rhythm: Rhythm, first: int) -> Prediction:
    timing = Timing(*(first + day for day in rhythm.next))
    return Prediction(timing, "rule" if rhythm.rule else "rhythm", rhythm.period, signs_of(rhythm), rhythm.confidence)


def with_announcements(prediction: Prediction | None, matches: Matches, series: Series) -> Prediction | None:
    prediction = _with_named_year(prediction, matches, series)
    dates = own_dates(matches)
    if prediction and prediction.period and prediction.confidence >= _SURE:
        dates = [it for it in dates if abs(it.start - prediction.timing.peak) <= prediction.period / 3]
    if not (announced := best_supported(dates)):
        return prediction
    said = f"{announced.articles} of the articles"
    timing = _as_announced(announced, prediction.timing if prediction else None, matches.as_of)
    signs = {"is announced": 1.0, "only its month is announced": float(announced.end - announced.start > HIT_DAYS)}
    if not prediction:
        return Prediction(
            timing, "announced", None, signs, reason=f"the date is named by {said}", cited=announced.mentions
        )
    expected = prediction.timing
    if (
        announced.start <= max(expected.latest, expected.end)
        and min(expected.earliest, expected.start) <= announced.end
    ):
        reason, signs = f"confirmed by {said}", signs | {"is confirmed": 1.0}
    # A lone date that is vague or far from a sure rhythm is likelier to be of something else.
    elif announced.articles < 2 and prediction.confidence >= _SURE and not _is_plausible(announced, prediction):
        return prediction
    else:
        reason = f"moved from {iso(expected.peak)} by {said}"
    reason = "; ".join(filter(None, [prediction.reason, reason]))
    return replace(
        prediction,
        timing=timing,
        basis="announced",
        signs=signs,
        reason=reason,
        cited=announced.mentions + prediction.cited,
    )


def _is_plausible(announced: Announced, prediction: Prediction) -> bool:
    distance = abs(announced.start - prediction.timing.peak)
    return announced.end - announced.start <= HIT_DAYS and distance <= (prediction.period or 0) / 8


def _as_announced(announced: Announced, expected: Timing | None, as_of: int) -> Timing:
    """A day is taken for the start of an event that lasts. Within a month, the expected day stands."""
    start, end = max(announced.start, as_of + 1), announced.end
    if end - start > HIT_DAYS:
        if expected and start <= expected.peak <= end:
            return expected._replace(earliest=max(expected.earliest, start), latest=min(expected.latest, end))
        middle = (start + end) // 2
        return Timing(middle, start, end, middle, middle)
    last = (
        max(end, expected.end)
        if expected and start == end and abs(start - expected.start) < abs(start - expected.peak) - 2
        else end
    )
    return Timing((start + end) // 2, start, end, start, last)


def _with_named_year(prediction: Prediction | None, matches: Matches, series: Series) -> Prediction | None:
    """ "The 2018 summit" and "usually in June" make June 2018."""
    named, this_year = named_years(matches), date_of(matches.as_of).year
    if max(named, default=0) < this_year or (
        prediction and (prediction.period or 0) < 1.5 * YEAR and prediction.confidence >= _SURE
    ):
        return prediction
    if prediction and (year := date_of(prediction.timing.peak).year) in named:
        return replace(prediction, cited=edition(matches, year).mentions[:1])
    if prediction and prediction.confidence >= _SURE:
        return prediction
    peaks = _peaks_in_season(series, set(named))
    if not peaks:
        return prediction
    usual = peaks[-1] + round(np.median([(peak - peaks[-1] + YEAR / 2) % YEAR - YEAR / 2 for peak in peaks[-3:]]))
    days = {year: usual + round((year - date_of(usual).year) * YEAR) for year in sorted(named)}
    year = next((year for year, day in days.items() if day > max(matches.as_of, peaks[-1] + YEAR / 2)), 0)
    if not year or (prediction and (prediction.period or 0) > 1.5 * YEAR and days[year] > prediction.timing.peak):
        return prediction
    years = [*(date_of(peak).year for peak in peaks[-2:]), year]
    is_even = len(years) == 3 and years[2] - years[1] == years[1] - years[0] > 1
    if not (is_even or (years[-2] in named and year > this_year)):
        return prediction
    day, announced = days[year], edition(matches, year)
    timing = Timing(day, max(day - _SEASON_DAYS, matches.as_of + 1), day + _SEASON_DAYS, day, day)
    month = MONTHS[date_of(day).month - 1]
    reason = f"{year} is named by {announced.articles} of the articles, and it is usually in {month}"
    signs = {"only its year is announced": 1.0}
    # Coming twice at one time of year is the least of a rhythm.
    period = float(day - peaks[-1]) if len(peaks) > 1 else None
    return Prediction(timing, "announced", period, signs, 0.5, reason, announced.mentions[:3])


def _peaks_in_season(series: Series, editions: set[int]) -> list[int]:
    """The peaks of past stories, one a year, at the time of year that has most. Those of named years count double."""
    stories = [(series.first + it.peak, series.rate[it.start : it.end + 1].sum()) for it in bursts(series, 20)]
    days = np.array([day for day, _ in stories], int)
    weights = np.array([math.sqrt(size) * (1 + (date_of(day).year in editions)) for day, size in stories])
    seasons = (days % YEAR).astype(int)
    usual = gaussian_filter1d(np.bincount(seasons, weights, 366).astype(float), 14, mode="wrap").argmax()
    near = np.flatnonzero(np.abs((seasons - usual + 183) % 366 - 183) <= _SEASON_DAYS)
    by_year = {round((days[it] - usual) / YEAR): int(days[it]) for it in near[np.argsort(weights[near], kind="stable")]}
    return sorted(by_year.values())
