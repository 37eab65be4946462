"""The calendars by which people schedule. A rhythm keeps the same distance from each tick of one clock.

Days count from 1970.
"""

from collections.abc import Callable
from datetime import date, timedelta
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from convertdate import hebrew, islamic
from dateutil.easter import easter
from lunar_python import Lunar, Solar

from .dates.spans import MONTHS, ORDINALS, WEEKDAYS

YEAR, _ISLAMIC_YEAR = 365.2425, 354.367
EPOCH = date(1970, 1, 1)
# How many scheduled events keep to each, as a share. Few go by the moon, and most come every year.
_SHARES_BY_YEARS = {1: 0.6, 2: 0.08, 3: 0.01, 4: 0.15, 5: 0.05, 6: 0.02, 10: 0.002}
_EASTER, _ISLAMIC, _HEBREW, _CHINESE = 0.02, 0.03, 0.01, 0.005
_ISLAMIC_MONTHS = (
    "Muharram,Safar,Rabi I,Rabi II,Jumada I,Jumada II,Rajab,Shaban,Ramadan,Shawwal,Dhu al-Qadah,Dhu al-Hijjah"
)
_HEBREW_MONTHS = "Nisan Iyar Sivan Tammuz Av Elul Tishrei Heshvan Kislev Tevet Shevat Adar Adar"
# The years for which every library has an answer.
_FIRST_YEAR, _LAST_YEAR = 700, 9000


class Clock(NamedTuple):
    """`ticks` start before the archive, and end well after it. `rule` puts a day of the rhythm into words."""

    period: float
    ticks: np.ndarray
    share: float
    rule: Callable[[date], str] | None = None

    @property
    def years(self) -> int:
        """Between ticks, if they keep to the seasons; else 0."""
        years = round(self.period / YEAR)
        return years if years and abs(self.period - years * YEAR) < 1e-6 else 0


def day_number(day: date) -> int:
    return (day - EPOCH).days


def date_of(day: float) -> date:
    return EPOCH + timedelta(round(day))


def steady(period: float, first: int, last: int, share: float) -> Clock:
    """It ticks on the day after the last."""
    cycles = np.arange(-((last - first) // period) - 1, 4)
    return Clock(period, np.rint(last + 1 + cycles * period).astype(np.int64), share)


def calendar_clocks(first: int, last: int) -> list[Clock]:
    """Whole years, and the calendars that follow the moon."""
    span = last - first
    whole = [steady(it * YEAR, first, last, share) for it, share in _SHARES_BY_YEARS.items() if it * YEAR < span]
    return whole + _lunar_clocks(*_years_around(first, last)) * (span > 2 * YEAR)


def _years_around(first: int, last: int) -> tuple[int, int]:
    return max(date_of(first).year - 2, _FIRST_YEAR), min(date_of(last).year + 5, _LAST_YEAR)


def _yearly(day_in: Callable[[int], date], years: range, days_before: int = 0) -> np.ndarray:
    return np.array([day_number(day_in(year)) - days_before for year in years], np.int64)


@cache
def _lunar_clocks(first_year: int, last_year: int) -> list[Clock]:
    """A cycle starts where its calendar puts a leap month, or far from any day that would be scheduled by it."""
    years = range(first_year, last_year)
    hijri = range(*(islamic.from_gregorian(year, 1, 1)[0] for year in (first_year, last_year)))
    return [
        Clock(YEAR, _yearly(easter, years, 150), _EASTER, _from_easter),
        Clock(_ISLAMIC_YEAR, _yearly(lambda it: date(*islamic.to_gregorian(it, 3, 1)), hijri), _ISLAMIC, _in_islamic),
        Clock(YEAR, _yearly(_passover, years, 45), _HEBREW, _in_hebrew),
        # A leap month can come anywhere, so the new year does not fix the autumn.
        *(Clock(YEAR, _yearly(partial(_chinese_month, it), years, 180), _CHINESE, _in_chinese) for it in (1, 8)),
    ]


def _passover(year: int) -> date:
    return date(*hebrew.to_gregorian(year + 3760, hebrew.NISAN, 15))


@cache
def _chinese_month(month: int, year: int) -> date:
    first = Lunar.fromYmd(year, month, 1).getSolar()
    return date(first.getYear(), first.getMonth(), first.getDay())


def _from_easter(day: date) -> str:
    after = min(((day - easter(day.year + step)).days for step in (0, 1)), key=abs)
    distance = f"{abs(after)} day{'s' * (abs(after) > 1)} {'after' if after > 0 else 'before'} Easter"
    return distance if after else "on Easter Sunday"


def _in_islamic(day: date) -> str:
    _, month, number = islamic.from_gregorian(day.year, day.month, day.day)
    return f"on {number} {_ISLAMIC_MONTHS.split(',')[month - 1]} in the Islamic calendar"


def _in_hebrew(day: date) -> str:
    _, month, number = hebrew.from_gregorian(day.year, day.month, day.day)
    return f"on {number} {_HEBREW_MONTHS.split()[month - 1]} in the Hebrew calendar"


def _in_chinese(day: date) -> str:
    lunar = Solar.fromYmd(day.year, day.month, day.day).getLunar()
    return f"on day {lunar.getDay()} of month {abs(lunar.getMonth())} in the Chinese calendar"


def days_by_rule(usual: date, years: list[int]) -> dict[str, np.ndarray]:
    """The fixed dates and the weekdays near a day of the year: each rule in words, with its day in each year."""
    rules = {}
    for shift in range(-9, 6):
        # In a year with no leap day.
        start = date(2001, usual.month, min(usual.day, 28 if usual.month == 2 else 31)) + timedelta(shift)
        firsts = np.array([day_number(start.replace(year=year + start.year - 2001)) for year in years])
        rules[f"on {start.day} {MONTHS[start.month - 1]}"] = firsts
        for weekday in range(7):
            rules[_weekday_rule(weekday, start)] = firsts + (weekday - EPOCH.weekday() - firsts) % 7
    return rules


def _weekday_rule(weekday: int, earliest: date) -> str:
    """The words for the first such weekday on or after a date."""
    start, month = earliest, MONTHS[earliest.month - 1]
    while not (nth := _nth_from(start)):
        start -= timedelta(1)
    anchor = f"the {nth} {WEEKDAYS[(weekday - (earliest - start).days) % 7]} of {month}"
    return f"on {anchor}" if start == earliest else f"on the {WEEKDAYS[weekday]} after {anchor}"


def _nth_from(start: date) -> str | None:
    """Which of its month's weeks starts on that day."""
    if start.day in (1, 8, 15, 22):
        return ORDINALS[start.day // 7]
    return "last" if (start + timedelta(7)).day == 1 else None
