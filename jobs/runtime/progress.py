"""Progress, through the `sakiyomi` logger. The command line shows it on stderr."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

LOG = logging.getLogger("sakiyomi")
say = LOG.info


@contextmanager
def quietly() -> Iterator[None]:
    LOG.disabled = True
    try:
        yield
    finally:
        LOG.disabled = False
