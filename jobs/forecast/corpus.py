"""The claims and facts of one preset, and how they looked on any day."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from ...conf.presets import Preset, Snapshot
from ...conf.settings import Settings
from ...udfs.forecast import CASE as CASE
from ..runtime.days import day_literal
from ..runtime.frames import literal_frame
from .claims import Cohort
from .knowledge import Knowledge


def of_preset(rows: DataFrame, preset: Preset) -> DataFrame:
    return rows.where(F.col("preset") == preset.name)


def object_on(day: Column | str) -> Column:
    """The subject's object on a day, from the column `history`."""
    until = F.col(day) if isinstance(day, str) else day
    return F.try_element_at(F.filter("history", lambda fact: fact["valid_from"] <= until), F.lit(-1))["object"]


def outcome_since() -> Column:
    """The day from which the subject had the object that it has at the close."""
    closed = F.filter("history", lambda fact: fact["valid_from"] <= F.col("window_close"))
    last_other = F.array_max(F.transform(closed, lambda f: F.when(f["object"] != F.col("outcome"), f["valid_from"])))
    since = F.filter(closed, lambda fact: last_other.isNull() | (fact["valid_from"] > last_other))
    return F.try_element_at(since, F.lit(1))["valid_from"]


def is_visible(opens: Column, as_of: Column) -> Column:
    """Whether a claim is of the window, and was so linked on the as-of date."""
    still_holds = F.col("known_until").isNull() | (as_of < F.col("known_until"))
    return (F.col("published_at") > opens) & (F.col("known_from") <= as_of) & still_holds


def histories_of(rows: DataFrame, facts: DataFrame) -> DataFrame:
    """`subject` and `history`, for the subjects of these rows."""
    history = F.sort_array(F.collect_list(F.struct("valid_from", "object"))).alias("history")
    return facts.join(rows, "subject", "left_semi").groupBy("subject").agg(history)


def _without_namesakes(rows: DataFrame, dormant_years: int) -> DataFrame:
    """With no fact for years, and its object never named beside it, the name is a namesake's or a later career's."""
    last_fact = F.try_element_at("history", F.lit(-1))["valid_from"]
    is_recent = F.coalesce(F.add_months(last_fact, 12 * dormant_years) >= F.col("as_of"), F.lit(True))
    is_vouched_for = F.max(F.col("object").eqNullSafe(F.col("current_object"))).over(Window.partitionBy(*CASE))
    return rows.withColumn("is_same", is_recent | is_vouched_for).where("is_same").drop("is_same")


@dataclass(frozen=True, eq=False)
class Corpus:
    """Whatever their dates: `seen` and `open_cases` give a day's view. Days are in order."""

    settings: Settings
    preset: Preset
    articles: DataFrame
    article_days: Sequence[date]
    knowledge: Knowledge
    fact_days: Sequence[date]
    claims: DataFrame
    census: Sequence[Cohort]
    histories: DataFrame
    outlet_names: Mapping[str, str]
    # The first day that is being forecast.
    as_of: date = date.max

    @property
    def open_articles(self) -> DataFrame:
        """None that is too old for the forecasts being made."""
        return self.articles.where(F.col("published_at") > day_literal(self.preset.snapshot(self.as_of).opens))

    def digest(self, until: date) -> tuple[list[Cohort], str]:
        """Stands for the claims of the windows that closed by a day, and the facts of that time."""
        return [cohort for cohort in self.census if cohort.window_close <= until], self.knowledge.digest(until)

    def lacks_facts(self, as_of: date) -> bool:
        return self.preset.needs_fact and not (self.fact_days and self.fact_days[0] <= as_of)

    def on(self, as_of: date) -> "Corpus":
        """For forecasts from that day. Before the first fact no subject has an object, and each is still forecast."""
        preset = replace(self.preset, needs_fact=False) if self.lacks_facts(as_of) else self.preset
        return replace(self, preset=preset, as_of=as_of)

    def facts_through(self, as_of: date = date.max) -> date:
        """The last day that the facts cover, judged by those known on the as-of date."""
        stated = self.settings.forecast.facts_through
        return min(stated, as_of) if stated else max((day for day in self.fact_days if day <= as_of), default=date.min)

    def closed_windows(self, as_of: date = date.max) -> list[Snapshot]:
        """The windows with articles whose outcomes were known on the as-of date."""
        through = self.facts_through(as_of)
        return [window for window in self._past_windows(as_of) if window.window_close <= through]

    def window_notes(self, as_of: date = date.max) -> list[str]:
        """On the past windows that the facts do not reach."""
        through, ever = self.facts_through(as_of), self.facts_through()
        return [
            f"No fact is dated between {close} and the as-of date: not learned from."
            if close <= ever
            else f"The facts end before the window that closed on {close}: not learned from or scored."
            for close in (window.window_close for window in self._past_windows(as_of))
            if close > through
        ]

    def _past_windows(self, as_of: date) -> list[Snapshot]:
        last = max(self.article_days[-1], self.facts_through()) if as_of == date.max else as_of
        return [
            window
            for window in self.preset.history(self.article_days[0], last)
            if any(window.opens < day <= window.as_of for day in self.article_days)
        ]

    def seen(self, snapshots: Sequence[Snapshot]) -> DataFrame:
        """Each snapshot's claims, with its `as_of` and `window_close` and the subject's `history`."""
        rows = [snapshot._asdict() for snapshot in snapshots]
        views = literal_frame(self.claims.sparkSession, rows, "opens date, as_of date, window_close date")
        visible = is_visible(F.col("opens"), F.col("as_of"))
        claims = self.claims.drop(
            "window_close", "preset", "fingerprint", "run_id", "reader", "subject_words", "object_words"
        )
        if snapshots:
            # The join alone would read every file.
            first, last = min(it.opens for it in snapshots), max(it.as_of for it in snapshots)
            claims = claims.where(F.col("published_at").between(day_literal(first), day_literal(last)))
        seen = claims.join(F.broadcast(views), visible).drop("opens", "known_from", "known_until")
        return seen.join(self.histories, "subject", "left")

    def open_cases(self, seen: DataFrame) -> DataFrame:
        """Of claims as `seen`: the subjects to forecast, with `current_object` and no fact after the as-of date."""
        known = F.filter("history", lambda fact: fact["valid_from"] <= F.col("as_of"))
        rows = seen.withColumn("history", known).withColumn("current_object", object_on("as_of"))
        rows = rows.where(self.is_forecastable(F.col("current_object")))
        return _without_namesakes(rows, self.preset.dormant_years) if self.preset.dormant_years else rows

    def is_forecastable(self, current: Column) -> Column:
        return F.coalesce(~current.isin(*self.preset.final_objects, ""), F.lit(not self.preset.needs_fact))

    def with_outcome(self, rows: DataFrame) -> DataFrame:
        """Add the subject's object at the close. For training on closed windows, and for scoring."""
        joined = rows.drop("history").join(self.histories, "subject", "left")
        return joined.withColumn("outcome", object_on("window_close"))
