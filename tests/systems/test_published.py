"""Figures that others published, and the openskill and trueskill packages as oracles."""

import math
import random

import polars as pl
import pytest
import trueskill
from openskill.models import BradleyTerryFull, PlackettLuce
from pytest import approx

import prowess


def flat(sides):
    return [number for side in sides for rating in side for number in (rating.value, rating.deviation)]


def glickmans_example(system):
    games = [(system.rating(1400, 30), 1), (system.rating(1550, 100), 0), (system.rating(1700, 300), 0)]
    return system.period(system.rating(1500, 200), games)


def test_glickmans_examples():
    assert flat([[glickmans_example(prowess.Glicko())]]) == approx([1464.106463, 151.398902], abs=1e-6)
    after = glickmans_example(prowess.Glicko2())
    assert flat([[after]]) == approx([1464.050671, 151.516524], abs=1e-6)
    assert (after.volatility, after.games) == (approx(0.05999598, abs=1e-8), 3)
    system = prowess.Glicko()
    assert system.predict(system.rating(1400, 80), system.rating(1500, 150)).expected == approx(0.375988, abs=1e-6)


def test_glicko2_period_without_games_only_widens():
    system = prowess.Glicko2()
    after = system.period(system.rating(1500, 200), [])
    assert flat([[after]]) == approx([1500, math.hypot(200, 0.06 * 173.7178)])


@pytest.mark.parametrize(("losses", "tau"), [(1, 0.5), (3, 1.2), (8, 0.5), (35, 0.3)])
def test_glicko2_volatility_is_a_root_of_the_papers_equation(losses, tau):
    system = prowess.Glicko2(tau=tau, max_volatility=10)
    after = system.period(system.rating(1500, 50), [(system.rating(1100, 50), 0)] * losses)
    phi = 50 / 173.7178
    g = 1 / math.sqrt(1 + 3 * phi**2 / math.pi**2)
    expected = 1 / (1 + math.exp(-g * 400 / 173.7178))
    v = 1 / (losses * g**2 * expected * (1 - expected))
    delta, x = -v * losses * g * expected, after.volatility**2
    pull = x * (delta**2 - phi**2 - v - x) / (2 * (phi**2 + v + x) ** 2)
    assert pull == approx(math.log(x / 0.06**2) / tau**2, abs=1e-8)


@pytest.mark.parametrize(
    ("first", "second", "score", "expected"),
    [
        ((1500, 350, 0.06), (1500, 350, 0.06), 1, [1662.21, 290.2305, 1337.79, 290.2305]),
        ((1400, 79, 0.06), (1550, 110, 0.065), 1, [1422.63, 77.4956, 1506.32, 105.8706]),
        ((1400, 79, 0.06), (1550, 110, 0.065), 0.5, [1406.31, 77.4956, 1537.61, 105.8706]),
        ((1400, 79, 0.06), (1550, 110, 0.065), 0, [1389.99, 77.4956, 1568.90, 105.8706]),
        ((1200, 60, 0.053), (1850, 200, 0.062), 1, [1216.73, 59.9006, 1635.99, 196.9873]),
    ],
)
def test_lichess(first, second, score, expected):
    system = prowess.system("lichess")
    a, b = (system.rating(value, deviation, volatility=volatility) for value, deviation, volatility in (first, second))
    assert flat([system.duel(a, b, score)]) == approx(expected, abs=0.006)


def test_lichess_bounds():
    system = prowess.Lichess()
    assert system.duel(system.rating(), system.rating(3000, 45), 1)[0].value == 2200
    assert system.duel(system.rating(410), system.rating(410), 0)[0].value == 400
    assert system.provisional(system.rating(1500, 110, games=50))
    assert not system.provisional(system.rating(1500, 109.9, games=50))


NEW = (25, 25 / 3)


