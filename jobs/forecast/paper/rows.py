"""The paper's rows, filters and decision rule."""

from collections.abc import Sequence

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from ....conf.presets import Snapshot
from ....conf.settings import Paper
from ...runtime.frames import uniform
from ..corpus import CASE, Corpus, object_on, outcome_since
from ..decision import weightiest


def paper_rows(claims: DataFrame, settings: Paper) -> DataFrame:
    """One article × one object, without round-ups, with the days since the case's first article."""
    return _usable_rows(claims.withColumn("first_day", F.min("published_at").over(Window.partitionBy(*CASE))), settings)


def _usable_rows(timed: DataFrame, settings: Paper) -> DataFrame:
    usable = F.col("object").isNotNull() & (F.col("objects_named") <= settings.max_objects)
    return timed.where(usable).withColumn("days", F.datediff("published_at", "first_day").cast("double"))


def labelled_rows(corpus: Corpus, windows: Sequence[Snapshot]) -> DataFrame:
    """The rows of closed windows that precede the move, in cases with enough rows, with most stays left out."""
    settings = corpus.settings.forecast.paper
    seen = corpus.seen(windows).drop("history", "context")
    # The cases are sampled first, so that only their rows are sorted.
    cases = corpus.with_outcome(seen.groupBy(*CASE).agg(F.min("published_at").alias("first_day")))
    cases = cases.withColumns({"current_object": object_on("first_day"), "outcome_since": outcome_since()})
    moved = ~F.col("outcome").eqNullSafe(F.col("current_object"))
    sampled = moved | (uniform(F.lit(corpus.settings.seed), "window_close", "subject") < settings.stay_share)
    cases = cases.where(corpus.is_forecastable(F.col("current_object")) & sampled).drop("history")
    rows = _usable_rows(seen.join(cases, CASE), settings).where(
        ~moved | (F.col("published_at") < F.col("outcome_since"))
    )
    rows = rows.withColumn("case_rows", F.count("*").over(Window.partitionBy(*CASE)))
    label = (moved & F.col("object").eqNullSafe(F.col("outcome"))).cast("double")
    kept = rows.where(F.col("case_rows") >= settings.min_case_rows)
    return kept.withColumn("label", label).drop("outcome_since", "case_rows", "first_day")


def training_reports(rows: DataFrame) -> DataFrame:
    """Drop the negative rows of an article that has a positive one, and merge rows that are identical.

    An article's rows for one subject share every feature, so they become one row with a `weight`.
    """
    positive_in = F.flatten(
        F.collect_list(F.when(F.col("label") > 0, F.col("folds"))).over(Window.partitionBy("article_id"))
    )
    folds = F.when(F.col("label") > 0, F.col("folds")).otherwise(F.array_except("folds", positive_in))
    kept = rows.withColumn("folds", folds).where(F.size("folds") > 0)
    same = ["article_id", "ingested_at", "window_close", "subject", "days", "label", "folds"]
    return kept.groupBy(*same).agg(F.count("*").cast("double").alias("weight"))


def to_score(rows: DataFrame) -> DataFrame:
    return rows.select("article_id", "fold", *CASE, "object", "published_at", "days")


def object_scores(rows: DataFrame, settings: Paper, evidence: int, until: Column) -> DataFrame:
    """F = h(N) · Σ score, over each object's N rows in the look-back."""
    if settings.look_back_days:
        rows = rows.withColumn("age", F.datediff(until, "published_at")).where(F.col("age") < settings.look_back_days)
    count = F.count("*")
    h = {"mean": 1 / count, "linear": F.lit(1), "log": F.log(count), "quad": settings.alpha * count * count}
    scored = rows.groupBy("fold", *CASE, "object").agg(
        F.round(h[settings.weighting] * F.sum("score"), 6).alias("score"),
        weightiest(F.col("score"), evidence).alias("evidence"),
        count.alias("rows"),
    )
    return scored.where(F.col("rows") >= settings.min_rows).drop("rows")
