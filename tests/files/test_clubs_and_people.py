"""Invented files in which each row names two clubs and two people."""

import pytest

import prowess
from prowess.model.errors import FileError
from tests.files.reading import played

PEOPLE = ["ann,ben", "cy,dee", "eve,flo", "ben,cy", "dee,eve", "flo,ann"]
IN_RUNS = ["Oak,Elm"] * 3 + ["Elm,Ash"] * 3
CHANGING = ["Oak,Elm", "Ash,Fir", "Elm,Ash", "Fir,Oak", "Oak,Ash", "Elm,Fir"]


def table(headings, clubs, people=PEOPLE):
    return " / ".join(
        [f"home_team,away_team,home_score,away_score,{headings}", *map("{},2,1,{}".format, clubs, people)]
    )


def test_the_frames_of_a_match_between_clubs_are_between_people(reads):
    assert played(reads(table("winner_name,loser_name", IN_RUNS))) == [pair.replace(",", " > ") for pair in PEOPLE]


@pytest.mark.parametrize("headings", ["player1,player2", "winner,loser", "white,black"])
def test_clubs_that_change_with_each_row_leave_a_doubt(saved, reads, headings):
    with pytest.raises(FileError, match="the players may be"):
        reads(table(headings, CHANGING))
    readings = prowess.layouts(saved(table(headings, CHANGING)))
    assert {one.matches[0][:12] for one in readings} == {"ann beat ben", "Oak beat Elm"}


@pytest.mark.parametrize(
    "winners", [CHANGING, ["Team 1,Team 2"] * 6, [pair.replace(",", " FC,") + " FC" for pair in CHANGING]]
)
def test_other_words_for_the_clubs_are_no_people(reads, winners):
    assert played(reads(table("winner,loser", CHANGING, winners), columns={"points": "3,4"}))[0] == "Oak > Elm"
