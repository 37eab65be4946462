"""A conditional logit: each case chooses among its candidates, somewhere unnamed, and staying, whose utility is 0."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import Bounds, minimize

from .pooling import Options

_CONSTANT = "constant"
# How hard a weight, and the constant, are held to where they started.
_STIFFNESS, _STIFFNESS_OF_CONSTANT = 3.0, 1.0
_REASONS = 3


class Chooser(NamedTuple):
    """The weights of the two kinds of option, and the usual candidate's features, by name. A missing one is 0."""

    named: dict[str, float]
    unnamed: dict[str, float]
    usual: dict[str, float]


# What the features mean. History seldom holds enough ended stories to teach this. These weights keep their signs: the
# features overlap, so a free fit reverses some, which forecasts no better and makes a reason absurd.
UNTAUGHT = Chooser(
    named={
        _CONSTANT: -3.0,
        "promising reports in the last days": 0.1,
        "promising reports in the last weeks": 0.1,
        "promising reports in the window": 0.1,
        "promise of the usual report": 0.3,
        "promise of the best recent report": 0.3,
        "surest report of a deal": 0.3,
        "surest report that it is done": 0.3,
        "reports of a deal": 0.3,
        "share of reports that tell of a deal": 0.3,
        "trusted outlets": 0.3,
        "number of outlets": 0.1,
        "recent reports: talks": 0.1,
        "recent reports: near": 0.3,
        "recent reports: off": -0.3,
        "recent reports: later": -0.3,
        "days without a report": -0.1,
        "the story is at: talks": 0.3,
        "the story is at: agreed": 1.0,
        "the story is at: done": 2.0,
        "the story is at: off": -1.5,
        "the story is at: later": -1.5,
        "no report is of this move": -1.5,
        "share of the promise among suitors": 0.3,
        "behind another suitor's best report": -0.3,
        "another suitor is nearer a deal": -0.3,
    },
    unnamed={_CONSTANT: -2.0},
    usual={},
)


class Chances(NamedTuple):
    """Of each candidate; and for each case, of somewhere unnamed and of staying. A case's add up to 1."""

    named: np.ndarray
    unnamed: np.ndarray
    staying: np.ndarray


def _chances(named: np.ndarray, unnamed: np.ndarray, case: np.ndarray) -> Chances:
    named, unnamed = np.exp(np.clip(named, -40, 40)), np.exp(np.clip(unnamed, -40, 40))
    total = 1 + unnamed + np.bincount(case, named, len(unnamed))
    return Chances(named / total[case], unnamed / total, 1 / total)


def _in_order(values: dict[str, float], features: pd.DataFrame) -> np.ndarray:
    return np.array([values.get(name, 0.0) for name in features.columns])


def chances_of(options: Options, chooser: Chooser) -> Chances:
    def utilities(features: pd.DataFrame, weights: dict[str, float]) -> np.ndarray:
        return features.to_numpy() @ _in_order(weights, features) + weights[_CONSTANT]

    named, unnamed = utilities(options.named, chooser.named), utilities(options.unnamed, chooser.unnamed)
    return _chances(named, unnamed, options.candidates["case"].to_numpy())


def reasons_for(features: pd.DataFrame, chooser: Chooser) -> list[list[str]]:
    """The features that set each candidate furthest from the usual one, with their effect on its log-odds."""
    unusual = features.to_numpy() - _in_order(chooser.usual, features)
    effects, names = unusual * _in_order(chooser.named, features), list(features.columns)
    strongest = np.argsort(-np.abs(effects).round(6), axis=1, kind="stable")[:, :_REASONS]
    return [
        [f"{effects[row, it]:+.1f} {names[it]}{' (low)' * bool(unusual[row, it] < 0)}" for it in columns]
        for row, columns in enumerate(strongest.tolist())
    ]


class _Side(NamedTuple):
    """One kind of option, as the fit sees it: centred features and a column of ones."""

    names: list[str]
    centre: np.ndarray
    matrix: np.ndarray
    start: np.ndarray
    stiffness: np.ndarray

    @classmethod
    def of(cls, features: pd.DataFrame, weights: dict[str, float]) -> "_Side":
        centre, start = features.mean().fillna(0).to_numpy(), _in_order(weights, features)
        return cls(
            names=list(features.columns),
            centre=centre,
            matrix=np.column_stack([features.to_numpy() - centre, np.ones(len(features))]),
            start=np.append(start, weights[_CONSTANT] + start @ centre),
            stiffness=np.append(np.full(len(start), _STIFFNESS), _STIFFNESS_OF_CONSTANT),
        )

    def by_name(self, fitted: np.ndarray) -> dict[str, float]:
        weights, constant = fitted[:-1], fitted[-1]
        return _rounded([*self.names, _CONSTANT], np.append(weights, constant - weights @ self.centre))


def _rounded(names: list[str], values: np.ndarray) -> dict[str, float]:
    return dict(zip(names, values.round(4).tolist(), strict=True))


def refined(chooser: Chooser, options: Options, share: float) -> Chooser:
    """From cases with an `outcome`, `moved` and `worth`. The weights go `share` of the way to their best fit."""
    case, worth = options.candidates["case"].to_numpy(), options.cases["worth"].to_numpy()
    moved = options.cases["moved"].to_numpy(float)
    chosen = (options.candidates["object"] == options.candidates["outcome"]).to_numpy(float)
    elsewhere = moved - np.bincount(case, chosen, len(moved))
    named, unnamed = _Side.of(options.named, chooser.named), _Side.of(options.unnamed, chooser.unnamed)
    start, stiffness = np.append(named.start, unnamed.start), np.append(named.stiffness, unnamed.stiffness)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        of_named, of_unnamed = np.split(weights, [len(named.start)])
        chances = _chances(named.matrix @ of_named, unnamed.matrix @ of_unnamed, case)
        fit = worth[case] @ (chosen * np.log(chances.named))
        fit += worth @ (elsewhere * np.log(chances.unnamed) + (1 - moved) * np.log(chances.staying))
        by_named = (worth[case] * (chances.named - chosen)) @ named.matrix
        by_unnamed = (worth * (chances.unnamed - elsewhere)) @ unnamed.matrix
        change = weights - start
        return stiffness @ change**2 / 2 - fit, np.append(by_named, by_unnamed) + stiffness * change

    signs = np.append(_in_order(UNTAUGHT.named, options.named), np.zeros(1 + len(unnamed.start)))
    bounds = Bounds(np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf))
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-14}).x
    of_named, of_unnamed = np.split(start + share * (best - start), [len(named.start)])
    return Chooser(named.by_name(of_named), unnamed.by_name(of_unnamed), _rounded(named.names, named.centre))
