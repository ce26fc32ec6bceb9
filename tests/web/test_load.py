"""Sharing of work, limits and overload. The application runs in this process, with its limits made small."""

import asyncio
import multiprocessing
import socket
import threading
from contextlib import asynccontextmanager

import httpx
import pytest
import uvicorn

from prowess.ladder import Ladder
from prowess.ladder.keys import Keys
from prowess.web import connection, limits, middleware
from prowess.web.api import monitoring
from prowess.web.app import create_app
from prowess.web.limits import MAX_BATCH, MAX_BODY
from prowess.web.server import listen
from tests.web.calls import duel, ok, problem

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def app(tmp_path):
    app = create_app(tmp_path / "prowess.db")
    yield app
    app.state.service.close()


@pytest.fixture
async def api(app):
    database = app.state.service.database
    database.create_ladder("chess", "elo")
    async with httpx.AsyncClient(
        transport=httpx.ASGITransport(app, raise_app_exceptions=False),
        base_url="http://127.0.0.1/api/v1/ladders/chess",
        headers={"Authorization": f"Bearer {Keys(database).create('admin')[0]}"},
    ) as client:
        ok(await client.post("/matches", json=duel("first")), 201)
        yield client


@pytest.fixture
def transactions(monkeypatch):
    """The ids in each transaction. A match called `poison` breaks its transaction."""
    calls, record_many = [], Ladder.record_many

    def watched(ladder, matches, **options):
        matches = list(matches)
        calls.append([match.id for match in matches])
        if "poison" in calls[-1]:
            raise TypeError("a fault in the server")
        return record_many(ladder, matches, **options)

    monkeypatch.setattr(Ladder, "record_many", watched)
    return calls


@asynccontextmanager
async def waiting(app, api, ids):
    """Holds the database's write lock, as a long correction does, until these reports all wait for it."""
    running, held, release = app.state.service, threading.Event(), threading.Event()

    def hold():
        with running.database.writing():
            held.set()
            release.wait()

    threading.Thread(target=hold).start()
    held.wait()
    try:
        reports = []
        for match_id in ids:
            reports.append(asyncio.create_task(api.post("/matches", json=duel(match_id))))
            while running.queue.length < len(reports):
                await asyncio.sleep(0.001)
        yield asyncio.gather(*reports)
    finally:
        release.set()


@asynccontextmanager
async def connected(app):
    """A raw connection to the application, served as `prowess serve` does but on this event loop."""
    server = uvicorn.Server(uvicorn.Config(app, http=connection.LimitedConnection, log_config=None, lifespan="off"))
    with listen("127.0.0.1", 0) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        reader, writer = await asyncio.open_connection(*listener.getsockname())
        try:
            yield reader, writer
        finally:
            writer.close()
            server.should_exit = True
            await serving


async def test_waiting_reports_share_a_transaction_and_readers_do_not_wait(app, api, transactions):
    async with waiting(app, api, "abcdef") as answers:
        assert ok(await api.get("/players/ann"))["games"] == 1
        assert ok(await api.get("/standings"))["total"] == 2
        assert not answers.done()
    assert [response.status_code for response in await answers] == [201] * 6
    assert len(transactions) <= 3


async def test_pages_are_shared_only_among_holders_of_one_key(api):
    signed_in = await api.post("http://127.0.0.1/sign-in", data={"key": api.headers["authorization"].split()[1]})
    cookie = {"Cookie": signed_in.headers["set-cookie"].partition(";")[0]}
    api.cookies.clear()
    asked = [api.get("http://127.0.0.1/ladders/chess", headers=headers) for headers in [cookie, {}] * 5]
    assert [response.status_code for response in await asyncio.gather(*asked)] == [200, 404] * 5


async def test_a_report_that_breaks_its_transaction_fails_alone(app, api, transactions):
    async with waiting(app, api, ["a", "b", "poison", "c"]) as answers:
        pass
    responses = await answers
    assert [response.status_code for response in responses] == [201, 201, 500, 201]
    assert any("poison" in ids and len(ids) > 1 for ids in transactions)
    assert "TypeError" not in problem(responses[2], 500)


async def test_a_killed_job_fails_alone_and_its_process_is_replaced(app, api):
    before = set(multiprocessing.active_children())
    async with waiting(app, api, ""):
        voiding = asyncio.create_task(api.post("/matches/first/void"))
        while not (started := set(multiprocessing.active_children()) - before):
            await asyncio.sleep(0.001)
        started.pop().kill()
        problem(await voiding, 503)
    ok(await api.post("/matches", json=duel("a")), 201)
    assert ok(await api.post("/matches/first/void"))["event"]


