"""Many rows packed as one, so that Spark can cache or shuffle them without looking at each."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa

from .ragged import offsets_of

PARCEL = pa.schema({"bucket": pa.int32(), "rows": pa.binary()})
# No Arrow stream starts with this.
_TICKET = b"["


@dataclass(frozen=True)
class Packer:
    """With a `depot`, a folder that every worker can reach, the rows wait there and Spark carries only a ticket."""

    depot: str | None = None
    buckets: int = 1

    def packed(self, tables: Sequence[pa.Table]) -> pa.Array:
        if not self.depot:
            return pa.array([memoryview(_serialised(rows)) for rows in tables], pa.binary())
        tickets = []
        with tempfile.NamedTemporaryFile(dir=self.depot, delete=False) as file:
            for rows in tables:
                start = file.tell()
                tickets.append(json.dumps([file.name, start, file.write(_serialised(rows))]).encode())
        return pa.array(tickets, pa.binary())

    def by_key(self, rows: pa.Table, key: str) -> pa.RecordBatch:
        """Parcels. Rows with the same key go to the same bucket, whichever task packs them."""
        bucket = (pl.Series(rows[key]).hash(0).to_numpy() % self.buckets).astype(np.min_scalar_type(self.buckets))
        in_order, sizes = rows.combine_chunks().take(np.argsort(bucket, kind="stable")), np.bincount(bucket)
        starts, filled = offsets_of(sizes), np.flatnonzero(sizes)
        return pa.record_batch([filled, self.packed([in_order.slice(starts[it], sizes[it]) for it in filled])], PARCEL)

    def for_bucket(self, rows: pa.Table, bucket: int = 0) -> pa.RecordBatch:
        return pa.record_batch([[bucket], self.packed([rows])], PARCEL)


def _serialised(rows: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema) as writer:
        writer.write(rows)
    return sink.getvalue()


def unpacked(packed: pa.BinaryScalar) -> pa.Table:
    data = packed.as_buffer()
    if data[:1] == _TICKET:
        path, start, size = json.loads(data.to_pybytes())
        with pa.OSFile(path) as file:
            file.seek(start)
            data = file.read_buffer(size)
    return pa.ipc.open_stream(data).read_all()


def by_bucket(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[int, pa.Table]]:
    """All of each bucket's rows. A column that some parcels lack is null there."""
    held = defaultdict(list)
    for batch in batches:
        for bucket, rows in zip(batch["bucket"].to_pylist(), batch["rows"], strict=True):
            held[bucket].append(rows)
    for bucket in sorted(held):
        yield bucket, pa.concat_tables(map(unpacked, held[bucket]), promote_options="default")


def totals(rows: pa.Table, keys: list[str], amount: str) -> pa.Table:
    summed = rows.combine_chunks().group_by(keys, use_threads=False).aggregate([(amount, "sum")])
    return summed.rename_columns({f"{amount}_sum": amount}).select([*keys, amount])
