"""Ladders on SQLite and PostgreSQL: recording, importing, correcting and reading."""

import itertools
import random
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import polars as pl
import psycopg
import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

import prowess
from benchmarks.harness import Figure, seconds
from prowess import Ladder, Match
from prowess.ladder import Database
from prowess.ladder.store.schema import TABLES
from tests.databases import Postgres

Fresh = Callable[[], object]
"""Gives a context manager for an empty database."""


def run(size: float) -> Iterator[Figure]:
    with _sqlite() as location, Ladder.create(location, "warm") as ladder:
        ladder.import_matches(duels(80_000, 100))  # loads the compiled engine
    with Postgres(durable=True) as server:
        for name, fresh in (("SQLite", _sqlite), ("PostgreSQL", server.database)):
            for work in (import_and_record, void, reads):
                for figure in work(fresh, size):
                    yield Figure(**vars(figure) | {"work": f"{name}: {figure.work}"})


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


def import_and_record(fresh: Fresh, size: float) -> Iterator[Figure]:
    count, players = int(1_000_000 * size), int(100_000 * size)
    games = duels(count, players)
    with fresh() as large, Ladder.create(large, "large") as ladder:
        ours = seconds(lambda: ladder.import_matches(games), 1)
        with Database(large) as database:
            tables = ("matches", "players", "history", "checkpoints")
            rows = {table: database.query(f"SELECT {', '.join(TABLES[table])} FROM {table}") for table in tables}
        work = f"import {count:,} matches among {players:,} players"
        yield Figure(work, ours, "s", "the driver's bare insert", bare_insert(fresh, rows), within=1.5)
        del rows

        with fresh() as small, Ladder.create(small, "small") as few, fresh() as plain, _orm(plain) as orm:
            few.import_matches(duels(1000, 100))
            recorders = [(ladder.record, players), (few.record, 100), (orm, 100)]
            ours, in_few, by_orm = _medians([_recording(record, among) for record, among in recorders], 400)
    work = f"one record among {count:,} matches"
    yield Figure(work, ours, "µs", "among 1,000", in_few, within=1.5)
    yield Figure(work, ours, "µs", "a plain ORM", by_orm, at_least=2)


def void(fresh: Fresh, size: float) -> Iterator[Figure]:
    earlier, later = int(300_000 * size), int(100_000 * size)
    with fresh() as location, Ladder.create(location, "chess") as ladder:
        ladder.import_matches(duels(earlier, 1000))
        games = duels(later, 1000, earlier)
        importing = seconds(lambda: ladder.import_matches(games), 1)
        ours = seconds(lambda: ladder.void(f"m{earlier - 1}"), 1)
    work = f"void a match with {later:,} after it and {earlier:,} before"
    yield Figure(work, ours, "s", "importing the later ones", importing, within=1.5)


def reads(fresh: Fresh, size: float) -> Iterator[Figure]:
    counts, draw = (int(1_000_000 * size), 10_000), random.Random(0)
    with fresh() as location, Database(location) as database:
        pages, ranks = [], []
        for count in counts:
            ladder = database.create_ladder(f"of{count}", prowess.Glicko2(provisional_games=0))
            # A chain, so that everyone has played and ratings differ.
            chain = pl.int_range(count - 1, eager=True)
            ladder.import_matches(
                duels(count - 1, 2).with_columns(a=pl.format("p{}", chain), b=pl.format("p{}", chain + 1))
            )
            pages.append(lambda ladder=ladder, count=count: ladder.standings(100, offset=draw.randrange(count - 100)))
            ranks.append(lambda ladder=ladder, count=count: ladder.player(f"p{draw.randrange(count)}"))
        for work, calls in (("a page of 100 at a random depth", pages), ("a player's rank", ranks)):
            many, few = _medians(calls, 300)
            yield Figure(f"{work} among {counts[0]:,} players", many, "µs", "among 10,000", few, within=3)


def _medians(calls: list[Callable[[], object]], rounds: int) -> list[float]:
    """Each call's median in µs. They take turns, so that all meet the same disk and machine."""
    times = [[seconds(call, 1) for call in calls] for _ in range(rounds)]
    return [1e6 * statistics.median(column) for column in zip(*times, strict=True)]


def _recording(record: Callable[[Match], object], players: int) -> Callable[[], object]:
    ids, draw = itertools.count(), random.Random(0)
    return lambda: record(
        Match(id=f"new{next(ids)}", sides=[f"p{one}" for one in draw.sample(range(players), 2)], ranks=[1, 2])
    )


def bare_insert(fresh: Fresh, rows: dict[str, list[tuple]]) -> float:
    """The driver's fastest way to commit the very rows that an import stored, to the same empty tables."""
    with fresh() as location:
        Database(location).close()
        if "://" in location:
            with psycopg.connect(location) as connection:
                return seconds(lambda: _copy(connection, rows), 1)
        with closing(sqlite3.connect(location)) as connection:
            connection.executescript("PRAGMA synchronous = FULL; PRAGMA cache_size = -65536")
            return seconds(lambda: _insert(connection, rows), 1)


def _copy(connection: psycopg.Connection, rows: dict[str, list[tuple]]) -> None:
    for table, listed in rows.items():
        with connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(list(TABLES[table].values()))
            for row in listed:
                copy.write_row(row)
    connection.commit()


def _insert(connection: sqlite3.Connection, rows: dict[str, list[tuple]]) -> None:
    """Many rows to a statement, which beats `executemany`."""
    for table, listed in rows.items():
        one = f"({','.join('?' * len(TABLES[table]))})"
        for start in range(0, len(listed), 256):
            part = listed[start : start + 256]
            statement = f"INSERT OR ROLLBACK INTO {table} VALUES {','.join([one] * len(part))}"
            connection.execute(statement, list(itertools.chain.from_iterable(part)))
    connection.commit()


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
