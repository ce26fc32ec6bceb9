"""The real server: starting, stopping, several workers, and being killed."""

import itertools
import json
import os
import re
import resource
import shutil
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import pytest
from playwright.sync_api import sync_playwright
from prometheus_client.parser import text_string_to_metric_families

from prowess.ladder import Database, Ladder
from prowess.ladder.keys import Keys
from prowess.web.limits import MAX_HEAD
from tests.support import run
from tests.web.calls import duel, ok, problem
from tests.web.servers import Server, wait_until

CHESS = "/api/v1/ladders/chess"


def prepare(location):
    """Makes the ladder, and gives a key to it."""
    with Database(location) as database:
        database.create_ladder("chess", "glicko2")
        return Keys(database).create("admin")[0]


@contextmanager
def reporting(key, *servers):
    """Clients who report without pause and repeat what was not acknowledged, each time to the next server.

    Gives a function that waits for some more matches to be acknowledged.
    """
    acknowledged, finished = [], threading.Event()

    def play(table):
        clients = [server.client(key, CHESS) for server in servers]
        turns = itertools.cycle(clients)
        for number in itertools.takewhile(lambda _: not finished.is_set(), itertools.count()):
            match = duel(f"{table}-{number}", f"p{(table + number) % 7}", f"p{7 + number % 5}")

            def accepted(match=match):
                with suppress(httpx.TransportError):
                    response = next(turns).post("/matches", json=match)
                    assert response.status_code in (200, 201, 503), response.text
                    return response.is_success

            wait_until(accepted)
            acknowledged.append(match["id"])
        for client in clients:
            client.close()

    def progress(count=30):
        goal = len(acknowledged) + count
        wait_until(lambda: len(acknowledged) >= goal or any(table.done() for table in tables))
        return acknowledged

    with ThreadPoolExecutor(8) as threads:
        tables = [threads.submit(play, table) for table in range(8)]
        try:
            yield progress
        finally:
            finished.set()
    for table in tables:
        table.result()


def assert_stored_once(location, acknowledged):
    with Ladder.open(location, "chess") as ladder:
        stored = [match.id for match in ladder.matches(len(acknowledged) + 100).matches]
        assert sorted(stored) == sorted(acknowledged)
        assert sum(row.games for row in ladder.standings().players) == 2 * len(acknowledged)
        assert ladder.verify().problems == []


def test_ten_kills_under_load_lose_and_double_nothing(database):
    key = prepare(database)
    with Server(database) as server, reporting(key, server) as progress:
        for _ in range(10):
            progress()
            server.kill()
            server.start()
        acknowledged = progress()
    assert_stored_once(database, acknowledged)


def test_two_servers_write_at_once(database):
    key = prepare(database)
    with Server(database) as one, Server(database) as two, reporting(key, one, two) as progress:
        with one.client(key, CHESS) as admin:
            first = progress(100)[0]
            ok(admin.post(f"/matches/{first}/void"))
            progress()
            ok(admin.post(f"/matches/{first}/restore"))
        acknowledged = progress(200)
    assert_stored_once(database, acknowledged)


def test_postgres_crashes_under_two_servers(postgres, postgres_url):
    key = prepare(postgres_url)
    with Server(postgres_url) as one, Server(postgres_url) as two, reporting(key, one, two) as progress:
        progress()
        postgres.stop()
        try:
            with one.client() as client:
                response = client.get("/healthz")
                assert "127.0.0.1" not in problem(response, 503)
                assert response.headers["retry-after"]
                assert 'status="503"' in client.get("/metrics").text
        finally:
            postgres.start()
        progress()
        postgres.restart("fast")
        acknowledged = progress()
    assert_stored_once(postgres_url, acknowledged)


