"""Where steps keep what they work on. Nothing here outlives the run, or touches the lake."""

from collections.abc import Callable, Hashable
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from typing import Any, Self, TypeVar

from pyspark import Broadcast, SparkContext, SparkFiles, StorageLevel
from pyspark.sql import DataFrame, SparkSession

from ...udfs.parcels import Packer

Value = TypeVar("Value")


def is_local(context: SparkContext) -> bool:
    return str(context.master).partition("[")[0] == "local"


class Scratch:
    """A context manager, which frees everything when it ends."""

    def __init__(self, spark: SparkSession) -> None:
        self.spark = spark
        self._cleanup = ExitStack()
        self._made: dict[Hashable, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def cores(self) -> int:
        return self.spark.sparkContext.defaultParallelism

    def at_end(self, tidy: Callable[[], object]) -> None:
        self._cleanup.callback(tidy)

    def cache(self, rows: DataFrame) -> DataFrame:
        """Keep the rows once they are computed. On disk, so that memory does not grow with the input."""
        self._cleanup.callback(rows.unpersist)
        return rows.persist(StorageLevel.DISK_ONLY)

    def computed(self, rows: DataFrame) -> DataFrame:
        """As `cache`, but now. Spark would otherwise do the work during the write, with other writers locked out."""
        cached = self.cache(rows)
        cached.count()
        return cached

    def broadcast(self, value: Value) -> "Broadcast[Value]":
        shared = self.spark.sparkContext.broadcast(value)
        self._cleanup.callback(shared.unpersist)
        return shared

    def packer(self, buckets: int = 1) -> Packer:
        """On one machine, the bytes of its parcels need not pass through the JVM."""
        depot = None
        if is_local(self.spark.sparkContext):
            # Spark deletes its own folder, should this process be killed.
            depot = self._cleanup.enter_context(
                TemporaryDirectory(dir=SparkFiles.getRootDirectory(), ignore_cleanup_errors=True)
            )
        return Packer(depot, buckets)

    def once(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """For work that several models of one run have in common."""
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]
