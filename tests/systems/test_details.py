"""Weight and partial play, which work in every system, and what single calls accept."""

from dataclasses import dataclass

import polars as pl
import pytest
from hypothesis import given
from pytest import approx

import prowess
from prowess.engine.result import Replay
from prowess.engine.table import MatchTable
from prowess.kernel import Kernel, mean_value, score_of, sigmoid
from prowess.rating import VALUE
from tests.systems.test_laws import EVERY, assert_finite, matches, player, seat, systems, values


def debut(p, learnt, row):
    row[VALUE] = 0.0


def odds(p, learnt, first, second, setting):
    return sigmoid(mean_value(first) - mean_value(second)), 0.0


def rate(p, learnt, teams, outcome, setting):
    surprise = score_of(*outcome.places) - odds(p, learnt, teams[0], teams[1], setting)[0]
    for team, sign in zip(teams, (1, -1), strict=True):
        for row in team:
            row[VALUE] += sign * surprise


@dataclass(frozen=True, kw_only=True)
class Logits(prowess.System):
    name = "logits"
    kernel = Kernel(debut, odds, rate)


def gain(system, **details):
    equal = player(system)
    return system.rate([[equal] * 2] * 2, [1, 2], **details)[0][0].value - equal.value


@systems()
@given(matches())
def test_a_weight_of_one_and_full_play_change_nothing_at_all(system, match):
    sides, ranks, points = match
    seated = seat(system, sides)
    detailed = system.rate(seated, ranks, points=points, weight=1, played=[1] * sum(map(len, sides)))
    assert detailed == system.rate(seated, ranks, points=points)
    a, b = seated[0][0], seated[1][0]
    assert system.duel(a, b, 0.7, weight=1, played=[1, 1]) == system.duel(a, b, 0.7)


@systems()
def test_a_heavier_match_moves_more(system):
    gains = [gain(system, weight=weight) for weight in (0, 0.25, 0.5, 1, 2, 4)]
    assert gains[0] == 0
    assert gains == sorted(set(gains))
    assert gains[2] == approx(gains[3] / 2, rel=0.1)
    assert gains[4] == approx(gains[3] * 2, rel=0.1)


@systems()
@given(matches())
def test_a_win_never_lowers_whatever_the_details(system, match):
    sides, ranks, points = match
    before, ranks[0] = seat(system, sides), 0
    shares = [(0.1, 1, 0.6, 0)[position % 4] for position in range(sum(map(len, sides)))]
    for weight in (0.01, 100):
        after = system.rate(before, ranks, points=points, weight=weight, played=shares)
        assert_finite(after)
        assert all(new.value >= old.value - 1e-9 for old, new in zip(before[0], after[0], strict=True))


def test_a_weight_multiplies_k_in_elo():
    new = prowess.Elo().rating()
    assert values([prowess.Elo().duel(new, new, 1, weight=2.5)]) == approx([1540, 1460])


def test_a_weight_of_three_is_a_period_of_three_such_games_in_glicko():
    system = prowess.Glicko()
    a, b = system.rating(1500, 200), system.rating(1400, 30)
    weighted, period = system.duel(a, b, 1, weight=3)[0], system.period(a, [(b, 1)] * 3)
    assert (weighted.value, weighted.deviation) == approx((period.value, period.deviation))


@systems()
def test_one_who_played_a_tenth_moves_less_and_counts_for_less(system):
    strong, equal = player(system, 2), player(system)
    whole, brief = (system.rate([[strong, equal], [equal] * 2], [2, 1], played={0: share}) for share in (1, 0.1))
    assert 0 < strong.value - brief[0][0].value < 0.3 * (strong.value - whole[0][0].value)
    assert brief[1][0].value < whole[1][0].value


@systems()
def test_one_who_did_not_play_is_not_rated(system):
    strong, equal = player(system, 2), player(system)
    (absent, *first), second = system.rate([[strong, equal], [equal]], [2, 1], played=[0, 1, 1])
    assert absent == strong
    assert [first, second] == system.rate([[equal], [equal]], [2, 1])


def test_a_system_written_outside_the_package_has_weight_and_partial_play():
    system = Logits()
    star, new = system.rating(3), system.rating()
    after = system.rate([[star, new], [new]], [1, 2], weight=2, played={0: 0.5})
    # The first side counts as (0.5 × 3 + 0) / 1.5 = 1 logit, so its win is a surprise of 1 / (1 + e).
    assert values(after) == approx([3.26894, 0.53788, -0.53788], abs=1e-5)


@pytest.mark.parametrize(
    "details",
    [
        {"weight": -1},
        {"weight": 101},
        {"weight": float("nan")},
        {"played": {4: 0.5}},
        {"played": {0: 2}},
        {"played": [1, 1]},
        {"played": {"ann": 0.5}},
        {"parties": [[0, 2]]},
        {"parties": [[0, 1], [1, 0]]},
        {"parties": [0, 1]},
        {"stats": {0: 12}},
        {"stats": {0: {"kills": "many"}}},
        {"stats": {0: {f"figure {number}": 1 for number in range(33)}}},
    ],
)
def test_bad_details_are_refused(details):
    with pytest.raises(prowess.InvalidInputError):
        gain(EVERY["adaptive"], **details)


def test_a_replay_refuses_weights_that_are_counts():
    table = MatchTable.from_matches([prowess.Match(sides=["ann", "ben"], ranks=[1, 2])])
    counted = MatchTable(table.players, table.matches.with_columns(weight=pl.lit(250.0)), table.seats)
    with pytest.raises(prowess.InvalidInputError, match=r"weight of 250.*prowess rank"):
        Replay(prowess.Elo(), counted)
