"""Fine-tuning by low-rank adapters, which are small enough to ship."""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..progress import advance
from ..ragged import Ragged
from .checkpoint import AnyEncoder, linear_layers, signature
from .encoder import Packed
from .pieces import Pieces
from .scorer import Scorer, fastest_dtype

_LENGTH_SPREAD = 4
_PAPER_EPOCHS = 500


class Schedule(NamedTuple):
    epochs: int
    seed: int
    rank: int = 12
    batch: int = 24
    learning_rate: float = 7e-4
    smoothing: float = 0.05
    # The lowest layers get no adapters, and so cost no backward pass.
    frozen_layers: int = 0


class _LowRank(nn.Module):
    def __init__(self, frozen: nn.Linear, rank: int, dtype: torch.dtype) -> None:
        super().__init__()
        self.frozen = frozen.to(dtype)
        self.narrow = nn.Parameter(torch.randn(rank, frozen.in_features) / math.sqrt(frozen.in_features))
        self.widen = nn.Parameter(torch.zeros(frozen.out_features, rank))

    def forward(self, hidden: Tensor) -> Tensor:
        return self.frozen(hidden) + functional.linear(functional.linear(hidden, self.narrow), self.widen)


def fine_tune(
    encoder: AnyEncoder,
    pieces: Pieces,
    sentences: list[str],
    targets: np.ndarray,
    allowed: np.ndarray,
    plan: Schedule,
    report: Callable[[str], None],
) -> dict[str, Any]:
    """`targets` marks each sentence's acceptable classes among those `allowed`, so tasks can share one head."""
    torch.manual_seed(plan.seed)
    # The entity's own vector shows its role in the sentence far sooner than that of [CLS] does.
    encoder.focus = pieces.entity_id
    model = nn.Sequential(encoder, nn.Linear(encoder.width, targets.shape[1]))

    def loss_of(logits: Tensor, rows: np.ndarray) -> Tensor:
        return choice_loss(logits, targets[rows], allowed[rows], plan.smoothing).mean()

    return train_adapter(model, pieces.encode(pa.array(sentences)), loss_of, plan, report)


def choice_loss(logits: Tensor, targets: np.ndarray, allowed: np.ndarray, smoothing: float) -> Tensor:
    """For each row, the cross-entropy of choosing any of its `targets` among the columns `allowed`."""
    right, possible = (torch.tensor(marks, device=logits.device) for marks in (targets, allowed))
    chances = logits.float().masked_fill(~possible, -1e4).log_softmax(1)
    fit = chances.masked_fill(~right, -1e4).logsumexp(1)
    spread = (chances * possible).sum(1) / possible.sum(1)
    return -((1 - smoothing) * fit + smoothing * spread)


def train_adapter(
    model: nn.Sequential,
    encoded: Ragged,
    loss_of: Callable[[Tensor, np.ndarray], Tensor],
    plan: Schedule,
    report: Callable[[str], None],
) -> dict[str, Any]:
    """`model` is an encoder and a head. `loss_of` is given its outputs, and the rows of `encoded` that they are for."""
    rng = np.random.default_rng(plan.seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    dtype = torch.bfloat16 if device.type == "cuda" else fastest_dtype(device)
    encoder = cast(AnyEncoder, model[0])
    known_by = signature(encoder)
    for name, layer in linear_layers(encoder).items():
        if _depth(name) >= plan.frozen_layers:
            encoder.set_submodule(name, _LowRank(layer, plan.rank, dtype))
    model.to(device).train()
    trained = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    optimiser = torch.optim.AdamW(trained.values(), plan.learning_rate)
    batches = math.ceil(len(encoded) / plan.batch)
    steps = plan.epochs * batches
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min((n + 1) / (0.08 * steps), 1 - n / steps))
    for epoch in range(plan.epochs):
        losses = []
        for rows in _batches(encoded.lengths, batches, rng):
            with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
                outputs = model(Packed(encoded.take(rows), device))
            loss = loss_of(outputs, rows)
            loss.backward()
            nn.utils.clip_grad_norm_(trained.values(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            losses.append(loss.item())
            advance(len(rows))
        report(f"Epoch {epoch + 1} of {plan.epochs}: loss {np.mean(losses):.3f}")
    named = {name.removeprefix("0.") if name[0] == "0" else "head" + name[1:]: it for name, it in trained.items()}
    weights = {name: weight.detach().half().cpu().numpy() for name, weight in named.items()}
    return weights | {"signature": known_by, "focus": encoder.focus}


def _depth(module: str) -> int:
    """The number of the layer that holds it."""
    number = re.search(r"\.(\d+)\.", module)
    return int(number[1]) if number else 0


def _batches(lengths: np.ndarray, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """In random order. A batch's sentences are of about one length, as attention takes a call for each length."""
    alike = np.array_split(np.argsort(lengths + rng.uniform(0, _LENGTH_SPREAD, len(lengths))), count)
    return [alike[number][np.argsort(lengths[alike[number]])] for number in rng.permutation(count)]


def train_head(
    encoder: AnyEncoder, pieces: Pieces, sentences: list[str], labels: np.ndarray, seed: int
) -> dict[str, Any]:
    """The paper's model: one layer on [CLS], by cross-entropy and AdamW for 500 epochs."""
    torch.manual_seed(seed)
    known_by = signature(encoder)
    vectors = torch.tensor(Scorer(encoder, encoder.width, pieces, torch.device("cpu")).score(pa.array(sentences)))
    head, truth = nn.Linear(encoder.width, 2), torch.tensor(labels).long()
    optimiser = torch.optim.AdamW(head.parameters())
    for _ in range(_PAPER_EPOCHS):
        for rows in torch.randperm(len(truth)).split(256):
            functional.cross_entropy(head(vectors[rows]), truth[rows]).backward()
            optimiser.step()
            optimiser.zero_grad()
    return {f"head.{name}": weight.detach().numpy() for name, weight in head.named_parameters()} | {
        "signature": known_by
    }
