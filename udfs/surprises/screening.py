"""The cheap first stage: a linear model, over hashed words, that imitates BERT."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher

from ..bert.pieces import ENTITY

_FEATURES = 1 << 17
_TOKEN = re.compile(rf"{ENTITY.lower()}|[a-z]+|[,;(]")
_NEAR = 6
# A word's first letters stand for its inflections.
_STEM = 6


def _features(masked: str) -> list[str]:
    words = [word[:_STEM] for word in _TOKEN.findall(masked.lower())]
    at = words.index(ENTITY.lower()) if ENTITY.lower() in words else 0
    left, right = ["^", "^", *words[:at]], [*words[at + 1 :], "$", "$"]
    near = [*("<" + word for word in left[-_NEAR:]), *(">" + word for word in right[:_NEAR])]
    beside = ["L " + left[-1], "LL " + " ".join(left[-2:]), "R " + right[0], "RR " + " ".join(right[:2])]
    return list({*words, *map(" ".join, pairwise(words)), *near, *beside})


def hashed(masked: Sequence[str]) -> sparse.csr_matrix:
    hasher = FeatureHasher(_FEATURES, input_type="string", alternate_sign=False, dtype=np.float32)
    return hasher.transform(map(_features, masked))


def fit_screen(masked: Sequence[str], labels: np.ndarray) -> np.ndarray:
    """Weights, and a last constant, for the log-odds of the label."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=0.1, solver="liblinear").fit(hashed(masked), labels)
    return np.append(model.coef_, model.intercept_).astype(np.float16)


def screen(masked: Sequence[str], weights: np.ndarray) -> np.ndarray:
    """Log-odds, with a column for each column of `weights`."""
    exact = weights.astype(np.float32)
    return hashed(masked) @ exact[:-1] + exact[-1] if len(masked) else np.empty((0, weights.shape[1]))
