"""sakiyomi turns dated news and Wikipedia into Delta tables about what comes next.

Each job takes a `Lake` and settings, and returns its `Run`.
"""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

# The public names. Editors follow these imports; at run time each is made on first use, because workers and `--help`
# must not pay for pyspark.
if TYPE_CHECKING:
    from .conf.errors import SakiyomiError as SakiyomiError
    from .conf.loading import load_settings as load_settings
    from .conf.settings import Settings as Settings
    from .jobs.demo.job import demo as demo
    from .jobs.forecast.desk import forecast_changes as forecast_changes
    from .jobs.forecast.desk import forecast_explain as forecast_explain
    from .jobs.forecast.job import forecast_evaluate as forecast_evaluate
    from .jobs.forecast.job import forecast_run as forecast_run
    from .jobs.forecast.model import ForecastModel as ForecastModel
    from .jobs.forecast.registry import FORECAST_MODELS as FORECAST_MODELS
    from .jobs.ingest.job import ingest_articles as ingest_articles
    from .jobs.ingest.job import ingest_blocked_aliases as ingest_blocked_aliases
    from .jobs.ingest.job import ingest_entities as ingest_entities
    from .jobs.ingest.job import ingest_facts as ingest_facts
    from .jobs.ingest.job import ingest_forbidden_links as ingest_forbidden_links
    from .jobs.ingest.job import ingest_outlet_names as ingest_outlet_names
    from .jobs.ingest.job import ingest_polarities as ingest_polarities
    from .jobs.lake import Lake as Lake
    from .jobs.lake import Run as Run
    from .jobs.recurrence.calendar import recurrence_calendar as recurrence_calendar
    from .jobs.recurrence.calendar import recurrence_discover as recurrence_discover
    from .jobs.recurrence.job import recurrence_evaluate as recurrence_evaluate
    from .jobs.recurrence.job import recurrence_mentions as recurrence_mentions
    from .jobs.recurrence.job import recurrence_run as recurrence_run
    from .jobs.report.job import report as report
    from .jobs.runtime.session import start_spark as start_spark
    from .jobs.surprises.job import surprises_evaluate as surprises_evaluate
    from .jobs.surprises.job import surprises_review as surprises_review
    from .jobs.surprises.job import surprises_run as surprises_run
    from .jobs.surprises.job import surprises_train as surprises_train
    from .jobs.tfidf.exports import mllib_vectors as mllib_vectors
    from .jobs.tfidf.exports import scipy_matrix as scipy_matrix
    from .jobs.tfidf.job import tfidf_articles as tfidf_articles
    from .jobs.tfidf.job import tfidf_wikipedia as tfidf_wikipedia
    from .jobs.upkeep.compact import compact as compact
    from .jobs.upkeep.removal import remove as remove
    from .jobs.upkeep.removal import restore as restore
    from .jobs.upkeep.sql import sql as sql
    from .jobs.upkeep.status import status as status
    from .jobs.wikipedia.job import ingest_wikipedia as ingest_wikipedia
else:

    def __getattr__(name: str) -> object:
        if name == "__all__":
            return list(_homes())
        if name not in _homes():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_homes()[name]}", __name__), name)


def __dir__() -> list[str]:
    return list(_homes())


@cache
def _homes() -> dict[str, str]:
    """The module of each name that is imported above."""
    import ast
    from importlib.resources import files

    nodes = ast.walk(ast.parse((files(__name__) / "__init__.py").read_text()))
    imports = (node for node in nodes if isinstance(node, ast.ImportFrom) and node.level)
    return {alias.name: str(node.module) for node in imports for alias in node.names}
