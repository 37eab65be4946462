"""The default model: low-rank adapters on the encoder, behind a linear first stage. It is trained on the driver."""

from typing import Any

import numpy as np

from ...conf.settings import Settings, Surprises
from ...udfs.arrays import pack
from ...udfs.surprises.classes import CLASSES, EFFECTS
from ..bert.encoders import encoder_folder
from ..bert.scoring import Judge, probability, with_logits
from ..runtime.frames import uniform
from ..runtime.progress import say
from ..runtime.scratch import Scratch
from .examples import Lesson, have_effect
from .mining import mined
from .model import Findings, Library, SurpriseModel

# BERT's probability of an effect above which the first stage should let a sentence through.
_WORTH_SCORING = 0.2
# What the first stage looks for, about bad and about good things, and the classes that are that.
_SCREENED_FOR = {"benefit": ("benefit", "surprising benefit"), "surprising harm": ("surprising harm",)}


class DefaultSurprises(SurpriseModel):
    name, version = "default", 2
    judges_entities = True
    learns_from_lake = True

    def encoder(self, settings: Surprises) -> str:
        return settings.encoder

    def fit(self, scratch: Scratch, lesson: Lesson, settings: Settings) -> dict[str, Any]:
        from ...udfs.bert.checkpoint import load_encoder
        from ...udfs.bert.training import Schedule, fine_tune

        name, examples = self.encoder(settings.surprises), lesson.examples
        encoder, pieces = load_encoder(encoder_folder(name))
        targets = np.array([[it in example.classes for it in CLASSES] for example in examples])
        allowed = np.array([[(it in EFFECTS) == (e.classes[0] in EFFECTS) for it in CLASSES] for e in examples])
        texts = [example.masked for example in examples]
        plan = Schedule(settings.surprises.epochs, settings.seed)
        adapter = fine_tune(encoder, pieces, texts, targets, allowed, plan, say)
        return adapter | {"screen": _screen(scratch, Judge(name, pack(adapter)), lesson, settings.surprises)}

    def find(self, scratch: Scratch, judge: Judge, library: Library, settings: Surprises) -> Findings:
        return mined(scratch, judge, library, settings)


def _screen(scratch: Scratch, judge: Judge, lesson: Lesson, settings: Surprises) -> np.ndarray:
    """The first stage learns from the labels, and from what the new model makes of real mentions."""
    from ...udfs.surprises.screening import fit_screen

    taught = []
    if lesson.mentions:
        say("Teaching the first stage")
        sample = lesson.mentions.orderBy(uniform("masked"), "masked").limit(settings.screen_examples)
        verdicts = (
            (probability(range(len(EFFECTS)), *map(EFFECTS.index, classes)) > _WORTH_SCORING).alias(effect)
            for effect, classes in _SCREENED_FOR.items()
        )
        taught = with_logits(scratch, judge, sample).select("masked", *verdicts).collect()
    texts = [example.masked for example in lesson.effects] + [row.masked for row in taught]
    weights = []
    for effect in _SCREENED_FOR:
        is_wanted = np.append(have_effect(effect, lesson.effects), [row[effect] for row in taught]).astype(bool)
        weights.append(fit_screen(texts, is_wanted))
    return np.column_stack(weights)
