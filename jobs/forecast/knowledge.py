"""One preset's facts and entities, with one spelling for each name."""

import hashlib
from datetime import date
from typing import NamedTuple

import polars as pl
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf.errors import SakiyomiError
from ...conf.presets import Preset
from ...schemas.inputs import ENTITIES, FACTS
from ...udfs.text.spellings import PREDICATE_GAP, predicate_key, respellings
from ..runtime.frames import to_arrow
from ..text.names import NAME_COLUMNS, by_seniority, names_in, respelt


class Knowledge(NamedTuple):
    """`dated` are the facts again, on the driver, with a `day` from 1970. `days` are theirs, in order."""

    facts: DataFrame
    entities: DataFrame
    dated: pl.DataFrame
    days: list[date]

    def digest(self, until: date = date.max) -> str:
        return content_hash(self.dated.filter(pl.col("day").cast(pl.Date) <= until))


def content_hash(rows: pl.DataFrame) -> str:
    return hashlib.sha256(rows.sort(rows.columns).write_csv().encode()).hexdigest()


def knowledge_of(facts: DataFrame, entities: DataFrame, preset: Preset) -> Knowledge:
    """An ingest respells what arrives. This serves the rows that 0.2.0 stored, and the preset's own words."""
    facts = facts.where(F.regexp_replace(F.lower("predicate"), PREDICATE_GAP, "") == predicate_key(preset.predicate))
    entities = entities.where(F.col("type").isin(preset.subject_type.lower(), preset.object_type.lower()))
    names = by_seniority([names_in(facts, NAME_COLUMNS[FACTS]), names_in(entities, NAME_COLUMNS[ENTITIES])])
    spellings = respellings([*preset.not_names, *preset.final_objects, *names])
    facts = respelt(facts, NAME_COLUMNS[FACTS], spellings)
    dated = _on_driver(facts, "predicate")
    if dated.is_empty() and entities.isEmpty():
        raise SakiyomiError(
            f"no fact has the predicate {preset.predicate}, which the preset {preset.name} forecasts, and no entity "
            "has its types. Run `sakiyomi ingest facts PATH`, or choose another with --set forecast.preset=NAME."
        )
    if spellings or dated["predicate"].n_unique() > 1:
        newest = F.max(F.struct("ingested_at", "object"))["object"].alias("object")
        facts = facts.groupBy("subject", "valid_from").agg(newest)
        dated = _on_driver(facts)
    return Knowledge(
        facts=facts.select("subject", "object", "valid_from"),
        entities=respelt(entities, NAME_COLUMNS[ENTITIES], spellings),
        dated=dated.select("subject", "object", "day"),
        days=dated["day"].unique().sort().cast(pl.Date).to_list(),
    )


def _on_driver(facts: DataFrame, *more: str) -> pl.DataFrame:
    """They grow with the knowledge base, which every task that links must hold too, and not with the news."""
    return pl.DataFrame(to_arrow(facts.select("subject", "object", F.unix_date("valid_from").alias("day"), *more)))
