import os
import time
from pathlib import Path

import pytest

import sakiyomi
from sakiyomi import Lake, SakiyomiError
from sakiyomi.jobs.lake import running
from sakiyomi.jobs.runtime.session import changed_settings
from sakiyomi.schemas.forecast import OUTCOMES


def test_a_write_lists_every_mismatch(spark, lake):
    with pytest.raises(TypeError, match=r"typo is not a column.*preset is int.*subject is missing"):
        lake.append(OUTCOMES, spark.sql("SELECT 1 AS preset, 2 AS typo"))


@pytest.mark.e2e
def test_a_rerun_that_yields_nothing_removes_only_its_own_rows(spark, lake, rows):
    both = spark.sql(
        "SELECT explode(array('a\\'; --', 'b')) preset, DATE'2020-01-31' window_close, "
        "'s' subject, 'o' object, 'f' fingerprint"
    )
    with running(lake, "test", sakiyomi.Settings()) as job:
        job.tables.append(OUTCOMES, both)
        job.tables.replace(OUTCOMES, both.limit(0), [{"preset": "a'; --", "window_close": "2020-01-31"}])
    assert rows(lake.read("outcomes"), "preset") == [("b",)]
    assert lake.read("runs").first().versions_written == {"outcomes": 1}
    assert lake.read("outcomes").schema["subject"].metadata["comment"] == "The subject, as the facts spell it"


@pytest.mark.e2e
def test_many_rows_of_one_key_are_replaced(spark, lake):
    """So many that pairing each old row with each new one would not end."""
    same = "'p' preset", "DATE'2020-01-31' window_close", "string(id) subject", "'o' object"
    with running(lake, "test", sakiyomi.Settings()) as job:
        for version in ("old", "new"):
            many = spark.range(200_000).selectExpr(*same, f"'{version}' fingerprint")
            job.tables.replace(OUTCOMES, many, [{"preset": "p"}])
    assert dict(lake.read(OUTCOMES).groupBy("fingerprint").count().collect()) == {"new": 200_000}


@pytest.mark.e2e
def test_a_table_untouched_for_weeks_survives_an_interrupted_job(spark, lake, rows):
    lake.append(
        OUTCOMES,
        spark.sql(
            "SELECT 'p' preset, DATE'2020-01-31' window_close, 's' subject, 'o' object, 'f' fingerprint, 'r' run_id"
        ),
    )
    for file in Path(lake.path, "outcomes").rglob("*"):
        os.utime(file, (time.time() - 20 * 86400,) * 2)
    with pytest.raises(KeyboardInterrupt), lake.transaction(OUTCOMES):
        lake.overwrite(OUTCOMES, lake.empty(OUTCOMES))
        raise KeyboardInterrupt
    assert rows(lake.read(OUTCOMES), "subject") == [("s",)]
    with lake.writing():
        assert (lake.version(OUTCOMES), rows(lake.read(OUTCOMES), "subject")) == (2, [("s",)])
    assert sakiyomi.sql(lake, "SELECT * FROM outcomes VERSION AS OF 0").count() == 1


@pytest.mark.parametrize("name", ["mine.txt", "_SUCCESS", "part-00000.csv"])
def test_a_users_own_folder_is_never_taken_for_a_table(lake, name):
    own = Path(lake.path, "outcomes", name)
    own.parent.mkdir(parents=True)
    own.write_text("keep")
    with pytest.raises(SakiyomiError, match="not the lake's"), lake.transaction(OUTCOMES):
        lake.append(OUTCOMES, lake.empty(OUTCOMES))
    assert own.read_text() == "keep"


def test_a_newer_format_is_refused(spark, save):
    with pytest.raises(SakiyomiError, match="has format 99"):
        Lake(spark, save('{"format": 99}', "_sakiyomi.json").parent)


def test_a_missing_table_names_the_command(lake):
    with pytest.raises(SakiyomiError, match="sakiyomi ingest articles"):
        sakiyomi.forecast_run(lake)


@pytest.mark.e2e
def test_sql_reads_tables_and_their_history(spark, transfers):
    assert sakiyomi.sql(transfers, "SELECT count(*) FROM Entities;").first()[0] == 8
    assert sakiyomi.sql(transfers, "SELECT count(*) FROM runs VERSION AS OF 0").first()[0] == 1
    assert sakiyomi.sql(transfers, "DESCRIBE HISTORY facts").count() == 1
    assert sakiyomi.sql(transfers, "SELECT 'history runs'").first()[0] == "history runs"
    assert not spark.catalog.tableExists("entities")


@pytest.mark.e2e
@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("DELETE FROM facts", "only reads"),
        ("WITH t AS (SELECT * FROM facts) INSERT INTO delta.`{}/facts` SELECT * FROM t", "only reads"),
        ("VACUUM delta.`{}/facts`", "only reads"),
        ("SELEC 1", "Syntax error"),
        ("SELECT * FROM forecasts", "sakiyomi forecast run"),
        ("SELECT * FROM fact", "Did you mean facts"),
        ("SELECT subjet FROM facts", "subject"),
    ],
)
def test_sql_refuses_clearly(transfers, query, message):
    with pytest.raises(SakiyomiError, match=message):
        sakiyomi.sql(transfers, query.format(transfers.path))
    assert len(list(Path(transfers.path, "facts", "_delta_log").glob("*.json"))) == 1


def test_a_slow_step_is_not_timed_out_for_being_broadcast(spark, lake):
    def slowly(batches):
        time.sleep(2)
        yield from batches

    with changed_settings(spark, {"spark.sql.adaptive.enabled": "false"}):
        spark.conf.set("spark.sql.broadcastTimeout", "1")
        try:
            with running(lake, "test", sakiyomi.Settings()):
                slow = spark.range(0, 1, 1, 1).mapInArrow(slowly, "id long")
                assert spark.range(2).join(slow.hint("broadcast"), "id").count() == 1
            assert spark.conf.get("spark.sql.broadcastTimeout") == "1"
        finally:
            spark.conf.unset("spark.sql.broadcastTimeout")
