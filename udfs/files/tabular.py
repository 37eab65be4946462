"""Records from CSV files, wherever the header is and whatever the separator."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from ...conf.errors import SakiyomiError
from .columns import Layout, plain
from .dates import read_date
from .headers import HEADER_WITHIN, distinct, header_among, is_blank
from .opened import Opened
from .quoting import Dialect, Row, read_rows
from .raw import MAX_FIELD, Raw

_SEPARATORS = ",;\t|"


def read_csv(file: Opened, layout: Layout) -> Iterator[Raw]:
    lines, source = file.lines(), file.name
    csv.field_size_limit(MAX_FIELD)
    top = list(islice(lines, HEADER_WITHIN))
    if top and "\0" in top[0]:
        raise UnicodeError
    if "".join(top).lstrip().startswith(("<?xml", "<rss", "<feed")):
        raise SakiyomiError(f"{source} is XML. If it is a feed, end its name in .rss, .atom or .xml.")
    candidates = [(number, separator) for number in range(len(top)) for separator in _SEPARATORS]
    split = [next(csv.reader([top[n][:20_000]], delimiter=s, skipinitialspace=True), []) for n, s in candidates]
    choice = header_among(split, layout, source)
    number, separator = candidates[choice]
    header, dialect = split[choice], Dialect(separator, len(split[choice]))
    is_record = _record_test(header, dialect, layout)

    def unsound_rows(backslashes: bool) -> int:
        with file.again() as again:
            tried = replace(dialect, backslashes=backslashes)
            rows = read_rows(islice(again.lines(), number + 1, None), tried, number + 2, is_record, source)
            return sum(not row.is_sound or len(row.cells or ()) not in (0, dialect.width) for row in rows)

    def uses_backslashes() -> bool:
        with file.again() as again:
            if not any('\\"' in line for line in again.lines()):
                return False
        doubled = unsound_rows(False)
        return doubled > 0 and unsound_rows(True) < doubled

    def body() -> Iterator[str]:
        rest = chain(top[number + 1 :], lines)
        for line in rest:
            if "\\" in line:
                dialect.backslashes = uses_backslashes()
                yield line
                break
            yield line
        yield from rest

    yield from _records(read_rows(body(), dialect, number + 2, is_record, source), header, dialect, layout, source)


def _record_test(header: Sequence[str], dialect: Dialect, layout: Layout) -> Callable[[str], bool]:
    """Whether a line, taken without quoting, is a usable record."""
    places = {name: header.index(found[0]) for name, found in layout.match(header).items() if found}
    first_dialect = replace(dialect)

    def is_record(line: str) -> bool:
        if not (cells := first_dialect.unquoted(line)):
            return False
        given = {name: cells[place].strip() for name, place in places.items()}
        is_filled = all(any(given.get(name) for name in group) for group in layout.required)
        return is_filled and (not layout.date or bool(read_date(given.get(layout.date, "")).days))

    return is_record


def _records(rows: Iterator[Row], header: list[str], dialect: Dialect, layout: Layout, source: str) -> Iterator[Raw]:
    first = headers = distinct(header)
    table, named = "", _named_width(header)
    spellings = _header_spellings(header, layout)
    for row in rows:
        cells = row.cells
        if cells is None:
            yield Raw(row.line, {}, "unbalanced quotes", row.text, table)
        elif is_blank(cells):
            continue
        elif not spellings.isdisjoint(cells) and _is_header(cells, header, layout):
            headers, named, dialect.width = distinct(cells), _named_width(cells), len(cells)
            table = "" if headers == first else repr(headers)
        elif (spare := cells[len(headers) :]) and not is_blank(spare):
            if spellings.issuperset(spare) and len(spare) == len(headers) - 1 and spare != headers[1:]:
                raise SakiyomiError(
                    f"{source}, line {row.line}: another file's header starts in mid-line. Ingest each."
                )
            yield Raw(row.line, {}, "more fields than the header has", row.text, table)
        # People who type a file leave out a row's last separators, but they end its line.
        elif len(cells) < named and not row.text.endswith(("\n", "\r")):
            yield Raw(row.line, {}, "cut short", row.text, table)
        else:
            former = _former_values(row, first, dialect) if table or dialect.backslashes else None
            yield Raw(row.line, dict(zip(headers, cells, strict=False)), None, None, table, former)


def _named_width(header: Sequence[str]) -> int:
    return max(place for place, cell in enumerate(header, 1) if cell.strip())


def _header_spellings(header: Sequence[str], layout: Layout) -> frozenset[str]:
    """Cells that give away the header of a second file, joined to the first."""
    names = {*filter(None, header), *layout.fields, *(it for name in layout.fields for it in layout.wanted(name))}
    return frozenset(spelt for name in names for spelt in (name, name.lower(), name.title(), name.upper()))


def _is_header(cells: list[str], first: list[str], layout: Layout) -> bool:
    """A record can hold words that are headers too: the outlet Time, the kind article, the query search."""
    if cells == first:
        return True
    shared = len({plain(cell) for cell in cells if cell} & set(map(plain, first)))
    if not any(layout.date in group for group in layout.required):
        return shared == len(cells) > 1
    if any(read_date(cell).days for cell in cells):
        return False
    return shared > 1 or layout.fits(cells)


def _former_values(row: Row, first: list[str], dialect: Dialect) -> dict[str, str | None]:
    """0.2.0 read every row by the first header, and took a backslash for itself."""
    cells = row.cells or []
    if dialect.backslashes and "\\" in row.text:
        doubling = Dialect(dialect.separator, len(first))
        try:
            cells = next(doubling.reader(row.text.splitlines(keepends=True)))
        except csv.Error:
            cells = doubling.unquoted(row.text) or cells
    return dict(zip(first, cells, strict=False))
