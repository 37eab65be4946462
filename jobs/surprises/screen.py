"""The first stage on Spark, and how the later ones teach it."""

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf.settings import Surprises
from ...udfs.surprises.classes import KIND_OF_FINDING
from ..bert.scoring import Judge, with_logits
from ..runtime.frames import map_batches, shape_of, uniform
from ..runtime.meters import start_meter
from ..runtime.scratch import Scratch
from .examples import Lesson, have_effect
from .opinions import second_judge
from .verdicts import shortlist, with_first_score, with_second_score

# The labels that the first stage should pass, for each kind of finding. What is routine is for the last judge to say.
_SCREENED_FOR = {"benefit": "benefit", "pitfall": "harm"}
# The last judge's score above which it should pass a sentence.
_WORTH_PASSING = 0.1


def with_promise(scratch: Scratch, rows: DataFrame, weights: np.ndarray) -> DataFrame:
    """Add `promise`, the first stage's probability that the row is worth judging."""
    shared = scratch.broadcast(weights)

    def screened(batch: pa.RecordBatch) -> pa.RecordBatch:
        from ...udfs.surprises.screening import screen

        odds = screen(batch["masked"].to_pylist(), shared.value)
        is_bad = np.asarray(batch["polarity"].to_numpy(zero_copy_only=False) == "bad")
        return batch.append_column("promise", pa.array(1 / (1 + np.exp(-np.where(is_bad, *odds.T))), pa.float64()))

    return map_batches(rows, screened, shape_of(rows, pa.field("promise", pa.float64())))


def taught_screen(scratch: Scratch, judge: Judge, lesson: Lesson, settings: Surprises) -> np.ndarray:
    """Weights for each kind of finding, from the labels and from what the last judge makes of real mentions."""
    from ...udfs.surprises.screening import fit_screen

    sampled: list[str] = []
    finds: set[tuple[str, str]] = set()
    if lesson.mentions:
        sample = lesson.mentions.orderBy(uniform("masked"), "masked", "entity").limit(settings.screen_examples)
        sample = scratch.cache(sample)
        sampled = sorted(row.masked for row in sample.select("masked").collect())
        finds = {(row.kind, row.masked) for row in _finds(scratch, judge, sample, settings).collect()}
    texts = [example.masked for example in lesson.effects] + sampled
    weights = []
    for kind in KIND_OF_FINDING.values():
        is_labelled_so = have_effect(_SCREENED_FOR[kind], lesson.effects)
        is_wanted = np.append(is_labelled_so, [(kind, masked) in finds for masked in sampled]).astype(bool)
        weights.append(fit_screen(texts, is_wanted))
    return np.column_stack(weights)


def _finds(scratch: Scratch, judge: Judge, mentions: DataFrame, settings: Surprises) -> DataFrame:
    """`kind` and `masked`. Training's entities have no polarity, so each is tried as both."""
    polarity = F.explode(F.array(*map(F.lit, KIND_OF_FINDING)))
    meter = start_meter(scratch, "Teaching the first stage", mentions.count(), "sentences")
    judged = with_first_score(with_logits(scratch, judge, mentions, meter).withColumn("polarity", polarity))
    judged = judged.withColumn("score", F.col("effect_score"))
    if second := second_judge(settings):
        judged = with_second_score(scratch, second, shortlist(judged, settings.second_opinions))
    return judged.where(F.col("score") >= _WORTH_PASSING).select("kind", "masked")
