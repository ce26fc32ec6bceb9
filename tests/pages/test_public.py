"""What a visitor with a phone sees, on the live pages and on a written site alike."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import pairwise, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

import prowess
from prowess import Match
from prowess.ladder import Database
from prowess.ladder.keys import Keys
from prowess.web.pages import site, site_scripts, write_ladder_site, write_site
from prowess.web.pages.words import percents
from tests.pages.club import column, follow
from tests.support import NEW_YEAR, invented_matches
from tests.web.servers import Server


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    path = tmp_path_factory.mktemp("public") / "public.db"
    with Database(path) as database, Server(path) as server:
        yield database, server


@pytest.fixture
def create(service):
    """Makes a public ladder of the given matches."""
    database, _ = service

    def create(matches, system="elo", **options):
        ladder = database.create_ladder(f"club{len(database.ladders())}", system, public=True, **options)
        ladder.record_many(matches)
        return ladder

    return create


@pytest.fixture(params=["live", "written"])
def visit(request, service, page, tmp_path):
    """Opens a ladder's front page."""

    def visit(ladder):
        live = f"{service[1].url}/ladders/{ladder.name}"
        page.goto(live if request.param == "live" else write_ladder_site(ladder, tmp_path).as_uri())

    return visit


def game(*sides, day=0, **facts):
    result = {} if "points" in facts else {"ranks": range(len(sides))}
    return Match(sides=sides, **{"date": NEW_YEAR + timedelta(days=day)} | result | facts)


def send(page, label, text):
    box = page.get_by_label(label)
    box.fill(text)
    with page.expect_navigation():
        box.press("Enter")


def found(page, text):
    send(page, "Find a player", text)
    return column(page, "#found .name")


def test_search_finds_a_name_however_it_is_typed(page, create, visit):
    names = ["Chloé", "Łącka", "O'Neil", "lewis-hamilton", "Groß", "ΟΔΥΣΣΕΑΣ", ".."]
    visit(create([game(*names)]))
    typed = ["Chloe", "Lacka", "O’Neil", "Lewis Hamilton", "GROSS", "οδυσσεας", ".."]
    assert [found(page, text) for text in typed] == [[name] for name in names]
    assert found(page, "Zed") == []
    expect(page.get_by_text("Nobody has a name like that")).to_be_visible()


def test_search_says_when_it_cuts_its_list_and_keeps_the_exact_name(page, create, visit):
    visit(create([game(*(f"Li {number}" for number in range(55)), "Li")], "weng-lin"))
    listed = found(page, "li")
    assert (len(listed), listed[0]) == (50, "Li")
    expect(page.get_by_text("Only the first 50 are shown")).to_be_visible()
    assert len(found(page, "li 5")) == 10
    expect(page.get_by_text("Only the first 50 are shown")).to_be_hidden()


def test_only_an_admin_finds_a_banned_player(page, create, service):
    database, server = service
    ladder = create([game("Cheat", "Chloe"), game("Chloe", "Ann")])
    ladder.ban("Cheat")
    page.goto(f"{server.url}/ladders/{ladder.name}")
    assert found(page, "ch") == ["Chloe"]
    follow(page, "Sign in")
    send(page, "Key", Keys(database).create("admin", ladder.name)[0])
    assert column(page, "#found .name") == ["Chloe", "Cheat Banned"]


def test_comparing_with_part_of_a_name_keeps_the_first_player(page, create, visit):
    visit(create([game("Ann", "Ben Okoro"), game("Ben Adler", "Ann"), game("Cy", "Dee")]))
    follow(page, "Ann")
    send(page, "Another player", "ben")
    expect(page.locator("h1")).to_have_text("Compare Ann with")
    assert found(page, "ben o") == ["Ben Okoro"]
    follow(page, "Ben Okoro")
    expect(page.locator("h1 a, h1 b")).to_have_text(["Ann", "1 – 0", "Ben Okoro"])
    send(page, "Another player", "de")
    expect(page.locator("h1 a, h1 b")).to_have_text(["Ann", "0 – 0", "Dee"])
    expect(page.get_by_text("They have never met")).to_be_visible()


