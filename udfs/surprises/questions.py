"""What the large model is asked, as a premise and a hypothesis, and how its pointing becomes words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..bert.pieces import ENTITY, Pieces
from ..ragged import Ragged, offsets_of

MOST_EFFECT_WORDS = 9
_HYPOTHESES = {"benefit": "{} has a beneficial effect.", "pitfall": "{} can cause harm.", "name": "This is harmful."}
# These leave room for the premise, whatever a word or a title holds.
_MOST_PIECES_OF_WORD = 12
_MOST_PIECES_OF_HYPOTHESIS = 32
_MARKS = ".,;:!?|\"'“”‘’"
_DENIAL = re.compile(r"(?i)not|no|never|cannot|\w+n['’]t|unable|fail(s|ed|ure)?")
_REACH_OF_DENIAL = 2


class Question(NamedTuple):
    """`kind` is benefit, pitfall or name. `masked` shows where the entity stands, should the sentence need cutting."""

    kind: str
    entity: str
    sentence: str = ""
    masked: str = ""

    @property
    def words(self) -> list[str]:
        """Those of the premise."""
        return (_capitalised(self.entity) if self.kind == "name" else self.sentence).split()


class Posed(NamedTuple):
    """A question's tokens, the words of its premise that fit, and the place of each word's first token."""

    ids: np.ndarray
    words: list[str]
    places: np.ndarray


def posed(question: Question, pieces: Pieces) -> Posed:
    claim = _HYPOTHESES[question.kind].format(_capitalised(question.entity))
    hypothesis = pieces.of_words(claim.split()).values[:_MOST_PIECES_OF_HYPOTHESIS]
    ending = [*pieces.between, *hypothesis, pieces.last]
    words = question.words
    of_words = pieces.of_words(words)
    lengths = np.minimum(of_words.lengths, _MOST_PIECES_OF_WORD)
    words_before_entity = len(question.masked.partition(ENTITY)[0].split())
    kept = _nearest_that_fit(lengths, words_before_entity, room=pieces.max_tokens - len(ending) - 1)
    premise = [piece for word in kept for piece in of_words[word][: lengths[word]]]
    return Posed(
        ids=np.array([pieces.first, *premise, *ending], np.int32),
        words=[words[word] for word in kept],
        places=offsets_of(lengths[kept])[:-1] + 1,
    )


def tokens_of(questions: Sequence[Posed]) -> Ragged:
    lengths = np.array([len(question.ids) for question in questions])
    return Ragged(np.concatenate([question.ids for question in questions]), offsets_of(lengths))


def effect_in(question: Posed, first_logits: np.ndarray, last_logits: np.ndarray) -> str | None:
    """The likeliest run of words, given each token's logit for being its first and its last."""
    if not question.words:
        return None
    numbers = np.arange(len(question.words))
    lengths = numbers - numbers[:, None] + 1
    logits = first_logits[question.places, None] + last_logits[question.places]
    possible = np.where((lengths >= 1) & (lengths <= MOST_EFFECT_WORDS), logits, -np.inf)
    first, last = divmod(int(possible.argmax()), len(numbers))
    # "Will not lift people out of poverty" must not read as its opposite.
    denials = (word for word in range(max(0, first - _REACH_OF_DENIAL), first) if _denies(question.words, word))
    first = next(denials, first)
    return _tidied(" ".join(question.words[first : last + 1]))


def _denies(words: list[str], word: int) -> bool:
    return bool(_DENIAL.fullmatch(words[word])) and words[word + 1] != "only"


def _tidied(words: str) -> str | None:
    """Without the punctuation at its ends, or a bracket that it does not both open and close."""
    if words.count("(") > words.count(")"):
        words = words.rpartition("(")[0] or words[1:]
    elif words.count(")") > words.count("("):
        words = words.partition(")")[0]
    return words.strip(_MARKS + " ") or None


def _nearest_that_fit(lengths: np.ndarray, centre: int, room: int) -> np.ndarray:
    nearest_first = np.argsort(np.abs(np.arange(len(lengths)) - centre), kind="stable")
    return np.sort(nearest_first[np.cumsum(lengths[nearest_first]) <= room])


def _capitalised(name: str) -> str:
    return name[:1].upper() + name[1:]
