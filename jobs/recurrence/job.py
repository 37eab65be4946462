"""`recurrence run`, `mentions` and `evaluate`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf.errors import SakiyomiError
from ...conf.settings import DEFAULTS, Settings
from ...schemas.inputs import ARTICLES
from ...schemas.records import METRICS
from ...schemas.recurrence import FUTURE_MENTIONS, OCCURRENCES, RECURRENCES
from ...udfs.recurrence.model import RecurrenceModel
from ...udfs.recurrence.queries import parse_queries
from ...udfs.recurrence.registry import RECURRENCE_MODELS
from ..lake import Job, Lake, Run, running
from ..lake.rows import metric_rows
from ..runtime.days import article_days, check_age, day_literal, parse_day
from ..runtime.meters import start_meter
from ..runtime.storage import Paths
from .asked import CASE_LAYOUT, QUERY_LAYOUT, read_queries
from .evaluation import figures_by_model, true_span
from .mentions import Bookmark, bookmark_of, future_mentions
from .search import TO_SEARCH, answers, in_columns

_BOOKMARK = "mentions"


def recurrence_run(
    lake: Lake,
    queries: str | Sequence[str] = (),
    settings: Settings = DEFAULTS,
    *,
    queries_file: Paths | None = None,
    as_of: str | date | None = None,
    model: str = RECURRENCE_MODELS.default,
    max_age: int | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    dates: str | None = None,
) -> Run:
    """Find each query's occurrences, and predict the next. A file's rows may have as-of dates of their own."""
    chosen = RECURRENCE_MODELS[model]
    queries = [queries] if isinstance(queries, str) else list(queries)
    if not queries and not queries_file:
        raise SakiyomiError("give a query, or a file of them with --queries FILE.")
    parse_queries(queries)
    given = parse_day(as_of) if as_of else None
    arguments = {"queries": queries, "queries_file": queries_file, "as_of": as_of, "recurrence": settings.recurrence}
    with running(lake, "recurrence run", settings, model=model, model_version=chosen.version, **arguments) as job:
        asked = [(query, given) for query in queries]
        if queries_file:
            layout = replace(QUERY_LAYOUT, chosen=columns or {})
            rows, job.record.notes = read_queries(job.scratch, queries_file, layout, encoding, dates)
            asked += [(row.query, row.day or given) for row in rows]
        articles = job.tables.read(ARTICLES)
        newest = article_days(articles)[-1] if max_age is not None or not all(day for _, day in asked) else date.max
        check_age(newest, max_age)
        found = _answers(job, [(query, day or newest) for query, day in asked], [chosen], settings)
        totals = found.agg(F.count("*").alias("queries"), F.count_if("periodic").alias("periodic"))
        job.record.counts |= totals.collect()[0].asDict()
        written = {table: found.select(*table.key, F.inline(table.name)) for table in (OCCURRENCES, chosen.detail)}
        written[RECURRENCES] = found.select(*RECURRENCES.supplied)
        keys = found.select(*RECURRENCES.key)
        with lake.transaction(*written):
            lake.concurrently(*(partial(job.tables.replace, table, rows, keys) for table, rows in written.items()))
    return job.result()


def _answers(job: Job, asked: list[tuple[str, date]], models: list[RecurrenceModel], settings: Settings) -> DataFrame:
    answered = answers(job.scratch, job.tables.stream(ARTICLES, *TO_SEARCH), asked, models, settings)
    return job.scratch.cache(in_columns(answered))


def recurrence_mentions(lake: Lake, settings: Settings = DEFAULTS, *, as_of: str | date | None = None) -> Run:
    """Fill `future_mentions` from the articles up to a day. While none has changed, only new ones are read."""
    day = parse_day(as_of) if as_of else date.max
    with running(lake, "recurrence mentions", settings, as_of=as_of) as job:
        articles = job.tables.read(ARTICLES).where(F.col("published_at") <= day_literal(day))
        stored, kept = job.tables.read_or_empty(FUTURE_MENTIONS), lake.cached(_BOOKMARK)
        bookmark = Bookmark(*json.loads(kept)) if kept else None
        goes_on = bookmark and bookmark == bookmark_of(articles.where(bookmark.covers), stored)
        unread = articles.where(~bookmark.covers) if bookmark and goes_on else articles
        job.record.counts["articles read"] = count = unread.count()
        meter = start_meter(job.scratch, "Reading dates", count, "articles")
        new = job.scratch.computed(future_mentions(unread, meter))
        with lake.writing():
            if goes_on and not job.tables.has_moved(FUTURE_MENTIONS):
                job.tables.append(FUTURE_MENTIONS, new)
            else:
                job.tables.overwrite(FUTURE_MENTIONS, stored.drop("run_id").unionByName(new) if goes_on else new)
            mentions = job.tables.read(FUTURE_MENTIONS)
            lake.cache(_BOOKMARK, json.dumps(bookmark_of(articles, mentions)).encode())
        job.record.counts["mentions"] = mentions.count()
    return job.result()


def recurrence_evaluate(
    lake: Lake,
    paths: Paths,
    settings: Settings = DEFAULTS,
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    dates: str | None = None,
) -> Run:
    """Back-test every model on cases: query, as_of, and next_start and next_end unless it is irregular."""
    with running(lake, "recurrence evaluate", settings, paths=paths, recurrence=settings.recurrence) as job:
        layout = replace(CASE_LAYOUT, chosen=columns or {})
        cases, job.record.notes = read_queries(job.scratch, paths, layout, encoding, dates)
        spans = [true_span(case) for case in cases]
        if not any(spans):
            job.record.notes.append("No case has a next_start, so all count as irregular.")
        job.record.counts |= {"periodic cases": sum(map(bool, spans)), "irregular cases": spans.count(None)}
        asked, models = [(case.query, case.day) for case in cases], [*RECURRENCE_MODELS, *RECURRENCE_MODELS.baselines()]
        found = _answers(job, asked, models, settings)
        job.tables.append(METRICS, metric_rows(lake.spark, "recurrence", figures_by_model(found, cases, spans)))
    return job.result()
