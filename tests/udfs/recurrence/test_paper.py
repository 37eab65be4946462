import math

import numpy as np
import pytest

from sakiyomi.conf.settings import RecurrencePaper, Settings
from sakiyomi.udfs.recurrence import paper
from sakiyomi.udfs.recurrence.model import Matches
from sakiyomi.udfs.recurrence.queries import parse_queries
from sakiyomi.udfs.recurrence.scanning import SCANNED
from sakiyomi.udfs.recurrence.series import Archive


def test_the_papers_events_by_hand():
    # Scaled to mean 1: [0, 3, 0, 0, 1.5, 2.5, 0]. The moving average is [1, 1, 1, .5, 4/3, 4/3, 5/6].
    weights = np.array([0, 6, 0, 0, 3, 5, 0.0])
    events = paper.events_in(weights, RecurrencePaper(window=3))
    assert [values.tolist() for values in events] == [[1, 4], [1, 5], [1, 2], [3, 4]]
    # Its variance is 0.0714, so with α = 3 the cutoff passes 1.5.
    assert paper.events_in(weights, RecurrencePaper(window=3, alpha=3)).width.tolist() == [1, 1]


def test_the_papers_likelihood_by_hand():
    assert paper.periodicity(np.array([0, 2, 8]), np.array([1, 1, 1]), np.array([1, 5, 9])) == pytest.approx(
        math.exp(-1 / 3 - 0.75 * 0.5)
    )
    modes = np.array([0, 4, 5, 8])
    future, chances = paper.likelihoods(paper.Events(modes, modes, np.ones(4), np.ones(4)), 9, "year")
    # With an event at 12, removing the one at 5 leaves four, evenly spaced.
    assert future[chances.argmax()] == 12
    assert chances.max() == pytest.approx(math.exp(-1 / 4))


@pytest.mark.parametrize("as_of", ["2015-12-31", "2016-01-01"])
def test_the_paper_can_predict_the_current_year(as_of):
    first, last, *days = np.array(["1998-01-01", as_of, *(f"{y}-06-15" for y in range(2000, 2013, 4))], "M8[D]").astype(
        int
    )
    matches = Matches("q", parse_queries(["q"])[0], last, np.array(days), np.ones(4, int), SCANNED.to_frame(), [])
    found = paper.PaperRecurrence().answer(matches, Archive(first, np.ones(last - first + 1)), Settings())
    assert as_of < found["next_earliest"] < found["next_latest"] == "2016-12-31"


def test_the_papers_sample_keeps_each_decades_share():
    days = np.concatenate([np.arange(900), np.arange(4000, 4100)])
    assert np.bincount(days >= 4000, paper.sampled(days, np.ones(1000, int), 100, 0)).tolist() == [90, 10]
