"""Matches as they are stored: a row each, with the participants packed into one value."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import inf, isnan, nan
from struct import Struct
from typing import Any, NamedTuple

from prowess.ladder import checks
from prowess.ladder.instants import END, Position, datetime_of, instant_of
from prowess.ladder.store.schema import columns_of
from prowess.ladder.store.sql import Sql
from prowess.model.errors import NotFoundError
from prowess.model.match import Match, Seat
from prowess.systems.conduct import GUEST, LEFT

HOME, STAMPED, UNDATED, VOIDED, AMENDED = 1, 2, 4, 8, 16
"""A match's flags. STAMPED: its date is when it was reported. UNDATED: its date only gives its order."""

SEAT = Struct("<IIddB")
"""A participant: player number, side, rank, points or NaN, and the marks LEFT and GUEST."""

COLUMNS = columns_of("matches")
_DATINGS = {"given": 0, "stamped": STAMPED, "unknown": UNDATED}


class StoredMatch(NamedTuple):
    """A row of `matches`. `number` counts a ladder's matches in the order of their arrival."""

    ladder: int
    date: int
    number: int
    id: str
    flags: int
    seats: bytes
    context: str | None
    duration: float | None

    @property
    def position(self) -> Position:
        return self.date, self.number

    @property
    def players(self) -> list[int]:
        return [seat[0] for seat in SEAT.iter_unpack(self.seats)]

    def content(self, named: Callable[[int], Any] = int) -> dict[str, Any]:
        """The fields of a `Match` but for its id, with `named` turning numbers into players."""
        sides: list[list[Any]] = []
        ranks, points, leavers, guests = [], [], [], []
        for number, side, rank, scored, flags in SEAT.iter_unpack(self.seats):
            if side == len(sides):
                sides.append([])
                ranks.append(rank)
                points.append(scored)
            player = named(number)
            sides[side].append(player)
            if flags & LEFT:
                leavers.append(player)
            if flags & GUEST:
                guests.append(player)
        return {
            "date": None if self.flags & UNDATED else datetime_of(self.date),
            "sides": sides,
            "ranks": ranks,
            "points": None if any(map(isnan, points)) else points,
            "leavers": leavers,
            "guests": guests,
            "context": self.context,
            "home": bool(self.flags & HOME),
            "duration": self.duration,
        }

    def to_dict(self) -> dict[str, Any]:
        """The whole match in plain JSON types, with players by number."""
        dating = next((name for name, flag in _DATINGS.items() if self.flags & flag), "given")
        return (
            {"id": self.id, "number": self.number}
            | self.content()
            | {"date": datetime_of(self.date).isoformat(), "dating": dating}
            | {"voided": bool(self.flags & VOIDED), "amended": bool(self.flags & AMENDED)}
        )

    @classmethod
    def from_dict(cls, ladder: int, fields: Mapping[str, Any]) -> "StoredMatch":
        match = Match(**{name: fields[name] for name in Match.__slots__ if name in fields})
        seats = match.seats(str)
        flags = bool(match.home) * HOME | _DATINGS[fields["dating"]]
        return cls(
            ladder,
            instant_of(fields["date"]),
            checks.count(fields["number"], "a match's number", 1, END),
            checks.text(match.id, "a match id"),
            flags | bool(fields["voided"]) * VOIDED | bool(fields["amended"]) * AMENDED,
            pack_seats(match, seats, [int(seat.name) for seat in seats]),
            match.context and checks.text(match.context, "a context"),
            match.duration,
        )

    def lineup(self) -> list[tuple[float, float, list[tuple[int, int]]]]:
        """Each side's place, points and players, in a form that does not depend on how it was written."""
        seats = list(SEAT.iter_unpack(self.seats))
        places = {rank: place for place, rank in enumerate(sorted({seat[2] for seat in seats}))}
        sides: dict[int, tuple[float, float, list[tuple[int, int]]]] = {}
        for player, side, rank, points, flags in sorted(seats):
            scored = inf if isnan(points) else points
            sides.setdefault(side, (places[rank], scored, []))[2].append((player, flags))
        listed = [sides[side] for side in sorted(sides)]
        fixed = 1 if self.flags & HOME else 0
        return listed[:fixed] + sorted(listed[fixed:])

    def repeats(self, stored: "StoredMatch") -> bool:
        """Whether this report says the same as a stored match. One without a date fits any date."""
        return (
            (bool(self.flags & (STAMPED | UNDATED)) or self.date == stored.date)
            and (self.flags & HOME, self.context, self.duration)
            == (stored.flags & HOME, stored.context, stored.duration)
            and (self.seats == stored.seats or self.lineup() == stored.lineup())
        )


