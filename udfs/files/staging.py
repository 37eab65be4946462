"""Records from any source, put in one shape: the layout's fields, the date's readings, and the rest."""

import json
import os
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells import NO_TEXT, Cells, without
from .choosing import Choice, Survey, choose
from .columns import Field, Layout
from .dates import ORDERS, read_date
from .formats import is_json_document
from .former import FORMER, former_fields
from .markup import MAY_NEED_CLEANING, plain_text
from .raw import Raw
from .reading import read_batches
from .storage import File, Storage
from .values import FLOATED, plain_number

WITHDRAWN = "withdrawn by its publisher"
_SPOOLED_IN_MEMORY = 64 << 20


def staged_shape(layout: Layout) -> pa.Schema:
    """`part` and `position` order a source's records. One of them has `columns`, which says what was chosen."""
    return pa.schema(
        {
            **dict.fromkeys(layout.fields, pa.string()),
            **dict.fromkeys(ORDERS, pa.date32()),
            "time_of_day": pa.string(),
            "extra": pa.map_(pa.string(), pa.string()),
            "file": pa.int32(),
            "part": pa.int64(),
            "position": pa.int64(),
            **dict.fromkeys(("reason", "record", "columns"), pa.string()),
            **({"former": FORMER} if layout.is_articles else {}),
        }
    )


class TypedTable(NamedTuple):
    """Sources that have the same headers. Their choices and names go by their numbers."""

    headers: list[str]
    choices: Mapping[int, Choice]
    names: Mapping[int, str]


@dataclass(frozen=True)
class _Batch:
    """Records of one table. Those that could not be parsed have a fault and a text."""

    cells: Cells
    parts: pa.Array
    positions: pa.Array
    faults: pa.Array
    texts: pa.Array
    table: str = ""
    former: Cells | None = None

    @classmethod
    def of(cls, raws: list[Raw]) -> "_Batch":
        has_former = any(raw.former for raw in raws)
        return cls(
            Cells.of_records([raw.values for raw in raws]),
            pa.nulls(len(raws), pa.int64()).fill_null(0),
            pa.array([raw.position for raw in raws], pa.int64()),
            pa.array([raw.fault for raw in raws], pa.string()),
            pa.array([raw.text for raw in raws], pa.string()),
            raws[0].table,
            Cells.of_records([raw.former or raw.values for raw in raws]) if has_former else None,
        )


def stage_file(
    file: File, number: int, storage: Storage, layout: Layout, encoding: str, is_alone: bool = True
) -> Iterator[pa.RecordBatch]:
    """The columns are chosen from the whole file, so its records wait on Spark's scratch disk until it is read."""
    surveys: dict[str, Survey] = defaultdict(Survey)
    scratch = os.environ.get("SPARK_LOCAL_DIRS", "").partition(",")[0] or None
    with SpooledTemporaryFile(_SPOOLED_IN_MEMORY, dir=scratch) as spool:
        sizes = []
        for batch in map(_Batch.of, read_batches(file, storage, layout, encoding)):
            batch.cells.check_lengths(file.name)
            surveys[batch.table].add(batch.cells, layout)
            pickle.dump(batch, spool, pickle.HIGHEST_PROTOCOL)
            sizes.append(batch.cells.size)
        # A crawler saves each article in a file of its own, and one that lacks a date is only a bad record.
        is_one_record = sizes == [1] and is_json_document(file) and not is_alone
        for survey in surveys.values():
            if survey.headers and not is_one_record and (complaint := layout.complaint([*survey.headers], file.name)):
                raise complaint
        choices = {table: choose(survey, layout, file.name) for table, survey in surveys.items()}
        spool.seek(0)
        for _ in sizes:
            batch = pickle.load(spool)
            yield _staged(batch, choices[batch.table], layout, np.full(batch.cells.size, number, np.int32))


def stage_typed(batch: pa.RecordBatch, table: TypedTable, layout: Layout) -> Iterator[pa.RecordBatch]:
    """For rows with `file`, `part`, `position`, and a column cN for the Nth header."""
    by_choice = defaultdict(list)
    for file in batch["file"].unique().to_pylist():
        by_choice[str(table.choices[file])].append(file)
    for files in by_choice.values():
        rows = batch.filter(pc.is_in(batch["file"], pa.array(files, pa.int32()))) if len(by_choice) > 1 else batch
        typed = _typed_batch(rows, table.headers)
        typed.cells.check_lengths(table.names[files[0]] + " or a file like it" * (len(files) > 1))
        yield _staged(typed, table.choices[files[0]], layout, rows["file"].to_numpy())


