"""The published method."""

from typing import NamedTuple

import numpy as np

from ...conf.settings import RecurrencePaper, Settings
from ...schemas.recurrence import LIKELIHOODS
from .model import Answer, Matches, RecurrenceModel, declined, described_occurrences, iso
from .occurrences import Occurrence
from .series import Archive

STOP_WORDS = [
    "a",
    "about",
    "among",
    "an",
    "and",
    "as",
    "at",
    "but",
    "by",
    "for",
    "from",
    "in",
    "it",
    "of",
    "on",
    "only",
    "or",
    "that",
    "the",
    "to",
]
_WEIGHTS = {"number": 1.0, "span": 0.75, "width": 0.3, "scale": 0.0}
_HORIZON = {"year": 20, "month": 120, "week": 520, "day": 400}


class Events(NamedTuple):
    start: np.ndarray
    mode: np.ndarray
    width: np.ndarray
    scale: np.ndarray


class PaperRecurrence(RecurrenceModel):
    name, version = "paper", 1
    detail = LIKELIHOODS
    volume_words = STOP_WORDS

    def answer(self, matches: Matches, archive: Archive, settings: Settings) -> Answer:
        return _answer(matches, archive, settings.recurrence.paper, settings.seed)


def unit_of(days: np.ndarray, unit: str) -> np.ndarray:
    """Weeks start on Monday."""
    if unit in ("year", "month"):
        return np.asarray(days).astype("M8[D]").astype(f"M8[{unit[0].upper()}]").astype(int)
    return (days + 3) // 7 if unit == "week" else days


def first_day(units: np.ndarray, unit: str) -> np.ndarray:
    if unit in ("year", "month"):
        return np.asarray(units).astype(f"M8[{unit[0].upper()}]").astype("M8[D]").astype(int)
    return units * 7 - 3 if unit == "week" else units


def sampled(days: np.ndarray, counts: np.ndarray, cap: int, seed: int) -> np.ndarray:
    """The days' counts in a sample of at most about `cap` articles: from each decade, its share."""
    if not cap or counts.sum() <= cap:
        return counts
    rng, decades = np.random.default_rng(seed), unit_of(days, "year") // 10
    strata = (counts[decades == decade] for decade in np.unique(decades))
    return np.concatenate([rng.multivariate_hypergeometric(it, round(cap * it.sum() / counts.sum())) for it in strata])


def events_in(weights: np.ndarray, settings: RecurrencePaper) -> Events:
    """Each run of units above the cutoff, in a series scaled to mean 1."""
    weights = weights / (weights.mean() or 1)
    padded = np.pad(weights, (settings.window // 2, (settings.window - 1) // 2), "edge")
    average = np.convolve(padded, np.ones(settings.window) / settings.window, "valid")
    cutoff = average + settings.alpha * average.var() + settings.beta * average.mean()
    edges = np.flatnonzero(np.diff(weights > cutoff + 1e-12, prepend=False, append=False))
    runs = list(zip(edges[::2], edges[1::2], strict=True))
    modes = np.array([start + weights[start:stop].argmax() for start, stop in runs], int)
    return Events(edges[::2], modes, edges[1::2] - edges[::2], np.array([weights[a:b].sum() for a, b in runs]))


def periodicity(modes: np.ndarray, widths: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """P for each row of events."""
    varying = {"span": np.diff(modes), "width": widths, "scale": scales}
    penalty = sum(_WEIGHTS[name] * values.std(-1) / values.mean(-1) for name, values in varying.items())
    return np.exp(-_WEIGHTS["number"] / modes.shape[-1] - penalty)


def likelihoods(events: Events, now: int, unit: str) -> tuple[np.ndarray, np.ndarray]:
    """Each future unit, and the highest P with an event added there and the most crowded ones removed in turn."""
    future = np.arange(now + 1, now + 1 + _HORIZON[unit])
    added = (future, events.width.mean(), events.scale.mean())
    table = np.empty((3, len(future), len(events.mode) + 1))
    for row, past, new in zip(table, (events.mode, events.width, events.scale), added, strict=True):
        row[:, :-1], row[:, -1] = past, new
    best = periodicity(*table)
    while table.shape[2] > 3:
        crowded = (table[0, :, 2:] - table[0, :, :-2]).argmin(axis=1) + 1
        table = table[:, np.arange(table.shape[2]) != crowded[:, None]].reshape(3, len(future), -1)
        best = np.maximum(best, periodicity(*table))
    return future, best


def _answer(matches: Matches, stop_words: Archive, settings: RecurrencePaper, seed: int) -> Answer:
    """`stop_words` holds each day's count of articles, summed over the paper's 20 words."""
    unit = settings.unit
    units = unit_of(np.arange(stop_words.first, matches.as_of + 1), unit)
    volume = np.bincount(units - units[0], stop_words.volume) / len(STOP_WORDS)
    daily = sampled(matches.days, matches.counts, settings.cap, seed)
    counts = np.bincount(unit_of(matches.days, unit) - units[0], daily, len(volume))
    events = events_in(np.divide(counts, volume, out=np.zeros(len(volume)), where=volume > 0), settings)

    def day_of(offsets: np.ndarray) -> np.ndarray:
        return first_day(units[0] + offsets, unit)

    occurrences = []
    for start, mode, width in zip(events.start, events.mode, events.width, strict=True):
        within = matches.counts * ((matches.days >= day_of(mode)) & (matches.days < day_of(mode + 1)))
        busiest = matches.days[within.argmax()] if within.any() else day_of(mode)
        occurrences.append(
            Occurrence(int(day_of(start)), int(busiest), min(int(day_of(start + width)) - 1, matches.as_of))
        )
    answer = {"occurrences": described_occurrences(matches, occurrences, 0)}
    if len(occurrences) < 2:
        return answer | declined(f"too little evidence: {len(occurrences)} occurrences")
    # What is left of the as-of date's own unit is future too, unless its event has come.
    is_open = day_of(np.array(len(volume))) - 1 > matches.as_of and events.start[-1] + events.width[-1] < len(volume)
    future, chances = likelihoods(events, len(volume) - 1 - int(is_open), unit)
    starts, ends, best = np.maximum(day_of(future), matches.as_of + 1), day_of(future + 1) - 1, chances.argmax()
    return answer | {
        "periodic": True,
        "confidence": float(chances[best]),
        "reason": f"the {unit} with the highest likelihood",
        "period_days": float(day_of(future[best]) - day_of(events.mode[-1])),
        "next_date": iso((starts[best] + ends[best]) // 2),
        "next_earliest": iso(starts[best]),
        "next_latest": iso(ends[best]),
        "likelihoods": [
            {"start_date": iso(start), "end_date": iso(end), "likelihood": float(chance)}
            for start, end, chance in zip(starts, ends, chances, strict=True)
        ],
    }
