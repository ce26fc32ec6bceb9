"""Members' links, undoing, disputes and confirmation."""

import re
import time

import pytest

from prowess.ladder import Database, Ladder
from prowess.ladder.club import links
from prowess.ladder.club.entries import Actor
from prowess.ladder.club.results import ClubResults
from prowess.ladder.club.rights import NotAllowedError
from prowess.ladder.club.sessions import find_session
from tests.club.clubs import ANN, BEN, CY, DEE, choose, duel, fill, press, text
from tests.pages.club import follow


def version_shown(client):
    return re.search('name="version" value="([^"]+)"', client.get("/waiting?id=r1").text)[1]


def later(club, seconds):
    """The same database, some time from now."""
    return Database(club.database.path, clock=lambda: time.time() + seconds)


def test_an_admin_hands_out_a_link_and_revokes_it(page, other_page, any_club):
    any_club.open(page, "admin", "/members")
    page.get_by_role("checkbox", name=ANN).check()
    fill(page, {"Others": "Zoe  Park"})
    press(page, "Make links")
    assert page.locator(".invitation svg").count() == 2
    other_page.goto(page.get_by_label("Link for Zoe Park").input_value())
    press(other_page, "Sign in")
    follow(other_page, "Enter a result")
    duel(other_page, "zoe park", CY)
    press(other_page, "Save result")
    assert any_club.added()[0].sides == [["Zoe Park"], [CY]]

    follow(page, "Done")
    assert "Ann Not signed in · link not used yet" in text(page)
    assert "Zoe Park Signed in on 1 device" in text(page)
    follow(page, "Revoke Zoe Park")
    press(page, "Revoke")
    assert other_page.goto(f"{any_club.url}/report").status == 401
    assert any_club.audit()[0] == "Sam revoked the link of Zoe Park."


def test_a_member_undoes_their_own_result(page, club):
    club.open(page, ANN, "/report")
    duel(page, ANN, BEN)
    press(page, "Save result")
    press(page, "Undo")
    assert club.added() == []
    assert "Undone" in text(page)


def test_reloading_the_page_of_links_does_not_end_them_unasked(club):
    admin = club.client("admin")
    link = re.search(r"/join/[\w-]+", admin.post("/members", player=ANN, others="Zoe").text)[0]
    (answer,) = set(re.findall(r'name="(answer-\w+)"', admin.post("/members", player=ANN, others="Zoe").text))
    for choice, status in [("keep", 200), ("renew", 410)]:
        admin.post("/members", player=ANN, others="Zoe", **{answer: choice})
        assert admin.http.get(link).status_code == status


def test_an_address_that_phones_cannot_reach_is_pointed_out_before_links_are_made(club):
    admin = club.client("admin")
    assert "--host 0.0.0.0" in club.server.log
    for page in ("/members", "/keys"):
        assert "--host 0.0.0.0" in admin.get(page).text
        assert "--host" not in admin.http.get(club.path + page, headers={"Referer": "https://club.example/"}).text


def test_undoing_ends_after_ten_minutes_and_once_the_organiser_has_acted(club):
    ann = club.client(ANN)
    ann.report(ANN, BEN)
    with later(club, 11 * 60) as database:
        results = ClubResults(database, database.ladder(club.name), Actor(ANN, ANN))
        with pytest.raises(NotAllowedError, match="10 minutes"):
            results.undo(results.get("r1"))
    assert ann.answer("undo").status_code == 303
    club.ladder.restore("r1", by="Sam")
    assert ann.answer("undo").status_code == 403
    assert len(club.added()) == 1


def test_links_and_sessions_expire(club):
    secret, session = club.members.invite([ANN])[0], club.client(BEN).http.cookies["prowess_session"]
    with later(club, 13 * 86_400) as database:
        assert links.look_at(database, secret).player == ANN
    with later(club, 15 * 86_400) as database:
        assert find_session(database, session).members == {club.name: BEN}
        with pytest.raises(links.SpentLinkError):
            links.use(database, secret, None)
    with later(club, 366 * 86_400) as database:
        assert find_session(database, session).members == {}


def test_a_dispute_comes_to_the_admin_and_a_correction_closes_it(page, other_page, any_club):
    any_club.client(ANN).report(ANN, BEN)
    any_club.open(other_page, BEN, "/match?id=r1")
    other_page.get_by_text("Dispute this result").click()
    other_page.get_by_label("What is wrong?").fill("<b>I won</b>")
    press(other_page, "Send to the organiser")
    assert "I won" not in any_club.client(CY).get("/match?id=r1").text + any_club.client().get("/match?id=r1").text

    any_club.open(page, "admin")
    follow(page, "1 result in dispute ›")
    assert "Ben Okoro disputes this" in text(page)
    assert "<b>I won</b>" in text(page)
    follow(page, "Amend")
    page.locator("[name=winner][value=second]").check()
    press(page, "Preview")
    press(page, "Confirm")
    page.goto(f"{any_club.url}/disputes")
    assert "Nothing is in dispute" in text(page)
    other_page.reload()
    assert "the organiser has decided" in text(other_page)


