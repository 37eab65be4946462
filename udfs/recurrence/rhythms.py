"""From a series to its rhythms: each one's occurrences, and the next. Days count from the start of the series."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, stdtr, stdtrit

from .clocks import YEAR
from .fitting import HIT_DAYS, Fit, best_fit
from .occurrences import Occurrence, busy_days, occurrence_near, usual_length
from .rules import rule_of
from .series import Series

# The log of the odds against an archive's topic having a rhythm, with a margin for the habits of news.
EVIDENCE_NEEDED = 0.0
# A story can run for a few weeks or months by itself, so a short rhythm needs more, and a recent one.
_FEWEST_OCCURRENCES, _FEWEST_IF_SHORT, _SHORT_DAYS, _MOST_MISSED = 2, 6, 200, 8
# What is left once a rhythm is hidden gives chance another try.
_FURTHER_COST = 1.0
_MOST_RHYTHMS = 3
# Any rhythm may have just stopped or moved, so one that is this likely to run, and at its phase, is not doubted for it.
_RUNNING, _AT_PHASE = 0.9, 0.35
# Each older occurrence counts this much as the one after it.
_MEMORY = 0.8
_FADED = 0.25
_THIN_BURST, _EARLY_DAYS = 2, 6
_OVERLAID = 10


class Timing(NamedTuple):
    """The peak, with its 80% interval, and the first and last days."""

    peak: int
    earliest: int
    latest: int
    start: int
    end: int


@dataclass(frozen=True)
class Rhythm:
    """`height` is the usual rate at a peak, and `at_phase` the belief that it runs at this phase.

    With `is_at_hand`, a beat has only just passed, so it is hard to tell whether its occurrence has.
    """

    period: float
    height: float
    occurrences: list[Occurrence]
    next: Timing
    confidence: float
    rule: str | None
    follows_the_moon: bool
    is_at_hand: bool
    at_phase: float


class _Line(NamedTuple):
    """The peaks' distance from their beats in cycle 0, its change in each cycle, and half the 80% interval."""

    offset: float
    drift: float
    margin: float


def find_rhythms(
    series: Series, named_years: Collection[int], needed: float = EVIDENCE_NEEDED
) -> tuple[list[Rhythm], float]:
    """The rhythms, each found after hiding those before it; and the confidence in the best candidate."""
    rhythms: list[Rhythm] = []
    best = 0.0
    while len(rhythms) < _MOST_RHYTHMS and (fit := best_fit(series, named_years, [it.period for it in rhythms])):
        is_or_was = float(expit(fit.evidence - needed - _FURTHER_COST * bool(rhythms)))
        confidence = is_or_was * min(1, fit.running / _RUNNING, fit.at_phase / _AT_PHASE)
        best = max(best, confidence)
        if confidence < 0.5 or not (rhythm := _rhythm(series, fit, confidence)):
            break
        rhythms.append(rhythm)
        rest = series.without(_near(fit, rhythm, len(series.rate)))
        if rest.rate.sum() < 0.1 * series.rate.sum() or rest.counts.sum() < 3:
            break
        series = rest
    return rhythms, min(best, 0.49)


def _near(fit: Fit, rhythm: Rhythm, size: int) -> np.ndarray:
    """The build-up and the aftermath belong to the occurrence."""
    reach, edges = int(min(fit.clock.period / 5, 120)), np.zeros(size + 1, int)
    days = np.append(fit.beats, [it.peak for it in rhythm.occurrences])
    np.add.at(edges, np.clip(days - reach, 0, size), 1)
    np.add.at(edges, np.clip(days + reach + 1, 0, size), -1)
    return np.cumsum(edges[:-1]) > 0


def _rhythm(series: Series, fit: Fit, confidence: float) -> Rhythm | None:
    size, rule = len(series.rate), rule_of(series, fit)
    beats = rule.beats if rule else fit.beats
    found = _occurrences(series, fit, beats)
    # An occurrence so near the as-of date may be only the build-up.
    newest = max(found, default=0)
    unsure = found.pop(newest) if found and beats[newest] > size - min(fit.clock.period / 4, 30) else None
    if len(found) + bool(unsure) < _FEWEST_OCCURRENCES or not _is_running(
        series, fit.clock.period, list(found.values())
    ):
        return None
    on_beat = {cycle: it for cycle, it in found.items() if abs(it.peak - beats[cycle]) < YEAR / 2}
    if not on_beat:
        return None
    recent = [on_beat[cycle] for cycle in sorted(on_beat)[-5:]]
    line = _line(np.array(list(on_beat)), np.array([it.peak - beats[cycle] for cycle, it in on_beat.items()]), fit)
    line = line._replace(offset=0) if rule else line
    margin = round(line.margin)
    before, after = usual_length(recent)
    if series.usual_burst(7) > _THIN_BURST:
        centres = [beats[cycle] if rule else on_beat[cycle].peak for cycle in sorted(on_beat)[-_OVERLAID:]]
        before, after = busy_days(series, np.array(centres), round(fit.clock.period / 8), is_exact=bool(rule))

    def timing(cycle: int) -> Timing:
        peak = round(beats[cycle] + line.offset + line.drift * cycle)
        return Timing(peak, peak - margin, peak + margin, peak - before, peak + after)

    upcoming = max(found) + 1
    if unsure and _is_over(series, unsure, timing(newest), recent, bool(rule)):
        found[newest], upcoming = unsure, newest + 1
    reported = len(found) / (np.searchsorted(beats, size) - min(found) + 1)
    while _chance_of_being_late(timing(upcoming), size, reported) < 0.5:
        upcoming += 1
    last_due = timing(upcoming - 1)
    was_seen_to_end = rule and upcoming - 1 in found and max(last_due.end, found[upcoming - 1].end) < size - 2
    return Rhythm(
        period=fit.clock.period + line.drift,
        height=float(np.median([series.smooth(4)[it.peak] for it in recent[-3:]])),
        occurrences=sorted(found.values()),
        next=Timing(*(max(size, day) for day in timing(upcoming))),
        confidence=confidence,
        rule=rule and rule.words,
        is_at_hand=(size - HIT_DAYS < last_due.peak and not was_seen_to_end) or timing(upcoming).peak < size,
        follows_the_moon=bool(fit.clock.rule),
        at_phase=fit.at_phase,
    )


