"""What a model of the forecast must do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

from pyspark.sql import DataFrame

from ...conf.errors import SakiyomiError
from ...conf.presets import Snapshot
from ...conf.registry import Model
from ...conf.settings import Forecast
from ..runtime.scratch import Scratch
from .corpus import Corpus

# Named arrays, and anything that JSON can hold.
Weights = dict[str, Any]


class NothingToLearnError(SakiyomiError):
    """The closed windows hold no example to train on."""


class Examples(NamedTuple):
    """What a model learns from. Its stored weights are reused until `digest` or `settings` change."""

    rows: DataFrame
    digest: Any
    settings: Any


class ForecastModel(Model, ABC):
    """Scores the objects that a subject may go to. One that learns is a `LearningModel`."""

    # Whether it needs the claims' `status` and `chances`. Reading them costs far more than linking.
    reads_claims = False

    @abstractmethod
    def score(self, scratch: Scratch, corpus: Corpus, weights: Weights, claims: DataFrame) -> DataFrame:
        """From open cases' claims to `as_of`, `window_close`, `subject`, `object`, `score` and `evidence`.

        A model that scores "somewhere unnamed" gives it a null object, and tells it from staying by a column `stays`.
        """

    def threshold(self, settings: Forecast) -> float:
        """The least score at which a move is predicted. With none, the likeliest option wins."""
        return 0

    def stories(self, candidates: DataFrame) -> DataFrame | None:
        """From what `score` gave: the rows of `stories` without `preset` and `previous_score`, if it follows them."""
        return None

    def outlets(self, scratch: Scratch, weights: Weights) -> DataFrame | None:
        """The rows of `outlets` without its key, if the model judges outlets."""
        return None


class LearningModel(ForecastModel):
    def shipped(self, corpus: Corpus, as_of: date) -> Weights | None:
        """Weights for a lake with nothing to learn from."""
        return None

    @abstractmethod
    def examples(self, scratch: Scratch, corpus: Corpus, windows: Sequence[Snapshot]) -> Examples:
        """From closed windows. Raises `NothingToLearnError` if they hold none."""

    @abstractmethod
    def fit(self, scratch: Scratch, corpus: Corpus, examples: Examples) -> Weights:
        """This too may raise it."""
