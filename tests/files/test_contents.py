"""Invented files whose headings say little, so that the contents must decide."""

import json
import random

import pytest

from prowess.model.errors import FileError
from tests.files.reading import column, dates, notes, played, seats

THREE = ["ann > ben", "ben < cy", "cy > ann"]
DOUBLES = ["ann+ben > cy+dee", "ann+cy < ben+dee", "dee+ann < ben+cy"]


def duels(header, *results, names=("ann,ben", "ben,cy", "cy,ann")):
    return " / ".join([header, *map(",".join, zip(names, results, strict=True))])


def doubles(header, *results):
    return duels(header, *results, names=("ann,ben,cy,dee", "ann,cy,ben,dee", "dee,ann,ben,cy"))


READ = {
    "nouns in another language": (duels("Ev Sahibi,Deplasman,Ev Gol,Dep Gol", "2,1", "0,3", "4,2"), THREE),
    "joined words": (duels("koti,vieras,kotimaalit,vierasmaalit,yleisö", "2,1,900", "0,3,800", "4,2,700"), THREE),
    "another script": (duels("主队,客队,主队得分,客队得分", "2,1", "0,3", "4,2"), THREE),
    "headings one letter apart": (duels("Uno,Otro,GL,GV", "2,1", "0,3", "4,2"), THREE),
    "a winner under an unknown heading": (duels("Uno,Otro,Quien", "ann", "cy", "cy"), THREE),
    "a loser": (duels("a,b,loser", "ben", "ben", "ann"), THREE),
    "the winner's id": ("j1_id,jugador1_id,jugador2_id,ganador_id / x,1,2,1 / y,2,3,3", ["1 > 2", "2 < 3"]),
    "French letters": (duels("Joueur,Adversaire,Résultat", "V", "D", "V"), THREE),
    "noughts and crosses": (duels("player1,player2,winner", "X", "O", "X"), THREE),
    "sets and a tie-break": (duels("a,b,Satz1,Satz2,Tiebreak", "4:0,3:4,7:5", "1:4,1:4,", "4:3,4:2,"), THREE),
    "points for each set": (
        duels("p1,p2,p1_set1,p2_set1,p1_set2,p2_set2", "11,5,11,9", "5,11,7,11", "11,0,11,9"),
        THREE,
    ),
    "sets as pairs": (
        json.dumps(
            [
                {"challenger": "ann", "opponent": "ben", "scores": [[9, 11], [11, 5], [11, 6]]},
                {"challenger": "ben", "opponent": "cy", "scores": [[1, 11], [2, 11]]},
            ]
        ),
        THREE[:2],
    ),
    "ratings and no header": ("ann,1500,ben,1480,1 / ben,1470,cy,1500,0 / cy,1510,ann,1516,1", THREE),
    "sentences": ("ann beat ben 11-5 / cy beat ben 11-7 / cy beat ann 11-9", ["ann > ben", "cy > ben", "cy > ann"]),
    "two winners among four": (doubles("j1,j2,j3,j4,ganador1,ganador2", "ann,ben", "ben,dee", "cy,ben"), DOUBLES),
    "seats by the wind": (
        "east,south,west,east_score,south_score,west_score / ann,ben,cy,35000,25000,5 / ben,cy,ann,1,45000,22000",
        ["ann > ben > cy", "ben < cy > ann"],
    ),
    "a list of players": ('Players,Winner / "ann, ben, cy",ben / "cy, ann",cy', ["ann < ben > cy", "cy > ann"]),
    "a column for each player": ("Game,Ann,Ben,Winner / Azul,50,61,Ben / Azul,9,4,Ann", ["Ann < Ben", "Ann > Ben"]),
    "partners who change": (
        'team1,team2,result / "ann, ben","cy, dee",1 / "ben, cy","dee, ann",0',
        ["ann+ben > cy+dee", "ben+cy < dee+ann"],
    ),
    "surnames first": (
        'White,Black,Result / "Roy, Ann","Lee, Ben",1-0 / "Roy, Ben","Lee, Ann",0-1',
        ["Roy, Ann > Lee, Ben", "Roy, Ben < Lee, Ann"],
    ),
    "models by their makers": (
        "model_a,model_b,winner / x/big,x/small,model_a / y/big,x/big,model_b / y/small,y/big,tie",
        ["x/big > x/small", "y/big < x/big", "y/small = y/big"],
    ),
    "a country of two names": (
        "home,away,result / Ash & Brill,Corve,1 / Ash,Corve,0 / Brill,Ash,1",
        ["Ash & Brill > Corve", "Ash < Corve", "Brill > Ash"],
    ),
    "the players and not their characters": (
        "match_id,team,result,riot_name,agent / 1,A,Win (13-9),ann,Jet / 1,B,Loss (9-13),ben,Sky / "
        "2,A,Loss,ben,Jet / 2,B,Win,cy,Sky",
        THREE[:2],
    ),
    "a winning team beside its players": (
        "match,player,team,winner / 1,ann,1,1 / 1,ben,0,1 / 2,ben,1,0 / 2,cy,0,0",
        THREE[:2],
    ),
    "winners ticked": ("match,player,winner / 1,ann,x / 1,ben, / 2,ben, / 2,cy,x", THREE[:2]),
    "participants under unknown headings": ("Nr,Kto,Jak / 1,ann,W / 1,ben,L / 2,ben,L / 2,cy,W", THREE[:2]),
    "matches in a list under any name": (
        json.dumps(
            [{"day": "2024-03-01", "partidas": [{"winner": "ann", "loser": "ben"}, {"winner": "cy", "loser": "ann"}]}]
        ),
        ["ann > ben", "cy > ann"],
    ),
}


