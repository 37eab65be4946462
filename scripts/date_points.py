"""The points in real sentences that the model of tense learns from and is tested on. For train_tense.py."""

import hashlib
import re
from datetime import timedelta
from pathlib import Path

import polars as pl
import pyarrow as pa

from sakiyomi.udfs.recurrence.dates.reading import dates_in
from sakiyomi.udfs.recurrence.dates.tense import LETTERS
from sakiyomi.udfs.text.sentences import split_sentences

LABELS = Path(__file__).parents[1] / "conf" / "training" / "dates" / "labels.csv"
ARCHIVES = ("news/fulltext.parquet", "news/current_events.parquet", "news/nyt_headlines.parquet")
SPORT = ("transfers/articles.csv.gz", "nba/articles.parquet")
# These say for themselves which way they look, so their sentences teach with no label.
_TELLING = re.compile(
    r"(?i)(?<!the )\b(?:(?P<ahead>tomorrow|(?:next|later this) {0})|yesterday|(?:last|earlier this) {0})\b".format(
        r"(?:week(?:end)?|month|year|\w+day|spring|summer|fall|autumn|winter)"
    )
)
_NEAR = timedelta(45)
COLUMNS = ["key", "sentence", "day", "before", "written", "after", "doubt", "is_ahead"]


def key_of(sentence, place):
    """The shipped labels are keyed by this. Never change it."""
    return hashlib.sha256(f"{sentence}\n{place}".encode()).hexdigest()[:12]


def sentences_of(path):
    articles = pl.read_parquet(path) if path.suffix == ".parquet" else pl.read_csv(path, infer_schema=False)
    text = pl.concat_str(pl.col("^(title|text)$"), separator="\n", ignore_nulls=True)
    articles = articles.select(text=text, day=pl.col("published_at").cast(pl.String).str.head(10).str.to_date())
    owners, sentences = split_sentences(articles["text"].to_arrow().cast(pa.string()))
    each = pl.DataFrame({"sentence": sentences, "day": articles["day"].gather(owners)})
    return each.sort("day", "sentence").unique("sentence", keep="first", maintain_order=True)


def points_in(sentences):
    """`is_ahead` is null for a date that is in doubt. A day in doubt that is near also gives a sure point."""
    rows, days = [], sentences["day"].to_list()
    for dated in dates_in(sentences["sentence"].to_arrow(), sentences["day"].to_arrow()):
        match, today, (before, after, doubt), (start, end) = (
            dated.match,
            days[dated.row],
            dated.point,
            dated.sense.span,
        )
        known = (key_of(match.string, match.start()), match.string, today, before, match[0], after)
        if dated.sense.doubt:
            rows.append((*known, doubt, None))
            days_ahead = start - today
            is_near = timedelta(0) < days_ahead < _NEAR or days_ahead > timedelta(365) - _NEAR
            if doubt.startswith("day") and is_near and not before.lower().endswith("the "):
                rows.append((*known, "sure", days_ahead < _NEAR))
        elif not start <= today <= end and not _TELLING.fullmatch(match[0]):
            rows.append((*known, "sure", start > today))
    likely = sentences.filter(pl.col("sentence").str.contains("(?i)tomorrow|yesterday|next |last |this "))
    for sentence, today in likely.iter_rows():
        for match in _TELLING.finditer(sentence):
            before, after = sentence[: match.start()][-LETTERS:], sentence[match.end() :][:LETTERS]
            known = (key_of(sentence, match.start()), sentence, today, before, match[0], after)
            rows.append((*known, "sure", bool(match["ahead"])))
    return pl.DataFrame(rows, COLUMNS, orient="row", schema_overrides={"is_ahead": pl.Boolean})


def labelled_points(data):
    """With `use`: train, tuning or test if it has a label, and else null."""
    parts = [points_in(sentences_of(data / name)).with_columns(source=pl.lit(name)) for name in (*ARCHIVES, *SPORT)]
    labels = pl.read_csv(LABELS, schema={"key": pl.String, "use": pl.String, "label": pl.String})
    points = pl.concat(parts).unique(["key", "doubt"], keep="first", maintain_order=True)
    points = points.join(labels, "key", "left", maintain_order="left").filter(
        pl.col("label").is_null() | (pl.col("doubt") != "sure")
    )
    return points.with_columns(is_ahead=pl.coalesce("is_ahead", pl.col("label") == "ahead")).drop("label")
