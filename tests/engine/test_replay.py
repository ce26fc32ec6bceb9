import math
import random
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pytest import approx

import prowess
from prowess.engine.live import rate_match
from prowess.engine.result import Replay
from prowess.engine.table import MatchTable
from prowess.systems import SYSTEMS
from tests.support import NEW_YEAR, invented_matches

each_system = pytest.mark.parametrize("name", SYSTEMS)
each_rule = pytest.mark.parametrize("rule", ["forfeit", "bombs"])


def assert_same(ours, theirs, tables=("standings", "history", "forecasts")):
    for table in tables:
        assert_frame_equal(getattr(ours, table), getattr(theirs, table), rel_tol=0, abs_tol=1e-9)


def as_frame(duels):
    return pl.DataFrame(
        {
            "match": match.id,
            "date": match.date,
            "a": match.sides[0][0],
            "b": match.sides[1][0],
            "score": (1 + (match.ranks[0] < match.ranks[1]) - (match.ranks[0] > match.ranks[1])) / 2,
            "points_a": match.points and match.points[0],
            "points_b": match.points and match.points[1],
            "neutral": not match.home,
            "context": match.context,
            "quit_a": match.sides[0][0] in match.leavers,
            "quit_b": match.sides[1][0] in match.leavers,
            "duration": match.duration,
        }
        for match in duels
    )


DUELS = [match for match in invented_matches(300, shapes=[(1, 1)]) if not match.guests]


def detailed_matches(count):
    """Invented matches with weights, partial play, parties and statistics too."""
    draw = random.Random(1)
    for match in invented_matches(count):
        names = [name for side in match.sides for name in side]
        figures = draw.sample(["kills", "deaths", "*"], draw.randrange(4))
        yield replace(
            match,
            weight=draw.choice([1, 1, 1, 0, 0.5, 3]),
            played={names[0]: draw.choice([1, 1, 0, 0.3])},
            parties=[side for side in match.sides if draw.random() < 0.5],
            stats={name: {figure: int(name[1:]) + draw.random() for figure in figures} for name in names[1:]},
        )


def assert_compiles_alike(system, table):
    plain, compiled = (Replay(system, table, compiled=choice) for choice in (False, True))
    assert_same(plain, compiled)
    assert plain.system.learnt == approx(compiled.system.learnt, abs=1e-9)


