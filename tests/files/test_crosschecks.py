"""Invented files in which a second column changes what the first one means."""

import pytest

import prowess
from prowess.model.errors import FileError
from tests.files.reading import column, dates, notes, played
from tests.files.test_doubts import table

VISITS = "ann,4,ben,2,1 / ben,1,cy,3,0 / cy,5,ann,0,1 / ben,2,ann,6,0 / ann,1,cy,2,0"
HOSTS_FIRST = ["ben < ann", "cy > ben", "ann < cy", "ann > ben", "cy > ann"]
SEATS = "winner,p1_name,p1_rank,p2_name,p2_rank,p3_name,p3_rank"


@pytest.mark.parametrize(
    "header",
    [
        "away,away_goals,home,home_goals,result",
        "visitor,v_goals,opponent,o_goals,result",
        "visitor,u,opponent,z,result",
    ],
)
def test_a_result_may_be_the_visitors(reads, header):
    assert played(reads(f"{header} / {VISITS}")) == HOSTS_FIRST


def test_a_result_that_the_points_bear_out_stays_the_hosts(reads):
    rows = " / ".join(row[:-1] + str(1 - int(row[-1])) for row in VISITS.split(" / "))
    assert played(reads(f"away,away_goals,home,home_goals,result / {rows}")) == HOSTS_FIRST


def test_initials_mark_the_sides_points(reads):
    assert column(reads(f"visitor,v_goals,opponent,o_goals,result / {VISITS}"), "points_a") == [2, 3, 0, 6, 2]


def test_places_order_those_behind_the_winner(reads):
    assert played(reads(f"{SEATS} / ann,ann,1,ben,2,cy,3 / cy,ben,3,ann,2,cy,1")) == [
        "ann > ben > cy",
        "ben < ann < cy",
    ]


def test_places_that_the_winners_do_not_head_are_not_used(reads):
    assert played(reads(f"{SEATS} / ben,ann,1,ben,2,cy,3 / cy,ben,3,ann,1,cy,2")) == [
        "ann < ben > cy",
        "ben = ann < cy",
    ]


def test_a_winner_who_is_once_not_first_raises_a_question(saved):
    path = saved(f"{SEATS} / cy,ann,1,ben,2,cy,3 / cy,ben,3,ann,2,cy,1 / ann,ann,1,cy,2,ben,3")
    firsts = [one.matches[0] for one in prowess.layouts(path) if not one.certain]
    assert firsts == ["1. ann, 2. ben, 3. cy", "1. cy, 2. ann, 2. ben"]


def test_unrelated_figures_are_not_offered_as_points(reads):
    with pytest.raises(FileError) as raised:
        reads(table("home,away,temp,wind", lambda _, names, draw: [*names[:2], draw(0, 30), draw(0, 30)]))
    assert "temp,wind" not in str(raised.value)


def test_figures_that_end_on_a_target_are_offered(reads):
    def row(number, names, draw):
        return [*names[:2], *[11, draw(0, 9)][:: (-1) ** number]]

    with pytest.raises(FileError, match="points=made,given"):
        reads(table("home,away,made,given", row))


def test_decks_under_the_players_names(reads):
    def row(number, _names, draw):
        decks = [f"{kind} {draw(1, 3)}" for kind in ("elves", "rats", "birds", "cats")]
        decks[number % 4] = ""
        return [decks[(number + 1) % 4], *decks]

    assert played(reads(table("winner,Ann,Bert,Cyril,Dee", row)))[:2] == ["Bert > Cyril = Dee", "Ann < Cyril > Dee"]


def test_players_under_their_factions(reads):
    def row(number, names, _draw):
        return [names[(number + 1) % 4], *["" if at == number % 4 else names[at] for at in range(4)]]

    assert "ann" in reads(table("winner,Elves,Rats,Birds,Cats", row)).table.players["name"]


def test_a_log_under_the_clubs_own_name_is_offered(saved):
    rows = ['"sobota, 9 sierpnia 2003",Lipno,Wola,Brzeg,2-0', '"środa, 1 października 2003",Sad,Wola,Dąb,1-3']
    (only,) = prowess.layouts(saved(" / ".join(["data meczu,boisko,KSW,rywal,wynik", *rows])))
    assert only.matches == ["2003-08-09: Wola beat Brzeg 2-0", "2003-10-01: Dąb beat Wola 3-1"]


def test_the_courts_of_a_match_between_clubs_are_the_players(reads):
    header = "Home Team,Away Team,Home Player 1,Home Player 2,Away Player 1,Away Player 2,Winner"
    rows = "Ashby,Brill,ann,ben,cy,dee,home / Ashby,Brill,eve,flo,gus,hal,away"
    assert played(reads(f"{header} / {rows}")) == ["ann+ben > cy+dee", "eve+flo < gus+hal"]
    rows = "Ashby,Brill,ann,ben,cy,dee,home / Corve,Ashby,eve,flo,ann,ben,away"
    assert played(reads(f"{header} / {rows}")) == ["Ashby > Brill", "Corve < Ashby"]


def test_gains_and_losses_that_cancel_out_need_no_question(reads):
    def row(_number, _names, draw):
        gains = [draw(1, 40), -draw(1, 40)]
        return [*gains, -sum(gains)][:: draw(0, 1) or -1]

    assert len(played(reads(table("Ann,Bert,Cyril", row)))) == 24


def test_a_players_own_figures_are_not_offered_as_players(reads):
    text = "Date,Player,Stake,Left with,{} / 2024-03-02,ann,20,30,10 / 2024-03-02,ben,25,15,-10"
    assert played(reads(text.format("Profit"))) == ["ann > ben"]
    with pytest.raises(FileError) as raised:
        reads(text.format("Upshot"))
    assert "Stake," not in str(raised.value).partition("\n")[2]


def test_sides_that_never_swap_are_found_by_their_points(reads):
    def row(number, names, _draw):
        return ["Ashby", number % 3, ("Brill", "Corve")[number % 2], 1, f"by {names[0]}"]

    assert played(reads(table("Local,goles_local,Otros,goles_visitante,informe", row)))[:2] == [
        "Ashby < Brill",
        "Ashby = Corve",
    ]


def test_times_as_newspapers_write_them(reads):
    rows = '"June 30, 2024, noon",ann,ben / "Sept. 3, 2024, 10 a.m.",ben,cy / "Oct. 4, 2024, midnight",cy,ann'
    assert dates(reads(f"Event Date,winner,loser / {rows}")) == [
        "2024-06-30 12:00",
        "2024-09-03 10:00",
        "2024-10-04 00:00",
    ]


def test_unread_dates_under_a_longer_heading_are_pointed_out(reads):
    assert "Event Date is not read as dates" in notes(reads("Event Date,winner,loser / 3 Brumaire 2024 late,ann,ben"))


def test_a_name_with_garbled_accents_is_pointed_out(reads):
    assert "similar names kept apart: 'ChloÃ©' and 'Chloé'" in notes(reads("winner,loser / Chloé,ben / ben,ChloÃ©"))
