"""Which of users' files are read together, and in what order."""

import re
from typing import NamedTuple

from ...udfs.files.formats import is_parquet
from ...udfs.files.storage import File
from ..runtime.storage import in_natural_order

_HOLDS_NO_RECORDS = re.compile(
    r"(?i)\.(html?|css|js|md|pdf|png|jpe?g|gif|svg|webp|py|ipynb)$|/(readme|license)(\.txt)?$"
)
_IS_A_PART = re.compile(r"/part[-._][^/]*$|=[^/]*/[^/]*$")
_PARTITIONS_AND_PART = re.compile(r"(/[^/]+=[^/]*)*/[^/]*$")
# Spark, Arrow and Dask name the files of one write by one random id.
_WRITE_ID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){4}[0-9a-f]{8}")


class Source(NamedTuple):
    """A file, a Delta table, or the parts of a Parquet data set in the order written."""

    number: int
    name: str
    files: list[File]

    @property
    def is_typed(self) -> bool:
        return self.files[0].is_delta or is_parquet(self.files[0])

    @property
    def is_partitioned(self) -> bool:
        """Whether the names of its folders hold columns."""
        return any("/" in file.name.removeprefix(f"{self.name}/") for file in self.files if file.name != self.name)


def strays_among(files: list[File]) -> dict[File, str]:
    """The pages and pictures among a crawler's files, with their names. If there is nothing else, they are tried."""
    strays = {file: file.name.rpartition("/")[2] for file in files if _HOLDS_NO_RECORDS.search(file.uri)}
    return {} if len(strays) == len(files) else strays


def sources_of(files: list[File]) -> list[Source]:
    groups: dict[str, list[File]] = {}
    for file in files:
        is_part = is_parquet(file) and _IS_A_PART.search(file.uri)
        groups.setdefault(_PARTITIONS_AND_PART.sub("", file.name) if is_part else file.name, []).append(file)
    return [Source(number, name, _in_order_written(parts)) for number, (name, parts) in enumerate(groups.items())]


def _in_order_written(files: list[File]) -> list[File]:
    """By folder, then by when each write began, then by name. Spark itself reads the largest first."""

    def write_of(file: File) -> tuple[str, str]:
        folder, _, name = file.uri.rpartition("/")
        return folder, found[0] if (found := _WRITE_ID.search(name)) else ""

    began = {write_of(file): file.modified for file in sorted(files, key=lambda file: -file.modified)}
    return sorted(
        files, key=lambda file: (in_natural_order(write_of(file)[0]), began[write_of(file)], in_natural_order(file.uri))
    )
