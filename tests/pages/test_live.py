import re
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from prowess import Match
from prowess.ladder import Database
from prowess.ladder.keys import Keys
from tests.pages.club import LI, NAMES, PATH, SCRIPT, column, follow, number, round_robin, walk_public_pages
from tests.support import invented_matches
from tests.web.servers import Server

READING = ["", "/search?q=a", "/player?id=Ann", "/history?id=Ann", "/match?id=../g/0", "/matches"]
READING += ["/versus?first=Ann&second=..", "/distribution?id=Ann"]
FORMS = {"/balance": "read", "/report": "report", "/audit": "admin", "/correct?kind=ban&id=Ann": "admin"}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "pages.db"
    with Database(path) as database, Server(path) as server:
        yield database, server


@pytest.fixture
def club(service):
    """A public ladder of its own for each test, with a key of each scope."""
    database, server = service
    name = f"club{len(database.ladders())}"
    ladder = database.create_ladder(name, "glicko2", public=True)
    ladder.record_many(round_robin())
    keys = {scope: Keys(database).create(scope, name)[0] for scope in ("read", "report", "admin")}
    path = f"/ladders/{name}"
    return SimpleNamespace(ladder=ladder, keys=keys, server=server, database=database, path=path, url=server.url + path)


def sign_in(page, club, scope):
    page.goto(club.url)
    follow(page, "Sign in")
    page.get_by_label("Key").fill(club.keys[scope])
    follow(page, "Sign in", "button")
    assert page.url == club.url


def client(club, key=None):
    """An HTTP client signed in with the key, and its forms' token."""
    http = club.server.client()
    if key is None:
        return http, ""
    assert http.post("/sign-in", data={"key": key}).status_code == 303
    return http, re.search('name="token" value="([^"]+)"', http.get("/").text)[1]


def result(token, **fields):
    return {"token": token, "id": "form", "side0": "Ann", "side1": LI, "winner": "second"} | fields


def test_anyone_walks_a_public_ladder(page, club):
    page.goto(club.server.url)
    follow(page, club.ladder.name)
    walk_public_pages(page, {row.name: row.rating for row in club.ladder.standings().players})
    assert column(page, ".top nav a") == ["Leaderboard", "Matches", "Distribution"]


def test_a_result_takes_four_taps_and_a_double_tap_counts_once(page, club):
    sign_in(page, club, "report")
    follow(page, "Enter result")
    page.get_by_role("button", name=SCRIPT).click()
    page.get_by_role("button", name=LI).click()
    page.get_by_role("radio", name=LI).check()
    # The first tap, whose answer the phone never shows.
    fields = page.evaluate("new URLSearchParams(new FormData(document.querySelector('.result'))).toString()")
    first = page.request.post(page.url, data=fields, headers={"Content-Type": "application/x-www-form-urlencoded"})
    assert "Saved." in first.text()
    follow(page, "Save result", "button")
    expect(page.get_by_role("status")).to_contain_text("it counts once")
    assert column(page, "h1 > *") == [SCRIPT, "0 – 1", LI]
    assert club.ladder.info().matches == 29


def test_an_unknown_name_needs_a_second_look(page, club):
    sign_in(page, club, "report")
    follow(page, "Enter result")
    page.get_by_role("combobox", name="Player 1").fill("Anne")
    page.get_by_role("combobox", name="Player 2").fill(PATH)
    page.get_by_label("Points of player 1").fill("11")
    page.get_by_label("Points of player 2").fill("7")
    follow(page, "Save result", "button")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean Ann?")
    assert club.ladder.info().matches == 28
    page.get_by_label("Add Anne as a new player").check()
    follow(page, "Save result", "button")
    assert column(page, "h1 > *") == ["Anne", "11 – 7", PATH]
    assert club.ladder.player("anne").wins == 1


def test_a_free_for_all_with_a_tie_a_guest_and_a_display_name(page, club):
    club.ladder.rename("..", "Dot")
    sign_in(page, club, "report")
    follow(page, "Enter result")
    follow(page, "Free-for-all")
    for seat, (name, place) in enumerate([(LI, "1"), ("dot", "2"), ("Ann", "2"), ("Visitor", "3")], 1):
        page.get_by_role("combobox", name=f"Player {seat}").fill(name)
        page.get_by_label(f"Place of player {seat}").fill(place)
    page.get_by_text("Date, context").click()
    page.get_by_label("Guests").fill("visitor")
    follow(page, "Save result", "button")
    assert column(page, "td .badge") == ["1st", "2nd", "2nd", "4th"]
    (match,) = club.ladder.matches(1).matches
    assert (match.sides, match.guests) == ([[LI], [".."], ["Ann"], ["Visitor"]], ["Visitor"])


