"""Ranks and pages at any depth, without counting from the top.

A player's *place* is a string of bytes that sorts as the standings do. The index of places is divided into blocks
of a few hundred players, and the ladder's row holds each block's count. A rank is then a sum of counts, plus a
count within one block.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import itemgetter
from struct import Struct, pack, unpack

from prowess.ladder.store.head import Head
from prowess.ladder.store.roster import Member, StoredRoster
from prowess.ladder.store.sql import Sql

BLOCK = 200
"""A block is split into parts of this size once it holds twice as many."""

RANKED, PROVISIONAL, _BEYOND = b"\0", b"\1", b"\2"
_FIRST_BOUNDS = (b"", PROVISIONAL)
_FLOAT, _BITS = Struct(">d"), Struct(">Q")

BoundsCache = dict[tuple[int, int], Sequence[bytes]]
"""Keeps the blocks' bounds from one transaction to the next."""

_place = itemgetter(0)


def place_of(provisional: bool, value: float, name: str) -> bytes:
    """Ranked players sort before provisional ones, then by rating from the top, then by name."""
    packed = _FLOAT.pack(value + 0.0)
    # The bits of a negative float already sort from the top down.
    level = packed if value < 0 else _BITS.pack(_BITS.unpack(packed)[0] ^ (2**63 - 1))
    return (PROVISIONAL if provisional else RANKED) + level + name.encode(errors="replace")


class RankIndex:
    """The stored order of players, together with any moves that are not stored."""

    def __init__(self, sql: Sql, roster: StoredRoster, head: Head, cache: BoundsCache) -> None:
        self._sql, self._roster, self._head = sql, roster, head
        bounds = cache.get((head.generation, head.reshaped)) if head.reshaped else _FIRST_BOUNDS
        if bounds is None:
            bounds = _unpack(sql.run("SELECT bounds FROM rank_blocks WHERE generation = ?", head.generation)[0][0])
            cache.clear()
            cache[head.generation, head.reshaped] = bounds
        self._bounds = bounds
        self._counts = list(unpack(f"<{len(bounds)}H", head.counts))
        self._left: list[bytes] = []
        self._arrived: list[tuple[bytes, Member]] = []

    @property
    def total(self) -> int:
        return sum(self._counts)

    @property
    def ranked(self) -> int:
        return sum(self._counts[: bisect_left(self._bounds, PROVISIONAL)])

    def move(self, old: bytes | None, new: bytes | None) -> None:
        """Counts a move that is about to be stored."""
        if old is not None:
            self._counts[bisect_right(self._bounds, old) - 1] -= 1
        if new is not None:
            self._counts[bisect_right(self._bounds, new) - 1] += 1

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

    def count_before(self, places: Sequence[bytes]) -> list[int]:
        """How many players stand before each place."""
        blocks = {place: bisect_right(self._bounds, place) - 1 for place in places}
        spans = [(self._bounds[block], place) for place, block in blocks.items() if self._bounds[block] < place]
        within = f"generation = {self._head.generation} AND place >= w.column1 AND place < w.column2"
        stored = dict(self._sql.evaluate(f"w.column2, (SELECT count(*) FROM ratings WHERE {within})", spans))
        return [
            sum(self._counts[: blocks[place]])
            + stored.get(place, 0)
            + self._unstored_before(place)
            - self._unstored_before(self._bounds[blocks[place]])
            for place in places
        ]

    def page(self, offset: int, limit: int) -> list[Member]:
        starts = [0, *accumulate(self._counts)]
        if offset >= starts[-1] or not limit:
            return []
        first = bisect_right(starts, offset) - 1
        low, high = self._bounds[first], [*self._bounds, _BEYOND, _BEYOND][bisect_left(starts, offset + limit)]
        skip = offset - starts[first]
        left = bisect_left(self._left, high) - bisect_left(self._left, low)
        arrived = self._arrived[bisect_left(self._arrived, low, key=_place) :][: skip + limit]
        if not left and not arrived:
            return self._roster.from_place(low, skip, limit)
        moved = {member for _, member in self._arrived}
        stored = self._roster.from_place(low, 0, skip + limit + left)
        stayed = [(member.place, member) for member in stored if member.place and member not in moved]
        return [member for _, member in sorted(stayed + arrived, key=_place)[skip : skip + limit]]

    def save(self, without: Sequence[str] = ()) -> None:
        """Once the moves are stored, saves the counts and splits full blocks. No bound keeps a name in `without`."""
        names = tuple([name.encode() for name in without])
        if (names and any(bound.endswith(names) for bound in self._bounds)) or max(self._counts) > 2 * BLOCK:
            self._reshape(names)
            _save_bounds(self._sql, self._head, self._bounds)
        self._head.counts = pack(f"<{len(self._counts)}H", *self._counts)

    def _reshape(self, names: tuple[bytes, ...]) -> None:
        joined: list[tuple[bytes, int]] = []
        for bound, count in zip(self._bounds, self._counts, strict=True):
            if bound not in _FIRST_BOUNDS and (joined[-1][1] + count <= BLOCK or bound.endswith(names)):
                joined[-1] = joined[-1][0], joined[-1][1] + count
            else:
                joined.append((bound, count))
        bounds, counts = [], []
        places = "SELECT place FROM ratings WHERE generation = ? AND place >= ? ORDER BY place LIMIT 1 OFFSET ?"
        for bound, count in joined:
            while count > 2 * BLOCK:
                bounds.append(bound)
                counts.append(BLOCK)
                bound, count = self._sql.run(places, self._head.generation, bound, BLOCK)[0][0], count - BLOCK
            bounds.append(bound)
            counts.append(count)
        self._bounds, self._counts = bounds, counts

    def _unstored_before(self, place: bytes) -> int:
        return bisect_left(self._arrived, place, key=_place) - bisect_left(self._left, place)


def build_rank_index(sql: Sql, head: Head, places: Sequence[bytes]) -> None:
    """Gives a new generation its blocks, from all its places in order."""
    bounds = sorted({*_FIRST_BOUNDS, *places[BLOCK::BLOCK]})
    starts = [bisect_left(places, bound) for bound in bounds]
    counts = [end - start for start, end in zip(starts, [*starts[1:], len(places)], strict=True)]
    head.counts = pack(f"<{len(counts)}H", *counts)
    _save_bounds(sql, head, bounds)


def _save_bounds(sql: Sql, head: Head, bounds: Sequence[bytes]) -> None:
    sql.run("DELETE FROM rank_blocks WHERE generation = ?", head.generation)
    sql.insert("rank_blocks", [(head.generation, b"".join(len(each).to_bytes(2, "little") + each for each in bounds))])
    head.reshaped += 1


def _unpack(packed: bytes) -> list[bytes]:
    bounds, start = [], 0
    while start < len(packed):
        end = start + 2 + int.from_bytes(packed[start : start + 2], "little")
        bounds.append(packed[start + 2 : end])
        start = end
    return bounds
