"""A preset: what `forecast` needs to know about one domain."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from .errors import SakiyomiError, unknown
from .loading import changed, read_toml
from .settings import setting

_SHIPPED = Path(__file__).parent / "domains"
_LONG_AGO = date(1600, 1, 1)


class Snapshot(NamedTuple):
    """A forecast's view: the articles dated after `opens` and up to `as_of`, judged on `window_close`."""

    opens: date
    as_of: date
    window_close: date


@dataclass(frozen=True)
class Preset:
    name: str = setting("", "The `preset` column of the results; by default the file's name.")
    predicate: str = setting("", "The facts to forecast.")
    subject_type: str = setting("", "The `entities` type of subjects.")
    object_type: str = setting("", "The `entities` type of objects.")
    closes: tuple[str, ...] = setting((), "Closing days: MM-DD for every year, or YYYY-MM-DD for one.")
    horizon_days: int = setting(0, "In place of `closes`: forecast this many days past the as-of date.", 0, 36500)
    needs_fact: bool = setting(True, "Forecast only subjects that have a fact by the as-of date.")
    surnames: bool = setting(False, "Subjects are people, whom articles also call by surname.")
    object_surnames: bool = setting(False, "The same for objects.")
    place_names: bool = setting(True, "A place can stand for a name, as a city does for its team.")
    affixes: tuple[str, ...] = setting((), "Words that a name may have or lack, such as FC or Inc.")
    same_words: tuple[str, ...] = setting((), "Groups of words, each as a|b, that stand for each other in a name.")
    dormant_years: int = setting(
        0,
        "Forecast a subject with no fact for this long only if an article also names its object; 0 always does.",
        0,
        1000,
    )
    not_names: tuple[str, ...] = setting((), "Objects that are states, not names, and are never linked.")
    final_objects: tuple[str, ...] = setting((), "Objects after which a subject is not forecast.")
    proper_words: tuple[str, ...] = setting((), "Common words that are names in this domain, whatever their case.")
    abbreviations: tuple[str, ...] = setting((), "Words whose dot ends no name or sentence, as in Man. City.")
    announced: tuple[str, ...] = setting((), "Groups of phrases, each as a|b|c, that announce a move, for `evaluate`.")
    cues: tuple[str, ...] = setting(
        (), "Groups of phrases about the subject, such as of staying, that the chooser weighs."
    )

    def closing_days(self, first: date, last: date) -> list[date]:
        """The closes from `first` to `last`. A rolling horizon cuts history into fixed windows to learn from."""
        if self.horizon_days:
            start = first.toordinal() + -first.toordinal() % self.horizon_days
            return [date.fromordinal(day) for day in range(start, last.toordinal() + 1, self.horizon_days)]
        years = range(first.year, last.year + 1)
        texts = {close if len(close) > 5 else f"{year:04}-{close}" for close in self.closes for year in years}
        return sorted(day for day in map(date.fromisoformat, texts) if first <= day <= last)

    def closes_for(self, first: date, last: date) -> list[date]:
        """The closes of the windows that hold these days, and perhaps some later ones."""
        years = [int(close[:4]) for close in self.closes if len(close) > 5]
        return self.closing_days(first, date(max([last.year + 1, *years]), 12, 31))

    def snapshot(self, as_of: date) -> Snapshot:
        if self.horizon_days:
            return Snapshot(as_of - timedelta(self.horizon_days), as_of, as_of + timedelta(self.horizon_days))
        closes = self.closes_for(_LONG_AGO, as_of)
        if not closes or closes[-1] < as_of:
            raise SakiyomiError(f"the preset {self.name} has no window that closes on or after {as_of}. Add one.")
        opens = max((day for day in closes if day < as_of), default=_LONG_AGO)
        return Snapshot(opens, as_of, min(day for day in closes if day >= as_of))

    def history(self, first: date, last: date) -> list[Snapshot]:
        """Each window that closed between the two days, with all its articles."""
        whole = map(self.snapshot, self.closing_days(first, last))
        return [snapshot for snapshot in whole if snapshot.window_close <= last]

    def ahead_of(self, window: Snapshot, leads: tuple[int, ...]) -> list[Snapshot]:
        """The window as seen some days before its close. A rolling horizon is its own lead."""
        if self.horizon_days:
            return [window]
        days = sorted({window.window_close - timedelta(lead) for lead in leads})
        return [window._replace(as_of=day) for day in days if day > window.opens]


def load_preset(name: str) -> Preset:
    shipped = {path.stem: path for path in _SHIPPED.glob("*.toml")}
    if name not in shipped and not name.endswith(".toml"):
        raise unknown("preset", name, shipped)
    path = shipped.get(name, Path(name))
    preset = changed(Preset(name=path.stem), read_toml(path))
    for key in ("predicate", "subject_type", "object_type"):
        if not getattr(preset, key):
            raise SakiyomiError(f"the preset {path} has no {key}.")
    if bool(preset.closes) == bool(preset.horizon_days):
        raise SakiyomiError(f"the preset {path} needs either closes or horizon_days.")
    try:
        preset.closing_days(date(2001, 1, 1), date(2001, 12, 31))
    except ValueError:
        raise SakiyomiError(f"closes in {path} must be MM-DD (not 02-29) or YYYY-MM-DD: {preset.closes}.") from None
    return preset
