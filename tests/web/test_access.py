import re

import pytest

from prowess import Match
from tests.support import run
from tests.web.calls import duel, ok, problem

SCOPES = [None, "read", "report", "admin"]
QUERY = {"players": {"search": "ann"}, "head-to-head": {"first": "ann", "second": "ben"}, "movement": {"player": "ann"}}
BODY = {
    "predict": {"sides": ["ann", "ben"]},
    "stakes": {"sides": ["ann", "ben"]},
    "balance": {"players": ["ann", "ben"]},
    "matchmake": {"tickets": []},
}


def needed(method, path):
    """The least scope for a route on a private ladder. A new POST route needs an admin until listed here."""
    if method == "get":
        return "admin" if path.endswith(("/audit", "/export", "/verify", "/flags")) else "read"
    if path.endswith(("/predict", "/balance", "/stakes", "/matchmake")):
        return "read"
    return "report" if path.endswith(("/matches", "/batch")) else "admin"


def routes(site):
    paths = ok(site.client().get("/openapi.json"))["paths"]
    found = [(method, path) for path in paths if "{name}" in path for method in paths[path]]
    assert len(found) > 30
    return found


def call(client, method, path, name):
    path = path.format(name=name, id="g1", player="ann")
    if method == "get":
        return client.get(path, params=QUERY.get(path.rpartition("/")[2]))
    return client.post(path, json=BODY.get(path.rpartition("/")[2], {"unknown": 1}))


def played(site, system="portal", **options):
    ladder = site.ladder(system, ranked={"placement_games": 1}, **options)
    ladder.record(Match(id="g1", sides=["ann", "ben"], ranks=[1, 2]))
    return ladder


@pytest.mark.parametrize("public", [False, True])
@pytest.mark.parametrize("scope", SCOPES)
def test_every_route_with_each_scope(site, scope, public):
    ladder, client = played(site, public=public), site.client(scope=scope)
    for method, path in routes(site):
        least, response = needed(method, path), call(client, method, path, ladder.name)
        open_to_all = public and least == "read" and not path.endswith(("/balance", "/matchmake"))
        if open_to_all or SCOPES.index(scope) >= SCOPES.index(least):
            assert response.status_code == (200 if method == "get" or least == "read" else 422), path
        elif scope:
            problem(response, 403)
        elif least == "read" and not public:
            problem(response, 404)
        else:
            problem(response, 401)
            assert response.headers["www-authenticate"] == "Bearer"


def test_a_private_ladder_looks_like_none_at_all(site):
    ladder, other = played(site), played(site)
    ok(site.client(ladder, "report").post("/matches", json=duel("g2")), 201)
    strangers = [site.client(), site.client(scope="admin", bound=other), site.server.client("no-such-key")]
    for client in strangers:
        for method, path in routes(site):
            hidden, absent = (call(client, method, path, name) for name in (ladder.name, "absent"))
            assert hidden.status_code in (401, 403, 404)
            assert (hidden.status_code, hidden.text) == (absent.status_code, absent.text)
        for path in ("/api/v1/ladders", "/metrics", "/healthz", "/openapi.json", "/"):
            assert ladder.name not in client.get(path).text
        assert "/matches" not in client.get("/metrics").text
    strangers[-1].close()
    for path in ("/api/v1/ladders", "/metrics"):
        assert ladder.name in site.client(scope="read", bound=ladder).get(path).text


def test_only_an_admin_of_all_ladders_makes_one(site):
    new = {"name": "wanted"}
    problem(site.client().post("/api/v1/ladders", json=new), 401)
    for scope, bound in (("read", None), ("report", None), ("admin", played(site))):
        problem(site.client(scope=scope, bound=bound).post("/api/v1/ladders", json=new), 403)


def test_bombs_and_reasons_are_for_admins(site):
    ladder = played(site, public=True)
    ladder.record(Match(id="g2", sides=["ann", "ben"], ranks=[2, 1], leavers=["ann"]))
    ladder.record(Match(id="g3", sides=["cy", "ben"], ranks=[1, 2]))
    ladder.ban("cy", reason="used a solver")
    others = [site.client(), site.client(scope="report"), site.client(scope="admin", bound=played(site))]
    for method, path in routes(site):
        for client in others:
            assert not re.search('"bombs":|solver', call(client, method, path, ladder.name).text), path
    admin = site.client(ladder, "admin", bound=ladder)
    assert ok(admin.get("/players/ann"))["bombs"] == 10
    assert {row["bombs"] for row in ok(admin.get("/standings"))["players"]} == {0, 10}
    assert "solver" in admin.get("/audit").text


def test_metadata_needs_a_key_to_the_ladder(site):
    ladder = site.ladder(public=True)
    ladder.record(Match(id="g1", sides=["ann", "ben"], ranks=[1, 2], metadata={"server": "rack nine"}))
    strangers = [site.client(), site.client(scope="admin", bound=played(site))]
    for method, path in routes(site):
        for client in strangers:
            assert "rack nine" not in call(client, method, path, ladder.name).text, path
    anyone, reader = site.client(ladder), site.client(ladder, "read", bound=ladder)
    for path in ("/matches", "/matches/g1", "/changes", "/players/ann/history", "/head-to-head?first=ann&second=ben"):
        assert "rack nine" in reader.get(path).text, path
        assert "rack nine" not in str(ok(anyone.get(path))), path


def test_revoking_a_key_or_hiding_a_ladder_works_at_once(site):
    ladder = played(site, public=True)
    secret, key = site.keys.create("report")
    anyone = site.client(ladder)
    with site.server.client(secret, f"/api/v1/ladders/{ladder.name}") as client:
        ok(client.post("/matches", json=duel("g2")), 201)
        ok(client.get("/standings"))
        site.keys.revoke(key.id)
        problem(client.post("/matches", json=duel("g3")), 401)
        problem(client.get("/standings"), 401)
    assert ok(anyone.get("/players/ann"))["games"] == 2
    ladder.configure(public=False)
    problem(anyone.get("/players/ann"), 404)


def test_the_key_commands(tmp_path):
    path = tmp_path / "keys.db"
    assert "no database" in run("key", "list", "--db", path, code=2).stderr
    (secret,) = run("key", "create", "--scope", "report", "--label", "table 1", "--db", path).stdout.splitlines()
    _, key_id, hidden = secret.split("_")
    assert all(hidden.encode() not in file.read_bytes() for file in tmp_path.iterdir())
    assert "chess" in run("key", "create", "--scope", "read", "--ladder", "chess", "--db", path, code=2).stderr

    assert key_id in run("key", "revoke", secret, "--db", path).stderr
    run("key", "revoke", "unknown", "--db", path, code=2)
    listed = run("key", "list", "--db", path).stdout
    assert re.search(rf"{key_id} +report +\(all\) +table 1 +[\d-]{{10}} +[\d-]{{10}}", listed)
    assert hidden not in listed
    assert f'"id":"{key_id}"' in run("key", "list", "--format", "json", "--db", path).stdout.replace(" ", "")
