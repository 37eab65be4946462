"""Blind sheets for model judges, and the figures from their answers.

    python benchmarks/surprises_judged.py findings LAKE FOLDER [--source articles]
    python benchmarks/surprises_judged.py entities LAKE FOLDER
    python benchmarks/surprises_judged.py people EFFECTS_FOLDER FOLDER
    python benchmarks/surprises_judged.py figures FOLDER ANSWERS.csv ...

The first three write FOLDER/sheet.csv for the judges, and FOLDER/key.csv, which they must not see. Each judge's file
has the columns `item` and `answer`. `people` makes its sheet from data that people labelled, and answers it with the
second opinion too, in FOLDER/opinion.csv.
"""

import argparse
import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
from pyspark.sql import functions as F

import sakiyomi
from sakiyomi.jobs.bert.encoders import encoder_folder
from sakiyomi.jobs.runtime.scratch import Scratch
from sakiyomi.jobs.surprises.opinions import second_judge
from sakiyomi.jobs.surprises.passages import article_passages, prose_passages
from sakiyomi.jobs.surprises.review import QUESTIONS, best_findings, judged_figures, random_sentences
from sakiyomi.jobs.surprises.shipping import shipped_adapter
from sakiyomi.udfs.arrays import unpack
from sakiyomi.udfs.surprises.classes import FINDING_ANSWERS

SAMPLE, DECOYS = 100, 15
TRAINED_ON = unpack(shipped_adapter("default"))["entities"]
BRINGS = {"benefit": "Does the entity bring about a benefit?", "pitfall": "Does the entity bring about a harm?"}


def is_unread():
    """Half of the titles. No error on their pages is read, and the second opinion is taught nothing from them."""
    return F.conv(F.substring(F.sha2("title", 256), 1, 2), 16, 10).cast("int") % 2 == 1


def findings(args):
    lake = sakiyomi.Lake(sakiyomi.start_spark(), args.input)
    found = lake.read("surprises").where((F.col("model") == "default") & (F.col("source") == args.source))
    if args.source == "articles":
        lists, passages = {"articles": (found, 25)}, article_passages(lake.read("articles"))
    else:
        lists = {"unread half": (found.where(is_unread()), 25), "all articles": (found, 50)}
        passages = prose_passages(lake.read("wiki_sections"))
    best = [
        {**item, "group": f"{name}, {item['kind']}"}
        for name, (rows, top) in lists.items()
        for item in best_findings(rows, TRAINED_ON, top)
    ]
    decoys = random_sentences(Scratch(lake.spark), best, found, passages, DECOYS, seed=0)
    items = pd.DataFrame([*best, *({**item, "group": "random sentences"} for item in decoys)])
    return items.assign(question=items["kind"].map(QUESTIONS), expected="yes")


def entities(args):
    lake = sakiyomi.Lake(sakiyomi.start_spark(), args.input)
    judged = (
        lake.read("surprise_entities")
        .withColumn("title", F.col("entity"))
        .withColumn("is_unread", is_unread())
        .toPandas()
    )
    unseen = judged[~judged["entity"].str.lower().isin([name.lower() for name in TRAINED_ON])].sort_values("entity")
    drawn = unseen.sample(frac=1, random_state=0).groupby("polarity").head(SAMPLE)
    leads = lake.read("wiki_sections").where("position = 0").where(F.col("title").isin(list(drawn["entity"])))
    drawn = drawn.merge(leads.select("title", F.substring("text", 1, 300).alias("sentence")).toPandas())
    question = "Do most people take the entity to be bad, good or neutral?"
    drawn = drawn.assign(group=drawn["polarity"], question=question, expected=drawn["polarity"])
    return pd.concat([drawn, drawn[drawn["is_unread"]].assign(group=drawn["polarity"] + ", unread half")])


