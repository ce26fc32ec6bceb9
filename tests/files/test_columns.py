"""Columns and results in their usual forms. In every table ann beats ben, cy beats ann, and ben draws with cy."""

import pytest

from prowess.model.errors import FileError
from tests.files.reading import column, dates, notes, played, seats

THREE = ["ann > ben", "ann < cy", "ben = cy"]
GOALS = [3, 1, 0, 2, 1, 1]


def table(header, *results):
    return " / ".join([header, *map(",".join, zip(["ann,ben", "ann,cy", "ben,cy"], results, strict=True))])


@pytest.mark.parametrize(
    "sides",
    [
        "a,b", "White,Black", "HOME,AWAY", "HomeTeam,AwayTeam", "hometeam,awayteam", "home_team_name,away_team_name",
        "Player 1,Player 2", "p1,p2", "player_a,player_b", "Team A,Team B", "team1,team2", "model_a,model_b",
        "left,right", "white_id,black_id", "white_username,black_username", "R_fighter,B_fighter", "Heim,Gast",
        "Weiß,Schwarz", "Blancs,Noirs", "Player,Opponent", "First player,Second player", "Player,Player",
        "name1,name2", "player_0,player_1", "Home,Visitor", "WHITEPLAYER,BLACKPLAYER", "Team #1,Team #2",
    ],
)  # fmt: skip
def test_names_of_sides(reads, sides):
    assert played(reads(table(f"{sides},Result", "1", "0", "0.5"))) == THREE


@pytest.mark.parametrize(
    "results",
    [
        "1 0 .5", "1.0 0.0 5e-1", '1 0 "0,5"', "1 0 ½", "1 0 1/2", "1-0 0-1 1/2-1/2", "1–0 0–1 ½–½", "1:0 0:1 ½:½",
        "1-0 0-1 0.5-0.5", "W L D", "win Loss DRAW", "H A D", "1 2 X", "1 -1 0", "home away tie", "ann cy draw",
        "true false =", "white black draw", "１ ０ ０.５",
    ],
)  # fmt: skip
def test_results(reads, results):
    reading = reads(table("home,away,result", *results.split()))
    assert (played(reading), seats(reading, "points")) == (THREE, [None] * 6)


@pytest.mark.parametrize(
    "winners",
    [
        "ann,cy,draw",
        " ANN,Cy,tie",
        "1,2,0",
        "1.0,2.0,X",
        "a,b,tie",
        "Player 1,player2,Draw",
        "p1,p2,=",
        "left,right,both",
    ],
)
def test_winners(reads, winners):
    assert played(reads(table("player1,player2,winner", *winners.split(",")))) == THREE


@pytest.mark.parametrize(
    "text",
    [
        table("home,away,score", "3:1", "0 - 2", "1-1 (aet)"),
        table("a,b,result", "W 3-1", "L 0-2", "D 1-1"),
        table("a,b,points_a,points_b", "3,1", "0,2", "1,1"),
        table("team1,team2,score1,score2", "3.0,1.0", "0,2", "1,1"),
        table("HomeTeam,AwayTeam,FTHG,FTAG,FTR,HTHG,HTAG,HS,AS", "3,1,H,0,1,5,9", "0,2,A,0,0,7,2", "1,1,D,1,0,3,3"),
        table("Home,Away,HG,AG,Res", "3,1,H", "0,2,A", "1,1,D"),
        table("home,away,result,score", "H,3-1", "A,0-2", "D,1-1"),
        table("home,visitor,hgoal,vgoal", "3,1", "0,2", "1,1"),
        table("team_home,team_away,score_away,score_home", "1,3", "2,0", "1,1"),
        table("Home team,Away team,Home,Away", "3,1", "0,2", "1,1"),
        table("home,away,home_win,home_pts,away_pts", "1,3,1", "0,0,2", "0,1,1"),
        table("team,opponent,GF,GA", "3,1", "0,2", "1,1"),
        table("player,opponent,score,opponent_score", "3,1", "0,2", "1,1"),
        "Visitor/Neutral,PTS,Home/Neutral,PTS / ben,1,ann,3 / cy,2,ann,0 / cy,1,ben,1",
        "Team,Goals,Goals,Team / ann,3,1,ben / ann,0,2,cy / ben,1,1,cy",
        "ann,3,1,ben / ann,0,2,cy / ben,1,1,cy",
        "1,ann,ben,3-1 / 2,ann,cy,0-2 / 3,ben,cy,1-1",
    ],
)
def test_points(reads, text):
    reading = reads(text)
    assert (played(reading), seats(reading, "points")) == (THREE, GOALS)


