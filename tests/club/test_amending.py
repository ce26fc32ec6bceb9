"""Amend changes what the organiser changed, shows all of it first, and keeps the rest."""

import pytest

from prowess import Match
from tests.club.clubs import ANN, BEN, CY, DEE, ZONE, choose, fill, press, seat, text
from tests.pages.club import follow

RACE = Match(id="race", sides=[ANN, BEN, CY], points=[30, 20, 10], date="2024-05-01")


def amend(page, club, match=None):
    if match:
        club.ladder.record(match)
    club.open(page, "admin", f"/correct?kind=amend&id={match.id if match else 'g0'}")


def preview_and_confirm(page):
    press(page, "Preview")
    press(page, "Confirm")


@pytest.mark.parametrize(
    "match",
    [
        Match(id="golf", sides=[ANN, BEN], ranks=[0, 5], points=[68, 72]),
        Match(
            id="full", sides=[[ANN, CY], [BEN], ["Gus", DEE]], ranks=[2, 1, 2], points=[0.1, 1e9, 0.1], leavers=[CY],
            guests=["Gus"], context="clay", home=True, duration=61.5, weight=2, played={CY: 0.5}, parties=[[ANN, CY]],
            stats={BEN: {"kills": 3}}, metadata={"map": "harbour"},
        ),
    ],
    ids=["the lower score won", "every detail"],
)  # fmt: skip
def test_an_amendment_keeps_all_that_it_does_not_change(page, club, match):
    amend(page, club, match)
    before = club.ladder.match(match.id)
    fill(page, {"Context": "grass"})
    preview_and_confirm(page)
    after = club.ladder.match(match.id)
    assert after.context == "grass"
    for name in (
        "date",
        "sides",
        "ranks",
        "points",
        "leavers",
        "guests",
        "home",
        "duration",
        "weight",
        "played",
        "parties",
        "stats",
        "metadata",
    ):
        assert getattr(after, name) == getattr(before, name)


def test_typing_a_game_s_own_date_moves_nothing(page, club):
    amend(page, club)
    before = club.ladder.match("g0")
    fill(page, {"Date": "2024-03-01", "Time": ""})
    press(page, "Preview")
    assert "No rating would move" in text(page)
    press(page, "Confirm")
    assert club.ladder.match("g0") == before


def test_new_points_in_a_free_for_all_give_new_places(page, club):
    amend(page, club, RACE)
    fill(page, {"Points of player 3": "100"})
    preview_and_confirm(page)
    assert club.ladder.match("race").ranks == [2, 3, 1]


def test_in_this_order_works_in_an_amendment(page, club):
    amend(page, club, Match(id="race", sides=[ANN, BEN, CY], ranks=[3, 1, 2]))
    page.get_by_label("They finished in this order").check()
    preview_and_confirm(page)
    assert club.ladder.match("race").ranks == [1, 2, 3]


def test_a_forgotten_finisher_gets_a_place_of_their_own(page, club):
    amend(page, club, Match(id="race", sides=[ANN, BEN], ranks=[2, 1]))
    press(page, "Add a finisher")
    seat(page, "Player 3").fill(CY)
    fill(page, {"Place of player 3": "1.5"})
    press(page, "Preview")
    assert text(page, ".changes") == "ANN 2nd 3rd CY not in the match 2nd"
    press(page, "Confirm")
    assert club.ladder.match("race").sides == [[ANN], [BEN], [CY]]


def test_a_finisher_who_is_added_in_this_order_leaves_a_tie_alone(club):
    club.ladder.record(Match(id="race", sides=[ANN, BEN, CY], ranks=[0, 5, 5]))
    rows = {"side0": ANN, "side1": BEN, "side2": CY, "side3": DEE, "place0": 0, "place1": 5, "place2": 5}
    club.client("admin").post("/correct?kind=amend&id=race", sides=4, winner="order", confirmed="yes", **rows)
    assert club.ladder.match("race").ranks == [1, 2, 2, 4]


def test_a_race_of_120_can_be_amended(page, club):
    runners = [f"runner {number}" for number in range(120)]
    amend(page, club, Match(id="race", sides=runners, ranks=range(1, 121)))
    page.locator("[name=place119]").fill("119")
    preview_and_confirm(page)
    assert club.ladder.match("race").ranks == [*range(1, 120), 119]


def test_the_preview_shows_date_home_and_guests_and_both_ways_back_keep_the_form(page, club):
    amend(page, club)
    fill(page, {"Date": "2024-03-09", "Guests": BEN, "Reason": "misheard"})
    page.get_by_label("was at home").check()
    press(page, "Preview")
    shown = "DATE 1 Mar 2024, 19:30 9 Mar 2024, 19:30 AT HOME nobody Ann GUESTS nobody Ben Okoro"
    assert text(page, ".changes") == shown
    page.go_back()
    press(page, "Preview")
    assert text(page, ".changes") == shown
    press(page, "Back")
    assert page.locator("[name=reason]").input_value() == "misheard"
    preview_and_confirm(page)
    match = club.ladder.match("g0")
    assert (f"{match.date.astimezone(ZONE):%d %H:%M}", match.home, match.guests) == ("09 19:30", True, [BEN])


def test_an_old_preview_does_not_overwrite_another_admin_s_amendment(page, any_club):
    amend(page, any_club)
    fill(page, {"Points of player 1": "4"})
    press(page, "Preview")
    any_club.ladder.amend(Match(id="g0", sides=[ANN, BEN], points=[3, 2]))
    press(page, "Confirm")
    assert "Someone amended this match" in text(page, "[role=alert]")
    assert any_club.ladder.match("g0").points == [3, 2]
    press(page, "Preview")
    assert text(page, ".changes") == "RESULT Ann beat Ben Okoro 3–2 Ann beat Ben Okoro 4–1"


def test_a_winner_against_the_points_is_questioned(page, club):
    amend(page, club)
    choose(page, BEN)
    press(page, "Preview")
    choose(page, "The lower score really won")
    preview_and_confirm(page)
    assert (club.ladder.match("g0").ranks, club.ladder.match("g0").points) == ([2, 1], [3, 1])
    follow(page, "Manage")
    page.get_by_role("link", name="Audit trail").click()
    assert "Ann beat Ben Okoro 3–1 Ben Okoro beat Ann 1–3" in text(page, ".changes")


def test_amending_a_merged_player_s_match_leaves_the_merge_undoable(page, club):
    club.ladder.merge(BEN, DEE)
    amend(page, club)
    fill(page, {"Points of player 1": "4"})
    preview_and_confirm(page)
    club.ladder.unmerge(BEN)
    assert (club.ladder.match("g0").sides, club.ladder.match("g0").points) == ([[ANN], [BEN]], [4, 1])


def test_a_bare_date_from_before_the_time_zone_was_set_keeps_its_day(page, club):
    club.ladder.configure(timezone="UTC")
    club.ladder.import_matches([Match(id="old", sides=[ANN, CY], ranks=[1, 2], date="2024-06-01")])
    club.ladder.configure(timezone=ZONE.key)
    club.open(page, "admin", "/correct?kind=amend&id=old")
    assert [page.locator(f"[name={name}]").input_value() for name in ("date", "time")] == ["2024-06-01", ""]
    # This is midnight in UTC too.
    fill(page, {"Date": "2024-05-20", "Time": "17:00"})
    preview_and_confirm(page)
    assert "20 May 2024, 17:00" in text(page)
