"""What each job prints when it ends."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING

from ...conf.errors import as_shown
from .printing import print_rows, print_table, printable

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, Row

    from ..forecast.desk import Changes, Explanation
    from ..lake import Run
    from ..recurrence.calendar import Agenda
    from ..upkeep.status import Status

_NEWEST_OCCURRENCES = 20
# Up to this many queries are shown one by one.
_IN_FULL = 5
_STORIES, _NEWEST_REPORTS, _CHANGES = 5, 10, 50


def print_run(run: Run, details: Callable[[Run], None] | None = None) -> None:
    print_outline(run, details)
    written = [name for name in run.versions_written if name != "runs"]
    print(f"Wrote {', '.join(written)} in {run.lake.path}\n" if written else "No table changed.\n")


def print_outline(run: Run, details: Callable[[Run], None] | None = None) -> None:
    """The counts, the job's own `details`, and the notes."""
    counts = dict(run.counts)
    if "read" in counts:
        read, kept, rejected = (counts.pop(name) for name in ("read", "kept", "rejected"))
        skipped = f" + {counts.pop('skipped'):,} skipped" if "skipped" in counts else ""
        print(f"{run.job}: {read:,} read = {kept:,} kept{skipped} + {rejected:,} rejected")
    else:
        print(f"{run.job}:")
    if counts:
        print("  " + ", ".join(f"{count:,} {name}" for name, count in counts.items()))
    if details:
        details(run)
    for note in run.notes:
        print(as_shown(note))


def print_status(status: Status) -> None:
    rows = [(it.table, it.version, f"{it.rows:,}", it.dated_by, it.first, it.last) for it in status.tables]
    print_table(["table", "version", "rows", "dated_by", "first", "last"], rows)
    print()
    print_rows(status.runs)


def print_answer(result: DataFrame, form: str = "table") -> None:
    from .answers import print_query

    print_query(result, form)


def forecasts(run: Run) -> None:
    moves = run["forecasts"].where("NOT predicted_object <=> current_object")
    likeliest = moves.orderBy(moves["as_of"].desc(), moves["score"].desc(), "subject")
    print_rows(likeliest.select("as_of", "subject", "current_object", "predicted_object", "score", "articles"))
    if "stories" in run.versions_written:
        stories = run["stories"]
        newest = stories.join(stories.selectExpr("max(as_of) AS as_of"), "as_of").where("facts_lack")
        lacking = newest.orderBy(newest["score"].desc(), "subject").select("subject", "object", "status_date", "score")
        if found := lacking.take(10):
            print("\nThe news calls these done, and the facts lack them (all are in stories WHERE facts_lack):")
            print_table(lacking.columns, found)


def print_explanation(explanation: Explanation) -> None:
    options, timeline = explanation.options.collect(), explanation.timeline
    print(f"{printable(explanation.subject)} as of {explanation.as_of}")
    print_table(
        ["option", "score", "status", "since"],
        [(_option(it), f"{it.score:.2f}", it.status, it.status_date) for it in options],
    )
    for story in [option for option in options if option.status][:_STORIES]:
        reports = timeline.where(timeline["object"] == story.object).drop("object")
        newest = reports.orderBy("published_at", "article_id", ascending=False).take(_NEWEST_REPORTS)
        print(f"\n{printable(story.object)}: {story.score:.2f}. Reasons: {printable('; '.join(story.reasons))}.")
        if len(newest) == _NEWEST_REPORTS:
            print(f"The newest {len(newest)} of {reports.count():,} reports:")
        print_table(reports.columns, newest[::-1])


def _option(option: Row) -> str:
    if option.stays:
        return f"stays at {option.object}" if option.object else "stays"
    return option.object or "somewhere unnamed"


def print_changes(changes: Changes) -> None:
    count = changes.stories.count()
    since = f"since {changes.since}" if changes.since else "since the window opened"
    stories = "1 story has" if count == 1 else f"{count:,} stories have"
    print(f"As of {changes.as_of}, {stories} moved {since}" + f". The first {_CHANGES}:" * (count > _CHANGES))
    print_rows(changes.stories, _CHANGES)


