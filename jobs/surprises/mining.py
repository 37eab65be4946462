"""How the default model finds surprises: screen every mention, judge the promising ones twice, and rank them."""

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from ...conf.settings import Surprises, Tfidf
from ...udfs.bert.pieces import ENTITY
from ..bert.scoring import Judge, with_logits
from ..runtime.frames import map_batches, map_groups, shape_of
from ..runtime.meters import start_meter
from ..runtime.progress import say
from ..runtime.scratch import Scratch
from ..runtime.streams import Stream
from ..text.terms import count_terms, vectors_of, vocabulary_of
from .entities import masker_for
from .model import Findings, Library
from .opinions import second_judge
from .passages import PLACE, mentions
from .screen import with_promise
from .topics import trust_in_page, with_topic, with_trust_in_word
from .usage import may_be_head
from .verdicts import shortlist, with_first_score, with_second_score

_LEAST_SCORE = 0.1
_MOST_PER_ENTITY = 200


def mined(scratch: Scratch, judge: Judge, library: Library, settings: Surprises) -> Findings:
    say("Finding and screening mentions")
    masker = masker_for(library.entities, library.pages, library.aliases, library.corrections)
    screened = screened_mentions(scratch, judge, mentions(scratch, library.passages, masker), library.entities)
    promising = F.col("promise") >= settings.screen
    totals = screened.agg(F.count("*").alias("mentions"), F.count_if(promising).alias("scored by BERT"))
    counts = totals.collect()[0].asDict()
    passed = counts["scored by BERT"]
    meter = start_meter(scratch, f"Scoring {passed:,} sentences", passed, "sentences")
    scored = with_first_score(with_logits(scratch, judge, screened.where(promising), meter))
    scored = with_topic(scored, library)
    scored = scored.withColumn("score", F.col("effect_score") * F.col("confidence") * trust_in_page(library.source))
    if second := second_judge(settings):
        judged = with_second_score(scratch, second, shortlist(scratch.cache(scored), settings.second_opinions))
        counts["second opinions"] = judged.count()
        scored = with_trust_in_word(judged)
        scored = scored.withColumn("score", F.col("score") * F.col("confidence") * F.col("trust"))
    else:
        scored = scored.withColumn("effect", F.lit(None).cast("string"))
    return Findings(_ranked(scratch, _best(scored), library.sections), counts)


def screened_mentions(scratch: Scratch, judge: Judge, found: DataFrame, entities: DataFrame) -> DataFrame:
    heads = found.join(F.broadcast(entities), "entity").where(may_be_head())
    return scratch.cache(with_promise(scratch, heads, judge.parts["screen"]))


def _best(scored: DataFrame) -> DataFrame:
    """With `text`, the words by which findings are compared."""
    # A sentence is one finding, even if it names several entities.
    best_for_sentence = F.row_number().over(
        Window.partitionBy("document", "sentence", "polarity").orderBy(F.desc("score"), "entity", "heading")
    )
    place_in_entity = F.row_number().over(Window.partitionBy("entity").orderBy(F.desc("score"), "sentence", "document"))
    kept = scored.where(F.col("score") >= _LEAST_SCORE).withColumn("nth", best_for_sentence).where("nth = 1")
    kept = kept.withColumn("nth", place_in_entity).where(F.col("nth") <= _MOST_PER_ENTITY)
    text = F.coalesce("effect", F.replace("masked", F.lit(ENTITY))).alias("text")
    return kept.select(*PLACE, "entity", "sentence", "score", "kind", "effect", text)


def _ranked(scratch: Scratch, findings: DataFrame, sections: DataFrame) -> DataFrame:
    """Weigh each finding by how far its TF-IDF vector lies from that of the entity's lead, and merge repeats."""
    from ...udfs.surprises.ranking import in_headwords, ranked

    findings = scratch.cache(findings)
    leads = sections.where("position = 0").select(F.col("title").alias("entity"), "text")
    texts = findings.unionByName(leads.join(findings, "entity", "left_semi"), allowMissingColumns=True)
    texts = map_batches(texts, in_headwords, texts.schema)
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
