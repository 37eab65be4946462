"""Pools the claims of each case into named features of its options: each candidate, and somewhere unnamed.

Users read the names, as the reasons for a score. Each says what a high value means.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from . import CASE, READINGS
from .doubts import goes_unechoed, retells_an_old_move
from .stories import standing_claims

# How far each reading is on the way to a move.
_PROMISE = {"interest": 0.1, "talks": 0.3, "near": 0.55, "agreed": 0.9, "done": 1.0}
_FAST_HALF_LIFE, _SLOW_HALF_LIFE = 4, 20
# What is left of a claim that is about the subject's latest move, or was made before its story was called off.
_STALE = _OVERTAKEN = 0.1
_JUST_MOVED_DAYS, _SETTLED_DAYS, _LONG_QUIET_DAYS = 100, 1500, 400
CUE = "cue: "


@dataclass(frozen=True)
class Options:
    """`named` are the features of `candidates`, and `unnamed` those of `cases`. `stories` are indexed by candidate."""

    cases: pd.DataFrame
    candidates: pd.DataFrame
    stories: pd.DataFrame
    named: pd.DataFrame
    unnamed: pd.DataFrame
    claims: pd.DataFrame


def options_of(claims: pd.DataFrame, signals: str) -> Options:
    """From claims with a column for each reading and cue, and their outlet's `source` and `trust`."""
    claims = _weighed(claims.assign(case=claims.groupby(CASE).ngroup()), signals)
    cases = claims.drop_duplicates("case").set_index("case").sort_index()
    of_case = _case_features(cases, claims, signals)

    suitors = claims[claims["object"].notna() & (claims["object"] != claims["current_object"])]
    suitors = suitors.assign(candidate=suitors.groupby(["case", "object"]).ngroup())
    candidates = suitors.drop_duplicates("candidate").set_index("candidate").sort_index()
    stories = standing_claims(suitors)
    suitors = _with_the_clock_stopped_when_done(_without_what_was_called_off(suitors, stories), stories)
    own = pd.concat([_report_features(suitors), _story_features(candidates, stories)], axis=1)

    case = candidates["case"]
    promise = _total(suitors, suitors["promise"] * suitors["slow"])
    named = [own, _rivalry_features(own, promise, case), of_case.loc[case].set_axis(case.index)]
    unnamed = of_case.assign(
        **{
            "promise of all suitors": _scaled(promise.groupby(case).sum()).reindex(cases.index, fill_value=0),
            "a suitor has a deal": own["surest report of a deal"]
            .groupby(case)
            .max()
            .reindex(cases.index, fill_value=0),
        }
    )
    return Options(cases, candidates, stories, pd.concat(named, axis=1).astype(float), unnamed.astype(float), claims)


def _weighed(claims: pd.DataFrame, signals: str) -> pd.DataFrame:
    """Copies of a text count once, for the earliest. An outlet's reports of one day share one weight."""
    pair = ["case", "object"]
    claims = claims.sort_values(["case", "day", "article_id", "object"]).drop_duplicates([*pair, "context"])
    same_day = claims.groupby([*pair, "source", "day"], dropna=False)["day"].transform("size")
    claims = claims.assign(is_stale=claims["is_stale"] | retells_an_old_move(claims) | goes_unechoed(claims))
    live = np.where(claims["is_stale"], _STALE, 1.0)
    weight = live / same_day.where(claims["source"] != "", 1)
    weighed = claims.assign(
        live=live,
        weight=weight,
        sureness=claims[list(READINGS)].max(axis=1),
        promise=sum(claims[reading] * promise for reading, promise in _PROMISE.items()),
        trust=claims["trust"] * (signals != "text"),
        source=claims["source"] if signals != "text" else "",
    )
    return _aged(weighed, (claims["as_of"] - claims["day"]) * (signals == "timing"))


def _aged(claims: pd.DataFrame, age: pd.Series) -> pd.DataFrame:
    fast, slow = (claims["weight"] * 0.5 ** (age / half_life) for half_life in (_FAST_HALF_LIFE, _SLOW_HALF_LIFE))
    return claims.assign(age=age, fast=fast, slow=slow)


def _with_the_clock_stopped_when_done(suitors: pd.DataFrame, stories: pd.DataFrame) -> pd.DataFrame:
    """Silence follows a move that has been made, as it does a rumour that has died."""
    since_done = suitors["candidate"].map(stories.loc[stories["status"] == "done", "age"]).fillna(0)
    return _aged(suitors, (suitors["age"] - since_done).clip(lower=0))


def _without_what_was_called_off(suitors: pd.DataFrame, stories: pd.DataFrame) -> pd.DataFrame:
    """New talks revive it, as they do after a refused bid. A rumour does not."""
    revived = stories.index[stories["status"].isin(["talks", "agreed", "done"])]
    endings = suitors[suitors["status"].isin(["off", "later"]) & ~suitors["is_stale"]]
    ended_on = endings.groupby("candidate")["day"].max().drop(revived, errors="ignore")
    is_overtaken = suitors["day"] <= suitors["candidate"].map(ended_on)
    return suitors.assign(standing=np.where(is_overtaken, _OVERTAKEN, 1.0)).eval("promise = promise * standing")


