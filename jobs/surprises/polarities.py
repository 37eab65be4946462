"""Which entities are bad or good: by their leads, their bare names, and how the whole corpus speaks of them."""

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ...udfs.surprises.classes import CLASSES, OPINION_CLASSES
from ...udfs.text.phrases import common_words, listed_words
from ...udfs.text.words import phrase_words
from ..bert.scoring import Judge, with_logits
from ..runtime.frames import map_batches, shape_of, to_arrow
from ..runtime.meters import start_meter
from ..runtime.scratch import Scratch
from .entities import concepts
from .opinions import with_name_opinions
from .passages import mentions_of, prose_passages
from .usage import usage_of

_SIDES = ("bad", "good")
_FAMILIARITY = pa.field("is_familiar", pa.bool_())
# What a heading such as Causes or Benefits adds to the lead's log-odds.
_HEADING_WEIGHT = 1.0
# An entity whose lead leaves it less chance than this is judged no further.
_LEAST_BY_LEAD = 0.1
_LEAD_WEIGHT, _NAME_WEIGHT = 0.5, 0.7
# The log-odds that a share of mentions adds, and the most that it may.
_USAGE_WEIGHTS = {"bad": 25.0, "good": 10.0}
_MOST_BY_USAGE = {"bad": 2.5, "good": 1.0}
_LEAST_CONFIDENCE, _LEAST_CONFIDENCE_BY_LEAD = 0.92, 0.7


def learned_polarities(scratch: Scratch, judge: Judge, second: Judge | None, sections: DataFrame) -> DataFrame:
    """`entity`, `polarity` and `confidence`. Without a `second` judge, by the leads alone."""
    by_lead = {
        side: _against_neutral("logits", CLASSES, side) + F.col(f"seems_{side}").cast("double") * _HEADING_WEIGHT
        for side in _SIDES
    }
    candidates = scratch.cache(concepts(sections))
    meter = start_meter(scratch, "Judging which entities are bad or good", candidates.count(), "leads")
    leads = with_logits(scratch, judge, candidates, meter).withColumns(by_lead)
    surest = F.max(F.struct(_confidence(), *_SIDES)).alias("view")
    entities = leads.groupBy("entity").agg(surest).select("entity", "view.bad", "view.good")
    if second:
        entities = _judged_further(scratch, second, entities.where(_confidence() >= _LEAST_BY_LEAD), sections)
    polarity = F.when(F.col("bad") > F.col("good"), "bad").otherwise("good")
    judged = entities.select("entity", polarity.alias("polarity"), F.round(_confidence(), 6).alias("confidence"))
    return judged.where(F.col("confidence") >= (_LEAST_CONFIDENCE if second else _LEAST_CONFIDENCE_BY_LEAD))


def _judged_further(scratch: Scratch, second: Judge, entities: DataFrame, sections: DataFrame) -> DataFrame:
    named = with_name_opinions(scratch, second, entities.where(~F.lower("entity").isin(*listed_words("general"))))
    names = to_arrow(named.select("entity"))["entity"].to_pylist()
    usage = usage_of(mentions_of(scratch, names, prose_passages(sections)))
    named = map_batches(named, _with_familiarity, shape_of(named, _FAMILIARITY))

    def log_odds(side: str) -> Column:
        by_name = _against_neutral("opinion", OPINION_CLASSES, side)
        # A name that the model may never have met, such as a new drug's, cannot count against its lead.
        by_name = F.when(F.col("is_familiar"), by_name).otherwise(F.greatest(by_name, F.lit(0.0)))
        by_usage = F.least(F.col(f"spoken_{side}") * _USAGE_WEIGHTS[side], F.lit(_MOST_BY_USAGE[side]))
        return _LEAD_WEIGHT * F.col(side) + _NAME_WEIGHT * by_name + by_usage

    return named.join(usage, "entity", "left").fillna(0.0).withColumns({side: log_odds(side) for side in _SIDES})


def _with_familiarity(batch: pa.RecordBatch) -> pa.RecordBatch:
    has_common_word = [not common_words().isdisjoint(words) for words in phrase_words(batch["entity"].to_pylist())]
    return batch.append_column(_FAMILIARITY, pa.array(has_common_word, _FAMILIARITY.type))


def _against_neutral(logits: str, classes: tuple[str, ...], side: str) -> Column:
    return (F.col(logits)[classes.index(side)] - F.col(logits)[classes.index("neutral")]).cast("double")


def _confidence() -> Column:
    """In the likelier side, from the log-odds `bad` and `good`."""
    bad, good = F.exp("bad"), F.exp("good")
    return F.greatest(bad, good) / (1 + bad + good)
