"""`report`."""

import os
from concurrent.futures import ThreadPoolExecutor

from ...conf.errors import SakiyomiError
from ...conf.sample import NOTICE, SAMPLE_FOLDER
from ...conf.settings import DEFAULTS, Settings
from ...schemas.forecast import FORECAST_CANDIDATES, FORECASTS, OUTCOMES, OUTLETS
from ...schemas.inputs import ARTICLES
from ...schemas.records import METRICS, RUNS
from ...schemas.recurrence import CALENDAR, OCCURRENCES, RECURRENCES
from ...schemas.surprises import SURPRISES
from ..lake import Job, Lake, Run
from ..runtime.freshness import last_removal
from ..runtime.storage import Location
from .contents import SECTIONS, Results
from .page import OPENING, render

_READ = (
    *(ARTICLES, METRICS, RUNS),
    *(FORECASTS, FORECAST_CANDIDATES, OUTCOMES, OUTLETS),
    *(CALENDAR, OCCURRENCES, RECURRENCES),
    SURPRISES,
)
_MOST_ROWS = 5000


def report(
    lake: Lake, path: str | os.PathLike = "report.html", settings: Settings = DEFAULTS, *, rows: int = 200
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
    held = list(filter(job.tables.has, _READ))
    gatherers = {name: gather for name, (table, gather) in SECTIONS.items() if table in held}
    with ThreadPoolExecutor(3) as pool:
        tables = dict(zip(held, pool.map(job.tables.read, held), strict=True))
        results = Results(tables, rows, last_removal(tables[RUNS]))
        found = dict(zip(gatherers, pool.map(lambda gather: gather(results), gatherers.values()), strict=True))
    target.save(render(found, rows, NOTICE if lake.root.exists(SAMPLE_FOLDER) else ""))
    job.record.counts |= {name: len(section) for name, section in found.items() if name != "calibration"}
    job.record.notes.append(f"Open {target.name} in a browser.")
    return job.result()
