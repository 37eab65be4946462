"""The probability that an event falls near its predicted day: a logistic regression, fitted on back-tests."""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from ... import conf
from .rhythms import Rhythm

SHIPPED_CHANCE = Path(conf.__file__).parent / "models" / "chance.json"


def signs_of(rhythm: Rhythm) -> dict[str, float]:
    return {
        "doubt of the rhythm": math.sqrt(1 - rhythm.confidence),
        "belief in the phase": float(logit(np.clip(rhythm.at_phase, 0.05, 0.97))),
        "a beat has just passed": float(rhythm.is_at_hand),
        "has a rule": float(bool(rhythm.rule)),
    }


@cache
def _weights() -> dict[str, float]:
    return json.loads(SHIPPED_CHANCE.read_text())


def chance_of(signs: Mapping[str, float]) -> float:
    return round(
        float(expit(_weights()["constant"] + sum(_weights().get(name, 0) * it for name, it in signs.items()))), 3
    )
