import pytest
from pyspark.sql import functions as F

from sakiyomi.jobs.runtime.frames import literal_frame
from sakiyomi.jobs.surprises.usage import may_be_head, usage_of
from sakiyomi.jobs.surprises.verdicts import shortlist


def test_a_mention_that_only_modifies_another_noun_is_dropped(spark):
    cases = [
        ("bad", "<ENT> vaccination improves survival.", False),
        ("bad", "<ENT> therapy improves survival.", False),
        ("good", "<ENT> therapy weakens bones.", True),
        ("good", "<ENT> deficiency weakens bones.", False),
        ("bad", "Anti-<ENT> laws saved lives.", False),
        ("bad", "A <ENT>-free town grows.", False),
        ("bad", "The <ENT> Society paid for schools.", False),
        ("bad", "<ENT> control is dear, and <ENT> feeds the soil.", True),
        ("bad", "<ENT> patients have less cancer.", True),
        ("bad", "<ENT> carefully used clears weeds.", True),
    ]
    rows = literal_frame(spark, [{"polarity": p, "masked": m} for p, m, _ in cases], "polarity string, masked string")
    assert [tuple(row) for row in rows.withColumn("kept", may_be_head()).collect()] == cases


def test_usage_counts_how_the_corpus_speaks_of_a_thing(spark):
    texts = ["The risk of <ENT> rose.", "Preventing <ENT> is hard.", "It is treated with <ENT>.", "I saw <ENT>."]
    rows = literal_frame(spark, [{"entity": "x", "masked": text} for text in texts], "entity string, masked string")
    usage = usage_of(rows).first()
    assert (usage.spoken_bad, usage.spoken_good) == pytest.approx((2 / 14, 1 / 14))


def test_the_shortlist_is_bounded_and_not_filled_by_one_entity_or_kind(spark):
    rows = spark.range(3000).select(
        F.when(F.col("id") < 2000, "benefit").otherwise("pitfall").alias("kind"),
        F.when(F.col("id") < 1000, "common").otherwise(F.col("id").cast("string")).alias("entity"),
        F.col("id").cast("string").alias("sentence"),
        (1 - F.col("id") / 4000).alias("score"),
    )
    chosen = shortlist(rows.withColumn("effect_score", F.col("score")), 101).toPandas()
    assert chosen["kind"].value_counts().to_dict() == {"benefit": 51, "pitfall": 50}
    assert 0 < (chosen["entity"] == "common").sum() < 20
