"""Each player's history: runs of packed steps, in segments that each cover a stretch of the log.

In the last segment, the *recent* one, every step is a run of its own and comes with the player's whole state. So
rating can go back to any match there, in place. The earlier segments never change. Their runs are long, and only a
player's last run in the segment, or before a new season, has the state. Rating can go back only to those points.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from math import isnan, nan
from operator import attrgetter
from struct import Struct
from typing import NamedTuple

from prowess.ladder.instants import LAST, Position
from prowess.ladder.store.head import Head, Segment
from prowess.ladder.store.schema import NUMBER_BITS, NUMBER_MASK, key_span
from prowess.ladder.store.sql import Sql
from prowess.rating import Odds
from prowess.systems.conduct import PENALISED

RUN_LENGTH = 68
"""Two runs of so many steps fill a page of the database."""

QUIT, NO_DATE, FIRST_SIDE = 1, 2, 4
"""A step's marks."""
LOST, DREW, WON, MANY_SIDES = range(4)
"""A step's result against the other side, if there was just one."""


class Step(NamedTuple):
    """What one match, season or starting point did to one player. `opponent` is 0 unless it was a duel."""

    date: int
    number: int
    opponent: int
    expected: float
    draw: float
    before: float
    after: float
    deviation: float
    verdict: int
    result: int
    marks: int
    drift: float = 0.0
    """The change since the player's last step. It is not packed, since it follows from that step."""

    @property
    def position(self) -> Position:
        return self.date, self.number

    @property
    def rated(self) -> bool:
        return self.verdict <= PENALISED

    @property
    def odds(self) -> Odds | None:
        return None if isnan(self.expected) else Odds.of(self.expected, self.draw)


_TYPES = "qIIdddddBBB"
STEP = Struct(f"<{_TYPES}")
STEP_COLUMNS = [(name, f"<{code}") for name, code in zip(Step._fields, _TYPES, strict=False)]
"""STEP, for NumPy."""
_BEFORE, _AFTER = Step._fields.index("before"), Step._fields.index("after")
_POSITION = Struct("<qI")
EARLIER = Struct("<d")
"""A run starts with the player's rating before its steps, or NaN if they had none."""

Run = tuple[int, int, int, bytes | None, bytes]
"""A player's number, the position of the first step, their state after the last if it is kept, and the packed run."""
Checkpoint = tuple[int, int, bytes]
"""A position, and what the system had learnt before it."""
Spot = tuple[int, int]
"""The numbers of a player and of a match."""

_BEFORE_KEY = "owner = w.column1 AND (date, number) < (w.column2, w.column3) ORDER BY date DESC, number DESC"


