"""What every system obeys, in every shape of match. Each exception is a founding scheme's own rule."""

import json
import math
import random
from datetime import timedelta
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import prowess
from prowess.systems import SYSTEMS
from tests.support import NEW_YEAR

EVERY = {name: kind() for name, kind in SYSTEMS.items()}
EVERY["bradley-terry"] = prowess.WengLin(model="bradley-terry")
EVERY["elo-538"] = prowess.Elo(margin_rule="fivethirtyeight", k_rule="fide")
EVERY["elo-football"] = prowess.Elo(margin_rule="world-football")
BOUNDED = ("parlor", "portal", "lichess")
NO_DEVIATION = ("parlor", "elo", "elo-538", "elo-football")


def systems(*but):
    return pytest.mark.parametrize("system", [pytest.param(EVERY[name], id=name) for name in EVERY if name not in but])


def unit(system):
    """A rating gap that gives about three-to-one odds."""
    return {"weng-lin": 6, "thurstone": 4, "portal": 600}.get(system.name, 200)


def player(system, level=0.0, doubt=0.2, games=40):
    """A rating `level` units above a middling one, with a share of a newcomer's deviation."""
    new = system.rating()
    value = (2000 if system.name == "parlor" else new.value) + level * unit(system)
    return system.rating(round(value) if system.whole else value, new.deviation * doubt, games=games)


def seat(system, sides):
    return [[player(system, *traits) for traits in side] for side in sides]


def values(sides):
    return [rating.value for side in sides for rating in side]


def numbers(sides):
    return values(sides) + [rating.deviation for side in sides for rating in side]


traits = st.tuples(st.floats(-4, 4), st.floats(0.02, 1), st.integers(0, 60))


@st.composite
def matches(draw):
    """Sides, ranks with ties, and sometimes points that agree with them."""
    sides = draw(st.lists(st.lists(traits, min_size=1, max_size=3), min_size=2, max_size=6))
    ranks = [draw(st.integers(1, len(sides))) for _ in sides]
    step = draw(st.sampled_from([None, 1, 40]))
    return sides, ranks, step and [step * (9 - rank) for rank in ranks]


def assert_finite(sides):
    for side in sides:
        for rating in side:
            json.dumps(rating.to_dict(), allow_nan=False)


@systems()
@given(st.lists(st.tuples(st.floats(-1e12, 1e12), st.floats(0, 1e9)), min_size=2, max_size=5), st.floats(0, 1e12))
def test_finite_input_gives_finite_output(system, pairs, margin):
    sides = [[system.rating(*pair)] for pair in pairs]
    assert_finite(system.rate(sides, range(len(sides))))
    assert_finite(system.rate(sides, [1] * len(sides)))
    assert_finite([system.duel(sides[0][0], sides[1][0], 1, points=(margin, 0))])
    assert sum(system.predict(sides[0], sides[1])) == approx(1)
    assert sum(system.chances(sides)) == approx(1)


@systems()
@pytest.mark.parametrize("pairs", [((1253.2, 1.315), (2038.35, 1.136)), ((9000, 50), (1500, 50))])
@pytest.mark.parametrize("score", [0, 0.5, 1])
def test_huge_upsets_stay_finite(system, pairs, score):
    assert_finite([system.duel(*(system.rating(*pair) for pair in pairs), score)])


@systems()
@pytest.mark.parametrize("bad", [math.nan, math.inf, "1", [1]])
def test_anything_else_is_refused(system, bad):
    new = system.rating()
    for call in (
        lambda: system.rating(bad),
        lambda: system.rating(1500, bad),
        lambda: system.duel(new, new, bad),
        lambda: system.duel(new, bad, 1),
        lambda: system.duel(new, new, 1, points=(bad, 0)),
        lambda: system.duel(new, new, 1, at=bad),
        lambda: system.rate([[new], [new]], [bad, 1]),
        lambda: system.predict(new, bad),
    ):
        with pytest.raises(prowess.ProwessError):
            call()


