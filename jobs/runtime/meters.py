"""Counts a step's work, as its tasks do it, for the driver to show."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
from pyspark import Accumulator, SparkFiles

from ...udfs.progress import heard_by
from .progress import say
from .scratch import Scratch, is_local

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class _InFile:
    """Tasks on the driver's machine add a line each time, which it sees at once."""

    path: Path

    def add(self, amount: int) -> None:
        with self.path.open("a") as file:
            file.write(f"{amount}\n")

    @property
    def value(self) -> int:
        try:
            return sum(map(int, self.path.read_bytes().split()))
        except FileNotFoundError:
            return 0


@dataclass(frozen=True)
class Meter:
    """`unit` is bytes, or what is counted. On a cluster a task's work is seen only when the task ends."""

    total: int | None
    unit: str
    counter: "_InFile | Accumulator[int]"

    @property
    def done(self) -> int:
        """Tasks that are run again count twice."""
        return min(self.counter.value, self.total) if self.total else self.counter.value

    def remark(self, message: str) -> None:
        """Say something, and go on showing this."""
        say(message, extra={"meter": self})

    def listening(self) -> AbstractContextManager[None]:
        """To the calls of `advance`."""
        return heard_by(self.counter.add)

    def around(self, work: Callable[[Item], Iterable[Result]]) -> Callable[[Item], Iterator[Result]]:
        """For a task's function that calls `advance`."""

        def metered(given: Item) -> Iterator[Result]:
            with self.listening():
                yield from work(given)

        return metered

    def rows_of(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield batch
            self.counter.add(batch.num_rows)


def start_meter(scratch: Scratch, message: str, total: int | None, unit: str) -> Meter:
    """Say that a step starts. Its progress is shown until something else is said."""
    context = scratch.spark.sparkContext
    if is_local(context):
        # Spark deletes its own folder, should this process be killed.
        path = Path(SparkFiles.getRootDirectory(), f"progress-{uuid.uuid4().hex}")
        scratch.at_end(lambda: path.unlink(missing_ok=True))
        meter = Meter(total, unit, _InFile(path))
    else:
        meter = Meter(total, unit, context.accumulator(0))
    meter.remark(message)
    return meter
