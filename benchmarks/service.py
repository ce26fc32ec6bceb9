"""`prowess serve` with the default system under wrk at 64 connections, on loopback."""

import itertools
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks import service_peers
from benchmarks.harness import PROWESS, Figure
from prowess.ladder import Database
from prowess.ladder.keys import Keys
from tests.databases import Postgres
from tests.web.servers import Server, wait_until

SECONDS = 2
MATCHES, PLAYERS, RACES = 250_000, 25_000, 100
_RUNS = itertools.count(1)


class Load(NamedTuple):
    rate: float
    p99: float


def wrk(url, kind, players, key="", seconds=SECONDS, connections=64):
    script = Path(__file__).with_suffix(".lua")
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=60s", "-s", script]
    command += ["-H", f"Authorization: Bearer {key}", url, "--", kind, str(players), str(next(_RUNS))]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rate, p99, failed = map(float, report.splitlines()[-1].split())
    if failed:
        raise RuntimeError(f"some requests failed:\n{report}")
    return Load(rate, p99)


def warm_wrk(*arguments):
    wrk(*arguments, seconds=1)
    return wrk(*arguments, seconds=3)


@contextmanager
def peers(url):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()

    def listening():
        with socket.socket() as client:
            return client.connect_ex(address) == 0

    with subprocess.Popen([sys.executable, "-m", "benchmarks.service_peers", str(address[1]), url]) as server:
        try:
            wait_until(listening)
            yield f"http://127.0.0.1:{address[1]}"
        finally:
            server.kill()


def fill(location, count, players):
    """Imports invented duels, ten seconds apart."""
    draw, numbers = np.random.default_rng(0), np.arange(count)
    frame = pl.DataFrame({"n": numbers, "a": numbers % players, "step": draw.integers(1, players, count)})
    frame = frame.select(
        match=pl.format("m{}", "n"),
        date=pl.datetime(2024, 1, 1) + pl.duration(seconds=pl.col("n") * 10),
        winner=pl.format("p{}", "a"),
        loser=pl.format("p{}", (pl.col("a") + pl.col("step")) % players),
    )
    with TemporaryDirectory() as folder:
        frame.write_csv(path := Path(folder, "history.csv"))
        subprocess.run([*PROWESS, "ladder", "import", "game", path, "--db", location], capture_output=True, check=True)


def measure(location, orm_url, matches, players):
    service_peers.fill(orm_url, matches, players)
    with peers(orm_url) as url:
        orm, bare = warm_wrk(f"{url}/orm", "match", players), warm_wrk(f"{url}/bare", "match", players)
    with Database(location) as database:
        database.create_ladder("game", public=True)
        database.create_ladder("races", "glicko2")
        key, _ = Keys(database).create("admin")
    fill(location, matches, players)

    with Server(location) as server, server.client(key, "/api/v1/ladders") as client:
        url, pages = f"{client.base_url}game", f"{server.url}/ladders/game"
        post = warm_wrk(f"{url}/matches", "match", players, key)
        yield Figure("POST of one match", post.rate, "/s", "bare endpoint", bare.rate, at_least=0.3)
        yield Figure("POST of one match", post.rate, "/s", "plain ORM", orm.rate, at_least=5)
        yield Figure("its p99", post.p99, "ms", "bare endpoint", bare.p99, within=3)
        alone = wrk(f"{url}/matches", "match", players, key, seconds=1, connections=1)
        yield Figure("POST of one match from one connection", alone.rate, "/s")
        top = wrk(f"{url}/standings", "get", players, key)
        yield Figure("top 100", top.rate, "/s", "bare endpoint", bare.rate, at_least=1 / 3)
        player = wrk(f"{url}/players/", "player", players, key)
        yield Figure("a player with rank", player.rate, "/s", "bare endpoint", bare.rate, at_least=1 / 3)
        yield Figure("the leaderboard page", wrk(pages, "get", 0, seconds=1).rate, "/s")
        profiles, before = wrk(f"{pages}/player?id=", "player", players), 109 if "://" in location else 149
        yield Figure("players' pages", profiles.rate, "/s", "0.1.0, as published", before, at_least=3)

        client.post("/game/players/p0/ban?dry_run=true").raise_for_status()  # This starts the process for long jobs.
        yield from reports_during(client, "game", "a ban from the first day", "/players/p1/ban", {}, target=10)
        races = [{"id": race, "sides": [*range(1000)], "ranks": [*range(1000)]} for race in range(RACES)]
        batch = f"a batch of {RACES} races of 1,000 under glicko2"
        yield from reports_during(client, "races", batch, "/matches/batch", {"matches": races})

        batches = wrk(f"{url}/matches/batch", "batch", players, key, seconds=3, connections=2)
        yield Figure("batches of 1,000", batches.rate * 1000, "matches/s")


def reports_during(client, ladder, work, path, body, target=None):
    """The longest that a report waits, of those sent one after another to a ladder during a long request."""
    waits = []
    with ThreadPoolExecutor() as thread:
        running = thread.submit(client.post, f"/{ladder}{path}", json=body)
        while not (waits and running.done()):
            match = {"id": f"during-{len(waits)}", "sides": ["p2", "p3"], "ranks": [1, 2]}
            waits.append(client.post(f"/{ladder}/matches", json=match).raise_for_status().elapsed.total_seconds())
            time.sleep(0.01)
    took = running.result().raise_for_status().elapsed.total_seconds()
    yield Figure(f"the longest wait of a report during {work}", max(waits), "s", "all of it", took, at_least=target)


def run(size: float) -> Iterator[Figure]:
    sizes = int(MATCHES * size), int(PLAYERS * size)
    with TemporaryDirectory() as folder:
        for figure in measure(f"{folder}/prowess.db", f"sqlite:///{folder}/orm.db", *sizes):
            yield replace(figure, work=f"SQLite: {figure.work}")
    with Postgres(durable=True) as postgres, postgres.database() as url, postgres.database() as other:
        for figure in measure(url, other.replace("postgresql:", "postgresql+psycopg:"), *sizes):
            yield replace(figure, work=f"PostgreSQL: {figure.work}")
