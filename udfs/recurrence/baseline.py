"""What a model has to beat."""

import numpy as np

from ...conf.settings import Settings
from .model import Answer, Matches, RecurrenceModel, declined, iso
from .series import Archive, smoothed

_YEAR = 365


class LastYearsPeak(RecurrenceModel):
    """A year after the busiest day of the last year."""

    name, version = "last year's peak", 1

    def answer(self, matches: Matches, archive: Archive, settings: Settings) -> Answer:
        counts = archive.counts(matches.days, matches.counts)[-_YEAR:]
        if not counts.any():
            return declined("no article in the last year")
        busiest = matches.as_of - len(counts) + 1 + int(np.argmax(counts + smoothed(counts, 2) / 10))
        day = iso(busiest + _YEAR)
        return {"periodic": True, "next_date": day, "next_earliest": day, "next_latest": day}
