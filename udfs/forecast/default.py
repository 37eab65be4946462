"""The default model: follow each story, weigh its outlets, and give each of a case's options a probability."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...schemas.arrow import arrow_shape
from ...schemas.forecast import FORECAST_CANDIDATES, STORIES
from . import CASE, READINGS
from .choice import UNTAUGHT, Chooser, chances_of, reasons_for, refined
from .cues import cues_in
from .outlets import outlet_keys
from .pooling import CUE, options_of
from .records import naming_records, outlet_records

# Days are numbers, from 1970.
OPTION_DAYS = ("as_of", "window_close", "status_date")
STORY_COLUMNS = ("status", "status_date", "article_id", "facts_lack", "reasons")
OPTION = pa.schema(
    [
        *pa.schema(dict.fromkeys(OPTION_DAYS, pa.int32())),
        *arrow_shape(FORECAST_CANDIDATES, "subject", "object", "stays", "score", "evidence"),
        *arrow_shape(STORIES, *(name for name in STORY_COLUMNS if name not in OPTION_DAYS)),
    ]
)
_FOLDS = 4
_SMALL_WINDOW = 200
# A window with so many subjects counts for half, and the shipped chooser for so many windows.
_TELLING_SUBJECTS, _WINDOWS_TAUGHT = 30, 3
# A `done` with a lower score has nearly always been misread.
_BELIEVED = 0.3


@dataclass(frozen=True)
class Recipe:
    """`start` is the chooser that history refines."""

    start: Chooser
    cues: Sequence[str]
    signals: str
    outlet_names: Mapping[str, str]


def _prepared(claims: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    """The claims in a fixed order, with a column for each reading and cue."""
    claims = claims.sort_values([*CASE, "article_id", "object"]).reset_index(drop=True)
    readings = pd.DataFrame(np.stack(claims["chances"].to_list()).astype(float), columns=list(READINGS))
    cues = cues_in(claims["context"], recipe.cues).add_prefix(CUE)
    claims["source"] = outlet_keys(claims["outlet"], recipe.outlet_names)
    return pd.concat([claims.drop(columns="chances"), readings, cues], axis=1)


def untrained(recipe: Recipe) -> dict[str, Any]:
    return {"chooser": recipe.start._asdict(), "outlets": {}}


def train(claims: pd.DataFrame, recipe: Recipe) -> dict[str, Any]:
    """From the claims seen on several days of closed windows, each with its case's `outcome`."""
    claims = _prepared(claims, recipe)
    claims["moved"] = claims["outcome"].fillna("") != claims["current_object"].fillna("")
    # A report is judged by the facts of its own day: the move may have come before the next training day.
    claims["is_other"] = claims["object"].notna() & (claims["object"] != claims["object_then"])
    claims["came_true"] = claims["is_other"] & (claims["object"] == claims["outcome"])
    # Windows differ in their sources and habits, so a large one must not drown the others.
    in_window = claims.groupby("window_close")["subject"].transform("nunique") + _SMALL_WINDOW
    claims["worth"] = 1 / in_window / (1 / in_window[~claims.duplicated(CASE)]).mean()
    reports = claims.drop_duplicates(["window_close", "subject", "object", "article_id"])
    # The chooser must learn from trust like that which it will meet: earned on other subjects.
    fold = claims["subject"].map({name: zlib.crc32(name.encode()) % _FOLDS for name in claims["subject"].unique()})
    claims["trust"] = 0.0
    for held_out in range(_FOLDS):
        trust = naming_records(reports[fold[reports.index] != held_out])["effect"]
        claims.loc[fold == held_out, "trust"] = claims["source"].map(trust).astype(float).fillna(0)
    records = outlet_records(reports, recipe.outlet_names)
    return {
        "chooser": refined(recipe.start, options_of(claims, recipe.signals), _say_of(claims, recipe.start))._asdict(),
        "outlets": records.astype(object).where(records.notna(), None).to_dict("index"),
    }


def _say_of(claims: pd.DataFrame, start: Chooser) -> float:
    """Of a lake's history against a taught chooser. However large one window is, the next may be unlike it."""
    subjects = claims.groupby("window_close")["subject"].nunique()
    windows = (subjects / (subjects + _TELLING_SUBJECTS)).sum()
    return 1.0 if start == UNTAUGHT else float(windows / (windows + _WINDOWS_TAUGHT))


def predict(claims: pd.DataFrame, model: dict[str, Any], recipe: Recipe, evidence: int) -> pd.DataFrame:
    """Every option of each case, with its probability, the articles that weighed most, and its story if it has one."""
    claims, chooser = _prepared(claims, recipe), Chooser(**model["chooser"])
    trust = {source: record["effect"] for source, record in model["outlets"].items()}
    options = options_of(claims.assign(trust=claims["source"].map(trust).astype(float).fillna(0)), recipe.signals)
    chances = chances_of(options, chooser)
    said = options.claims.eval("for_move = promise * slow").eval("for_staying = (1 - promise) * slow")

    def weightiest(weight: str, by: list[str]) -> pd.Series:
        ordered = said.round({weight: 6}).sort_values([weight, "day", "article_id"], ascending=False)
        kept = ordered.drop_duplicates([*by, "article_id"]).groupby(by).head(evidence)
        return kept.groupby(by)["article_id"].agg(list).rename("evidence")

    standing = options.stories
    is_believed = chances.named[standing.index] >= _BELIEVED
    stories = standing[["status", "article_id"]].assign(
        status_date=standing["day"].astype("Int32"),
        facts_lack=((standing["status"] == "done") & is_believed).astype("boolean"),
        reasons=pd.Series(reasons_for(options.named.loc[standing.index], chooser), standing.index, object),
    )
    pair = ["case", "object"]
    candidates = options.candidates[[*CASE, *pair]].join(weightiest("for_move", pair), pair).join(stories)
    cases = options.cases[CASE].join(weightiest("for_staying", ["case"]))
    rows = pd.concat(
        [
            candidates.assign(score=chances.named, stays=False),
            cases.assign(score=chances.unnamed, stays=False),
            cases.assign(score=chances.staying, stays=True, object=options.cases["current_object"]),
        ]
    )
    rows = rows[OPTION.names].round({"score": 9})
    return rows.assign(reasons=rows["reasons"].where(rows["reasons"].notna(), None))
