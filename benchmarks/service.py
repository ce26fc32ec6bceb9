"""`prowess serve` with the default system under wrk at 64 connections, on loopback."""

import itertools
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks import service_peers
from benchmarks.harness import PROWESS, Figure, process
from prowess.ladder import Database
from prowess.web.keys import Keys
from tests.databases import Postgres
from tests.web.servers import Server, wait_until

SECONDS = 4
_RUNS = itertools.count(1)


class Load(NamedTuple):
    rate: float
    p99: float


def wrk(url, kind, players, key="", seconds=SECONDS):
    command = [
        "wrk",
        "-t1",
        "-c64",
        f"-d{seconds}s",
        "--timeout=60s",
        "-s",
        Path(__file__).with_suffix(".lua"),
    ]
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


def write_history(path, matches, players):
    draw, numbers = np.random.default_rng(6), np.arange(matches)
    first = numbers % players  # so that everyone has played
    frame = pl.DataFrame(
        {"n": numbers, "a": first, "b": (first + draw.integers(1, players, matches)) % players}
    )
    frame.select(
        match=pl.format("m{}", "n"),
        date=pl.datetime(2024, 1, 1) + pl.duration(seconds=pl.col("n") * 10),
        winner=pl.format("p{}", "a"),
        loser=pl.format("p{}", "b"),
    ).write_csv(path)


def stored_bytes(database, location):
    if "://" in location:
        return database.query("SELECT pg_database_size(current_database())")[0][0]
    return database.query("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0][0]


def measure(label, location, orm_url, history, matches, players):
    service_peers.fill(orm_url, matches, players)
    with peers(orm_url) as url:
        bare, orm = warm_wrk(f"{url}/bare", "match", players), warm_wrk(f"{url}/orm", "match", players)

    with Database(location) as database:
        ladder, (key, _) = database.create_ladder("game"), Keys(database).create("admin")
        empty = stored_bytes(database, location)
        importing, _ = process([*PROWESS, "ladder", "import", "game", history, "--db", location], repeats=1)
        imported = stored_bytes(database, location)
        yield Figure(f"{label}: stored for an imported duel", (imported - empty) / matches, "bytes")

        with Server(location) as server, server.client(key, "/api/v1/ladders/game") as client:
            url = str(client.base_url)
            post = warm_wrk(f"{url}matches", "match", players, key)
            yield Figure(
                f"{label}: POST of one match", post.rate, "/s", "bare endpoint", bare.rate, at_least=0.5
            )
            yield Figure(f"{label}: POST of one match", post.rate, "/s", "plain ORM", orm.rate, at_least=10)
            yield Figure(f"{label}: its p99", post.p99, "ms", "bare endpoint", bare.p99, within=3)

            for work, path, kind in (
                ("top 100", "standings", "get"),
                ("a player with rank", "players", "player"),
            ):
                rate = warm_wrk(url + path, kind, players, key).rate
                yield Figure(f"{label}: {work}", rate, "/s", "bare endpoint", bare.rate, at_least=1 / 3)

            before, started = ladder.info().matches, time.perf_counter()
            wrk(f"{url}matches/batch", "batch", players, key)
            # wrk leaves batches in the queue. They are done when an empty one behind them is.
            client.post("/matches/batch", json={"matches": []}).raise_for_status()
            rate = (ladder.info().matches - before) / (time.perf_counter() - started)
            yield Figure(
                f"{label}: batches of 1,000",
                rate,
                "matches/s",
                "`ladder import`",
                matches / importing,
                at_least=0.5,
            )
            grown = (stored_bytes(database, location) - imported) / (ladder.info().matches - matches)
            yield Figure(f"{label}: stored for a reported duel", grown, "bytes")

            with ThreadPoolExecutor() as thread:
                voiding, waits = thread.submit(client.post, f"/matches/m{matches * 9 // 10}/void"), []
                while not voiding.done():
                    waits.append(wrk(f"{url}standings", "get", players, key, seconds=1))
                took = voiding.result().raise_for_status().elapsed.total_seconds()
            later = ladder.info().matches - matches * 9 // 10
            during = f"{label}: top 100 during a void of {took:.0f} s with {later:,} later matches"
            yield Figure(during, sum(load.rate for load in waits) / len(waits), "/s")
            yield Figure(f"{label}: its p99 in the worst second", max(load.p99 for load in waits), "ms")


def run(size: float) -> Iterator[Figure]:
    sizes = int(1_000_000 * size), int(100_000 * size)
    with TemporaryDirectory() as folder:
        history = Path(folder, "history.csv")
        write_history(history, *sizes)
        yield from measure("SQLite", f"{folder}/prowess.db", f"sqlite:///{folder}/orm.db", history, *sizes)
        with Postgres(durable=True) as postgres, postgres.database() as url, postgres.database() as other:
            orm_url = other.replace("postgresql:", "postgresql+psycopg:")
            yield from measure("PostgreSQL", url, orm_url, history, *sizes)
