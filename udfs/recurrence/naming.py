"""The name that a person would use for a term's event, from the passages that hold the term."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..text.phrases import common_words, listed_words
from ..text.tokens import DOT, Tokens
from .phrases import CALENDAR_WORDS
from .topics import FUNCTION_WORDS

# A word belongs to the name if it stands beside so many of its uses.
_USUAL_NEIGHBOUR = 0.55
_MOST_WORDS = 7
_NUMBERED = re.compile(r"(?:19|20)\d\d|\d+(?:st|nd|rd|th)|annual")
_MINOR_WORDS = frozenset(FUNCTION_WORDS) - {"new"}
_VAGUE_WORDS = frozenset(["grand", "league", "game", "national", "this"])
_JOINTS = frozenset(["at", "to", "for", "in", "this", "and"])
_BEFORE_AN_EVENT = frozenset(["at", "during", "before", "after", "for", "on", "of", "in", "from", "win", "wins"])


class Name(NamedTuple):
    """`words` are folded. `placed` is the share of its uses that follow a word such as "at" or "during"."""

    written: str
    words: tuple[str, ...]
    placed: float

    @property
    def has_event_noun(self) -> bool:
        """And a word to say which: Cup Final is no name."""
        return bool(self.own_words) and not listed_words("events").isdisjoint(self.words[1:])

    @property
    def own_words(self) -> set[str]:
        """Those that tell it from others of its kind."""
        return set(self.words) - listed_words("events") - _MINOR_WORDS - _VAGUE_WORDS

    @property
    def is_ordinary(self) -> bool:
        return common_words().union(CALENDAR_WORDS).issuperset(self.words)


def name_of(passages: pa.Array, forms: frozenset[str], length: int) -> Name | None:
    """The term has so many words, each of them one of these forms."""
    tokens = Tokens.split(passages)
    words, is_joined = tokens.folded.gather(tokens.spelt.values).to_list(), (tokens.after <= DOT).tolist()
    spans = [
        (start, start + length)
        for start in np.flatnonzero(tokens.folded.is_in(list(forms)).to_numpy()[tokens.spelt.values]).tolist()
        if all(is_joined[start : start + length - 1]) and forms.issuperset(words[start : start + length])
    ]
    if not spans:
        return None
    while spans[0][1] - spans[0][0] < _MOST_WORDS and (longer := _extended(spans, words, is_joined)):
        spans = longer
    bounds, data = tokens.words.spans, tokens.words.texts.data

    def written(start: int, stop: int) -> str:
        return data[bounds[start]["start"] : bounds[stop - 1]["stop"]].tobytes().decode()

    def is_spare(place: int) -> bool:
        is_lower = written(place, place + 1).islower() and words[place] not in listed_words("events") | forms
        return is_lower or words[place] in _MINOR_WORDS or bool(_NUMBERED.fullmatch(words[place]))

    counted = Counter(written(*span) for span in spans)
    start, stop = min(spans, key=lambda span: (-counted[written(*span)], written(*span)))
    start, stop, origin = *_core(words, start, stop), start
    kept = [place for place in range(start, stop) if not is_spare(place)] or [start]
    leading = (first + kept[0] - origin for first, _ in spans)
    placed = np.mean([_follows_a_preposition(place, words, is_joined) for place in leading])
    return Name(written(kept[0], kept[-1] + 1), tuple(words[kept[0] : kept[-1] + 1]), float(placed))


def _core(words: Sequence[str], start: int, stop: int) -> tuple[int, int]:
    """Venice Film Festival, of "Golden Lion at the Venice Film Festival"; US Open, of "US Open title"."""
    nouns = [place for place in range(start + 1, stop) if words[place] in listed_words("events")]
    if not nouns:
        return start, stop
    joints = [place for place in range(start, nouns[-1]) if words[place] in _JOINTS]
    goes_on = nouns[-1] + 1 < stop and words[nouns[-1] + 1] == "of"
    return max(joints, default=start), stop if goes_on else nouns[-1] + 1


def _extended(spans: list[tuple[int, int]], words: Sequence[str], is_joined: Sequence[bool]) -> list[tuple[int, int]]:
    """By the usual word after them, or else the usual one before."""
    after = [((start, stop + 1), words[stop]) for start, stop in spans if is_joined[stop - 1]]
    before = [((start - 1, stop), words[start - 1]) for start, stop in spans if is_joined[start - 1]]
    for side in (after, before):
        for word, count in Counter(word for _, word in side).most_common(1):
            needed = _USUAL_NEIGHBOUR / (1.5 if word in listed_words("events") else 1)
            if count >= max(3, needed * len(spans)):
                return [span for span, its in side if its == word]
    return []


def _follows_a_preposition(place: int, words: Sequence[str], is_joined: Sequence[bool]) -> bool:
    while is_joined[place - 1] and (words[place - 1] in ("the", "a") or _NUMBERED.fullmatch(words[place - 1])):
        place -= 1
    return is_joined[place - 1] and words[place - 1] in _BEFORE_AN_EVENT
