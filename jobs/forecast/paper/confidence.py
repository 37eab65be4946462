"""`paper-confidence`: L-BFGS on the driver, over gradients that the executors compute and sum."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from scipy.optimize import minimize

from ....conf.settings import Paper
from ....udfs.forecast.paper import confidence_gradient, training_block
from ...frames import map_batches
from .features import Folds


def fit_confidence(folds: Folds, settings: Paper) -> dict[str, np.ndarray]:
    """`f` and `g`: for each fold, weights on the raw features. The folds are independent, and share each pass."""
    terms, outlets, count = len(folds.training.terms), folds.training.outlets, folds.count

    def packed(batch: pa.RecordBatch) -> pa.RecordBatch:
        return pa.RecordBatch.from_pydict({"block": [training_block(batch, terms, outlets, count)]})

    blocks = folds.training.run.cache(map_batches(folds.rows, packed, "block binary"))
    scale = np.vstack([folds.scale, np.ones(count)])
    penalty = np.full((len(scale), 1), settings.l2)
    penalty[-2:] = 0
    losses: list[np.ndarray] = []
    steps: list[np.ndarray] = []

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(scale.shape)
        means = _summed_gradient(blocks, weights * scale, terms, settings.gamma) / folds.weight
        losses.append(means[-1] + (penalty * weights**2).sum(axis=0) / 2)
        return losses[-1].sum(), (means[:-1] * scale + penalty * weights).ravel()

    options = {"maxiter": settings.iterations, "gtol": 1e-7}
    start = np.zeros(scale.size)
    best = minimize(
        objective, start, jac=True, method="L-BFGS-B", options=options, callback=lambda _: steps.append(losses[-1])
    )
    weights = best.x.reshape(scale.shape) * scale
    f, g = weights[:-1].copy(), weights[:-1].copy()
    f[terms:-1], f[-1], g[:terms] = 0, weights[-1], 0
    curve = np.pad([losses[0], *steps], ((0, settings.iterations - len(steps)), (0, 0)), "edge")
    return {"f": f, "g": g, "loss": curve}


def _summed_gradient(blocks: DataFrame, weights: np.ndarray, terms: int, gamma: float) -> np.ndarray:
    def add(frames: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        total = np.zeros((len(weights) + 1, weights.shape[1]))
        for frame in frames:
            for block in frame["block"]:
                total += confidence_gradient(block, weights, terms, gamma)
        yield pd.DataFrame({"total": [total.tobytes()]})

    totals = blocks.mapInPandas(add, "total binary").collect()
    return np.sum([np.frombuffer(row.total) for row in totals], axis=0).reshape(-1, weights.shape[1])