def test_a_past_season_is_searched_as_it_ended_and_a_new_one_has_no_trend_yet(page, create, visit):
    ladder = create([game("Ann", "Ben"), game("Cy", "Dee"), game("Ann", "Cy", day=1)])
    ladder.start_season("Spring", at="2024-02-01")
    ladder.record_many([game("Ben", "Ann", day=40 + day) for day in range(4)])
    visit(ladder)
    trends = dict(zip(column(page, ".standings .name"), column(page, ".standings td.trend"), strict=True))
    assert (trends["Cy"], trends["Dee"], trends["Ben"][0], trends["Ann"][0]) == ("–", "–", "+", "−")
    follow(page, "Season 1")
    assert found(page, "ann") == ["Ann"]
    assert column(page, "#found .n") == ["1", "1532?"]
    assert found(page, "an") == ["Ann"]
    assert column(page, "#found .rank") == ["1"]


def test_a_club_that_held_one_race_keeps_its_draws_and_losses(page, create, visit):
    duels = [game("Ann", "Ben"), game("Ben", "Ann"), game("Ann", "Dee", ranks=[1, 1]), game("Ben", "Dee")]
    visit(create([*duels, game("Cy", "Ann", "Ben", day=1)]))
    records = dict(zip(column(page, ".standings bdi"), column(page, ".standings .tally"), strict=True))
    assert records == {"Ann": "1 / 1 / 2", "Ben": "2 / 0 / 2", "Cy": "1 / 0 / 0", "Dee": "0 / 1 / 1"}
    for player, shown in {"Ann": ["1 / 1 / 1", "0 won"], "Cy": ["1 won"], "Dee": ["0 / 1 / 1"]}.items():
        follow(page, player)
        assert column(page, ".figures .tally") == shown
        page.go_back()


def test_races_have_names_and_a_podium_is_no_loss(page, create, visit):
    field = ["Max", "Lewis", "Ann", "Ben", "Cy"]
    visit(create([game(*field, id="Monaco 2024"), game(*field[:2], "Ben", "Cy", "Ann", day=7, context="Spa")]))
    assert column(page, ".standings .tally") == ["2 won"] + ["0 won"] * 4
    follow(page, "Lewis")
    assert column(page, ".figures .tally") == ["0 won"]
    assert column(page, ".steps small") == ["8 Jan 2024 · Spa", "1 Jan 2024 · Monaco 2024"]
    for date, name in [("8 Jan 2024", "Spa"), ("1 Jan 2024", "Monaco 2024")]:
        follow(page, date)
        assert column(page, "h1") == [name]
        follow(page, "Ann")
    send(page, "Another player", "Ben")
    expect(page.locator(".meetings .badge")).to_have_text(["behind", "ahead"])
    assert column(page, ".meetings .strong") == ["5th – 3rd", "3rd – 4th"]
    assert "Max" not in page.locator("main").inner_text()


def test_a_phone_shows_the_win_chance_the_points_and_the_rating_before(page, create, visit):
    visit(create([game("Ann", "Ben", "Cy", points=[25, 18, 15]), game("Dee", "Eve", day=1)], prowess.Elo(draw_rate=0)))
    front = page.url
    follow(page, "1 Jan 2024")
    for text in ("25", "18", "1500"):
        expect(page.locator("td").get_by_text(text, exact=True).first).to_be_in_viewport(ratio=1)
    page.goto(front)
    follow(page, "Dee")
    page.locator(".steps").scroll_into_view_if_needed()
    expect(page.locator(".steps").get_by_text("50%")).to_be_in_viewport(ratio=1)


