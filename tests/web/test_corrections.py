"""Corrections over HTTP that go beyond one match or player, and what happens while one runs."""

import asyncio
import json

import pytest

from prowess.model.errors import ConflictError
from prowess.web.api import progress
from tests.web.calls import duel, ok, problem, ratings


@pytest.fixture
def api(site):
    return site.client(site.ladder("elo"), "admin")


def test_a_ban_of_many_spares_those_who_beat_them_unless_told(api):
    games = [duel("g1", "ann", "cheat"), duel("g2", "bot", "ben"), duel("g3", "cy", "dee")]
    ok(api.post("/matches/batch", json={"matches": games}))
    before = ratings(api)
    problem(api.post("/ban", json={"players": ["cheat", "nobody"]}), 404)
    assert ratings(api) == before
    ok(api.post("/ban", json={"players": ["cheat", "bot"]}))
    assert ratings(api) == {"ann": 1516, "cy": 1516, "dee": 1484}
    ok(api.post("/unban", json={"players": ["cheat", "bot"]}))
    assert ratings(api) == before
    ok(api.post("/players/cheat/ban", json={"all_matches": True}))
    assert "ann" not in ratings(api)


def test_a_merge_is_undone(api):
    ok(api.post("/matches/batch", json={"matches": [duel("g1"), duel("g2", "annie", "ben")]}))
    before = ratings(api)
    ok(api.post("/players/annie/merge", json={"into": "ann"}))
    assert ratings(api).keys() == {"ann", "ben"}
    ok(api.post("/players/annie/unmerge"))
    assert ratings(api) == before


def test_an_amendment_of_an_older_version_is_refused(api):
    version = ok(api.post("/matches", json=duel("g1")), 201)["version"]
    ok(api.post("/matches/g1/amend", json=duel("g1", "ben", "ann", replaces=version)))
    problem(api.post("/matches/g1/amend", json=duel("g1", ranks=[1, 1], replaces=version)), 409)
    assert ratings(api) == {"ben": 1516, "ann": 1484}
    assert ok(api.get("/matches/g1"))["version"] == version + 1


def test_a_match_gives_back_all_that_it_was_given(api):
    rich = {
        "sides": [["ann", "cy"], ["ben", "dee"]],
        "weight": 2,
        "played": {"ann": 0.5},
        "parties": [["ann", "cy"]],
        "stats": {"ben": {"kills": 12}},
        "metadata": {"map": "harbour", "rounds": [1, None, {"é": True}]},
    }
    for answer in (ok(api.post("/matches", json=duel("g1", **rich)), 201), ok(api.get("/matches/g1"))):
        assert {name: answer[name] for name in rich} == rich
    problem(api.post("/matches", json=duel("g1", **rich | {"weight": 1})), 409)


@pytest.mark.parametrize(("route", "body"), [("ban", {}), ("suspend", {"until": "2099-01-01"})])
def test_banned_and_suspended_players_are_not_taken_for_newcomers(api, route, body):
    ok(api.post("/matches", json=duel("g1")), 201)
    ok(api.post(f"/players/ben/{route}", json=body))
    assert route in problem(api.post("/predict", json={"sides": ["ann", "ben"]}), 422)
    assert route in problem(api.post("/balance", json={"players": ["ann", "ben"]}), 422)
    ok(api.post(f"/players/ben/un{route}"))
    assert ok(api.post("/predict", json={"sides": ["ann", "ben"]}))["newcomers"] == []


def test_a_leaver_is_found_and_suspended_with_no_rating_changed(api):
    games = [duel("g1", leavers=["ben"]), duel("g2"), duel("g3", leavers=["ben"])]
    ok(api.post("/matches/batch", json={"matches": games}))
    assert ok(api.get("/players/ben/leaves"))["matches"] == ["g3", "g1"]
    assert ok(api.get("/players/ben/leaves?games=2"))["leaves"] == 1
    assert ok(api.post("/players/ben/suspend", json={"until": "2099-01-01"}))["moved"] == 0
    assert ok(api.get("/players/ben"))["suspended_until"] == "2099-01-01T00:00:00Z"


def test_a_ranked_ladder_gives_tiers(site):
    policy = {"tiers": ["Low", "High"], "boundaries": [1500], "by": "rating", "placement_games": 1}
    api = site.client(site.ladder("elo", ranked=policy), "report")
    tiers = ok(api.post("/matches", json=duel("g1")), 201)["tiers"]
    assert [(each["player"], each["tier"], each["change"]) for each in tiers] == [
        ("ann", "High", "placed"),
        ("ben", "Low", "placed"),
    ]
    assert [row["tier"] for row in ok(api.get("/standings"))["players"]] == ["High", "Low"]


def test_with_progress_the_last_line_is_the_result_and_an_early_refusal_keeps_its_status(api):
    ok(api.post("/matches/batch", json={"matches": [duel("g1"), duel("g2")]}))
    response = api.post("/matches/g1/void?progress=true")
    assert response.headers["content-type"] == "application/x-ndjson"
    assert json.loads(response.text.splitlines()[-1])["result"]["moved"] == 2
    problem(api.post("/matches/none/void?progress=true"), 404)


def test_progress_is_sent_while_the_work_runs_and_a_late_refusal_ends_it(monkeypatch):
    monkeypatch.setattr(progress, "_LINE_SECONDS", 0.001)

    async def lines():
        seen = asyncio.Event()

        async def work(report):
            report(1, 4)
            report(3, 4)
            await seen.wait()
            raise ConflictError("another came between")

        response = await progress.with_progress(work)
        first = await anext(response.body_iterator)
        seen.set()
        return first, [line async for line in response.body_iterator][-1]

    first, last = map(json.loads, asyncio.run(lines()))
    assert first == {"done": 3, "total": 4}
    assert last["problem"]["status"] == 409
