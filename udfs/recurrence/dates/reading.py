"""Finds the dates in sentences, and keeps those that lie ahead."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from ....schemas.arrow import arrow_shape
from ....schemas.recurrence import FUTURE_MENTIONS
from ...text.sentences import split_sentences
from .kinds import KINDS, Kind
from .resolvers import Sense, Written
from .tense import LETTERS, Point, looks_ahead

DATE_MENTION = arrow_shape(FUTURE_MENTIONS, "sentence", "expression", "start_date", "end_date")
_SHOWN = 1000
_FURTHEST_YEARS = 100


class Dated(NamedTuple):
    """A date in the sentence numbered `row`."""

    row: int
    match: re.Match
    kind: Kind
    sense: Sense

    @property
    def point(self) -> Point:
        sentence, (start, stop) = self.match.string, self.match.span()
        before, after = sentence[max(0, start - LETTERS) : start], sentence[stop : stop + LETTERS]
        return Point(before, after, self.sense.doubt or "sure")

    @property
    def shown(self) -> str:
        """Of a very long sentence, the part around the date."""
        sentence, at = self.match.string, self.match.start()
        return sentence if len(sentence) <= _SHOWN else sentence[max(0, at - _SHOWN // 2) : at + _SHOWN // 2]


def dates_in(sentences: pa.Array, days: pa.Array) -> Iterator[Dated]:
    """Each, with what it would mean if it looked ahead of its sentence's day."""
    series, kinds_of = pl.Series(sentences), defaultdict(list)
    for kind in KINDS:
        for row in series.str.contains(kind.sieve).arg_true().to_list():
            kinds_of[row].append(kind)
    rows = np.array(sorted(kinds_of), int)
    for row, sentence, today in zip(
        rows.tolist(), sentences.take(rows).to_pylist(), days.take(rows).to_pylist(), strict=True
    ):
        matches = [(match, kind) for kind in kinds_of[row] for match in kind.pattern.finditer(sentence)]
        taken = 0
        for match, kind in sorted(matches, key=lambda it: (it[0].start(), -it[0].end())):
            if match.start() >= taken:
                taken = match.end()
                if sense := _sense(kind, match, today):
                    yield Dated(row, match, kind, sense)


def _sense(kind: Kind, match: re.Match, today: date) -> Sense | None:
    try:
        return kind.resolve(Written(match, today))
    except (ValueError, OverflowError):
        # There is no such day.
        return None


def future_dates(sentences: pa.Array, days: pa.Array) -> list[Dated]:
    """A date that a sentence repeats is given once."""

    def could_be_ahead(dated: Dated) -> bool:
        today, (start, end) = days[dated.row].as_py(), dated.sense.span
        return today < start <= end and start.year <= today.year + _FURTHEST_YEARS

    possible = list(filter(could_be_ahead, dates_in(sentences, days)))
    verdicts = iter(looks_ahead([dated.point for dated in possible if dated.sense.doubt]))
    found: dict[tuple, Dated] = {}
    for dated in possible:
        if not dated.sense.doubt or next(verdicts):
            found.setdefault((dated.row, dated.match[0], dated.sense.span), dated)
    return list(found.values())


def mentions_in(texts: pa.Array, days: pa.Array) -> pa.RecordBatch:
    """A DATE_MENTION for each, after the `row` of its text."""
    owners, sentences = split_sentences(texts)
    found = [
        (owners[it.row], it.shown, it.match[0], *it.sense.span) for it in future_dates(sentences, days.take(owners))
    ]
    columns = zip(*found, strict=True) if found else [()] * (1 + len(DATE_MENTION))
    return pa.record_batch(list(columns), DATE_MENTION.insert(0, pa.field("row", pa.int64())))