@systems("bradley-terry")
@pytest.mark.parametrize("count", [150, 1000])
def test_any_number_of_players(system, count):
    after = values(system.rate([[system.rating()]] * count, range(count)))
    assert after == sorted(after, reverse=True)
    assert 0 < after[0] - after[-1] < 30 * unit(system)


def test_bradley_terry_refuses_a_large_field():
    system = EVERY["bradley-terry"]
    with pytest.raises(prowess.ProwessError, match="plackett-luce"):
        system.rate([[system.rating()]] * 150, range(150))


@systems()
def test_a_long_run_of_coin_tosses_stays_sane(system):
    draw = random.Random(3)
    a = b = start = player(system, doubt=1, games=0)
    for game in range(300_000 if system.name == "glicko2" else 10_000):
        a, b = system.duel(a, b, draw.getrandbits(1), at=3600.0 * game)
    # Parlor rounds halves up, so its ratings creep upward together.
    assert abs(a.value - b.value) < 2.5 * unit(system)
    assert abs(a.value - start.value) < 2.5 * unit(system)
    assert a.deviation <= start.deviation
    assert getattr(a, "volatility", 0) <= 0.1


@systems()
def test_thrown_games_farm_no_rating(system):
    farmer = rival = player(system)
    peaks = []
    for block in range(60):
        for game in range(40):
            farmer, _ = system.duel(farmer, rival, game >= 20, at=3600.0 * (40 * block + game))
        peaks.append(farmer.value)
    assert max(peaks[30:]) < min(max(peaks[:30]) + 0.25 * unit(system), rival.value + 3 * unit(system))


@systems(*BOUNDED, "elo-538")
@given(matches(), st.sampled_from([-1000, 777.25]))
def test_a_constant_added_to_all_ratings_changes_no_difference(system, match, shift):
    """Bounded scales and K tiers name particular ratings."""
    sides, ranks, points = match
    moved = system.replace(start=system.start + shift)
    after = system.rate(seat(system, sides), ranks, points=points)
    shifted = moved.rate(seat(moved, sides), ranks, points=points)
    assert [value - shift for value in values(shifted)] == approx(values(after), abs=1e-6)


def test_a_constant_changes_nothing_in_a_lopsided_period():
    changes = []
    for start in (1500, 0, 9000):
        system = prowess.Glicko2(start=start)
        after = system.period(system.rating(start, 50), [(system.rating(start - 400, 50), 0)] * 35)
        changes.append(after.value - start)
    assert changes == approx([changes[0]] * 3)
    assert -1000 < changes[0] < -100


@systems()
@given(matches(), st.booleans())
def test_a_win_never_lowers_and_a_loss_never_raises(system, match, home):
    sides, ranks, points = match
    before = seat(system, sides)
    for rank, old, new in zip(ranks, before, system.rate(before, ranks, points=points, home=home), strict=True):
        changes = [after.value - rating.value for rating, after in zip(old, new, strict=True)]
        if ranks.count(rank) == 1 and rank == min(ranks):
            assert min(changes) >= -1e-12
        if ranks.count(rank) == 1 and rank == max(ranks):
            assert max(changes) <= 1e-12


@systems(*BOUNDED)
def test_a_foregone_win_does_not_lower(system):
    winner, loser = system.duel(system.rating(50, 0.8), system.rating(5, 0.8), 1)
    assert winner.value >= 50
    assert loser.value <= 5


@systems()
@given(st.lists(st.integers(1, 12), min_size=2, max_size=12), st.integers(1, 3), traits)
def test_among_equals_places_decide(system, ranks, size, alike):
    for places, rating in (
        (ranks, player(system, *alike)),
        ([1, 2, 2, 4, 5, 5, 7, 8, 9, 9, 11, 12], system.rating()),
    ):
        after = system.rate([[rating] * size] * len(places), places)
        results = sorted(zip(places, (side[0].value for side in after), strict=True))
        for (place, value), (next_place, next_value) in pairwise(results):
            # Parlor's one W tells only first place from the rest.
            if place == next_place or (system.name == "parlor" and place != min(places)):
                assert value == approx(next_value, abs=1e-9)
            else:
                assert value > next_value


