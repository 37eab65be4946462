"""DataFrames, many Parquet files, and feeds that are downloaded day after day."""

from datetime import date, timedelta

import pandas as pd
import polars as pl
import pytest
from pyspark.sql import functions as F

import sakiyomi
from sakiyomi import SakiyomiError


def spark_jobs(spark, work):
    count = spark.sparkContext._jsc.sc().dagScheduler().nextJobId
    before = count()
    work()
    return count() - before


def test_a_frame_gives_what_its_file_would(spark, lake, save, rows):
    text = "id,when,headline,section\n12,2021-05-05 04:30:00,Café opens,Food\n,2021-05-06 00:00:00,Secret second,\n"
    path = save(text + "13,,Undated,\n")
    sakiyomi.ingest_articles(lake, path, columns={"published_at": "when"})
    in_pandas = pd.read_csv(path, parse_dates=["when"], dtype={"section": "category"})
    in_pandas["when"] = in_pandas["when"].dt.tz_localize("UTC").dt.tz_convert("America/Chicago")
    in_spark = spark.read.csv(str(path), header=True).withColumn("id", F.col("id").cast("double"))
    in_spark = in_spark.withColumn("when", F.to_timestamp(F.concat("when", F.lit("Z"))))
    for frame in (in_pandas.set_index("when"), in_spark):
        counts = sakiyomi.ingest_articles(lake, frame, columns={"published_at": "when"}).counts
        assert (counts["read"], counts["unchanged"], counts["rejected"]) == (3, 2, 1)
    assert not in_spark.is_cached
    assert [it for it in rows(lake.read("runs"), "settings") if "Secret" in it[0]] == []


def test_a_frame_may_hold_lists_and_mixed_types(lake, rows):
    frame = pd.DataFrame({"name": ["Ashvale", 1860], "type": "club", "aliases": [["The Ash", "Vale"], None]})
    sakiyomi.ingest_entities(lake, frame)
    expected = [("1860", "1860"), ("Ashvale", "The Ash"), ("Ashvale", "Vale")]
    assert rows(lake.read("entities"), "name", "alias") == expected


def test_a_frame_that_cannot_be_read_is_explained(spark, lake):
    for frame, message in [
        (pd.DataFrame({"title": ["A"]}), "has no date column"),
        (spark.range(1).selectExpr("'A' AS title", "'B' AS title"), "two columns named title"),
        (spark.readStream.format("rate").load(), "is a stream"),
        (pl.DataFrame({"title": ["A"]}), "a polars DataFrame"),
    ]:
        with pytest.raises(SakiyomiError, match=message):
            sakiyomi.ingest_articles(lake, frame)
    with pytest.raises(SakiyomiError, match="reads XML dumps"):
        sakiyomi.ingest_wikipedia(lake, spark.range(1))
    assert not lake.exists()


def daily_files(folder, days):
    for number in range(days):
        day = date(2020, 1, 1) + timedelta(number)
        path = folder / (f"{day}T06:00.parquet" if number % 2 else f"{day}T06/part-0.parquet")
        path.parent.mkdir(parents=True, exist_ok=True)
        body = None if number == 1 else f"Body of {day}"
        pl.DataFrame(
            {"date": [day, day, None], "title": ["A", "B", "C"], "body": body, "summary": "In short"},
            schema_overrides={"body": pl.String},
        ).write_parquet(path)
    return folder


def test_daily_parquet_files_are_one_scan_and_each_is_read_as_it_would_be_alone(spark, tmp_path, rows):
    few, many = (sakiyomi.Lake(spark, tmp_path / f"lake of {days}") for days in (2, 30))
    jobs_for_few = spark_jobs(spark, lambda: sakiyomi.ingest_articles(few, daily_files(tmp_path / "few", 2)))
    jobs_for_many = spark_jobs(spark, lambda: sakiyomi.ingest_articles(many, daily_files(tmp_path / "many", 30)))
    assert jobs_for_many <= jobs_for_few + 2
    texts = dict(rows(many.read("articles"), "published_at", "text"))
    assert (len(texts), texts[date(2020, 1, 2)], texts[date(2020, 1, 3)]) == (30, "In short", "Body of 2020-01-03")
    assert len(set(rows(many.read("rejects").where("position = 3"), "source"))) == 30
    assert sakiyomi.ingest_articles(many, tmp_path / "many" / "2020-01-02T06:00.parquet").counts["unchanged"] == 2


def test_files_of_other_columns_keep_their_order_and_a_damaged_one_is_named(lake, tmp_path, rows):
    folder = tmp_path / "facts"
    folder.mkdir()
    for number, (header, club) in enumerate([("club", "First"), ("team", "Second"), ("club", "Third")]):
        pl.DataFrame({"player": "A", "date": "2020-01-01", header: club}).write_parquet(folder / f"{number}.parquet")
    sakiyomi.ingest_facts(lake, folder)
    assert rows(lake.read("facts"), "object") == [("Third",)]
    (folder / "3.parquet").write_text("Not Parquet at all.")
    with pytest.raises(SakiyomiError, match=r"3\.parquet is not readable as parquet"):
        sakiyomi.ingest_facts(lake, folder)


def test_tomorrows_feed_adds_what_is_new_and_corrects_what_was_edited(lake, save, rows):
    def feed(*titles):
        items = "".join(
            f"<item><title>{title}</title><link>https://bugle.example/{n}</link><guid>https://bugle.example/{n}</guid>"
            "<pubDate>Tue, 04 May 2021 10:00:00 GMT</pubDate></item>"
            for n, title in enumerate(titles)
        )
        return save(f'<rss version="2.0"><channel><title>Bugle</title>{items}</channel></rss>', "feed.xml")

    sakiyomi.ingest_articles(lake, feed("Fares rise", "Feray sinks"))
    counts = sakiyomi.ingest_articles(lake, [feed("Fares rise", "Ferry sinks", "Pier opens"), feed()]).counts
    assert (counts["unchanged"], counts["corrected"], counts["added"]) == (1, 1, 1)
