"""`ingest` for every table of records."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf.presets import load_preset
from ...conf.settings import DEFAULTS, Settings
from ...schemas.inputs import ARTICLES, BLOCKED_ALIASES, ENTITIES, FACTS, FORBIDDEN_LINKS, OUTLET_NAMES
from ...schemas.records import REJECTS
from ...schemas.surprises import POLARITIES
from ...schemas.table import Table
from ...udfs.files import columns as layouts
from ..files.arrival import as_arriving_now
from ..files.inputs import Input, described
from ..files.sources import stage
from ..lake import Job, Lake, Run, running
from ..runtime.days import by_date
from ..runtime.progress import say
from .changes import changes_to, corrected_keys, displaced
from .identity import with_ids
from .records import one_for_each_alias, unusable, usable, with_source
from .spellings import with_held_names, with_held_predicates
from .tallies import counts_of, refuse_clashes, refuse_reused_ids, tallies_of

Columns = Mapping[str, str] | None


@dataclass(frozen=True)
class _Ingest:
    """`complete` turns usable records into the table's rows. It runs under the lock, so it may consult the lake."""

    table: Table
    layout: layouts.Layout
    paths: Input
    columns: Columns
    encoding: str
    complete: Callable[[Job, DataFrame], DataFrame] = lambda _, rows: rows
    dates: str | None = None
    days_ahead: int = 0
    corrections: bool = False


def ingest_articles(
    lake: Lake,
    paths: Input,
    settings: Settings = DEFAULTS,
    *,
    columns: Columns = None,
    encoding: str = "utf-8",
    dates: str | None = None,
    id_prefix: str = "",
    corrections: bool = False,
) -> Run:
    """Add articles. `id_prefix` keeps a file's ids apart; `corrections` lets it replace any article with its ids."""

    def complete(_: Job, articles: DataFrame) -> DataFrame:
        return with_ids(articles, id_prefix)

    asked = _Ingest(
        ARTICLES,
        layouts.ARTICLE_LAYOUT,
        paths,
        columns,
        encoding,
        complete,
        dates,
        days_ahead=1,
        corrections=corrections,
    )
    return _ingest(lake, settings, asked)


def ingest_facts(
    lake: Lake,
    paths: Input,
    settings: Settings = DEFAULTS,
    *,
    columns: Columns = None,
    encoding: str = "utf-8",
    dates: str | None = None,
) -> Run:
    """Add facts. Those with no predicate take the preset's."""
    predicate = load_preset(settings.forecast.preset).predicate

    def complete(job: Job, facts: DataFrame) -> DataFrame:
        named = _with_held_names(job, facts.fillna(predicate, ["predicate"]), FACTS)
        return with_held_predicates(named, job.tables.read_or_none(FACTS), predicate)

    # A move can be agreed a few years before it happens.
    asked = _Ingest(FACTS, layouts.FACT_LAYOUT, paths, columns, encoding, complete, dates, days_ahead=5 * 365)
    return _ingest(lake, settings, asked)


def ingest_entities(
    lake: Lake, paths: Input, settings: Settings = DEFAULTS, *, columns: Columns = None, encoding: str = "utf-8"
) -> Run:
    """Add aliases. A row with no alias declares the name itself."""

    def complete(job: Job, entities: DataFrame) -> DataFrame:
        return _with_held_names(job, one_for_each_alias(entities), ENTITIES)

    asked = _Ingest(ENTITIES, layouts.ENTITY_LAYOUT, paths, columns, encoding, complete)
    return _ingest(lake, settings, asked)


def ingest_polarities(
    lake: Lake, paths: Input, settings: Settings = DEFAULTS, *, columns: Columns = None, encoding: str = "utf-8"
) -> Run:
    """Say which entities are bad, good or neutral, whatever `surprises` has learned."""
    asked = _Ingest(POLARITIES, layouts.POLARITY_LAYOUT, paths, columns, encoding)
    return _ingest(lake, settings, asked)


def ingest_outlet_names(
    lake: Lake, paths: Input, settings: Settings = DEFAULTS, *, columns: Columns = None, encoding: str = "utf-8"
) -> Run:
    """Say which outlet to credit for a spelling."""
    asked = _Ingest(OUTLET_NAMES, layouts.OUTLET_NAME_LAYOUT, paths, columns, encoding)
    return _ingest(lake, settings, asked)


def ingest_blocked_aliases(
    lake: Lake, paths: Input, settings: Settings = DEFAULTS, *, columns: Columns = None, encoding: str = "utf-8"
) -> Run:
    """Say which words are not to be taken for a name, or for any name."""
    asked = _Ingest(BLOCKED_ALIASES, layouts.BLOCKED_ALIAS_LAYOUT, paths, columns, encoding)
    return _ingest(lake, settings, asked)


def ingest_forbidden_links(
    lake: Lake, paths: Input, settings: Settings = DEFAULTS, *, columns: Columns = None, encoding: str = "utf-8"
) -> Run:
    """Say which subjects, objects or pairs are not to be linked, in one article or in any."""
    asked = _Ingest(FORBIDDEN_LINKS, layouts.FORBIDDEN_LINK_LAYOUT, paths, columns, encoding)
    return _ingest(lake, settings, asked)


def _ingest(lake: Lake, settings: Settings, asked: _Ingest) -> Run:
    table, layout = asked.table, replace(asked.layout, chosen=asked.columns or {})
    arguments = {"paths": described(asked.paths), "columns": layout.chosen, "encoding": asked.encoding}
    with running(lake, f"ingest {table.name}", settings, **arguments) as job:
        latest = datetime.now(UTC).date() + timedelta(asked.days_ahead)
        staged = stage(job.scratch, asked.paths, layout, asked.encoding, asked.dates, latest)
        job.record.notes += staged.notes
        say(f"Writing {table.name}")
        # What is compared must still be so when it is written.
        with lake.writing():
            stored = job.tables.read_or_none(table)
            incoming = asked.complete(job, usable(staged.rows, layout))
            changes = changes_to(job.scratch, table, stored, incoming, asked.corrections)
            rejects = unusable(staged.rows, layout).unionByName(displaced(changes, table))
            tallies = tallies_of(changes, rejects, table)
            refuse_reused_ids(tallies, staged.names)
            refuse_clashes(tallies, staged.names)
            counts = job.record.counts = counts_of(tallies)
            if counts["rejected"]:
                job.tables.append(REJECTS, with_source(rejects, staged.names))
            if stored is None or counts["added"] or counts["corrected"]:
                rows = as_arriving_now(changes.where(F.col("change").isin("added", "corrected")), stored, table)
                if table == ARTICLES:
                    rows = by_date(rows, counts["added"] + counts["corrected"])
                if counts["corrected"]:
                    job.tables.replace(table, rows, corrected_keys(changes, table))
                else:
                    job.tables.append(table, rows)
    return job.result()


def _with_held_names(job: Job, incoming: DataFrame, table: Table) -> DataFrame:
    held = {it: job.tables.read(it) for it in (FACTS, ENTITIES) if job.tables.has(it)}
    rows, notes = with_held_names(incoming, table, held)
    job.record.notes += notes
    return rows
