import io
import json
import os
import pty
import subprocess
import sys

import polars as pl
import pytest
from pytest import approx

from prowess.systems import SYSTEMS
from tests.support import ROOT, run

CLUB = ROOT / "examples/club.csv"


@pytest.fixture
def one_game(tmp_path):
    path = tmp_path / "one.csv"
    path.write_text("date,a,b,score\n2024-03-02,ann,ben,1\n")
    return path


def test_formats(one_game):
    options = ("rate", one_game, "--system", "elo", "--set", "k=25")
    assert [line.split()[:3] for line in run(*options).stdout.splitlines()] == [
        ["rank", "player", "rating"],
        ["1", "ann", "1512"],
        ["2", "ben", "1488"],
    ]
    assert [row["rating"] for row in json.loads(run(*options, "--format", "json").stdout)] == [1512.5, 1487.5]
    table = pl.read_csv(io.StringIO(run(*options, "--format", "csv").stdout))
    assert table.columns == [
        "rank",
        "player",
        "rating",
        "deviation",
        "games",
        "wins",
        "draws",
        "losses",
        "provisional",
        "last_played",
    ]


def test_history_forecasts_and_a_start_from_earlier_standings(one_game, tmp_path):
    run("rate", one_game, "--system", "elo", "--standings", "then.csv", cwd=tmp_path)
    run(
        "rate",
        one_game,
        "--system",
        "elo",
        "--start",
        "then.csv",
        "--history",
        "h.csv",
        "--forecasts",
        "f.parquet",
        cwd=tmp_path,
    )
    assert list(pl.read_csv(tmp_path / "h.csv")["before"]) == [1516, 1484]
    ((win, draw),) = pl.read_parquet(tmp_path / "f.parquet")["win", "draw"].rows()
    assert win + draw / 2 == approx(1 / (1 + 10 ** (-32 / 400)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--system", "ello"], "Did you mean 'elo'"),
        (["--set", "k"], "--set takes"),
        (["--system", "elo", "--set", "k=nan"], "k must be a number"),
        (["--history", "x.csv", "--forecasts", "x.csv"], "a file of their own"),
    ],
)
def test_bad_options(one_game, options, message):
    assert message in run("rate", one_game, *options, code=2, cwd=one_game.parent).stderr


def test_systems_lists_every_system_and_parameter():
    assert [line.split()[0] for line in run("systems").stdout.splitlines()[1:]] == list(SYSTEMS)
    assert "tau" in run("systems", "glicko2").stdout


def test_a_small_file_loads_neither_numba_nor_numpy():
    imported = run("rate", CLUB, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert not {"numba", "numpy"} & {line.rpartition("|")[2].strip() for line in imported.splitlines()}


def test_a_long_run_shows_progress_on_a_terminal_and_is_compiled_once(tmp_path):
    # A shorter history would run as plain Python, and be compiled only after the command had ended.
    players = pl.int_range(800_000, eager=True) % 1000
    pl.DataFrame({"a": players, "b": players + 1, "score": players % 2}).write_csv(tmp_path / "long.csv")
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_DEBUG_CACHE": "1", "TERM": "xterm"}
    arguments = ["rate", str(tmp_path / "long.csv"), "--system", "elo"]
    assert "data saved" in run(*arguments, env=environment).stdout
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "prowess", *arguments]
    again = subprocess.check_output(command, stderr=terminal, env=environment, text=True)
    assert b"Rating" in os.read(screen, 100_000)
    assert "data loaded" in again
    assert "data saved" not in again


def test_real_games_with_disconnects(shared):
    done = run("rate", shared / "data/go_tygem.csv.gz", "--system", "portal", "--format", "csv")
    standings = pl.read_csv(io.StringIO(done.stdout))
    games = pl.read_csv(shared / "data/go_tygem.csv.gz")
    finished = games.filter(quit_a=0, quit_b=0).height
    assert standings.height == pl.concat([games["a"], games["b"]]).n_unique()
    assert standings["wins"].sum() + standings["draws"].sum() / 2 == finished
    assert standings["bombs"].max() == 50
