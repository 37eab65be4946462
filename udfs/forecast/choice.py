"""A conditional logit: each case chooses among its candidates, somewhere unnamed, and staying, whose utility is 0."""

from typing import Any

import numpy as np
from scipy.optimize import minimize

from .pooling import Options

_L2 = 150.0


def _chances(named: np.ndarray, unnamed: np.ndarray, owner: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    named, unnamed = np.exp(np.clip(named, -40, 40)), np.exp(np.clip(unnamed, -40, 40))
    total = 1 + unnamed + np.bincount(owner, named, len(unnamed))
    return named / total[owner], unnamed / total, 1 / total


def probabilities(options: Options, model: dict[str, Any]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of each candidate; and for each case, of somewhere unnamed and of staying. A case's add up to 1."""
    named, unnamed = (getattr(options, side) @ model[side][:-1] + model[side][-1] for side in ("named", "unnamed"))
    return _chances(named, unnamed, options.candidates["case"].to_numpy())


def fit_choice(options: Options) -> dict[str, np.ndarray]:
    owner, cases = options.candidates["case"].to_numpy(), options.cases
    chosen = (options.candidates["object"] == options.candidates["outcome"]).to_numpy(float)
    elsewhere = cases["moved"].to_numpy(float) - np.bincount(owner, chosen, len(cases))
    stayed = 1 - cases["moved"].to_numpy(float)
    sides = (options.named, options.unnamed)
    centres, scales = [side.mean(axis=0) for side in sides], [side.std(axis=0) + 0.05 for side in sides]
    first, second = (
        np.column_stack([(x - c) / s, np.ones(len(x))]) for x, c, s in zip(sides, centres, scales, strict=True)
    )
    split = first.shape[1]
    penalty = np.full(split + second.shape[1], _L2)
    penalty[[split - 1, -1]] = 0.1

    worth = cases["worth"].to_numpy()

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        named, unnamed, staying = _chances(first @ weights[:split], second @ weights[split:], owner)
        fit = worth[owner] @ (chosen * np.log(named)) + worth @ (elsewhere * np.log(unnamed) + stayed * np.log(staying))
        gradient = np.concatenate([(worth[owner] * (named - chosen)) @ first, (worth * (unnamed - elsewhere)) @ second])
        return penalty @ weights**2 / 2 - fit, gradient + penalty * weights

    best = minimize(loss, np.zeros(len(penalty)), jac=True, method="L-BFGS-B", options={"ftol": 1e-12}).x
    parts = zip(("named", "unnamed"), np.split(best, [split]), centres, scales, strict=True)
    return {side: np.append(w[:-1] / scale, w[-1] - w[:-1] @ (centre / scale)) for side, w, centre, scale in parts}
