"""The feed of changes over HTTP."""

from concurrent.futures import ThreadPoolExecutor, wait

from tests.web.calls import duel, ok, problem
from tests.web.servers import Server
from tests.web.test_server import CHESS, prepare


def now(client):
    return ok(client.get("/changes?after=now"))["next"]


def test_matches_corrections_and_seasons_come_in_the_order_of_their_commits(site):
    api = site.client(site.ladder("elo"), "admin")
    start = now(api)
    ok(api.post("/matches", json=duel("g1")), 201)
    ok(api.post("/matches", json=duel("g1")))
    ok(api.post("/matches", json=duel("late", date="2020-01-01")), 201)
    ok(api.post("/matches/g1/void?dry_run=true"))
    ok(api.post("/matches/g1/void"))
    ok(api.post("/seasons"))
    ok(api.post("/matches", json=duel("g2")), 201)
    seen, cursor = [], start
    while (page := ok(api.get("/changes", params={"after": cursor, "limit": 2})))["changes"]:
        seen += [(change["kind"], change["match"]) for change in page["changes"]]
        cursor = page["next"]
    assert seen == [("match", "g1"), ("match", "late"), ("void", "g1"), ("season", None), ("match", "g2")]
    assert page["next"] == cursor == now(api)
    assert ok(api.get("/changes"))["changes"][0]["kind"] == "create"
    problem(api.get("/changes?after=nonsense"), 422)


def test_a_waiting_follower_sees_each_match_of_several_writers_once(site):
    ladder = site.ladder("elo")
    reader, writer = site.client(ladder, "read"), site.client(ladder, "report")
    seen, cursor = [], now(reader)
    with ThreadPoolExecutor(4) as threads:
        reports = [threads.submit(writer.post, "/matches", json=duel(f"g{n}")) for n in range(60)]
        while len(seen) < 60:
            page = ok(reader.get("/changes", params={"after": cursor, "wait": 60, "limit": 7}))
            assert page["changes"]
            seen += [change["match"] for change in page["changes"]]
            cursor = page["next"]
    assert [report.result().status_code for report in reports] == [201] * 60
    assert seen == [match.id for match in reversed(ladder.matches(100).matches)]
    assert ok(reader.get("/changes", params={"after": cursor, "wait": 0.01})) == {"changes": [], "next": cursor}


def test_only_an_admin_sees_who_corrected_and_why(site):
    ladder = site.ladder("elo", public=True)
    admin = site.client(ladder, "admin")
    ok(admin.post("/matches", json=duel("g1")), 201)
    ok(admin.post("/players/ann/ban", json={"reason": "used a solver", "by": "moderator"}))
    last = ok(admin.get("/changes"))["changes"][-1]
    assert (last["kind"], last["player"], last["reason"]) == ("ban", "ann", "used a solver")
    for client in (site.client(ladder), site.client(ladder, "report")):
        response = client.get("/changes")
        assert [change["kind"] for change in ok(response)["changes"]] == ["create", "match", "ban"]
        assert "solver" not in response.text
        assert "moderator" not in response.text
    ok(admin.post("/players/ben/erase"))
    assert '"ben"' not in admin.get("/changes").text


def test_a_wait_ends_when_its_key_is_revoked(site):
    ladder = site.ladder("elo")
    secret, key = site.keys.create("read")
    with site.server.client(secret, f"/api/v1/ladders/{ladder.name}") as client, ThreadPoolExecutor() as thread:
        waiting = thread.submit(client.get, "/changes?after=now&wait=60")
        assert not wait([waiting], 0.3).done
        site.keys.revoke(key.id)
        problem(waiting.result(), 401)


def test_a_stopping_server_answers_those_who_wait(tmp_path):
    key = prepare(tmp_path / "prowess.db")
    with Server(tmp_path / "prowess.db") as server, server.client(key, CHESS) as client, ThreadPoolExecutor() as thread:
        cursor = now(client)
        waiting = thread.submit(client.get, "/changes?after=now&wait=60")
        assert not wait([waiting], 1).done
        assert server.stop() == 0
        assert ok(waiting.result()) == {"changes": [], "next": cursor}
