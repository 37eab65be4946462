"""Fits `chance` on back-tests of the cases that may be tuned on. Run it after any change to the default model.

    python scripts/train_chance.py NEWS

NEWS holds nyt_headlines.parquet, current_events.parquet and recurrence_cases.csv. It needs no Spark.
"""

import json
import sys
from pathlib import Path

import pandas as pd
import polars as pl
from sklearn.linear_model import LogisticRegression

from sakiyomi.conf.settings import DEFAULTS
from sakiyomi.jobs.recurrence.evaluation import is_hit
from sakiyomi.jobs.recurrence.search import search_for
from sakiyomi.udfs.recurrence.answering import Answerer
from sakiyomi.udfs.recurrence.chance import SHIPPED_CHANCE
from sakiyomi.udfs.recurrence.clocks import day_number
from sakiyomi.udfs.recurrence.default import DefaultRecurrence

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


def articles_in(path):
    rows = pl.read_parquet(path).with_row_index()
    day = pl.col("published_at").cast(pl.String).str.to_date()
    return rows.select(
        "title", article_id=pl.col("index").cast(pl.String), published_at=day, text=pl.lit(None, pl.String)
    )


def back_tests(articles, *files):
    """The signs of each dated answer, and whether it was a hit."""
    cases = pl.concat(pl.read_csv(file, try_parse_dates=True, columns=range(4)) for file in files)
    # Dates are announced, and events seem to be over, mostly in the last days.
    eves = cases.drop_nulls().with_columns(as_of=pl.col("next_start") - pl.duration(days=5))
    cases = pl.concat([cases, eves]).unique(["query", "as_of"], keep="first")
    search = search_for(cases.select("query", "as_of").iter_rows(), [DefaultRecurrence()], in_depth=True)
    rows = pl.concat(search.scan(articles.to_arrow().to_batches()))
    answerer = Answerer(search, rows.filter(pl.col("query") < 0), DEFAULTS)
    spans = {(query, day_number(as_of)): start and (start, end) for query, as_of, start, end in cases.iter_rows()}
    for query, as_of, _, answer in answerer.each_answer(range(len(search.texts)), rows):
        if "signs" in answer:
            yield answer["signs"] | {"is_hit": is_hit(pd.Timestamp(answer["next_date"]).date(), spans[query, as_of])}


def main():
    news = Path(sys.argv[1])
    headlines, files = (
        articles_in(news / "nyt_headlines.parquet"),
        (news / "recurrence_cases.csv", BENCHMARKS / "recurrence_tuning.csv"),
    )
    tests = [
        *back_tests(headlines, *files),
        *back_tests(headlines.sample(fraction=0.1, seed=0), *files),
        *back_tests(articles_in(news / "current_events.parquet"), BENCHMARKS / "recurrence_thin.csv"),
    ]
    signs = pd.DataFrame(tests).fillna(0)
    hits = signs.pop("is_hit")
    fitted = LogisticRegression(max_iter=1000).fit(signs, hits)
    weights = dict(zip([*signs, "constant"], [*fitted.coef_[0], *fitted.intercept_], strict=True))
    SHIPPED_CHANCE.write_text(json.dumps({name: round(it, 3) for name, it in weights.items()}, indent=2) + "\n")
    print(hits.groupby(pd.cut(fitted.predict_proba(signs)[:, 1], [0, 0.4, 0.6, 0.8, 0.9, 1])).agg(["size", "mean"]))


if __name__ == "__main__":
    main()
