import random
from datetime import date

import pyarrow as pa
import pytest

from sakiyomi.conf.presets import Preset, load_preset
from sakiyomi.udfs.forecast.gazetteer import Gazetteer
from sakiyomi.udfs.forecast.linking import link_batch
from sakiyomi.udfs.text.corrections import Corrections
from sakiyomi.udfs.text.phrases import Phrases
from sakiyomi.udfs.text.tokens import Tokens

DAY, LATER = date(2020, 1, 1), date(2020, 1, 31)
CLUBS = ["Real Madrid", "Real Betis", "Arsenal", "Reading", "Inter", "Inter Miami", "Juventus", "St. Mirren", "Retired"]
CLUBS.append("Man City")
PLAYERS = {
    "Martin Ødegaard": "Real Madrid",
    "Danilo (b. 1991)": "Juventus",
    "Danilo (b. 2001)": "Real Betis",
    "Ashley Young": "Inter",
    "Ben White": "Arsenal",
    "Frenkie de Jong": "Juventus",
    "Ederson": "Arsenal",
    "Éderson": "Juventus",
    **dict.fromkeys(("Jordan", "Jordán", "Jordán (b. 1999)"), "Juventus"),
}


def linked(text, subject=None, later=None, corrections=None, day=DAY):
    aliases = [(name, False, name, False, 0) for name in CLUBS] + [(name, True, name, False, 0) for name in PLAYERS]
    facts = [(player, club, 0) for player, club in PLAYERS.items()]
    if later:
        aliases.append((later, False, later, True, 0))
        facts.append(("Ben White", later, (LATER - date(1970, 1, 1)).days))
    gazetteer = Gazetteer(
        pa.table(list(zip(*aliases, strict=True)), ["name", "is_subject", "alias", "dated", "links"]),
        pa.table(list(zip(*facts, strict=True)), ["subject", "object", "day"]),
        load_preset("football"),
        corrections,
    )
    columns = {"text": pa.array([text], pa.string()), "subject": pa.array([subject], pa.string())}
    return link_batch(pa.record_batch({**columns, "article_id": ["a1"], "published_at": [day]}), gazetteer).to_pylist()


@pytest.mark.parametrize(
    ("text", "subject", "objects"),
    [
        ("Ben White: Real Madrid and Real Betis", "Ben White", ["Real Madrid", "Real Betis"]),
        ("MARTIN ODEGAARD's fee puts off “Arsenal”", "Martin Ødegaard", ["Arsenal"]),
        ("Inter Miami want Ben White", "Ben White", ["Inter Miami"]),
        ("Ben White, an international, joins St Mirren.", "Ben White", ["St. Mirren"]),
        ("Reading the game is what Ben White, who retired, does by reading.", "Ben White", [None]),
        ("Ben White has joined Reading on loan", "Ben White", ["Reading"]),
        ("Ben White is for real, Madrid say", "Ben White", [None]),
        ("Juventus will sell Danilo to Arsenal", "Danilo (b. 1991)", ["Juventus", "Arsenal"]),
        ("Danilo may leave Real Betis", "Danilo (b. 2001)", ["Real Betis"]),
        ("Real Madrid will loan Odegaard", "Martin Ødegaard", ["Real Madrid"]),
        ("Ben White watched the Juventus Seahawks", "Ben White", [None]),
        ("Ben White's side lost 2-1. Reading the game is his strength.", "Ben White", [None]),
        ("Ben White goes to Real\nMadrid officials agree", "Ben White", [None]),
        ("Ben White wants Juventus\nTuchel is keen", "Ben White", ["Juventus"]),
        ("Ben White wants Juventus (Gazette)", "Ben White", ["Juventus"]),
        ("Ben White joins Man. City", "Ben White", ["Man City"]),
        ("arsenal sign ben white", "Ben White", ["Arsenal"]),
    ],
)
def test_names_are_found(text, subject, objects):
    assert [(claim["subject"], claim["object"]) for claim in linked(text)] == [(subject, name) for name in objects]


@pytest.mark.parametrize(
    "text",
    [
        None,
        "",
        "Reading want Jordan",
        "Inter want a young striker",
        "Arsenal want Danilo",
        "Juventus hire Henrik Odegaard. Odegaard is glad.",
    ],
)
def test_nobody_is_invented(text):
    assert linked(text) == []


