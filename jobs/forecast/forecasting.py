"""Forecasts for any snapshots, each by a model that knows only the windows closed by then."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf.errors import unknown
from ...conf.presets import Snapshot
from .corpus import CASE, Corpus, NothingToLearnError
from .decision import cases_of, decide
from .default import default_candidates, default_model, outlet_rows
from .paper.models import PAPER_MODELS, paper_candidates

MODELS = ("default", *PAPER_MODELS)


@dataclass(frozen=True)
class Forecasts:
    model: str
    candidates: DataFrame
    forecasts: DataFrame
    outlets: DataFrame | None = None


def check_model(name: str) -> None:
    if name not in MODELS:
        raise unknown("model", name, MODELS)


def by_training(corpus: Corpus, snapshots: Sequence[Snapshot]) -> Iterator[tuple[list[Snapshot], list[Snapshot]]]:
    """The closed windows to learn from, and the snapshots that share them."""
    for windows, sharing in groupby(snapshots, lambda snapshot: _learnable(corpus, snapshot)):
        yield windows, list(sharing)


def forecasts_of(
    corpus: Corpus, names: Sequence[str], windows: Sequence[Snapshot], snapshots: Sequence[Snapshot]
) -> list[Forecasts]:
    if not windows:
        raise NothingToLearnError(
            f"there is no closed window to learn from as of {snapshots[0].as_of}. A model needs the articles of an "
            "earlier window, and facts that reach its close (--set forecast.facts_through=DATE says that they do)."
        )
    claims = corpus.run.cache(corpus.open_cases(snapshots))
    cases = corpus.run.cache(cases_of(claims, corpus.settings.forecast.evidence))
    results = []
    if "default" in names:
        model = default_model(corpus, windows)
        candidates = corpus.run.cache(default_candidates(corpus, model, claims))
        # With no threshold the likeliest option wins, which is what makes the most forecasts right.
        forecasts = decide(cases, candidates, F.lit(0))
        results.append(Forecasts("default", candidates, forecasts, outlet_rows(corpus, model, snapshots)))
    published = [name for name in names if name != "default"]
    for name, scores, threshold in paper_candidates(corpus, published, windows, claims) if published else ():
        current = cases.select(*CASE, "current_object")
        stays = F.col("object").eqNullSafe(F.col("current_object"))
        candidates = corpus.run.cache(scores.join(current, CASE).withColumn("stays", stays).drop("current_object"))
        results.append(Forecasts(name, candidates, decide(cases, candidates, F.lit(threshold))))
    return results


def _learnable(corpus: Corpus, snapshot: Snapshot) -> list[Snapshot]:
    return [window for window in corpus.closed_windows(snapshot.as_of) if window.window_close < snapshot.window_close]