def test_a_free_for_all_is_tapped_in_finishing_order_and_offers_no_banned_player(page, club):
    club.ladder.ban(SCRIPT, since="2024-06-01")
    sign_in(page, club, "report")
    follow(page, "Enter result")
    follow(page, "Free-for-all")
    assert set(column(page, "button.chip")) == set(NAMES) - {SCRIPT}
    for name in (LI, "Ann", PATH):
        page.get_by_role("button", name=name, exact=True).click()
    page.get_by_label("They finished in this order").check()
    follow(page, "Save result", "button")
    (match,) = club.ladder.matches(1).matches
    assert (match.sides, match.ranks) == ([[LI], ["Ann"], [PATH]], [1, 2, 3])


def test_the_audit_page_says_what_changed(page, club):
    club.ladder.rename("Ann", SCRIPT)
    club.ladder.switch(tau=0.3)
    club.ladder.amend(Match(id="../g/0", sides=["Ann", SCRIPT], points=[4, 1]))
    sign_in(page, club, "admin")
    follow(page, "Audit")
    told = page.locator("table").inner_text()
    for change in (f"name: {SCRIPT}", " → 0.3", "points: [3.0, 1.0] → [4.0, 1.0]", "system: glicko2"):
        assert change in told


def test_fair_teams_keep_parties_and_lead_to_the_result_form(page, club):
    sign_in(page, club, "report")
    follow(page, "Balance teams")
    for name in NAMES[:4]:
        page.get_by_role("checkbox", name=name).check()
    follow(page, "Make teams", "button")
    assert column(page, ".team bdi") in ([SCRIPT, PATH, "Ann", LI], [PATH, SCRIPT, "Ann", LI])
    page.get_by_text("Keep players together").click()
    for name in ("Ann", SCRIPT):
        page.get_by_role("combobox", name=name).select_option("A")
    follow(page, "Make teams", "button")
    follow(page, "Enter their result")
    page.get_by_role("radio", name="Draw").check()
    follow(page, "Save result", "button")
    (match,) = club.ladder.matches(1).matches
    assert {frozenset(side) for side in match.sides} == {frozenset(NAMES[:2]), frozenset(NAMES[2:4])}
    assert match.ranks[0] == match.ranks[1]


def preview_and_confirm(page, ladder):
    """Checks that the preview changes nothing, and that Ann then has the rating that it showed."""
    version = ladder.version
    page.get_by_label("Reason").fill("<b>secret</b>")
    follow(page, "Preview", "button")
    promised = number(page.locator("tr", has=page.get_by_text("Ann", exact=True)).locator(".strong").inner_text())
    assert ladder.version == version
    follow(page, "Confirm", "button")
    assert round(ladder.player("Ann").rating) == promised
    assert ladder.audit(1)[0].reason == "<b>secret</b>"


def test_an_admin_voids_restores_and_amends(page, club):
    sign_in(page, club, "admin")
    page.goto(f"{club.url}/match?id=../g/2")
    follow(page, "Void")
    preview_and_confirm(page, club.ladder)
    expect(page.get_by_text("This match was voided")).to_be_visible()
    follow(page, "Restore")
    preview_and_confirm(page, club.ladder)
    follow(page, "Amend")
    page.get_by_role("radio", name=LI).check()
    page.get_by_label("Points of player 2").fill("5")
    preview_and_confirm(page, club.ladder)
    assert column(page, "h1 > *") == ["Ann", "3 – 5", LI]
    assert club.ladder.match("../g/2").date == round_robin()[2].date
    follow(page, "Audit")
    assert column(page, ".badge")[:3] == ["Amend", "Restore", "Void"]


def test_a_ban_shows_as_a_refund_but_its_reason_stays_secret(page, club):
    sign_in(page, club, "admin")
    follow(page, SCRIPT)
    follow(page, "Ban")
    preview_and_confirm(page, club.ladder)
    expect(page.get_by_role("link", name="Unban")).to_be_visible()
    follow(page, "Sign out", "button")
    page.goto(club.url)
    assert SCRIPT not in column(page, ".standings .name")
    follow(page, LI)
    refund = page.locator("tr", has_text="A player was banned")
    assert refund.locator("small").inner_text().endswith(f"→ {club.ladder.player(LI).rating:.0f}")
    http, _ = client(club, club.keys["report"])
    assert not any("secret" in http.get(club.path + path).text for path in [*READING, f"/player?id={SCRIPT}"])


