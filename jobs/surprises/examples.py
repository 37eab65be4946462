"""Labelled sentences: the written ones that are shipped, and the user's own."""

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pyspark.sql import DataFrame

from ... import conf
from ...conf.errors import SakiyomiError
from ...udfs.bert.pieces import ENTITY
from ...udfs.files.columns import Field, Layout
from ...udfs.surprises.classes import EFFECTS
from ..files.sources import Staged

LABEL_LAYOUT = Layout(
    {"effect": Field("label"), "surprising": Field("unexpected"), "sentence": Field("text"), "entity": Field()},
    [["effect"], ["sentence"]],
)
TRAINING = Path(conf.__file__).parent / "training"
_MOST_OWN_LABELS = 100_000


class Example(NamedTuple):
    masked: str
    classes: tuple[str, ...]


@dataclass(frozen=True)
class Lesson:
    """Examples by where they come from. If some are the lake's: its mentions, and whom they are about."""

    groups: Mapping[str, list[Example]]
    mentions: DataFrame | None = None
    entities: Sequence[str] = ()
    labels_matched: int = 0

    @property
    def examples(self) -> list[Example]:
        return [example for group in self.groups.values() for example in group]

    @property
    def effects(self) -> list[Example]:
        """The sentences, without the leads."""
        return [example for example in self.examples if example.classes[0] in EFFECTS]


def have_effect(effect: str, examples: Sequence[Example]) -> np.ndarray:
    return np.array([example.classes[0].endswith(effect) for example in examples])


def _effect(effect: str, surprising: str | None) -> tuple[str, ...]:
    if effect == "none":
        return ("none",)
    return {"1": (f"surprising {effect}",), "0": (effect,)}.get(surprising or "", (effect, f"surprising {effect}"))


def written_examples() -> list[Example]:
    """Model-written and model-labelled."""
    examples = []
    for path in sorted(TRAINING.glob("*.tsv")):
        for row in csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE):
            classes = (row["polarity"],) if "polarity" in row else _effect(row["effect"], row["surprising"])
            examples.append(Example(row["sentence"], classes))
    return examples


def own_examples(staged: Staged) -> list[Example]:
    rows = staged.rows.orderBy("file", "position").take(_MOST_OWN_LABELS + 1)
    if len(rows) > _MOST_OWN_LABELS:
        raise SakiyomiError(f"there are over {_MOST_OWN_LABELS:,} labels. Train on a sample.")
    examples = []
    for row in rows:
        effect = (row.effect or "").lower().replace("pitfall", "harm")
        masked = re.sub(rf"(?i)(?<!\w){re.escape(row.entity or ENTITY)}(?:e?s)?(?!\w)", ENTITY, row.sentence or "")
        if row.reason or effect not in ("benefit", "harm", "none") or ENTITY not in masked:
            raise SakiyomiError(
                f"{staged.names[row.file]}, line {row.position}: {row.reason or 'a label is unusable'}. The effect "
                f"must be benefit, harm or none, and the sentence must hold {ENTITY} or the row's entity."
            )
        surprising = {"yes": "1", "true": "1", "no": "0", "false": "0"}.get(str(row.surprising).lower(), row.surprising)
        examples.append(Example(masked, _effect(effect, surprising)))
    return examples
