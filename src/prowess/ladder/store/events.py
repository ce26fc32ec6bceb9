"""The audit trail, the refunds that its events caused, and the feed that orders events and matches by commit."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from prowess.ladder.instants import END
from prowess.ladder.records import StoredMatch
from prowess.ladder.store.head import Head
from prowess.ladder.store.schema import NUMBER_BITS, NUMBER_MASK, key_span
from prowess.ladder.store.sql import Sql


class StoredEvent(NamedTuple):
    """A row of `events`. Its `details` are JSON, and name players by number."""

    number: int
    kind: str
    date: int
    author: str
    reason: str
    match: str | None
    player: int | None
    details: str


class StoredImport(NamedTuple):
    """What an event of the kind "import" says. It added the matches numbered `first` to `last`."""

    date: int
    file: int
    """Which file it was a version of, by the event of that file's first import."""
    matches: int
    first: int
    last: int
    earliest: int
    latest: int
    zone: str
    """The time zone in which the file was read."""
    is_early: bool
    """Whether Prowess 0.1.0 made it, which read files otherwise, and always in UTC."""

    @classmethod
    def of(cls, event: StoredEvent) -> "StoredImport":
        details = json.loads(event.details)
        figures = [details[name] for name in ("file", "matches", "first", "last", "from", "to")]
        return cls._make((event.date, *figures, details.get("timezone", "UTC"), "timezone" not in details))

    def added(self, match: StoredMatch) -> bool:
        return self.first <= match.number <= self.last


SAME_GAMES = "same-games"
"""The kind of event that remembers, for later imports, which typed-in match a file's row was taken for."""

StoredRefund = tuple[int, int, float | None, float | None]
"""The numbers of a player and of an event, and the player's rating before and after it."""

_COLUMNS = ", ".join(StoredEvent._fields)


class Events:
    def __init__(self, sql: Sql, head: Head) -> None:
        self._sql, self._head, self._base = sql, head, head.id << NUMBER_BITS

    def add(self, events: Sequence[StoredEvent]) -> None:
        """Adds events, which are numbered on from the last, to the audit trail and the feed."""
        if events:
            self._sql.insert("events", [(self._head.id, *event) for event in events])
            self._head.events = events[-1].number
            self._sql.insert("feed", [(self._head.id, self._head.changes, None, events[0].number)])
            self._head.changes, self._head.next_match = self._head.changes + len(events), 0

    def publish_matches(self, first: int, last: int) -> None:
        """Adds to the feed the matches with these numbers.

        A row of the feed stands for all changes up to the next row, so reports in a row need only one.
        """
        if first != self._head.next_match:
            self._sql.insert("feed", [(self._head.id, self._head.changes, first, None)])
        self._head.changes, self._head.next_match = self._head.changes + last - first + 1, last + 1

    def feed(self, start: int, limit: int) -> list[tuple[int | None, int | None]]:
        """From a place in the feed on, the number of either a match or an event for each change."""
        end, ladder = min(start + limit, self._head.changes), self._head.id
        rows = self._sql.run(
            "SELECT sequence, match, event FROM feed WHERE ladder = ? AND sequence < ? AND sequence >= "
            "(SELECT max(sequence) FROM feed WHERE ladder = ? AND sequence <= ?) ORDER BY sequence",
            ladder, end, ladder, start,
        )  # fmt: skip
        return [
            (match and match + place - first, event and event + place - first)
            for (first, match, event), stop in zip(rows, [*[row[0] for row in rows[1:]], end], strict=False)
            for place in range(max(start, first), stop)
        ]

    def before(self, end: int = END, limit: int = END) -> list[StoredEvent]:
        """The latest events with lower numbers, newest first."""
        return self._select("number < ? ORDER BY number DESC LIMIT ?", end, limit)

    def numbered(self, numbers: Iterable[int]) -> dict[int, StoredEvent]:
        where = f"ladder = {self._head.id} AND number = w.column1"
        rows = self._sql.lookup(_COLUMNS, "events", where, [(number,) for number in numbers])
        return {row[0]: StoredEvent._make(row) for row in rows}

    def of_kind(self, kind: str) -> list[StoredEvent]:
        return self._select("kind = ? ORDER BY number", kind)

    def imports(self) -> list[StoredImport]:
        return list(map(StoredImport.of, self.of_kind("import")))

    def erased_players(self) -> set[int]:
        return {event.player for event in self.of_kind("erase") if event.player}

    def earlier_versions(self, matches: Iterable[StoredMatch], by_import: bool = True) -> dict[str, list[StoredMatch]]:
        """What the matches said before they were amended by hand and, if asked for, by an import."""
        versions: dict[str, list[StoredMatch]] = {match.id: [] for match in matches if match.version > 1}
        for event in self.of_kind("amend") if versions else ():
            if event.match in versions and (not (details := json.loads(event.details))["by_import"] or by_import):
                versions[event.match].append(StoredMatch.from_dict(details["before"]))
        return versions

    def rewrite(self, events: Iterable[StoredEvent]) -> None:
        for event in events:
            self._sql.run("DELETE FROM events WHERE ladder = ? AND number = ?", self._head.id, event.number)
            self._sql.insert("events", [(self._head.id, *event)])

    def clear(self) -> None:
        """Forgets the events of a ladder that is still empty. The feed's places stay taken."""
        self._sql.run("DELETE FROM events WHERE ladder = ?", self._head.id)
        self._sql.run("UPDATE feed SET event = NULL WHERE ladder = ?", self._head.id)
        self._head.events = 0

    def refunds_of(self, player: int, limit: int) -> list[Any]:
        """The event's kind, date and match, and the ratings before and after, newest first."""
        return self._sql.run(
            "SELECT e.kind, e.date, e.match, r.before, r.after FROM refunds r CROSS JOIN events e "
            "WHERE r.player = ? AND e.ladder = ? AND e.number = r.event ORDER BY r.event DESC LIMIT ?",
            self._base + player, self._head.id, limit,
        )  # fmt: skip

    def every_refund(self) -> Iterator[StoredRefund]:
        return self._sql.stream(
            f"SELECT player & {NUMBER_MASK}, event, before, after FROM refunds WHERE player BETWEEN ? AND ? "
            "AND event <= ? ORDER BY player, event",
            *key_span(self._head.id), self._head.events,
        )  # fmt: skip

    def add_refunds(self, refunds: Iterable[StoredRefund]) -> None:
        """A refund is not seen until its event is stored."""
        self._sql.insert("refunds", [(self._base + player, *rest) for player, *rest in refunds])

    def delete_refunds(self, event: int, players: Iterable[int]) -> None:
        if keys := ", ".join([str(self._base + player) for player in players]):
            self._sql.run(f"DELETE FROM refunds WHERE player IN ({keys}) AND event = ?", event)

    def delete_unseen_refunds(self) -> None:
        unseen = "DELETE FROM refunds WHERE player BETWEEN ? AND ? AND event > ?"
        self._sql.run(unseen, *key_span(self._head.id), self._head.events)

    def _select(self, condition: str, *values: object) -> list[StoredEvent]:
        rows = self._sql.run(f"SELECT {_COLUMNS} FROM events WHERE ladder = ? AND {condition}", self._head.id, *values)
        return list(map(StoredEvent._make, rows))
