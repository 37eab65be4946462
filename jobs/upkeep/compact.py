"""`compact`."""

from functools import partial

from ...conf.settings import DEFAULTS, Settings
from ...schemas import TABLES
from ...schemas.records import RUNS
from ...schemas.table import Table
from ..lake import Lake, Run, running
from ..lake.upkeep import KEPT_SECONDS, clean_up_log, merge_small_files, vacuum
from ..runtime.progress import say


def compact(lake: Lake, settings: Settings = DEFAULTS) -> Run:
    """Merge small files, and delete the files that no version of the last week needs."""
    lake.require(RUNS)
    with running(lake, "compact", settings) as job, lake.writing():
        lake.clear_staging()
        saved, deleted = {}, {}

        def tidy(table: Table) -> None:
            folder = lake.root / table.name
            clean_up_log(folder)
            ages = folder.ages("*.parquet")
            # One file is the whole table, with nothing to merge or to delete.
            if len(ages) > 1:
                say(f"Compacting {table.name}")
                lake.prepare(table)
                if max(ages) > KEPT_SECONDS:
                    vacuum(lake.spark, folder.uri)
                    deleted[table.name] = len(ages) - len(folder.ages("*.parquet"))
                saved[table.name] = merge_small_files(folder)
                if saved[table.name]:
                    job.tables.versions_written[table.name] = lake.require(table)

        lake.concurrently(*(partial(tidy, table) for table in filter(job.tables.has, TABLES.values())))
        job.record.counts |= {"files saved by merging": sum(saved.values()), "files deleted": sum(deleted.values())}
    return job.result()
