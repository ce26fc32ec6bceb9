"""A ladder stays right when a report, a failure or a slow clock comes at just the wrong moment."""

import pytest

from prowess import Ladder, StorageError
from prowess.ladder import Database
from prowess.ladder.commands import applying, record
from tests.ladder.model import duel, replayed, values

GAMES = [duel("g1", "ann", "ben", day=1), duel("g2", "cy", "ben", day=5), duel("g3", "ann", "dee", day=6)]


@pytest.fixture
def before_the_commit(monkeypatch):
    """Gives a function that runs an action once the next correction is planned."""
    commit = applying._in_place

    def schedule(action):
        def interrupted(draft):
            monkeypatch.setattr(applying, "_in_place", commit)
            action()
            return commit(draft)

        monkeypatch.setattr(applying, "_in_place", interrupted)

    return schedule


def test_a_ban_takes_out_an_earlier_match_that_arrives_while_it_is_planned(ladder, before_the_commit):
    ladder.record_batch(GAMES)
    before_the_commit(lambda: ladder.record(duel("late", "cy", "ann", day=2)))
    ladder.ban("cy")
    assert values(ladder) == replayed([GAMES[0], GAMES[2]], "elo")
    assert ladder.verify().problems == []


def test_a_merge_takes_in_an_earlier_match_that_arrives_while_it_is_planned(ladder, before_the_commit):
    ladder.record_batch(GAMES)
    before_the_commit(lambda: ladder.record(duel("late", "cy", "ann", day=2)))
    ladder.merge("cy", "dee")
    merged = [GAMES[0], duel("late", "dee", "ann", day=2), duel("g2", "dee", "ben", day=5), GAMES[2]]
    assert values(ladder) == replayed(merged, "elo")
    assert ladder.verify().problems == []


def test_an_erased_name_goes_from_a_match_that_arrives_while_that_is_planned(ladder, before_the_commit):
    ladder.record_batch(GAMES)
    before_the_commit(lambda: ladder.record(duel("last", "cy", "ann", metadata={"host": "cy"})))
    ladder.erase("cy")
    assert ladder.match("last").metadata == {"host": "[erased]"}


def test_a_late_report_lets_in_none_of_the_players_of_an_import_that_fails(store, before_the_commit):
    ladder = store.create_ladder("young", "adaptive")
    ladder.record_batch(GAMES)

    def report_and_fail():
        ladder.record(duel("late", "cy", "ann", day=2))
        raise StorageError("the disk is full")

    before_the_commit(report_and_fail)
    with pytest.raises(StorageError, match="full"):
        ladder.import_matches([duel("imported", "eve", "fay", day=7)])
    assert (ladder.players(["eve", "fay"]), ladder.info().players) == ([None, None], 4)
    assert ladder.verify().problems == []


def test_a_host_whose_clock_is_behind_does_not_put_a_banned_player_back(database, ladder, clock):
    ladder.record_batch(GAMES)
    ladder.ban("cy", since=clock.now)
    with Database(database, clock=lambda: clock() - 2) as slow:
        slow.ladder("club").record(duel("g4", "cy", "ann"))
    assert "cy" not in values(ladder)
    assert ladder.verify().problems == []


@pytest.mark.usefixtures("tiny_parts")
def test_a_write_that_fails_leaves_no_trace_in_the_ranks(database, monkeypatch):
    def read_the_ranks_and_fail(store, *_):
        store.rank_index()  # The answer to a report does this on a ladder with tiers.
        raise StorageError("the disk is full")

    with Ladder.create(database, "club", "elo") as ladder, Ladder.open(database, "club") as other:
        ladder.record(GAMES[0])
        with monkeypatch.context() as patch:
            patch.setattr(record, "recorded", read_the_ranks_and_fail)
            with pytest.raises(StorageError, match="full"):
                ladder.record_many([duel(f"lost{number}", f"new{number}", "ann") for number in range(4)])
        other.record_batch(GAMES[1:])
        assert values(ladder) == replayed(GAMES, "elo")
        assert ladder.verify().problems == []
