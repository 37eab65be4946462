"""Users' SQL is taken literally, only reads, and removes no more than it seems to."""

import csv
import io
import json
import re
import shlex

import pytest

import sakiyomi
from sakiyomi import SakiyomiError
from sakiyomi.jobs.cli.main import main
from sakiyomi.jobs.runtime.secrets import without_secrets

TITLES = {"12": "Plain", "012": "A ${headline} left in", "12.7": "Third", "x": "Fourth"}


@pytest.fixture(scope="module")
def four(spark, save, tmp_path_factory):
    lake = sakiyomi.Lake(spark, tmp_path_factory.mktemp("four"))
    records = [{"id": key, "date": "2020-01-01", "outlet": "Mail", "title": title} for key, title in TITLES.items()]
    sakiyomi.ingest_articles(lake, save(records))
    return lake


@pytest.mark.e2e
def test_a_variable_is_text(four, copy_of, rows):
    found = sakiyomi.sql(four, "SELECT '${env:HOME}' AS `history runs`, '${x}'")
    assert (found.columns[0], rows(found)) == ("history runs", [("${env:HOME}", "${x}")])
    lake = copy_of(four)
    assert sakiyomi.remove(lake, "articles", 'title LIKE "%${headline}%" -- why').counts["removed"] == 1
    assert rows(lake.read("articles"), "article_id") == [("12",), ("12.7",), ("x",)]


@pytest.mark.e2e
@pytest.mark.parametrize(
    "query",
    [
        "SELECT TRANSFORM(title) USING 'tee {}' AS x FROM articles",
        "WITH t AS (SELECT (SELECT max(x) FROM (FROM articles MAP title USING 'tee {}' AS x))) SELECT * FROM t",
        "SELECT java_method('java.lang.System', 'getProperty', 'user.dir')",
        "SELECT `REFLECT`('java.lang.System', 'getProperty', 'user.dir')",
        "SELECT IDENTIFIER('re' || 'flect')('java.lang.System', 'getProperty', 'user.dir')",
        "SELECT try_reflect('java.lang.System', 'getProperty', 'user.dir')",
        "INSERT OVERWRITE DIRECTORY '{}' USING csv SELECT 1",
    ],
)
def test_sql_runs_nothing(four, tmp_path, query):
    with pytest.raises(SakiyomiError, match="only reads"):
        sakiyomi.sql(four, query.format(tmp_path / "written")).collect()
    assert not (tmp_path / "written").exists()


def test_the_callers_session_keeps_its_functions(spark, four):
    assert sakiyomi.sql(four, "SELECT transform(array(1), x -> x + 1), 'reflect'").first()[:] == ([2], "reflect")
    assert spark.sql("SELECT reflect('java.lang.Math', 'abs', -1)").first()[0] == "1"


@pytest.mark.e2e
def test_remove_refuses_what_spark_would_misread(four, copy_of):
    lake = copy_of(four)
    refusals = {
        "\"outlet\" <> 'Mail'": "tests no column.*In quotes",
        "article_id = 'x' AND lower(\"outlet\") <> 'mail'": "tests no column",
        "'outlet' <> 'Mail' AND article_id = 'x'": "tests no column",
        "true": "tests no column",
        "article_id = 12": "article_id is text",
        "published_at = '2020-01'": "not a whole date",
        "outlet = 'Mail'": "over half of articles.*--yes",
        "title = 'x') OR (true": "Syntax error",
        "title = reflect('java.lang.System', 'getProperty', 'user.dir')": "only reads",
    }
    for where, message in refusals.items():
        with pytest.raises(SakiyomiError, match=message):
            sakiyomi.remove(lake, "articles", where)
    assert lake.read("articles").count() == 4
    allowed = {
        "try_cast(article_id AS double) = 12 AND published_at >= '2020-01-01'": 2,
        'article_id IN (SELECT max(article_id) FROM articles WHERE outlet = "Mail")': 1,
        "1 = 1 AND outlet = \"Mail\" AND year(published_at) = 2020 AND extra['x'] IS NULL": 4,
        'exists(split(title, " "), word -> word = "Plain")': 1,
    }
    assert {it: sakiyomi.remove(lake, "articles", it, dry_run=True).counts["matching"] for it in allowed} == allowed


@pytest.mark.e2e
def test_the_printed_undo_works(four, copy_of, save, rows, capsys):
    lake = copy_of(four)
    assert main(["remove", "articles", "--where", "outlet = 'Mail'", "--yes", "--lake", lake.path]) == 0
    undo = shlex.split(re.search(r"To undo.*: sakiyomi (.*)", capsys.readouterr().out)[1])
    sakiyomi.ingest_articles(lake, save("id,date,title\nx,2020-01-01,Newer\n"))
    assert main(undo) == 0
    assert dict(rows(lake.read("articles"), "article_id", "title")) == TITLES | {"x": "Newer"}
    with pytest.raises(SakiyomiError, match="no run none removed"):
        sakiyomi.restore(lake, "none")


def test_a_row_that_is_corrected_while_the_user_decides_stays(four, copy_of, save):
    lake = copy_of(four)

    def correct(_):
        return sakiyomi.ingest_articles(lake, save("id,date,title\nx,2020-01-01,Newer\n"), corrections=True)

    assert sakiyomi.remove(lake, "articles", "title IN ('Fourth', 'Third')", confirm=correct).counts["removed"] == 1


def test_a_lone_carriage_return_is_quoted(four, capsys):
    assert main(["sql", "SELECT 'a\\rb' AS t", "--format", "csv", "--lake", four.path]) == 0
    assert list(csv.reader(io.StringIO(capsys.readouterr().out, newline=""))) == [["t"], ["a\rb"]]


@pytest.mark.parametrize(
    "content", ["when\x1b[2J,title\n1,a\n", "date,title\n\x1b[2J,a,b\n", "date,title,\x1b[2J\n2020-01-01,a,b\n"]
)
def test_escape_codes_are_shown_as_text(lake, save, capsys, content):
    main(["ingest", "articles", str(save(content)), "--lake", lake.path])
    said = "".join(capsys.readouterr())
    assert ("\x1b" in said, "\\x1b[2J" in said) == (False, True)


def test_no_part_of_a_secret_is_recorded(four, copy_of):
    lake = copy_of(four)
    settings = sakiyomi.load_settings(None, {"spark.repository": "https://me:p@ss@host/m2?token=T"})
    with pytest.raises(SakiyomiError, match="no fact has the predicate"):
        sakiyomi.forecast_run(lake, settings)
    assert (
        "repository"
        not in json.loads(lake.read("runs").where("error IS NOT NULL").first().settings)["settings"]["spark"]
    )
    given = ["https://me:p@ss@host/m2?token=T", "cannot open https://T@host:8080/a?sig=S now", "abfss://box@account/a"]
    assert without_secrets(given) == ["https://host/m2", "cannot open https://host:8080/a now", given[2]]
