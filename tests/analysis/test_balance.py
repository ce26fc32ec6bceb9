import random
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest

import prowess
from prowess.systems import SYSTEMS
from prowess.systems.adaptive.game import CORRECTIONS
from tests.support import NEW_YEAR, invented_matches

ELO = prowess.Elo()


def lobby(size, seed=0):
    draw = random.Random(seed)
    return [ELO.rating(draw.gauss(1500, 250)) for _ in range(size)]


def least_tilt(system, ratings, parties=(), **circumstances):
    """By asking the system about every split."""
    tilts = []
    for first in map(set, combinations(ratings, len(ratings) // 2)):
        if all(first.issuperset(party) or first.isdisjoint(party) for party in parties):
            sides = [[name for name in ratings if (name in first) == side] for side in (True, False)]
            teams = [[ratings[name] for name in side] for side in sides]
            seats = [[(sides[0] + sides[1]).index(name) for name in party] for party in parties]
            tilts.append(abs(system.predict(*teams, parties=seats, **circumstances).expected - 0.5))
    return min(tilts)


@pytest.mark.parametrize(
    ("size", "parties"), [(2, []), (3, []), (11, []), (12, []), (13, [["p0", "p1", "p2"], ["p5", "p9"]])]
)
@pytest.mark.parametrize("name", SYSTEMS)
def test_two_teams_are_the_fairest_there_are(name, size, parties):
    result = prowess.replay(list(invented_matches(80, players=13, seed=size)), name)
    ratings = {f"p{number}": result.rating(f"p{number}") for number in range(size)}
    circumstances = {"context": "clay", "at": NEW_YEAR.replace(month=3)}
    split = prowess.balance(result.system, ratings, parties=parties, tolerance=0, **circumstances)
    assert sorted(name for team in split for name in team) == sorted(ratings)
    assert all(any(set(party) <= set(team) for team in split) for party in parties)
    assert abs(split.odds.expected - 0.5) == pytest.approx(
        least_tilt(result.system, ratings, parties, **circumstances), abs=1e-12
    )


@pytest.fixture(scope="module")
def veterans_and_novices():
    """A system whose forecasts lean on more than the values, and players who differ in just that."""
    draw, system = random.Random(0), prowess.Adaptive()
    system = system.replace(learnt=[*system.learnt[:CORRECTIONS], *[-2.0, 1.0, 2.0, 1.0] * 4, -2.0, 1.0])
    own = {"games": 300, "activity": 9, "career": 5000, "opposition": 200, "trend": 20}
    lobby = [
        system.rating(draw.gauss(1500, 200), draw.uniform(40, 200), **{name: draw.randrange(own[name]) for name in own})
        for _ in range(60)
    ]
    return system, lobby


@pytest.mark.parametrize("size", [13, 14])
def test_two_teams_are_the_fairest_also_by_what_forecasts_add(veterans_and_novices, size):
    system, lobby = veterans_and_novices
    tilt = abs(prowess.balance(system, lobby[:size], tolerance=0).odds.expected - 0.5)
    assert tilt == pytest.approx(least_tilt(system, dict(enumerate(lobby[:size]))), abs=1e-12)


@pytest.mark.parametrize("teams", [2, 4])
def test_a_large_lobby_is_even_also_by_what_forecasts_add(veterans_and_novices, teams):
    assert prowess.balance(*veterans_and_novices, teams).chances == pytest.approx([1 / teams] * teams, abs=0.003)


@pytest.mark.parametrize("name", SYSTEMS)
@pytest.mark.parametrize("jitter", [0, 0.02])
def test_equally_even_splits_set_like_against_like(name, jitter):
    system, draw = prowess.system(name), random.Random(1)
    start = system.rating().value
    for _ in range(5):
        steps = draw.sample(range(8), 8)
        ratings = {step: system.rating(start * (1 + (step + draw.uniform(0, jitter)) / 15), games=50) for step in steps}
        first, _ = prowess.balance(system, ratings)
        assert sorted(step // 2 for step in first) == [0, 1, 2, 3]


def test_three_equal_teams_each_get_a_strong_and_a_weak_player():
    teams = prowess.balance(ELO, [ELO.rating(value) for value in [2000] * 3 + [1500] * 6 + [1000] * 3], teams=3)
    assert [[player // 3 for player in team].count(0) for team in teams] == [1, 1, 1]


def test_like_against_like_costs_at_most_the_tolerance():
    for seed in range(20):
        ratings = dict(enumerate(lobby(10, seed)))
        assert abs(prowess.balance(ELO, ratings).odds.expected - 0.5) <= least_tilt(ELO, ratings) + 0.005


def test_the_weaker_team_is_put_at_home():
    system = prowess.Elo(advantage=100)
    ratings = {"a": system.rating(1700), "b": system.rating(1600), "c": system.rating(1500), "d": system.rating(1400)}
    split = prowess.balance(system, ratings, home=True)
    assert split.teams == [["b", "d"], ["a", "c"]]
    assert split.odds.expected == pytest.approx(0.5)


def test_twenty_players_are_split_exactly():
    ratings = lobby(20)
    values = [rating.value for rating in ratings]
    least = min(abs(2 * sum(team) - sum(values)) for team in combinations(values, 10)) / 10
    first, second = prowess.balance(ELO, ratings, tolerance=0).means
    assert abs(first - second) == pytest.approx(least, abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_three_small_teams_are_as_even_as_any(seed):
    ratings = lobby(8, seed)

    def spread(values):
        means = sum(values[:3]) / 3, sum(values[3:6]) / 3, sum(values[6:]) / 2
        return max(means) - min(means)

    means = prowess.balance(ELO, ratings, teams=3).means
    assert max(means) - min(means) <= 1.1 * min(map(spread, permutations(rating.value for rating in ratings)))


@pytest.mark.parametrize(
    ("size", "teams", "points"), [(100, 2, 0.01), (99, 2, 0.01), (100, 4, 0.01), (100, 7, 0.1), (100, 20, 5)]
)
def test_large_lobbies_come_out_nearly_even(size, teams, points):
    parties = [range(start, start + 3) for start in range(0, 30, 3)]
    split = prowess.balance(ELO, lobby(size), teams, parties)
    assert sorted(player for team in split for player in team) == list(range(size))
    assert {len(team) for team in split} <= {size // teams, -(-size // teams)}
    assert all(any(set(party) <= set(team) for team in split) for party in parties)
    assert max(split.means) - min(split.means) < points
    assert sum(split.chances) == pytest.approx(1)
    assert split == prowess.balance(ELO, lobby(size), teams, parties)


def test_parties_that_fit_only_one_way_are_fitted():
    sizes = iter(range(18))
    parties = [[next(sizes) for _ in range(size)] for size in (5, 4, 3, 2, 2, 2)]
    assert [len(team) for team in prowess.balance(ELO, lobby(18), 2, parties)] == [9, 9]
    parties = [
        range(3),
        range(3, 6),
        range(6, 8),
        range(8, 10),
        range(10, 12),
        range(12, 15),
        range(15, 18),
    ]
    assert list(range(6, 12)) in prowess.balance(ELO, lobby(18), 3, parties).teams


def test_parties_that_share_a_player_are_one_and_names_match_in_any_case():
    ratings = dict(zip("ABCDEF", map(ELO.rating, (2000, 2000, 2000, 1000, 1000, 1000)), strict=True))
    split = prowess.balance(ELO, ratings, parties=[["a", "B"], ["b", "c"]])
    assert split.frame["players", "rating"].rows() == [(["A", "B", "C"], 2000), (["D", "E", "F"], 1000)]


@pytest.mark.parametrize(
    ("ratings", "options", "message"),
    [
        (
            lobby(6),
            {"parties": [[0, 1], [2, 3], [4, 5]]},
            "no way to fit parties of 2, 2, 2 into 2 teams of 3",
        ),
        (lobby(9), {"parties": [[0, 1, 2, 3]], "teams": 3}, "no way to fit"),
        (lobby(4), {"parties": [[0, 7]]}, "not in the lobby"),
        (lobby(4), {"parties": [0, 1]}, "a party is a list"),
        (lobby(2), {"teams": 3}, "at least 3 players"),
        (lobby(2), {"teams": 1}, "from 2 to 256"),
        (lobby(257), {}, "may have 256"),
        ([1500, 1600], {}, "needs a rating"),
        ([prowess.Glicko2().rating()] * 2, {}, "not a rating of elo"),
    ],
)
def test_bad_lobbies_are_refused(ratings, options, message):
    with pytest.raises(prowess.InvalidInputError, match=message):
        prowess.balance(ELO, ratings, **options)


def test_a_lobby_from_pandas_keeps_its_names():
    ratings = pd.Series({name: ELO.rating(value) for name, value in {7: 1000, 3: 1100, 9: 1200, 1: 1300}.items()})
    assert prowess.balance(ELO, ratings, np.int64(2), None).teams == [[7, 1], [3, 9]]
    assert prowess.balance(ELO, ratings, parties=[["7", 3]]).teams == [[7, 3], [9, 1]]


def test_a_replay_stands_for_its_system():
    result = prowess.replay([prowess.Match(sides=["ann", "ben"], ranks=[1, 2])], ELO)
    assert prowess.balance(result, [result.rating("ann"), result.rating("ben")]).means == [1516, 1484]


def test_the_text_false_is_not_taken_for_home():
    system = prowess.system("elo")
    with pytest.raises(prowess.InvalidInputError, match="home must be True or False"):
        prowess.balance(system, [system.rating(), system.rating()], home="false")
