"""A head that classes a text, and also points at a stretch of it."""

from typing import Any

import torch
from torch import Tensor, nn

from .encoder import Packed
from .pieces import MAX_TOKENS

# A stretch has a first and a last token.
EDGES = 2


class Pointing(nn.Sequential):
    """An encoder, and a head with an output for each class and each edge. `split_outputs` reads what it gives."""

    @property
    def outputs(self) -> int:
        head: Any = self[1]
        return head.out_features - EDGES + EDGES * MAX_TOKENS

    def forward(self, batch: Packed) -> Tensor:
        encoder: Any = self[0]
        scores = self[1](encoder.token_vectors(batch))
        starts = batch.offsets[:-1]
        owners = torch.repeat_interleave(batch.offsets.diff(), output_size=len(scores))
        edges = scores.new_zeros(len(starts), MAX_TOKENS, EDGES)
        edges[owners, batch.positions] = scores[:, -EDGES:]
        return torch.cat([scores[starts, :-EDGES], edges.mT.flatten(1)], dim=1)


def split_outputs(outputs: Any) -> tuple[Any, Any, Any]:
    """The logits of the classes, of each token being the first, and of each being the last. Of an array or a tensor."""
    classes = outputs.shape[1] - EDGES * MAX_TOKENS
    return outputs[:, :classes], outputs[:, classes:-MAX_TOKENS], outputs[:, -MAX_TOKENS:]
