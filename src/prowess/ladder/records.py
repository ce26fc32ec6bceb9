"""A match as a ladder stores it, with its players by number."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
from math import inf
from struct import Struct, pack, unpack
from typing import Any, NamedTuple

from prowess.ladder.instants import Position, datetime_of, instant_of, iso
from prowess.model import codec
from prowess.model.match import Match, Seat
from prowess.queries import checks
from prowess.systems.conduct import GUEST, LEFT

HOME, STAMPED, UNDATED, VOIDED, IMPORTED = 1, 2, 4, 8, 16
"""A match's flags. STAMPED: its date is when it was reported. UNDATED: its date only gives its order."""

SEAT = Struct("<IB")
"""A participant: their number, and the marks LEFT, GUEST and NEW_SIDE."""
NEW_SIDE = 4
"""Marks the first player of each side."""

DATINGS = {"given": 0, "stamped": STAMPED, "unknown": UNDATED}
MAX_NUMBER = 2**32 - 1

compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class StoredSeats(NamedTuple):
    """`players`, `sides` and `marks` have an entry for each seat, and `ranks` and `points` one for each side."""

    players: Sequence[int]
    sides: Sequence[int]
    marks: Sequence[int]
    ranks: Sequence[float]
    points: Sequence[float] | None


class StoredMatch(NamedTuple):
    """A row of `matches`. Numbers rise in the order of arrival, and `version` with each amendment."""

    date: int
    number: int
    flags: int
    seats: bytes
    ranks: bytes
    points: bytes | None
    details: str | None
    id: str
    metadata: str | None = None
    author: int | None = None
    version: int = 1

    @classmethod
    def of(cls, match: Match, seats: Sequence[Seat], players: Iterable[int], date: int, flags: int) -> "StoredMatch":
        """The match, still without a number. `date` and `flags` stand for a date or `home` that it leaves out."""
        if match.date is not None:
            date, flags = instant_of(match.date), flags & ~(STAMPED | UNDATED)
        if match.home is not None:
            flags = flags & ~HOME | match.home * HOME
        packed, side = [], -1
        for seat, player in zip(seats, players, strict=True):
            packed.append(SEAT.pack(player, seat.quit * LEFT + seat.guest * GUEST + (seat.side > side) * NEW_SIDE))
            side = seat.side
        details = codec.details_of(match, seats)
        return cls(
            date,
            0,
            flags,
            b"".join(packed),
            pack(f"<{side + 1}d", *match.ranks),
            pack(f"<{side + 1}d", *match.points) if match.points else None,
            compact_json(details) if details else None,
            match.id or "",
            None if match.metadata is None else compact_json(match.metadata),
        )

    @property
    def position(self) -> Position:
        return self.date, self.number

    @property
    def size(self) -> int:
        return len(self.seats) // SEAT.size

    @property
    def players(self) -> list[int]:
        return [player for player, _ in SEAT.iter_unpack(self.seats)]

    def seating(self) -> StoredSeats:
        marks, numbers = self.seats[SEAT.size - 1 :: SEAT.size], f"<{len(self.ranks) // 8}d"
        return StoredSeats(
            self.players,
            list(accumulate([mark // NEW_SIDE for mark in marks[1:]], initial=0)),
            [mark % NEW_SIDE for mark in marks],
            unpack(numbers, self.ranks),
            unpack(numbers, self.points) if self.points else None,
        )

    def read_details(self) -> codec.Details:
        return json.loads(self.details) if self.details else {}

    def read_metadata(self) -> dict[str, Any] | None:
        return json.loads(self.metadata) if self.metadata else None

    def with_players(self, renumbered: Callable[[int], int]) -> "StoredMatch":
        seats = [SEAT.pack(renumbered(player), marks) for player, marks in SEAT.iter_unpack(self.seats)]
        return self._replace(seats=b"".join(seats))

    def content(self, named: Callable[[int], Any] = int) -> dict[str, Any]:
        """The fields of a `Match` but for its id, with `named` turning numbers into players."""
        numbers, side_of, marks, ranks, points = self.seating()
        players = list(map(named, numbers))
        sides: list[list[Any]] = [[] for _ in ranks]
        for player, side in zip(players, side_of, strict=True):
            sides[side].append(player)
        return {
            "date": None if self.flags & UNDATED else datetime_of(self.date),
            "sides": sides,
            "ranks": list(ranks),
            "points": points and list(points),
            "leavers": [player for player, mark in zip(players, marks, strict=True) if mark & LEFT],
            "guests": [player for player, mark in zip(players, marks, strict=True) if mark & GUEST],
            "home": bool(self.flags & HOME),
            **codec.MATCH_DETAILS,
            "played": {},
            "parties": [],
            "stats": {},
            **codec.detail_fields(self.read_details(), players),
            "metadata": self.read_metadata(),
        }

    def to_dict(self) -> dict[str, Any]:
        """The match in plain JSON types, as the audit trail keeps it."""
        dating = next((name for name, flag in DATINGS.items() if self.flags & flag), "given")
        return {"id": self.id, "number": self.number, **self.content(), "date": iso(self.date), "dating": dating}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "StoredMatch":
        """The match that an event or a line of an export, of any version, describes."""
        match = codec.match_from(fields)
        seats = match.seats(str)
        check_storable(match, ())
        stored = cls.of(match, seats, [int(seat.name) for seat in seats], 0, 0)
        marked = bool(fields.get("voided")) * VOIDED | bool(fields.get("imported")) * IMPORTED
        return stored._replace(
            date=instant_of(fields["date"]),
            number=checks.count(fields["number"], "a match's number", 1, MAX_NUMBER),
            flags=stored.flags | DATINGS[fields["dating"]] | marked,
            id=checks.text(match.id, "a match id"),
            version=checks.count(fields.get("version", 1 + bool(fields.get("amended"))), "a match's version", 1),
        )

    def lineup(self) -> list[tuple[float, float, list[tuple[int, int]]]]:
        """Each side's place, points and players, in a form that does not depend on how it was written."""
        players, side_of, marks, ranks, points = self.seating()
        places = {rank: place for place, rank in enumerate(sorted(set(ranks)))}
        sides: list[Any] = [(places[rank], points[side] if points else inf, []) for side, rank in enumerate(ranks)]
        for player, side, mark in sorted(zip(players, side_of, marks, strict=True)):
            sides[side][2].append((player, mark))
        fixed = 1 if self.flags & HOME else 0
        return sides[:fixed] + sorted(sides[fixed:])

    def circumstances(self) -> str:
        """The details and the metadata, in a form that does not depend on how they were written."""
        fields = codec.detail_fields(self.read_details(), self.players)
        fields["parties"] = sorted(map(sorted, fields.get("parties", ())))
        return json.dumps([fields, self.read_metadata()], sort_keys=True)

    def repeats(self, stored: "StoredMatch") -> bool:
        """Whether this report says the same as a stored match. One without a date fits any date."""
        if (self.flags ^ stored.flags) & HOME or not (self.flags & (STAMPED | UNDATED) or self.date == stored.date):
            return False
        same = [(one.seats, one.ranks, one.points, one.details, one.metadata) for one in (self, stored)]
        return same[0] == same[1] or (self.lineup(), self.circumstances()) == (stored.lineup(), stored.circumstances())


def check_storable(match: Match, seats: Sequence[Seat]) -> None:
    texts = [match.id or "", match.context or "", *[seat.name for seat in seats]]
    if not checks.storable("".join(texts)):
        for text in texts:
            checks.text(text, "a name, id or context")
