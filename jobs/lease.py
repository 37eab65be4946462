"""One writer at a time, where there is no file lock to be had."""

import threading
import time
import uuid

from py4j.protocol import Py4JJavaError

from ..conf.errors import SakiyomiError
from .hadoop import Location

_NAME = "_lease"
LEASE_SECONDS = 60


class Lease:
    """A file that only one writer can create, renewed while it is held. A dead writer's expires."""

    def __init__(self, root: Location) -> None:
        self._root = root
        self._released = threading.Event()

    def acquire(self) -> None:
        age = self._root.age(_NAME)
        if age is not None and age > LEASE_SECONDS:
            (self._root / _NAME).delete()
        try:
            self._root.put(_NAME, uuid.uuid4().hex, overwrite=False)
        except Py4JJavaError as error:
            if "Already" not in str(error.java_exception):
                raise
            raise SakiyomiError(
                f"another job is writing to {self._root.uri}. Run this one after it; if that job died, its lease "
                f"ends within {LEASE_SECONDS} s."
            ) from None
        self._released.clear()
        self._renewer = threading.Thread(target=self._renew, daemon=True)
        self._renewer.start()

    def release(self) -> None:
        self._released.set()
        self._renewer.join()
        (self._root / _NAME).delete()

    def _renew(self) -> None:
        while not self._released.wait(LEASE_SECONDS / 4):
            self._root.put(_NAME, str(time.time()), overwrite=True)