class StoredHistory:
    def __init__(self, sql: Sql, head: Head) -> None:
        self._sql, self.segments = sql, head.history
        self._last_read: dict[int, bytes] = {}

    def segment_at(self, position: Position) -> Segment:
        return self.segments[max(0, bisect_right(self.segments, position, key=attrgetter("start")) - 1)]

    def steps_at(self, wanted: Iterable[tuple[int, Position]]) -> dict[Spot, Step]:
        """The steps of these players in the matches at these positions, where they have any."""
        found, keys = {}, []
        for player, position in wanted:
            # Someone who reads the log in order asks for the steps of one run after another.
            if step := _find(self._last_read.get(player, b""), position):
                found[player, position[1]] = step
            else:
                keys.append((self.segment_at(position).id << NUMBER_BITS | player, position[0], position[1] + 1))
        run = f"SELECT steps FROM history WHERE {_BEFORE_KEY} LIMIT 1"
        columns = f"w.column1 & {NUMBER_MASK}, w.column2, w.column3 - 1, ({run})"
        for player, date, number, steps in self._sql.evaluate(columns, keys):
            if step := _find(steps or b"", (date, number)):
                found[player, number], self._last_read[player] = step, steps
        return found

    def latest(self, players: Iterable[int], count: int, end: Position = LAST) -> dict[int, list[Step]]:
        """Up to so many of each player's last steps before a position, newest first."""
        found: dict[int, list[Step]] = {player: [] for player in players}
        for segment in self._backwards(end):
            runs = count if segment is self.segments[-1] else count // RUN_LENGTH + 1
            ends = {player: end for player, steps in found.items() if len(steps) < count}
            while ends:
                keys = [(segment.id << NUMBER_BITS | player, *position) for player, position in ends.items()]
                columns, selection = f"owner & {NUMBER_MASK}, date, number, steps", f"{_BEFORE_KEY} LIMIT {runs}"
                rows = sorted(self._sql.lookup_first(columns, "history", selection, keys), reverse=True)
                for player, date, number, packed in rows:
                    stop, steps, ends[player] = _count_before(packed, end), found[player], (date, number)
                    steps += reversed(_unpacked(packed, max(0, stop - count + len(steps)), stop))
                    self._last_read.setdefault(player, packed)
                # Runs can be short, so a player may have more in this segment than was asked for.
                more = [player for player, read in Counter([row[0] for row in rows]).items() if read == runs]
                ends = {player: ends[player] for player in more if len(found[player]) < count}
        return found

    def whole(self, player: int) -> bytes:
        """All of a player's steps, packed, oldest first."""
        owners = [(segment.id << NUMBER_BITS | player,) for segment in self.segments]
        rows = self._sql.lookup("date, number, steps", "history", "owner = w.column1", owners)
        return b"".join([row[2][EARLIER.size :] for row in sorted(rows)])

    def runs(self, segment: Segment) -> Iterator[Run]:
        """The runs of a segment, player by player."""
        return self._sql.stream(
            f"SELECT owner & {NUMBER_MASK}, date, number, state, steps FROM history WHERE owner BETWEEN ? AND ? "
            "ORDER BY owner, date, number",
            *key_span(segment.id),
        )

    def states_before(self, players: Iterable[int], position: Position) -> dict[int, bytes]:
        """The states at a point that rating can go back to, of those who had one."""
        found: dict[int, bytes] = {}
        columns, wanted = (
            f"w.column1 & {NUMBER_MASK}, (SELECT state FROM history WHERE {_BEFORE_KEY} LIMIT 1)",
            sorted(players),
        )
        for segment in self._backwards(position):
            keys = [(segment.id << NUMBER_BITS | player, *position) for player in wanted if player not in found]
            found.update(row for row in self._sql.evaluate(columns, keys) if row[1] is not None)
        return found

    def checkpoint_before(self, position: Position) -> Checkpoint | None:
        """The last point, at or before a position, from which what the system had learnt is known."""
        rows = self._sql.run(
            "SELECT date, number, learnt FROM checkpoints WHERE segment = ? AND (date, number) <= (?, ?) "
            "ORDER BY date DESC, number DESC LIMIT 1",
            self.segment_at(position).id, *position,
        )  # fmt: skip
        return rows[0] if rows else None

    def checkpoints(self, segment: Segment) -> list[Checkpoint]:
        return self._sql.run("SELECT date, number, learnt FROM checkpoints WHERE segment = ?", segment.id)

    def rewind(self, players: Iterable[int], position: Position) -> None:
        """Deletes from the recent segment the players' steps from a position on, and the later checkpoints."""
        segment = self.segments[-1].id
        keys = [(segment << NUMBER_BITS | player, *position) for player in sorted(players)]
        self._sql.delete("history", "owner = w.column1 AND (date, number) >= (w.column2, w.column3)", keys)
        self._sql.run("DELETE FROM checkpoints WHERE segment = ? AND (date, number) > (?, ?)", segment, *position)

    def _backwards(self, end: Position) -> Sequence[Segment]:
        return [segment for segment in reversed(self.segments) if segment.start < end]


def add_runs(sql: Sql, segment: int, runs: Iterable[Run]) -> None:
    base = segment << NUMBER_BITS
    sql.insert("history", [(base + player, date, number, state, steps) for player, date, number, state, steps in runs])


def add_checkpoints(sql: Sql, segment: int, checkpoints: Iterable[Checkpoint]) -> None:
    sql.insert("checkpoints", [(segment, *checkpoint) for checkpoint in checkpoints])


def last_steps(whole: bytes, count: int) -> list[Step]:
    """The last steps of what `Histories.whole` gave, newest first."""
    run = EARLIER.pack(nan) + whole[-(count + 1) * STEP.size :]
    length = (len(run) - EARLIER.size) // STEP.size
    return _unpacked(run, max(0, length - count), length)[::-1]


def one_step(earlier: float, step: Step) -> bytes:
    return EARLIER.pack(earlier) + STEP.pack(*step[:-1])


def _count_before(run: bytes, position: Position) -> int:
    return bisect_left(range(EARLIER.size, len(run), STEP.size), position, key=partial(_POSITION.unpack_from, run))


def _unpacked(run: bytes, start: int, stop: int) -> list[Step]:
    first = EARLIER.size + start * STEP.size
    earlier = STEP.unpack_from(run, first - STEP.size)[_AFTER] if start else EARLIER.unpack_from(run)[0]
    steps = []
    for values in STEP.iter_unpack(run[first : EARLIER.size + stop * STEP.size]):
        steps.append(Step._make((*values, 0.0 if isnan(earlier) else values[_BEFORE] - earlier)))
        earlier = values[_AFTER]
    return steps


def _find(run: bytes, position: Position) -> Step | None:
    count = _count_before(run, position)
    steps = _unpacked(run, count, count + 1) if run else []
    return steps[0] if steps and steps[0][:2] == position else None