@pytest.mark.parametrize(
    "text",
    [
        table("white,black,white_score,black_score", "1,0", "0,1", "0.5,0.5"),
        table("white,black,white_result,black_result", "win,resigned", "timeout,win", "agreed,agreed"),
        table("team1,team2,result1", "1", "0", "0.5"),
        table("team1,team2,result2", "0", "1", "0.5"),
        table("model_a,model_b,winner_model_a,winner_model_b,winner_tie", "1,0,0", "0,1,0", "0,0,1"),
        table("a,b,a_won,b_won", "true,false", "false,true", "false,false"),
        table("a,b,score", "6-4 3-6 7-6(5)", "4-6 2-6", "6-1 1-6"),
        table("a,b,place_a,place_b", "1,2", "2,1", "1,1"),
        table("team1,team2,toss_winner,winner,result", "ben,ann,runs", "ann,cy,wickets", "cy,NA,tie"),
        "ann,ben,ann / ann,cy,cy / ben,cy,draw",
    ],
)
def test_results_in_other_columns(reads, text):
    reading = reads(text)
    assert (played(reading), seats(reading, "points")) == (THREE, [None] * 6)


def test_winner_and_loser(reads):
    reading = reads("Winner,Loser,WScore,LScore / ann,ben,21,15 / cy,ann,19,21")
    assert played(reading) == ["ann > ben", "cy > ann"]
    assert (seats(reading, "points"), column(reading, "home")) == ([21, 15, None, None], [False, False])
    assert played(reads("winner,loser,draw / ann,ben, / cy,ann,x")) == ["ann > ben", "cy = ann"]
    assert played(reads("winner,loser,result / ann,ben,1-0 / cy,ann,½-½")) == ["ann > ben", "cy = ann"]
    assert played(reads("Winner/tie,Loser/tie,PtsW,PtsL / ann,ben,7,7")) == ["ann = ben"]
    tennis = "Winner,Loser,WRank,LRank,W1,L1,Comment / ann,ben,9,3,4,6,Completed / cy,ann,1,9,,,Walkover"
    assert (played(reads(tennis)), seats(reads(tennis), "points")) == (["ann > ben"], [None, None])


def test_a_first_side_that_never_loses_is_not_at_home(reads):
    assert column(reads("a,b,score / ann,ben,1 / cy,ann,0.5"), "home") == [False, False]
    assert column(reads("a,b,score,neutral / ann,ben,1,FALSE / cy,ann,0,TRUE"), "home") == [True, False]


def test_the_result_stands_against_the_points(reads):
    reading = reads("a,b,score,points_a,points_b / ann,ben,1,1,2 / ann,cy,0,1,2 / ben,cy,,4,4")
    assert (played(reading), seats(reading, "points")) == (THREE, [None, None, 1, 2, 4, 4])


def test_commas_in_points(reads):
    assert seats(reads("a;b;points_a;points_b / ann;ben;1,500;980"), "points") == [1500, 980]
    assert seats(reads("a;b;points_a;points_b / ann;ben;1,500;2 / ann;ben;2,5;1.200,5"), "points") == [
        1.5,
        2,
        2.5,
        1200.5,
    ]


def test_lower_wins(reads):
    reading = reads("a,b,points_a,points_b / ann,ben,70,72 / ann,cy,1:02.5,59", lower_wins=True)
    assert (played(reading), seats(reading, "points")) == (THREE[:2], [-70, -72, -62.5, -59])
    assert played(reads("a,b,score / ann,ben,70-72 / ann,cy,71-68", lower_wins=True)) == THREE[:2]


