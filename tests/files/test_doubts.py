"""Invented files that look like something else, and advice that must make sense."""

import json
import random

import pytest

import prowess
from prowess.model.errors import FileError
from tests.files.reading import dates, notes, played

NAMES = ["ann", "ben", "cy", "dee", "eve", "flo"]


def table(header, row, count=24):
    """`row` takes the row's number, the players in a random order, and a function that draws a whole number."""
    chance = random.Random(1)
    rows = [row(number, chance.sample(NAMES, 6), chance.randint) for number in range(count)]
    return " / ".join([header] * bool(header) + [",".join(map(str, one)) for one in rows])


def offered(path, role):
    return [one.keywords["columns"].get(role) for one in prowess.layouts(path)]


@pytest.mark.parametrize(
    ("heading", "over", "not_over", "reason"),
    [
        ("isPlayed", "true", "false", "with no result"),
        ("Finished", "yes", "no", "with no result"),
        ("postponed", "0", "1", "with no result"),
        ("Cancelled", "", "x", "called off"),
    ],
)
def test_a_flag_says_that_nil_nil_was_not_played(reads, heading, over, not_over, reason):
    reading = reads(f"home,away,hg,ag,{heading} / ann,ben,2,1,{over} / ben,cy,0,0,{over} / cy,ann,0,0,{not_over}")
    assert played(reading) == ["ann > ben", "ben = cy"]
    assert f"1 {reason}" in notes(reading)


def test_a_runner_who_did_not_finish_still_took_part(reads):
    assert played(reads("race,runner,place,finished / 1,ann,1,yes / 1,ben,2,no")) == ["ann > ben"]


def test_unread_timestamps_are_pointed_out(reads):
    text = "Timestamp,winner,loser / 2024-03-02_20-15-00,ann,ben"
    assert "Timestamp is not read as dates" in notes(reads(text))
    assert dates(reads(text, columns={"date": "Timestamp"}, date_format="%Y-%m-%d_%H-%M-%S")) == ["2024-03-02 20:15"]


@pytest.mark.parametrize(
    "text",
    [
        "Bibs Goals,Colours Goals / 3,1 / 2,4 / 0,1",
        "Player,Team,Lions Goals,Tigers Goals / ann,Lions,3,1 / ben,Tigers,3,1 / ann,Tigers,0,2 / ben,Lions,0,2",
        "Lions,Tigers,Lions Goals,Tigers Goals / ann,ben,3,1 / ann,ben,0,2 / cy,dee,1,2 / cy,ben,4,2 / ann,dee,0,1",
    ],
)
def test_sides_in_headings_do_not_become_players(reads, text):
    try:
        names = reads(text).table.players["name"].to_list()
    except FileError:
        return
    assert set(names) <= set(NAMES)


TWO_TABLES = ["ann > ben > cy", "dee > eve > flo"]


def test_places_that_start_again_are_another_match(reads):
    rows = [f"2024-03-02,{'north' if at < 3 else 'south'},{name},{at % 3 + 1}着" for at, name in enumerate(NAMES)]
    assert played(reads(" / ".join(["date,room,player,place", *rows]))) == TWO_TABLES


def test_places_that_start_again_need_a_column_for_the_match(reads):
    text = " / ".join(["date,player,place", *[f"2024-03-02,{name},{at % 3 + 1}" for at, name in enumerate(NAMES)]])
    with pytest.raises(FileError, match="the places start again from 1"):
        reads(text)
    assert len(reads(text, columns={"match": "date"}).table) == 1


def test_only_figures_on_one_scale_are_offered_as_points(saved):
    def row(_, players, draw):
        return [*players[:2], draw(0, 5), draw(0, 5), draw(8, 20), draw(8, 20), draw(1000, 9000)]

    assert offered(saved(table("", row)), "points") == [["3", "4"], ["5", "6"]]


@pytest.mark.parametrize(("headings", "low", "high"), [("lat,lon", 48.02, -4.09), ("hall,fee", 2, 30)])
def test_a_list_of_fixtures_is_offered_no_points(saved, headings, low, high):
    path = saved(table(f"home,away,{headings}", lambda _, players, draw: [*players[:2], low + draw(1, 3), high]))
    with pytest.raises(FileError, match="--column points=NAME,NAME"):
        prowess.layouts(path)


