"""What the report shows. Every list and every text is cut in Spark, so the page does not grow with the lake."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from ...schemas.forecast import FORECAST_CANDIDATES, FORECASTS, OUTCOMES, OUTLETS
from ...schemas.inputs import ARTICLES
from ...schemas.records import METRICS, RUNS
from ...schemas.recurrence import CALENDAR, OCCURRENCES, RECURRENCES
from ...schemas.surprises import SURPRISES
from ...schemas.table import Table
from ...udfs.forecast import CALIBRATION_BINS
from ..forecast.registry import FORECAST_MODELS
from ..runtime.frames import greatest_rows, literal_frame
from ..runtime.freshness import newest_days
from ..surprises.registry import SURPRISE_MODELS

Rows = list[dict[str, Any]]
_CASE = ["preset", "model", "subject"]
_OPTIONS, _EVIDENCE, _POINTS = 4, 3, 40
_TEXT, _URL = 400, 2000


@dataclass(frozen=True)
class Results:
    """The tables that the lake holds, and the most rows that a section may show.

    `last_removal` is when input was last removed, in microseconds.
    """

    tables: Mapping[Table, DataFrame]
    limit: int
    last_removal: int | None

    def newest(self, table: Table, *per: str) -> DataFrame:
        rows = self.tables[table]
        return rows.join(newest_days(rows, self.tables[RUNS], self.last_removal, *per), [*per, "as_of"], "left_semi")


def _cut(text: Column) -> Column:
    return F.when(F.length(text) > _TEXT, F.concat(F.substring(text, 1, _TEXT), F.lit("…"))).otherwise(text)


def _link() -> Column:
    return F.when(F.col("url").rlike("(?i)^https?://") & (F.length("url") <= _URL), F.col("url")).alias("url")


def _taken(rows: DataFrame, limit: int) -> Rows:
    return [row.asDict(recursive=True) for row in rows.limit(limit).collect()]


def _case_of(row: Any) -> tuple[str, ...]:
    return tuple(row[name] for name in _CASE)


def _probabilistic() -> list[str]:
    return [model.name for model in FORECAST_MODELS if model.gives_probabilities]


def _labelled(source: str, model: str) -> str:
    return source if model == FORECAST_MODELS.default else f"{source}, {model}"


def forecasts(results: Results) -> Rows:
    """Each model's newest forecasts, the default's first, by the score of the likeliest named move."""
    candidates, key = results.tables[FORECAST_CANDIDATES], [*_CASE, "as_of"]
    is_move = F.col("object").isNotNull() & ~F.col("stays")
    options = candidates.groupBy(*key).agg(
        greatest_rows(_OPTIONS, "score", "object", "stays").alias("options"),
        F.max(F.when(is_move, F.struct("score", "object"))).alias("move"),
    )
    newest = results.newest(FORECASTS, "preset", "model").join(options, key, "left")
    shown = _taken(
        newest.orderBy(F.col("model") != FORECAST_MODELS.default, F.desc("move.score"), *_CASE), results.limit
    )

    leading = [{**row, "object": row["move"]["object"], "until": row["as_of"]} for row in shown if row["move"]]
    ddl = "preset string, model string, subject string, object string, until date"
    earlier = candidates.join(literal_frame(candidates.sparkSession, leading, ddl), [*_CASE, "object"])
    same_window = earlier.where(F.col("until").between(F.col("as_of"), F.col("window_close")))
    moved = same_window.groupBy(*_CASE).agg(greatest_rows(_POINTS, "as_of", "score").alias("points"))
    movements = {_case_of(row): row.points for row in moved.collect()}

    cited = [{"article_id": it} for row in shown for it in row["evidence"][:_EVIDENCE]]
    articles = results.tables[ARTICLES].join(
        literal_frame(candidates.sparkSession, cited, "article_id string"), "article_id", "left_semi"
    )
    headline, outlet = _cut(F.coalesce("title", "text")).alias("headline"), _cut(F.col("outlet")).alias("outlet")
    described = articles.select("article_id", "published_at", outlet, headline, _link())
    by_id = {row.article_id: row for row in described.collect()}
    probabilistic = _probabilistic()
    for row in shown:
        row["movement"] = movements.get(_case_of(row), [])[::-1]
        row["is_probability"] = row["model"] in probabilistic
        # An article may have been removed since.
        row["evidence"] = [by_id[it] for it in row["evidence"][:_EVIDENCE] if it in by_id]
    return shown


def outlets(results: Results) -> Rows:
    busiest = _taken(results.newest(OUTLETS, "preset", "model").orderBy(F.desc("claims"), "outlet"), results.limit)
    return sorted(busiest, key=lambda row: -row["reliability"])


def calibration(results: Results) -> Rows:
    """Probabilities in bins: of each preset's forecasts for closed windows, and of the newest back-test."""
    bins: Rows = []
    if OUTCOMES in results.tables:
        named = results.tables[FORECAST_CANDIDATES].where("NOT stays AND object IS NOT NULL")
        named = named.where(F.col("model").isin(_probabilistic()))
        outcomes = results.tables[OUTCOMES].select(
            "preset", "window_close", "subject", F.col("object").alias("outcome")
        )
        place = F.least(F.floor(F.col("score") * CALIBRATION_BINS), F.lit(CALIBRATION_BINS - 1))
        judged = named.join(outcomes, ["preset", "window_close", "subject"]).groupBy("preset", "model", place)
        came_true = F.avg(F.col("object").eqNullSafe(F.col("outcome")).cast("double")).alias("observed")
        totals = judged.agg(F.avg("score").alias("forecast"), came_true, F.count("*").alias("candidates"))
        for row in totals.collect():
            bins.append({**row.asDict(), "source": _labelled(f"past forecasts, {row.preset}", row.model)})
    if METRICS in results.tables:
        binned = results.tables[METRICS].where("product = 'forecast' AND name LIKE 'bin %'")
        newest = results.tables[RUNS].join(binned, "run_id", "left_semi").orderBy(F.desc("started_at")).limit(1)
        tested: dict[tuple[str, str], dict] = defaultdict(dict)
        for row in binned.join(newest, "run_id", "left_semi").collect():
            _, number, figure = row["name"].split()
            tested[row.model, number] |= {"source": _labelled("back-test", row.model), figure: row.value}
        bins += tested.values()
    return sorted(bins, key=lambda row: (row["source"], row["forecast"]))


