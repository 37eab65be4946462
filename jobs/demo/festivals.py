"""Made-up headlines about things that recur, and things that do not."""

import random
from collections.abc import Iterator
from datetime import date, timedelta

from dateutil.easter import easter

MADE_UP_QUERIES = ['"lantern regatta"', "glacier games", "sinkhole"]
MOVING_FEAST = '"blossom fair"'
FIRST, LAST = date(2008, 1, 1), date(2023, 1, 24)
_ENDINGS = ["draws crowds", "closes roads", "in pictures", "fills the town", "costs rise"]
_FILLERS = ["Council debates parking", "Bakery changes hands", "Library extends hours", "Ferry timetable revised"]


def made_up_headlines(seed: int = 0) -> Iterator[dict[str, str]]:
    rng = random.Random(seed)
    span = (LAST - FIRST).days
    stories = [(FIRST + timedelta(day), rng.choice(_FILLERS)) for day in range(0, span, 3)]
    events = [(date(year, 6, 14), "Lantern Regatta") for year in range(FIRST.year, LAST.year)]
    events += [(FIRST + timedelta(day), "Glacier Games") for day in range(100, span, 517)]
    events += [(FIRST + timedelta(day), "Sinkhole") for day in (310, 655, 2140, 2390, 4020, 5100)]
    for day, name in events:
        endings = rng.sample(_ENDINGS, 4)
        stories += [(day + timedelta(round(rng.gauss(0, 2))), f"{name} {ending}") for ending in endings]
    stories.append((LAST - timedelta(4), "The Lantern Regatta will open on June 15, the organisers say"))
    return (_headline(day, title) for day, title in stories)


def moving_feast() -> Iterator[dict[str, str]]:
    """A fair on Easter Monday, whose date swings by a month."""
    for year in range(FIRST.year, LAST.year):
        for days_after, ending in zip((0, 1, 1, 1, 2), _ENDINGS, strict=True):
            yield _headline(easter(year) + timedelta(days_after), f"Blossom Fair {ending}")


def _headline(day: date, title: str) -> dict[str, str]:
    return {"published_at": str(day), "outlet": "Made-up Gazette", "title": title}
