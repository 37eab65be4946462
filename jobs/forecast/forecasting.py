"""Forecasts for any snapshots, each by a model that knows only the windows closed by then."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf.presets import Snapshot
from ..runtime.frames import literal_frame
from ..runtime.scratch import Scratch
from .corpus import CASE, Corpus
from .decision import cases_of, decide
from .model import Examples, ForecastModel, LearningModel, NothingToLearnError, Weights

_CANDIDATE = [*CASE, "object", "stays", "score", "evidence"]


class OpenCases(NamedTuple):
    """What is to be forecast in some snapshots, and the closed `windows` that all of them may learn from."""

    corpus: Corpus
    windows: list[Snapshot]
    snapshots: list[Snapshot]
    claims: DataFrame
    cases: DataFrame


class Forecasts(NamedTuple):
    model: ForecastModel
    candidates: DataFrame
    forecasts: DataFrame
    stories: DataFrame | None
    outlets: DataFrame | None


def by_training(
    scratch: Scratch, corpus: Corpus, snapshots: Sequence[Snapshot], models: Sequence[ForecastModel]
) -> Iterator[OpenCases]:
    """Snapshots share a model if the same windows, facts and shipped weights are open to them."""

    def known(snapshot: Snapshot) -> tuple[list[Snapshot], bool, list[bool]]:
        day = snapshot.as_of
        windows = [it for it in corpus.closed_windows(day) if it.window_close < snapshot.window_close]
        may_ship = [bool(model.shipped(corpus, day)) for model in models if isinstance(model, LearningModel)]
        return windows, corpus.lacks_facts(day), may_ship

    for (windows, *_), alike in groupby(snapshots, known):
        sharing = list(alike)
        yield open_cases(scratch, corpus.on(sharing[0].as_of), windows, sharing)


def open_cases(scratch: Scratch, corpus: Corpus, windows: list[Snapshot], snapshots: list[Snapshot]) -> OpenCases:
    claims = scratch.cache(corpus.open_cases(corpus.seen(snapshots)))
    cases = scratch.cache(cases_of(claims, corpus.settings.forecast.evidence))
    return OpenCases(corpus, windows, snapshots, claims, cases)


def examples_for(scratch: Scratch, model: LearningModel, asked: OpenCases) -> Examples:
    if not asked.windows:
        raise NothingToLearnError(
            f"there is no closed window to learn from as of {asked.snapshots[0].as_of}. A model needs the articles of "
            "an earlier window, and facts that reach its close (--set forecast.facts_through=DATE says that they do)."
        )
    return model.examples(scratch, asked.corpus, asked.windows)


def forecasts_of(scratch: Scratch, model: ForecastModel, weights: Weights, asked: OpenCases) -> Forecasts:
    corpus = asked.corpus
    candidates = model.score(scratch, corpus, weights, asked.claims)
    if "stays" not in candidates.columns:
        with_current = candidates.join(asked.cases.select(*CASE, "current_object"), CASE)
        stays = F.col("object").eqNullSafe(F.col("current_object"))
        candidates = with_current.withColumn("stays", stays).drop("current_object")
    candidates = scratch.cache(candidates)
    forecasts = decide(asked.cases, candidates, F.lit(model.threshold(corpus.settings.forecast)))
    if outlets := model.outlets(scratch, weights):
        days = [{"as_of": snapshot.as_of} for snapshot in asked.snapshots]
        outlets = outlets.crossJoin(literal_frame(scratch.spark, days, "as_of date"))
    return Forecasts(model, candidates.select(*_CANDIDATE), forecasts, model.stories(candidates), outlets)
