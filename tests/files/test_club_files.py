"""Invented files in the forms that clubs, offices and game nights keep."""

import json
import random
from itertools import permutations

import polars as pl
import pytest

from prowess.files import read_fixtures
from prowess.model.errors import FileError
from tests.files.reading import dates, notes, played, read_with

THREE = ["ann > ben", "ben < cy", "cy > ann"]
DOUBLES = ["ann+ben > cy+dee", "ann+cy < ben+dee"]

KINDS = {
    "four players and two scores": ("p1,p2,p3,p4,score1,score2 / ann,ben,cy,dee,10,4 / ann,cy,ben,dee,3,10", DOUBLES),
    "four players and the winning team": (
        "p1,p2,p3,p4,winner" + " / ann,ben,cy,dee,1 / ann,cy,ben,dee,2" * 6,
        DOUBLES * 6,
    ),
    "a row for each team": (
        "game,player1,player2,score / 1,ann,ben,10 / 1,cy,dee,4 / 2,ann,cy,3 / 2,ben,dee,10",
        DOUBLES,
    ),
    "a team in each row's cell": (
        "match,players,result / 1,ann & ben,W / 1,cy & dee,L / 2,ann & cy,L / 2,ben & dee,W",
        DOUBLES,
    ),
    "an order of finishing": (
        "game,how / Azul,ann > ben = cy / Azul,cy > ann",
        ["ann > ben = cy", "cy > ann"],
    ),
    "a ranking": ('game,ranking / Azul,"ann, ben, cy" / Azul,"cy, ann"', ["ann > ben > cy", "cy > ann"]),
    "one winner and several losers": (
        "winner,losers / ann,ben;cy / ben,cy;ann / cy,ann;ben",
        ["ann > ben = cy", "ben > cy = ann", "cy > ann = ben"],
    ),
    "sides counted from 0": ("0_team,1_team,winner_id / ann,ben,0 / ben,cy,1 / cy,ann,0", THREE),
    "players called 1 and 2": ("p1_id,p2_id,winner / 1,2,1 / 1,2,0 / 1,2,2", ["1 > 2", "1 = 2", "1 < 2"]),
    "numbered teams": ("Time1ID,Time2ID,GolsTime1,GolsTime2 / 5,7,4,1 / 7,9,0,2", ["5 > 7", "7 < 9"]),
    "words run together": ("idequipolocal,idequipovisitante,goleslocal,golesvisitante / 5,7,4,1", ["5 > 7"]),
    "a team's log in Spanish": ("equipo,oponente,goles_equipo,goles_oponente / ann,ben,2,0", THREE[:1]),
    "ids beside the names": (
        "Blue ID,Blue Name,Blue Score,Orange ID,Orange Name,Orange Score / "
        "xa,ann,3,xb,ben,1 / xb,ben,0,xc,cy,3 / xc,cy,3,xa,ann,2",
        THREE,
    ),
    "a score against the order of the columns": ("away,away_goals,home,home_goals,score / ben,1,ann,3,3-1", THREE[:1]),
    "sets with a slash": ("ann,ben,3/1 / ben,cy,2/3 / cy,ann,3/0", THREE),
    "scores under the players' names": (
        "AnnCorp,AnnScore,BenCorp,BenScore,VictorCorp,VictorScore / elf,9,orc,7,imp,3 / ,,elf,2,orc,8",
        ["Ann > Ben > Victor", "Ben < Victor"],
    ),
    "two players' scores": ("Ann Score,Ben Score / 310,280 / 250,400", ["Ann > Ben", "Ann < Ben"]),
    "teams under an unknown heading": (
        "match,player,kto,result / "
        + " / ".join(f"{n},ann,xx,W / {n},ben,xx,W / {n},cy,yy,L / {n},dee,yy,L" for n in "123"),
        DOUBLES[:1] * 3,
    ),
    "a game played twice in a night": (
        "date,game,player,score / "
        + " / ".join(f"2024-03-02,Azul,{row}" for row in ("ann,9", "ben,4", "ben,1", "ann,3")),
        ["ann > ben", "ben < ann"],
    ),
    "who knocked out whom": (
        "GameNo,Place,Player,Killer / 1,1,ann, / 1,2,ben,ann / 1,3,cy,ben / 2,3,ann,cy / 2,2,cy,ben / 2,1,ben,",
        ["ann > ben > cy", "ann < cy < ben"],
    ),
    "the id of a board game": (
        "game_id,date,winner,loser" + "".join(f" / 7,2024-03-0{day},ann,ben" for day in "1234"),
        THREE[:1] * 4,
    ),
    "initials far down": ("ann,ben,ann / ben,cy,cy / g,l,draw", [*THREE[:2], "g = l"]),
    "the maps of a series": (
        "match_id,team1,team2,score1,score2" + "".join(f" / {n},ann,ben,13,7 / {n},ben,ann,9,13" for n in range(5)),
        ["ann > ben", "ben < ann"] * 5,
    ),
    "headings that the winners repeat": (
        "prompt,system_1,system_2,better" + " / 7,ann,ben,system_1 / 8,ben,cy,system_2" * 5,
        THREE[:2] * 5,
    ),
    "lines of text": ("Round 1 / ann lee 3-1 ben / ben 0 - 2 cy", ["ann lee > ben", "ben < cy"]),
    "a score after each name": ("ann 3, ben 1 / ben 0, cy 2", THREE[:2]),
    "numbered names": ("Team 1, Team 2, 1-0 / Team 2, Team 3, 0-1", ["Team 1 > Team 2", "Team 2 < Team 3"]),
    "rows under days": (
        json.dumps({"2024-03-01": [["ann", "ben", 3, 1], ["ben", "cy", 0, 2]], "2024-03-02": [["cy", "ann", 5, 4]]}),
        THREE,
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_read_with_no_options(reads, kind):
    text, expected = KINDS[kind]
    assert played(reads(text)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,points / ann,40 / ben,31 / cy,22 / dee,5", "may be a table of standings"),
        ("Name,Sp,S,U,N / ann,9,7,1,1 / ben,9,5,0,4 / cy,8,2,2,4 / dee,8,1,1,6", "is a table of standings"),
        ("Agent A,Agent B,Wins A,Wins B / ann,ben,7,3 / ben,cy,4,6", "may count many matches"),
        ("match,p1,p2,result / 1,ann,ben,W / 1,cy,dee,W / 2,ann,cy,L / 2,ben,dee,W", "also that of a different match"),
        ("cup,rival,result / League,ann,W / League,ben,L / Shield,ann,L / Shield,ben,W", "no column says who played"),
        ("ann 3-1 ben / ben 0-2 cy / cy 2-1 ann / ann 1-1 cy / ann 3 ben 1", "line 5"),
    ],
)
def test_what_could_be_misread_stops_the_run(reads, text, cause):
    with pytest.raises(FileError, match=cause):
        reads(text)


def test_a_date_on_its_own_line_holds_for_the_lines_below(reads):
    reading = reads("2024-03-02 / ann 3-1 ben / 2024-03-09 / ben 0-2 ann")
    assert dates(reading) == ["2024-03-02 00:00", "2024-03-09 00:00"]


def test_nan_is_a_match_still_to_be_played(reads):
    frame = pl.DataFrame({"a": ["ann", "ben"], "b": ["ben", "cy"], "score": [1.0, float("nan")]})
    for reading in (read_with(frame), reads("a,b,score / ann,ben,1 / ben,cy,NaN")):
        assert (played(reading), "1 with no result" in notes(reading)) == (THREE[:1], True)


def test_partners_who_do_not_stand_side_by_side_are_asked_about(reads):
    chance, rows = random.Random(0), []
    for _ in range(150):
        p1, p2, p3, p4 = chance.sample(range(10), 4)
        rows.append(f"n{p1},n{p2},n{p3},n{p4},{'10,5' if p1 + p3 + chance.gauss(0, 3) > p2 + p4 else '5,10'}")
    with pytest.raises(FileError, match="--column a=p1,p3 --column b=p2,p4"):
        reads(" / ".join(["p1,p2,p3,p4,score1,score2", *rows]))


@pytest.mark.parametrize("mark", ["|", " - ", " "])
def test_team_mates_may_stand_between_other_marks(reads, mark):
    rows = [f"{a}{mark}{b},{c}{mark}{d}" for a, b, c, d in permutations(["ann", "ben", "cy", "dee"])]
    assert played(reads(" / ".join(["winner,loser", *rows])))[0] == DOUBLES[0]


def test_first_names_and_surnames_are_no_team_mates(reads):
    people = [f"{first} {last}" for first in ("ann", "ben", "cy", "lee") for last in ("fox", "ray", "lee", "roy")]
    assert (
        played(reads(" / ".join(["winner,loser", *map(",".join, permutations(people, 2))])))[0] == "ann fox > ann ray"
    )


@pytest.mark.parametrize(
    ("keeper", "opponent"),
    [
        (lambda name, n: name + "x" * (n == 3), lambda name, n: name),
        (lambda name, n: name, lambda name, n: name + "x" * (n == 3)),
        (lambda name, n: name, lambda name, n: name[:3].upper()),
    ],
    ids=["a slip in the keeper's name", "a slip in the opponent's", "codes for all opponents"],
)
def test_a_log_from_both_sides_counts_each_match_once(reads, keeper, opponent):
    clubs, rows = ["Ashby", "Brill", "Corve", "Dunmow"], ["Date,Team,Opponent,GF,GA"]
    for n, (a, b) in enumerate(permutations(clubs, 2), 1):
        rows += [f"2024-03-{n:02},{keeper(a, n)},{opponent(b, n)},{n},5", f"2024-03-{n:02},{b},{opponent(a, 0)},5,{n}"]
    table = reads(" / ".join(rows)).table
    assert (len(table), sorted(table.players["name"])) == (12, clubs)


def test_team_mates_in_fixtures_are_no_opponents(saved):
    fixtures = read_fixtures(saved(KINDS["a row for each team"][0]))
    assert fixtures["sides"].to_list()[0] == [["ann", "ben"], ["cy", "dee"]]
    with pytest.raises(FileError, match="--column a=p1,p2 --column b=p3,p4"):
        read_fixtures(saved(KINDS["four players and two scores"][0]))
