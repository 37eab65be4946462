"""Reports of a deal that the other claims of their case show to be of the past, or misread."""

import numpy as np
import pandas as pd

# A real deal takes at least this share of its subject's articles in the days around a report of it.
_LEAST_SHARE, _DAYS_AROUND = 0.1, (-1, 0, 1, 2)


def retells_an_old_move(claims: pd.DataFrame) -> pd.Series:
    """A `done` to an object of the subject's past, with no talks to show that it is a return."""
    has_talks = claims["status"].isin(["talks", "agreed"]).groupby([claims["case"], claims["object"]]).transform("any")
    is_of_the_past = claims["was_there"] & ~claims["came_back"] & (claims["object"] != claims["current_object"])
    return (claims["status"] == "done") & is_of_the_past & has_talks.ne(True)


def goes_unechoed(claims: pd.DataFrame) -> pd.Series:
    """Among the many claims on a star, the reader takes a few for deals."""
    is_deal = claims["status"].isin(["agreed", "done"]) & claims["object"].notna()
    deals = claims[is_deal]

    def near_each_deal(rows: pd.DataFrame, same: list[str]) -> np.ndarray:
        daily = rows.groupby([*same, "day"]).size()
        days = (pd.MultiIndex.from_frame(deals[same].assign(day=deals["day"] + step)) for step in _DAYS_AROUND)
        return np.sum([daily.reindex(day, fill_value=0).to_numpy() for day in days], axis=0)

    echoes = near_each_deal(deals, ["case", "object"])
    articles = near_each_deal(claims.drop_duplicates(["case", "article_id"]), ["case"])
    return pd.Series(echoes < _LEAST_SHARE * articles, deals.index).reindex(claims.index, fill_value=False)
