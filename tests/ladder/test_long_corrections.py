"""A long correction lets reports go on, lands whole or not at all, and leaves nothing behind."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Barrier, Event

import pytest

import prowess
from prowess import ConflictError, Ladder
from prowess.ladder import Database, SlowReportError
from prowess.ladder.commands import upkeep
from tests.ladder.corrector import IMPORTED
from tests.ladder.model import changed, duel, logged, replayed, values
from tests.support import ROOT

pytestmark = pytest.mark.usefixtures("tiny_parts")

LONG_RUN = "PROWESS_LONG_RUN" in os.environ
GAMES = [duel(f"g{number}", f"p{number % 7}", f"p{7 + number % 5}", day=1 + number / 8) for number in range(60)]


@pytest.fixture
def club(database):
    with Ladder.create(database, "club") as ladder:
        ladder.record_batch(GAMES)
        yield ladder


@contextmanager
def reporting(database):
    """Reports go on, on a connection of their own. It gives the list of those that were acknowledged."""
    acknowledged, stop = [], Event()

    def report():
        with Database(database) as store:
            store.start_upkeep = lambda name: None
            while not stop.wait(0.03):
                match = duel(os.urandom(6).hex(), f"p{2 + len(acknowledged) % 5}", f"new{len(acknowledged) % 3}")
                acknowledged.append(changed(match, date=store.ladder("club").record(match).date))

    with ThreadPoolExecutor(1) as thread:
        reporter = thread.submit(report)
        try:
            yield acknowledged
        finally:
            stop.set()
        reporter.result()


def assert_equals_a_replay(ladder, matches):
    assert values(ladder) == replayed(sorted(matches, key=lambda match: match.date), "adaptive")
    assert ladder.verify().problems == []


def assert_no_rubbish(database):
    with Database(database) as store, store.reading() as sql:
        ((generation, segments, matches, players, events),) = sql.run(
            "SELECT generation, segments, matches, players, events FROM ladders"
        )
        used = {segment[0] for segment in json.loads(segments)}
        assert {id for (id,) in sql.run("SELECT id FROM generations WHERE ladder > 0")} == used
        assert {
            id for (id,) in sql.run("SELECT owner >> 32 FROM history UNION SELECT segment FROM checkpoints")
        } <= used
        assert sql.run("SELECT generation FROM ratings UNION SELECT generation FROM rank_blocks") == [(generation,)]
        assert sql.run("SELECT (SELECT count(*) FROM matches), (SELECT count(*) FROM players)") == [(matches, players)]
        assert not sql.run("SELECT 1 FROM refunds WHERE event > ?", events)


def without(player, matches):
    return [match for match in matches if (player,) not in match.sides]


# Reports make the job longer with each try. So to reach its last commits, the long run starts afresh for each.
@pytest.mark.parametrize(
    "fatal_commits", [(commit, 0) for commit in range(2, 50)] if LONG_RUN else [(5, 11, 0)], ids=str
)
@pytest.mark.parametrize("job", ["ban", "import"])
def test_a_job_is_killed_while_reports_go_on(database, club, job, fatal_commits):
    def run(fatal):
        command = [sys.executable, "-m", "tests.ladder.corrector", database, job, str(fatal)]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True).returncode

    reported = []
    for fatal in fatal_commits:
        with reporting(database) as acknowledged:
            code = run(fatal)
        reported += acknowledged
        assert code in (0, -9)
        landed = club.audit()[0].kind == job
        after = without("p1", GAMES) if job == "ban" else GAMES + IMPORTED
        assert_equals_a_replay(club, (after if landed else GAMES) + reported)
        assert club.info().matches == len(logged(club)) == len(GAMES + reported) + landed * (job == "import") * 30
        club.keep_up()
        assert_no_rubbish(database)
        if landed:
            break
    assert landed


def test_two_corrections_from_two_hosts_both_land(database, club):
    together = Barrier(2)

    def correct(action):
        with Ladder.open(database, "club") as ladder:
            together.wait()
            return action(ladder).event

    with reporting(database) as reported, ThreadPoolExecutor(2) as hosts:
        events = list(hosts.map(correct, [lambda one: one.void("g0"), lambda one: one.ban("p1", all_matches=True)]))
    assert sorted(events) == [2, 3]
    assert_equals_a_replay(club, without("p1", GAMES[1:]) + reported)
    assert_no_rubbish(database)


def test_reports_and_reads_go_on_and_see_the_old_state_until_the_correction_returns(database, club):
    reported, told = [], []

    def meanwhile(done, total):
        told.append(done / total)
        if done < total:
            match = duel(f"live{len(told)}", "p1", "p8")
            reported.append(changed(match, date=other.record(match).date))
            assert values(other) == replayed(GAMES + reported, "adaptive")

    with Ladder.open(database, "club") as other:
        done = club.ban("p1", all_matches=True, progress=meanwhile)
        assert_equals_a_replay(other, without("p1", GAMES))
    assert len(told) > 3
    assert told == sorted(told)
    assert told[-1] == 1
    before, after = replayed(GAMES + reported, "adaptive").expected, values(club)
    assert {move.player: move.before for move in done.moves} == pytest.approx(before)
    (refund,) = club.history("p8").refunds
    assert (refund.kind, refund.before, refund.after) == ("ban", pytest.approx(before["p8"]), after["p8"])


def test_a_flood_of_reports_during_a_correction(club):
    flood = [duel(f"flood{number}", f"new{number % 4}", f"p{number % 3}", day=100 + number) for number in range(50)]
    waiting = flood.copy()

    def meanwhile(done, total):
        if done < total:
            club.record_batch(waiting[:8], defer=True)
            del waiting[:8]

    moves = club.void("g0", progress=meanwhile).moves
    assert waiting == []
    assert_equals_a_replay(club, GAMES[1:] + flood)
    assert {move.player: move.before for move in moves} == replayed(GAMES + flood, "adaptive")


def test_a_preview_writes_nothing_and_takes_no_lock(database, club):
    with Database(database) as store, store.writing() as sql:
        sql.run(f"SELECT 1 FROM ladders{sql.lock_row}")
        preview = club.void("g0", dry_run=True)
    assert {move.player: move.after for move in preview.moves} == replayed(GAMES[1:], "adaptive")


def test_a_very_late_report_can_be_deferred(club):
    late = duel("late", "stranger", "p1", day=0.5)
    with pytest.raises(SlowReportError):
        club.record_many([late], defer=True)
    assert club.players(["stranger"]) == [None]
    recorded = club.record(late, by="desk")
    assert (recorded.new, recorded.players[0].before, recorded.entered_by) == (True, 1500, "desk")
    assert_equals_a_replay(club, [late, *GAMES])


def test_a_report_takes_an_id_or_a_name_that_an_import_is_about_to_store(database, club):
    def meanwhile(done, total):
        if done == 0:
            assert other.players(["new3"]) == [None]
            assert other.record(duel("live", "new3", "p1", day=200)).new
            with pytest.raises(SlowReportError):
                other.record_many([changed(IMPORTED[0], context="other")], defer=True)

    with Ladder.open(database, "club") as other:
        assert club.import_matches(IMPORTED, progress=meanwhile).added == 30
        with pytest.raises(ConflictError):
            other.record(changed(IMPORTED[0], context="other"))
    assert_equals_a_replay(club, [*GAMES, *IMPORTED, duel("live", "new3", "p1", day=200)])
    assert_no_rubbish(database)


def test_reports_do_not_wait_for_an_upgrade(database, club, monkeypatch):
    monkeypatch.setattr(prowess.Adaptive, "revision", 99)
    with Database(database) as store:
        store.start_upkeep = (asked := []).append
        live = store.ladder("club").record(duel("live", "p1", "stranger", day=200))
        assert live.players[0].after > live.players[0].before
        assert (asked, store.query("SELECT kind FROM events")) == (["club"], [("create",)])
    assert_equals_a_replay(club, [*GAMES, duel("live", "p1", "stranger", day=200)])
    assert [event.kind for event in club.audit()] == ["upgrade", "create"]


def test_reports_alone_get_the_recent_history_packed(database, monkeypatch):
    monkeypatch.setattr(upkeep, "MOST_RECENT", 100)
    with Ladder.create(database, "club") as ladder:
        answers = [ladder.record(match) for match in GAMES]
    with Database(database) as store:
        assert store.query("SELECT count(*) FROM history")[0][0] < 2 * len(GAMES) * 0.7
        assert_equals_a_replay(store.ladder("club"), GAMES)
        assert [match.players for match in logged(store.ladder("club"))] == [answer.players for answer in answers]
    assert_no_rubbish(database)
