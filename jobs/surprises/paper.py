"""The published rules."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...schemas.wikipedia import WIKI_SECTIONS
from ...udfs.bert.pieces import ENTITY
from ..run import Run
from .entities import has_heading
from .passages import PLACE, sentences, wiki_passages
from .scoring import Model, probability


def paper_candidates(run: Run) -> DataFrame:
    """Sentences that hold the title, under a heading that sounds good, in an article with a Cause section."""
    sections = run.read(WIKI_SECTIONS)
    negative = sections.where(has_heading("^causes?$")).select("page_id")
    sounding_good = sections.where(F.lower("heading").rlike("benefit|advantage|positive"))
    rows = sentences(wiki_passages(run, sounding_good.join(negative, "page_id", "left_semi")))
    title = F.concat(F.lit("(?iu)"), F.regexp_replace("title", r"([^\p{L}\p{N}])", r"\\$1"))
    masked = rows.withColumn("masked", F.regexp_replace("sentence", title, F.lit(ENTITY)))
    return masked.where(F.regexp_like("sentence", title)).withColumn("entity", F.col("title"))


def paper_surprises(run: Run, model: Model) -> DataFrame:
    scored = model.with_logits(paper_candidates(run))
    score = F.round(probability(range(2), 1), 6).alias("score")
    return scored.select(*PLACE, "entity", "sentence", score, F.lit("benefit").alias("kind"), F.lit(0).alias("repeats"))
