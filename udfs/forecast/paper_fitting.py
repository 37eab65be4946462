"""Fits the published models by L-BFGS. Folds are independent and share each pass: every array has a column for each."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.optimize import minimize
from scipy.special import expit

from ...conf.settings import Paper
from ..parcels import unpacked
from ..ragged import Ragged
from ..text.terms import incidence
from .paper import Columns, PaperRows

# p(1 − p), for a label as rare as a true rumour.
_TYPICAL_VARIANCE = 0.1


class Share(NamedTuple):
    """Some of the training rows. One that is not in a fold has no weight there."""

    rows: PaperRows
    labels: np.ndarray
    weights: np.ndarray


# Adds up what a function gives for each share, wherever those are.
Total = Callable[[Callable[[Share], np.ndarray]], np.ndarray]
# `f`, and perhaps `g`: weights on the unscaled features. `loss`: the objective at each step.
Fitted = dict[str, np.ndarray]


class Problem(NamedTuple):
    columns: Columns
    folds: range
    min_df: int
    settings: Paper

    def shares(self, parcels: Iterable[pa.RecordBatch]) -> Iterator[Share]:
        for parcel in (parcel for batch in parcels for parcel in batch["rows"]):
            (articles,) = unpacked(parcel).combine_chunks().to_batches()
            rows = PaperRows.of(articles, self.columns)
            every_fold = incidence(Ragged.from_arrow(rows.fields["folds"]), max(self.settings.splits, self.folds.stop))
            is_in_fold = every_fold[:, self.folds.start : self.folds.stop].toarray()
            labels, weights = (rows.fields[name].to_numpy()[:, None] for name in ("label", "weight"))
            yield Share(rows, labels, is_in_fold * weights)


class _Scales(NamedTuple):
    """`features` turns raw features into the paper's: idf for terms, 1/σ for timing, and 1 for the others."""

    features: np.ndarray
    total_weight: np.ndarray


def fit_logistic(total: Total, problem: Problem, text_only: bool) -> Fitted:
    scale, total_weight = _scales(total, problem)
    if text_only:
        scale[problem.columns.terms : -1] = 0
    penalty = np.full((len(scale), 1), problem.settings.l2)
    penalty[-1] = 0
    # Steps are taken in units of each weight's curvature, or the rare terms would need hundreds.
    curvature = total(_squares) / total_weight * scale**2 * _TYPICAL_VARIANCE + penalty
    unit = np.divide(1, np.sqrt(curvature), out=np.zeros_like(scale), where=curvature > 0)

    def means(weights: np.ndarray) -> np.ndarray:
        return total(partial(_logistic_gradient, weights=weights)) / total_weight

    f, losses = _minimised(means, scale * unit, penalty * unit**2, problem.settings.iterations)
    return {"f": f, "loss": losses}


def fit_confidence(total: Total, problem: Problem) -> Fitted:
    """The weights are the terms' (for f), the outlets', the timing's and a constant (for g), and f's constant."""
    terms, settings = problem.columns.terms, problem.settings
    scale, total_weight = _scales(total, problem)
    scale = np.vstack([scale, np.ones(len(problem.folds))])
    penalty = np.full((len(scale), 1), settings.l2)
    penalty[-2:] = 0

    def means(weights: np.ndarray) -> np.ndarray:
        return total(partial(_confidence_gradient, weights=weights, gamma=settings.gamma)) / total_weight

    weights, losses = _minimised(means, scale, penalty, settings.iterations)
    weights, f_constant = weights[:-1], weights[-1]
    f, g = np.zeros_like(weights), np.zeros_like(weights)
    f[:terms], f[-1], g[terms:] = weights[:terms], f_constant, weights[terms:]
    return {"f": f, "g": g, "loss": losses}


def _minimised(
    means: Callable[[np.ndarray], np.ndarray], scale: np.ndarray, penalty: np.ndarray, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """The raw features' weights, and each step's loss. `means` gives the gradient, and in its last row the loss."""
    tried: list[np.ndarray] = []
    taken: list[np.ndarray] = []

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(scale.shape)
        gradient, (loss,) = np.split(means(weights * scale), [len(scale)])
        tried.append(loss + (penalty * weights**2).sum(axis=0) / 2)
        return tried[-1].sum(), (gradient * scale + penalty * weights).ravel()

    options, start = {"maxiter": steps, "gtol": 1e-7}, np.zeros(scale.size)
    best = minimize(
        objective, start, jac=True, method="L-BFGS-B", options=options, callback=lambda _: taken.append(tried[-1])
    )
    return best.x.reshape(scale.shape) * scale, np.pad([tried[0], *taken], ((0, steps - len(taken)), (0, 0)), "edge")


def _scales(total: Total, problem: Problem) -> _Scales:
    """A term that a fold's articles lack has an idf of 0 there, so no fold learns from another's articles."""
    df, (articles, weight, days, squared_days) = np.split(total(_counts), [problem.columns.terms])
    idf = np.where(df >= problem.min_df, np.log(articles / np.maximum(df, 1)), 0)
    sigma = np.sqrt(np.maximum(squared_days / weight - (days / weight) ** 2, 0))
    # The mean is left in, because the unpenalised constant absorbs it.
    timing = np.divide(1, sigma, out=np.zeros_like(sigma), where=sigma > 1e-6)
    of_outlets = np.ones((len(problem.columns.outlets), len(problem.folds)))
    return _Scales(np.vstack([idf, of_outlets, timing, np.ones_like(timing)]), weight)


def _counts(share: Share) -> np.ndarray:
    """Each term's df; the articles; and the weighted sums of 1, the days and their squares."""
    text, days = share.rows.text, share.rows.fields["days"].to_numpy()
    is_in_fold = (share.rows.by_article(share.weights) > 0).astype(np.float32)
    df = incidence(Ragged(text.indices, text.indptr), text.shape[1]).T @ is_in_fold
    return np.vstack([df, is_in_fold.sum(axis=0), *(days**power @ share.weights for power in range(3))])


def _squares(share: Share) -> np.ndarray:
    rows = share.rows
    return np.vstack([rows.text.power(2).T @ rows.by_article(share.weights), rows.rest.power(2).T @ share.weights])


def _logistic_gradient(share: Share, weights: np.ndarray) -> np.ndarray:
    rows = share.rows
    of_terms, of_rest = np.split(weights, [rows.text.shape[1]])
    logit = rows.text_times(of_terms) + rows.rest @ of_rest
    losses = share.weights * (np.logaddexp(0, logit) - share.labels * logit)
    by_logit = share.weights * (expit(logit) - share.labels)
    return np.vstack([rows.text.T @ rows.by_article(by_logit), rows.rest.T @ by_logit, losses.sum(axis=0)])


def _confidence_gradient(share: Share, weights: np.ndarray, gamma: float) -> np.ndarray:
    """Of Σ γ(1 − g) + g(y − f)²."""
    rows = share.rows
    of_terms, of_rest, f_constant = np.split(weights, [rows.text.shape[1], len(weights) - 1])
    f, g = expit(rows.text_times(of_terms) + f_constant), expit(rows.rest @ of_rest)
    error = f - share.labels
    losses = share.weights * (gamma * (1 - g) + g * error**2)
    by_f = share.weights * 2 * g * error * f * (1 - f)
    by_g = share.weights * (error**2 - gamma) * g * (1 - g)
    return np.vstack([rows.text.T @ rows.by_article(by_f), rows.rest.T @ by_g, by_f.sum(axis=0), losses.sum(axis=0)])
