"""The published experiment: random splits by case."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from ....conf.errors import SakiyomiError
from ....udfs.forecast.scoring import KINDS
from ...frames import uniform
from ..baselines import baseline_candidates
from ..corpus import CASE, Corpus
from ..decision import cases_of, decide, outcome_kind
from .features import Training, article_blocks
from .models import fit, scored_rows, threshold_of
from .rows import labelled_rows, object_scores, training_reports

# The most weights, over all the splits trained together, that the driver holds.
_MAX_WEIGHTS = 2_000_000


def paper_protocol(corpus: Corpus, names: Sequence[str]) -> dict[str, dict[str, float | None]]:
    run, settings, paper = corpus.run, corpus.settings, corpus.settings.forecast.paper
    splits = F.sequence(F.lit(0), F.lit(paper.splits - 1))
    held_out = F.filter(
        splits, lambda n: uniform(F.lit(settings.seed), n, "window_close", "subject") < paper.validation_share
    )
    rows = labelled_rows(corpus, corpus.closed_windows()).withColumn("held_out", held_out)
    rows = run.cache(rows.withColumn("folds", F.array_except(splits, "held_out")))
    totals = rows.agg(
        F.count_distinct(*CASE).alias("cases"),
        F.count("*").alias("rows"),
        F.count_if(F.col("label") > 0).alias("positive rows"),
    )
    run.counts |= totals.collect()[0].asDict()
    if rows.where(F.col("label") > 0).select(F.explode("folds")).distinct().count() < paper.splits:
        raise SakiyomiError(
            f"{run.counts['cases']} cases of {paper.min_case_rows} or more rows are too few to give every split a move "
            "to learn from. Add articles, or lower --set forecast.paper.min_case_rows."
        )
    tfidf = replace(settings.tfidf, stem=settings.tfidf.stem or paper.stem_in_protocol)
    blocks = article_blocks(run, corpus.articles, rows, tfidf)
    training = Training(run, corpus.articles, run.cache(training_reports(rows)), blocks, tfidf, paper.tasks)
    validation = run.cache(rows.withColumn("fold", F.explode("held_out")).drop("folds", "held_out"))
    cases = run.cache(corpus.with_outcome(cases_of(validation, 1, "fold")).drop("history"))
    tallies: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((paper.splits, len(KINDS))))
    curves = defaultdict(list)

    def tally(name: str, candidates: DataFrame, threshold: float, first: int, count: int) -> None:
        these = cases.where(F.col("fold").between(first, first + count - 1))
        decided = decide(these, candidates, F.lit(threshold), "fold").join(
            cases.select("fold", *CASE, "outcome"), ["fold", *CASE]
        )
        for fold, kind, found in decided.groupBy("fold", outcome_kind()).count().collect():
            tallies[name][fold, KINDS.index(kind)] = found

    for name, candidates, threshold in baseline_candidates(validation, "fold"):
        tally(name, candidates, threshold, 0, paper.splits)
    together = max(1, _MAX_WEIGHTS // (len(training.terms) + 1))
    newest = F.max("published_at").over(Window.partitionBy("fold", *CASE))
    for first in range(0, paper.splits, together):
        folds = training.of_folds(first, min(together, paper.splits - first))
        these = validation.withColumn("fold", F.col("fold") - first).where(F.col("fold").between(0, folds.count - 1))
        for name in names:
            model = fit(name, folds, paper)
            curves[name].append(model["loss"])
            scores = object_scores(scored_rows(run, these, training.features, model), paper, 1, newest)
            tally(name, scores.withColumn("fold", F.col("fold") + first), threshold_of(name, paper), first, folds.count)
    return {name: _summary(counts, curves[name]) for name, counts in tallies.items()}


def _summary(counts: np.ndarray, curves: list[np.ndarray]) -> dict[str, float | None]:
    counts = counts[counts.sum(axis=1) > 0]
    accuracy = (counts[:, KINDS.index("TP")] + counts[:, KINDS.index("TN")]) / counts.sum(axis=1)
    figures = {"accuracy": accuracy.mean(), "accuracy sd": accuracy.std()}
    figures |= dict(zip(KINDS, counts.mean(axis=0), strict=True))
    figures |= {f"{kind} sd": spread for kind, spread in zip(KINDS, counts.std(axis=0), strict=True)}
    losses = np.hstack(curves).mean(axis=1) if curves else []
    return figures | {f"training loss, step {step:03}": loss for step, loss in enumerate(losses)}
