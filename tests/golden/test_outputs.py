"""Every step whose output a lake reuses, on made-up input that must not change."""

import runpy
import zlib
from datetime import date
from pathlib import Path

import pyarrow as pa
import pytest
from pyspark.sql import functions as F

import sakiyomi
from sakiyomi.conf import versions
from sakiyomi.jobs.demo.encyclopedia import PAGES, dump_xml, page_xml
from sakiyomi.jobs.forecast.model import LearningModel
from sakiyomi.jobs.surprises.entities import concepts
from sakiyomi.jobs.surprises.registry import SURPRISE_MODELS
from sakiyomi.udfs.arrays import unpack
from sakiyomi.udfs.forecast import READINGS
from sakiyomi.udfs.forecast.reading import for_reader
from sakiyomi.udfs.recurrence.dates.reading import mentions_in
from sakiyomi.udfs.recurrence.dates.tense import SHIPPED_TENSE

check = runpy.run_path(str(Path(__file__).with_name("golden.py")))["check"]
SMALL = {"forecast.paper.stay_share": 1, "forecast.paper.min_case_rows": 5, "forecast.paper.iterations": 3}
WIKITEXT = """{{Infobox river|name=Orla}}
The '''St. Orla''' ({{lang-fr|l'Orlé}}; {{IPA|/ɔːlə/}}) is a [[river]]<ref>A note.</ref> of [[Corvath|the north]].
It is {{convert|120|km|mi}} long &amp; was mapped on {{start date|1851|9|18}} by Dr. A. Vey.<!-- Who? -->
[[File:Orla.jpg|thumb|The [[delta]].]]
== Floods ==
* A flood of {{frac|1|2}} a metre costs {{US$|3 million}},
which is 10<sup>3</sup> times the <math>x^2</math> of {{unknown|the U.S.}} [https://made-up.example survey].
{| class="wikitable"
| A cell
|}
=== Café’s co-op ===
State-of-the-art levees—ÆON's 9/11 design—weren't built; 東京's were.
== See also ==
* [[Ash storm]]s
[[Category:Rivers]]"""
WORDINGS = [
    "{surname} isn't joining {club}'s rivals, Mr. Vey said. {player} (21) stays; {other} sign no one.",
    "{club} v {other}: {player}-led side wins. A. N. Other and {surname} Jr. were sold to St. {club}.",
    "here we go: {lower} to {club}!",
]


def table(lake, name, *without):
    unstable = ("run_id", "ingested_at", "fingerprint", "revised_at", *without)
    return sorted((tuple(row) for row in lake.read(name).drop(*unstable).collect()), key=repr)


def read_by_keywords(_scratch, _reader, texts, _meter):
    """The encoder's rounding differs between processors, and could tip a status."""
    words = {
        "none": ".",
        "interest": "interest|short|watch",
        "near": "close",
        "agreed": "agreed a|agreement",
        "off": "turned|not",
    }
    holds = (F.col("masked").rlike(words.get(reading, "^$")).cast("float") for reading in READINGS)
    return texts.withColumn("logits", F.array(*(it * (2 + place) for place, it in enumerate(holds))))


@pytest.fixture(scope="module")
def wiki(spark, save, tmp_path_factory):
    lake = sakiyomi.Lake(spark, tmp_path_factory.mktemp("golden"))
    pages = PAGES | {"St. Orla": WIKITEXT, "Orla": "#REDIRECT [[St. Orla#Floods]]"}
    sakiyomi.ingest_wikipedia(
        lake, save(dump_xml([page_xml(n, *it) for n, it in enumerate(pages.items(), 1)]), "a.xml"), infoboxes=True
    )
    return lake


@pytest.fixture(scope="module")
def news(transfers, copy_of, world, save):
    """With every model trained."""
    lake, player = copy_of(transfers), world.facts[0]["subject"]
    club, other, *_ = sorted({fact["object"] for fact in world.facts})
    names = {"player": player, "surname": player.split()[-1], "lower": player.lower(), "club": club, "other": other}
    sakiyomi.ingest_articles(lake, save([{"date": "2021-08-10", "text": it.format(**names)} for it in WORDINGS]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sakiyomi.jobs.forecast.statuses.with_logits", read_by_keywords)
        for name in sakiyomi.FORECAST_MODELS.names:
            sakiyomi.forecast_run(lake, sakiyomi.load_settings(None, SMALL), model=name, as_of="2022-08-20")
    return lake


def test_dump_parsing(wiki):
    output = [
        table(wiki, f"wiki_{name}") for name in ("pages", "sections", "links", "categories", "infoboxes", "aliases")
    ]
    check("dump parsing", versions.DUMP_PARSING, output)


def test_terms(wiki):
    sakiyomi.tfidf_wikipedia(wiki)
    check("terms", versions.TERMS, [table(wiki, "wiki_vocabulary"), table(wiki, "wiki_vectors")])


def test_entity_judging(wiki, rows):
    sakiyomi.surprises_run(wiki)
    output = [rows(concepts(wiki.read("wiki_sections"))), table(wiki, "surprise_entities")]
    # Some processors compute in half precision.
    check("surprises default", SURPRISE_MODELS["default"].version, output, tolerance=0.03)


def test_linking(news):
    check("linking", versions.LINKING, table(news, "claims", "status", "chances", "reader"))


def test_reading():
    contexts = ["OBJECT want SUBJECT.\nPEER left RIVAL: see https://made-up.example/a", "SUBJECT: OBJECT's move"]
    check("reading", versions.READING, for_reader(pa.array(contexts), pa.array([1, 12])).to_pylist())


def test_date_reading():
    text = "It will open on Friday, a week on Monday or in Q3 2031. They met on Tuesday, and return 3-5 June."
    found = mentions_in(pa.array([text]), pa.array([date(2030, 1, 2)]))
    check("date reading", versions.DATE_READING, [found.to_pylist(), zlib.crc32(SHIPPED_TENSE.read_bytes())])


def test_outcomes(news):
    check("outcomes", versions.OUTCOME_LOOKUP, table(news, "outcomes"))


@pytest.mark.parametrize("name", [model.name for model in sakiyomi.FORECAST_MODELS if isinstance(model, LearningModel)])
def test_each_forecast_models_weights_and_what_they_mean(news, rows, name):
    weights = unpack(news.read("models").where(f"name = 'forecast {name}'").first().weights)
    scores = rows(news.read("forecast_candidates").where(f"model = '{name}'"), "subject", "object", "stays", "score")
    check(f"forecast {name}", sakiyomi.FORECAST_MODELS[name].version, [weights, scores])


@pytest.mark.parametrize("moved", [["b", 1.0], ["a", 1.01]])
def test_a_moved_output_fails_until_its_version_is_raised(save, monkeypatch, moved):
    path = save("{}", "outputs.json")
    monkeypatch.setenv("RECORD_GOLDEN", "1")
    check("step", 1, ["a", 1.0], path=path)
    check("step", 1, ["a", 1.0001], path=path)
    with pytest.raises(AssertionError, match="Raise its version"):
        check("step", 1, moved, path=path)
    check("step", 2, moved, path=path)
