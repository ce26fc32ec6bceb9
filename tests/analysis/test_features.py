"""Rows to train on: they line up with the input, and hold no trace of their own results."""

import random
from datetime import date, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pytest import approx

import prowess

NAMES = ["Ann", "Ben", "Cy", "Dee", "Eve", "Flo"]
START = date(2024, 1, 1)


def test_rows_follow_the_input_and_not_the_order_of_rating():
    games = pl.DataFrame(
        {
            "date": ["2024-03-09", "2024-03-02", "2024-03-16"],
            "white": ["Ben", "Ann", "Ann"],
            "black": ["Cy", "Ben", "Cy"],
            "result": ["0-1", "1-0", None],
        }
    )
    features = prowess.replay(games, "elo").features
    assert features["a", "b", "games_a", "games_b", "rest_days_a", "rest_days_b"].rows() == [
        ("Ben", "Cy", 1, 0, 7, None),
        ("Ann", "Ben", 0, 0, None, None),
        ("Ann", "Cy", 1, 1, 14, 7),
    ]
    assert features["rating_a"].to_list() == [1484, 1500, 1516]
    assert features["rating_b"].to_list() == approx([1500, 1500, 1500 + 32 / (1 + 10 ** (16 / 400))])


def test_the_deviation_is_that_at_the_start_of_the_match():
    system = prowess.Glicko()
    games = pl.DataFrame({"date": ["2024-01-01", "2024-06-01"], "white": "Ann", "black": "Ben", "result": "1-0"})
    after, _ = system.duel(system.rating(), system.rating(), 1, at="2024-01-01")
    grown = system.current(after, "2024-06-01").deviation
    assert prowess.replay(games, system).features["deviation_a"].to_list() == approx([350, grown])


@pytest.mark.parametrize("system", ["adaptive", "glicko2", "weng-lin"])
@pytest.mark.parametrize("team_size", [1, 2])
def test_a_winner_and_loser_file_gives_the_same_row_whoever_won(system, team_size):
    draw = random.Random(1)
    rows = [(START + timedelta(days=day), *draw.sample(NAMES, 2 * team_size)) for day in range(40)]
    roles = ["winner", "loser"] if team_size == 1 else ["winner1", "winner2", "loser1", "loser2"]

    def last_row(last):
        games = pl.DataFrame([*rows[:-1], last], ["date", *roles], orient="row")
        return prowess.replay(games, system).features.tail(1)

    day, *players = rows[-1]
    assert_frame_equal(last_row(rows[-1]), last_row((day, *players[team_size:], *players[:team_size])))


@pytest.mark.parametrize(("venue", "if_reversed"), [("N", "N"), ("H", "A")])
def test_a_column_for_the_winners_venue_does_not_give_the_winner_away(venue, if_reversed):
    draw = random.Random(1)
    rows = [(START + timedelta(days=day), *draw.sample(NAMES, 2), draw.choice("HAN")) for day in range(40)]

    def last_row(*last):
        games = pl.DataFrame([*rows, (date(2024, 3, 1), *last)], ["date", "winner", "loser", "WLoc"], orient="row")
        return prowess.replay(games).features.tail(1)

    assert_frame_equal(last_row("Ann", "Ben", venue), last_row("Ben", "Ann", if_reversed))


def test_match_objects_that_list_the_winner_first_do_not_give_it_away():
    matches = [prowess.Match(sides=sides, ranks=[1, 2]) for sides in (["Ben", "Ann"], ["Ann", "Cy"], ["Cy", "Ben"])]
    features = prowess.replay(matches, "elo").features
    assert features["a", "b"].rows() == [("Ann", "Ben"), ("Ann", "Cy"), ("Ben", "Cy")]
    assert features["rating_a"].to_list() == [1500, 1484, 1516]


def test_a_row_per_participant_stays_a_row_per_participant():
    rows = [
        (f"r{race}", START + timedelta(days=race), name, place)
        for race in range(3)
        for place, name in enumerate(NAMES[race:], 1)
    ]
    random.Random(0).shuffle(rows)
    races = pl.DataFrame(rows, ["match", "date", "player", "place"], orient="row")
    result = prowess.replay(races, "weng-lin")
    assert result.features["match", "player"].rows() == races["match", "player"].rows()
    both = result.features.join(result.history, ["match", "player"])
    assert both["rating"].to_list() == approx(both["before"].to_list())


def test_a_free_for_all_in_one_row_lists_its_players_by_name():
    result = prowess.replay([prowess.Match(sides=["Cy", "Ann", "Ben"], ranks=[1, 2, 3])])
    assert result.features["player"].to_list() == ["Ann", "Ben", "Cy"]


def test_a_later_part_knows_the_earlier_games():
    first, second = (
        [prowess.Match(sides=["Ann", "Ben"], ranks=[1, 2], date=day)] for day in ("2024-01-01", "2024-01-04")
    )
    features = prowess.replay(second, start=prowess.replay(first, "elo")).features
    assert features["rating_a", "games_a", "rest_days_a"].rows() == [(1516, 1, 3)]
