"""The sections on forecasts: what changed, who may join or leave each object, and each subject's stories."""

from dataclasses import replace
from datetime import date

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from ...schemas.forecast import CLAIMS, FORECAST_CANDIDATES, FORECASTS, STORIES
from ..forecast.registry import FORECAST_MODELS
from ..forecast.telling import STORY, change, moved_stories, reports_seen
from ..runtime.days import day_literal
from ..runtime.frames import greatest_rows
from .results import Results, Section, is_probability

_CASE = ["preset", "model", "subject"]
_OPTIONS, _MOVES_OF_OBJECT, _REPORTS, _POINTS = 5, 10, 12, 40
_LEAST_SCORE_OF_A_MOVE = 0.01


def newest_forecasts(results: Results) -> DataFrame:
    return results.scratch.cache(results.newest(FORECASTS, "preset", "model").drop("run_id", "evidence"))


def changes(results: Results, forecasts: DataFrame) -> Section:
    """Since the forecast before, if its window is still open."""
    cases, stored = _by_default_model(forecasts), results.tables[STORIES]
    days = cases.select("preset", F.col("as_of").alias("newest")).distinct()
    dated = stored.join(F.broadcast(days), "preset")
    earlier = dated.where((F.col("as_of") < F.col("newest")) & (F.col("window_close") >= F.col("newest")))
    before = days.join(earlier.groupBy("preset").agg(F.max("as_of").alias("since")), "preset", "left")
    before = F.broadcast(results.scratch.cache(before))
    dated = stored.join(before, "preset")
    news = reports_seen(results.tables[CLAIMS], cases).join(before, "preset")
    news = news.where(F.col("published_at") > F.coalesce("since", day_literal(date.min)))
    moved = moved_stories(dated.where("as_of = newest"), dated.where("as_of = since"), news)
    moved = moved.join(cases.select("preset", "subject", "current_object"), ["preset", "subject"], "left")
    has_happened = F.col("status").isNull() & F.col("object").eqNullSafe(F.col("current_object"))
    rise = F.when(has_happened, 1 - F.col("previous_score")).otherwise(change())
    described = results.with_article(results.scratch.cache(moved))
    described = described.withColumns({"has_happened": has_happened, "change": rise})
    section = results.first(described.orderBy(F.abs("change").desc(), *STORY))
    return replace(section, facts={"days": sorted(before.collect())})


def objects(results: Results, forecasts: DataFrame) -> Section:
    """The busiest first: by how many moves to and from it are to be expected."""
    options = _options(results, _by_default_model(forecasts))
    moves = options.where(~F.col("stays") & (F.col("score") >= _LEAST_SCORE_OF_A_MOVE)).dropna(subset="object")

    def side(way: str, own: str, other: str) -> Column:
        return F.struct(F.lit(way).alias("way"), F.col(own).alias("name"), F.col(other).alias("other"))

    both = F.array(side("arrivals", "object", "current_object"), side("leavers", "current_object", "object"))
    sides = moves.select("preset", "subject", "score", "status", F.inline(both)).dropna(subset="name")
    lists = sides.groupBy("preset", "name", "way").agg(
        greatest_rows(_MOVES_OF_OBJECT, "score", "subject", "other", "status").alias("moves"),
        F.count("*").alias("total"),
        F.sum("score").alias("expected"),
    )
    ways = (
        F.max(F.when(F.col("way") == way, F.struct("total", "moves"))).alias(way) for way in ("arrivals", "leavers")
    )
    each = lists.groupBy("preset", "name").agg(*ways, F.round(F.sum("expected"), 6).alias("expected"))
    return results.first(each.orderBy(F.desc("expected"), "name", "preset"))


def stories(results: Results, forecasts: DataFrame) -> Section:
    """Each model's newest forecasts, the default's first, by the score of the likeliest named move."""
    is_move = F.col("object").isNotNull() & ~F.col("stays")
    by_case = _options(results, forecasts).groupBy(*_CASE)
    options = by_case.agg(
        greatest_rows(_OPTIONS, "score", "object", "stays", "status", "status_date").alias("options"),
        F.max(F.when(is_move, F.struct("score", "object"))).alias("move"),
    )
    order = [F.col("model") != FORECAST_MODELS.default, F.desc("move.score"), *map(F.col, _CASE)]
    shown = results.scratch.cache(forecasts.join(options, _CASE, "left").orderBy(*order).limit(results.limit))
    told = shown.join(_movements(results, shown), _CASE, "left").join(_timelines(results, shown), _CASE, "left")
    return results.first(told.withColumn("is_probability", is_probability()).orderBy(*order), whole=forecasts)


def _by_default_model(forecasts: DataFrame) -> DataFrame:
    return forecasts.where(F.col("model") == FORECAST_MODELS.default)


def _options(results: Results, forecasts: DataFrame) -> DataFrame:
    """Their candidates, each with its story's status, if the default model made it."""
    cases = forecasts.select(*_CASE, "as_of", "current_object")
    told = results.tables[STORIES].select(*STORY, "as_of", "status", "status_date")
    told = told.withColumn("model", F.lit(FORECAST_MODELS.default))
    candidates = results.tables[FORECAST_CANDIDATES].join(cases, [*_CASE, "as_of"])
    return candidates.join(told, [*_CASE, "as_of", "object"], "left")


def _movements(results: Results, shown: DataFrame) -> DataFrame:
    """The likeliest move's scores in this window, oldest first."""
    leading = shown.select(*_CASE, F.col("move.object").alias("object"), F.col("as_of").alias("until"))
    earlier = results.tables[FORECAST_CANDIDATES].join(leading, [*_CASE, "object"])
    same_window = earlier.where(F.col("until").between(F.col("as_of"), F.col("window_close")))
    return same_window.groupBy(*_CASE).agg(F.reverse(greatest_rows(_POINTS, "as_of", "score")).alias("movement"))


def _timelines(results: Results, shown: DataFrame) -> DataFrame:
    """Newest first. A long one keeps the first report of each stage of its options, and then its newest."""
    cases = shown.select(*_CASE, "as_of", F.col("options.object").alias("options"))
    reports = reports_seen(results.tables[CLAIMS], shown).join(cases, ["preset", "subject", "as_of"])
    of_a_stage = Window.partitionBy(*_CASE, "object", "status").orderBy("published_at", "article_id")
    is_leading = F.array_contains(F.slice("options", 1, 2), F.col("object")).eqNullSafe(True)
    is_turn = (F.row_number().over(of_a_stage) == 1) & is_leading
    of_a_case = Window.partitionBy(*_CASE)
    worth = of_a_case.orderBy(F.desc("is_turn"), F.desc("published_at"), "article_id", "object")
    ranked = reports.withColumn("is_turn", is_turn).withColumns(
        {"rank": F.row_number().over(worth), "reports": F.count("*").over(of_a_case)}
    )
    kept = results.with_article(results.scratch.cache(ranked.where(F.col("rank") <= _REPORTS))).dropna(subset="article")
    timeline = greatest_rows(_REPORTS, "published_at", "object", "status", "article").alias("timeline")
    return kept.groupBy(*_CASE, "reports").agg(timeline)
