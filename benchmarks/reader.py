"""The reader of claims: how right it is on the test labels, and its speed beside the scorer of surprises.

    python benchmarks/reader.py TEXTS.parquet SENTENCES.txt

scripts/reader_texts.py writes the texts. The sentences, one a line, are for the other scorer. Needs no Spark.
"""

import argparse
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import pyarrow as pa
import torch
from bert import rate
from scipy.special import softmax
from sklearn.metrics import precision_recall_fscore_support

from sakiyomi.conf.settings import DEFAULTS
from sakiyomi.jobs.bert.encoders import encoder_folder
from sakiyomi.jobs.forecast.statuses import SHIPPED_READER
from sakiyomi.udfs.bert.checkpoint import worker_scorer
from sakiyomi.udfs.forecast import READINGS

KINDS = {"agreed or done": ["agreed", "done"], "off": ["off"], "any move": list(set(READINGS.values()) - {"none"})}


def scorer_of(encoder, adapter):
    return worker_scorer(encoder_folder(encoder), adapter.read_bytes(), "cpu", torch.get_num_threads())


def show_accuracy(reader, claims):
    chances = pd.DataFrame(softmax(reader.score(pa.array(list(claims["text"]))), axis=1), claims.index, list(READINGS))
    read, labelled = chances.T.groupby(READINGS).sum().idxmax(), claims["label"].map(READINGS)
    print(f"{len(claims)} claims, {np.mean(read == labelled):.3f} with the right status")
    for kind, statuses in KINDS.items():
        truth = labelled.isin(statuses)
        precision, recall, _, _ = precision_recall_fscore_support(truth, read.isin(statuses), average="binary")
        print(f"  {kind}, {truth.sum()} claims: precision {precision:.2f}, recall {recall:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path)
    parser.add_argument("sentences", type=Path)
    args = parser.parse_args()
    texts = pd.read_parquet(args.texts).query("domain in ('football', 'basketball')")
    reader = scorer_of(DEFAULTS.forecast.encoder, SHIPPED_READER)
    show_accuracy(reader, texts.query("use == 'test'"))

    other = scorer_of(DEFAULTS.surprises.encoder, SHIPPED_READER.with_name("default.safetensors"))
    rumours = list(texts["text"].drop_duplicates().sample(6000, random_state=0))
    sentences = args.sentences.read_text().splitlines()[:1200]
    ratios = [
        rate("reader, on rumours", lambda some: reader.score(pa.array(some)), rumours)
        / rate("scorer of surprises, on its sentences", lambda some: other.score(pa.array(some)), sentences)
        for _ in range(3)
    ]
    print(f"{median(ratios):.1f}x")


if __name__ == "__main__":
    main()
