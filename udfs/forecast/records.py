"""Each outlet's record in closed windows: what it named, what it asserted, and how often it was first."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from .outlets import credited, name_keys, reliabilities

_MOVE = ["window_close", "subject", "object"]
# An outlet's share of true assertions is shrunk as if it had made this many more, at the average rate.
_AVERAGE_ASSERTIONS = 3


def _firsts(reports: pd.DataFrame, statuses: list[str]) -> pd.DataFrame:
    """An outlet is judged once for each move, at the time when it first said so."""
    said = reports[reports["is_other"] & reports["status"].isin(statuses) & (reports["source"] != "")]
    firsts = said.sort_values("day", kind="stable").drop_duplicates([*_MOVE, "source"])
    return firsts.assign(days_behind=firsts["day"] - firsts.groupby(_MOVE)["day"].transform("min"))


def naming_records(reports: pd.DataFrame) -> pd.DataFrame:
    """By source: `claims`, and the columns of `Reliability`."""
    firsts = _firsts(reports, ["interest", "talks", "agreed", "done"])
    outlet, sources = pd.factorize(firsts["source"], sort=True)
    if firsts.empty:
        return pd.DataFrame(columns=["claims", "effect", "reliability", "lower", "upper"], dtype=float)
    timing = np.log1p(np.column_stack([firsts["window_close"] - firsts["day"], firsts["days_behind"]]))
    judged = reliabilities(outlet, timing, firsts["came_true"].to_numpy(float), len(sources))
    return pd.DataFrame({"claims": np.bincount(outlet), **judged._asdict()}, sources).rename(
        columns={"rate": "reliability"}
    )


def assertion_records(reports: pd.DataFrame) -> pd.DataFrame:
    """By source, of the moves that it called agreed or done: how many, the share that came true, and that it broke."""
    firsts = _firsts(reports, ["agreed", "done"])
    by_source = firsts.assign(broke=firsts["came_true"] & (firsts["days_behind"] == 0)).groupby("source")
    assertions, came_true = by_source.size(), by_source["came_true"].sum()
    shrunk = (came_true + _AVERAGE_ASSERTIONS * firsts["came_true"].mean()) / (assertions + _AVERAGE_ASSERTIONS)
    first_share = by_source["broke"].sum() / came_true.where(came_true > 0)
    return pd.DataFrame({"assertions": assertions, "assertion_accuracy": shrunk, "first_share": first_share})


def outlet_records(reports: pd.DataFrame, own_names: Mapping[str, str]) -> pd.DataFrame:
    """By source. `outlet` is the user's name for it, or else its commonest spelling."""
    records = naming_records(reports).join(assertion_records(reports)).fillna({"assertions": 0})
    spellings = reports.groupby(["source", "outlet"]).size().sort_values(kind="stable").index
    names = {source: credited(spelling) for source, spelling in spellings}
    names |= {key: name for name, key in name_keys(own_names).items()}
    return records.astype({"claims": int, "assertions": int}).round(6).assign(outlet=records.index.map(names))
