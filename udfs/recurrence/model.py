"""What a model of recurrence is given, and must answer. Days count from 1970."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ...conf.registry import Model
from ...conf.settings import Settings
from ...schemas.recurrence import RHYTHMS
from .clocks import date_of
from .occurrences import Occurrence
from .queries import Query
from .series import Archive

# The columns of `recurrences`, with a list of rows under the name of each further table.
Answer = dict[str, Any]
_USUAL_HEADLINE = 60


class Mention(NamedTuple):
    """A date that an article of `day` names."""

    day: int
    article_id: str
    sentence: str
    expression: str
    start: int
    end: int

    def as_row(self) -> dict[str, str]:
        said = {"article_id": self.article_id, "sentence": self.sentence, "expression": self.expression}
        return said | {"start_date": iso(self.start), "end_date": iso(self.end)}


@dataclass(frozen=True)
class Matches:
    """`counts` articles match a query on each of `days`, up to its as-of date. `mentions` lie after that.

    `samples` are a few of each day's, in order: `day`, `article_id`, `headline`, the `passage` that matches, and the
    year that it gives the event as its `edition`. There are none when thousands of queries are tried.
    """

    text: str
    query: Query
    as_of: int
    days: np.ndarray
    counts: np.ndarray
    samples: pl.DataFrame
    mentions: list[Mention]


class RecurrenceModel(Model, ABC):
    """It is fitted to each query's own matches as it answers, so nothing of it is stored."""

    # The table that it fills besides `recurrences` and `occurrences`.
    detail = RHYTHMS
    # The archive's volume is each day's number of articles, or else the sum of its articles for each of these.
    volume_words: Sequence[str] = ()

    @abstractmethod
    def answer(self, matches: Matches, archive: Archive, settings: Settings) -> Answer:
        """For a query with at least one match."""


def iso(day: float) -> str:
    return str(date_of(day))


def declined(reason: str, confidence: float = 0.0) -> dict[str, Any]:
    return {"periodic": False, "confidence": round(confidence, 4), "reason": reason}


def described_occurrences(matches: Matches, occurrences: list[Occurrence], first: int) -> list[dict[str, Any]]:
    """Each occurrence, with the headline of its peak day whose length is nearest a typical one's."""
    rows, sampled_days, headlines = [], matches.samples["day"].to_numpy(), matches.samples["headline"]
    for start, peak, end in ((first + day for day in occurrence) for occurrence in occurrences):
        distance = np.abs(sampled_days - peak)
        nearest = [headlines[row] for row in np.flatnonzero(distance == distance.min(initial=1 << 30)).tolist()]
        headline = min(nearest, key=lambda text: (abs(len(text) - _USUAL_HEADLINE), text), default=None)
        articles = int(matches.counts[(matches.days >= start) & (matches.days <= end)].sum())
        dates = {"start_date": iso(start), "peak_date": iso(peak), "end_date": iso(end)}
        rows.append({**dates, "headline": headline, "articles": articles})
    return rows
