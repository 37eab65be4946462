"""Tells which terms are events, and makes one event of those that rise together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from ...conf.settings import Settings
from ..text.forms import singular
from ..text.phrases import common_words, listed_words
from ..text.words import phrase_words
from .clocks import day_number
from .dates.reading import mentions_in
from .default import default_answer
from .fitting import best_fit
from .model import Answer, Matches, RecurrenceModel, declined
from .naming import Name, name_of
from .phrases import CALENDAR_WORDS
from .series import Archive

# Among thousands of terms, many reach an ordinary confidence by chance.
_LEAST_EVIDENCE, _LEAST_CONFIDENCE, _LEAST_CHANCE = 2.5, 0.95, 0.4
# What comes more often than this is a column.
_SHORTEST_PERIOD = 27
# The least share of a term's articles that lie near its occurrences: by how far its name says that it is an event.
_NEAR_DAYS, _FOCUS_OF_AN_EVENT, _FOCUS_OF_A_NAME, _FOCUS_OF_ORDINARY_WORDS = 15, 0.3, 0.58, 0.78
_LEAST_PLACED = 0.22
# A season's topic seldom keeps to a day of the calendar, so what does needs less focus.
_WORTH_OF_A_RULE = 0.13
# Any name can fall in one season a few times.
_FEWEST_OCCURRENCES_OF_A_NAME = 6
_VENUES = frozenset(["arena", "city", "hall", "park", "square", "stadium"])
# A noun may be a verb, as in "Yankees Rally", so a small term needs another sign.
_WEIGHTY, _FOCUSED_OR_PLACED = 20, 0.74
# Belmont Stakes is a better name than Belmont, but Christmas Eve is only a part of Christmas.
_WORTH_OF_A_NOUN = 10
_MOST_PASSAGES = 300
_SAME_EVENT_DAYS, _SHARED_ARTICLES = 14, 0.4


class Sieve(RecurrenceModel):
    """Passes the terms that are worth reading, from their counts alone."""

    name, version = "sieve", 1

    def answer(self, matches: Matches, archive: Archive, settings: Settings) -> Answer:
        series = archive.series(archive.counts(matches.days, matches.counts))
        density = series.smooth(8)
        is_busy = density >= np.sort(density)[-len(density) // 8]
        if series.rate[is_busy].sum() < _FOCUS_OF_AN_EVENT * series.rate.sum():
            return declined("it is always in the news")
        fit = best_fit(series, (), ())
        return {"periodic": bool(fit and fit.evidence > _LEAST_EVIDENCE and fit.running > 0.5)}


class Describer(RecurrenceModel):
    """The default model's answer, with what a calendar needs to name it and to merge it."""

    name, version = "describer", 1

    def answer(self, matches: Matches, archive: Archive, settings: Settings) -> Answer:
        answer = default_answer(matches, archive)
        if not answer.get("next_date"):
            return answer
        past = [it for it in answer["occurrences"] if it.get("rhythm") == answer.get("rhythm")]
        peaks = np.array([day_number(date.fromisoformat(it["peak_date"])) for it in past], int)
        reach = min(_NEAR_DAYS, answer.get("period_days", 365) / 8)

        def is_near(days: np.ndarray) -> np.ndarray:
            return (np.abs(days[:, None] - peaks) <= reach).any(axis=1)

        samples = matches.samples
        near = samples.filter(is_near(samples["day"].to_numpy())) if answer["periodic"] else samples
        read = near.sort(pl.col("article_id").hash(0)).head(_MOST_PASSAGES)
        name = name_of(read["passage"].to_arrow(), matches.query.words, len(matches.query.required[0][0]))
        sentence = answer["mentions"][0]["sentence"] if answer["basis"] == "announced" else None
        return answer | {
            "occurrences": len(past) if answer["periodic"] else 0,
            "headline": sentence or _headline(near, name, max(peaks, default=matches.as_of)),
            "name": name,
            "focus": matches.counts[is_near(matches.days)].sum() / matches.counts.sum(),
            "article_ids": read["article_id"].to_list(),
        }


def _headline(samples: pl.DataFrame, name: Name | None, day: int) -> str | None:
    """The nearest to that day which has the whole name, where the term may be only a word of it."""
    has_name = pl.col("headline").str.contains(name.written if name else "", literal=True)
    ordered = samples.sort(~has_name, (pl.col("day") - day).abs(), pl.col("headline").str.len_chars(), "headline")
    return next(iter(ordered["headline"]), None)


