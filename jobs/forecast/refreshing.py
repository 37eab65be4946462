"""Brings `claims` up to date, with as little linking, reading and writing as gives a fresh lake's result."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

import polars as pl
from pyspark import Broadcast
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf import versions
from ...conf.presets import Preset
from ...conf.settings import Forecast
from ...schemas.forecast import CLAIMS
from ...schemas.inputs import ARTICLES, BLOCKED_ALIASES, FORBIDDEN_LINKS
from ...schemas.wikipedia import WIKI_ALIASES
from ...udfs.forecast.gazetteer import Gazetteer
from ...udfs.forecast.ledger import Affected, Ledger, meanings_of
from ...udfs.forecast.ordinary import Ordinary
from ...udfs.parts import Part
from ...udfs.text.corrections import Corrections
from ..bert.scoring import Judge
from ..lake import Job
from ..runtime.days import by_date, day_literal
from ..runtime.frames import fingerprint, to_arrow
from ..runtime.streams import Stream
from ..text.corrections import corrections_of
from .aliases import aliases_for
from .claims import (
    TO_LINK,
    Arrivals,
    Cohort,
    arrivals_of,
    census_of,
    differing,
    learned_ordinary,
    linked,
    with_affected,
)
from .corpus import of_preset
from .knowledge import Knowledge, content_hash
from .statuses import reader_id, with_statuses

_VERSION_OF_ARTICLE = ["article_id", "ingested_at"]


class Current(NamedTuple):
    claims: DataFrame
    census: list[Cohort]


class _Change(NamedTuple):
    """`rows` replace the claims with these `keys`; with None, all of the preset's."""

    rows: DataFrame
    keys: DataFrame | None = None
    parts: list[Part] | None = None


