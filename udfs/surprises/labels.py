"""The key by which a shipped label finds its sentence, without holding the sentence.

It has to outlast changes to the cleaner and the splitter, so it is no hash of the text. It is a hash of the page and
the entity, which narrows the search to a few sentences, and a sketch of the wording, which picks among them. The
shipped labels are keyed by these functions: never change them, nor let them use the product's rule for words.
"""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

PLACE_DIGITS = 10
_SKETCH_PAIRS = 6
# Of a sketch's pairs. A sentence that has been split can keep no more.
_LEAST_SHARE = 0.5


class Label(NamedTuple):
    """A lead's label is of its whole page, and has no sketch. `length` is the masked sentence's, to break ties."""

    place: str
    sketch: tuple[str, ...]
    length: int
    answer: str


class Candidate(NamedTuple):
    """A masked sentence. A page's lead has no entity."""

    title: str
    entity: str | None
    masked: str


def place_of(title: str, entity: str | None) -> str:
    return _digest(f"{title}\n{entity or ''}", PLACE_DIGITS)


def label_for(candidate: Candidate, answer: str) -> Label:
    sketch = sorted(_pairs(candidate.masked))[:_SKETCH_PAIRS] if candidate.entity else []
    return Label(place_of(candidate.title, candidate.entity), tuple(sketch), len(candidate.masked), answer)


def matched(labels: Iterable[Label], candidates: Iterable[Candidate]) -> list[tuple[Label, str]]:
    """Each label that has a sentence, with that sentence as it is masked today. A sentence takes only one."""
    by_place: dict[str, dict[str, set[str]]] = defaultdict(dict)
    for candidate in candidates:
        by_place[place_of(candidate.title, candidate.entity)][candidate.masked] = _pairs(candidate.masked)
    suitors: dict[tuple[str, str], list[tuple[_Likeness, Label]]] = defaultdict(list)
    for label in labels:
        ranked = [(_likeness(label, masked, pairs), masked) for masked, pairs in by_place[label.place].items()]
        if ranked:
            likeness, masked = max(ranked)
            if likeness.share >= _LEAST_SHARE:
                suitors[label.place, masked].append((likeness, label))
    return [(max(rivals)[1], masked) for (_, masked), rivals in suitors.items()]


def key_of_words(words: Sequence[str]) -> str:
    """How many they are, and a digest of their letters."""
    return f"{len(words)}:{_digest(re.sub('[^a-z]', '', ''.join(words).lower()), 6)}"


def words_with_key(key: str, sentence: str) -> range:
    """Their numbers among the sentence's words: empty if it no longer has them."""
    words, count = sentence.split(), int(key.partition(":")[0] or 0)
    runs = (range(start, start + count) for start in range(len(words) - count + 1))
    return next((run for run in runs if key_of_words(words[run.start : run.stop]) == key), range(0))


class _Likeness(NamedTuple):
    share: float
    nearness: int


def _likeness(label: Label, masked: str, pairs: set[str]) -> _Likeness:
    share = len(pairs.intersection(label.sketch)) / len(label.sketch) if label.sketch else 1
    return _Likeness(share, -abs(len(masked) - label.length))


def _pairs(masked: str) -> set[str]:
    """A short hash of each two neighbouring words. Case, accents, numbers and punctuation do not count."""
    plain = unicodedata.normalize("NFKD", masked.lower()).encode("ascii", "ignore").decode()
    return {_digest(f"{first} {second}", 4) for first, second in pairwise(re.findall("[a-z]+", plain))}


def _digest(text: str, digits: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:digits]
