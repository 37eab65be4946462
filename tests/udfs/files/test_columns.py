"""Which header is taken for which field, and the shapes of file that used to lose records."""

import io
import json
import random
import subprocess
import sys
import zipfile

import pyarrow as pa
import pytest
import xlsxwriter

from sakiyomi import SakiyomiError
from sakiyomi.udfs.files import documents, json_window, quoting
from sakiyomi.udfs.files.columns import ARTICLE_LAYOUT, FACT_LAYOUT
from sakiyomi.udfs.files.staging import stage_file
from sakiyomi.udfs.files.storage import File, Storage

RECORD = {"date": "2020-01-01", "title": "Ferry fares rise"}


def staged(path, *fields, layout=ARTICLE_LAYOUT):
    batches = stage_file(File(str(path), path.stat().st_size, 0), 0, Storage(), layout, "utf-8")
    return [tuple(row[field] for field in fields) for row in pa.Table.from_batches(batches).to_pylist()]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in cells.items():
                sheet.write_row(place, row)
    return content.getvalue()


@pytest.mark.parametrize("spare", ["Value", "Team", "Owner"])
def test_a_blank_cell_is_not_filled_from_another_column(save, spare):
    text = f"Player,Club,{spare},Date\nA,,€13m,2020-01-01\n"
    assert staged(save(text), "object", "reason", layout=FACT_LAYOUT) == [(None, "no object")]
    found = staged(save(text + "B,X,€2m,2020-01-01\n"), "object", "extra", layout=FACT_LAYOUT)
    assert found == [(None, [(spare, "€13m")]), ("X", [(spare, "€2m")])]


def test_a_key_that_a_record_lacks_is_not_filled_from_another(save):
    records = [{"player": "A", "date": "2020-01-01", "value": "Y"}, {"player": "B", "date": "2020-01-01", "club": "X"}]
    assert staged(save(lines(*records), "a.jsonl"), "object", layout=FACT_LAYOUT) == [(None,), ("X",)]


@pytest.mark.parametrize("fee", ["€13m", "13000000", "13.5m", "13 mill. €"])
def test_a_fee_is_not_a_club(save, fee):
    with pytest.raises(SakiyomiError, match=f"no object column: Value holds values such as '{fee}'"):
        staged(save(f"Player,Value,Date\nA,{fee},2020-01-01\n"), layout=FACT_LAYOUT)


def test_the_choice_sees_the_whole_file(save):
    records = [RECORD | {"summary": "Short"}] * 20_001 + [RECORD | {"summary": "Short", "body": "Long"}]
    found = staged(save(lines(*records), "a.jsonl"), "text", "columns")
    assert found[0] == (None, "date → published_at, title, body → text; left in extra: summary")
    assert found[-1][0] == "Long"


@pytest.mark.parametrize(
    ("given", "outlet", "url", "text"),
    [
        ({"text": None, "maintext": "Long", "description": "Short"}, None, None, "Long"),
        ({"fields": {"body": "<p>Long</p>", "trailText": "Short"}}, None, None, "Long"),
        ({"content": "Cut… [+812 chars]", "source": {"id": None, "name": "Bugle"}}, "Bugle", None, "Cut…"),
        ({"source": "https://example.org/a", "source-hostname": "Bugle"}, "Bugle", "https://example.org/a", None),
        ({"source": '<a href="x">An app</a>', "story": "dQx7Kp2LmZ0aB"}, None, None, None),
        ({"publisher": "4512", "site": "france24", "article": "17", "summary": "Short"}, "france24", None, "Short"),
        ({"outlet": "4512", "url": "NA", "text": "NaN"}, "4512", None, None),
    ],
)
def test_a_guess_is_checked_against_the_values(save, given, outlet, url, text):
    assert staged(save(lines(RECORD | given), "a.json"), "outlet", "url", "text") == [(outlet, url, text)]


def test_an_id_is_its_digits_or_none(save):
    ids = {"12.0": "12", "012": "012", "12.7": "12.7", "1.10": "1.10", "1.23456789E9": "1234567890", "NA": None}
    text = "id,date,title\n" + "".join(f"{given},2020-01-01,a\n" for given in ids)
    assert staged(save(text), "article_id") == [(expected,) for expected in ids.values()]


def test_a_withdrawn_item_is_rejected(save):
    removed = {"publishedAt": "1970-01-01T00:00:00Z", "title": "[Removed]", "content": "[Removed]"}
    assert staged(save(json.dumps({"articles": [removed]}), "a.json"), "reason") == [("withdrawn by its publisher",)]


