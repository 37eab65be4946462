"""The days that a month, a week or a quarter covers, and the English words for them."""

from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
MONTHS, WEEKDAYS = _MONTHS.split(), _WEEKDAYS.split()
ORDINALS = ["first", "second", "third", "fourth"]
# The month in which each starts, in the north.
SEASONS = {"spring": 3, "summer": 6, "fall": 9, "autumn": 9, "winter": 12}
COUNTS = {word: number for number, word in enumerate(_NUMBERS.split(), 1)}
COUNTS |= {"a": 1, "an": 1, "fifteen": 15, "eighteen": 18, "twenty": 20, "thirty": 30}


class Span(NamedTuple):
    start: date
    end: date


def one_day(day: date) -> Span:
    return Span(day, day)


def months_from(year: int, month: int, count: int = 1) -> Span:
    start = date(year, month, 1)
    return Span(start, start + relativedelta(months=count, days=-1))


def step(count: int, unit: str) -> relativedelta:
    days = {"day": 1, "week": 7, "fortnight": 14}
    months = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
    return relativedelta(days=count * days.get(unit, 0), months=count * months.get(unit, 0))


def later(today: date, count: int, unit: str) -> Span:
    """The whole day, week, month, quarter or year that lies `count` of them ahead."""
    day = today + step(count, unit)
    if unit == "day":
        return one_day(day)
    if unit in ("week", "fortnight"):
        monday = day - timedelta(day.weekday())
        return Span(monday, monday + timedelta(6))
    length = {"month": 1, "quarter": 3}.get(unit, 12)
    return months_from(day.year, day.month - (day.month - 1) % length, length)


def month_number(written: str) -> int:
    return next(number for number, name in enumerate(MONTHS, 1) if name.startswith(written[:3].title()))


def weekday_number(written: str) -> int:
    return WEEKDAYS.index(written.title())


def count_of(written: str) -> int:
    return COUNTS.get(written) or int(written)
