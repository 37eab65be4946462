"""Answers any number of queries in one pass over the archive."""

from collections.abc import Iterable, Sequence
from datetime import date

import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf.errors import SakiyomiError
from ...conf.settings import Settings
from ...schemas.recurrence import LIKELIHOODS, OCCURRENCES, RECURRENCES, RHYTHMS
from ...schemas.table import Table
from ...udfs.parcels import PARCEL, by_bucket
from ...udfs.recurrence.answering import ANSWERED, Answerer
from ...udfs.recurrence.clocks import day_number
from ...udfs.recurrence.model import RecurrenceModel
from ...udfs.recurrence.queries import parse_queries
from ...udfs.recurrence.scanning import SCANNED, Search
from ..runtime.frames import Batches, map_stream, to_arrow
from ..runtime.scratch import Scratch
from ..runtime.streams import Stream

TO_SEARCH = ("article_id", "published_at", "title", "text")
# The length of a query's daily series grows with it.
_FURTHEST_AS_OF_DAYS = 50 * 365
# These bound what a task holds of the scan.
_QUERIES_PER_BUCKET, _BUCKETS_PER_TASK = 64, 8
_VOLUMES = -1


def answers(
    scratch: Scratch,
    articles: Stream,
    asked: Iterable[tuple[str, date]],
    models: Sequence[RecurrenceModel],
    settings: Settings,
    in_depth: bool = True,
) -> DataFrame:
    """ANSWERED rows, from articles with the columns TO_SEARCH."""
    search = search_for(asked, models, in_depth)
    queries = len(search.texts)
    buckets = min(queries, max(queries // _QUERIES_PER_BUCKET, _BUCKETS_PER_TASK * scratch.cores))
    shared, packer = scratch.broadcast(search), scratch.packer()
    articles = articles.metered(scratch, f"Searching the archive for {queries:,} queries")

    def scan(batches: Batches) -> Batches:
        bucket = pl.when(pl.col("query") < 0).then(_VOLUMES).otherwise(pl.col("query") % buckets)
        for rows in shared.value.scan(batches):
            yield from (packer.for_bucket(part.to_arrow(), number) for (number,), part in rows.group_by(bucket))

    scanned = scratch.cache(articles.map(scan, PARCEL).to_frame())
    answerer = scratch.broadcast(Answerer(search, _volumes(scanned), settings))

    def answer(batches: Batches) -> Batches:
        for bucket, rows in by_bucket(batches):
            yield answerer.value.answers(range(bucket, queries, buckets), pl.DataFrame(rows))

    # A parcel for every bucket, so that a query with no match is answered too.
    nothing = F.lit(packer.packed([SCANNED.to_frame().to_arrow()])[0].as_py()).alias("rows")
    every = scratch.spark.range(0, buckets, 1, 1).select(F.col("id").cast("int").alias("bucket"), nothing)
    parcels = Stream.of(scanned.where(F.col("bucket") != _VOLUMES).union(every))
    return parcels.shuffled(max(scratch.cores, buckets // _BUCKETS_PER_TASK)).map(answer, ANSWERED).to_frame()


def search_for(asked: Iterable[tuple[str, date]], models: Sequence[RecurrenceModel], in_depth: bool) -> Search:
    by_query: dict[str, set[int]] = {}
    for query, as_of in asked:
        if (as_of - date.today()).days > _FURTHEST_AS_OF_DAYS:
            raise SakiyomiError(f"the as-of date {as_of} is over 50 years away.")
        by_query.setdefault(query, set()).add(day_number(as_of))
    texts = list(by_query)
    return Search(texts, parse_queries(texts), [sorted(days) for days in by_query.values()], models, in_depth)


def _volumes(scanned: DataFrame) -> pl.DataFrame:
    """One row for each model and day."""
    shape = pa.schema(dict.fromkeys(("query", "day", "count"), pa.int32()))

    def opened(batches: Batches) -> Batches:
        return (batch for _, rows in by_bucket(batches) for batch in rows.select(shape.names).to_batches())

    parts = map_stream(scanned.where(F.col("bucket") == _VOLUMES), opened, shape)
    return pl.DataFrame(to_arrow(parts.groupBy("query", "day").agg(F.sum("count").alias("count"))))


def in_columns(answered: DataFrame) -> DataFrame:
    """Those of `recurrences`, with the lists `occurrences`, `rhythms` and `likelihoods`."""
    lists = "".join(f", {table.name} array<struct<{_fields(table)}>>" for table in (OCCURRENCES, RHYTHMS, LIKELIHOODS))
    parsed = answered.withColumn("answer", F.from_json("answer", _fields(RECURRENCES) + lists, {"mode": "FAILFAST"}))
    return parsed.select("query", F.date_from_unix_date("as_of").alias("as_of"), "model", "answer.*")


def _fields(table: Table) -> str:
    return ", ".join(f"{name} {kind}" for name, kind, _ in table.columns if name not in (*table.key, "run_id"))
