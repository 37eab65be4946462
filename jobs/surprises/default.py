"""The default model: adapters on the encoder, between a linear first stage and a large model's second opinion."""

from typing import Any

from ...conf.settings import Settings, Surprises
from ...udfs.arrays import pack
from ...udfs.surprises.classes import CLASSES, class_marks
from ..bert.encoders import encoder_folder
from ..bert.scoring import Judge
from ..runtime.meters import start_meter
from ..runtime.scratch import Scratch
from .examples import Lesson
from .mining import mined
from .model import Findings, Library, SurpriseModel
from .screen import taught_screen


class DefaultSurprises(SurpriseModel):
    name, version = "default", 3
    judges_entities = True
    learns_from_lake = True

    def encoder(self, settings: Surprises) -> str:
        return settings.encoder

    def fit(self, scratch: Scratch, lesson: Lesson, settings: Settings) -> dict[str, Any]:
        from ...udfs.bert.checkpoint import load_encoder
        from ...udfs.bert.training import Schedule, fine_tune

        name, examples = self.encoder(settings.surprises), lesson.examples
        encoder, pieces = load_encoder(encoder_folder(name))
        targets, allowed = class_marks([example.classes for example in examples], CLASSES)
        texts = [example.masked for example in examples]
        plan = Schedule(settings.surprises.epochs, settings.seed)
        meter = start_meter(scratch, f"Fine-tuning for {plan.epochs} epochs", plan.epochs * len(texts), "sentences")
        with meter.listening():
            adapter = fine_tune(encoder, pieces, texts, targets, allowed, plan, meter.remark)
        return adapter | {"screen": taught_screen(scratch, Judge(name, pack(adapter)), lesson, settings.surprises)}

    def find(self, scratch: Scratch, judge: Judge, library: Library, settings: Surprises) -> Findings:
        return mined(scratch, judge, library, settings)
