import os
import socket

import pytest
from distributed import LocalCluster

import prowess
from prowess.systems import SYSTEMS
from tests.analysis.games import Tally, duels, races
from tests.support import ROOT, invented_matches, run

CLUB = ROOT / "examples" / "club.csv"


def notes(tuning):
    return dict(tuning.parameters["parameter", "note"].drop_nulls().rows())


def test_it_finds_what_made_the_games():
    tuning = prowess.tune(duels(20_000, advantage=70, draws=0.3), "elo")
    assert tuning.system.advantage == pytest.approx(70, abs=8)
    assert tuning.system.draw_rate == pytest.approx(0.3, abs=0.015)
    # Skills never change in these games.
    assert tuning.system.k < prowess.Elo().k / 2
    assert tuning.after < tuning.before


def test_no_setting_on_a_grid_does_better():
    games = duels(5000, advantage=-40)
    tuned = prowess.tune(games, "elo", shrinkage=0)
    grid = [prowess.Elo(k=k, advantage=advantage) for k in (6, 9, 13, 20) for advantage in (-55, -40, -25)]
    assert tuned.after < prowess.compare(games, grid, holdout=1).table["log_loss"][0] + 1e-5


def test_little_data_moves_parameters_little():
    games = duels(12, advantage=400, seed=3)
    free, shrunk = (prowess.tune(games, "elo", shrinkage=shrinkage).system for shrinkage in (0, 1))
    assert 0 < shrunk.advantage < 0.9 * free.advantage
    assert 16 < shrunk.k < 64
    assert shrunk.draw_rate > 0.01


def test_what_the_data_cannot_inform_is_left_alone():
    undated_and_neutral = duels(200).with_columns(neutral=True)
    tuning = prowess.tune(undated_and_neutral, prowess.Glicko(deviation=200), fixed=["deviation"], budget=16)
    assert notes(tuning) == {"deviation": "fixed"} | dict.fromkeys(
        ("advantage", "growth"), "no effect on these matches"
    )
    assert (tuning.system.advantage, tuning.system.growth, tuning.system.deviation) == (0, 63.2, 200)


def test_a_system_from_outside_the_package_is_tuned_draws_and_all():
    tuning = prowess.tune(duels(3000, draws=0.25), Tally())
    assert type(tuning.system) is Tally
    assert tuning.system.step < 0.3
    # Half of e to the minus 0.69 is a quarter.
    assert tuning.system.decisiveness == pytest.approx(0.69, abs=0.15)
    assert list(notes(tuning)) == ["unused"]


def test_free_for_alls_are_tuned_on_pair_order():
    tuning = prowess.tune(races(150), prowess.Elo(k=200), budget=40, shrinkage=0)
    assert tuning.measure == "pair_order"
    assert tuning.after > tuning.before
    assert tuning.system.k < 200


@pytest.mark.parametrize("name", SYSTEMS)
def test_every_system_is_tuned_and_saved(name, tmp_path):
    tuning = prowess.tune(list(invented_matches(30)), name, budget=8)
    tuning.save(tmp_path / "tuned.toml")
    assert prowess.system(tmp_path / "tuned.toml") == tuning.system
    assert tuning.system.name == name


def test_the_seed_decides_the_result_and_progress_runs_to_its_end():
    games, steps = duels(300), []
    first = prowess.tune(games, "elo", progress=lambda *step: steps.append(step))
    assert first.system == prowess.tune(games, "elo").system != prowess.tune(games, "elo", seed=1).system
    assert steps == sorted(steps)
    assert steps[0][0] < steps[-1][0] == steps[-1][1]


def test_a_dask_cluster_gives_the_same_result(tmp_path):
    games = duels(5000, advantage=50, draws=0.1)
    games.write_csv(tmp_path / "games.csv")
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        address = cluster.scheduler_address
        run(
            "tune",
            "games.csv",
            "--system",
            "elo",
            "--output",
            "elo.toml",
            "--scheduler",
            address,
            cwd=tmp_path,
        )
        assert prowess.system(tmp_path / "elo.toml") == prowess.tune(games, "elo").system
        with cluster.get_client() as client:
            assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
            options = {"source": races(40), "systems": ["elo", "glicko"], "tune": True, "budget": 16}
            assert prowess.compare(**options, scheduler=client).table.equals(prowess.compare(**options).table)


def test_a_scheduler_that_does_not_answer_is_named():
    hurry = {**os.environ, "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "0.2s"}
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        refusal = run("tune", CLUB, "--system", "elo", "--scheduler", address, env=hurry, code=2).stderr
    assert f"cannot use the Dask scheduler at {address}" in refusal


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed": ["kk"]}, "Did you mean 'k'"),
        ({"seed": -1}, "seed"),
        ({"budget": 0}, "budget"),
        ({"shrinkage": float("nan")}, "shrinkage"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(prowess.ProwessError, match=message):
        prowess.tune(duels(10), "elo", **options)


def test_the_command_writes_settings_that_rate_takes(tmp_path):
    settings = tmp_path / "club.toml"
    printed = run("tune", CLUB, "--system", "elo", "--set", "k=20", "--output", settings).stdout
    assert "log loss went from" in printed
    assert prowess.system(settings) == prowess.tune(CLUB, prowess.Elo(k=20), fixed=["k"]).system
    assert run("rate", CLUB, "--system", settings).stdout != run("rate", CLUB, "--system", "elo").stdout
    assert ".toml" in run("tune", CLUB, "--output", tmp_path / "club.txt", code=2).stderr


def test_values_given_as_fixed_are_not_silently_dropped():
    with pytest.raises(prowess.InvalidInputError, match="fixed lists names"):
        prowess.tune(CLUB, "elo", fixed={"k": 20})


def test_settings_are_saved_only_under_a_name_that_loads(tmp_path):
    with pytest.raises(prowess.InvalidInputError, match=r"ends in \.toml"):
        prowess.tune(CLUB, "elo", budget=8).save(tmp_path / "settings.json")
