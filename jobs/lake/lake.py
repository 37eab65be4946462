"""The lake as jobs see it: its tables, behind the writers' lock and the journal."""

import os
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from operator import call
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from ...conf.errors import SakiyomiError, unknown
from ...schemas import TABLES
from ...schemas.table import Table
from ...udfs.files.storage import File
from ...udfs.parts import Part
from ..runtime.frames import literal_frame, no_rows, shape_of
from ..runtime.session import check_session
from ..runtime.storage import Location
from ..runtime.streams import Stream, part_of
from .conflicts import retry_on_conflict
from .delta_log import DataFile
from .journal import Journal, Pending
from .lease import BusyError
from .lock import WritersLock, locked
from .migrations import Migrations
from .tables import Stamp, Tables, conformed
from .upkeep import merge_small_files

_STAGING, _STAGING_LOCK = "_staging", "_loading"
_SIDE_BY_SIDE = 5
_CACHE = "_cache"
_COMMITS_BETWEEN_MERGES = 50


@dataclass
class _Writer:
    lock: WritersLock
    transaction: str | None = None


class Lake:
    """A folder of Delta tables, on any file system that the session can write to."""

    def __init__(self, spark: SparkSession, path: str | os.PathLike) -> None:
        check_session(spark)
        self.spark = spark
        self.root = Location(spark, path)
        self.path = self.root.name
        self._tables = Tables(self.root)
        self._journal = Journal(self.root)
        self._migrations = Migrations(self.root, self._tables)
        self._thread = threading.local()
        if set(self.path) & set("*?[]{}\\`"):
            raise SakiyomiError(f"Spark would read the lake's path {self.path} as a pattern. Name another with --lake.")
        if self.root.is_local and Path(self.path).is_file():
            raise SakiyomiError(f"the lake {self.path} is a file. Name a folder with --lake.")
        self._migrations.checked_marker()

    def exists(self) -> bool:
        return self._migrations.is_marked()

    def uri(self, table: Table) -> str:
        return self._tables.folder(table).uri

    def empty(self, table: Table) -> DataFrame:
        return no_rows(self.spark, table)

    def version(self, table: Table) -> int | None:
        """The table's Delta version, or None if it has none. An unfinished transaction's commits do not count."""
        if self._writer:
            return self._tables.newest(table)
        # Both before and after, as a transaction can be undone, or begin, meanwhile.
        if table.name in (pending := self._journal.read().versions):
            return pending[table.name]
        newest = self._tables.newest(table)
        return self._journal.read().versions.get(table.name, newest)

    def versions(self, tables: Sequence[Table]) -> list[int | None]:
        """As at one moment: they are read until two readings agree, as a transaction can end between two tables."""
        before, now = None, [self.version(table) for table in tables]
        while len(tables) > 1 and now != before:
            before, now = now, [self.version(table) for table in tables]
        return now

    def require(self, table: Table) -> int:
        """The table's version. A job calls this before it takes the lock, which would leave a folder for no lake."""
        if (version := self.version(table)) is None:
            raise SakiyomiError(f"the lake {self.path} has no {table.name}. Run `sakiyomi {table.filled_by}` first.")
        return version

    def read(self, table: Table | str, version: int | None = None) -> DataFrame:
        """The table as it is now, or at a version. Later writes do not change the result."""
        if isinstance(table, str):
            if table not in TABLES:
                raise unknown("table", table, TABLES)
            table = TABLES[table]
        return self._tables.read(table, self.require(table) if version is None else version)

    def stream(self, table: Table, version: int | None, columns: Sequence[str]) -> Stream:
        """As `read`. On a local or mounted disk, the workers read its files themselves."""
        files = self.plain_files(table, version) if self.root.is_local else None
        if files is None:
            return Stream.spread_over_cores(self.read(table, version).select(*columns))
        located = [File(f"{self.uri(table)}/{file.name}", file.size, 0) for file in files]
        return Stream.from_files(self.spark, located, shape_of(self.empty(table).select(*columns)))

    def plain_files(self, table: Table, version: int | None) -> list[DataFile] | None:
        """For whoever can do without Spark's reader. None if that is needed."""
        return self._tables.plain_files(table, self.require(table) if version is None else version)

    def size(self, table: Table) -> int:
        """Of its newest version's files, in bytes."""
        return self._tables.size(table)

    def read_parts(self, table: Table, parts: Sequence[Part]) -> DataFrame:
        """Parquet files that have the table's schema."""
        return self._tables.read_files(table, [part.uri for part in parts])

    @property
    def takes_one_job(self) -> bool:
        """Delta's default log store for S3 can lose a commit to a second driver."""
        keys = (f"spark.delta.logStore.{self.root.uri.partition(':')[0]}.impl", "spark.delta.logStore.class")
        stores = [name for key in keys if (name := self.spark.conf.get(key, None))]
        return self.root.is_on_s3 and all("SingleDriver" in name for name in stores)

    @property
    def _writer(self) -> _Writer | None:
        return getattr(self._thread, "writer", None)

    @contextmanager
    def writing(self) -> Iterator[_Writer]:
        """Keep other writers out. They wait their turn, unless the lake takes one job."""
        if self._writer:
            yield self._writer
            return
        with locked(self.root, waits=not self.takes_one_job) as lock:
            self._thread.writer = _Writer(lock)
            try:
                is_behind = self._migrations.is_behind()
                self._fence(lock)
                self._roll_back(lock)
                if is_behind:
                    self._migrations.finish(lock.confirm)
                yield self._thread.writer
            finally:
                self._thread.writer = None

    @contextmanager
    def staging(self, waits: bool = True) -> Iterator[Location]:
        """An empty folder, for files that a job makes before it takes the writers' lock. One job has one at a time."""
        every = self.root / _STAGING
        own = every / uuid.uuid4().hex
        with self.writing() if self.takes_one_job else locked(self.root / _STAGING_LOCK, waits):
            # A killed job may have left its own behind.
            every.delete()
            try:
                yield own
            finally:
                # No more than its own: if this job stalled, another may have the lock by now.
                own.delete()
                if not every.names():
                    every.delete()

    def cache(self, name: str, content: bytes) -> None:
        """Keep what only saves a later run some work. The caller holds the lock."""
        (self.root / _CACHE / name).save(content)

    def cached(self, name: str) -> bytes | None:
        folder = self.root / _CACHE
        return folder.read(name) if folder.exists(name) else None

    def clear_staging(self) -> None:
        """Unless a job is using it."""
        if self.root.exists(_STAGING):
            with suppress(BusyError), self.staging(waits=False):
                pass

    @contextmanager
    def transaction(self, *tables: Table) -> Iterator[None]:
        """Change several tables as one. Until it ends, other jobs read the old versions; if it fails, they return."""
        with self.writing() as writer:
            self.prepare(*tables)
            pending = Pending(uuid.uuid4().hex, {table.name: self.version(table) for table in tables})
            writer.lock.confirm()
            self._journal.open(pending)
            writer.transaction = pending.transaction
            try:
                yield
            except Exception:
                # If this fails too, the next writer does it.
                with suppress(Exception):
                    self._roll_back(writer.lock)
                raise
            finally:
                writer.transaction = None
            writer.lock.confirm()
            self._journal.close()

    def concurrently(self, *writes: Callable[[], object]) -> None:
        """Make writes to different tables side by side: much of each is one thread's work on the driver."""
        shared = (self._thread, "writer", self._writer)
        with ThreadPoolExecutor(_SIDE_BY_SIDE, initializer=setattr, initargs=shared) as pool:
            list(pool.map(call, writes))

    def prepare(self, *tables: Table) -> None:
        """Make the tables safe to commit to, and mark the folder as a lake. The caller holds the lock."""
        for table in tables:
            self._tables.prepare(table)
        if not self.exists():
            self._migrations.mark_as_current()

    def append(self, table: Table, rows: DataFrame) -> int:
        rows = conformed(table, rows)
        return self._commit(table, lambda stamp: self._tables.save(table, rows, "append", stamp))

    def append_few(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> int:
        """Rows that the driver holds. On a local or mounted disk this takes no Spark job."""
        with self.writing():
            if not self._takes_parts(table):
                return self.append(table, literal_frame(self.spark, rows, table.stored_ddl))
            return self.adopt(table, [part_of(rows, table, self._tables.folder(table))], "append")

    def overwrite(self, table: Table, rows: DataFrame) -> int:
        rows = conformed(table, rows)
        return self._commit(table, lambda stamp: self._tables.save(table, rows, "overwrite", stamp))

    def replace(self, table: Table, rows: DataFrame, keys: DataFrame, parts: Sequence[Part] | None = None) -> int:
        """In one commit, delete the rows that match `keys`, on whichever columns it has, and add `rows`.

        If `write_parts` has made `parts` of those rows, they may be taken as they are.
        """
        rows = conformed(table, rows)
        return self._commit(table, lambda stamp: self._tables.replace(table, rows, keys, stamp, parts))

    def write_parts(self, table: Table, rows: Stream) -> list[Part] | None:
        """Have the workers write files for the table, if it is on a local or mounted disk. This needs no lock.

        No reader sees them until they are committed. `compact` deletes those that never are.
        """
        return rows.to_parts(table, self._tables.folder(table)) if self._takes_parts(table) else None

    def _takes_parts(self, table: Table) -> bool:
        self._tables.refuse_foreign(table)
        return self.root.is_local and self._tables.is_plain(table)

    def adopt(self, table: Table, parts: Sequence[Part], mode: str) -> int:
        """Append Parquet files of the table's schema, or overwrite it by them. They are moved, and not copied."""

        def write(stamp: Stamp) -> None:
            # Object storage copies what it moves.
            if self.root.uri.startswith(("file:", "hdfs:")) and self._tables.is_plain(table):
                self._tables.adopt(table, parts, mode, stamp)
            else:
                self._tables.save(table, conformed(table, self.read_parts(table, parts)), mode, stamp)

        return self._commit(table, write)

    def pour(self, table: Table, rows: Stream) -> int:
        """As `overwrite`."""
        with self.writing():
            if (parts := self.write_parts(table, rows)) is None:
                return self.overwrite(table, rows.to_frame())
            return self._commit(table, lambda stamp: self._tables.adopt(table, parts, "overwrite", stamp))

    def _commit(self, table: Table, write: Callable[[Stamp], None]) -> int:
        with self.writing() as writer:

            def attempt() -> None:
                turn = self._turn(table, writer.lock)
                with writer.lock.committing(table.name):
                    write(Stamp(writer.transaction, turn))

            self.prepare(table)
            retry_on_conflict(attempt, f"{table.name} in {self.path}")
            version = self.require(table)
            # A daily job would otherwise leave a small file for every day. The rows are safe even if this fails.
            if (version + 1) % _COMMITS_BETWEEN_MERGES == 0:
                with suppress(Exception):
                    merge_small_files(self._tables.folder(table))
                version = self.require(table)
            return version

    def _turn(self, table: Table, lock: WritersLock) -> int | None:
        """To be taken before the lock is confirmed, so that a successor's turn is never an earlier one."""
        if not lock.can_be_lost:
            return None
        newest = self._tables.newest(table)
        return 0 if newest is None else newest + 1

    def _fence(self, lock: WritersLock) -> None:
        """The last holder may only have stalled. Take the turns of its commits, so that Delta refuses them."""
        for name in sorted(lock.unfenced):
            self.append(TABLES[name], self.empty(TABLES[name]))
        lock.unfenced = set()

    def _roll_back(self, lock: WritersLock) -> None:
        pending = self._journal.read()
        for name, before in pending.versions.items():
            table = TABLES[name]
            if before is None:
                if self._tables.was_created_by(table, pending.transaction):
                    lock.confirm()
                    self._tables.folder(table).delete()
            elif self._tables.newest(table) != before:
                stamp = Stamp(turn=self._turn(table, lock))
                with lock.committing(name):
                    self._tables.restore(table, before, stamp)
        if pending.versions:
            lock.confirm()
            self._journal.close()
