import csv
import shutil
from pathlib import Path

import pytest

import sakiyomi

SHARED = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def spark():
    from sakiyomi.jobs.jars import SPARK_3

    # Spark NLP's jar is exercised on Spark 3 only.
    session = sakiyomi.start_spark(sakiyomi.load_settings(None, {"spark.cores": 2}), ["nlp"] if SPARK_3 else [])
    # Far from UTC, so that a date that depends on the session's zone fails a test.
    session.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    yield session
    session.stop()


@pytest.fixture
def lake(spark, tmp_path):
    return sakiyomi.Lake(spark, tmp_path / "lake")


@pytest.fixture
def shared():
    if not SHARED.exists():
        pytest.skip("the real data are absent")
    return SHARED


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    """Write text, bytes, or dicts as CSV, to a new folder."""

    def write(content, name="input.csv"):
        path = tmp_path_factory.mktemp("input") / name
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            with path.open("w", newline="", encoding="utf-8") as file:
                writer = csv.DictWriter(file, list(dict.fromkeys(key for row in content for key in row)))
                writer.writeheader()
                writer.writerows(content)
        return path

    return write


@pytest.fixture(scope="session")
def rows():
    """A DataFrame's rows as sorted tuples, without the columns that differ between runs."""

    def collect(frame, *columns):
        kept = frame.select(*columns) if columns else frame.drop("run_id", "ingested_at")
        return sorted((tuple(row) for row in kept.collect()), key=repr)

    return collect


@pytest.fixture(scope="session")
def copy_of(spark, tmp_path_factory):
    def copy(lake):
        return sakiyomi.Lake(spark, shutil.copytree(lake.path, tmp_path_factory.mktemp("copy") / "lake"))

    return copy


@pytest.fixture(scope="session")
def world():
    from sakiyomi.jobs.demo.transfers import made_up_transfers

    return made_up_transfers()


@pytest.fixture(scope="session")
def transfers(spark, save, world, tmp_path_factory):
    """A lake of made-up transfers. Copy it before writing."""
    lake = sakiyomi.Lake(spark, tmp_path_factory.mktemp("transfers"))
    sakiyomi.ingest_articles(lake, save(world.articles))
    sakiyomi.ingest_facts(lake, save(world.facts))
    sakiyomi.ingest_entities(lake, save(world.entities))
    return lake
