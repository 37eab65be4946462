"""The section on surprises."""

from pyspark.sql import Window
from pyspark.sql import functions as F

from ...schemas.surprises import SURPRISES
from ..surprises.registry import SURPRISE_MODELS
from .results import Results, Section, cut, link


def surprises(results: Results) -> Section:
    best_first = [F.col("model") != SURPRISE_MODELS.default, F.desc("score"), F.col("sentence")]
    # The kinds take turns, as one may score higher and crowd the other out.
    rank = F.row_number().over(Window.partitionBy("kind").orderBy(*best_first)).alias("rank")
    texts = (cut(F.col(name)).alias(name) for name in ("effect", "sentence", "title", "heading"))
    ranked = results.tables[SURPRISES].select("model", "kind", "entity", "score", "repeats", *texts, link(), rank)
    return results.first(ranked.orderBy("rank", "kind"))