@pytest.mark.parametrize("kind", READ)
def test_read_with_no_options(reads, kind):
    text, expected = READ[kind]
    assert played(reads(text.replace(" / ", "\n").encode())) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('Event,Opponent,Result / x,"Roy, Ann",Win / x,"Lee, Ben",Loss', "no column says who played them"),
        ("Rank,Player,Elo,Games / 1,ann,1700,20 / 2,ben,1600,12", "table of standings"),
        ("Equipo,W,L / ann,3,0 / ben,1,2", "table of standings"),
        (duels("a,b,a_age,b_age", "30,41", "41,19", "19,30"), "how the matches of a, b ended"),
        (duels("a,b,first_server", "ann", "cy", "cy"), "how the matches of a, b ended"),
        (duels("a,b,Lane,Minutes", "2,10", "1,31", "3,2"), "cannot tell"),
        (duels("a,b,Outcome,ScoreA,ScoreB", "0,9,1", "1,1,9", "0,9,2") + " / ann,cy,1,3,9", "goes against the points"),
        (json.dumps([{"sides": ["ann", "ben"], "ranks": [1, 2], "leaver": "ben"}]), "no field 'leaver'.*'leavers'"),
    ],
)
def test_what_could_be_misread_stops_the_run(reads, text, cause):
    with pytest.raises(FileError, match=cause):
        reads(text)


def test_the_points_settle_what_unknown_words_mean(reads):
    rows = ["ann,ben,3,1,hyvä", "ben,cy,0,2,huono", "cy,ann,1,1,tasa"] * 3 + ["ann,cy,2,2,hyvä"]
    assert played(reads(" / ".join(["x1,x2,m1,m2,miten", *rows])))[-2:] == ["cy = ann", "ann > cy"]


def test_an_unknown_column_may_name_the_winner_of_a_score_written_winner_first(reads):
    with pytest.raises(FileError, match="--column winner=Quien"):
        reads("p1,p2,score,Quien / ann,ben,3-1,ann / ben,cy,3-0,cy / cy,ann,3-2,cy / ann,ben,3-2,ben")


def test_nought_each_is_unplayed_in_a_game_to_eleven(reads):
    assert len(reads("a,b,points_a,points_b" + " / ann,ben,11,4 / ann,ben,9,11" * 3 + " / ann,ben,0,0").table) == 6
    assert len(reads("a,b,points_a,points_b" + " / ann,ben,1,0 / ann,ben,0,2" * 3 + " / ann,ben,0,0").table) == 7


