"""The lake: the only module that reads or writes Delta."""

import json
import os
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import reduce
from operator import and_
from pathlib import Path

from delta.tables import DeltaTable
from filelock import FileLock
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from ..conf.errors import SakiyomiError, unknown
from ..schemas import FORMAT_VERSION, TABLES
from ..schemas.table import Table
from .frames import literal_frame
from .hadoop import Location
from .session import DELTA_CATALOG, DELTA_EXTENSION, require_jar

_MARKER = "_sakiyomi.json"
_ATTEMPTS = 6
_CONFLICTS = ("Concurrent", "ProtocolChanged", "MetadataChanged")


class Lake:
    """A folder of Delta tables, on any file system that the session can write to."""

    def __init__(self, spark: SparkSession, path: str | os.PathLike) -> None:
        require_jar(spark, "delta")
        if "delta" not in (spark.conf.get("spark.sql.extensions", "") or "").lower():
            raise SakiyomiError(
                f"this Spark session has Delta switched off. Start it with --conf spark.sql.extensions="
                f"{DELTA_EXTENSION} --conf spark.sql.catalog.spark_catalog={DELTA_CATALOG}."
            )
        self.spark = spark
        self.root = Location(spark, path)
        self.path = self.root.uri.removeprefix("file:")
        self._lock = FileLock(Path(self.path, "_lock")) if self.root.uri.startswith("file:") else None
        if self._lock and Path(self.path).is_file():
            raise SakiyomiError(f"the lake {self.path} is a file. Name a folder with --lake.")
        if self.exists() and (found := json.loads(self.root.read(_MARKER))["format"]) > FORMAT_VERSION:
            raise SakiyomiError(
                f"the lake {self.path} has format {found}, and this sakiyomi reads up to {FORMAT_VERSION}. Upgrade it."
            )

    def exists(self) -> bool:
        return self.root.exists(_MARKER)

    def uri(self, table: Table) -> str:
        return f"{self.root.uri}/{table.name}"

    def version(self, table: Table) -> int | None:
        """The table's newest Delta version, or None if it has none. Reads the log directly, to save a Spark job."""
        log = f"{table.name}/_delta_log"
        checkpoint = f"{log}/_last_checkpoint"
        newest = json.loads(self.root.read(checkpoint))["version"] if self.root.exists(checkpoint) else -1
        while self.root.exists(f"{log}/{newest + 1:020}.json"):
            newest += 1
        return newest if newest >= 0 else None

    def read(self, table: Table | str, version: int | None = None) -> DataFrame:
        """The table as it is now, or at a version. Later writes do not change the result."""
        if isinstance(table, str):
            if table not in TABLES:
                raise unknown("table", table, TABLES)
            table = TABLES[table]
        version = self.version(table) if version is None else version
        if version is None:
            raise SakiyomiError(f"the lake {self.path} has no {table.name}. Run `sakiyomi {table.filled_by}` first.")
        return self.spark.read.format("delta").option("versionAsOf", version).load(self.uri(table))

    def read_foreign(self, uri: str) -> DataFrame:
        """A Delta table that is not the lake's."""
        return self.spark.read.format("delta").load(uri)

    def empty(self, table: Table) -> DataFrame:
        return literal_frame(self.spark, [], f"{table.ddl}, run_id string").limit(0)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other writers out, on a local disk. Elsewhere Delta detects conflicts, and writes are retried."""
        if self._lock:
            Path(self.path).mkdir(parents=True, exist_ok=True)
        with self._lock or nullcontext():
            yield

    def append(self, table: Table, rows: DataFrame) -> int:
        rows = _conformed(table, rows)
        return self._commit(table, lambda: self._save(table, rows, "append"))

    def overwrite(self, table: Table, rows: DataFrame) -> int:
        rows = _conformed(table, rows)
        return self._commit(table, lambda: self._save(table, rows, "overwrite"))

    def replace(self, table: Table, rows: DataFrame, keys: DataFrame) -> int:
        """In one commit, delete the rows that match `keys`, on whichever columns it has, and add `rows`."""
        rows = _conformed(table, rows)

        def write() -> None:
            is_new = self.version(table) is None
            if self._lock and (is_new or self.read(table).join(keys, keys.columns, "left_semi").isEmpty()):
                self._save(table, rows, "append")
                return
            if is_new:
                self._save(table, rows.limit(0), "append")
            deletions = keys.distinct().withColumn("deletes", F.lit(True))
            source = rows.withColumn("deletes", F.lit(False)).unionByName(deletions, allowMissingColumns=True)
            same_key = reduce(and_, (F.col(f"old.{name}") == F.col(f"new.{name}") for name in keys.columns))
            (
                DeltaTable.forPath(self.spark, self.uri(table))
                .alias("old")
                .merge(source.alias("new"), same_key & F.col("new.deletes"))
                .whenMatchedDelete()
                .whenNotMatchedInsert(~F.col("new.deletes"), {name: F.col(f"new.`{name}`") for name in table.names})
                .execute()
            )

        return self._commit(table, write)

    def _save(self, table: Table, rows: DataFrame, mode: str) -> None:
        rows.write.format("delta").mode(mode).save(self.uri(table))

    def _commit(self, table: Table, write: Callable[[], None]) -> int:
        with self.writing():
            if not self.exists():
                self.root.write(_MARKER, json.dumps({"format": FORMAT_VERSION}))
            for attempt in range(1, _ATTEMPTS + 1):
                try:
                    write()
                    return self.version(table) or 0
                except Exception as error:
                    if not type(error).__name__.startswith(_CONFLICTS):
                        raise
                    time.sleep(random.uniform(0, attempt))
        raise SakiyomiError(f"another job keeps writing {table.name} in {self.path}. Run this one again after it.")


def _conformed(table: Table, rows: DataFrame) -> DataFrame:
    """The rows with the table's column order and comments, or an error that lists every mismatch."""
    found = dict(rows.dtypes)
    faults = [f"{name} is not a column" for name in found if name not in table.names]
    for name, kind, _ in table.columns:
        if found.get(name) != kind:
            faults.append(f"{name} is {found.get(name, 'missing')} and should be {kind}")
    if faults:
        raise TypeError(f"rows do not fit {table.name}: {'; '.join(faults)}")
    # The cast makes nested types nullable, so that they are the same whichever job creates the table.
    return rows.select(
        *(rows[name].cast(kind).alias(name, metadata={"comment": comment}) for name, kind, comment in table.columns)
    )