@each_system
def test_plain_and_compiled_runs_agree(name):
    crowd = prowess.Match(sides=[f"p{i}" for i in range(300)], ranks=[i // 3 for i in range(300)])
    matches = [replace(match, leavers=(), guests=()) for match in invented_matches(300)]
    assert_compiles_alike(prowess.system(name), MatchTable.from_matches([*matches, crowd]))
    assert_compiles_alike(prowess.system(name), prowess.replay(as_frame(DUELS).drop("quit_a", "quit_b"), "elo").table)


@each_rule
def test_plain_and_compiled_runs_agree_on_leavers_and_details(rule):
    """All systems share the referee, which is slow to compile, so one kernel of each kind stands for the rest."""
    rules = {"leaver_rule": rule, "min_duration": 30, "leaver_penalty": 3, "leaver_relief": 0.5}
    assert_compiles_alike(prowess.Adaptive(**rules), MatchTable.from_matches(detailed_matches(300)))
    duels = prowess.replay(as_frame(DUELS), "elo").table
    weights = pl.Series("weight", [(1, 0.5, 3)[number % 3] for number in range(len(duels))], pl.Float64)
    assert_compiles_alike(prowess.Glicko2(**rules), replace(duels, matches=duels.matches.with_columns(weights)))


@each_system
@each_rule
def test_both_layouts_agree(name, rule):
    system = prowess.system(name, leaver_rule=rule, min_duration=30)
    assert_same(prowess.replay(as_frame(DUELS), system), prowess.replay(DUELS, system))


@pytest.mark.parametrize("name", [name for name, kind in SYSTEMS.items() if not kind().learnt])
@each_rule
def test_a_replay_equals_single_calls(name, rule):
    system, matches = (
        prowess.system(name, leaver_rule=rule, min_duration=30, advantage=3),
        list(detailed_matches(200)),
    )
    result, ratings, odds = prowess.replay(matches, system), {}, {}
    for match in matches:
        names = [player for side in match.sides for player in side]
        sides = [[None if p in match.guests else ratings.get(p, system.rating()) for p in side] for side in match.sides]
        when = {"at": match.date, "home": match.home}
        if len(sides) == 2 and not match.guests:
            odds[match.id] = system.predict(*sides, **when)
        leavers = [names.index(player) for player in match.leavers]
        details = {"weight": match.weight, "played": [seat.played for seat in match.seats()], **when}
        after = system.rate(
            sides, match.ranks, points=match.points, leavers=leavers, duration=match.duration, **details
        )
        ratings |= {p: rating for p, rating in zip(names, sum(after, []), strict=True) if rating}  # noqa: RUF017
    for player, rating in ratings.items():
        assert result.rating(player).to_dict() == approx(rating.to_dict(), abs=1e-9)
    forecasts = {match: chances for match, *chances in result.forecasts.select("match", "win", "draw", "loss").rows()}
    for match, chances in odds.items():
        assert forecasts[match] == approx(list(chances), abs=1e-9)


@each_system
def test_one_match_at_a_time_equals_a_replay(name):
    system, matches = prowess.system(name, min_duration=30), list(detailed_matches(150))
    learnt, rows = list(system.learnt), {}
    for match in matches:
        seats = match.seats()
        seated = [rows.setdefault(seat.key, system.rating_type.blank_row()) for seat in seats]
        rate_match(system, learnt, seated, match, seats, match.date.timestamp(), match.home)
    result = Replay(system, MatchTable.from_matches(matches), compiled=False)
    for player, row in rows.items():
        assert result.rating(player).to_row() == approx(row, abs=1e-9, nan_ok=True)


@each_system
def test_parts_equal_the_whole(name):
    games = as_frame(DUELS).drop("match")
    whole, parts = prowess.replay(games, name), [None]
    for part in (games[:5], games[5:8], games[8:]):
        parts.append(prowess.replay(part, name, start=parts[-1]))
    assert_same(parts[-1], whole, ["standings"])
    for table in ("history", "forecasts"):
        assert_frame_equal(pl.concat(getattr(part, table) for part in parts[1:]), getattr(whole, table))


@each_system
@each_rule
def test_every_change_in_a_history_adds_up(name, rule):
    result = prowess.replay(list(invented_matches(200)), prowess.system(name, leaver_rule=rule, min_duration=30))
    for (player,), rows in result.history.group_by("player"):
        assert list(rows["before"][1:]) == approx(list(rows["after"][:-1] + rows["drift"][1:]), abs=1e-9)
        assert rows["after"][-1] == result.rating(player).value


def test_standings_from_starting_ratings():
    system = prowess.Elo(provisional_games=2)
    start = {
        "Ann": system.rating(1900, games=9),
        "Cy": system.rating(1400, games=9),
        "Dee": system.rating(1400, games=2),
        "Eve": 2500,
    }
    result = prowess.replay([prowess.Match(sides=["ann ", "Ben"], ranks=[2, 1])], system, start=start)
    assert result.standings.select("rank", "player", "rating", "games", "wins", "losses", "provisional").rows() == [
        (1, "Ann", approx(1900 - 32 * 10 / 11), 10, 0, 1, False),
        (2, "Cy", 1400, 9, 0, 0, False),
        (2, "Dee", 1400, 2, 0, 0, False),
        (4, "Eve", 2500, 0, 0, 0, True),
        (5, "Ben", approx(1500 + 32 * 10 / 11), 1, 1, 0, True),
    ]
    with pytest.raises(prowess.NotFoundError, match="Did you mean 'Ben'"):
        result.rating("Benn")


def test_standings_show_deviations_as_of_the_last_match():
    days = {("ann", "ben"): 0, ("cy", "dee"): 100}
    matches = [prowess.Match(sides=pair, ranks=[1, 2], date=NEW_YEAR + timedelta(day)) for pair, day in days.items()]
    shown = dict(prowess.replay(matches, prowess.Glicko(growth=50)).standings.select("player", "deviation").rows())
    assert shown["ann"] == approx(math.sqrt(shown["cy"] ** 2 + 50 * 100))


def test_guests_appear_nowhere():
    match = prowess.Match(sides=["ann", "guest", "ben", "guest"], ranks=[1, 2, 3, 4], guests=["guest"])
    result = prowess.replay([match], "elo")
    assert list(result.standings["player"]) == list(result.history["player"]) == ["ann", "ben"]


def test_a_replay_is_carried_on_only_by_its_own_system():
    with pytest.raises(prowess.ProwessError, match="cannot be carried on"):
        prowess.replay(DUELS, "glicko", start=prowess.replay(DUELS, "elo"))


def test_parts_out_of_order_are_refused():
    matches = list(invented_matches(4))
    with pytest.raises(prowess.InvalidInputError, match="in order of time"):
        prowess.replay(matches[:2], "elo", start=prowess.replay(matches[2:], "elo"))


@pytest.mark.parametrize("name", ["glicko", "glicko2", "portal", "thurstone"])
def test_starting_from_standings_counts_idle_time_once(name):
    matches = list(invented_matches(300, players=40))
    first = prowess.replay(matches, name).standings
    strangers = prowess.Match(sides=[["x"], ["y"]], ranks=[1, 2], date=first["last_played"].max())
    again = prowess.replay([strangers], name, start=first).standings
    both = first.join(again, "player")
    assert both["deviation_right"].to_list() == approx(
        both["deviation"].to_list(), rel=0.02 if name == "glicko2" else 1e-9
    )


def test_odd_spaces_and_wide_letters_make_no_second_player():
    names = ["Ann Lee", "Ann\xa0Lee", "Ａｎｎ Lee", "x²", "x2"]
    result = prowess.replay([prowess.Match(sides=[[name], ["z"]], ranks=[1, 2]) for name in names], "elo")
    assert sorted(result.standings["games"]) == [1, 1, 3, 5]


def test_a_match_cut_across_two_parts_is_refused():
    race = pl.DataFrame({"match": "final", "player": list("abcdef"), "rank": range(1, 7)})
    first = prowess.replay(race[:3])
    for start in (first, prowess.replay([], start=first)):
        with pytest.raises(prowess.InvalidInputError, match="'final' ended the last part"):
            prowess.replay(race[3:], start=start)


def test_the_next_day_may_use_an_id_again():
    race = pl.DataFrame({"match": "final", "player": list("abc"), "rank": [1, 2, 3]})
    first = prowess.replay(race.with_columns(date=pl.lit("2024-03-01")))
    assert prowess.replay(race.with_columns(date=pl.lit("2024-03-02")), start=first).rating("a").wins == 2
