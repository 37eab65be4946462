"""A new user's first days, with the shipped reader and chooser. All names are made up."""

import pytest

import sakiyomi
from sakiyomi import SakiyomiError
from sakiyomi.jobs.cli.main import main

SQUAD = ["Arlo Zarovik", "Benno Quenetti", "Csaba Mokumba"]
NEWS = [
    ("2026-06-20", "Corvath have agreed a £30m deal to sign Arlo Zarovik from Fenwold."),
    ("2026-06-22", "Official: Corvath complete the signing of Arlo Zarovik from Fenwold."),
    ("2026-06-22", "Arlo Zarovik has joined Corvath from Fenwold on a five-year contract."),
    ("2026-06-23", "Corvath confirm Arlo Zarovik transfer"),
    ("2026-08-08", "Eskerby have agreed a fee with Fenwold for Benno Quenetti."),
    ("2026-08-09", "Benno Quenetti will have his Eskerby medical tomorrow after a deal was agreed."),
    ("2026-08-09", "Eskerby are interested in Fenwold defender Csaba Mokumba."),
    ("2026-08-11", "Benno Quenetti's move to Eskerby has collapsed after a failed medical."),
]


@pytest.fixture(scope="module")
def desk(spark, save, tmp_path_factory):
    """The lake, and its run with no facts and its run with them."""
    lake = sakiyomi.Lake(spark, tmp_path_factory.mktemp("desk"))
    articles = [{"id": n, "date": day, "title": text, "outlet": f"Post {n}"} for n, (day, text) in enumerate(NEWS)]
    names = dict.fromkeys(SQUAD, "player") | dict.fromkeys(("Corvath", "Eskerby", "Fenwold"), "club")
    sakiyomi.ingest_articles(lake, save(articles))
    sakiyomi.ingest_entities(lake, save([{"name": name, "type": kind} for name, kind in names.items()]))
    without_facts = sakiyomi.forecast_run(lake)
    sakiyomi.ingest_facts(
        lake, save([{"subject": it, "object": "Fenwold", "valid_from": "2026-06-01"} for it in SQUAD])
    )
    return lake, without_facts, sakiyomi.forecast_run(lake, as_of="2026-08-10..2026-08-11")


def test_names_alone_give_stories(desk, rows):
    _, run, _ = desk
    assert ("Arlo Zarovik", "Corvath", "done") in rows(run["stories"], "subject", "object", "status")
    assert any("No fact" in note for note in run.notes)


@pytest.mark.e2e
def test_with_no_history_the_shipped_model_follows_each_story(desk, rows):
    _, _, run = desk
    assert any("shipped model was used as it is" in note for note in run.notes)
    assert "claims" not in run.versions_written
    newest = run["stories"].where("as_of = '2026-08-11'")
    assert rows(newest, "subject", "object", "status", "article_id", "facts_lack") == [
        ("Arlo Zarovik", "Corvath", "done", "1", True),
        ("Benno Quenetti", "Eskerby", "off", "7", False),
        ("Csaba Mokumba", "Eskerby", "interest", "6", False),
    ]
    collapsed = newest.where("status = 'off'").first()
    assert collapsed.score < collapsed.previous_score / 2
    predicted = rows(run["forecasts"].where("as_of = '2026-08-11'"), "subject", "predicted_object")
    assert predicted == list(zip(SQUAD, ["Corvath", "Fenwold", "Fenwold"], strict=True))


def test_changes_name_the_article_that_moved_a_story(desk, rows):
    lake, _, _ = desk
    for side in ("eskerby", "Fenwold"):
        changes = sakiyomi.forecast_changes(lake, object_name=side)
        assert rows(changes.stories, "previous_status", "status", "headline") == [("agreed", "off", NEWS[-1][1])]
    assert sakiyomi.forecast_changes(lake, object_name="Corvath").stories.isEmpty()
    assert sakiyomi.forecast_changes(lake, since="2026-01-01").stories.count() == 3


def test_changes_follow_a_new_fact_and_a_removed_article(desk, copy_of, save, rows):
    lake = copy_of(desk[0])
    sakiyomi.remove(lake, "articles", where="article_id = '7'")
    sakiyomi.ingest_facts(lake, save([{"subject": SQUAD[0], "object": "Corvath", "valid_from": "2026-08-09"}]))
    sakiyomi.forecast_run(lake, as_of="2026-08-08..2026-08-09")
    changes = sakiyomi.forecast_changes(lake, object_name="Corvath")
    assert str(changes.as_of) == "2026-08-09"
    assert rows(changes.stories, "current_object", "previous_status", "status") == [("Corvath", "done", None)]


def test_an_explanation_shows_the_options_and_the_timeline_of_its_day(desk, capsys):
    lake, _, _ = desk
    assert main(["forecast", "explain", "quenetti", "--as-of", "2026-08-10", "--lake", lake.path]) == 0
    printed = capsys.readouterr().out
    assert all(
        part in printed for part in ("Benno Quenetti as of 2026-08-10", "stays at Fenwold", "Reasons", NEWS[4][1])
    )
    assert "collapsed" not in printed
    with pytest.raises(SakiyomiError, match="is called 'Nobody'"):
        sakiyomi.forecast_explain(lake, "Nobody")
    with pytest.raises(SakiyomiError, match="no forecast as of 2026-07-01"):
        sakiyomi.forecast_explain(lake, "Quenetti", as_of="2026-07-01")


def test_the_shipped_chooser_never_forecasts_what_it_has_seen(desk):
    with pytest.raises(SakiyomiError, match="no closed window to learn from as of 2021-01-30"):
        sakiyomi.forecast_run(desk[0], as_of="2021-01-30")
