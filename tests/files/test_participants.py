"""Tables with a row per participant."""

import pytest

from prowess.model.errors import FileError
from tests.files.reading import column, dates, notes, played, seats


def test_teams_points_leavers_and_guests(reads):
    rows = "g1,ann,A,7,,0 / g1,cy,B,9,1,0 / g2,ann,,1,,0 / g1,ben,a,7,,0 / g2,guest,,2,,1 / g2,guest,,0,,1"
    reading = reads(f"match,player,team,points,quit,guest / {rows}")
    assert played(reading) == ["ann+ben < cy", "ann < guest > guest"]
    assert (column(reading, "id"), column(reading, "home")) == (["g1", "g2"], [True, False])
    assert seats(reading, "points") == [7, 7, 9, 1, 2, 0]
    assert seats(reading, "quit") == [False, False, True, False, False, False]
    assert seats(reading, "guest") == [False] * 4 + [True] * 2


def test_race_results(reads):
    rows = "Monza,1st,ann,Red,25 / Monza,2,ben,Blue,18 / Monza,DNF,cy,Red,0 / Monza,DSQ,dee,Blue,0 / Monza,DNS,eve,Z,0"
    reading = reads(f"Race,Pos,Driver,Team,Points / {rows}")
    assert played(reading) == ["ann > ben > cy = dee"]
    assert (seats(reading, "rank"), column(reading, "id")) == ([1, 2, 3, 3], [None])
    assert "each plays alone" in notes(reading)


def test_times_are_better_when_lower(reads):
    reading = reads(
        "event,runner,time / May,ann,19:59 / May,ben,1:02:03 / May,cy,DNF / June,ben,18:00 / June,ann,18:30"
    )
    assert played(reading) == ["ann > ben > cy", "ben > ann"]
    assert played(reads("match,player,points / 1,ann,70 / 1,ben,68", lower_wins=True)) == ["ann < ben"]


@pytest.mark.parametrize(
    "text",
    [
        "date,game,player,score / 2024-01-01,Azul,ann,5 / 2024-01-01,Azul,ben,3 / "
        "2024-01-02,Azul,ann,1 / 2024-01-02,Azul,ben,2",
        "date,player,place / 2024-01-01,ann,1 / ,ben,2 / 2024-01-02,ann,2 / ,ben,1",
        "match,date,player,rank / 1,2024-01-01,ann,1 / 1,2024-01-01,ben,2 / 1,2024-01-02,ann,2 / 1,2024-01-02,ben,1",
        "season,round,driver,position / 2023,1,ann,1 / 2023,1,ben,2 / 2024,1,ann,2 / 2024,1,ben,1",
        "match,player,result / 1,ann,W / 1,ben,L / 2,ann,L / 2,ben,W",
        "match,player,result / 1,ann,1 / 1,ben,0 / 2,ann,0 / 2,ben,1",
        "game_id,player,win,score / 1,ann,true,1 / 1,ben,false,2 / 2,ann,false,1 / 2,ben,true,2",
        "match,player,rank / 1,ann,1 / ,ben,2 / 2,ann,2 / ,ben,1 / 3,ann, / ,ben,",
        "match,player,rank / 1,ann,1 / 1,ben,2 / 2,ann,2 / 2,ben,1 / 1,ann,1 / 1,ben,2",
        "match,player,rank / 1,ann,1 / 1,ben,2 / match,player,rank / 2,ann,2 / 2,ben,1",
        "match,player,rank,status / 1,ann,1,Finished / 1,ben,,Engine / 2,ann,\\N,Spun / 2,ben,1,Finished",
        "match,date,player,rank / 2,2024-01-02,ann,2 / 2,2024-01-02,ben,1 / 1,2024-01-01,ann,1 / 1,,ben,2",
    ],
)
def test_ways_to_tell_matches_apart(reads, text):
    assert played(reads(text)) == ["ann > ben", "ann < ben"]


def test_one_race_needs_no_match_column(reads):
    reading = reads("Place,First name,Last name / 1,Ann,Roy / 2,Ann,Shah")
    assert played(reading) == ["Ann Roy > Ann Shah"]
    assert "all rows are one match" in notes(reading)


def test_the_home_team_stands_first(reads):
    assert played(reads("match,player,side,rank / 1,ann,away,1 / 1,ben,home,2")) == ["ben < ann"]


def test_own_points_of_team_mates_are_added(reads):
    reading = reads("match,player,team,points / 1,ann,A,5 / 1,ben,A,1 / 1,cy,B,4 / 1,dee,B,4")
    assert (played(reading), seats(reading, "points")) == (["ann+ben < cy+dee"], [6, 6, 8, 8])


def test_points_against_the_ranks_give_no_margin(reads):
    reading = reads("match,player,rank,points / 1,ann,1,5 / 1,ben,2,9 / 2,ann,1,5 / 2,ben,2,3")
    assert seats(reading, "points") == [None, None, 5, 3]


def test_both_layouts_together(reads):
    duels = "date,a,b,score / 2024-01-03,ann,ben,0 / 2024-01-01,ann,cy,1"
    reading = reads(duels, "match,date,player,rank / x,2024-01-02,CY,1 / x,2024-01-02,ann,2 / x,2024-01-02,dee,3")
    assert played(reading) == ["ann > cy", "cy > ann > dee", "ann < ben"]
    assert dates(reading) == [f"2024-01-0{day} 00:00" for day in (1, 2, 3)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,ann,A,1 / 1,ANN,B,2 / 1,cy,C,3", "line 3: player 'ANN' is in this match twice"),
        ("1,ann,A,1 / 1,ben,B,NaN / 1,cy,C,3", "line 3: rank 'NaN'"),
        ("1,ann,A,1 / 1,ben,B,first / 1,cy,C,3", "line 3: rank 'first' is not a place"),
        ("1,ann,A,1 / 1,,B,2 / 1,cy,C,3", "line 3: a player is missing"),
        ("1,ann,A,1 / ,ben,B,2 / 1,cy,C,3", "line 3: the match is missing"),
        ("1,ann,A,1 / 1,ben,A,2 / 1,cy,B,3 / 1,dee,B,3", "line 3: rank '2' is not that of the team-mates"),
        ("1,ann,A,1 / 2,ben,A,2 / 2,cy,B,1", "line 2: player 'ann' has no opponent"),
    ],
)
def test_bad_rows(reads, rows, message):
    with pytest.raises(FileError, match=message):
        reads(f"match,player,team,rank / {rows}")


def test_a_team_with_a_bad_row_is_skipped_whole(reads):
    rows = "1,ann,A,1 / 1,,A,1 / 1,cy,B,2 / 2,ann,A,2 / 2,cy,B,1"
    assert played(reads(f"match,player,team,rank / {rows}", skip_bad_rows=True)) == ["ann < cy"]
