"""What a preset's stored claims were linked with, and which articles a change of names or facts could affect."""

import io
from dataclasses import dataclass, fields
from datetime import date
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from ...conf.presets import Preset
from ..arrays import pack, unpack
from ..text.phrases import QUALIFIER, Phrases
from ..text.tokens import Tokens
from ..text.words import phrase_words
from .gazetteer import Gazetteer
from .names import ALWAYS, Lists
from .ordinary import Ordinary


@dataclass(frozen=True)
class Ledger:
    """`meanings` and `facts` have the day from which each row matters to an article, as `since`.

    `settings` and `names` are hashes. `census` tells the claims that this describes from any others.
    """

    settings: str
    names: str
    census: str
    articles: int
    newest_arrival: int
    meanings: pl.DataFrame
    facts: pl.DataFrame

    def packed(self) -> bytes:
        def stored(value: Any) -> Any:
            if not isinstance(value, pl.DataFrame):
                return value
            value.write_parquet(file := io.BytesIO())
            return np.frombuffer(file.getvalue(), np.uint8)

        return pack({name: stored(value) for name, value in vars(self).items()})

    @classmethod
    def unpacked(cls, packed: bytes, settings: str) -> "Ledger | None":
        """None if it is of other settings or code."""
        values = unpack(packed)
        if values["settings"] != settings:
            return None
        frames = {it.name: pl.read_parquet(values[it.name].tobytes()) for it in fields(cls) if it.type is pl.DataFrame}
        return cls(**{**values, **frames})


def meanings_of(gazetteer: Gazetteer, ordinary: Ordinary, facts: pl.DataFrame) -> pl.DataFrame:
    """Each `phrase` with all that linking knows of it. `facts` has `subject` and `since`."""
    phrases, spelt = pl.Series(gazetteer.phrase_texts), pl.Series(gazetteer.spelt)

    def listed(lists: Lists, kind: str) -> pl.DataFrame:
        numbers, meanings = np.repeat(np.arange(len(phrases)), np.diff(lists.edges)), lists.values
        is_marked = numbers >= len(gazetteer.plain_phrases)
        details = {name: meanings[name] for name in ("is_subject", "links", "is_surname")}
        named = {"phrase": phrases.gather(numbers), "name": spelt.gather(meanings["name"]), "is_marked": is_marked}
        since = _window_starts(meanings["known_from"], gazetteer.preset)
        return pl.DataFrame({**named, **details, "known_from": meanings["known_from"], "since": since, "kind": kind})

    # An article's own `subject` counts from that subject's first fact, whatever the aliases say.
    firsts = facts.group_by(name="subject").agg(known_from=pl.min("since"))
    firsts = firsts.with_columns(
        phrase=pl.Series(map(" ".join, phrase_words(QUALIFIER.sub("", it) for it in firsts["name"])), dtype=pl.String),
        since=_window_starts(firsts["known_from"].to_numpy(), gazetteer.preset),
    )
    numbers, stages = np.nonzero(np.diff(ordinary.doubts, axis=1, prepend=0))
    verdicts = {
        "phrase": phrases.gather(numbers),
        "since": np.append(ALWAYS, ordinary.last_days)[stages],
        "doubts": ordinary.doubts[numbers, stages],
        "is_marked": numbers >= len(gazetteer.plain_phrases),
    }
    parts = [listed(gazetteer.names.meanings, "name"), listed(gazetteer.names.bearers, "surname")]
    return pl.concat([*parts, firsts, pl.DataFrame(verdicts)], how="diagonal_relaxed")


def _window_starts(days: np.ndarray, preset: Preset) -> np.ndarray:
    """The day of the oldest article that a forecast as of each of these days, or later, can see."""
    if preset.horizon_days:
        return days.astype(np.int64) - preset.horizon_days
    closes = pa.array(preset.closing_days(date(1600, 1, 1), date(2200, 1, 1)), pa.date32()).cast(pa.int32()).to_numpy()
    return np.append(ALWAYS, closes + 1)[np.searchsorted(closes, days)]


class Affected:
    """Finds the articles that hold a phrase whose meaning differs between two ledgers."""

    def __init__(self, before: Ledger, now: Ledger, gazetteer: Gazetteer) -> None:
        facts = _differences(before.facts, now.facts)
        names = pl.concat(facts.select(name=side, since="since") for side in ("subject", "object"))
        of_facts = now.meanings.select("phrase", "name").join(names, "name")
        changes = (rows.select("phrase", "since") for rows in (_differences(before.meanings, now.meanings), of_facts))
        changed = pl.concat(changes, how="vertical_relaxed").filter(pl.col("phrase") != "").group_by("phrase").min()
        self._phrases = Phrases([tuple(phrase.split(" ")) for phrase in changed["phrase"]], [True] * len(changed))
        self._since, self._abbreviations = changed["since"].to_numpy(), gazetteer.abbreviations
        self.first_day = int(self._since.min()) if len(changed) else None

    def among(self, articles: pa.RecordBatch) -> np.ndarray:
        """A mask, from `published_at`, `subject`, `title` and `text`."""
        is_affected = np.zeros(len(articles), bool)
        days = articles["published_at"].cast(pa.int32()).to_numpy()
        for column in ("subject", "title", "text"):
            tokens = Tokens.split(articles[column].fill_null(""), self._abbreviations)
            found = self._phrases.find(tokens)
            rows = tokens.rows_of(found["start"])
            is_affected[rows[days[rows] >= self._since[found["phrase"]]]] = True
        return is_affected


def _differences(one: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    both = pl.concat([one.unique(), other.unique()])
    return both.filter(both.is_unique())
