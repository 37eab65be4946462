"""What came of the cases. This uses all the facts, whatever the as-of date: it checks forecasts, and informs none."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ..runtime.days import day_literal
from .corpus import Corpus, histories_of, object_on


def closed_cases(corpus: Corpus, cases: DataFrame) -> DataFrame:
    covered = F.col("window_close") <= day_literal(corpus.facts_through())
    return cases.where(covered).select("preset", "window_close", "subject").distinct()


def outcomes_of(corpus: Corpus, closed: DataFrame) -> DataFrame:
    # A stored forecast's subject may have no claim left, or none that this run has read.
    histories = histories_of(closed, corpus.knowledge.facts) if corpus.preset.horizon_days else corpus.histories
    return closed.join(histories, "subject", "left").select(*closed.columns, object_on("window_close").alias("object"))
