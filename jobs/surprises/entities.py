"""Which articles could be entities, users' corrections to them, and what they are called."""

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from ...udfs.surprises.masking import Masker, masked_leads
from ...udfs.text.corrections import Corrections
from ..runtime.frames import map_batches, shape_of, to_arrow

_BAD_HEADINGS = r"^(causes?|(signs and )?symptoms|prevention|risk factors|complications|prognosis|mitigation)$"
_GOOD_HEADINGS = (
    r"^((health |potential )?benefits|medical uses?|(side|adverse) effects|effectiveness|contraindications)$"
)
_LEAST_LINKS = 3


def headings() -> Column:
    """A section's own heading and those above it, in lower case."""
    return F.transform(F.array_compact(F.array_append("parents", F.col("heading"))), lambda it: F.lower(F.trim(it)))


def has_heading(pattern: str) -> Column:
    return F.exists(headings(), lambda heading: heading.rlike(pattern))


def concepts(sections: DataFrame) -> DataFrame:
    """Articles about a kind of thing and not about one named thing: `entity`, `masked` lead, and weak labels."""
    name = F.trim(F.regexp_replace("title", r"\([^()]*\)$", ""))
    in_lower_case = F.contains("text", F.concat(F.lit(" "), F.lower(name))) & (F.lower(name) != name)
    pages = sections.groupBy("page_id", F.col("title").alias("entity")).agg(
        F.max(F.when(F.col("position") == 0, F.substring("text", 1, 2000))).alias("lead"),
        F.max(has_heading(_BAD_HEADINGS)).alias("seems_bad"),
        F.max(has_heading(_GOOD_HEADINGS)).alias("seems_good"),
        F.max(in_lower_case).alias("is_common_noun"),
    )
    is_ailment = F.col("seems_bad") & ~F.col("entity").rlike(r"\d{4}")
    generic = pages.where(F.col("is_common_noun") | is_ailment | F.col("seems_good"))

    def masked(batch: pa.RecordBatch) -> pa.RecordBatch:
        leads = pa.array(masked_leads(batch["entity"].to_pylist(), batch["lead"]), pa.string())
        return batch.drop_columns("lead").append_column("masked", leads)

    rows = generic.select("entity", "seems_bad", "seems_good", "lead")
    shape = shape_of(rows.drop("lead"), pa.field("masked", pa.string()))
    return map_batches(rows, masked, shape).where(F.col("masked").isNotNull())


def corrected_entities(learned: DataFrame, polarities: DataFrame | None, pages: DataFrame) -> DataFrame:
    """`entity`, `polarity` and `confidence`: the learned ones, with the users' corrections on top."""
    learned = learned.select("entity", "polarity", "confidence")
    if polarities is None:
        return learned
    # Of corrections that differ only in letter case, the newest holds.
    newest = F.max(F.struct("ingested_at", "entity", "polarity")).alias("newest")
    own = polarities.groupBy(F.lower("entity").alias("key")).agg(newest)
    own = own.select("newest.entity", "newest.polarity", F.lit(1.0).alias("confidence"))
    # A correction in any letter case takes the article's title, and with it the article's aliases.
    titles = pages.where("redirect_to IS NULL").select("title")
    titled = own.join(titles, F.lower("entity") == F.lower("title"), "left")
    title = F.max(F.struct(F.col("title") == F.col("entity"), "title"))["title"]
    own = titled.groupBy(*own.columns).agg(title.alias("title")).withColumn("entity", F.coalesce("title", "entity"))
    merged = learned.join(own, "entity", "left_anti").unionByName(own.select(*learned.columns))
    return merged.where(F.col("polarity") != "neutral")


def masker_for(entities: DataFrame, pages: DataFrame, aliases: DataFrame, corrections: Corrections) -> Masker:
    """Titles first, then redirects, then link texts that mostly mean the entity."""
    names = entities.select("entity", F.col("entity").alias("alias"), F.lit(0).alias("order"))
    theirs = aliases.join(entities, aliases["title"] == entities["entity"], "left_semi").select("alias")
    rivals = aliases.join(theirs, "alias", "left_semi").withColumn(
        "total", F.sum("links").over(Window.partitionBy("alias"))
    )
    is_usual = (F.col("links") >= _LEAST_LINKS) & (F.col("links") * 2 > F.col("total"))
    is_redirect = F.col("redirected").eqNullSafe(F.col("title"))
    redirects = pages.select(F.col("title").alias("alias"), F.col("redirect_to").alias("redirected"))
    usable = rivals.join(redirects, "alias", "left").where((is_usual | is_redirect) & (F.length("alias") > 2))
    others = usable.select(F.col("title").alias("entity"), "alias", F.when(is_redirect, 1).otherwise(2).alias("order"))
    pairs = to_arrow(names.unionByName(others.join(entities, "entity", "left_semi")))
    ordered = pairs.sort_by([(name, "ascending") for name in ("order", "entity", "alias")]).to_pydict()
    return Masker(list(zip(ordered["entity"], ordered["alias"], strict=True)), corrections)
