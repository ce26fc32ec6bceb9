"""Invented results in the layouts that sites publish and people type."""

import json

import pytest

from prowess.files import read_ratings
from prowess.model.errors import FileError
from tests.files.reading import column, dates, notes, played, seats

TWO = ["ann > ben", "cy < ben"]
DOUBLES = ["ann+cy > ben+dee"]

KINDS = {
    "box scores, visitor first": ("Visitor,G,Home,G,,Att. / ben,2,ann,4,,900 / ben,3,cy,2,SO,800", TWO),
    "a scoreline, visitor first": ("Away,Home,Score / ben,ann,1-3 / ben,cy,2-0", TWO),
    "a win against the kills": (
        "radiant_name,dire_name,radiant_win,radiant_score,dire_score / ann,ben,True,20,30 / cy,ben,False,42,40",
        TWO,
    ),
    "goals and a total": ("Home,Home Goals,Home Score,Away,Away Goals,Away Score / ann,10,80,ben,11,68", TWO[:1]),
    "games won": ("Player 1,Player 2,P1 Wins,P2 Wins / ann,ben,2,1 / cy,ben,0,2", TWO),
    "a column for each set": ("Player 1,Player 2,Set 1,Set 2,Set 3 / ann,ben,5-11,11-9,11-3 / cy,ben,1-11,9-11,", TWO),
    "go": ("White,Black,Result / ann,ben,W+3.5 / cy,ben,B+R", TWO),
    "a form": ("Your name,Opponent's name,Who won? / ann,ben,Me / cy,ben,My opponent", TWO),
    "a form of questions": (
        "Who played white?,Who played black?,What was the result? / ann,ben,White won / cy,ben,Black won",
        TWO,
    ),
    "hints in the header": ("Player 1 (White),Player 2 (Black),Result (W/D/L) / ann,ben,W / cy,ben,L", TWO),
    "a form of winners": ("Who won?,Who lost? / ann,ben", TWO[:1]),
    "own games with colours": ("Player,Opponent,Colour,Result / ann,ben,White,1-0 / ben,cy,Black,0-1", TWO),
    "pairings": ("White,Pts.,Result,Pts.,Black / ann,2,1 - 0,1,ben / cy,0,0 - 1,1,ben / dee,0,0,,not paired", TWO),
    "points under one heading": ("Home,Score,,,Away / ann,3,-,1,ben / cy,0,-,1,ben", TWO),
    "small points under one heading": ("Home,Result,,Away / ann,1,0,ben / cy,1,2,ben", TWO),
    "a running number beside the result": ("a,b,score, / ann,ben,1,31 / cy,ben,0,32", TWO),
    "a header of two rows": ("No,Home,,Away, / ,Team,Goals,Team,Goals / 1,ann,3,ben,1 / 2,cy,0,ben,2", TWO),
    "totals": ("a,b,points_a,points_b / ann,ben,1,0 / cy,ben,0,2 / ,,1,2 / Average:,,0.5,1", TWO),
    "partners under one heading": (
        "Winners,,Losers, / ann,cy,ben,dee / cy,dee,ann,ben",
        [*DOUBLES, "cy+dee > ann+ben"],
    ),
    "tennis doubles": (
        "winner1_id,winner2_id,loser1_id,loser2_id,score,winner1_name,winner2_name,loser1_name,loser2_name / "
        "1,2,3,4,6-4 7-6(6),ann,cy,ben,dee",
        DOUBLES,
    ),
    "logged plays": (
        "play ID,game ID,p1 username,p1 name,p1 score,p1 win,p2 username,p2 name,p2 score,p2 win,p3 username,p3 name,"
        "p3 score,p3 win / 1,13,,ann,20,1,b1,ben,70,0,,cy,90,0 / 2,13,,cy,,0,b1,ben,,1,,,,",
        ["ann > ben = cy", "cy < ben"],
    ),
    "races": (
        "Race,Pos,Name,Time / 5k,1,ann,18:20 / 5k,,ben,DNF / 5k,,dee,DNS / 10k,DNF,cy, / 10k,1,ben,1:01:25",
        TWO,
    ),
    "heats": ("Race,Heat,Name,Place / 5k,1,ann,1 / 5k,1,ben,2 / 5k,2,cy,2 / 5k,2,ben,1", TWO),
    "points between thousands": ("a;b;points_a;points_b / ann;ben;1.203;999 / cy;ben;800;12.000", TWO),
    "three decimals": ("a;b;points_a;points_b / ann;ben;9.6;9.581 / cy;ben;9.701;10", TWO),
    "teams spelt two ways": (
        "match,player,team,rank / 1,ann,Réd.,1 / 1,cy,re\u0301d,1 / 1,ben,b,2 / 1,dee,b,2",
        DOUBLES,
    ),
    "each side's own result": (
        "white,black,white_result,black_result / ann,ben,win,resigned / cy,ben,abandoned,win / cy,ben,timeout,win",
        [*TWO, TWO[1]],
    ),
    "the winner's id": ("p1_id,p1_name,p2_id,p2_name,winner_id / 2,ann,1,ben,2 / 3,cy,1,ben,1", TWO),
    "sets and points": ("Player 1,Player 2,Points 1,Points 2,Sets 1,Sets 2 / ann,ben,40,44,3,1", TWO[:1]),
    "fixtures at 0-0": ("a,b,score,status / ann,ben,1-0,FT / ann,cy,0-0,NS / ann,cy,0-0,STATUS_SCHEDULED", TWO[:1]),
    "not completed": ("a,b,points_a,points_b,completed / ann,ben,1,0,true / ann,cy,0,0,false", TWO[:1]),
    "a league's rank": ("match,player,rank,result / 1,ann,5,win / 1,ben,2,loss", TWO[:1]),
    "places and a winner": ("match,player,place,won / 1,ann,1,yes / 1,ben,2,no / 1,cy,3,no", ["ann > ben > cy"]),
    "seasons, newest first": ("season,a,b,score / 2023/24,cy,ben,0 / 2022/23,ann,ben,1", TWO),
    "votes": ("model_a,model_b,preference / ann,ben,A is better / cy,ben,B is better", TWO),
    "both sides in one cell": ("Fixture,Score / ann v ben,2-0 / cy vs. ben,0-1", TWO),
    "points with no heading": ("Home,,,Away / ann,3,1,ben / cy,0,2,ben", TWO),
    "unknown headings over plain results": ("Белые;Чёрные;Итог / ann;ben;1-0 / cy;ben;0-1", TWO),
    "results guarded from a spreadsheet": ('a,b,result / ann,ben,\'2-1 / cy,ben,"=""0-3"""', TWO),
    "both sides' letters": ("fighter1,fighter2,result / ann,ben,W/L / cy,ben,L/W", TWO),
    "lists saved as text": ("team1,team2,score / \"['ann', 'cy']\",\"['ben', 'dee']\",1", DOUBLES),
    "narrow wins, visitor first": ("Away,Home,Score / ben,ann,0-1 / ben,cy,1-0", TWO),
    "discs, Black first": ("Black,White,Score / ben,ann,24-40 / ben,cy,44-20", TWO),
    "goals, Blue first": ("Blue,Red,Score / ben,ann,4-10 / ben,cy,10-2", TWO),
    "partners beside players": ("Player 1,Partner 1,Player 2,Partner 2,Score / ann,cy,ben,dee,21-10", DOUBLES),
    "partners at home and away": (
        "Home Player,Home Partner,Away Player,Away Partner,Result / ann,cy,ben,dee,H",
        DOUBLES,
    ),
    "Partner twice": ("Winner,Partner,Loser,Partner / ann,cy,ben,dee / ann,,ben,", [*DOUBLES, TWO[0]]),
    "a heading for each team-mate": ("Team 1,Team 1,Team 2,Team 2,Score / ann,cy,ben,dee,10-8", DOUBLES),
    "a referee who also plays": ("Home,Away,Score,Referee / ann,ben,2-0,cy / cy,ben,0-2,ann", TWO),
    "a last place": (
        "Winner,Second,Third,Last / ann,ben,cy,dee / ben,cy,,ann",
        ["ann > ben > cy > dee", "ben > cy > ann"],
    ),
    "surnames": ("Pos,Name,Surname / 1,ann,lee / 2,ann,ray", ["ann lee > ann ray"]),
    "the winner's figure first": ("Player,Opponent,Score,Result / ann,ben,3-1,Won / cy,ben,3-0,Lost", TWO),
    "sets, the winner's first": ("Player 1,Player 2,Score,W/L / ann,ben,6-1 6-2,W / cy,ben,6-4 6-0,L", TWO),
    "beat and lost to": ("Player 1,Result,Player 2,Score / ann,beat,ben,3-1 / cy,lost to,ben,3-0", TWO),
    "a verb with no heading": ("Player 1,,Player 2,Score / ann,def.,ben,3-1 / cy,lost to,ben,3-0", TWO),
    "a scoreline from each side": ("a,b,result_a,result_b / ann,ben,3-1,1-3 / cy,ben,0-2,2-0", TWO),
    "a list of winners": (
        json.dumps([{"left": ["ann", "cy"], "right": ["ben", "dee"], "winner": ["cy", "ann"]}]),
        DOUBLES,
    ),
    "an order of finishing": (
        json.dumps([{"ranking": ["ann", "ben"]}, {"ranking": ["ben", "cy"]}]),
        ["ann > ben", "ben > cy"],
    ),
    "points by name": (json.dumps([{"scores": {"ann": 5, "ben": 3}}, {"scores": {"cy": 1, "ben": 3}}]), TWO),
    "line-ups of red and blue": (
        json.dumps(
            [
                {
                    "teams": [
                        {"name": "Red", "players": ["ann", "cy"], "score": 9},
                        {"name": "Blue", "players": ["ben", "dee"], "score": 4},
                    ]
                }
            ]
        ),
        DOUBLES,
    ),
    "a field that repeats its parent": (
        json.dumps([{"home_team": {"home_team_name": "ann"}, "away_team": {"away_team_name": "ben"}, "result": "H"}]),
        TWO[:1],
    ),
    "wrapped records": (
        json.dumps([{"match": {"player1_id": 7, "player2_id": 8, "winner_id": 8, "scores_csv": "1-3"}}]),
        ["7 < 8"],
    ),
    "scores in two shapes": (
        json.dumps(
            [
                {"team1": "ann", "team2": "ben", "score": {"ht": [0, 1], "ft": [3, 1]}},
                {"team1": "cy", "team2": "ben", "score": [0, 2]},
            ]
        ),
        TWO,
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_kinds(reads, kind):
    text, expected = KINDS[kind]
    assert played(reads(text)) == expected


@pytest.mark.parametrize(
    ("header", "day"),
    [
        ("Datum", "Do., 14.03.24"),
        ("Date", "(Thu) 14 Mar 2024 (W11)"),
        ("Päivä", "14.3.2024"),
        ("Date of game", "45365"),
    ],
)
def test_dates_under_other_names(reads, header, day):
    assert dates(reads(f"{header};a;b;score / {day};ann;ben;1")) == ["2024-03-14 00:00"]


def test_a_list_may_be_given_as_a_side(reads):
    text = json.dumps([{"champs": ["ann", "cy"], "rest": ["ben", "dee"]}])
    assert played(reads(text, columns={"winner": "champs", "loser": "rest"})) == DOUBLES


def test_flat_json_lines(reads):
    lines = [json.dumps({"winner": "007", "loser": 7})] * 400 + [
        "",
        '{"winner": "\\ud83d\\ude00", "loser": "{x}", "context": "clay"}',
    ]
    reading = reads("\n".join(lines))
    assert (played(reading)[-2:], column(reading, "context")[-1]) == (["007 > 7", "😀 > {x}"], "clay")
    with pytest.raises(FileError, match="line 403: winner 'x'"):
        reads("\n".join([*lines, '{"winner": "x", "loser": "x"}']))
    with pytest.raises(FileError, match="half of a character"):
        reads("\n".join([*lines, '{"winner": "\\ud83d", "loser": "x"}']))
    with pytest.raises(FileError, match="nested more than"):
        reads("\n".join([*lines, '{"winner": "y", "loser": "x", "log": ' + "[" * 40 + "]" * 40 + "}"]))


def test_a_birthday_is_no_date_of_play(reads):
    assert dates(reads("name,place,date of birth / ann,1,1990-01-02 / ben,2,1991-03-04")) == [None]


def test_totals_so_far_give_no_margins(reads):
    ranking = "Winner,Loser,WPts,LPts" + " / ann,ben,900,400 / ben,ann,400,900" * 6
    for text in ("White,Pts,Result,Pts,Black / ann,2,1-0,1,ben", "a,b,a_wins,b_wins,winner / x,y,9,2,x", ranking):
        assert set(seats(reads(text), "points")) == {None}


def test_a_neutral_location(reads):
    reading = reads("home,away,result,location / ann,ben,H,Home / cy,ben,A,Neutral")
    assert column(reading, "home") == [True, False]


def test_words_for_the_winner_are_no_players(reads):
    assert reads("red,blue,winner / ann,ben,Red / ann,ben,Draw").table.players["name"].to_list() == ["ann", "ben"]


def test_a_total_is_no_starting_rating(saved):
    ratings = read_ratings(saved("player;rating / ann;1.712 / Total;1.500 / Sum;3.212"))
    assert ratings.rows() == [("ann", 1712), ("Total", 1500)]


def test_four_players_and_two_winners(reads):
    text = "p1,p2,p3,p4,winner / ann,cy,ben,dee,Team 1"
    with pytest.raises(FileError, match="--column a=p1,p2 --column b=p3,p4"):
        reads(text)
    assert played(reads(text, columns={"a": "p1,p2", "b": "p3,p4"})) == DOUBLES


def test_hints(reads):
    assert "--team-separator '&'" in notes(reads("winners,losers / ann & cy,ben & dee"))
    assert "--lower-wins" in notes(reads("player,score / ann,72 / ben,85"))
    with pytest.raises(FileError, match="a spreadsheet turns 2-1 into a date"):
        reads("home,away,score / ann,ben,0-2 / ann,ben,02-Jan")


@pytest.mark.parametrize("option", ["columns", "date_format", "team_separator", "encoding"])
def test_options_of_the_wrong_type(reads, option):
    with pytest.raises(FileError, match=option):
        reads("winner,loser / ann,ben", **{option: 5})


def test_a_chess_result_is_whites_wherever_white_stands(reads):
    text = "Black,White,Result / ben,ann,1-0"
    assert played(reads(text)) == ["ann > ben"]
    assert "--column a=Black --column b=White" in notes(reads(text))
    assert played(reads(text, columns={"a": "Black", "b": "White"})) == ["ben > ann"]


@pytest.mark.parametrize(
    ("text", "others"),
    [
        ("Player 1,Player 2,Opponent 1,Opponent 2,Score / ann,cy,ben,dee,21-10", "Opponent 1, Opponent 2"),
        ("Player 1,Player 2,Partner 1,Partner 2,Score / ann,ben,cy,dee,21-10", "Partner 1, Partner 2"),
        ("White,Black,Result,,White,Black,Result / ann,ben,1-0,,cy,dee,0-1", "White.1, Black.1"),
    ],
)
def test_no_column_of_players_is_dropped(reads, text, others):
    with pytest.raises(FileError, match=f"there is also {others}. "):
        reads(text)
    assert len(played(reads(text, columns={"a": "1", "b": "2"}))) == 1


@pytest.mark.parametrize(("header", "between"), [("Score", "-"), ("HG,AG", ",")])
def test_a_clubs_own_wins_and_losses(reads, header, between):
    rows = " / ann,ben,W,2-0 / cy,ann,W,0-1 / ann,dee,L,1-3 / ben,ann,L,2-1".replace("-", between)
    assert played(reads(f"Home,Away,Result,{header}{rows}")) == ["ann > ben", "cy < ann", "ann < dee", "ben > ann"]


def test_wins_that_may_be_whites_or_the_keepers(reads):
    text = "White,Black,Result / ann,ben,win / cy,ann,win / ann,dee,loss / ben,ann,draw"
    with pytest.raises(FileError, match=r"(?s)'ann' did.*--column score=Result"):
        reads(text)
    assert played(reads(text, columns={"score": "Result"}))[1] == "cy > ann"


def test_a_winner_by_first_name_is_not_passed_over(reads):
    text = "Player 1,Player 2,Winner,Score / ann lee,ben ray,ben,3-1 / ann lee,cy fox,ann,3-2"
    with pytest.raises(FileError, match="Winner 'ben' is neither a player"):
        reads(text)


def test_one_sides_goals_and_points_are_no_result(reads):
    with pytest.raises(FileError, match="cannot tell"):
        reads("Home,Home Score,Away,Away Score / ann,1-12,ben,2-08")
