"""Whether a sentence looks ahead at some point in it. Two small recurrent networks read towards that point."""

import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import expit

from .... import conf
from ...arrays import unpack
from ...text.tokens import LINE, Tokens

SHIPPED_TENSE = Path(conf.__file__).parent / "models" / "tense.safetensors"
# Every feature is hashed to one of so many rows. Row 0 is for no word.
ROWS = 1 << 15
WORDS_BEFORE, WORDS_AFTER = 20, 10
LETTERS = 200
_BATCH = 4096
# The labels favour weekdays that look ahead, which few do. This was chosen on the tuning labels.
_SURE_OF_A_WEEKDAY = 0.7


class Point(NamedTuple):
    """The text on each side, and the doubt about what stands there."""

    before: str
    after: str
    doubt: str


class Features(NamedTuple):
    """Rows of the embedding. The sides are by point, word and feature, and end at the point."""

    before: np.ndarray
    after: np.ndarray
    doubt: np.ndarray


def rows_of(features: Sequence[str]) -> np.ndarray:
    return np.array([zlib.crc32(feature.encode()) % (ROWS - 1) + 1 for feature in features], np.int64)


def features_of(points: Sequence[Point]) -> Features:
    # A word stands in for the date, so that the punctuation beside it is read.
    before = _words([point.before + "date" for point in points], WORDS_BEFORE, is_before=True)
    after = _words(["date" + point.after for point in points], WORDS_AFTER, is_before=False)
    kinds = rows_of([f"kind {point.doubt.split()[0]}" for point in points])
    return Features(before, after, np.column_stack([kinds, rows_of([f"doubt {point.doubt}" for point in points])]))


def _words(texts: list[str], most: int, is_before: bool) -> np.ndarray:
    """Each word, its ending with its capital, and what follows it."""
    tokens = Tokens.split(pa.array(texts, pa.string()))
    folded, spelt, offsets = tokens.folded.to_list(), tokens.spelt.values, tokens.spelt.offsets
    shapes = [f"{it[:1].isupper()} {it[-2:].lower()}" for it in tokens.words.spellings.to_pylist()]
    gaps = rows_of([f"gap {gap}" for gap in range(LINE + 1)])
    each = np.column_stack([rows_of(folded)[spelt], rows_of(shapes)[spelt], gaps[tokens.after]])
    starts, stops, distances = offsets[:-1, None], offsets[1:, None], np.arange(most)[::-1]
    places = stops - 1 - distances if is_before else starts + distances
    return each.take(places, axis=0, mode="clip") * ((places >= starts) & (places < stops))[..., None]


def looks_ahead(points: Sequence[Point]) -> np.ndarray:
    batches = (_chances(features_of(points[start : start + _BATCH])) for start in range(0, len(points), _BATCH))
    needed = [_SURE_OF_A_WEEKDAY if point.doubt.startswith("weekday") else 0.5 for point in points]
    return np.concatenate([np.zeros(0), *batches]) > needed


@cache
def _weights() -> dict[str, np.ndarray]:
    return {name: values.astype(np.float32) for name, values in unpack(SHIPPED_TENSE.read_bytes()).items()}


def _chances(features: Features) -> np.ndarray:
    """As scripts/train_tense.py computes them, with no need of torch."""
    weights = _weights()
    before, after, doubt = (weights["embedding.weight"][rows].sum(axis=-2) for rows in features)
    joined = np.hstack([_last_state(before, "before"), _last_state(after, "after"), doubt])
    hidden = np.maximum(joined @ weights["hidden.weight"].T + weights["hidden.bias"], 0)
    return expit(hidden @ weights["out.weight"][0] + weights["out.bias"][0])


def _last_state(words: np.ndarray, side: str) -> np.ndarray:
    """Of a gated recurrent unit."""
    weights = {name: _weights()[f"{side}.{name}_l0"] for name in ("weight_ih", "bias_ih", "weight_hh", "bias_hh")}
    state = np.zeros((len(words), weights["weight_hh"].shape[1]), np.float32)
    for word in words.swapaxes(0, 1):
        reset, keep, new = np.split(word @ weights["weight_ih"].T + weights["bias_ih"], 3, axis=1)
        own_reset, own_keep, own_new = np.split(state @ weights["weight_hh"].T + weights["bias_hh"], 3, axis=1)
        new = np.tanh(new + expit(reset + own_reset) * own_new)
        state = new + expit(keep + own_keep) * (state - new)
    return state
