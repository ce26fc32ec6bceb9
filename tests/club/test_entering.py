"""The result form stores what happened, once, and keeps what was typed."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, time, timedelta

import pytest

from prowess import Match
from tests.club.clubs import ANN, BEN, CY, DEE, EVE, NAMES, ZONE, choose, duel, fill, press, seat, tap, text
from tests.pages.club import SCRIPT, follow


def save(page):
    press(page, "Save result")


def results(club):
    return [(match.sides, match.ranks) for match in club.added()]


def test_a_result_takes_four_taps_and_says_who_entered_it(page, club):
    club.open(page, ANN, "/report")
    tap(page, ANN, SCRIPT)
    choose(page, SCRIPT)
    save(page)
    assert results(club) == [([[ANN], [SCRIPT]], [2, 1])]
    assert "Saved." in text(page)
    assert "Entered by Ann" in text(page)


def test_the_enter_key_saves_and_presses_no_tab(page, club):
    club.open(page, "report", "/report?sides=3")
    for row, name in enumerate([CY, ANN, BEN], 1):
        seat(page, f"Player {row}").fill(name)
    page.get_by_label("They finished in this order").check()
    with page.expect_navigation():
        page.get_by_label("Points of player 1").press("Enter")
    assert results(club) == [([[CY], [ANN], [BEN]], [1, 2, 3])]


def test_back_and_save_again_counts_once(page, club):
    club.open(page, "report", "/report")
    duel(page, ANN, BEN)
    save(page)
    page.go_back()
    assert seat(page, "Player 2").input_value() == BEN
    save(page)
    assert "it counts once" in text(page)
    assert len(club.added()) == 1


def test_a_double_tap_counts_once(any_club):
    client = any_club.client(ANN)
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda _: client.report(ANN, BEN).status_code, range(4)))
    assert answers == [303] * 4
    assert len(any_club.added()) == 1


def test_the_same_sides_minutes_later_are_questioned_and_linked(page, club):
    club.client(BEN).report(ANN, BEN)
    club.open(page, ANN, "/report")
    seat(page, "Player 1").fill(BEN)
    seat(page, "Player 2").fill("ann")
    page.locator("[name=winner][value=second]").check()
    save(page)
    assert "Ann beat Ben Okoro" in text(page, ".question")
    assert page.get_by_role("link", name="See it").get_attribute("href") == f"{club.path}/match?id=r1"
    assert "replace" not in text(page, ".question")
    choose(page, "keep that result")
    save(page)
    assert len(club.added()) == 1
    page.go_back()
    choose(page, "Another game")
    save(page)
    assert len(club.added()) == 2


def entered_earlier(club, hours):
    with club.database.writing() as sql:
        sql.run("UPDATE club_entries SET entered = entered - ? WHERE ladder = ?", hours * 3600, club.name)


@pytest.mark.parametrize("confirm", [False, True])
def test_a_game_that_the_opponent_typed_in_hours_ago_is_questioned(any_club, confirm):
    any_club.ladder.configure(confirm=confirm)
    ann, ben = any_club.client(ANN), any_club.client(BEN)
    before, day, after, later = (str(datetime.now(ZONE).date() - timedelta(days=ago)) for ago in (5, 4, 3, 2))
    ann.report(ANN, BEN, date=day, time="19:30", points0=3, points1=1)
    entered_earlier(any_club, 2)
    for fields in ({"date": day}, {"date": day, "winner": "second"}, {"date": after}, {"date": before}):
        assert "Is yours the same game?" in ben.report(ANN, BEN, "r2", **fields).text, fields
    for number, (who, fields) in enumerate(
        [(ben, {"date": later}), (ben, {"date": after, "points0": 3, "points1": 2}), (ann, {"date": before})]
    ):
        assert who.report(ANN, BEN, f"new{number}", **fields).status_code == 303, fields
        entered_earlier(any_club, 2)


def test_of_several_games_the_one_with_the_same_result_is_asked_about(club):
    ann, ben = club.client(ANN), club.client(BEN)

    def enter_another(client, after, id, **fields):
        answers = re.findall(r'name="(answer-\w+)" value="(\w+)"', client.get(f"/report?after={after}").text)
        return client.report(ANN, BEN, id, **dict(answers), **fields)

    ann.report(ANN, BEN)
    assert enter_another(ann, "r1", "r2", winner="second").status_code == 303
    assert "match?id=r1" in ben.report(ANN, BEN, "b1").text
    assert "match?id=r2" in enter_another(ben, "r2", "b1", winner="second").text
    # After Back, the form is asked about its own result, though an earlier game agrees with it.
    assert "match?id=r2" in enter_another(ann, "r1", "r2").text
    assert enter_another(ann, "r2", "r3").status_code == 303
    assert len(club.added()) == 3


def test_a_form_that_is_sent_again_does_not_bring_back_a_voided_result_unasked(club):
    ann = club.client(ANN)
    ann.report(ANN, BEN)
    club.ladder.void("r1", by="Sam")
    (answer,) = set(re.findall(r'name="(answer-\w+)"', ann.report(ANN, BEN).text))
    for choice, counted in [("no", 0), ("yes", 1), ("yes", 1)]:
        assert ann.report(ANN, BEN, **{answer: choice}).status_code == 303
        assert len(club.added()) == counted


def test_a_game_whose_row_was_imported_is_questioned_and_linked(page, club):
    club.import_today(ANN, BEN)
    club.open(page, BEN, "/report?side0=Ben+Okoro&side1=Ann&winner=second")
    save(page)
    assert "Ann beat Ben Okoro 3–1" in text(page, ".question")
    assert page.get_by_role("link", name="See it").get_attribute("href") == f"{club.path}/match?id=row"
    choose(page, "The same game")
    save(page)
    assert [match.id for match in club.added()] == ["row"]
    page.go_back()
    choose(page, "Another game")
    save(page)
    assert len(club.added()) == 2


def test_a_corrected_winner_from_the_same_form_replaces_the_result(page, club):
    club.open(page, ANN, "/report")
    duel(page, ANN, BEN)
    save(page)
    page.go_back()
    choose(page, BEN)
    save(page)
    assert results(club) == [([[ANN], [BEN]], [1, 2])]
    choose(page, "replace that result")
    save(page)
    assert results(club) == [([[ANN], [BEN]], [2, 1])]


def test_enter_another_keeps_the_line_up_and_date_and_asks_nothing(page, club):
    yesterday = str(datetime.now(ZONE).date() - timedelta(days=1))
    club.open(page, "report", "/report?size=2")
    tap(page, ANN, BEN, CY, DEE)
    choose(page, "Draw")
    page.get_by_text("Date, context").click()
    fill(page, {"Date": yesterday})
    save(page)
    follow(page, "Enter another")
    assert page.locator("[name=date]").input_value() == yesterday
    choose(page, "Cy, Dee")
    save(page)
    assert results(club) == [([[ANN, BEN], [CY, DEE]], [1, 1]), ([[ANN, BEN], [CY, DEE]], [2, 1])]
    assert {str(match.date.astimezone(ZONE).date()) for match in club.added()} == {yesterday}


@pytest.mark.parametrize(
    ("winner", "points", "answer", "ranks"),
    [
        ("draw", ("10", "3"), "The higher score won", [1, 2]),
        ("first", ("68", "72"), "The lower score really won", [1, 2]),
        ("second", ("1", "1"), "tie-break", [2, 1]),
    ],
)
def test_points_that_contradict_the_winner_are_questioned(page, club, winner, points, answer, ranks):
    club.open(page, "report", f"/report?side0=Ann&side1=Cy&winner={winner}&points0={points[0]}&points1={points[1]}")
    save(page)
    assert club.added() == []
    choose(page, answer)
    save(page)
    assert results(club) == [([[ANN], [CY]], ranks)]


@pytest.mark.parametrize(
    "fields",
    [
        {f"Points of player {row}": points for row, points in enumerate(["50", "40", "40", "9"], 1)},
        {"Place of player 3": "2"},
    ],
)
def test_in_this_order_keeps_a_tie_given_by_points_or_by_one_place(page, club, fields):
    club.open(page, "report", "/report")
    press(page, "Free-for-all")
    tap(page, DEE, ANN, BEN, CY)
    fill(page, fields)
    page.get_by_label("They finished in this order").check()
    save(page)
    assert results(club) == [([[DEE], [ANN], [BEN], [CY]], [1, 2, 2, 4])]


def test_six_names_for_three_a_side_are_not_saved_as_five_against_one(page, club):
    club.open(page, "report", "/report")
    press(page, "Teams")
    tap(page, *NAMES)
    page.locator("[name=winner][value=first]").check()
    save(page)
    assert "5 v 1" in text(page, ".question")
    choose(page, "No, it was")
    save(page)
    assert results(club) == [([NAMES[:3], NAMES[3:]], [1, 2])]


def test_more_rows_and_the_tabs_keep_what_was_typed(page, club):
    club.open(page, "report", "/report")
    tap(page, ANN, BEN)
    fill(page, {"Points of player 1": "7"})
    page.get_by_text("Date, context").click()
    fill(page, {"Context": "clay"})
    press(page, "Free-for-all")
    press(page, "More rows")
    assert [box.input_value() for box in page.locator(".seat").all()] == [ANN, BEN] + [""] * 10
    assert (page.locator("[name=points0]").input_value(), page.locator("[name=context]").input_value()) == ("7", "clay")


def test_yesterday_is_rated_after_yesterday_s_evening_games(page, club):
    yesterday = datetime.now(ZONE).date() - timedelta(days=1)
    club.ladder.record(
        Match(id="evening", sides=[CY, DEE], ranks=[1, 2], date=datetime.combine(yesterday, time(22), ZONE))
    )
    club.open(page, "report", f"/report?date={yesterday}")
    duel(page, ANN, BEN)
    save(page)
    evening, typed = club.added()
    assert (evening.id, typed.date.astimezone(ZONE).date()) == ("evening", yesterday)


def test_a_time_is_in_the_ladder_s_zone_and_a_long_past_date_is_questioned(page, club):
    club.open(page, "report", "/report?date=2024-07-04&time=19:30")
    duel(page, ANN, BEN)
    save(page)
    choose(page, "Yes, that long ago")
    save(page)
    assert club.added()[0].date.isoformat() == "2024-07-05T02:30:00+00:00"
    assert "4 Jul 2024" in text(page)


def test_the_year_0027_is_refused(page, club):
    club.open(page, "report", "/report?date=0027-01-03")
    duel(page, ANN, BEN)
    save(page)
    assert "The year 0027 cannot be right" in text(page, "[role=alert]")
    assert club.added() == []


def test_each_unknown_name_gets_hints_that_can_be_tapped(page, club):
    club.open(page, "report", "/report?sides=4&side0=Anne&side1=okoro&side2=Zed&side3=Gus&winner=order")
    save(page)
    for answer in ("I meant Ann", "I meant Ben Okoro", "Add Zed as a new player"):
        choose(page, answer)
    page.locator(".question", has_text="Gus").get_by_label("A guest").check()
    save(page)
    (match,) = club.added()
    assert (match.sides, match.guests) == ([[ANN], [BEN], ["Zed"], ["Gus"]], ["Gus"])


def test_a_one_time_guest_does_not_become_a_player_unasked(page, club):
    club.ladder.record(Match(id="g99", sides=["Gus", EVE], ranks=[1, 2], guests=["Gus"]))
    club.open(page, "report", "/report")
    duel(page, "Gus", ANN)
    save(page)
    assert "“Gus” is not a player" in text(page, ".question")
    assert club.added() == []


def test_two_spaces_make_no_twin(page, club):
    club.open(page, "report", "/report")
    duel(page, "Ben  Okoro ", "Zoe  Park")
    save(page)
    choose(page, "Add Zoe Park as a new player")
    save(page)
    assert results(club) == [([[BEN], ["Zoe Park"]], [1, 2])]


def test_a_form_with_a_mistake_says_why(club):
    client = club.client("report")
    for fields, reason in [
        ({"winner": ""}, "Say who won"),
        ({"side1": "ANN"}, "listed twice"),
        ({"side1": " "}, "at least two sides"),
        ({"points0": "3"}, "every side"),
        ({"points0": "nan", "points1": "1"}, "not a number"),
        ({"date": "2999-01-01"}, "future"),
        ({"time": "25:00"}, "not a time"),
        ({"date": "2024-03-01", "time": "19:30+05:00"}, "not a time"),
        ({"date": "2024-03-10", "time": "02:30"}, "the clocks went forward"),
        ({"sides": "3", "side2": CY, "winner": "order", "place1": "2"}, "Nobody shares the place 2"),
        ({"guests": "Gus"}, "is on no side"),
        ({"sides": "1e9"}, "from 2 to 1,000"),
        ({"sides": "3", "side2": CY, "winner": "", "place2": "1"}, "every side a place"),
        ({"sides": "3", "side2": CY, "winner": "order", "place2": "1"}, "not in the order of the rows"),
        ({"sides": "3", "points0": "1", "points1": "2", "points2": "3"}, "no name"),
        ({"id": ""}, "match id"),
    ]:
        response = client.report(ANN, BEN, **fields)
        assert (response.status_code, reason in response.text) == (422, True), fields
    assert club.added() == []
