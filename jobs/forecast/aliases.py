"""Every name that linking looks for."""

from functools import reduce

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from ...conf.presets import Preset
from ...conf.settings import Forecast

# "Madrid" is sometimes a link to the club, but too seldom to be taken for it.
_LEAST_SHARE = 0.05


def aliases_for(
    facts: DataFrame, entities: DataFrame, wiki_aliases: DataFrame | None, preset: Preset, settings: Forecast
) -> DataFrame:
    """`name`, `is_subject`, `alias`, `links`, and `dated`: whether only a fact makes the name known."""

    def called(rows: DataFrame, name: str, alias: str, is_subject: bool, dated: bool) -> DataFrame:
        flags = F.lit(is_subject).alias("is_subject"), F.lit(dated).alias("dated")
        return rows.select(F.col(name).alias("name"), F.col(alias).alias("alias"), *flags)

    parts = [called(facts, "subject", "subject", True, True), called(facts, "object", "object", False, True)]
    for kind, is_subject in ((preset.subject_type, True), (preset.object_type, False)):
        typed = entities.where(F.col("type") == kind.lower())
        parts += [called(typed, "name", alias, is_subject, False) for alias in ("name", "alias")]
    aliases = reduce(DataFrame.unionByName, parts).distinct().withColumn("links", F.lit(0).cast("long"))
    if wiki_aliases:
        names = aliases.groupBy("name", "is_subject").agg(F.min("dated").alias("dated"))
        names = names if settings.wikipedia_aliases == "always" else names.join(entities, "name", "left_anti")
        aliases = aliases.unionByName(wikified(names, wiki_aliases))
    return aliases


def wikified(names: DataFrame, wiki_aliases: DataFrame) -> DataFrame:
    """Give each name the aliases of the article that it most often leads to."""
    spelt = wiki_aliases.join(names.select(F.col("name").alias("alias")), "alias", "left_semi")
    best = F.max(F.struct(F.col("title") == F.col("alias"), "links", "title"))["title"].alias("title")
    articles = spelt.groupBy(F.col("alias").alias("name")).agg(best)
    theirs = wiki_aliases.join(articles, "title", "left_semi").select("alias")
    rivals = wiki_aliases.join(theirs, "alias", "left_semi").where(F.col("alias") != F.lower("alias"))
    usual = rivals.withColumn("total", F.sum("links").over(Window.partitionBy("alias")))
    usual = usual.where(F.col("links") >= _LEAST_SHARE * F.col("total"))
    return names.join(articles, "name").join(usual, "title").select(*names.columns, "alias", "links")
