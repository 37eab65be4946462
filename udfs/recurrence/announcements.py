"""Which of the dates in a query's sentences are the event's own. Days count from 1970."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from ..text.words import phrase_words
from .clocks import date_of, day_number
from .model import Matches, Mention

# All that may stand between an event's name and its date, but for a word or two more of the name.
_LINKS = """is are was were will would be been being to now has have had set scheduled slated planned expected due
called held take takes taking place run runs open opens begin begins start starts kick kicks off return returns resume
postponed delayed moved rescheduled fixed announced confirmed on in for until from the this next early late mid
which that s of at"""
# With one of these, the date is that of something else.
_BREAKS = """before after ahead since by and but as while when said says say if or not no ticket tickets deadline sale
qualifier qualifiers qualifying nominations nominees entries registration campaign debate than with despite"""
_LINKING, _BREAKING = frozenset(_LINKS.split()), frozenset(_BREAKS.split())
_MOST_OTHER_WORDS, _MOST_WORDS = 2, 9
_VAGUEST_DAYS = 31


class Announced(NamedTuple):
    """A span, and the mentions that agree with it, newest first."""

    start: int
    end: int
    mentions: list[Mention]

    @property
    def articles(self) -> int:
        return len({mention.article_id for mention in self.mentions})


def own_dates(matches: Matches) -> list[Mention]:
    """The days and months that are given as the event's."""
    precise = [it for it in matches.mentions if it.end - it.start < _VAGUEST_DAYS]
    if not precise:
        return []
    sides = [side for it in precise for side in it.sentence.partition(it.expression)[::2]]
    words, names = phrase_words(sides), matches.query.words
    return [
        it for it, before, after in zip(precise, words[::2], words[1::2], strict=True) if _is_own(before, after, names)
    ]


def _is_own(before: Sequence[str], after: Sequence[str], names: frozenset[str]) -> bool:
    """As in "the vote is set for DATE" and "the DATE general election"."""
    between = _until(before[::-1], names)
    if between is not None and not _BREAKING.intersection(between):
        return len(between) <= _MOST_WORDS and sum(word not in _LINKING for word in between) <= _MOST_OTHER_WORDS
    between = _until(after, names)
    return (
        between is not None
        and len(between) <= _MOST_OTHER_WORDS
        and not (_BREAKING | _LINKING - {"s"}).intersection(between)
    )


def _until(words: Sequence[str], names: frozenset[str]) -> Sequence[str] | None:
    return next((words[:place] for place, word in enumerate(words) if word in names), None)


def best_supported(mentions: Sequence[Mention]) -> Announced | None:
    """A day has the support of the month that holds it. Newer articles count for more, as dates get changed."""

    def agreeing(span: tuple[int, int]) -> Announced:
        found = [it for it in mentions if it.start <= span[0] and span[1] <= it.end]
        return Announced(*span, sorted(found, key=lambda it: (it.end - it.start, -it.day, it.article_id, it.sentence)))

    def support(announced: Announced) -> tuple[float, int, int]:
        weight = sum(0.5 ** ((newest - it.day) / 60) for it in announced.mentions)
        return round(weight, 6), announced.start - announced.end, -announced.start

    newest = max((it.day for it in mentions), default=0)
    return max(map(agreeing, {(it.start, it.end) for it in mentions}), key=support, default=None)


def named_years(matches: Matches) -> Counter[int]:
    """How many articles name each edition of about the as-of date, as in "the 2018 summit"."""
    year = date_of(matches.as_of).year
    return Counter(it for it in matches.samples["edition"].drop_nulls() if abs(it - year) <= 12)


def edition(matches: Matches, year: int) -> Announced:
    named = matches.samples.filter(pl.col("edition") == year).sort("day", "article_id", descending=True)
    first = date_of(matches.as_of).replace(year, 1, 1)
    start, end = day_number(first), day_number(first.replace(month=12, day=31))
    rows = named.select("day", "article_id", "passage").iter_rows()
    return Announced(
        start, end, [Mention(day, article, passage, str(year), start, end) for day, article, passage in rows]
    )
