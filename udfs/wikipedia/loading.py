"""One split of a dump, parsed once into the Parquet files of several tables."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass

import pyarrow as pa

from ...conf.errors import SakiyomiError
from ...schemas.wikipedia import WIKI_CATEGORIES, WIKI_INFOBOXES, WIKI_LINKS, WIKI_PAGES, WIKI_SECTIONS
from ..files.storage import File, Storage
from ..parts import Destination, PartWriter, part_name
from .blocks import CutError, DamagedError, pieces
from .pages import Pages, Rejected, Site, read_pages
from .prose import contents_of
from .splitting import MAX_PAGE_BYTES, Oversized, page_batches

_BATCH_BYTES = 16 << 20
# A split's row for its parsed pages also has the name of its files, the rows of each, and the range of its page ids.
TALLY = pa.schema(
    {
        **dict.fromkeys(("source", "outcome", "record", "file_name"), pa.string()),
        **dict.fromkeys(("pages", "position", "first_id", "last_id"), pa.int64()),
        "rows": pa.list_(pa.int64()),
    }
)


@dataclass(frozen=True)
class Split:
    number: int
    file: File
    site: Site
    start: int
    stop: int


@dataclass(frozen=True)
class Staging:
    """Where each table's files go, and how to reach the dumps."""

    destinations: Mapping[str, Destination]
    storage: Storage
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
    rejected: list[Rejected] = []
    extreme_ids: list[int] = []
    file_name = part_name(split.number)
    with ExitStack() as stack:
        writers = {name: stack.enter_context(PartWriter(it, file_name)) for name, it in staging.destinations.items()}
        for pages in _pages(split, staging, rejected):
            skipped += pages.skipped
            rejected += pages.rejected
            if ids := pages.rows["page_id"].to_list():
                extreme_ids += [min(ids), max(ids)]
                tables = _tables(pages, split.site, WIKI_INFOBOXES.name in writers)
                for name, writer in writers.items():
                    writer.write(tables[name])
    parsed = {
        "outcome": "parsed",
        "pages": writers[WIKI_PAGES.name].part.rows,
        "file_name": file_name,
        "rows": [writer.part.rows for writer in writers.values()],
        "first_id": min(extreme_ids, default=None),
        "last_id": max(extreme_ids, default=None),
    }
    tallies: list[dict] = [parsed, *({"outcome": f"skipped: {it}", "pages": count} for it, count in skipped.items())]
    tallies += [
        {"outcome": f"rejected: {it.reason}", "pages": 1, "position": it.page_id, "record": it.record}
        for it in rejected
    ]
    return pa.RecordBatch.from_pylist([{"source": split.file.name, **tally} for tally in tallies], TALLY)


def _pages(split: Split, staging: Staging, rejected: list[Rejected]) -> Iterator[Pages]:
    try:
        with staging.storage.open(split.file.uri) as file:
            for batch in page_batches(pieces(file, split.start, split.stop), _BATCH_BYTES, staging.allow_cut):
                if isinstance(batch, Oversized):
                    reason = f"over {MAX_PAGE_BYTES >> 20} MB of XML"
                    rejected.append(Rejected(None, reason, batch.start.decode(errors="ignore")))
                else:
                    yield read_pages(batch, split.site)
    except DamagedError as error:
        raise explained(error, split.file) from None


def _tables(pages: Pages, site: Site, infoboxes: bool) -> dict[str, pa.Table]:
    owners, contents = pages.rows.to_arrow(), contents_of(pages.wikitexts, site, infoboxes)

    def owned(rows: pa.Table, *more: str) -> pa.Table:
        for name in ("page_id", "revision_id", *more):
            rows = rows.append_column(name, owners[name].take(rows["page"]))
        return rows

    return {
        WIKI_PAGES.name: owners,
        WIKI_SECTIONS.name: owned(contents.sections, "title"),
        WIKI_LINKS.name: owned(contents.links),
        WIKI_CATEGORIES.name: owned(contents.categories),
        **({WIKI_INFOBOXES.name: owned(contents.infoboxes)} if infoboxes else {}),
    }
