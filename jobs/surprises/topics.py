"""In a biography, "a flood of letters" is no flood. A word is trusted most where the page is about it or its kind."""

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ...udfs.surprises.senses import DOUBTED, mention_in, trust_in
from ..runtime.frames import map_batches, shape_of
from .model import Library

_NEAR_TOPIC = 0.92
_TRUST = pa.field("trust", pa.float64())


def with_topic(mentions: DataFrame, library: Library) -> DataFrame:
    """Add `is_on_topic`, if the page is the entity's or links to it, and `is_kindred`, if it is any entity's."""
    if library.source != "wikipedia":
        return mentions.withColumns({"is_on_topic": F.lit(False), "is_kindred": F.lit(False)})
    linked = library.links.select(F.col("page_id").cast("string").alias("document"), F.col("title").alias("entity"))
    linked = linked.join(library.entities, "entity", "left_semi").distinct().withColumn("is_on_topic", F.lit(True))
    kindred = library.entities.select(F.col("entity").alias("title"), F.lit(True).alias("is_kindred"))
    rows = mentions.join(linked, ["document", "entity"], "left").join(kindred, "title", "left").fillna(False)
    return rows.withColumn("is_on_topic", F.col("is_on_topic") | _is_own_page())


def trust_in_page(source: str) -> Column:
    """For the first opinion, which has not seen the word."""
    if source != "wikipedia":
        return F.lit(1.0)
    is_near = F.col("is_on_topic") | F.col("is_kindred") | F.col("entity").rlike(r" [^(]")
    return F.when(_is_own_page(), 1.0).when(is_near, _NEAR_TOPIC).otherwise(DOUBTED)


def with_trust_in_word(mentions: DataFrame) -> DataFrame:
    """Add `trust`, for the second opinion, which has seen the word but not the page."""

    def trusted(batch: pa.RecordBatch) -> pa.RecordBatch:
        trusts = [
            trust_in(row["entity"], mention_in(row["sentence"], row["masked"]), row["is_on_topic"], row["is_kindred"])
            for row in batch.to_pylist()
        ]
        return batch.append_column(_TRUST, pa.array(trusts, _TRUST.type))

    return map_batches(mentions, trusted, shape_of(mentions, _TRUST))


def _is_own_page() -> Column:
    return F.col("title") == F.col("entity")
