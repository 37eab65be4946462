"""Each page goes to the split in which its `<page>` starts."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .blocks import CutError, Piece

_OPEN, _CLOSE = b"<page>", b"</page>"
MAX_PAGE_BYTES = 256 << 20


class Oversized(NamedTuple):
    start: bytes


def page_batches(source: Iterable[Piece], batch_bytes: int, allow_cut: bool = False) -> Iterator[bytes | Oversized]:
    """Runs of whole pages, each run about `batch_bytes` long."""
    splitter = _Splitter()
    try:
        for piece in source:
            splitter.add(piece)
            yield from splitter.drain(0 if not piece.owned else batch_bytes)
            if splitter.is_finished():
                return
    except CutError:
        if not allow_cut:
            raise
    yield from splitter.drain(0)
    if splitter.holds_a_page() and not allow_cut:
        raise CutError


class _Splitter:
    def __init__(self) -> None:
        self._buffer = bytearray()
        # Positions in the buffer: where ownership ends, and up to where no page is known to close.
        self._owned = self._searched = 0
        self._past = self._skipping = False

    def add(self, piece: Piece) -> None:
        self._buffer += piece.xml
        self._past = not piece.owned
        if piece.owned:
            self._owned = len(self._buffer)

    def holds_a_page(self) -> bool:
        return self._skipping or self._first_page() >= 0

    def is_finished(self) -> bool:
        return self._past and len(self._buffer) >= self._owned + len(_OPEN) and not self.holds_a_page()

    def drain(self, at_least: int) -> Iterator[bytes | Oversized]:
        buffer = self._buffer
        if self._skipping:
            close = buffer.find(_CLOSE)
            self._skipping = close < 0
            self._drop(len(buffer) - len(_CLOSE) if self._skipping else close)
        if self._skipping or len(buffer) < at_least:
            return
        first = self._first_page()
        self._drop(first if first >= 0 else min(self._owned, len(buffer) - len(_OPEN)))
        if first < 0:
            return
        last = buffer.rfind(_OPEN, 0, self._owned + len(_OPEN) - 1) if self._past else len(buffer)
        close = buffer.find(_CLOSE, max(last, self._searched))
        close = close if close >= 0 else buffer.rfind(_CLOSE, self._searched)
        if close >= 0:
            yield bytes(memoryview(buffer)[: close + len(_CLOSE)])
            self._drop(close + len(_CLOSE))
        elif len(buffer) > MAX_PAGE_BYTES:
            yield Oversized(bytes(buffer[:1000]))
            self._skipping = True
        self._searched = max(0, len(buffer) - len(_CLOSE))

    def _first_page(self) -> int:
        return self._buffer.find(_OPEN, 0, max(0, self._owned + len(_OPEN) - 1))

    def _drop(self, count: int) -> None:
        count = max(0, count)
        del self._buffer[:count]
        self._owned -= count
        self._searched = max(0, self._searched - count)
