"""Arrow batches on their way through Python workers, from and to Spark or a table's own files."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from ...schemas.table import Table
from ...udfs.files.storage import File
from ...udfs.parts import Destination, Part, PartWriter, part_name, read_range
from .frames import Batches, map_stream, schema_of, shape_of, spread
from .internals import arrow_schema
from .meters import start_meter
from .scratch import Scratch
from .storage import Location, worker_storage

_SMALLEST_TASK, _LARGEST_TASK = 1 << 20, 128 << 20
_PART = pa.schema({"uri": pa.string(), "rows": pa.int64()})


@dataclass(frozen=True)
class Stream:
    """What `function` makes of each partition of `source`: batches of `shape`, and `constants` as further columns.

    `size` is that of the files, if it reads them itself.
    """

    source: DataFrame
    function: Callable[[Batches], Batches]
    shape: pa.Schema
    constants: Mapping[str, str] = field(default_factory=dict)
    size: int | None = None

    @classmethod
    def of(cls, rows: DataFrame) -> "Stream":
        return cls(rows, lambda batches: batches, shape_of(rows))

    @classmethod
    def spread_over_cores(cls, rows: DataFrame) -> "Stream":
        return cls.of(spread(rows))

    @classmethod
    def from_driver(cls, scratch: Scratch, rows: pa.RecordBatch) -> "Stream":
        """Through Arrow, whose workers are running: an RDD would start its own, and a literal would be in plans."""
        shared = scratch.broadcast(rows)
        return cls(scratch.spark.range(0, 1, 1, 1), lambda batches: (shared.value for _ in batches), rows.schema)

    @classmethod
    def from_files(cls, spark: SparkSession, files: Sequence[File], shape: pa.Schema) -> "Stream":
        """Of local Parquet files, in equal tasks."""
        size = sum(file.size for file in files)
        tasks = task_count(spark, size, _LARGEST_TASK)

        def read(batches: Batches) -> Batches:
            for task in (number for batch in batches for number in batch["id"].to_pylist()):
                yield from read_range(files, size * task // tasks, size * (task + 1) // tasks, shape)

        return cls(spark.range(0, tasks, 1, tasks), read, shape, size=size)

    def map(self, function: Callable[[Batches], Batches], shape: pa.Schema) -> "Stream":
        earlier = self.function
        return replace(self, function=lambda batches: function(earlier(batches)), shape=shape)

    def metered(self, scratch: Scratch, message: str, articles: int | None = None) -> "Stream":
        """Show how many of so many articles have been taken from it; without that, how many bytes or rows."""
        if self.size and articles is None:
            return replace(self, function=start_meter(scratch, message, self.size, "bytes").around(self.function))
        meter = start_meter(scratch, message, articles, "rows" if articles is None else "articles")
        return self.map(meter.rows_of, self.shape)

    def shuffled(self, tasks: int, *more: "Stream") -> "Stream":
        """For parcels: all those of a bucket, from this and any more streams, come to one task."""
        every = reduce(DataFrame.unionByName, (stream.to_frame() for stream in (self, *more)))
        return Stream.of(every.repartition(tasks, "bucket"))

    def with_constant(self, name: str, value: str) -> "Stream":
        return replace(self, constants={**self.constants, name: value})

    def to_frame(self) -> DataFrame:
        rows = map_stream(self.source, self.function, self.shape)
        return rows.withColumns({name: F.lit(value) for name, value in self.constants.items()})

    def to_parts(self, table: Table, folder: Location) -> list[Part]:
        """Write a file for each partition that has rows."""
        destination = destination_for(table, folder, self.constants)

        def write(batches: Batches) -> Batches:
            with PartWriter(destination, part_name(0)) as writer:
                for batch in batches:
                    writer.write(pa.table(batch))
            yield pa.RecordBatch.from_pylist([writer.part._asdict()], _PART)

        written = map_stream(self.source, self.map(write, _PART).function, _PART).collect()
        return [Part(*part) for part in written if part.rows]


def part_of(rows: Sequence[Mapping[str, Any]], table: Table, folder: Location) -> Part:
    """Write a few rows from the driver."""
    destination = destination_for(table, folder, {})
    with PartWriter(destination, part_name(0)) as writer:
        writer.write(pa.Table.from_pylist(rows, destination.schema))
    return writer.part


def task_count(spark: SparkSession, size: int, largest: int) -> int:
    """For so many bytes: a whole number of waves over the cores, unless the tasks would be tiny."""
    cores = spark.sparkContext.defaultParallelism
    return max(1, min(size // min(_SMALLEST_TASK, largest), cores * math.ceil(size / largest / cores)))


def destination_for(table: Table, folder: Location, constants: Mapping[str, str]) -> Destination:
    shape = arrow_schema(schema_of(folder.spark, table))
    return Destination(folder.uri, shape, constants, worker_storage(folder.spark, [folder.uri]))
