"""The calendar's section: the events that were discovered, and those that were asked about."""

from pyspark.sql import functions as F

from ...schemas.recurrence import CALENDAR, OCCURRENCES, RECURRENCES
from ...udfs.recurrence.registry import RECURRENCE_MODELS
from ..runtime.frames import greatest_rows
from .results import Results, Section, cut

_OCCURRENCES = 40


def calendar(results: Results) -> Section:
    """Soonest first, and last the queries that have no date."""
    headline = cut(F.col("headline")).alias("headline")
    by_answer = results.tables[OCCURRENCES].groupBy(*OCCURRENCES.key)
    past = by_answer.agg(
        greatest_rows(_OCCURRENCES, "peak_date", headline).alias("past"), F.count("*").alias("occurrences")
    )
    asked = results.newest(RECURRENCES, "query", "model").drop("mentions", "expected")
    asked = asked.join(past, list(OCCURRENCES.key), "left").withColumn("is_asked", F.lit(True))

    # An event that was also asked about is shown once, by whichever answer is newer.
    discovered = results.newest(CALENDAR).withColumn("terms", F.coalesce("terms", F.array("query")))
    names = discovered.select(F.explode("terms").alias("query"), "name", F.col("as_of").alias("discovered_as_of"))
    names = names.withColumn("model", F.lit(RECURRENCE_MODELS.default)).dropDuplicates(["query"])
    asked = asked.join(names, ["query", "model"], "left")
    asked = asked.where(~(F.col("as_of") < F.col("discovered_as_of")).eqNullSafe(True))
    answered = asked.dropna(subset=["discovered_as_of", "next_date"]).select(F.col("query").alias("term"))
    discovered = discovered.join(answered, F.array_contains("terms", F.col("term")), "left_anti")

    events = asked.unionByName(discovered.drop("terms").withColumn("headline", headline), allowMissingColumns=True)
    events = events.withColumn("next_start", F.coalesce("next_start", "next_date"))
    return results.first(events.orderBy(F.asc_nulls_last("next_start"), "query", "model"))