def test_what_was_not_played_is_left_out_and_counted(reads):
    rows = "ann,ben,1-0 / ann,cy, / ben,cy,* / cy,dee,Postponed / ann,BYE,1-0 / dee,,bye / ann,dee,+/- / ben,dee,w/o"
    reading = reads(f"white,black,result / {rows} / cy,ben,1-0 ff / cy,ann,0-0 / ,, / Round 2,, / TBD,TBD,")
    assert played(reading) == ["ann > ben"]
    assert all(part in notes(reading) for part in ("2 with a bye", "4 won by walkover", "5 with no result"))
    fixtures = reads("home,away,home_score,away_score / ann,ben,1,0 / ann,cy,NA,NA / ben,cy,,")
    assert played(fixtures) == ["ann > ben"]
    assert "2 with no result" in notes(fixtures)


def test_leavers_contexts_and_durations(reads):
    reading = reads("a,b,score,quit_b,context,duration / ann,ben,1,yes, clay ,90 / ann,cy,0,,,2:30")
    assert seats(reading, "quit") == [False, True, False, False]
    assert (column(reading, "context"), column(reading, "duration")) == (["clay", None], [90, 150])


def test_only_a_named_context_is_one(reads):
    text = "a,b,score,surface / ann,ben,1,clay / ann,cy,0,grass"
    assert column(reads(text), "context") == [None, None]
    assert "--column context=surface" in notes(reads(text))
    assert column(reads(text, columns={"context": "Surface"}), "context") == ["clay", "grass"]


@pytest.mark.parametrize(
    "header",
    [
        "a1,a2,b1,b2,score", "team1_player1,team1_player2,team2_player1,team2_player2,result",
        "Home 1,Home 2,Away 1,Away 2,Result", "red_defense,red_attack,blue_defense,blue_attack,result",
        "Player 1 Team A,Player 2 Team A,Player 1 Team B,Player 2 Team B,Result",
    ],
)  # fmt: skip
def test_teams_in_several_columns(reads, header):
    reading = reads(f"{header} / ann,ben,cy,dee,10-8 / ann,,cy,dee,3-10")
    assert played(reading) == ["ann+ben > cy+dee", "ann < cy+dee"]
    assert seats(reading, "points") == [10, 10, 8, 8, 3, 10, 10]


def test_partners(reads):
    text = "Winner,Winner partner,Loser,Loser partner / ann,ben,cy,dee"
    assert played(reads(text)) == ["ann+ben > cy+dee"]


def test_a_cell_is_a_team_only_when_asked(reads):
    text = "home,away,winner / Brighton & Hove,cy & dee,dee & cy"
    assert played(reads(text, team_separator="&")) == ["Brighton+Hove < cy+dee"]
    assert played(reads("home,away,result / Brighton & Hove,Leeds,1")) == ["Brighton & Hove > Leeds"]


def test_several_players_in_a_row(reads):
    header = "date,game,player1,score1,player2,score2,player3,score3,player4,score4"
    reading = reads(f"{header} / 2024-01-02,Azul,ann,50,ben,61,cy,61,dee,3 / 2024-01-03,Azul,ann,9,,,cy,4,,")
    assert played(reading) == ["ann < ben = cy > dee", "ann > cy"]
    assert seats(reading, "rank") == [3, 1, 1, 4, 1, 2]
    assert played(reads("1st,2nd,3rd / ann,ben,cy / cy,ann,")) == ["ann > ben > cy", "cy > ann"]
    assert played(reads("Winner,Second,Third / ann,ben,cy")) == ["ann > ben > cy"]
    assert played(reads("p1,p2,p3,winner / ann,ben,cy,cy / ann,ben,,ann")) == ["ann = ben < cy", "ann > ben"]
    assert played(reads("p1,p2,p3,place1,place2,place3 / ann,ben,cy,2nd,DNF,1st")) == ["ann > ben < cy"]
    tie_break = reads("p1,p2,p3,score1,score2,score3,winner / ann,ben,cy,9,9,4,ben / ann,ben,,1,2,,")
    assert played(tie_break) == ["ann < ben > cy", "ann < ben"]


def test_a_column_of_points_for_each_player(reads):
    text = "Date,Game,Ann,Ben,Cy / 2024-01-02,Azul,50,61,12 / 2024-01-03,Azul,9,,4"
    with pytest.raises(FileError, match="--column points=Ann,Ben,Cy"):
        reads(text)
    assert played(reads(text, columns={"points": ["Ann", "Ben", "Cy"]})) == ["Ann < Ben > Cy", "Ann > Cy"]


