"""The second opinion's labels, with their text. conf/training/opinions/README.md describes them."""

import csv

import pandas as pd

from sakiyomi.conf.settings import DEFAULTS
from sakiyomi.jobs.surprises.examples import TRAINING
from sakiyomi.jobs.surprises.shipping import check_export
from sakiyomi.jobs.surprises.wiki_examples import training_entities, training_mentions
from sakiyomi.udfs.surprises.labels import Candidate, Label, matched, place_of

FOLDER = TRAINING / "opinions"
MODELS = TRAINING.parent / "models"


def written(name):
    return pd.read_csv(FOLDER / name, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)


def real_labels(scratch, sections):
    """The rows of labels.csv, with `entity`, `sentence` and `masked` from the lake."""
    drawn = [row.entity for row in training_entities(sections, DEFAULTS).collect()]
    found = training_mentions(scratch, sections, drawn).select("title", "entity", "masked", "sentence").toPandas()
    rows = pd.read_csv(FOLDER / "labels.csv", dtype={"place": str, "sketch": str}, keep_default_na=False)
    rows["label"] = [Label(it.place, tuple(it.sketch.split()), it.length, it.answer) for it in rows.itertuples()]
    candidates = (Candidate(it.title, it.entity, it.masked) for it in found.itertuples())
    pairs = pd.DataFrame(matched(rows["label"], candidates), columns=["label", "masked"])
    check_export("conf/models/opinion.safetensors", len(pairs), len(rows))
    found["place"] = list(map(place_of, found["title"], found["entity"]))
    return rows.merge(pairs).merge(found.drop_duplicates(["place", "masked"])).drop_duplicates("label")
