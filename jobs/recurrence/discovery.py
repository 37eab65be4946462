"""Finds what recurs in an archive and what it announces, with no query given."""

import json
from collections.abc import Sequence
from datetime import date
from typing import Any

import polars as pl
import pyarrow as pa
from pyspark.sql import functions as F

from ...conf.settings import Settings
from ...udfs.batches import bounded
from ...udfs.recurrence.clocks import day_number
from ...udfs.recurrence.events import Describer, Sieve, Term, announced_names, events_of
from ...udfs.recurrence.phrases import PHRASE_COUNT, phrase_counts
from ...udfs.recurrence.queries import parse_queries
from ...udfs.recurrence.scanning import articles_until
from ...udfs.text.phrases import listed_words
from ..runtime.frames import Batches
from ..runtime.scratch import Scratch
from ..runtime.streams import Stream
from .search import answers

_FEWEST_ARTICLES = 6
# A term in more of a large archive than this is a part of speech, not an event.
_MOST_SHARE, _LARGE = 0.003, 5000
# A name is seldom written in lower case.
_MOST_LOWER = 0.3
_WORTH_OF_AN_EVENT_NOUN = 3
_DAYS_OF_NOTICE, _MOST_ANNOUNCED = 550, 2000


def frequent_terms(articles: Stream, as_of: date, known: int, limit: int) -> list[str]:
    """As queries. `known` counts the articles up to the as-of date."""

    def count(batches: Batches) -> Batches:
        return (phrase_counts(batch["text"]) for batch in bounded(articles_until(day_number(as_of), batches)))

    counts = articles.map(count, PHRASE_COUNT).to_frame()
    totals = counts.groupBy("term").agg(F.sum("df").alias("df"), F.sum("lower").alias("lower"))
    is_usable = F.col("df").between(_FEWEST_ARTICLES, max(_MOST_SHARE * known, _LARGE))
    usable = totals.where(is_usable & (F.col("lower") < _MOST_LOWER * F.col("df")))
    names_an_event = F.substring_index("term", " ", -1).isin(*listed_words("events"))
    promise = F.col("df") * F.when(names_an_event, _WORTH_OF_AN_EVENT_NOUN).otherwise(1)
    return _as_queries([row.term for row in usable.orderBy(promise.desc(), "term").take(limit)])


def announced_terms(articles: Stream, as_of: date) -> list[str]:
    """As queries: the events that recent articles give a date."""
    last, shape = day_number(as_of), pa.schema({"term": pa.string()})

    def names(batches: Batches) -> Batches:
        for batch in articles_until(last, batches):
            recent = pl.DataFrame(batch).filter(pl.col("day") > last - _DAYS_OF_NOTICE)
            found = announced_names(recent["text"].to_arrow(), recent["day"].cast(pl.Date).to_arrow(), last)
            yield pa.record_batch([found], shape)

    return _as_queries(
        [row.term for row in articles.map(names, shape).to_frame().distinct().orderBy("term").take(_MOST_ANNOUNCED)]
    )


def _as_queries(terms: list[str]) -> list[str]:
    """A word and its plural are one query, which the earlier of them names."""
    texts = [f'"{term}"' if " " in term else term for term in reversed(terms)]
    return list(dict(zip(parse_queries(texts), texts, strict=True)).values())


def recurring(scratch: Scratch, articles: Stream, terms: Sequence[str], as_of: date, settings: Settings) -> list[str]:
    if not terms:
        return []
    sifted = answers(scratch, articles, [(term, as_of) for term in terms], [Sieve()], settings, in_depth=False)
    return [row.query for row in sifted.where(F.get_json_object("answer", "$.periodic") == "true").collect()]


def events(
    scratch: Scratch, articles: Stream, found: Sequence[str], asked: set[str], as_of: date, settings: Settings
) -> list[dict[str, Any]]:
    """From the terms that were found, and the user's own queries."""
    queries = sorted({*found, *asked})
    if not queries:
        return []
    described = answers(scratch, articles, [(query, as_of) for query in queries], [Describer()], settings)
    dated = described.where(F.get_json_object("answer", "$.next_date").isNotNull())
    return events_of([Term(row.query, json.loads(row.answer), row.query in asked) for row in dated.collect()])
