import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from prowess import InvalidInputError, Ladder
from tests.ladder.model import duel


def told(page):
    return [(change.kind, change.match or change.player) for change in page.changes]


def test_matches_and_events_come_in_the_order_of_their_commits(ladder):
    ladder.record(duel("g1", "ann", "ben", 5))
    ladder.record(duel("late", "cy", "ann", 1))
    ladder.record(duel("g1", "ann", "ben", 5))
    ladder.void("g1")
    ladder.ban("cy", dry_run=True)
    ladder.import_matches([duel("f1", "dee", "ann", 2)])
    ladder.start_season()
    ladder.record(duel("g2", "ann", "ben"))
    whole = ladder.changes()
    assert told(whole) == [
        ("create", None), ("match", "g1"), ("match", "late"), ("void", "g1"),
        ("match", "f1"), ("import", None), ("season", None), ("match", "g2"),
    ]  # fmt: skip
    for place, change in enumerate(whole.changes, 1):
        assert ladder.changes(change.cursor, 2).changes == whole.changes[place : place + 2]
    assert ladder.changes("now") == ladder.changes(whole.next)
    assert (ladder.changes("now").changes, ladder.changes("now").next) == ([], whole.next)


@pytest.mark.parametrize("cursor", ["99", "-1", "x", "", "١"])
def test_a_cursor_from_elsewhere_is_refused(ladder, cursor):
    with pytest.raises(InvalidInputError, match="cursor"):
        ladder.changes(cursor)


def test_only_admins_see_who_did_what_and_why(ladder):
    ladder.record(duel("g1", "ann", "ben"), by="private desk")
    ladder.ban("ann", by="private referee", reason="private reason")
    ladder.suspend("ben", "2025-01-01")
    assert repr(ladder.changes()).count("private") == 4
    assert "private" not in repr(ladder.changes(admin=False))
    assert told(ladder.changes(admin=False))[-2:] == [("ban", "ann"), ("suspend", None)]


def test_a_follower_of_several_writers_misses_and_repeats_nothing(database, tiny_parts):
    def write(name):
        with Ladder.open(database, "club") as ladder:
            for number in range(12):
                ladder.record(duel(f"{name}{number}", name, "ann", day=1 if number == 9 else None))
                if number == 5:
                    ladder.void(f"{name}0")

    with Ladder.create(database, "club", "elo") as ladder, ThreadPoolExecutor(3) as threads:
        writers, followed, cursor = [threads.submit(write, name) for name in "xyz"], [], None
        while len(followed) < 40 and not any(writer.done() and writer.result() for writer in writers):
            page = ladder.changes(cursor, limit=4, wait=1)
            followed, cursor = followed + told(page), page.next
        assert followed == told(ladder.changes())
    for name in "xyz":
        expected = [("match", f"{name}{number}") for number in range(12)]
        expected.insert(6, ("void", f"{name}0"))
        assert [change for change in followed if (change[1] or "").startswith(name)] == expected


def test_waiting_ends_with_the_next_change(ladder):
    cursor = ladder.changes("now").next
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(ladder.changes, cursor, wait=60)
        time.sleep(0.1)
        ladder.record(duel("g1", "ann", "ben"))
        assert told(waiting.result()) == [("match", "g1")]
