"""Calendar rows as an iCalendar file, and the ids by which other programs know an event again."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from icalendar import Calendar, Event
from pyspark.sql import Row

_PRODUCT = "-//sakiyomi//recurrence calendar//EN"
FIRST_LINES = f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:{_PRODUCT}"
_FURTHEST_MOVE_DAYS = 180


def with_ids(events: Sequence[dict[str, Any]], earlier: Iterable[Row]) -> list[dict[str, Any]]:
    """An event keeps the id of an earlier one that shares a term with it, and was due at about the same time."""
    by_term, taken, rows = defaultdict(list), set(), []
    for row in earlier:
        for term in row.terms:
            by_term[term].append(row)
    for event in events:
        due, reach = (
            date.fromisoformat(event["next_date"]),
            min(event.get("period_days", 1000) / 2, _FURTHEST_MOVE_DAYS),
        )
        alike = [row for term in event["terms"] for row in by_term[term] if abs((row.next_date - due).days) < reach]
        known = max(((row.as_of, row.event_id) for row in alike if row.event_id not in taken), default=None)
        event_id = known[1] if known else hashlib.sha256(f"{event['query']}\n{due}".encode()).hexdigest()[:16]
        taken.add(event_id)
        rows.append(event | {"event_id": event_id})
    return rows


def as_icalendar(rows: Iterable[Row]) -> bytes:
    calendar = Calendar({"version": "2.0", "prodid": _PRODUCT})
    for row in rows:
        event = Event()
        event.add("uid", f"{row.event_id}@sakiyomi")
        event.add("dtstamp", datetime.combine(row.as_of, time(), UTC))
        # A program replaces its copy of an event only by one of a higher number.
        event.add("sequence", row.as_of.toordinal())
        event.add("summary", row.name)
        event.add("dtstart", row.next_start)
        event.add("dtend", row.next_end + timedelta(1))
        event.add("status", "TENTATIVE")
        event.add("transp", "TRANSPARENT")
        when = f"Predicted as of {row.as_of}: {row.chance:.0%} likely within three weeks of {row.next_date}."
        event.add("description", "\n".join(filter(None, [when, f"Why: {row.reason}.", row.headline])))
        calendar.add_component(event)
    return calendar.to_ical()
