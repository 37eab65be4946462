"""The as-of date, and the days that the articles cover."""

from collections.abc import Sized
from datetime import UTC, date, datetime, timedelta

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ...conf.errors import SakiyomiError
from ...udfs.files.dates import read_date

_LONGEST_RANGE = 3660
_LAST_YEAR = 2200
_ARTICLES_PER_FILE, _FEW_ARTICLES = 100_000, 20_000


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


def day_literal(day: date) -> Column:
    """Through text, so that no time zone moves it."""
    return F.lit(str(day)).cast("date")


def by_date(rows: DataFrame, articles: int) -> DataFrame:
    """The rows of so many articles, in files of their own dates: a query for recent days then reads little."""
    cores = rows.sparkSession.sparkContext.defaultParallelism
    files = max(articles // _ARTICLES_PER_FILE + 1, min(cores, articles // _FEW_ARTICLES))
    return rows.repartitionByRange(files, "published_at").sortWithinPartitions("published_at")


def article_days(articles: DataFrame) -> list[date]:
    return list(articles_by_day(articles))


def articles_by_day(articles: DataFrame) -> dict[date, int]:
    """In order."""
    days: dict[date, int] = dict(sorted(articles.groupBy("published_at").count().collect()))
    require_articles(days)
    return days


def require_articles(days: Sized) -> None:
    if not len(days):
        raise SakiyomiError("the lake has no articles. Run `sakiyomi ingest articles PATH` first.")


def check_age(newest: date, max_age: int | None) -> None:
    age = (datetime.now(UTC).date() - newest).days
    if max_age is not None and age > max_age:
        raise SakiyomiError(f"the newest article is of {newest}, {age} days ago, and --max-age is {max_age}.")
