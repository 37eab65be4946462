"""The forecast at the paper's scale, on made-up rumours padded with real sentences.

python benchmarks/forecast.py FULLTEXT.parquet [PART...] [--articles 500000] [--runs 3]

The parts are paper, default, tfidf and mllib.
"""

import argparse
import os
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from timing import peer, print_medians, record, sakiyomi

CLOSES = [date(year, *day) for year in range(2017, 2023) for day in ((1, 31), (9, 1))]
AS_OF = CLOSES[-1] - timedelta(7)
SYLLABLES = ["ka", "zo", "vu", "ri", "xe", "mo", "qi", "lu", "fy", "jo"]
WORDINGS = ["{1} have agreed a fee for {0}.", "{1} are interested in {0}.", "{0} has turned down {1}."]
ARTICLES_PER_CASE = 50
# But for the new day's, each article opens with one of so many passages. Reading a million claims would take an hour.
OPENINGS = 40


def generate(fulltext, count, folder):
    rng = np.random.default_rng(0)
    sentences = pl.read_parquet(fulltext)["text"].str.extract_all(r"[A-Z][^.!?\n]{60,250}\.").explode().drop_nulls()
    words = ["".join(parts).title() for parts in product(SYLLABLES, repeat=4)]
    players = [f"{words[n]} {words[-n]}son" for n in range(1, count // ARTICLES_PER_CASE // len(CLOSES) + 2)]
    clubs = [f"{word}ford Town" for word in words[:200]]
    facts, rows = [], []
    for player in players:
        own = rng.choice(clubs)
        facts.append((player, own, date(2016, 1, 1)))
        for close in CLOSES:
            suitors, moves = [clubs[n] for n in rng.choice(len(clubs), 6, replace=False)], rng.random() < 0.12
            for outlet, chance, early in zip(
                *(rng.integers(0, top, ARTICLES_PER_CASE) for top in (20, 100, 60)), strict=True
            ):
                knows = chance < 3 * outlet
                text = WORDINGS[(0 if moves else 2) if knows else chance % 3].format(
                    player, suitors[0 if knows else chance % 6]
                )
                # 1.63 rows an article, as in the paper.
                text += f" He plays for {own}." if rng.random() < 0.63 else ""
                rows.append((min(close - timedelta(int(early) + 1), AS_OF + timedelta(1)), f"Outlet {outlet}", text))
            if moves:
                own = suitors[0]
                facts.append((player, own, close))
    articles = pl.DataFrame(rows[:count], ["published_at", "outlet", "text"], orient="row")

    def passages(number, length):
        drawn = (sentences.gather(rng.integers(0, len(sentences), number)) for _ in range(length))
        return pl.select(pl.concat_str(*drawn, separator=" ")).to_series()

    usual = passages(OPENINGS, 5).gather(rng.integers(0, OPENINGS, len(articles)))
    opening = pl.when(pl.col("published_at") <= AS_OF).then(usual).otherwise(passages(len(articles), 5))
    articles = articles.with_columns(text=pl.concat_str("text", opening, passages(len(articles), 11), separator=" "))
    articles.filter(pl.col("published_at") <= AS_OF).write_parquet(folder / "articles.parquet", row_group_size=20_000)
    articles.filter(pl.col("published_at") > AS_OF).head(count // 2000).write_parquet(folder / "day.parquet")
    moves = [(player, rng.choice(clubs), AS_OF + timedelta(1)) for player in players[::100]]
    for name, dated in {"facts": facts, "moves": moves}.items():
        pl.DataFrame(dated, ["subject", "object", "valid_from"], orient="row").write_parquet(folder / f"{name}.parquet")
    pl.DataFrame({"name": clubs, "type": "club"}).write_parquet(folder / "entities.parquet")
    print(f"{len(articles):,} articles of {articles['text'].head(999).str.count_matches(' ').mean():.0f} words")


def forecast_with_linking(name, lake, *options):
    """Linking lasts from the line that announces it to the commit of `claims`."""
    reading, writing = os.pipe()
    with ThreadPoolExecutor(1) as pool, open(reading) as lines:
        announced = pool.submit(lambda: [time.time() for line in lines if line.startswith("Linking")])
        with open(writing, "w") as log:
            sakiyomi(name, lake, "forecast", "run", *options, log=log)
        (started,) = announced.result()
    committed = (lake / f"claims/_delta_log/{0:020}.json").stat().st_mtime
    record(f"  {name}: making and writing claims", committed - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fulltext")
    parser.add_argument("parts", nargs="*", default=["paper", "default"])
    parser.add_argument("--articles", type=int, default=500_000)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        generate(args.fulltext, args.articles, folder)
        ingested, lake = folder / "ingested", folder / "lake"
        for table in ("articles", *["facts", "entities"] * bool({"paper", "default"} & set(args.parts))):
            sakiyomi(f"ingest {table}", ingested, "ingest", table, folder / f"{table}.parquet")

        def tfidf():
            sakiyomi("tfidf articles", lake, "tfidf", "articles")
            peer("scikit-learn", "sklearn_tfidf", lake / "articles", folder / "sklearn")

        def mllib():
            peer("MLlib", "mllib_tfidf", lake / "articles", lake / "mllib")

        def paper():
            forecast_with_linking("paper-features", lake, "--model", "paper-features")
            peer("pandas and scikit-learn", "pandas_forecast", folder, AS_OF, folder / "peer.parquet")

        def default():
            forecast_with_linking("default", lake)
            sakiyomi("ingest a day's articles", lake, "ingest", "articles", folder / "day.parquet")
            sakiyomi("ingest a day's facts", lake, "ingest", "facts", folder / "moves.parquet")
            sakiyomi("default, a day later", lake, "forecast", "run")

        parts = {part.__name__: part for part in (tfidf, mllib, paper, default)}
        for _, name in product(range(args.runs), args.parts):
            shutil.copytree(ingested, lake)
            parts[name]()
            shutil.rmtree(lake)
    print_medians()


if __name__ == "__main__":
    main()
