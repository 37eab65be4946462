"""The pass over the archive, and the answer for each query's share of it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...conf.settings import Recurrence
from .answers import LAST_YEAR, Matches, default_answer, last_year_answer, paper_answer
from .expressions import mentions_in
from .paper import STOP_WORDS
from .queries import Matcher, Query, parse_queries
from .series import Archive

SCANNED_DDL = "query int, day int, count int, headline string, opening string, mention string"
_SCANNED = pa.schema(
    {name: pa.int32() for name in ("query", "day", "count")}
    | dict.fromkeys(("headline", "opening", "mention"), pa.string())
)
# Rows under these numbers count each day's articles, and its articles for each stop word.
VOLUME, STOP_WORD_VOLUME = -1, -2
_OPENING = 300


def _rows(**columns: pa.Array | np.ndarray | list) -> pa.RecordBatch:
    size = len(columns["day"])
    return pa.record_batch(
        [
            pa.array(columns[it.name]).cast(it.type) if it.name in columns else pa.nulls(size, it.type)
            for it in _SCANNED
        ],
        _SCANNED,
    )


def _daily(number: int, days: np.ndarray) -> pa.RecordBatch:
    distinct, counts = np.unique(days, return_counts=True)
    return _rows(query=np.full(len(distinct), number), day=distinct, count=counts)


@dataclass(frozen=True)
class Search:
    """Distinct queries, each with its as-of dates. `in_depth` adds topics and mentions."""

    texts: Sequence[str]
    queries: Sequence[Query]
    as_ofs: Sequence[Sequence[int]]
    models: Sequence[str]
    in_depth: bool = True

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher([*self.queries, *parse_queries(STOP_WORDS if "paper" in self.models else [])])

    def scan(self, batch: pa.RecordBatch) -> list[pa.RecordBatch]:
        """From `article_id`, `published_at`, `headline` and `text`: a row for each match and for each mention."""
        days = batch["published_at"].cast(pa.int32()).to_numpy()
        rows, numbers = self._matcher.match(batch["text"])
        is_stop_word = numbers >= len(self.queries)
        found = [_daily(VOLUME, days), _daily(STOP_WORD_VOLUME, days[rows[is_stop_word]])]
        rows, numbers = rows[~is_stop_word], numbers[~is_stop_word]
        if not self.in_depth:
            return [*found, _rows(query=numbers, day=days[rows])]
        headlines, openings = batch["headline"], pc.utf8_slice_codeunits(batch["text"], 0, _OPENING)
        openings = pc.if_else(pc.equal(openings, headlines), pa.scalar(None, pa.string()), openings)
        matches = _rows(query=numbers, day=days[rows], headline=headlines.take(rows), opening=openings.take(rows))
        return [*found, matches, self._mentions(batch, days, set(zip(rows.tolist(), numbers.tolist(), strict=True)))]

    def _mentions(self, batch: pa.RecordBatch, days: np.ndarray, matched: set[tuple[int, int]]) -> pa.RecordBatch:
        """A date counts for a query only if its own sentence matches too."""
        articles = np.unique([row for row, _ in matched]).astype(int)
        dated = mentions_in(batch["text"].take(articles), batch["published_at"].take(articles))
        rows = articles[dated["row"].to_numpy()]
        pairs = [
            pair
            for pair in zip(*self._matcher.match(dated["sentence"]), strict=True)
            if (rows[pair[0]], pair[1]) in matched
        ]
        starts, ends = (dated[name].cast(pa.int32()).to_pylist() for name in ("start_date", "end_date"))
        described = [
            json.dumps(
                {
                    "article_id": batch["article_id"][rows[n]].as_py(),
                    "sentence": dated["sentence"][n].as_py(),
                    "expression": dated["expression"][n].as_py(),
                    "start": starts[n],
                    "end": ends[n],
                }
            )
            for n, _ in pairs
        ]
        return _rows(query=[number for _, number in pairs], day=[days[rows[n]] for n, _ in pairs], mention=described)


class Answerer:
    def __init__(self, search: Search, volumes: pa.Table, settings: Recurrence, seed: int) -> None:
        self._search, self._settings, self._seed = search, settings, seed
        self._kind, self._days, self._counts = (volumes[name].to_numpy() for name in ("query", "day", "count"))
        self._archives: dict[tuple[int, int], Archive] = {}

    def answer(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A JSON answer for each as-of date and model. The rows are one query's, and one of them has no day."""
        search, number = self._search, int(rows["query"].iloc[0])
        is_mention = rows["mention"].notna().to_numpy()
        days = rows["day"].to_numpy(float, na_value=np.inf)
        both = pa.Table.from_pandas(rows, pa.schema([_SCANNED.field("headline"), _SCANNED.field("opening")]))
        headlines, openings = (column.combine_chunks() for column in both.columns)
        answers = []
        for as_of in search.as_ofs[number]:
            known = np.flatnonzero((days <= as_of) & ~is_mention)
            mentions = [
                it for it in map(json.loads, rows["mention"][(days <= as_of) & is_mention]) if it["end"] > as_of
            ]
            texts = headlines.take(known).fill_null(""), pc.coalesce(openings, headlines).take(known)
            matches = Matches(
                search.texts[number], search.queries[number], as_of, days[known].astype(int), *texts, mentions
            )
            for model in search.models:
                answer = self._by(model, matches) | {"articles": len(known)}
                answers.append((matches.text, as_of, model, json.dumps(answer)))
        return pd.DataFrame(answers, columns=["query", "as_of", "model", "answer"])

    def _by(self, model: str, matches: Matches) -> dict:
        if not len(matches.days):
            return {"periodic": False, "confidence": 0.0, "reason": "too little evidence: no matching articles"}
        if model == "paper":
            return paper_answer(matches, self._archive(STOP_WORD_VOLUME, matches.as_of), self._settings, self._seed)
        archive = self._archive(VOLUME, matches.as_of)
        if model == LAST_YEAR:
            return last_year_answer(matches, archive)
        return default_answer(matches, archive, self._search.in_depth)

    def _archive(self, kind: int, as_of: int) -> Archive:
        if (kind, as_of) not in self._archives:
            if len(self._archives) > 100:
                self._archives.clear()
            first, known = int(self._days.min()), (self._kind == kind) & (self._days <= as_of)
            volume = np.bincount(self._days[known] - first, self._counts[known], as_of - first + 1)
            self._archives[kind, as_of] = Archive(first, volume)
        return self._archives[kind, as_of]
