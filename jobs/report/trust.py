"""The sections on whom to believe: outlets, and the forecast's own probabilities."""

from collections import defaultdict
from dataclasses import replace

from pyspark.sql import functions as F

from ...schemas.forecast import FORECAST_CANDIDATES, OUTCOMES, OUTLETS
from ...schemas.records import METRICS, RUNS
from ...udfs.forecast import CALIBRATION_BINS
from ..forecast.registry import FORECAST_MODELS
from .results import Results, Rows, Section, cut, is_probability

# With fewer, an outlet's figure is little but the mean that it is shrunk to.
_LEAST_CLAIMS = 10


def outlets(results: Results) -> Section:
    """The most reliable first, of the busiest."""
    newest = results.scratch.cache(results.newest(OUTLETS, "preset", "model"))
    has_enough = F.col("claims") >= _LEAST_CLAIMS
    judged = newest.where(has_enough).withColumn("outlet", cut(F.col("outlet")))
    section = results.first(judged.orderBy(F.desc("claims"), "outlet"))
    facts = {"least_claims": _LEAST_CLAIMS, "too_few": newest.where(~has_enough).count()}
    return replace(section, rows=sorted(section.rows, key=lambda row: -row["reliability"]), facts=facts)


def calibration(results: Results) -> Section:
    """Probabilities in bins: of each preset's forecasts for closed windows, and of the newest back-test."""
    bins = sorted(
        [*_of_past_forecasts(results), *_of_back_test(results)], key=lambda it: (it["source"], it["forecast"])
    )
    return Section(bins, len(bins))


def _of_past_forecasts(results: Results) -> Rows:
    named = results.tables[FORECAST_CANDIDATES].where("NOT stays AND object IS NOT NULL")
    named = named.where(is_probability())
    case = ["preset", "window_close", "subject"]
    outcomes = results.tables[OUTCOMES].select(*case, F.col("object").alias("outcome"))
    place = F.least(F.floor(F.col("score") * CALIBRATION_BINS), F.lit(CALIBRATION_BINS - 1)).alias("bin")
    # A move that is forecast day after day comes true once.
    by_move = named.join(outcomes, case).groupBy(*case, "model", "object", "outcome", place)
    by_bin = by_move.agg(F.avg("score").alias("score")).groupBy("preset", "model", "bin")
    came_true = F.avg(F.col("object").eqNullSafe(F.col("outcome")).cast("double")).alias("observed")
    totals = by_bin.agg(F.avg("score").alias("forecast"), came_true, F.count("*").alias("candidates"))
    return [
        {**row.asDict(), "source": _labelled(f"Past forecasts, {row.preset}", row.model), "is_back_test": False}
        for row in totals.collect()
    ]


def _of_back_test(results: Results) -> Rows:
    binned = results.tables[METRICS].where("product = 'forecast' AND name LIKE 'bin %'")
    newest = results.tables[RUNS].join(binned, "run_id", "left_semi").orderBy(F.desc("started_at")).limit(1)
    bins: dict[tuple[str, str], dict] = defaultdict(dict)
    for row in binned.join(newest, "run_id", "left_semi").collect():
        _, number, figure = row["name"].split()
        bins[row.model, number] |= {
            "source": _labelled("Back-test", row.model),
            "is_back_test": True,
            figure: row.value,
        }
    return list(bins.values())


def _labelled(source: str, model: str) -> str:
    return source if model == FORECAST_MODELS.default else f"{source}, {model}"
