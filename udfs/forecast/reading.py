"""A claim as the reader sees it."""

import polars as pl
import pyarrow as pa

from ..bert.pieces import ENTITY

# An encoder parses a sentence better when a role looks like the name that it stands for. Its vector is the object's.
_STAND_INS = {"SUBJECT": "Quinn", "OBJECT": ENTITY, "PEER": "Jones", "RIVAL": "Leeds"}
_ADDRESS = r"\S*(?:https?://|www\.|\w\.\w+/)\S*"
_MONTHS = "January February March April May June July August September October November December"


def for_reader(contexts: pa.Array, months: pa.Array) -> pa.Array:
    """The month comes first: "in the summer" means this window in June, and a later one in January."""
    text = pl.Series(contexts).str.replace_all(_ADDRESS, "").str.replace_all(r"[.\s]*\n\s*", ". ")
    month = pl.Series(_MONTHS.split()).gather(pl.Series(months) - 1)
    return (month + ": " + text.str.replace_many(_STAND_INS)).to_arrow().cast(pa.string())
