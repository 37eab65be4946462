"""What each job prints when it ends."""

from collections import defaultdict
from collections.abc import Callable

from pyspark.sql import functions as F

from ..run import Run
from .printing import print_rows, print_table


def print_run(run: Run) -> None:
    counts = dict(run.counts)
    if "read" in counts:
        read, kept, rejected = (counts.pop(name) for name in ("read", "kept", "rejected"))
        skipped = f" + {counts.pop('skipped'):,} skipped" if "skipped" in counts else ""
        print(f"{run.job}: {read:,} read = {kept:,} kept{skipped} + {rejected:,} rejected")
    else:
        print(f"{run.job}:")
    if counts:
        print("  " + ", ".join(f"{count:,} {name}" for name, count in counts.items()))
    if run.job in _RESULTS:
        _RESULTS[run.job](run)
    for note in run.notes:
        print(note)
    written = [name for name in run.versions_written if name != "runs"]
    print(f"Wrote {', '.join(written)} in {run.lake.path}\n" if written else "No table changed.\n")


def _forecasts(run: Run) -> None:
    moves = run["forecasts"].where(~F.col("predicted_object").eqNullSafe(F.col("current_object")))
    likeliest = moves.orderBy(F.desc("as_of"), F.desc("score"), "subject")
    print_rows(likeliest.select("as_of", "subject", "current_object", "predicted_object", "score", "articles"))


def _metrics(*wanted: str) -> Callable[[Run], None]:
    def show(run: Run) -> None:
        figures: dict[str, dict[str, float]] = defaultdict(dict)
        for model, name, value in run["metrics"].select("model", "name", "value").collect():
            figures[model][name] = value
        names = [name for name in wanted if any(name in named for named in figures.values())]
        print_table(["model", *names], [[model, *map(figures[model].get, names)] for model in sorted(figures)])

    return show


_RESULTS: dict[str, Callable[[Run], None]] = {
    "forecast run": _forecasts,
    "forecast evaluate": _metrics(
        "accuracy", "accuracy sd", "TP", "TN", "FP", "FN", "FAP", "average precision", "Brier skill", "calibration error"
    ),
}
