"""What the report's sections are made from. Every list and text is cut in Spark, so the page does not grow."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ...schemas.inputs import ARTICLES
from ...schemas.records import RUNS
from ...schemas.table import Table
from ..forecast.registry import FORECAST_MODELS
from ..runtime.freshness import newest_days
from ..runtime.scratch import Scratch

Rows = list[dict[str, Any]]
_TEXT, _URL = 400, 2000


@dataclass(frozen=True)
class Section:
    """`total` is how many rows there were to show. `facts` are for its introduction."""

    rows: Rows = field(default_factory=list)
    total: int = 0
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Results:
    """`tables` are empty where the lake lacks them. `last_removal` is when input was last removed, in microseconds."""

    scratch: Scratch
    tables: Mapping[Table, DataFrame]
    limit: int
    last_removal: int | None

    def newest(self, table: Table, *per: str) -> DataFrame:
        rows = self.tables[table]
        return rows.join(newest_days(rows, self.tables[RUNS], self.last_removal, *per), [*per, "as_of"], "left_semi")

    def first(self, ordered: DataFrame, whole: DataFrame | None = None) -> Section:
        """`whole` is counted in place of rows that were already cut."""
        rows = [row.asDict(recursive=True) for row in ordered.take(self.limit)]
        return Section(rows, (whole or ordered).count() if len(rows) == self.limit else len(rows))

    def with_article(self, rows: DataFrame) -> DataFrame:
        """Add the struct `article`, by `article_id`. It is null if the article has been removed since."""
        headline, outlet = cut(F.coalesce("title", "text")).alias("headline"), cut(F.col("outlet")).alias("outlet")
        cited = self.tables[ARTICLES].join(rows, "article_id", "left_semi")
        described = cited.select("article_id", F.struct("published_at", outlet, headline, link()).alias("article"))
        return rows.join(described, "article_id", "left")


def cut(text: Column) -> Column:
    return F.when(F.length(text) > _TEXT, F.concat(F.substring(text, 1, _TEXT), F.lit("…"))).otherwise(text)


def is_probability() -> Column:
    """Whether the scores of the forecast model in the column `model` are probabilities."""
    return F.col("model").isin([model.name for model in FORECAST_MODELS if model.gives_probabilities])


def link() -> Column:
    return F.when(F.col("url").rlike("(?i)^https?://") & (F.length("url") <= _URL), F.col("url")).alias("url")
