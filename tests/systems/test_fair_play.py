"""The laws that keep odd results, friends and leavers from harming anyone else, for every system."""

import random
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import prowess
from prowess import Match
from prowess.engine.result import Replay
from prowess.engine.table import MatchTable
from tests.systems.test_laws import EVERY, matches, player, seat, systems, unit, values

HOUR, FIRST_HOUR = 3600.0, 1.6e9


def invented_ladder(count=600, players=20):
    """Duels to 13 points, two hours apart. The players p0 and p1 are of middling skill."""
    draw = random.Random(0)
    skills = [0, 0] + [draw.gauss(0, 1) for _ in range(players - 2)]
    for number in range(count):
        a, b = draw.sample(range(players), 2)
        edge = skills[a] - skills[b] + draw.gauss(0, 1.7)
        points = (13, max(0, 11 - int(3 * abs(edge))))[:: 1 if edge > 0 else -1]
        yield Match(sides=[f"p{a}", f"p{b}"], points=points, date=FIRST_HOUR + 2 * HOUR * number)


LADDER = list(invented_ladder())
LAST_HOUR = LADDER[-1].date.timestamp()


def replayed(system, history, after=None):
    start = after and after.end
    return Replay(after.system if after else system, MatchTable.from_matches(history), start, compiled=False)


@cache
def trained(system):
    return replayed(system, LADDER)


def series(pair, scores, hours=1.0):
    return [
        Match(sides=pair, points=points, date=LAST_HOUR + hours * HOUR * (number + 1) if hours else None)
        for number, points in enumerate(scores)
    ]


@systems()
@pytest.mark.parametrize(("points", "position"), [((999999, 0), 0), ((0.30000000000000004, 0.3), 0), ((1e15, 0), 3)])
def test_one_odd_result_barely_moves_those_who_were_not_in_it(system, points, position):
    odd = Match(sides=["x", "y"], points=points, date=LADDER[position].date)
    distorted = replayed(system, [*LADDER[:position], odd, *LADDER[position:]])
    for name, rating in trained(system).standings.select("player", "rating").rows():
        assert distorted.rating(name).value == approx(rating, abs=0.04 * unit(system))


@systems()
def test_a_loss_after_narrow_wins_costs_what_a_loss_usually_does(system):
    system, leader = trained(system).system, player(system, 2)
    usual = leader.value - system.duel(leader, player(system, 2), 0, points=(11, 13))[0].value
    for _ in range(10):
        leader, _ = system.duel(leader, player(system, -2), 1, points=(13, 11))
    equal = player(system, 2).replace(value=leader.value)
    assert 0 < leader.value - system.duel(leader, equal, 0, points=(11, 13))[0].value <= 2 * usual


@given(matches(), st.floats(-300, 300))
def test_held_evidence_at_most_doubles_a_move(match, held):
    system, (sides, ranks, points) = trained(EVERY["adaptive"]).system, match
    seated = seat(system, sides)
    plain, seated[0][0] = seated[0][0], seated[0][0].replace(value=seated[0][0].value - held, held=held)
    move = system.rate(seated, ranks, points=points)[0][0].value - seated[0][0].value
    seated[0][0] = plain
    assert abs(move) <= 2 * abs(system.rate(seated, ranks, points=points)[0][0].value - plain.value) + 1e-9


@systems()
def test_two_friends_change_nothing_for_the_rest(system):
    before = trained(system)
    after = replayed(system, series(["x", "y"], [(13, 11), (11, 13)] * 250), before)
    a, b = before.rating("p0"), before.rating("p1")
    gains = [each.system.duel(a, b, 1, points=(13, 5))[0].value - a.value for each in (before, after)]
    assert gains[1] == approx(gains[0], rel=0.05)
    assert after.system.predict(a, b) == approx(before.system.predict(a, b), abs=0.005)


@pytest.mark.parametrize("hours", [None, 0.2, 24])
@pytest.mark.parametrize(("pair", "even_games"), [(["p0", "p1"], 0), *((["x", "y"], n) for n in (0, 10, 80, 100, 300))])
def test_beating_one_friend_again_and_again_pays_no_more_than_under_glicko2(pair, even_games, hours):
    games = series(pair, [(13, 11), (11, 13)] * (even_games // 2) + [(13, 0)] * 100, hours)
    gains = []
    for name in ("adaptive", "glicko2"):
        wins = replayed(EVERY[name], games, trained(EVERY[name])).history.filter(player=pair[0]).tail(100)
        gains.append(wins["after"][-1] - wins["before"][0])
    assert 0.4 * gains[1] < gains[0] <= gains[1]


def test_two_newcomers_cannot_farm_margins_where_games_are_mostly_close():
    close = [replace(match, points=[max(points, 10) for points in match.points]) for match in LADDER]
    games = close + series(["x", "y"], [(13, 0)] * 100, hours=0.02)
    adaptive, glicko2 = (replayed(EVERY[name], games).rating("x").value for name in ("adaptive", "glicko2"))
    assert 1700 < adaptive <= glicko2


@systems()
@pytest.mark.parametrize("rule", ["forfeit", "bombs"])
@given(match=matches(), share=st.sampled_from([0, 0.1, 1]))
def test_being_left_never_costs_more_than_losing_with_a_full_team(system, rule, match, share):
    system, (sides, ranks, _) = system.replace(leaver_rule=rule), match
    seated, ranks = seat(system, [[(0, 1, 0), *sides[0]], *sides[1:]]), [99, *ranks[1:]]
    full, left = system.rate(seated, ranks), system.rate(seated, ranks, leavers=[0], played={0: share})
    for with_all, deserted in zip(full[0][1:], left[0][1:], strict=True):
        assert deserted.value >= with_all.value - 1e-9
    if rule == "forfeit":
        assert left[0][0].value <= full[0][0].value + 1e-9


@systems()
def test_quitting_before_the_minimum_duration_is_no_way_out(system):
    rating = player(system)
    forfeit, bombs = (system.replace(leaver_rule=rule, min_duration=180) for rule in ("forfeit", "bombs"))
    leaver, stayer = forfeit.duel(rating, rating, 1, leavers=[0], duration=60)
    assert leaver.value == approx(forfeit.duel(rating, rating, 0)[0].value)
    assert stayer == rating
    assert bombs.duel(rating, rating, 0, leavers=[0], duration=60)[0].bombs == 10
    assert bombs.duel(rating.replace(bombs=30), rating, 0, leavers=[0], duration=60)[0].value < rating.value


def test_leaving_may_cost_extra_and_those_who_were_left_may_be_spared():
    system = prowess.Elo(leaver_penalty=10, leaver_relief=0.75)
    sides = [[system.rating()] * 3] * 2
    # A loss among equals costs 16. The second player queued with the leaver, and so gets no relief.
    assert values(system.rate(sides, [2, 1], leavers=[0], parties=[[0, 1]])) == [1474, 1484, 1496, 1516, 1516, 1516]
    assert values(system.rate(sides, [1, 2], leavers=[0])) == [1474, 1516, 1516, 1484, 1484, 1484]
