import csv
import gzip
import io
import json
import lzma
import random
import zipfile
from datetime import date

import pyarrow as pa
import pytest

from sakiyomi import SakiyomiError
from sakiyomi.udfs.files.columns import ARTICLE_LAYOUT, FORBIDDEN_LINK_LAYOUT
from sakiyomi.udfs.files.staging import stage_file
from sakiyomi.udfs.files.storage import File, Storage

CLEAN = [(date(2020, 1, 31), "Café, open"), (date(1851, 9, 18), "Second")]
CLEAN_CSV = 'date,title\n2020-01-31,"Café, open"\n1851-09-18,Second\n'.encode()


def zipped(*names):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, CLEAN_CSV)
    return content.getvalue()


def staged(path, encoding="utf-8", layout=ARTICLE_LAYOUT):
    batches = stage_file(File(str(path), path.stat().st_size, 0), 0, Storage(), layout, encoding)
    return pa.Table.from_batches(batches).sort_by("position").to_pylist()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'published_at,title\n2020-01-31,"Café, open"\n1851-09-18,Second\n'),
        ("a.csv", "\ufeffMy export\r\n\r\nDATE;Headline\r\n31 Jan 2020;Café, open\r\n;\r\n18.09.1851;Second\r\n"),
        ("a.csv", 'date, title\r2020/01/31, "Café, open"\r"September 18, 1851", Second'),
        ("a.tsv", "Date\tTitle\n2020-01-31T23:30:00Z\tCafé, open\n18510918\tSecond\n"),
        ("a.txt", "sep=|\ndate|title\n2020-02-01T08:30:00+09:00|Café, open\ndate|title\n1851-09-18|Second\n"),
        ("a.csv", 'date,title\n"Jan 30, 2020, 8:00 p.m. ET" ,"Café, open" \n1851-09-18,Second\n'),
        (
            "a.json",
            '{"date": "2020-02-02", "description": "Export", "articles": ['
            '{"date": "2020-01-31", "title": "Café, open"}, {"date": "1851-09-18", "title": "Second"}]}',
        ),
        ("a.csv.gz", gzip.compress(CLEAN_CSV, mtime=0)),
        ("A.CSV.GZ", gzip.compress(CLEAN_CSV, mtime=0)),
        ("a.csv.xz", lzma.compress(CLEAN_CSV)),
        ("a.zip", zipped("news/a.csv", "__MACOSX/news/._a.csv")),
        (
            "a.json",
            '{"Date": "2020-01-31", "Title": "Café, open", "items": []}\n\n'
            '{"date": "1851-09-18", "headline": "Second", "entities": [{"name": "N"}]}',
        ),
        (
            "a.json",
            '{"title": "Feed", "items": [{"published_at": "2020-01-31", "title": "Café, open"}, '
            '{"date": "1851-09-18", "headline": "Second"}]}',
        ),
        ("a.jsonl", '{"date": 1580428800, "title": "Café, open"}\n\n{"date": "1851-09-18", "title": "Second"}\n'),
        ("a.json", '{"date": "2020-01-31", "title": "Café, open"}\n{"date": "1851-09-18", "title": "Second"}\n'),
        ("a.json", '[{"date": "2020-01-31", "title": "Café, open"},\n{"date": "1851-09-18", "title": "Second"}]'),
    ],
)
def test_files_as_people_save_them_give_the_clean_result(save, name, content):
    assert [(row["day_first"], row["title"]) for row in staged(save(content, name))] == CLEAN


def test_any_csv_that_python_writes_comes_back(save):
    rng = random.Random(0)
    pieces = ['"', ",", ";", "\n", "\r\n", "\\", "\t", "é", "a", " ", 'He said "no"']
    for separator in ",;\t|":
        texts = ["x" + "".join(rng.choices(pieces, k=rng.randrange(8))) + rng.choice('\\"y') for _ in range(300)]
        file = io.StringIO()
        csv.writer(file, delimiter=separator).writerows([("date", "text"), *(("2020-01-01", text) for text in texts)])
        assert [row["text"] for row in staged(save(file.getvalue()))] == texts


