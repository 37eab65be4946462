"""Removes what is not prose: comments, references, galleries, code and tables."""

import re
from html.entities import html5

import numpy as np
import pyarrow as pa

from .buffer import Spans, Texts, joined, next_of

_HIDDEN = [
    "ref",
    "references",
    "gallery",
    "table",
    "timeline",
    "imagemap",
    "score",
    "graph",
    "mapframe",
    "hiero",
    "syntaxhighlight",
    "source",
    "pre",
    "templatedata",
    "includeonly",
    "inputbox",
    "categorytree",
    "indicator",
    "style",
    "script",
]
_LITERAL = ["nowiki"]
_FORMULAS = ["math", "chem", "ce"]
_AS_ENTITIES = {ord(character): f"&#{ord(character)};" for character in "{}[]|<>'=*#:;!_"}
_LONGEST_FORMULA = 60
_TEX_STYLE = re.compile(r"\\(?:math[a-z]+|text[a-z]*|operatorname|scriptstyle|displaystyle|left|right|[,;!: ])|[{}]")
_TEX_SYMBOL = re.compile(r"\\([A-Za-z]+)")


def without_comments(texts: Texts) -> Texts:
    starts = texts.followed_by(texts.find("<"), "<!--")
    ends = texts.followed_by(texts.find(">") - 2, "-->") + 3
    # As in MediaWiki, a comment that never closes hides the rest of its page.
    spans = Spans(starts, np.minimum(next_of(ends, starts + 7), texts.text_end(starts)))
    return texts.spliced(spans.where(spans.outermost()))


def without_elements(texts: Texts) -> Texts:
    """Drop hidden elements, and shield the contents of literal ones from the later steps."""
    tags, tag_ends = texts.find("<"), texts.find(">")
    closers = texts.followed_by(tags, "</")
    initials = texts.data[tags + 1] | 0x20
    names = [*_HIDDEN, *_LITERAL, *_FORMULAS]
    found = [_elements(texts, tags[initials == ord(name[0])], closers, tag_ends, name) for name in names]
    kinds = np.repeat(np.arange(len(names)), [len(spans.starts) for spans in found])
    spans = joined(*found)
    outer = spans.outermost()
    spans, kinds = spans.where(outer), kinds[outer]
    shown = np.flatnonzero(kinds >= len(_HIDDEN))
    if not len(shown):
        return texts.spliced(spans)
    contents = [whole.partition(">")[2].rpartition("<")[0] for whole in texts.slices(spans.where(shown)).to_pylist()]
    plain = [
        text if names[kind] in _LITERAL else _formula(text) for kind, text in zip(kinds[shown], contents, strict=True)
    ]
    choice = np.zeros(len(kinds), np.int64)
    choice[shown] = np.arange(1, len(shown) + 1)
    return texts.spliced(spans, pa.array(["", *(text.translate(_AS_ENTITIES) for text in plain)]).take(choice))


def without_tables(texts: Texts) -> Texts:
    closing = texts.find("}") - 1
    closes = closing[(texts.data[closing] == ord("|")) & (closing >= 0)]
    spans = texts.balanced(texts.followed_by(texts.find("{"), "{|"), closes)
    spans = Spans(spans.starts, spans.stops + 2)
    return texts.spliced(spans.where(spans.outermost()))


def _elements(texts: Texts, tags: np.ndarray, closers: np.ndarray, tag_ends: np.ndarray, name: str) -> Spans:
    def named(positions: np.ndarray, opening: str) -> np.ndarray:
        positions = texts.followed_by(positions, opening)
        return positions[np.isin(texts.data[positions + len(opening)], list(b" \t\n/>"))]

    opens = named(tags, f"<{name}")
    if not len(opens):
        return Spans(opens, opens)
    ends = next_of(tag_ends, opens)
    whole = ends < texts.text_end(opens)
    opens, ends = opens[whole], ends[whole]
    empty = texts.data[ends - 1] == ord("/")
    paired = texts.balanced(opens[~empty], named(closers, f"</{name}"))
    paired = Spans(paired.starts, np.minimum(next_of(tag_ends, paired.stops) + 1, texts.text_end(paired.starts)))
    return joined(Spans(opens[empty], ends[empty] + 1), paired)


def _formula(tex: str) -> str:
    """A short formula stands for a name or number in its sentence; a long one is not prose."""
    if len(tex) > _LONGEST_FORMULA or "frac" in tex or "\\begin" in tex:
        return ""
    symbols = _TEX_SYMBOL.sub(lambda command: html5.get(command[1] + ";", command[1]), _TEX_STYLE.sub("", tex))
    return " ".join(symbols.replace("\\", "").split())
