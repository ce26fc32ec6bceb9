from prowess import Match
from tests.club.clubs import ANN, BEN, CY, DEE, choose, fill, press, text
from tests.pages.club import column, follow


def tick(page, *names):
    for name in names:
        page.get_by_role("checkbox", name=name, exact=True).check()


def test_players_are_kept_together_from_the_start(page, club):
    club.open(page, "report", "/balance")
    tick(page, ANN, BEN, CY)
    fill(page, {"Others": "dee"})
    page.get_by_text("Keep players together").click()
    assert column(page, ".parties label:visible bdi") == [ANN, BEN, CY, "dee"]
    for name in (CY, "dee"):
        page.get_by_role("combobox", name=name).select_option("A")
    press(page, "Make teams")
    follow(page, "Enter their result")
    choose(page, "Draw")
    press(page, "Save result")
    (match,) = club.added()
    assert sorted(map(sorted, match.sides)) == [[ANN, BEN], [CY, DEE]]


def test_a_mistyped_name_is_questioned_and_a_newcomer_is_seated_once(page, club):
    club.open(page, "report", "/balance")
    tick(page, CY)
    fill(page, {"Others": "Anne\nzed\nZed"})
    press(page, "Make teams")
    assert page.locator(".team").count() == 0
    choose(page, "I meant Ann")
    choose(page, "Add zed as a new player")
    press(page, "Make teams")
    assert sorted(column(page, ".team bdi")) == [ANN, CY, "zed"]
    follow(page, "Enter their result")
    choose(page, "Draw")
    press(page, "Save result")
    assert len(club.added()) == 1


def test_on_a_home_ladder_the_game_is_rated_with_the_odds_that_were_shown(page, club):
    club.ladder.switch("adaptive")
    club.ladder.configure(home=True)
    club.ladder.record_many(
        [Match(id=f"g{100 + n}", sides=[CY, DEE][:: (-1) ** n], ranks=[1, 2], date="2024-06-01") for n in range(40)]
    )
    for home in (False, True):
        club.open(page, "report", "/balance")
        tick(page, ANN, BEN, CY, *(["Eve", "Team 1 is at home"] if home else [DEE]))
        press(page, "Make teams")
        shown = column(page, ".odds b")
        follow(page, "Enter their result")
        choose(page, "Draw")
        press(page, "Save result")
        assert (column(page, ".odds b"), club.added()[-1].home) == (shown, home)


def test_a_banned_player_is_not_seated(page, club):
    club.ladder.ban(ANN)
    club.open(page, "read", "/balance?others=ann&player=Cy&teams=2")
    assert text(page, "[role=alert]") == "Ann is banned."
