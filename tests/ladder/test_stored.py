"""What earlier releases stored opens whole. If this fails, mend the code: never make the files again."""

import gzip
import json

import psycopg
import pytest

from prowess import ConflictError
from prowess.ladder import Database
from prowess.ladder.store.schema import TABLES
from tests.ladder.model import duel
from tests.ladder.stored.make import FOLDER, RETRIED, ROWS_WITHOUT_IDS, snapshot

FORMATS = [1]


def stored(number, name):
    return gzip.decompress((FOLDER / f"format_{number}.{name}.gz").read_bytes())


def seen(number):
    return json.loads(stored(number, "seen.json"))


def assert_whole(ladder, expected):
    assert snapshot(ladder) == pytest.approx(expected, abs=1e-9)
    try:
        ladder.void("m0", dry_run=True)
    except ConflictError:
        ladder.switch()  # The system has a new revision, and says so.
    assert ladder.verify().problems == [], "the same parameters give other ratings: raise the system's revision"
    assert not ladder.record(RETRIED).new
    again = ladder.import_matches(ROWS_WITHOUT_IDS)
    assert (again.added, again.edited, again.removed) == (0, [], [])
    assert ladder.record(duel("late", "p1", "p2", day=2)).new
    assert ladder.verify().problems == []


@pytest.mark.parametrize(("number", "name"), [(number, name) for number in FORMATS for name in seen(number)])
def test_a_stored_sqlite_file(number, name, tmp_path, clock):
    (tmp_path / "old.db").write_bytes(stored(number, "db"))
    with Database(tmp_path / "old.db", clock=clock) as store:
        assert_whole(store.ladder(name), seen(number)[name])


@pytest.mark.parametrize("number", FORMATS)
def test_a_stored_postgres_database(number, postgres_url, clock):
    with psycopg.connect(postgres_url) as connection:
        connection.execute(stored(number, "sql"))
    with Database(postgres_url, clock=clock) as store:
        assert_whole(store.ladder("elo"), seen(number)["elo"])


@pytest.mark.parametrize("number", FORMATS)
def test_a_stored_export(number, store, tmp_path):
    (tmp_path / "old.jsonl").write_bytes(stored(number, "jsonl"))
    store.restore_ladder("elo", tmp_path / "old.jsonl")
    assert_whole(store.ladder("elo"), seen(number)["elo"])


def test_the_migrations_make_the_tables_that_the_code_expects(postgres_url):
    columns = "SELECT column_name::text, udt_name::text FROM information_schema.columns WHERE table_name::text = ?"
    with Database(postgres_url) as store:
        for table, expected in TABLES.items():
            assert dict(store.query(columns, table)) == expected
