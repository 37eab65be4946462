"""Fills the template. Jinja escapes every value, and the page's policy lets only its own script and style run."""

import base64
import hashlib
from collections.abc import Mapping
from datetime import UTC, date, datetime
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...udfs.recurrence.registry import RECURRENCE_MODELS
from ..forecast.registry import FORECAST_MODELS
from ..surprises.registry import SURPRISE_MODELS
from .results import Section
from .spellings import spellings_for

_DEFAULTS = {
    "forecast": FORECAST_MODELS.default,
    "recurrence": RECURRENCE_MODELS.default,
    "surprises": SURPRISE_MODELS.default,
}
OPENING = '<!doctype html>\n<html lang="en" data-generator="sakiyomi">'
_TEMPLATES = Path(__file__).with_name("templates")
_SCRIPTS = ("search.js", "views.js")


def render(sections: Mapping[str, Section], more_rows: int | None, notice: str) -> str:
    """`more_rows` is the --rows that would show more, if any would."""
    templates = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "percent": _percent,
        "thousands": "{:,.0f}".format,
        "day": _day,
        "month": _month,
        "sha256": _sha256,
    }
    rows = [row for section in sections.values() for row in section.rows]
    templates.globals |= {
        "sections": sections,
        "defaults": _DEFAULTS,
        "more_rows": more_rows,
        "address": _address,
        "has_many_presets": len({row["preset"] for row in rows if "preset" in row}) > 1,
    }
    page = templates.get_template("report.html").render(
        notice=notice,
        style=Markup((_TEMPLATES / "report.css").read_text("utf-8")),
        script=Markup("".join((_TEMPLATES / name).read_text("utf-8") for name in _SCRIPTS)),
        spellings=spellings_for(rows),
        today=datetime.now(UTC).date(),
    )
    return f"{OPENING}\n{page}\n"


def _address(view: str, name: str) -> str:
    """Of a search for the name in a view."""
    phrase = name.replace('"', " ")
    return f"#{view}?" + urlencode({"q": f'"{phrase}"'})


def _percent(share: float) -> str:
    """Nothing that may fail reads as certain."""
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def _day(day: date) -> str:
    return f"{day.day} {_month(day)}"


def _month(day: date) -> str:
    return f"{day:%B} {day.year}"


def _sha256(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
