"""The formats that workers read. Each is a reader, and a line here."""

import re
from collections.abc import Callable, Iterator

from ...conf.errors import SakiyomiError
from .columns import Layout
from .documents import read_json, read_json_lines
from .feeds import read_feed
from .opened import Opened
from .raw import Raw
from .storage import File
from .tabular import read_csv
from .workbooks import read_workbook

Reader = Callable[[Opened, Layout], Iterator[Raw]]
CODECS = {"gz": "gzip", "gzip": "gzip", "bz2": "bz2", "zst": "zstd", "lz4": "lz4"}
_PARQUET = ("parquet", "pq")


def _refuse_archive(file: Opened, _: Layout) -> Iterator[Raw]:
    raise SakiyomiError(f"{file.name} is an archive. Unpack it first.")


_READERS: dict[tuple[str, ...], Reader] = {
    ("json",): read_json,
    ("jsonl", "ndjson"): read_json_lines,
    ("xlsx", "xlsm", "xls", "ods"): read_workbook,
    ("rss", "atom", "rdf", "xml"): read_feed,
    # Spark reads Parquet itself, unless it is packed.
    ("tar", "tgz", "7z", "rar", "zip", *_PARQUET): _refuse_archive,
}


def reader_for(name: str) -> Reader:
    """By the name's ending. Any other is CSV."""
    return next((reader for endings, reader in _READERS.items() if _ending(name) in endings), read_csv)


def is_parquet(file: File) -> bool:
    return not file.is_delta and _ending(file.uri) in _PARQUET


def is_json_document(file: File) -> bool:
    return not file.is_delta and reader_for(file.uri) is read_json


def _ending(name: str) -> str:
    return re.sub(rf"\.({'|'.join(CODECS)}|xz)$", "", name.lower()).rpartition(".")[2]
