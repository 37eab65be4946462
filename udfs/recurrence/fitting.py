"""Finds the clock and phase that best explain a daily series. Days count from its start."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from .clocks import YEAR, Clock, calendar_clocks, steady
from .periods import likely_periods
from .phases import Bet, follow
from .series import Series

# How far an event's news may stray from its beat, in days, with the share of events whose news does.
_STRAYS = {0: 0.3, 1: 0.3, 3: 0.4, 8: 0.3, 20: 0.15, 40: 0.05}
_STAKE = 0.8
HIT_DAYS = 21
_RIVAL_NATS, _DWARFS = 4, 3
_WEEKLY, _UNSCHEDULED, _SISTER = 0.01, 0.1, 0.6
# A cycle with under this share of the usual attention is quiet, whatever its shape.
_QUIET = 0.3
# What is left of the winnings by a cycle with no report: at least this, and less for each article of a usual burst.
_LEAST_SILENCE, _LOUDNESS = 0.35, 0.2
# An edition's year is on the beat so often. Years that are named say little where there are more articles than this.
_NAMED_ON_BEAT, _FEW_ARTICLES = 0.85, 200


class Fit(NamedTuple):
    """`evidence` is the log of the odds on a rhythm, now or once; `running` and `at_phase` are chances, given that."""

    evidence: float
    running: float
    at_phase: float
    clock: Clock
    phase: int
    stray: int

    @property
    def beats(self) -> np.ndarray:
        return self.clock.ticks + self.phase


def best_fit(series: Series, named_years: Collection[int], known_periods: Collection[float]) -> Fit | None:
    """Of the likeliest clock, with the evidence for any. `named_years` are those that articles give as editions."""
    named_years = named_years if series.counts.sum() <= _FEW_ARTICLES else ()
    by_clock = [fits for clock in _clocks(series, known_periods) if (fits := list(_fits(series, clock, named_years)))]
    if not by_clock:
        return None
    totals = [np.logaddexp.reduce([fit.evidence for fit in fits]) for fits in by_clock]
    evidence = np.logaddexp.reduce(totals)
    ranked = sorted(zip(totals, by_clock, strict=True), key=lambda it: -it[0])
    best, *rivals = (
        max(fits, key=lambda fit: fit.evidence)
        for total, fits in ranked
        if total > evidence - _RIVAL_NATS or fits is ranked[0][1]
    )
    if longer := next((fit for fit in rivals if _dwarfs_the_years_between(series, fit, best)), None):
        return longer._replace(evidence=float(evidence))
    # Clocks that agree with it on the next beat add to its chance.
    soon, size = _next_beat(best, len(series.rate)), len(series.rate)
    likely = (fit for fits in by_clock for fit in fits if fit.evidence > evidence - 8)
    agreeing = (fit for fit in likely if abs(_next_beat(fit, size) - soon) <= HIT_DAYS)
    at_phase = sum(math.exp(fit.evidence - evidence) * fit.at_phase for fit in agreeing)
    return best._replace(evidence=float(evidence), at_phase=at_phase)


def _dwarfs_the_years_between(series: Series, longer: Fit, shorter: Fit) -> bool:
    """Each cycle bets the same whatever its size, so a few lines in the years between can pass for the event."""
    if not 0 < shorter.clock.years < longer.clock.years or longer.clock.years % shorter.clock.years:
        return False
    beats = shorter.beats[(shorter.beats >= 0) & (shorter.beats < len(series.rate))][-8:]
    is_its = (np.abs(beats[:, None] - longer.beats) <= HIT_DAYS).any(axis=1)
    if not 2 <= is_its.sum() < len(beats):
        return False
    articles = series.articles_near(beats, HIT_DAYS)
    return bool(np.median(articles[is_its]) >= _DWARFS * (np.median(articles[~is_its]) + 0.75))


def _next_beat(fit: Fit, size: int) -> int:
    """Not one so near that fits would differ on whether it has passed."""
    beats = fit.beats
    return int(beats[np.searchsorted(beats, size + min(fit.clock.period / 8, 30))])


def _clocks(series: Series, known_periods: Collection[float]) -> list[Clock]:
    first, last = series.first, series.first + len(series.rate) - 1
    clocks = [*calendar_clocks(first, last), *[steady(7.0, first, last, _WEEKLY)] * (last - first > 14)]
    for period in likely_periods(series):
        # It is one of very many: they can be told apart by a day or so in the whole span.
        clocks.append(steady(period, first, last, _UNSCHEDULED / min(last - first, 300 * (last - first) / period)))
    # An event's sister, as the summer games are the winter ones', most often has the same period.
    shares = (_SISTER if clock.period in known_periods and not clock.rule else clock.share for clock in clocks)
    return [it._replace(ticks=it.ticks - first, share=share) for it, share in zip(clocks, shares, strict=True)]


def _fits(series: Series, clock: Clock, named_years: Collection[int]) -> Iterator[Fit]:
    period = round(clock.period)
    least = 0 if period < 20 else 1 if period < 200 else 3 if period < 900 else 8
    most = 8 if clock.rule else period / 9
    attention = series.attention(0 if period < 200 else 2)
    quiet = _QUIET * attention.usual
    loudness = series.usual_burst(min(7, period // 4)) - 1 + 2 * series.share_reported(period) ** 4
    silence = max(_LEAST_SILENCE, math.exp(-_LOUDNESS * loudness))
    for stray in (stray for stray in _STRAYS if least <= stray <= most):
        years = max(clock.years, 1)
        phases = years * math.ceil(period / years / max(1, stray * 0.7))
        beliefs, bet = (
            np.empty(phases),
            Bet(attention.blurred(stray), attention.totals, series.days_covered, _STAKE, quiet, silence),
        )
        evidence = follow(bet, clock.ticks, period, phases // years % phases, beliefs, np.empty(phases))
        offsets = np.arange(phases) * period // phases
        if named_years and clock.years > 1:
            dormant = 1 - beliefs.sum()
            beliefs *= _odds_by_named_years(series, clock, offsets, named_years)
            total = dormant + beliefs.sum()
            evidence, beliefs = evidence + math.log(total), beliefs / total
        best, reach = int(beliefs.argmax()), min(HIT_DAYS * phases // period, (phases - 1) // 2)
        at_phase = beliefs.take(range(best - reach, best + reach + 1), mode="wrap").sum()
        evidence += math.log(clock.share * _STRAYS[stray])
        yield Fit(evidence, float(beliefs.sum()), float(at_phase), clock, int(offsets[best]), stray)


def _odds_by_named_years(series: Series, clock: Clock, offsets: np.ndarray, named: Collection[int]) -> np.ndarray:
    """For each phase: how much better it explains the editions named than a yearly rhythm does."""
    years = (series.first + clock.ticks[0] + offsets) // YEAR + 1970
    is_on_beat = (years[:, None] - np.array(list(named))) % clock.years == 0
    each = np.where(is_on_beat, _NAMED_ON_BEAT, (1 - _NAMED_ON_BEAT) / (clock.years - 1)) * clock.years
    # They may be the years of something else.
    return 0.2 + 0.8 * each.prod(axis=1)
