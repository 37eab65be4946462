"""The year by which a text tells one edition of an event from another."""

import numpy as np
import polars as pl

from ..text.tokens import DOT, Tokens

_WORDS_BEFORE = 4
# No name runs across one of these.
_JOINTS = ("the", "a", "an", "and", "of", "in", "at", "to", "for", "on", "with", "by", "from", "after", "is", "will")


def years_beside(tokens: Tokens, found: np.ndarray) -> np.ndarray:
    """For each phrase that was FOUND, as in "2018 G20 summit", "Euro 2016" or "summit in 2018"; and else 0."""
    spelt, is_joined = tokens.spelt.values, tokens.after <= DOT
    years = tokens.folded.str.extract(r"^((?:19|2[01])[0-9][0-9])$").cast(pl.Int64).fill_null(0).to_numpy()
    is_joint, is_in = tokens.folded.is_in(_JOINTS).to_numpy(), (tokens.folded == "in").to_numpy()

    # Every text ends in a LINE, so places that wrap around are harmless.
    def word(places: np.ndarray) -> np.ndarray:
        return spelt.take(places, mode="wrap")

    stop = found["stop"] + (is_in[word(found["stop"])] & is_joined[found["stop"] - 1])
    year, is_open = years[word(stop)] * is_joined[stop - 1], np.ones(len(found), bool)
    for step in range(1, _WORDS_BEFORE + 1):
        place = found["start"] - step
        is_open &= is_joined.take(place, mode="wrap") & ~is_joint[word(place)]
        year = np.where(is_open & (year == 0), years[word(place)], year)
    return year
