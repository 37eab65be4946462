"""What capital letters show, and where they show nothing."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from ..ragged import offsets_of, spans
from .tokens import LINE, Tokens

# A line that starts in title case goes on so, and a paragraph need not be read to its end.
_WORDS_OF_A_HEADLINE = 20
_LINKING_WORDS = ("with", "from", "over", "after", "into", "amid", "corp", "corporation", "group")


@dataclass(frozen=True)
class Casing:
    """The arrays have an entry for each spelling. `unusual` ones are not common words; small ones link others."""

    tokens: Tokens
    capital: np.ndarray
    is_lower: np.ndarray
    unusual: np.ndarray
    is_small: np.ndarray

    @classmethod
    def of(cls, tokens: Tokens, common: pa.Array) -> "Casing":
        spellings = pl.Series(tokens.words.spellings)
        return cls(
            tokens,
            capital=spellings.str.contains(r"^\p{Lu}").to_numpy(),
            is_lower=spellings.str.contains(r"^\p{Ll}+$").to_numpy(),
            unusual=~pc.is_in(tokens.folded.to_arrow(), common).to_numpy(zero_copy_only=False),
            is_small=((spellings.str.len_chars() < 4) | tokens.folded.is_in(_LINKING_WORDS)).to_numpy(),
        )

    def is_in_title_case(self, places: np.ndarray) -> np.ndarray:
        """Whether each word's line has no long word in lower case, and a common one with a needless capital."""
        if not len(places):
            return np.zeros(0, bool)
        stops = np.flatnonzero(self.tokens.after == LINE) + 1
        lines, line_of = np.unique(np.searchsorted(stops, places, "right"), return_inverse=True)
        starts = np.append(0, stops)[lines]
        lengths = np.minimum(stops[lines] - starts, _WORDS_OF_A_HEADLINE)
        words, firsts = self.tokens.spelt.values[spans(starts, lengths)], offsets_of(lengths)[:-1]
        is_long = (pl.Series(self.tokens.words.spellings).str.len_chars() > 4).to_numpy()
        is_plain, is_raised = (self.is_lower & is_long)[words], (self.capital & ~self.unusual)[words]
        is_raised[firsts] = False
        return (np.logical_or.reduceat(is_raised, firsts) & ~np.logical_or.reduceat(is_plain, firsts))[line_of]

    def is_caseless(self, rows: np.ndarray) -> np.ndarray:
        """Whether each of these texts has no capital at all."""
        distinct, places = np.unique(rows, return_inverse=True)
        texts = self.tokens.spelt.take(distinct)
        return ~np.logical_or.reduceat(self.capital[texts.values], texts.offsets[:-1])[places]
