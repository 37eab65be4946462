from datetime import date

import pytest
from pyspark.sql import functions as F

import sakiyomi
from sakiyomi import SakiyomiError
from sakiyomi.schemas.inputs import FACTS

AS_OF = "2022-08-20"
SMALL = {"forecast.paper.stay_share": 1, "forecast.paper.min_case_rows": 5, "forecast.paper.iterations": 8}
SETTINGS = sakiyomi.load_settings(None, SMALL)


@pytest.fixture(scope="module")
def used(transfers, copy_of):
    """A lake that has already forecast a later day."""
    lake = copy_of(transfers)
    sakiyomi.forecast_run(lake, SETTINGS, model="paper-features")
    return lake


@pytest.mark.parametrize("model", ["default", "paper-features"])
def test_a_used_lake_with_later_data_forecasts_as_a_fresh_one_without_them(used, lake, world, save, rows, model):
    sakiyomi.ingest_articles(lake, save([row for row in world.articles if row["published_at"] <= AS_OF]))
    sakiyomi.ingest_facts(lake, save([row for row in world.facts if row["valid_from"] <= AS_OF]))
    sakiyomi.ingest_entities(lake, save(world.entities))
    fresh, later = (sakiyomi.forecast_run(one, SETTINGS, as_of=AS_OF, model=model) for one in (lake, used))
    assert fresh.counts["moves"] > 0
    for table in ("forecasts", "forecast_candidates"):
        assert rows(fresh[table]) == rows(later[table])


def test_a_rerun_reuses_its_model_and_links_until_the_data_change(used, copy_of, world, save, rows):
    lake = copy_of(used)
    before = rows(lake.read("forecasts"))
    again = sakiyomi.forecast_run(lake, SETTINGS, model="paper-features")
    assert (again.counts["articles linked"], again.counts["models reused"]) == (0, 1)
    assert rows(lake.read("forecasts")) == before
    sakiyomi.ingest_articles(lake, save([{**world.articles[0], "outlet": "Made-up Latecomer"}]))
    late = sakiyomi.forecast_run(lake, SETTINGS, model="paper-features")
    assert (late.counts["articles linked"], late.counts["models trained"]) == (1, 1)


def test_forecasts_carry_their_articles_and_meet_their_outcomes(used, world):
    cited = sakiyomi.sql(used, "SELECT f.subject, text FROM forecasts f JOIN articles ON evidence[0] = article_id")
    assert cited.count() == used.read("forecasts").count()
    assert all(row.subject in row.text for row in cited.collect())
    expected = {fact["subject"]: fact["object"] for fact in world.facts if fact["valid_from"] <= "2022-01-31"}
    outcomes = used.read("outcomes").collect()
    assert {row.subject: row.object for row in outcomes if row.window_close == date(2022, 1, 31)} == expected
    assert max(row.window_close for row in outcomes) == date(2022, 9, 1)


def test_with_no_closed_window_a_published_model_says_so(used):
    with pytest.raises(SakiyomiError, match="no closed window to learn from as of 2021-08-20"):
        sakiyomi.forecast_run(used, SETTINGS, as_of="2021-08-20", model="paper-text")


def test_a_stale_archive_fails_a_scheduled_run(used):
    with pytest.raises(SakiyomiError, match="--max-age is 3"):
        sakiyomi.forecast_run(used, SETTINGS, max_age=3)


@pytest.mark.e2e
def test_forward_evaluation_skips_a_window_that_the_facts_do_not_reach(used, world):
    limits = {"forecast.facts_through": "2022-08-25", "forecast.leads": "1", "forecast.min_articles": 1}
    settings = sakiyomi.load_settings(None, SMALL | limits)
    run = sakiyomi.forecast_evaluate(used, settings, models=["paper-text"])
    figures = {(row.model, row.name): row.value for row in run["metrics"].collect()}
    moves = sum(fact["valid_from"] == "2022-01-31" for fact in world.facts)
    assert (figures["everyone stays", "FN"], figures["everyone stays", "TN"]) == (moves, 60 - moves)
    assert sum(figures["paper-text", kind] for kind in ("TP", "FN", "FAP")) == moves
    assert figures["paper-text", "average precision"] > figures["everyone stays", "average precision"]
    assert any("2022-09-01: not learned from or scored" in note for note in run.notes)


def test_the_default_is_scored_where_the_published_models_have_too_few_rows(used):
    settings = sakiyomi.load_settings(None, {"forecast.paper.min_case_rows": 10_000, "forecast.leads": "1"})
    run = sakiyomi.forecast_evaluate(used, settings)
    assert {row.model for row in run["metrics"].collect()} == {"default", "everyone stays", "most-mentioned club"}
    assert any("min_case_rows" in note for note in run.notes)


def test_the_papers_protocol_scores_every_model_on_the_same_splits(used):
    settings = sakiyomi.load_settings(None, SMALL | {"forecast.paper.splits": 3})
    run = sakiyomi.forecast_evaluate(used, settings, protocol="paper")
    figures = {(row.model, row.name): row.value for row in run["metrics"].collect()}
    stays = figures["everyone stays", "TN"]
    assert stays + figures["everyone stays", "FN"] == pytest.approx(0.2 * run.counts["cases"], rel=0.3)
    for model in ("paper-text", "paper-features", "paper-confidence"):
        assert figures[model, "TN"] + figures[model, "FP"] == pytest.approx(stays)
        assert figures[model, "training loss, step 008"] < figures[model, "training loss, step 000"]


def test_a_fact_that_was_ingested_before_its_day_counts_as_in_a_fresh_lake(used, copy_of, rows):
    lake = copy_of(used)
    lake.overwrite(FACTS, lake.read(FACTS).withColumn("ingested_at", F.timestamp_seconds(F.lit(1))))
    run = sakiyomi.forecast_run(lake, SETTINGS, model="paper-features")
    assert rows(run["forecasts"]) == rows(used.read("forecasts", 0))


def test_two_rolling_forecasts_at_once_keep_each_others_outcomes(transfers, copy_of, save, rows, monkeypatch):
    lake = copy_of(transfers)
    preset = "predicate = 'plays_for'\nsubject_type = 'player'\nobject_type = 'club'\nhorizon_days = 90\n"
    settings = sakiyomi.load_settings(
        None, {"forecast.preset": save(preset, "rolling.toml"), "forecast.facts_through": "2022-12-31"}
    )
    transaction = lake.transaction

    def after_another(*tables):
        sakiyomi.forecast_run(sakiyomi.Lake(lake.spark, lake.path), settings, as_of="2022-08-21")
        return transaction(*tables)

    monkeypatch.setattr(lake, "transaction", after_another)
    sakiyomi.forecast_run(lake, settings, as_of="2022-08-20")
    assert rows(lake.read("outcomes"), "window_close", "subject") == rows(
        lake.read("forecasts"), "window_close", "subject"
    )
    assert lake.read("outcomes").select("window_close").distinct().count() == 2
