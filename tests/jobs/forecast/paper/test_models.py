"""The published models, against scikit-learn, plain torch and hand-worked numbers."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from pyspark.sql import functions as F
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from sakiyomi import FORECAST_MODELS
from sakiyomi.conf.settings import Paper, Tfidf
from sakiyomi.jobs.forecast.decision import decide, outcome_kind
from sakiyomi.jobs.forecast.paper.features import counted, scored_rows
from sakiyomi.jobs.forecast.paper.rows import object_scores, training_reports
from sakiyomi.jobs.forecast.paper.training import training_of
from sakiyomi.jobs.runtime.frames import literal_frame
from sakiyomi.jobs.runtime.scratch import Scratch

SETTINGS = Paper(l2=0.01, iterations=100)
WORDS, OUTLETS, SIZE = list("abcdef"), ["x", "y"], 80
rng = random.Random(0)
TEXTS = [rng.choices(WORDS, k=4) for _ in range(SIZE)]
ROWS = [
    {
        "article_id": str(n),
        "text": " ".join(words),
        "outlet": rng.choice(OUTLETS),
        "days": rng.randrange(30),
        "label": float(rng.random() < 0.03 + 0.25 * words.count("a") ** 2),
        "weight": rng.randint(1, 2),
        "folds": [0, 1] if n < SIZE // 2 else [0],
    }
    for n, words in enumerate(TEXTS)
]


def articles_and_reports(spark):
    ddl = "article_id string, title string, text string, outlet string, days double, label double, weight double, "
    frame = literal_frame(spark, ROWS, ddl + "folds array<int>, window_close date, subject string")
    return frame.select("article_id", "title", "text", "outlet"), frame.drop("outlet")


def trained(spark, name, settings=SETTINGS, tasks=1, folds=2):
    articles, reports = articles_and_reports(spark)
    with Scratch(spark) as scratch:
        training = training_of(scratch, articles, reports, Tfidf(), tasks)
        return training.weights(FORECAST_MODELS[name].fitting, range(folds), settings)


def by_hand(model, size):
    """Raw features, the paper's scaled ones, labels and weights, for the first `size` rows."""
    rows = ROWS[:size]
    tf = np.array([[words.count(term) / 4 for term in model["terms"]] for words in TEXTS[:size]])
    outlet = np.array([[row["outlet"] == name for name in model["outlets"]] for row in rows])
    days, y, weight = (np.array([row[name] for row in rows], float) for name in ("days", "label", "weight"))
    centred = days - np.average(days, weights=weight)
    timing = centred / np.sqrt(np.average(centred**2, weights=weight))
    scaled = np.column_stack([tf * np.log(size / (tf > 0).sum(axis=0)), outlet, timing])
    return np.column_stack([tf, outlet, days, np.ones(size)]), scaled, y, weight


