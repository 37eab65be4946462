"""The published experiment: random splits by case."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from ....conf.errors import SakiyomiError
from ....udfs.forecast.scoring import VERDICTS
from ...runtime.frames import uniform
from ...runtime.progress import say
from ...runtime.scratch import Scratch
from ..corpus import CASE, Corpus
from ..decision import cases_of, decide, outcome_kind
from ..evaluation import Figures
from ..model import ForecastModel
from ..registry import FORECAST_MODELS
from .features import counted, scored_rows
from .models import PaperModel
from .rows import labelled_rows, object_scores, to_score, training_reports
from .training import training_of

# The most weights, over all the splits trained together, that the driver holds.
_MAX_WEIGHTS = 2_000_000


def published(named: Sequence[ForecastModel]) -> list[PaperModel]:
    """The models named, or else all of the paper's."""
    own = [model for model in FORECAST_MODELS if isinstance(model, PaperModel)]
    chosen = [model for model in named if isinstance(model, PaperModel)]
    if len(chosen) < len(named):
        raise SakiyomiError(f"the paper's protocol is for its own models: {', '.join(model.name for model in own)}.")
    return chosen or own


def paper_protocol(scratch: Scratch, corpus: Corpus, models: Sequence[PaperModel]) -> tuple[Figures, dict[str, int]]:
    """The figures, and the size of the data."""
    settings, paper = corpus.settings, corpus.settings.forecast.paper
    splits = F.sequence(F.lit(0), F.lit(paper.splits - 1))
    held_out = F.filter(
        splits, lambda n: uniform(F.lit(settings.seed), n, "window_close", "subject") < paper.validation_share
    )
    rows = labelled_rows(corpus, corpus.closed_windows()).withColumn("held_out", held_out)
    rows = scratch.cache(rows.withColumn("folds", F.array_except(splits, "held_out")))
    totals = rows.agg(
        F.count_distinct(*CASE).alias("cases"),
        F.count("*").alias("rows"),
        F.count_if(F.col("label") > 0).alias("positive rows"),
    )
    sizes = totals.collect()[0].asDict()
    if rows.where(F.col("label") > 0).select(F.explode("folds")).distinct().count() < paper.splits:
        raise SakiyomiError(
            f"{sizes['cases']} cases of {paper.min_case_rows} or more rows are too few to give every split a move "
            "to learn from. Add articles, or lower --set forecast.paper.min_case_rows."
        )
    tfidf = replace(settings.tfidf, stem=settings.tfidf.stem or paper.stem_in_protocol)
    training = training_of(scratch, corpus.articles, scratch.cache(training_reports(rows)), tfidf, paper.tasks)
    validation = scratch.cache(rows.withColumn("fold", F.explode("held_out")).drop("folds", "held_out"))
    to_validate = counted(scratch, corpus.articles, to_score(validation), tfidf)
    cases = scratch.cache(corpus.with_outcome(cases_of(validation, 1, "fold")).drop("history"))
    tallies: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((paper.splits, len(VERDICTS))))
    curves = defaultdict(list)

    def tally(model: ForecastModel, candidates: DataFrame, folds: range) -> None:
        these = cases.where(F.col("fold").between(folds[0], folds[-1]))
        decided = decide(these, candidates, F.lit(model.threshold(settings.forecast)), "fold").join(
            cases.select("fold", *CASE, "outcome"), ["fold", *CASE]
        )
        for fold, kind, found in decided.groupBy("fold", outcome_kind()).count().collect():
            tallies[model.name][fold, VERDICTS.index(kind)] = found

    for baseline in FORECAST_MODELS.baselines():
        tally(baseline, baseline.score(scratch, corpus, {}, validation), range(paper.splits))
    together = max(1, _MAX_WEIGHTS // (len(training.terms) + 1))
    newest = F.max("published_at").over(Window.partitionBy("fold", *CASE))
    for first in range(0, paper.splits, together):
        folds = range(first, min(first + together, paper.splits))
        for model in models:
            say(f"Training {model.name}")
            weights = training.weights(model.fitting, folds, paper)
            curves[model.name].append(weights["loss"])
            tally(model, object_scores(scored_rows(scratch, to_validate, weights, first), paper, 1, newest), folds)
    return {name: _summary(counts, curves[name]) for name, counts in tallies.items()}, sizes


def _summary(counts: np.ndarray, curves: list[np.ndarray]) -> dict[str, float | None]:
    counts = counts[counts.sum(axis=1) > 0]
    accuracy = (counts[:, VERDICTS.index("TP")] + counts[:, VERDICTS.index("TN")]) / counts.sum(axis=1)
    figures = {"accuracy": accuracy.mean(), "accuracy sd": accuracy.std()}
    figures |= dict(zip(VERDICTS, counts.mean(axis=0), strict=True))
    figures |= {f"{kind} sd": spread for kind, spread in zip(VERDICTS, counts.std(axis=0), strict=True)}
    losses = np.hstack(curves).mean(axis=1) if curves else []
    return figures | {f"training loss, step {step:03}": loss for step, loss in enumerate(losses)}
