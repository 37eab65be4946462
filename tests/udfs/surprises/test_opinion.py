import random
import runpy
from pathlib import Path

import numpy as np
import pytest
import torch

from sakiyomi.udfs.arrays import pack
from sakiyomi.udfs.bert.checkpoint import load_encoder, worker_scorer
from sakiyomi.udfs.bert.pieces import MAX_TOKENS
from sakiyomi.udfs.bert.training import Schedule
from sakiyomi.udfs.surprises.classes import OPINION_CLASSES
from sakiyomi.udfs.surprises.labels import key_of_words, words_with_key
from sakiyomi.udfs.surprises.opinion import Answered, opinions_of, teach_opinion
from sakiyomi.udfs.surprises.questions import MOST_EFFECT_WORDS, Question, effect_in, posed


@pytest.fixture(scope="module")
def pieces(encoder):
    return load_encoder(encoder)[1]


def test_any_sentence_fits_and_keeps_its_entity_and_its_hypothesis(pieces):
    rng = random.Random(0)
    ending = posed(Question("benefit", "gout", ""), pieces).ids[1:].tolist()
    for _ in range(200):
        before, after = (rng.choices(["the", "soil,", "x" * 90, "\u200b", "東京"], k=rng.randrange(150)) for _ in "ab")
        sentence, masked = (" ".join([*before, name, *after]) for name in ("gout", "<ENT>"))
        question = posed(Question("benefit", "gout", sentence, masked), pieces)
        assert len(question.ids) <= MAX_TOKENS
        assert "gout" in question.words
        assert " ".join(question.words) in sentence
        assert question.ids[-len(ending) :].tolist() == ending
        effect = effect_in(question, *np.random.default_rng(0).normal(size=(2, MAX_TOKENS))) or ""
        assert effect in sentence
        assert len(effect.split()) <= MOST_EFFECT_WORDS


@pytest.mark.parametrize(
    ("first", "last", "effect"),
    [(1, 3, "enriches the soil"), (2, 5, "the soil (a loam)"), (1, 4, "enriches the soil"), (6, 7, "the crops")],
)
def test_an_effect_is_whole_words_without_stray_marks(first, last, effect, pieces):
    question = posed(Question("benefit", "ash", "Ash enriches the soil (a loam), “the crops.”"), pieces)
    edges = np.eye(MAX_TOKENS)[question.places[[first, last]]]
    assert effect_in(question, *edges) == effect


@pytest.mark.parametrize(
    ("words", "effect"),
    [("will not", "not lift wages"), ("fails to", "fails to lift wages"), ("not only", "lift wages")],
)
def test_an_effect_keeps_its_denial(words, effect, pieces):
    question = posed(Question("pitfall", "aid", f"Aid {words} lift wages."), pieces)
    assert effect_in(question, *np.eye(MAX_TOKENS)[question.places[[3, 4]]]) == effect


def test_a_label_finds_its_effect_by_digest():
    key = key_of_words(["lowers", "the", "risk."])
    assert words_with_key(key, "It Lowers the risk, they say.") == range(1, 4)
    assert not words_with_key(key, "It raises the risk.")
    assert not words_with_key("", "It raises the risk.")


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_it_learns_its_answers_and_where_the_effect_is(tmp_path, device):
    """On a tiny encoder with random weights, so that all that it knows comes from the lesson."""
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    bert = runpy.run_path(str(Path(__file__).parents[1] / "bert" / "test_bert.py"))
    encoder = bert["saved"](bert["reference"]("deberta-v2", **bert["DEBERTA_V3"]), tmp_path)
    rng = random.Random(0)

    def example():
        before, after = (rng.choices(["w1", "w2", "w3", "w4"], k=rng.randrange(1, 5)) for _ in "ab")
        is_surprise = rng.random() < 0.6
        sentence = " ".join([*before, "w10 w11 w12" if is_surprise else "w20 w21 w22", *after])
        question = Question("benefit", "w30", sentence)
        if not is_surprise:
            return Answered(question, "none")
        return Answered(question, "surprising", range(len(before), len(before) + 3))

    lesson, unseen = [example() for _ in range(120)], [example() for _ in range(30)]
    adapter = teach_opinion(*load_encoder(encoder), lesson, Schedule(25, 0, learning_rate=5e-3), lambda _: None)
    logits, effects = opinions_of(worker_scorer(encoder, pack(adapter), device, 1), [it.question for it in unseen])
    assert [OPINION_CLASSES[best] for best in logits[:, :4].argmax(1)] == [it.answer for it in unseen]
    assert {effect for effect, it in zip(effects, unseen, strict=True) if it.effect} == {"w10 w11 w12"}
