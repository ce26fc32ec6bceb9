"""What earlier releases stored opens whole. If this fails, mend the code: never make the files again."""

import gzip
import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from prowess.ladder import Database
from prowess.ladder.store.schema import REVISION, TABLES
from prowess.systems import System
from tests.ladder.model import Clock, duel
from tests.ladder.stored.make import FOLDER, RETRIED, ROWS_WITHOUT_IDS, fill, snapshot

FORMATS = range(1, int(REVISION) + 1)


def stored(number, name):
    return gzip.decompress((FOLDER / f"format_{number}.{name}.gz").read_bytes())


def seen(number):
    return json.loads(stored(number, "seen.json"))


def assert_whole(ladder, number, scratch):
    expected = seen(number)[ladder.name]
    ratings, log = snapshot(ladder)
    assert log == pytest.approx(expected[-len(log) :], abs=1e-9)
    upgrades = [event for event in ladder.audit() if event.kind == "upgrade"]
    if upgrades:
        # The formulas have changed since, so the ratings are those that the same steps give today.
        with Database(scratch / "today.db", clock=Clock()) as today:
            expected = snapshot(fill(today.create_ladder("today", System.from_dict(ladder.info().settings)), number))[0]
        ratings, expected = (
            [re.sub("erased-.*", "", one) if isinstance(one, str) else one for one in each]
            for each in (ratings, expected)
        )
    assert len(upgrades) <= 1
    assert ratings == pytest.approx(expected[: len(ratings)], abs=1e-9), "other ratings: raise the system's revision"
    assert ladder.verify().problems == []
    assert ladder.match("m5").version == 2
    feed = [change.match for change in ladder.changes(limit=1000).changes if change.kind == "match"]
    assert sorted(feed) == sorted(match.id for match in ladder.matches(1000).matches)
    ladder.unmerge("p7")
    assert ladder.player("p7").player == "p7"
    ladder.merge("p7", "p6")
    assert not ladder.record(RETRIED).new
    again = ladder.import_matches(ROWS_WITHOUT_IDS)
    assert (again.added, again.edited, again.removed) == (0, [], [])
    assert ladder.record(duel("late", "p1", "p2", day=2)).new
    assert ladder.verify().problems == []


@pytest.mark.parametrize(("number", "name"), [(number, name) for number in FORMATS for name in seen(number)])
def test_a_stored_sqlite_file(number, name, tmp_path, clock):
    (tmp_path / "old.db").write_bytes(stored(number, "db"))
    with Database(tmp_path / "old.db", clock=clock) as store:
        assert_whole(store.ladder(name), number, tmp_path)


@pytest.mark.parametrize("number", FORMATS)
def test_a_stored_postgres_database(number, postgres_url, clock, tmp_path):
    with psycopg.connect(postgres_url) as connection:
        connection.execute(stored(number, "sql"))
    with Database(postgres_url, clock=clock) as store:
        assert_whole(store.ladder("elo"), number, tmp_path)


@pytest.mark.parametrize("number", FORMATS)
def test_a_stored_export(number, store, tmp_path):
    (tmp_path / "old.jsonl").write_bytes(stored(number, "jsonl"))
    store.restore_ladder("elo", tmp_path / "old.jsonl")
    assert_whole(store.ladder("elo"), number, tmp_path)


def test_an_export_of_format_1_counts_every_amendment(tmp_path):
    *lines, end = map(json.loads, stored(1, "jsonl").splitlines())
    (amendment,) = [line for line in lines if line.get("kind") == "amend" and line["match"] == "m5"]
    lines += [amendment | {"number": end["events"] + 1}, end | {"events": end["events"] + 1}]
    (tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, lines)))
    with Database(tmp_path / "new.db") as store:
        store.restore_ladder("elo", tmp_path / "old.jsonl")
        assert store.ladder("elo").match("m5").version == 3


KILLED_MIGRATION = """
import os, signal, sys
from prowess.ladder import Database
from prowess.ladder.store.migrations import club_tables
club_tables.create_tables = lambda: os.kill(os.getpid(), signal.SIGKILL)  # It is the last step.
Database(sys.argv[1])
"""


def test_a_migration_that_is_killed_leaves_format_1(database, tmp_path, clock):
    def contents():
        with closing((psycopg if "://" in database else sqlite3).connect(database)) as connection:
            tables = ("prowess_format", "ladders", "matches", "players", "history", "checkpoints", "fences")
            return [connection.execute(f"SELECT * FROM {table}").fetchall() for table in tables]

    if "://" in database:
        with psycopg.connect(database) as connection:
            connection.execute(stored(1, "sql"))
    else:
        Path(database).write_bytes(stored(1, "db"))
    before = contents()
    assert subprocess.run([sys.executable, "-c", KILLED_MIGRATION, database]).returncode == -9
    assert contents() == before
    with Database(database, clock=clock) as store:
        assert_whole(store.ladder("elo"), 1, tmp_path)


def test_the_migrations_make_the_tables_that_the_code_expects(postgres_url):
    columns = "SELECT column_name::text, udt_name::text FROM information_schema.columns WHERE table_name::text = ?"
    with Database(postgres_url) as store:
        for table, expected in TABLES.items():
            assert dict(store.query(columns, table)) == expected
