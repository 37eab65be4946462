"""What stored forecasts have to tell, for the command line and the report alike."""

from datetime import date

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ..runtime.days import day_literal
from .corpus import is_visible

STORY = ["preset", "subject", "object"]
# A smaller change of score, with none of status, is only the passing of time.
_LEAST_CHANGE = 0.05


def reports_seen(claims: DataFrame, forecasts: DataFrame) -> DataFrame:
    """The claims that tell of a move, as they were seen by forecasts that have `preset`, `as_of` and `window_close`."""
    days = forecasts.select("preset", "as_of", F.col("window_close").alias("closes")).distinct()
    # With a rolling horizon a claim has no window, and a forecast looks as far back as it does ahead.
    a_horizon_ago = F.date_sub("as_of", F.datediff("closes", "as_of"))
    opens = F.when(F.col("window_close").isNull(), a_horizon_ago)
    opens = opens.when(F.col("window_close") == F.col("closes"), day_literal(date.min))
    tells_of_a_move = F.col("object").isNotNull() & ~F.col("status").eqNullSafe("none")
    seen = claims.join(F.broadcast(days), "preset").where(is_visible(opens, F.col("as_of")) & tells_of_a_move)
    return seen.select(*STORY, "as_of", "published_at", "status", "article_id")


def change() -> Column:
    return F.coalesce("score", F.lit(0.0)) - F.coalesce("previous_score", F.lit(0.0))


def moved_stories(now: DataFrame, then: DataFrame, news: DataFrame) -> DataFrame:
    """From two days' `stories`, and the reports between them. `article_id` is the article that moved each."""
    then = then.select(*STORY, F.col("status").alias("previous_status"), F.col("score").alias("previous_score"))
    both = now.select(*STORY, "status", "score", "article_id").join(then, STORY, "full")
    has_new_status = F.col("status").isNotNull() & ~F.col("status").eqNullSafe(F.col("previous_status"))
    moved = both.where(has_new_status | (F.abs(change()) >= _LEAST_CHANGE))
    newest = F.max(F.struct("published_at", "article_id"))["article_id"]
    for name, key in {"on_story": STORY, "on_subject": ["preset", "subject"]}.items():
        moved = moved.join(news.groupBy(*key).agg(newest.alias(name)), key, "left")
    # A story with no news of its own was moved by a rival's, or by time alone.
    cause = F.when(has_new_status, F.col("article_id")).otherwise(F.coalesce("on_story", "on_subject"))
    return moved.select(*STORY, "previous_status", "status", "previous_score", "score", cause.alias("article_id"))
