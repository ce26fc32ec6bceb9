"""The organiser's tasks, each with its preview, on both databases.

The first three run on SQLite, and have twins in test_admin_on_postgres.py.
"""

import io
import re
import zipfile
from datetime import datetime
from html import unescape

import pytest

from prowess import Ladder, Match
from prowess.ladder.club.uploads import keep_upload
from prowess.ladder.keys import Keys
from prowess.ladder.store.schema import TABLES
from tests.club.clubs import ANN, BEN, CY, DEE, EVE, ZONE, fill, press, text
from tests.pages.club import SCRIPT, column, follow, number


def manage(page, club, task):
    """Opens the page that the Manage menu offers under this name."""
    menu = page.request.get(f"{club.url}/manage").text()
    page.goto(club.server.url + unescape(re.search(f'<a href="([^"]+)">{task}<', menu)[1]))


def preview_and_confirm(page, club):
    """Checks that the preview changes nothing, and that players then have the ratings it showed. Gives its text."""
    version = club.ladder.version
    press(page, "Preview")
    shown = text(page)
    promised = dict(zip(column(page, "tbody .name"), column(page, "tbody .strong"), strict=True))
    assert club.ladder.version == version
    press(page, "Confirm")
    for row in club.ladder.standings().players:
        assert number(promised.get(row.name, str(round(row.rating)))) == round(row.rating)
    return shown


def test_void_ban_and_their_undoing(page, club):
    club.open(page, "admin", "/match?id=g1")
    follow(page, "Void")
    fill(page, {"Reason": "<b>secret</b>"})
    assert "ratings would move" in preview_and_confirm(page, club)
    assert club.ladder.match("g1").voided
    follow(page, "Restore")
    preview_and_confirm(page, club)
    follow(page, ANN)
    follow(page, "Ban")
    preview_and_confirm(page, club)
    assert club.ladder.player(ANN).status == "banned"
    assert "secret" not in club.client(CY).get("/match?id=g1").text + club.client(CY).get("/player?id=Cy").text
    page.goto(f"{club.url}/search?q=ann")
    follow(page, ANN)
    follow(page, "Unban")
    preview_and_confirm(page, club)
    manage(page, club, "Audit trail")
    assert column(page, ".audit p") == [
        "Sam lifted the ban on Ann.",
        "Sam banned Ann.",
        "Sam restored the match in which Ann beat Cy 3–1, on 2 Mar 2024.",
        "Sam voided the match in which Ann beat Cy 3–1, on 2 Mar 2024.",
        "Someone made the ladder, with the glicko2 rating system.",
    ]
    assert column(page, ".audit q") == ["<b>secret</b>"]


def test_merge_unmerge_rename_and_suspend(page, club):
    club.ladder.record(Match(sides=["Anne", CY], ranks=[2, 1]))
    club.sign_in(page, "admin")
    manage(page, club, "Merge")
    fill(page, {"The name that goes": "anne"})
    press(page, "Continue")
    fill(page, {"The name that stays": ANN})
    assert "Anne (1 game) and Ann (5 games)" in preview_and_confirm(page, club)
    assert club.ladder.player(ANN).games == 6
    follow(page, "Rename")
    fill(page, {"New name": CY})
    press(page, "Preview")
    assert "Another player is called Cy" in text(page)
    fill(page, {"New name": "Ann Lind"})
    preview_and_confirm(page, club)
    manage(page, club, "Audit trail")
    assert column(page, ".audit p")[:2] == ["Sam renamed Ann to Ann Lind.", "Sam merged Anne into Ann Lind."]
    follow(page, "Undo this merge")
    preview_and_confirm(page, club)
    assert (club.ladder.player(ANN).games, text(page, "h1")) == (5, "Anne")
    follow(page, "Suspend")
    fill(page, {"May play again on": "2999-01-01"})
    preview_and_confirm(page, club)
    assert club.ladder.player("Anne").suspended_until == datetime(2999, 1, 1, tzinfo=ZONE)
    follow(page, "End suspension")
    preview_and_confirm(page, club)
    assert club.ladder.player("Anne").suspended_until is None


def test_season_settings_system_and_tiers(page, club):
    club.sign_in(page, "admin")
    manage(page, club, "New season")
    fill(page, {"Name": "Spring", "First day": "2024-03-10"})
    preview_and_confirm(page, club)
    assert club.ladder.seasons()[-1].start == datetime(2024, 3, 10, tzinfo=ZONE)

    manage(page, club, "Settings")
    page.get_by_label("Time zone").select_option("Europe/Warsaw")
    page.get_by_label("An opponent must confirm").check()
    page.get_by_label("Anyone may look").uncheck()
    assert "America/Los Angeles Europe/Warsaw" in preview_and_confirm(page, club)
    info = club.ladder.info()
    assert (info.timezone, info.confirm, info.public) == ("Europe/Warsaw", True, False)

    manage(page, club, "Rating system")
    page.get_by_text("Parameters of").click()
    page.locator("[name=set-tau]").fill("0.3")
    preview_and_confirm(page, club)
    assert club.ladder.info().settings == info.settings | {"tau": 0.3}
    manage(page, club, "Rating system")
    page.locator("[name=system][value=elo]").check()
    preview_and_confirm(page, club)
    assert club.ladder.system.name == "elo"

    manage(page, club, "Tiers")
    page.get_by_label("Show tiers").check()
    fill(page, {"Tier 7": "Legend", "Start of tier 7": "2200", "Placement games": "3"})
    assert "Master from 2000, Legend from 2200" in preview_and_confirm(page, club)
    assert club.ladder.info().ranked["placement_games"] == 3
    assert not any(sign in text(page) for sign in ("{", "[", "None", "→"))


