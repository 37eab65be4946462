"""BERT's forward pass over packed sentences: no padding, and only one token of each through the last layer."""

from collections.abc import Mapping
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..ragged import Ragged
from .distances import SCORE_TERMS, distance_scores, within
from .internals import linear_with_gelu
from .layouts import is_deberta_v3, state_of


class Packed:
    """A batch of sentences laid end to end on a device. Sorting them by length makes it faster."""

    def __init__(self, pieces: Ragged, device: torch.device) -> None:
        lengths = pieces.lengths
        positions = np.arange(len(pieces.values)) - np.repeat(pieces.offsets[:-1], lengths)
        joined = torch.from_numpy(np.concatenate([pieces.offsets, pieces.values, positions], dtype=np.int32))
        if device.type == "cuda":
            joined = joined.pin_memory().to(device, non_blocking=True)
        self.offsets, self.ids, self.positions = joined.split([len(lengths) + 1, len(positions), len(positions)])
        edges = np.flatnonzero(np.diff(lengths, prepend=-1, append=-1))
        self.runs = list(zip(np.diff(edges).tolist(), lengths[edges[:-1]].tolist(), strict=True))

    def places_to_read(self, token: int | None) -> Tensor:
        """Where the token first stands in each sentence; failing that, the sentence's start. It waits on no GPU."""
        if token is None:
            return self.offsets[:-1]
        seen, starts = (self.ids == token).cumsum(0), self.offsets[:-1]
        found = torch.searchsorted(seen, seen[starts] + 1)
        return torch.where(found < self.offsets[1:], found, starts)

    def attend(self, qkv: Tensor, distances: Tensor | None = None) -> Tensor:
        """Self-attention within each sentence, from (token, 3, head, width) to (token, head × width)."""
        attended = []
        for (count, length), run in zip(self.runs, qkv.split([n * size for n, size in self.runs]), strict=True):
            query, key, value = run.unflatten(0, (count, length)).permute(2, 0, 3, 1, 4)
            if distances is None:
                mixed = _attention(query, key, value)
            else:
                mixed = _attention(query * SCORE_TERMS**-0.5, key, value, distance_scores(query, key, distances))
            attended.append(mixed.transpose(1, 2).reshape(count * length, -1))
        return torch.cat(attended)


def _attention(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None = None) -> Tensor:
    if query.is_cuda or not query.requires_grad:
        return functional.scaled_dot_product_attention(query, key, value, bias)
    # On a CPU the fused kernel's gradient is several times as slow as this, for texts so short.
    with torch.autocast("cpu", enabled=False):
        scores = query.float() @ key.float().mT * query.shape[-1] ** -0.5
        weights = (scores if bias is None else scores + bias).softmax(-1)
        return (weights @ value.float()).to(value.dtype)


class Layer(nn.Module):
    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__()
        width, inner, eps = config["hidden_size"], config["intermediate_size"], config["layer_norm_eps"]
        self.heads = config["num_attention_heads"]
        self.qkv = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)
        self.merge_norm = nn.LayerNorm(width, eps)
        self.up = nn.Linear(width, inner)
        self.down = nn.Linear(inner, width)
        self.down_norm = nn.LayerNorm(width, eps)
        self.dropout = nn.Dropout(0.1)

    def forward(self, hidden: Tensor, batch: Packed, only: Tensor | None, distances: Tensor | None) -> Tensor:
        qkv = self.qkv(hidden).unflatten(1, (3, self.heads, -1))
        may_fuse = hidden.is_cuda and hidden.dtype == torch.float16 and not self.training
        fused = _kernels(hidden.device, self.heads, qkv.shape[-1]) if may_fuse else None
        if distances is not None:
            attended = batch.attend(qkv, self.qkv(distances).unflatten(1, (3, self.heads, -1)))
        else:
            attended = fused.attention(qkv, batch.offsets) if fused else batch.attend(qkv)
        if only is not None:
            hidden, attended = hidden[only], attended[only]
        if fused:
            hidden = fused.add_norm(hidden, self.merge(attended), self.merge_norm)
            inner = linear_with_gelu(self.up, hidden)
            return fused.add_norm(hidden, self.down(inner), self.down_norm)
        hidden = self.merge_norm(hidden + self.dropout(self.merge(attended)))
        return self.down_norm(hidden + self.dropout(self.down(functional.gelu(self.up(hidden)))))


@cache
def _kernels(device: torch.device, heads: int, width: int) -> ModuleType | None:
    """Only trying shows whether Triton can compile for this machine and shape. If not, torch's own kernels serve."""
    try:
        from . import kernels

        hidden = torch.zeros(1, heads * width, dtype=torch.float16, device=device)
        kernels.attention(hidden.new_zeros(1, 3, heads, width), torch.arange(2, dtype=torch.int32, device=device))
        kernels.add_norm(hidden, hidden.clone(), nn.LayerNorm(heads * width).to(hidden))
    except Exception:  # Those of the import, the C compiler and Triton have no common class.
        return None
    return kernels


class Encoder(nn.Module):
    """Gives a vector for each sentence, as transformers' BERT, RoBERTa and DeBERTa do: that of [CLS], or `focus`."""

    focus: int | None = None

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__()
        self.width: int = config["hidden_size"]
        self.longest: int = config["max_position_embeddings"]
        self.reads_distances = is_deberta_v3(config)
        self.words = nn.Embedding(config["vocab_size"], self.width)
        self.positions = nn.Embedding(self.longest, self.width)
        self.norm = nn.LayerNorm(self.width, config["layer_norm_eps"])
        self.layers = nn.ModuleList(Layer(config) for _ in range(config["num_hidden_layers"]))

    def forward(self, batch: Packed) -> Tensor:
        return self.token_vectors(batch, batch.places_to_read(self.focus))

    def token_vectors(self, batch: Packed, only: Tensor | None = None) -> Tensor:
        if self.reads_distances:
            longest = max(length for _, length in batch.runs)
            hidden, distances = self.norm(self.words(batch.ids)), within(self.positions.weight, longest)
        else:
            hidden, distances = self.norm(self.words(batch.ids) + self.positions(batch.positions)), None
        for layer in self.layers:
            hidden = layer(hidden, batch, only if layer is self.layers[-1] else None, distances)
        return hidden

    @classmethod
    def from_checkpoint(cls, config: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> "Encoder":
        """Build from a transformers checkpoint, whatever head it was saved with."""
        state = state_of(config, tensors)
        with torch.device("meta"):
            encoder = cls({**config, "max_position_embeddings": len(state["positions.weight"])})
        encoder.load_state_dict(state, assign=True)
        return encoder.float().eval().requires_grad_(False)
