"""DeBERTa's attention, in which tokens also attend to the distances between them."""

import torch
from torch import Tensor

# A score is the sum of three products, and is scaled down to match.
SCORE_TERMS = 3


def within(distances: Tensor, length: int) -> Tensor:
    """Of rows for the distances from -n to n, those that occur in a sentence of this length."""
    zero = len(distances) // 2
    return distances[zero - length + 1 : zero + length]


def distance_scores(query: Tensor, key: Tensor, distances: Tensor) -> Tensor:
    """To add to the attention scores. `query` and `key` are (sentence, head, token, width).

    `distances` is (distance, 3, head, width). transformers multiplies by all 512 of them, however short the sentence.
    """
    count, heads, length, width = query.shape
    distance_query, distance_key, _ = within(distances, length).permute(1, 2, 3, 0)
    places = torch.arange(length, device=query.device)
    between = (places[:, None] - places + length - 1).expand(count, heads, -1, -1)
    from_query = torch.einsum("shtw,hwd->shtd", query, distance_key).gather(3, between)
    from_key = torch.einsum("shtw,hwd->shtd", key, distance_query).gather(3, between.mT).mT
    return (from_query + from_key) * (SCORE_TERMS * width) ** -0.5
