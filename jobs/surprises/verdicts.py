"""The two opinions of a mention: BERT's of the masked sentence, and the large model's of the best, with names."""

from functools import reduce

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from ...udfs.surprises.classes import EFFECTS, KIND_OF_FINDING
from ..bert.scoring import Judge, probability
from ..runtime.scratch import Scratch
from .opinions import chance_of, combined_score, with_opinions

# The credit for an effect that reads as routine: any benefit of a bad thing is news, but a side effect is not.
_ROUTINE = {"benefit": 0.7, "harm": 0.15}
_WORTH_ASKING = 0.04
# Each further sentence about an entity has less claim on the large model, so that its time goes to many entities.
_CROWDING = 0.98


def with_first_score(scored: DataFrame) -> DataFrame:
    """From `logits` and `polarity`: `kind`, and `effect_score`, the chance of an unexpected effect of that kind."""

    def chance(effect: str) -> Column:
        usual, surprising = (
            probability(range(len(EFFECTS)), EFFECTS.index(name)) for name in (effect, f"surprising {effect}")
        )
        return surprising + _ROUTINE[effect] * usual

    is_bad = F.col("polarity") == "bad"
    return scored.withColumns(
        {
            "kind": F.when(is_bad, KIND_OF_FINDING["bad"]).otherwise(KIND_OF_FINDING["good"]),
            "effect_score": F.when(is_bad, chance("benefit")).otherwise(chance("harm")),
        }
    ).drop("logits")


def shortlist(scored: DataFrame, most: int) -> DataFrame:
    """The best rows by `score`: up to half of `most` of each kind."""
    ties = ["entity", "sentence", *(name for name in ("document", "heading") if name in scored.columns)]
    better_rows = F.row_number().over(Window.partitionBy("kind", "entity").orderBy(F.desc("score"), *ties)) - 1
    worthy = scored.where(F.col("effect_score") >= _WORTH_ASKING)
    claims = worthy.withColumn("claim", F.col("score") * F.pow(F.lit(_CROWDING), better_rows))
    shares = {KIND_OF_FINDING["bad"]: most - most // 2, KIND_OF_FINDING["good"]: most // 2}
    best = (claims.where(F.col("kind") == kind).orderBy(F.desc("claim"), *ties).limit(n) for kind, n in shares.items())
    return reduce(DataFrame.unionByName, best).drop("claim")


def with_second_score(scratch: Scratch, second: Judge, shortlisted: DataFrame) -> DataFrame:
    """With `effect`, and the calibrated `score`, which is 0 if the mention is not of the entity itself."""
    judged = with_opinions(scratch, second, shortlisted)
    return judged.withColumn("score", F.when(chance_of("misnamed") < 0.5, combined_score()).otherwise(0.0))
