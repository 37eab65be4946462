"""Runs a fit: in one task if the rows fit there, and else on the driver, over sums that the executors make."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ....conf.settings import Paper, Tfidf
from ....udfs.arrays import pack, unpack
from ....udfs.forecast.paper import Columns, dealt, in_order
from ....udfs.forecast.paper_fitting import Fitted, Problem, Share, Total
from ....udfs.parcels import PARCEL
from ...runtime.frames import Batches, map_stream, to_arrow
from ...runtime.scratch import Scratch
from ...text.terms import vocabulary_of
from ..model import Weights
from .features import counted

Fit = Callable[[Total, Problem], Fitted]
_MAX_OUTLETS = 5000
# A cell is one term of one article, and takes 12 bytes.
_CELLS_PER_SHARE, _CELLS_IN_ONE_TASK = 4_000_000, 40_000_000
# Each task sends the driver one gradient.
_MAX_TASKS = 64
_PACKED = pa.schema({"packed": pa.binary()})


@dataclass(frozen=True, eq=False)
class Training:
    """`parcels` hold the labelled rows and their features, in `tasks` partitions."""

    parcels: DataFrame
    tasks: int
    terms: pa.Array
    outlets: pa.Array
    min_df: int

    def weights(self, fit: Fit, folds: range, settings: Paper) -> Weights:
        problem = Problem(Columns(len(self.terms), self.outlets), folds, self.min_df, settings)

        def fit_here(parcels: Batches) -> Batches:
            shares = list(problem.shares(parcels))
            yield _as_batch(fit(lambda of_share: reduce(np.add, map(of_share, shares)), problem))

        (fitted,) = self._results(fit_here) if self.tasks == 1 else [fit(partial(self._total, problem), problem)]
        return fitted | {"terms": self.terms.to_pylist(), "outlets": self.outlets.to_pylist()}

    def _total(self, problem: Problem, of_share: Callable[[Share], np.ndarray]) -> np.ndarray:
        def add(parcels: Batches) -> Batches:
            yield _as_batch({"sum": sum(map(of_share, problem.shares(parcels)))})

        return reduce(np.add, (result["sum"] for result in self._results(add)))

    def _results(self, of_task: Callable[[Batches], Batches]) -> list[Weights]:
        return [unpack(row.packed) for row in map_stream(self.parcels, of_task, _PACKED).collect()]


def _as_batch(values: Weights) -> pa.RecordBatch:
    return pa.record_batch([[pack(values)]], _PACKED)


def training_of(scratch: Scratch, articles: DataFrame, reports: DataFrame, settings: Tfidf, tasks: int = 0) -> Training:
    rows = counted(scratch, articles, reports.select("article_id", "days", "label", "weight", "folds"), settings)
    vocabulary = vocabulary_of(scratch, rows.blocks, settings)
    cells = pc.sum(vocabulary["df"], min_count=0).as_py()
    tasks = tasks or (1 if cells <= _CELLS_IN_ONE_TASK else min(scratch.cores, _MAX_TASKS))
    packer = scratch.packer(max(math.ceil(cells / _CELLS_PER_SHARE), tasks))
    parcels = rows.vectors(scratch, vocabulary["term"]).map(partial(dealt, packer=packer), PARCEL).shuffled(tasks)
    ordered = scratch.cache(parcels.map(partial(in_order, packer=packer), PARCEL).to_frame())
    return Training(ordered, tasks, vocabulary["term"], _commonest_outlets(articles, reports), settings.min_df)


def _commonest_outlets(articles: DataFrame, reports: DataFrame) -> pa.Array:
    used = articles.where(F.col("outlet").isNotNull()).join(reports, "article_id", "left_semi")
    commonest = used.groupBy("outlet").count().orderBy(F.desc("count"), "outlet").limit(_MAX_OUTLETS)
    return to_arrow(commonest.select("outlet"))["outlet"].combine_chunks()
