"""Follows the reports on one subject and object, to find the one that says where their story stands."""

from typing import NamedTuple

import numpy as np
import pandas as pd

_STAGES = {"interest": 1, "talks": 2, "agreed": 3, "done": 4}
_ENDINGS = ("off", "later")
# The order in which one day's reports are taken, since a day has no times.
_WITHIN_A_DAY = ("interest", "talks", "agreed", "later", "off", "done")
# Outlets repeat old news for about this long.
_ECHO_DAYS = 7
# What a report adds to the trust in a `done`, if the reader is sure of it. The `done` stands while any is left.
_SUPPORT = {"done": 1.0, "agreed": 0.3, "talks": -0.5, "interest": -0.5, "later": -1.0, "off": -1.5}
_SUPPORT_OF_AN_ECHO = -0.2


class Report(NamedTuple):
    """`sureness` is the reader's."""

    row: int
    day: int
    status: str
    sureness: float


def standing_report(reports: list[Report]) -> Report:
    """Of reports in order."""
    standing, trust = reports[0], 0.0
    for report in reports:
        if standing.status == "done":
            trust += _support(report, standing) * report.sureness
            standing = standing if trust > 0 else report
        elif _replaces(report, standing):
            standing, trust = report, report.sureness
    return standing


def _is_echo(report: Report, standing: Report) -> bool:
    return report.day - standing.day <= _ECHO_DAYS


def _support(report: Report, done: Report) -> float:
    is_old_news = report.status in ("interest", "talks") and _is_echo(report, done)
    return _SUPPORT_OF_AN_ECHO if is_old_news else _SUPPORT[report.status]


def _replaces(report: Report, standing: Report) -> bool:
    if report.status in _ENDINGS or not _is_echo(report, standing):
        return True
    if standing.status in _ENDINGS:
        return report.status != "interest"
    return _STAGES[report.status] >= _STAGES[standing.status]


def standing_claims(claims: pd.DataFrame) -> pd.DataFrame:
    """For each `candidate` that has a story: the claim that gives its status. A stale one tells of a move now made."""
    telling = claims[(claims["status"] != "none") & ~claims["is_stale"]]
    turn = telling["status"].map({status: place for place, status in enumerate(_WITHIN_A_DAY)})
    telling = telling.assign(turn=turn).sort_values(["candidate", "day", "turn", "article_id"])
    columns = (telling[name].tolist() for name in ("day", "status", "sureness"))
    reports = list(map(Report, range(len(telling)), *columns))
    starts = np.flatnonzero(~telling["candidate"].duplicated()).tolist()
    stories = (reports[start:stop] for start, stop in zip(starts, [*starts[1:], len(reports)], strict=False))
    return telling.iloc[[standing_report(story).row for story in stories]].set_index("candidate")
