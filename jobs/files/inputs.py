"""Whatever a user gives to be read, as staged records: files, or a Spark or pandas DataFrame."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, cast

import pyarrow as pa
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame

from ...conf.errors import SakiyomiError, as_shown
from ...udfs.files.columns import Layout, listed
from ...udfs.files.formats import is_json_document
from ...udfs.files.staging import stage_file, staged_shape
from ...udfs.files.storage import File, Storage
from ..runtime.causes import cause_of
from ..runtime.frames import map_stream
from ..runtime.meters import start_meter
from ..runtime.progress import say
from ..runtime.scratch import Scratch
from ..runtime.storage import Paths, list_files, worker_storage
from .listing import Source, sources_of, strays_among
from .scans import alike, numbered, scanned
from .typed import staged_rows

if TYPE_CHECKING:
    import pandas as pd

Input: TypeAlias = "Paths | DataFrame | pd.DataFrame"
_A_FRAME = "the DataFrame"


class Read(NamedTuple):
    """The column `file` of `rows` indexes `names`. `documents` are the numbers of the JSON files."""

    rows: DataFrame
    names: list[str]
    documents: frozenset[int] = frozenset()
    notes: Sequence[str] = ()


class _Texts(NamedTuple):
    """Files that workers read, and whether nothing else is read with them."""

    sources: list[Source]
    storage: Storage
    encoding: str
    is_alone: bool


def is_frame(given: Input) -> bool:
    return hasattr(given, "columns")


def described(given: Input) -> object:
    """For the record of a run, which must not hold a frame's rows."""
    return "a DataFrame" if is_frame(given) else given


def read_input(scratch: Scratch, given: Input, layout: Layout, encoding: str) -> Read:
    if not is_frame(given):
        return _read_files(scratch, list_files(scratch.spark, cast(Paths, given)), layout, encoding)
    import pandas as pd

    if not isinstance(given, DataFrame | pd.DataFrame):
        kind = type(given).__module__.partition(".")[0]
        raise SakiyomiError(f"a {kind} DataFrame cannot be read. Give a classic Spark one, or a pandas one.")
    if repeated := [name for name, count in Counter(map(str, given.columns)).items() if count > 1]:
        raise SakiyomiError(f"{_A_FRAME} has two columns named {repeated[0]}. Drop or rename one.")
    if isinstance(given, pd.DataFrame):
        return Read(_read_pandas(scratch, given, layout), [_A_FRAME])
    if given.isStreaming:
        raise SakiyomiError(f"{_A_FRAME} is a stream. Ingest each of its batches, in foreachBatch.")
    say(f"Reading {_A_FRAME}")
    with _explained(_A_FRAME):
        # Read once: it may be a query of a database, which is slow and can change.
        return Read(staged_rows(scratch.cache(numbered(given, 0)), {0: _A_FRAME}, layout), [_A_FRAME])


def _read_files(scratch: Scratch, files: list[File], layout: Layout, encoding: str) -> Read:
    strays = strays_among(files)
    sources = sources_of([file for file in files if file not in strays])
    parts = []
    for group in alike(scratch.spark, [it for it in sources if it.is_typed]):
        say(_reading(group))
        others = f", or one of the {len(group) - 1:,} like it," * (len(group) > 1)
        with _explained(group[0].name + others, "delta" if group[0].files[0].is_delta else "parquet"):
            parts.append(staged_rows(scanned(scratch.spark, group), {it.number: it.name for it in group}, layout))
    if texts := [it for it in sources if not it.is_typed]:
        storage = worker_storage(scratch.spark, [it.files[0].uri for it in texts])
        parts.append(_read_text(scratch, _Texts(texts, storage, encoding, is_alone=len(sources) == 1), layout))
    return Read(
        rows=reduce(DataFrame.unionByName, parts),
        names=[it.name for it in sources],
        documents=frozenset(it.number for it in texts if is_json_document(it.files[0])),
        notes=[f"Passed over, as not data: {listed(list(strays.values()), 5)}"] if strays else [],
    )


def _read_pandas(scratch: Scratch, frame: "pd.DataFrame", layout: Layout) -> DataFrame:
    """As JSON Lines, which hold whatever a column may: mixed types, lists, or nothing."""
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame.columns])
    # ISO dates are in UTC. Fifteen decimals are the most that pandas writes.
    lines = frame.to_json(orient="records", lines=True, date_format="iso", double_precision=15, default_handler=str)
    file = File(f"{_A_FRAME}.jsonl", len(lines), 0)
    storage = Storage(in_memory={file.uri: lines.encode()})
    return _read_text(scratch, _Texts([Source(0, _A_FRAME, [file])], storage, "utf-8", is_alone=True), layout)


def _read_text(scratch: Scratch, texts: _Texts, layout: Layout) -> DataFrame:
    shared, size = scratch.broadcast(texts), sum(it.files[0].size for it in texts.sources)
    meter = start_meter(scratch, _reading(texts.sources), size, "bytes")

    def read(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        sources, storage, encoding, is_alone = shared.value
        for batch in batches:
            for source in (sources[index] for index in batch["id"].to_pylist()):
                yield from stage_file(source.files[0], source.number, storage, layout, encoding, is_alone)

    count = len(texts.sources)
    tasks = scratch.spark.range(0, count, 1, min(count, 4 * scratch.cores))
    return map_stream(tasks, meter.around(read), staged_shape(layout))


def _reading(sources: Sequence[Source]) -> str:
    first = as_shown(sources[0].name.rpartition("/")[2])
    return f"Reading {first}" + f" and {len(sources) - 1:,} more" * (len(sources) > 1)


@contextmanager
def _explained(source: str, kind: str = "") -> Iterator[None]:
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        raise SakiyomiError(f"{source} is not readable{kind and f' as {kind}'}: {cause_of(error)[:300]}") from None