def test_ages_and_seats_are_not_offered_as_results(saved):
    def row(number, _, draw):
        player = (number % 4 + number // 4) % 6
        return [number // 4, NAMES[player], number % 4 + 1, 20 + player, draw(20, 90)]

    assert offered(saved(table("gid,who,seat,years,coins", row)), "points") == [["coins"]]


def test_a_repeated_header_does_not_hide_the_matches(reads):
    header = "Stage name,Rnk,Rider"
    reading = reads(f"{header} / hill,1,ann / hill,2,ben / {header} / flat,1,ben / flat,2,cy / flat,3,ann")
    assert played(reading) == ["ann > ben", "ben > cy > ann"]


def test_lap_times_with_thousandths_after_a_colon(reads):
    assert played(reads("Track,Driver,Lap Time / oval,ann,1:59:900 / oval,ben,2:00:050")) == ["ann > ben"]


def test_columns_lined_up_with_spaces_under_a_comment(reads):
    reading = reads("# date, home, score, away, score / 2024-03-02 ann 13 ben 10 / 2024-03-03 ben  7 cy  24")
    assert played(reading) == ["ann > ben", "ben < cy"]


def test_lines_that_list_players_and_points(reads):
    text = "2024-03-02 : ann 10, ben 7 , cy 7 / 2024-03-02 : cy 10, ann 4 / 2024-03-09 : ben 10, cy 9, Jo Ann 3"
    assert played(reads(text)) == ["ann > ben = cy", "cy > ann", "ben > cy > Jo Ann"]
    with pytest.raises(FileError, match="line 4: points 'ann ten'"):
        reads(text + " / 2024-03-09 : ben 9, cy 8, ann ten")


def test_numbered_names_are_no_points(reads):
    assert played(reads("Ash 1, Elm 2, Ash 1 / Elm 2, Oak 3, Oak 3 / Oak 3, Ash 1, Oak 3"))[0] == "Ash 1 > Elm 2"


def test_impossible_points_of_a_set_are_called_so(reads):
    games = [{"a": "ann", "b": "ben", "scores": [[11, points], [11, 3]]} for points in (5, -1)]
    with pytest.raises(FileError, match=r"record 2: .* are not the points of sets"):
        reads(json.dumps(games))


def test_a_tournaments_winner_did_not_win_every_match(reads):
    def game(a, b):
        return {"player1": a, "score1": 0, "player2": b, "score2": 2}

    rounds = [{"matches": [game("ben", "ann"), game("dee", "cy")]}, {"matches": [game("cy", "ann")]}]
    cups = [{"name": "Spring", "winner": "ann", "rounds": rounds}]
    assert played(reads(json.dumps(cups))) == ["ben < ann", "dee < cy", "cy < ann"]


def test_a_match_with_a_winner_counts_once_whatever_its_games(reads):
    games = [{"score1": 11, "score2": 3}, {"score1": 5, "score2": 11}, {"score1": 11, "score2": 7}]
    matches = [{"player1": "ann", "player2": other, "winner": "ann", "games": games} for other in ("ben", "cy")]
    assert played(reads(json.dumps(matches))) == ["ann > ben", "ann > cy"]


def test_a_deciding_tie_break_may_stand_before_the_sets(reads):
    assert played(reads("tiebreak,a,b,set1,set2 / 10-7,ann,ben,6-4,3-6 / ,ben,cy,2-6,4-6")) == ["ann > ben", "ben < cy"]


def test_numbered_rounds_are_read_in_the_order_of_their_numbers(reads):
    rounds = {str(number): [{"winner": name, "loser": "dee"}] for number, name in ((1, "ann"), (2, "ben"), (10, "cy"))}
    assert played(reads(json.dumps({"weeks": rounds}, sort_keys=True))) == ["ann > dee", "ben > dee", "cy > dee"]


def test_a_player_whose_number_is_that_of_the_column_is_no_repeated_header(reads):
    reading = reads("2024-03-01,4,2,7,1 / 2024-03-02,2,3,4,0", columns={"a": "2", "b": "4", "points": ["3", "5"]})
    assert played(reading) == ["4 > 7", "2 > 4"]


def test_a_title_is_not_cut_into_sides_against_the_column_of_opponents(reads):
    rows = [f"{rival},WIN,Week {week} vs {rival} in full,a{week}" for week, rival in enumerate(["Oak", "Elm", "Yew"])]
    with pytest.raises(FileError, match="called Player"):
        reads(" / ".join(["opponent,result,title,video", *rows]))


@pytest.mark.parametrize("heading", ["pitch", "deck", "weather"])
def test_another_column_of_words_is_not_taken_for_those_who_played_the_opponents(reads, heading):
    with pytest.raises(FileError, match=f"{heading} may hold no players"):
        reads(f"opponent,result,{heading} / Oak,WIN,North / Elm,LOSS,South / Yew,WIN,East / Oak,WIN,South")


def test_no_advice_skips_most_of_the_rows_that_name_players(reads):
    games = [("ann", "ben"), ("ann, cy", "ben, dee"), ("cy, ben", "ann, dee"), ("dee, ann", "cy, ben")] * 3
    blocks = [
        f"2024-03-{day:02} 18:02 UTC /   Winners: {won} /   Losers:  {lost} /   Map:  OAK /   Took: 41m / "
        for day, (won, lost) in enumerate([*games, ("ann, cy, eve", "ben, dee")], 1)
    ]
    with pytest.raises(FileError) as refusal:
        reads(" / ".join(blocks))
    assert "to read it so" not in str(refusal.value)


def test_the_figures_in_one_players_log_are_not_offered_as_players(reads):
    with pytest.raises(FileError, match="no column says who played them"):
        reads("opponent,result,kills,deaths / Ben,W,10,4 / Cy,L,3,9 / Ben,W,12,6 / Dee,L,5,8")
