"""The as-of date, and the days that the articles cover."""

from datetime import UTC, date, datetime, timedelta

from pyspark.sql import DataFrame

from ...conf.errors import SakiyomiError
from ...udfs.files.dates import read_date

_LONGEST_RANGE = 3660
_LAST_YEAR = 2200


def parse_day(day: str | date) -> date:
    found = read_date(str(day)).days
    if len(found) != 1:
        raise SakiyomiError(f"{str(day)!r} is not a clear date. Write it as YYYY-MM-DD.")
    if any(it.year > _LAST_YEAR for it in found):
        raise SakiyomiError(f"{day} is after {_LAST_YEAR}. For the newest articles, leave the date out.")
    return found.pop()


def parse_days(days: str | date) -> list[date]:
    """One date, or every day of FROM..TO."""
    first_text, is_range, last_text = str(days).partition("..")
    first, last = parse_day(first_text), parse_day(last_text if is_range else first_text)
    if not 0 <= (last - first).days < _LONGEST_RANGE:
        raise SakiyomiError(f"the range {days} must run forwards, and for at most {_LONGEST_RANGE} days.")
    return [first + timedelta(later) for later in range((last - first).days + 1)]


def article_days(articles: DataFrame) -> list[date]:
    return list(articles_by_day(articles))


def articles_by_day(articles: DataFrame) -> dict[date, int]:
    """In order."""
    if not (days := articles.groupBy("published_at").count().collect()):
        raise SakiyomiError("the lake has no articles. Run `sakiyomi ingest articles PATH` first.")
    return dict(sorted(days))


def check_age(newest: date, max_age: int | None) -> None:
    age = (datetime.now(UTC).date() - newest).days
    if max_age is not None and age > max_age:
        raise SakiyomiError(f"the newest article is of {newest}, {age} days ago, and --max-age is {max_age}.")
