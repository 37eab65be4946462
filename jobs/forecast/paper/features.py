"""The training rows' features, for any number of folds at once."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ....conf.settings import Tfidf
from ....udfs.forecast.paper import document_frequencies
from ...frames import spread, to_arrow
from ...run import Run
from ...tfidf.steps import article_text, count_terms, vectors_of, vocabulary_of

_MAX_OUTLETS = 5000
_ROWS_PER_TASK = 20_000
# Each task sends the driver one gradient.
_MAX_TASKS = 64


def article_blocks(run: Run, articles: DataFrame, rows: DataFrame, settings: Tfidf) -> DataFrame:
    """Term counts, once for each article that has a row."""
    used = articles.join(rows, "article_id", "left_semi")
    return count_terms(
        run, spread(used.select(F.col("article_id").alias("id"), article_text().alias("text"))), settings
    )


def article_features(run: Run, articles: DataFrame, blocks: DataFrame, terms: pa.Array) -> DataFrame:
    """`article_id`, `indices`, `values` and `outlet`."""
    vectors = vectors_of(run, blocks, terms).withColumnRenamed("id", "article_id")
    return vectors.join(articles.select("article_id", "outlet"), "article_id")


class Training:
    """`rows` hold raw features. `scale` has a column for each fold: its idf, 1 for outlets, and 1/σ for timing.

    A term that a fold's articles lack has an idf of 0 there, so no fold learns from another's articles.
    """

    def __init__(
        self, run: Run, articles: DataFrame, reports: DataFrame, blocks: DataFrame, settings: Tfidf, tasks: int = 0
    ) -> None:
        self.run, self.settings, self._reports = run, settings, reports
        self.terms = to_arrow(vocabulary_of(blocks, settings).select("term"))["term"].combine_chunks()
        self.features = run.cache(article_features(run, articles, blocks, self.terms))
        by_use = self.features.where(F.col("outlet").isNotNull()).groupBy("outlet").count()
        commonest = by_use.orderBy(F.desc("count"), "outlet").limit(_MAX_OUTLETS)
        self.outlets = to_arrow(commonest.select("outlet"))["outlet"].combine_chunks()
        cores = run.spark.sparkContext.defaultParallelism
        self.tasks = tasks or min(reports.count() // _ROWS_PER_TASK + 1, cores, _MAX_TASKS)

    def of_folds(self, first: int, count: int) -> "Folds":
        within = F.filter("folds", lambda fold: (fold >= first) & (fold < first + count))
        return Folds(self, self._reports.withColumn("folds", F.transform(within, lambda fold: fold - first)), count)


class Folds:
    def __init__(self, training: Training, reports: DataFrame, count: int) -> None:
        self.training, self.count, self._reports = training, count, reports
        # A fixed order makes sums, and so models, repeat exactly.
        joined = reports.join(training.features, "article_id").repartition(training.tasks, "article_id")
        ordered = joined.sortWithinPartitions("article_id", "window_close", "subject", "label")
        self.rows = ordered.select("indices", "values", "outlet", "days", "label", "weight", "folds")
        each = reports.select(F.explode("folds").alias("fold"), "weight", "days")
        moments = each.groupBy("fold").agg(*(F.sum(F.col("weight") * F.col("days") ** n) for n in range(3))).collect()
        self.weight, days, squares = np.array([row[1:] for row in sorted(moments)]).T
        self._sigma = np.sqrt(np.maximum(squares / self.weight - (days / self.weight) ** 2, 0))

    @cached_property
    def scale(self) -> np.ndarray:
        training, count = self.training, self.count
        terms = len(training.terms)
        member = F.array_distinct(F.flatten(F.collect_list("folds"))).alias("folds")
        articles = self._reports.groupBy("article_id").agg(member).join(training.features, "article_id")
        counted = summed(
            articles.select("indices", "folds").coalesce(_MAX_TASKS),
            lambda batch: document_frequencies(batch, terms, count),
        ).reshape(-1, count)
        df, total = counted[:-1], counted[-1]
        idf = np.where(df >= training.settings.min_df, np.log(total / np.maximum(df, 1)), 0)
        # The mean is left in, because the unpenalised constant absorbs it.
        timing = np.divide(1, self._sigma, out=np.zeros(count), where=self._sigma > 1e-6)
        return np.vstack([idf, np.ones((len(training.outlets), count)), timing, np.ones(count)])


def summed(rows: DataFrame, of_batch: Callable[[pa.RecordBatch], np.ndarray]) -> np.ndarray:
    """The flattened sum of an array over every batch, added up within each task first."""

    def add(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        total = sum(of_batch(batch) for batch in batches if batch.num_rows)
        if isinstance(total, np.ndarray):
            yield pa.RecordBatch.from_pydict({"total": [total.tobytes()]})

    return np.sum([np.frombuffer(row.total) for row in rows.mapInArrow(add, "total binary").collect()], axis=0)
