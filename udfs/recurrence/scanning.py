"""The pass over the archive. It keeps each query's daily counts, and a few of each day's articles and dates."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl
import pyarrow as pa

from ..batches import bounded, gathered
from ..text.sentences import split_sentences
from .dates.reading import future_dates
from .dates.resolvers import holiday
from .model import RecurrenceModel
from .queries import Matcher, Query, parse_queries

# With an `expression`, a row is a date in the `passage`. Else its `count` is part of a day's, and it may be a sample.
# Query -1 is the archive's volume for the first model, -2 for the second, and so on.
SCANNED = pl.Schema(
    {
        **dict.fromkeys(("query", "day", "count", "edition", "start", "end"), pl.Int32),
        **dict.fromkeys(("article_id", "headline", "passage", "expression"), pl.String),
    }
)
_DAY = ["query", "day"]
_KEPT_A_DAY = 3
_HEADLINE, _PASSAGE = 200, 300
# Only a year dates anything further off than this.
_DAYS_OF_NOTICE = 750
_HELD_BYTES = 32 << 20


def _as_scanned(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select(
        pl.col(name).cast(kind) if name in rows else pl.lit(None, kind).alias(name) for name, kind in SCANNED.items()
    )


def _first_few(rows: pl.DataFrame, *ties: str) -> pl.DataFrame:
    """Of each day. They are the same however the archive is split into tasks."""
    ordered = rows.sort(*_DAY, pl.col("article_id").hash(0), *ties)
    return ordered.filter(pl.int_range(pl.len()).over(_DAY) < _KEPT_A_DAY)


def merged(rows: pl.DataFrame) -> pl.DataFrame:
    """Of SCANNED rows: one count for each day, and only its first few samples and dates."""
    counts = rows.drop_nulls("count").group_by(_DAY).agg(pl.sum("count")).sort(_DAY)
    texts, is_date = rows.drop_nulls("article_id"), pl.col("expression").is_not_null()
    return pl.concat(
        [
            _as_scanned(counts),
            _first_few(texts.filter(~is_date)),
            _first_few(texts.filter(is_date), "start", "end", "passage", "expression"),
        ]
    )


@dataclass(frozen=True)
class Search:
    """Distinct queries, each with its as-of dates in order. `in_depth` adds samples and dates."""

    texts: Sequence[str]
    queries: Sequence[Query]
    as_ofs: Sequence[Sequence[int]]
    models: Sequence[RecurrenceModel]
    in_depth: bool = True

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher([*self.queries, *parse_queries(self._volume_words)])

    @cached_property
    def _volume_words(self) -> list[str]:
        return sorted({word for model in self.models for word in model.volume_words})

    @cached_property
    def _first_as_ofs(self) -> pl.Series:
        return pl.Series([days[0] for days in self.as_ofs])

    def scan(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pl.DataFrame]:
        """From `article_id`, `published_at`, `title` and `text` to SCANNED."""
        last = max(days[-1] for days in self.as_ofs)
        found = (self._scanned(pl.DataFrame(batch)) for batch in bounded(articles_until(last, batches)))
        for held in gathered((part for rows in found for part in rows.to_arrow().to_batches()), _HELD_BYTES):
            yield merged(pl.DataFrame(held))

    def _scanned(self, articles: pl.DataFrame) -> pl.DataFrame:
        found = self._matcher.match(articles["text"].to_arrow())
        found = found.with_columns(day=articles["day"].gather(found["row"]))
        matches = found.filter(pl.col("query") < len(self.queries))
        parts = [matches.group_by(_DAY).len("count"), *self._volumes(articles, found)]
        if self.in_depth and len(matches):
            matches = matches.with_columns(article_id=articles["article_id"].gather(matches["row"]))
            parts += [self._samples(articles, _first_few(matches)), self._dates(articles, matches)]
        return pl.concat(map(_as_scanned, parts))

    def _volumes(self, articles: pl.DataFrame, found: pl.DataFrame) -> Iterator[pl.DataFrame]:
        every = articles.group_by("day").len("count")
        for number, model in enumerate(self.models, 1):
            own = [len(self.queries) + self._volume_words.index(word) for word in model.volume_words]
            counted = found.filter(pl.col("query").is_in(own)).group_by("day").len("count")
            # A day with none of the words still counts, as the archive starts with its first article.
            volume = every.drop("count").join(counted, "day", "left").fill_null(0) if own else every
            yield volume.with_columns(query=-number)

    def _samples(self, articles: pl.DataFrame, samples: pl.DataFrame) -> pl.DataFrame:
        """A long article's passage is its first sentence that matches."""
        own = articles.select("headline", "text")[samples["row"]]
        samples = samples.with_columns(own["headline"], passage=own["text"].str.head(_PASSAGE))
        rows = samples.filter(own["text"].str.len_chars() > _PASSAGE)["row"].unique()
        sentences = self._matching_sentences(articles, rows).unique(["row", "query"], keep="first")
        samples = samples.join(sentences.select("row", "query", "sentence"), ["row", "query"], "left")
        return samples.with_columns(passage=pl.coalesce(pl.col("sentence").str.head(2 * _PASSAGE), "passage"))

    def _matching_sentences(self, articles: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
        """In order: the `row` of its article, its `number`, the `sentence` and the `query`."""
        owners, sentences = split_sentences(articles["text"].gather(rows).to_arrow())
        found = self._matcher.match(sentences).sort("row", "query")
        places = found["row"].to_numpy()
        return found.select(
            "query", number="row", row=rows.gather(owners[places]), sentence=pl.Series(sentences).gather(places)
        )

    def _dates(self, articles: pl.DataFrame, matches: pl.DataFrame) -> pl.DataFrame:
        """A date counts for a query only if its own sentence matches too."""
        matches = matches.with_columns(as_of=self._first_as_ofs.gather(matches["query"]))
        has_year = articles["text"].gather(matches["row"]).str.contains(r"2[01][0-9][0-9]")
        matches = matches.filter(has_year | (pl.col("day") > pl.col("as_of") - _DAYS_OF_NOTICE))
        sentences = self._matching_sentences(articles, matches["row"].unique()).join(matches, ["row", "query"])
        distinct = sentences.unique("number")
        numbers, days = distinct["number"].to_list(), distinct["day"].cast(pl.Date).to_arrow()
        # A holiday's date would come from a list, and not from the archive.
        dated = [it for it in future_dates(distinct["sentence"].to_arrow(), days) if it.kind.resolve is not holiday]
        shape: dict[str, Any] = {
            "number": sentences["number"].dtype,
            "passage": str,
            "expression": str,
            "start": pl.Date,
            "end": pl.Date,
        }
        dates = pl.DataFrame(
            [(numbers[it.row], it.shown, it.match[0], *it.sense.span) for it in dated], shape, orient="row"
        )
        return sentences.join(dates, "number").filter(pl.col("end").cast(pl.Int32) > pl.col("as_of")).drop("edition")


def articles_until(last: int, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """`article_id`, `day`, `headline`, and the title and text as one `text`."""
    for batch in batches:
        known = (
            pl.DataFrame(batch).with_columns(day=pl.col("published_at").cast(pl.Int32)).filter(pl.col("day") <= last)
        )
        headline = pl.coalesce("title", pl.col("text").str.head(_HEADLINE), pl.lit(""))
        text = pl.concat_str("title", "text", separator="\n", ignore_nulls=True)
        yield from known.select("article_id", "day", headline=headline, text=text).to_arrow().to_batches()
