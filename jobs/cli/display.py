"""Shows the logger's messages, and how far the newest step is: as a bar at a terminal, or else a line now and then."""

import logging
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from tqdm import tqdm

from ..runtime.progress import LOG

if TYPE_CHECKING:
    from ..runtime.meters import Meter

_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_BETWEEN_LINES = 60
_BYTES_IN_MB = 1_000_000


class Display(logging.Handler):
    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self._stream, self._turn = stream, threading.RLock()
        self._meter: Meter | None = None
        self._bar: tqdm | None = None
        self._step_began: float | None = None
        self._last_line = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        with self._turn:
            self._clear()
            print(record.getMessage(), file=self._stream, flush=True)
            meter, self._last_line = getattr(record, "meter", None), time.monotonic()
            if meter is None or meter is not self._meter:
                self._meter, self._step_began = meter, time.monotonic()

    def end_step(self) -> None:
        """Clear the bar, as for results."""
        with self._turn:
            self._clear()
            self._meter = self._step_began = None

    def refresh(self) -> None:
        with self._turn:
            self._show_step()

    def _show_step(self) -> None:
        if self._step_began is None or not LOG.isEnabledFor(logging.INFO):
            return
        seconds = time.monotonic() - self._step_began
        done = self._meter.done if self._meter else 0
        if self._meter and done == self._meter.total:
            self._clear()
            self._meter = None
        if self._meter and self._stream.isatty():
            self._draw(self._meter, done, seconds)
        elif time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            state = _state(self._meter, done, seconds) if self._meter else f"{_duration(seconds)} so far"
            print(f"  {state}", file=self._stream, flush=True)
            self._last_line = time.monotonic()

    def _draw(self, meter: "Meter", done: int, seconds: float) -> None:
        if self._bar is None:
            layout = "  {percentage:3.0f}% |{bar:20}| {desc}" if meter.total else "  {desc}"
            # tqdm's own way draws nothing on a terminal that gives no size, as a container's may.
            size = shutil.get_terminal_size()
            fitted = {"ncols": size.columns - 1, "nrows": size.lines}
            self._bar = tqdm(total=meter.total, file=self._stream, bar_format=layout, leave=False, **fitted)
        self._bar.n = done
        self._bar.set_description_str(_state(meter, done, seconds))
        self._last_line = time.monotonic()

    def _clear(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def _state(meter: "Meter", done: int, seconds: float) -> str:
    scale, unit = (_BYTES_IN_MB, "MB") if meter.unit == "bytes" else (1, meter.unit)
    if not meter.total:
        return f"{done / scale:,.0f} {unit} in {_duration(seconds)}"
    places = 1 if scale > 1 and meter.total < 10 * scale else 0
    amounts = f"{done / scale:,.{places}f} of {meter.total / scale:,.{places}f} {unit}"
    return f"{amounts}, about {_duration(seconds * (meter.total - done) / done)} left" if done else amounts


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


@contextmanager
def displayed(stream: TextIO) -> Iterator[Display]:
    display, finished = Display(stream), threading.Event()

    def watch() -> None:
        while not finished.wait(_SECONDS_BETWEEN_LOOKS):
            display.refresh()

    watcher = threading.Thread(target=watch, daemon=True)
    LOG.addHandler(display)
    watcher.start()
    try:
        yield display
    finally:
        finished.set()
        watcher.join()
        LOG.removeHandler(display)
        display.end_step()
