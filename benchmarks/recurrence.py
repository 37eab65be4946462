"""Many queries against few, and against DuckDB; and `mentions` against dateparser.

python benchmarks/recurrence.py HEADLINES.parquet FULLTEXT.parquet
"""

import sys
import tempfile

import polars as pl
from timing import peer, sakiyomi

# dateparser is too slow for the whole file.
EVERY = 10


def repeated(headlines):
    """Each copy ends in its own number, or it would be dropped as a duplicate."""
    rows = pl.scan_parquet(headlines).select("published_at", "title")
    return pl.concat(rows.with_columns(pl.col("title") + f" ({copy})") for copy in range(10))


def main():
    headlines, fulltext = sys.argv[1:]
    words = pl.read_parquet(headlines)["title"].str.to_lowercase().str.extract_all("[a-z]{4,}").explode().value_counts()
    # Words about as frequent as the events that people ask about.
    usable = words.filter(pl.col("count").is_between(100, 5000)).sort("title")
    queries = usable.sample(1000, seed=0, shuffle=True).select(query="title")
    with tempfile.TemporaryDirectory() as scratch:
        sakiyomi("ingest the headlines", f"{scratch}/lake", "ingest", "articles", headlines)
        for count in (10, 1000):
            queries.head(count).write_csv(f"{scratch}/{count}.csv")
            sakiyomi(f"{count} queries", f"{scratch}/lake", "recurrence", "run", "--queries", f"{scratch}/{count}.csv")
        peer("DuckDB, 1000 scans", "duckdb_scans", headlines, f"{scratch}/1000.csv")
        tenfold = f"{scratch}/tenfold.parquet"
        repeated(headlines).sink_parquet(tenfold)
        sakiyomi("ingest ten times the headlines", f"{scratch}/large", "ingest", "articles", tenfold)
        asked = ("recurrence", "run", "--queries", f"{scratch}/1000.csv")
        ours = sakiyomi("1000 queries on them", f"{scratch}/large", *asked)
        print(f"{peer('DuckDB, 1000 scans of them', 'duckdb_scans', tenfold, asked[-1]) / ours:.1f}x DuckDB")
        sakiyomi("ingest the full texts", f"{scratch}/texts", "ingest", "articles", fulltext)
        ours = sakiyomi("mentions", f"{scratch}/texts", "recurrence", "mentions")
        theirs = peer(f"dateparser, every {EVERY}th article, one core", "dateparser_search", fulltext, EVERY)
        print(f"mentions is {theirs * EVERY / ours:.0f}x dateparser's projected time")


if __name__ == "__main__":
    main()
