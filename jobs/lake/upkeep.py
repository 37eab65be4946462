"""Merges a table's small files, and deletes the files that no kept version needs."""

from pyspark.sql import SparkSession

from ..runtime.session import session_with
from ..runtime.storage import Location
from .delta_log import DeltaLog

# By default Delta keeps a replaced file for a week, and a commit for 30 days.
KEPT_SECONDS = 7 * 86400
_SURELY_UNEXPIRED_SECONDS = 29 * 86400
_SMALL, _MERGED = 32 << 20, 256 << 20


def merge_small_files(folder: Location) -> int:
    """The number of files saved. Rows do not change, and earlier versions stay readable."""
    listed = DeltaLog(folder).data_files(even_if_many=False)
    # OPTIMIZE takes several Spark jobs to find that it has nothing to do.
    if listed is not None and sum(file.size < _SMALL for file in listed) < 2:
        return 0
    options = {
        "spark.databricks.delta.optimize.minFileSize": _SMALL,
        "spark.databricks.delta.optimize.maxFileSize": _MERGED,
    }
    done = session_with(folder.spark, options).sql(f"OPTIMIZE delta.`{folder.uri}`").collect()[0].metrics
    return done.numFilesRemoved - done.numFilesAdded


def vacuum(spark: SparkSession, uri: str) -> None:
    """Keeps the table's own `delta.deletedFileRetentionDuration`: Delta forgets replaced files after that."""
    # Delta otherwise lists the folder in 10,000 tasks.
    options = {"spark.sql.sources.parallelPartitionDiscovery.parallelism": spark.sparkContext.defaultParallelism}
    session_with(spark, options).sql(f"VACUUM delta.`{uri}`")


def clean_up_log(folder: Location) -> None:
    """Delete the expired commits, unless the version that was the newest a week ago might be among them."""
    ages = folder.ages("_delta_log/*.json")
    older = [age for age in ages if age > KEPT_SECONDS]
    if older and (len(older) == len(ages) or min(older) < _SURELY_UNEXPIRED_SECONDS):
        DeltaLog(folder).delete_expired_commits()
