"""Delta's reads and commits, one table at a time. `Lake` decides when each may happen."""

import re
import time
import uuid
from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple

from delta.tables import DeltaTable
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from ...conf.errors import SakiyomiError
from ...schemas.table import RUN_ID, Column, Table
from ...udfs.parts import Part
from ..runtime.frames import no_rows, schema_of
from ..runtime.session import any_kept_version, session_with
from ..runtime.storage import Location, literal_paths
from .delta_log import DataFile, DeltaLog

# After any commit Delta may delete the month-old version before it, which a rollback, an undo or a reader still needs.
# So commits clean up nothing, and `compact` does.
_CLEANS_UP = "delta.enableExpiredLogCleanup"
_WRITER = "sakiyomi"
_CLEANED_UP = "Available versions"


class Stamp(NamedTuple):
    """What a commit records besides its rows.

    Delta takes a `turn` once: it refuses a commit whose turn, or a later one, another writer has taken.
    """

    transaction: str | None = None
    turn: int | None = None

    @property
    def turn_options(self) -> dict[str, str]:
        return {} if self.turn is None else {"txnAppId": _WRITER, "txnVersion": str(self.turn)}


class Tables:
    def __init__(self, root: Location) -> None:
        self._root = root
        self._spark = root.spark

    def folder(self, table: Table) -> Location:
        return self._root / table.name

    def newest(self, table: Table) -> int | None:
        log = DeltaLog.of(self.folder(table))
        return log.version if log else None

    def read(self, table: Table, version: int) -> DataFrame:
        """A column that is newer than the version reads as null."""
        folder = self.folder(table)
        log = DeltaLog.of(folder)
        # Delta's reader would run several Spark jobs, in every query, to find these same files.
        if log and (files := _plain_files(table, log, version, even_if_many=False)):
            return self._parquet(log.schema, [f"{folder.uri}/{it.name}" for it in files])
        try:
            with any_kept_version(self._spark):
                rows = self._spark.read.format("delta").option("versionAsOf", version).load(folder.uri)
        except (PySparkException, Py4JJavaError) as error:
            # The commits of 0.2.0 cleaned up logs, so one of its jobs can have died needing a version that is gone.
            if _CLEANED_UP not in str(error) or not folder.exists(f"_delta_log/{version + 1:020}.json"):
                raise
            return self.read_files(table, DeltaLog(folder).files_at(version))
        held = rows.columns
        if not (missing := table.missing_from(held)):
            return rows
        nulls = {column.name: F.lit(None).cast(column.type) for column in missing}
        return rows.withColumns(nulls).select(*table.names, *(f"`{name}`" for name in held if name not in table.names))

    def read_files(self, table: Table, uris: list[str]) -> DataFrame:
        """Parquet files that have the table's schema."""
        return self._parquet(schema_of(self._spark, table), uris) if uris else no_rows(self._spark, table)

    def _parquet(self, schema: StructType, uris: list[str]) -> DataFrame:
        return self._spark.read.schema(schema).parquet(*literal_paths(uris))

    def lacks_columns(self, table: Table) -> bool:
        log = DeltaLog.of(self.folder(table))
        return bool(log and _is_ours(table, log) and table.missing_from(log.columns))

    def refuse_foreign(self, table: Table) -> DeltaLog | None:
        """A folder or a Delta table of the user's. Gives the log of one of ours."""
        folder = self.folder(table)
        log = DeltaLog.of(folder)
        is_foreign = not _is_ours(table, log) if log else _holds_other_files(folder)
        if is_foreign:
            raise SakiyomiError(f"{folder.name} holds files that are not the lake's. Name another --lake.")
        return log

    def prepare(self, table: Table) -> None:
        """Refuse what is not ours. Give a table its new columns, and keep its log."""
        folder, log = self.folder(table), self.refuse_foreign(table)
        if log and log.setting(_CLEANS_UP) != "false":
            self._spark.sql(f"ALTER TABLE delta.`{folder.uri}` SET TBLPROPERTIES ('{_CLEANS_UP}' = 'false')")
        if log and (missing := table.missing_from(log.columns)):
            added = ", ".join(_definition(table, column) for column in missing)
            session_with(self._spark, {}).sql(f"ALTER TABLE delta.`{folder.uri}` ADD COLUMNS ({added})")

    def save(self, table: Table, rows: DataFrame, mode: str, stamp: Stamp) -> None:
        options = {_CLEANS_UP: "false", **stamp.turn_options}
        if stamp.transaction:
            options["userMetadata"] = stamp.transaction
        rows.write.format("delta").mode(mode).options(**options).save(self.folder(table).uri)

    def replace(
        self, table: Table, rows: DataFrame, keys: DataFrame, stamp: Stamp, parts: Sequence[Part] | None
    ) -> None:
        """`parts`, if any, hold the same rows and lie in the table's folder."""
        version = self.newest(table)
        stored = None if version is None else self.read(table, version)
        mode = None
        if stored is None or stored.join(keys, keys.columns, "left_semi").isEmpty():
            mode = "append"
        elif parts is not None and stored.join(keys, keys.columns, "left_anti").isEmpty():
            mode = "overwrite"
        if mode:
            self.save(table, rows, mode, stamp) if parts is None else self.adopt(table, parts, mode, stamp)
            return
        deletions = keys.distinct().withColumn("deletes", F.lit(True))
        source = rows.withColumn("deletes", F.lit(False)).unionByName(deletions, allowMissingColumns=True)
        same_key = reduce(and_, (F.col(f"old.{name}") == F.col(f"new.{name}") for name in keys.columns))
        # As an equality, Spark joins on it. As a filter, it would pair each new row with every old one of its key.
        first = keys.columns[0]
        is_deleted = F.col(f"old.{first}") == F.when(F.col("new.deletes"), F.col(f"new.{first}"))
        # A merge takes its turn from the session.
        turn = {f"spark.databricks.delta.write.{key}": value for key, value in stamp.turn_options.items()}
        session = session_with(self._spark, turn) if turn else self._spark
        (
            DeltaTable.forPath(session, self.folder(table).uri)
            .alias("old")
            .merge(source.alias("new"), same_key & is_deleted)
            .whenMatchedDelete()
            .whenNotMatchedInsert(~F.col("new.deletes"), {name: F.col(f"new.`{name}`") for name in table.names})
            .execute()
        )

    def is_plain(self, table: Table) -> bool:
        """Whether a Parquet file of today's columns could be one of its files. That is so of a table yet to be made."""
        log = DeltaLog.of(self.folder(table))
        return not log or _is_plain(table, log)

    def plain_files(self, table: Table, version: int) -> list[DataFile] | None:
        return _plain_files(table, DeltaLog.of(self.folder(table)), version, even_if_many=True)

    def size(self, table: Table) -> int:
        log = DeltaLog.of(self.folder(table))
        return log.size if log else 0

    def adopt(self, table: Table, parts: Sequence[Part], mode: str, stamp: Stamp) -> None:
        """Commit Parquet files, after moving into the table's folder those that lie elsewhere."""
        folder = self.folder(table)
        folder.make_folder()
        for part in parts:
            if not folder.exists(part.name):
                Location(self._spark, part.uri).move_to(folder / part.name)
        log, actions = DeltaLog(folder), list[dict]()
        if log.version < 0:
            described = {"format": {"provider": "parquet"}, "schemaString": schema_of(self._spark, table).json()}
            settings = {"partitionColumns": [], "configuration": {_CLEANS_UP: "false"}}
            identity = {"id": str(uuid.uuid4()), "createdTime": int(time.time() * 1000)}
            actions.append({"metaData": identity | described | settings})
        for part in parts:
            (file,) = (folder / part.name).files()
            facts = {"size": file.size, "modificationTime": file.modified, "stats": f'{{"numRecords":{part.rows}}}'}
            actions.append({"add": {"path": part.name, "partitionValues": {}, "dataChange": True, **facts}})
        log.commit(
            actions, mode == "overwrite", stamp.transaction, None if stamp.turn is None else (_WRITER, stamp.turn)
        )

    def restore(self, table: Table, version: int, stamp: Stamp) -> None:
        # RESTORE cannot take a turn, so under a lease the rows are copied.
        if stamp.turn is not None:
            self._copy_back(table, version, stamp)
            return
        try:
            with any_kept_version(self._spark):
                DeltaTable.forPath(self._spark, self.folder(table).uri).restoreToVersion(version)
        except (PySparkException, Py4JJavaError) as error:
            if _CLEANED_UP not in str(error):
                raise
            self._copy_back(table, version, stamp)

    def _copy_back(self, table: Table, version: int, stamp: Stamp) -> None:
        self.prepare(table)
        self.save(table, self.read(table, version), "overwrite", stamp)

    def was_created_by(self, table: Table, transaction: str | None) -> bool:
        """Whether the folder holds nothing but what this transaction wrote. Those of 0.2.0 have no id."""
        folder = self.folder(table)
        if not (log := DeltaLog.of(folder)):
            return not _holds_other_files(folder)
        if RUN_ID.name not in log.columns or (transaction is None and log.version > 0):
            return False
        history = DeltaTable.forPath(self._spark, folder.uri).history()
        return [commit.userMetadata for commit in history.where("version = 0").collect()] == [transaction]