def recurrences(run: Run) -> None:
    answers = run["recurrences"].orderBy("query", "as_of")
    if run.counts["queries"] > _IN_FULL:
        print_rows(
            answers.select("query", "as_of", "next_date", "next_earliest", "next_latest", "chance", "reason"), 20
        )
        return
    occurrences = run["occurrences"].collect()
    rhythms = run["rhythms"].collect() if "rhythms" in run.versions_written else []
    for answer in answers.collect():
        _print_recurrence(answer, _belonging_to(answer, occurrences), _belonging_to(answer, rhythms))


def _belonging_to(answer: Row, rows: list[Row]) -> list[Row]:
    return [row for row in rows if (row.query, row.as_of) == (answer.query, answer.as_of)]


def _print_recurrence(answer: Row, occurrences: list[Row], rhythms: list[Row]) -> None:
    print(f"\n{printable(answer.query)} as of {answer.as_of}: {answer.articles:,} articles")
    if past := sorted((it.start_date, it.peak_date, it.end_date, it.headline) for it in occurrences):
        print_table(["start", "peak", "end", "headline"], past[-_NEWEST_OCCURRENCES:])
    for rhythm in rhythms if len(rhythms) > 1 or answer.refined_query else ():
        advice = f"; try the query: {printable(rhythm.refined_query)}" if rhythm.refined_query else ""
        print(f"A rhythm of {rhythm.period_days:.0f} days is next due on {rhythm.next_date}{advice}")
    for mention in answer.mentions or ():
        print(f"{mention.start_date} is named in: {printable(mention.sentence)}")
    for expected in answer.expected or ():
        print(f"Expected, on {expected.published_at}: {printable(expected.sentence)}")
    when = f"{answer.next_date} ({answer.next_earliest} to {answer.next_latest})" if answer.next_date else "unknown"
    if answer.next_start != answer.next_end:
        when += f", lasting from {answer.next_start} to {answer.next_end}"
    sure = f", confidence {answer.confidence:.2f}" if answer.periodic else ""
    chance = f", chance {answer.chance:.2f}" if answer.chance is not None else ""
    print(f"Next: {when}{sure}{chance}: {printable(answer.reason)}")


def calendar(run: Run) -> None:
    due = run["calendar"].orderBy("next_date", "name")
    print_rows(due.select("next_date", "name", "basis", "chance", "occurrences"), 20)


def print_agenda(agenda: Agenda) -> None:
    events = agenda.events.collect()
    place = f"Wrote {printable(agenda.path)}: " if agenda.path else ""
    print(f"{place}{len(events):,} events from {agenda.first} to {agenda.last}, as of {agenda.as_of}")
    for month, rows in groupby(() if agenda.path else events, lambda row: f"{row.next_start:%B %Y}"):
        print(f"\n{month}")
        shown = [
            (it.next_start, it.next_date, it.next_end, it.name, it.basis, f"{it.chance:.2f}", it.headline)
            for it in rows
        ]
        print_table(["start", "peak", "end", "event", "basis", "chance", "headline"], shown)


def mentions(run: Run) -> None:
    found = run.lake.read("future_mentions")
    newest = found.orderBy(found["published_at"].desc(), "article_id", "start_date")
    print_rows(newest.select("published_at", "start_date", "expression", "sentence"), 5)


def surprises(run: Run) -> None:
    found = run["surprises"]
    for kind in ("benefit", "pitfall"):
        best = found.where(found["kind"] == kind).orderBy(found["score"].desc(), "sentence")
        print_rows(best.select("kind", "entity", "effect", "score", "sentence"), 5)


def forecast_metrics(run: Run) -> None:
    verdicts = ("TP", "TN", "FP", "FN", "FAP")
    _metrics(run, "accuracy", "accuracy sd", *verdicts, "average precision", "Brier skill", "calibration error")


def recurrence_metrics(run: Run) -> None:
    _metrics(
        run, "hits", "within 3 days", "irregular declined", "interval touches", "median width", "sure", "sure misses"
    )


def review_metrics(run: Run) -> None:
    _metrics(run, "findings", "C1", "C2", "C3", "C4", "C1 at 10", "C1 at 25", "C4 random", "kappa")


def _metrics(run: Run, *wanted: str) -> None:
    figures: dict[str, dict[str, float]] = defaultdict(dict)
    for model, name, value in run["metrics"].select("model", "name", "value").collect():
        figures[model][name] = value
    names = [name for name in wanted if any(name in named for named in figures.values())]
    print_table(["model", *names], [[model, *map(figures[model].get, names)] for model in sorted(figures)])
