"""The ways of writing a date. Where two overlap the earlier is taken, and then the longer."""

import re
from collections.abc import Callable
from typing import NamedTuple

from . import resolvers
from .resolvers import Sense, Written
from .spans import COUNTS, ORDINALS, SEASONS, WEEKDAYS

_MONTH = f"(?P<month>{resolvers.MONTH})"
_DAY = rf"(?P<day>{resolvers.DAY})(?:st|nd|rd|th)?\b"
_DAYS = rf"{_DAY}(?:(?: ?[-–] ?| to )(?P<last_day>{resolvers.DAY})(?:st|nd|rd|th)?\b)?"
_WEEKDAY = f"(?P<weekday>{'|'.join(WEEKDAYS)})"
_YEAR = r"(?P<year>(?:1[89]|2[01])\d\d)"
_OF_YEAR = rf"(?:,? (?:of )?(?:{_YEAR}|(?P<which_year>next|this|last) year)\b)"
_WHICH = "(?:(?P<which>next|this(?: coming)?|last) )"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(COUNTS)})"
_UNITS = "(?P<unit>day|week|fortnight|month|year|decade)s?"
_UNIT = "(?P<unit>week|month|year)"
_NTH = f"(?P<nth>{'|'.join(ORDINALS)})"
_HOLIDAY = "|".join(resolvers.HOLIDAYS).replace("'", "['’]")


class Kind(NamedTuple):
    """`sieve` is for Polars, which finds the sentences that are worth the pattern's time."""

    pattern: re.Pattern
    sieve: str
    resolve: Callable[[Written], Sense | None]


def _kind(pattern: str, resolve: Callable[[Written], Sense | None]) -> Kind:
    # Ignoring case would otherwise let in look-alikes such as ı and ſ.
    whole_words = re.compile(rf"(?<![\w$£€#.,/])(?<!\d-){pattern}(?:(?<=\.)|(?!\w))", re.IGNORECASE | re.ASCII)
    return Kind(whole_words, "(?i)" + pattern.replace(r"\b", "").replace(r"\d", "[0-9]"), resolve)


KINDS = [
    _kind(r"(?:1[89]|2[01])\d\d-\d\d-\d\d", resolvers.iso_day),
    _kind(rf"{_WHICH}?(?:{_WEEKDAY},? )?{_MONTH}(?: {_DAYS})?{_OF_YEAR}?", resolvers.in_month),
    _kind(rf"{_WHICH}?(?:{_WEEKDAY},? )?(?:the )?{_DAYS} (?:of )?{_MONTH}{_OF_YEAR}?", resolvers.in_month),
    _kind(rf"(?P<nth>{'|'.join(ORDINALS)}|last) {_WEEKDAY} (?:in|of) {_MONTH}{_OF_YEAR}?", resolvers.nth_weekday),
    _kind(rf"{_WHICH}?{_WEEKDAY}", resolvers.on_weekday),
    _kind(rf"{_WEEKDAY},? (?:of )?next week", resolvers.weekday_of_next_week),
    _kind(rf"next week,? on {_WEEKDAY}", resolvers.weekday_of_next_week),
    _kind(
        rf"{_COUNT} (?P<unit>week|fortnight)s? (?:on|from) (?:{_WEEKDAY}|(?P<near>today|tomorrow))",
        resolvers.weeks_from_a_day,
    ),
    _kind("(?P<after>the day after )?tomorrow", resolvers.tomorrow),
    _kind("(?P<which>next) (?P<unit>week|month|quarter|year)", resolvers.next_unit),
    _kind(f"(?:the )?{_UNIT} after next", resolvers.unit_after_next),
    _kind(f"{_WHICH}weekend", resolvers.weekend),
    _kind(rf"{_WHICH}?(?P<season>{'|'.join(SEASONS)}){_OF_YEAR}?", resolvers.in_season),
    _kind(rf"{_NTH}[ -](?P<part>quarter|half){_OF_YEAR}?", resolvers.part_of_year),
    _kind(rf"{_YEAR} {_NTH}[ -](?P<part>quarter|half)", resolvers.part_of_year),
    _kind(rf"(?P<part>[QH])(?P<nth>[1-4]){_OF_YEAR}", resolvers.part_of_year),
    _kind(f"the end of (?:the|this) {_UNIT}", resolvers.end_of_unit),
    _kind("(?P<unit>month|year)(?:['’]s)?[ -]end", resolvers.end_of_unit),
    _kind(f"later this {_UNIT}", resolvers.rest_of_unit),
    _kind(f"(?:in|within) the (?:next|coming) {_COUNT} {_UNITS}", resolvers.within_units),
    _kind(f"in (?:about |just )?{_COUNT} {_UNITS}", resolvers.in_units),
    _kind(f"{_COUNT} {_UNITS} from (?:now|today)", resolvers.units_from_now),
    _kind(f"(?P<name>{_HOLIDAY}){_OF_YEAR}?", resolvers.holiday),
    _kind(r"(?P<year>2[01]\d0)s", resolvers.decade),
    _kind(_YEAR, resolvers.bare_year),
]
