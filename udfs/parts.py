"""A table's Parquet files, read and written by workers, so that their rows never cross the JVM."""

import math
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import pyarrow as pa
import pyarrow.parquet as pq

from .files.storage import File, Storage
from .progress import advance

_BATCH_BYTES = 16 << 20
# A page is still in the processor's cache when it is compressed.
_PAGE_BYTES = 128 << 10
# A long text that many rows repeat is stored once, so a file's bytes can understate a batch's.
_MOST_ROWS = 4096


class Part(NamedTuple):
    uri: str
    rows: int

    @property
    def name(self) -> str:
        return self.uri.rpartition("/")[2]


def part_name(number: int) -> str:
    """Spark may run two attempts of a task at once. Each has files of its own, and only the counted one's are used."""
    return f"part-{number:06}-{uuid.uuid4().hex}.zstd.parquet"


@dataclass(frozen=True)
class Destination:
    """A folder for one table's files. `constants` are the columns that have one value throughout."""

    folder: str
    schema: pa.Schema
    constants: Mapping[str, str]
    storage: Storage


class PartWriter:
    """A context manager. With no rows, it makes no file."""

    def __init__(self, destination: Destination, name: str) -> None:
        self._destination = destination
        self._writer: pq.ParquetWriter | None = None
        self.part = Part(f"{destination.folder}/{name}", 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._writer:
            self._writer.close()

    def write(self, rows: pa.Table) -> None:
        """The rows of one call stay in one row group."""
        if not rows.num_rows:
            return
        schema, constants = self._destination.schema, self._destination.constants
        if not self._writer:
            files, path = self._destination.storage.prepare(self.part.uri)
            self._writer = pq.ParquetWriter(
                path,
                schema,
                files,
                compression="zstd",
                compression_level=1,
                data_page_size=_PAGE_BYTES,
                use_dictionary=[*constants, *(it.name for it in schema if pa.types.is_integer(it.type))],
                write_statistics=[it.name for it in schema if it.name == "page_id"],
            )
        for name, value in constants.items():
            rows = rows.append_column(name, pa.repeat(value, rows.num_rows))
        self._writer.write_table(rows.select(schema.names).cast(schema), rows.num_rows)
        self.part = self.part._replace(rows=self.part.rows + rows.num_rows)


def read_range(files: Sequence[File], start: int, stop: int, shape: pa.Schema) -> Iterator[pa.RecordBatch]:
    """The row groups whose middles lie in a range of bytes, with the local files taken end to end."""
    offset = 0
    for file in files:
        if offset < stop and offset + file.size > start:
            yield from _read_groups(file, start - offset, stop - offset, shape)
        offset += file.size


def _read_groups(file: File, start: int, stop: int, shape: pa.Schema) -> Iterator[pa.RecordBatch]:
    with pq.ParquetFile(Storage().open(file.uri), coerce_int96_timestamp_unit="us", buffer_size=1 << 20) as reader:
        groups = [reader.metadata.row_group(number) for number in range(reader.num_row_groups)]
        total, before = sum(group.total_byte_size for group in groups), 0
        for number, group in enumerate(groups):
            middle = (before + group.total_byte_size // 2) * file.size // (total + 1)
            before += group.total_byte_size
            if start <= middle < stop:
                rows = min(max(1, _BATCH_BYTES * group.num_rows // (group.total_byte_size + 1)), _MOST_ROWS)
                for batch in reader.iter_batches(rows, [number], shape.names, use_threads=False):
                    yield batch.select(shape.names).cast(shape)
                    advance(math.ceil(file.size * group.total_byte_size / total * len(batch) / group.num_rows))
