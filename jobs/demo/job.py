"""`demo`."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ...conf.errors import SakiyomiError
from ...conf.settings import DEFAULTS, Forecast, Paper, Settings
from ..forecast.job import forecast_run
from ..hadoop import Location
from ..ingest.records import ingest_articles, ingest_entities, ingest_facts
from ..lake import Lake
from ..progress import say
from ..recurrence.job import recurrence_run
from ..run import Run
from ..surprises.job import surprises_run
from ..surprises.scoring import NoEncoderError
from ..wikipedia.job import ingest_wikipedia
from .encyclopedia import made_up_dump
from .festivals import QUERIES, made_up_headlines
from .transfers import made_up_transfers

_SAMPLE = "made-up-sample"
_NOTICE = "Everything in this lake is made up: no player, club, outlet, event or finding in it is real."


def demo(lake: Lake, settings: Settings = DEFAULTS) -> list[Run]:
    """Write a made-up sample into the lake's folder, and run each product on it."""
    sample = lake.root / _SAMPLE
    if lake.exists() and not sample.exists():
        raise SakiyomiError(f"{lake.path} is a lake of yours, and the demo's data are made up. Name a new folder.")
    say(_NOTICE)
    sample.write("README.txt", _NOTICE + "\n")
    # The user's preset and tuning are for the user's data; the sample is small, so every stay is learned from.
    settings = replace(settings, forecast=Forecast(paper=Paper(stay_share=1, min_case_rows=5)))
    sample.write("wiki.xml", made_up_dump())
    world = made_up_transfers()
    runs = [
        ingest_articles(lake, _saved(sample, "articles", [*world.articles, *made_up_headlines()])),
        ingest_facts(lake, _saved(sample, "facts", world.facts)),
        ingest_entities(lake, _saved(sample, "entities", world.entities)),
        ingest_wikipedia(lake, f"{sample.uri}/wiki.xml"),
        forecast_run(lake, settings),
        recurrence_run(lake, QUERIES, settings),
    ]
    try:
        runs.append(surprises_run(lake, settings))
    except NoEncoderError as error:
        runs[-1].notes.append(f"Surprises were skipped: {error}")
    runs[-1].notes.append(_NOTICE)
    return runs


def _saved(folder: Location, name: str, rows: Iterable[Mapping[str, str]]) -> str:
    folder.write(f"{name}.jsonl", "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
    return f"{folder.uri}/{name}.jsonl"