def test_stray_quotes_do_not_join_the_rows_of_a_tsv(save):
    titles = ['"Open', "Plain", 'A screen of 40"']
    found = staged(save("date\ttitle\n" + "".join(f"2020-01-01\t{title}\n" for title in titles), "a.tsv"))
    assert [row["title"] for row in found] == titles


def test_a_misnamed_column_does_not_widen_a_ban(save):
    assert staged(save("player,to_club,note,\nA,B,x,\n"), layout=FORBIDDEN_LINK_LAYOUT)[0]["object"] == "B"
    with pytest.raises(SakiyomiError, match="unknown column 'buyer' and no object"):
        staged(save("player,buyer\nA,B\n"), layout=FORBIDDEN_LINK_LAYOUT)


def test_a_bad_row_spoils_only_itself(save):
    lines = ["date,title", '2020-01-01,"open', "2020-01-02,fine", "2020-01-03,a,b", "soon,x", "2020-01-05,", ",x"]
    found = staged(save("\n".join(lines)))
    assert [(row["position"], row["reason"]) for row in found] == [
        (2, "unbalanced quotes"),
        (3, None),
        (4, "more fields than the header has"),
        (5, "unreadable date"),
        (6, "no text or title"),
        (7, "no published_at"),
    ]
    assert found[0]["record"] == '2020-01-01,"open\n'


def test_other_columns_and_the_time_are_kept(save):
    (row,) = staged(save("date,outlet,source,body,summary\n2020-01-31 18:30 EST,Mail,feed,Long,Short\n"))
    assert (row["outlet"], row["text"], row["time_of_day"]) == ("Mail", "Long", "23:30:00")
    assert row["extra"] == [("source", "feed"), ("summary", "Short")]


def test_another_encoding_is_read_or_refused_but_never_garbled(save):
    path = save("date,title\n2020-01-31,Café\n".encode("cp1252"))
    assert staged(path, "cp1252")[0]["title"] == "Café"
    with pytest.raises(SakiyomiError, match="--encoding"):
        staged(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,headline,when\n1,a,2020-01-01\n", r"no date column \(it has: id, headline, when\)"),
        ("a.csv", "\n\n", "is empty"),
        ("a.csv", "date,text\n2020-01-01," + "x" * 10_000_001, "over 10,000,000"),
        ("a.json", "[" * 100_000, "32 levels"),
        ("a.json", '{"a":' * 40 + "1" + "}" * 40, "32 levels"),
        ("a.json", json.dumps({"date": "2020-01-01"}) * 2, "run together"),
        ("a.xlsx", "date,title", "not a readable spreadsheet"),
        ("a.csv.gz", gzip.compress(b"date,title\n2020-01-01,a\n" * 99, mtime=0)[:-20], "cannot read"),
        ("a.csv.xz", lzma.compress(CLEAN_CSV)[:-20], "cannot read"),
        ("a.zip", CLEAN_CSV, "cannot read"),
        ("a.zip", zipped("a.csv", "b.csv"), "holds 2 files"),
        ("a.tar.gz", gzip.compress(CLEAN_CSV, mtime=0), "Unpack it"),
        ("a.csv", "date,title\n2020-01-31,a\n".encode("utf-16-le"), "--encoding"),
    ],
    ids=range(13),
)
def test_an_unusable_file_is_refused_by_its_cause(save, name, content, message):
    with pytest.raises(SakiyomiError, match=message):
        staged(save(content, name))


@pytest.mark.parametrize(
    "name",
    [
        "guardian_api_single.json",
        "newsapi_1.json",
        "nyt_articlesearch_1.json",
        "newsplease_sample.json",
        "headlines_us_dates.csv",
        "rss_collected_nyt.csv",
    ],
)
def test_real_exports_load(shared, name):
    found = staged(shared / "news" / "formats" / name)
    assert found
    assert all(row["reason"] is None and row["title"] for row in found)


def test_a_real_export_with_no_header_says_so(shared):
    with pytest.raises(SakiyomiError, match="no header row"):
        staged(shared / "news" / "formats" / "spreadsheet_export.csv")


def test_a_real_workbook_is_read_below_its_title(shared):
    found = staged(shared / "news" / "formats" / "spreadsheet.xlsx")
    assert found[0]["title"].startswith("The Movement for Palestine")
    assert "12 hours ago" in found[0]["record"]