def test_an_admin_lets_a_result_stand(any_club):
    admin = any_club.client("admin")
    any_club.client(BEN).answer("dispute", "g0")
    assert "1 result in dispute" in admin.get().text
    admin.answer("let-stand", "g0")
    assert "in dispute" not in admin.get().text
    assert not any_club.ladder.match("g0").voided
    admin.answer("let-stand", "g0")
    told = "Sam dismissed the dispute of the match in which Ann beat Ben Okoro 3–1, on 1 Mar 2024."
    assert any_club.audit()[:-1] == [told]


def test_the_feed_and_an_erasure_leave_no_name_in_a_club_s_decisions(club, tmp_path):
    club.ladder.configure(confirm=True)
    ben, admin = club.client(BEN), club.client("admin")
    club.link("Zoe")
    ben.report(BEN, "Zoe", points0="2", points1="0")
    ben.answer("dispute", "g0")
    admin.answer("let-stand", "g0")
    admin.answer("discard")
    for member in (BEN, "Zoe", "nobody"):
        admin.post(f"/revoke-member?id={member}")
    newcomer, revoked, discarded = club.audit()[:3]
    assert (newcomer, revoked) == ("Sam revoked the link of a newcomer.", "Sam revoked the link of Ben Okoro.")
    assert discarded.startswith(
        "Sam discarded a result that waited for confirmation: Ben Okoro beat a newcomer 2–0, on"
    )

    feed = club.server.client().get(f"/api/v1{club.path}/changes").json()["changes"][-4:]
    assert [change["kind"] for change in feed] == ["let-stand", "discard", "revoke", "revoke"]
    assert not any(word in str(feed) for word in ("Ben", "g0", "Sam"))
    club.ladder.erase(BEN)
    club.ladder.export(tmp_path / "club.jsonl")
    assert not re.search("okoro|zoe", (tmp_path / "club.jsonl").read_text().lower())
    with Ladder.create(tmp_path / "copy.db", "copy") as copy:
        copy.import_matches(tmp_path / "club.jsonl")
        assert copy.audit() == club.ladder.audit()


def test_a_result_waits_until_the_opponent_confirms_it(page, any_club):
    any_club.ladder.configure(confirm=True)
    ann = any_club.client(ANN)
    assert [ann.report(ANN, BEN).status_code for _ in range(2)] == [303, 303]
    any_club.client("report").report(CY, DEE, id="by a key")
    assert [match.id for match in any_club.added()] == ["by a key"]
    any_club.open(page, BEN)
    follow(page, "1 result for you to confirm ›")
    assert "Ann beat Ben Okoro" in text(page)
    press(page, "Confirm")
    assert [match.id for match in any_club.added()] == ["r1", "by a key"]
    assert "Entered by Ann" in text(page)
    assert "Confirmed by Ben Okoro" in text(page)
    assert ann.answer("undo").status_code == 403


@pytest.mark.parametrize(("answer", "counted"), [("The same game", ["row"]), ("Another game", ["row", "r1"])])
def test_confirming_a_game_whose_row_was_imported_meanwhile_is_questioned(page, club, answer, counted):
    club.ladder.configure(confirm=True)
    club.client(ANN).report(ANN, BEN)
    club.import_today(ANN, BEN)
    club.open(page, BEN, "/mine")
    press(page, "Confirm")
    assert "Ann beat Ben Okoro 3–1" in text(page, ".question")
    choose(page, answer)
    press(page, "Continue")
    assert [match.id for match in club.added()] == counted
    assert "Waiting for confirmation" not in club.client(ANN).get("/mine").text
    assert club.audit()[0].startswith("Ben Okoro took a waiting result for the imported match") == (len(counted) == 1)


def test_only_an_opponent_confirms_and_only_what_they_saw(any_club):
    any_club.ladder.configure(confirm=True)
    ann, ben, cy, eve = map(any_club.client, (ANN, BEN, CY, "Eve"))
    ann.report([ANN, CY], [BEN, DEE], winner="second")
    seen = version_shown(ben)
    assert [client.answer("confirm", version=seen).status_code for client in (ann, cy, eve)] == [403] * 3
    assert eve.get("/waiting?id=r1").status_code == 404
    ann.answer("undo")
    ann.report([ANN, CY], [BEN, DEE], winner="first")
    assert ben.answer("confirm", version=seen).status_code == 409
    assert any_club.added() == []


@pytest.mark.parametrize(("decision", "counted"), [("confirm", 1), ("discard", 0)])
def test_the_admin_decides_on_a_disputed_waiting_result(any_club, decision, counted):
    any_club.ladder.configure(confirm=True)
    ben, dee, admin = map(any_club.client, (BEN, DEE, "admin"))
    any_club.client(ANN).report([ANN, CY], [BEN, DEE])
    version = version_shown(ben)
    ben.answer("dispute")
    assert dee.answer("confirm", version=version).status_code == 403
    assert admin.answer(decision, version=version).status_code == 303
    assert len(any_club.added()) == counted
    assert "Nothing is in dispute" in admin.get("/disputes").text


def test_a_member_follows_a_merge_and_its_undoing(club):
    eve = club.client("Eve")
    club.ladder.merge("Eve", DEE)
    assert eve.report(DEE, ANN).status_code == 303
    club.ladder.unmerge("Eve")
    assert eve.report(DEE, BEN, id="r2").status_code == 403
