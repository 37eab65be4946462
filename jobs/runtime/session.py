"""Starts Spark, or joins the one that spark-submit started."""

import locale
import os
import shutil
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO

import psutil
import pyspark
from pyspark import SparkConf
from pyspark.sql import SparkSession

from ... import conf
from ...conf.errors import SakiyomiError
from ...conf.settings import DEFAULTS, Settings, Spark
from .internals import connect_to_submitted_jvm, jvm
from .jars import coordinate, jar_files
from .platforms import SPARK_3, check_java, check_packages

DELTA_EXTENSION = "io.delta.sql.DeltaSparkSessionExtension"
DELTA_CATALOG = "org.apache.spark.sql.delta.catalog.DeltaCatalog"
_HIVE = ("spark.sql.catalogImplementation", "hive")
_REFUSES_OLD_VERSIONS = "spark.databricks.delta.vacuum.enforceTimeTravelWithinDeletedFileRetentionDuration"
_changing_settings = threading.Lock()
# For each session and setting that is changed for a while: how many callers rely on that, and its value before.
_relying: Counter[tuple[SparkSession, str]] = Counter()
_before: dict[tuple[SparkSession, str], str | None] = {}
_PROOF = {
    "delta": ("Delta", "io/delta/tables/DeltaTable"),
    "nlp": ("Spark NLP", "com/johnsnowlabs/nlp/DocumentAssembler"),
    "s3": ("hadoop-aws", "org/apache/hadoop/fs/s3a/S3AFileSystem"),
}


def start_spark(
    settings: Settings = DEFAULTS, extras: Collection[str] = (), local: Mapping[str, str] | None = None
) -> SparkSession:
    """A session with Delta. `extras` may name the jars `nlp` (for stemming) and `s3`.

    `local` holds further Spark options, for when this starts the session itself.
    """
    if active := SparkSession.getActiveSession():
        return active
    if "PYSPARK_GATEWAY_PORT" in os.environ:
        return _submitted(settings)
    java = Path(os.environ["JAVA_HOME"], "bin", "java") if os.environ.get("JAVA_HOME") else "java"
    if not shutil.which(java):
        raise SakiyomiError(f"Java is missing ({java} was not found). Install Java 17, or point JAVA_HOME at it.")
    # Workers must run this interpreter, whatever is first on PATH.
    os.environ["PYSPARK_PYTHON"] = sys.executable
    # In the C locale Python reads file names as UTF-8, and Java as ASCII.
    if sys.platform == "linux" and locale.getencoding() == "ANSI_X3.4-1968":
        os.environ["LC_ALL"] = "C.UTF-8"
    options = _local_options(settings.spark, jar_files(["delta", *extras], settings.spark))
    # The metastore that spark-sql uses. Without one, nothing should be left in the working folder.
    options |= dict([_HIVE if settings.catalog else ("spark.sql.warehouse.dir", tempfile.gettempdir())])
    options |= local or {}
    with tempfile.TemporaryFile() as log:
        try:
            with _children_write_to(log):
                return SparkSession.builder.config(map=options).getOrCreate()
        except RuntimeError:
            log.seek(0)
            said = " ".join(log.read().decode(errors="replace").split())[:300]
            raise SakiyomiError(f"Spark did not start; it needs Java 17 (or 21 on Spark 4). Java: {said}") from None


def check_session(spark: SparkSession) -> None:
    """Refuse a session that no job could finish in."""
    if type(spark).__module__.startswith("pyspark.sql.connect"):
        raise SakiyomiError("this is a Spark Connect session, and sakiyomi needs a classic one, with a driver's JVM.")
    check_packages()
    arrow = (
        jvm(spark).java.lang.Class.forName("org.apache.arrow.memory.ArrowBuf").getPackage().getImplementationVersion()
    )
    check_java(jvm(spark).System.getProperty("java.specification.version"), arrow)
    require_jar(spark, "delta")
    if "delta" not in (spark.conf.get("spark.sql.extensions", "") or "").lower():
        raise SakiyomiError(
            f"this Spark session has Delta switched off. Start it with --conf spark.sql.extensions="
            f"{DELTA_EXTENSION} --conf spark.sql.catalog.spark_catalog={DELTA_CATALOG}."
        )


def require_jar(spark: SparkSession, part: str) -> None:
    name, proof = _PROOF[part]
    loader = jvm(spark).Thread.currentThread().getContextClassLoader()
    if loader.getResource(proof + ".class") is None:
        raise SakiyomiError(f"this Spark session lacks the {name} jar. Start it with --packages {coordinate(part)}.")


def session_with(spark: SparkSession, options: Mapping[str, object]) -> SparkSession:
    """A session of its own, so that the caller's keeps its settings."""
    session = spark.newSession()
    # Spark otherwise rewrites ${name} anywhere in a statement, even within quotes.
    for key, value in {"spark.sql.variable.substitute": "false", **options}.items():
        session.conf.set(key, str(value))
    return session


