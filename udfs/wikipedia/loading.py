"""One split of a dump, parsed once into the Parquet files of three tables."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ...conf.errors import SakiyomiError
from ..files.storage import File, Storage
from .blocks import CutError, DamagedError, pieces
from .pages import Page, Site, read_pages
from .prose import to_prose
from .splitting import MAX_PAGE_BYTES, Oversized, page_batches

_BATCH_BYTES = 8 << 20
_TALLY = pa.schema(
    {"source": pa.string(), "outcome": pa.string(), "pages": pa.int64(), "position": pa.int64(), "record": pa.string()}
)
TALLY_DDL = "source string, outcome string, pages bigint, position bigint, record string"
_PAGE = dict(zip(Page._fields, [pl.Int64, pl.String, pl.String, pl.Int64, pl.String, pl.String], strict=True))


@dataclass(frozen=True)
class Split:
    number: int
    file: File
    site: Site
    start: int
    stop: int


@dataclass(frozen=True)
class Staging:
    """Where the files go: a folder for each table, with that table's Arrow schema."""

    folder: str
    schemas: Mapping[str, pa.Schema]
    storage: Storage
    run_id: str
    allow_cut: bool


def explained(error: DamagedError, file: File) -> SakiyomiError:
    if isinstance(error, CutError):
        return SakiyomiError(
            f"{file.name} is cut short. Download it again, or load its whole pages with --allow-truncated."
        )
    return SakiyomiError(f"cannot load {file.name}: {error}.")


def load_split(split: Split, staging: Staging) -> pa.RecordBatch:
    """Write the split's files, and tally what became of its pages."""
    skipped: Counter[str] = Counter()
    rejected: list[tuple[int | None, str, str]] = []
    parsed = 0
    with ExitStack() as stack:
        writers = {name: stack.enter_context(_writer(staging, name, split)) for name in staging.schemas}
        for pages in _pages(split, staging, skipped, rejected):
            parsed += len(pages)
            for name, rows in _tables(pages, split.site, staging.run_id).items():
                schema = staging.schemas[name]
                writers[name].write_table(rows.select(schema.names).to_arrow().cast(schema))
    tallies: list[dict] = [{"outcome": "parsed", "pages": parsed}]
    tallies += [{"outcome": f"skipped: {reason}", "pages": count} for reason, count in skipped.items()]
    tallies += [
        {"outcome": f"rejected: {reason}", "pages": 1, "position": page_id, "record": record}
        for page_id, reason, record in rejected
    ]
    return pa.RecordBatch.from_pylist([{"source": split.file.name, **tally} for tally in tallies], _TALLY)


def _pages(split: Split, staging: Staging, skipped: Counter[str], rejected: list) -> Iterator[list[Page]]:
    try:
        with staging.storage.open(split.file.uri) as file:
            for batch in page_batches(pieces(file, split.start, split.stop), _BATCH_BYTES, staging.allow_cut):
                if isinstance(batch, Oversized):
                    rejected.append(
                        (None, f"over {MAX_PAGE_BYTES >> 20} MB of XML", batch.start.decode(errors="ignore"))
                    )
                elif pages := read_pages(batch, split.site, skipped, rejected):
                    yield pages
    except DamagedError as error:
        raise explained(error, split.file) from None


def _tables(pages: list[Page], site: Site, run_id: str) -> dict[str, pl.DataFrame]:
    rows = pl.DataFrame(pages, _PAGE, orient="row").with_columns(run_id=pl.lit(run_id))
    sections, links = to_prose(rows["text"].to_arrow(), site)
    owners = rows.select("page_id", "revision_id", "run_id", page_title="title")
    revised_at = pl.col("revised_at").str.to_datetime(
        "%Y-%m-%dT%H:%M:%SZ", time_unit="us", time_zone="UTC", strict=False
    )
    return {
        "wiki_pages": rows.with_columns(revised_at),
        "wiki_sections": sections.hstack(owners[sections["page"]]).rename({"page_title": "title"}),
        "wiki_links": links.hstack(owners[links["page"]]),
    }


def _writer(staging: Staging, table: str, split: Split) -> pq.ParquetWriter:
    files, folder = staging.storage.locate(f"{staging.folder}/{table}")
    files.create_dir(folder)
    # A retried task writes the same name, so it replaces the failed attempt's file.
    return pq.ParquetWriter(
        f"{folder}/part-{split.number:06}-{staging.run_id}.snappy.parquet",
        staging.schemas[table],
        files,
        use_dictionary=["run_id", "page_id", "revision_id", "level"],
        write_statistics=["page_id"],
        store_schema=True,
    )
