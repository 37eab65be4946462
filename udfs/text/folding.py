"""The form in which words are compared."""

import polars as pl

# Letters that Unicode does not write as a base and an accent.
PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ß": "ss", "æ": "ae", "œ": "oe", "ı": "i", "þ": "th", "ħ": "h"}
_UNSEEN = r"\p{Cf}\ufe00-\ufe0f"


def folded(words: pl.Series, keep_accents: bool = False) -> pl.Series:
    """In lower case, and without accents or invisible characters."""
    unusual = (words.str.len_bytes() != words.str.len_chars()).arg_true()
    dropped = _UNSEEN if keep_accents else rf"{_UNSEEN}\u0300-\u036f"
    bare = words.gather(unusual).str.normalize("NFKD").str.to_lowercase().str.replace_all(f"[{dropped}]", "")
    bare = bare if keep_accents else bare.str.replace_many(PLAIN_LETTERS)
    return words.str.to_lowercase().scatter(unusual, bare.str.normalize("NFC"))
