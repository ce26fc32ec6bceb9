"""What the adaptive system makes of statistics, parties, smurfs and contexts, in invented games."""

import random
from dataclasses import replace
from functools import cache
from statistics import correlation, fmean, linear_regression

import pytest
from pytest import approx

import prowess
from prowess.engine.result import Replay
from prowess.engine.table import MatchTable

PLAYERS, PARTY_BONUS = 150, 150
draw = random.Random(0)
SKILLS, GREED = ([draw.gauss(0, spread) for _ in range(PLAYERS)] for spread in (200, 1))


def invented_game(figures, count=700, party_bonus=0):
    """Three a side, at random. Each of the first 60 players mostly brings a friend."""
    draw, noise = random.Random(1), random.Random(2)
    for _ in range(count):
        pairs = draw.sample(range(0, 60, 2), 2)
        alone = draw.sample(range(60, PLAYERS), 6)
        teams, parties = [alone[:3], alone[3:]], []
        for team, first in zip(teams, pairs, strict=True):
            if (chance := draw.random()) < 0.5:
                team[:2] = first, first + 1
                parties.append(team[:2])
            elif chance < 0.8:
                team[0] = first + draw.randrange(2)
        bonus = {who: party_bonus for party in parties for who in party}
        form = {who: SKILLS[who] + bonus.get(who, 0) + draw.gauss(0, 230) for team in teams for who in team}
        totals = [sum(form[who] for who in team) for team in teams]
        stats = {}
        for side, team in enumerate(teams):
            for who in team:
                every = {
                    "kills": 10 + (form[who] - totals[1 - side] / 3) / 60 + draw.gauss(0, 2),
                    "blunders": 1e6 - 1000 * form[who] + draw.gauss(0, 1e5),
                    "emotes": draw.random(),
                    "gold": GREED[who] + draw.gauss(0, 0.3),
                    "prize": GREED[who] + 3 * (totals[side] > totals[1 - side]),
                }
                stats[who] = {name: every.get(name, noise.random()) for name in figures}
        yield prowess.Match(sides=teams, ranks=[-total for total in totals], stats=stats, parties=parties)


def replayed(matches):
    return Replay(prowess.Adaptive(), MatchTable.from_matches(matches), compiled=False)


@cache
def trained(*figures):
    return replayed(invented_game(figures))


def ratings(result):
    return [result.rating(str(who)).value for who in range(PLAYERS)]


def error(result):
    """The share of the variance of the skills that the ratings miss."""
    return 1 - correlation(ratings(result), SKILLS) ** 2


@pytest.mark.parametrize("figure", ["kills", "blunders"])
def test_a_telling_figure_places_players_sooner_whatever_its_scale_and_sign(figure):
    assert error(trained(figure)) < 0.4 * error(trained())


@pytest.mark.parametrize("figure", ["emotes", "gold", "prize"])
def test_noise_and_what_can_be_farmed_earn_nothing(figure):
    assert ratings(trained(figure)) == approx(ratings(trained()), abs=15)


def test_farming_earns_nothing_beside_a_telling_figure():
    system = trained("kills", "gold").system
    sides = [[system.rating(1500, 80, games=20)] * 3] * 2

    def value(figure, amount):
        stats = [{"kills": 8 + seat, "gold": seat} for seat in range(6)]
        stats[0][figure] = amount
        return system.rate(sides, [1, 2], stats=stats)[0][0].value

    assert value("gold", 1e15) == value("gold", 0)
    assert 1500 < value("kills", -1e15) < value("kills", 1e15) < 1600


def test_friends_cannot_farm_statistics_off_each_other():
    before = trained("kills")
    games = [prowess.Match(sides=["0", "1"], ranks=[1, 2], stats={"0": {"kills": 30}, "1": {"kills": 0}})] * 200
    with_stats, bare = (
        Replay(before.system, MatchTable.from_matches(each), before.end, compiled=False)
        for each in (games, [replace(game, stats=None) for game in games])
    )
    assert with_stats.rating("0").value == approx(bare.rating("0").value, abs=20)


def test_a_figure_beyond_the_first_eight_gets_its_turn():
    figures = (*"abcdefgh", "kills")
    assert error(replayed(invented_game(figures, 2400))) < 0.7 * error(replayed(invented_game((), 2400)))


@pytest.mark.parametrize("figures", [(), ("kills",)])
def test_a_party_is_credited_with_its_bonus_and_its_members_are_not(figures):
    result = replayed(invented_game(figures, 2500, PARTY_BONUS))
    slope, intercept = linear_regression(SKILLS[60:], ratings(result)[60:])
    excess = fmean((ratings(result)[who] - intercept) / slope - SKILLS[who] for who in range(60))
    # Were parties not allowed for, the excess would be about 115.
    assert abs(excess) < 25
    team = [result.system.rating(1500, 30, games=100)] * 3
    # The pair adds 100 to a team's mean, and the gap between two teams' means varies by 188.
    assert result.system.predict(team, team, parties=[[0, 1]]).expected == approx(0.70, abs=0.06)
    assert result.system.chances([team] * 3, parties=[[3, 4]])[1] > 0.45


def test_a_winning_newcomer_is_shown_ahead_for_a_while_but_forecasts_leave_that_out():
    fast, steady = prowess.Adaptive(), prowess.Adaptive(fast_track=0)
    other, shown = fast.rating(1500, 60, games=100), []
    pair = [fast.rating(), steady.rating()]
    for game in range(150):
        ranks = [1, 2] if game < 8 or game % 2 else [2, 1]
        for index, system in enumerate((fast, steady)):
            pair[index] = system.rate([[pair[index], *[other] * 4], [other] * 5], ranks)[0][0]
        shown.append(pair[0].value - pair[1].value)
        assert fast.predict(pair[0], other) == approx(steady.predict(pair[1], other))
    assert shown[0] == 0
    assert 100 < shown[7] < fast.rating().deviation
    assert shown[-1] == approx(0, abs=2)


def test_a_context_that_no_match_had_is_pointed_out():
    result = replayed([prowess.Match(sides=["ann", "ben"], ranks=[1, 2], context="Clay")])
    system, new = result.system, result.system.rating()
    assert system.has_seen(" clay")
    with pytest.warns(UserWarning, match="'Caly'"):
        system.predict(new, new, context="Caly")
    assert system.has_seen("grass", system.duel(new, new, 1, context="grass"))
    assert prowess.Adaptive().has_seen("Caly")
    assert prowess.Elo().has_seen("Caly")