def test_amending_with_no_edit_keeps_every_detail(page, club):
    match = Match(
        id="full", sides=[["Ann", PATH], [LI], ["Gus", ".."]], ranks=[2, 1, 2], points=[0.1, 1e9, 0.1],
        leavers=[PATH], guests=["Gus"], context="clay", home=True, duration=61.5,
    )  # fmt: skip
    club.ladder.record(match)
    stored = club.ladder.match("full")
    sign_in(page, club, "admin")
    page.goto(f"{club.url}/correct?kind=amend&id=full")
    follow(page, "Preview", "button")
    assert column(page, ".results + .results b") == ["2nd · 0.1", "1st · 1000000000", "2nd · 0.1"]
    follow(page, "Confirm", "button")
    assert club.ladder.match("full") == stored


def test_seasons_and_pages_of_the_leaderboard(page, club):
    runners = [f"runner {number}" for number in range(120)]
    club.ladder.start_season("Spring", at="2024-03-01")
    club.ladder.record(Match(sides=runners, ranks=range(120), date="2024-03-02"))
    page.goto(club.url)
    shown = column(page, ".standings .name")
    follow(page, "Next ›")
    assert shown + column(page, ".standings .name") == [row.name for row in club.ladder.standings(None).players]
    follow(page, club.ladder.seasons()[0].name)
    assert sorted(column(page, ".standings .name")) == sorted(NAMES)


def test_every_link_of_a_varied_ladder_leads_to_a_page(club):
    ladder = club.database.create_ladder("varied", "portal", public=True)
    http, _ = client(club, Keys(club.database).create("admin", "varied")[0])
    assert "No results yet" in http.get("/ladders/varied").text
    ladder.record_many(list(invented_matches(12, players=8)))
    ladder.record_many([Match(id="slip", sides=["p1", "typo"], ranks=[1, 2]), Match(sides=["p2", "new"], ranks=[1, 2])])
    ladder.void("slip")
    ladder.ban("p2")
    ladder.merge("new", "p3")
    ladder.erase("p4")
    ladder.start_season()
    waiting, seen = ["/ladders/varied"], set()
    while waiting:
        response = http.get(link := waiting.pop())
        assert response.status_code == 200, link
        assert not re.search(r"\b(nan|None)\b", response.text), link
        links = {link.replace("&amp;", "&") for link in re.findall('href="(/ladders/varied[^"]*)"', response.text)}
        waiting += [link for link in links - seen if "size=1" not in link]
        seen |= links
    assert len(seen) > 50


def test_a_private_ladder_looks_like_one_that_is_not_there(club):
    club.ladder.configure(public=False)
    club.database.create_ladder("other")
    for key in (None, Keys(club.database).create("admin", "other")[0]):
        http, token = client(club, key)
        assert f'"{club.path}"' not in http.get("/").text
        requests = [("GET", path) for path in [*READING, *FORMS, "?page=x"]]
        for method, path in [*requests, ("POST", "/report"), ("POST", "/correct?kind=ban&id=Ann")]:
            real, absent = (
                http.request(method, at + path, data={"token": token}) for at in (club.path, "/ladders/nil")
            )
            assert real.status_code == absent.status_code >= 401
            assert real.text == absent.text.replace("nil", club.ladder.name)
    http, _ = client(club, club.keys["read"])
    assert all(http.get(club.path + path).status_code == 200 for path in READING)


def test_each_form_needs_its_scope(club):
    scopes = [None, "read", "report", "admin"]
    for level, scope in enumerate(scopes):
        http, token = client(club, club.keys.get(scope))
        refused = 403 if scope else 401
        for path, needed in FORMS.items():
            assert http.get(club.path + path).status_code == (200 if level >= scopes.index(needed) else refused)
        assert http.post(f"{club.path}/report", data=result(token)).status_code == (303 if level > 1 else refused)
        ban = http.post(f"{club.path}/correct?kind=ban&id=Ann", data={"token": token, "confirm": "yes"})
        assert ban.status_code == (303 if level > 2 else refused)
        assert (club.ladder.player("Ann").status == "banned") == (level > 2)


