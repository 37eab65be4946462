"""Small values on their way between the driver and Spark."""

import dataclasses
import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame, GroupedData, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructField, StructType

from ...schemas.table import Table
from ...udfs.batches import evened
from .internals import arrow_batches, arrow_schema, spark_schema

Batches = Iterable[pa.RecordBatch]


def as_json(value: Any) -> str:
    def plain(other: Any) -> Any:
        return vars(other) if dataclasses.is_dataclass(other) else str(other)

    return json.dumps(value, default=plain, sort_keys=True)


def fingerprint(*values: Any) -> str:
    return hashlib.sha256(as_json(values).encode()).hexdigest()[:16]


def literal_frame(spark: SparkSession, rows: Iterable[Mapping[str, Any]], ddl: str) -> DataFrame:
    """Like createDataFrame, without starting Python workers. Dates pass as text, so no time zone moves them."""
    parsed = F.from_json(F.lit(as_json(list(rows))), f"array<struct<{ddl}>>", {"mode": "FAILFAST"})
    return spark.range(0, 1, 1, 1).select(F.inline(parsed))


def no_rows(spark: SparkSession, table: Table) -> DataFrame:
    return literal_frame(spark, [], table.stored_ddl).limit(0)


def schema_of(spark: SparkSession, table: Table) -> StructType:
    """With its comments."""
    typed = zip(no_rows(spark, table).schema, table.columns, strict=True)
    return StructType([StructField(it.name, it.dataType, True, {"comment": column.comment}) for it, column in typed])


def shape_of(rows: DataFrame, *added: pa.Field) -> pa.Schema:
    """The rows' columns, and more."""
    return pa.schema([*arrow_schema(rows.schema), *added])


def row_hash(*columns: Column | str) -> Column:
    # Through JSON, because xxhash64 cannot tell (x, null) from (null, x).
    return F.xxhash64(F.to_json(F.struct(*columns), {"timeZone": "UTC"}))


def digest(*columns: Column | str) -> Column:
    """An aggregate that changes with the rows, but not with their order."""
    return F.concat_ws(":", F.count("*"), F.sum(row_hash(*columns).cast("decimal(38,0)")))


def greatest_rows(count: int, *columns: Column | str) -> Column:
    """An aggregate: an array of the greatest rows, greatest first."""
    return F.slice(F.sort_array(F.collect_list(F.struct(*columns)), asc=False), 1, count)


def uniform(*columns: Column | str) -> Column:
    """A number in [0, 1) fixed by the values, so that a sample does not depend on partitioning."""
    return F.pmod(F.xxhash64(*columns), F.lit(1 << 40)) / float(1 << 40)


def spread(rows: DataFrame) -> DataFrame:
    """At least one partition for each core: a small table is one file, and would be one task."""
    cores = rows.sparkSession.sparkContext.defaultParallelism
    return rows if rows.rdd.getNumPartitions() >= cores else rows.repartition(cores)


def to_arrow(rows: DataFrame) -> pa.Table:
    """Collect rows whose number the caller has bounded."""
    batches = arrow_batches(rows)
    return pa.Table.from_batches(batches) if batches else shape_of(rows).empty_table()


def map_stream(rows: DataFrame, function: Callable[[Batches], Batches], shape: pa.Schema) -> DataFrame:
    """`mapInArrow`, with the result's shape as its workers declare it."""
    return rows.mapInArrow(function, spark_schema(shape))


def map_batches(
    rows: DataFrame, function: Callable[[pa.RecordBatch], pa.RecordBatch], shape: pa.Schema | StructType
) -> DataFrame:
    schema = shape if isinstance(shape, StructType) else spark_schema(shape)
    return rows.mapInArrow(lambda batches: map(function, evened(batches)), schema)


def map_groups(groups: GroupedData, function: Callable[[Any, Any], Any], shape: pa.Schema) -> DataFrame:
    """`applyInPandas` for a function of the key and the rows. Spark 3.5 cannot return pandas 3's chunked strings."""

    def plain(key: tuple, rows: Any) -> Any:
        result = function(key, rows)
        return result.astype(dict.fromkeys(result.select_dtypes("string").columns, object))

    return groups.applyInPandas(plain, spark_schema(shape))
