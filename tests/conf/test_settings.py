from datetime import date

import pytest

from sakiyomi import SakiyomiError, load_settings
from sakiyomi.conf.presets import Preset, load_preset


def test_overrides_beat_the_file_which_beats_defaults(save):
    config = save("seed = 3\n[forecast]\nleads = [7]\nfacts_through = 2024-01-31\npaper.gamma = 0.1\n", "s.toml")
    settings = load_settings(config, {"seed": "4", "tfidf.stem": "TRUE"})
    assert (settings.seed, settings.tfidf.stem, settings.forecast.leads) == (4, True, (7,))
    assert (settings.forecast.paper.gamma, settings.forecast.paper.threshold) == (0.1, 0.3)
    assert settings.forecast.facts_through == date(2024, 1, 31)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("forecast.paper.treshold", "1", "Did you mean forecast.paper.threshold"),
        ("gamma", "0.1", "Did you mean forecast.paper.gamma"),
        ("seed", "1.5", "whole number"),
        ("forecast.paper.gamma", "0.25", "at most"),
        ("forecast.paper.alpha", "nan", "a number"),
        ("forecast.leads", "7,0", "at least 1"),
        ("forecast.paper.weighting", "liner", "Did you mean linear"),
    ],
)
def test_a_bad_setting_is_explained(key, value, message):
    with pytest.raises(SakiyomiError, match=message):
        load_settings(None, {key: value})


@pytest.mark.parametrize(
    ("as_of", "opens", "closes"),
    [("2020-01-31", "2019-09-01", "2020-01-31"), ("2020-02-01", "2020-01-31", "2020-09-01")],
)
def test_a_day_belongs_to_the_window_that_closes_next(as_of, opens, closes):
    assert list(map(str, load_preset("football").snapshot(date.fromisoformat(as_of)))) == [opens, as_of, closes]


def test_explicit_dates_run_out():
    preset = Preset(name="elections", closes=("2020-11-03", "2024-11-05"))
    assert preset.snapshot(date(2021, 1, 1)).window_close == date(2024, 11, 5)
    with pytest.raises(SakiyomiError, match="no window"):
        preset.snapshot(date(2025, 1, 1))


def test_a_rolling_horizon_learns_only_from_horizons_that_have_passed():
    windows = Preset(horizon_days=180).history(date(2020, 1, 1), date(2022, 1, 1))
    assert len(windows) == 3
    assert all((w.window_close - w.as_of).days == 180 and w.window_close <= date(2022, 1, 1) for w in windows)


@pytest.mark.parametrize(("calendar", "message"), [("", "either closes"), ('closes = ["31-01"]', "MM-DD")])
def test_a_bad_preset_is_explained(save, calendar, message):
    path = save(f'predicate = "p"\nsubject_type = "s"\nobject_type = "o"\n{calendar}', "mine.toml")
    with pytest.raises(SakiyomiError, match=message):
        load_preset(str(path))
