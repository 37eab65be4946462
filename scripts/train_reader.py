"""Trains the reader of claims.

    python scripts/train_reader.py TEXTS.parquet conf/models/reader.safetensors

reader_texts.py writes the texts. This takes about 20 minutes on two cores, and needs no Spark.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from sakiyomi.conf.settings import DEFAULTS
from sakiyomi.jobs.bert.encoders import encoder_folder
from sakiyomi.udfs.arrays import pack
from sakiyomi.udfs.bert.checkpoint import load_encoder
from sakiyomi.udfs.bert.training import Schedule, fine_tune
from sakiyomi.udfs.forecast import READINGS

PLAN = Schedule(epochs=4, seed=0, rank=32, batch=32, learning_rate=1.5e-3, smoothing=0.03)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path)
    parser.add_argument("reader", type=Path)
    args = parser.parse_args()
    texts = pd.read_parquet(args.texts).query("use == 'train'")
    marks = texts["label"].to_numpy()[:, None] == np.array(list(READINGS))
    encoder, pieces = load_encoder(encoder_folder(DEFAULTS.forecast.encoder))
    reader = fine_tune(encoder, pieces, list(texts["text"]), marks, np.ones_like(marks), PLAN, print)
    args.reader.write_bytes(pack(reader | {"encoder": DEFAULTS.forecast.encoder}))


if __name__ == "__main__":
    main()