@systems()
@given(matches(), st.randoms())
def test_listing_order_changes_nothing(system, match, draw):
    for sides, ranks, points in (match, ([[(0, 1, 0)]] * 4, [1, 2, 2, 4], None)):
        mixed = draw.sample(range(len(sides)), len(sides))
        after = system.rate(seat(system, sides), ranks, points=points)
        other = system.rate(
            seat(system, [sides[i][::-1] for i in mixed]),
            [ranks[i] for i in mixed],
            points=points and [points[i] for i in mixed],
        )
        assert numbers([side[::-1] for side in other]) == approx(numbers([after[i] for i in mixed]), abs=1e-7)


@systems()
@given(traits, traits, st.sampled_from([0, 0.5, 1]), st.sampled_from([None, (3, 1), (2, 2)]), st.booleans())
def test_a_duel_is_a_match_of_two(system, a, b, score, points, home):
    a, b = (player(system, *each).replace(last_played="2023-11-05") for each in (a, b))
    details = {"points": points, "home": home, "at": NEW_YEAR, "context": "clay"}
    (rated_a,), (rated_b,) = system.rate([[a], [b]], [1 - score, score], **details)
    for dueller, rated in zip(system.duel(a, b, score, **details), (rated_a, rated_b), strict=True):
        assert dueller.to_dict() == approx(rated.to_dict(), abs=1e-9)


@systems()
@given(traits, traits, st.integers(1, 3))
def test_a_wider_margin_never_earns_less(system, a, b, size):
    sides = seat(system, [[a] * size, [b] * size])
    results = [system.rate(sides, [1, 2], points=(margin, 0)) for margin in (1, 2, 3, 10, 100)]
    for narrow, wide in pairwise(results):
        assert wide[0][0].value >= narrow[0][0].value - 1e-12
        assert wide[1][0].value <= narrow[1][0].value + 1e-12


@systems()
def test_uneven_teams_are_judged_the_same_anywhere_on_the_scale(system):
    judged = []
    for level in (-3, 0, 0.4):
        equal = player(system, level)
        after = system.rate([[equal] * 6, [equal] * 7], [1, 2])
        judged.append([*system.predict([equal] * 6, [equal] * 7), *(value - equal.value for value in values(after))])
    assert judged[0] == approx(judged[1]) == judged[2]


@systems()
@given(matches(), st.booleans())
def test_probabilities_sum_to_one(system, match, home):
    sides = seat(system, match[0])
    for chances in (system.predict(sides[0], sides[1], home=home), system.chances(sides, home=home)):
        assert sum(chances) == approx(1, abs=1e-12)
        assert min(chances) >= 0
    assert system.chances(sides[::-1]) == approx(system.chances(sides)[::-1])
    assert system.predict(sides[1], sides[0]) == approx(system.predict(sides[0], sides[1])[::-1])


@systems()
def test_a_sure_winner_gets_nearly_one(system):
    strong, weak = player(system, 5, 0.12), player(system, -2, 0.12)
    assert system.chances([[weak, weak], [weak, weak]]) == approx([0.5, 0.5])
    assert system.chances([[strong], [weak], [weak], [weak]])[0] > 0.99
    assert system.predict(strong, [weak] * 3).win > 0.99


@systems(*NO_DEVIATION)
def test_idle_deviation_grows_and_stops_at_a_newcomers(system):
    regular = player(system).replace(last_played=NEW_YEAR)
    shown = [system.current(regular, NEW_YEAR + timedelta(days)) for days in (0, 10, 100, 1_000_000)]
    assert regular.deviation == shown[0].deviation < shown[1].deviation < shown[2].deviation
    assert shown[2].deviation < shown[3].deviation <= system.rating().deviation + 1e-9
    assert {rating.value for rating in shown} == {regular.value}
    rival = player(system)
    soon, late = (system.duel(regular, rival, 1, at=NEW_YEAR + timedelta(days))[0] for days in (1, 300))
    assert late.deviation > soon.deviation


