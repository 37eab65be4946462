"""`ingest wikipedia`."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from ...conf import versions
from ...conf.errors import SakiyomiError
from ...conf.settings import DEFAULTS, Settings
from ...schemas.records import REJECTS
from ...schemas.table import Table
from ...schemas.wikipedia import (
    WIKI_ALIASES,
    WIKI_CATEGORIES,
    WIKI_DUMPS,
    WIKI_INFOBOXES,
    WIKI_LINKS,
    WIKI_PAGES,
    WIKI_SECTIONS,
)
from ..files.inputs import is_frame
from ..lake import Derivation, Job, Lake, Run, running
from ..runtime.frames import literal_frame
from ..runtime.progress import say
from ..runtime.storage import Location, Paths, list_files, worker_storage
from .aliases import aliases_of
from .dumps import Dump, in_commits, inspect, refuse_other_wikis
from .parsing import Parsed, parse
from .revisions import lacking, newest_pages, rows_of

# This file stands in the lake while `wiki_aliases` is behind the pages, so that any later load will catch up.
_ALIASES_DUE = "_aliases_due"
_LACKED = "held pages that the dump lacks"
_DISPLACED = "held pages that lost their title"
_LEFT_OUT = "held pages that the parser now leaves out"


@dataclass(frozen=True)
class _Load:
    """`parsed` are the tables that the pages fill."""

    job: Job
    settings: Settings
    replace: bool
    parsed: tuple[Table, ...]
    counts: Counter[str]

    def parse_fingerprint(self, of_file: str) -> str:
        return Derivation(data=of_file, settings=WIKI_INFOBOXES in self.parsed, code=versions.DUMP_PARSING).fingerprint

    def is_current(self, loaded: Row) -> bool:
        return loaded.parse_fingerprint == self.parse_fingerprint(loaded.fingerprint)


def ingest_wikipedia(
    lake: Lake,
    paths: Paths,
    settings: Settings = DEFAULTS,
    *,
    replace: bool = False,
    allow_truncated: bool = False,
    infoboxes: bool = False,
) -> Run:
    """Add the dumps' articles and redirects. With `replace`, the lake then holds these and no others.

    Once a load has asked for `infoboxes`, every later one keeps them up to date.
    """
    if is_frame(paths):
        raise SakiyomiError("ingest_wikipedia reads XML dumps, which are not tables. Name their files.")
    arguments = {"paths": paths, "replace": replace, "infoboxes": infoboxes, "wikipedia": settings.wikipedia}
    with running(lake, "ingest wikipedia", settings, **arguments) as job:
        files = list_files(lake.spark, paths)
        dumps = inspect(files, worker_storage(lake.spark, [file.uri for file in files]), allow_truncated)
        counts = Counter({"read": 0, "kept": 0, "skipped": 0, "rejected": 0})
        # Other jobs can write while this one parses.
        with lake.staging() as staging:
            wanted = [WIKI_INFOBOXES] if infoboxes or job.tables.has(WIKI_INFOBOXES) else []
            load = _Load(
                job, settings, replace, (WIKI_PAGES, WIKI_SECTIONS, WIKI_LINKS, WIKI_CATEGORIES, *wanted), counts
            )
            held = [] if replace else _loaded(job)
            refuse_other_wikis(dumps, [row.wiki for row in held])
            current = {row.fingerprint for row in held if load.is_current(row)}
            job.record.notes += [f"{it.file.name} is already loaded." for it in dumps if it.fingerprint in current]
            _load_all(load, [dump for dump in dumps if dump.fingerprint not in current], staging)
        job.record.counts |= counts
        if counts[_LACKED]:
            job.record.notes.append(
                f"{counts[_LACKED]:,} held pages lie in the range of ids that was loaded, and were not in it. They are "
                "kept. If the wiki has deleted them, load the whole dump with --replace."
            )
    return job.result()


def _loaded(job: Job) -> list[Row]:
    return job.tables.read(WIKI_DUMPS).collect() if job.tables.has(WIKI_DUMPS) else []


def _load_all(load: _Load, dumps: Sequence[Dump], staging: Location) -> None:
    # A replacement is all or nothing.
    groups = in_commits(dumps, float("inf") if load.replace else load.settings.wikipedia.commit_mb * 2**20)
    try:
        for group in groups:
            _load_group(load, group, staging, is_last=group is groups[-1])
            staging.delete()
    except Exception:
        # What came before a bad part stays, and so needs its aliases. If this fails too, the next load does it.
        with suppress(Exception):
            _catch_up(load.job)
        raise
    _catch_up(load.job)


def _catch_up(job: Job) -> None:
    if job.lake.root.exists(_ALIASES_DUE):
        with job.lake.transaction(WIKI_ALIASES):
            job.tables.refresh(WIKI_PAGES, WIKI_LINKS)
            if job.tables.has(WIKI_PAGES):
                _write_aliases(job)
        (job.lake.root / _ALIASES_DUE).delete()


def _write_aliases(job: Job) -> None:
    say("Counting aliases")
    links = job.tables.stream(WIKI_LINKS, "alias", "title")
    job.tables.pour(
        WIKI_ALIASES, aliases_of(job.scratch, job.tables.read(WIKI_PAGES), links, job.lake.size(WIKI_LINKS))
    )


def _load_group(load: _Load, dumps: Sequence[Dump], folder: Location, is_last: bool) -> None:
    job, lake, tables = load.job, load.job.lake, load.job.tables
    parsed = parse(job.scratch, dumps, load.parsed, folder, job.record.id, load.settings.wikipedia)
    pages = lake.read_parts(WIKI_PAGES, parsed.parts[WIKI_PAGES])
    has_repeats = min(pages.agg(F.count_distinct("page_id"), F.count_distinct("title")).collect()[0]) < parsed.pages
    say("Writing tables")
    with lake.transaction(*load.parsed, WIKI_ALIASES, WIKI_DUMPS):
        tables.refresh(*load.parsed, WIKI_ALIASES, WIKI_DUMPS)
        stored = None if load.replace else tables.read_or_none(WIKI_PAGES)
        if stored is None and not has_repeats:
            kept, has_changed = parsed.pages, True
            lake.concurrently(*(partial(tables.adopt, it, parsed.parts[it], "overwrite") for it in load.parsed))
        else:
            kept, has_changed = _merge(load, dumps, parsed, pages, stored, has_repeats)
        writes = [partial(_record, load, dumps)]
        if has_changed and is_last and not lake.root.exists(_ALIASES_DUE):
            writes.append(partial(_write_aliases, job))
        elif has_changed:
            lake.root.put(_ALIASES_DUE, "", overwrite=True)
        lake.concurrently(*writes)
    left_out = parsed.left_out + Counter({"skipped: no newer than the one held": parsed.pages - kept})
    load.counts.update({"kept": kept, "read": kept + left_out.total(), **left_out})
    for outcome, count in left_out.items():
        load.counts[outcome.partition(":")[0]] += count
    if any(outcome.startswith("rejected") for outcome in left_out):
        tables.append(REJECTS, parsed.rejects)


def _record(load: _Load, dumps: Sequence[Dump]) -> None:
    loaded = [
        {
            "fingerprint": dump.fingerprint,
            "source": dump.file.name,
            "wiki": dump.site.wiki,
            "base": dump.site.base,
            "parse_fingerprint": load.parse_fingerprint(dump.fingerprint),
        }
        for dump in dumps
    ]
    rows = literal_frame(load.job.lake.spark, loaded, WIKI_DUMPS.ddl)
    if load.replace:
        load.job.tables.overwrite(WIKI_DUMPS, rows)
    else:
        load.job.tables.replace(WIKI_DUMPS, rows, rows.select(*WIKI_DUMPS.key))


def _merge(
    load: _Load, dumps: Sequence[Dump], parsed: Parsed, pages: DataFrame, stored: DataFrame | None, has_repeats: bool
) -> tuple[int, bool]:
    """Write the newest of the staged and the stored pages. Returns how many were staged ones, and if any changed."""
    job, loaded = load.job, _loaded(load.job) if stored else []
    refuse_other_wikis(dumps, [row.wiki for row in loaded])
    if not parsed.pages:
        return 0, False
    again = {dump.fingerprint for dump in dumps}
    # Once all of a run's dumps are parsed again, a page that it stored is one that today's parser leaves out.
    redone_runs = {row.run_id for row in loaded} - {row.run_id for row in loaded if row.fingerprint not in again}
    is_redone = F.col("run_id").isin(*redone_runs)
    current_runs = [row.run_id for row in loaded if load.is_current(row)]
    newest = job.scratch.cache(newest_pages(pages, stored and stored.where(~is_redone), current_runs))
    winners = newest.where(F.col("part").isNotNull())
    won = {row.part: row["count"] for row in winners.groupBy("part").count().collect()}
    outgoing, leaving = None, 0
    if stored is not None:
        fates = stored.join(newest.select("page_id", F.col("part").isNull().alias("stays")), "page_id", "left")
        outgoing = job.scratch.cache(fates.where(~F.col("stays").eqNullSafe(True)).select("page_id", "run_id", "stays"))
        is_dropped = F.col("stays").isNull()
        totals = outgoing.agg(F.count("*"), F.count_if(is_dropped), F.count_if(is_dropped & is_redone))
        leaving, dropped, left_out = totals.collect()[0]
        lacked = lacking(newest, pages, parsed.id_ranges).count()
        load.counts.update(+Counter({_DISPLACED: dropped - left_out, _LEFT_OUT: left_out, _LACKED: lacked}))
    whole = {part.name for part in parsed.parts[WIKI_PAGES] if won.get(part.name) == part.rows}

    def write(table: Table) -> None:
        """A file whose pages have all won is taken as it is. Spark copies the winners of the others."""
        mixed = [part for part in parsed.parts[table] if part.name in won and part.name not in whole]
        rows = rows_of(winners, job.lake.read_parts(table, mixed), has_repeats) if mixed else job.lake.empty(table)
        if outgoing is None:
            job.tables.overwrite(table, rows)
        elif mixed or leaving:
            job.tables.replace(table, rows, outgoing.select("page_id"))
        if whole:
            job.tables.adopt(table, [part for part in parsed.parts[table] if part.name in whole], "append")

    # The pages last: what is cached was read from their staged files.
    job.lake.concurrently(*(partial(write, table) for table in load.parsed if table != WIKI_PAGES))
    write(WIKI_PAGES)
    return sum(won.values()), bool(won or leaving or stored is None)