async def test_reports_and_reads_go_on_while_long_jobs_wait(app, api):
    service = app.state.service
    races = [{"id": f"race{n}", "sides": [*range(1000)], "ranks": [*range(1000)]} for n in range(5)]
    with service.database.exclusively(1, True):  # Another host is in the middle of a correction to this ladder.
        long = [api.post("/matches/batch", json={"matches": races})]
        long += [api.post("/players/ann/rename", json={"name": f"Ann {n}"}) for n in range(limits.MAX_JOBS)]
        answers = asyncio.gather(*long)
        while service.queue.length < len(long):
            await asyncio.sleep(0.001)
        ok(await api.post("/matches", json=duel("single")), 201)
        assert ok(await api.get("/players/ann"))["games"] == 2
        assert await service.jobs.run("chess", Ladder.banned) == []
        assert not answers.done()
    assert [response.status_code for response in await answers] == [200] * len(long)
    assert service.database.ladder("chess").info().matches == 7


async def test_a_full_queue_turns_writers_away_but_not_readers(app, api, monkeypatch):
    monkeypatch.setattr(limits, "MAX_QUEUE", 3)
    async with waiting(app, api, "abc") as answers:
        for response in (await api.post("/matches", json=duel("d")), await api.post("/matches/first/void")):
            problem(response, 429)
            assert response.headers["retry-after"] == "1"
        ok(await api.get("/standings"))
    await answers
    ok(await api.post("/matches", json=duel("d")), 201)


async def test_large_bodies_do_not_shut_out_single_reports(api, monkeypatch):
    monkeypatch.setattr(middleware, "MAX_HELD", 0)
    problem(await api.post("/matches/batch", json={"matches": [duel(number) for number in range(100)]}), 503)
    ok(await api.post("/matches", json=duel("a")), 201)


@pytest.mark.parametrize(("limit", "value"), [("MAX_REQUESTS", 2), ("MAX_HELD", 120)])
async def test_overload_gets_503_and_passes(app, api, monkeypatch, limit, value):
    monkeypatch.setattr(middleware, "SMALL_BODY", 0)
    monkeypatch.setattr(middleware, limit, value)
    async with waiting(app, api, "ab") as answers:
        response = await api.post("/matches", json=duel("c"))
        problem(response, 503)
        assert response.headers["retry-after"] == "1"
    await answers
    ok(await api.post("/matches", json=duel("c")), 201)


@pytest.mark.parametrize("path", ["/matches", "/predict", "/import"])
async def test_an_endless_or_overlong_body_is_cut_off(api, path):
    async def endless():
        while True:
            yield b" " * 2**16

    async def stalled():
        yield b"{"
        await asyncio.Event().wait()

    assert f"{MAX_BODY:,}" in problem(await api.post(path, content=endless()), 413)
    problem(await api.post(path, content=stalled(), headers={"Content-Length": str(MAX_BODY + 1)}), 413)


@pytest.mark.parametrize(
    "sent", [b"GET /hea", b"POST /api/v1/ladders HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{"]
)
async def test_a_stalled_request_is_cut_off(app, monkeypatch, sent):
    monkeypatch.setattr(connection, "ARRIVAL_SECONDS", 0.01)
    async with connected(app) as (reader, writer):
        writer.write(sent)
        assert (await reader.read()).startswith(b"HTTP/1.1 408 ")


async def test_a_batch_has_a_limit(api):
    matches = [duel(number) for number in range(MAX_BATCH + 1)]
    assert str(MAX_BATCH) in problem(await api.post("/matches/batch", json={"matches": matches}), 422)


async def test_a_database_that_never_answers_is_unhealthy(app, api, monkeypatch):
    thawed = threading.Event()
    monkeypatch.setattr(monitoring, "HEALTH_SECONDS", 0.05)
    monkeypatch.setattr(app.state.service.database, "ping", lambda **_: thawed.wait())
    try:
        for _ in range(3):
            problem(await api.get("http://127.0.0.1/healthz"), 503)
    finally:
        thawed.set()
    monkeypatch.undo()
    ok(await api.get("http://127.0.0.1/healthz"))


async def test_answers_are_sent_at_once_on_the_standard_event_loop(app, monkeypatch):
    delays_off, made = [], connection.LimitedConnection.connection_made

    def watched(self, transport):
        made(self, transport)
        delays_off.append(transport.get_extra_info("socket").getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))

    monkeypatch.setattr(connection.LimitedConnection, "connection_made", watched)
    async with connected(app) as (reader, writer):
        writer.write(b"GET /healthz HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n")
        assert (await reader.read()).startswith(b"HTTP/1.1 200 ")
    assert [bool(each) for each in delays_off] == [True]
