"""The phrases that could be names, with what their capitals and neighbours say of them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..ragged import offsets_of, spans
from ..text.buffers import int_fields
from ..text.casing import Casing
from ..text.tokens import DOT, STOP, Tokens
from .gazetteer import Gazetteer
from .names import NO_ACTOR, PART, WORD, accents_of
from .ordinary import Ordinary

# `doubtful`: here it may well be no name. `joined`: an unknown name runs into it, as in Pep Guardiola.
# `extended`: it runs into one, as in Miami Dolphins. `initial`: the capital of a word that runs into it, or 0.
MATCH = int_fields("start", "stop", "phrase", "doubtful", "joined", "extended", "accents", "initial")


class Candidates(NamedTuple):
    """Text n has those from `edges[n]` to the next edge, by start and then longest first."""

    found: np.ndarray
    edges: np.ndarray


def possible_matches(tokens: Tokens, gazetteer: Gazetteer, ordinary: Ordinary | None, days: np.ndarray) -> Candidates:
    """`days` are the texts'."""
    spelt, after, spellings = tokens.spelt.values, tokens.after, tokens.words.spellings
    casing = Casing.of(tokens, gazetteer.common)
    capital, unusual = casing.capital, casing.unusual

    found = gazetteer.phrases.find(tokens)
    known, days = gazetteer.names.phrases[found["phrase"]], days[tokens.rows_of(found["start"])]
    is_established = known["established"] <= days
    doubts = ordinary.about(found["phrase"], days) if ordinary else known["doubts"]
    doubts = np.where(is_established, doubts & WORD, doubts)
    single = found["stop"] - found["start"] == 1
    possible = (doubts & WORD == 0) | capital[spelt[found["stop"] - 1]]
    unsure = np.flatnonzero(~possible & ~single)
    possible[unsure] = casing.is_caseless(tokens.rows_of(found["start"][unsure]))
    found, doubts, single, is_established = (it[possible] for it in (found, doubts, single, is_established))

    # Every text ends in a LINE, so the word before the first is harmless.
    start, stop = found["start"], found["stop"]
    previous, following = spelt[start - 1], spelt.take(stop, mode="clip")
    opens = after[start - 1] > DOT
    follows = ~opens & capital[previous]
    precedes = (after[stop - 1] <= DOT) & capital[following]
    is_word = single & (doubts & WORD > 0)
    needs_capitals = is_word | (doubts & PART > 0)
    in_title_case = np.zeros(len(found), bool)
    matters = needs_capitals | (single & precedes)
    in_title_case[matters] = casing.is_in_title_case(start[matters])
    # As in Breaches of Fiduciary Duty.
    may_be_a_modifier = single & ~is_established & in_title_case & ~opens & precedes & ~casing.is_small[following]

    matches = np.empty(len(found), MATCH)
    matches[list(found.dtype.names)] = found
    matches["doubtful"] = (
        (needs_capitals & (follows | precedes | in_title_case))
        | (is_word & (after[start - 1] >= STOP))
        | (is_word & (doubts & PART > 0))
        | (doubts & NO_ACTOR > 0)
        | may_be_a_modifier
    )
    matches["joined"] = follows & unusual[previous]
    # In title case, the capital after a sentence's first word is most often its verb's.
    matches["extended"] = precedes & unusual[following] & ~(opens & in_title_case)
    matches["initial"] = 0
    matches["initial"][follows] = _first_letters(spellings, previous[follows])
    matches["accents"] = _accents(found, spelt, spellings)
    return Candidates(matches, np.searchsorted(start, tokens.spelt.offsets))


def _first_letters(spellings: pa.Array, words: np.ndarray) -> np.ndarray:
    distinct, places = np.unique(words, return_inverse=True)
    return np.array([ord(word[0]) for word in spellings.take(distinct).to_pylist()], np.int64)[places]


def _accents(found: np.ndarray, spelt: np.ndarray, spellings: pa.Array) -> np.ndarray:
    lengths = found["stop"] - found["start"]
    distinct, places = np.unique(spelt[spans(found["start"], lengths)], return_inverse=True)
    each = np.array(accents_of(spellings.take(distinct).to_pylist()), np.int64)[places]
    return np.bitwise_or.reduceat(each, offsets_of(lengths)[:-1])