def test_an_erased_member_s_name_is_nowhere(page, any_club):
    ben, admin = any_club.client(BEN), any_club.client("admin")
    ben.report(BEN, ANN)
    any_club.client(ANN).answer("dispute", note="ben okoro never won")
    ben.answer("dispute", "g0")
    any_club.ladder.configure(confirm=True)
    ben.report(BEN, CY, id="r2")
    any_club.client(DEE).report(DEE, EVE, id="r3")
    any_club.link(BEN)
    any_club.key("report", f"{BEN}’s tablet")
    keep_upload(any_club.database, any_club.name, "club.csv", BEN.encode())
    any_club.open(page, "admin", f"/player?id={BEN}")
    follow(page, "Erase")
    preview_and_confirm(page, any_club)

    assert ben.get("/report").status_code == 401
    for table in (name for name in TABLES if name.startswith("club_")):
        assert (
            "okoro"
            not in str(any_club.database.query(f"SELECT * FROM {table} WHERE ladder = ?", any_club.name)).lower()
        )
    pages = ["/audit", "/disputes", "/members", "/match?id=r1", "/matches", "/report", "/keys"]
    assert [path for path in pages if "okoro" in admin.get(path).text.lower()] == []
    assert "Dee beat Eve" in admin.get("/disputes").text


def test_a_key_for_another_device_is_made_and_revoked(page, other_page, any_club):
    any_club.open(page, "admin", "/keys")
    fill(page, {r"Who is it for\?": SCRIPT})
    press(page, "Make a key")
    key = page.get_by_label("The key itself").input_value()
    other_page.goto(page.get_by_label("Link for").input_value())
    press(other_page, "Sign in")
    assert other_page.goto(f"{any_club.url}/report").status == 200
    assert Keys(any_club.database).find(key).scope == "report"
    follow(page, "Done")
    follow(page, f"Revoke {SCRIPT}")
    press(page, "Revoke")
    assert other_page.goto(f"{any_club.url}/report").status == 401
    assert page.get_by_role("link", name="Revoke").count() == 0


def test_flags_name_a_habitual_leaver(any_club):
    any_club.ladder.record_many(
        [Match(sides=[EVE, rival], ranks=[2, 1], leavers=[EVE]) for rival in [ANN, BEN, CY, DEE] * 5]
    )
    any_club.ladder.record_many([Match(sides=[ANN, rival], ranks=[1, 2]) for rival in [BEN, CY, DEE] * 20])
    assert "Eve</bdi></a> · Leaving games?" in any_club.client("admin").get("/flags").text


def test_the_downloads_open_whole(any_club, tmp_path):
    any_club.client(ANN).report(ANN, BEN)
    owner = any_club.client()
    owner.sign_in("/sign-in", key=Keys(any_club.database).create("admin")[0])
    (tmp_path / "copy.db").write_bytes(owner.post("/backup?kind=database").content)
    with Ladder.open(tmp_path / "copy.db", any_club.name) as copy:
        assert copy.matches().matches == any_club.ladder.matches().matches
    assert "index.html" in zipfile.ZipFile(io.BytesIO(owner.post("/backup?kind=site").content)).namelist()

    export = owner.post("/backup?kind=ladder").content
    owner.http.post(
        "/new", data={"token": owner.token, "name": f"{any_club.name} again", "system": "elo", "timezone": "UTC"}
    )
    owner.path += "-again"
    uploaded = owner.http.post(
        f"{owner.path}/upload", data={"token": owner.token}, files={"file": ("a.jsonl.gz", export)}
    )
    assert "restored whole" in owner.http.get(uploaded.headers["location"]).text
    restored = any_club.database.ladder(f"{any_club.name}-again")
    owner.post(uploaded.headers["location"].removeprefix(owner.path), layout="{}", confirmed="yes")
    assert restored.matches().matches == any_club.ladder.matches().matches


@pytest.mark.parametrize(
    ("task", "fields", "meanwhile"),
    [
        ("settings", {"timezone": "UTC", "public": "on"}, lambda ladder: ladder.configure(public=False)),
        ("season", {"name": "Spring", "keep": 50}, lambda ladder: ladder.start_season("Summer")),
        ("system", {"system": "elo"}, lambda ladder: ladder.switch("glicko")),
        ("void&id=g0", {}, lambda ladder: ladder.amend(Match(id="g0", sides=[ANN, BEN], points=[0, 1]))),
        ("rename&id=Ann", {"name": "Anna"}, lambda ladder: ladder.rename(ANN, "Annie")),
        ("erase&id=Ann", {}, lambda ladder: ladder.merge(ANN, BEN)),
        ("merge&id=Ann", {"into": "Cy"}, lambda ladder: ladder.merge(ANN, BEN)),
    ],
)
def test_an_old_preview_of_any_task_is_refused_after_another_admin_s_change(club, task, fields, meanwhile):
    admin, path = club.client("admin"), f"/correct?kind={task}"

    def hidden(page):
        return dict(re.findall(r'name="(version|set-\w+)"(?: value="|>.*?<option selected>)([^"<]*)', page.text))

    opened = hidden(admin.get(path))
    meanwhile(club.ladder)
    version = club.ladder.version
    refused = admin.post(path, confirmed="yes", **opened, **fields)
    assert (refused.status_code, club.ladder.version) == (409, version)
    assert admin.post(path, **hidden(refused), **fields).status_code == 200
