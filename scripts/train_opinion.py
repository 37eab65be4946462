"""Trains the second opinion of surprises, and writes conf/models/opinion.safetensors.

    python scripts/train_opinion.py LAKE

The lake holds the two dumps that docs/benchmarks.md names. This takes about half an hour on two cores. Then run
calibrate_opinion.py.
"""

import sys

from opinion_labels import real_labels, written

import sakiyomi
from sakiyomi.conf.settings import DEFAULTS
from sakiyomi.jobs.bert.encoders import encoder_folder
from sakiyomi.jobs.runtime.scratch import Scratch
from sakiyomi.jobs.surprises.shipping import SHIPPED_OPINION
from sakiyomi.udfs.arrays import pack
from sakiyomi.udfs.bert.checkpoint import load_encoder
from sakiyomi.udfs.bert.training import Schedule
from sakiyomi.udfs.surprises.labels import words_with_key
from sakiyomi.udfs.surprises.opinion import Answered, teach_opinion
from sakiyomi.udfs.surprises.questions import Question

PLAN = Schedule(epochs=2, seed=0, rank=8, batch=16, learning_rate=6e-4, smoothing=0.02, frozen_layers=11)


def words_of(effect, sentence):
    if not effect:
        return range(0)
    before, _, _ = sentence.partition(effect)
    return range(len((before + effect[0]).split()) - 1, len((before + effect).split()))


def main():
    with sakiyomi.start_spark() as spark, Scratch(spark) as scratch:
        real = real_labels(scratch, sakiyomi.Lake(spark, sys.argv[1]).read("wiki_sections"))
    made_up, names = written("made-up.tsv"), written("names.tsv")
    lesson = [Answered(Question("name", row.name), row.polarity) for row in names.itertuples()]
    for row in real.query("use == 'train'").itertuples():
        question = Question(row.kind, row.entity, row.sentence, row.masked)
        lesson.append(Answered(question, row.answer, words_with_key(row.effect, row.sentence)))
    for row in made_up.itertuples():
        question = Question(row.kind, row.entity, row.sentence)
        lesson.append(Answered(question, row.answer, words_of(row.effect, row.sentence)))
    print(f"{len(lesson):,} examples, {sum(bool(it.effect) for it in lesson):,} with an effect")
    encoder = DEFAULTS.surprises.opinion_encoder
    adapter = teach_opinion(*load_encoder(encoder_folder(encoder)), lesson, PLAN, print)
    SHIPPED_OPINION.write_bytes(pack(adapter | {"encoder": encoder}))


if __name__ == "__main__":
    main()
