"""`demo`."""

import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ...conf.errors import SakiyomiError
from ...conf.sample import NOTICE, SAMPLE_FOLDER
from ...conf.settings import DEFAULTS, Forecast, Paper, Settings
from ..bert.encoders import NoEncoderError
from ..forecast.desk import forecast_changes
from ..forecast.job import forecast_run
from ..ingest.job import ingest_articles, ingest_entities, ingest_facts
from ..lake import Lake, Run
from ..recurrence.calendar import recurrence_calendar, recurrence_discover
from ..recurrence.job import recurrence_run
from ..report.job import report
from ..runtime.progress import say
from ..runtime.storage import Location
from ..surprises.job import surprises_run
from ..wikipedia.job import ingest_wikipedia
from .festivals import MADE_UP_QUERIES, MOVING_FEAST
from .sample import sample_files
from .transfers import LET_DOWN

_IN_THE_FIRST_WINDOW = "2021-08-25"
_LAST_DAYS = "2023-01-10..2023-01-24"


def demo(lake: Lake, settings: Settings = DEFAULTS) -> list[Run]:
    """Write a made-up sample into the lake's folder, and run each product on it."""
    sample = lake.root / SAMPLE_FOLDER
    if lake.exists() and not sample.exists():
        raise SakiyomiError(f"{lake.path} is a lake of yours, and the demo's data are made up. Name a new folder.")
    say(NOTICE)
    for name, text in sample_files().items():
        (sample / name).save(text)
    # The user's preset and tuning are for the user's data; the sample is small, so every stay is learned from.
    settings = replace(
        settings, forecast=Forecast(encoder=settings.forecast.encoder, paper=Paper(stay_share=1, min_case_rows=5))
    )
    # The two halves share no table, and each alone leaves cores idle.
    with ThreadPoolExecutor(1 if lake.takes_one_job else 2) as pool:
        halves = [pool.submit(half, lake, sample, settings) for half in (_news, _wikipedia)]
        runs = [run for half in halves for run in half.result()]
    return [*runs, _with_note(report(lake, f"{lake.root.uri}/report.html"), NOTICE)]


def _news(lake: Lake, sample: Location, settings: Settings) -> list[Run]:
    runs = [
        ingest_articles(lake, f"{sample.uri}/articles.jsonl"),
        ingest_facts(lake, f"{sample.uri}/facts.jsonl"),
        ingest_entities(lake, f"{sample.uri}/entities.jsonl"),
    ]
    try:
        runs += _forecasts(lake, settings)
    except NoEncoderError as error:
        runs.append(_with_note(runs.pop(), f"The forecast was skipped: {error}"))
    return [*runs, *_recurrences(lake, settings)]


def _forecasts(lake: Lake, settings: Settings) -> list[Run]:
    cold = forecast_run(lake, settings, as_of=_IN_THE_FIRST_WINDOW)
    newest = forecast_run(lake, settings, as_of=_LAST_DAYS)
    changes = forecast_changes(lake, settings).stories
    notes = [
        f"Overnight, {it.subject} to {it.object} went from {it.previous_status} ({it.previous_score:.2f}) to "
        f"{it.status} ({it.score:.2f}): {it.headline}"
        for it in changes.where(changes["subject"] == LET_DOWN).dropna(subset=["score", "previous_score"]).collect()
    ]
    notes.append(f"For his whole story: sakiyomi forecast explain '{LET_DOWN}' --lake {shlex.quote(lake.path)}")
    return [_with_note(cold, "That was a cold start, in the sample's first window."), _with_note(newest, *notes)]


def _recurrences(lake: Lake, settings: Settings) -> list[Run]:
    answered = recurrence_run(lake, [*MADE_UP_QUERIES, MOVING_FEAST], settings)
    discovered = recurrence_discover(lake, settings)
    agenda = recurrence_calendar(lake, f"{lake.root.uri}/events.ics", settings)
    return [answered, _with_note(discovered, f"Import {agenda.path} into a calendar.")]


def _wikipedia(lake: Lake, sample: Location, settings: Settings) -> list[Run]:
    loaded = ingest_wikipedia(lake, f"{sample.uri}/wiki.xml")
    try:
        return [loaded, surprises_run(lake, settings)]
    except NoEncoderError as error:
        return [_with_note(loaded, f"Surprises were skipped: {error}")]


def _with_note(run: Run, *notes: str) -> Run:
    return replace(run, notes=[*run.notes, *notes])
