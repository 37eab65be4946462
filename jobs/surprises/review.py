"""The blind sheet for judges, and the figures from their answers."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from ...conf.errors import SakiyomiError
from ...udfs.files.columns import Field, Layout
from ..files.sources import Staged
from ..runtime.frames import fingerprint, literal_frame, uniform
from ..runtime.scratch import Scratch
from .passages import mentions_of

SHEET_LAYOUT = Layout({"item": Field("id"), "answer": Field("judgement judgment verdict label")}, [["item"]])
QUESTIONS = {
    "benefit": "Does the entity bring about a benefit that most people would not expect?",
    "pitfall": "Does the entity bring about a harm that most people would not expect?",
}
_ANSWERS = {"yes": "yes", "y": "yes", "no": "no", "n": "no", "?": "?"}


class Item(NamedTuple):
    """A row of a sheet. Rank 0 is a random sentence."""

    model: str
    kind: str
    rank: int
    item: str


def best_findings(findings: DataFrame, trained_on: Sequence[str], top: int) -> list[dict]:
    """Of each kind, leaving out the entities that training saw."""
    seen = literal_frame(findings.sparkSession, [{"seen": name.lower()} for name in trained_on], "seen string")
    unseen = findings.join(seen, F.lower("entity") == F.col("seen"), "left_anti")
    rank = F.row_number().over(Window.partitionBy("kind").orderBy(F.desc("score"), "entity", "sentence"))
    best = unseen.select("kind", "entity", "sentence", rank.alias("rank")).where(F.col("rank") <= top)
    return [row.asDict() for row in best.collect()]


def random_sentences(
    scratch: Scratch, best: list[dict], findings: DataFrame, passages: DataFrame, count: int, seed: int
) -> list[dict]:
    """For each kind. They are about the same entities, so that a judge cannot tell them by their subject."""
    kinds = {item["entity"]: item["kind"] for item in best}
    others = mentions_of(scratch, kinds, passages).join(findings, "sentence", "left_anti")
    shuffled = scratch.cache(others.select("entity", "sentence").distinct()).orderBy(uniform(F.lit(seed), "sentence"))
    return [
        {**row.asDict(), "kind": kind, "rank": None}
        for kind in sorted(set(kinds.values()))
        for row in shuffled.where(F.col("entity").isin([it for it in kinds if kinds[it] == kind])).take(count)
    ]


def blinded(items: list[dict], salt: str) -> list[dict]:
    """With ids, and shuffled by them. The letter keeps a spreadsheet from reading an id as a number."""
    named = [{**item, "item": "s" + fingerprint(salt, item)[:12]} for item in items]
    return sorted(named, key=lambda item: item["item"])


def as_csv(items: list[dict]) -> str:
    def as_text(cell: str) -> str:
        return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell

    # The byte-order mark tells Excel that the file is UTF-8.
    text = io.StringIO()
    text.write("\ufeffitem,question,entity,sentence,answer\r\n")
    rows = ([it["item"], QUESTIONS[it["kind"]], as_text(it["entity"]), as_text(it["sentence"]), ""] for it in items)
    # Quoting every cell keeps it whole in a spreadsheet that splits at semicolons.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


def answers_in(sheets: Staged, review_items: DataFrame) -> dict[Item, list[str]]:
    """Each item's answers, in the order of the sheets."""
    marked = sheets.rows.select("file", "position", "item", "answer").where(F.col("item").isNotNull())
    answers: dict[Item, dict[int, str]] = defaultdict(dict)
    for row in marked.join(review_items, "item", "left").orderBy("file", "position").collect():
        where = f"{sheets.names[row.file]}, line {row.position}"
        if row.kind is None:
            raise SakiyomiError(f"{where}: the item {row.item} is not from a review of this lake.")
        if (row.answer or "").lower() not in _ANSWERS:
            raise SakiyomiError(f"{where}: the answer is {row.answer or 'missing'}; it must be Yes, No or ?.")
        answers[Item(row.model, row.kind, row["rank"] or 0, row.item)][row.file] = _ANSWERS[row.answer.lower()]
    if any(len(given) < len(sheets.names) for given in answers.values()):
        raise SakiyomiError("the sheets hold different items. Evaluate copies of one sheet together.")
    return {item: list(given.values()) for item, given in answers.items()}


def figures_by_model(answers: dict[Item, list[str]]) -> dict[str, dict[str, float | None]]:
    groups = defaultdict(list)
    for item in sorted(answers):
        groups[f"{item.model} {item.kind}"].append(item)
    return {
        name: judged_figures(np.array([item.rank for item in items]), np.array([answers[item] for item in items]))
        for name, items in groups.items()
    }


def judged_figures(ranks: np.ndarray, answers: np.ndarray) -> dict[str, float | None]:
    """`answers` has a row for each item, by rank, and a column for each judge. Rank 0 is a random sentence."""
    from sklearn.metrics import cohen_kappa_score

    yes, not_no = answers == "yes", answers != "no"
    figures: dict[str, float | None] = {"findings": float((ranks > 0).sum())}
    for name, right in {"C1": yes.all(1), "C2": yes.any(1), "C3": not_no.all(1), "C4": not_no.any(1)}.items():
        precision = np.cumsum(right[ranks > 0]) / np.arange(1, (ranks > 0).sum() + 1)
        figures |= {f"{name} at {rank}": value for rank, value in zip(ranks[ranks > 0], precision, strict=True)}
        figures[name] = precision[-1] if len(precision) else None
        figures[f"{name} random"] = right[ranks == 0].mean() if (ranks == 0).any() else None
    pairs = list(combinations(answers.T, 2)) if len(np.unique(answers)) > 1 else []
    return figures | {"kappa": float(np.mean([cohen_kappa_score(*pair) for pair in pairs])) if pairs else None}
