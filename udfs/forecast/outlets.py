"""An outlet's spellings, and how far to believe it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from ..text.words import phrase_words

_RELAY_OR_NOTE = re.compile(r"(?i)\s+via\s|\s[-–|]\s|[,(]|\s+on (?:twitter|x)$")
_DOMAIN = re.compile(
    r"(?i)^(?:https?://)?(?:www\d?\.|m\.|amp\.)?([\w.-]+?)(?:\.(?:co|com|org|net))?\.(?:[a-z]{2}|com\w*|org|net|info)(?:/.*)?$"
)
_PADDING = re.compile(r"^(?:the(?=...))?(?:daily|sunday)?(?=..)|(?<=..)(?:online|onsunday|news)$")
_Z = 1.96


def credited(spelling: str) -> str:
    """`Marca via Mail` is Marca's claim, and `Bild - in German` is Bild's."""
    return _RELAY_OR_NOTE.split(spelling)[0].strip() or spelling


def _forms(spellings: Iterable[str]) -> list[tuple[str, str]]:
    """Each spelling's letters, with and without words such as The and Daily."""
    bare = (_DOMAIN.sub(r"\1", credited(spelling)) for spelling in spellings)
    return [(whole, _PADDING.sub("", whole)) for whole in map("".join, phrase_words(bare))]


def name_keys(own: Mapping[str, str]) -> dict[str, str]:
    """The key of each of the user's names. Two that differ only by The or Daily stay apart."""
    names = sorted(set(own.values()))
    forms = dict(zip(names, _forms(names), strict=True))
    sharing = Counter(key for _, key in set(forms.values()))
    return {name: whole if sharing[key] > 1 else key for name, (whole, key) in forms.items()}


def outlet_keys(spellings: pd.Series, own: Mapping[str, str]) -> pd.Series:
    """The same key for `Mail`, `Daily Mail` and `www.dailymail.co.uk`.

    `own` maps spellings to names. An entry applies to that spelling, and to others with its key unless it splits one.
    """
    distinct, named = list(spellings.dropna().unique()), name_keys(own)
    exact = {spelling.lower(): named[name] for spelling, name in own.items()}
    by_whole = {key: key for key in named.values()}
    by_key = {}
    for (whole, key), name in zip(_forms(own), own.values(), strict=True):
        if key not in named[name]:
            by_key[key] = named[name]
        by_whole[whole] = named[name]
    merged = {
        it: exact.get(it.lower()) or by_whole.get(whole) or by_key.get(key, key)
        for it, (whole, key) in zip(distinct, _forms(distinct), strict=True)
    }
    return spellings.map(merged).astype(object).fillna("").astype(str)


class Reliability(NamedTuple):
    """For each outlet: its effect on the log-odds, and its hit rate at the usual timing, with a 95% interval."""

    effect: np.ndarray
    rate: np.ndarray
    lower: np.ndarray
    upper: np.ndarray


def reliabilities(outlet: np.ndarray, timing: np.ndarray, came_true: np.ndarray, outlets: int) -> Reliability:
    """Logistic regression on timing, with an effect for each outlet whose spread is itself estimated."""
    shared = np.column_stack([np.ones(len(outlet)), timing - timing.mean(axis=0)])
    slopes, effects, variance = np.zeros(shared.shape[1]), np.zeros(outlets), 0.25
    for _ in range(40):
        chance = expit(shared @ slopes + effects[outlet])
        weight, error = chance * (1 - chance), came_true - chance
        # One Newton step for both, eliminating the effects, whose block of the Hessian is diagonal.
        own = np.bincount(outlet, weight, outlets) + 1 / variance
        cross = np.column_stack([np.bincount(outlet, weight * column, outlets) for column in shared.T]) / own[:, None]
        covariance = np.linalg.inv((shared.T * weight) @ shared + 0.1 * np.eye(len(slopes)) - (cross.T * own) @ cross)
        pull = np.bincount(outlet, error, outlets) - effects / variance
        step = covariance @ (shared.T @ error - 0.1 * slopes - cross.T @ pull)
        slopes += step
        effects += pull / own - cross @ step
        # The two extra terms are a weak prior, which keeps a few outlets from shrinking the spread to nothing.
        variance = (effects @ effects + (1 / own).sum() + 2 * 0.25) / (outlets + 2)
    direction = np.eye(len(slopes))[0] - cross
    margin = _Z * np.sqrt(1 / own + ((direction @ covariance) * direction).sum(axis=1))
    odds = slopes[0] + effects
    return Reliability(effects, expit(odds), expit(odds - margin), expit(odds + margin))
