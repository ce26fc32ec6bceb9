import json

import pandas as pd
import pytest

import prowess
from tests.support import run

# Under Elo each winner stands at 1516 and each loser at 1484.
GAMES = 'winner,loser\nAnn,Ben\n"Roe, Cy",C++\n'
FAVOURITE = 1 / (1 + 10 ** (-32 / 400))


@pytest.fixture(params=["file", "ladder"])
def source(request, tmp_path):
    """The arguments that name the ratings."""
    (tmp_path / "games.csv").write_text(GAMES)
    if request.param == "file":
        return [tmp_path / "games.csv", "--system", "elo"]
    with prowess.Ladder.create(tmp_path / "club.db", "chess", "elo") as ladder:
        ladder.import_matches(tmp_path / "games.csv")
    return ["--db", tmp_path / "club.db", "--ladder", "chess"]


def rows(*arguments):
    return json.loads(run(*arguments, "--format", "json").stdout)


def test_predict_gives_the_odds_of_players_teams_and_fields(source):
    first, second = rows("predict", *source, "ann+Roe, Cy", "C++")
    assert (first["players"], second["players"]) == (["ann", "Roe, Cy"], ["C++"])
    assert first["win"] + first["draw"] / 2 == pytest.approx(FAVOURITE) == first["chance"]
    assert (second["win"], second["loss"]) == (first["loss"], first["win"])
    field = [side["chance"] for side in rows("predict", *source, "Ann", "Ben", "Zed", "--newcomers")]
    assert field[0] > field[2] > field[1]
    assert sum(field) == pytest.approx(1)


def test_balance_evens_teams_and_keeps_parties(source):
    assert [team["rating"] for team in rows("balance", *source, "Ann", "Ben", "Roe, Cy", "C++")] == [
        1500,
        1500,
    ]
    printed = run("balance", *source, "Ann+Roe, Cy", "Ben", "C++").stdout.splitlines()
    assert printed[1].split()[:5] == ["Ann", "+", "Roe,", "Cy", "1516"]


def test_mistakes_are_named(source):
    assert "'Anne'" in run("predict", *source, "Anne", "Ben", code=2).stderr
    assert "listed twice" in run("balance", *source, "Ann", "Ben", "ANN", code=2).stderr
    assert "two sides" in run("predict", *source, "Ann", code=2).stderr


def test_predict_in_python_passes_on_the_circumstances():
    matches = [prowess.Match(sides=["ann", "ben"], ranks=[1, 2], date="2024-01-01")]
    result = prowess.replay(matches, prowess.Glicko(advantage=50))

    def chance(**circumstances):
        return prowess.predict(result, "ann", ["ben"], **circumstances)["chance"][0]

    assert 0.5 < chance(at="2025-01-01") < chance() < chance(home=True)
    with pytest.raises(prowess.InvalidInputError, match=r"result of prowess\.replay"):
        prowess.predict("games.csv", "ann", "ben")


def test_a_context_that_no_match_has_is_refused(tmp_path):
    (tmp_path / "games.csv").write_text("winner,loser,context\nAnn,Ben,Clay\n")
    assert (
        "Did you mean 'Clay'?"
        in run("predict", tmp_path / "games.csv", "Ann", "Ben", "--context", "clai", code=2).stderr
    )
    assert "Ann" in run("predict", tmp_path / "games.csv", "Ann", "Ben", "--context", "sand", "--new-context").stdout
    assert "no match has" not in run("balance", tmp_path / "games.csv", "Ann", "Ben", "--context", "clay").stderr


def test_an_id_that_became_a_float_is_the_same_player():
    games = pd.DataFrame({"winner": [1.0], "loser": [2.0]})
    result = prowess.replay(games, "elo", start={1.0: 1600, 2.0: 1600})
    assert result.standings["player", "rating"].rows() == [("1", 1616), ("2", 1584)]
    assert result.rating(games["winner"][0]).value == 1616
    assert prowess.predict(result, 1.0, [2.0], newcomers=True)["chance"][0] == pytest.approx(FAVOURITE)


@pytest.mark.parametrize("player", [prowess.Elo().rating(1900), None, float("nan")])
def test_what_is_no_name_is_not_taken_for_a_newcomer(player):
    result = prowess.replay(pd.DataFrame({"winner": ["ann"], "loser": ["ben"]}), "elo")
    with pytest.raises(prowess.InvalidInputError, match="by name or id"):
        prowess.predict(result, "ann", player, newcomers=True)
