"""Each user's job in brief, reaching every dependency. `make oldest` also runs this on their oldest versions."""

import gzip
import os

import polars as pl
import pyzstd
from pytest import approx

import prowess
from prowess.engine.result import Replay
from tests.support import ROOT, run
from tests.web.servers import Server

CLUB, LEAGUE = ROOT / "examples/club.csv", ROOT / "examples/league.csv"
TWO_GAMES = "date;white;black;result\n2 March 2024;Zoë;Jürgen;1-0\n9 March 2024;Andrés;Björn;½-½\n"
RATINGS = {"Zoë": 1516, "Andrés": 1500, "Björn": 1500, "Jürgen": 1484}


def elo_ratings(source):
    return dict(prowess.replay(source, "elo").standings["player", "rating"].rows())


def test_an_organiser_rates_a_file_however_it_was_saved(tmp_path):
    games = pl.read_csv(TWO_GAMES.encode(), separator=";")
    (tmp_path / "games.csv").write_bytes(TWO_GAMES.encode("cp1252"))
    (tmp_path / "games.csv.gz").write_bytes(gzip.compress(TWO_GAMES.encode()))
    (tmp_path / "games.csv.zst").write_bytes(pyzstd.compress(TWO_GAMES.encode()))
    games.write_excel(tmp_path / "games.xlsx")
    games.write_parquet(tmp_path / "games.parquet")
    games.write_ndjson(tmp_path / "games.jsonl")
    assert [elo_ratings(path) for path in tmp_path.iterdir()] == [RATINGS] * 6


def test_an_organiser_without_a_database_of_time_zones_gets_a_site(tmp_path):
    options = "--timezone", "Europe/Oslo", "--site", "site", "--standings", "table.xlsx"
    run("rate", CLUB, *options, cwd=tmp_path, env=os.environ | {"PYTHONTZPATH": ""})
    assert "Ben Okoro" in (tmp_path / "site/index.html").read_text("utf-8")


def test_an_analyst_compiles_tunes_fits_and_simulates():
    plain = prowess.replay(CLUB, "elo")
    compiled = Replay(prowess.Elo(), plain.table, compiled=True)
    assert compiled.standings["rating"].to_list() == approx(plain.standings["rating"].to_list())
    assert plain.features.height == 200
    tuning = prowess.tune(CLUB, "elo", budget=30)
    assert tuning.after <= tuning.before
    # Ashford is the strongest team of the invented league, and leads it.
    assert prowess.smooth(LEAGUE).standings["player"][0] == "Ashford"
    assert prowess.rank(LEAGUE).standings["player"][0] == "Ashford"
    assert prowess.simulate(LEAGUE, since="2025-09-01", runs=500).places["player"][0] == "Ashford"


def test_a_developer_serves_a_ladder_from_two_workers(database):
    run("ladder", "create", "duel", "--system", "elo", "--public", "--db", database)
    key = run("key", "create", "--scope", "admin", "--db", database).stdout.strip()
    with Server(database, "--workers", 2) as server, server.client(key) as client:
        match = {"id": "g1", "sides": ["ann", "ben"], "ranks": [1, 2]}
        assert client.post("/api/v1/ladders/duel/matches", json=match).status_code == 201
        assert client.get("/api/v1/ladders/duel/players/ann").json()["rating"] == 1516
        assert "1516" in client.get("/ladders/duel", follow_redirects=True).text
        assert [client.get(path).status_code for path in ("/docs", "/openapi.json", "/metrics")] == [200] * 3
