"""Every job in turn on one small made-up lake, with a copy of the lake before and after each."""

import csv
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from sakiyomi.jobs.cli.main import main
from sakiyomi.jobs.demo.encyclopedia import PAGES, dump_xml, page_xml
from sakiyomi.jobs.demo.festivals import made_up_headlines
from sakiyomi.jobs.demo.transfers import made_up_transfers

SMALL = "--set forecast.paper.stay_share=1 --set forecast.paper.min_case_rows=5"
TINY_BERT = " ".join(
    f"--set surprises.{it}" for it in ("encoder={encoder}", "epochs=1", "screen=0", "second_opinions=0")
)
# Each step's name, the step that it follows, and its command.
STEPS = {
    "ingest articles": (None, "ingest articles {inputs}/articles.csv"),
    "ingest facts": ("ingest articles", "ingest facts {inputs}/facts.parquet"),
    "ingest entities": ("ingest facts", "ingest entities {inputs}/entities.jsonl"),
    "tfidf articles": ("ingest articles", "tfidf articles"),
    "forecast run": ("ingest entities", "forecast run"),
    "forecast paper": ("forecast run", f"forecast run --model paper-confidence {SMALL}"),
    "forecast evaluate": ("forecast run", "forecast evaluate --model default --set forecast.score_from=2022-09-01"),
    "recurrence run": ("ingest articles", "recurrence run regatta sinkhole"),
    "recurrence again": ("recurrence run", "recurrence run regatta glacier --as-of 2020-01-01"),
    "recurrence mentions": ("ingest articles", "recurrence mentions"),
    "recurrence discover": ("ingest articles", "recurrence discover"),
    "recurrence evaluate": ("ingest articles", "recurrence evaluate {inputs}/cases.csv"),
    "remove": ("ingest articles", "remove articles --where \"outlet = 'Made-up Bugle'\" --yes"),
    "compact": ("recurrence again", "compact"),
    "ingest wikipedia": (None, "ingest wikipedia {inputs}/wiki.xml --set wikipedia.split_mb=0.001"),
    "ingest more wikipedia": ("ingest wikipedia", "ingest wikipedia {inputs}/more.xml"),
    "tfidf wikipedia": ("ingest wikipedia", "tfidf wikipedia"),
    "surprises train": ("ingest wikipedia", f"surprises train {TINY_BERT} --set surprises.weak_labels=0"),
    "ingest polarities": ("surprises train", "ingest polarities {inputs}/polarities.csv"),
    "surprises run": ("ingest polarities", f"surprises run {TINY_BERT}"),
    "surprises review": ("surprises run", "surprises review {inputs}/sheet-{sheet}.csv --top 2 --random 1"),
    "surprises evaluate": ("surprises review", "surprises evaluate {inputs}/answers.csv"),
}


@dataclass
class Step:
    command: str
    encoder: Path
    before: Path
    after: Path
    spark_jobs: int = 0

    def arguments(self, inputs, lake):
        filled = self.command.format(inputs=inputs, encoder=self.encoder, sheet=Path(lake).name.replace(" ", "-"))
        return [*shlex.split(filled), "--lake", str(lake)]


class Tour:
    def __init__(self, spark, folder, encoder):
        self._spark, self._folder, self._encoder, self._done = spark, folder, encoder, {}
        self.inputs = folder / "inputs"
        write_inputs(self.inputs)
        (folder / "empty").mkdir()

    def step(self, name):
        """Run it in this process, unless that has been done."""
        if name not in self._done:
            earlier, command = STEPS[name]
            before = self.step(earlier).after if earlier else self._folder / "empty"
            step = Step(command, self._encoder, before, shutil.copytree(before, self._folder / f"after {name}"))
            if name == "surprises evaluate":
                write_answers(next(self.inputs.glob("sheet-*")), self.inputs / "answers.csv")
            jobs = self._spark.sparkContext._jsc.sc().dagScheduler().nextJobId
            first = jobs()
            assert main(step.arguments(self.inputs, step.after)) == 0
            step.spark_jobs = jobs() - first
            self._done[name] = step
        return self._done[name]


def write_inputs(folder):
    folder.mkdir()
    world = made_up_transfers(players=30)
    pl.DataFrame([*world.articles, *made_up_headlines()], infer_schema_length=None).write_csv(folder / "articles.csv")
    pl.DataFrame(world.facts).write_parquet(folder / "facts.parquet")
    pl.DataFrame(world.entities).write_ndjson(folder / "entities.jsonl")
    (folder / "wiki.xml").write_text(dump_xml([page_xml(n, *page) for n, page in enumerate(PAGES.items(), 1)]))
    (folder / "more.xml").write_text(dump_xml([page_xml(99, "Fenwold", "A town near [[Corvath]].")]))
    (folder / "polarities.csv").write_text("entity,polarity\nAsh storm,bad\nMarsh cough,bad\nVelmorin,good\n")
    (folder / "cases.csv").write_text("query,as_of,next_start\nregatta,2020-01-01,2020-06-14\nsinkhole,2020-01-01,\n")


def write_answers(sheet, answers):
    items = [row["item"] for row in csv.DictReader(sheet.read_text("utf-8-sig").splitlines())]
    answers.write_text(
        "item,answer\n" + "".join(f"{item},{'Yes' if n % 2 else 'No'}\n" for n, item in enumerate(items))
    )
