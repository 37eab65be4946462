"""The start and the end of every job."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any

from ...conf.settings import Settings
from ...schemas.records import RUNS
from ..runtime.causes import for_users
from ..runtime.scratch import Scratch
from ..runtime.session import room_for_long_rows, time_for_slow_steps
from .catalog import register
from .lake import Lake
from .pinned import PinnedTables
from .record import Record
from .run import Run


@dataclass(frozen=True)
class Job:
    """What a job's file works with. Of these, a step is given only `scratch`."""

    lake: Lake
    tables: PinnedTables
    scratch: Scratch
    record: Record

    @classmethod
    def of(cls, lake: Lake, name: str, /, **arguments: Any) -> "Job":
        record = Record(name, arguments)
        return cls(lake, PinnedTables(lake, record.id), Scratch(lake.spark), record)

    def result(self) -> Run:
        return Run(
            id=self.record.id,
            job=self.record.job,
            lake=self.lake,
            counts=dict(self.record.counts),
            notes=list(dict.fromkeys(self.record.notes)),
            versions_read=dict(self.tables.versions_read),
            versions_written=dict(self.tables.versions_written),
        )


@contextmanager
def running(lake: Lake, name: str, settings: Settings, /, **arguments: Any) -> Iterator[Job]:
    """Start a job, and record it in `runs` when it ends. One that fails creates no lake."""
    job = Job.of(lake, name, **arguments)
    # Held throughout, so that a second job is refused before its work and not after it.
    with lake.writing() if lake.takes_one_job else nullcontext():
        try:
            if settings.catalog:
                register(lake, settings.catalog)
            with room_for_long_rows(lake.spark), time_for_slow_steps(lake.spark), job.scratch:
                yield job
            _store_record(job, None)
        except Exception as error:
            cause = for_users(error)
            # The job's error matters more than a failure to record it.
            with suppress(Exception):
                if lake.exists():
                    # Other errors' messages can quote configuration, credentials included.
                    _store_record(job, str(cause or type(error).__name__))
            if cause:
                raise cause from None
            raise
        if settings.catalog:
            register(lake, settings.catalog)


def _store_record(job: Job, error: str | None) -> None:
    versions = {"versions_read": job.tables.versions_read, "versions_written": job.tables.versions_written}
    job.tables.append_few(RUNS, [job.record.row(error) | versions])