def test_a_surname_stands_for_its_full_name():
    (claim,) = linked("Frenkie de Jong is unhappy. Scouts saw him. Arsenal want De Jong's passing.")
    assert claim["subject_words"] == "Frenkie de Jong"
    assert claim["context"] == "SUBJECT is unhappy. OBJECT want SUBJECT's passing."


def test_a_context_is_whole_sentences_with_every_name_masked():
    text = "It rained. Juventus want Ben White, not Ashley Young, from Arsenal! Talks go on.\n" + "Filler words. " * 99
    contexts = {(claim["subject"], claim["object"]): claim["context"] for claim in linked(text)}
    assert contexts["Ben White", "Juventus"].startswith(
        "OBJECT want SUBJECT, not PEER, from RIVAL! Talks go on.\nFiller"
    )
    assert all(context.endswith("Filler words.") and len(context) < 330 for context in contexts.values())
    assert linked("Arsenal want him", subject="Ben White")[0]["context"] == "SUBJECT: OBJECT want him"


def test_any_context_is_short_valid_text_that_holds_its_pair():
    rng = random.Random(0)
    parts = ["Ben White", "Juventus", "Ashley Young", "é" * 300, "—" * 200, ". ", ".\n", " ", " and ", " The ", "東京"]
    for _ in range(150):
        for claim in linked(" ".join(rng.choices(parts, [3, 3, 2, 1, 1, 3, 1, 2, 20, 3, 1], k=rng.randrange(300)))):
            assert "SUBJECT" in claim["context"]
            assert ("OBJECT" in claim["context"]) == bool(claim["object"])
            assert len(claim["context"].encode()) < 1500


def pairs_in(text, facts, other_object, preset="football"):
    names = [(name, True) for name in facts] + [(name, False) for name in (*facts.values(), other_object)]
    aliases = [{"name": name, "is_subject": side, "alias": name, "dated": False, "links": 0} for name, side in names]
    held = [{"subject": subject, "object": object_, "day": 18000} for subject, object_ in facts.items()]
    rules = load_preset(preset) if isinstance(preset, str) else preset
    gazetteer = Gazetteer(pa.Table.from_pylist(aliases), pa.Table.from_pylist(held), rules)
    columns = {"text": [text], "subject": pa.nulls(1, pa.string()), "article_id": ["a1"], "published_at": [DAY]}
    return [(it["subject"], it["object"]) for it in link_batch(pa.record_batch(columns), gazetteer).to_pylist()]


@pytest.mark.parametrize(
    ("text", "subject", "object_"),
    [
        ("Corvath Utd want Arlo Zarovik.", "Arlo Zarovik", "Corvath United"),
        ("Corvath FC want Arlo Zarovik.", "Arlo Zarovik", "Corvath"),
        ("Corvath want Arlo Zarovik.", "Arlo Zarovik", "Corvath FC"),
        ("Cörvath want Arlo Zarovik.", "Arlo Zarovik", "FC Cörvath"),
        ("Corvath want Arlo O’Zarovik.", "Arlo O'Zarovik", "Corvath"),
        ("Corvath want Arlo Zarovik.", "Arlo Benno Dario Zarovik", "Corvath"),
        ("Corvath want Arlo Zarovik.", "A. Zarovik", "Corvath"),
        ("Corvath want Arlo Zuerovik.", "Arlo Zürovik", "Corvath"),
        ("Corvath Swoop For Arlo Zarovik", "Arlo Zarovik", "Corvath"),
    ],
)
def test_a_name_is_found_in_its_other_forms(text, subject, object_):
    assert pairs_in(text, {subject: "Fenwold Rovers"}, object_) == [(subject, object_)]


def test_an_initial_must_be_the_first_names():
    assert pairs_in("Corvath want Benno Zarovik.", {"A. Zarovik": "Fenwold Rovers"}, "Corvath") == []


@pytest.mark.parametrize(
    ("text", "coach"), [("Corvath hire Zarovik", "Arlo Zarovik"), ("Corvath hire Ilyas Zarovik", None)]
)
def test_objects_can_go_by_surnames(text, coach):
    coaches = Preset(closes=("06-30",), subject_type="team", object_type="coach", object_surnames=True)
    assert pairs_in(text, {"Corvath": "Benno Telumba"}, "Arlo Zarovik", coaches) == [("Corvath", coach)]


def test_a_given_subject_is_the_only_one():
    claims = linked("Arsenal prefer him to Ben White", subject="martin odegaard")
    assert [(claim["subject"], claim["object"]) for claim in claims] == [("Martin Ødegaard", "Arsenal")]


