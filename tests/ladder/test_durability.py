"""Nothing acknowledged is lost or doubled, whatever else is going on."""

import random
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

from prowess import FileError, Ladder, NotFoundError, StorageError
from prowess.ladder import Database
from prowess.ladder.store.handle import Store
from tests.databases import Postgres
from tests.ladder.model import duel, logged, replayed, values
from tests.ladder.writer import steps
from tests.support import ROOT, invented_matches, run


@pytest.fixture
def club(database):
    with Ladder.create(database, "club") as ladder:
        yield ladder


def writer(database, seed, count):
    command = [sys.executable, "-m", "tests.ladder.writer", database, str(seed), str(count)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)


def assert_holds_just(ladder, done):
    matches = {match.id: match for _, some in done for match in some}
    voided = {some[0].id for action, some in done if action == "void"}
    log = logged(ladder)
    assert sorted(match.id for match in log) == sorted(matches)
    assert {match.id for match in log if match.voided} == voided
    assert values(ladder) == replayed([matches[match.id] for match in log if not match.voided], "adaptive")
    assert ladder.verify().problems == []


def test_processes_write_at_once(database, club):
    seeds = [1, 1, 2, 3]  # two of them race with the very same reports
    writers = [writer(database, seed, 40) for seed in seeds]
    for each in writers:
        each.communicate()
    assert [each.returncode for each in writers] == [0] * len(seeds)
    assert_holds_just(club, [step for seed in set(seeds) for step in steps(seed, 40)])


def test_threads_share_a_ladder_and_one_of_each_race_is_new(club):
    matches = [match for match in invented_matches(20) for _ in range(3)]
    with ThreadPoolExecutor(6) as threads:
        new = [result.id for result in threads.map(club.record, matches) if result.new]
    assert sorted(new) == sorted({match.id for match in matches})
    assert values(club) == replayed(matches[::3], "adaptive")


def test_processes_make_one_database_at_once(database):
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda name: run("ladder", "create", name, "--db", database), "abc"))
    with Database(database) as store:
        assert [ladder.name for ladder in store.ladders()] == ["a", "b", "c"]


def test_a_writer_is_killed_at_random_points(database, club):
    plan, draw = list(steps(1, 60)), random.Random(0)
    for point in sorted(draw.sample(range(1, len(plan) - 3), 6)):
        with writer(database, 1, 60) as process:
            lines = [process.stdout.readline() for _ in range(point)]
            time.sleep(draw.random() / 200)
            process.kill()
            acknowledged = len(lines + process.stdout.readlines())
        stored = {match.id: match for match in logged(club)}
        for position, (action, matches) in enumerate(plan):
            found = [match.id in stored for match in matches]
            assert all(found) or (position >= acknowledged and not any(found))
            if action == "void" and position < acknowledged:
                assert stored[matches[0].id].voided
        assert club.verify().problems == []
    with writer(database, 1, 60) as process:
        process.communicate()
    assert_holds_just(club, plan)


@pytest.mark.parametrize("correct", [lambda club: club.void("m0"), lambda club: club.switch("elo")])
def test_readers_see_the_old_ladder_until_a_correction_is_committed(database, club, monkeypatch, correct):
    club.record_batch(invented_matches(30))
    before, seen, save = values(club), [], Store.save

    def read_before_committing(store, visible=True):
        save(store, visible)
        with Ladder.open(database, "club") as other:
            seen.extend([values(other), values(club)])

    monkeypatch.setattr(Store, "save", read_before_committing)
    correct(club)
    assert seen == [before, before] != [values(club)] * 2


def many_duels(path, count):
    number = pl.int_range(count, eager=True)
    pl.DataFrame({"winner": number % 500, "loser": number % 499 + 500}).write_csv(path)
    return path


def assert_import_fails_and_changes_nothing(database, folder, make_room=list, **options):
    with Ladder.create(database, "club", "elo") as ladder:
        ladder.record(duel("first", "ann", "ben"))
    failed = run("ladder", "import", "club", many_duels(folder / "a.csv", 20_000), "--db", database, code=2, **options)
    with Ladder.open(database, "club") as ladder:
        assert [match.id for match in logged(ladder)] == ["first"]
        make_room()
        assert ladder.record(duel("second", "ann", "ben")).new
        assert ladder.verify().problems == []
    return failed.stderr


def test_a_full_disk_under_sqlite(tmp_path):
    resource = pytest.importorskip("resource")
    error = assert_import_fails_and_changes_nothing(
        tmp_path / "club.db", tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))
    )
    assert "cannot use the database" in error
    assert "disk" in error


@pytest.mark.usefixtures("postgres")
def test_a_full_disk_under_postgres(tmp_path):
    with Postgres(largest_file=2**21) as server:
        error = assert_import_fails_and_changes_nothing(
            server.url(), tmp_path, lambda: server.execute("VACUUM matches")
        )
    assert "could not extend file" in error


def test_a_connection_that_drops_during_a_write(postgres, postgres_url, monkeypatch):
    save = Store.save

    def drop(store):
        save(store)
        postgres.execute(f"SELECT pg_terminate_backend({store.sql.connection.info.backend_pid}, 10000)")

    with Ladder.create(postgres_url, "club", "elo") as ladder:
        with monkeypatch.context() as patch:
            patch.setattr(Store, "save", drop)
            with pytest.raises(StorageError, match="connection"):
                ladder.record(duel("g1", "ann", "ben"))
        assert logged(ladder) == []
        assert ladder.record(duel("g1", "ann", "ben")).new
        assert values(ladder) == {"ann": 1516, "ben": 1484}


