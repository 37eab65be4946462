from datetime import date

import pytest
from icalendar import Calendar

import sakiyomi
from sakiyomi import Lake, SakiyomiError
from sakiyomi.jobs.cli.main import main
from sakiyomi.jobs.demo.festivals import MADE_UP_QUERIES, made_up_headlines


@pytest.fixture(scope="module")
def archive(spark, save, tmp_path_factory):
    lake = Lake(spark, tmp_path_factory.mktemp("archive"))
    sakiyomi.ingest_articles(lake, save(list(made_up_headlines())))
    return lake


@pytest.mark.e2e
def test_queries_are_answered_together(archive):
    run = sakiyomi.recurrence_run(archive, [*MADE_UP_QUERIES, "it's; absent"])
    by_query = {row.query: row for row in run["recurrences"].collect()}
    regatta, games, sinkhole, absent = (by_query[query] for query in [*MADE_UP_QUERIES, "it's; absent"])
    assert (regatta.next_date, regatta.mentions[0].expression) == (date(2023, 6, 15), "June 15")
    assert games.period_days == pytest.approx(517, abs=2)
    assert (sinkhole.periodic, sinkhole.reason, sinkhole.next_date) == (False, "no rhythm", None)
    assert absent.reason.startswith("too little evidence")
    past = run["occurrences"].where("query LIKE '%regatta%'").collect()
    assert sorted(row.peak_date.year for row in past) == list(range(2008, 2023))
    assert all(row.headline.startswith("Lantern Regatta") for row in past)


@pytest.mark.parametrize("model", ["default", "paper"])
def test_later_articles_change_nothing(archive, lake, save, rows, model):
    sakiyomi.ingest_articles(lake, save([row for row in made_up_headlines() if row["published_at"] <= "2018-01-01"]))
    settings = sakiyomi.load_settings(None, {"recurrence.paper.unit": "month"})
    asked = save("Query;As of\nregatta;1 Jan 2018\nregatta;\n")
    whole = sakiyomi.recurrence_run(archive, settings=settings, queries_file=asked, model=model)
    early = sakiyomi.recurrence_run(lake, "regatta", settings, as_of="2018-01-01", model=model)
    assert whole.counts["queries"] == 2
    assert early["recurrences"].first().next_date.timetuple()[:2] == (2018, 6)
    for table in ("recurrences", "occurrences", "likelihoods" if model == "paper" else "rhythms"):
        assert rows(whole[table].where("as_of = '2018-01-01'")) == rows(early[table]) != []


def test_a_day_before_the_archive_is_declined(archive):
    assert not sakiyomi.recurrence_run(archive, "regatta", as_of="1990-01-01")["recurrences"].first().periodic


@pytest.mark.e2e
def test_mentions(archive, rows):
    found = sakiyomi.recurrence_mentions(archive)["future_mentions"]
    assert rows(found, "expression", "start_date") == [("June 15", date(2023, 6, 15))]


def test_mentions_read_only_new_articles_and_equal_a_fresh_lakes(archive, copy_of, save, rows):
    lake = copy_of(archive)
    sakiyomi.recurrence_mentions(lake)
    sakiyomi.ingest_articles(lake, save([{"date": "2020-03-02", "title": "The pier will reopen next year"}]))
    assert sakiyomi.recurrence_mentions(lake).counts == {"articles read": 1, "mentions": 2}
    assert sakiyomi.recurrence_mentions(lake, as_of="2022-01-01").counts["mentions"] == 1
    sakiyomi.remove(lake, "articles", "title LIKE 'The pier%'")
    sakiyomi.recurrence_mentions(lake)
    assert rows(lake.read("future_mentions"), "expression") == [("June 15",)]


@pytest.mark.e2e
def test_the_calendar_names_each_event_once_and_keeps_its_id(lake, save, tmp_path, capsys):
    vote = {"published_at": "2023-01-10", "outlet": "x", "title": "The Corvath election will be held on March 9; <b>"}
    sakiyomi.ingest_articles(lake, save([*made_up_headlines(), vote]))
    path = tmp_path / "plans.ics"

    def written():
        sakiyomi.recurrence_calendar(lake, path)
        return {str(it["summary"]): it for it in Calendar.from_ical(path.read_bytes()).events}

    before = written()
    assert list(before) == ["Corvath election", "Lantern Regatta", "Glacier Games"]
    assert (before["Corvath election"].start, before["Corvath election"].end) == (date(2023, 3, 9), date(2023, 3, 10))
    assert vote["title"] in before["Corvath election"]["description"]

    moved = {"date": "2023-02-01", "title": "The Corvath election has been postponed until April 20"}
    sakiyomi.ingest_articles(lake, save([moved]))
    sakiyomi.recurrence_run(lake, ["regatta closes", "sinkhole"])
    after = written()
    assert after["Corvath election"].start == date(2023, 4, 20)
    assert "regatta closes" in after
    assert {it["uid"] for it in after.values()} == {it["uid"] for it in before.values()}

    runs = lake.read("runs").count()
    assert main(["recurrence", "calendar", "--from", "2023-11-01", "--lake", lake.path]) == 0
    printed = capsys.readouterr().out
    assert ("November 2023" in printed, "Corvath" in printed, lake.read("runs").count()) == (True, False, runs)


def test_the_calendar_overwrites_no_other_file(archive, save):
    with pytest.raises(SakiyomiError, match="not a calendar of sakiyomi's"):
        sakiyomi.recurrence_calendar(archive, save("BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:other", "mine.ics"))


def test_evaluate_counts_hits_and_declines(archive, save):
    cases = "query,as_of,next_start,next_end\nregatta,2020-01-01,2020-06-14,2020-06-14\n"
    run = sakiyomi.recurrence_evaluate(archive, save(cases + "regatta,2021-01-01,2021-09-01,\nsinkhole,2022-06-01,,\n"))
    figures = {(row.model, row.name): row.value for row in run["metrics"].collect()}
    assert (figures["default", "hits"], figures["default", "irregular declined"]) == (0.5, 1)
    assert (figures["last year's peak", "hits"], figures["last year's peak", "irregular declined"]) == (0.5, 0)
    with pytest.raises(SakiyomiError, match="line 3: unreadable date"):
        sakiyomi.recurrence_evaluate(archive, save(cases + "regatta,soon,,\n"))
