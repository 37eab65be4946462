"""The default model's arithmetic, on claims whose readings are given."""

import json

import numpy as np
import pandas as pd
import pytest

from sakiyomi.jobs.forecast.default import SHIPPED_CHOOSER
from sakiyomi.udfs.forecast import READINGS
from sakiyomi.udfs.forecast.choice import UNTAUGHT, Chooser
from sakiyomi.udfs.forecast.default import Recipe, predict, train, untrained

SHIPPED = Recipe(Chooser(**json.loads(SHIPPED_CHOOSER.read_text())["chooser"]), [], "timing", {})
USUAL = {"as_of": 70, "window_close": 100, "subject": "Arlo", "object": "New", "current_object": "Old", "since": -999}
USUAL |= {"object_then": "Old", "recent_moves": 0, "day": 50, "status": "interest"}
USUAL |= dict.fromkeys(("is_stale", "came_back", "was_there", "is_between"), False)


def claims(rows):
    def whole(number, row):
        row = {**USUAL, "article_id": f"a{number:04}", "context": f"text {number}", "outlet": f"Post {number}", **row}
        return {**row, "chances": np.array([0.93 if it == row["status"] else 0.01 for it in READINGS])}

    return pd.DataFrame([whole(*it) for it in enumerate(rows)])


def story(reports, **same):
    """From reports written as `day:status`."""
    rows = [{"day": int(day), "status": status, **same} for day, status in (it.split(":") for it in reports.split())]
    return predict(claims(rows), untrained(SHIPPED), SHIPPED, 3).query("object == 'New'").iloc[0]


@pytest.mark.parametrize(
    ("reports", "status", "day"),
    [
        ("50:interest 52:talks 53:interest", "talks", 52),
        ("50:agreed 51:agreed 52:off", "off", 52),
        ("50:off 50:agreed", "off", 50),
        ("50:off 52:interest", "off", 50),
        ("50:off 55:talks", "talks", 55),
        ("50:agreed 51:later", "later", 51),
        ("20:done 21:done 22:interest 60:none", "done", 20),
        ("20:done 21:done 25:off", "done", 20),
        ("20:done 25:off", "off", 25),
        ("20:done 40:interest 45:talks 50:talks", "talks", 50),
    ],
)
def test_where_a_story_stands(reports, status, day):
    found = story(reports)
    assert (found["status"], found["status_date"], found["facts_lack"]) == (status, day, status == "done")


@pytest.mark.parametrize("ending", ["off", "later"])
def test_an_ending_undoes_a_deal(ending):
    deal = "66:talks 67:agreed 68:agreed 68:agreed"
    assert story(f"{deal} 69:{ending}")["score"] < min(0.25, story(deal)["score"] / 2)


def test_one_rumour_does_not_restore_a_deal_that_collapsed():
    deal = "50:agreed 51:agreed"
    assert story(f"{deal} 52:off 62:interest")["score"] < story(f"{deal} 62:interest")["score"] / 2


def test_the_shipped_weights_have_the_signs_that_their_features_mean():
    assert all(SHIPPED.start.named[name] * weight >= 0 for name, weight in UNTAUGHT.named.items())


def test_claims_with_no_object_or_no_outlet_are_enough():
    options = predict(claims([{"object": None, "status": "none"}]), untrained(SHIPPED), SHIPPED, 1)
    assert list(options["stays"]) == [False, True]
    assert train(claims(history(3, "talks", 1, None)), SHIPPED)["outlets"] == {}


def test_a_trusted_done_does_not_fade_as_a_rumour_does():
    done, rumour = "10:agreed 12:done 12:done 13:done", "10:talks 12:talks 12:talks 13:talks"
    assert story(done)["score"] > max(0.5, 0.75 * story(done, as_of=14)["score"])
    assert story(rumour)["score"] < story(rumour, as_of=14)["score"] / 2


def test_reports_of_a_move_that_was_made_are_no_story():
    found = story("60:agreed 61:done 62:done", is_stale=True, was_there=True, since=63)
    assert pd.isna(found["status"])
    assert found["score"] < 0.1


def test_a_done_to_a_former_object_is_history_unless_there_were_talks():
    assert pd.isna(story("60:done", was_there=True)["status"])
    assert story("55:talks 60:done", was_there=True)["status"] == "done"


def test_a_deal_that_the_news_of_its_days_ignores_is_a_misreading():
    assert pd.isna(story("60:done" + " 60:none 61:none" * 6)["status"])
    assert story("60:done 60:done 61:agreed" + " 60:none 61:none" * 4 + " 69:none" * 20)["status"] == "done"


def test_copies_of_a_text_count_once():
    copies = claims([{"status": "agreed", "context": "the same"}] * 5)
    one, five = (predict(rows, untrained(SHIPPED), SHIPPED, 1)["score"] for rows in (copies[:1], copies))
    assert list(one) == list(five)


def history(count, status, hits, outlet, **same):
    outcomes = ["New"] * hits + ["Old"] * (count - hits)
    named = {"status": status, "outlet": outlet, **same}
    return [{**named, "subject": f"{outlet} {number}", "outcome": it} for number, it in enumerate(outcomes)]


def test_history_refines_the_chooser_by_as_much_as_there_is_of_it():
    def after(cases, windows=1):
        closes = range(100, 100 + windows)
        rows = [row for close in closes for row in history(cases, "talks", cases, "Post", window_close=close)]
        return predict(claims([{"status": "talks"}]), train(claims(rows), SHIPPED), SHIPPED, 1)["score"].iloc[0]

    assert story("50:talks")["score"] < after(2) < after(100) < 0.5 < after(100, windows=8)


def test_an_outlet_is_judged_on_what_it_names_and_on_what_it_asserts():
    # Quick's moves came before the training day, and still count.
    quick = history(40, "agreed", 36, "Quick", day=40)
    quick[:36] = [{**it, "current_object": "New", "is_stale": True} for it in quick[:36]]
    echo = [{**it, "outlet": "Echo", "day": 41} for it in quick]
    rows = claims([*quick, *echo, *history(40, "interest", 12, "Gossip", day=40)])
    outlets = {it["outlet"]: it for it in train(rows, Recipe(UNTAUGHT, [], "timing", {}))["outlets"].values()}
    assert [outlets[name]["claims"] for name in ("Quick", "Gossip")] == [40, 40]
    assert outlets["Quick"]["reliability"] > outlets["Gossip"]["reliability"] + 0.4
    figures = {
        name: [it[key] for key in ("assertions", "assertion_accuracy", "first_share")] for name, it in outlets.items()
    }
    assert figures == {"Quick": [40, 0.9, 1], "Echo": [40, 0.9, 0], "Gossip": [0, None, None]}
