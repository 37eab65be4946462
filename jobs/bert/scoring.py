"""BERT as a Spark column."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ...udfs.arrays import unpack
from ...udfs.batches import evened
from ..runtime.scratch import Scratch
from .encoders import sent_to_executors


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


def assigned_device() -> str:
    """The GPU that Spark gave this task, or else the CPU."""
    task = TaskContext.get()
    gpus = task.resources().get("gpu") if task else None
    return f"cuda:{gpus.addresses[0]}" if gpus and gpus.addresses else "cpu"


def with_logits(scratch: Scratch, judge: Judge, rows: DataFrame) -> DataFrame:
    """Add `logits` for the column `masked`. The result is cached, so that Spark scores each row once."""
    encoder = sent_to_executors(scratch.spark.sparkContext, judge.encoder)
    adapter = scratch.broadcast(judge.adapter)

    @F.pandas_udf("array<float>")  # type: ignore[call-overload]
    def logits(chunks: Iterator[pd.Series]) -> Iterator[pd.Series]:
        # A task with no rows need not load torch.
        if (first := next(chunks, None)) is None:
            return
        from ...udfs.bert.checkpoint import worker_scorer

        task = TaskContext.get()
        scorer = worker_scorer(
            encoder.folder, adapter.value, assigned_device(), task.cpus() if task else 1, encoder.saved
        )
        for scores in scorer.stream(batch["masked"] for batch in evened(map(_texts, chain([first], chunks)))):
            yield pd.Series(list(scores), dtype=object)

    # By content and in order, so that the batches, and with them the rounding, repeat.
    even = rows.repartition(scratch.cores, "masked").sortWithinPartitions("masked")
    return scratch.cache(even.withColumn("logits", logits("masked")))


def _texts(chunk: pd.Series) -> pa.RecordBatch:
    return pa.record_batch({"masked": pa.array(chunk.to_numpy(object), pa.string(), from_pandas=True)})


def probability(classes: range, *wanted: int) -> Column:
    """The softmax of `logits` over some classes, summed over the wanted ones."""

    def total(indices: Any) -> Column:
        return sum((F.exp(F.col("logits")[index]) for index in indices), F.lit(0.0))

    return total(wanted) / total(classes)