def test_a_file_that_lists_every_match_from_both_sides(reads):
    rows = [
        f"2024-03-{day:02},{a},{b},{a < b:d}" for day in range(1, 17) for a, b in ((f"p{day}", "q"), ("q", f"p{day}"))
    ]
    assert len(reads(" / ".join(["date,player1,player2,result", *rows])).table) == 16


def test_a_bad_first_row_is_no_heading(reads):
    with pytest.raises(FileError, match="line 2: score 'dunno'"):
        reads("a,b,score / a,b,dunno / b,a,1")


def test_rows_and_records_that_are_no_matches_are_counted(reads):
    assert "1 above the table" in notes(reads("Spring / winner,loser / ann,ben"))
    club = {"members": [{"name": "ann"}, {"name": "ben"}], "games": [{"winner": "ann", "loser": "ben"}]}
    assert "2 under 'members'" in notes(reads(json.dumps(club)))


def test_the_note_names_unused_columns_that_may_matter(reads):
    assert "may matter: weight, count, handicap" in notes(reads("a,b,score,weight,count,handicap / ann,ben,1,2,3,4"))


def test_a_date_without_a_year_is_pointed_out(reads):
    reading = reads("date,winner,loser / 14 Mar,ann,ben")
    assert (dates(reading), "date has no years" in notes(reading)) == ([None], True)


def test_a_column_that_says_who_is_at_home(reads):
    assert column(reads("a,b,score,home / ann,ben,1,yes / ann,cy,0,no"), "home") == [True, False]
    assert played(reads("team,opponent,result,home / ann,ben,W,1 / ann,cy,W,0")) == ["ann > ben", "cy < ann"]


def test_participants_in_any_order_are_not_at_home(reads):
    assert column(reads("match,player,rank / 1,ann,1 / 1,ben,2 / 2,ann,2 / 2,ben,1"), "home") == [False, False]
    clubs = reads("match,player,team,rank / 1,ann,Ash,1 / 1,ben,Brill,2 / 2,ben,Brill,2 / 2,ann,Ash,1")
    assert (column(clubs, "home"), seats(clubs, "rank")) == ([False, False], [1, 2, 2, 1])


def season(order):
    """Five games for each pair of twelve players, put in some order."""
    chance = random.Random(0)
    games = [(f"p{a}", f"p{b}") for a in range(12) for b in range(a) for _ in range(5)]
    chance.shuffle(games)
    return " / ".join(["a,b,score", *[f"{a},{b},{chance.randint(0, 1)}" for a, b in order(games)]])


@pytest.mark.parametrize(
    ("order", "ordered"),
    [
        (lambda games: games, True),
        (lambda games: [game for game in games for _ in range(2)], True),
        (lambda games: [("me", b) for _, b in games], True),
        (lambda games: sorted(games, key=lambda game: game[0]), False),
        (lambda games: sorted(games, key=lambda game: (game[0] + game[1])[::-1]), False),
        (lambda games: [game[:: (-1) ** n] for n, game in enumerate(sorted(games, key=lambda game: game[0]))], False),
    ],
    ids=["as played", "with rematches", "one player's log", "by player", "by pair", "by player on either side"],
)
def test_an_undated_file_is_in_playing_order_unless_it_is_grouped(reads, order, ordered):
    reading = reads(season(order))
    assert (reading.table.ordered, "held still" not in notes(reading)) == (ordered, ordered)


def test_players_may_be_called_as_the_columns_are(reads):
    assert len(reads("a,b,score / c,a,0 / c,b,1 / a,b,1 / c,b,1 / a,b,0.5 / c,a,0.5 / b,a,0").table) == 7


def test_totals_of_many_matches_are_not_taken_for_one(reads):
    with pytest.raises(FileError, match="may count many matches"):
        reads("Agent A,Agent B,Wins A,Wins B,Draws / ann,ben,197,34,195 / ben,cy,34,100,286")


def test_a_column_for_each_player_is_not_read_in_part(reads):
    with pytest.raises(FileError, match="Cy, Dee may be players too"):
        reads("winner,Ann,Ben,Cy,Dee,Eve / elf,elf,orc,imp,, / cat,bat,rat,,fox,cat / orc,owl,orc,ant,,")
