"""`forecast explain` and `forecast changes`. They read stored forecasts, and write nothing."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ...conf.errors import SakiyomiError
from ...conf.presets import Preset, load_preset
from ...conf.settings import DEFAULTS, Settings
from ...schemas.forecast import CLAIMS, FORECAST_CANDIDATES, FORECASTS, STORIES
from ...schemas.inputs import ARTICLES, ENTITIES
from ...schemas.records import RUNS
from ...schemas.table import Table
from ...udfs.forecast.lookup import name_meant
from ..lake import Job, Lake
from ..runtime.days import day_literal, parse_day
from ..runtime.freshness import last_removal, newest_days
from .corpus import of_preset
from .registry import FORECAST_MODELS
from .stories import PAIR, days_of
from .telling import change, moved_stories, reports_seen

_HEADLINE = 200


class Explanation(NamedTuple):
    """`options` are likeliest first, with their stories' columns. `timeline` has the stories' articles, in order."""

    subject: str
    as_of: date
    options: DataFrame
    timeline: DataFrame


class Changes(NamedTuple):
    """`stories` has the greatest change first, and no `status` or `score` for one that a new fact has settled.

    `since` is None if the window had no earlier forecast.
    """

    since: date | None
    as_of: date
    stories: DataFrame


def forecast_explain(
    lake: Lake, subject: str, settings: Settings = DEFAULTS, *, as_of: str | date | None = None
) -> Explanation:
    """A subject's options in the newest forecast, or that of a day, and the stories behind them."""
    job, preset = Job.of(lake, "forecast explain"), load_preset(settings.forecast.preset)
    days = _forecast_days(job, preset)
    day = parse_day(as_of) if as_of else days[-1]
    if day not in days:
        raise SakiyomiError(f"there is no forecast as of {day}. Run `sakiyomi forecast run --as-of {day}` first.")
    candidates = _by_default_model(job, FORECAST_CANDIDATES, preset).where(_is_as_of(day))
    name = _meant(job, subject, candidates.select("subject"), f"subject of the forecast as of {day}")
    its = F.col("subject") == name
    stories = _stored(job, STORIES, preset).where(_is_as_of(day) & its)
    told = stories.select("object", "status", "status_date", "article_id", "reasons")
    options = candidates.where(its).select("object", "stays", "score").join(told, "object", "left")
    timeline = _reports(job, preset, day).join(stories.select(*PAIR), PAIR, "left_semi")
    timeline = _with_articles(job, timeline.select("object", "published_at", "status", "article_id"))
    return Explanation(
        name, day, options.orderBy(F.desc("score"), "object"), timeline.orderBy("object", "published_at", "article_id")
    )


def forecast_changes(
    lake: Lake, settings: Settings = DEFAULTS, *, since: str | date | None = None, object_name: str | None = None
) -> Changes:
    """The stories that moved since the forecast before the newest, or since a day. `object_name` is either side."""
    job, preset = Job.of(lake, "forecast changes"), load_preset(settings.forecast.preset)
    *earlier, day = _forecast_days(job, preset)
    asked = parse_day(since) if since else date.max
    before = max((it for it in earlier if preset.snapshot(day).opens < it <= asked), default=None)
    if since and asked >= day:
        raise SakiyomiError(f"the newest forecast is as of {day}, so --since must be earlier.")
    if since and not before and asked > preset.snapshot(day).opens:
        raise SakiyomiError(
            f"this window has no forecast by {asked}. Run `sakiyomi forecast run --as-of {asked}` first."
        )

    stories = _stored(job, STORIES, preset)
    cases = _by_default_model(job, FORECASTS, preset).where(_is_as_of(day))
    now, then = stories.where(_is_as_of(day)), stories.where(_is_as_of(before or date.min))
    news = _reports(job, preset, day).where(F.col("published_at") > day_literal(before or date.min))
    current = cases.select("subject", "current_object")
    moved = moved_stories(now, then, news).join(current, "subject", "left")
    if object_name:
        told = now.select(*PAIR).union(then.select(*PAIR)).join(current, "subject", "left")
        sides = told.select(F.explode(F.array("object", "current_object")))
        name = _meant(job, object_name, sides, f"object of a story as of {day}")
        moved = moved.where((F.col("object") == name) | (F.col("current_object") == name))

    shown = ["subject", "current_object", "object", "previous_status", "status", "previous_score", "score"]
    described = _with_articles(job, moved.select(*shown, "article_id"))
    return Changes(before, day, described.orderBy(F.abs(change()).desc(), *PAIR))


def _is_as_of(day: date) -> Column:
    return F.col("as_of") == day_literal(day)


def _stored(job: Job, table: Table, preset: Preset) -> DataFrame:
    return of_preset(job.tables.read(table), preset)


def _by_default_model(job: Job, table: Table, preset: Preset) -> DataFrame:
    return _stored(job, table, preset).where(F.col("model") == FORECAST_MODELS.default)


def _forecast_days(job: Job, preset: Preset) -> Sequence[date]:
    """Up to the newest. Those of 0.2.0 came with no stories, and do not count."""
    runs = job.tables.read_or_empty(RUNS)
    with_stories = runs.where(F.map_contains_key("versions_written", STORIES.name))
    forecasts = _by_default_model(job, FORECASTS, preset).join(with_stories, "run_id", "left_semi")
    if not (days := days_of(forecasts)):
        raise SakiyomiError(f"the lake has no stories for the preset {preset.name}. Run `sakiyomi forecast run` first.")
    newest = newest_days(forecasts, runs, last_removal(runs)).collect()[0].as_of
    return [day for day in days if day <= newest]


def _meant(job: Job, asked: str, names: DataFrame, what: str) -> str:
    """The names grow with the knowledge base, and not with the news."""
    named = names.toDF("name").dropna().distinct()
    aliases = named.join(job.tables.read_or_empty(ENTITIES), "name", "left").select("name", "alias")
    return name_meant(asked, aliases.collect(), what)


def _reports(job: Job, preset: Preset, day: date) -> DataFrame:
    forecasts = _by_default_model(job, FORECASTS, preset).where(_is_as_of(day))
    return reports_seen(job.tables.read(CLAIMS), forecasts).dropna(subset="status")


def _with_articles(job: Job, rows: DataFrame) -> DataFrame:
    headline = F.coalesce("title", F.substring("text", 1, _HEADLINE)).alias("headline")
    cited = job.tables.read(ARTICLES).join(rows, "article_id", "left_semi").select("article_id", "outlet", headline)
    return rows.join(cited, "article_id", "left").select(*rows.columns, "outlet", "headline")
