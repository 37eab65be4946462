"""Any text file or spreadsheet as batches of records."""

import io
import re
from collections.abc import Iterator
from typing import TextIO

from ...conf.errors import SakiyomiError
from .columns import Layout
from .documents import read_json, read_json_lines
from .raw import MAX_RECORD, MAX_WHOLE_FILE, Raw
from .storage import File, Storage
from .tabular import read_csv, read_workbook

_BATCH_RECORDS = 20_000
_BATCH_CHARACTERS = 16_000_000


def kind_of(file: File) -> str:
    if file.is_delta:
        return "delta"
    ending = re.sub(r"\.(gz|bz2|zst|lz4)$", "", file.uri).rpartition(".")[2].lower()
    kinds = {"parquet": "parquet", "pq": "parquet", "json": "json", "jsonl": "lines", "ndjson": "lines"}
    return "workbook" if ending in ("xlsx", "xlsm", "xls", "ods") else kinds.get(ending, "csv")


def read_records(file: File, storage: Storage, layout: Layout, encoding: str = "utf-8") -> Iterator[Raw]:
    kind = kind_of(file)
    try:
        with storage.stream(file.uri) as stream:
            if kind == "workbook":
                if file.size > MAX_WHOLE_FILE:
                    raise SakiyomiError(f"{file.name} is over {MAX_WHOLE_FILE >> 20} MB. Save it as CSV.")
                yield from read_workbook(stream.read(), layout, file.name)
                return
            text = io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf-8" else encoding, newline="")
            if kind == "json":
                yield from read_json(text, file.name)
            elif kind == "lines":
                yield from read_json_lines(_lines(text, file.name), file.name)
            else:
                yield from read_csv(_lines(text, file.name), layout, file.name)
    except UnicodeError:
        raise SakiyomiError(
            f"{file.name} is not {encoding} text. Name its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from None
    except OSError as error:
        raise SakiyomiError(f"cannot read {file.name}: {error}") from None


def batched(records: Iterator[Raw]) -> Iterator[list[Raw]]:
    batch: list[Raw] = []
    characters = 0
    for record in records:
        batch.append(record)
        characters += sum(map(len, filter(None, record.values.values()))) + len(record.text or "")
        if len(batch) == _BATCH_RECORDS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _lines(text: TextIO, source: str) -> Iterator[str]:
    while line := text.readline(MAX_RECORD):
        if len(line) == MAX_RECORD:
            raise SakiyomiError(f"{source} has a line of over {MAX_RECORD:,} characters.")
        yield line
