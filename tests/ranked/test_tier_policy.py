import json

import pytest

import prowess
from prowess import InvalidInputError
from prowess.analysis.tiers import RatedGame, TierPolicy
from prowess.systems import SYSTEMS

DAY = 86_400
BY_RATING = {"tiers": ["Low", "Mid", "High", "Top"], "boundaries": [1400, 1600, 1800], "by": "rating"}


def changes(ratings, **settings):
    """What each game of a season did, read from no more games than the policy says that it needs."""
    policy = TierPolicy(**BY_RATING, **settings)
    games = [RatedGame(0, rating) for rating in ratings]
    recent = (games[:count][-policy.games_needed :] for count in range(1, len(games) + 1))
    return [policy.change("ann", each, policy.boundaries) for each in recent]


def test_ten_games_place_a_player_by_their_rating_then():
    season = changes([1900] * 9 + [1500, 1500])
    assert [each.placement_left for each in season] == [9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 0]
    assert [(each.tier, each.change) for each in season[8:]] == [(None, None), ("Mid", "placed"), ("Mid", None)]


def test_winning_and_losing_at_a_boundary_promotes_once():
    season = changes([1590] * 10 + [1610, 1590] * 20)
    assert [each.change for each in season if each.change] == ["placed", "promoted"]
    assert (season[-1].tier, season[-1].protected, season[-2].protected) == ("High", True, False)


@pytest.mark.parametrize("protection", [0, 2, 5])
def test_a_demotion_comes_after_the_games_of_protection(protection):
    season = changes([1650] * 30 + [1500] * 9, protection_games=protection)[30:]
    assert [each.tier for each in season] == ["High"] * protection + ["Mid"] * (9 - protection)
    assert (season[protection].previous, season[protection].change) == ("High", "demoted")


@pytest.mark.parametrize(
    ("rating", "idle", "tier"), [(1900, 13.9, "Top"), (1900, 14, "High"), (1900, 999, "Mid"), (1300, 999, "Low")]
)
def test_only_the_top_decays(rating, idle, tier):
    policy = TierPolicy(**BY_RATING, placement_games=1, decay_days=14, decay_from="High")
    badge = policy.badge("ann", [RatedGame(0, rating)], policy.boundaries, idle * DAY)
    assert (badge.tier, badge.decayed) == (tier, tier in ("High", "Mid"))


def test_percentiles_give_each_tier_its_share():
    policy = TierPolicy(by="percentile", placement_games=1)
    floors = policy.floors(prowess.Elo(), 100, lambda position: 100 - position)
    tiers = [policy.badge("ann", [RatedGame(0, rating)], floors, 0).tier for rating in range(1, 101)]
    assert [tiers.count(name) for name in policy.tiers] == [20, 30, 25, 15, 8, 2]


@pytest.mark.parametrize("name", SYSTEMS)
def test_default_tiers_lie_equally_far_apart_in_odds_on_any_scale(name):
    system = prowess.system(name)
    _, gold, platinum, *_ = TierPolicy().floors(system, 0, None)
    assert gold == system.rating().value
    odds = system.predict(*[system.rating(value, 0, games=100) for value in (platinum, gold)])
    assert odds.expected == pytest.approx(1 / (1 + 10 ** (-150 / 400)), abs=0.01)


def test_a_policy_survives_json():
    policy = TierPolicy(**BY_RATING, decay_days=7)
    assert TierPolicy.from_dict(json.loads(json.dumps(policy.to_dict()))) == policy
    assert (TierPolicy.of(True), TierPolicy.of({}), TierPolicy.of(False)) == (TierPolicy(), TierPolicy(), None)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"placement": 5}, "Did you mean 'placement_games'"),
        ({"placement_games": 2.5}, "whole number"),
        ({"protection_games": 101}, "from 0 to 100"),
        ({"by": "rating"}, "6 tiers need 5 boundaries"),
        ({"by": "points"}, "'rating' or 'percentile'"),
        ({"tiers": ["A", "B"]}, "2 tiers need 1 boundaries"),
        ({"tiers": "AB", "boundaries": [50]}, "a list of 2 to 50 names"),
        ({"tiers": ["A", "a"], "boundaries": [50]}, "a name of its own"),
        ({"tiers": ["A", "B\n"], "boundaries": [50]}, "a tier's name"),
        ({"tiers": ["A", "B"], "boundaries": [1500], "by": "percentile"}, "a boundary by percentile"),
        ({"tiers": ["A", "B", "C"], "boundaries": [50, 50]}, "must rise"),
        ({"decay_from": "Master"}, "needs decay_days"),
        ({"decay_days": 7, "decay_from": "Mastr"}, "Did you mean 'Master'"),
        ("gold", "are a mapping"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InvalidInputError, match=message):
        TierPolicy.of(settings)
