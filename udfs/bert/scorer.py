"""Runs a model over streams of sentences, in length-sorted batches of a fixed number of tokens."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor, nn

from ..progress import advance
from ..ragged import Ragged
from .encoder import Packed
from .pieces import Pieces

_BATCH_TOKENS = {"cpu": 2048, "cuda": 65536}


def fastest_dtype(device: torch.device) -> torch.dtype:
    if device.type == "cuda":
        return torch.float16
    # Without these instructions bfloat16 is emulated, and slower than float32.
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def _by_length(pieces: Ragged) -> tuple[Ragged, np.ndarray]:
    order = np.argsort(pieces.lengths, kind="stable")
    return pieces.take(order), order


class Scorer:
    """`model` maps a Packed batch to `outputs` numbers a sentence."""

    def __init__(
        self,
        model: nn.Module,
        outputs: int,
        pieces: Pieces,
        device: torch.device,
        dtype: torch.dtype | None = None,
        batch_tokens: int | None = None,
    ) -> None:
        self.model = model.to(device, dtype or fastest_dtype(device)).eval()
        self.outputs = outputs
        self.pieces = pieces
        self.device = device
        self.batch_tokens = batch_tokens or _BATCH_TOKENS[device.type]

    def score(self, sentences: pa.Array) -> np.ndarray:
        return self._forward(*self._sorted_pieces(sentences))

    def score_pieces(self, pieces: Ragged) -> np.ndarray:
        return self._forward(*_by_length(pieces))

    def stream(self, chunks: Iterable[pa.Array]) -> Iterator[np.ndarray]:
        """Score each chunk in turn, tokenising the next one meanwhile."""
        with ThreadPoolExecutor(1) as feeder:
            waiting: list[Future[tuple[Ragged, np.ndarray]]] = []
            for chunk in chunks:
                waiting.append(feeder.submit(self._sorted_pieces, chunk))
                if len(waiting) > 1:
                    yield self._forward(*waiting.pop(0).result())
            for last in waiting:
                yield self._forward(*last.result())

    def _sorted_pieces(self, sentences: pa.Array) -> tuple[Ragged, np.ndarray]:
        return _by_length(self.pieces.encode(sentences))

    @torch.inference_mode()
    def _forward(self, pieces: Ragged, order: np.ndarray) -> np.ndarray:
        results: list[Tensor] = []
        start = 0
        while start < len(pieces):
            limit = pieces.offsets[start] + self.batch_tokens
            stop = max(start + 1, int(np.searchsorted(pieces.offsets, limit, "right")) - 1)
            offsets = pieces.offsets[start : stop + 1]
            batch = Ragged(pieces.values[offsets[0] : offsets[-1]], offsets - offsets[0])
            try:
                results.append(self.model(Packed(batch, self.device)))
                advance(stop - start)
                start = stop
            except (RuntimeError, MemoryError) as error:
                # torch's CPU allocator raises a plain RuntimeError.
                exhausted = isinstance(error, torch.OutOfMemoryError | MemoryError) or "allocate memory" in str(error)
                if not exhausted or len(batch) == 1:
                    raise
                self.batch_tokens = len(batch.values) // 2
        scores = np.empty((len(pieces), self.outputs), np.float32)
        if results:
            scores[order] = torch.cat(results).float().cpu().numpy()
        return scores
