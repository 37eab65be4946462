"""The words and short phrases that `discover` tries: those that could be names."""

from functools import reduce

import numpy as np
import polars as pl
import pyarrow as pa

from ..text.casing import Casing
from ..text.phrases import common_words, listed_words
from ..text.tokens import DOT, NOTHING, Tokens
from .dates.spans import MONTHS, WEEKDAYS
from .topics import FUNCTION_WORDS

PHRASE_COUNT = pa.schema({"term": pa.string(), "df": pa.int64(), "lower": pa.int64()})
CALENDAR_WORDS = frozenset(form for word in (*MONTHS, *WEEKDAYS) for form in (word.lower(), word[:3].lower())) | {
    "sept"
}


def phrase_counts(texts: pa.Array) -> pa.RecordBatch:
    """How many of the texts hold each `term`; and how many of those that use capitals start it with none."""
    tokens = Tokens.split(texts)
    spelt, rows, folded = tokens.spelt.values, tokens.spelt.rows, tokens.folded
    casing = Casing.of(tokens, pa.array(sorted(common_words()), pa.large_string()))
    is_content = (folded.str.contains(r"^\p{L}[\p{L}0-9]{2,}$") & ~folded.is_in(FUNCTION_WORDS)).to_numpy()
    may_stand_alone = is_content & casing.unusual & ~folded.is_in(CALENDAR_WORDS).to_numpy()
    is_content, is_lower = is_content[spelt], casing.is_lower[spelt] & ~casing.is_caseless(np.arange(len(texts)))[rows]
    single = np.flatnonzero(may_stand_alone[spelt])
    pair = np.flatnonzero(is_content[:-1] & is_content[1:] & (tokens.after[:-1] == NOTHING))
    by_length = {1: single, 2: pair, 3: _starts_of_possessives(tokens)}
    starts = np.concatenate(list(by_length.values()))
    terms = pl.concat([_phrases_at(tokens, places, length) for length, places in by_length.items()])
    uses = pl.DataFrame({"row": rows[starts], "term": terms, "lower": is_lower[starts]})
    counted = uses.group_by("term", "row").agg(pl.all("lower")).group_by("term").agg(df=pl.len(), lower=pl.sum("lower"))
    return pa.record_batch([counted[name].to_arrow() for name in PHRASE_COUNT.names], PHRASE_COUNT.names).cast(
        PHRASE_COUNT
    )


def _starts_of_possessives(tokens: Tokens) -> np.ndarray:
    """Of an event, as in Mother's Day. U.S. Open has the same shape."""
    spelt, is_joined = tokens.spelt.values, tokens.after <= DOT
    is_s, is_noun = (tokens.folded.is_in(list(words)).to_numpy()[spelt] for words in (["s"], listed_words("events")))
    return np.flatnonzero(is_joined[:-2] & is_s[1:-1] & is_joined[1:-1] & is_noun[2:])


def _phrases_at(tokens: Tokens, starts: np.ndarray, length: int) -> pl.Series:
    words = (tokens.folded.gather(tokens.spelt.values[starts + step]) for step in range(length))
    return reduce(lambda phrase, word: phrase + " " + word, words)
