"""Settings from their defaults, a TOML file and KEY=VALUE overrides, in that order."""

import dataclasses
import math
import tomllib
from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin

from .errors import SakiyomiError, unknown
from .settings import DEFAULTS, Settings

Section = TypeVar("Section")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_EXPECTED = {bool: "true or false", int: "a whole number", float: "a number", date: "a date (YYYY-MM-DD)", str: "text"}


def load_settings(config: str | Path | None = None, overrides: Mapping[str, Any] | None = None) -> Settings:
    """For example `load_settings("my.toml", {"forecast.paper.threshold": 0.5})`."""
    return changed(DEFAULTS, {**(read_toml(Path(config)) if config else {}), **(overrides or {})})


def read_toml(path: Path) -> dict[str, Any]:
    """The file's values by dotted key."""
    try:
        return dict(_flattened(tomllib.loads(path.read_text("utf-8-sig"))))
    except (OSError, ValueError, RecursionError) as error:
        raise SakiyomiError(f"cannot read {path}: {error}") from None


def leaves(section: Any, prefix: str = "") -> Iterator[tuple[str, dataclasses.Field]]:
    """Each setting under its dotted key."""
    for field in dataclasses.fields(section):
        if dataclasses.is_dataclass(field.default):
            yield from leaves(field.default, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, field


def changed(section: Section, values: Mapping[str, Any]) -> Section:
    """A copy of `section` with the values of the given dotted keys, checked."""
    fields = dict(leaves(section))
    for key, value in values.items():
        if key not in fields:
            same_ending = [known for known in fields if known.endswith("." + key.rpartition(".")[2])]
            raise unknown("setting", key, same_ending or fields)
        section = _replaced(section, key, _typed(key, value, fields[key].type, fields[key].metadata))
    return section


def _flattened(tables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tables.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _replaced(section: Any, key: str, value: Any) -> Any:
    name, _, rest = key.partition(".")
    return dataclasses.replace(section, **{name: _replaced(getattr(section, name), rest, value) if rest else value})


def _typed(key: str, value: Any, kind: Any, limits: Mapping[str, Any]) -> Any:
    if isinstance(kind, UnionType):
        return None if value in (None, "") else _typed(key, value, get_args(kind)[0], limits)
    if get_origin(kind) is tuple:
        items = value if isinstance(value, list | tuple) else str(value).strip("[]").split(",")
        return tuple(_typed(key, str(item).strip(), get_args(kind)[0], limits) for item in items if item != "")
    if get_origin(kind) is Literal:
        if value not in get_args(kind):
            raise unknown(key, str(value), get_args(kind))
        return value
    parse = {bool: lambda text: _TRUTH[text.lower()], date: date.fromisoformat}.get(kind, kind)
    try:
        typed: Any = parse(str(value))
        if isinstance(value, list) or (kind is float and not math.isfinite(typed)):
            raise ValueError
    except (ValueError, KeyError):
        raise SakiyomiError(f"{key} must be {_EXPECTED[kind]}, not {value!r}.") from None
    if limits["least"] is not None and typed < limits["least"]:
        raise SakiyomiError(f"{key} must be at least {limits['least']}, not {value}.")
    if limits["most"] is not None and typed > limits["most"]:
        raise SakiyomiError(f"{key} must be at most {limits['most']}, not {value}.")
    return typed
