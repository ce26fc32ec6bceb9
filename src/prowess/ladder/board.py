"""Ranks and pages at any depth, without counting from the top.

The index of places is divided by fences into blocks of a few hundred players, and the ladder's row
holds each block's count. A rank is a sum of counts plus a count within one block.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from struct import pack, unpack

from prowess.ladder.places import PROVISIONAL
from prowess.ladder.roster import Member, Roster
from prowess.ladder.settings import Head
from prowess.ladder.store.sql import Sql

BLOCK = 200
"""A block is split into parts of this size once it holds twice as many."""

FIRST_FENCES = (b"", PROVISIONAL)
_BEYOND = b"\2"

Placed = tuple[bytes, Member]


class Board:
    """The stored order of players, together with any moves that are not stored."""

    def __init__(self, sql: Sql, roster: Roster, head: Head, fences: Sequence[bytes]) -> None:
        self._sql, self._roster, self._head, self._fences = sql, roster, head, fences
        self._counts = list(unpack(f"<{len(fences)}H", head.counts))
        self._left: list[bytes] = []
        self._arrived: list[Placed] = []

    @property
    def total(self) -> int:
        return sum(self._counts)

    @property
    def ranked(self) -> int:
        return sum(self._counts[: bisect_left(self._fences, PROVISIONAL)])

    def move(self, old: bytes | None, new: bytes | None) -> None:
        """Counts a move that is about to be stored."""
        if old is not None:
            self._counts[bisect_right(self._fences, old) - 1] -= 1
        if new is not None:
            self._counts[bisect_right(self._fences, new) - 1] += 1

    def suppose(self, moves: Iterable[tuple[Member, bytes | None]]) -> None:
        """Shows players in other places than those stored."""
        for member, place in moves:
            old, member.place = member.place, place
            if old != place:
                self.move(old, place)
                self._left += [old] if old else []
                self._arrived += [(place, member)] if place else []
        self._left.sort()
        self._arrived.sort(key=_place)

    def count_before(self, places: Iterable[bytes]) -> dict[bytes, int]:
        """How many players stand before each place."""
        blocks = {place: bisect_right(self._fences, place) - 1 for place in places}
        spans = [(self._fences[block], place) for place, block in blocks.items()]
        within = (
            f"SELECT count(*) FROM players WHERE ladder = {self._head.id} AND place >= w.column1 AND place < w.column2"
        )
        stored = dict(self._sql.evaluate(f"w.column2, ({within})", [span for span in spans if span[0] < span[1]]))
        return {
            place: sum(self._counts[: blocks[place]])
            + stored.get(place, 0)
            + self._unstored_before(place)
            - self._unstored_before(fence)
            for fence, place in spans
        }

    def page(self, offset: int, limit: int) -> list[Placed]:
        starts = [0, *accumulate(self._counts)]
        if offset >= starts[-1] or not limit:
            return []
        first = bisect_right(starts, offset) - 1
        low, high = (
            self._fences[first],
            [*self._fences, _BEYOND, _BEYOND][bisect_left(starts, offset + limit)],
        )
        skip = offset - starts[first]
        left = set(self._left[bisect_left(self._left, low) : bisect_left(self._left, high)])
        arrived = self._arrived[bisect_left(self._arrived, low, key=_place) :][: skip + limit]
        if not left and not arrived:
            return self._stored(low, skip, limit)
        stayed = self._stored(low, 0, skip + limit + len(left))
        moved = {member for _, member in self._arrived}
        stayed = [(place, member) for place, member in stayed if place and member not in moved]
        return sorted(stayed + arrived, key=_place)[skip : skip + limit]

    def save(self, afresh: bool = False) -> None:
        """Puts the counts in the ladder's row, once the moves are stored, and splits full blocks."""
        if afresh:
            self._fences, self._counts = FIRST_FENCES, [self.ranked, self.total - self.ranked]
        if afresh or max(self._counts) > 2 * BLOCK:
            self._reshape()
            self._sql.run("DELETE FROM fences WHERE ladder = ?", self._head.id)
            self._sql.insert("fences", [(self._head.id, pack_fences(self._fences))])
            self._head.fenced = self._head.version
        self._head.counts = pack(f"<{len(self._counts)}H", *self._counts)

    def _reshape(self) -> None:
        fences: list[bytes] = []
        counts: list[int] = []
        places = "SELECT place FROM players WHERE ladder = ? AND place >= ? ORDER BY place LIMIT 1 OFFSET ?"
        for fence, count in zip(self._fences, self._counts, strict=True):
            if fence not in FIRST_FENCES and counts[-1] + count <= BLOCK:
                counts[-1] += count
                continue
            while count > 2 * BLOCK:
                fences.append(fence)
                counts.append(BLOCK)
                fence, count = self._sql.run(places, self._head.id, fence, BLOCK)[0][0], count - BLOCK
            fences.append(fence)
            counts.append(count)
        self._fences, self._counts = fences, counts

    def _stored(self, low: bytes, skip: int, limit: int) -> list[Placed]:
        condition = "ladder = ? AND place >= ? ORDER BY place LIMIT ? OFFSET ?"
        members = self._roster.select(condition, self._head.id, low, limit, skip)
        return [(member.place or b"", member) for member in members]

    def _unstored_before(self, place: bytes) -> int:
        return bisect_left(self._arrived, place, key=_place) - bisect_left(self._left, place)


def board_of(sql: Sql, roster: Roster, places: Iterable[tuple[Member, bytes | None]]) -> Board:
    """A board of just these players, of which nothing is stored."""
    board = Board(sql, roster, Head(0, "", ""), FIRST_FENCES)
    places = list(places)
    for member, _ in places:
        member.place = None
    board.suppose(places)
    return board


def pack_fences(fences: Sequence[bytes]) -> bytes:
    return b"".join(len(fence).to_bytes(2, "little") + fence for fence in fences)


def unpack_fences(packed: bytes) -> list[bytes]:
    fences, start = [], 0
    while start < len(packed):
        end = start + 2 + int.from_bytes(packed[start : start + 2], "little")
        fences.append(packed[start + 2 : end])
        start = end
    return fences


def _place(placed: Placed) -> bytes:
    return placed[0]
