"""Rows to features and scores. Once an article's terms are counted, they stay with the Python workers."""

from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ....conf.settings import Tfidf
from ....udfs.forecast.paper import scored
from ...runtime.frames import Batches, shape_of
from ...runtime.scratch import Scratch
from ...runtime.streams import Stream
from ...text.terms import article_texts, count_terms, vectors_of
from ..model import Weights

_ROWS_TO_BROADCAST = 250_000


class Counted(NamedTuple):
    """Blocks of term counts. A document's id is an `article`, which holds its outlet and its rows."""

    blocks: DataFrame
    article: pa.Field

    def vectors(self, scratch: Scratch, terms: pa.Array) -> Stream:
        return vectors_of(scratch, self.blocks, self.article, terms)


def counted(scratch: Scratch, articles: DataFrame, rows: DataFrame, settings: Tfidf) -> Counted:
    """Once for each article that has a row."""
    row = F.struct(*(name for name in rows.columns if name != "article_id"))
    listed = scratch.cache(rows.groupBy("article_id").agg(F.sort_array(F.collect_list(row)).alias("rows")))
    # Spark would otherwise shuffle the text of every article.
    if (listed.agg(F.sum(F.size("rows"))).collect()[0][0] or 0) <= _ROWS_TO_BROADCAST:
        listed = F.broadcast(listed)
    else:
        articles = articles.join(listed, "article_id", "left_semi")
    article = F.struct(F.col("article_id").alias("id"), "outlet", "rows").alias("article")
    used = articles.join(listed, "article_id").select(article, "title", "text")
    blocks = count_terms(scratch, [article_texts(Stream.spread_over_cores(used))], settings)
    return Counted(blocks, shape_of(used).field("article"))


def scored_rows(scratch: Scratch, rows: Counted, weights: Weights, first_fold: int = 0) -> DataFrame:
    """The rows of the folds that the weights are for, each with its `score`."""
    shared = scratch.broadcast(weights)
    shape = pa.schema(
        [*rows.article.type["rows"].type.value_type, ("article_id", pa.string()), ("score", pa.float64())]
    )

    def score(batches: Batches) -> Batches:
        return (scored(articles, shared.value, first_fold) for articles in batches)

    return rows.vectors(scratch, pa.array(weights["terms"], pa.string())).map(score, shape).to_frame()
