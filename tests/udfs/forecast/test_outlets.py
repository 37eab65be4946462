import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import spearmanr

from sakiyomi.udfs.forecast.outlets import outlet_keys, reliabilities


@pytest.mark.parametrize(
    "spellings",
    [
        ["Mail", "Daily Mail", "www.dailymail.co.uk", "Mail on Sunday", "MailOnline"],
        ["Marca", "Marca via Mail", "Marca - in Spanish", "marca.com", "Marca, via Sun"],
        ["The Guardian", "Theguardian.com", "https://www.theguardian.com/football", "Guardian"],
        ["Football.London", "Football London"],
        ["L'Équipe (in French)", "lequipe.fr"],
    ],
)
def test_an_outlets_spellings_share_a_key(spellings):
    keys = outlet_keys(pd.Series([*spellings, "Sun"]), {})
    assert keys[:-1].nunique() == 1
    assert keys[0] not in ("", keys.iloc[-1])


def test_a_users_mapping_merges_and_splits():
    own = {"Standard": "London Paper", "The Star": "Sheffield Star"}
    keys = outlet_keys(pd.Series(["standard.co.uk", "London Paper", "The Star", "Daily Star", None]), own)
    assert list(keys) == ["londonpaper", "londonpaper", "sheffieldstar", "star", ""]


@pytest.mark.parametrize(
    ("own", "groups"),
    [
        ({"BBC": "BBC Sport"}, [["BBC", "bbc.co.uk", "BBC via Sun", "BBC Sport"]]),
        ({"The Star": "Sheffield Star"}, [["The Star", "The Star via Sun", "thestar.co.uk"], ["Daily Star"]]),
        ({"Sunday Times": "Sunday Times", "Times": "The Times"}, [["Sunday Times"], ["Times", "The Times"]]),
        ({"Mail": "Hull Daily Mail"}, [["Mail", "Hull Daily Mail"], ["Daily Mail"]]),
        ({"Daily Mail": "Daily Mail"}, [["Daily Mail", "Mail"]]),
    ],
)
def test_a_users_mapping_reaches_every_form_of_a_spelling(own, groups):
    keys = [set(outlet_keys(pd.Series(group), own)) for group in groups]
    assert [len(found) for found in keys] == [1] * len(groups)
    assert len(set.union(*keys)) == len(groups)


def planted(seed):
    """Twenty outlets, of which the worse ones report later, when moves are easier to call."""
    rng = np.random.default_rng(seed)
    odds = rng.normal(-1, 0.9, 20)
    outlet = np.repeat(np.arange(20), rng.integers(100, 500, 20))
    lateness = rng.normal(-0.6 * odds[outlet], 1)
    lateness -= lateness.mean()
    came_true = rng.random(len(outlet)) < expit(odds[outlet] + lateness)
    return expit(odds), reliabilities(outlet, lateness[:, None], came_true.astype(float), 20)


def test_planted_reliabilities_are_recovered_and_covered():
    worlds = [planted(seed) for seed in range(50)]
    assert np.mean([spearmanr(truth, found.rate)[0] for truth, found in worlds]) > 0.9
    assert 0.93 < np.mean([(found.lower < truth) & (truth < found.upper) for truth, found in worlds]) < 0.97


def test_one_lucky_claim_is_shrunk():
    outlet, came_true = np.array([0] * 100 + [1] * 100 + [2]), np.array([1.0, 0, 0, 0] * 25 + [1, 0] * 50 + [1])
    found = reliabilities(outlet, np.zeros((201, 1)), came_true, 3)
    assert found.rate[2] < 0.55
    assert found.upper[2] - found.lower[2] > 2 * (found.upper[1] - found.lower[1])
