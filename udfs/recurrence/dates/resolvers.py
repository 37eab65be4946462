"""What each kind of written date would mean if it looked ahead. A resolver returns None for what is no such date."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.easter import easter
from dateutil.relativedelta import TH, relativedelta, weekday

from .spans import (
    MONTHS,
    ORDINALS,
    SEASONS,
    Span,
    count_of,
    later,
    month_number,
    months_from,
    one_day,
    step,
    weekday_number,
)

MONTH = "(?:" + "|".join(MONTHS) + r")\b|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b\.?"
DAY = r"[12]\d|3[01]|0?[1-9]"
HOLIDAYS = {
    "christmas eve": lambda year: date(year, 12, 24),
    "christmas day": lambda year: date(year, 12, 25),
    "christmas": lambda year: date(year, 12, 25),
    "boxing day": lambda year: date(year, 12, 26),
    "new year's eve": lambda year: date(year, 12, 31),
    "new year's day": lambda year: date(year, 1, 1),
    "halloween": lambda year: date(year, 10, 31),
    "thanksgiving": lambda year: date(year, 11, 1) + relativedelta(weekday=TH(4)),
    "easter": easter,
}
_REACH = 120
_YEARS_AHEAD = {"last": -1, "this": 0, "next": 1}
_BEFORE_A_MONTH = r"\b(?:in|by|until|till|through|for|before|after|of|from|to|and|or|early|late|mid)[ -]$"
_BEFORE_A_YEAR = (
    r"\b(?:in|by|until|till|through|for|before|after|of|from|to|early|late|mid|year|fiscal|the|and|or|between|a|"
    r"beyond|around|due|both|its|his|her|their|as|into|calendar)[ -]$|['’]s $"
)
_AMOUNT = (
    r"[\d%]|[,.:/]\d|\s(?:people|troops|soldiers|workers|jobs|miles|feet|metres|meters|points|tons|shares|GMT|hours)\b"
)
# The year of "July 23 to August 8, 2021" or "April and May 2019", and one too old for the patterns.
_YEAR_AFTER = re.compile(
    rf"(?ai)(?: ?(?:[-–]|to|and|or|through|until|till) ?(?:(?P<month>{MONTH}) ?)?(?:(?P<day>{DAY})(?:st|nd|rd|th)?\b)?"
    rf"(?: (?P<month_after>{MONTH}))?)?,? (?P<year>1[5-9]\d\d|2[01]\d\d)\b(?!{_AMOUNT})"
)


class Written(NamedTuple):
    """A match of a pattern, in a sentence of the day `today`."""

    match: re.Match
    today: date

    def part(self, name: str) -> str:
        """In lower case, and empty if the pattern or the match lacks it."""
        return (self.match[name] or "").lower() if name in self.match.re.groupindex else ""

    def follows(self, pattern: str) -> bool:
        start = self.match.start()
        return re.search(pattern, self.match.string[max(0, start - _REACH) : start], re.IGNORECASE) is not None

    def precedes(self, pattern: str) -> bool:
        return re.match(pattern, self.match.string[self.match.end() : self.match.end() + _REACH]) is not None

    @property
    def which(self) -> str:
        return self.part("which").removesuffix(" coming")

    @property
    def is_not_ahead(self) -> bool:
        """As "last May" is, and "the next day" of a story."""
        return self.which == "last" or (self.which == "next" and self.follows(r"\bthe $"))

    @property
    def stated_year(self) -> int | None:
        if relative := self.part("which_year"):
            return self.today.year + _YEARS_AHEAD[relative]
        return int(self.part("year") or 0) or None


class Sense(NamedTuple):
    """With a `doubt`, such as `weekday 2`, only its sentence shows whether it looks ahead: its kind, and how far."""

    span: Span
    doubt: str | None = None


def iso_day(written: Written) -> Sense:
    return Sense(one_day(date.fromisoformat(written.match[0])))


def in_month(written: Written) -> Sense | None:
    """A month, one of its days, or a run of them."""
    month, day = month_number(written.part("month")), int(written.part("day") or 0)
    if written.is_not_ahead or not _is_a_month(written, day) or (day and written.precedes(_AMOUNT)):
        return None
    year, doubt = _year_of(written, month, day)
    if not day:
        return Sense(months_from(year, month), doubt)
    last_day = max(day, int(written.part("last_day") or 0))
    return Sense(Span(date(year, month, day), date(year, month, last_day)), doubt)


def _is_a_month(written: Written, day: int) -> bool:
    name, sentence = written.match["month"], written.match.string
    is_also_a_word = name.lower().rstrip(".") in ("may", "march", "mar", "august", "jan")
    if name.islower() and is_also_a_word and not (sentence.islower() and (day or written.follows(r"\bin $"))):
        return False
    if day or written.stated_year or written.which:
        return True
    is_a_name = name.title() in ("March", "April", "May", "June") and written.precedes(r" (?:[A-Z]|of \d|be\b)")
    return not is_a_name and written.follows(_BEFORE_A_MONTH)


def _year_of(written: Written, month: int, day: int) -> tuple[int, str | None]:
    """With the doubt about it."""
    if year := written.stated_year or _shared_year(written, month, day):
        return year, None
    today = written.today
    now = (today.month, today.day if day else 0)
    year = today.year + ((month, day) < now or ((month, day) == now and written.which == "next"))
    months_ahead = (year - today.year) * 12 + month - today.month
    if written.which:
        return year, None if written.which == "next" else "this"
    return year, f"{'day' if day else 'month'} {months_ahead}"


def _shared_year(written: Written, month: int, day: int) -> int | None:
    shared = None if written.which else _YEAR_AFTER.match(written.match.string, written.match.end())
    if not shared:
        return None
    other_month = shared["month"] or shared["month_after"]
    is_alone = shared[0].lstrip(", ") == shared["year"]
    # "From March 5 to 2014" and "from March 1 until December 2025" are no ranges within a year.
    if not (is_alone or shared["day"] or (other_month and not day)):
        return None
    end = month_number(other_month) if other_month else month, int(shared["day"] or day)
    return int(shared["year"]) - (end < (month, day))


def nth_weekday(written: Written) -> Sense:
    month, nth = month_number(written.part("month")), written.part("nth")
    wanted = weekday(weekday_number(written.part("weekday")), -1 if nth == "last" else ORDINALS.index(nth) + 1)
    year, doubt = _year_of(written, month, 0)
    return Sense(one_day(date(year, month, 1) + relativedelta(day=31 if nth == "last" else 1, weekday=wanted)), doubt)


def _days_until_weekday(written: Written) -> int:
    return (weekday_number(written.part("weekday")) - written.today.weekday()) % 7


def on_weekday(written: Written) -> Sense | None:
    ahead = _days_until_weekday(written)
    if written.is_not_ahead or written.follows(r"\b(?:each|every|black|good|cyber|bloody|ash|palm|easter) $"):
        return None
    if written.which == "next":
        return Sense(one_day(written.today + timedelta(ahead or 7)))
    return Sense(one_day(written.today + timedelta(ahead)), "this" if written.which else f"weekday {ahead}")


def weekday_of_next_week(written: Written) -> Sense:
    monday = later(written.today, 1, "week").start
    return Sense(one_day(monday + timedelta(weekday_number(written.part("weekday")))))


def weeks_from_a_day(written: Written) -> Sense | None:
    if written.follows(r"\b(?:once|twice|times|days|hours|nights) $"):
        return None
    ahead = _days_until_weekday(written) if written.part("weekday") else int(written.part("near") == "tomorrow")
    return Sense(
        one_day(written.today + timedelta(ahead) + step(count_of(written.part("count")), written.part("unit")))
    )


def tomorrow(written: Written) -> Sense | None:
    if written.follows(r"\b(?:of|no) $") or written.precedes(" ?land"):
        return None
    return Sense(one_day(written.today + timedelta(1 + bool(written.part("after")))))


def next_unit(written: Written) -> Sense | None:
    return None if written.is_not_ahead else Sense(later(written.today, 1, written.part("unit")))


def unit_after_next(written: Written) -> Sense:
    return Sense(later(written.today, 2, written.part("unit")))


def weekend(written: Written) -> Sense | None:
    if written.is_not_ahead:
        return None
    today, is_next = written.today, written.which == "next"
    saturday = today + timedelta(5 - today.weekday() + 7 * (is_next and today.weekday() > 3))
    return Sense(Span(saturday, saturday + timedelta(1)), None if is_next else "this")


def in_season(written: Written) -> Sense | None:
    today, month, which = written.today, SEASONS[written.part("season")], written.which
    if written.stated_year:
        return Sense(months_from(written.stated_year, month, 3))
    if written.is_not_ahead or not (which or written.follows(r"\b(?:in|by|until) (?:the )?$")):
        return None
    # In January and February, this winter began last year.
    span = months_from(today.year - (month == 12 and today.month <= 2), month, 3)
    if (which == "next" and span.start <= today) or (not which and span.end < today):
        span = months_from(span.start.year + 1, month, 3)
    return Sense(span, {"next": None, "this": "this"}.get(which, "season"))


def part_of_year(written: Written) -> Sense | None:
    """A quarter or a half."""
    length = 6 if written.part("part") in ("half", "h") else 3
    nth = written.part("nth")
    month = 1 + length * (int(nth) - 1 if nth.isdigit() else ORDINALS.index(nth))
    if written.stated_year:
        return Sense(months_from(written.stated_year, month, length))
    # With no year, it is as likely to be a game's or a fiscal year's, unless it is the very next one.
    coming = later(written.today, 1, "quarter")
    is_coming = length == 3 and coming.start.month == month and written.follows(r"\b(?:in|by|for|until|into) the $")
    return Sense(coming, "quarter") if is_coming else None


def end_of_unit(written: Written) -> Sense:
    return Sense(one_day(later(written.today, 0, written.part("unit")).end), "end")


def rest_of_unit(written: Written) -> Sense:
    return Sense(Span(written.today + timedelta(1), later(written.today, 0, written.part("unit")).end))


def within_units(written: Written) -> Sense:
    last = written.today + step(count_of(written.part("count")), written.part("unit"))
    return Sense(Span(written.today + timedelta(1), last), "count")


def in_units(written: Written) -> Sense | None:
    if written.follows(r"\b(?:first|\w+est|most|worst|best|once|twice|times)\b.{0,55}$"):
        return None
    return Sense(units_from_now(written).span, "count")


def units_from_now(written: Written) -> Sense:
    return Sense(later(written.today, count_of(written.part("count")), written.part("unit")))


def holiday(written: Written) -> Sense | None:
    day_in = HOLIDAYS[written.part("name").replace("’", "'")]
    if written.stated_year:
        return Sense(one_day(day_in(written.stated_year)))
    if not written.follows(r"\b(?:by|on|at|before|until|till|after|this|next) $") or written.precedes(r" [A-Z]"):
        return None
    today = written.today
    day = day_in(today.year + (day_in(today.year) < today))
    return Sense(one_day(day), f"day {(day - today).days // 30}")


def decade(written: Written) -> Sense:
    return Sense(months_from(int(written.part("year")), 1, 120))


def bare_year(written: Written) -> Sense | None:
    start = written.match.start()
    before = written.match.string[max(0, start - _REACH) : start]
    # Euro 2028 is a year, and RTX 2060 is not.
    is_year = not before.strip() or written.follows(_BEFORE_A_YEAR) or re.search(r"\b[A-Z][a-z]+ $", before)
    return Sense(months_from(int(written.part("year")), 1, 12)) if is_year and not written.precedes(_AMOUNT) else None
