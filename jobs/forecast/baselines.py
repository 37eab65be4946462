"""What a model has to beat."""

from collections.abc import Iterator

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from .corpus import CASE

STAYS = "everyone stays"
MOST_MENTIONED = "most-mentioned club"


def baseline_candidates(claims: DataFrame, *also_by: str) -> Iterator[tuple[str, DataFrame, float]]:
    """Each baseline's name, scored objects and threshold. The most-mentioned object may be the current one."""
    named = claims.where(F.col("object").isNotNull()).groupBy(*also_by, *CASE, "object")
    mentions = named.agg(F.count("*").cast("double").alias("score"), F.array(F.min("article_id")).alias("evidence"))
    yield STAYS, mentions.limit(0), 0
    yield MOST_MENTIONED, mentions, 0
