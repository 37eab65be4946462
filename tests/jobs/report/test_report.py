"""The report of a lake of format 1, whose every text is hostile."""

import os
import shutil
import tarfile
from pathlib import Path

import pytest
from pyspark.sql import functions as F

import sakiyomi
from sakiyomi.schemas import TABLES

HOSTILE = "\"'></title></svg></script><img src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}"
URLS = ["javascript:alert(3)", " JaVaScRiPt:alert(4)", 'https://made-up.example/"><script>alert(5)</script>']
TEXTS = {
    "articles": ["text", "outlet"],
    "claims": ["subject", "object"],
    "outlets": ["outlet"],
    "forecasts": ["subject", "current_object", "predicted_object"],
    "forecast_candidates": ["subject", "object"],
    "outcomes": ["subject", "object"],
    "recurrences": ["query", "reason"],
    "occurrences": ["query", "headline"],
    "calendar": ["query"],
    "surprises": ["entity", "sentence", "title"],
}


@pytest.fixture(scope="module")
def lake(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    with tarfile.open(Path(__file__).parents[2] / "stored" / "format-1.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    lake = sakiyomi.Lake(spark, folder / "lake")
    for name, columns in TEXTS.items():
        rows = lake.read(name).withColumns({column: F.concat(column, F.lit(HOSTILE)) for column in columns})
        if "url" in rows.columns:
            rows = rows.withColumn("url", F.lit(URLS)[F.pmod(F.hash(columns[0], columns[1]), F.lit(len(URLS)))])
        lake.overwrite(TABLES[name], rows)
    sakiyomi.report(lake, folder / "lake" / "report.html")
    return lake


def test_users_text_stays_text(visit, lake):
    page, links = visit(f"{lake.path}/report.html"), set()
    for view in ("objects", "stories", "outlets", "calendar", "surprises"):
        page.locator(f"nav [data-view={view}]").click()
        assert HOSTILE in page.locator(f"#{view} .row h3").first.inner_text()
        links |= set(page.eval_on_selector_all("main a", "all => all.map(a => a.getAttribute('href'))"))
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert {link for link in links if not link.startswith("#")} == {URLS[2]}
    page.locator("nav [data-view=objects]").click()
    name = page.locator("#objects .row a").first.inner_text()
    page.locator("#objects .row a").first.click()
    assert page.locator("#stories .row h3").first.inner_text() == name


@pytest.mark.parametrize("fragment", ["#__proto__", "#stories?q=%3Cimg+src%3Dx%3E&sort=%22%5D&rows=-1", "#%E0?q=%"])
def test_an_address_stays_text(visit, lake, fragment):
    page = visit(f"{lake.path}/report.html", fragment, width=360)
    assert (page.locator("section:visible").count(), page.locator("img").count()) == (1, 0)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_every_chart_is_drawn(visit, lake):
    marks = {"stories": "polyline", "outlets": ".span", "calibration": "circle", "calendar": "circle.next"}
    for view, mark in marks.items():
        assert visit(f"{lake.path}/report.html", f"#{view}").locator(f"#{view} {mark}").first.is_visible()


def test_its_lists_are_bounded_and_it_overwrites_only_a_report(lake, save, tmp_path):
    assert set(sakiyomi.report(lake, shutil.copy(f"{lake.path}/report.html", tmp_path), rows=1).counts.values()) == {1}
    with pytest.raises(sakiyomi.SakiyomiError, match="is not a report"):
        sakiyomi.report(lake, save("mine", "notes.html"))
    with pytest.raises(sakiyomi.SakiyomiError, match="cannot write"):
        sakiyomi.report(lake, tmp_path / "report.html" / "within.html", rows=1)
    assert os.listdir(tmp_path) == ["report.html"]