def test_dates_are_in_the_ladder_s_time_zone(page, create, visit):
    evenings = [game("Ann", "Ben", date=f"2024-03-0{day}T19:30-08:00") for day in (1, 2)]
    visit(create(evenings, timezone="America/Los_Angeles"))
    assert column(page, ".when") == ["2 Mar 2024", "1 Mar 2024"]
    follow(page, "Ann")
    assert "3 Mar" not in page.content()
    assert "Last played 2 Mar 2024" in page.locator("header p").inner_text()
    assert page.locator(".chart text.x").all_text_contents() == ["20:00", "2 Mar", "04:00", "08:00", "12:00", "16:00"]
    follow(page, "1 Mar 2024")
    assert "1 Mar 2024, 19:30" in page.locator("main").inner_text()


def test_dates_from_before_a_ladder_had_a_time_zone_stay_on_their_day(page, create, visit):
    ladder = create([])
    ladder.import_matches([game("Ann", "Ben", date="2024-03-01")])
    ladder.configure(timezone="America/New_York")
    ladder.record(game("Ann", "Ben", date="2024-03-05T19:00-05:00"))
    visit(ladder)
    assert column(page, ".when") == ["5 Mar 2024", "1 Mar 2024"]


def test_a_match_shows_who_entered_it_and_all_that_was_reported(page, create, visit):
    ladder = create([])
    details = {"weight": 2, "played": {"Ann": 0.4}, "parties": [["Ann", "Cy"]], "stats": {"Ben": {"<i>kills": 12}}}
    ladder.record(game(["Ann", "Cy"], ["Ben", "Dee"], **details), by="Cy")
    visit(ladder)
    follow(page, "1 Jan 2024")
    assert re.search(r"weight 2\s.*Entered by Cy", page.locator("main").inner_text())
    assert column(page, ".seats small") == ["played 40% · queued with Cy", "queued with Ann", "<i>kills 12", ""]


def test_only_an_admin_learns_which_key_entered_a_match(service, create, tmp_path):
    (database, server), ladder = service, create([])

    def ask(method, path, secret=None, **content):
        with server.client(secret, "") as client:
            return client.request(method, path, **content).raise_for_status().text

    secret, key = Keys(database).create("report", ladder.name, "back office")
    admin, _ = Keys(database).create("admin", ladder.name)
    api = f"/api/v1/ladders/{ladder.name}"
    report = {"id": "m1", "sides": [["Ann"], ["Ben"]], "ranks": [1, 2]}
    public = [ask("POST", f"{api}/matches", secret, json=report)]
    ladder.record(game("Ann", "Ben", id="m2", date=None), by="Ben")
    ladder.rename("Ben", "Ben Okoro")
    for path in ("matches", "matches/m1", "players/Ann/history", "head-to-head?first=Ann&second=Ben", "changes"):
        public.append(ask("GET", f"{api}/{path}"))
        assert ('"entered_by":"Ben Okoro"' in public[-1]) == (path != "matches/m1")
        assert key.signature in ask("GET", f"{api}/{path}", admin)
    public.append(ask("GET", f"/ladders/{ladder.name}/match?id=m1"))
    public += [file.read_text() for file in write_ladder_site(ladder, tmp_path).parent.rglob("*.*")]
    assert sum("Only organisers see who entered it" in text for text in public) == 2
    assert not [text for text in public if key.id in text or key.label in text]


def test_players_pages_that_are_read_together_keep_each_visitor_s_rights(service, create):
    (database, server), ladder = service, create([game("Ann", "Ben")])
    ladder.configure(public=False)
    secret, _ = Keys(database).create("admin", ladder.name)
    with server.client() as stranger, server.client() as admin, ThreadPoolExecutor(12) as threads:
        admin.post("/sign-in", data={"key": secret})
        asked = list(product([stranger, admin], ["Ann", "Ben", "Nobody"])) * 6
        answers = threads.map(lambda each: each[0].get(f"/ladders/{ladder.name}/player?id={each[1]}"), asked)
        for (client, name), answer in zip(asked, answers, strict=True):
            shown = client is admin and name != "Nobody"
            assert (answer.status_code, f"<h1><bdi>{name}" in answer.text) == (200 if shown else 404, shown)


