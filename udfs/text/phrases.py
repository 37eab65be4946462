"""The rule for a phrase, and a search for every phrase of a list in one pass, however long the list is."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ... import conf
from .buffers import int_fields
from .compiling import scanner
from .searching import first_at_least
from .tokens import DOT, LINE, Tokens

# As in the title "Mercury (element)".
QUALIFIER = re.compile(r"\s*\([^()]*\)$")
_INNER_MARK = re.compile(r"\w\W{0,3}(?:[.!?…|,;:()/\[\]–—]| - )\W{0,3}\w")
# `start` and `stop` count the words of all the texts.
FOUND = int_fields("start", "stop", "phrase")
_NONE = -1


@cache
def listed_words(name: str) -> frozenset[str]:
    return frozenset((Path(conf.__file__).parent / "words" / f"{name}.txt").read_text().partition("\n")[2].split())


def common_words() -> frozenset[str]:
    return listed_words("common")


def is_punctuated(name: str) -> bool:
    """As 9/11 and Sept. 11 are."""
    return _INNER_MARK.search(name) is not None


class _Trie(NamedTuple):
    """Over words. An edge is its node in the high half and its word in the low; edge n leads to `children[n]`."""

    edges: np.ndarray
    children: np.ndarray
    plain_at: np.ndarray
    punctuated_at: np.ndarray


class Phrases:
    """No phrase runs across a line break; nor across a comma or a full stop, unless it is `punctuated` itself.

    The phrases' words are folded. `forms` maps other words to those of the phrases that they stand for.
    """

    def __init__(
        self, phrases: Sequence[tuple[str, ...]], punctuated: Sequence[bool], forms: Mapping[str, str] | None = None
    ) -> None:
        numbers: dict[str, int] = {}
        children: dict[int, int] = {}
        ends = []
        for phrase in phrases:
            node = 0
            for word in phrase:
                node = children.setdefault(node << 32 | numbers.setdefault(word, len(numbers)), len(children) + 1)
            ends.append(node)
        phrase_at = np.full((2, len(children) + 1), _NONE)
        phrase_at[np.array(punctuated, int), ends] = np.arange(len(ends))
        edges = np.fromiter(children, np.int64, len(children))
        self._trie = _Trie(np.sort(edges), np.argsort(edges) + 1, *phrase_at)
        numbers |= {form: numbers[word] for form, word in (forms or {}).items() if word in numbers}
        self._words = pa.array(list(numbers), pa.large_string())
        # The last is for the words of no phrase.
        self._numbers = np.array([*numbers.values(), _NONE])

    def find(self, tokens: Tokens) -> np.ndarray:
        """FOUND rows, by start and then longest first."""
        listed = pc.index_in(tokens.folded.to_arrow(), self._words).fill_null(len(self._words))
        numbers = self._numbers[listed.to_numpy()]
        found = np.empty(len(tokens.after), FOUND)
        while (count := _find(self._trie, numbers, tokens.spelt.values, tokens.after, found)) > len(found):
            found = np.empty(count, FOUND)
        found = found[:count]
        return found[np.lexsort((-found["stop"], found["start"]))]


@scanner
def _find(trie: _Trie, numbers: np.ndarray, spelt: np.ndarray, after: np.ndarray, found: np.ndarray) -> int:
    """Counts them all, even if `found` is too short."""
    count = 0
    for start in range(len(spelt)):
        at, node, is_plain = start, 0, True
        while numbers[spelt[at]] != _NONE:
            edge = node << 32 | numbers[spelt[at]]
            place = first_at_least(trie.edges, edge)
            if place == len(trie.edges) or trie.edges[place] != edge:
                break
            node = trie.children[place]
            for phrase in (trie.plain_at[node] if is_plain else _NONE, trie.punctuated_at[node]):
                if phrase != _NONE:
                    if count < len(found):
                        found[count].start, found[count].stop, found[count].phrase = start, at + 1, phrase
                    count += 1
            if after[at] == LINE:
                break
            is_plain = is_plain and after[at] <= DOT
            at += 1
    return count
