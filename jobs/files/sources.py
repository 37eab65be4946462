"""Users' input as one DataFrame of staged records, with their dates settled."""

import codecs
import io
from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from ...conf.errors import SakiyomiError
from ...udfs.files.columns import Layout
from ...udfs.files.dates import ORDERS, UNREADABLE
from ...udfs.files.staging import WITHDRAWN
from ..runtime.scratch import Scratch
from .date_orders import evidence, given_order, is_future, settled_order
from .inputs import Input, Read, read_input

IN_ORDER = ("file", "part", "position")
_CHOICES_SHOWN = 10


@dataclass(frozen=True)
class Staged:
    """`rows` has the layout's fields, with `day`, `date_order`, `reason`, and IN_ORDER. `file` indexes `names`."""

    rows: DataFrame
    names: list[str]
    notes: list[str]


def stage(
    scratch: Scratch,
    given: Input,
    layout: Layout,
    encoding: str = "utf-8",
    dates: str | None = None,
    latest: date = date.max,
) -> Staged:
    """A record dated after `latest` is unusable."""
    encoding, order = _text_encoding(encoding), given_order(dates)
    found = read_input(scratch, given, layout, encoding)
    rows, names = scratch.cache(found.rows), found.names
    summaries = _summaries(rows, layout, latest)
    orders = {summary.file: order or settled_order(summary, names[summary.file]) for summary in summaries}
    _refuse_if_mostly_bad(summaries, orders, found)
    by_order = (F.when(F.col("file").isin([n for n in orders if orders[n] == it]), it) for it in ORDERS)
    rows = rows.withColumn("date_order", F.coalesce(*by_order))
    day = _day(F.col("date_order"))
    return Staged(
        rows.withColumns({"day": day, "reason": _reason(day, latest)}),
        names,
        [*found.notes, *_choices(summaries, names)],
    )


def _text_encoding(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, ValueError):
        raise SakiyomiError(f"unknown encoding {name!r}. Try utf-8, utf-16, cp1252 or shift_jis.") from None
    return codecs.lookup(name).name


def _day(order: Column) -> Column:
    """Where no order is settled, the readings agree."""
    return F.coalesce(*(F.when(order.isNull() | (order == it), F.col(it)) for it in ORDERS))


def _reason(day: Column, latest: date) -> Column:
    """Why a record is unusable, if its date is read as `day`."""
    unread = F.when(day.isNull() & F.coalesce(*ORDERS).isNotNull(), UNREADABLE)
    return F.coalesce("reason", unread, F.when(is_future(day, latest), "dated in the future"))


def _summaries(rows: DataFrame, layout: Layout, latest: date) -> list[Row]:
    written = F.col(layout.date) if layout.date else F.lit(None).cast("string")

    def unusable(order: str) -> Column:
        reason = _reason(F.col(order), latest).alias("reason")
        example = F.struct("position", reason, F.substring(F.coalesce("record", written), 1, 200).alias("record"))
        # What a publisher has withdrawn is no sign that the file is misread.
        is_bad = reason != WITHDRAWN
        return F.struct(F.count_if(is_bad).alias("records"), F.min(F.when(is_bad, example)).alias("first")).alias(order)

    totals = [F.count("*").alias("read"), F.collect_set("columns").alias("choices"), *map(unusable, ORDERS)]
    return sorted(rows.groupBy("file").agg(*totals, *evidence(written)).collect())


def _refuse_if_mostly_bad(summaries: list[Row], orders: dict[int, str | None], found: Read) -> None:
    """Each file is judged alone, but for JSON files of one record, which are judged by all the files together."""
    unusable = {summary.file: summary[orders[summary.file] or ORDERS[0]] for summary in summaries}
    all_read, all_bad = sum(it.read for it in summaries), sum(it.records for it in unusable.values())
    for summary in summaries:
        name, first = found.names[summary.file], unusable[summary.file].first
        is_pooled = summary.read == 1 and summary.file in found.documents and len(summaries) > 1
        read, bad = (all_read, all_bad) if is_pooled else (summary.read, unusable[summary.file].records)
        if first and bad * 2 > read:
            raise SakiyomiError(
                f"{bad:,} of the {read:,} records in {'these files' if is_pooled else name} are unusable, so nothing "
                f"was written. The first is at {name if is_pooled else first.position} ({first.reason}): "
                f"{' '.join(first.record.split())}"
            )


def _choices(summaries: list[Row], names: list[str]) -> list[str]:
    """A line for each way in which columns were chosen."""
    files = defaultdict(list)
    for summary in summaries:
        for choice in sorted(summary.choices):
            files[choice].append(names[summary.file].rpartition("/")[2])
    lines = [
        f"Columns of {first}{f' and {len(others):,} more' if others else ''}: {choice}"
        for choice, (first, *others) in files.items()
    ]
    unshown = len(lines) - _CHOICES_SHOWN
    return lines[:_CHOICES_SHOWN] + [f"Columns were chosen in {unshown:,} other ways."] * (unshown > 0)
