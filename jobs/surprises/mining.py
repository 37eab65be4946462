"""How the default model finds surprises: screen every mention, judge the promising ones, and rank the findings."""

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from ...conf.settings import Surprises, Tfidf
from ...udfs.surprises.classes import EFFECTS, KIND_OF_FINDING
from ..bert.scoring import Judge, probability, with_logits
from ..runtime.frames import map_batches, map_groups, shape_of
from ..runtime.progress import say
from ..runtime.scratch import Scratch
from ..runtime.streams import Stream
from ..text.terms import count_terms, vectors_of, vocabulary_of
from .entities import masker_for
from .model import Findings, Library
from .passages import PLACE, mentions

_LEAST_SCORE = 0.1
_ON_TOPIC, _OFF_TOPIC = 0.92, 0.7
_MOST_PER_ENTITY = 200
# The credit for an effect that reads as routine: any benefit of a bad thing is news, but a side effect is not.
_ROUTINE = {"benefit": 0.7, "harm": 0.15}


def effect_score() -> Column:
    """From `logits` and `polarity`: the chance that the entity brings about the opposite, unexpectedly."""

    def of(effect: str) -> Column:
        usual, surprising = (
            probability(range(len(EFFECTS)), EFFECTS.index(n)) for n in (effect, f"surprising {effect}")
        )
        return surprising + _ROUTINE[effect] * usual

    return F.when(F.col("polarity") == "bad", of("benefit")).otherwise(of("harm"))


def with_promise(scratch: Scratch, rows: DataFrame, weights: np.ndarray) -> DataFrame:
    """Add `promise`, the first stage's probability that BERT would keep the row."""
    shared = scratch.broadcast(weights)

    def screened(batch: pa.RecordBatch) -> pa.RecordBatch:
        from ...udfs.surprises.screening import screen

        odds = screen(batch["masked"].to_pylist(), shared.value)
        is_bad = np.asarray(batch["polarity"].to_numpy(zero_copy_only=False) == "bad")
        return batch.append_column("promise", pa.array(1 / (1 + np.exp(-np.where(is_bad, *odds.T))), pa.float64()))

    return map_batches(rows, screened, shape_of(rows, pa.field("promise", pa.float64())))


def mined(scratch: Scratch, judge: Judge, library: Library, settings: Surprises) -> Findings:
    say("Finding and screening mentions")
    entities = library.entities
    masker = masker_for(entities, library.pages, library.aliases, library.corrections)
    found = mentions(scratch, library.passages, masker).join(F.broadcast(entities), "entity")
    screened = scratch.cache(with_promise(scratch, found, judge.parts["screen"]))
    promising = F.col("promise") >= settings.screen
    totals = screened.agg(F.count("*").alias("mentions"), F.count_if(promising).alias("scored by BERT"))
    counts = totals.collect()[0].asDict()
    say(f"Scoring {counts['scored by BERT']:,} sentences")
    scored = with_logits(scratch, judge, screened.where(promising))
    scored = scored.withColumn("score", effect_score() * F.col("confidence"))
    if library.source == "wikipedia":
        scored = _discounted_off_topic(scored, entities, library.links)
    # A sentence is one finding, even if it names several entities.
    best_for_sentence = F.row_number().over(
        Window.partitionBy("document", "sentence", "polarity").orderBy(F.desc("score"), "entity", "heading")
    )
    place_in_entity = F.row_number().over(Window.partitionBy("entity").orderBy(F.desc("score"), "sentence", "document"))
    kept = scored.where(F.col("score") >= _LEAST_SCORE).withColumn("nth", best_for_sentence).where("nth = 1")
    kept = kept.withColumn("nth", place_in_entity).where(F.col("nth") <= _MOST_PER_ENTITY)
    kind = F.when(F.col("polarity") == "bad", KIND_OF_FINDING["bad"]).otherwise(KIND_OF_FINDING["good"])
    findings = kept.select(*PLACE, "entity", "sentence", "score", kind.alias("kind"), F.col("masked").alias("text"))
    return Findings(_ranked(scratch, findings, library.sections), counts)


def _discounted_off_topic(scored: DataFrame, entities: DataFrame, links: DataFrame) -> DataFrame:
    """In a biography, "a flood of letters" is no flood. Trust a word most where the page is about it or its kind."""
    linked = links.select(F.col("page_id").cast("string").alias("document"), F.col("title").alias("entity"))
    linked = linked.join(entities, "entity", "left_semi").distinct().withColumn("is_linked", F.lit(True))
    kindred = entities.select(F.col("entity").alias("title"), F.lit(True).alias("is_kindred"))
    rows = scored.join(linked, ["document", "entity"], "left").join(kindred, "title", "left")
    is_near = F.col("is_linked") | F.col("is_kindred") | F.col("entity").rlike(r" [^(]")
    trust = F.when(F.col("title") == F.col("entity"), 1.0).when(is_near, _ON_TOPIC).otherwise(_OFF_TOPIC)
    return rows.withColumn("score", F.col("score") * trust)


def _ranked(scratch: Scratch, findings: DataFrame, sections: DataFrame) -> DataFrame:
    """Weigh each finding by how far its TF-IDF vector lies from that of the entity's lead, and merge repeats."""
    from ...udfs.surprises.ranking import ranked

    findings = scratch.cache(findings.withColumn("text", F.replace("text", F.lit("<ENT>"))))
    leads = sections.where("position = 0").select(F.col("title").alias("entity"), "text")
    texts = findings.unionByName(leads.join(findings, "entity", "left_semi"), allowMissingColumns=True)
    texts = scratch.cache(texts.withColumn("id", F.xxhash64("text")))
    blocks = count_terms(scratch, [Stream.of(texts.select("id", "text").distinct())], Tfidf())
    vocabulary = vocabulary_of(scratch, blocks, Tfidf())
    df = vocabulary["df"].to_numpy()
    idf = np.log((df.max(initial=0) + 1) / df).astype(np.float32)
    vectors = vectors_of(scratch, blocks, pa.field("id", pa.int64()), vocabulary["term"], idf).to_frame()
    terms = len(df)
    grouped = texts.join(vectors, "id").drop("id", "text").groupBy("entity")
    shape = shape_of(findings.drop("text"), pa.field("repeats", pa.int32()))
    return map_groups(grouped, lambda _, rows: ranked(rows, terms), shape)
