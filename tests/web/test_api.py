import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from urllib.parse import quote

import pytest

import prowess
from prowess.web.api.reports import Report
from tests.support import invented_matches
from tests.web.calls import duel, ok, problem, ratings


@pytest.fixture
def api(site):
    """An admin of a new Elo ladder, where a first win between equals is worth 16 points."""
    return site.client(site.ladder("elo"), "admin")


def as_json(match):
    given = {name: getattr(match, name) for name in match.__slots__}
    return given | {"date": match.date.isoformat()}


def test_a_match_counts_once_however_often_it_is_reported(api):
    first = ok(api.post("/matches", json=duel("g1")), 201)
    assert [(each["player"], each["before"], each["after"]) for each in first["players"]] == [
        ("ann", 1500, 1516),
        ("ben", 1500, 1484),
    ]
    assert first["odds"] == {"win": 0.45, "draw": 0.1, "loss": 0.45}
    assert ok(api.post("/matches", json=duel("g1"))) == first | {"new": False}
    assert "g1" in problem(api.post("/matches", json=duel("g1", "ben", "ann")), 409)
    assert ratings(api) == {"ann": 1516, "ben": 1484}
    assert ok(api.get("/players/ ANN"))["rank"] == 1
    assert ok(api.get("/matches/g1")) | {"new": True, "tiers": []} == first


def test_singles_and_batches_of_every_shape_equal_a_replay(site):
    api, matches = site.client(site.ladder("glicko2"), "report"), list(invented_matches(120))
    for match in matches[:20]:
        ok(api.post("/matches", json=as_json(match)), 201)
    tally = ok(api.post("/matches/batch", json={"matches": list(map(as_json, matches[10:]))}))
    assert tally == {"recorded": 100, "repeated": 10, "refused": [], "matches": None}
    expected = dict(prowess.replay(matches, "glicko2").standings.select("player", "rating").rows())
    assert ratings(api) == pytest.approx(expected, abs=1e-9)


def test_ids_may_be_numbers_and_a_side_one_name(api):
    ok(api.post("/matches", json={"id": 7, "sides": ["ann", [42]], "points": [0, 3]}), 201)
    assert ratings(api) == {"42": 1516, "ann": 1484}
    assert ok(api.get("/matches/7"))["points"] == [0, 3]
    assert ok(api.post("/matches", json={"id": 0, "sides": [0, 1], "ranks": [1, 2]}), 201)["sides"] == [["0"], ["1"]]
    assert ok(api.post("/predict", json={"sides": [0, 1]}))["newcomers"] == []


def test_a_report_has_the_fields_of_a_match():
    assert Report.model_fields.keys() == {field.name for field in fields(prowess.Match)}


def test_a_report_is_taken_under_any_content_type(api):
    ok(api.post("/matches", content=json.dumps(duel("g1")), headers={"Content-Type": "text/plain"}), 201)


def test_a_ladder_gives_its_system_as_learnt_and_a_newcomer(site):
    ladder, matches = site.ladder("adaptive"), list(invented_matches(60))
    ladder.record_batch(matches)
    told, expected = ok(site.client(scope="read").get(f"/api/v1/ladders/{ladder.name}")), prowess.replay(matches).system
    assert prowess.System.from_dict(told["settings"]).learnt == pytest.approx(expected.learnt)
    assert told["newcomer"] == pytest.approx(
        {"rating": expected.rating().value, "deviation": expected.rating().deviation}
    )
    assert told["newcomer"]["rating"] != 1500


@pytest.mark.parametrize("named", [{}, {"system": "adaptive"}])
def test_switching_to_the_settings_that_a_ladder_gave_moves_nobody(site, named):
    ladder = site.ladder("adaptive")
    ladder.record_batch(list(invented_matches(60)))
    admin, path = site.client(scope="admin"), f"/api/v1/ladders/{ladder.name}"
    settings = ok(admin.get(path))["settings"]
    assert ok(admin.post(path + "/switch", json=named | {"parameters": settings}))["moved"] == 0


def test_a_home_ladder_gives_the_odds_that_python_gives_and_that_the_match_is_rated_by(site):
    ladder = site.ladder("adaptive", home=True)
    api = site.client(ladder, "report")
    ok(
        api.post(
            "/matches/batch", json={"matches": [duel(n, *["ann", "ben"][:: 1 if n % 2 else -1]) for n in range(20)]}
        )
    )
    odds = ok(api.post("/predict", json={"sides": ["ann", "ben"]}))["odds"]
    assert odds["win"] == pytest.approx(ladder.predict("ann", "ben").win, abs=1e-4)
    assert odds["win"] > ok(api.post("/predict", json={"sides": ["ann", "ben"], "home": False}))["odds"]["win"]
    balanced = ok(api.post("/balance", json={"players": ["ann", "ben"]}))
    assert balanced["odds"]["win"] == pytest.approx(ladder.predict(*balanced["teams"]).win, abs=1e-4)
    assert ok(api.post("/matches", json=duel("next")), 201)["odds"] == pytest.approx(odds, abs=1e-4)


