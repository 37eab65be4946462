"""format-1.tar.gz is a made-up lake with every table and model of the first release. It must never be rebuilt."""

import json
import re
import tarfile
from pathlib import Path

import polars as pl
import pytest
from deltalake import DeltaTable

import sakiyomi
from sakiyomi.schemas import TABLES
from sakiyomi.udfs.arrays import unpack


@pytest.fixture
def stored(spark, tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.gz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return sakiyomi.Lake(spark, tmp_path / "lake")


def test_every_table_opens_whole_in_spark_polars_and_deltalake(stored, tmp_path):
    expected = json.loads((tmp_path / "rows.json").read_text())
    assert {table.table: table.rows for table in sakiyomi.status(stored).tables} == expected
    for name, rows in expected.items():
        path = f"{stored.path}/{name}"
        assert set(TABLES[name].names) == set(stored.read(name).columns)
        assert (len(pl.read_delta(path)), len(DeltaTable(path).to_pyarrow_table(engine="datafusion"))) == (rows, rows)
    assert all(unpack(row.weights) for row in stored.read("models").collect())


def test_it_gives_its_stored_results_again(stored, tmp_path, rows):
    before = stored.read("forecasts")
    small = sakiyomi.load_settings(None, {"forecast.paper.stay_share": 1, "forecast.paper.min_case_rows": 5})
    assert sakiyomi.forecast_run(stored, small, as_of="2023-01-23", model="paper-features").counts["forecasts"] > 0
    tiny = {"surprises.encoder": tmp_path / "encoder", "surprises.screen": 0, "surprises.second_opinions": 0}
    found = sakiyomi.surprises_run(stored, sakiyomi.load_settings(None, tiny))["surprises"]
    after, key = stored.read("forecasts"), ["model", "as_of", "subject"]
    assert rows(after.drop("score")) == rows(before.drop("score"))
    # The model is trained again, and the release's optimiser stopped at a slightly different point.
    new_scores, old_scores = ([score for *_, score in rows(it, *key, "score")] for it in (after, before))
    assert new_scores == pytest.approx(old_scores, abs=0.01)
    # An entity's best score is the model's own; the ranking discounts the others.
    now, then = (dict(it.groupBy("entity").max("score").collect()) for it in (found, stored.read("surprises", 0)))
    # Scores depend on the processor's precision.
    assert now == pytest.approx(then, abs=0.02)


def test_a_superseded_model_is_kept_and_a_new_one_forecasts_alike(stored, rows):
    before = stored.read("forecasts").where("model = 'default' AND as_of = '2023-01-24'")
    run = sakiyomi.forecast_run(stored)
    assert run.counts["models trained"] == 1
    assert stored.read("models").count() == stored.read("models", run.versions_read["models"]).count() + 1
    sure, now = (set(rows(it, "subject", "predicted_object")) for it in (before.where("score > 0.6"), run["forecasts"]))
    assert len(sure) > 10
    assert sure <= now


def test_the_manuals_queries_find_rows(stored):
    queries = re.findall(r"(?s)```sql\n(.*?)```", (Path(__file__).parents[2] / "docs" / "sql.md").read_text())
    assert len(queries) > 5
    assert [query for query in queries if sakiyomi.sql(stored, query).isEmpty()] == []
