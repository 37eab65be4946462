"""One run's reads and writes."""

from collections.abc import Mapping, Sequence
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...schemas import WRITTEN_TOGETHER
from ...schemas.table import RUN_ID, Table
from ...udfs.parts import Part
from ..runtime.frames import literal_frame
from ..runtime.streams import Stream
from .lake import Lake


class PinnedTables:
    """Each table is read at one version for the whole run, or as the run last wrote it. Written rows bear its id."""

    def __init__(self, lake: Lake, run_id: str) -> None:
        self._lake, self._run_id = lake, run_id
        self.versions_read: dict[str, int] = {}
        self.versions_written: dict[str, int] = {}
        self._pinned: dict[str, int | None] = {}

    def has(self, table: Table) -> bool:
        return self._version(table) is not None

    def read(self, table: Table) -> DataFrame:
        """If the lake lacks it, the error names the command that fills it."""
        return self._lake.read(table, self._version_to_read(table))

    def stream(self, table: Table, *columns: str) -> Stream:
        return self._lake.stream(table, self._version_to_read(table), columns)

    def read_or_none(self, table: Table) -> DataFrame | None:
        return self.read(table) if self.has(table) else None

    def read_or_empty(self, table: Table) -> DataFrame:
        return self.read(table) if self.has(table) else self._lake.empty(table)

    def refresh(self, *tables: Table) -> None:
        """Read these as they are now. For a writer that has just taken the lock, and builds on what they hold."""
        self._pinned.update(zip((table.name for table in tables), self._lake.versions(tables), strict=True))

    def has_moved(self, table: Table) -> bool:
        """Whether another job has committed to it since this one pinned it. The caller holds the lock."""
        return self._lake.version(table) != self._version(table)

    def append(self, table: Table, rows: DataFrame) -> None:
        self._wrote(table, self._lake.append(table, self._stamped(rows)))

    def append_few(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        self._wrote(table, self._lake.append_few(table, [{**row, RUN_ID.name: self._run_id} for row in rows]))

    def overwrite(self, table: Table, rows: DataFrame) -> None:
        self._wrote(table, self._lake.overwrite(table, self._stamped(rows)))

    def pour(self, table: Table, rows: Stream) -> None:
        self._wrote(table, self._lake.pour(table, rows.with_constant(RUN_ID.name, self._run_id)))

    def adopt(self, table: Table, parts: Sequence[Part], mode: str) -> None:
        self._wrote(table, self._lake.adopt(table, parts, mode))

    def write_parts(self, table: Table, rows: Stream) -> list[Part] | None:
        return self._lake.write_parts(table, rows.with_constant(RUN_ID.name, self._run_id))

    def replace(
        self,
        table: Table,
        rows: DataFrame,
        keys: DataFrame | Sequence[Mapping[str, Any]],
        parts: Sequence[Part] | None = None,
    ) -> None:
        """Replace the rows that match `keys`, on whichever columns they have, even where `rows` has none for a key."""
        if not isinstance(keys, DataFrame):
            keys = literal_frame(self._lake.spark, keys, table.ddl).select(*keys[0])
        self._wrote(table, self._lake.replace(table, self._stamped(rows), keys, parts))

    def _version_to_read(self, table: Table) -> int | None:
        version = self._version(table)
        if version is not None and table.name not in self.versions_written:
            self.versions_read[table.name] = version
        return version

    def _version(self, table: Table) -> int | None:
        if table.name not in self._pinned:
            together = next((group for group in WRITTEN_TOGETHER if table in group), [table])
            self.refresh(*(it for it in together if it.name not in self._pinned))
        return self._pinned[table.name]

    def _wrote(self, table: Table, version: int) -> None:
        self._pinned[table.name] = self.versions_written[table.name] = version

    def _stamped(self, rows: DataFrame) -> DataFrame:
        return rows.withColumn(RUN_ID.name, F.lit(self._run_id))
