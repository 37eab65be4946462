"""Tells the topics among a query's articles apart by their words."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from ..text.terms import Block
from .model import Matches
from .occurrences import Occurrence
from .paper import STOP_WORDS

_MORE_WORDS = "is are was be with after over new s t its his her has have will not no up out says"
FUNCTION_WORDS = [*STOP_WORDS, *_MORE_WORDS.split()]
_SUBTOPICS = 2
_LEAST_SHARE = 0.1


class Topics:
    """The words of the articles, less the query's own."""

    def __init__(self, matches: Matches, first: int) -> None:
        texts = matches.samples["passage"].to_arrow()
        block = Block.count(texts, texts)
        words = pl.Series(block.terms)
        is_topical = ~(words.is_in([*matches.query.words, *FUNCTION_WORDS]) | (words.str.len_chars() < 3))
        days = matches.samples["day"].to_numpy() - first
        kept = np.flatnonzero(is_topical.to_numpy())
        self._days, self._words = days, words.gather(kept).to_list()
        self._holds = block.counts.sign().tocsc()[:, kept]
        self._df = np.diff(self._holds.indptr)

    def subtopics(self, fewest: int) -> Iterator[tuple[str, np.ndarray]]:
        """Each of the commonest words, as a refinement with and without it, and its share of each day's articles."""
        commonest = sorted(np.flatnonzero(self._df >= fewest), key=lambda n: (-self._df[n], self._words[n]))
        _, day_of, samples = np.unique(self._days, return_inverse=True, return_counts=True)
        for word in commonest[:_SUBTOPICS]:
            if _LEAST_SHARE <= self._df[word] / len(self._days) <= 1 - _LEAST_SHARE:
                inside = self._holds[:, [word]].toarray()[:, 0] > 0
                shares = np.bincount(day_of, inside) / samples
                yield self._words[word], shares
                if inside.mean() > 0.3:
                    yield "-" + self._words[word], 1 - shares

    def marker(self, occurrences: Sequence[Occurrence], others: Sequence[Occurrence]) -> str | None:
        """The word that keeps coming back in these occurrences and not in the others."""
        within = np.array([(self._days >= it.start) & (self._days <= it.end) for it in (*occurrences, *others)], float)
        shares = (within @ self._holds) / np.maximum(within.sum(axis=1, keepdims=True), 1)
        # The median ignores a word of one occurrence only, such as its host city.
        margin = np.median(shares[: len(occurrences)], axis=0) - 2 * shares[len(occurrences) :].mean(axis=0)
        best = min(np.flatnonzero(margin == margin.max(initial=0)), key=self._words.__getitem__, default=None)
        return self._words[best] if best is not None and margin[best] > 0 else None