def test_a_server_that_crashes_and_comes_back(postgres, postgres_url):
    with Ladder.create(postgres_url.replace("prowess@", "prowess:hunter2@"), "club", "elo") as ladder:
        ladder.record(duel("g1", "ann", "ben"))
        postgres.stop()
        try:
            with pytest.raises(StorageError, match="cannot use the database") as refusal:
                ladder.record(duel("g2", "cy", "dee"))
        finally:
            postgres.start()
        assert "hunter2" not in str(refusal.value)
        assert ladder.record(duel("g2", "cy", "dee")).new
        postgres.restart()
        assert values(ladder) == {"ann": 1516, "ben": 1484, "cy": 1516, "dee": 1484}


def test_a_backup_during_writes_is_one_sound_moment(database, club, tmp_path):
    ids = [match.id for _, some in steps(1, 150) for match in some]
    with writer(database, 1, 150) as process:
        for copy in range(4):
            process.stdout.readline()
            club.backup(tmp_path / f"{copy}.db")
        process.communicate()
    for copy in range(4):
        with Ladder.open(tmp_path / f"{copy}.db", "club") as ladder:
            found = [match.id for match in logged(ladder)]
            assert found == ids[: max(1, len(found))]
            assert ladder.verify().problems == []


def test_a_backup_holds_every_ladder_and_key(store, ladder, tmp_path):
    store.create_ladder("other").record(duel("g1", "ann", "ben"))
    with store.writing() as sql:
        sql.run("INSERT INTO api_keys (id, digest, scope, created) VALUES ('k', 'd', 'read', 1)")
    ladder.backup(tmp_path / "copy.db")
    with Database(tmp_path / "copy.db") as copy:
        assert copy.ladders() == store.ladders()
        assert copy.query("SELECT id FROM api_keys") == [("k",)]


@pytest.mark.parametrize("method", ["backup", "export"])
def test_only_an_earlier_copy_is_written_over(tmp_path, method):
    Ladder.create(tmp_path / "other.db", "other").close()
    (tmp_path / "games.csv").write_text("winner,loser\n")
    with Ladder.create(tmp_path / "club.db", "club") as ladder:
        ladder.record(duel("g1", "ann", "ben"))
        for name in ("club.db", "club.db-wal", "other.db", "games.csv"):
            before = (tmp_path / name).read_bytes()
            with pytest.raises(FileError, match="another file"):
                getattr(ladder, method)(tmp_path / name)
            assert (tmp_path / name).read_bytes() == before
        getattr(ladder, method)(tmp_path / "copy")
        ladder.record(duel("second match", "ann", "ben"))
        getattr(ladder, method)(tmp_path / "copy")
    assert b"second match" in (tmp_path / "copy").read_bytes()


def test_a_backup_does_not_replace_another_database_whose_ladder_has_the_same_name(tmp_path):
    with Ladder.create(tmp_path / "theirs.db", "club") as theirs:
        theirs.record(duel("g1", "cy", "dee"))
    before = (tmp_path / "theirs.db").read_bytes()
    with Ladder.create(tmp_path / "ours.db", "club") as ours:
        ours.record(duel("g1", "ann", "ben"))
        with pytest.raises(FileError, match="not an earlier backup"):
            ours.backup(tmp_path / "theirs.db")
    assert (tmp_path / "theirs.db").read_bytes() == before


def test_a_newer_database_is_refused_untouched(database):
    def contents():
        return b"" if "://" in database else Path(database).read_bytes()

    with Database(database) as store:
        store.create_ladder("club")
        with store.writing() as sql:
            sql.run("UPDATE prowess_format SET version_num = '99'")
    before = contents()
    for _ in range(2):
        with pytest.raises(StorageError, match=r"newer Prowess \(format 99"):
            Ladder.create(database, "other")
    assert contents() == before


def test_other_files_are_refused_untouched(tmp_path):
    (tmp_path / "games.csv").write_text("winner,loser\n" + "ann,ben\n" * 50)
    with closing(sqlite3.connect(tmp_path / "game.db")) as theirs:
        theirs.execute("CREATE TABLE players (name)")
    for name, cause in (("games.csv", "not a database"), ("game.db", "another program's table 'players'")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(StorageError, match=cause):
            Ladder.create(tmp_path / name, "club")
        assert (tmp_path / name).read_bytes() == before


def test_opening_makes_nothing(tmp_path):
    with pytest.raises(NotFoundError, match="no database"):
        Ladder.open(tmp_path / "absent.db", "club")
    assert list(tmp_path.iterdir()) == []
    with closing(sqlite3.connect(tmp_path / "notes.db")) as theirs:
        theirs.execute("CREATE TABLE notes (text)")
    before = (tmp_path / "notes.db").read_bytes()
    with pytest.raises(NotFoundError, match="no ladders"):
        Ladder.open(tmp_path / "notes.db", "club")
    assert (tmp_path / "notes.db").read_bytes() == before
