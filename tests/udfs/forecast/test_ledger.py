"""What an archive teaches of names, and which articles a change of names or facts affects."""

import random
from datetime import date, timedelta

import numpy as np
import polars as pl
import pyarrow as pa
import pytest

from sakiyomi.conf.presets import load_preset
from sakiyomi.udfs.forecast.gazetteer import Gazetteer
from sakiyomi.udfs.forecast.ledger import Affected, Ledger, meanings_of
from sakiyomi.udfs.forecast.linking import link_batch
from sakiyomi.udfs.forecast.ordinary import ordinary_phrases, stage_ends, usage_in

EPOCH, FIRST = date(1970, 1, 1), 18_000
SHAPE = pa.schema(
    dict.fromkeys(("article_id", "subject", "title", "text"), pa.string()) | {"published_at": pa.date32()}
)


def articles_of(rows):
    described = [
        {"article_id": str(number), "published_at": EPOCH + timedelta(day), "text": text, "subject": subject}
        for number, (day, text, subject) in enumerate(rows)
    ]
    return pa.RecordBatch.from_pylist(described, SHAPE)


def linked(articles, listed, facts, preset, last_days=()):
    """The claims, the ledger and the gazetteer. `listed` has each name's side, and an alias."""
    facts = pl.DataFrame(facts, {"subject": str, "object": str, "day": int}, orient="row")
    dated = [(name, side == "subject", name, True) for side in ("subject", "object") for name in facts[side]]
    rows = sorted({*dated, *((*it, False) for it in listed)})
    aliases = pl.DataFrame(rows, ["name", "is_subject", "alias", "dated"], orient="row").with_columns(links=0)
    gazetteer, last_days = Gazetteer(aliases.to_arrow(), facts.to_arrow(), preset), np.array(last_days, np.int64)
    evidence = articles.filter(articles["published_at"].cast(pa.int32()).to_numpy() <= max(last_days, default=0))
    ordinary = ordinary_phrases(pa.table(usage_in(evidence, gazetteer, last_days)), gazetteer, last_days)
    facts = facts.rename({"day": "since"})
    ledger = Ledger("settings", "", "", 0, 0, meanings_of(gazetteer, ordinary, facts), facts)
    return pl.DataFrame(link_batch(articles, gazetteer, ordinary)), ledger, gazetteer


@pytest.mark.parametrize("preset", ["football", "acquisitions"])
def test_every_article_whose_claims_change_is_found_and_most_others_are_not(preset):
    rng, preset = random.Random(0), load_preset(preset)
    players = [f"{first} {last}" for first in ("Arlo", "Benno") for last in ("Zarovik", "Quenetti", "Mokumba")]
    clubs = ["Corvath", "Corvath Town", "Fenwold Rovers", "Eskerby FC", "Ash/Vale", "Dunmarrow"]
    words = [*players, *clubs, "Zarovik", "Eskerby", "corvath", "Owls", "want", "want", "Gribble", "."]

    def fact():
        return rng.choice(players), rng.choice(clubs), FIRST + rng.randrange(700)

    def alias():
        return rng.choice([(rng.choice(clubs), False, "Owls"), (name := rng.choice(players), True, name)])

    subjects = [*[None] * 20, *players]
    rows = [(FIRST + rng.randrange(700), " ".join(rng.choices(words, k=4)), rng.choice(subjects)) for _ in range(300)]
    articles, changed, found = articles_of(rows), 0, 0
    for _ in range(40):
        facts, listed = list({it[::2]: it for it in (fact() for _ in range(14))}.values()), [alias(), alias()]
        states = [(listed, facts), rng.choice([(listed, facts[1:]), (listed[1:], facts)])]
        rng.shuffle(states)
        (old, before, _), (new, now, gazetteer) = (linked(articles, *it, preset, [FIRST + 300]) for it in states)
        both = pl.concat([old, new])
        differing = set(both.filter(both.is_unique())["article_id"])
        affected = Affected(Ledger.unpacked(before.packed(), "settings"), now, gazetteer)
        chosen = set(articles.filter(affected.among(articles))["article_id"].to_pylist())
        assert differing <= chosen
        assert all(rows[int(number)][0] >= affected.first_day for number in chosen)
        changed, found = changed + len(differing), found + len(chosen)
    assert 100 < changed < found < 40 * 300 / 2


def companies(*names):
    return [(name, side, name.removesuffix(" Inc")) for name in names for side in (True, False)]


@pytest.mark.parametrize(
    ("evidence", "headline"),
    [
        ("Vastco raises its zorbend again", "Vastco Raises The Zorbend For Owners"),
        ("Vastco builds a plant in Zorbend again", "Vastco leaves Zorbend behind"),
        ("Vastco sells more Zorbend sets", "Vastco wants Zorbend sales"),
    ],
)
def test_a_name_is_ordinary_from_the_day_on_which_the_archive_has_shown_it(evidence, headline):
    rows = [(FIRST, headline, None), (FIRST + 2, headline, None), *[(FIRST + 1, evidence, None)] * 50]
    claims, _, _ = linked(
        articles_of(rows), companies("Vastco", "Zorbend"), [], load_preset("acquisitions"), [FIRST + 1]
    )
    subjects = [set(claims.filter(article_id=number)["subject"]) for number in "01"]
    assert subjects == [{"Vastco", "Zorbend"}, {"Vastco"}]


@pytest.mark.parametrize(
    ("preset", "text"),
    [("acquisitions", "Vastco is interested in Zorbend Mills"), ("basketball", "Vastco may play in Zorbend Mills")],
)
def test_a_name_that_often_follows_in_can_still_be_one(preset, text):
    articles, listed = articles_of([(FIRST, text, None)] * 50), companies("Vastco", "Zorbend Mills")
    listed = [it for it in listed if it[1] == (it[0] == "Vastco")]
    claims, _, _ = linked(articles, listed, [("Vastco", "Fenwold", 0)], load_preset(preset), [FIRST])
    assert list(claims.filter(subject="Vastco")["object"]) == ["Zorbend Mills"] * 50


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Vastco expands across Ireland", set()),
        ("Vastco buys Ireland Inc", {"Ireland Inc"}),
        ("Vastco Denies Breaches of Zorbend Duty", set()),
        ("Vastco Buys Zorbend For Cash", {"Zorbend"}),
    ],
)
def test_places_and_modifiers_are_no_companies(text, expected):
    listed = [*companies("Vastco", "Zorbend", "Ireland Inc"), ("Ireland Inc", False, "Ireland Inc")]
    claims, _, _ = linked(articles_of([(FIRST, text, None)]), listed, [], load_preset("acquisitions"))
    assert set(claims.filter(subject="Vastco")["object"].drop_nulls()) == expected


def test_later_articles_move_no_earlier_stage():
    rng = random.Random(0)
    by_day = {EPOCH + timedelta(day): rng.randrange(1, 300) for day in range(400)}
    for last in rng.sample(list(by_day), 20):
        so_far = {day: count for day, count in by_day.items() if day <= last}
        assert stage_ends(so_far) == [day for day in stage_ends(by_day) if day <= last]
    assert len(stage_ends(by_day)) > 5
