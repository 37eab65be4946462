"""`report`."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from ...conf.errors import SakiyomiError
from ...conf.sample import NOTICE, SAMPLE_FOLDER
from ...conf.settings import DEFAULTS, Settings
from ...schemas.forecast import CLAIMS, FORECAST_CANDIDATES, FORECASTS, OUTCOMES, OUTLETS, STORIES
from ...schemas.inputs import ARTICLES
from ...schemas.records import METRICS, RUNS
from ...schemas.recurrence import CALENDAR, OCCURRENCES, RECURRENCES
from ...schemas.surprises import SURPRISES
from ...schemas.table import Table
from ..lake import Job, Lake, Run
from ..runtime.freshness import last_removal
from ..runtime.progress import say
from ..runtime.storage import Location
from . import events, findings, moves, trust
from .page import OPENING, render
from .results import Results, Section

_READ = (
    *(ARTICLES, METRICS, RUNS),
    *(CLAIMS, FORECASTS, FORECAST_CANDIDATES, OUTCOMES, OUTLETS, STORIES),
    *(CALENDAR, OCCURRENCES, RECURRENCES),
    SURPRISES,
)
_MOST_ROWS = 5000


def report(
    lake: Lake, path: str | os.PathLike = "report.html", settings: Settings = DEFAULTS, *, rows: int = 1000
) -> Run:
    """Write the newest results as one self-contained HTML file. It changes no table, and leaves no row in `runs`."""
    if not 0 < rows <= _MOST_ROWS:
        raise SakiyomiError(f"--rows must be from 1 to {_MOST_ROWS:,}.")
    target = Location(lake.spark, path)
    if target.exists() and not target.starts_with(OPENING):
        raise SakiyomiError(f"{path} exists, and is not a report. Name a new file.")
    job = Job.of(lake, "report")
    if not job.tables.has(RUNS):
        raise SakiyomiError(f"there is no lake at {lake.path}. Name one with --lake, or try `sakiyomi demo`.")
    say("Writing the report")
    with job.scratch:
        sections = _sections(job, rows)
    target.save(render(sections, _MOST_ROWS if rows < _MOST_ROWS else None, lake.root.exists(SAMPLE_FOLDER) * NOTICE))
    job.record.counts |= {name: len(it.rows) for name, it in sections.items() if it.rows and name != "calibration"}
    job.record.notes.append(f"Open {target.name} in a browser.")
    return job.result()


def _sections(job: Job, limit: int) -> dict[str, Section]:
    """Those whose tables the lake lacks are empty."""
    held = set(filter(job.tables.has, _READ))
    with ThreadPoolExecutor(3) as pool:
        tables = dict(zip(_READ, pool.map(job.tables.read_or_empty, _READ), strict=True))
        results = Results(job.scratch, tables, limit, last_removal(tables[RUNS]))
        forecasts = moves.newest_forecasts(results)
        gatherers: dict[str, tuple[set[Table], Callable[[Results], Section]]] = {
            "changes": ({STORIES}, partial(moves.changes, forecasts=forecasts)),
            "objects": ({FORECASTS}, partial(moves.objects, forecasts=forecasts)),
            "stories": ({FORECASTS}, partial(moves.stories, forecasts=forecasts)),
            "outlets": ({OUTLETS}, trust.outlets),
            "calibration": ({OUTCOMES, METRICS}, trust.calibration),
            "calendar": ({CALENDAR, RECURRENCES}, events.calendar),
            "surprises": ({SURPRISES}, findings.surprises),
        }
        started = {name: pool.submit(gather, results) for name, (needs, gather) in gatherers.items() if needs & held}
        return {name: started[name].result() if name in started else Section() for name in gatherers}
