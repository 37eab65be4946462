"""Articles to claims, and the choice of the articles that need linking."""

from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...schemas.forecast import CLAIMS
from ...udfs.batches import bounded, evened
from ...udfs.forecast.gazetteer import Gazetteer
from ...udfs.forecast.ledger import Affected
from ...udfs.forecast.linking import LINK, link_batch, with_credit
from ...udfs.forecast.ordinary import OPENING_LETTERS, USAGE, Ordinary, ordinary_phrases, stage_ends, usage_in
from ..runtime.days import day_literal
from ..runtime.frames import Batches, row_hash, shape_of, to_arrow
from ..runtime.scratch import Scratch
from ..runtime.streams import Stream
from ..text.terms import article_texts

TO_LINK = ["article_id", "published_at", "ingested_at", "outlet", "url", "subject", "title", "text"]
_EPOCH = date(1970, 1, 1)


class Arrivals(NamedTuple):
    """Of the articles. `known` counts those that had arrived by some time, and `first_new` is the others' first day."""

    by_day: dict[date, int]
    newest: int
    known: int
    first_new: date | None


class Cohort(NamedTuple):
    """The claims of one window that one run wrote. Later runs can only delete from it, so it stands for its content.

    `reader` is empty if any is unread, and None if none needs reading.
    """

    run_id: str
    window_close: date
    reader: str | None
    claims: int


def arrivals_of(articles: DataFrame, known_until: int) -> Arrivals:
    arrival = F.unix_micros("ingested_at")
    counts = F.count("*").alias("every"), F.count_if(arrival <= known_until).alias("known")
    days = sorted(articles.groupBy("published_at").agg(*counts, F.max(arrival).alias("newest")).collect())
    return Arrivals(
        by_day={day.published_at: day.every for day in days},
        newest=max((day.newest for day in days), default=0),
        known=sum(day.known for day in days),
        first_new=next((day.published_at for day in days if day.known < day.every), None),
    )


def census_of(claims: DataFrame | None) -> list[Cohort]:
    if claims is None:
        return []
    reader = F.when(F.col("object").isNotNull(), F.coalesce("reader", F.lit("")))
    close = F.coalesce("window_close", day_literal(date.max))
    batches = claims.groupBy("run_id", F.unix_date(close)).agg(F.min(reader), F.count("*")).collect()
    return [
        Cohort(run_id, date.fromordinal(_EPOCH.toordinal() + day), reader, count)
        for run_id, day, reader, count in sorted(batches, key=lambda batch: batch[:2])
    ]


def learned_ordinary(
    scratch: Scratch, articles: DataFrame, by_day: Mapping[date, int], gazetteer: "Broadcast[Gazetteer]"
) -> Ordinary:
    ends = stage_ends(by_day)
    last_days = np.array([(day - _EPOCH).days for day in ends], np.int64)
    usage = USAGE.empty_table()
    if ends:
        openings = (F.substring(name, 1, OPENING_LETTERS).alias(name) for name in ("title", "text"))
        first = articles.where(F.col("published_at") <= day_literal(ends[-1])).select("published_at", *openings)

        def count(batches: Batches) -> Batches:
            return (usage_in(batch, gazetteer.value, last_days) for batch in bounded(batches))

        # A row for each name that is used, in each of a few batches.
        usage = to_arrow(article_texts(Stream.of(first)).map(count, USAGE).to_frame())
    return ordinary_phrases(usage, gazetteer.value, last_days)


def with_affected(scratch: Scratch, articles: DataFrame, affected: Affected) -> DataFrame:
    """Of articles with TO_LINK and `is_due`: those that are due, and those that hold a changed name."""
    if affected.first_day is None:
        return articles.where("is_due").drop("is_due")
    shared = scratch.broadcast(affected)

    def choose(batches: Batches) -> Batches:
        for batch in evened(batches):
            yield batch.filter(batch["is_due"].to_numpy(zero_copy_only=False) | shared.value.among(batch))

    return Stream.of(articles).map(choose, shape_of(articles)).to_frame().drop("is_due")


def linked(scratch: Scratch, articles: Stream, gazetteer: "Broadcast[Gazetteer]", ordinary: Ordinary) -> Stream:
    """The columns of `claims` but its fingerprint, from those of TO_LINK."""
    texts, verdicts = article_texts(articles), scratch.broadcast(ordinary)
    shape = pa.schema([*(field for field in texts.shape if field.name not in ("url", "subject", "text")), *LINK])

    def link(batches: Batches) -> Batches:
        return (link_batch(with_credit(batch), gazetteer.value, verdicts.value) for batch in bounded(batches))

    return texts.map(link, shape).with_constant("preset", gazetteer.value.preset.name)


def differing(old: DataFrame, new: DataFrame) -> DataFrame:
    """The keys of the articles whose claims are not the same in both."""

    def signed(claims: DataFrame, sign: int) -> DataFrame:
        return claims.select(*CLAIMS.key, (row_hash(*CLAIMS.supplied).cast("decimal(20,0)") * sign).alias("hash"))

    balance = signed(old, -1).union(signed(new, 1)).groupBy(*CLAIMS.key).agg(F.sum("hash").alias("balance"))
    return balance.where("balance != 0").drop("balance")
