"""Users' forbidden links, as numbers."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ..files.values import plain_number
from ..text.compiling import compiled
from ..text.corrections import Corrections
from ..text.searching import first_at_least
from ..text.spellings import name_key

# In a rule it matches anything, and it is the key of whatever no rule names.
ANY = 0
_KEY_BITS = 21


class Forbidden:
    """`rules` has a number for each, in order, made of the keys of its article, subject and object."""

    def __init__(self, corrections: Corrections) -> None:
        self._articles, self._names = {"": ANY}, {"": ANY}
        rules = [
            _rule(_key(self._articles, article), _key(self._names, subject), _key(self._names, object_))
            for article, subject, object_ in corrections.links
        ]
        self.rules = np.array(sorted(rules), np.int64)

    def article_keys(self, ids: pa.Array) -> list[int] | int:
        return [self._articles.get(plain_number(it), ANY) for it in ids.to_pylist()] if len(self.rules) else ANY

    def name_keys(self, names: Sequence[str]) -> list[int] | int:
        return [self._names.get(name_key(it), ANY) for it in names] if len(self.rules) else ANY


def _key(keys: dict[str, int], text: str) -> int:
    return keys.setdefault(text, len(keys))


@compiled
def _rule(article: int, subject: int, object_: int) -> int:
    return (article << _KEY_BITS | subject) << _KEY_BITS | object_


@compiled
def forbids(rules: np.ndarray, article: int, subject: int, object_: int) -> bool:
    for of_article in (article, ANY):
        for of_subject in (subject, ANY):
            for of_object in (object_, ANY):
                rule = _rule(of_article, of_subject, of_object)
                place = first_at_least(rules, rule)
                if place < len(rules) and rules[place] == rule:
                    return True
    return False
