"""How well each model dated the cases."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from statistics import mean, median

from pyspark.sql import DataFrame, Row

from ...conf.errors import SakiyomiError
from ...udfs.files.dates import read_date
from ...udfs.recurrence.fitting import HIT_DAYS

Span = tuple[date, date]
_HIT_WITHIN, _CLOSE = timedelta(HIT_DAYS), timedelta(3)
_SURE = 0.8


def figures_by_model(
    answers: DataFrame, cases: Sequence[Row], spans: list[Span | None]
) -> dict[str, dict[str, float | None]]:
    kept = answers.select("model", "query", "as_of", "periodic", "next_date", "next_earliest", "next_latest", "chance")
    said = {(row.model, row.query, row.as_of): row for row in kept.collect()}
    models = sorted({row.model for row in said.values()})
    return {model: _figures([said[model, case.query, case.day] for case in cases], spans) for model in models}


def true_span(case: Row) -> Span | None:
    """None for an irregular case."""
    if not (case.next_start or case.next_end):
        return None
    start, end = (_day(text, case) for text in (case.next_start or case.next_end, case.next_end or case.next_start))
    if not (start and end and start <= end):
        raise SakiyomiError(f"line {case.position}: {case.next_start} to {case.next_end} is not a span of dates.")
    return start, end


def _day(text: str, case: Row) -> date | None:
    """Read in the order that --dates or the file's as-of dates settled, if either did."""
    reading = read_date(text)
    if case.date_order:
        return getattr(reading, case.date_order)
    if len(reading.days) > 1:
        raise SakiyomiError(f"line {case.position}: {text} could be day-first or month-first. Say which with --dates.")
    return next(iter(reading.days), None)


def is_hit(day: date, span: Span | None, within: timedelta = _HIT_WITHIN) -> bool:
    return span is not None and span[0] - within <= day <= span[1] + within


def _mean(values: Iterable[bool]) -> float | None:
    listed = list(values)
    return mean(listed) if listed else None


def _figures(said: list[Row], spans: list[Span | None]) -> dict[str, float | None]:
    cases = list(zip(said, spans, strict=True))
    periodic = [(row, span) for row, span in cases if span]
    dated = [(row, span) for row, span in periodic if row.periodic]
    widths = [(row.next_latest - row.next_earliest).days + 1 for row, _ in dated]
    return {
        "hits": _mean(row.periodic and is_hit(row.next_date, span) for row, span in periodic),
        "within 3 days": _mean(row.periodic and is_hit(row.next_date, span, _CLOSE) for row, span in periodic),
        "irregular declined": _mean(not row.periodic for row, span in cases if not span),
        "interval touches": _mean(row.next_earliest <= end and start <= row.next_latest for row, (start, end) in dated),
        "median width": median(widths) if widths else None,
        "sure": _mean((row.chance or 0) >= _SURE for row, _ in periodic),
        "sure misses": _mean(not is_hit(row.next_date, span) for row, span in cases if (row.chance or 0) >= _SURE),
    }
