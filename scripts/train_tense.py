"""Trains the model that tells whether a date looks ahead, and scores it on the test labels.

    python scripts/train_tense.py DATA [--score-only]

DATA holds the archives that date_points.py names, and news/timebank.tar.gz. This takes a few minutes.
"""

import argparse
import random
import sys
from pathlib import Path

import numpy as np
import polars as pl
import torch
from date_points import labelled_points
from tokenizers import Tokenizer
from torch import nn

from sakiyomi.conf.settings import DEFAULTS
from sakiyomi.jobs.bert.encoders import encoder_folder
from sakiyomi.udfs.arrays import pack
from sakiyomi.udfs.bert.checkpoint import load_encoder
from sakiyomi.udfs.recurrence.dates.tense import ROWS, SHIPPED_TENSE, Point, features_of, looks_ahead, rows_of

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from timebank import tuning_points

WIDTH, STATE = 64, 80
BATCH, EPOCHS = 256, 5
# Each labelled point is shown so many times an epoch, as the others are of easier kinds.
REPEATS = 3
# Without this, it learns the labelled points' rare words by heart.
WORDS_HIDDEN = 0.15
FALSE_DOUBTS = 0.08
SIDES = [
    "Arsenal",
    "Celtic",
    "Brazil",
    "Wales",
    "Porto",
    "Stoke",
    "Ajax",
    "Derby",
    "Real Madrid",
    "West Ham",
    "the Bulls",
    "the Jets",
    "Ghana",
]
FIXTURES = [
    "host",
    "hosts",
    "face",
    "faces",
    "visit",
    "play",
    "meet",
    "take on",
    "travel to",
    "entertain",
    "welcome",
    "will play",
]
RESULTS = [
    "hosted",
    "faced",
    "visited",
    "played",
    "met",
    "took on",
    "beat",
    "drew with",
    "lost to",
    "defeated",
    "thrashed",
    "edged",
]
ENDINGS = [".", ".", " night.", " in the cup.", " in the league."]


def word_vectors():
    """The main directions of an encoder's, so that a verb that is seldom labelled starts near its like."""
    encoder, _ = load_encoder(folder := encoder_folder(DEFAULTS.forecast.encoder))
    numbers = Tokenizer.from_file(str(folder / "tokenizer.json")).get_vocab()
    # Where two words share a row, the commoner keeps it.
    words = sorted(filter(str.isalpha, numbers), key=numbers.get, reverse=True)
    by_row = dict(zip(rows_of(words).tolist(), map(numbers.get, words), strict=True))
    vectors = encoder.words.weight[list(by_row.values())]
    main, _, _ = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    return list(by_row), main[:, :WIDTH] / main[:, :WIDTH].std() * 0.25


class Tense(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(ROWS, WIDTH, padding_idx=0)
        nn.init.normal_(self.embedding.weight[1:], std=0.02)
        rows, vectors = word_vectors()
        self.embedding.weight.data[rows] = vectors
        self.before, self.after = (nn.GRU(WIDTH, STATE, batch_first=True) for _ in range(2))
        self.hidden, self.out = nn.Linear(2 * STATE + WIDTH, STATE), nn.Linear(STATE, 1)
        self.dropout = nn.Dropout(0.35)

    def forward(self, before, after, doubt):
        states = [
            side(self.dropout(self.embedded(rows)))[1][0] for side, rows in ((self.before, before), (self.after, after))
        ]
        joined = torch.cat([*states, self.embedding(doubt).sum(-2)], 1)
        return self.out(self.hidden(self.dropout(joined)).relu())[:, 0]

    def embedded(self, rows):
        if self.training:
            rows[..., 0] *= torch.rand(rows.shape[:-1]) > WORDS_HIDDEN
        return self.embedding(rows).sum(-2)


def as_points(rows):
    return [Point(*row) for row in rows.select(Point._fields).iter_rows()]


def made_up_points(count=1500):
    """Timetables speak of the future in the present tense, which the labelled archives seldom show."""
    rng = random.Random(0)
    for _ in range(count):
        is_ahead = rng.random() < 0.6
        one, other = rng.sample(SIDES, 2)
        if rng.random() < 0.75:
            verb = rng.choice(FIXTURES if is_ahead else RESULTS)
            before, after = f"{one} {verb} {other} {rng.choice(['on ', 'on ', 'at home on ', ''])}", rng.choice(ENDINGS)
            doubt = f"weekday {rng.randint(1, 6)}"
        else:
            verb = rng.choice(["will shift", "will run", "will be moved"] if is_ahead else ["shifted", "ran", "moved"])
            before = f"{rng.choice(['It', 'The fair', 'The vote'])} {verb} from "
            after, doubt = f" to {rng.choice([other, str(rng.randint(1990, 2030))])}.", f"day {rng.randint(0, 8)}"
        yield {"before": before, "after": after, "doubt": doubt, "is_ahead": is_ahead}


def with_false_doubts(points):
    """Some sure points pass for months and days. Else one just ahead would look ahead whatever its sentence said."""
    rng = np.random.default_rng(0)
    doubts = pl.Series(
        rng.choice([f"{kind} {months}" for kind in ("day", "month") for months in range(13)], len(points))
    )
    is_changed = (pl.col("doubt") == "sure") & pl.Series(rng.random(len(points)) < FALSE_DOUBTS)
    return points.with_columns(doubt=pl.when(is_changed).then(doubts).otherwise("doubt"))


def trained(points):
    torch.manual_seed(0)
    model, truth = Tense(), torch.tensor(points["is_ahead"].to_numpy()).float()
    features = list(map(torch.tensor, features_of(as_points(with_false_doubts(points)))))
    shown = torch.arange(len(points)).repeat_interleave(torch.tensor(np.where(points["doubt"] == "sure", 1, REPEATS)))
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    steps = EPOCHS * -(-len(shown) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps, pct_start=0.1)
    for _ in range(EPOCHS):
        for rows in shown[torch.randperm(len(shown))].split(BATCH):
            logits = model(*(side[rows] for side in features))
            nn.functional.binary_cross_entropy_with_logits(logits, truth[rows]).backward()
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
    return model


def show_scores(points):
    """Of the shipped model, on bare weekdays. The article's own is never read as ahead."""
    for (use,), rows in points.group_by("use", maintain_order=True):
        said = looks_ahead(as_points(rows)) & (rows["doubt"] != "weekday 0").to_numpy()
        truth = rows["is_ahead"].to_numpy()
        precision, recall = truth[said].mean(), said[truth].mean()
        print(f"{use}: {len(rows)} weekdays, {truth.sum()} ahead: precision {precision:.3f}, recall {recall:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--score-only", action="store_true")
    args = parser.parse_args()
    points = labelled_points(args.data).drop_nulls("is_ahead")
    scored = points.filter(pl.col("use").is_in(["tuning", "test"]))
    if not args.score_only:
        # A scored sentence may hold another date.
        others = points.join(scored.select("sentence"), "sentence", "anti", maintain_order="left")
        timebank = pl.DataFrame(tuning_points(args.data / "news/timebank.tar.gz"))
        weights = trained(pl.concat([others, timebank, pl.DataFrame(made_up_points())], how="diagonal")).state_dict()
        SHIPPED_TENSE.write_bytes(pack({name: values.half().numpy() for name, values in weights.items()}))
    show_scores(scored)


if __name__ == "__main__":
    main()