def test_a_given_subject_may_have_a_qualifier():
    assert [claim["subject"] for claim in linked("Arsenal want him", subject="Ben White (b. 1997)")] == ["Ben White"]


def test_a_blocked_alias_leaves_a_given_subject():
    claims = linked("Arsenal want him", subject="Ben White", corrections=Corrections([("Ben White", "")], []))
    assert [claim["subject"] for claim in claims] == ["Ben White"]


def test_there_is_room_for_more_pairs_than_names():
    players = "Ben White, Ashley Young, Frenkie de Jong, Martin Ødegaard; "
    assert len(linked(players + "Real Madrid, Real Betis, Arsenal, Inter Miami, Juventus")) == 20


def test_a_name_may_hold_a_slash():
    assert linked("Ben White joins Bodø/Glimt", later="Bodø/Glimt")[-1]["object"] == "Bodø/Glimt"


def test_a_section_in_the_subject_column_is_ignored():
    assert linked("Arsenal want Ben White", subject="Sport") == linked("Arsenal want Ben White") != []


def test_a_name_from_a_later_fact_changes_links_only_from_that_day():
    claims = linked("Ben White visits Arsenal Women", later="Arsenal Women")
    assert [(claim["object"], claim["known_from"], claim["known_until"]) for claim in claims] == [
        ("Arsenal", DAY, LATER),
        ("Arsenal Women", LATER, None),
    ]
    (of_a_closed_window,) = linked("Ben White visits Arsenal Women", later="Arsenal Women", day=date(2019, 9, 1))
    assert (of_a_closed_window["object"], of_a_closed_window["known_until"]) == ("Arsenal", None)


@pytest.mark.parametrize("later", ["Tula", "Arsenal Tula", "White", "Ben White Arsenal"])
def test_a_later_name_changes_nothing_before_its_day(later):
    text = "Ben White Arsenal Tula Odegaard"
    before = [claim for claim in linked(text, later=later) if claim["known_from"] == DAY]
    assert [{**claim, "known_until": None} for claim in before] == linked(text)


def test_phrases_equal_a_plain_search():
    rng = random.Random(0)
    phrases = list({tuple(rng.choices("abcd", k=rng.randint(1, 4))): None for _ in range(40)})
    texts = [rng.choices("abcde", k=rng.randrange(12)) for _ in range(200)]
    tokens = Tokens.split(pa.array([" ".join(text) for text in texts]))
    lists = tokens.spelt
    expected = {
        (lists.offsets[row] + start, lists.offsets[row] + start + len(phrase), number)
        for row, text in enumerate(texts)
        for start in range(len(text))
        for number, phrase in enumerate(phrases)
        if tuple(text[start : start + len(phrase)]) == phrase
    }
    found = Phrases(phrases, [rng.random() < 0.5 for _ in phrases]).find(tokens)
    assert found.tolist() == sorted(expected, key=lambda m: (m[0], -m[1]))


@pytest.mark.parametrize(
    ("aliases", "links", "expected"),
    [
        ([], [], ["Real Betis", "Real Madrid"]),
        ([("REAL BÉTIS", "")], [], ["Real Madrid"]),
        ([("Real Betis", "Real Madrid")], [], ["Real Betis", "Real Madrid"]),
        ([], [("a1", "", "real madrid")], ["Real Betis"]),
        ([], [("a2", "", "Real Madrid")], ["Real Betis", "Real Madrid"]),
        ([], [("", "Ben White", "Real Betis"), ("a1", "Ben White", "Real Madrid")], [None]),
        ([], [("a1", "Ben White", "")], []),
    ],
)
def test_corrections_remove_only_what_they_name(aliases, links, expected):
    claims = linked("Real Madrid and Real Betis want Ben White.", corrections=Corrections(aliases, links))
    assert sorted(claim["object"] for claim in claims) == expected


def test_a_later_name_with_a_slash_changes_nothing_before_its_day():
    claims = linked("Ben White joins Inter/Miami", later="Inter/Miami")
    before = [{**claim, "known_until": None} for claim in claims if claim["known_from"] == DAY]
    assert before == linked("Ben White joins Inter/Miami")
    assert claims[-1]["object_words"] == "Inter Miami"


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("Reading want Ederson", "Ederson"),
        ("Reading want ÉDERSON", "Éderson"),
        ("Reading want Ederson from Juventus", "Éderson"),
    ],
)
def test_accents_tell_namesakes_apart_where_no_club_does(text, subject):
    assert {claim["subject"] for claim in linked(text)} == {subject}
