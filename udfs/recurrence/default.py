"""The default model: the rhythms in a query's matches, joined to the dates that they name."""

from typing import NamedTuple

import numpy as np
import polars as pl

from ...conf.settings import Settings
from .announcements import named_years
from .expectations import expectations
from .model import Answer, Matches, RecurrenceModel, declined, described_occurrences
from .occurrences import bursts
from .predictions import Prediction, by_rhythm, with_announcements
from .rhythms import EVIDENCE_NEEDED, Rhythm, find_rhythms
from .series import Archive, Series, smoothed
from .topics import Topics

_FEWEST_ARTICLES, _FEWEST_IN_A_SUBTOPIC = 3, 12
# A lesser rhythm, such as a tournament's qualifiers, is reported but is not the next occurrence.
_RIVAL_HEIGHT = 0.4
# One with a word of its own, such as the winter games, may be smaller still.
_TOPIC_HEIGHT = 0.15
# Nor is one that is this much less sure than another.
_RIVAL_DOUBT = 0.1
# Trying several subtopics gives chance more tries.
_SUBTOPIC_COST = 4.0
# An article that names another year's edition is seldom of an occurrence.
_OTHER_EDITION = 0.2
_MOST_MENTIONS = 10


class _Named(NamedTuple):
    """A rhythm, with the word that picks out its articles."""

    rhythm: Rhythm
    word: str | None


class DefaultRecurrence(RecurrenceModel):
    name, version = "default", 2

    def answer(self, matches: Matches, archive: Archive, settings: Settings) -> Answer:
        return default_answer(matches, archive)


def default_answer(matches: Matches, archive: Archive) -> Answer:
    series, articles = _series(matches, archive), int(matches.counts.sum())
    found, confidence = _named_rhythms(matches, archive, series) if articles >= _FEWEST_ARTICLES else ([], 0.0)
    answer, prediction = (
        _with_rhythms(matches, found, archive.first) if found else (_without(matches, series, confidence), None)
    )
    prediction = with_announcements(prediction, matches, series)
    cited = prediction.cited if prediction else []
    others = sorted(
        set(matches.mentions) - set(cited), key=lambda it: (it.start, it.end, it.article_id, it.sentence, it.expression)
    )
    answer["mentions"] = [mention.as_row() for mention in [*cited, *others][:_MOST_MENTIONS]]
    if not prediction:
        return answer
    reason = "; ".join(filter(None, [answer["reason"], prediction.reason]))
    return answer | prediction.as_row() | {"reason": reason, "expected": expectations(matches, prediction)}


def _series(matches: Matches, archive: Archive) -> Series:
    counts = archive.counts(matches.days, matches.counts)
    if matches.samples["edition"].count():
        is_of_another = (pl.col("edition") != pl.col("day").cast(pl.Date).dt.year()).fill_null(False)
        shares = matches.samples.group_by("day").agg(share=is_of_another.mean())
        counts[shares["day"].to_numpy() - archive.first] *= 1 - (1 - _OTHER_EDITION) * shares["share"].to_numpy()
    return archive.series(counts)


def _named_rhythms(matches: Matches, archive: Archive, series: Series) -> tuple[list[_Named], float]:
    """Name each of several rhythms by a word; or, where the whole has none, look for one in a part."""
    rhythms, confidence = find_rhythms(series, named_years(matches))
    if len(rhythms) == 1 or matches.samples.is_empty():
        return [_Named(rhythm, None) for rhythm in rhythms], confidence
    topics = Topics(matches, archive.first)
    if rhythms:
        others = [[one for other in rhythms if other is not it for one in other.occurrences] for it in rhythms]
        return [
            _Named(it, topics.marker(it.occurrences, rest)) for it, rest in zip(rhythms, others, strict=True)
        ], confidence
    for word, shares in topics.subtopics(_FEWEST_IN_A_SUBTOPIC):
        part = archive.series(archive.counts(matches.days, matches.counts * shares))
        if rhythms := find_rhythms(part, {}, EVIDENCE_NEEDED + _SUBTOPIC_COST)[0]:
            return [_Named(rhythm, word) for rhythm in rhythms], confidence
    return [], confidence


def _without(matches: Matches, series: Series, confidence: float) -> Answer:
    stories, articles = bursts(series), int(matches.counts.sum())
    reason = "no rhythm"
    if articles < _FEWEST_ARTICLES:
        reason = f"too little evidence: {articles} matching articles"
    # Too few bursts to tell, unless the topic is covered all the time and simply has none.
    elif len(stories) < 3 and np.mean(smoothed(series.counts, 30) > 1e-9) < 0.5:
        reason = f"too little evidence: {len(stories)} occurrences"
    return declined(reason, confidence) | {"occurrences": described_occurrences(matches, stories, series.first)}


def _with_rhythms(matches: Matches, found: list[_Named], first: int) -> tuple[Answer, Prediction]:
    """The answer's own timing is that of the soonest rhythm that matters."""
    rhythms = [named.rhythm for named in found]
    least_confidence = max(it.confidence for it in rhythms) - _RIVAL_DOUBT
    tallest_sure = max(it.height for it in rhythms if it.confidence >= least_confidence)
    tallest = max(it.height for it in rhythms)
    rows, occurrences, major = [], [], []
    for number, (rhythm, word) in enumerate(found, 1):
        named = {"rhythm": number, "refined_query": word and f"{matches.text} {word}"}
        rows.append(by_rhythm(rhythm, first).as_row() | named | {"strength": round(rhythm.height / tallest, 3)})
        is_tall = rhythm.height >= (_TOPIC_HEIGHT if word else _RIVAL_HEIGHT) * tallest_sure
        if is_tall and rhythm.confidence >= least_confidence:
            occurrences += [it | named for it in described_occurrences(matches, rhythm.occurrences, first)]
            major.append((rhythm, rows[-1]))
    rhythm, row = min(major, key=lambda it: it[0].next.peak)
    prediction = by_rhythm(rhythm, first)
    reason = f"{len(rhythm.occurrences)} occurrences, about {rhythm.period:.0f} days apart"
    reason += f", with the peak {rhythm.rule}" * bool(rhythm.rule)
    return row | {
        "follows_the_moon": rhythm.follows_the_moon,
        "reason": reason,
        "occurrences": occurrences,
        "rhythms": rows,
    }, prediction
