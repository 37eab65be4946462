"""Gives each claim its status. A text is read once, however many claims have it and however often they are linked."""

from pathlib import Path

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ... import conf
from ...conf import versions
from ...conf.settings import Forecast
from ...udfs.forecast import READINGS
from ...udfs.forecast.reading import for_reader
from ..bert.scoring import Judge, probability, with_logits
from ..runtime.frames import fingerprint, map_batches, shape_of
from ..runtime.meters import Meter, start_meter
from ..runtime.scratch import Scratch

SHIPPED_READER = Path(conf.__file__).parent / "models" / "reader.safetensors"
_TEXT = ["context", "month"]


def shipped_reader(settings: Forecast) -> Judge:
    return Judge(settings.encoder, SHIPPED_READER.read_bytes())


def reader_id(reader: Judge) -> str:
    return fingerprint(reader.digest, versions.READING)


def with_statuses(scratch: Scratch, claims: DataFrame, stored: DataFrame | None, reader: Judge | None) -> DataFrame:
    """Readings are taken from the `stored` claims where they can be. With no reader, the other claims stay unread."""
    unread = _with_month(claims.drop("chances", "reader"))
    known = _with_month(claims.limit(0) if stored is None else stored)
    known = known.where(F.col("reader") == reader_id(reader) if reader else F.col("reader").isNotNull())
    known = known.select(*_TEXT, "chances", "reader")
    if reader:
        texts = unread.where(F.col("object").isNotNull()).select(*_TEXT).distinct()
        new = scratch.cache(texts.join(known, _TEXT, "left_anti"))
        if count := new.count():
            meter = start_meter(scratch, f"Reading {count:,} claims", count, "claims")
            known = known.unionByName(_read(scratch, new, reader, meter))
    newest = F.max(F.struct("reader", "chances")).alias("reading")
    read = unread.join(known.groupBy(*_TEXT).agg(newest), _TEXT, "left")
    reading = F.when(F.col("object").isNotNull(), F.col("reading"))
    read = read.withColumns({name: reading[name] for name in ("chances", "reader")})
    return read.withColumn("status", F.coalesce(likeliest_status(), "status")).select(*claims.columns)


def likeliest_status() -> Column:
    def ranked(status: str) -> Column:
        chances = (F.col("chances")[place] for place, its in enumerate(READINGS.values()) if its == status)
        return F.struct(sum(chances, F.lit(0.0)).alias("chance"), F.lit(status).alias("status"))

    likeliest = F.greatest(*map(ranked, dict.fromkeys(READINGS.values())))["status"]
    return F.when(F.col("chances").isNotNull(), likeliest)


def _with_month(claims: DataFrame) -> DataFrame:
    return claims.withColumn("month", F.month("published_at"))


def _read(scratch: Scratch, texts: DataFrame, reader: Judge, meter: Meter) -> DataFrame:
    def with_masked(batch: pa.RecordBatch) -> pa.RecordBatch:
        return batch.append_column("masked", for_reader(batch["context"], batch["month"]))

    masked = map_batches(texts, with_masked, shape_of(texts, pa.field("masked", "string")))
    scored = with_logits(scratch, reader, masked, meter)
    every = range(len(READINGS))
    chances = F.array(*(F.round(probability(every, place), 3).cast("float") for place in every))
    return scored.select(*_TEXT, chances.alias("chances"), F.lit(reader_id(reader)).alias("reader"))
