"""The default model, on made-up articles that pass through the real scan."""

import random
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from convertdate import hebrew, islamic
from dateutil.easter import easter
from dateutil.relativedelta import MO, SU, relativedelta

from sakiyomi.conf.settings import DEFAULTS
from sakiyomi.udfs.recurrence.answering import Answerer
from sakiyomi.udfs.recurrence.clocks import date_of, day_number, days_by_rule
from sakiyomi.udfs.recurrence.default import DefaultRecurrence
from sakiyomi.udfs.recurrence.model import iso
from sakiyomi.udfs.recurrence.queries import parse_queries
from sakiyomi.udfs.recurrence.rhythms import find_rhythms
from sakiyomi.udfs.recurrence.scanning import Search, merged
from sakiyomi.udfs.recurrence.series import Archive

SIZE = 7300


def batches_of(stories, rows=10_000):
    articles = pl.DataFrame(stories, {"published_at": pl.Int32, "title": pl.String}, orient="row").with_row_index()
    articles = articles.with_columns(article_id=pl.col("index").cast(str), text=pl.lit(None, pl.String))
    return articles.to_arrow().to_batches(rows)


def search(query, as_of):
    return Search([query], parse_queries([query]), [[as_of]], [DefaultRecurrence()])


def answered(stories, volume, first=0, query="q"):
    """From each article's day and title. The as-of date is the volume's last day."""
    asked = search(query, first + len(volume) - 1)
    volumes = pl.DataFrame({"query": -1, "day": first + np.arange(len(volume)), "count": volume})
    ((*_, found),) = Answerer(asked, volumes, DEFAULTS).each_answer([0], pl.concat(asked.scan(batches_of(stories))))
    return found


def answer(centres, seed=0, volume=None, size=8, words=None, said=(), spread=2.0):
    rng = np.random.default_rng(seed)
    volume = np.full(SIZE, 100.0) if volume is None else volume
    stories = [(day, "story") for day in rng.integers(0, SIZE, 60)]
    for n, centre in enumerate(centres):
        count = size[n] if isinstance(size, list) else size
        stories += [(round(day), words[n] if words else "story") for day in rng.normal(centre, spread, count)]
    kept = [(day, f"q {title}") for day, title in stories if 0 <= day < SIZE and rng.random() < volume[day] / 100]
    return answered(kept + [(SIZE - 5, sentence) for sentence in said], volume)


def thin(days, as_of, said=()):
    """One line for each date, in an archive from 2002. `said` has further dates and lines."""
    lines = [(day, "The summit is held") for day in days] + list(said)
    first, last = day_number(date(2002, 1, 1)), day_number(date.fromisoformat(as_of))
    stories = [(day_number(date.fromisoformat(str(day))), line) for day, line in lines]
    return answered(stories, np.full(last - first + 1, 20), first, "summit")


def near(result, day, days=7):
    return result["periodic"] and iso(day - days) <= result["next_date"] <= iso(day + days)


@pytest.mark.parametrize("period", [14, 29.53, 91.3, 354.37, 365.24, 517, 1461, 2191])
def test_any_period_is_found(period):
    centres = np.arange(SIZE + period * 0.4, 0, -period)
    result = answer(centres, spread=min(2, period / 30))
    assert result["period_days"] == pytest.approx(period, rel=0.01)
    assert near(result, round(centres[0]), min(7, int(period / 7)))
    assert result["next_earliest"] <= result["next_date"] <= result["next_latest"]


def test_gaps_thin_years_a_missed_and_a_moved_occurrence_and_one_huge_story():
    volume = np.linspace(10, 100, SIZE)
    volume[3000:3900] = 0
    centres = list(np.arange(200, SIZE, 365.24))
    centres[-2] += 50
    del centres[-4]
    assert near(answer([*centres, 6000], volume=volume, size=[12] * len(centres) + [2000]), 7505)


@pytest.mark.parametrize(("period", "stopped"), [(7, 400), (30, 900), (365.24, 2600)])
def test_a_rhythm_that_has_stopped_is_not_continued(period, stopped):
    assert not answer(np.arange(3, SIZE - stopped, period), spread=period / 100)["periodic"]


