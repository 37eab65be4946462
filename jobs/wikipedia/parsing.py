"""Dumps to staged Parquet files, with an account of their pages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf.errors import SakiyomiError
from ...conf.settings import Wikipedia
from ...schemas.table import RUN_ID, Table
from ...udfs.parts import Part
from ...udfs.wikipedia.loading import TALLY, Staging, load_split
from ...udfs.wikipedia.pages import STUB
from ..runtime.frames import map_stream
from ..runtime.meters import start_meter
from ..runtime.scratch import Scratch
from ..runtime.storage import Location, worker_storage
from ..runtime.streams import destination_for, task_count
from .dumps import Dump, splits_of


@dataclass(frozen=True)
class Parsed:
    """`parts` are those of the task attempts that Spark counted. `left_out` counts the other pages, by reason."""

    pages: int
    parts: dict[Table, list[Part]]
    id_ranges: list[dict[str, int]]
    left_out: Counter[str]
    rejects: DataFrame


def parse(
    scratch: Scratch, dumps: Sequence[Dump], tables: Sequence[Table], folder: Location, run_id: str, settings: Wikipedia
) -> Parsed:
    destinations = {it.name: destination_for(it, folder / it.name, {RUN_ID.name: run_id}) for it in tables}
    storage = worker_storage(scratch.spark, [dump.file.uri for dump in dumps])
    tallies = _tallies(scratch, dumps, Staging(destinations, storage, not all(it.is_whole for it in dumps)), settings)
    of_a_split = ["source", "outcome", "file_name", "rows", "first_id", "last_id"]
    totals = tallies.groupBy(*of_a_split).agg(F.sum("pages").alias("pages"))
    by_source: dict[str, Counter[str]] = defaultdict(Counter)
    ids: dict[str, list[int]] = defaultdict(list)
    parts: dict[Table, list[Part]] = {table: [] for table in tables}
    for total in totals.collect():
        by_source[total.source][total.outcome] += total.pages
        for table, rows in zip(tables, total.rows or (), strict=False):
            parts[table] += [Part(f"{destinations[table.name].folder}/{total.file_name}", rows)] if rows else []
        ids[total.source] += [total.first_id, total.last_id] if total.first_id else []
    for source, outcomes in by_source.items():
        if outcomes[f"skipped: {STUB}"] > outcomes["parsed"]:
            raise SakiyomiError(f"{source} is a stub dump, which holds no text. Load the pages-articles dump.")
    left_out = sum(by_source.values(), Counter())
    reason = F.substring_index("outcome", ": ", -1).alias("reason")
    return Parsed(
        pages=left_out.pop("parsed", 0),
        parts={table: sorted(its) for table, its in parts.items()},
        id_ranges=[{"first_id": min(found), "last_id": max(found)} for found in ids.values() if found],
        left_out=left_out,
        rejects=tallies.where(F.col("outcome").startswith("rejected")).select("source", "position", reason, "record"),
    )


def _tallies(scratch: Scratch, dumps: Sequence[Dump], staging: Staging, settings: Wikipedia) -> DataFrame:
    size = sum(dump.compressed_size for dump in dumps)
    splits = splits_of(dumps, task_count(scratch.spark, size, int(settings.split_mb * 2**20)))
    saved = sum(dump.file.size for dump in dumps)
    meter = start_meter(scratch, f"Parsing {saved / 1e6:,.1f} MB", saved, "bytes")
    shared = scratch.broadcast(splits)

    def load(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return (load_split(shared.value[number], staging) for batch in batches for number in batch["id"].to_pylist())

    return scratch.cache(map_stream(scratch.spark.range(0, len(splits), 1, len(splits)), meter.around(load), TALLY))
