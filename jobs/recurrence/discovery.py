"""Finds what recurs in an archive, with no query given."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...schemas.recurrence import CALENDAR
from ...udfs.batches import bounded
from ...udfs.recurrence.phrases import PHRASE_COUNT, phrase_counts
from ...udfs.recurrence.queries import parse_queries
from ..runtime.frames import map_stream

_FEWEST_ARTICLES = 20
# A term in more of a large archive than this is a part of speech, not an event.
_MOST_SHARE, _LARGE = 0.003, 5000
# Among thousands of terms, a few reach an ordinary confidence by chance.
_LEAST_CONFIDENCE = 0.95
_SAME_EVENT_DAYS = 10


def calendar_of(answers: DataFrame) -> DataFrame:
    recurring = answers.where(F.col("periodic") & (F.col("confidence") >= _LEAST_CONFIDENCE))
    return _without_parts(recurring.withColumn("occurrences", F.size("occurrences")).select(*CALENDAR.supplied))


def frequent_queries(texts: DataFrame, articles: int, limit: int) -> list[str]:
    counts = map_stream(texts, lambda batches: map(phrase_counts, bounded(batches)), PHRASE_COUNT)
    totals = counts.groupBy("term").agg(F.sum("df").alias("df"))
    usable = totals.where(F.col("df").between(_FEWEST_ARTICLES, max(_MOST_SHARE * articles, _LARGE)))
    terms = [
        f'"{row.term}"' if " " in row.term else row.term for row in usable.orderBy(F.desc("df"), "term").take(limit)
    ]
    # A word and its plural are one query; the commoner spelling names it.
    return list(dict(zip(parse_queries(terms[::-1]), terms[::-1], strict=True)).values())


def _without_parts(calendar: DataFrame) -> DataFrame:
    """Drop `derby` where `"kentucky derby"` is due at the same time and has most of its articles."""
    phrases = calendar.where(F.col("query").startswith('"')).select(
        F.explode(F.split(F.translate("query", '"', ""), " ")).alias("word"),
        F.col("next_date").alias("due"),
        F.col("articles").alias("phrase_articles"),
    )
    is_part = (F.col("query") == F.col("word")) & (F.abs(F.datediff("next_date", "due")) <= _SAME_EVENT_DAYS)
    return calendar.join(phrases, is_part & (F.col("phrase_articles") * 2 >= F.col("articles")), "left_anti")