def test_a_weekly_column_is_not_taken_for_a_multiple_of_a_week():
    assert answer(np.arange(5000, SIZE, 7), size=1, spread=0)["period_days"] == 7


@pytest.mark.parametrize(("years", "articles"), [(1, 0.5), (4, 3)])
def test_a_seldom_reported_event_keeps_its_period(years, articles):
    right = 0
    for seed in range(20):
        rng, rate = np.random.default_rng(100 + seed), np.zeros(2 * SIZE)
        centres = np.arange(200, len(rate) - 20, years * 365.24)
        days = rng.normal(np.repeat(centres, rng.poisson(articles, len(centres))), 3)
        np.add.at(rate, days.astype(int), 1)
        rhythms, _ = find_rhythms(Archive(0, np.full(len(rate), 100)).series(rate), ())
        right += [round(it.period / 365) for it in rhythms] == [years]
    assert right >= 16


def test_random_stories_are_declined():
    rng = np.random.default_rng(1)
    results = [answer(rng.integers(0, SIZE, 12), seed, size=list(rng.integers(3, 80, 12))) for seed in range(40)]
    assert sum(result["reason"] == "no rhythm" for result in results) >= 36


def test_topics_are_told_apart_and_the_soonest_comes_first():
    summer, winter = np.arange(1110, SIZE, 1461), np.arange(200, SIZE, 1461)
    result = answer([*summer, *winter], size=30, words=["summer games"] * 5 + ["winter games"] * 5)
    assert near(result, 7505)
    assert result["refined_query"] == "q winter"
    assert {it["refined_query"] for it in result["rhythms"]} == {"q summer", "q winter"}


def test_a_rhythm_hidden_by_another_topic_is_found():
    films, wars = np.arange(300, SIZE, 730), np.random.default_rng(2).integers(0, SIZE, 20)
    result = answer(
        [*films, *wars], size=[30] * 10 + [130] * 20, words=["star"] * 10 + [f"war{n}" for n in wars], spread=4
    )
    assert near(result, 7600, 10)
    assert result["refined_query"] == "q star"


def test_clusters_of_occurrences_have_a_rhythm():
    assert near(answer([start + later for start in range(400, SIZE, 1200) for later in (-30, 0, 25)]), 7600, 35)


@pytest.mark.parametrize(
    ("centres", "named", "reason"),
    [
        (np.arange(200, SIZE, 365.24), 7505, "confirmed"),
        (np.arange(200, SIZE, 365.24), 7540, "moved"),
        ([], 7400, "named"),
    ],
)
def test_a_named_date_confirms_moves_or_supplies_the_prediction(centres, named, reason):
    sentence = f"The q will be held on {iso(named)}"
    others = [f"Tickets for the q go on sale on {iso(7301 + n)}" for n in range(2)]
    result = answer(centres, said=[*others, sentence])
    assert (result["next_date"], result["periodic"], result["basis"]) == (iso(named), len(centres) > 0, "announced")
    assert reason in result["reason"]
    assert result["mentions"][0]["sentence"] == sentence


def test_years_with_no_report_do_not_lengthen_the_period():
    found = thin([date(year, 6, 10 + year % 5) for year in (2004, 2006, 2008, 2009, 2012, 2014)], "2015-01-01")
    assert (round(found["period_days"]), found["next_date"][:7]) == (365, "2015-06")


def test_a_change_of_phase_is_followed():
    years = (2002, 2004, 2006, 2008, 2010, 2013, 2015)
    found = thin([date(year, 2, day) for year in years for day in (3, 4, 6, 7, 9, 10, 10, 11)], "2015-06-01")
    assert found["next_date"][:7] == "2017-02"
    assert len(found["occurrences"]) >= 6


