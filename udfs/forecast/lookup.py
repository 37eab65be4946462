"""Finds the name that a user means."""

from collections.abc import Sequence

from ...conf.errors import SakiyomiError
from ..text.spellings import name_key
from ..text.words import phrase_words

_MOST_LISTED = 10


def name_meant(asked: str, aliases: Sequence[tuple[str, str | None]], what: str) -> str:
    """From each name with an alias: the one spelt so, else the one called so, else the one that holds those words."""
    spellings = [(name, spelling) for name, alias in aliases for spelling in (name, alias or name)]
    wanted, *words = phrase_words([asked, *(spelling for _, spelling in spellings)])
    worded = [(name, its) for (name, _), its in zip(spellings, words, strict=True)]
    found = sorted(
        {name for name, _ in aliases if name_key(name) == name_key(asked)}
        or {name for name, its in worded if its == wanted}
        or {name for name, its in worded if wanted and set(wanted) <= set(its)}
    )
    if not found:
        raise SakiyomiError(f"no {what} is called {asked!r}.")
    if len(found) > 1:
        raise SakiyomiError(f"{asked!r} could be {len(found)} names. Choose one: {'; '.join(found[:_MOST_LISTED])}.")
    return found[0]
