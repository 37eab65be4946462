"""Whether the word by which a sentence names its entity could well mean something else."""

from ..bert.pieces import ENTITY
from ..text.forms import forms_of_thing, number_forms
from ..text.phrases import QUALIFIER, common_words

DOUBTED = 0.7


def mention_in(sentence: str, masked: str) -> str:
    """The words that the first mask hides."""
    before, between, *_ = masked.split(ENTITY)
    rest = sentence[len(before) :]
    return rest[: rest.find(between, 1)] if between else rest


def trust_in(entity: str, mention: str, is_on_topic: bool, is_kindred: bool) -> float:
    """A rare word or a phrase is trusted anywhere, and an everyday one on a page about the entity or linked to it."""
    word, title = mention.lower(), QUALIFIER.sub("", entity).lower()
    if is_on_topic or word not in common_words():
        return 1.0
    if is_kindred and word in {title, *number_forms(title)}:
        return 1.0
    # Here "boiling" may be no Boil, and "nuclear" is no name of Nuclear weapon, whatever links say.
    return DOUBTED if word in {title, *forms_of_thing(title)} else 0.0