def test_forms_from_other_sites_are_refused(club):
    http, token = client(club, club.keys["admin"])
    _, another_s = client(club, club.keys["report"])
    version = club.ladder.version
    for path in ("/sign-out", f"{club.path}/report", f"{club.path}/correct?kind=ban&id=Ann"):
        for wrong in ("", "é", another_s):
            assert http.post(path, data=result(wrong, confirm="yes")).status_code == 403
    for headers in ({"Origin": "https://example.org"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert http.post(f"{club.path}/report", data=result(token), headers=headers).status_code == 403
        assert http.post("/sign-in", data={"key": club.keys["read"]}, headers=headers).status_code == 403
    assert club.ladder.version == version
    assert http.post(f"{club.path}/report", data=result(token), headers={"Origin": club.server.url}).status_code == 303


def test_signing_in_is_safe_and_ends_with_the_key(club):
    http, key = club.server.client(), club.keys["report"]
    assert http.post("/sign-in", data={"key": "wrong"}).status_code == 403
    for onward in ("//example.org", "/\\example.org", "/\t/example.org", "https://example.org"):
        response = http.post("/sign-in", data={"key": key, "next": onward})
        assert response.headers["location"] == "/"
    assert {"HttpOnly", "SameSite=lax"} <= set(response.headers["set-cookie"].split("; "))
    form = http.get(f"{club.path}/report")
    assert key not in form.text
    assert form.headers["cache-control"] == "no-store"
    assert "default-src 'none'" in form.headers["content-security-policy"]
    assert "unsafe" not in form.headers["content-security-policy"]
    assert http.post(f"/api/v1{club.path}/matches", json={"sides": [["a"], ["b"]], "ranks": [1, 2]}).status_code == 401
    Keys(club.database).revoke(key)
    assert http.get(f"{club.path}/report").status_code == 401
    assert http.get(club.path).status_code == 200


def test_a_used_form_with_another_result_loses_nothing(club):
    http, token = client(club, club.keys["report"])
    http.post(f"{club.path}/report", data=result(token))
    again = http.post(f"{club.path}/report", data=result(token, winner="first"))
    assert again.status_code == 409
    fresh = re.search('name="id" value="([^"]+)"', again.text)[1]
    assert http.post(f"{club.path}/report", data=result(token, winner="first", id=fresh)).status_code == 303
    assert club.ladder.info().matches == 30


def test_bad_input_gets_a_page_that_says_why(club):
    http, token = client(club, club.keys["admin"])
    for fields, reason in [
        ({"winner": ""}, "Say who won"),
        ({"side1": "ANN"}, "listed twice"),
        ({"side1": " "}, "at least two sides"),
        ({"points0": "3"}, "every side"),
        ({"points0": "3", "points1": "1"}, "points say otherwise"),
        ({"points0": "nan", "points1": "1"}, "must be a number"),
        ({"date": "2999-01-01"}, "future"),
        ({"sides": "1e9"}, "from 2 to 100"),
        ({"id": ""}, "match id"),
    ]:
        response = http.post(f"{club.path}/report", data=result(token, **fields))
        assert (response.status_code, reason in response.text) == (422, True), fields
    assert club.ladder.info().matches == 28
    odd = ["", "\0", "9" * 30, "-1", "x" * 300]
    queries = [
        "?page=",
        "?season=",
        "/player?id=",
        "/history?id=Ann&before=",
        "/matches?before=",
        "/search?q=",
    ]
    queries += [
        "/match?id=",
        "/match?id=../g/0&page=",
        "/audit?before=",
        "/balance?teams=2&player=Ann&player=",
    ]
    queries += ["/report?size=", "/versus?first=Ann&second=", "/correct?kind=void&id="]
    for path in [query + quote(value) for query in queries for value in odd]:
        response = http.get(club.path + path, follow_redirects=True)
        assert response.status_code in (200, 404, 422), path
        assert response.headers["content-type"].startswith("text/html")


@pytest.mark.parametrize("hours_ahead", [1, 14])
def test_a_result_dated_today_follows_the_day_s_earlier_games_in_any_time_zone(club, hours_ahead):
    http, token = client(club, club.keys["report"])
    http.post(f"{club.path}/report", data=result(token, id="earlier"))
    today = (datetime.now(UTC) + timedelta(hours=hours_ahead)).date()
    assert http.post(f"{club.path}/report", data=result(token, id="later", date=str(today))).status_code == 303
    assert [match.id for match in club.ladder.matches(2).matches] == ["later", "earlier"]


def test_one_evening_s_games_are_charted_by_number(club):
    for minute in range(3):
        club.ladder.record(Match(sides=["Eve", "Ann"], ranks=[1, 2], date=f"2024-06-01T19:0{minute}"))
    http, _ = client(club)
    by_number = '"x-label">Games<'
    assert by_number in http.get(f"{club.path}/player?id=Eve").text
    assert by_number not in http.get(f"{club.path}/player?id=..").text
