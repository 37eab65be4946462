"""Each claim as the default model sees it: its reading, its outlet, and what the facts say on the as-of date."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ...udfs.forecast import READINGS
from .corpus import Corpus, object_on

_RECENT_DAYS = 3 * 365
# For so long after a move, an article that names the object that was left is taken to be about that move.
_AFTERMATH_DAYS = 45


def described(corpus: Corpus, claims: DataFrame) -> DataFrame:
    """Days are numbers."""
    current, history, then = F.col("current_object"), F.col("history"), object_on("published_at")

    def is_known(object_: Column) -> Column:
        # A subject that needs a fact had an object before its first, so that one shows no move.
        return object_.isNotNull() | F.lit(not corpus.preset.needs_fact)

    def starts_a_spell(fact: Column, place: Column) -> Column:
        return ~fact["object"].eqNullSafe(F.get(history, place - 1)["object"])

    def spell(back: int) -> Column:
        return F.try_element_at("spells", F.lit(-back))

    moves = F.filter("spells", lambda _, place: (place > 0) | F.lit(not corpus.preset.needs_fact))
    since = F.try_element_at(moves, F.lit(-1))["valid_from"]
    recent = F.filter(moves, lambda fact: F.datediff("as_of", fact["valid_from"]) < _RECENT_DAYS)

    precedes_the_move = is_known(then) & ~then.eqNullSafe(current)
    names_what_was_left = (F.col("object") == spell(2)["object"]).eqNullSafe(True)
    is_in_the_aftermath = names_what_was_left & (F.datediff("published_at", since) <= _AFTERMATH_DAYS)
    # The end of a loan settles nothing: the talk of other moves goes on.
    came_back = (spell(3)["object"] == current).eqNullSafe(True)
    is_stale = F.when(came_back, precedes_the_move & names_what_was_left).otherwise(
        precedes_the_move | is_in_the_aftermath
    )

    surely_none = F.array(*(F.lit(reading == "none").cast("float") for reading in READINGS))
    known = claims.withColumn("spells", F.filter(history, starts_a_spell)).select(
        *("as_of", "window_close", "subject", "object", "current_object", "article_id", "outlet", "context", "status"),
        F.unix_date("published_at").alias("day"),
        F.coalesce("chances", surely_none).alias("chances"),
        F.unix_date(since).alias("since"),
        F.greatest(F.size(recent), F.lit(0)).alias("recent_moves"),
        F.when(is_known(then), then).otherwise(current).alias("object_then"),
        is_stale.alias("is_stale"),
        came_back.alias("came_back"),
        F.array_contains(history["object"], F.col("object")).eqNullSafe(True).alias("was_there"),
        current.isin(*corpus.preset.not_names, "").eqNullSafe(True).alias("is_between"),
        *({"outcome"} & set(claims.columns)),
    )
    return known.withColumns({day: F.unix_date(day) for day in ("as_of", "window_close")})
