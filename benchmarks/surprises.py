"""The scorer alone and through Spark, its agreement with fp32, and the recall that the first stage costs.

    python benchmarks/surprises.py LAKE [SENTENCES]

The lake has had `surprises run`. The sample is of mentions of entities that training never saw.
"""

import sys
import time

import numpy as np
import pyarrow as pa
import torch
from pyspark.sql import functions as F

import sakiyomi
from sakiyomi.jobs.frames import uniform
from sakiyomi.jobs.surprises.entities import current_entities, masker_for
from sakiyomi.jobs.surprises.mining import effect_score, with_promise
from sakiyomi.jobs.surprises.passages import mentions, passages_of
from sakiyomi.jobs.surprises.scoring import Model, encoder_files
from sakiyomi.udfs.bert.checkpoint import adapted, load_encoder
from sakiyomi.udfs.bert.scorer import Scorer
from sakiyomi.udfs.surprises.classes import EFFECTS


def main():
    count, settings = int(sys.argv[2]) if sys.argv[2:] else 10_000, sakiyomi.Settings().surprises
    run = sakiyomi.Run(sakiyomi.Lake(sakiyomi.start_spark(), sys.argv[1]), "benchmark")
    model = Model(run, "default", settings)
    entities = current_entities(run, model)
    unseen = entities.where(~F.col("entity").isin(model.parts["entities"]))
    found = mentions(run, passages_of(run, "wikipedia"), masker_for(run, entities)).join(unseen, "entity")
    sample = run.cache(with_promise(run, found.orderBy(uniform("masked")).limit(count), model.parts["screen"]))
    texts = pa.array([row.masked for row in sample.take(1500)])

    started = time.perf_counter()
    scored = model.with_logits(sample).select("promise", effect_score().alias("score")).toPandas()
    print(f"through Spark, loading included: {len(scored) / (time.perf_counter() - started):.0f} sentences/s")
    passes = scored["promise"] >= settings.screen
    for least in (0.2, 0.5):
        wanted = scored["score"] >= least
        print(f"stage one passes {passes.mean():.1%}, and {passes[wanted].mean():.1%} of {wanted.sum()} over {least}")

    chances = []
    for dtype in (None, torch.float32):
        encoder, pieces = load_encoder(encoder_files(settings.encoder))
        scorer = Scorer(
            adapted(encoder, model.parts), len(model.parts["head.bias"]), pieces, torch.device("cpu"), dtype
        )
        started = time.perf_counter()
        chances.append(torch.tensor(scorer.score(texts)[:, : len(EFFECTS)]).softmax(1).numpy())
        print(f"alone, {dtype or 'fastest precision'}: {len(texts) / (time.perf_counter() - started):.0f} sentences/s")
    gaps = np.abs(chances[0] - chances[1]).max(axis=1)
    agreement = np.mean(chances[0].argmax(1) == chances[1].argmax(1))
    print(f"decisions agree on {agreement:.2%}; probabilities differ by {gaps.mean():.4f}, at most {gaps.max():.3f}")


if __name__ == "__main__":
    main()
