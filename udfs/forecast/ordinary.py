"""Learns from the way an archive uses each name whether it is also an ordinary word, a place or a part of other names.

The evidence is read in stages, and an article is linked by the stages that had ended on its day.
"""

from collections.abc import Mapping
from datetime import date
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from ..text.casing import Casing
from ..text.tokens import DOT, Tokens
from .gazetteer import Gazetteer
from .names import NO_ACTOR, PART, WORD

# The archive's first so many articles. Later ones would cost much, and tell little more.
_STAGES = (500, 1000, 2000, 4000, 8000, 16_000, 32_000)
OPENING_LETTERS = 300
_COUNTS = ("uses", "leading", "placed", "cased", "lower", "glued")
USAGE = pa.schema(dict.fromkeys(("phrase", "stage", *_COUNTS), pa.int64()))
# Shares of a phrase's uses. Whoever is in the news now and then opens a sentence or follows "the", and
# seldom follows "in".
_LEADING, _PLACED, _LOWER, _GLUED = 0.1, 0.05, 0.15, 0.4
_USES_TO_JUDGE_AN_ACTOR, _TIMES_PLACED = 25, 6
# After these, "in" leads to no place.
_HOLDINGS = ("interest", "interested", "stake", "stakes", "shares", "invest", "invests", "investment", "holding")
_Z = 1.96


class Ordinary(NamedTuple):
    """`doubts` has a row for each phrase, and a column for each number of the stages' `last_days` that have come."""

    last_days: np.ndarray
    doubts: np.ndarray

    def about(self, phrases: np.ndarray, days: np.ndarray) -> np.ndarray:
        return self.doubts[phrases, np.searchsorted(self.last_days, days, "right")]


def stage_ends(articles_by_day: Mapping[date, int]) -> list[date]:
    """Of the stages that the archive completes. Its days are in order."""
    places = np.searchsorted(list(accumulate(articles_by_day.values())), _STAGES)
    days = list(articles_by_day)
    return [days[place] for place in np.unique(places) if place < len(days)]


def usage_in(articles: pa.RecordBatch, gazetteer: Gazetteer, last_days: np.ndarray) -> pa.RecordBatch:
    """USAGE, from `text` and `published_at`."""
    tokens = Tokens.split(articles["text"], gazetteer.abbreviations)
    casing, found = Casing.of(tokens, gazetteer.common), gazetteer.phrases.find(tokens)
    days = articles["published_at"].cast(pa.int32()).to_numpy()[tokens.rows_of(found["start"])]
    is_alone = ~_is_within_another(found, gazetteer.names.phrases["first_known"][found["phrase"]] <= days)
    found, days = found[is_alone], days[is_alone]

    start, stop, spelt = found["start"], found["stop"], tokens.spelt.values
    follows_a_word, precedes_a_word = tokens.after[start - 1] <= DOT, tokens.after[stop - 1] <= DOT
    previous, following = spelt[start - 1], spelt.take(stop, mode="clip")
    cased = ~casing.is_in_title_case(start) & ~casing.is_caseless(tokens.rows_of(start))
    follows_in = follows_a_word & (tokens.folded == "in").to_numpy()[previous]
    is_held = tokens.folded.is_in(_HOLDINGS).to_numpy()[spelt.take(start - 2, mode="wrap")]
    uses = {
        "phrase": found["phrase"],
        "stage": np.searchsorted(last_days, days),
        "leading": ~follows_a_word | (tokens.folded == "the").to_numpy()[previous],
        "placed": follows_in & ~is_held,
        "cased": cased,
        "lower": cased & casing.is_lower[spelt[stop - 1]],
        "glued": cased & (follows_a_word & casing.capital[previous] | precedes_a_word & casing.capital[following]),
    }
    counted = pl.DataFrame(uses).with_columns(uses=1).group_by("phrase", "stage").sum()
    return pa.record_batch([counted[name].to_arrow() for name in USAGE.names], USAGE.names).cast(USAGE)


def _is_within_another(found: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """As Telecom is in Telecom Italia. A name that was not yet known hides none."""
    reach = np.maximum.accumulate(np.where(is_known, found["stop"], 0))
    same_span = found[["start", "stop"]]
    first_of_span = np.maximum.accumulate(np.arange(len(found)) * (same_span != np.roll(same_span, 1)))
    return found["stop"] <= np.append(0, reach)[first_of_span]


def ordinary_phrases(usage: pa.Table, gazetteer: Gazetteer, last_days: np.ndarray) -> Ordinary:
    def so_far(name: str) -> np.ndarray:
        counts = np.zeros((len(gazetteer.names.phrases), len(last_days) + 1), np.int64)
        np.add.at(counts, (usage["phrase"].to_numpy(), usage["stage"].to_numpy() + 1), usage[name].to_numpy())
        return counts.cumsum(axis=1)

    uses, leading, placed, cased, lower, glued = map(so_far, _COUNTS)

    is_one_word = gazetteer.is_one_word[:, None]
    is_idle = is_one_word & _is_surely_over(uses - leading, uses, 1 - _LEADING)
    is_place = _is_surely_over(placed, uses, _PLACED) & (placed >= _TIMES_PLACED) & (not gazetteer.preset.place_names)
    is_no_actor = (is_idle | is_place) & (uses >= _USES_TO_JUDGE_AN_ACTOR)
    is_word, is_part = _is_surely_over(lower, cased, _LOWER), is_one_word & _is_surely_over(glued, cased, _GLUED)
    learned = (is_word * WORD | is_part * PART | is_no_actor * NO_ACTOR) * gazetteer.may_be_ordinary[:, None]
    return Ordinary(last_days, (learned | gazetteer.names.phrases["doubts"][:, None]).astype(np.int8))


def _is_surely_over(count: np.ndarray, total: np.ndarray, share: float) -> np.ndarray:
    return (count - share * total > _Z * np.sqrt(total * share * (1 - share))) & (count > 1)
