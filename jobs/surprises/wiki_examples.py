"""Labelled sentences from the lake's Wikipedia: by the shipped labels, and by their headings."""

import csv

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf.settings import Settings
from ...udfs.bert.pieces import ENTITY
from ...udfs.surprises.labels import PLACE_DIGITS, Candidate, Label, matched
from ..runtime.frames import literal_frame, to_arrow, uniform
from ..runtime.scratch import Scratch
from .entities import concepts, has_heading
from .examples import TRAINING, Example, Lesson
from .passages import mentions_of, prose_passages, wiki_passages

# Under these headings a sentence about an article's own subject is seldom about its effects.
_NO_EFFECT = "^(treatments?|management|prevention|diagnosis|screening|causes?|classification|etymology|research)$"
_ROUTINE_HARM = "^((side|adverse) effects|overdose|complications)$"


def with_wiki_examples(scratch: Scratch, lesson: Lesson, sections: DataFrame, settings: Settings) -> Lesson:
    entities = scratch.cache(training_entities(sections, settings))
    if not (drawn := sorted(to_arrow(entities.select("entity"))["entity"].to_pylist())):
        return lesson
    found = scratch.cache(training_mentions(scratch, sections, drawn).select(*Candidate._fields, "sentence"))
    leads = entities.select(F.col("entity").alias("title"), "masked")
    labelled = _labelled(found.drop("sentence").unionByName(leads, allowMissingColumns=True))
    groups = {
        "weak": _weak_examples(scratch, sections, entities, drawn, settings.surprises.weak_labels),
        "labelled": sorted(set(labelled)),
    }
    names = [*drawn, *_things()]
    return Lesson({**lesson.groups, **groups}, found.drop("title").distinct(), names, len(labelled))


def training_mentions(scratch: Scratch, sections: DataFrame, drawn: list[str]) -> DataFrame:
    passages = prose_passages(sections)
    return mentions_of(scratch, drawn, passages).unionByName(mentions_of(scratch, _things(), passages))


def _things() -> list[str]:
    """Common nouns, besides the training entities, whose mentions have labels."""
    return (TRAINING / "things.txt").read_text("utf-8").splitlines()


def shipped_labels() -> list[Label]:
    """Model-labelled."""
    with (TRAINING / "wikipedia-labels.csv").open() as file:
        return [
            Label(row["place"], tuple(row["sketch"].split()), int(row["length"]), row["answer"])
            for row in csv.DictReader(file)
        ]


def training_entities(sections: DataFrame, settings: Settings) -> DataFrame:
    """The share of concepts that weak labels may come from. The rest stay unseen, for evaluation."""
    drawn = sections.where(uniform(F.lit(settings.seed), "title") < settings.surprises.weak_share)
    return concepts(drawn).orderBy(uniform("entity"), "entity").limit(10 * settings.surprises.weak_labels)


def _labelled(candidates: DataFrame) -> list[Example]:
    """One for each label that finds its sentence. The driver sees only the sentences at the labels' places."""
    labels = shipped_labels()
    places = literal_frame(candidates.sparkSession, ({"place": label.place} for label in labels), "place string")
    # As `place_of` has it.
    place = F.substring(F.sha2(F.concat_ws("\n", "title", F.coalesce("entity", F.lit(""))), 256), 1, PLACE_DIGITS)
    near = candidates.join(F.broadcast(places), place == F.col("place"), "left_semi")
    found = matched(labels, (Candidate(**row) for row in to_arrow(near).to_pylist()))
    return [Example(masked, (label.answer,)) for label, masked in found]


def _weak_examples(
    scratch: Scratch, sections: DataFrame, entities: DataFrame, names: list[str], limit: int
) -> list[Example]:
    """Sentences labelled by their heading, and leads labelled by their article's headings."""

    def some(rows: DataFrame, count: int, *classes: str) -> list[Example]:
        sample = rows.select("masked").distinct().orderBy(uniform("masked"), "masked").take(count)
        return [Example(row.masked, classes) for row in sample]

    own = sections.join(entities.select(F.col("entity").alias("title")), "title", "left_semi")

    def under(pattern: str) -> DataFrame:
        return mentions_of(scratch, names, wiki_passages(own.where(has_heading(pattern)))).where("entity = title")

    causal = F.col("masked").rlike(f"{ENTITY}.*(cause|lead|increase|result|associated|risk)")
    return [
        *some(under(_NO_EFFECT).where(~causal), limit * 3 // 4, "none"),
        *some(under(_ROUTINE_HARM).where(causal), limit // 10, "harm", "surprising harm"),
        *some(entities.where("seems_bad AND NOT seems_good"), limit // 20, "bad"),
        *some(entities.where("seems_good AND NOT seems_bad"), limit // 20, "good"),
    ]