@dataclass(frozen=True, slots=True)
class Log:
    """One ladder's matches, within a transaction."""

    sql: Sql
    ladder: int

    def find(self, ids: Iterable[str]) -> dict[str, StoredMatch]:
        where = f"id = w.column1 AND ladder + 0 = {self.ladder}"
        rows = self.sql.lookup(COLUMNS, "matches", where, [(id,) for id in ids])
        return {row[3]: StoredMatch._make(row) for row in rows}

    def get(self, id: str) -> StoredMatch:
        id = checks.text(id, "a match id")
        if found := self.find([id]):
            return found[id]
        raise NotFoundError(f"there is no match with the id {id!r}")

    def at(self, positions: Iterable[Position]) -> dict[Position, StoredMatch]:
        where = f"ladder = {self.ladder} AND date = w.column1 AND number = w.column2"
        rows = self.sql.lookup(COLUMNS, "matches", where, list(positions))
        return {row[1:3]: StoredMatch._make(row) for row in rows}

    def between(self, first: Position, end: Position, limit: int) -> list[Any]:
        """Plain rows, in rated order, from `first` up to but not including `end`."""
        return self.sql.run(
            f"SELECT {COLUMNS} FROM matches WHERE ladder = ? AND (date, number) >= (?, ?) "
            "AND (date, number) < (?, ?) ORDER BY date, number LIMIT ?",
            self.ladder, *first, *end, limit,
        )  # fmt: skip

    def pages(self, first: Position, end: Position, size: int) -> Iterable[list[Any]]:
        while rows := self.between(first, end, size):
            yield rows
            if len(rows) < size:
                break
            first = (rows[-1][1], rows[-1][2] + 1)

    def before(self, end: Position, limit: int) -> list[StoredMatch]:
        """The latest matches before a position, newest first."""
        rows = self.sql.run(
            f"SELECT {COLUMNS} FROM matches WHERE ladder = ? AND (date, number) < (?, ?) "
            "ORDER BY date DESC, number DESC LIMIT ?",
            self.ladder, *end, limit,
        )  # fmt: skip
        return list(map(StoredMatch._make, rows))

    def earlier_versions(self, matches: Iterable[StoredMatch], by_import: bool = True) -> dict[str, list[StoredMatch]]:
        """What the matches said before they were amended by hand and, if asked for, by an import."""
        versions: dict[str, list[StoredMatch]] = {match.id: [] for match in matches if match.flags & AMENDED}
        amendments = "SELECT match, details FROM events WHERE ladder = ? AND kind = 'amend' ORDER BY number"
        for id, text in self.sql.run(amendments, self.ladder) if versions else ():
            if id in versions and (not (details := json.loads(text))["by_import"] or by_import):
                versions[id].append(StoredMatch.from_dict(self.ladder, details["before"]))
        return versions

    def replace(self, old: StoredMatch, new: StoredMatch) -> None:
        self.sql.run("DELETE FROM matches WHERE ladder = ? AND date = ? AND number = ?", self.ladder, *old.position)
        self.sql.insert("matches", [new])


def pack_seats(match: Match, seats: Sequence[Seat], numbers: Iterable[int]) -> bytes:
    ranks, points = match.ranks, match.points
    return b"".join(
        [
            SEAT.pack(number, side, ranks[side], points[side] if points else nan, quit * LEFT + guest * GUEST)
            for (_, _, side, quit, guest, *_), number in zip(seats, numbers, strict=True)
        ]
    )
