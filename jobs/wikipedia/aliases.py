"""The names of each article."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F


def aliases_of(pages: DataFrame, links: DataFrame) -> DataFrame:
    """Titles, redirects and link texts, each with the article that it leads to and its number of links."""
    redirects = pages.where(F.col("redirect_to").isNotNull()).groupBy("title").agg(F.min("redirect_to").alias("target"))
    onward = redirects.select(F.col("title").alias("target"), F.col("target").alias("further"))
    # A double redirect is followed too; bots mend longer chains.
    final = redirects.join(onward, "target", "left").select("title", F.coalesce("further", "target").alias("target"))
    names = pages.select(F.col("title").alias("alias"), "title", F.lit(0).alias("links"))
    every = links.select("alias", "title", F.lit(1).alias("links")).unionByName(names)
    followed = every.join(final, "title", "left")
    return followed.groupBy("alias", F.coalesce("target", "title").alias("title")).agg(F.sum("links").alias("links"))
