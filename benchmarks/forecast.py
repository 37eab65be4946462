"""The forecast at the paper's scale, on made-up rumours padded with real sentences.

python benchmarks/forecast.py FULLTEXT.parquet [--articles 500000] [--tfidf]
"""

import argparse
import shutil
import tempfile
from datetime import date, timedelta
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from timing import peer, sakiyomi

CLOSES = [date(year, *day) for year in range(2017, 2023) for day in ((1, 31), (9, 1))]
AS_OF = CLOSES[-1] - timedelta(7)
SYLLABLES = ["ka", "zo", "vu", "ri", "xe", "mo", "qi", "lu", "fy", "jo"]
WORDINGS = ["{1} have agreed a fee for {0}.", "{1} are interested in {0}.", "{0} has turned down {1}."]
ARTICLES_PER_CASE = 50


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
    padding = [pl.lit(sentences.gather(rng.integers(0, len(sentences), len(articles)))) for _ in range(16)]
    articles = articles.with_columns(text=pl.concat_str("text", *padding, separator=" "))
    articles.filter(pl.col("published_at") <= AS_OF).write_parquet(folder / "articles.parquet", row_group_size=20_000)
    articles.filter(pl.col("published_at") > AS_OF).head(count // 2000).write_parquet(folder / "day.parquet")
    pl.DataFrame(facts, ["subject", "object", "valid_from"], orient="row").write_parquet(folder / "facts.parquet")
    pl.DataFrame({"name": clubs, "type": "club"}).write_parquet(folder / "entities.parquet")
    print(f"{len(articles):,} articles of {articles['text'].head(999).str.count_matches(' ').mean():.0f} words")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fulltext")
    parser.add_argument("--articles", type=int, default=500_000)
    parser.add_argument("--tfidf", action="store_true", help="also time TF-IDF and its peers")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        generate(args.fulltext, args.articles, folder)
        lake, other = folder / "lake", folder / "other"
        for table in ("articles", "facts", "entities"):
            sakiyomi(f"ingest {table}", lake, "ingest", table, folder / f"{table}.parquet")
        if args.tfidf:
            sakiyomi("tfidf articles", lake, "tfidf", "articles")
            peer("scikit-learn", "sklearn_tfidf", lake / "articles", folder / "sklearn")
            peer("MLlib", "mllib_tfidf", lake / "articles", folder / "mllib")
        shutil.copytree(lake, other)
        sakiyomi("paper-features, with linking", other, "forecast", "run", "--model", "paper-features")
        peer("pandas and scikit-learn", "pandas_forecast", folder, AS_OF, folder / "peer.parquet")
        sakiyomi("default, with linking", lake, "forecast", "run")
        sakiyomi("ingest a day's articles", lake, "ingest", "articles", folder / "day.parquet")
        sakiyomi("default, a day later", lake, "forecast", "run")


if __name__ == "__main__":
    main()