def test_settings_at_creation_and_later(site):
    owner, new = (
        site.client(scope="admin"),
        {"name": "zoned", "timezone": "Asia/Tokyo", "confirm": True, "ranked": True},
    )
    made = ok(owner.post("/api/v1/ladders", json=new), 201)
    assert (made["timezone"], made["confirm"], made["ranked"]["placement_games"]) == ("Asia/Tokyo", True, 10)
    assert "Mars" in problem(owner.post("/api/v1/ladders/zoned/configure", json={"timezone": "Mars/Base"}), 422)
    ok(owner.post("/api/v1/ladders/zoned/configure", json={"confirm": False, "ranked": False}))
    now = ok(owner.get("/api/v1/ladders/zoned"))
    assert (now["timezone"], now["confirm"], now["ranked"]) == ("Asia/Tokyo", False, None)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (duel("g", "ann", "Ann"), "twice"),
        (duel("g", leaver=["ann"]), "leaver"),
        (duel("g", ranks=[True, False]), "ranks"),
        (duel("g", ranks=None), "ranks"),
        (duel("g", date="yesterday"), "yesterday"),
        (duel("g", date="2999-01-01"), "future"),
        (duel("g", date="0001-01-01T00:00:00Z"), "looks unset"),
        (duel("g", date=0), "looks unset"),
        (duel("g", date=-62135596800), "looks unset"),
        (duel("g", date="1970-01-01T00:00:00Z"), "looks unset"),
        (duel("g", date="1969-12-31T16:00:00-08:00"), "looks unset"),
        (duel("g", date="1970-01-01T00:00:00+02:00"), "looks unset"),
        (duel("g", date="1601-01-01"), "looks unset"),
        (duel("g", weight=-1), "weight"),
        (duel("g", played={"cy": 0.5}), "cy"),
        (duel("g", parties=[["ann", "ben"]]), "party"),
        (duel("g", stats={"ann": {"kills": "many"}}), "stats.ann.kills"),
        (duel("g", metadata={"log": "x" * 20_000}), "16,384"),
        (duel("g", "a\0b"), "NUL"),
        (duel("g", "a" * 201), "sides.0: Input should be a player"),
        ({"sides": [["ann"], ["ben"]], "ranks": [1, 2]}, "id"),
        (duel("g", sides=[[f"{side}{n}" for n in range(501)] for side in "ab"]), "1,000"),
    ],
)
def test_a_bad_match_is_refused_with_its_cause(api, body, cause):
    assert cause in problem(api.post("/matches", json=body), 422)
    assert ratings(api) == {}


@pytest.mark.parametrize("path", ["/matches", "/matches/batch", "/predict", "/matches/g/void"])
def test_a_body_that_is_not_usable_json_is_a_problem(api, path):
    for body in (
        b"{",
        b"\xff",
        b"[" * 100_000,
        b'{"\\ud800": 1}',
        b'{"sides": ["\\ud800", "b"], "ranks": [NaN]}',
    ):
        response = api.post(path, content=body, headers={"Content-Type": "application/json"})
        assert response.status_code in (400, 422)
        problem(response, response.status_code)


def test_a_bad_match_in_a_batch_fails_alone_unless_the_batch_is_atomic(api):
    ok(api.post("/matches", json=duel("old", "cy", "dee")), 201)
    matches = [duel("a"), {"id": "b"}, duel("old"), duel("c", "ann", "ann"), duel("a")]
    assert "matches.1" in problem(api.post("/matches/batch", json={"matches": matches, "atomic": True}), 422)
    problem(api.post("/matches/batch", json={"matches": matches[::2], "atomic": True}), 409)
    assert ratings(api).keys() == {"cy", "dee"}

    tally = ok(api.post("/matches/batch", json={"matches": matches, "details": True}), 207)
    assert (tally["recorded"], tally["repeated"]) == (1, 1)
    assert [(bad["position"], bad["problem"]["status"]) for bad in tally["refused"]] == [
        (1, 422),
        (2, 409),
        (3, 422),
    ]
    assert [match["players"][0]["after"] for match in tally["matches"]] == [1516, 1516]