ENVELOPES = [
    {"results": [], "data": [RECORD] * 30},
    {"results": [], "posts": [RECORD] * 30},
    {"items": [{"code": 1}], "data": {"articles": [RECORD] * 30}},
    {"results": [RECORD] * 10, "data": [RECORD] * 20, "status": "ok"},
    [RECORD] * 30,
]


@pytest.mark.parametrize("document", ENVELOPES)
@pytest.mark.parametrize("is_large", [False, True])
def test_records_are_found_wherever_a_document_has_them(save, monkeypatch, document, is_large):
    for module in (documents, json_window) if is_large else ():
        monkeypatch.setattr(module, "MAX_RECORD", 100)
    assert staged(save(json.dumps(document, indent=1), "a.json"), "title") == [(RECORD["title"],)] * 30


@pytest.mark.parametrize(
    "document",
    [
        {"date": "2020-02-02", "title": "Export", "response": {"docs": [RECORD]}},
        {"date": "2020-01-01", "fields": {"headline": RECORD["title"]}, "related": [RECORD | {"title": "Other"}]},
        {"date": "2020-01-01", "webTitle": RECORD["title"], "data": {"items": [RECORD | {"title": "Other"}]}},
        {"results": [], "data": RECORD},
    ],
)
def test_an_article_is_told_from_its_wrapping_and_its_neighbours(save, document):
    assert staged(save(json.dumps(document), "a.json"), "title") == [(RECORD["title"],)]


def test_a_fuller_header_beats_a_mostly_blank_one(save):
    text = "published,date,title,lead_paragraph,abstract\n,2020-01-01,A,Lead,One\n,2020-01-01,B,,Two\n"
    assert staged(save(text), "published_at", "text") == [("2020-01-01", "One"), ("2020-01-01", "Two")]
    records = [RECORD | {"text": "Odd"}, *[RECORD | {"text": None, "maintext": "Whole"}] * 3]
    assert staged(save(lines(*records), "a.jsonl"), "text")[-1] == ("Whole",)


@pytest.mark.parametrize("outlet", ["Time", "France-24", "FOX5SanDiego", "9to5google"])
def test_an_outlet_is_neither_a_header_nor_an_id(save, outlet):
    assert staged(save(f"date,source,type,headline\n2020-01-01,{outlet},article,A\n"), "outlet") == [(outlet,)]


@pytest.mark.parametrize(
    ("joint", "message"), [("\nwhen,text,title", "no date column"), ("date,text,title", "starts in mid-line")]
)
def test_a_second_header_that_cannot_be_obeyed_is_refused(save, joint, message):
    with pytest.raises(SakiyomiError, match=message):
        staged(save(f"date,title,text\n2020-01-01,A,a{joint}\n2020-01-02,b,B\n"))


def test_records_of_unknown_columns_are_complained_of(save):
    with pytest.raises(SakiyomiError, match="it has: when"):
        staged(save(json.dumps({"results": [], "data": [{"when": 1}]}), "a.json"))


def test_a_second_header_is_obeyed(save):
    joined = (
        "date,title,text\n2020-01-01,A,a\n\ufeffBody,Date,Headline\nb,2020-01-02,B\ndate,title,text\n2020-01-03,C,c\n"
    )
    assert staged(save(joined), "title", "text") == [("A", "a"), ("B", "b"), ("C", "c")]


@pytest.mark.parametrize(
    ("rows", "reasons"),
    [
        ("2020-01-01,A,a\n2020-01-02,B", [None, "cut short"]),
        ('2020-01-01,A,a\n2020-01-02,B,"b', [None, "unbalanced quotes"]),
        ("2020-01-01,A,a\n2020-01-02,B\n", [None, None]),
    ],
)
def test_a_last_row_that_is_cut_short_is_rejected(save, rows, reasons):
    assert staged(save("date,title,text\n" + rows), "reason") == [(reason,) for reason in reasons]


def test_a_quote_that_never_closes_costs_one_row(save):
    rows = ["date\ttitle\n", '2020-01-01\t"Open\n', *[f"2020-01-01\t{'word ' * 2400}\n"] * 1000]
    assert staged(save("".join(rows), "a.tsv"), "reason") == [("unbalanced quotes",)] + [(None,)] * 1000


def test_lines_that_each_reopen_a_quote_are_parsed_a_few_times(save, monkeypatch):
    parsed, reader = [], quoting.Dialect.reader

    def counting(self, lines, strict=True):
        return reader(self, (parsed.append(line) or line for line in lines), strict)

    monkeypatch.setattr(quoting.Dialect, "reader", counting)
    assert staged(save("date,title\n" + '2020-01-01,a","b\n' * 2000), "reason") == [("unbalanced quotes",)] * 2000
    assert len(parsed) <= 3 * 2000


