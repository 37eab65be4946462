"""Parquet and Delta sources as DataFrames. Spark itself reads them, in one scan for all that have the same columns."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pyarrow.parquet as pq
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from ...udfs.files.storage import File
from ..runtime.frames import literal_frame
from ..runtime.internals import hadoop_configuration, jvm
from ..runtime.session import changed_settings, session_with
from ..runtime.storage import literal_paths, worker_storage
from .listing import Source

# What a scan adds to the user's columns: the source's number, and the order within it.
ORIGIN = {"file": "sakiyomi_file", "part": "sakiyomi_part", "position": "sakiyomi_position"}
_PATH = "sakiyomi_path"
# Hadoop cannot name the checksum file of a local file whose own name holds a colon.
_WITHOUT_CHECKSUM_FILES = {
    "fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
    "fs.file.impl.disable.cache": "true",
}
_FOOTERS_AT_ONCE = 8


def alike(spark: SparkSession, sources: Sequence[Source]) -> list[list[Source]]:
    """Groups that one scan can read."""
    plain = [it for it in sources if not (it.files[0].is_delta or it.is_partitioned)]
    schemas = _schemas(spark, [file for it in plain for file in it.files]) if len(plain) > 1 else {}
    groups: dict[Hashable, list[Source]] = defaultdict(list)
    for source in sources:
        its = frozenset(map(schemas.get, source.files))
        groups[source.number if None in its else its].append(source)
    return list(groups.values())


def scanned(spark: SparkSession, sources: Sequence[Source]) -> DataFrame:
    first = sources[0]
    if not first.files[0].is_delta:
        return _read_parquet(spark, sources)
    # A row that was appended later is in a later file.
    written = F.unix_micros(F.col("_metadata.file_modification_time"))
    rows = spark.read.format("delta").load(first.files[0].uri)
    return numbered(rows, first.number).withColumn(ORIGIN["part"], written)


def numbered(rows: DataFrame, source: int) -> DataFrame:
    """With ORIGIN, in the rows' own order."""
    origin = {"file": F.lit(source), "part": F.lit(0).cast("long"), "position": F.monotonically_increasing_id() + 1}
    return rows.withColumns({ORIGIN[name]: value for name, value in origin.items()})


def quoted(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def _options_for(files: Sequence[File]) -> dict[str, str]:
    return _WITHOUT_CHECKSUM_FILES if any(":" in file.uri.rpartition("/")[2] for file in files) else {}


def _schemas(spark: SparkSession, files: Sequence[File]) -> dict[File, str | None]:
    """Through Hadoop, which reaches whatever Spark does. A damaged file has none, and so is read alone."""
    apache = jvm(spark).org.apache
    configuration = apache.hadoop.conf.Configuration(hadoop_configuration(spark))
    for key, value in _options_for(files).items():
        configuration.set(key, value)
    path_of, located = apache.hadoop.fs.Path, apache.parquet.hadoop.util.HadoopInputFile.fromPath
    open_reader, options = apache.parquet.hadoop.ParquetFileReader.open, apache.parquet.HadoopReadOptions
    reading = options.builder(configuration).build()

    def schema(file: File) -> str | None:
        try:
            with closing(open_reader(located(path_of(file.uri), configuration), reading)) as reader:
                return reader.getFileMetaData().getSchema().toString()
        except (PySparkException, Py4JJavaError):
            return None

    with ThreadPoolExecutor(_FOOTERS_AT_ONCE) as pool:
        return dict(zip(files, pool.map(schema, files), strict=True))


def _read_parquet(spark: SparkSession, sources: Sequence[Source]) -> DataFrame:
    try:
        return _parquet_rows(spark, sources)
    except (PySparkException, Py4JJavaError) as error:
        if "TIMESTAMP(NANOS" not in str(error):
            raise
    # pandas 2 saves times in nanoseconds, which Spark can read only as numbers.
    numbers = _parquet_rows(session_with(spark, {"spark.sql.legacy.parquet.nanosAsLong": "true"}), sources)
    example = sources[0].files[0].uri
    with worker_storage(spark, [example]).open(example) as file:
        times = [field.name for field in pq.read_schema(file) if getattr(field.type, "unit", None) == "ns"]
    # The union brings the rows back to the caller's session.
    rows = literal_frame(spark, [], "none int").drop("none").unionByName(numbers, allowMissingColumns=True)
    micros = {it: F.floor(F.col(quoted(it)).cast("decimal(20,0)") / 1000).cast("long") for it in times}
    return rows.withColumns({it: F.timestamp_micros(value) for it, value in micros.items()})


def _parquet_rows(spark: SparkSession, sources: Sequence[Source]) -> DataFrame:
    first, files = sources[0], [file for source in sources for file in source.files]
    options = {"mergeSchema": str(len(first.files) > 1), **_options_for(files)}
    if first.is_partitioned:
        options["basePath"] = first.name if ":/" in first.name else f"file:{first.name}"
    # Spark would otherwise list each path in a task of its own.
    listing = {"spark.sql.sources.parallelPartitionDiscovery.parallelism": str(spark.sparkContext.defaultParallelism)}
    with changed_settings(spark, listing):
        rows = spark.read.options(**options).parquet(*literal_paths(file.uri for file in files))
    position = F.col("_metadata.row_index") + 1
    if len(files) == 1:
        return numbered(rows, first.number).withColumn(ORIGIN["position"], position)
    # Spark gives a path as a URL, in which a plus is itself.
    path = F.url_decode(F.regexp_replace("_metadata.file_path", r"\+", "%2B"))
    located = rows.withColumns({ORIGIN["position"]: position, _PATH: F.regexp_replace(path, "^file:/+", "file:/")})
    places = [
        {_PATH: file.uri, ORIGIN["file"]: source.number, ORIGIN["part"]: part}
        for source in sources
        for part, file in enumerate(source.files)
    ]
    origins = literal_frame(spark, places, f"{_PATH} string, {ORIGIN['file']} int, {ORIGIN['part']} bigint")
    return located.join(F.broadcast(origins), _PATH, "left").drop(_PATH)
