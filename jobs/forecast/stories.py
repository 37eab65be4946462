"""Sets each day's stories beside those of the forecast before."""

from collections.abc import Sequence
from datetime import date

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf.presets import Snapshot
from ..runtime.frames import literal_frame

PAIR = ["subject", "object"]


def days_of(rows: DataFrame) -> list[date]:
    return sorted(row.as_of for row in rows.select("as_of").distinct().collect())


def with_previous_scores(stories: DataFrame, stored: DataFrame | None, snapshots: Sequence[Snapshot]) -> DataFrame:
    """`stored` are the preset's. The forecast before is the latest one, stored or new, of the same window."""
    new_days = [snapshot.as_of for snapshot in snapshots]
    days = sorted({*new_days, *(days_of(stored) if stored else ())})
    day_before = dict(zip(days[1:], days, strict=False))
    steps = [
        {"as_of": day_before[it.as_of], "next": it.as_of}
        for it in snapshots
        if day_before.get(it.as_of, date.min) > it.opens
    ]
    if not steps:
        return stories.withColumn("previous_score", F.lit(None).cast("double"))
    every = stories.select("as_of", *PAIR, "score")
    if stored:
        every = every.unionByName(
            stored.where(~F.col("as_of").cast("string").isin(*map(str, new_days))).select(*every.columns)
        )
    previous = every.join(F.broadcast(literal_frame(stories.sparkSession, steps, "as_of date, next date")), "as_of")
    previous = previous.select(F.col("next").alias("as_of"), *PAIR, F.col("score").alias("previous_score"))
    return stories.join(previous, ["as_of", *PAIR], "left")
