"""The one error that users are meant to read."""

import difflib
from collections.abc import Iterable


class SakiyomiError(Exception):
    """Bad input or a missing prerequisite. The message says what is wrong, where, and what to do."""


def unknown(what: str, name: str, known: Iterable[str]) -> SakiyomiError:
    """The error for a misspelt name, with the nearest real one."""
    choices = sorted(known)
    nearest = difflib.get_close_matches(name, choices, n=1, cutoff=0.5 if len(choices) > 1 else 0)
    advice = f"Did you mean {nearest[0]}?" if nearest else f"Choose from: {', '.join(choices)}."
    return SakiyomiError(f"unknown {what} {name!r}. {advice}")
