"""The query language, and matching any number of queries in one pass."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
from scipy import sparse

from ...conf.errors import SakiyomiError
from ..text.forms import number_forms, singular
from ..text.phrases import Phrases, is_punctuated
from ..text.tokens import Tokens
from ..text.words import phrase_words
from .editions import years_beside

Phrase = tuple[str, ...]
_PART = re.compile(r'(-?)(?:"([^"]*)"|([^\s"]+))')
_LONGEST = 1000


class Query(NamedTuple):
    """An article matches if it holds a phrase of every group in `required`, and none of `excluded`.

    Their words are singular. `forms` pairs each word that stands for one of them with that one.
    """

    required: tuple[tuple[Phrase, ...], ...]
    excluded: tuple[Phrase, ...]
    punctuated: frozenset[Phrase]
    forms: frozenset[tuple[str, str]]

    @property
    def words(self) -> frozenset[str]:
        """Every form of those that it looks for."""
        required = {word for group in self.required for phrase in group for word in phrase}
        return frozenset(form for form, word in self.forms if word in required)


def parse_queries(texts: Sequence[str]) -> list[Query]:
    for text in texts:
        if len(text) > _LONGEST:
            raise SakiyomiError(f"a query is over {_LONGEST} characters: {text[:40]}…")
    straight = [re.sub("[“”„]", '"', text) for text in texts]
    parts = [_PART.findall(text) for text in straight]
    phrases = phrase_words(quoted or bare for found in parts for _, quoted, bare in found)
    stemmed = (tuple(map(singular, phrase)) for phrase in phrases)
    return [
        _parsed(text, [(*part, next(stemmed)) for part in found]) for text, found in zip(straight, parts, strict=True)
    ]


def _parsed(text: str, parts: list[tuple]) -> Query:
    if text.count('"') % 2:
        raise SakiyomiError(f"the query {text} has a quote that never closes.")
    required: list[list[Phrase]] = []
    excluded: list[Phrase] = []
    misplaced = SakiyomiError(f"in the query {text}, OR must stand between two words or phrases.")
    joins = may_join = False
    for minus, _, bare, phrase in parts:
        if bare == "OR" and not minus:
            if not may_join:
                raise misplaced
            joins, may_join = True, False
        elif phrase and bare != "AND":
            if minus and joins:
                raise misplaced
            if minus:
                excluded.append(phrase)
            elif joins:
                required[-1].append(phrase)
            else:
                required.append([phrase])
            joins, may_join = False, not minus
    if joins:
        raise misplaced
    if not required:
        raise SakiyomiError(f"the query {text!r} has no word to look for.")
    punctuated = frozenset(phrase for _, quoted, bare, phrase in parts if is_punctuated(quoted or bare))
    words = {word for group in (*required, excluded) for phrase in group for word in phrase}
    forms = frozenset((form, word) for word in words for form in number_forms(word))
    return Query(tuple(map(tuple, required)), tuple(excluded), punctuated, forms)


class Matcher:
    def __init__(self, queries: Sequence[Query]) -> None:
        numbers: dict[tuple[Phrase, bool], int] = {}
        members: list[tuple[int, int]] = []
        owners: list[int] = []
        weights: list[int] = []
        for owner, query in enumerate(queries):
            for group, weight in [*((group, 1) for group in query.required), (query.excluded, -_LONGEST)]:
                keys = ((phrase, phrase in query.punctuated) for phrase in group)
                members += [(numbers.setdefault(key, len(numbers)), len(owners)) for key in keys]
                owners.append(owner)
                weights.append(weight)
        forms = dict(pair for query in queries for pair in query.forms)
        self._phrases = Phrases([phrase for phrase, _ in numbers], [is_marked for _, is_marked in numbers], forms)
        self._groups = sparse.csr_array((np.ones(len(members)), np.transpose(members)), (len(numbers), len(owners)))
        self._queries = sparse.csr_array((weights, (np.arange(len(owners)), owners)), (len(owners), len(queries)))
        self._needed = np.array([len(query.required) for query in queries])
        wanted = [(phrase, owners[group]) for phrase, group in members if weights[group] > 0]
        self._wanted = pl.DataFrame(wanted, {"phrase": pl.Int64, "query": pl.Int64}, orient="row")

    def match(self, texts: pa.Array) -> pl.DataFrame:
        """For each match: the `row` of the text, the number of the `query`, and any year beside it as `edition`."""
        tokens = Tokens.split(texts)
        found = self._phrases.find(tokens)
        rows = tokens.rows_of(found["start"])
        holds = sparse.csr_array((np.ones(len(rows)), (rows, found["phrase"])), (len(texts), self._groups.shape[0]))
        met = ((holds @ self._groups).sign() @ self._queries).tocoo()
        complete = met.data == self._needed[met.col]
        matches = pl.DataFrame({"row": met.row[complete], "query": met.col[complete]}).cast(pl.Int64)
        beside = pl.DataFrame({"row": rows, "phrase": found["phrase"], "edition": years_beside(tokens, found)}).cast(
            pl.Int64
        )
        editions = (
            beside.filter(pl.col("edition") > 0)
            .join(self._wanted, "phrase")
            .group_by("row", "query")
            .agg(pl.max("edition"))
        )
        return matches.join(editions, ["row", "query"], "left")
