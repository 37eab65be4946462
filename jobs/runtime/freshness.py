"""Which stored results to show as the newest, once input has been removed."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F


def last_removal(runs: DataFrame) -> int | None:
    """When input was last removed, in microseconds."""
    removals = runs.where(F.try_element_at("counts", F.lit("removed")) > 0)
    return removals.agg(F.max(F.unix_micros("started_at"))).collect()[0][0]


def newest_days(rows: DataFrame, runs: DataFrame, removal: int | None, *per: str) -> DataFrame:
    """The latest `as_of` of each group. A run since the removal wins, even if its date is earlier."""
    ranked = rows.withColumn("is_fresh", F.lit(True))
    if removal:
        later = runs.where(F.unix_micros("started_at") > removal)
        ranked = rows.join(later.select("run_id", F.lit(True).alias("is_fresh")), "run_id", "left")
    return ranked.groupBy(*per).agg(F.max(F.struct("is_fresh", "as_of"))["as_of"].alias("as_of"))
