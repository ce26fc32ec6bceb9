"""What differs from one installation of SQLite or PostgreSQL to the next."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from prowess import InvalidInputError, Ladder, StorageError
from prowess.ladder import Database
from prowess.ladder.store import connections
from prowess.ladder.store.sqlite import Sqlite
from tests.ladder.model import duel


def test_no_connection_can_write_during_a_checkpoint(tmp_path, monkeypatch):
    path, run, refused = tmp_path / "club.db", Sqlite.run, []

    def try_to_write_first(sql, statement, *values):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(path, timeout=0)) as intruder, pytest.raises(sqlite3.OperationalError):
                intruder.execute("BEGIN IMMEDIATE")
            refused.append(statement)
        return run(sql, statement, *values)

    monkeypatch.setattr(Sqlite, "run", try_to_write_first)
    monkeypatch.setattr(connections, "LOG_BYTES", 0)
    with Database(path) as store:
        ladder = store.create_ladder("club")
        with ThreadPoolExecutor(3) as threads:
            list(threads.map(ladder.record, [duel(f"g{number // 2}", "ann", "ben") for number in range(40)]))
        ladder.erase("ann")
        assert len(refused) > 20
        assert store.query("PRAGMA wal_autocheckpoint") == [(0,)]
        assert store.query("PRAGMA fullfsync") == [(1,)]
        assert store.query("PRAGMA integrity_check") == [("ok",)]


def test_a_copy_gets_its_write_ahead_log_back(tmp_path):
    Ladder.create(tmp_path / "club.db", "club").close()
    with closing(sqlite3.connect(tmp_path / "club.db")) as original:
        original.execute("VACUUM INTO ?", [str(tmp_path / "copy.db")])
    with Database(tmp_path / "copy.db") as copy:
        assert copy.query("PRAGMA journal_mode") == [("wal",)]


def test_an_old_sqlite_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(StorageError, match=r"SQLite 3\.35\.0 or newer"):
        Database(tmp_path / "club.db")


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_database_that_cannot_hold_every_name_is_refused_at_once(postgres, encoding):
    postgres.execute(f"CREATE DATABASE in_{encoding} ENCODING {encoding} TEMPLATE template0")
    with pytest.raises(StorageError, match=f"encoding {encoding}.*UTF8"):
        Database(postgres.url(f"in_{encoding.lower()}"))


def test_every_form_of_connection_string(postgres, postgres_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, host = postgres_url.rpartition("/")[2], f"127.0.0.1:{postgres.port}"
    Ladder.create(postgres_url, "club").close()
    for location in (
        f"postgresql://prowess:hunter2@{host},{host}/{name}",
        f"postgres://prowess@{host}/{name}?password=hunter2",
        f"host=127.0.0.1 port={postgres.port} user=prowess password=hunter2 dbname={name}",
    ):
        with Ladder.open(location, "club") as ladder:
            assert "hunter2" not in repr(ladder)
            assert repr(ladder).count(host) == max(1, location.count(host))
    for location in (
        f"Host=127.0.0.1;Port={postgres.port};Username=prowess;Password=hunter2",
        f"postgresql:/prowess:hunter2@{host}/{name}",
        f"prowess:hunter2@{host}",
    ):
        with pytest.raises(InvalidInputError, match=r"^a database is the path of a file, or a URL"):
            Database(location)
    assert list(tmp_path.iterdir()) == []


def test_connections_to_a_server_that_now_only_reads_are_dropped(postgres_url):
    with Database(postgres_url) as store:
        ladder = store.create_ladder("club")
        store.query("SET default_transaction_read_only = on")
        with pytest.raises(StorageError, match="read-only"):
            ladder.record(duel("g1", "ann", "ben"))
        assert ladder.record(duel("g1", "ann", "ben")).new


def test_a_ping_that_writes_does_not_wait_for_a_writer(store):
    store.ping(write=True)
    with store.writing() as sql:
        sql.run("UPDATE ladders SET version = version")
        store.ping(write=True)
    assert store.query("SELECT version_num FROM prowess_format") == [("2",)]
