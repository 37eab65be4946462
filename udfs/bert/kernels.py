"""Two Triton kernels for the steps at which torch's own are slow on short sentences. Inference on CUDA only."""

import torch
import triton
import triton.language as tl
from torch import Tensor, nn

# FlashAttention works in tiles of 128 tokens, most of which a sentence leaves empty.
_TILE = 32


@triton.jit
def _attention(
    qkv: tl.tensor, offsets: tl.tensor, out: tl.tensor, HEADS: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr
) -> None:
    sentence, head = tl.program_id(0) // HEADS, tl.program_id(0) % HEADS
    start, stop = tl.load(offsets + sentence).to(tl.int64), tl.load(offsets + sentence + 1).to(tl.int64)
    hidden = HEADS * WIDTH
    columns = head * WIDTH + tl.arange(0, WIDTH)[None, :]
    for first_query in range(start, stop, TILE):
        rows = first_query + tl.arange(0, TILE)[:, None]
        query = tl.load(qkv + rows * 3 * hidden + columns, mask=rows < stop, other=0.0)
        peak = tl.full([TILE], float("-inf"), tl.float32)
        total = tl.zeros([TILE], tl.float32)
        mixed = tl.zeros([TILE, WIDTH], tl.float32)
        for first_key in range(start, stop, TILE):
            keys = first_key + tl.arange(0, TILE)
            place = qkv + keys[:, None] * 3 * hidden + columns
            key = tl.load(place + hidden, mask=keys[:, None] < stop, other=0.0)
            value = tl.load(place + 2 * hidden, mask=keys[:, None] < stop, other=0.0)
            scores = tl.where(keys[None, :] < stop, tl.dot(query, tl.trans(key)) * WIDTH**-0.5, float("-inf"))
            new_peak = tl.maximum(peak, tl.max(scores, 1))
            weights, fade = tl.exp(scores - new_peak[:, None]), tl.exp(peak - new_peak)
            total = total * fade + tl.sum(weights, 1)
            mixed = mixed * fade[:, None] + tl.dot(weights.to(value.dtype), value)
            peak = new_peak
        tl.store(out + rows * hidden + columns, mixed / total[:, None], mask=rows < stop)


@triton.jit
def _add_norm(
    hidden: tl.tensor,
    update: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    eps: float,
    WIDTH: tl.constexpr,
    PADDED: tl.constexpr,
) -> None:
    columns = tl.arange(0, PADDED)
    inside, place = columns < WIDTH, tl.program_id(0).to(tl.int64) * WIDTH + columns
    row = tl.load(hidden + place, inside, 0.0).to(tl.float32) + tl.load(update + place, inside, 0.0).to(tl.float32)
    centred = tl.where(inside, row - tl.sum(row) / WIDTH, 0.0)
    scaled = centred * tl.rsqrt(tl.sum(centred * centred) / WIDTH + eps)
    tl.store(update + place, scaled * tl.load(weight + columns, inside) + tl.load(bias + columns, inside), inside)


def attention(qkv: Tensor, offsets: Tensor) -> Tensor:
    tokens, _, heads, width = qkv.shape
    out = qkv.new_empty(tokens, heads * width)
    with torch.cuda.device(qkv.device):
        _attention[((len(offsets) - 1) * heads,)](qkv, offsets, out, heads, width, _TILE, num_warps=2, num_stages=1)
    return out


def add_norm(hidden: Tensor, update: Tensor, norm: nn.LayerNorm) -> Tensor:
    """norm(hidden + update), written over `update`."""
    tokens, width = hidden.shape
    padded = triton.next_power_of_2(width)
    with torch.cuda.device(hidden.device):
        _add_norm[(tokens,)](hidden, update, norm.weight, norm.bias, norm.eps, width, padded, num_warps=2)
    return update
