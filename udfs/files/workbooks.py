"""Records from spreadsheets."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO

from lxml import etree

from ...conf.errors import SakiyomiError
from .columns import Layout, plain
from .headers import HEADER_WITHIN, distinct, header_among, is_blank
from .opened import Opened
from .raw import Raw

MAX_BYTES = 256 << 20
_MAX_UNPACKED = 2 << 30
# The reader takes 32 bytes or more for every cell between a sheet's first value and its last.
_MAX_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb"<(?:\w+:)?c [^<>]*?\br=[\"']([A-Z]{1,3})([0-9]{1,9})[\"'][^<>]*(?<!/)>\s*<(?!/)")


def read_workbook(file: Opened, layout: Layout) -> Iterator[Raw]:
    """The records of every sheet that has the layout's columns. One that nearly has them is an error."""
    import fastexcel

    source = file.name
    if len(content := file.stream.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise SakiyomiError(f"{source} is over {MAX_BYTES >> 20} MB. Save it as CSV.")
    _refuse_if_vast(content, source)
    unread: list[tuple[set[str], SakiyomiError]] = []
    read: list[set[str]] = []
    before = 0
    try:
        book = fastexcel.read_excel(content)
        for name in book.sheet_names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars().fill_null("")
            top = sheet.head(HEADER_WITHIN).rows()
            try:
                number = header_among(top, layout, f"{source}, sheet {name!r},")
            except SakiyomiError as complaint:
                unread.append((next((found for found in map(_words, top) if len(found) > 1), set()), complaint))
                continue
            read.append(_words(top[number]))
            headers = distinct(top[number])
            for position, cells in enumerate(sheet.slice(number + 1).iter_rows(), before + number + 2):
                if not is_blank(cells):
                    yield Raw(position, dict(zip(headers, cells, strict=True)), table=name)
            before += len(sheet)
    except fastexcel.FastExcelError as error:
        raise SakiyomiError(f"{source} is not a readable spreadsheet: {str(error).splitlines()[0]}") from None
    for words, fault in unread:
        if not read:
            raise fault
        # A sheet of notes or totals shares few headers with the data.
        if any(len(words & others) * 2 >= len(others) for others in read):
            raise SakiyomiError(f"{fault} Or move the sheet out of the workbook.")


def _words(cells: Sequence[str]) -> set[str]:
    return {plain(cell) for cell in cells if cell.strip()}


def _refuse_if_vast(content: bytes, source: str) -> None:
    """The old .xls format is no archive, and cannot pass the limit."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED:
            raise SakiyomiError(f"{source} unpacks to over {_MAX_UNPACKED >> 30} GB. Save it as CSV.")
        for name in archive.namelist():
            if name != "content.xml" and not re.fullmatch(r"xl/.*sheet.*\.xml", name, re.IGNORECASE):
                continue
            with archive.open(name) as xml:
                for rows, columns in _ods_extents(xml) if name == "content.xml" else _xlsx_extents(xml):
                    if rows * columns > _MAX_CELLS:
                        raise SakiyomiError(
                            f"{source} has values as far out as row {rows:,} and column {columns:,}, which spans over "
                            f"{_MAX_CELLS:,} cells. Delete any stray cell (Ctrl+End finds it), or save it as CSV."
                        )


def _xlsx_extents(xml: IO[bytes]) -> Iterator[tuple[int, int]]:
    """The last row and column with a value, so far. A sheet's stated size also counts cells with only a style."""
    rows = columns = 0
    tail = b""
    while piece := xml.read(4 << 20):
        if cells := _FILLED_CELL.findall(tail + piece):
            rows = max(rows, *(int(row) for _, row in cells))
            columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
            yield rows, columns
        tail = piece[-500:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _ods_extents(xml: IO[bytes]) -> Iterator[tuple[int, int]]:
    """The same, for a format in which one element stands for any number of rows or cells."""

    def repeats(element: etree._Element, what: str) -> int:
        return int(element.get(f"{element.tag.partition('}')[0]}}}number-{what}-repeated", 1))

    rows = columns = 0
    try:
        for _, element in etree.iterparse(xml, tag=("{*}table-row", "{*}table"), resolve_entities=False):
            if element.tag.endswith("}table"):
                rows = columns = 0
                continue
            rows, place, last = rows + repeats(element, "rows"), 0, 0
            for cell in element.iterchildren(etree.Element):
                place += repeats(cell, "columns")
                last = place if len(cell) or any("value" in key for key in cell.attrib) else last
            if last:
                columns = max(columns, last)
                yield rows, columns
            element.clear()
    except (etree.XMLSyntaxError, ValueError):
        # The reader says what is wrong with it.
        return
