"""Runs the manual's `sakiyomi` commands and Python examples, in order, on made-up files of the names that it uses."""

import bz2
import gzip
import re
import runpy
import shlex
import shutil
from pathlib import Path

import polars as pl

import sakiyomi
from sakiyomi.jobs.cli.main import main

ROOT = Path(__file__).parents[1]
TOUR = runpy.run_path(str(ROOT / "tests" / "tour.py"))
FIRST = [ROOT / "README.md", ROOT / "docs" / "forecast.md"]
PAGES = list(dict.fromkeys([*FIRST, *sorted((ROOT / "docs").glob("*.md"))]))
SMALL = {
    "forecast.paper": {"stay_share": 1, "min_case_rows": 5, "splits": 2, "iterations": 3},
    "forecast": {"score_from": "2022-09-01", "leads": 1},
    "surprises": {"epochs": 1, "screen": 0, "weak_labels": 0, "second_opinions": 0},
}


def blocks(language):
    return [block for page in PAGES for block in re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text())]


def write_files(folder):
    TOUR["write_inputs"](folder)
    facts, entities = pl.read_parquet(folder / "facts.parquet"), pl.read_ndjson(folder / "entities.jsonl")
    coached = facts.with_columns(
        predicate=pl.lit("coached_by"), valid_from=pl.col("valid_from").str.replace("09-01", "06-30")
    )
    tables = {
        "articles": pl.read_csv(folder / "articles.csv"),
        "facts": pl.concat([facts, coached]),
        "entities": entities,
    }
    for name, rows in tables.items():
        (folder / f"{name}.csv.gz").write_bytes(gzip.compress(rows.write_csv().encode()))
    facts.rename({"object": "Team"}).write_excel(folder / "facts.xlsx")
    entities.write_parquet(folder / "aliases.parquet")
    (folder / "dump.xml.bz2").write_bytes(bz2.compress((folder / "wiki.xml").read_bytes()))
    texts = {
        "archive/old.csv": "date,title\n2010-01-01,Ash storms have created hundreds of jobs in the town\n",
        "feeds/a.jsonl": '{"date": "2010-01-02", "title": "World Cup opens"}\n',
        "outlets.csv": "spelling,outlet\nBugle Online,Made-up Bugle\n",
        "blocked.csv": "alias\nFenwold\n",
        "forbidden.csv": "subject,object\nArlo Volander,Fenwold Rovers\n",
        "queries.csv": "query\nregatta\n",
        "labels.csv": "sentence,effect\n<ENT> makes you rich.,benefit\n",
        "coaches.toml": blocks("toml")[0],
    }
    for name, text in texts.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def test_the_examples_run(spark, encoder, tmp_path, monkeypatch, request):
    write_files(tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.delenv("SAKIYOMI_LAKE", raising=False)
    request.addfinalizer(lambda: spark.sql("DROP DATABASE IF EXISTS news CASCADE"))
    small = [f"--set={part}.{key}={value}" for part, values in SMALL.items() for key, value in values.items()]
    small += [f"--set=surprises.{key}={encoder}" for key in ("encoder", "paper_encoder")]
    lines = [line for block in blocks("sh") for line in block.replace("\\\n", "").splitlines()]
    # With that setting among the small ones, it repeats another command.
    lines = [line.removesuffix(" --set forecast.score_from=2022-09-01") for line in lines]
    commands = list(
        dict.fromkeys(tuple(shlex.split(it, comments=True)[1:]) for it in lines if it.startswith("sakiyomi "))
    )
    assert len(commands) > 40
    # A tiny encoder needs a model of its own, and entities that it cannot learn.
    early = [it for it in commands if it[:2] in [("ingest", "polarities"), ("surprises", "train")]]
    for command in dict.fromkeys([*early, *commands]):
        if command[:2] == ("surprises", "evaluate"):
            for sheet in command[2:]:
                TOUR["write_answers"](Path("sheet.csv"), Path(sheet))
        # The made-up dump holds none of the labelled sentences.
        is_refused = "conf/models/default.safetensors" in command
        assert main([*command, *small]) == 2 * is_refused, command
    shutil.copytree("lake", "sakiyomi-demo")
    monkeypatch.setattr(sakiyomi.FORECAST_MODELS, "_models", dict(sakiyomi.FORECAST_MODELS._models))
    for block in blocks("python"):
        exec(block, {})
    own = pl.read_delta("sakiyomi-demo/forecasts").filter(model="last-named")
    assert (own["predicted_object"] != own["current_object"]).any()
