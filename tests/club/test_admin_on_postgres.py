"""The long walks of test_admin.py again, on PostgreSQL. The pages are the same there, so these need no browser."""

import re
from datetime import datetime
from html import unescape

import pytest

from prowess import Match
from tests.club.clubs import ANN, CY, ZONE, Club
from tests.pages.club import number


@pytest.fixture
def club(on_postgres):
    return Club(*on_postgres)


@pytest.fixture
def correct(club):
    admin = club.client("admin")

    def preview_and_confirm(kind, id="", **fields):
        """Checks that the preview changes nothing, and that players then have the ratings it showed. Gives its text."""
        path, version = f"/correct?kind={kind}&id={id}", club.ladder.version
        assert admin.get(path).status_code == 200
        preview = admin.post(path, **fields)
        assert (preview.status_code, club.ladder.version) == (200, version)
        moves = re.findall(r'name"><bdi>(.*?)</bdi>.*strong">(.*)', preview.text)
        promised = {unescape(name): rating for name, rating in moves}
        assert bool(promised) != ("No rating would move" in preview.text)
        assert admin.post(path, confirmed="yes", **fields).status_code == 303
        for row in club.ladder.standings().players:
            assert number(promised.get(row.name, str(round(row.rating)))) == round(row.rating)
        return " ".join(re.sub("<[^>]+>", " ", preview.text).split())

    return preview_and_confirm


def parameters(club):
    """The fields for the rating system's parameters, as its form first shows them."""
    form = club.client("admin").get("/correct?kind=system").text
    return dict(re.findall(r'name="(set-\w+)"(?: value="|>.*?<option selected>)([^"<]*)', form))


def test_void_ban_and_their_undoing(club, correct):
    assert "ratings would move" in correct("void", "g1", reason="<b>secret</b>")
    assert club.ladder.match("g1").voided
    correct("restore", "g1")
    correct("ban", ANN)
    assert club.ladder.player(ANN).status == "banned"
    admin, member = club.client("admin"), club.client(CY)
    assert "secret" not in member.get("/match?id=g1").text + member.get("/player?id=Cy").text
    assert "player?id=Ann" in admin.get("/search?q=ann").text
    correct("unban", ANN)
    assert club.audit() == [
        "Sam lifted the ban on Ann.",
        "Sam banned Ann.",
        "Sam restored the match in which Ann beat Cy 3–1, on 2 Mar 2024.",
        "Sam voided the match in which Ann beat Cy 3–1, on 2 Mar 2024.",
        "Someone made the ladder, with the glicko2 rating system.",
    ]
    assert "&lt;b&gt;secret&lt;/b&gt;" in admin.get("/audit").text


def test_merge_unmerge_rename_and_suspend(club, correct):
    club.ladder.record(Match(sides=["Anne", CY], ranks=[2, 1]))
    assert "Anne (1 game) and Ann (5 games)" in correct("merge", "Anne", into=ANN)
    assert club.ladder.player(ANN).games == 6
    assert "Another player is called Cy" in club.client("admin").post("/correct?kind=rename&id=Ann", name=CY).text
    correct("rename", ANN, name="Ann Lind")
    assert club.audit()[:2] == ["Sam renamed Ann to Ann Lind.", "Sam merged Anne into Ann Lind."]
    correct("unmerge", "Anne")
    assert (club.ladder.player(ANN).games, club.ladder.player("Anne").name) == (5, "Anne")
    correct("suspend", "Anne", until="2999-01-01")
    assert club.ladder.player("Anne").suspended_until == datetime(2999, 1, 1, tzinfo=ZONE)
    correct("unsuspend", "Anne")
    assert club.ladder.player("Anne").suspended_until is None


def test_season_settings_system_and_tiers(club, correct):
    correct("season", name="Spring", start="2024-03-10", keep="50")
    assert club.ladder.seasons()[-1].start == datetime(2024, 3, 10, tzinfo=ZONE)

    assert "America/Los Angeles Europe/Warsaw" in correct("settings", timezone="Europe/Warsaw", confirm="on")
    info = club.ladder.info()
    assert (info.timezone, info.confirm, info.public) == ("Europe/Warsaw", True, False)

    correct("system", system="glicko2", **parameters(club) | {"set-tau": "0.3"})
    assert club.ladder.info().settings == info.settings | {"tau": 0.3}
    correct("system", system="elo", **parameters(club))
    assert club.ladder.system.name == "elo"

    tiers = {"tier0": "Bronze", "tier1": "Master", "from1": "2000", "tier2": "Legend", "from2": "2200"}
    told = correct("tiers", ranked="on", by="elo", placement_games="3", protection_games="5", **tiers)
    assert "Master from 2000, Legend from 2200" in told
    assert club.ladder.info().ranked["placement_games"] == 3
    assert not any(sign in sentence for sentence in club.audit() for sign in ("{", "[", "None", "→"))
