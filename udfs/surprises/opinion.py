"""The second opinion: a large model that reads a finding with its real names, and how it is taught."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..bert.checkpoint import AnyEncoder
from ..bert.pieces import MAX_TOKENS, Pieces
from ..bert.pointing import EDGES, Pointing, split_outputs
from ..bert.scorer import Scorer
from ..bert.training import Schedule, choice_loss, train_adapter
from .classes import OPINION_CLASSES, class_marks
from .questions import Question, effect_in, posed, tokens_of

_EDGE_WEIGHT = 0.25


class Opinions(NamedTuple):
    """For each question: logits in the order of OPINION_CLASSES, and the words that name the effect."""

    logits: np.ndarray
    effects: list[str | None]


class Answered(NamedTuple):
    """`effect` holds the numbers of the premise's words that name it, if any do."""

    question: Question
    answer: str
    effect: range = range(0)


def opinions_of(scorer: Scorer, questions: Sequence[Question]) -> Opinions:
    asked = [posed(question, scorer.pieces) for question in questions]
    logits, firsts, lasts = split_outputs(scorer.score_pieces(tokens_of(asked)))
    return Opinions(logits, list(map(effect_in, asked, firsts, lasts)))


def teach_opinion(
    encoder: AnyEncoder, pieces: Pieces, lesson: Sequence[Answered], plan: Schedule, report: Callable[[str], None]
) -> dict[str, Any]:
    torch.manual_seed(plan.seed)
    asked = [posed(example.question, pieces) for example in lesson]
    targets, allowed = class_marks([[example.answer] for example in lesson], OPINION_CLASSES)
    starts_word, is_first, is_last = np.zeros((3, len(lesson), MAX_TOKENS), bool)
    for row, (example, question) in enumerate(zip(lesson, asked, strict=True)):
        starts_word[row, question.places] = True
        is_whole = len(question.words) == len(example.question.words)
        if example.effect and is_whole:
            is_first[row, question.places[example.effect[0]]] = True
            is_last[row, question.places[example.effect[-1]]] = True

    def loss_of(outputs: Tensor, rows: np.ndarray) -> Tensor:
        logits, firsts, lasts = split_outputs(outputs)
        loss = choice_loss(logits, targets[rows], allowed[rows], plan.smoothing).sum()
        pointed = np.flatnonzero(is_first[rows].any(axis=1))
        for edges, is_edge in ((firsts, is_first), (lasts, is_last)):
            loss += (
                _EDGE_WEIGHT * choice_loss(edges[pointed], is_edge[rows[pointed]], starts_word[rows[pointed]], 0).sum()
            )
        return loss / len(rows)

    model = Pointing(encoder, nn.Linear(encoder.width, len(OPINION_CLASSES) + EDGES))
    return train_adapter(model, tokens_of(asked), loss_of, plan, report) | {"points": True}
