"""Which rows of participants make one match, and which of them are a team."""

import pytest

import prowess
from prowess.model.errors import FileError
from tests.files.reading import notes, played

DUELS = ["ann > ben", "cy > dee", "ann > cy", "ben > dee"]


def duels(heading, won, lost):
    days = ["2024-03-02"] * 3 + ["2024-03-09"]
    rows = [
        f"{day},{name},{end}"
        for day, match in zip(days, DUELS, strict=True)
        for name, end in zip(match.split(" > "), (won, lost), strict=True)
    ]
    return " / ".join([f"date,player,{heading}", *rows])


@pytest.mark.parametrize(
    "ends",
    [
        ("result", "W", "L"),
        ("place", 1, 2),
        ("score", 11, 7),
        ("score", 1, 0),
        ("goals", 2, 1),
        ("side,goals", "home,3", "away,1"),
    ],
)
def test_several_duels_on_one_date(reads, ends):
    reading = reads(duels(*ends))
    assert played(reading) == DUELS
    assert "each two rows are one" in notes(reading)


def test_a_missing_row_does_not_shift_the_pairs(reads):
    with pytest.raises(FileError, match="do not pair up"):
        reads(duels("result", "W", "L") + " / 2024-03-16,ann,W / 2024-03-16,ben,L / 2024-03-16,cy,L")


@pytest.mark.parametrize("results", ["WLWL", "WWLL"])
def test_four_rows_on_a_date_may_be_doubles_or_two_duels(saved, results):
    rows = [f"2024-03-0{day},{name},{end}" for day in (1, 2, 3) for name, end in zip("pqrs", results, strict=True)]
    (doubles,) = prowess.layouts(saved(" / ".join(["date,player,result", *rows])))
    assert not doubles.certain
    assert doubles.matches[0].startswith("2024-03-01: p & ")


@pytest.mark.parametrize(("heading", "points"), [("goals", "3102"), ("score", "1100")])
def test_points_of_several_duels_in_no_clear_order_raise_a_question(reads, heading, points):
    rows = [f"2024-03-0{day},{name},{end}" for day in (1, 2, 3) for name, end in zip("pqrs", points, strict=True)]
    with pytest.raises(FileError, match="add one called Match"):
        reads(" / ".join([f"date,player,{heading}", *rows]))


def test_a_game_night_with_points_is_not_cut_into_pairs(reads):
    rows = "1,ann,10 / 1,ben,7 / 1,cy,4 / 1,dee,8 / 2,ann,6 / 2,ben,10 / 3,cy,10 / 3,ann,3 / 3,ben,5 / 3,dee,9"
    assert len(played(reads(f"round,player,points / {rows}"))) == 3


@pytest.mark.parametrize("header", ["game,role,player,result / ", ""])
def test_those_who_win_together_are_a_team(reads, header):
    games = {
        "g1": "seer,ann,Win / monk,ben,Win / wolf,cy,Loss / cub,dee,Loss",
        "g2": "seer,ben,Loss / seer,cy,Loss / wolf,dee,Win / cub,ann,Win",
        "g3": "monk,cy,Win / monk,ann,Win / wolf,ben,Loss / cub,dee,Loss",
        "g4": "monk,cy,Draw / wolf,ben,Draw",
    }
    text = header + " / ".join(f"{game},{row}" for game, rows in games.items() for row in rows.split(" / "))
    assert played(reads(text)) == ["ann+ben > cy+dee", "ben+cy < dee+ann", "cy+ann > ben+dee", "cy = ben"]
    assert played(reads(text, columns={"team": ""}))[0] == "ann = ben > cy = dee"


def test_partners_who_sit_opposite_are_not_read_as_duels(reads):
    games = ["ann,W ben,L cy,W dee,L", "ann,L ben,W cy,L dee,W"]
    rows = [f"2024-03-0{day},{row}" for day in (1, 2, 3) for game in games for row in game.split()]
    with pytest.raises(FileError, match="add one called Match"):
        reads(" / ".join(["date,player,result", *rows]))
