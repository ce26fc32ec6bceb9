import dataclasses
import pickle
import subprocess
import sys

import pytest
from pytest import approx

import prowess


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: prowess.system("gliko2"), "Did you mean 'glicko2'"),
        (lambda: prowess.system("glicko2", tua=1), "Did you mean 'tau'"),
        (lambda: prowess.Glicko2(tua=1), "Did you mean 'tau'"),
        (lambda: prowess.Elo(k=-1), "k must be a number from 0"),
        (lambda: prowess.Elo(k="big"), "k must be a number"),
        (lambda: prowess.Elo(provisional_games=1.5), "whole number"),
        (lambda: prowess.Elo(leaver_rule="ban"), "forfeit, bombs"),
        (lambda: prowess.Portal(scale=5000), "10000, 3000"),
        (lambda: prowess.system(prowess.Elo), "not the class Elo"),
        (lambda: prowess.system({"system": "elo"}), "not a dict"),
        (lambda: prowess.system("absent.toml"), "cannot read the settings"),
        (
            lambda: prowess.Glicko2().duel(prowess.Elo().rating(), prowess.Elo().rating(), 1),
            "not a rating of glicko2",
        ),
        (lambda: prowess.Elo().rate([[prowess.Elo().rating()]], [1]), "at least two sides"),
        (lambda: prowess.Elo().rate([[None], [None]]), "needs ranks"),
        (lambda: prowess.Elo().rate([[None], [None]], [1, 2], leavers=[2]), "positions from 0 to 1"),
        (lambda: prowess.Parlor().period(prowess.Parlor().rating(), []), "game by game"),
        (lambda: prowess.Match(sides=[["ann"], [" ANN"]], ranks=[1, 2]).seats(), "listed twice"),
        (lambda: prowess.Match(sides=[["ann"], ["ben"]], ranks=[1, 2], leavers=["cy"]).seats(), "on no side"),
        (lambda: prowess.Match(sides=[["ann"], [""]], ranks=[1, 2]), "must be some text"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(prowess.ProwessError, match=message):
        call()


def test_a_settings_file_as_notepad_saves_it(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes(b'\xef\xbb\xbfsystem = "glicko2"\r\ntau = 0.3\r\n')
    assert prowess.system(path) == prowess.Glicko2(tau=0.3)
    assert prowess.system(str(path), tau=1) == prowess.Glicko2(tau=1)


def test_systems_and_ratings_are_frozen_and_can_be_pickled():
    system = prowess.Glicko2(tau=0.3)
    rating = system.rating(1700, deviation=80, games=40)
    with pytest.raises(dataclasses.FrozenInstanceError):
        system.tau = 1
    with pytest.raises(AttributeError):
        rating.value = 1
    assert pickle.loads(pickle.dumps((system, rating))) == (system, rating)


def test_the_advantage_counts_only_at_home():
    system = prowess.Elo(advantage=400)
    new = system.rating()
    assert system.predict(new, new).expected == approx(0.5)
    assert system.predict(new, new, home=True).expected == approx(10 / 11)
    assert system.duel(new, new, 1, home=True)[0].value == approx(1500 + 32 / 11)
    assert system.chances([new] * 3, home=True) == approx([10 / 12, 1 / 12, 1 / 12])


def test_a_penalty_on_a_scale_with_no_floor_is_a_loss_at_99_to_1():
    system = prowess.Elo(leaver_rule="bombs")
    leaver, _ = system.duel(system.rating(bombs=21), system.rating(), 1, leavers=[0])
    assert leaver.value == approx(1500 - 32 * 0.99)


def test_pooling_rivals_in_a_large_field_stays_close_to_all_pairs():
    system = prowess.Elo()
    levels = [1000 + (side * 7919) % 1500 for side in range(600)]
    after = system.rate([[system.rating(level)] for level in levels], range(600))
    for side in (0, 17, 300, 599):
        expected = sum(1 / (1 + 10 ** ((rival - levels[side]) / 400)) for rival in levels) - 0.5
        assert after[side][0].value == approx(levels[side] + 32 * (599 - side - expected) / 599, abs=0.001)


def test_a_first_duel_loads_no_heavy_library():
    code = (
        "import sys, prowess; s = prowess.system(); s.duel(s.rating(), s.rating(), 1);"
        "print({'numba', 'polars', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
