"""Staged records from typed rows: those of Parquet, Delta and users' own DataFrames."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from ...udfs.batches import evened
from ...udfs.files.choosing import SAMPLE_CHARACTERS, SAMPLE_VALUES, Choice, Survey, choose, is_checked
from ...udfs.files.columns import Layout
from ...udfs.files.staging import TypedTable, stage_typed, staged_shape
from ..runtime.frames import Batches, map_stream
from .scans import ORIGIN, quoted


def staged_rows(rows: DataFrame, names: Mapping[int, str], layout: Layout) -> DataFrame:
    """`rows` have ORIGIN, and `names` are those of their sources."""
    columns = dict(_flat_columns(rows.drop(*ORIGIN.values()).schema, None, ""))
    if complaint := layout.complaint(list(columns), next(iter(names.values()))):
        raise complaint
    table = TypedTable(list(columns), _choices(rows, columns, names, layout), names)
    numbered = (column.alias(f"c{place}") for place, column in enumerate(columns.values()))
    flat = rows.select(*(F.col(ours).alias(name) for name, ours in ORIGIN.items()), *numbered)

    def stage(batches: Batches) -> Iterator[pa.RecordBatch]:
        for batch in evened(batches):
            yield from stage_typed(batch, table, layout)

    return map_stream(flat, stage, staged_shape(layout))


def _choices(
    rows: DataFrame, columns: dict[str, Column], names: Mapping[int, str], layout: Layout
) -> dict[int, Choice]:
    """For each source by how full its own columns are, so that it gives the rows that it would give alone."""
    survey = Survey(dict.fromkeys(columns))
    counts = {}
    for name, rivals in layout.match(list(columns)).items():
        survey.side_by_side.update(map(frozenset, combinations(rivals, 2)))
        for header in rivals:
            value = F.substring(F.trim(columns[header].cast("string")), 1, SAMPLE_CHARACTERS)
            is_filled = ~value.isin("", *layout.fields[name].missing)
            if is_checked(header, name, layout):
                sample = rows.where(is_filled).select(value.alias("value")).take(SAMPLE_VALUES)
                survey.samples[header] = [row.value for row in sample]
            if len(rivals) > 1:
                counts[header] = F.count_if(is_filled)
    filled: dict[int, tuple[int, ...]] = defaultdict(lambda: (0,) * len(counts))
    if counts:
        totals = rows.groupBy(ORIGIN["file"]).agg(*counts.values()).collect()
        filled |= {source: tuple(its) for source, *its in totals}
    # Many files are alike, and checking the samples is slow.
    made: dict[tuple[int, ...], Choice] = {}
    for source, name in names.items():
        if filled[source] not in made:
            its = Counter(dict(zip(counts, filled[source], strict=True)))
            made[filled[source]] = choose(replace(survey, filled=its), layout, name)
    return {source: made[filled[source]] for source in names}


def _flat_columns(struct: T.StructType, parent: Column | None, prefix: str) -> Iterator[tuple[str, Column]]:
    for field in struct:
        column = F.col(quoted(field.name)) if parent is None else parent[field.name]
        name = prefix + field.name
        if isinstance(field.dataType, T.StructType):
            yield from _flat_columns(field.dataType, column, name + ".")
        elif isinstance(field.dataType, T.ArrayType | T.MapType):
            yield name, F.to_json(column)
        else:
            yield name, column if isinstance(field.dataType, T.TimestampType) else column.cast("string")
