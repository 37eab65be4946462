"""What the first stage costs in finds, the scorers' speed through Spark, and their agreement with float32.

    python benchmarks/surprises.py LAKE [SENTENCES]

The lake has had `surprises run`. Every mention that the first stage passes goes through both opinions, and so does a
sample of those that it stops, which stands for what it loses. Entities that training saw are left out.
"""

import sys
import time

import numpy as np
import pyarrow as pa
import torch
from pyspark.sql import functions as F

import sakiyomi
from sakiyomi.jobs.bert.encoders import encoder_folder
from sakiyomi.jobs.bert.scoring import Judge, with_logits
from sakiyomi.jobs.runtime.frames import uniform
from sakiyomi.jobs.runtime.scratch import Scratch
from sakiyomi.jobs.surprises.entities import masker_for
from sakiyomi.jobs.surprises.mining import screened_mentions
from sakiyomi.jobs.surprises.opinions import second_judge
from sakiyomi.jobs.surprises.passages import mentions, prose_passages
from sakiyomi.jobs.surprises.shipping import shipped_adapter
from sakiyomi.jobs.surprises.verdicts import shortlist, with_first_score, with_second_score
from sakiyomi.udfs.bert.checkpoint import adapted, load_encoder
from sakiyomi.udfs.bert.scorer import Scorer, fastest_dtype
from sakiyomi.udfs.surprises.classes import EFFECTS
from sakiyomi.udfs.text.corrections import Corrections

SETTINGS = sakiyomi.Settings().surprises
CPU = torch.device("cpu")


def timed(name, rows, step):
    count, started = rows.count(), time.perf_counter()
    result = step(rows)
    result.count()
    print(f"{name}, through Spark, loading included: {count / (time.perf_counter() - started):.1f} sentences/s")
    return result


def final_scores(scratch, model, rows):
    scored = with_first_score(timed("BERT", rows, lambda rows: with_logits(scratch, model, rows)))
    best = shortlist(scored.withColumn("score", F.col("effect_score")), SETTINGS.second_opinions)
    judged = timed("second opinion", best, lambda rows: with_second_score(scratch, second_judge(SETTINGS), rows))
    return np.array([row[0] for row in judged.select(F.col("score") * F.col("confidence")).collect()])


def print_agreement(model, texts):
    chances = []
    for dtype in (None, torch.float32):
        encoder, pieces = load_encoder(encoder_folder(model.encoder))
        scorer = Scorer(adapted(encoder, model.parts), len(model.parts["head.bias"]), pieces, CPU, dtype)
        chances.append(torch.tensor(scorer.score(texts)[:, : len(EFFECTS)]).softmax(1).numpy())
    gaps = np.abs(chances[0] - chances[1]).max(axis=1)
    agreement = np.mean(chances[0].argmax(1) == chances[1].argmax(1))
    print(f"decisions agree on {agreement:.2%}; probabilities differ by {gaps.mean():.4f}, at most {gaps.max():.3f}")


def main():
    count = int(sys.argv[2]) if sys.argv[2:] else 10_000
    lake = sakiyomi.Lake(sakiyomi.start_spark(), sys.argv[1])
    scratch, model = Scratch(lake.spark), Judge(SETTINGS.encoder, shipped_adapter("default"))
    entities = lake.read("surprise_entities").drop("fingerprint")
    masker = masker_for(entities, lake.read("wiki_pages"), lake.read("wiki_aliases"), Corrections())
    is_unseen = ~F.lower("entity").isin([name.lower() for name in model.parts["entities"]])
    found = mentions(scratch, prose_passages(lake.read("wiki_sections")), masker)
    screened = screened_mentions(scratch, model, found, entities.where(is_unseen))
    stopped = screened.where(F.col("promise") < SETTINGS.screen)
    sample = scratch.cache(stopped.orderBy(uniform("masked")).limit(count))
    share = sample.count() / stopped.count()
    print(f"stage one passes {1 - stopped.count() / screened.count():.1%}; {share:.1%} of the rest are sampled")

    passed_scores = final_scores(scratch, model, screened.where(F.col("promise") >= SETTINGS.screen))
    lost_scores = final_scores(scratch, model, sample)
    for least in (0.2, 0.5):
        passed, lost = np.sum(passed_scores >= least), np.sum(lost_scores >= least)
        print(
            f"over {least}: {passed} passed, {lost} lost in the sample, so {passed / (passed + lost / share):.0%} pass"
        )

    if fastest_dtype(CPU) != torch.float32:
        print_agreement(model, pa.array([row.masked for row in sample.take(1500)]))


if __name__ == "__main__":
    main()
