"""What the news expects to happen at the next occurrence."""

import re

from .clocks import date_of
from .model import Matches, iso
from .predictions import Prediction

_AHEAD = re.compile(
    r"(?i)\b(?:will|won['’]t|(?:set|due|expected|scheduled|slated|plans?|likely) to"
    r"|to (?:host|attend|perform|headline|skip|miss))\b"
)
_MOST = 3
_SHARE_OF_CYCLE, _LONGEST_DAYS = 0.85, 1500


def expectations(matches: Matches, prediction: Prediction) -> list[dict[str, str]]:
    """The newest passages that look ahead, since the last occurrence, and name no other edition."""
    since = prediction.timing.peak - round(min(_SHARE_OF_CYCLE * (prediction.period or _LONGEST_DAYS), _LONGEST_DAYS))
    year, cited = date_of(prediction.timing.peak).year, {mention.sentence for mention in prediction.cited}
    found: dict[str, dict[str, str]] = {}
    recent = matches.samples.filter(matches.samples["day"] > since).reverse()
    for day, article_id, passage, edition in recent[["day", "article_id", "passage", "edition"]].iter_rows():
        if len(found) == _MOST:
            break
        if edition in (None, year) and passage not in cited and _AHEAD.search(passage):
            found.setdefault(passage, {"article_id": article_id, "published_at": iso(day), "sentence": passage})
    return list(found.values())