@contextmanager
def changed_settings(spark: SparkSession, options: Mapping[str, str]) -> Iterator[None]:
    """Change the session's settings until the last thread that asked for the change is done."""
    with _changing_settings:
        for key, value in options.items():
            if not _relying[spark, key]:
                _before[spark, key] = spark.conf.get(key, None)
                spark.conf.set(key, value)
            _relying[spark, key] += 1
    try:
        yield
    finally:
        with _changing_settings:
            for key in options:
                _relying[spark, key] -= 1
                if not _relying[spark, key]:
                    del _relying[spark, key]
                    before = _before.pop((spark, key))
                    spark.conf.unset(key) if before is None else spark.conf.set(key, before)


def any_kept_version(spark: SparkSession) -> AbstractContextManager[None]:
    """Delta 4 otherwise refuses a version that is a week old, even one that was the newest until a moment ago."""
    return changed_settings(spark, {} if SPARK_3 else {_REFUSES_OLD_VERSIONS: "false"})


def room_for_long_rows(spark: SparkSession) -> AbstractContextManager[None]:
    """Spark counts a batch in rows. Its usual thousands of long articles fill the heap, or pass Arrow's 2 GB."""
    most = {"spark.sql.parquet.columnarReaderBatchSize": 256}
    # Spark 4 also bounds an Arrow batch's bytes.
    most |= {"spark.sql.execution.arrow.maxRecordsPerBatch": 1000} if SPARK_3 else {}
    too_many = {key: str(rows) for key, rows in most.items() if not 0 < int(spark.conf.get(key) or 0) < rows}
    return changed_settings(spark, too_many)


def time_for_slow_steps(spark: SparkSession) -> AbstractContextManager[None]:
    """Spark gives a table that it chose to broadcast five minutes, though making it may mean running a model."""
    return changed_settings(spark, {"spark.sql.broadcastTimeout": "-1"})


def _submitted(settings: Settings) -> SparkSession:
    connect_to_submitted_jvm()
    given = SparkConf()
    extensions = [name for name in given.get("spark.sql.extensions", "").split(",") if name]
    given.set("spark.sql.extensions", ",".join(dict.fromkeys([*extensions, DELTA_EXTENSION])))
    given.setIfMissing("spark.sql.catalog.spark_catalog", DELTA_CATALOG)
    if settings.catalog:
        given.setIfMissing(*_HIVE)
    return SparkSession.builder.config(conf=given).getOrCreate()


def _local_options(settings: Spark, jars: list[Path]) -> dict:
    cores = settings.cores or (len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1)
    home = os.environ.get("SPARK_HOME") or Path(pyspark.__file__).parent
    java_options = [
        f'"-Dlog4j2.configurationFile={(Path(conf.__file__).parent / "log4j2.properties").as_uri()}"',
        # Batch work wants throughput, and this collector starts faster than G1.
        "-XX:+UseParallelGC",
        *(["-XX:+UseTransparentHugePages"] if sys.platform == "linux" else []),
    ]
    return {
        "spark.app.name": "sakiyomi",
        "spark.master": f"local[{cores}]",
        "spark.driver.memory": f"{settings.memory_gb or max(1, min(round(_memory_bytes() / 4 / 2**30), 1 + cores))}g",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        # Spark's own jars come first: Delta and Spark NLP bring older copies of some.
        "spark.driver.extraClassPath": os.pathsep.join(map(str, [Path(home, "jars", "*"), *jars])),
        "spark.driver.extraJavaOptions": " ".join(java_options),
        "spark.sql.extensions": DELTA_EXTENSION,
        "spark.sql.catalog.spark_catalog": DELTA_CATALOG,
        "spark.sql.session.timeZone": "UTC",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        # The defaults, 200 and 50, suit a cluster; here each task costs more than it does.
        "spark.sql.shuffle.partitions": cores,
        "spark.databricks.delta.snapshotPartitions": 1,
        # With no network to cross, broadcasting a larger table beats shuffling the other side.
        "spark.sql.adaptive.autoBroadcastJoinThreshold": "48m",
        # A broadcast table takes a whole page however small it is, 16 MB by default, until the JVM collects it.
        "spark.buffer.pageSize": "2m",
        # A task reads whole row groups, so the default 128 MB would leave cores idle.
        "spark.hadoop.parquet.block.size": 32 << 20,
        # Spark otherwise prints every plan, for a UI that is off, and recompiles code that it has evicted.
        "spark.sql.ui.explainMode": "simple",
        "spark.sql.codegen.cache.maxEntries": 1000,
        # Spark 4 otherwise sends the JVM the Python call site of every column.
        "spark.python.sql.dataFrameDebugging.enabled": "false",
    }


def _memory_bytes() -> int:
    container = Path("/sys/fs/cgroup/memory.max")
    limit = container.read_text().strip() if container.exists() else ""
    return min(psutil.virtual_memory().total, int(limit) if limit.isdigit() else sys.maxsize)


@contextmanager
def _children_write_to(log: IO[bytes]) -> Iterator[None]:
    """The JVM inherits stdout and stderr, and prints warnings there that no logging setting reaches."""
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    sys.stdout.flush()
    try:
        for descriptor in saved:
            os.dup2(log.fileno(), descriptor)
        yield
    finally:
        for descriptor, original in saved.items():
            os.dup2(original, descriptor)
            os.close(original)