@pytest.mark.e2e
@pytest.mark.parametrize(("name", "columns"), [("paper-text", len(WORDS)), ("paper-features", None)])
def test_logistic_models_equal_scikit_learn_in_each_fold(spark, name, columns):
    model = trained(spark, name)
    for fold, size in enumerate([SIZE, SIZE // 2]):
        raw, scaled, y, weight = by_hand(model, size)
        peer = LogisticRegression(C=1 / (SETTINGS.l2 * weight.sum()), tol=1e-9).fit(scaled[:, :columns], y, weight)
        expected = peer.predict_proba(scaled[:, :columns])[:, 1]
        np.testing.assert_allclose(expit(raw @ model["f"][:, fold]), expected, atol=2e-3)


@pytest.mark.e2e
def test_the_confidence_model_equals_plain_torch(spark):
    model = trained(spark, "paper-confidence", replace(SETTINGS, iterations=60), folds=1)
    raw, scaled, y, weight = by_hand(model, SIZE)
    x, y, weight = (torch.tensor(values) for values in (scaled, y, weight / weight.sum()))
    w, b = (torch.zeros(size, dtype=torch.float64, requires_grad=True) for size in (x.shape[1], 2))
    optimiser = torch.optim.LBFGS([w, b], max_iter=200, line_search_fn="strong_wolfe")

    def f_and_g():
        return (x[:, :6] @ w[:6] + b[0]).sigmoid(), (x[:, 6:] @ w[6:] + b[1]).sigmoid()

    def loss():
        optimiser.zero_grad()
        f, g = f_and_g()
        value = weight @ (0.2 * (1 - g) + g * (y - f) ** 2) + SETTINGS.l2 * (w @ w) / 2
        value.backward()
        return value

    optimiser.step(loss)
    assert model["loss"][-1, 0] == pytest.approx(loss().item(), abs=1e-4)
    for name, expected in zip("fg", f_and_g(), strict=True):
        np.testing.assert_allclose(expit(raw @ model[name][:, 0]), expected.detach(), atol=0.02)


@pytest.mark.parametrize("name", ["paper-features", "paper-confidence"])
def test_partitions_change_a_model_by_rounding_only(spark, name):
    one, three = (trained(spark, name, replace(SETTINGS, iterations=6), tasks) for tasks in (1, 3))
    assert np.abs(one["f"]).max() > 0.1
    for factor in one.keys() & {"f", "g"}:
        np.testing.assert_allclose(one[factor], three[factor], atol=1e-9)


def test_a_row_is_scored_by_the_weights_of_its_own_fold(spark):
    model = trained(spark, "paper-confidence")
    articles, reports = articles_and_reports(spark)
    rows = reports.select("article_id", "days", F.explode(F.array(*map(F.lit, range(4)))).alias("fold"))
    with Scratch(spark) as scratch:
        found = scored_rows(scratch, counted(scratch, articles, rows, Tfidf()), model, first_fold=1).collect()
    raw = by_hand(model, SIZE)[0]
    expected = expit(raw @ model["f"]) * expit(raw @ model["g"])
    scores = {(int(it.article_id), it.fold - 1): it.score for it in found}
    assert scores == pytest.approx(dict(np.ndenumerate(expected)))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"weighting": "linear"}, {"X": 0.9, "Y": 0.5}),
        ({"weighting": "mean"}, {"X": 0.3, "Y": 0.5}),
        ({"weighting": "log"}, {"X": 0.9 * math.log(3), "Y": 0}),
        ({"weighting": "quad", "alpha": 0.1}, {"X": 0.81, "Y": 0.05}),
        ({"look_back_days": 2}, {"X": 0.4, "Y": 0.5}),
        ({"min_rows": 2}, {"X": 0.9}),
    ],
)
def test_object_scores_by_hand(spark, changes, expected):
    rows = spark.sql(
        "SELECT 0 fold, DATE'2020-01-10' as_of, DATE'2020-01-31' window_close, 's' subject, article_id, object, "
        "double(score) score, make_date(2020, 1, day) published_at FROM VALUES ('a', 'X', 0.2, 1), ('b', 'X', 0.3, 8), "
        "('c', 'X', 0.4, 9), ('d', 'Y', 0.5, 10) t(article_id, object, score, day)"
    )
    found = object_scores(rows, Paper(**changes), 2, F.col("as_of")).collect()
    assert {row.object: row.score for row in found} == pytest.approx(expected, abs=1e-6)
    weightiest = ["c"] if "look_back_days" in changes else ["c", "b"]
    assert [row.evidence for row in found if row.object == "X"] == [weightiest]


def test_the_five_outcomes(spark):
    given = spark.sql(
        "SELECT 1 as_of, 1 window_close, 'Own' current_object, 1 articles, array('a') newest, array('a') evidence, "
        "'X' object, subject, double(score) score, outcome FROM VALUES ('TP', 0.3, 'X'), ('TN', 0.29, 'Own'), "
        "('FP', 0.9, 'Own'), ('FN', 0.1, 'X'), ('FAP', 0.9, 'Y') t(subject, score, outcome)"
    )
    decided = decide(given.drop("object", "score", "evidence", "outcome"), given, F.lit(0.3))
    kinds = decided.join(given.select("subject", "outcome"), "subject").select("subject", outcome_kind()).collect()
    assert sorted(map(tuple, kinds)) == [(kind, kind) for kind in ("FAP", "FN", "FP", "TN", "TP")]


def test_an_article_with_a_positive_row_loses_its_negative_ones(spark, rows):
    given = spark.sql(
        "SELECT 1 ingested_at, 1 window_close, 's' subject, 0 days, array(0) folds, * "
        "FROM VALUES ('a', 1), ('a', 0), ('b', 0), ('b', 0) t(article_id, label)"
    )
    assert rows(training_reports(given), "article_id", "label", "weight") == [("a", 1, 1.0), ("b", 0, 2.0)]
