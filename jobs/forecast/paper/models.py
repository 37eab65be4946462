"""The published models. They share their rows, their features and their way of scoring."""

from collections.abc import Sequence
from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ....conf import versions
from ....conf.presets import Snapshot
from ....conf.settings import Forecast
from ....udfs.forecast.paper_fitting import fit_confidence, fit_logistic
from ...runtime.frames import digest
from ...runtime.scratch import Scratch
from ...text.stemming import pipeline_digest
from ..corpus import Corpus
from ..model import Examples, LearningModel, NothingToLearnError, Weights
from .features import counted, scored_rows
from .rows import labelled_rows, object_scores, paper_rows, to_score, training_reports
from .training import Fit, training_of


class PaperModel(LearningModel):
    fitting: Fit

    def examples(self, scratch: Scratch, corpus: Corpus, windows: Sequence[Snapshot]) -> Examples:
        examples, moves = scratch.once(("paper examples", *windows), lambda: _examples(scratch, corpus, windows))
        if not moves:
            raise NothingToLearnError(
                "the closed windows hold no move to learn from: none is named in a case of "
                f"{corpus.settings.forecast.paper.min_case_rows} or more rows. Add earlier articles, or lower "
                "--set forecast.paper.min_case_rows."
            )
        return examples

    def fit(self, scratch: Scratch, corpus: Corpus, examples: Examples) -> Weights:
        tfidf, paper = corpus.settings.tfidf, corpus.settings.forecast.paper

        make = partial(training_of, scratch, corpus.articles, examples.rows, tfidf, paper.tasks)
        return scratch.once(("paper training", examples.rows), make).weights(self.fitting, range(1), paper)

    def score(self, scratch: Scratch, corpus: Corpus, weights: Weights, claims: DataFrame) -> DataFrame:
        settings = corpus.settings.forecast
        rows = to_score(
            paper_rows(claims.drop("history", "context", "chances"), settings.paper).withColumn("fold", F.lit(0))
        )
        count = partial(counted, scratch, corpus.open_articles, rows, corpus.settings.tfidf)
        scored = scored_rows(scratch, scratch.once(("paper rows", claims), count), weights)
        return object_scores(scored, settings.paper, settings.evidence, F.col("as_of")).drop("fold")

    def threshold(self, settings: Forecast) -> float:
        return settings.paper.threshold


class PaperText(PaperModel):
    name, version = "paper-text", 3
    fitting = staticmethod(partial(fit_logistic, text_only=True))


class PaperFeatures(PaperModel):
    name, version = "paper-features", 3
    fitting = staticmethod(partial(fit_logistic, text_only=False))


class PaperConfidence(PaperModel):
    name, version = "paper-confidence", 3
    fitting = staticmethod(fit_confidence)

    def threshold(self, settings: Forecast) -> float:
        return settings.paper.confidence_threshold


def _examples(scratch: Scratch, corpus: Corpus, windows: Sequence[Snapshot]) -> tuple[Examples, int]:
    """With how many of them are moves."""
    tfidf, paper = corpus.settings.tfidf, corpus.settings.forecast.paper
    reports = scratch.cache(training_reports(labelled_rows(corpus, windows).withColumn("folds", F.array(F.lit(0)))))
    reports_digest, moves = reports.agg(digest(*reports.columns), F.sum("label")).collect()[0]
    # The reports name their articles, whose terms depend on these.
    data = reports_digest, versions.TERMS, pipeline_digest(scratch.spark, tfidf)
    learning = {"l2": paper.l2, "iterations": paper.iterations, "gamma": paper.gamma, "tfidf": tfidf}
    return Examples(reports, data, learning), moves
