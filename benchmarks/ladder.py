"""Ladders on SQLite and PostgreSQL: recording, correcting while reports go on, disk, and reading."""

import itertools
import json
import multiprocessing
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
import polars as pl
import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

import prowess
from benchmarks.harness import PROWESS, Figure, process, seconds
from benchmarks.matches import invented_tables
from prowess import Ladder, Match
from prowess.ladder import Database
from prowess.queries import histories
from prowess.queries.players import player as standing_of
from tests.databases import Postgres

Fresh = Callable[[], object]
"""Gives a context manager for an empty database."""

NAME = "game"


def run(size: float) -> Iterator[Figure]:
    count, crowd, tables = int(1_000_000 * size), int(100_000 * size), int(200_000 * size)
    five_a_side = invented_tables(tables, crowd // 5, 2, 5).with_columns(pl.col("player").str.replace("layer", ""))
    shapes = {
        f"{count:,} duels among {crowd:,}": duels(count, crowd),
        f"{count:,} duels among 1,000": duels(count, 1000),
        f"{tables:,} matches of 5 v 5": five_a_side,
    }
    with Postgres(durable=True) as server, tempfile.TemporaryDirectory() as folder:
        floors = {}
        for shape, games in shapes.items():
            games.write_csv(path := Path(folder, "games.csv"))
            floors[shape] = process([*PROWESS, "rate", path], 2)[0]
            prowess.replay(games)  # Loads the compiled engine, as a server has long since done.
        for name, fresh in (("SQLite", _sqlite), ("PostgreSQL", server.database)):
            works = [large(fresh, shape, games, floors[shape]) for shape, games in shapes.items()]
            for figure in itertools.chain(*works, waits(fresh, max(count // 4, 100_000)), busy_players(fresh, size)):
                yield replace(figure, work=f"{name}: {figure.work}")


@contextmanager
def _sqlite() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        yield str(Path(folder) / "ladder.db")


def duels(count: int, players: int, first: int = 0) -> pl.DataFrame:
    """Invented duels with ids, a second apart, the last of them recent."""
    draw = np.random.default_rng(first)
    a = draw.integers(players, size=count)
    b = (a + draw.integers(1, players, size=count)) % players
    number = pl.int_range(first, first + count, eager=True)
    start = int(time.time()) // 86_400 * 86_400 - 30 * 86_400
    return pl.DataFrame({"a": a, "b": b, "score": draw.integers(3, size=count) / 2}).with_columns(
        pl.format("p{}", "a").alias("a"),
        pl.format("p{}", "b").alias("b"),
        match=pl.format("m{}", number),
        date=pl.from_epoch(number + start),
    )


def large(fresh: Fresh, shape: str, games: pl.DataFrame, rating: float) -> Iterator[Figure]:
    with fresh() as location, Ladder.create(location, NAME) as ladder:
        yield Figure(f"import {shape}", seconds(lambda: ladder.import_matches(games), 1), "s", "`prowess rate`", rating)
        if "duels" in shape:
            limit = 500 if "://" in location else 350
            yield Figure(f"disk for each of {shape}", _bytes(location) / len(games), "B", "the target", limit, within=1)
        one = seconds(lambda: ladder.ban("p1"), 1)
        yield Figure(f"a ban from the first day, {shape}", one, "s", "`prowess rate`", rating, within=3)
        with _reporter(location) as longest_wait:
            hundred = seconds(lambda: ladder.ban([f"p{number}" for number in range(100, 200)]), 1)
            waited = longest_wait()
        yield Figure(f"100 bans while reports go on, {shape}", hundred, "s", "one ban", one, within=2)
        yield Figure(f"the longest wait of a report meanwhile, {shape}", waited, "s", "the bans", hundred, within=0.1)
        if shape.endswith("among 1,000"):
            with tempfile.TemporaryDirectory() as folder:
                yield Figure(f"export {shape}", seconds(lambda: ladder.export(Path(folder, "log.jsonl")), 1))
        elif "duels" in shape:
            yield from single_calls(fresh, ladder, shape)


def single_calls(fresh: Fresh, ladder: Ladder, shape: str) -> Iterator[Figure]:
    crowd, draw = ladder.standings(0).total, random.Random(0)
    with fresh() as small, Ladder.create(small, NAME) as few, fresh() as plain, _orm(plain) as orm:
        few.import_matches(duels(5000, 1000))
        recorders = [(ladder.record, crowd), (few.record, 1000), (orm, 1000)]
        ours, in_few, by_orm = _medians([_recording(record, among) for record, among in recorders], 300)
        yield Figure(f"one report, {shape}", ours, "µs", "among 1,000 players", in_few, within=1.5)
        yield Figure(f"one report, {shape}", ours, "µs", "a plain ORM", by_orm, at_least=2)
        late = (Match(sides=["p2", "p3"], ranks=[1, 2], date=time.time() - 0.1) for _ in itertools.count())
        yield Figure(f"one report a little late, {shape}", _medians([lambda: ladder.record(next(late))], 30)[0], "µs")
        sizes = ((ladder, crowd), (few, 1000))
        pages = [
            lambda one=one, most=most: one.standings(100, offset=draw.randrange(most - 200)) for one, most in sizes
        ]
        ranks = [lambda one=one, most=most: one.players([f"p{draw.randrange(most)}"]) for one, most in sizes]
        for work, calls in (("a page of 100 at a random depth", pages), ("a player's rank", ranks)):
            many, in_few = _medians(calls, 100)
            yield Figure(f"{work} among {crowd:,} players", many, "µs", "among 1,000", in_few, within=3)


def waits(fresh: Fresh, count: int) -> Iterator[Figure]:
    """The longest that a report waits during each kind of long job, and during a ban at a tenth of the history."""
    with fresh() as location, Ladder.create(location, NAME) as ladder:
        ladder.import_matches(duels(count // 10, 1000))
        with _reporter(location) as longest_wait:
            ladder.ban("p1")
            at_a_tenth = longest_wait()
            jobs = {
                "an import": lambda: ladder.import_matches(duels(count - count // 10, 1000, count // 10)),
                "a ban": lambda: ladder.unban("p1"),
                "a preview": lambda: ladder.ban("p1", dry_run=True),
                "a switch": lambda: ladder.switch(spread=200),
                "an upgrade": lambda: _upgrade(location),
                "a report a year late": lambda: ladder.record(
                    Match(sides=["p2", "p3"], ranks=[1, 2], date=time.time() - 365 * 86_400)
                ),
            }
            for job, work in jobs.items():
                took, waited = seconds(work, 1), longest_wait()
                yield Figure(
                    f"a report's longest wait during {job}, {count:,} duels", waited, "s", "the job", took, within=0.1
                )
                if job == "a ban":
                    yield Figure("the same", waited, "s", "at a tenth of the history", at_a_tenth, within=1.5)


def busy_players(fresh: Fresh, size: float) -> Iterator[Figure]:
    with fresh() as location, Database(location) as database:
        ladders, games = [], max(200, int(5000 * size))
        for count in (games, games // 10):
            ladders.append(database.create_ladder(f"of{count}"))
            ladders[-1].import_matches(duels(25 * count, 50))
        for work, read in (("a player's page", _page), ("a head to head", lambda one: one.head_to_head("p1", "p2"))):
            many, few = _medians([lambda ladder=ladder, read=read: read(ladder) for ladder in ladders], 40)
            yield Figure(f"{work} at {games:,} games", many, "µs", f"at {games // 10:,}", few, within=2)


def _page(ladder: Ladder) -> None:
    """What a player's page reads."""
    with ladder.reading() as source:
        standing_of(source, "p1")
        histories.history(source, "p1", 25)
        source.curve("p1", 400)
        source.rivals("p1", 5)


def _upgrade(location: str) -> None:
    """Marks the ladder as rated by an earlier revision, and opens it."""
    with Database(location) as database, database.writing() as sql:
        settings = json.loads(sql.run(f"SELECT settings FROM ladders{sql.lock_row}")[0][0]) | {"revision": 0}
        sql.run("UPDATE ladders SET settings = ?", json.dumps(settings))
    with Ladder.open(location, NAME) as ladder:
        ladder.standings(1)


def _bytes(location: str) -> int:
    if "://" not in location:
        return os.path.getsize(location)
    with Database(location) as database:
        return int(database.query("SELECT sum(pg_total_relation_size(relid))::int8 FROM pg_stat_user_tables")[0][0])


@contextmanager
def _reporter(location: str) -> Iterator[Callable[[], float]]:
    """Another process reports a match every few milliseconds. The function gives its longest wait since last asked."""
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context("spawn").Process(target=_report, args=(location, theirs))
    child.start()

    def longest_wait() -> float:
        ours.send("?")
        return ours.recv()

    try:
        longest_wait()
        yield longest_wait
    finally:
        child.kill()
        child.join()


def _report(location: str, pipe: Connection) -> None:
    database, longest = Database(location), 0.0
    database.start_upkeep = lambda name: None  # The measured process does all the long jobs.
    record = _recording(database.ladder(NAME).record, 100, "live")
    while True:
        longest = max(longest, seconds(record, 1))
        if pipe.poll(0.01):
            pipe.recv()
            pipe.send(longest)
            longest = 0.0


def _medians(calls: list[Callable[[], object]], rounds: int) -> list[float]:
    """Each call's median in µs. They take turns, so that all meet the same disk and machine."""
    times = [[seconds(call, 1) for call in calls] for _ in range(rounds)]
    return [1e6 * statistics.median(column) for column in zip(*times, strict=True)]


def _recording(record: Callable[[Match], object], players: int, prefix: str = "new") -> Callable[[], object]:
    ids, draw = itertools.count(), random.Random(0)
    return lambda: record(
        Match(id=f"{prefix}{next(ids)}", sides=[f"p{one}" for one in draw.sample(range(players), 2)], ranks=[1, 2])
    )


class Base(DeclarativeBase):
    pass


class Player(Base):
    __tablename__ = "player"
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[float] = mapped_column(index=True)
    state: Mapped[dict] = mapped_column(sa.JSON)


class Game(Base):
    __tablename__ = "game"
    id: Mapped[str] = mapped_column(primary_key=True)
    date: Mapped[float] = mapped_column(index=True)
    winner: Mapped[str]
    loser: Mapped[str]


class Change(Base):
    __tablename__ = "change"
    player: Mapped[str] = mapped_column(primary_key=True)
    game: Mapped[str] = mapped_column(primary_key=True)
    before: Mapped[float]
    after: Mapped[float]


@contextmanager
def _orm(location: str) -> Iterator[Callable[[Match], None]]:
    """What one would write by hand: the same system, as durable, with a commit for each match."""
    url = location.replace("://", "+psycopg://") if "://" in location else f"sqlite:///{location}"
    engine, system = sa.create_engine(url), prowess.system()
    if "://" not in location:
        with engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    Base.metadata.create_all(engine)

    def record(match: Match) -> None:
        with Session(engine) as session, session.begin():
            if session.get(Game, match.id):
                return
            names, now = [side[0] for side in match.sides], time.time()
            players = [session.get(Player, name) or Player(name=name) for name in names]
            before = [prowess.Rating.from_dict(one.state) if one.state else system.rating() for one in players]
            for player, old, new in zip(players, before, system.duel(*before, 1, at=now), strict=True):
                player.value, player.state = new.value, new.to_dict()
                session.add_all([player, Change(player=player.name, game=match.id, before=old.value, after=new.value)])
            session.add(Game(id=match.id, date=now, winner=names[0], loser=names[1]))

    yield record
    engine.dispose()