@systems()
@pytest.mark.parametrize("dated", [True, False])
def test_ratings_never_freeze(system, dated):
    if system.name == "portal" and not dated:
        return  # The portal's deviation has no floor: only time restores it.
    veteran = rival = player(system)
    for game in range(10_100):
        if game == 10_000:
            settled = veteran
        veteran, _ = system.duel(veteran, rival, game % 2 if game < 10_000 else 0, at=8640.0 * game if dated else None)
    assert settled.value - veteran.value > 0.6 * unit(system)


@systems()
@given(matches())
def test_a_call_changes_neither_its_arguments_nor_the_system(system, match):
    sides, ranks, points = match
    sides = seat(system, sides)

    def everything():
        return repr([system.to_dict(), ranks, points, [[rating.to_dict() for rating in side] for side in sides]])

    before = everything()
    for leavers in ([], [0]):
        system.rate(sides, ranks, points=points, at=NEW_YEAR, home=True, context="clay", leavers=leavers)
        system.duel(sides[0][0], sides[1][0], 1, at=NEW_YEAR, home=True, leavers=leavers)
    system.chances(sides, at=NEW_YEAR)
    assert everything() == before


@systems("elo", "elo-football")
def test_newcomers_start_level_and_more_games_mean_smaller_changes(system):
    """Elo with a fixed K has no means to."""
    rating, rival = system.rating(), system.rating(deviation=system.rating().deviation / 4, games=50)
    assert system.predict(rating, rating).expected == approx(0.5)
    first = system.duel(rating, rival, 1)[0].value - rating.value
    for game in range(60):
        rating, _ = system.duel(rating, rival, game % 2)
    assert 0 < system.duel(rating, rival, 1)[0].value - rating.value < 0.7 * first


@systems()
@given(matches(), st.data())
def test_leaving_never_beats_staying_and_losing(system, match, data):
    system = system.replace(leaver_rule="forfeit")
    sides, ranks, _ = match
    seated, side_of = seat(system, sides), [index for index, side in enumerate(sides) for _ in side]
    leaver = data.draw(st.integers(0, len(side_of) - 1))
    expected = values(system.rate(seated, ranks))
    last = [99 if index == side_of[leaver] else rank for index, rank in enumerate(ranks)]
    expected[leaver] = min(expected[leaver], values(system.rate(seated, last))[leaver])
    assert values(system.rate(seated, ranks, leavers=[leaver])) == approx(expected, abs=1e-9)


@systems()
def test_the_fourth_disconnect_in_a_row_is_the_first_that_costs(system):
    system = system.replace(leaver_rule="bombs")
    leaver = other = player(system)
    for count in (10, 20, 30, 40):
        assert leaver.value == other.value
        (leaver,), *stayers = system.rate([[leaver], [other], [other]], [1, 2, 3], leavers=[0])
        assert leaver.bombs == count
        assert stayers == system.rate([[other], [other]], [1, 2])
    assert leaver.value < system.duel(other, other, 0)[0].value
    assert system.duel(leaver, other, 0)[0].bombs == 39


@systems()
def test_unrated_matches_change_nothing(system):
    system, rating = system.replace(leaver_rule="forfeit", min_duration=60), player(system)
    assert system.duel(rating, rating, 1, leavers=[0, 1]) == (rating, rating)
    assert system.duel(rating, rating, 1, duration=59) == (rating, rating)
    assert system.duel(rating, rating, 1, duration=60)[0].value > rating.value
    assert system.rate([[rating], [None]], [1, 2]) == [[rating], [None]]
    assert system.rate([[rating], [None], [rating]], [1, 2, 3])[::2] == system.rate([[rating], [rating]], [1, 2])


@systems()
def test_ratings_and_systems_survive_json(system):
    rating, _ = system.duel(system.rating(), system.rating(), 1, at="2024-03-02T10:00:00.25", context="clay")
    assert prowess.Rating.from_dict(json.loads(json.dumps(rating.to_dict()))).to_row() == approx(
        rating.to_row(), abs=0, nan_ok=True
    )
    assert type(prowess.Rating.from_dict(rating.to_dict())) is type(rating)
    assert prowess.System.from_dict(json.loads(json.dumps(system.to_dict()))) == system
