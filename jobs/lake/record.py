"""What a run has to tell, gathered as it goes."""

import json
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from ..runtime.frames import as_json
from ..runtime.secrets import without_secrets


@dataclass
class Record:
    job: str
    arguments: Mapping[str, Any]
    counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:16])
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    _started: float = field(default_factory=time.monotonic)

    def count(self, name: str) -> None:
        self.counts[name] = self.counts.get(name, 0) + 1

    def row(self, error: str | None) -> dict[str, Any]:
        """Its part of a row of `runs`."""
        return {
            "job": self.job,
            "started_at": self.started_at,
            "seconds": round(time.monotonic() - self._started, 3),
            "error": without_secrets(error),
            "settings": as_json(without_secrets(json.loads(as_json(self.arguments)))),
            "counts": self.counts,
        }
