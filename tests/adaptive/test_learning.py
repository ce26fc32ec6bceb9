"""The adaptive system finds the truth of invented games, with default settings."""

import json

import numpy as np
import polars as pl
import pytest
from pytest import approx

import prowess
from tests.adaptive.invented import (
    POINTS_PER_LOGIT,
    duels,
    expected_scores,
    later_loss,
    loss_of_the_truth,
    races,
    results,
    with_points,
)


def replay(games, *columns, **parameters):
    return prowess.replay(results(games, *columns), prowess.Adaptive(**parameters))


def loss(games, *columns, **parameters):
    return later_loss(expected_scores(replay(games, *columns, **parameters)), games)


def edge_in_points(system, first=1, second=1, **details):
    regular = system.rating(1500, 30, games=100)
    expected = system.predict([regular] * first, [regular] * second, **details).expected
    return POINTS_PER_LOGIT * np.log(expected / (1 - expected))


def test_it_is_the_default():
    assert prowess.system() == prowess.Adaptive()


def test_ratings_are_on_the_scale_of_elo():
    games = duels(8000)
    before = replay(games).history["before"].to_numpy().reshape(-1, 2)[4000:]
    slope = np.polyfit(games["lead"][4000:] * POINTS_PER_LOGIT, before[:, 0] - before[:, 1], 1)[0]
    assert slope == approx(1, abs=0.1)
    assert before.mean() == approx(1500, abs=30)


@pytest.mark.parametrize("spread", [20, 170, 500])
def test_forecasts_come_close_to_the_truth_in_games_of_luck_and_of_skill(spread):
    games = duels(8000, spread=spread)
    assert loss(games) < loss_of_the_truth(games) + 0.012


@pytest.mark.parametrize("advantage", [-60, 100])
def test_the_advantage_is_learnt_from_home_matches_only(advantage):
    home, neutral = duels(4000, advantage=advantage), duels(4000, advantage=300)
    assert edge_in_points(replay(home).system, home=True) == approx(advantage, abs=20)
    assert edge_in_points(replay(home).system) == approx(0, abs=1e-9)
    unlearnt = replay(neutral.with_columns(neutral=True), "neutral").system
    assert edge_in_points(unlearnt, home=True) == approx(0, abs=1e-9)


def test_listing_the_winner_first_teaches_nothing():
    games = duels(1000)
    won = pl.col("score") == 1
    listed = games.select(
        "date", winner=pl.when(won).then("a").otherwise("b"), loser=pl.when(won).then("b").otherwise("a")
    )
    expected = expected_scores(replay(games.with_columns(neutral=True), "neutral"))
    assert expected_scores(prowess.replay(listed)) == approx(np.where(games["score"], expected, 1 - expected))


def test_the_advantage_follows_a_change():
    games = pl.concat([duels(6000, advantage=120), duels(6000, advantage=0)]).drop("date")
    system = prowess.replay(games.select("a", "b", "score")).system
    assert edge_in_points(system, home=True) == approx(0, abs=25)


def test_margins_help_alike_on_goals_and_on_points_in_the_hundreds():
    games = duels(3000, players=100)
    goals, points = (expected_scores(replay(with_points(games, unit), "points_a", "points_b")) for unit in (1, 137))
    assert points == approx(goals, abs=1e-9)
    assert later_loss(goals, games) < loss(games) - 0.003


def test_one_freak_margin_does_little_harm():
    games = with_points(duels(2000), 1)
    freak = games.with_columns(pl.col("points_a", "points_b") * (1 + 1e6 * (pl.int_range(2000) == 900)))
    assert loss(freak, "points_a", "points_b") == approx(loss(games, "points_a", "points_b"), abs=0.001)


@pytest.mark.parametrize("at", [0, 1, 2])
def test_a_freak_margin_in_the_first_games_is_soon_forgotten(at):
    games = with_points(duels(2000), 1)
    freak = games.with_columns(pl.col("points_a", "points_b") * (1 + 1000 * (pl.int_range(2000) == at)))
    assert loss(freak, "points_a", "points_b") == approx(loss(games, "points_a", "points_b"), abs=0.002)


def test_a_narrow_win_raises_the_value_but_lowers_the_forecast():
    system = replay(with_points(duels(500), 1), "points_a", "points_b").system
    strong, weak = system.rating(2100, 60, games=50), system.rating(1400, 60, games=50)
    winner, loser = system.duel(strong, weak, 1, points=(4, 3))
    assert winner.value > strong.value
    assert loser.value < weak.value
    assert winner.value + winner.held < strong.value


@pytest.mark.parametrize("contexts", [2, 4, 7])
def test_contexts_are_learnt(contexts):
    games = duels(10_000, players=20, contexts=contexts)
    gain = loss(games) - loss(games, "context")
    assert gain > 0.6 * (loss(games) - loss_of_the_truth(games)) > 0.005


def test_a_thirteenth_context_takes_the_place_of_the_least_played():
    system = prowess.Adaptive()
    player = rival = system.rating(1500, 50, games=50)
    for context in "abcdefghijklm":
        for _ in range(2 if context == "b" else 20):
            player, _ = system.duel(player, rival, 1, context=context)
    odds = {context: system.predict(player, rival, context=context).win for context in [*"abcdefghijklm", "unplayed"]}
    assert odds["b"] == odds["unplayed"] < min(odds[context] for context in "acdefghijklm")


