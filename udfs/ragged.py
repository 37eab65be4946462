"""Lists of lists held as one flat array and its offsets, and the split of texts into them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def spans(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges [start, start + length), one after another."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


@dataclass(frozen=True)
class Ragged:
    values: np.ndarray
    offsets: np.ndarray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def rows(self) -> np.ndarray:
        """The row of each value."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    @classmethod
    def from_arrow(cls, lists: pa.Array) -> "Ragged":
        lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
        return cls(lists.flatten().to_numpy(zero_copy_only=False), offsets_of(lengths))

    def to_arrow(self) -> pa.ListArray:
        return pa.ListArray.from_arrays(self.offsets.astype(np.int32), self.values)

    def take(self, rows: np.ndarray) -> "Ragged":
        lengths = self.lengths[rows]
        return Ragged(self.values[spans(self.offsets[rows], lengths)], offsets_of(lengths))

    def expand(self, parts: "Ragged") -> "Ragged":
        """Replace each value v by the list parts[v]."""
        taken = parts.take(self.values)
        return Ragged(taken.values, taken.offsets[self.offsets])


def encode_lists(lists: pa.Array) -> tuple[Ragged, pa.Array]:
    """Lists of strings as lists of indices into the distinct strings."""
    encoded = pc.dictionary_encode(lists.flatten())
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    return Ragged(encoded.indices.to_numpy(), offsets_of(lengths)), encoded.dictionary


def split_chunks(texts: pa.Array) -> tuple[Ragged, pa.Array]:
    """Split at white space. Callers then do their slow work once for each distinct chunk."""
    return encode_lists(pc.ascii_split_whitespace(texts))
