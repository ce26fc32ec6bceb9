"""Invented files whose rows do not stand in the order of play, or whose dates have no usual heading."""

import pytest

from tests.files.reading import dates, notes, played

PAIRS = ["ann,ben", "cy,dee", "ann,cy", "ben,dee", "dee,ann", "cy,ben"]
IN_ORDER = [pair.replace(",", " > ") for pair in PAIRS]


def beside(heading, cells, pairs=PAIRS):
    return " / ".join([f"{heading},winner,loser", *map("{},{}".format, cells, pairs)])


@pytest.mark.parametrize("heading", ["match_id", "id", "Game", "#", "Match No"])
def test_numbers_that_count_down_are_read_from_the_bottom(reads, heading):
    reading = reads(beside(heading, [97, 80, 78, 41, 40, 12]))
    assert played(reading) == IN_ORDER[::-1]
    assert f"{heading} counts down" in notes(reading)


def test_matches_of_several_rows_count_down_too(reads):
    rows = [
        f"{9 - at},{name},{place}" for at, pair in enumerate(PAIRS) for place, name in enumerate(pair.split(","), 1)
    ]
    assert played(reads(" / ".join(["match,player,place", *rows]))) == IN_ORDER[::-1]


def test_other_numbers_leave_the_order_alone(reads):
    assert played(reads(beside("match_id", [97, 12, 78, 41, 80, 40]))) == IN_ORDER
    assert played(reads(beside("minutes", [97, 80, 78, 41, 40, 12]))) == IN_ORDER
    assert played(reads(beside("match_id", [3, 2, 1]))) == IN_ORDER[:3]


def test_the_user_may_keep_the_order_of_the_file(reads):
    assert played(reads(beside("id", [6, 5, 4, 3, 2, 1]), columns={"date": []})) == IN_ORDER


def test_stages_need_no_known_heading_beside_dates(reads):
    stages = ["final", "semifinal", "quarterfinal", "round16", "round32", "group"]
    assert played(reads(beside("date,etap", [f"2024-03-02,{stage}" for stage in stages]))) == IN_ORDER[::-1]


def test_a_state_of_play_is_no_stage(reads):
    assert played(reads(beside("date,state", ["2024-03-02,Final", "2024-03-02,Final/2OT"]))) == IN_ORDER[:2]


@pytest.mark.parametrize(
    "rounds",
    [
        "Winners Round 2;Winners Semi-Final;Winners Final;Losers Round 1;Losers Quarter-Final;Grand Final",
        "Upper Bracket R1;Upper Bracket Final;Lower Bracket R1;Lower Bracket R2;Lower Bracket Final;Final",
        "Champ. Round 1;Quarterfinal;Semifinal;Cons. Round 3;Cons. Semi;5th Place",
    ],
)
def test_double_elimination_runs_bracket_by_bracket(reads, rounds):
    assert played(reads(beside("round", rounds.split(";")[::-1], PAIRS[::-1]))) == IN_ORDER


def test_events_that_follow_each_other_are_not_mixed(reads):
    reading = reads(beside("round", [1, 1, 2, 2, 3, 3] * 2, PAIRS * 2))
    assert played(reading) == IN_ORDER * 2
    assert "start the rounds again" in notes(reading)


def test_groups_that_are_listed_in_turn_go_round_by_round(reads):
    pairs = ["ann,ben", "ben,cy", "cy,ann", "dee,eve", "eve,flo", "flo,dee"]
    assert played(reads(beside("round", [1, 2, 3] * 2, pairs)))[:2] == ["ann > ben", "dee > eve"]


@pytest.mark.parametrize("heading", ["started", "completedAt", "battle_time", "unix"])
def test_seconds_since_1970_under_a_heading_that_speaks_of_time(reads, heading):
    assert dates(reads(beside(heading, [1709467200, 1709380800]))) == ["2024-03-02 12:00", "2024-03-03 12:00"]


def test_a_long_number_under_another_heading_is_no_date(reads):
    assert dates(reads(beside("replay", [1709467200, 1709380800]))) == [None, None]


def test_a_row_with_a_date_and_a_time_is_no_header(reads):
    reading = reads("2024-03-02 @ 14:10,1vs1,T,Y / 2024-03-02 @ 14:30,1vs1,Q,E", columns={"winner": 3, "loser": 4})
    assert played(reading) == ["T > Y", "Q > E"]
    assert dates(reading) == ["2024-03-02 14:10", "2024-03-02 14:30"]


@pytest.mark.parametrize(
    "days",
    [
        ["20 Mar", "13 Mar", "13 Mar", "6 Mar", "28 Feb", "21 Feb"],
        ["Jan 12", "Jan 5", "Dec 29", "Dec 22", "Dec 15", "Dec 8"],
        ["20/3 19:30", "13/3 19:30", "6/3 19:30", "28/2 19:30", "21/2 19:30", "14/2 19:30"],
    ],
)
def test_days_with_no_years_still_show_which_way_the_file_runs(reads, days):
    assert played(reads(beside("date", days))) == IN_ORDER[::-1]
    assert played(reads(beside("date", days[::-1]))) == IN_ORDER