def _typed_batch(batch: pa.RecordBatch, headers: list[str]) -> _Batch:
    columns = {}
    for place, header in enumerate(headers):
        values = batch[f"c{place}"]
        # Spark labels timestamps with the session's zone; without the label they read as UTC.
        naive = values.cast(pa.timestamp("us")) if pa.types.is_timestamp(values.type) else values
        columns[header] = naive.cast(pa.string())
    cells, nothing = Cells.of_columns(columns, batch.num_rows), pa.nulls(batch.num_rows, pa.string())
    return _Batch(cells, batch["part"], batch["position"], nothing, nothing)


def _staged(batch: _Batch, choice: Choice, layout: Layout, files: np.ndarray) -> pa.RecordBatch:
    cells, starts_a_file = batch.cells, np.diff(files, prepend=-1) != 0
    fields = {name: _cleaned(cells.column(*choice.headers[name]), field) for name, field in layout.fields.items()}
    fields |= {name: pc.utf8_lower(fields[name]) for name in layout.choices}
    dates = fields[layout.date] if layout.date else pa.nulls(cells.size, pa.string())
    readings = _readings(dates)
    reason = pc.coalesce(batch.faults, *_faults(fields, layout), readings.pop("fault"))
    staged = {
        **fields,
        **{order: readings[order] for order in ORDERS},
        "time_of_day": readings["time"],
        "extra": cells.as_map({header for headers in choice.headers.values() for header in headers}),
        "file": pa.array(files),
        "part": batch.parts,
        "position": batch.positions,
        "reason": reason,
        "record": _as_given(batch, reason),
        "columns": pc.if_else(starts_a_file, pa.scalar(str(choice) or None, pa.string()), NO_TEXT),
    }
    if layout.is_articles:
        staged["former"] = former_fields(batch.former or cells, layout.chosen, fields)
    return pa.RecordBatch.from_pydict(staged, staged_shape(layout))


def _cleaned(values: pa.Array, field: Field) -> pa.Array:
    values = without(values, field.missing)
    if field.is_id:
        return _rewritten(values, FLOATED, plain_number)
    return _rewritten(values, MAY_NEED_CLEANING, plain_text) if field.is_prose else values


def _rewritten(values: pa.Array, pattern: str, rewrite: Callable[[str], str]) -> pa.Array:
    """Python sees only the values that match."""
    matches = pc.match_substring_regex(values, pattern).fill_null(False)
    if not (texts := values.filter(matches).to_pylist()):
        return values
    return pc.replace_with_mask(values, matches, pa.array([rewrite(text) or None for text in texts], pa.string()))


def _faults(fields: dict[str, pa.Array], layout: Layout) -> Iterator[pa.Array]:
    if layout.is_articles:
        # NewsAPI's stand-in for an article that has been taken down.
        yield pc.if_else(pc.equal(fields["title"], "[Removed]"), WITHDRAWN, NO_TEXT)
    for group in layout.required:
        is_missing = pc.coalesce(*(fields[name] for name in group)).is_null()
        yield pc.if_else(is_missing, f"no {' or '.join(group)}", NO_TEXT)
    for name, choices in layout.choices.items():
        is_choice = pc.is_in(fields[name], pa.array(choices))
        yield pc.if_else(is_choice, NO_TEXT, f"a {name} other than {', '.join(choices)}")


def _readings(texts: pa.Array) -> dict[str, pa.Array]:
    """Each field of `DateReading`."""
    encoded = pc.dictionary_encode(texts)
    readings = [read_date(text) for text in encoded.dictionary.to_pylist()]
    kinds = dict.fromkeys(ORDERS, pa.date32()) | dict.fromkeys(("time", "fault"), pa.string())
    return {
        name: pa.array([getattr(reading, name) for reading in readings], kind).take(encoded.indices)
        for name, kind in kinds.items()
    }


def _as_given(batch: _Batch, reason: pa.Array) -> pa.Array:
    """Each rejected record's text, or else its values as JSON."""
    is_wanted = pc.and_(reason.is_valid(), batch.texts.is_null())
    if not pc.any(is_wanted).as_py():
        return batch.texts
    records = batch.cells.as_map().filter(is_wanted).to_pylist()
    written = pa.array([json.dumps(dict(record), ensure_ascii=False) for record in records], pa.string())
    return pc.replace_with_mask(batch.texts, is_wanted, written)
