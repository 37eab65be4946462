import csv
import re
from statistics import mean

import pyarrow as pa
import pytest

import sakiyomi
from sakiyomi import Lake, SakiyomiError
from sakiyomi.jobs.bert.encoders import encoder_folder
from sakiyomi.jobs.demo.encyclopedia import PAGES, dump_xml, page_xml
from sakiyomi.jobs.runtime.scratch import Scratch
from sakiyomi.jobs.surprises.examples import Example, Lesson
from sakiyomi.jobs.surprises.registry import SURPRISE_MODELS
from sakiyomi.udfs.arrays import pack
from sakiyomi.udfs.bert.checkpoint import worker_scorer
from sakiyomi.udfs.surprises.classes import EFFECTS
from sakiyomi.udfs.surprises.labels import Candidate, label_for

MORE = {
    "Home edge": "In team sports, the term '''home edge''' describes the lead that a side has at its own ground.\n"
    "== Causes ==\nCrowds matter.\n== Advantages ==\nA home edge greatly improves the chance of winning a match.",
    "Marsh cough vaccine": "A '''marsh cough vaccine''' is an injection against marsh cough, a deadly disease.\n"
    "== Effectiveness ==\nExercise after marsh cough restores the strength of the lungs and lifts the mood.",
    "Food": "'''Food''' is any substance that nourishes the body and keeps it healthy.\n== Benefits ==\n"
    "Some food has been found to increase the risk of bone fractures.",
    "Esk": "The '''Esk''' is a river.\n== Towns ==\nAsh storms have given a boost to tourism along its banks.",
    "Blood rot": "'''Blood rot''' is a dangerous infection.\n== Causes ==\n=== Gram positive ===\n"
    "Gram positive bacteria are a growing cause of blood rotting in hospitals.",
}


@pytest.fixture(scope="module")
def mined(spark, save, tmp_path_factory):
    lake = Lake(spark, tmp_path_factory.mktemp("surprises"))
    pages = [page_xml(number, *page) for number, page in enumerate((PAGES | MORE).items(), 1)]
    sakiyomi.ingest_wikipedia(lake, save(dump_xml(pages), "wiki.xml"))
    sakiyomi.surprises_run(lake)
    return lake


def test_the_shipped_model_finds_what_the_entity_itself_brings_about(mined, rows):
    assert rows(mined.read("surprise_entities"), "entity", "polarity") == [
        ("Ash storm", "bad"),
        ("Blood rot", "bad"),
        ("Marsh cough vaccine", "good"),
        ("Marsh cough", "bad"),
        ("Velmorin", "good"),
    ]
    assert rows(mined.read("surprises").where("model = 'default' AND score > 0.3"), "kind", "entity", "url") == [
        ("benefit", "Ash storm", "https://made-up.example/wiki/Ash_storm#Effects"),
        ("benefit", "Ash storm", "https://made-up.example/wiki/Corvath#Economy"),
        ("benefit", "Marsh cough", "https://made-up.example/wiki/Marsh_cough#Benefits"),
        ("pitfall", "Velmorin", "https://made-up.example/wiki/Velmorin#Side_effects"),
    ]


def test_a_finding_names_its_effect_and_merges_with_others_that_name_it(mined):
    found = mined.read("surprises").where("model = 'default' AND score > 0.3").collect()
    assert all(row.effect in row.sentence for row in found)
    for word, repeats in {"asthma": 0, "soil": 0, "fractures": 0, "tourism": 1}.items():
        assert [row.repeats for row in found if word in row.effect] == [repeats]


def test_the_large_model_reads_no_more_than_it_is_allowed(mined, copy_of):
    lake = copy_of(mined)
    two = sakiyomi.surprises_run(lake, sakiyomi.load_settings(None, {"surprises.second_opinions": 2}))
    assert [two.counts[name] for name in ("second opinions", "benefits", "pitfalls")] == [2, 1, 1]
    without = {"surprises.second_opinions": 0, "surprises.opinion_encoder": "made-up/absent"}
    found = sakiyomi.surprises_run(lake, sakiyomi.load_settings(None, without))["surprises"]
    assert {row.effect for row in found.collect()} == {None}


def test_a_wiki_with_no_entities_has_no_surprises(spark, save, tmp_path):
    lake = Lake(spark, tmp_path / "lake")
    sakiyomi.ingest_wikipedia(lake, save(dump_xml([page_xml(1, "Corvath", PAGES["Corvath"])]), "town.xml"))
    counts = sakiyomi.surprises_run(lake).counts
    assert [counts[name] for name in ("mentions", "second opinions", "benefits", "pitfalls")] == [0, 0, 0, 0]


def test_the_papers_rules_keep_their_known_mistakes(mined, rows):
    found = sakiyomi.surprises_run(mined, model="paper")["surprises"]
    assert rows(found, "entity", "heading") == [
        ("Blood rot", "Gram positive"),
        ("Home edge", "Advantages"),
        ("Marsh cough", "Benefits"),
    ]
    assert found.orderBy("score").first().entity == "Blood rot"


def test_users_entities_apply_to_the_news(mined, copy_of, save, rows):
    lake = copy_of(mined)
    sakiyomi.ingest_polarities(lake, save("entity,polarity\nash storm,bad\n"))
    ingested = sakiyomi.ingest_polarities(lake, save("entity,polarity\nASH STORM,Neutral\ntraffic jam,bad\nx,odd\n"))
    assert ingested.counts["rejected"] == 1
    texts = [
        f"{thing} have boosted local trade and created hundreds of jobs." for thing in ("Ash storms", "Traffic jams")
    ]
    sakiyomi.ingest_articles(lake, save([{"date": "2020-01-01", "text": text} for text in texts]))
    run = sakiyomi.surprises_run(lake, source="articles")
    assert rows(run["surprises"], "entity", "sentence") == [("traffic jam", texts[1])]
    assert lake.read("surprises").where("source = 'wikipedia'").count() > 0


