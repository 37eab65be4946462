"""Any byte range of a dump as XML, whether the file is plain, one bzip2 stream or many.

A bzip2 block starts with a 48-bit mark, at any bit, and can be decoded alone. So no index is needed.
"""

import io
from collections.abc import Iterator
from typing import NamedTuple

import indexed_bzip2
import numpy as np
import pyarrow as pa

from ..progress import advance

_BLOCK, _END = 0x314159265359, 0x177245385090
_READ = 4 << 20
# No block is longer than this, even of incompressible text.
_LONGEST_BLOCK_BITS = 8 * 1_200_000


class DamagedError(Exception):
    """The bytes are not what a dump holds."""


class CutError(DamagedError):
    """The file ends too soon."""


class Piece(NamedTuple):
    xml: bytes
    owned: bool


def is_bzip2(file: pa.NativeFile) -> bool:
    return file.read_at(3, 0) == b"BZh"


def pieces(file: pa.NativeFile, start: int, stop: int) -> Iterator[Piece]:
    """The XML from `start` to the end of the file. A piece is owned if it starts before `stop`."""
    if not is_bzip2(file):
        while start < file.size():
            owned = start < stop
            xml = file.read_at(min(_READ, stop - start) if owned else 1 << 16, start)
            yield Piece(xml, owned)
            advance(len(xml) if owned else 0)
            start += len(xml)
        return
    window = _Window(file, start)
    marks = window.marks()
    mark = next(marks, None)
    if start == 0 and (mark is None or mark[0] != 32):
        raise CutError if file.size() < 14 else DamagedError("its first bzip2 block is damaged")
    while mark:
        bit, is_block = mark
        following = next(marks, None)
        if not is_block:
            # A checksum, padding, and the next stream's header lie between streams.
            expected = (bit + 80 + 7) // 8 * 8
            if following is None and file.size() * 8 != expected:
                raise CutError
            if following and following[0] != expected + 32:
                raise DamagedError(f"the bzip2 stream at byte {expected // 8:,} is damaged")
        else:
            if following is None:
                raise CutError
            xml = _decoded(window, bit, following[0])
            # Compressed data can hold a mark by chance, about once in 600 English dumps.
            if xml is None and (following := next(marks, None)):
                xml = _decoded(window, bit, following[0])
            if xml is None:
                raise DamagedError(f"the bzip2 block at byte {bit // 8:,} is damaged")
            owned = bit < stop * 8
            yield Piece(xml, owned)
            advance((following[0] - bit) // 8 if owned and following else 0)
        window.forget(bit // 8)
        mark = following


def _hints() -> np.ndarray:
    """The aligned pairs of bytes that can lie in the second to fourth bytes of a mark."""
    table = np.zeros(1 << 16, bool)
    for mark in (_BLOCK, _END):
        for shift in range(8):
            spelt = (mark << (8 - shift)).to_bytes(7)
            table[[int.from_bytes(spelt[first : first + 2], "little") for first in (1, 2)]] = True
    return table


_HINTS = _hints()


class _Window:
    """The compressed bytes from the current block to the last one scanned."""

    def __init__(self, file: pa.NativeFile, start: int) -> None:
        self._file, self._start, self._bytes, self._needed = file, start, np.empty(0, np.uint8), start

    def forget(self, before: int) -> None:
        self._needed = before

    def between(self, first: int, last: int) -> np.ndarray:
        return self._bytes[first - self._start : last - self._start]

    def marks(self) -> Iterator[tuple[int, bool]]:
        """Each mark's bit, and whether it starts a block rather than ending a stream."""
        scanned = newest = self._start
        while scanned < self._file.size():
            if (scanned - newest) * 8 > _LONGEST_BLOCK_BITS:
                raise DamagedError(f"there is no bzip2 block after byte {newest:,}")
            fresh = np.frombuffer(self._file.read_at(_READ + 8, scanned).ljust(16, b"\0") + b"\0" * 10, np.uint8)
            self._bytes = np.concatenate([self.between(self._needed, scanned), fresh])
            self._start = self._needed
            for bit, is_block in _marks_in(fresh):
                if bit < _READ * 8:
                    newest = scanned + bit // 8
                    yield scanned * 8 + bit, is_block
            scanned += _READ


def _marks_in(data: np.ndarray) -> list[tuple[int, bool]]:
    usable = (len(data) - 8) // 2 * 2
    hinted = 2 * np.flatnonzero(_HINTS.take(data[:usable].view("<u2")))
    starts = np.concatenate([hinted - 1, hinted - 2])
    starts = starts[starts >= 0]
    words = data[starts[:, None] + np.arange(8)].view(">u8")
    shifted = (words >> np.arange(16, 8, -1, dtype=np.uint64)) & np.uint64((1 << 48) - 1)
    rows, shifts = np.nonzero((shifted == _BLOCK) | (shifted == _END))
    return sorted(zip((starts[rows] * 8 + shifts).tolist(), (shifted[rows, shifts] == _BLOCK).tolist(), strict=True))


def _decoded(window: _Window, first_bit: int, end_bit: int) -> bytes | None:
    """Wrap the block in a stream of its own, whose checksum is the block's."""
    data, shift = window.between(first_bit // 8, end_bit // 8 + 3), first_bit % 8
    aligned = (data[:-1] << shift | data[1:] >> (8 - shift)).tobytes() if shift else data.tobytes()
    whole, spare = divmod(end_bit - first_bit, 8)
    ending = (aligned[whole] >> (8 - spare) << 48 | _END) << 32 | int.from_bytes(aligned[6:10])
    stream = b"BZh9" + aligned[:whole] + (ending << (8 - spare)).to_bytes(11)[: 11 if spare else 10]
    try:
        with indexed_bzip2.open(io.BytesIO(stream), parallelization=1) as reader:
            return reader.read()
    except (ValueError, RuntimeError, OSError):
        return None
