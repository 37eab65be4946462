"""The future dates that articles name, and which articles have been read for them."""

from datetime import date
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ...conf import versions
from ...udfs.batches import bounded
from ...udfs.recurrence.dates.reading import DATE_MENTION, mentions_in
from ..runtime.days import day_literal
from ..runtime.frames import digest, map_stream, shape_of, spread
from ..runtime.meters import Meter


class Bookmark(NamedTuple):
    """The articles up to a day that had arrived by some microsecond. The digests are of them and their mentions."""

    last_day: str
    newest_arrival: int
    articles: str
    mentions: str
    code: int = versions.DATE_READING

    @property
    def covers(self) -> Column:
        is_due = F.col("published_at") <= day_literal(date.fromisoformat(self.last_day))
        return is_due & (F.unix_micros("ingested_at") <= self.newest_arrival)


def bookmark_of(articles: DataFrame, mentions: DataFrame) -> Bookmark:
    newest = F.max("published_at").cast("string"), F.max(F.unix_micros("ingested_at"))
    last_day, arrival, read = articles.agg(*newest, digest("article_id", "ingested_at")).collect()[0]
    found = mentions.agg(digest("article_id", "run_id")).collect()[0][0]
    return Bookmark(last_day or str(date.min), arrival or 0, read, found)


def future_mentions(articles: DataFrame, meter: Meter) -> DataFrame:
    texts = articles.select("article_id", "published_at", F.concat_ws("\n", "title", "text").alias("text"))
    shape = shape_of(texts.drop("text"), *DATE_MENTION)

    def mentions(batch: pa.RecordBatch) -> pa.RecordBatch:
        found = mentions_in(batch["text"], batch["published_at"])
        owners = batch.drop_columns("text").take(found["row"])
        return pa.record_batch([*owners.columns, *found.drop_columns("row").columns], shape.names)

    return map_stream(spread(texts), lambda batches: map(mentions, meter.rows_of(bounded(batches))), shape)
