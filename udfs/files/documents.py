"""Records from JSON: lines, arrays, and the responses of news APIs."""

import io
import json
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from typing import Any

from ...conf.errors import SakiyomiError
from .columns import Layout
from .json_window import JsonWindow
from .opened import Opened
from .raw import MAX_DEPTH, MAX_RECORD, Raw

_ENVELOPES = ("response", "articles", "results", "docs", "data", "items", "records", "facts", "entities")
_RECORDS_OWN = ("title", "headline", "text", "body", "content", "subject", "name")
_ITEMS_TRIED = 20
# Numbers stay as they were written, so that 1.10 and long ids survive.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)


def read_json_lines(file: Opened, layout: Layout) -> Iterator[Raw]:
    return _line_records(file.lines(), layout, file.name)


def _line_records(lines: Iterable[str], layout: Layout, source: str) -> Iterator[Raw]:
    positions = count(1)
    for line in lines:
        if not line.strip():
            next(positions)
            continue
        try:
            document = _DECODER.decode(line)
        except json.JSONDecodeError:
            yield Raw(next(positions), {}, "not valid JSON", line)
        except RecursionError:
            raise _too_deep(source) from None
        else:
            yield from _records(_unwrapped(document, layout), positions, source)


def read_json(file: Opened, layout: Layout) -> Iterator[Raw]:
    """One document; or JSON Lines, which Spark and others also save as .json."""
    start, rest, source = file.text.read(MAX_RECORD), file.lines(), file.name
    top = islice(filter(str.strip, io.StringIO(start, newline="")), 2)
    if sum(line.startswith("{") and line.rstrip().endswith("}") for line in top) == 2:
        yield from _line_records(chain(io.StringIO(start + next(rest, ""), newline=""), rest), layout, source)
        return
    window = JsonWindow(start, file.text, _DECODER) if len(start) == MAX_RECORD else None
    try:
        items = _streamed(window, layout, source) if window else _unwrapped(_DECODER.decode(start), layout)
        yield from _records(items, count(1), source)
    except RecursionError:
        raise _too_deep(source) from None
    except json.JSONDecodeError as error:
        where = f"character {window.dropped + error.pos:,}" if window else f"line {error.lineno}, column {error.colno}"
        if error.msg == "Extra data":
            raise SakiyomiError(
                f"{source} is several JSON documents run together (the second is at {where}). "
                "Save each in its own file, or on its own line of a .jsonl file."
            ) from None
        too_long = f" Or a record there is over {MAX_RECORD:,} characters." if window else ""
        raise SakiyomiError(f"{source} is not valid JSON at {where}: {error.msg}.{too_long}") from None


def _too_deep(source: str) -> SakiyomiError:
    return SakiyomiError(f"{source} nests JSON more than {MAX_DEPTH} levels deep.")


def _records(items: Iterable[Any], positions: Iterator[int], source: str) -> Iterator[Raw]:
    for record in items:
        if isinstance(record, dict):
            yield Raw(next(positions), dict(_flattened(record, "", MAX_DEPTH, source)))
        else:
            yield Raw(next(positions), {}, "not a JSON object", _encodable(json.dumps(record, ensure_ascii=False)))


def _holds_records(items: list[Any], layout: Layout) -> bool:
    return any(isinstance(item, dict) and layout.fits(list(item)) for item in items[:_ITEMS_TRIED])


def _lists_in(document: dict, prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for key, value in document.items():
        if isinstance(value, list):
            yield prefix + key, value
        elif isinstance(value, dict) and key in _ENVELOPES:
            yield from _lists_in(value, f"{prefix}{key}.")


def _unwrapped(document: Any, layout: Layout) -> list[Any]:
    """The records of a document, which may itself be one."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    inner = document["response"] if isinstance(document.get("response"), dict) else document
    lists = dict(_lists_in(inner))
    usual = [items for key, items in lists.items() if key in _ENVELOPES]
    # An article may list its own `entities` or `items`, and an envelope may have a date, a title or a description.
    has_own_keys = any(key.lower() in _RECORDS_OWN for key in inner)
    if not lists or (has_own_keys and (not usual or layout.fits(list(inner)))):
        return [document]
    within = (f"{key}.{name}" for key, value in inner.items() if isinstance(value, dict) for name in value)
    matched = layout.match([*inner, *within])
    has_content = any(matched[name] for group in layout.required for name in group if name != layout.date)
    others = [items for key, items in lists.items() if key not in _ENVELOPES]
    others += [[inner[key]] for key in _ENVELOPES if isinstance(inner.get(key), dict)]
    for candidates in [usual] if has_content else [usual, others]:
        if holding := [items for items in candidates if _holds_records(items, layout)]:
            return list(chain.from_iterable(holding))
    if has_content or not usual:
        return [document]
    # Whatever is there, so that it is complained of and not passed over.
    return next(filter(None, [*usual, *(items for items in others if items and isinstance(items[0], dict))]), [])


def _streamed(window: JsonWindow, layout: Layout, source: str) -> Iterator[Any]:
    """The records of a large document: its array, or each array within it that holds records."""
    passed_over: list[Any] = []

    is_found = False

    def within() -> Iterator[Any]:
        nonlocal is_found
        for key in window.keys():  # noqa: SIM118
            if window.peek() == "{" and key in _ENVELOPES:
                yield from within()
            elif window.peek() == "[":
                items = window.items()
                first = list(islice(items, _ITEMS_TRIED))
                if (key in _ENVELOPES or not is_found) and _holds_records(first, layout):
                    is_found = True
                    yield from chain(first, items)
                else:
                    passed_over[:] = first if len(first) > len(passed_over) else passed_over
                    deque(items, maxlen=0)
            else:
                window.value()

    items = window.items() if window.peek() == "[" else within()
    if first := list(islice(items, 1)):
        yield from chain(first, items)
    elif passed_over:
        yield from passed_over
    else:
        raise SakiyomiError(f"{source} is over {MAX_RECORD:,} characters, and holds no array of records.")
    window.end()


def _flattened(record: dict, prefix: str, levels: int, source: str) -> Iterator[tuple[str, str | None]]:
    if not levels:
        raise _too_deep(source)
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.", levels - 1, source)
            continue
        text = value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        yield _encodable(prefix + key), text and _encodable(text)


def _encodable(text: str) -> str:
    """JSON can escape half of an emoji, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