def announced_names(texts: pa.Array, days: pa.Array, as_of: int) -> list[str]:
    """Phrases that end in a noun such as summit, in the sentences that date something after the as-of date."""
    nouns = "|".join(sorted(listed_words("events") - {"day", "week", "open", "report", "show", "race"}))
    pattern = re.compile(
        rf"\b(?:[A-Z][\w’'-]* ){{1,4}}(?:(?:presidential|parliamentary|general|federal) )?(?i:{nouns})\b"
    )
    dated = pl.DataFrame(mentions_in(texts, days)).filter(pl.col("end_date").cast(pl.Int32) > as_of)
    names = phrase_words(name for sentence in dated["sentence"].unique() for name in pattern.findall(sentence))
    return sorted({" ".join(own) for words in names if (own := _from_a_proper_word(words))})


def _from_a_proper_word(words: tuple[str, ...]) -> tuple[str, ...]:
    """A headline gives every word a capital."""
    ordinary = common_words() | CALENDAR_WORDS
    return next((words[place:] for place, word in enumerate(words[:-1]) if word not in ordinary and len(word) > 1), ())


@dataclass(frozen=True)
class Term:
    """A query and its answer from the Describer. One that `is_asked` is a user's own."""

    query: str
    answer: Answer
    is_asked: bool

    @property
    def name(self) -> Name:
        written, words, placed = self.answer["name"] or (self.query.replace('"', ""), (), 0)
        return Name(written, tuple(words), placed)

    @property
    def due(self) -> int:
        return day_number(date.fromisoformat(self.answer["next_date"]))

    @property
    def weight(self) -> float:
        return self.answer["focus"] ** 2 * self.answer["articles"]

    @property
    def recurs(self) -> bool:
        answer = self.answer
        return (
            answer["periodic"]
            and answer["confidence"] >= _LEAST_CONFIDENCE
            and answer["chance"] >= _LEAST_CHANCE
            and answer["period_days"] >= _SHORTEST_PERIOD
        )

    @property
    def is_an_event(self) -> bool:
        """And not a person, a team or a season's topic, which rise with one."""
        name, answer = self.name, self.answer
        if self.is_asked or not self.recurs:
            return self.is_asked or (answer["basis"] == "announced" and name.has_event_noun)
        has_rule = answer["basis"] == "rule"
        is_a_feast = answer.get("follows_the_moon") and len(name.words) <= 2 and common_words().isdisjoint(name.words)
        if name.has_event_noun or is_a_feast:
            is_clear = has_rule or self.weight >= _WEIGHTY or answer["focus"] + name.placed >= _FOCUSED_OR_PLACED
            return is_clear and answer["focus"] >= _FOCUS_OF_AN_EVENT
        least = (_FOCUS_OF_ORDINARY_WORDS if name.is_ordinary else _FOCUS_OF_A_NAME) - _WORTH_OF_A_RULE * has_rule
        is_unmistakable = not name.is_ordinary and answer["focus"] >= _FOCUS_OF_ORDINARY_WORDS
        is_placed = name.placed >= _LEAST_PLACED / (2 if is_unmistakable or has_rule else 1)
        is_proven = is_unmistakable or answer["occurrences"] >= _FEWEST_OCCURRENCES_OF_A_NAME
        is_a_name = bool(name.own_words) and name.words[-1] not in _VENUES
        return is_a_name and answer["focus"] >= least and is_placed and is_proven


def events_of(terms: Sequence[Term]) -> list[dict[str, Any]]:
    """Rows of `calendar`, but for their dates of reading and ids. A user's own queries are never merged away."""

    def standing(term: Term) -> tuple:
        return not term.is_asked, -term.weight * (_WORTH_OF_A_NOUN if term.name.has_event_noun else 1), term.query

    groups: list[list[Term]] = []
    for term in sorted((term for term in terms if term.is_an_event), key=standing):
        group = None if term.is_asked else next((it for it in groups if _belongs(term, it)), None)
        if group is None:
            groups.append(group := [])
        group.append(term)
    return [
        group[0].answer | {"query": group[0].query, "name": _shown(group[0]), "terms": sorted(it.query for it in group)}
        for group in groups
    ]


def _shown(term: Term) -> str:
    """A user's query that is more than one phrase is its own name."""
    is_one_phrase = re.fullmatch(r'"[^"]*"|[^\s"]+', term.query)
    return term.name.written if is_one_phrase else term.query.replace('"', "")


def _belongs(term: Term, group: Sequence[Term]) -> bool:
    names = {tuple(map(singular, it.name.words)) for it in group} - {()}
    return tuple(map(singular, term.name.words)) in names or _are_one(term, group[0])


def _are_one(term: Term, other: Term) -> bool:
    own, others = ({singular(word) for word in it.name.own_words} for it in (term, other))
    articles, theirs = (set(it.answer["article_ids"]) for it in (term, other))
    rise_together = len(articles & theirs) >= _SHARED_ARTICLES * min(len(articles), len(theirs))
    is_close = abs(term.due - other.due) <= _SAME_EVENT_DAYS
    return is_close and (rise_together or (bool(own and others) and (own <= others or others <= own)))
