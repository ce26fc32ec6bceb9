"""What release 0.1.0 stored still loads. That release wrote the files, from invented matches."""

import json
import tomllib
from pathlib import Path

import pytest
from pytest import approx

import prowess

VECTORS = Path(__file__).parent / "vectors"
STORED = json.loads((VECTORS / "stored_by_0.1.0.json").read_text())


@pytest.mark.parametrize("stored", STORED, ids=lambda stored: stored["system"]["system"])
def test_systems_and_ratings_load_whole_and_give_the_same_odds(stored):
    system = prowess.System.from_dict(stored["system"])
    a, b = map(prowess.Rating.from_dict, stored["ratings"])
    assert a.to_dict().items() >= stored["ratings"][0].items()
    assert system.predict(a, b, home=True, context="clay") == approx(stored["odds"], abs=1e-12)
    assert system.duel(a, b, 1, points=(3, 1))[0].value > a.value


def test_a_settings_file_loads():
    path = VECTORS / "tuned_by_0.1.0.toml"
    assert prowess.system(path).to_dict().items() >= tomllib.loads(path.read_text()).items()


def test_what_was_learnt_is_refused_if_cut_short():
    with pytest.raises(prowess.SettingsError, match="a list of"):
        prowess.Adaptive(learnt=prowess.Adaptive().learnt[:-1])
