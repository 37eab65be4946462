import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from sakiyomi.jobs.surprises.examples import written_examples
from sakiyomi.jobs.surprises.review import judged_figures
from sakiyomi.udfs.surprises.masking import Masker, masked_leads
from sakiyomi.udfs.surprises.ranking import ranked
from sakiyomi.udfs.surprises.senses import mention_in, trust_in
from sakiyomi.udfs.text.corrections import Corrections

MASKER = Masker(
    [
        ("Flood", "Flood"),
        ("Flood", "Deluge"),
        ("AIDS", "AIDS"),
        ("AIDS", "Aids"),
        ("Flood myth", "Flood myth"),
        ("Covid", "COVID"),
        ("Covid", "Covid"),
        ("Lyme/TB", "Lyme/TB"),
        ("Lyme pain", "Lyme pain"),
        ("Allergy (body)", "Allergy (body)"),
    ]
)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "Floods, flooding and a “deluge” hit the floodplain.",
            [("Flood", "<ENT>, <ENT> and a “<ENT>” hit the floodplain.")],
        ),
        ("A flood myth aids recall.", [("Flood myth", "A <ENT> aids recall.")]),
        ("AIDS's allergies", [("AIDS", "<ENT>'s allergies"), ("Allergy (body)", "AIDS's <ENT>")]),
        ("Covid and Lyme/TB", [("Covid", "<ENT> and Lyme/TB"), ("Lyme/TB", "Covid and <ENT>")]),
        ("Lyme, pain and death", []),
        (None, []),
    ],
)
def test_whole_words_are_masked_by_alias_and_inflection(sentence, expected):
    assert list(zip(*MASKER.mask(pa.array([sentence], pa.string()))[1:], strict=True)) == expected


def test_an_entity_is_found_by_an_irregular_plural():
    assert Masker([("Tornado", "tornado")]).mask(pa.array(["Tornadoes élan"]))[2] == ["<ENT> élan"]


def test_the_defining_sentence_is_found():
    leads = pa.array(
        ["For other uses, see Flood.\nA flood (or spate) is water. It is wet.", "The grippe is a disease.", None]
    )
    assert masked_leads(["Flood", "Flu", "X"], leads) == ["A <ENT> is water.", "<ENT> is a disease.", None]


def test_repeats_merge_and_what_the_lead_says_is_no_surprise():
    rows = pd.DataFrame(
        {"sentence": [None, "usual", "new", "new again"], "score": [None, 1.0, 0.9, 0.8], "title": "t", "document": "1"}
    ).assign(indices=[np.array([n]) for n in (0, 0, 1, 1)], values=[np.ones(1)] * 4)
    assert ranked(rows, 2)[["sentence", "repeats"]].to_numpy().tolist() == [["new", 1], ["usual", 0]]


@pytest.mark.parametrize(
    ("entity", "sentence", "masked", "page", "expected"),
    [
        ("Boil", "Boiling milk is safe.", "<ENT> milk is safe.", "kindred", 0.7),
        ("Major depressive disorder", "The depression helped.", "The <ENT> helped.", "kindred", 0),
        ("Flood", "Then floods came, and floods went.", "Then <ENT> came, and <ENT> went.", "kindred", 1),
        ("Flood", "Letters came in a flood", "Letters came in a <ENT>", "other", 0.7),
        ("Flood", "Flooding helps.", "<ENT> helps.", "own", 1),
        ("Nuclear weapon", "The nuclear option helps.", "The <ENT> option helps.", "other", 0),
        ("Myopia", "Myopia helps.", "<ENT> helps.", "other", 1),
        ("Iron deficiency", "Iron deficiency helps.", "<ENT> helps.", "other", 1),
    ],
)
def test_an_everyday_word_is_doubted_away_from_its_topic(entity, sentence, masked, page, expected):
    assert trust_in(entity, mention_in(sentence, masked), page == "own", page == "kindred") == expected


def test_precision_and_kappa_by_hand():
    answers = np.array([["no", "no"], ["yes", "yes"], ["yes", "?"], ["?", "no"], ["no", "no"]])
    figures = judged_figures(np.array([0, 1, 2, 3, 4]), answers)
    assert [figures[name] for name in ("C1", "C2", "C3", "C4", "C1 at 2", "C4 random")] == [
        0.25,
        0.5,
        0.5,
        0.75,
        0.5,
        0,
    ]
    assert figures["kappa"] == pytest.approx((3 / 5 - 9 / 25) / (1 - 9 / 25))


def test_the_written_sentences_are_masked_and_silent_on_the_benchmark_findings():
    texts = [example.masked for example in written_examples()]
    assert len(set(texts)) > 2000
    assert all("<ENT>" in text for text in texts)
    assert not [
        text
        for text in texts
        for word in ("flood", "invasive species", "smoking", "tobacco", "parkinson")
        if word in text.lower()
    ]


def test_a_blocked_word_is_no_mention_even_as_an_inflection():
    masker = Masker([("Flood", "Flood")], Corrections([("flooding", "")]))
    assert masker.mask(pa.array(["Flooding the market.", "Floods came."]))[2] == ["<ENT> came."]
