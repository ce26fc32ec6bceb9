import re
import shutil
import subprocess
import sys
from itertools import pairwise

import pytest

import prowess
from prowess import Match
from prowess.model.errors import FileError
from prowess.systems import SYSTEMS
from prowess.web.pages import site, write_ladder_site, write_site
from tests.pages.club import column, follow, number, round_robin, walk_public_pages
from tests.support import ROOT, invented_matches, run


def duels(*pairs):
    return [Match(sides=pair, ranks=[1, 2]) for pair in pairs]


def publish(matches, folder, system="glicko2", **options):
    return write_site(prowess.replay(matches, system, **options), folder)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_links_hold(folder):
    pages = list(folder.rglob("*.html"))
    for page in pages:
        text = page.read_text("utf-8")
        assert not re.search(r"\b(nan|None)\b", text), page
        for link in set(re.findall(r'(?:href|src|action)="([^"#?]+)[?"]', text)):
            assert (page.parent / link).resolve().is_relative_to(folder), (page, link)
            assert (page.parent / link).is_file(), (page, link)
    assert pages


def test_a_replay_s_site_opens_from_disk(page, tmp_path):
    replay = prowess.replay(round_robin(), "glicko2")
    page.goto(write_site(replay, tmp_path, title="<i>Club</i>").as_uri())
    assert page.locator(".brand").inner_text() == "<i>Club</i>"
    assert page.locator(".standings abbr[title=Provisional]").count() == 8
    walk_public_pages(page, dict(replay.standings["player", "rating"].iter_rows()))


def test_a_ladder_s_site_has_seasons_and_nothing_for_admins(page, tmp_path):
    with prowess.Ladder.create(tmp_path / "club.db", "club", "glicko2") as ladder:
        ladder.record_many(round_robin())
        front = write_ladder_site(ladder, tmp_path / "site").as_uri()
        page.goto(front)
        walk_public_pages(page, {row.name: row.rating for row in ladder.standings().players})
        ladder.start_season("Spring", at="2024-03-01")
        ladder.ban("../x", reason="used an engine", all_matches=True)
        write_ladder_site(ladder, tmp_path / "site")
    page.goto(front)
    assert column(page, "[aria-label=Seasons] [aria-current]") == ["Spring"]
    follow(page, "Ann")
    assert "A player was banned" in page.locator("aside").inner_text()
    assert_links_hold(tmp_path / "site")
    assert not any(b"used an engine" in text or b"sign-in" in text for text in contents(tmp_path / "site").values())


def test_banned_and_erased_players_leave_the_site_and_any_abandoned_drafts(tmp_path):
    folder = tmp_path / "site"
    with prowess.Ladder.create(tmp_path / "club.db", "club") as ladder:
        ladder.record_many([Match(sides=["Ann", name], ranks=[2, 1], date="2024-01-01") for name in ("Cheat", "Gone")])
        write_ladder_site(ladder, folder)
        assert len([path for path in contents(folder) if re.search("cheat|gone", path)]) == 4
        shutil.copytree(folder, tmp_path / "copy")
        (tmp_path / "copy").rename(folder / ".prowess-killed")
        ladder.ban("Cheat", since="2024-02-01")
        ladder.erase("Gone")
        write_ladder_site(ladder, folder)
    assert not [path for path, text in contents(folder).items() if re.search("cheat|gone", path) or b"Gone" in text]
    assert_links_hold(folder)


def test_a_chart_reads_out_the_point_under_the_pointer(page, tmp_path):
    matches = [Match(sides=["Ann", "Ben"], ranks=[1, 2], date=f"2024-03-0{day}") for day in (1, 2, 3)]
    page.goto(publish(matches, tmp_path, "elo").as_uri())
    follow(page, "Ann")
    page.locator(".chart > svg").hover(position={"x": 5, "y": 50})
    assert page.locator(".chart text.mark").text_content() == "1516 · 1 Mar 2024"


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_system_and_shape_of_match_has_sound_pages(system, tmp_path):
    publish(invented_matches(60), tmp_path, prowess.system(system, min_duration=60))
    assert len(list(tmp_path.glob("match/*"))) == 60
    assert_links_hold(tmp_path)


def test_a_replay_and_a_ladder_tell_the_same_story(tmp_path):
    matches = list(invented_matches(60))
    publish(matches, tmp_path / "replay", "elo")
    with prowess.Ladder.create(tmp_path / "club.db", "Ratings", "elo") as ladder:
        ladder.record_many(matches)
        write_ladder_site(ladder, tmp_path / "ladder")
    pages = [page for kind in ("player", "match") for page in (tmp_path / "replay").glob(f"{kind}/*")]
    assert len(pages) == 12 + 60
    for page in pages:
        twin = tmp_path / "ladder" / page.relative_to(tmp_path / "replay")
        assert re.sub('href="[^"]*"', "", page.read_text()) == re.sub('href="[^"]*"', "", twin.read_text())