@pytest.mark.parametrize(
    ("sides", "ranks", "expected"),
    [
        ([[NEW]] * 2, [1, 2], [29.396, 7.171, 20.604, 7.171]),
        ([[NEW]] * 2, [1, 1], [25, 6.458] * 2),
        ([[NEW] * 2] * 2, [1, 2], [28.108, 7.774] * 2 + [21.892, 7.774] * 2),
        ([[NEW] * 2] * 2, [1, 1], [25, 7.455] * 4),
        ([[NEW]] * 3, [1, 2, 3], [31.675, 6.656, 25, 6.208, 18.325, 6.656]),
        ([[NEW]] * 5, range(5), [34.363, 6.136, 29.058, 5.536, 25, 5.420, 20.942, 5.536, 15.637, 6.136]),
        ([[NEW], [(50, 12.5)]], [1, 1], [31.662, 7.137, 35.010, 7.910]),
        (
            [[(20, 8), (25, 6)], [(35, 7), (40, 5)]],
            [1, 2],
            [29.698, 7.008, 30.455, 5.594, 27.575, 6.346, 36.211, 4.768],
        ),
    ],
)
def test_thurstone(sides, ranks, expected):
    system = prowess.Thurstone()
    assert flat(system.rate([[system.rating(*pair) for pair in side] for side in sides], ranks)) == approx(
        expected, abs=0.002
    )


@pytest.mark.parametrize(
    ("system", "oracle", "tolerance"),
    [
        (prowess.WengLin(), PlackettLuce(), 1e-9),
        (prowess.WengLin(model="bradley-terry"), BradleyTerryFull(), 1e-9),
        (prowess.Thurstone(), trueskill.TrueSkill(), 1e-3),
    ],
)
def test_even_teams_without_ties_agree_with_the_packages(system, oracle, tolerance):
    draw = random.Random(1)
    make = getattr(oracle, "rating", None) or oracle.create_rating
    for _ in range(300):
        count, size = draw.randint(2, 8), draw.randint(1, 4)
        sides = [[(draw.uniform(15, 35), draw.uniform(1, 8.3)) for _ in range(size)] for _ in range(count)]
        ranks = draw.sample(range(count), count)
        theirs = oracle.rate([[make(*pair) for pair in side] for side in sides], ranks=list(ranks))
        ours = system.rate([[system.rating(*pair) for pair in side] for side in sides], ranks)
        assert flat(ours) == approx([n for side in theirs for r in side for n in (r.mu, r.sigma)], abs=tolerance)


def test_thurstone_first_place_chances_match_a_simulation():
    system, draw = prowess.Thurstone(), random.Random(2)
    players = [(25, 8), (30, 1), (22, 3)]
    spreads = [math.sqrt(deviation**2 + system.tau**2 + system.beta**2) for _, deviation in players]
    winners = [max(range(3), key=lambda i: draw.gauss(players[i][0], spreads[i])) for _ in range(40_000)]
    chances = system.chances([[system.rating(*player)] for player in players])
    assert chances == approx([winners.count(i) / len(winners) for i in range(3)], abs=0.01)


@pytest.mark.parametrize(("margin", "factor"), [(1, 1), (2, 1.5), (3, 1.75), (7, 2.25)])
def test_world_football_margins(margin, factor):
    system = prowess.Elo(k=40, margin_rule="world-football")
    assert system.duel(system.rating(), system.rating(), 1, points=(margin, 0))[0].value == 1500 + 20 * factor


def test_fivethirtyeights_nfl_model(shared):
    system = prowess.Elo(k=20, advantage=65, margin_rule="fivethirtyeight")
    latest, steps = {}, 0
    for game in pl.read_csv(shared / "files/public/nfl_games.csv", infer_schema_length=None).iter_rows(named=True):
        before, home = (system.rating(game["elo1"]), system.rating(game["elo2"])), not game["neutral"]
        assert system.predict(*before, home=home).expected == approx(game["elo_prob1"], abs=1e-6)
        after = system.duel(*before, game["result1"], points=(game["score1"], game["score2"]), home=home)
        for team, old, new in zip((game["team1"], game["team2"]), before, after, strict=True):
            if (team, game["season"]) in latest:
                steps += 1
                assert abs(latest[team, game["season"]] - old.value) < 0.01
            latest[team, game["season"]] = new.value
    assert steps == 31_329
