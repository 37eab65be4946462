"""Every command on one input, beside a bare Spark session that reads and writes as many tables.

    python benchmarks/commands.py tiny
    python benchmarks/commands.py real DATA [--times 10]

DATA holds transfers/*.csv.gz and wikipedia/wikitext-multistream.xml.bz2. The function's time is
the one in `runs`: the Python call in a session that has just started.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import polars as pl
from timing import sakiyomi, timed

from sakiyomi import Settings
from sakiyomi.jobs.demo.encyclopedia import made_up_dump
from sakiyomi.jobs.demo.festivals import made_up_headlines
from sakiyomi.jobs.demo.transfers import made_up_transfers
from sakiyomi.jobs.runtime.jars import jar_files

HERE = Path(__file__).parent


def tiny_inputs(folder):
    world = made_up_transfers()
    articles = pl.DataFrame([*world.articles, *made_up_headlines()], infer_schema_length=None)
    for name, rows in {"articles": articles, "facts": world.facts, "entities": world.entities}.items():
        pl.DataFrame(rows).write_csv(folder / f"{name}.csv")
    (folder / "wiki.xml").write_text(made_up_dump())
    return folder / "wiki.xml"


def real_inputs(folder, data, times):
    """The news is repeated with new ids, and the dump is built as for wikipedia.py. Facts and names are as given."""
    news = pl.read_csv(data / "transfers/articles.csv.gz", infer_schema=False)
    pl.concat(news.with_columns(pl.col("article_id") + f"-{n}") for n in range(times)).write_csv(
        folder / "articles.csv"
    )
    for name in ("facts", "entities"):
        pl.read_csv(data / f"transfers/{name}.csv.gz", infer_schema=False).write_csv(folder / f"{name}.csv")
    dump = data / "wikipedia/wikitext-multistream.xml.bz2"
    if times > 1:
        subprocess.run([sys.executable, HERE / "build_dump.py", dump, folder / "wiki", str(0.148 * times)], check=True)
    return dump if times == 1 else folder / "wiki-multistream.xml.bz2"


def commands(folder, dump, last_close):
    """Each with the tables that it reads, where `runs` cannot say. The back-test scores one window."""
    for table in ("articles", "facts", "entities"):
        yield ["ingest", table, folder / f"{table}.csv"], None
    yield ["ingest", "wikipedia", dump], None
    yield ["tfidf", "articles"], None
    yield ["tfidf", "wikipedia"], None
    yield ["forecast", "run", "--as-of", "2022-08-20"], None
    yield ["forecast", "evaluate", "--model", "default", "--set", f"forecast.score_from={last_close}"], None
    yield ["recurrence", "run", "regatta", "election", "christmas"], None
    yield ["recurrence", "mentions"], None
    yield ["recurrence", "discover"], None
    yield ["recurrence", "calendar", folder / "events.ics"], 3
    (folder / "cases.csv").write_text("query,as_of,next_start\nchristmas,2019-06-01,2019-12-25\nregatta,2019-06-01,\n")
    yield ["recurrence", "evaluate", folder / "cases.csv"], None
    yield ["surprises", "run"], None
    yield ["surprises", "review", folder / "sheet.csv"], None
    items = [row["item"] for row in csv.DictReader((folder / "sheet.csv").read_text("utf-8-sig").splitlines())]
    pl.DataFrame({"item": items, "answer": "Yes"}).write_csv(folder / "answers.csv")
    yield ["surprises", "evaluate", folder / "answers.csv"], None
    yield ["sql", "SELECT outlet, count(*) FROM articles GROUP BY 1"], 1
    yield ["report", folder / "report.html"], 13
    yield ["status"], len(list(folder.glob("lake/*/_delta_log")))
    yield ["remove", "articles", "--where", "published_at = '2021-08-01' OR outlet = 'Mail'", "--yes"], None
    yield ["compact"], None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=["tiny", "real"])
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--times", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, jars = Path(scratch), jar_files(["delta"], Settings().spark)[0].parent
        lake = folder / "lake"

        @cache
        def bare(reads, writes, *imports):
            command = [sys.executable, HERE / "bare.py", jars, folder / "bare", reads, writes, *imports]
            return timed(f"  bare: reads {reads}, writes {writes} {' '.join(imports)}", *command)

        dump = tiny_inputs(folder) if args.size == "tiny" else real_inputs(folder, args.data, args.times)
        if args.size == "tiny":
            bare(0, 34)
            print(f"  {sakiyomi('demo', folder / 'demo', 'demo') / bare(0, 1):.1f}x")
        for command, reads in commands(folder, dump, "2022-09-01" if args.size == "tiny" else "2025-01-31"):
            name = " ".join(command[:2]) if command[0] not in ("sql", "report", "remove") else command[0]
            seconds, writes = sakiyomi(name, lake, *command), 0
            if reads is None:
                run = pl.read_delta(f"{lake}/runs").sort("started_at").row(-1, named=True)
                reads, writes = len(run["versions_read"]), len(run["versions_written"]) + 1
                print(f"  its function: {run['seconds']:.1f} s")
            if args.size == "tiny":
                print(f"  {seconds / bare(reads, writes, *['torch'] * (name == 'surprises run')):.2f}x", flush=True)


if __name__ == "__main__":
    main()
