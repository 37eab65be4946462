import io
import re

import pytest

import sakiyomi
from sakiyomi import SakiyomiError
from sakiyomi.jobs.cli.main import main


def test_the_next_run_reflects_each_correction(tour, copy_of, spark, save, tmp_path, rows):
    lake = copy_of(sakiyomi.Lake(spark, tour.step("forecast run").after))
    before = lake.read("claims")
    pair = before.where("object IS NOT NULL").orderBy("article_id", "object").first()
    bugle = lake.read("articles").where("outlet = 'Made-up Bugle'")
    wanted = ["object_words = 'Corvath'", f"subject = '{pair.subject}' AND object = '{pair.object}'"]
    assert all(before.where(condition).count() for condition in wanted)

    assert sakiyomi.remove(lake, "Articles", "outlet = 'Made-up Bugle'").counts["removed"] == bugle.count()
    sakiyomi.ingest_blocked_aliases(lake, save("Alias\ncorvath\n"))
    sakiyomi.ingest_forbidden_links(lake, save(f"Player,Club\n{pair.subject},{pair.object.upper()}\n"))
    run = sakiyomi.forecast_run(lake)
    claims = lake.read("claims")
    assert not any(claims.where(condition).count() for condition in wanted)
    assert claims.where("object_words = 'Corvath Wanderers'").count()
    assert claims.join(bugle, "article_id").isEmpty()
    assert rows(run["outlets"], "outlet") == [("Made-up Courier",), ("Made-up Herald",)]
    sakiyomi.remove(lake, "articles", "published_at > '2023-01-20'")
    sakiyomi.forecast_run(lake)
    sakiyomi.report(lake, tmp_path / "report.html")
    assert set(re.findall(r"[Aa]s of (\d+ \w+ \d+)", (tmp_path / "report.html").read_text())) == {"20 January 2023"}
    assert sakiyomi.remove(lake, "blocked-aliases", "alias = 'corvath'", yes=True).counts["removed"] == 1


def test_a_terminal_is_asked_and_a_dry_run_only_counts(transfers, copy_of, monkeypatch, capsys):
    lake = copy_of(transfers)
    command = ["remove", "entities", "--where", "alias LIKE 'C%'", "--lake", lake.path]
    for answer, options, left in [("", [], 8), ("y", ["--dry-run"], 8), ("y", [], 7)]:
        terminal = io.StringIO(answer)
        terminal.isatty = lambda: True
        monkeypatch.setattr("sys.stdin", terminal)
        assert main(command + options) == 0
        assert "1 of the 8 rows in entities match" in capsys.readouterr().err
        assert lake.read("entities").count() == left


@pytest.mark.parametrize(
    ("table", "where", "message"),
    [
        ("claims", "true", "only from articles"),
        ("fact", "true", "Did you mean facts"),
        ("facts", "subjet = 'x'", "subject"),
        ("facts", "true; DROP TABLE facts", "Syntax error"),
    ],
)
def test_remove_refuses_clearly(transfers, copy_of, table, where, message):
    with pytest.raises(SakiyomiError, match=message):
        sakiyomi.remove(copy_of(transfers), table, where)
