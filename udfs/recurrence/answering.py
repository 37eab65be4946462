"""The answer for each query's share of the scan."""

import json
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
import pyarrow as pa

from ...conf.settings import Settings
from .model import Answer, Matches, Mention, declined
from .scanning import SCANNED, Search, merged
from .series import Archive

ANSWERED = pa.schema({"query": pa.string(), "as_of": pa.int32(), "model": pa.string(), "answer": pa.string()})
_ARCHIVES_KEPT = 100


class Answerer:
    def __init__(self, search: Search, volumes: pl.DataFrame, settings: Settings) -> None:
        """`volumes` are the SCANNED rows that hold them."""
        self._search, self._volumes, self._settings = search, volumes, settings
        self._archives: dict[tuple[int, int], Archive] = {}

    def answers(self, numbers: Sequence[int], rows: pl.DataFrame) -> pa.RecordBatch:
        """ANSWERED, with each answer as JSON."""
        found = [(*key, json.dumps(answer)) for *key, answer in self.each_answer(numbers, rows)]
        return pa.record_batch(list(zip(*found, strict=True)), ANSWERED)

    def each_answer(self, numbers: Sequence[int], rows: pl.DataFrame) -> Iterator[tuple[str, int, str, Answer]]:
        """For those queries on each of their as-of dates, by each model. `rows` has all that was SCANNED of them."""
        by_query = merged(rows).partition_by("query", as_dict=True)
        for number in numbers:
            for as_of in self._search.as_ofs[number]:
                matches = self._matches(number, as_of, by_query.get((number,), SCANNED.to_frame()))
                articles = int(matches.counts.sum())
                for place, model in enumerate(self._search.models, 1):
                    if articles:
                        answer = model.answer(matches, self._archive(place, as_of), self._settings)
                    else:
                        answer = declined("too little evidence: no matching articles")
                    yield matches.text, as_of, model.name, answer | {"articles": articles}

    def _matches(self, number: int, as_of: int, rows: pl.DataFrame) -> Matches:
        known = rows.filter(rows["day"] <= as_of)
        counted = known.filter(known["count"].is_not_null())
        dates = known.filter(known["end"] > as_of)[["day", "article_id", "passage", "expression", "start", "end"]]
        return Matches(
            text=self._search.texts[number],
            query=self._search.queries[number],
            as_of=as_of,
            days=counted["day"].to_numpy().astype(int),
            counts=counted["count"].to_numpy().astype(int),
            samples=known.filter(known["headline"].is_not_null()),
            mentions=[Mention(*row) for row in dates.iter_rows()],
        )

    def _archive(self, place: int, as_of: int) -> Archive:
        """For the model in that place."""
        if (place, as_of) not in self._archives:
            if len(self._archives) > _ARCHIVES_KEPT:
                self._archives.clear()
            known = self._volumes.filter(pl.col("query") == -place, pl.col("day") <= as_of)
            days, counts = known["day"].to_numpy(), known["count"].to_numpy()
            first = int(days.min())
            self._archives[place, as_of] = Archive(first, np.bincount(days - first, counts, as_of - first + 1))
        return self._archives[place, as_of]
