"""The second opinion on Spark: of findings, and of entities' names."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ...conf.settings import Surprises
from ...udfs.batches import evened
from ...udfs.surprises.classes import FINDING_ANSWERS
from ..bert.devices import placement_for
from ..bert.scoring import Judge, probability, scorer_source, spread_by
from ..runtime.frames import Batches, map_stream, shape_of
from ..runtime.meters import start_meter
from ..runtime.scratch import Scratch
from .shipping import SHIPPED_CALIBRATION, SHIPPED_OPINION

if TYPE_CHECKING:
    from ...udfs.bert.scorer import Scorer

_OPINION = pa.field("opinion", pa.list_(pa.float32())), pa.field("effect", pa.string())
# Fewer would not repay the loading of the model.
_LEAST_ROWS_OF_TASK = 50


def second_judge(settings: Surprises) -> Judge | None:
    return Judge(settings.opinion_encoder, SHIPPED_OPINION.read_bytes()) if settings.second_opinions else None


def with_opinions(scratch: Scratch, judge: Judge, rows: DataFrame, unit: str = "sentences") -> DataFrame:
    """Add the logits `opinion`, and `effect`, for the columns `kind`, `entity`, `sentence` and `masked`. Cached."""
    rows = scratch.cache(rows)
    count = rows.count()
    meter = start_meter(scratch, f"Asking for second opinions of {count:,} {unit}", count, unit)
    placement = placement_for(scratch.spark.sparkContext, is_large=True)
    placement = placement._replace(tasks=min(placement.tasks, count // _LEAST_ROWS_OF_TASK + 1))
    source = scorer_source(scratch, judge, placement, meter)

    even = spread_by(rows, placement, "sentence", "entity", "kind")
    judged = map_stream(even, lambda batches: source.scored(evened(batches), _judged), shape_of(rows, *_OPINION))
    return scratch.cache(judged)


def _judged(scorer: "Scorer", batches: Batches) -> Iterator[pa.RecordBatch]:
    from ...udfs.surprises.opinion import opinions_of
    from ...udfs.surprises.questions import Question

    for batch in batches:
        columns = (batch[name].to_pylist() for name in ("kind", "entity", "sentence", "masked"))
        logits, effects = opinions_of(scorer, list(map(Question, *columns)))
        for field, values in zip(_OPINION, (list(logits), effects), strict=True):
            batch = batch.append_column(field, pa.array(values, field.type))
        yield batch


def with_name_opinions(scratch: Scratch, judge: Judge, rows: DataFrame) -> DataFrame:
    """Add `opinion`, of the bare name `entity`."""
    asked = {"kind": F.lit("name"), "sentence": F.lit(""), "masked": F.lit("")}
    return with_opinions(scratch, judge, rows.withColumns(asked), "names").drop(*asked, "effect")


def chance_of(*verdicts: str) -> Column:
    return probability(range(len(FINDING_ANSWERS)), *map(FINDING_ANSWERS.index, verdicts), column="opinion")


def evidence() -> dict[str, Column]:
    """What the calibrated score weighs, from `opinion`, `kind` and the first opinion's `effect_score`."""

    def log_odds(chance: Column) -> Column:
        return F.log(chance + 1e-4) - F.log(1 - chance + 1e-4)

    return {
        "surprising": log_odds(chance_of("surprising")),
        "brought_about": log_odds(chance_of("routine", "surprising")),
        "first_opinion": log_odds(F.col("effect_score")),
        "is_benefit": (F.col("kind") == "benefit").cast("double"),
    }


def combined_score() -> Column:
    """The probability that a judge would call the finding a surprise, if its entity's polarity is right."""
    weights = json.loads(SHIPPED_CALIBRATION.read_text())
    log_odds = sum((weights[name] * value for name, value in evidence().items()), F.lit(weights["constant"]))
    return 1 / (1 + F.exp(-log_odds))
