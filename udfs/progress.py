"""How work in any process tells of its progress, to whoever is listening."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[int], None] | None] = ContextVar("listener", default=None)


def advance(amount: int) -> None:
    """So many more bytes or sentences are done."""
    if amount and (listener := _listener.get()):
        listener(amount)


@contextmanager
def heard_by(listener: Callable[[int], None]) -> Iterator[None]:
    before = _listener.get()
    _listener.set(listener)
    try:
        yield
    finally:
        # Not by a token, as an abandoned generator can be closed from another thread.
        _listener.set(before)