@dataclass(frozen=True, eq=False)
class Refresher:
    """The caller pins `claims` before the articles, so that no stored claim is of an article newer than those read."""

    job: Job
    articles: DataFrame
    knowledge: Knowledge
    preset: Preset
    settings: Forecast
    reader: Judge | None

    @cached_property
    def arrivals(self) -> Arrivals:
        return arrivals_of(self.articles, self._before.newest_arrival if self._before else 0)

    def current(self) -> Current:
        before, stored = self._before, self._stored
        self.job.record.counts["articles linked"] = 0
        if not (before and stored):
            return self._written(self._whole_change())
        if self._unread or self.arrivals.first_new or self._has_lost_articles(before) or before.names != self._names:
            return self._written(self._partial_change(before, stored))
        return Current(stored, self._census)

    @cached_property
    def _stored(self) -> DataFrame | None:
        tables = self.job.tables
        return of_preset(tables.read(CLAIMS), self.preset) if tables.has(CLAIMS) else None

    @cached_property
    def _census(self) -> list[Cohort]:
        return census_of(self._stored)

    @cached_property
    def _unread(self) -> list[Cohort]:
        wanted = self.reader and reader_id(self.reader)
        return [cohort for cohort in self._census if wanted and cohort.reader not in (None, wanted)]

    @cached_property
    def _corrections(self) -> Corrections:
        return corrections_of(*map(self.job.tables.read_or_none, (BLOCKED_ALIASES, FORBIDDEN_LINKS)))

    @cached_property
    def _fingerprint(self) -> str:
        return fingerprint(self._corrections.rules, self.preset, versions.LINKING)

    @property
    def _ledger_name(self) -> str:
        return f"links-{fingerprint(self.preset.name)}"

    @cached_property
    def _before(self) -> Ledger | None:
        """The ledger of the stored claims. Without one, everything is linked again."""
        packed = self.job.lake.cached(self._ledger_name)
        ledger = Ledger.unpacked(packed, self._fingerprint) if packed else None
        return ledger if ledger and ledger.census == fingerprint(self._census) else None

    @cached_property
    def _aliases(self) -> pl.DataFrame:
        tables, wanted = self.job.tables, self.settings.wikipedia_aliases
        uses_wikipedia = wanted == "always" or (wanted == "auto" and tables.has(WIKI_ALIASES))
        wiki_aliases = tables.read(WIKI_ALIASES) if uses_wikipedia else None
        aliases = aliases_for(self.knowledge.facts, self.knowledge.entities, wiki_aliases, self.preset, self.settings)
        return pl.DataFrame(to_arrow(aliases))

    @cached_property
    def _names(self) -> str:
        return fingerprint(content_hash(self._aliases), content_hash(self.knowledge.dated))

    @cached_property
    def _gazetteer(self) -> "Broadcast[Gazetteer]":
        gazetteer = Gazetteer(self._aliases.to_arrow(), self.knowledge.dated.to_arrow(), self.preset, self._corrections)
        return self.job.scratch.broadcast(gazetteer)

    @cached_property
    def _ordinary(self) -> Ordinary:
        return learned_ordinary(self.job.scratch, self.articles, self.arrivals.by_day, self._gazetteer)

    @cached_property
    def _now(self) -> Ledger:
        """Its `census` is yet to be taken."""
        facts = self.knowledge.dated.rename({"day": "since"})
        return Ledger(
            settings=self._fingerprint,
            names=self._names,
            census="",
            articles=sum(self.arrivals.by_day.values()),
            newest_arrival=self.arrivals.newest,
            meanings=meanings_of(self._gazetteer.value, self._ordinary, facts),
            facts=facts,
        )

    def _has_lost_articles(self, before: Ledger) -> bool:
        """To a correction or a removal."""
        return self.arrivals.known != before.articles

    def _linked(self, texts: Stream, count: int) -> Stream:
        scratch = self.job.scratch
        self.job.record.counts["articles linked"] = count
        metered = texts.metered(scratch, f"Linking {count:,} articles", count)
        claims = linked(scratch, metered, self._gazetteer, self._ordinary)
        return claims.with_constant("fingerprint", self._fingerprint)

    def _whole_change(self) -> _Change:
        job, count = self.job, sum(self.arrivals.by_day.values())
        claims = self._linked(job.tables.stream(ARTICLES, *TO_LINK), count)
        has_statuses = self.reader or any(cohort.reader for cohort in self._census)
        if not has_statuses and (parts := job.tables.write_parts(CLAIMS, claims)) is not None:
            return _Change(job.lake.read_parts(CLAIMS, parts).drop("run_id"), parts=parts)
        rows = job.scratch.cache(claims.to_frame())
        rows = with_statuses(job.scratch, rows, self._stored, self.reader) if has_statuses else rows
        return _Change(by_date(job.scratch.computed(rows), count))

    def _partial_change(self, before: Ledger, stored: DataFrame) -> _Change | None:
        scratch = self.job.scratch
        if 2 * sum(cohort.claims for cohort in self._unread) > sum(cohort.claims for cohort in self._census):
            return self._whole_change()
        affected = Affected(before, self._now, self._gazetteer.value)
        is_recent = F.col("published_at") >= day_literal(self._first_day_to_look_at(affected))
        recent = self._marked_due(self.articles.where(is_recent).select(*TO_LINK), before, stored)
        backlog = scratch.cache(with_affected(scratch, recent, affected))
        count = backlog.count()
        if not (count or self._has_lost_articles(before)):
            return None
        old = scratch.cache(stored.where(is_recent).join(backlog.select("article_id"), "article_id", "left_semi"))
        new = scratch.cache(self._linked(Stream.spread_over_cores(backlog), count).to_frame())
        new = scratch.cache(with_statuses(scratch, new, old, self.reader))
        keys = differing(old, new)
        if self._has_lost_articles(before):
            keys = keys.union(stored.join(self.articles, _VERSION_OF_ARTICLE, "left_anti").select(*CLAIMS.key))
        keys = scratch.cache(keys)
        return None if keys.isEmpty() else _Change(by_date(new.join(keys, list(CLAIMS.key), "left_semi"), count), keys)

    def _first_day_to_look_at(self, affected: Affected) -> date:
        oldest = next(iter(self.arrivals.by_day))
        if self._unread:
            return oldest
        first = self.arrivals.first_new or date.max
        if affected.first_day is None:
            return first
        return min(first, oldest + timedelta(max(0, affected.first_day - (oldest - date(1970, 1, 1)).days)))

    def _marked_due(self, articles: DataFrame, before: Ledger, stored: DataFrame) -> DataFrame:
        """With `is_due`: it is new, or its claims are unread."""
        is_new = F.unix_micros("ingested_at") > before.newest_arrival
        if not (self.reader and self._unread):
            return articles.withColumn("is_due", is_new)
        unread = stored.where(F.col("object").isNotNull() & ~F.col("reader").eqNullSafe(reader_id(self.reader)))
        marked = articles.join(
            unread.select("article_id", F.lit(True).alias("is_due")).distinct(), "article_id", "left"
        )
        return marked.withColumn("is_due", is_new | F.col("is_due").isNotNull())

    def _written(self, change: _Change | None) -> Current:
        job, ledger = self.job, self._now
        with job.lake.writing():
            if (
                job.tables.has_moved(CLAIMS)
                and census_of(of_preset(job.lake.read(CLAIMS), self.preset)) != self._census
            ):
                # Another job has linked this preset meanwhile, perhaps from newer input. Its claims stay.
                return self._unwritten(change)
            if change:
                job.tables.replace(CLAIMS, change.rows, change.keys or [{"preset": self.preset.name}], change.parts)
            claims = of_preset(job.tables.read(CLAIMS), self.preset)
            census = census_of(claims) if change else self._census
            job.lake.cache(self._ledger_name, replace(ledger, census=fingerprint(census)).packed())
        return Current(claims, census)

    def _unwritten(self, change: _Change | None) -> Current:
        claims = self._stored or self.job.lake.empty(CLAIMS)
        if change:
            kept = claims.join(change.keys, list(CLAIMS.key), "left_anti") if change.keys else claims.limit(0)
            claims = kept.unionByName(change.rows.withColumn("run_id", F.lit(self.job.record.id)))
        return Current(claims, census_of(claims))
