"""Trains the shipped chooser, on the football windows that closed by 2021-01-31.

    python scripts/train_chooser.py LAKE

The lake holds the transfer articles, facts and entities. Run this after any change to the reader or the features.
"""

import json
import sys
from dataclasses import replace
from datetime import date

import sakiyomi
from sakiyomi.conf.settings import DEFAULTS
from sakiyomi.jobs.forecast.default import SHIPPED_CHOOSER, DefaultForecast
from sakiyomi.jobs.forecast.job import corpus_of
from sakiyomi.jobs.lake import running
from sakiyomi.udfs.forecast.choice import UNTAUGHT

LAST_CLOSE = date(2021, 1, 31)


def main():
    model = DefaultForecast()
    with running(sakiyomi.Lake(sakiyomi.start_spark(), sys.argv[1]), "train chooser", DEFAULTS) as job:
        corpus = corpus_of(job, DEFAULTS, [model]).on(LAST_CLOSE)
        windows = [window for window in corpus.closed_windows() if window.window_close <= LAST_CLOSE]
        examples = model.examples(job.scratch, corpus, windows)
        from_nothing = examples._replace(settings=replace(examples.settings, start=UNTAUGHT))
        chooser = model.fit(job.scratch, corpus, from_nothing)["chooser"]
    shipped = {"object_type": corpus.preset.object_type, "learned_until": str(LAST_CLOSE), "chooser": chooser}
    SHIPPED_CHOOSER.write_text(json.dumps(shipped, indent=2) + "\n")


if __name__ == "__main__":
    main()
