"""From `prowess serve` to a running club, with no terminal."""

import re
from datetime import datetime

import pytest

from prowess.ladder import Database
from prowess.ladder.club import first_run_secret, links
from prowess.ladder.keys import Keys
from tests.browsers import phone
from tests.club.clubs import ANN, BEN, CY, ZONE, fill, press, text
from tests.pages.club import column, follow
from tests.web.servers import Server, wait_until


def upload(page, content, name="results.csv"):
    page.get_by_label("File").set_input_files({"name": name, "mimeType": "text/csv", "buffer": content.encode()})
    press(page, "Upload")


def test_an_organiser_sets_up_a_club_from_the_printed_link(browser, tmp_path):
    with Server(tmp_path / "new.db", "--workers", 2) as server, phone(browser, timezone_id=ZONE.key) as page:
        wait_until(lambda: "/join/" in server.log)
        link = re.search(r"http://\S+/join/[\w-]+", server.log)[0]
        page.goto(link)
        fill(page, {"Your name": "Sam"})
        press(page, "Become the organiser")
        key = page.get_by_label("Your key").input_value()
        assert "signed in already" in page.request.post(link, form={"name": "Sam"}).text()
        follow(page, "Make a ladder")
        fill(page, {"Name": "Café Chess"})
        press(page, "Make the ladder")
        upload(page, "date,winner,loser\n03/04/2024,Ann,Ben\n05/04/2024,Ann,Cy\n")
        assert text(page, "h1") == "Which is right?"
        page.locator(".reading", has_text="2024-04-03").get_by_role("radio").check()
        press(page, "Preview")
        assert "2 new matches would be added" in text(page)
        press(page, "Import")
        follow(page, "See the leaderboard")
        assert page.url == f"{server.url}/ladders/cafe-chess"
        assert column(page, ".standings .name")[0] == ANN
        assert "5 Apr 2024" in text(page)
        assert server.client().post(link, data={"name": "Stranger"}).status_code == 410
        assert server.client(key).get("/api/v1/ladders/cafe-chess").json()["timezone"] == ZONE.key


def test_nobody_can_claim_a_database_that_has_an_admin_key(database):
    with Database(database) as opened:
        opened.create_ladder("club")
        first, second = first_run_secret(opened), first_run_secret(opened)
        secret, _ = Keys(opened).create("admin", "club")
        assert first_run_secret(opened) is None
        with pytest.raises(links.SpentLinkError):
            links.claim(opened, first, "Stranger")
        Keys(opened).revoke(secret)
        assert links.claim(opened, first_run_secret(opened), "Sam")[1].allows(None, "admin")
        with pytest.raises(links.SpentLinkError):
            links.claim(opened, second, "Stranger")


def test_a_row_that_was_typed_on_a_phone_is_offered_as_the_same_game(page, any_club):
    ann = any_club.client(ANN)
    ann.report(ANN, BEN)
    ann.report(ANN, CY, id="r2")
    today = datetime.now(ZONE).date()
    rows = f"date,white,black,result\n{today},{BEN},ann,0-1\n{today},{ANN},{CY},1-0\n{today},{CY},{BEN},1-0\n"
    any_club.open(page, "admin", "/import")
    upload(page, rows)
    press(page, "Preview")
    assert "1 new match would be added" in text(page)
    assert page.get_by_label("The same game: Ann beat Ben Okoro").is_checked()
    page.get_by_label("The same game: Ann beat Cy").uncheck()
    press(page, "Import")
    assert len(any_club.added()) == 4

    page.goto(f"{any_club.url}/import")
    upload(page, rows)
    press(page, "Preview")
    assert "0 new matches would be added, and 3 are there already" in text(page)


def test_a_game_typed_after_the_preview_is_offered_too(page, club):
    club.open(page, "admin", "/import")
    upload(page, f"date,winner,loser\n{datetime.now(ZONE).date()},{ANN},{BEN}\n")
    press(page, "Preview")
    club.client(ANN).report(ANN, BEN)
    press(page, "Import")
    assert "A game was typed in after your preview" in text(page)
    press(page, "Import")
    assert len(club.added()) == 1


def test_a_bad_row_is_named_and_can_be_skipped_from_the_page(page, club):
    rows = "".join(f"2024-06-{day},Ann,Cy,1-0\n" for day in range(13, 29))
    club.open(page, "admin", "/import")
    upload(page, f"date,white,black,result\n{rows}2024-06-29,Ann,Ann,1-0\n", "../my [club].csv")
    assert ".csv, line 18" in text(page, ".notice")
    assert not any(part in text(page) for part in ("--", "prowess-upload"))
    assert "without 1 bad row" in text(page, ".reading")
    press(page, "Preview")
    press(page, "Import")
    assert len(club.added()) == 16


def test_the_organiser_names_the_columns_where_the_reader_has_them_wrong(page, club):
    club.open(page, "admin", "/import")
    upload(page, "date,winner,loser\n2024-06-13,Ann,Cy\n")
    page.get_by_text("Read it another way").click()
    page.locator("[name=columns]").fill("winner = loser\nloser = winner")
    press(page, "Read again")
    assert "Cy beat Ann" in text(page, ".reading")
    press(page, "Preview")
    press(page, "Import")
    assert [(match.sides, match.ranks) for match in club.added()] == [([[CY], [ANN]], [1, 2])]


def test_a_list_of_ratings_is_loaded_as_starting_ratings(page, club):
    club.open(page, "admin", "/import")
    upload(page, "player,rating\nZoe,1900\nYan,1400\n")
    follow(page, "Load it as starting ratings")
    press(page, "Preview")
    press(page, "Confirm")
    assert club.ladder.player("Zoe").rating == 1900
    assert "Sam loaded starting ratings for 2 players." in text(page)