def test_reports_sent_together_each_get_their_own_answer(api):
    def report(number):
        loser = f"w{number}" if number % 5 == 0 else f"l{number}"
        return api.post("/matches", json=duel(f"g{number}", f"w{number}", loser))

    with ThreadPoolExecutor(16) as threads:
        for number, response in enumerate(threads.map(report, range(100))):
            if number % 5:
                assert ok(response, 201)["players"][0]["player"] == f"w{number}"
            else:
                assert f"w{number}" in problem(response, 422)
    assert ok(api.get("/verify")) == {"matches": 80, "players": 160, "problems": []}


def test_any_name_works_in_a_path(api):
    for name in (
        "a/b",
        "../x",
        "..",
        "x/history",
        "m/void",
        "batch",
        "50%2F",
        "<script>?#",
        "李 Ó'Neil",
        "a\nb",
    ):
        ok(api.post("/matches", json=duel(name, name)), 201)
        encoded = quote(name, safe="").replace(".", "%2E")
        assert ok(api.get(f"/players/{encoded}"))["name"] == name
        assert ok(api.get(f"/players/{encoded}/history"))["entries"][0]["match"]["id"] == name
        ok(api.post(f"/matches/{encoded}/void"))
        assert ok(api.get(f"/matches/{encoded}"))["voided"]
    assert ok(api.get("/players/a/b"))["name"] == "a/b"
    assert not ok(api.post("/matches/a/b/restore"))["dry_run"]


def test_what_is_not_there_is_a_problem(api):
    for path in ("/players/nobody", "/players/%00", "/players/nobody/history", "/matches/none", "/nothing"):
        assert api.get(path).status_code in (404, 422)
    problem(api.post("/matches/none/void"), 404)
    problem(api.delete("/standings"), 405)
    problem(api.get("/standings?limit=1001"), 422)


def test_void_restore_and_amend(api):
    ok(api.post("/matches", json=duel("g1")), 201)
    preview = ok(api.post("/matches/g1/amend?dry_run=true&moves=1", json=duel("g1", "ben", "ann")))
    assert (preview["event"], preview["moved"], len(preview["moves"])) == (None, 2, 1)
    problem(api.post("/matches/g1/void", json={"dry_run": True}), 422)
    assert "Content-Type" in problem(api.post("/matches/g1/void", data={"reason": "typo"}), 422)
    problem(api.post("/matches/g1/void?dryrun=true"), 422)
    problem(api.post("/matches/g1/amend", json=duel("g2")), 422)
    assert ratings(api) == {"ann": 1516, "ben": 1484}

    ok(api.post("/matches/g1/void", json={"reason": "wrong table", "by": "mod"}))
    assert ratings(api) == {}
    event = ok(api.get("/audit"))[0]
    assert (event["kind"], event["reason"], event["by"][:14]) == ("void", "wrong table", "mod, with key ")
    assert ok(api.post("/matches/g1/void"))["event"] is None

    ok(api.post("/matches/g1/restore"))
    ok(api.post("/matches/g1/amend", json={"sides": [["ann"], ["ben"]], "ranks": [2, 1]}))
    assert ratings(api) == {"ben": 1516, "ann": 1484}


def test_corrections_to_players(api):
    ok(api.post("/matches/batch", json={"matches": [duel("g1"), duel("g2", "cheat", "ben")]}))
    before = ratings(api)
    ok(api.post("/players/cheat/ban"))
    assert ratings(api) == {"ann": 1516, "ben": 1484}
    ok(api.post("/players/cheat/unban"))
    assert ratings(api) == before
    ok(api.post("/players/cheat/merge", json={"into": "ann"}))
    ok(api.post("/players/ann/rename", json={"name": "Ann Lee"}))
    assert [(found["name"], found["wins"]) for found in ok(api.get("/players?search=lee"))] == [("Ann Lee", 2)]
    ok(api.post("/players/ben/erase"))
    assert "ben" not in api.get("/export").text


def test_corrections_to_the_ladder(api):
    ok(api.post("/seed", json={"ratings": {"ann": {"value": 1700, "games": 40}, "ben": 1700}}))
    ok(api.post("/matches", json=duel("g1", date="2024-01-01")), 201)
    ok(api.post("/switch", json={"parameters": {"k": 20}}))
    assert ratings(api) == {"ann": 1710, "ben": 1690}
    ok(api.post("/seasons", json={"name": "Spring", "at": "2024-03-01"}))
    assert ratings(api) == {"ann": 1605, "ben": 1595}
    assert ratings(api, season=1) == ratings(api, as_of="2024-02-01") == {"ann": 1710, "ben": 1690}
    assert ok(api.get("/seasons"))[-1]["name"] == "Spring"
    assert ok(api.post("/seasons", json={"name": "Spring", "at": "2024-03-01"}))["event"] is None
    ok(api.post("/configure", json={"home": True}))
    assert "no system" in problem(api.post("/switch", json={"system": "settings.toml"}), 422)
    assert ok(api.get(str(api.base_url).rstrip("/")))["home"]


