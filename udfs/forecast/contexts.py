"""The sentences about a claim's subject and object, with each name replaced by its role."""

from typing import NamedTuple

import numpy as np

from ..text.buffers import Strings, Texts, copy, push, put, read_only, top
from ..text.compiling import compiled
from ..text.tokens import STOP

ROLES = ("SUBJECT", "OBJECT", "PEER", "RIVAL")
_SUBJECT, _OBJECT, _PEER, _RIVAL, _UNNAMED_SUBJECT = range(5)
_SPELT = (*ROLES, "SUBJECT: ")
_ROLE_BYTES, _ROLE_EDGES = read_only("".join(_SPELT).encode()), np.cumsum([0, *map(len, _SPELT)])
_NEW_LINE = ord("\n")
# In bytes: how far a sentence is followed from a name, how long other sentences may make the context, and the most
# that is kept of what follows a sentence's last word.
_REACH, _ENOUGH, _LONGEST_ENDING = 240, 320, 16
# A role can be several times as long as the name that it replaces.
LONGEST_CONTEXT = 8 * (4 * _REACH + _ENOUGH)


class Article(NamedTuple):
    """It is text `row`. Its words run from `start` to `stop` in the batch's `spans` and `after`."""

    texts: Texts
    row: int
    spans: np.ndarray
    after: np.ndarray
    start: int
    stop: int
    mentions: np.ndarray


class _Words(NamedTuple):
    start: int
    stop: int


@compiled
def write_context(article: Article, subject: int, object_: int, out: Strings) -> None:
    """The sentences in which the two stand nearest; and, as room allows, the subject's first and those that follow."""
    mentions, end = article.mentions, top(out.edges)
    introduction = _first_mention(mentions, subject)
    if introduction < 0:
        end = _write_role(_UNNAMED_SUBJECT, out.data, end)
    earlier, later = _centres(mentions, subject, object_)
    first = second = _Words(article.start, article.start)
    if earlier >= 0:
        first = _sentence_around(article, mentions[earlier].start, mentions[earlier].stop)
        second = _sentence_around(article, mentions[later].start, mentions[later].stop)
    room = _ENOUGH - _size(article, first) - _size(article, _Words(max(first.stop, second.start), second.stop))
    part = first
    if introduction >= 0:
        opening = _sentence_around(article, mentions[introduction].start, mentions[introduction].stop)
        if opening.stop <= first.start and _size(article, opening) <= room:
            part, room = opening, room - _size(article, opening)
    while True:
        end = _write(article, part, subject, object_, out.data, end)
        at = part.stop
        if at < first.stop:
            part = first
        elif second.start <= at < second.stop:
            part = _Words(at, second.stop)
        elif at == article.stop:
            break
        else:
            part = _Words(at, _sentence_around(article, at, at + 1).stop)
            room -= _size(article, part) + 1
            if room < 0 or article.after[part.stop - 1] < STOP:
                if at >= second.stop:
                    break
                part, room = second, 0
    push(out.edges, end)


@compiled
def _size(article: Article, words: _Words) -> int:
    return _ending(article, words.stop) - article.spans[words.start].start if words.start < words.stop else 0


@compiled
def _ending(article: Article, stop: int) -> int:
    """The byte at which the marks and spaces before word `stop` end, unless there are very many."""
    last = article.spans[stop - 1].stop
    following = article.spans[stop].start if stop < article.stop else article.texts.stops[article.row]
    return following if following - last <= _LONGEST_ENDING else last


@compiled
def _sentence_around(article: Article, start: int, stop: int) -> _Words:
    spans, after = article.spans, article.after
    lowest, highest = spans[start].start - _REACH, spans[stop - 1].stop + _REACH
    while start > article.start and after[start - 1] < STOP and spans[start - 1].start >= lowest:
        start -= 1
    while stop < article.stop and after[stop - 1] < STOP and spans[stop].stop <= highest:
        stop += 1
    return _Words(start, stop)


@compiled
def _write(article: Article, words: _Words, subject: int, object_: int, out: np.ndarray, end: int) -> int:
    if words.stop <= words.start:
        return end
    data, spans = article.texts.data, article.spans
    at, stop = int(spans[words.start].start), int(_ending(article, words.stop))
    for mention in article.mentions:
        if mention.stop > words.start and mention.start < words.stop:
            end = copy(data, at, max(at, spans[mention.start].start), out, end)
            end = _write_role(_role(mention.name, mention.is_subject, subject, object_), out, end)
            at = spans[mention.stop - 1].stop
    end = copy(data, at, max(at, stop), out, end)
    lacks_its_ending = words.stop < article.stop and stop == spans[words.stop - 1].stop
    return put(out, end, _NEW_LINE) if lacks_its_ending else end


@compiled
def _write_role(role: int, out: np.ndarray, end: int) -> int:
    return copy(_ROLE_BYTES, _ROLE_EDGES[role], _ROLE_EDGES[role + 1], out, end)


@compiled
def _role(name: int, is_subject: int, subject: int, object_: int) -> int:
    if name == subject:
        return _SUBJECT
    if name == object_:
        return _OBJECT
    return _PEER if is_subject else _RIVAL


@compiled
def _first_mention(mentions: np.ndarray, name: int) -> int:
    for place in range(len(mentions)):
        if mentions[place].name == name:
            return place
    return -1


@compiled
def _centres(mentions: np.ndarray, subject: int, object_: int) -> tuple[int, int]:
    """The mention of each that lies nearest the other, in order; if only one is named, its first. -1 is none."""
    first = second = previous = -1
    least_gap = 1 << 60
    for place in range(len(mentions)):
        if mentions[place].name in (subject, object_):
            if previous < 0:
                first = second = place
            elif mentions[previous].name != mentions[place].name:
                gap = mentions[place].start - mentions[previous].stop
                if gap < least_gap:
                    first, second, least_gap = previous, place, gap
            previous = place
    return first, second


@compiled
def longest_mention(mentions: np.ndarray, name: int) -> tuple[int, int]:
    """Its start and stop; zeros if the name has none."""
    start = stop = 0
    for mention in mentions:
        if mention.name == name and mention.stop - mention.start > stop - start:
            start, stop = mention.start, mention.stop
    return start, stop
