"""What a model of surprises is given, and must do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from pyspark.sql import DataFrame

from ...conf.registry import Model
from ...conf.settings import Settings, Surprises
from ...udfs.text.corrections import Corrections
from ..bert.scoring import Judge
from ..runtime.scratch import Scratch
from .examples import Lesson
from .passages import SOURCES


class Library(NamedTuple):
    """The `passages` of a source, and what else is known. Wikipedia's tables are empty if the lake has no dump."""

    source: str
    passages: DataFrame
    pages: DataFrame
    sections: DataFrame
    links: DataFrame
    aliases: DataFrame
    base_url: str | None
    entities: DataFrame
    corrections: Corrections


class Findings(NamedTuple):
    """`rows` have the columns of `surprises` but its key."""

    rows: DataFrame
    counts: dict[str, int]


class SurpriseModel(Model, ABC):
    """An adapter on an encoder. The shipped one is conf/models/NAME.safetensors."""

    sources: Sequence[str] = SOURCES
    # Whether its adapter also judges leads. If not, the library has no `entities`.
    judges_entities = False
    # Whether its lesson includes sentences from the lake.
    learns_from_lake = False

    @abstractmethod
    def encoder(self, settings: Surprises) -> str:
        """A hub name or a folder."""

    @abstractmethod
    def fit(self, scratch: Scratch, lesson: Lesson, settings: Settings) -> dict[str, Any]:
        """The adapter: named arrays, and anything that JSON can hold."""

    @abstractmethod
    def find(self, scratch: Scratch, judge: Judge, library: Library, settings: Surprises) -> Findings: ...
