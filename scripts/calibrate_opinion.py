"""Fits the score of surprises, and then teaches the shipped first stage from it.

    python scripts/calibrate_opinion.py LAKE

It writes conf/models/opinion.json, and the first stage in conf/models/default.safetensors. Run it whenever that model
or the second opinion has been trained. It takes about 15 minutes on two cores.
"""

import json
import sys

from opinion_labels import MODELS, real_labels
from pyspark.sql import functions as F
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import sakiyomi
from sakiyomi.conf.settings import DEFAULTS
from sakiyomi.jobs.bert.scoring import Judge, with_logits
from sakiyomi.jobs.runtime.scratch import Scratch
from sakiyomi.jobs.surprises.examples import Lesson, written_examples
from sakiyomi.jobs.surprises.opinions import evidence, second_judge, with_opinions
from sakiyomi.jobs.surprises.screen import taught_screen
from sakiyomi.jobs.surprises.shipping import SHIPPED_CALIBRATION, shipped_adapter
from sakiyomi.jobs.surprises.verdicts import with_first_score
from sakiyomi.jobs.surprises.wiki_examples import with_wiki_examples
from sakiyomi.udfs.arrays import pack


def calibration(scratch, judge, labels):
    held_out = labels.query("use == 'calibrate'")[["kind", "entity", "sentence", "masked", "answer"]]
    rows = scratch.spark.createDataFrame(held_out.to_dict("records"))
    rows = rows.withColumn("polarity", F.when(F.col("kind") == "benefit", "bad").otherwise("good"))
    scored = with_first_score(with_logits(scratch, judge, rows))
    judged = with_opinions(scratch, second_judge(DEFAULTS.surprises), scored).withColumns(evidence()).toPandas()
    features, is_surprise = judged[list(evidence())], judged["answer"] == "surprising"
    for name, values in features.items():
        print(f"AUC of {name}: {roc_auc_score(is_surprise, values):.3f}")
    model = LogisticRegression().fit(features, is_surprise)
    weights = zip([*features, "constant"], [*model.coef_[0], *model.intercept_], strict=True)
    return {name: round(float(weight), 4) for name, weight in weights}


def main():
    judge = Judge(DEFAULTS.surprises.encoder, shipped_adapter("default"))
    with sakiyomi.start_spark() as spark, Scratch(spark) as scratch:
        sections = sakiyomi.Lake(spark, sys.argv[1]).read("wiki_sections")
        weights = calibration(scratch, judge, real_labels(scratch, sections))
        SHIPPED_CALIBRATION.write_text(json.dumps(weights, indent=1) + "\n")
        lesson = with_wiki_examples(scratch, Lesson({"written": written_examples()}), sections, DEFAULTS)
        screen = taught_screen(scratch, judge, lesson, DEFAULTS.surprises)
    (MODELS / "default.safetensors").write_bytes(pack(judge.parts | {"screen": screen}))


if __name__ == "__main__":
    main()