@pytest.mark.parametrize("draw_band", [0, 0.5, 1.5])
def test_the_odds_of_win_draw_and_loss_are_calibrated(draw_band):
    games = duels(12_000, advantage=40, draw_band=draw_band)
    later = replay(games).forecasts.hstack([games["score"]]).tail(9000)
    for outcome, score in (("win", 1), ("draw", 0.5), ("loss", 0)):
        for part in later.sort(outcome).iter_slices(3000):
            assert part[outcome].mean() == approx((part["score"] == score).mean(), abs=0.03)


def test_stronger_players_may_draw_more():
    drawn = pl.col("edge").abs() < 0.4 * (pl.col("level") / 300).exp()
    system = replay(duels(6000).with_columns(score=pl.when(drawn).then(0.5).otherwise("score"))).system
    weak, strong = (system.rating(value, 40, games=100) for value in (1300, 1700))
    # Between equals the true chance is tanh(band / 2).
    assert system.predict(weak, weak).draw == approx(0.10, abs=0.04)
    assert system.predict(strong, strong).draw == approx(0.37, abs=0.06)


def test_the_pace_suits_fixed_and_wandering_skills():
    steady, restless = duels(10_000), duels(10_000, wander=300)
    deviations = [replay(games).standings["deviation"].mean() for games in (steady, restless)]
    assert deviations[1] > 1.4 * deviations[0]
    assert loss(restless) < loss(restless, adaptivity=0) - 0.001


def test_later_newcomers_start_where_they_turn_out_to_belong():
    draw = np.random.default_rng(0)
    regulars = [f"regular {number}" for number in draw.integers(10, size=3000)]
    newcomers = [f"newcomer {number // 5}" for number in range(3000)]
    won = draw.logistic(size=3000) < 200 / POINTS_PER_LOGIT
    result = prowess.replay(pl.DataFrame({"a": regulars, "b": newcomers, "score": won * 1, "neutral": True}))
    assert result.system.predict(result.rating("regular 0"), result.system.rating()).win == approx(0.76, abs=0.06)
    assert result.system.rating().value < result.rating("regular 0").value - 100


def test_what_a_player_more_is_worth_is_learnt():
    draw = np.random.default_rng(0)
    matches = []
    for _ in range(1500):
        names, size = [f"p{number}" for number in draw.permutation(12)], int(draw.integers(2, 5))
        won = draw.logistic() < (3 - size) * -1.0
        matches.append(prowess.Match(sides=[names[:size], names[size:6]], ranks=[2 - won, 1.5]))
    system = prowess.replay(matches).system
    assert edge_in_points(system, 4, 2) == approx(POINTS_PER_LOGIT, abs=40)
    assert edge_in_points(system, 2, 2) == approx(0, abs=1e-9)


@pytest.mark.parametrize(("count", "players", "field"), [(1000, 30, 4), (20, 1500, 1000)])
def test_free_for_alls_find_the_skills_and_keep_the_scale(count, players, field):
    rows, skills = races(count, players=players, field=field)
    result = prowess.replay(rows)
    values = np.array([result.rating(f"p{player}").value for player in range(players)])
    assert np.corrcoef(values, skills)[0, 1] > 0.9
    assert np.polyfit(skills, values, 1)[0] == approx(0.9, abs=0.2)
    assert values.mean() == approx(1500, abs=100)


def test_not_finishing_costs_a_favourite_less_than_coming_last():
    system = prowess.Adaptive(bad_day=100)
    sides = [[system.rating(value, 80, games=30)] for value in (1800, *range(1400, 1600, 25))]
    among_five = system.rate(sides, [5, 5, 5, 5, 5, 4, 3, 2, 1])[0][0].value
    middle_of_them = system.rate(sides, [7, 9, 8, 6, 5, 4, 3, 2, 1])[0][0].value
    assert middle_of_them < among_five < 1800


def test_the_long_absent_are_provisional_even_where_skills_are_steady():
    result = replay(duels(4000))
    regular = result.rating("p0")
    assert not result.system.provisional(regular, at="2021-01-01")
    assert result.system.provisional(regular, at="2030-01-01")


def test_what_was_learnt_survives_json_and_single_calls():
    games = with_points(duels(600, advantage=80, draw_band=0.4, contexts=2), 7)
    result = replay(games, "points_a", "points_b", "context")
    saved = json.dumps(result.system.to_dict())
    players, details = (result.rating("p0"), result.rating("p1")), {"home": True, "context": "map 0"}
    after = result.system.duel(*players, 1, points=(900, 0), **details)
    assert json.dumps(result.system.to_dict()) == saved
    assert prowess.System.from_dict(json.loads(saved)).duel(*players, 1, points=(900, 0), **details) == after
    assert prowess.Adaptive().duel(*players, 1, points=(900, 0), **details) != after


def test_a_replay_in_parts_equals_one_replay():
    games = results(with_points(duels(900, advantage=50, contexts=3), 1), "points_a", "points_b", "context")
    whole, part = prowess.replay(games), None
    for chunk in games.iter_slices(305):
        part = prowess.replay(chunk, start=part)
    assert part.system.learnt == approx(whole.system.learnt, abs=1e-9)
    assert expected_scores(part) == approx(expected_scores(whole)[610:], abs=1e-9)


def test_an_idle_players_deviation_owes_nothing_to_the_matches_of_others():
    """A ladder relies on this to know beforehand when a player turns provisional."""
    result = replay(duels(2000))
    idle = result.rating("p0")
    assert result.system.current(idle, "2022-01-01") == prowess.Adaptive().current(idle, "2022-01-01")