def test_readings(api):
    games = [duel(f"g{n}", f"p{n}", f"p{n + 1}") for n in range(5)]
    ok(api.post("/matches/batch", json={"matches": games}))
    order, first = list(ratings(api)), ok(api.get("/standings?limit=4"))
    assert list(ratings(api, after=first["next"])) == list(ratings(api, offset=4)) == order[4:]
    assert list(ratings(api, among=["p5", "p0"])) == ["p0", "p5"]
    assert [row["player"] for row in ok(api.get(f"/players/{order[2]}/neighbours?count=1"))] == order[1:4]
    assert [match["id"] for match in ok(api.get("/matches?limit=2"))["matches"]] == ["g4", "g3"]
    assert ok(api.get("/head-to-head?first=p0&second=p1"))["wins"] == 1
    assert ok(api.get("/players/p0/career"))["peak"]["rating"] == 1516
    assert ok(api.get("/movement?player=p0")) == {"p0": 16}
    assert sum(bucket["players"] for bucket in ok(api.get("/distribution"))) == 6
    assert all(each["odds"]["win"] > each["odds"]["loss"] for each in ok(api.get("/players/p0/opponents")))


def test_predict_and_balance(api):
    values = {"ann": 1900, "ben": 1700, "cy": 1300, "dee": 1100}
    ok(api.post("/seed", json={"ratings": {name: {"value": value} for name, value in values.items()}}))
    assert ok(api.post("/predict", json={"sides": ["ann", "new"]}))["chances"][0] == pytest.approx(10 / 11)
    ok(api.post("/matches", json=duel("g", "first", "second")), 201)
    assert ok(api.post("/predict", json={"sides": ["first", "nwe"]}))["newcomers"] == ["nwe"]
    race = ok(api.post("/predict", json={"sides": ["ann", "ben", "cy"]}))
    assert race["odds"] is None
    assert sum(race["chances"]) == pytest.approx(1)
    assert ok(api.post("/balance", json={"players": list(values)}))["teams"] == [
        ["ann", "dee"],
        ["ben", "cy"],
    ]
    lobby = {"players": list(values), "parties": [["Ann", "cy"]]}
    assert ok(api.post("/balance", json=lobby))["teams"] == [["ann", "cy"], ["ben", "dee"]]
    assert "twice" in problem(api.post("/balance", json={"players": ["ann", "ANN", "cy", "dee"]}), 422)


def test_create_import_and_export(site, api):
    rows = "date,a,b,score\n2024-01-01,ann,ben,1\n2024-01-02,cy,ann,0.5\n"
    assert ok(api.post("/import", content=rows))["added"] == 2
    assert ok(api.post("/import", content=rows))["repeated"] == 2
    assert " upload.csv" in problem(api.post("/import", content=rows + "2024-01-03,cy,cy,1\n"), 422)
    assert "twice" in problem(api.post("/import?column=winner=y&column=winner=x", content="x,y\ndee,eve\n"), 422)
    odd = api.post("/import?column=winner=y&column=loser=x", content="x,y\ndee,eve\n")
    assert ok(odd)["added"] == 1
    assert ratings(api)["eve"] == 1516

    owner = site.client(scope="admin")
    new = {"name": "copy", "system": "elo"}
    assert not ok(owner.post("/api/v1/ladders", json=new), 201)["public"]
    problem(owner.post("/api/v1/ladders", json=new), 409)
    unused = owner.post(
        "/api/v1/ladders/copy/import?reason=x&add_all=true&team_separator=", content=api.get("/export").content
    )
    assert "leave out reason, add_all, team_separator" in problem(unused, 422)
    ok(owner.post("/api/v1/ladders/copy/import?filename=log.jsonl", content=api.get("/export").content))
    assert ratings(site.client(site.database.ladder("copy"), "read")) == ratings(api)


def test_a_seed_takes_the_names_that_standings_use_and_a_season_needs_no_body(api):
    ok(api.post("/seed", json={"ratings": {"ann": {"rating": 1700, "games": 40}}}))
    ok(api.post("/seasons"))
    assert ratings(api) == {"ann": 1600}


@pytest.mark.parametrize("path", ["/matches", "/matches/g1/amend"])
def test_every_route_words_a_bad_body_alike(api, path):
    cut = api.post(path, content=b'{"id":', headers={"Content-Type": "application/json"})
    assert problem(cut, 422).startswith("the body is not valid JSON: ")
    assert problem(api.post(path, json={"id": "g1"}), 422) == "sides: Field required"
