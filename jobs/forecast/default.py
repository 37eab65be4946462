"""The default model on Spark. One task trains it on a bounded sample of cases; scoring is spread by subject."""

import json
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ... import conf
from ...conf.presets import Snapshot
from ...schemas.forecast import OUTLETS
from ...udfs.arrays import pack, unpack
from ...udfs.forecast.choice import UNTAUGHT, Chooser
from ...udfs.forecast.default import OPTION, OPTION_DAYS, STORY_COLUMNS, Recipe, predict, train, untrained
from ..runtime.frames import literal_frame, map_groups, uniform
from ..runtime.scratch import Scratch
from .corpus import CASE, Corpus
from .describing import described
from .model import Examples, LearningModel, NothingToLearnError, Weights

SHIPPED_CHOOSER = Path(conf.__file__).parent / "models" / "chooser.json"
_TRAINING_LEADS = (120, 60, 30, 14, 7, 1)
_CLAIMS_PER_GROUP = 10_000


class DefaultForecast(LearningModel):
    name, version = "default", 4
    gives_probabilities = True
    reads_claims = True

    def shipped(self, corpus: Corpus, as_of: date) -> Weights | None:
        chooser = _shipped_chooser(corpus, as_of)
        return chooser and untrained(_recipe(corpus, chooser))

    def examples(self, scratch: Scratch, corpus: Corpus, windows: Sequence[Snapshot]) -> Examples:
        if corpus.settings.forecast.shipped:
            raise NothingToLearnError("forecast.shipped is set.")
        snapshots = [snapshot for window in windows for snapshot in corpus.preset.ahead_of(window, _TRAINING_LEADS)]
        settings = corpus.settings
        data = (
            snapshots,
            corpus.digest(windows[-1].window_close),
            corpus.preset,
            settings.seed,
            settings.forecast.training_claims,
        )
        return Examples(
            corpus.seen(snapshots), data, _recipe(corpus, _shipped_chooser(corpus, corpus.as_of) or UNTAUGHT)
        )

    def fit(self, scratch: Scratch, corpus: Corpus, examples: Examples) -> Weights:
        rows = scratch.cache(_training_claims(corpus, examples.rows))
        came_true = (F.col("object") == F.col("outcome")) & ~F.col("outcome").eqNullSafe(F.col("current_object"))
        if rows.where(came_true).isEmpty():
            raise NothingToLearnError("the closed windows hold no move that an article named: nothing to learn from.")
        recipe, one_task = examples.settings, rows.groupBy(F.lit("all").alias("group"))
        shape = pa.schema({"weights": pa.binary()})
        packed = map_groups(one_task, lambda _, claims: pd.DataFrame([[pack(train(claims, recipe))]]), shape)
        return unpack(packed.collect()[0].weights)

    def score(self, scratch: Scratch, corpus: Corpus, weights: Weights, claims: DataFrame) -> DataFrame:
        recipe, evidence = _recipe(corpus, Chooser(**weights["chooser"])), corpus.settings.forecast.evidence
        shared, groups = scratch.broadcast(weights), claims.count() // _CLAIMS_PER_GROUP + 1
        grouped = described(corpus, claims).groupBy(F.pmod(F.xxhash64("subject"), F.lit(groups)).alias("group"))
        options = map_groups(grouped, lambda _, rows: predict(rows, shared.value, recipe, evidence), OPTION)
        return options.withColumns({day: F.date_from_unix_date(day) for day in OPTION_DAYS})

    def stories(self, candidates: DataFrame) -> DataFrame:
        return candidates.where(F.col("status").isNotNull()).select(*CASE, "object", "score", *STORY_COLUMNS)

    def outlets(self, scratch: Scratch, weights: Weights) -> DataFrame:
        return literal_frame(scratch.spark, weights["outlets"].values(), OUTLETS.ddl).drop(*OUTLETS.key)


def _shipped_chooser(corpus: Corpus, as_of: date) -> Chooser | None:
    """None where it has seen the outcomes that are to be forecast."""
    shipped = json.loads(SHIPPED_CHOOSER.read_text())
    is_its_domain = corpus.preset.object_type.lower() == shipped["object_type"]
    return (
        None
        if is_its_domain and as_of < date.fromisoformat(shipped["learned_until"])
        else Chooser(**shipped["chooser"])
    )


def _recipe(corpus: Corpus, start: Chooser) -> Recipe:
    return Recipe(start, corpus.preset.cues, corpus.settings.forecast.signals, corpus.outlet_names)


def _training_claims(corpus: Corpus, seen: DataFrame) -> DataFrame:
    share = min(1, corpus.settings.forecast.training_claims / max(seen.count(), 1))
    sample = corpus.open_cases(seen.where(uniform(F.lit(corpus.settings.seed), "window_close", "subject") < share))
    outcomes = corpus.with_outcome(sample.select("window_close", "subject").distinct()).drop("history")
    return described(corpus, sample.join(outcomes, ["window_close", "subject"]))
