"""The odds of a line-up are the same through every interface."""

import json
from itertools import combinations

import pytest

import prowess
from prowess import InvalidInputError, Ladder, Match, NotFoundError
from prowess.queries.odds import odds_of_pairs, prediction
from prowess.queries.replayed import Replayed
from prowess.systems import SYSTEMS
from prowess.web.pages import write_site
from tests.support import invented_matches, run
from tests.web.servers import Server

GAMES = [
    Match(sides=["ann", "ben"], ranks=[1, 2], date="2024-01-01", context="Clay", home=False),
    *(Match(sides=["ben", "ann"], ranks=[1, 2], date=f"2024-02-0{day}", home=False) for day in range(1, 6)),
    Match(sides=["cy", "dee"], ranks=[1, 1], date="2024-03-01", home=False),
]


def elo_score(lead):
    return 1 / (1 + 10 ** (-lead / 400))


@pytest.fixture
def ladder(tmp_path):
    with Ladder.create(tmp_path / "club.db", "club", prowess.Elo(advantage=100), home=True, public=True) as ladder:
        ladder.record_many(GAMES)
        yield ladder


@pytest.fixture(params=["replay", "ladder"])
def rated(request):
    return prowess.replay(GAMES, "elo") if request.param == "replay" else request.getfixturevalue("ladder")


def test_a_ladder_s_home_default_applies_through_every_interface(ladder, tmp_path):
    with Server(tmp_path / "club.db") as server, server.client() as http:
        for home, flags, lead in [(None, [], 100), (False, ["--no-home"], 0)]:
            command = ["predict", "--db", tmp_path / "club.db", "--ladder", "club", "cy", "dee", "--format", "json"]
            posted = http.post("/api/v1/ladders/club/predict", json={"sides": ["cy", "dee"], "home": home})
            chances = [
                ladder.predict("cy", "dee", home=home).expected,
                prowess.predict(ladder, "cy", "dee", home=home)["chance"][0],
                json.loads(run(*command, *flags).stdout)[0]["chance"],
                posted.json()["chances"][0],
            ]
            assert chances == pytest.approx([elo_score(lead)] * 4)
        # A game must go on matchmaking on the day that it gains a map.
        new_map = http.post("/api/v1/ladders/club/predict", json={"sides": ["cy", "dee"], "context": "Caly"}).json()
        assert (new_map["new_context"], new_map["nearest_context"]) == (True, "Clay")


def test_a_past_date_means_the_ratings_of_that_date(rated):
    def chance(**options):
        return prowess.predict(rated, "ann", "ben", home=False, **options)["chance"][0]

    assert chance(at="2024-01-15") == pytest.approx(elo_score(1516 - 1484))
    assert chance(at="2024-06-01") == chance() < 0.4
    with pytest.raises(NotFoundError, match="'cy' had no rating yet on 2024-01-15"):
        prowess.predict(rated, "ann", "cy", at="2024-01-15")
    assert prowess.predict(rated, "ann", "cy", at="2024-01-15", newcomers=True)["rating"].to_list() == [1516, 1500]


def test_a_context_that_no_match_has_had_is_refused(rated):
    with pytest.raises(InvalidInputError, match="Did you mean 'Clay'"):
        prowess.predict(rated, "ann", "ben", context="Caly")
    assert prowess.predict(rated, "ann", "ben", context=" clay").height == 2
    assert prowess.predict(rated, "ann", "ben", context="Grass", new_context=True).height == 2


def test_a_misspelt_name_is_refused_with_the_nearest(rated):
    with pytest.raises(NotFoundError, match="Did you mean 'ann'"):
        prowess.predict(rated, "Anne", "ben")


def test_one_player_under_two_ids_and_a_banned_player_are_refused(ladder):
    ladder.merge("cy", "ann")
    with pytest.raises(InvalidInputError, match="listed twice"):
        ladder.predict("cy", "ann")
    ladder.ban("ben")
    with ladder.reading() as source, pytest.raises(InvalidInputError, match="'ben' is banned"):
        prediction(source, [["ann"], ["ben"]], newcomers=True)


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_odds_of_all_pairs_are_those_of_each_pair(system):
    result = prowess.replay(list(invented_matches(40)), system)
    ratings = {f"p{number}": result.rating(f"p{number}") for number in range(5)}
    together = list(odds_of_pairs(Replayed(result).table, ratings, combinations(ratings, 2)))
    assert together == [result.system.predict(*pair, at=result.present) for pair in combinations(ratings.values(), 2)]


@pytest.mark.parametrize(("system", "decimals"), [("elo", 0), ("weng-lin", 2)])
def test_commands_and_pages_show_the_same_decimal_places(system, decimals, tmp_path):
    (tmp_path / "games.csv").write_text("winner,loser\nann,ben\n")
    result = prowess.replay(tmp_path / "games.csv", system)
    shown = f"{result.rating('ann').value:.{decimals}f}"
    assert f">{shown}<" in write_site(result, tmp_path / "site").read_text("utf-8")
    assert shown in run("rate", tmp_path / "games.csv", "--system", system).stdout.split()
    with Ladder.create(tmp_path / "club.db", "club", system) as ladder:
        ladder.import_matches(tmp_path / "games.csv")
    assert shown in run("ladder", "standings", "club", "--db", tmp_path / "club.db").stdout.split()
