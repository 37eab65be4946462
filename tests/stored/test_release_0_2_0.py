"""release-0.2.0.tar.gz holds made-up lakes that commit cef261c wrote. It must never be rebuilt.

`whole` has every table, and the row counts of rows.json. `misread` is made of the files of misread.py. In `stuck` a job
died after Delta had cleaned up the version to which it had to return.
"""

import json
import runpy
import tarfile
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import sakiyomi
from sakiyomi.schemas import FORMAT_VERSION, TABLES
from sakiyomi.schemas.forecast import OUTCOMES

MISREAD = runpy.run_path(str(Path(__file__).with_name("misread.py")))


@pytest.fixture
def stored(spark, tmp_path):
    with tarfile.open(Path(__file__).with_name("release-0.2.0.tar.gz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return lambda name: sakiyomi.Lake(spark, tmp_path / name)


@pytest.mark.e2e
def test_every_table_opens_whole_is_migrated_and_takes_a_days_work(stored, tmp_path, save, rows):
    lake, expected = stored("whole"), json.loads((tmp_path / "rows.json").read_text())
    assert set(expected) <= set(TABLES)
    assert {table.table: table.rows for table in sakiyomi.status(lake).tables} == expected
    assert min(expected.values()) > 0
    held = {name: pl.read_delta(f"{lake.path}/{name}") for name in expected}
    with lake.writing():
        pass
    for name, then in held.items():
        now = pl.read_delta(f"{lake.path}/{name}")
        assert now.columns == TABLES[name].names
        assert_frame_equal(now.select(then.columns), then, check_row_order=False)
        assert lake.read(name).dtypes == lake.empty(TABLES[name]).dtypes
    assert json.loads(lake.root.read("_sakiyomi.json"))["format"] == FORMAT_VERSION
    cases = ["as_of", "subject", "current_object", "articles"]
    before = rows(lake.read("forecasts").where("model = 'default'"), *cases)
    sakiyomi.ingest_articles(lake, save("date,title\n2023-01-01,Nobody is named\n"))
    assert rows(sakiyomi.forecast_run(lake)["forecasts"], *cases) == before


def test_a_name_that_was_stored_in_two_spellings_is_one_subject(stored, rows):
    lake = stored("whole")
    assert rows(lake.read("facts").where("predicate = 'Plays_For'"), "subject") == [("ILYAS QUENOVIK",)]
    found = sakiyomi.forecast_run(lake, as_of="2023-01-27")["forecasts"].where("lower(subject) = 'ilyas quenovik'")
    assert rows(found, "subject", "current_object") == [("Ilyas Quenovik", "Made-up Athletic")]


def test_ingesting_a_misread_file_again_corrects_its_articles_in_place(stored, tmp_path, rows):
    lake = stored("misread")
    MISREAD["write_files"](tmp_path / "files")
    files, before = MISREAD["FILES"], {row.article_id for row in lake.read("articles").collect()}

    def ingest_all():
        plain = [tmp_path / "files" / name for name, (_, options, _) in files.items() if not options]
        others = [(tmp_path / "files" / name, options) for name, (_, options, _) in files.items() if options]
        return [sakiyomi.ingest_articles(lake, paths, **options) for paths, options in [(plain, {}), *others]]

    ingest_all()
    expected = sorted((article for _, _, articles in files.values() for article in articles), key=repr)
    assert rows(lake.read("articles"), "title", "text", "outlet", "subject") == expected
    after = {row.article_id: str(row.published_at) for row in lake.read("articles").collect()}
    assert before - after.keys() == {"12.0", "13.0", "NA", "1.23456789E9"}
    assert (after["12"], after["1234567890"], after["y1"]) == ("2020-01-01", "2020-01-01", "2022-08-15")
    assert all(run.counts["unchanged"] == run.counts["read"] for run in ingest_all())


@pytest.mark.e2e
def test_a_lake_that_a_failed_monthly_job_left_stuck_is_read_and_mended(stored, rows):
    lake, held = stored("stuck"), [(str(number),) for number in range(10)]
    assert rows(lake.read(OUTCOMES), "subject") == held
    lake.append(OUTCOMES, lake.empty(OUTCOMES))
    assert not lake.root.exists("_pending.json")
    assert rows(lake.spark.read.format("delta").load(lake.uri(OUTCOMES)), "subject") == held
