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
from benchmarks.harness import PROWESS, Figure, process
from prowess.ladder import Database
from prowess.ladder.keys import Keys
from tests.databases import Postgres
from tests.web.servers import Server, wait_until

SECONDS = 4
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
    return wrk(*arguments)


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


def import_rate(location, first, count, players):
    """Matches a second for `prowess ladder import` of a new file."""
    draw, numbers = np.random.default_rng(first), np.arange(first, first + count)
    frame = pl.DataFrame({"n": numbers, "a": numbers % players, "step": draw.integers(1, players, count)})
    frame = frame.select(
        match=pl.format("m{}", "n"),
        date=pl.datetime(2024, 1, 1) + pl.duration(seconds=pl.col("n") * 10),
        winner=pl.format("p{}", "a"),
        loser=pl.format("p{}", (pl.col("a") + pl.col("step")) % players),
    )
    with TemporaryDirectory() as folder:
        frame.write_csv(path := Path(folder, "history.csv"))
        return count / process([*PROWESS, "ladder", "import", "game", path, "--db", location], repeats=1)[0]


def stored_bytes(database, location):
    if "://" in location:
        return database.query("SELECT pg_database_size(current_database())")[0][0]
    return database.query("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0][0]


def measure(location, orm_url, matches, players):
    service_peers.fill(orm_url, matches, players)
    with Database(location) as database:
        ladder, (key, _) = database.create_ladder("game", public=True), Keys(database).create("admin")
        # The last fifth goes into a ladder that holds the players already, as batches do.
        most = matches * 4 // 5
        first_import = import_rate(location, 0, most, players)
        later_import = import_rate(location, most, matches - most, players)
        imported = stored_bytes(database, location)
        yield Figure("stored for an imported duel", imported / matches, "bytes")

        with peers(orm_url) as url:
            orm, bare = warm_wrk(f"{url}/orm", "match", players), warm_wrk(f"{url}/bare", "match", players)

        with Server(location) as server, server.client(key, "/api/v1/ladders/game") as client:
            url = str(client.base_url)
            post = warm_wrk(f"{url}matches", "match", players, key)
            yield Figure("POST of one match", post.rate, "/s", "bare endpoint", bare.rate, at_least=0.5)
            yield Figure("POST of one match", post.rate, "/s", "plain ORM", orm.rate, at_least=10)
            yield Figure("its p99", post.p99, "ms", "bare endpoint", bare.p99, within=3)
            alone = wrk(f"{url}matches", "match", players, key, seconds=1, connections=1)
            yield Figure("POST of one match from one connection", alone.rate, "/s")
            top = warm_wrk(f"{url}standings", "get", players, key)
            yield Figure("top 100", top.rate, "/s", "bare endpoint", bare.rate, at_least=1 / 3)
            player = warm_wrk(f"{url}players/", "player", players, key)
            yield Figure("a player with rank", player.rate, "/s", "bare endpoint", bare.rate, at_least=1 / 3)
            pages = f"{server.url}/ladders/game"
            yield Figure("the leaderboard page", wrk(pages, "get", 0, seconds=2).rate, "/s")
            yield Figure("players' pages", wrk(f"{pages}/player?id=", "player", players, seconds=2).rate, "/s")

            client.get(f"{pages}/player?id=p0").raise_for_status()  # The pages that wrk left waiting are done.
            yield from reads_during_a_void(client, key, matches * 9 // 10, ladder.info().matches)

            before, started = ladder.info().matches, time.perf_counter()
            wrk(f"{url}matches/batch", "batch", players, key, seconds=12)  # A round of them takes seconds.
            # wrk leaves batches in the queue. They are done when an empty one behind them is.
            client.post("/matches/batch", json={"matches": []}).raise_for_status()
            batches = "batches of 1,000", (ladder.info().matches - before) / (time.perf_counter() - started)
            yield Figure(*batches, "matches/s", "`ladder import` into it", later_import, at_least=0.5)
            yield Figure(*batches, "matches/s", "`ladder import` into an empty ladder", first_import)
            alone = wrk(f"{url}matches/batch", "batch", players, key, seconds=3, connections=1)
            yield Figure("batches of 1,000 from one connection", alone.rate * 1000, "matches/s")
            grown = stored_bytes(database, location) - imported
            yield Figure("stored for a reported duel", grown / (ladder.info().matches - matches), "bytes")


def reads_during_a_void(client, key, number, stored):
    with ThreadPoolExecutor() as thread:
        voiding, loads = thread.submit(client.post, f"/matches/m{number}/void"), []
        while not (loads and voiding.done()):
            loads.append(wrk(f"{client.base_url}standings", "get", 0, key, seconds=1))
    took = voiding.result().raise_for_status().elapsed.total_seconds()
    yield Figure(f"a void with {stored - number:,} later matches, under reads", took)
    yield Figure("top 100 meanwhile", sum(load.rate for load in loads) / len(loads), "/s")
    yield Figure("its p99 in the worst second", max(load.p99 for load in loads), "ms")


def run(size: float) -> Iterator[Figure]:
    sizes = int(1_000_000 * size), int(100_000 * size)
    with TemporaryDirectory() as folder:
        for figure in measure(f"{folder}/prowess.db", f"sqlite:///{folder}/orm.db", *sizes):
            yield replace(figure, work=f"SQLite: {figure.work}")
    with Postgres(durable=True) as postgres, postgres.database() as url, postgres.database() as other:
        for figure in measure(url, other.replace("postgresql:", "postgresql+psycopg:"), *sizes):
            yield replace(figure, work=f"PostgreSQL: {figure.work}")