def refuses_connections(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", server.port)) != 0


def test_a_stopping_server_finishes_what_it_began(tmp_path):
    location = tmp_path / "prowess.db"
    key, body = prepare(location), json.dumps(duel("last")).encode()
    with Server(location) as server, socket.create_connection(("127.0.0.1", server.port)) as client:
        with server.client(key, CHESS) as first:
            ok(first.post("/matches", json=duel("first")), 201)
        head = f"POST {CHESS}/matches HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\n"
        client.sendall(f"{head}Content-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n".encode())
        assert b" 100 " in client.recv(1000)
        os.killpg(server.process.pid, signal.SIGTERM)  # As a service manager does.
        wait_until(lambda: refuses_connections(server))
        client.sendall(body)
        assert b" 201 " in client.recv(1000)
        assert server.process.wait() == 0
    assert_stored_once(location, ["first", "last"])


def test_workers_sum_their_metrics_and_do_not_outlive_their_parent(tmp_path):
    key = prepare(tmp_path / "prowess.db")
    with Server(tmp_path / "prowess.db", "--workers", 2) as server:
        with reporting(key, server) as progress:
            acknowledged = progress(200)
        for _ in range(10):
            with server.client(key) as client:
                families = text_string_to_metric_families(client.get("/metrics").text)
            samples = [sample for family in families for sample in family.samples]
            counted = [(s.labels, s.value) for s in samples if s.name == "prowess_matches_total"]
            assert counted == [({"ladder": "chess", "outcome": "recorded"}, len(acknowledged))]
        assert {"route": "POST /api/v1/ladders/{name}/matches", "status": "201"} in [s.labels for s in samples]
        server.process.kill()
        wait_until(lambda: refuses_connections(server))


def test_it_listens_on_loopback_and_says_when_it_cannot(site, tmp_path):
    assert "http://127.0.0.1:" in site.server.log
    failed = run("serve", "--port", site.server.port, "--db", tmp_path / "other.db", code=2)
    assert "cannot listen" in failed.stderr
    (tmp_path / "notes.txt").write_text("not a database, though long enough to be taken for one\n" * 10)
    assert "notes.txt" in run("serve", "--port", 0, "--db", tmp_path / "notes.txt", code=2).stderr


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (b"GET /healthz HTTP/1.1\r\nHost: x\r\nLong: ", b""),
        (b"GET /healthz HTTP/1.1\r\nHost: x\r\nLong: ", b"\r\n\r\n"),
        (b"POST /sign-in HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n", None),
    ],
    ids=["endless", "whole", "trailer"],
)
def test_headers_have_a_limit(site, start, end):
    with socket.create_connection(("127.0.0.1", site.server.port)) as client:
        if end is None:
            client.sendall(start + b"Content-Type: application/x-www-form-urlencoded\r\nExpect: 100-continue\r\n\r\n")
            assert b" 100 " in client.recv(1000)
            start, end = b"0\r\nLong: ", b""
        client.sendall(start + b"x" * MAX_HEAD + end)
        assert b" 400 " in client.recv(1000)


def test_reports_that_offer_http2_are_taken(site):
    ladder = site.ladder()
    client = site.client(ladder, "report")
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAEAAEAA"}
    for match_id in ("g1", "g2"):
        assert ok(client.post("/matches", json=duel(match_id), headers=offer), 201)["id"] == match_id


def test_head_is_answered_as_get_without_the_body(site):
    client = site.client()
    for path in ("/healthz", "/", "/api/v1/ladders/absent/standings"):
        head, whole = client.head(path), client.get(path)
        assert (head.status_code, head.content) == (whole.status_code, b"")


@pytest.mark.parametrize("site", ["sqlite"], indirect=True)
def test_the_interactive_docs_need_no_other_host_and_only_preview_a_correction(site):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        outside = []
        page.route(
            lambda url: not url.startswith(site.server.url),
            lambda route: (outside.append(route), route.abort()),
        )
        page.goto(site.server.url + "/docs")
        page.get_by_text("/healthz").click()
        page.get_by_role("button", name="Try it out").click()
        with page.expect_response(re.compile("/healthz")) as answer:
            page.get_by_role("button", name="Execute").click()
        assert answer.value.json() == {"status": "ok"}
        ban = page.locator('[id$="-ban_player"]')
        ban.get_by_text("/players/{player}/ban").click()
        ban.get_by_role("button", name="Try it out").click()
        with page.expect_request(re.compile("/ban")) as sent:
            ban.get_by_role("button", name="Execute").click()
        assert "/ladders/chess/players/ann/ban?dry_run=true" in sent.value.url
        assert outside == []


@pytest.mark.parametrize("site", ["sqlite"], indirect=True)
def test_scripts_may_call_only_from_the_origins_given(site, tmp_path):
    key, game = prepare(tmp_path / "prowess.db"), "https://game.example.com"
    assert "access-control-allow-origin" not in site.client().get("/healthz", headers={"Origin": game}).headers
    with (
        Server(tmp_path / "prowess.db", "--cors", "HTTPS://game.example.com:443/") as server,
        server.client(key) as api,
    ):
        asking = {
            "Access-Control-Request-Method": "POST",
            "Access-Control-Request-Headers": "authorization,content-type",
        }
        for response in (
            api.options(f"{CHESS}/predict", headers={"Origin": game} | asking).raise_for_status(),
            api.get(f"{CHESS}/standings", headers={"Origin": game}),
            api.get(f"{CHESS}/players/nobody", headers={"Origin": game}),
        ):
            assert response.headers["access-control-allow-origin"] == game
            assert "access-control-allow-credentials" not in response.headers
        other = api.get(f"{CHESS}/standings", headers={"Origin": "https://other.example.com"})
        assert "access-control-allow-origin" not in other.headers
    assert "https://" in run("serve", "--cors", "game.example.com", code=2).stderr


def test_a_database_that_takes_no_writes_is_unhealthy(tmp_path):
    prepare(tmp_path / "prowess.db")
    with Server(tmp_path / "prowess.db") as server, server.client() as client:
        # To SQLite, a limit on the size of files is a full disk.
        usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        problem(client.get("/healthz"), 503)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
        ok(client.get("/healthz"))
