"""`demo`."""

import json
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ...conf.errors import SakiyomiError
from ...conf.sample import NOTICE, SAMPLE_FOLDER
from ...conf.settings import DEFAULTS, Forecast, Paper, Settings
from ..bert.encoders import NoEncoderError
from ..forecast.job import forecast_run
from ..ingest.job import ingest_articles, ingest_entities, ingest_facts
from ..lake import Lake, Run
from ..recurrence.job import recurrence_run
from ..report.job import report
from ..runtime.progress import say
from ..runtime.storage import Location
from ..surprises.job import surprises_run
from ..wikipedia.job import ingest_wikipedia
from .encyclopedia import made_up_dump
from .festivals import MADE_UP_QUERIES, made_up_headlines
from .transfers import made_up_transfers

_LAST_DAYS = "2023-01-10..2023-01-24"


def demo(lake: Lake, settings: Settings = DEFAULTS) -> list[Run]:
    """Write a made-up sample into the lake's folder, and run each product on it."""
    sample = lake.root / SAMPLE_FOLDER
    if lake.exists() and not sample.exists():
        raise SakiyomiError(f"{lake.path} is a lake of yours, and the demo's data are made up. Name a new folder.")
    say(NOTICE)
    (sample / "README.txt").save(NOTICE + "\n")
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
    world = made_up_transfers()
    runs = [
        ingest_articles(lake, _saved(sample, "articles", [*world.articles, *made_up_headlines()])),
        ingest_facts(lake, _saved(sample, "facts", world.facts)),
        ingest_entities(lake, _saved(sample, "entities", world.entities)),
    ]
    try:
        runs.append(forecast_run(lake, settings, as_of=_LAST_DAYS))
    except NoEncoderError as error:
        runs.append(_with_note(runs.pop(), f"The forecast was skipped: {error}"))
    return [*runs, recurrence_run(lake, MADE_UP_QUERIES, settings)]


def _wikipedia(lake: Lake, sample: Location, settings: Settings) -> list[Run]:
    (sample / "wiki.xml").save(made_up_dump())
    loaded = ingest_wikipedia(lake, f"{sample.uri}/wiki.xml")
    try:
        return [loaded, surprises_run(lake, settings)]
    except NoEncoderError as error:
        return [_with_note(loaded, f"Surprises were skipped: {error}")]


def _with_note(run: Run, note: str) -> Run:
    return replace(run, notes=[*run.notes, note])


def _saved(folder: Location, name: str, rows: Iterable[Mapping[str, str]]) -> str:
    (folder / f"{name}.jsonl").save("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
    return f"{folder.uri}/{name}.jsonl"
