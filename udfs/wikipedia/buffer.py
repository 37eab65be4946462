"""Many texts as one byte array. Markup is found and cut by position, in time linear in the text at any nesting."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Lets any position be read this far ahead.
_PADDING = 32


class Spans(NamedTuple):
    starts: np.ndarray
    stops: np.ndarray

    def where(self, kept: np.ndarray) -> "Spans":
        return Spans(self.starts[kept], self.stops[kept])

    def outermost(self) -> np.ndarray:
        """The indices, in order, of the spans that start inside no earlier one."""
        order = np.argsort(self.starts, kind="stable")
        reached = np.maximum.accumulate(self.stops[order])
        return order[self.starts[order] >= np.concatenate([[0], reached[:-1]])[: len(order)]]


def joined(*several: Spans) -> Spans:
    return Spans(*map(np.concatenate, zip(*several, strict=True)))


def next_of(positions: np.ndarray, after: np.ndarray) -> np.ndarray:
    """For each of `after`, the first of `positions` at or past it; a huge number if there is none."""
    return np.append(positions, 1 << 60)[np.searchsorted(positions, after)]


@dataclass(frozen=True)
class Texts:
    data: np.ndarray
    offsets: np.ndarray

    @classmethod
    def from_arrow(cls, texts: pa.Array) -> "Texts":
        padded = pa.concat_arrays([texts.cast(pa.large_string()), pa.array(["\0" * _PADDING], pa.large_string())])
        return cls._of(padded, np.arange(len(texts) + 1))

    @classmethod
    def _of(cls, parts: pa.Array, firsts: np.ndarray) -> "Texts":
        _, offsets, data = parts.buffers()
        edges = np.frombuffer(offsets, np.int64, len(parts) + 1)
        return cls(np.frombuffer(data, np.uint8, edges[-1]), edges[firsts])

    def to_arrow(self) -> pa.Array:
        return self._between(self.offsets)

    def find(self, character: str) -> np.ndarray:
        return np.flatnonzero(self.data == ord(character))

    def followed_by(self, positions: np.ndarray, text: str) -> np.ndarray:
        """Those of the positions at which `text` stands, in any case."""
        for ahead, character in enumerate(text):
            found = self.data[positions + ahead]
            positions = positions[(found | 0x20 if character.isalpha() else found) == ord(character)]
        return positions

    def doubled(self, character: str, from_end: bool = False) -> np.ndarray:
        """Where each pair of the character starts. In a run of odd length the spare one is last, or else first."""
        positions = self.find(character)
        pairs = positions[:-1][np.diff(positions) == 1]
        if from_end:
            pairs = pairs[::-1]
        index = np.arange(len(pairs))
        run_start = np.maximum.accumulate(np.where(np.abs(np.diff(pairs, prepend=-9)) != 1, index, 0))
        pairs = pairs[(index - run_start) % 2 == 0]
        return pairs[::-1] if from_end else pairs

    def owner(self, positions: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.offsets, positions, "right") - 1

    def text_end(self, positions: np.ndarray) -> np.ndarray:
        return self.offsets[self.owner(positions) + 1]

    def balanced(self, opens: np.ndarray, closes: np.ndarray) -> Spans:
        """Each opener with the position of its closer in the same text. The unmatched are left out."""
        positions = np.concatenate([opens, closes])
        order = np.argsort(positions, kind="stable")
        positions, opening = positions[order], order < len(opens)
        level = np.cumsum(np.where(opening, 1, -1)) + ~opening
        order = np.argsort(level, kind="stable")
        positions, opening, level = positions[order], opening[order], level[order]
        first = np.flatnonzero(opening[:-1] & ~opening[1:] & (level[:-1] == level[1:]))
        first = first[np.argsort(positions[first], kind="stable")]
        spans = Spans(positions[first], positions[first + 1])
        return spans.where(spans.stops < self.text_end(spans.starts))

    def slices(self, spans: Spans) -> pa.Array:
        """The text of spans that are in order and do not overlap."""
        edges = np.column_stack(spans).ravel()
        if not len(edges):
            return pa.array([], pa.large_string())
        return self._between(edges).take(np.arange(0, len(edges), 2))

    def spliced(self, spans: Spans, replacements: pa.Array | None = None) -> "Texts":
        """With each span removed or replaced. The spans are in order, and each lies within one text."""
        if not len(spans.starts):
            return self
        count = len(spans.starts)
        edges = np.concatenate([[0], np.column_stack(spans).ravel(), [len(self.data)]])
        gained = spans.starts - spans.stops
        parts, wanted = self._between(edges), np.arange(0, 2 * count + 1, 2)
        if replacements is None:
            result = parts.take(wanted)
        else:
            replacements = replacements.cast(pa.large_string())
            gained += pc.binary_length(replacements).to_numpy()
            order = np.empty(2 * count + 1, np.int64)
            order[0::2], order[1::2] = np.arange(count + 1), np.arange(count + 1, 2 * count + 1)
            result = pa.concat_arrays([parts.take(wanted), replacements]).take(order)
        moved = np.concatenate([[0], np.cumsum(gained)])[np.searchsorted(spans.starts, self.offsets)]
        return Texts(Texts._of(result, np.empty(0, int)).data, self.offsets + moved)

    def _between(self, edges: np.ndarray) -> pa.Array:
        offsets = np.ascontiguousarray(edges, np.int64)
        return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(self.data))
