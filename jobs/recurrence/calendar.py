"""`recurrence discover` and `recurrence calendar`."""

import os
from datetime import date
from typing import NamedTuple

from dateutil.relativedelta import relativedelta
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf.errors import SakiyomiError
from ...conf.settings import DEFAULTS, Settings
from ...schemas.inputs import ARTICLES
from ...schemas.records import RUNS
from ...schemas.recurrence import CALENDAR, RECURRENCES
from ..lake import Job, Lake, Run, running
from ..runtime.days import article_days, articles_by_day, day_literal, parse_day
from ..runtime.frames import literal_frame
from ..runtime.storage import Location
from .asked import MOST_QUERIES
from .discovery import announced_terms, events, frequent_terms, recurring
from .ics import FIRST_LINES, as_icalendar, with_ids
from .search import TO_SEARCH


class Agenda(NamedTuple):
    """`events` are the rows of `calendar` that fall between two days, in order. `path` is their file, if any."""

    as_of: date
    first: date
    last: date
    events: DataFrame
    path: str | None


def recurrence_discover(lake: Lake, settings: Settings = DEFAULTS, *, as_of: str | date | None = None) -> Run:
    """Write `calendar`: the events that recur in the archive or are announced in it, and those of your own queries."""
    given = parse_day(as_of) if as_of else None
    with running(lake, "recurrence discover", settings, as_of=as_of, recurrence=settings.recurrence) as job:
        by_day, articles = articles_by_day(job.tables.read(ARTICLES)), job.tables.stream(ARTICLES, *TO_SEARCH)
        day = given or max(by_day)
        known = sum(count for published_at, count in by_day.items() if published_at <= day)
        counted = articles.metered(job.scratch, "Counting words and phrases", sum(by_day.values()))
        terms = frequent_terms(counted, day, known, settings.recurrence.discover_terms)
        found = [*recurring(job.scratch, articles, terms, day, settings), *announced_terms(articles, day)]
        asked = job.tables.read_or_empty(RECURRENCES).select("query").distinct().orderBy("query").take(MOST_QUERIES)
        rows = events(job.scratch, articles, found, {row.query for row in asked}, day, settings)
        job.record.counts |= {"terms tried": len(terms), "recurring": len(rows)}
        with lake.writing():
            job.tables.refresh(CALENDAR)
            rows = with_ids(rows, _last_seen(job.tables.read_or_empty(CALENDAR)).collect())
            stored = [{name: (row | {"as_of": day}).get(name) for name in CALENDAR.supplied} for row in rows]
            job.tables.replace(CALENDAR, literal_frame(lake.spark, stored, CALENDAR.ddl), [{"as_of": day}])
    return job.result()


def _last_seen(calendar: DataFrame) -> DataFrame:
    """Each id's newest row."""
    newest = F.max(F.struct("as_of", "next_date", "terms")).alias("newest")
    return calendar.dropna(subset="event_id").groupBy("event_id").agg(newest).select("event_id", "newest.*")


def recurrence_calendar(
    lake: Lake,
    path: str | os.PathLike | None = None,
    settings: Settings = DEFAULTS,
    *,
    as_of: str | date | None = None,
    first: str | date | None = None,
    last: str | date | None = None,
) -> Agenda:
    """What is due, by default in the year after the as-of date, and as an .ics file if one is named.

    It runs `recurrence discover` first, unless that has been run for the day on today's articles and queries.
    """
    target = Location(lake.spark, path) if path else None
    if target and not (target.starts_with(FIRST_LINES) if target.exists() else target.name.lower().endswith(".ics")):
        raise SakiyomiError(f"{path} is not a calendar of sakiyomi's. Name a new file that ends in .ics.")
    job = Job.of(lake, "recurrence calendar")
    day = parse_day(as_of) if as_of else article_days(job.tables.read(ARTICLES))[-1]
    start = parse_day(first) if first else day + relativedelta(days=1)
    end = parse_day(last) if last else start + relativedelta(years=1, days=-1)
    if end < start or end <= day:
        raise SakiyomiError(f"--to must be after the as-of date {day}, and not before --from.")
    if not _is_discovered(job, day):
        recurrence_discover(lake, settings, as_of=day)
    is_due = (F.col("next_end") >= day_literal(start)) & (F.col("next_start") <= day_literal(end))
    due = lake.read(CALENDAR).where((F.col("as_of") == day_literal(day)) & is_due).orderBy("next_start", "name")
    if target:
        target.save(as_icalendar(due.collect()))
    return Agenda(day, start, end, due, target.name if target else None)


def _is_discovered(job: Job, day: date) -> bool:
    """Rows of 0.2.0 have no id."""
    rows = job.tables.read_or_empty(CALENDAR).where(F.col("as_of") == day_literal(day)).dropna(subset="event_id")
    run = job.tables.read_or_empty(RUNS).join(rows, "run_id", "left_semi").first()
    inputs = (ARTICLES, RECURRENCES)
    return run is not None and [run.versions_read.get(it.name) for it in inputs] == job.lake.versions(inputs)
