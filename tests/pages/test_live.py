import re
from types import SimpleNamespace

import pytest

from prowess import Match
from prowess.ladder import Database
from prowess.ladder.keys import Keys
from tests.pages.club import NAMES, column, follow, round_robin, walk_public_pages
from tests.support import invented_matches
from tests.web.servers import Server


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


def client(club, key=None):
    """An HTTP client signed in with the key, and its forms' token."""
    http = club.server.client()
    if key is None:
        return http, ""
    assert http.post("/sign-in", data={"key": key}).status_code == 303
    return http, re.search('name="token" value="([^"]+)"', http.get("/").text)[1]


def test_anyone_walks_a_public_ladder(page, club):
    page.goto(club.server.url)
    follow(page, club.ladder.name)
    walk_public_pages(page, {row.name: row.rating for row in club.ladder.standings().players})
    assert column(page, ".top nav a") == ["Leaderboard", "Matches", "Distribution"]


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


def test_one_evening_s_games_are_charted_by_number(club):
    for minute in range(3):
        club.ladder.record(Match(sides=["Eve", "Ann"], ranks=[1, 2], date=f"2024-06-01T19:0{minute}"))
    http, _ = client(club)
    by_number = '"x-label">Games<'
    assert by_number in http.get(f"{club.path}/player?id=Eve").text
    assert by_number not in http.get(f"{club.path}/player?id=..").text
