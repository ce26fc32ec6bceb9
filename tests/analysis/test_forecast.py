"""Forecasts of fixtures, ratings as of a date, and standings in a context."""

import io
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest
from pytest import approx

import prowess
from tests.support import invented_matches, run

SEASON = """date,home_team,away_team,home_score,away_score
2024-03-02,Ash,Birch,2,0
2024-03-09,Cedar,Ash,,
2024-03-16,Birch,Cedar,1,0
2024-03-23,Ash,Cedar,3,1
2024-03-30,Birch,Ash,,
2024-03-30,Cedar,Dove,,
"""


def elo_expectation(rating, rival):
    return 1 / (1 + 10 ** ((rival - rating) / 400))


def expected_scores(forecasts):
    return (forecasts["win"] + forecasts["draw"] / 2).to_list()


@pytest.fixture
def season(tmp_path):
    path = tmp_path / "season.csv"
    path.write_text(SEASON)
    return path


def test_the_unplayed_rows_are_forecast_in_their_order_each_with_the_ratings_of_its_date(season):
    done = run("forecast", season, "--system", "elo", "--format", "csv")
    odds = pl.read_csv(io.StringIO(done.stdout))
    assert odds.columns == ["match", "date", "a", "b", "win", "draw", "loss"]
    assert odds["a", "b"].rows() == [("Cedar", "Ash"), ("Birch", "Ash"), ("Cedar", "Dove")]
    birch = 1484 + 32 * (1 - elo_expectation(1484, 1500))
    cedar = 1500 - (birch - 1484)
    gain = 32 * (1 - elo_expectation(1516, cedar))
    by_hand = [elo_expectation(1500, 1516), elo_expectation(birch, 1516 + gain), elo_expectation(cedar - gain, 1500)]
    assert expected_scores(odds) == approx(by_hand)
    assert "taken as newcomers: 'Dove'" in done.stderr


def test_a_mistyped_fixture_is_pointed_out(season):
    fixtures = pl.DataFrame({"home_team": ["ASH", "Cedr"], "away_team": ["Birch", "Ash"]})
    with pytest.warns(UserWarning, match=r"newcomers: 'Cedr' \(did you mean 'Cedar'\?\)$"):
        assert prowess.replay(season).forecast(fixtures)["match"].to_list() == [1, 2]


def test_a_history_with_nothing_to_forecast_says_what_to_give(tmp_path):
    (tmp_path / "all.csv").write_text("winner,loser\nAnn,Ben\n")
    assert "--fixtures" in run("forecast", tmp_path / "all.csv", code=2).stderr


@pytest.mark.parametrize("system", ["adaptive", "glicko2"])
def test_past_fixtures_get_the_odds_that_the_replay_gave_before_those_matches(system):
    matches = [
        prowess.Match(sides=each.sides, ranks=each.ranks, date=each.date, home=each.home, context=each.context)
        for each in invented_matches(80, shapes=[(1, 1)])
    ]
    fixtures = pl.DataFrame(
        [(each.date, each.sides[0][0], each.sides[1][0], not each.home, each.context) for each in matches[-2::-1]],
        ["date", "a", "b", "neutral", "context"],
        orient="row",
    )
    result = prowess.replay(matches, system)
    made = result.forecasts[-2::-1]
    assert result.forecast(fixtures)["win"].to_list() == approx(made["win"].to_list())
    assert made["date", "a", "b"].rows() == fixtures["date", "a", "b"].rows()


def test_as_of_rates_only_the_matches_until_then(season):
    result = prowess.replay(season, "elo")
    assert result.as_of("2024-03-02").standings["player", "rating"].rows() == [("Ash", 1516), ("Birch", 1484)]
    assert prowess.predict(result, "Ash", "Birch", at="2024-03-05")["chance"][0] == approx(elo_expectation(1516, 1484))
    with pytest.raises(prowess.NotFoundError, match="'Cedar' who had played by 2024-03-05"):
        result.as_of("2024-03-05").rating("Cedar")
    assert "1516" in run("rate", season, "--system", "elo", "--as-of", "2024-03-10").stdout
    assert "no match had been played" in run("rate", season, "--as-of", "2020-01-01", code=2).stderr