def _is_running(series: Series, period: float, past: list[Occurrence]) -> bool:
    """Once a rhythm has stopped, stray articles can seem to carry it on."""
    reach, latest = round(min(7, period / 4)), np.array([it.peak for it in past[-3:]])
    if np.median(series.articles_near(latest, reach)) < _FADED * series.usual_burst(reach):
        return False
    is_recent = latest[-1] >= len(series.rate) - _MOST_MISSED * period
    return period >= _SHORT_DAYS or (len(past) >= _FEWEST_IF_SHORT and is_recent)


def _occurrences(series: Series, fit: Fit, beats: np.ndarray) -> dict[int, Occurrence]:
    """By cycle. One of several years may have fallen a year off its present beat."""
    found: dict[int, Occurrence] = {}
    slips = (0, -365, 365) if fit.clock.years > 1 else (0,)
    for cycle, beat in enumerate(beats.tolist()):
        for slip in slips if beat + 365 < len(series.rate) else (0,):
            occurrence = occurrence_near(series, beat + slip, fit.clock.period, fit.stray)
            if occurrence and occurrence not in found.values():
                found[cycle] = occurrence
                break
    return found


def _is_over(series: Series, latest: Occurrence, expected: Timing, recent: list[Occurrence], has_rule: bool) -> bool:
    today = len(series.rate) - 1
    # An archive that gives an event a line or two gives it them on the day.
    if series.usual_burst(7) <= _THIN_BURST and latest.end >= expected.earliest - _EARLY_DAYS:
        return True
    if today >= expected.peak:
        return latest.end >= expected.earliest and (latest.end >= expected.peak - 2 or today > latest.end)
    if has_rule or latest.peak < expected.earliest or today == latest.end:
        return False

    def size(occurrence: Occurrence) -> float:
        return series.rate[max(0, occurrence.peak - 1) : occurrence.peak + 2].sum()

    return size(latest) >= 0.8 * float(np.median([size(it) for it in recent]))


def _chance_of_being_late(expected: Timing, tomorrow: int, reported: float) -> float:
    """Of an occurrence that has not been seen. Otherwise it has passed, with no report."""
    to_come = float(stdtr(3, (expected.peak + 0.5 - tomorrow) / (expected.latest - expected.peak) * stdtrit(3, 0.9)))
    return 1.0 if expected.peak >= tomorrow else to_come / (to_come + (1 - to_come) * (1 - reported))


def _line(cycles: np.ndarray, offsets: np.ndarray, fit: Fit) -> _Line:
    """A robust fit that favours recent cycles. Only a period that keeps to no calendar can drift."""
    recency = _MEMORY ** np.arange(len(cycles))[::-1]
    may_drift = not (fit.clock.years or fit.clock.rule or fit.clock.period == 7) and len(cycles) > 2
    recency, errors, drift = recency ** (0.3 if may_drift else 1), offsets, 0.0
    for _ in range(4):
        # A moved occurrence should neither drag the date nor widen the interval much.
        weights = recency / np.maximum(1, (errors / (3 * np.median(np.abs(errors)) + 2)) ** 2)
        centred = cycles - np.average(cycles, weights=weights)
        drift = weights @ (centred * offsets) / (weights @ centred**2) if may_drift else 0.0
        offset = np.average(offsets - drift * cycles, weights=weights)
        errors = offsets - offset - drift * cycles
    count = weights.sum() ** 2 / (weights @ weights)
    freedom = max(count - 1 - may_drift, 0) + 2
    # Few occurrences say little of the spread, so two more are imagined.
    variance = (np.average(errors**2, weights=weights) * count + fit.stray**2) / freedom
    return _Line(float(offset), float(drift), max(stdtrit(freedom, 0.9) * math.sqrt(variance * (1 + 1 / count)), 1))