def test_no_line_of_a_damaged_file_goes_unaccounted(save):
    rng = random.Random(0)
    for separator in ",\t":
        rows = ["2020-01-01" + separator + "".join(rng.choices(['"', "a", separator, '""'], k=3)) for _ in range(2000)]
        dialect = quoting.Dialect(separator, 2)
        found = list(quoting.read_rows(iter(row + "\n" for row in rows), dialect, 1, lambda _: False, "a"))
        assert "".join(row.text for row in found).splitlines() == rows
        assert all(rows[row.line - 1] == row.text.splitlines()[0] for row in found)


def test_a_sheet_with_a_misnamed_header_is_named(save):
    first = {"A1": ["date", "title"], "A2": ["2020-01-01", "A"]}
    notes = {"A1": ["Column", "Meaning"], "A2": ["date", "The day"], "A3": ["Source", "The archive"]}
    assert staged(save(workbook(January=first, Notes=notes), "a.xlsx"), "title") == [("A",)]
    with pytest.raises(SakiyomiError, match="sheet 'February', has no date column"):
        staged(save(workbook(January=first, February=first | {"A1": ["dato", "title"]}), "a.xlsx"))


@pytest.mark.parametrize("corner", ["Z1048576", "XFD1048576"])
def test_a_workbook_with_a_far_cell_is_refused(save, corner):
    content = workbook(News={"A1": ["date", "title"], "A2": ["2020-01-01", "A"], corner: [" "]})
    with pytest.raises(SakiyomiError, match="as far out as row 1,048,576"):
        staged(save(content, "a.xlsx"))


def ods(*rows):
    spaces = " ".join(
        f'xmlns:{it}="urn:oasis:names:tc:opendocument:xmlns:{it}:1.0"' for it in ("office", "table", "text")
    )
    table = f'<table:table table:name="News">{"".join(rows)}</table:table>'
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        body = f"<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>"
        archive.writestr("content.xml", f"<office:document-content {spaces}>{body}</office:document-content>")
    return content.getvalue()


def test_an_ods_file_is_measured_by_its_values(save):
    def row(*texts, before=""):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{before}{''.join(map(cell.format, texts))}</table:table-row>"

    gap = '<table:table-cell table:number-columns-repeated="1000"/>'
    rows = [row("date", "title"), row("2020-01-01", "A")]
    rows.append(f'<table:table-row table:number-rows-repeated="1000000">{gap}</table:table-row>')
    assert staged(save(ods(*rows), "a.ods"), "title") == [("A",)]
    with pytest.raises(SakiyomiError, match="row 1,000,003 and column 1,001"):
        staged(save(ods(*rows, row("x", before=gap)), "a.ods"))


def test_a_key_for_each_record_takes_no_more_memory_than_its_values(save):
    path = save(lines(*(RECORD | {f"key {number}": "x"} for number in range(10_000))), "a.jsonl")
    code = f"""
import tracemalloc, pyarrow
from sakiyomi.udfs.files import columns, staging, storage
tracemalloc.start()
file = storage.File({str(path)!r}, 0, 0)
batches = list(staging.stage_file(file, 0, storage.Storage(), columns.ARTICLE_LAYOUT, "utf-8"))
assert batches[0]["extra"][-1].as_py() == [("key 9999", "x")]
print(tracemalloc.get_traced_memory()[1] + pyarrow.default_memory_pool().max_memory())"""
    assert int(subprocess.check_output([sys.executable, "-c", code])) < 100 << 20


@pytest.mark.parametrize("name", ["a b.csv", "100%.csv", "%41#?.csv", "données.csv"])
def test_a_remote_name_is_taken_as_it_is(name):
    assert Storage().locate(f"gs://anonymous@bucket/news/{name}")[1] == f"bucket/news/{name}"
    azure = Storage().locate(f"abfss://box@account.dfs.core.windows.net/news/{name}")
    assert azure[1] == f"box/news/{name}"


def test_the_shared_exports_load_right(shared, save):
    cases = [json.loads(line) for line in (shared.parent / "cases.jsonl").read_text().splitlines()]
    cases = [case for case in cases if case["kind"].startswith("file-")]
    assert cases
    for case in cases:
        layout, expected = {"articles": ARTICLE_LAYOUT, "facts": FACT_LAYOUT}[case["table"]], case["expected"]
        fields = [name.replace("day", "day_first") for name in expected]
        for reason, *values in staged(save(case["input"], case["file"]), "reason", *fields, layout=layout):
            assert (reason, [value and str(value) for value in values]) == (None, [*expected.values()]), case["file"]