def people(args):
    claims = pd.read_csv(args.input / "ibm_wikipedia_claims.csv.gz")
    debates = pd.read_csv(args.input / "starcon_consequences.csv.gz").query("about_consequences")
    relations = pd.read_csv(args.input / "semeval2010_task8.csv.gz").query("label == 'causal'")
    heads = np.arange(SAMPLE) % 2 == 0

    def stances(group, rows, entity, favourable):
        rows = rows.sample(SAMPLE, random_state=0)
        kinds = pd.Series(np.where(heads, "benefit", "pitfall"), rows.index)
        expected = np.where((rows["label"] == favourable) == heads, "yes", "no")
        asked = {"kind": kinds, "question": kinds.map(BRINGS), "entity": rows[entity], "sentence": rows["text"]}
        return pd.DataFrame({"group": group, **asked, "expected": expected})

    rows = relations.sample(SAMPLE, random_state=0)
    # Half are asked the wrong way round.
    causes = {
        "group": "SemEval",
        "question": "Does the entity bring about: " + rows["effect"].where(heads, rows["cause"]) + "?",
        "entity": rows["cause"].where(heads, rows["effect"]),
        "sentence": rows["text"],
        "expected": np.where(heads, "yes", "no"),
    }
    parts = stances("IBM", claims, "target", "good"), stances("StArCon", debates, "topic", "pro"), pd.DataFrame(causes)
    return pd.concat(parts, ignore_index=True)


def second_opinions(items):
    from sakiyomi.udfs.bert.checkpoint import worker_scorer
    from sakiyomi.udfs.surprises.opinion import opinions_of
    from sakiyomi.udfs.surprises.questions import Question

    judge = second_judge(sakiyomi.Settings().surprises)
    scorer = worker_scorer(encoder_folder(judge.encoder), judge.adapter, "cpu", 2)
    logits = opinions_of(scorer, [Question(it.kind, it.entity, it.sentence) for it in items.itertuples()]).logits
    odds = pd.DataFrame(np.exp(logits[:, : len(FINDING_ANSWERS)]), columns=FINDING_ANSWERS)
    is_brought_about = odds["routine"] + odds["surprising"] > odds["misnamed"] + odds["none"]
    return items[["item"]].assign(answer=np.where(is_brought_about, "yes", "no"))


def write_sheet(args):
    items = {"findings": findings, "entities": entities, "people": people}[args.sheet](args)
    shown = ["question", "entity", "sentence"]
    items["item"] = ["s" + hashlib.sha256(repr(tuple(row)).encode()).hexdigest()[:6] for row in items[shown].to_numpy()]
    args.folder.mkdir(parents=True, exist_ok=True)
    items.to_csv(args.folder / "key.csv", index=False)
    items[["item", *shown]].drop_duplicates().sort_values("item").to_csv(args.folder / "sheet.csv", index=False)
    if args.sheet == "people":
        second_opinions(items.dropna(subset="kind")).to_csv(args.folder / "opinion.csv", index=False)


def print_figures(args):
    judges = [
        pd.read_csv(path).drop_duplicates("item").set_index("item")["answer"].str.lower() for path in args.answers
    ]
    key = pd.read_csv(args.folder / "key.csv")
    for group, items in key[key["item"].isin(judges[0].index)].groupby("group"):
        given = np.column_stack([judge[items["item"]] for judge in judges])
        right = np.where(given == items[["expected"]].to_numpy(), "yes", "no")
        figures = judged_figures(np.arange(len(items)) + 1, right)
        kappa = "none" if figures["kappa"] is None else f"{figures['kappa']:.2f}"
        line = f"all agree with the key on {figures['C1']:.0%}, any on {figures['C2']:.0%}; kappa {kappa}"
        print(f"{group}: {len(items)} items, {items['entity'].nunique()} entities; {line}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="sheet", required=True)
    for name in ("findings", "entities", "people"):
        command = commands.add_parser(name)
        command.add_argument("input", type=Path)
        command.add_argument("folder", type=Path)
        command.add_argument("--source", default="wikipedia")
        command.set_defaults(run=write_sheet)
    command = commands.add_parser("figures")
    command.add_argument("folder", type=Path)
    command.add_argument("answers", type=Path, nargs="+")
    command.set_defaults(run=print_figures)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
