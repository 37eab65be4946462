"""Any file that has a reader, packed or not, as batches of records."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa

from ...conf.errors import SakiyomiError
from ..progress import advance
from .columns import Layout
from .formats import CODECS, reader_for
from .opened import Opened
from .raw import Raw
from .storage import File, Storage

_BUFFER_BYTES = 1 << 20
_BATCH_RECORDS = 20_000
_BATCH_CELLS = 500_000
_BATCH_CHARACTERS = 16_000_000


class _Unpacked(NamedTuple):
    """`name` ends as that of what was packed."""

    stream: Any
    name: str


@contextmanager
def _unpacked(file: File, saved: pa.NativeFile) -> Iterator[_Unpacked]:
    ending = file.uri.lower().rpartition(".")[2]
    if ending == "zip":
        with zipfile.ZipFile(saved) as archive:
            names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)(\.|__MACOSX)", name)]
            if len(names) != 1:
                raise SakiyomiError(f"{file.name} holds {len(names)} files. Unpack it first.")
            with archive.open(names[0]) as member:
                yield _Unpacked(member, names[0])
        return
    with (
        pa.input_stream(saved, CODECS.get(ending), _BUFFER_BYTES) as stream,
        lzma.open(stream) if ending == "xz" else stream as plain,
    ):
        yield _Unpacked(plain, file.uri)


@contextmanager
def _reopened(file: File, storage: Storage, encoding: str) -> Iterator[Opened]:
    with storage.open(file.uri) as saved, _unpacked(file, saved) as unpacked:
        yield Opened(file.name, unpacked.stream, encoding, partial(_reopened, file, storage, encoding))


def read_batches(file: File, storage: Storage, layout: Layout, encoding: str = "utf-8") -> Iterator[list[Raw]]:
    """Each batch is of one table."""
    bytes_read = 0
    try:
        with storage.open(file.uri) as saved, _unpacked(file, saved) as unpacked:
            opened = Opened(file.name, unpacked.stream, encoding, partial(_reopened, file, storage, encoding))
            for batch in _batched(reader_for(unpacked.name)(opened, layout)):
                yield batch
                advance(saved.tell() - bytes_read)
                bytes_read = saved.tell()
    except UnicodeError:
        raise SakiyomiError(
            f"{file.name} is not {encoding} text. Name its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from None
    # zipfile raises RuntimeError for a password or a method that it lacks.
    except (OSError, EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error) as error:
        raise SakiyomiError(f"cannot read {file.name}: {error}") from None
    advance(file.size - bytes_read)


def _batched(records: Iterator[Raw]) -> Iterator[list[Raw]]:
    batch: list[Raw] = []
    characters = cells = 0
    for record in records:
        is_full = len(batch) == _BATCH_RECORDS or characters > _BATCH_CHARACTERS or cells > _BATCH_CELLS
        if is_full or (batch and record.table != batch[0].table):
            yield batch
            batch, characters, cells = [], 0, 0
        batch.append(record)
        characters += sum(map(len, filter(None, record.values.values()))) + len(record.text or "")
        cells += len(record.values)
    if batch:
        yield batch
