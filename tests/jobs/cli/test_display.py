import io
import logging
import shutil
import time

import pytest

from sakiyomi.jobs.cli import display
from sakiyomi.jobs.cli.main import main
from sakiyomi.jobs.runtime.meters import start_meter
from sakiyomi.jobs.runtime.progress import LOG
from sakiyomi.jobs.runtime.scratch import Scratch
from sakiyomi.udfs.progress import advance


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def _heard(caplog):
    caplog.set_level(logging.INFO, LOG.name)


def shown_during_one_task(spark, stream, folder):
    """The task does a quarter of its work, and goes on only when that has been shown."""
    seen = folder / "seen"

    def work(batches):
        advance(250)
        deadline = time.monotonic() + 60
        while not seen.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        advance(750)
        yield from batches

    write = stream.write
    stream.write = lambda text: ("250 of" in text and seen.touch(), write(text))[1]
    with Scratch(spark) as scratch, display.displayed(stream):
        meter = start_meter(scratch, "Scoring", 1000, "sentences")
        spark.range(0, 1, 1, 1).mapInArrow(meter.around(work), "id long").collect()
        assert meter.done == 1000
    return stream.getvalue()


def test_a_terminal_has_one_bar_with_units_and_the_time_left(spark, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    first_line, bar = shown_during_one_task(spark, Terminal(), tmp_path).split("\n")
    assert first_line == "Scoring"
    assert any(all(it in drawn for it in ("25%", "250 of 1,000 sentences", "s left")) for drawn in bar.split("\r"))
    assert bar.split("\r")[-2].isspace()


def test_a_log_has_whole_lines(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(display, "_SECONDS_BETWEEN_LINES", 1)
    logged = shown_during_one_task(spark, io.StringIO(), tmp_path)
    assert "\n  250 of 1,000 sentences, about " in logged
    assert "\r" not in logged


@pytest.mark.parametrize(
    ("step", "units"),
    [
        ("ingest articles", {"bytes"}),
        ("ingest wikipedia", {"bytes"}),
        ("tfidf articles", {"bytes"}),
        ("recurrence mentions", {"articles"}),
        ("forecast run", {"articles", "claims"}),
        ("surprises run", {"leads", "sentences"}),
    ],
)
def test_each_steps_work_adds_up_to_its_total(step, units, tour, monkeypatch, tmp_path):
    ended, end = [], Scratch.__exit__
    meters = {}
    made = tour.step(step)
    monkeypatch.setattr(
        display.Display, "emit", lambda _, record: meters.update({record.msg: vars(record).get("meter")})
    )

    def note_and_end(scratch, *error):
        ended[:] = [(it.unit, it.counter.value / it.total) for it in meters.values() if it and it.total]
        end(scratch, *error)

    monkeypatch.setattr(Scratch, "__exit__", note_and_end)
    assert main(made.arguments(tour.inputs, shutil.copytree(made.before, tmp_path / "lake"))) == 0
    assert {unit for unit, _ in ended} == units
    assert [share for _, share in ended] == pytest.approx([1] * len(ended), abs=0.02)
