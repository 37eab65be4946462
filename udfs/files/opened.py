"""A file as its reader is given it."""

import io
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TextIO

from ...conf.errors import SakiyomiError
from .raw import MAX_RECORD


@dataclass(frozen=True)
class Opened:
    """`stream` gives its bytes, unpacked. `again` opens it a second time."""

    name: str
    stream: Any
    encoding: str
    again: Callable[[], AbstractContextManager["Opened"]]

    @cached_property
    def text(self) -> TextIO:
        return io.TextIOWrapper(self.stream, "utf-8-sig" if self.encoding == "utf-8" else self.encoding, newline="")

    def lines(self) -> Iterator[str]:
        """Those that are left."""
        while line := self.text.readline(MAX_RECORD):
            if len(line) == MAX_RECORD:
                raise SakiyomiError(f"{self.name} has a line of over {MAX_RECORD:,} characters.")
            yield line
