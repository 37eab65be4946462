"""The rule for word forms, from Simplemma's English dictionary. It takes folded words.

Queries and names are given their forms, so that texts need no lemmatiser.
"""

import re
from functools import lru_cache

import simplemma

# Each would be taken for a form of another word, which is seldom what is meant.
_OWN_WORDS = "aids arms times mars media is as us its his hers ours yours theirs has was does yes"
_OWN_WORDS += " mrs las los les des ups news means gas lens bias"
_NOT_PLURALS = frozenset(_OWN_WORDS.split())
_REGULAR_PLURAL = re.compile(r"(..+(?:s|x|ch|sh|o))es|(.+[^su\d])s")
# How a plural can end, for each ending of its singular. The dictionary says which of these are real.
_ENDINGS = [
    *(("", "s"), ("", "es"), ("y", "ies"), ("f", "ves"), ("fe", "ves"), ("is", "es"), ("z", "zzes")),
    *(("man", "men"), ("child", "children"), ("oot", "eet"), ("ooth", "eeth"), ("oose", "eese"), ("ouse", "ice")),
    *(("us", "i"), ("um", "a"), ("a", "ae")),
]


def lemma(word: str) -> str:
    """The dictionary's headword: boost for boosts, boosted and boosting."""
    return simplemma.lemmatize(word, "en")


def _plurals(word: str) -> set[str]:
    return {word.removesuffix(one) + many for one, many in _ENDINGS if word.endswith(one)}


@lru_cache(maxsize=100_000)
def singular(word: str) -> str:
    """A verb's -s counts as a plural's."""
    if not word or word in _NOT_PLURALS:
        return word
    headword = lemma(word).lower()
    if word in _plurals(headword):
        return singular(headword)
    # It lacks new words and names, and lists some plurals, such as sales and Germans, only as words of their own.
    if word.endswith("ies") and simplemma.is_known(stem := word.removesuffix("ies") + "y", "en"):
        return stem
    regular = _REGULAR_PLURAL.fullmatch(word)
    return regular[1] or regular[2] if regular else word


def number_forms(word: str) -> set[str]:
    """The words that share its singular."""
    one = singular(word)
    return {form for form in (word, one, *_plurals(one), *_plurals(one + "s")) if singular(form) == one}


def forms_of_thing(word: str) -> set[str]:
    """Also the words that say the same as a doing: flooding for flood, and gamblers for gambling."""
    if len(word) < 3 or not word.isalpha():
        return {word}
    if word.endswith("ing") and len(word) > 6:
        return number_forms(word) | {word.removesuffix("ing") + "ers"}
    # Not where the spelling changes, as the sense then often does: firing is no fire.
    doing = word + "ing"
    is_its_doing = len(word) > 3 and simplemma.is_known(doing, "en") and lemma(doing) in (word, doing)
    return number_forms(word) | ({doing} if is_its_doing else set())