def test_a_blind_sheet_goes_out_and_comes_back(mined, tmp_path, save):
    sheet = tmp_path / "sheet.csv"
    sakiyomi.surprises_review(mined, sheet, top=1, random=1)
    items = list(csv.DictReader(sheet.open(encoding="utf-8-sig")))
    assert (len(items), list(items[0])) == (4, ["item", "question", "entity", "sentence", "answer"])
    with pytest.raises(SakiyomiError, match="may hold a judge's answers"):
        sakiyomi.surprises_review(mined, sheet)
    with pytest.raises(SakiyomiError, match="line 2: the answer is missing"):
        sakiyomi.surprises_evaluate(mined, sheet)
    run = sakiyomi.surprises_evaluate(
        mined, [save([{**item, "answer": said} for item in items]) for said in ("YES", "?")]
    )
    figures = {row.name: row.value for row in run["metrics"].where("model = 'default pitfall'").collect()}
    assert [figures[name] for name in ("findings", "C1", "C2", "C3")] == [1, 0, 1, 1]


def test_a_sentence_stays_text_in_a_spreadsheet():
    from sakiyomi.jobs.surprises.review import as_csv

    sheet = as_csv([{"item": "s1", "kind": "benefit", "entity": "@a", "sentence": '=HYPERLINK("x");-1'}])
    assert list(csv.reader(sheet.splitlines()))[1][2:4] == ["'@a", '\'=HYPERLINK("x");-1']


def test_a_lake_trains_its_own_model_on_a_local_encoder(mined, copy_of, save, encoder, rows):
    lake = copy_of(mined)
    settings = sakiyomi.load_settings(
        None,
        {
            "surprises.encoder": encoder,
            "surprises.epochs": 1,
            "surprises.weak_share": 1,
            "surprises.second_opinions": 4,
        },
    )
    with pytest.raises(SakiyomiError, match="trained on the encoder FacebookAI/roberta-base"):
        sakiyomi.surprises_run(lake, settings)
    run = sakiyomi.surprises_train(
        lake, settings, labels=save("sentence,entity,effect\nGout makes you rich.,gout,benefit\n")
    )
    assert (run.counts["own sentences"], run.counts["weak sentences"] > 0) == (1, True)
    sakiyomi.surprises_run(lake, settings)
    judged, shipped = (rows(it.read("surprise_entities"), "entity", "confidence") for it in (lake, mined))
    assert judged != shipped


def test_training_learns_its_labels(spark, encoder):
    """On a tiny encoder with random weights, so that all that it knows comes from the lesson."""
    verbs = {"benefit": "improves", "harm": "damages", "none": "resembles"}
    nouns = "soil health sleep memory trade water blood growth food land air skin heart body brain risk crops fish"
    things = [*nouns.split(), "river", "city", "people", "work", "life", "pain"]

    def sentences(nouns):
        return [Example(f"<ENT> {verb} the {noun}.", (effect,)) for effect, verb in verbs.items() for noun in nouns]

    def accuracy(lesson):
        with Scratch(spark) as scratch:
            adapter = pack(SURPRISE_MODELS["default"].fit(scratch, Lesson({"own": lesson}), settings))
        # The encoder knows nothing of any noun, so with many it can only go by the verb.
        unseen = sentences(things[-4:])
        scorer = worker_scorer(encoder_folder(str(encoder)), adapter, "cpu", 1)
        logits = scorer.score(pa.array([example.masked for example in unseen]))[:, : len(EFFECTS)]
        return mean(EFFECTS[best] in example.classes for best, example in zip(logits.argmax(1), unseen, strict=True))

    settings = sakiyomi.load_settings(None, {"surprises.encoder": encoder, "surprises.epochs": 40})
    taught = [*sentences(things[:-4]) * 6, Example("<ENT> kills.", ("surprising harm",))]
    misled = [Example(it.masked, ("none",) if it.classes == ("benefit",) else ("benefit",)) for it in taught[:-1]]
    assert accuracy(taught) > 0.8
    assert accuracy([*misled, taught[-1]]) < 0.2


def test_labels_are_counted_and_a_model_that_lost_them_is_not_shipped(mined, copy_of, encoder, tmp_path, monkeypatch):
    lake, shipped = copy_of(mined), tmp_path / "conf" / "models" / "default.safetensors"
    sentence = lake.read("surprises").where("title = 'Marsh cough' AND model = 'default'").first().sentence
    worded_otherwise = re.sub("(?i)marsh cough", "<ENT>", sentence).replace(" ", "  ") + " (in 12 cases)"
    labels = [
        label_for(Candidate("Marsh cough", "Marsh cough", worded_otherwise), "benefit"),
        label_for(Candidate("Velmorin", None, ""), "good"),
        label_for(Candidate("Velmorin", "Velmorin", "Nothing like this is said of <ENT> anywhere."), "none"),
    ]
    for module in ("job", "wiki_examples"):
        monkeypatch.setattr(f"sakiyomi.jobs.surprises.{module}.shipped_labels", lambda: labels)
    settings = sakiyomi.load_settings(None, {"surprises.encoder": encoder, "surprises.weak_share": 1})
    with pytest.raises(SakiyomiError, match="only 2 of the 3 shipped labels"):
        sakiyomi.surprises_train(lake, settings, export=shipped)
    assert not shipped.exists()
