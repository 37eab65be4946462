"""The forward protocol: which snapshots are scored, and the figures."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import reduce
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf.errors import SakiyomiError
from ...conf.presets import Snapshot
from ...schemas.arrow import arrow_shape
from ...schemas.records import METRICS
from ...udfs.forecast.cues import cues_in
from ...udfs.forecast.scoring import figures
from ..runtime.frames import map_batches, map_groups, shape_of
from ..runtime.scratch import Scratch
from .corpus import CASE, Corpus, outcome_since
from .decision import outcome_kind
from .forecasting import Forecasts, forecasts_of, open_cases
from .registry import FORECAST_MODELS

Figures = dict[str, dict[str, float | None]]
_FIGURE = arrow_shape(METRICS, "model", "name", "value")


class Attempt(NamedTuple):
    """The forecasts for some snapshots, by the models that had something to learn from."""

    snapshots: list[Snapshot]
    results: list[Forecasts]


def snapshots_to_score(corpus: Corpus) -> list[Snapshot]:
    settings = corpus.settings.forecast
    windows = [window for window in corpus.closed_windows() if window.window_close >= (settings.score_from or date.min)]
    snapshots = (snapshot for window in windows for snapshot in corpus.preset.ahead_of(window, settings.leads))
    return [snapshot for snapshot in snapshots if not corpus.lacks_facts(snapshot.as_of)]


def comparable(attempts: Sequence[Attempt]) -> list[Attempt]:
    """The models that can learn at all are compared on the same windows."""

    def models(attempt: Attempt) -> list[str]:
        return [result.model.name for result in attempt.results]

    most = max(map(models, attempts), key=len, default=[])
    return [attempt for attempt in attempts if most and models(attempt) == most]


def forward_figures(scratch: Scratch, corpus: Corpus, attempts: Sequence[Attempt]) -> Figures:
    """Of these forecasts, and of the baselines on the same cases."""
    scored = open_cases(scratch, corpus, [], [snapshot for attempt in attempts for snapshot in attempt.snapshots])
    results = [result for attempt in attempts for result in attempt.results]
    results += [forecasts_of(scratch, baseline, {}, scored) for baseline in FORECAST_MODELS.baselines()]
    cases = scored.cases.where(F.col("articles") >= corpus.settings.forecast.min_articles)
    probabilistic = {result.model.name for result in results if result.model.gives_probabilities}
    return _figures(_judged(corpus, scored.claims, cases, results), probabilistic, corpus.settings.seed)


def _judged(corpus: Corpus, claims: DataFrame, cases: DataFrame, results: Sequence[Forecasts]) -> DataFrame:
    """One row for each model and case. All models are judged on the same candidates: the other objects named."""
    forecasts = reduce(DataFrame.unionByName, (r.forecasts.withColumn("model", F.lit(r.model.name)) for r in results))
    scores = reduce(
        DataFrame.unionByName,
        (r.candidates.select(*CASE, "object", "score", F.lit(r.model.name).alias("model")) for r in results),
    )
    truth = corpus.with_outcome(cases.select(*CASE)).withColumn("moved_on", outcome_since()).drop("history")
    judged = forecasts.join(truth, CASE).join(_announced(claims, corpus.preset.announced), CASE)
    judged = judged.select("model", *CASE, "outcome", "moved_on", "announced", outcome_kind())
    others = claims.where(F.col("object").isNotNull() & ~F.col("object").eqNullSafe(F.col("current_object")))
    each = judged.join(others.select(*CASE, "object").distinct(), CASE, "left").join(
        scores, ["model", *CASE, "object"], "left"
    )
    pair = F.struct(
        F.coalesce("score", F.lit(0.0)).alias("score"), F.col("object").eqNullSafe(F.col("outcome")).alias("label")
    )
    pairs = F.collect_list(F.when(F.col("object").isNotNull(), pair))
    return each.groupBy("model", *CASE, "kind", "moved_on", "announced").agg(
        pairs["score"].alias("scores"), pairs["label"].alias("labels")
    )


def _announced(claims: DataFrame, phrases: Sequence[str]) -> DataFrame:
    """Each case, with whether a claim holds a phrase that announces a move. No model has a say in this."""

    def marked(batch: pa.RecordBatch) -> pa.RecordBatch:
        holds = cues_in(batch["context"].to_pandas(), phrases).any(axis=1).to_numpy(bool)
        return batch.append_column("announced", pa.array(holds))

    contexts = claims.select(*CASE, "context")
    each = map_batches(contexts, marked, shape_of(contexts, pa.field("announced", pa.bool_())))
    return each.groupBy(*CASE).agg(F.max("announced").alias("announced"))


def _figures(judged: DataFrame, probabilistic: set[str], seed: int) -> Figures:
    moved_at_close = F.col("kind").isin("TP", "FN", "FAP") & (F.col("moved_on") == F.col("window_close"))
    parts = F.array(
        F.lit(""),
        F.concat(F.lit("window "), "window_close", F.lit(": ")),
        F.concat(F.lit("lead "), F.datediff("window_close", "as_of"), F.lit(": ")),
        F.when(~moved_at_close, "without moves dated at the close: "),
        F.when(~F.col("announced"), "no announcement yet: "),
    )

    def measure(key: tuple, cases: pd.DataFrame) -> pd.DataFrame:
        model, part = key
        found = figures(cases, model in probabilistic, seed, intervals=not part.startswith(("window", "lead")))
        return pd.DataFrame({"model": model, "name": [part + name for name in found], "value": list(found.values())})

    grouped = judged.withColumn("part", F.explode(F.array_compact(parts))).groupBy("model", "part")
    measured: Figures = defaultdict(dict)
    for model, name, value in map_groups(grouped, measure, _FIGURE).collect():
        measured[model][name] = value
    if not measured:
        raise SakiyomiError("no case has enough articles to be scored. Lower --set forecast.min_articles.")
    return measured