@pytest.mark.parametrize(
    ("day_in", "words"),
    [
        (lambda year: date(year, 2, 1) + relativedelta(weekday=SU(2)), "on the second Sunday of February"),
        (lambda year: date(year, 5, 31) + relativedelta(weekday=MO(-1)), "on the last Monday of May"),
        (lambda year: date(year, 11, 1) + relativedelta(weekday=MO) + timedelta(1), "Tuesday after the first Monday"),
        (lambda year: date(year, 7, 14), "on 14 July"),
        (lambda year: easter(year) - timedelta(47), "47 days before Easter"),
        (lambda year: date(*islamic.to_gregorian(year - 579, 12, 9)), "9 Dhu al-Hijjah in the Islamic calendar"),
        (lambda year: date(*hebrew.to_gregorian(year + 3761, hebrew.TISHRI, 10)), "10 Tishrei in the Hebrew calendar"),
    ],
)
def test_a_rule_is_found_and_stated(day_in, words):
    due = day_in(2020)
    found = thin([day_in(year) for year in range(2003, 2020) if year % 7], str(due - timedelta(100)))
    assert (found["next_date"], found["basis"]) == (str(due), "rule")
    assert words in found["reason"]
    assert found["chance"] > 0.8


def test_the_chinese_new_year_is_a_rule():
    days = "03-02-01 04-01-22 05-02-09 06-01-29 07-02-18 08-02-07 09-01-26 10-02-14 11-02-03 12-01-23 13-02-10 14-01-31"
    found = thin([f"20{day}" for day in [*days.split(), "15-02-19", "16-02-08"]], "2016-10-01")
    assert (found["next_date"], "day 1 of month 1 in the Chinese" in found["reason"]) == ("2017-01-28", True)


def test_each_rules_days_are_what_its_words_say():
    rng = random.Random(0)
    for _ in range(20):
        for words, days in days_by_rule(date_of(rng.randrange(20_000)), [2023, 2024]).items():
            for day in map(date_of, days):
                assert words == f"on {day.day} {day:%B}" or f"{day:%A}" in words.split()[2:4]


def test_a_long_race_has_its_start_and_its_end():
    lines = [date(year, 7, day) for year in range(2008, 2016) for day in (3, 24, 24)]
    found = thin(lines, "2016-01-01")
    assert [found[name][5:] for name in ("next_start", "next_end")] == ["07-03", "07-24"]


@pytest.mark.parametrize(("last", "due"), [([date(2015, 6, 10)], "2016-06"), ([], "2015-06")])
def test_an_event_is_due_until_it_has_been_reported(last, due):
    days = [date(year, 6, 11 + year % 4) for year in range(2006, 2015)]
    assert thin(days + last, "2015-06-11")["next_date"][:7] == due


def test_a_build_up_is_not_taken_for_the_event():
    centres = np.arange(SIZE + 4, 0, -365.24)
    assert near(answer(centres, size=60, spread=4), SIZE + 4)


def test_a_named_year_is_joined_to_the_usual_month():
    said = [("2006-06-20", "The 2006 summit ends"), ("2014-03-01", "Corvath will host the 2018 summit")]
    said += [(day, "A summit is proposed") for day in ("2003-01-09", "2008-10-02", "2010-03-11", "2013-12-01")]
    found = thin(
        ["2006-06-18", "2012-06-09", "2012-06-10"],
        "2016-01-01",
        [*said, ("2015-11-01", "Eskerby will skip the summit")],
    )
    assert found["next_date"][:7] == "2018-06"
    assert found["mentions"][0]["sentence"] == said[1][1]
    assert [it["sentence"] for it in found["expected"]] == ["Eskerby will skip the summit"]


def test_a_scan_keeps_every_count_and_few_texts_however_it_is_split():
    rng = random.Random(0)
    stories = [(rng.randrange(20), f"q {number} opens next week") for number in range(2000)]
    whole, split = (
        merged(pl.concat(rows for batch in batches_of(stories, size) for rows in search("q", 19).scan([batch])))
        for size in (2000, 70)
    )
    assert whole.equals(split)
    assert (whole.filter(query=0)["count"].sum(), whole["headline"].count()) == (2000, 60)


def test_the_build_up_to_a_feast_is_not_part_of_it():
    articles_by_lead = {0: 12, 1: 4} | dict.fromkeys(range(2, 12), 2)
    leads = [lead for lead, articles in articles_by_lead.items() for _ in range(articles)]
    found = thin([date(year, 2, 14) - timedelta(lead) for year in range(2006, 2016) for lead in leads], "2016-01-01")
    assert "02-13" <= found["next_start"][5:] <= found["next_end"][5:] == "02-14"