def recurrences(results: Results) -> Rows:
    answers = results.newest(RECURRENCES, "query", "model").drop("mentions", "expected")
    past = results.tables[OCCURRENCES].groupBy(*OCCURRENCES.key)
    lists = past.agg(
        greatest_rows(_POINTS, "peak_date", _cut(F.col("headline")).alias("headline")).alias("occurrences")
    )
    ordered = answers.join(lists, list(OCCURRENCES.key), "left").orderBy(
        F.asc_nulls_last("next_date"), "query", "model"
    )
    return _taken(ordered, results.limit)


def calendar(results: Results) -> Rows:
    return _taken(results.newest(CALENDAR).drop("terms", "headline").orderBy("next_date", "query"), results.limit)


def surprises(results: Results) -> Rows:
    best_first = [F.col("model") != SURPRISE_MODELS.default, F.desc("score"), F.col("sentence")]
    # Benefits score higher than pitfalls, and would crowd them out.
    ranked = results.tables[SURPRISES].withColumn(
        "rank", F.row_number().over(Window.partitionBy("kind").orderBy(*best_first))
    )
    texts = (_cut(F.col(name)).alias(name) for name in ("effect", "sentence", "title", "heading"))
    kept = ranked.where(F.col("rank") <= results.limit).orderBy("rank", "kind")
    return _taken(kept.select("model", "kind", "entity", "score", *texts, _link()), results.limit)


SECTIONS: dict[str, tuple[Table, Callable[[Results], Rows]]] = {
    "forecasts": (FORECASTS, forecasts),
    "outlets": (OUTLETS, outlets),
    "calibration": (ARTICLES, calibration),
    "recurrences": (RECURRENCES, recurrences),
    "calendar": (CALENDAR, calendar),
    "surprises": (SURPRISES, surprises),
}
