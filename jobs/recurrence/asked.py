"""Queries from a file."""

from pyspark.sql import Row

from ...conf.errors import SakiyomiError
from ...udfs.files.columns import Field, Layout
from ..files.sources import IN_ORDER, stage
from ..runtime.scratch import Scratch
from ..runtime.storage import Paths

_NAMES = {"query": Field("queries keyword keywords search"), "as_of": Field("date")}
QUERY_LAYOUT = Layout(_NAMES, [["query"]], date="as_of")
_SPAN = {"next_start": Field("start"), "next_end": Field("end")}
CASE_LAYOUT = Layout(_NAMES | _SPAN, [["query"], ["as_of"]], date="as_of")
MOST_QUERIES = 100_000


def read_queries(
    scratch: Scratch, paths: Paths, layout: Layout, encoding: str, dates: str | None
) -> tuple[list[Row], list[str]]:
    """Rows with `query` and `day`, and notes. One bad row refuses the file, because its answer would be missed."""
    staged = stage(scratch, paths, layout, encoding, dates)
    rows = staged.rows.orderBy(*IN_ORDER).take(MOST_QUERIES + 1)
    if not 0 < len(rows) <= MOST_QUERIES:
        raise SakiyomiError(f"{staged.names[0]} must hold from 1 to {MOST_QUERIES:,} queries.")
    for row in rows:
        if row.reason:
            raise SakiyomiError(f"{staged.names[row.file]}, line {row.position}: {row.reason}.")
    return rows, staged.notes
