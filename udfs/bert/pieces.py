"""Sentences to word-piece ids, tokenising each distinct word once."""

from itertools import chain

import numpy as np
import pyarrow as pa
from tokenizers import Tokenizer

from ...conf.errors import SakiyomiError
from ..ragged import Ragged, offsets_of, spans, split_chunks

ENTITY = "<ENT>"
MAX_TOKENS = 128
_CACHED_WORDS = 1_000_000


class Pieces:
    """Wraps a masked language model's tokenizer. `<ENT>` becomes its mask token."""

    def __init__(self, tokenizer: Tokenizer, max_tokens: int) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._tokenizer = tokenizer
        self.max_tokens = max_tokens
        self._mask = "[MASK]" if tokenizer.token_to_id("[MASK]") is not None else "<mask>"
        self.entity_id = tokenizer.token_to_id(self._mask)
        frame = tokenizer.encode("").ids
        if len(frame) != 2 or self.entity_id is None:
            raise SakiyomiError(
                "the encoder's tokenizer must have a mask token, and put a token at each end of a text."
            )
        self.first, self.last = frame
        # What stands between the two texts of a pair.
        self.between = tokenizer.encode("", "").ids[1:-1]
        self._cache: dict[str, tuple[int, ...]] = {"": ()}

    def encode(self, sentences: pa.Array) -> Ragged:
        chunks, words = split_chunks(sentences)
        return self._framed(chunks.expand(self.of_words(words.to_pylist())))

    def of_words(self, words: list[str]) -> Ragged:
        if len(self._cache) > _CACHED_WORDS:
            self._cache = {"": ()}
        cache = self._cache
        new = [word for word in words if word not in cache]
        # RoBERTa marks the start of a word by the space before it; BERT ignores the space.
        spelt = [" " + word.replace(ENTITY, self._mask) for word in new]
        encoded = self._tokenizer.encode_batch_fast(spelt, add_special_tokens=False)
        cache.update(zip(new, (tuple(encoding.ids) for encoding in encoded), strict=True))
        ids = [cache[word] for word in words]
        lengths = np.fromiter(map(len, ids), np.int64, len(ids))
        return Ragged(np.fromiter(chain.from_iterable(ids), np.int32), offsets_of(lengths))

    def _framed(self, pieces: Ragged) -> Ragged:
        """Add the two special tokens, cutting a long sentence to the window around its first entity."""
        lengths, room = pieces.lengths, self.max_tokens - 2
        starts = pieces.offsets[:-1].copy()
        for row in np.flatnonzero(lengths > room).tolist():
            entity = np.argmax(pieces[row] == self.entity_id)
            starts[row] += np.clip(entity - room // 2, 0, lengths[row] - room)
        kept = np.minimum(lengths, room)
        offsets = offsets_of(kept + 2)
        ids = np.full(offsets[-1], self.last, np.int32)
        ids[offsets[:-1]] = self.first
        ids[spans(offsets[:-1] + 1, kept)] = pieces.values[spans(starts, kept)]
        return Ragged(ids, offsets)