def test_badges_show_each_player_s_tier(page, create, visit):
    policy = {"tiers": ["Wood", "<b>Gold"], "by": "rating", "boundaries": [1500], "placement_games": 2}
    visit(create([game("Ann", "Ben"), game("Ann", "Ben"), game("Cy", "Dee")], ranked=policy))
    assert column(page, ".standings .name") == ["Ann <b>Gold", "Ben Wood", "Cy", "Dee"]
    assert found(page, "ann") == ["Ann <b>Gold"]
    follow(page, "Ann")
    assert column(page, "h1 .tier") == ["<b>Gold"]
    follow(page, "Leaderboard")
    follow(page, "Cy")
    assert "1 placement game to go" in page.locator("header p").inner_text()


def test_a_written_site_compares_any_two_players_as_the_live_pages_do(page, create, service, tmp_path):
    ladder = create(list(invented_matches(120, players=6)), "elo")
    versus = write_ladder_site(ladder, tmp_path).with_name("versus") / "index.html"
    for first, second in pairwise(["p0", "p5", "p1", "p2"]):
        shown = []
        for address in (f"{service[1].url}/ladders/{ladder.name}/versus", versus.as_uri()):
            page.goto(f"{address}?first={first}&second={second}")
            expect(page.locator("#versus")).to_be_visible()
            shown.append((page.title(), page.locator("#versus").inner_text()))
        assert shown[0] == shown[1]
        assert page.locator(".meetings tr").count() == 20


def test_past_its_limits_a_written_site_says_what_a_head_to_head_leaves_out(page, tmp_path, monkeypatch):
    monkeypatch.setitem(site.MOST_PAGES, "history", 0)
    monkeypatch.setattr(site_scripts, "MOST_WITH_ALL_ODDS", 1)
    page.goto(write_site(prowess.replay([game("Ann", "Ben")] * 30 + [game("Cy", "Dee")], "elo"), tmp_path).as_uri())
    follow(page, "Ann")
    send(page, "Another player", "Ben")
    expect(page.get_by_text("only later meetings are counted")).to_be_visible()
    expect(page.locator("#odds b")).to_have_count(3)
    send(page, "Another player", "Dee")
    expect(page.locator("h1")).to_contain_text("Dee")
    expect(page.locator("#odds")).to_have_count(0)
    expect(page.get_by_text("This site has odds only for")).to_be_visible()


def test_inactive_players_of_a_replay_have_a_page_and_no_rank(page, tmp_path):
    result = prowess.replay([game("Old", "Ann"), game("Ann", "Ben", day=400)], "elo", inactive_days=30)
    page.goto(write_site(result, tmp_path).as_uri())
    assert column(page, ".standings .name") == ["Ann", "Ben"]
    assert found(page, "old") == ["Old Inactive"]
    follow(page, "Old")
    assert "RANK" not in column(page, ".figures dt")


def test_the_comparison_s_report_fits_a_phone_and_explains_its_columns(page, tmp_path):
    duels = list(invented_matches(700, shapes=[(1, 1)]))
    prowess.compare(duels, ["elo", "glicko"]).write_report(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator(".wide").evaluate("box => box.scrollWidth <= box.clientWidth")
    expect(page.get_by_text(re.compile(r"±0\.\d{4}$"))).to_be_in_viewport(ratio=1)
    assert column(page, ".columns dt") == page.locator("thead th").all_text_contents()[1:]
    for chart in page.locator(".chart").all():
        boxes = [label.bounding_box() for label in chart.locator("text.x:visible").all()]
        assert len(boxes) > 1
        assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(boxes))


def test_rounded_odds_total_100():
    assert percents([0.337, 0.327, 0.336]) == ["34%", "33%", "33%"]
    assert percents([0.998, 0.0, 0.002]) == [">99%", "0%", "<1%"]


@given(st.lists(st.integers(20, 400), min_size=2, max_size=4))
def test_any_rounded_odds_total_100_and_stay_within_a_point(weights):
    chances = [weight / sum(weights) for weight in weights]
    wholes = [int(text[:-1]) for text in percents(chances)]
    assert sum(wholes) == 100
    assert wholes == pytest.approx([100 * chance for chance in chances], abs=1)