def test_dates_are_needed_for_as_of_and_inactive_days():
    games = pl.DataFrame({"winner": ["Ann"], "loser": ["Ben"]})
    for options in ({"as_of": "2024-01-01"}, {"inactive_days": 30}):
        with pytest.raises(prowess.InvalidInputError, match="need a date on every match"):
            prowess.replay(games, **options)


def test_idle_players_leave_the_standings(tmp_path):
    (tmp_path / "games.csv").write_text("date,winner,loser\n2010-01-01,Old,Ann\n2020-01-01,Ann,Ben\n")
    listed = run("rate", tmp_path / "games.csv", "--system", "elo", "--inactive-days", "365", "--format", "csv").stdout
    assert pl.read_csv(io.StringIO(listed))["rank", "player"].rows() == [(1, "Ann"), (2, "Ben")]


@pytest.mark.parametrize("system", ["adaptive", "elo"])
def test_standings_in_a_context(system):
    rows = [("Ann", "Ben", "Clay"), ("Ben", "Ann", "Grass")] * 30 + [("Cy", "Ann", "Grass")]
    games = pl.DataFrame(rows, ["winner", "loser", "context"], orient="row")
    result = prowess.replay(games.with_columns(date=datetime(2024, 1, 1, tzinfo=UTC)), system)
    assert result.standings_in("clay")["player", "wins", "losses"].rows() == [("Ann", 30, 0), ("Ben", 0, 30)]
    assert result.standings_in("Grass")["player"].to_list()[:2] == ["Ben", "Ann"]
    with pytest.raises(prowess.NotFoundError, match="Did you mean 'Clay'"):
        result.standings_in("Caly")


def test_integer_ids_come_back_as_integers():
    games = pd.DataFrame({"match": [10, 11], "winner": [1, 2], "loser": [2, 3]})
    result = prowess.replay(games)
    assert sorted(result.standings["player"]) == [1, 2, 3]
    assert result.history["match", "player"].rows() == [(10, 1), (10, 2), (11, 2), (11, 3)]
    assert result.forecasts["match", "a", "b"].rows() == [(10, 1, 2), (11, 2, 3)]
    assert result.features["match", "a", "b"].rows() == [(10, 1, 2), (11, 2, 3)]


def test_a_file_grouped_by_pair_is_rated_with_skills_held_still():
    """The pair's two hundred meetings are level, whichever half of them stands last."""
    pairs = [("Ann", "Ben"), ("Ann", "Cy"), ("Ann", "Dee"), ("Ben", "Cy"), ("Ben", "Dee"), ("Cy", "Dee")]
    rows = [(*pair, "left" if vote % 2 else "right") for pair in pairs for vote in range(200)]
    votes = pl.DataFrame(rows, ["left", "right", "winner"], orient="row")
    result = prowess.replay(votes)
    assert (result.system.drift, result.system.form, result.system.step) == (0, 0, 0)
    assert any("held still" in note for note in result.notes)
    assert prowess.replay(votes, prowess.Adaptive(step=5)).system.step == 5
    assert prowess.tune(votes, budget=10).system.drift == 0


@pytest.mark.parametrize("command", [["forecast"], ["forecast", "--hindsight"], ["simulate"]], ids=str)
def test_an_unknown_context_is_pointed_out_once(tmp_path, command):
    (tmp_path / "season.csv").write_text(SEASON)
    (tmp_path / "next.csv").write_text("date,home,away,context\n2024-04-06,Ash,Birch,moon\n")
    assert run(*command, "season.csv", "--fixtures", "next.csv", cwd=tmp_path).stderr.count("'moon'") == 1