@pytest.mark.parametrize(("system", "start"), [("elo", 1500), ("weng-lin", 25)])
def test_every_change_of_a_long_history_adds_up(page, tmp_path, system, start):
    matches = [Match(sides=["Ann", "Ben"], ranks=[1 + (game % 3 == 0), 1.5]) for game in range(140)]
    page.goto(publish(matches, tmp_path, system).as_uri())
    follow(page, "Ann")
    assert page.locator(".chart .band").count() == (system != "elo")
    steps = []
    for older in (True, True, False):
        changes, ratings = (column(page, f".steps td:nth-child({n})") for n in (4, 5))
        steps += zip(map(number, changes), map(number, ratings), strict=True)
        if older:
            follow(page, "Older ›")
    assert len(steps) == 140
    for (change, after), (_, before) in pairwise([*steps, (0, start)]):
        assert before + change == pytest.approx(after)


def test_a_large_field_is_paged(page, tmp_path):
    names = [f"runner {number}" for number in range(230)]
    page.goto(publish([Match(sides=names, ranks=range(230))], tmp_path, "weng-lin").as_uri())
    follow(page, "Last")
    assert column(page, ".standings .name") == names[200:]
    follow(page, "runner 212")
    assert column(page, ".steps .badge") == ["213th"]
    follow(page, "Match 1")
    follow(page, "Next ›")
    assert column(page, "td.name") == names[100:200]


def test_a_place_in_the_thousands_leaves_room_for_the_name(page, tmp_path):
    page.goto(publish([Match(sides=[f"r{n}" for n in range(1002)], ranks=range(1002))], tmp_path, "weng-lin").as_uri())
    follow(page, "Last")
    follow(page, "r1001")
    profile = page.url
    follow(page, "Match 1")
    follow(page, "Last")
    for address in page.url, profile:
        page.goto(address)
        row = page.locator("tr", has_text="1,002nd")
        badge, name, rating = (row.locator(part).last.bounding_box() for part in (".badge", ".wide", ".n:not(.below)"))
        assert badge["x"] + badge["width"] < name["x"]
        assert badge["height"] < 30
        assert rating["y"] < name["y"] + name["height"]


def test_light_and_dark_and_the_keyboard(page, tmp_path):
    page.goto(publish(round_robin(), tmp_path).as_uri())
    shades = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        shades.append(int(page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0]))
    assert shades[0] > 200 > 50 > shades[1]
    for key in ("Tab", "Enter", "Tab", "Tab"):
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.locator("h1").inner_text() == "Ann"


def test_any_name_gets_a_file_of_its_own(tmp_path):
    names = ["ann", "Ann", "ann ", "é", "e\u0301", "李", "王", "CON", "nul", "index", ".", "/", "a\\b", "x" * 200]
    publish(duels(*pairwise(names)), tmp_path, exact_names=True)
    files = [path.name for path in tmp_path.glob("player/*")]
    assert len(files) == len(names)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9-]{11,60}\.html", name) for name in files)


def test_writing_again_updates_ours_and_keeps_theirs(tmp_path):
    folder = tmp_path / "site"
    publish(duels(["Ann", "Ben"], ["Ann", "Bne"]), folder)
    (ann,), (slip,) = folder.glob("player/ann-*"), folder.glob("player/bne-*")
    theirs = {"CNAME": b"club", "player/photo.jpg": b"\xff", "player/kept.html": slip.read_bytes()}
    for path, content in theirs.items():
        (folder / path).write_bytes(content)
    corrected = duels(["Ann", "Ben"], ["Ann", "Ben"], ["Cy", "Ann"])
    publish(corrected, folder)
    publish(corrected, tmp_path / "fresh")
    assert contents(folder) == contents(tmp_path / "fresh") | theirs
    assert ann.exists()
    assert not slip.exists()


@pytest.mark.parametrize("path", ["index.html", "assets/style.css", "player"])
def test_a_file_in_the_way_stops_it_with_nothing_changed(tmp_path, path):
    (tmp_path / path).parent.mkdir(exist_ok=True)
    (tmp_path / path).write_text("the club's own")
    with pytest.raises(FileError, match=re.escape(str(tmp_path))):
        publish(round_robin(), tmp_path)
    assert contents(tmp_path) == {path: b"the club's own"}


def test_past_the_limits_the_best_and_latest_have_pages(tmp_path, monkeypatch):
    monkeypatch.setitem(site.MOST_PAGES, "player", 1)
    monkeypatch.setitem(site.MOST_PAGES, "match", 2)
    publish(round_robin(), tmp_path)
    assert [path.name[:4] for path in tmp_path.glob("player/*")] == ["ann-"]
    assert sorted(path.name[:4] for path in tmp_path.glob("match/*")) == ["g-26", "g-27"]
    assert_links_hold(tmp_path)


def test_players_from_before_the_replay_have_pages(tmp_path):
    publish(duels(["ANN", "Cy"]), tmp_path, start=prowess.replay(duels(["Ann", "Ben"]), "glicko2"))
    assert sorted(path.name[:2] for path in tmp_path.glob("player/*")) == ["an", "be", "cy"]


def test_the_command_writes_a_site_without_loading_the_server(tmp_path):
    command = ["rate", ROOT / "examples/club.csv", "--site", tmp_path / "site", "--title", "Riverside"]
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "prowess", *command],
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    assert "jinja2" in imports
    assert not re.search("fastapi|starlette|sqlalchemy|numba", imports)
    assert "Riverside" in (tmp_path / "site/index.html").read_text("utf-8")
    (tmp_path / "file").touch()
    assert "cannot write the site" in run(*command[:3], tmp_path / "file", code=2).stderr
