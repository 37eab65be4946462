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
from sakiyomi.jobs.bert.encoders import encoder_folder
from sakiyomi.jobs.bert.scoring import Judge, with_logits
from sakiyomi.jobs.runtime.frames import uniform
from sakiyomi.jobs.runtime.scratch import Scratch
from sakiyomi.jobs.surprises.entities import masker_for
from sakiyomi.jobs.surprises.mining import effect_score, with_promise
from sakiyomi.jobs.surprises.passages import mentions, prose_passages
from sakiyomi.jobs.surprises.shipping import shipped_adapter
from sakiyomi.udfs.bert.checkpoint import adapted, load_encoder
from sakiyomi.udfs.bert.scorer import Scorer
from sakiyomi.udfs.surprises.classes import EFFECTS
from sakiyomi.udfs.text.corrections import Corrections


def main():
    count, settings = int(sys.argv[2]) if sys.argv[2:] else 10_000, sakiyomi.Settings().surprises
    lake = sakiyomi.Lake(sakiyomi.start_spark(), sys.argv[1])
    scratch, model = Scratch(lake.spark), Judge(settings.encoder, shipped_adapter("default"))
    entities = lake.read("surprise_entities").select("entity", "polarity")
    masker = masker_for(entities, lake.read("wiki_pages"), lake.read("wiki_aliases"), Corrections())
    unseen = entities.where(~F.col("entity").isin(model.parts["entities"]))
    found = mentions(scratch, prose_passages(lake.read("wiki_sections")), masker).join(unseen, "entity")
    sample = scratch.cache(with_promise(scratch, found.orderBy(uniform("masked")).limit(count), model.parts["screen"]))
    texts = pa.array([row.masked for row in sample.take(1500)])

    started = time.perf_counter()
    scored = with_logits(scratch, model, sample).select("promise", effect_score().alias("score")).toPandas()
    print(f"through Spark, loading included: {len(scored) / (time.perf_counter() - started):.0f} sentences/s")
    passes = scored["promise"] >= settings.screen
    for least in (0.2, 0.5):
        wanted = scored["score"] >= least
        print(f"stage one passes {passes.mean():.1%}, and {passes[wanted].mean():.1%} of {wanted.sum()} over {least}")

    chances = []
    for dtype in (None, torch.float32):
        encoder, pieces = load_encoder(encoder_folder(settings.encoder))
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
