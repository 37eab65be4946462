"""How a sentence speaks of the entity that is masked in it."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ...udfs.bert.pieces import ENTITY

_AS_BAD = (
    r"(?i)\b(risks? (of|for)|(treat|prevent|combat|cause|develop|diagnose)\w*|(people|patients|children|diagnosed) with"
    r"|(treatments?|prevention|symptoms|signs|causes?|cases|incidence|prevalence|diagnosis|victims|threat) (of|for)"
    rf"|(suffer\w*|died) (from|of)|against|severe) {ENTITY}"
)
_AS_GOOD = (
    r"(?i)\b(treat\w* with|(benefits|advantages|effectiveness|efficacy|doses?|use|adoption|deployment) of|prescrib\w+"
    rf"|promot\w+|encourag\w+|access to|invest\w* in|receiv\w+|taking) {ENTITY}"
    rf"|{ENTITY} (is|are|can be|may be) (\w+ )?(used|effective|recommended|approved|beneficial)\b"
)
# A few mentions show little, so each entity starts with this many that show nothing.
_PRIOR_MENTIONS = 10

# Heads that make another thing of the entity. "Use", "exposure" or "patients" do not, and the large model judges those.
_OTHER_HEADS = (
    "awareness|control|deficiency|detection|diagnosis|free|industry|insurance|like|management|penalty|prevention"
    "|reduction|research|resistance|resistant|screening|shortage|toll|vaccination|vaccine"
)
# Aspirin therapy is aspirin, but cancer therapy is not cancer.
_HEADS_AGAINST_BAD = (
    "alleviation|care|defen[cs]e|drug|medication|mitigation|protection|relief|surgery|therapy|treatment"
)


def usage_of(mentions: DataFrame) -> DataFrame:
    """For each `entity`: the shares of its mentions that speak of it as bad, and as good."""
    total = F.count("*") + _PRIOR_MENTIONS
    return mentions.groupBy("entity").agg(
        (F.count_if(F.col("masked").rlike(_AS_BAD)) / total).alias("spoken_bad"),
        (F.count_if(F.col("masked").rlike(_AS_GOOD)) / total).alias("spoken_good"),
    )


def may_be_head() -> Column:
    """From `masked` and `polarity`: false if each mention plainly modifies another noun, or starts a longer name."""

    def stands_without(heads: str) -> Column:
        modifies = rf"[ -]({heads})s?\b| \p{{Lu}}\p{{Ll}}"
        return F.col("masked").rlike(rf"(?<!\b(?i:anti|non)-){ENTITY}(?!{modifies})")

    is_bad = F.col("polarity") == "bad"
    return F.when(is_bad, stands_without(f"{_OTHER_HEADS}|{_HEADS_AGAINST_BAD}")).otherwise(
        stands_without(_OTHER_HEADS)
    )
