"""The gazetteer as compiled code reads it. A name is a number, and days count from 1970."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..ragged import offsets_of
from ..text.buffers import int_fields
from ..text.compiling import compiled, slicing
from ..text.searching import first_at_least
from ..text.spellings import name_key

NOBODY = -1
# Stands for an article's own `subject`, when that is no name of the gazetteer's.
GIVEN = 0
ALWAYS, NEVER = -(1 << 30), 1 << 30
MEANING = int_fields("name", "is_subject", "known_from", "links", "is_surname")
# `rule_key` is its number in the corrections, or 0. `initial` is the letter that stands for a first name, or 0.
NAME = int_fields("is_final", "accents", "rule_key", "initial")
# From `established`, facts show that the phrase means a prominent object. `doubts` are what the names alone raise.
PHRASE = int_fields("first_known", "established", "doubts")
# Bits for what else a phrase can be: an ordinary word, a part of many names, or something that never acts, as a place.
WORD, PART, NO_ACTOR = 1, 2, 4


class Lists(NamedTuple):
    """List n is `values[edges[n]:edges[n + 1]]`."""

    values: np.ndarray
    edges: np.ndarray

    @classmethod
    def of(cls, lists: Sequence[Sequence[Any]], fields: Any = np.int64) -> "Lists":
        return cls(np.array(list(chain.from_iterable(lists)), fields), offsets_of(np.array(list(map(len, lists)))))


class Names(NamedTuple):
    """For each phrase: what it may mean, and who bears it as a surname. For each name: its facts, in order."""

    phrases: np.ndarray
    meanings: Lists
    bearers: Lists
    names: np.ndarray
    fact_days: Lists
    fact_objects: Lists
    arrival_days: Lists


@slicing
def listed(lists: Lists, number: int) -> np.ndarray:
    return lists.values[lists.edges[number] : lists.edges[number + 1]]


@compiled
def object_on(names: Names, subject: int, day: int) -> int:
    facts = first_at_least(listed(names.fact_days, subject), day + 1)
    return listed(names.fact_objects, subject)[facts - 1] if facts else NOBODY


@compiled
def arrivals_by(names: Names, object_: int, day: int) -> int:
    """How many facts had named the object: a measure of its prominence that uses no hindsight."""
    return first_at_least(listed(names.arrival_days, object_), day + 1)


def initials_of(names: Iterable[str]) -> list[int]:
    """As in T. Varga."""
    return [ord(name[0]) if name[1:2] == "." else 0 for name in names]


def accents_of(texts: Iterable[str]) -> list[int]:
    """For each, a bit for each of its letters that is not ASCII."""
    return [0 if text.isascii() else _accents(text) for text in texts]


def _accents(text: str) -> int:
    return sum({1 << ord(letter) % 63 for letter in name_key(text) if letter.isalpha() and not letter.isascii()})
