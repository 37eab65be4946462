"""BERT as a Spark column."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd
import pyarrow as pa
from pyspark import Broadcast, TaskContext
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ...udfs.arrays import unpack
from ...udfs.batches import evened
from ..runtime.meters import Meter
from ..runtime.scratch import Scratch
from .devices import Placement, placement_for
from .encoders import SentEncoder, sent_to_executors

if TYPE_CHECKING:
    from ...udfs.bert.scorer import Scorer

In = TypeVar("In")
Out = TypeVar("Out")


@dataclass(frozen=True)
class Judge:
    """An encoder's name, and a packed adapter for it."""

    encoder: str
    adapter: bytes

    @cached_property
    def parts(self) -> dict[str, Any]:
        return unpack(self.adapter)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.adapter).hexdigest()


@dataclass(frozen=True)
class ScorerSource:
    """What a task needs to make its scorer."""

    encoder: SentEncoder
    adapter: "Broadcast[bytes]"
    placement: Placement
    meter: Meter | None

    def scored(self, inputs: Iterator[In], score: Callable[["Scorer", Iterator[In]], Iterator[Out]]) -> Iterator[Out]:
        """`score` alone holds the scorer, so that its memory can be given back afterwards."""
        # A task with no rows need not load torch.
        if (first := next(inputs, None)) is None:
            return
        from ...udfs.bert.checkpoint import free_worker

        try:
            with self.meter.listening() if self.meter else nullcontext():
                yield from score(self._scorer(), chain([first], inputs))
        finally:
            # Spark's idle workers take turns, so each would otherwise come to hold a copy.
            if self.placement.threads:
                free_worker()

    def _scorer(self) -> "Scorer":
        from ...udfs.bert.checkpoint import worker_scorer

        task = TaskContext.get()
        threads = self.placement.threads or (task.cpus() if task else 1)
        device = self.placement.device()
        return worker_scorer(self.encoder.folder, self.adapter.value, device, threads, self.encoder.saved)


def scorer_source(scratch: Scratch, judge: Judge, placement: Placement, meter: Meter | None) -> ScorerSource:
    encoder = sent_to_executors(scratch.spark.sparkContext, judge.encoder)
    return ScorerSource(encoder, scratch.broadcast(judge.adapter), placement, meter)


def spread_by(rows: DataFrame, placement: Placement, *texts: str) -> DataFrame:
    """By content and in order, so that the batches, and with them the rounding, repeat."""
    return rows.repartition(placement.tasks, *texts).sortWithinPartitions(*texts)


def with_logits(scratch: Scratch, judge: Judge, rows: DataFrame, meter: Meter | None = None) -> DataFrame:
    """Add `logits` for the column `masked`. The result is cached, so that Spark scores each row once."""
    placement = placement_for(scratch.spark.sparkContext, is_large=False)
    source = scorer_source(scratch, judge, placement, meter)

    @F.pandas_udf("array<float>")  # type: ignore[call-overload]
    def logits(chunks: Iterator[pd.Series]) -> Iterator[pd.Series]:
        yield from source.scored(evened(map(_texts, chunks)), _logits)

    return scratch.cache(spread_by(rows, placement, "masked").withColumn("logits", logits("masked")))


def _logits(scorer: "Scorer", batches: Iterator[pa.RecordBatch]) -> Iterator[pd.Series]:
    for scores in scorer.stream(batch["masked"] for batch in batches):
        yield pd.Series(list(scores), dtype=object)


def _texts(chunk: pd.Series) -> pa.RecordBatch:
    return pa.record_batch({"masked": pa.array(chunk.to_numpy(object), pa.string(), from_pandas=True)})


def probability(classes: range, *wanted: int, column: str = "logits") -> Column:
    """The softmax of a column of logits over some classes, summed over the wanted ones."""

    def total(indices: Any) -> Column:
        return sum((F.exp(F.col(column)[index]) for index in indices), F.lit(0.0))

    return total(wanted) / total(classes)
