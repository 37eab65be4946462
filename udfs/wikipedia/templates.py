"""Replaces each template by the words that it prints, if it prints any."""

import re

import numpy as np
import polars as pl
import pyarrow as pa

from .buffer import Spans, Texts
from .wording import FAMILY, RENDERERS, SILENT, wording

_TOKENS = re.compile(r"(\{\{|\}\}|\[\[|\]\]|\|)")
_NAMED = re.compile(r"\s*([\w -]{1,30})=")
_LONGEST_UNKNOWN = 120
_DEEPEST = 8
_KNOWN = list(RENDERERS)
_ENDS_A_WORD = np.array([chr(byte).isalnum() or byte > 127 or chr(byte) in ",]'" for byte in range(256)])


def with_templates_worded(texts: Texts) -> Texts:
    spans = texts.balanced(texts.doubled("{"), texts.doubled("}", from_end=True))
    spans = Spans(spans.starts, spans.stops + 2)
    spans = spans.where(spans.outermost())
    sources = pl.Series(texts.slices(spans))
    names = sources.str.head(42).str.extract(r"[^{\s][^|}:]*", 0).str.strip_chars().str.to_lowercase().fill_null("")
    names = names.str.replace_all("_", " ", literal=True)
    data, starts = texts.data, spans.starts
    follows_word = (data[starts - 1] == ord(" ")) & _ENDS_A_WORD[data[starts - 2]]
    starts_clause = np.isin(data[starts - 1], list(b" \n(")) & (data[spans.stops] == ord(" "))
    starts_clause &= (data[spans.stops + 1] >= ord("a")) & (data[spans.stops + 1] <= ord("z"))
    gap = (follows_word | starts_clause) & (spans.stops - starts < _LONGEST_UNKNOWN)
    speaks = (names.is_in(_KNOWN) | names.str.contains(FAMILY)).to_numpy() | gap & ~names.str.contains(
        SILENT
    ).to_numpy()
    spoken = np.flatnonzero(speaks)
    words = ["", *map(_worded, sources.gather(spoken).to_list())]
    choice = np.zeros(len(starts), np.int64)
    choice[spoken] = np.arange(1, len(words))
    return texts.spliced(spans, pa.array(words).take(choice))


def _worded(source: str) -> str:
    if "{{" not in source[2:] and "[[" not in source:
        return _called(source[2:-2].split("|"), True)
    # For each open template: its arguments so far, each a list of pieces; and how many links are open in it.
    stack: list[list[list[str]]] = [[[]]]
    links = [0]
    for token in _TOKENS.split(source):
        if token == "{{":
            if len(stack) > _DEEPEST:
                return ""
            stack.append([[]])
            links.append(0)
        elif token == "}}" and len(stack) > 1:
            links.pop()
            arguments = ["".join(pieces) for pieces in stack.pop()]
            stack[-1][-1].append(_called(arguments, len(stack) == 1))
        elif token == "|" and links[-1] <= 0:
            stack[-1].append([])
        else:
            links[-1] += (token == "[[") - (token == "]]")
            stack[-1][-1].append(token)
    return "".join(stack[0][0])


def _called(arguments: list[str], fills_a_gap: bool) -> str:
    name, colon, first = arguments[0].partition(":")
    given, named = [first.strip()] if colon else [], {}
    for argument in arguments[1:]:
        key = _NAMED.match(argument) if "=" in argument else None
        if key and not key[1].strip().isdecimal():
            named[key[1].strip()] = argument[key.end() :].strip()
        else:
            given.append(argument[key.end() if key else 0 :].strip())
    return wording(name.strip(), given, named, fills_a_gap)