def _total(suitors: pd.DataFrame, values: pd.Series) -> pd.Series:
    return values.groupby(suitors["candidate"]).sum()


def _greatest(suitors: pd.DataFrame, values: pd.Series) -> pd.Series:
    return values.groupby(suitors["candidate"]).max()


def _scaled(promise: pd.Series) -> pd.Series:
    """A logarithm that is 0 for no promise, and about 1 for one report of interest."""
    return np.log1p(promise / 0.05)


def _report_features(suitors: pd.DataFrame) -> pd.DataFrame:
    promise, slow, holds = suitors["promise"], suitors["slow"], suitors["live"] * suitors["standing"]
    deal = (suitors["agreed"] + suitors["done"]) * holds
    of_a_move = suitors[suitors["status"] != "none"]
    newest_age = of_a_move.groupby("candidate")["age"].min()
    features = {
        "promising reports in the last days": _scaled(_total(suitors, promise * suitors["fast"])),
        "promising reports in the last weeks": _scaled(_total(suitors, promise * slow)),
        "promising reports in the window": _scaled(_total(suitors, promise * suitors["weight"])),
        "promise of the usual report": _total(suitors, promise * slow) / (_total(suitors, slow) + 0.1),
        "promise of the best recent report": _greatest(suitors, promise * slow),
        "surest report of a deal": _greatest(suitors, deal),
        "surest report that it is done": _greatest(suitors, suitors["done"] * holds),
        "reports of a deal": np.log1p(_total(suitors, deal)),
        "share of reports that tell of a deal": _total(suitors, deal * slow)
        / (_total(suitors, (1 - suitors["none"]) * slow) + 0.5),
        "trusted outlets": _total(suitors, suitors["trust"] * promise * slow) / (_total(suitors, promise * slow) + 0.1),
        "number of outlets": np.log1p(of_a_move.groupby("candidate")["source"].nunique()),
    }
    for reading in ("interest", "talks", "near", "off", "later"):
        standing = suitors["standing"] if reading in _PROMISE else 1.0
        features[f"recent reports: {reading}"] = np.log1p(_total(suitors, suitors[reading] * standing * slow))
    pooled = pd.DataFrame(features).fillna(0)
    quiet_days = newest_age.reindex(pooled.index, fill_value=_LONG_QUIET_DAYS).clip(upper=_LONG_QUIET_DAYS)
    return pooled.assign(**{"days without a report": np.log1p(quiet_days)})


def _story_features(candidates: pd.DataFrame, stories: pd.DataFrame) -> pd.DataFrame:
    status = stories["status"].reindex(candidates.index, fill_value="none")
    sureness = stories["sureness"].reindex(candidates.index, fill_value=0)
    features = {
        f"the story is at: {it}": (status == it) * sureness for it in ("talks", "agreed", "done", "off", "later")
    }
    features["no report is of this move"] = status == "none"
    features["the subject was there before"] = candidates["was_there"]
    return pd.DataFrame(features)


def _rivalry_features(own: pd.DataFrame, promise: pd.Series, case: pd.Series) -> pd.DataFrame:
    best, deal = own["promise of the best recent report"], own["surest report of a deal"]
    return pd.DataFrame(
        {
            "share of the promise among suitors": promise / (promise.groupby(case).transform("sum") + 0.05),
            "behind another suitor's best report": best.groupby(case).transform("max") - best,
            "another suitor is nearer a deal": deal.groupby(case).transform("max") - deal,
            "number of suitors": np.log1p((1 - own["no report is of this move"]).groupby(case).transform("sum")),
        }
    )


def _case_features(cases: pd.DataFrame, claims: pd.DataFrame, signals: str) -> pd.DataFrame:
    # An article counts once, however many objects it names.
    share = 1 / claims.groupby(["case", "article_id"])["day"].transform("size")

    def total(values: pd.Series | float) -> pd.Series:
        return (values * share).groupby(claims["case"]).sum()

    articles, recent = total(1.0), total(claims["slow"])
    days_since_move = (cases["as_of"] - cases["since"]).astype(float)
    features = {
        "articles on the subject": np.log1p(articles),
        "recent articles on the subject": np.log1p(recent),
        "share of articles that tell of a move": total(1 - claims["none"]) / (articles + 1),
        "share of articles from before its last move": total(claims["is_stale"]) / articles,
        "days left": np.log1p(cases["window_close"] - cases["as_of"]) * (signals == "timing"),
        "the subject has just moved": (days_since_move < _JUST_MOVED_DAYS) & ~cases["came_back"],
        "the subject has just come back": (days_since_move < _JUST_MOVED_DAYS) & cases["came_back"],
        "the subject has long been settled": days_since_move > _SETTLED_DAYS,
        "the subject is unattached": cases["is_between"],
        "the subject's recent moves": np.log1p(cases["recent_moves"]),
    }
    for cue in claims.columns[claims.columns.str.startswith(CUE)]:
        features[cue] = total(claims[cue] * claims["slow"]) / (recent + 0.5)
    return pd.DataFrame(features)