def test_a_match_listed_from_both_sides_counts_once(reads):
    rows = "2024-01-01,ann,ben,Away,W / 2024-01-02,ann,cy,Home,L / 2024-01-01,ben,ann,Home,L / 2024-01-02,cy,ann,Away,W"
    reading = reads(f"date,team,opponent,venue,result / {rows}")
    assert (played(reading), column(reading, "home")) == (["ben < ann", "ann < cy"], [True, True])


def test_the_user_names_columns(reads):
    text = "wann,wer,wen,wie / 2024-01-02,ann,ben,1 / 2024-01-01,ann,cy,0"
    with pytest.raises(FileError, match="--column a=wer --column b=wen --column score=wie to read"):
        reads(text)
    reading = reads(text, columns={"a": "wer", "b": "WEN", "score": "4", "date": "wann"})
    assert played(reading) == ["ann < cy", "ann > ben"]
    swapped = reads("home,away,home_goals,away_goals / ann,ben,3,1", columns={"a": "away", "b": "home"})
    assert played(swapped) == ["ben < ann"]
    assert played(reads("a,foe,score / ann,ben,0", columns={"b": "foe"})) == ["ann < ben"]
    assert played(reads("a,b,x,y / ann,ben,1,2", columns={"points_a": "x", "points_b": "y"})) == ["ann < ben"]
    assert played(reads("a,b,score,who / ann,ben,1,ben", columns={"winner": "who"})) == ["ann < ben"]
    assert dates(reads("date,a,b,score / soon,ann,ben,1", columns={"date": ""})) == [None]


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"a": "whte"}, "no column 'whte'. Did you mean 'white'"), ({"wimmer": "white"}, "Did you mean 'winner'")],
)
def test_wrong_choices_are_refused(reads, columns, message):
    with pytest.raises(FileError, match=message):
        reads("white,black,result / ann,ben,1", columns=columns)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ann,ben / ben,cy", "(?s)no header.*--column winner=1 --column loser=2"),
        ("a,b,date / ann,ben,2024-01-01", "how the matches of a, b ended"),
        ("a,b,score / ann,ben,1 / ann,cy,2", "line 3: score '2' is not a result"),
        ("a,b,score / ann,ben,1 / ann,cy,-1", "line 3: score '-1'"),
        ("a,b,score / ann,ben,inf", "line 2: score 'inf'"),
        ("a,b,winner / ann,ben,1 / ann,cy,0", "(?s)0 may be its number.*a=a --column b=b.*a=b --column b=a"),
        ("a,b,winner / ann,ben,ann / ann,cy,ben", "line 3: winner 'ben' is neither"),
        ("a,b,points_a,points_b / ann,ben,1, / ann,cy,x,1", r"(?s)line 2: points_b.*line 3: points_a 'x'"),
        ("a,b,score,points_a,points_b / ann,ben,1,NaN,1", "line 2: points_a 'NaN'"),
        ("a,b,score / ann, ANN ,1", "line 2: .* are one player"),
        ("a,b,score,neutral / ann,ben,1,perhaps", "line 2: neutral 'perhaps'"),
        ("a,b,score,duration / ann,ben,1,-5", "line 2: duration '-5'"),
        ("score,a,b / 1,Roy, Chloé,ben", "line 2: it has more cells than the header"),
        ("a1,a2,b1,b2,score / ann,ben,cy,ann,1", "line 2: a player is on two sides"),
        ("Team,P,W,D,L,Pts / ann,2,2,0,0,6 / ben,2,0,1,1,1", "table of standings"),
        ("a,b,score", "no matches"),
        ("", "is empty"),
    ],
)
def test_what_cannot_be_read_is_refused(reads, text, message):
    with pytest.raises(FileError, match=message):
        reads(text)


def test_twenty_bad_rows_are_listed_and_the_rest_counted(reads):
    text = "a,b,score / ann,ben,1" + " / ann,ann,1 / ann,ben,7" * 15
    with pytest.raises(FileError, match=r"(?s)^30 rows.*line 3:.*line 22:[^\n]*\n  and 10 more.*--skip-bad-rows"):
        reads(text)
    assert played(reads(text, skip_bad_rows=True)) == ["ann > ben"]
