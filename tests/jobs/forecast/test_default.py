import random
from collections import Counter
from datetime import date, timedelta

import pytest

import sakiyomi
from sakiyomi.jobs.demo.transfers import OUTLET_ACCURACY
from sakiyomi.schemas.inputs import ARTICLES

RESULTS = ("claims", "forecasts", "forecast_candidates", "outlets", "outcomes")


@pytest.fixture(scope="module")
def filled(transfers, copy_of):
    lake = copy_of(transfers)
    sakiyomi.forecast_run(lake, as_of="2022-08-30..2022-09-02")
    return lake


def test_each_days_options_add_up_to_one_and_the_likeliest_is_predicted(filled):
    totals, best = Counter(), Counter()
    for row in filled.read("forecast_candidates").collect():
        totals[row.as_of, row.subject] += row.score
        best[row.as_of, row.subject] = max(best[row.as_of, row.subject], row.score if row.object else 0)
    assert {day for day, _ in totals} == {date(2022, 8, 30), date(2022, 8, 31), date(2022, 9, 1)}
    assert list(totals.values()) == pytest.approx([1] * len(totals))
    assert {(row.as_of, row.subject): row.score for row in filled.read("forecasts").collect()} == best


def test_it_beats_staying_and_ranks_the_outlets(filled):
    query = """SELECT avg(int(predicted_object = object)), avg(int(current_object = object)) FROM forecasts
        JOIN outcomes USING (preset, window_close, subject) WHERE as_of = '2022-08-31'"""
    right, staying = sakiyomi.sql(filled, query).first()
    assert right > staying + 0.1
    outlets = filled.read("outlets").where("as_of = '2022-09-02'").orderBy("reliability").collect()
    assert [row.outlet for row in outlets] == sorted(OUTLET_ACCURACY, key=OUTLET_ACCURACY.get)
    assert all(row.lower < row.reliability < row.upper for row in outlets)


def test_after_late_and_corrected_inputs_an_incremental_run_equals_a_full_one(lake, filled, copy_of, world, save, rows):
    used, player = copy_of(filled), world.facts[0]["subject"]
    stored = used.read("articles").where("published_at = '2022-08-20'").first()
    corrected = {"id": stored.article_id, "date": "2022-08-20", "outlet": stored.outlet, "text": "Withdrawn."}
    late = {"id": "late", "date": "2022-08-01", "outlet": "x", "text": f"The Owls have agreed a fee for {player}."}
    alias = {"name": world.entities[0]["name"], "type": "club", "alias": "Owls"}
    fact = {"subject": player, "object": "Newtown Rovers", "valid_from": "2022-07-01"}
    agreed = {**fact, "valid_from": date.today() + timedelta(400)}

    sakiyomi.ingest_entities(used, save([alias]))
    sakiyomi.ingest_facts(used, save([fact, agreed]))
    relinked = sakiyomi.forecast_run(used, as_of="2022-08-31").counts["articles linked"]
    assert 0 < relinked < len(world.articles) / 5
    sakiyomi.ingest_articles(used, save([corrected, late]), corrections=True)
    assert sakiyomi.forecast_run(used, as_of="2022-08-31").counts["articles linked"] == 2

    sakiyomi.ingest_articles(lake, used.uri(ARTICLES))
    sakiyomi.ingest_facts(lake, save([*world.facts, fact, agreed]))
    sakiyomi.ingest_entities(lake, save([*world.entities, alias]))
    sakiyomi.forecast_run(lake, as_of="2022-08-31")
    assert lake.read("outcomes").where("window_close > '2022-09-01'").isEmpty()
    for table in RESULTS:
        same_day = "as_of = '2022-08-31'" if "as_of" in lake.read(table).columns else "true"
        assert rows(used.read(table).where(same_day)) == rows(lake.read(table)), table


def test_a_days_facts_and_articles_rewrite_no_older_claim_and_train_nothing(filled, copy_of, world, save):
    lake, player, club = copy_of(filled), world.facts[0]["subject"], world.entities[0]["name"]
    sakiyomi.ingest_facts(lake, save([{"subject": player, "object": club, "valid_from": "2023-01-20"}]))
    sakiyomi.ingest_articles(lake, save([{"date": "2023-01-25", "text": f"{player} has signed for {club}."}]))
    run = sakiyomi.forecast_run(lake, as_of="2022-09-02")
    assert 1 <= run.counts["articles linked"] < 20
    assert lake.read("claims").where(f"run_id = '{run.id}'").count() == 1
    assert run.counts["models reused"] == 1
    assert "outcomes" not in run.versions_written


def test_acquisitions_have_a_rolling_horizon_and_need_no_owner(lake, save):
    rng = random.Random(0)
    buyers, targets = ["Megacorp", "Omnigroup", "Vastco"], [f"Startup{number}x" for number in range(150)]
    articles, facts = [], []
    for number, target in enumerate(targets):
        day, buyer = date(2019, 1, 1) + timedelta(7 * number), rng.choice(buyers)
        wording = f"{buyer} has agreed to buy {target}." if number % 2 else f"{target} rejects an offer from {buyer}."
        articles.append({"date": day, "text": wording})
        if number % 2:
            facts.append({"subject": target, "object": buyer, "valid_from": day + timedelta(180)})
    settings = sakiyomi.load_settings(None, {"forecast.preset": "acquisitions"})
    sakiyomi.ingest_articles(lake, save(articles))
    sakiyomi.ingest_facts(lake, save(facts), settings)
    sakiyomi.ingest_entities(lake, save([{"name": name, "type": "company"} for name in buyers + targets]))
    found = {row.subject: row for row in sakiyomi.forecast_run(lake, settings)["forecasts"].collect()}
    bought, free = found[targets[-1]], found[targets[-2]]
    assert (bought.window_close - bought.as_of).days == 180
    assert (bought.current_object, bought.predicted_object) == (None, facts[-1]["object"])
    assert (free.predicted_object, free.score > 0.5) == (None, True)
    assert all(found[buyer].predicted_object is None for buyer in buyers)


def test_a_forecast_that_links_beside_another_repeats_no_claim(filled, copy_of, world, save, rows, monkeypatch):
    lake = copy_of(filled)
    sakiyomi.ingest_articles(lake, save([{**world.articles[0], "published_at": "2022-09-02", "outlet": "x"}]))
    other, others, writing = sakiyomi.Lake(lake.spark, lake.path), [], lake.writing

    def after_the_other():
        monkeypatch.undo()
        others.append(sakiyomi.forecast_run(other, as_of="2022-09-02"))
        return writing()

    monkeypatch.setattr(lake, "writing", after_the_other)
    run = sakiyomi.forecast_run(lake, as_of="2022-09-02")
    assert not {"claims", "outcomes"} & run.versions_written.keys()
    assert lake.read("claims").distinct().count() == lake.read("claims").count() > filled.read("claims").count()
    assert rows(run["forecasts"]) == rows(others[0]["forecasts"])