def _is_plain(table: Table, log: DeltaLog) -> bool:
    return log.is_plain and log.columns == table.names


def _plain_files(table: Table, log: DeltaLog | None, version: int, even_if_many: bool) -> list[DataFile] | None:
    """None unless the version is the newest, and its files hold its rows and no more."""
    if not (log and log.version == version and _is_plain(table, log)):
        return None
    files = log.data_files(even_if_many)
    return None if any("/" in file.name for file in files or ()) else files


def _is_ours(table: Table, log: DeltaLog) -> bool:
    return {table.names[0], RUN_ID.name} <= set(log.columns)


def _definition(table: Table, column: Column) -> str:
    """For ADD COLUMNS: in the place that it has in a new table."""
    before = table.names[table.names.index(column.name) - 1]
    comment = column.comment.replace("\\", "\\\\").replace("'", "\\'")
    return f"`{column.name}` {column.type} COMMENT '{comment}' AFTER `{before}`"


def _holds_other_files(folder: Location) -> bool:
    """A first write that died leaves Parquet parts, and at most a log with no commit. Spark's own adds _SUCCESS."""
    return any(not re.fullmatch(r"part-.*\.parquet|_delta_log|\..*", name) for name in folder.names())


def conformed(table: Table, rows: DataFrame) -> DataFrame:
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
