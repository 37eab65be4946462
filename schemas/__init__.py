"""Every table of the lake, declared once. Imports nothing else of ours."""

from . import forecast, inputs, records, recurrence, surprises, vectors, wikipedia
from .table import Table

# Raise it in a release that adds a column, so that earlier releases refuse the lake.
FORMAT_VERSION = 2

TABLES = {
    declared.name: declared
    for module in (inputs, wikipedia, vectors, forecast, recurrence, surprises, records)
    for declared in vars(module).values()
    if isinstance(declared, Table)
}

# A run takes each group's versions at one moment, so that it mixes no two runs.
WRITTEN_TOGETHER = (
    (
        wikipedia.WIKI_PAGES,
        wikipedia.WIKI_SECTIONS,
        wikipedia.WIKI_LINKS,
        wikipedia.WIKI_CATEGORIES,
        wikipedia.WIKI_INFOBOXES,
        wikipedia.WIKI_ALIASES,
        wikipedia.WIKI_DUMPS,
    ),
    (vectors.ARTICLE_VECTORS, vectors.ARTICLE_VOCABULARY),
    (vectors.WIKI_VECTORS, vectors.WIKI_VOCABULARY),
    (forecast.FORECASTS, forecast.FORECAST_CANDIDATES, forecast.STORIES, forecast.OUTLETS, forecast.OUTCOMES),
    (recurrence.RECURRENCES, recurrence.OCCURRENCES, recurrence.RHYTHMS, recurrence.LIKELIHOODS),
)
