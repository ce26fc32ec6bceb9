"""Each player's history as it is stored: runs of packed steps, keyed by their first position.

A write adds a run for each player that it rates, so one match adds a short row for each of its
players, and an import adds a few long ones. Every step holds the player's whole state, which lets
re-rating start anywhere. In storage, the zeros that end all steps of a run are left off: a system's
last columns are often unused.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from math import isnan
from struct import Struct
from typing import NamedTuple

from prowess.ladder.instants import LAST, START, Position
from prowess.ladder.roster import Member, Roster
from prowess.ladder.settings import Settings
from prowess.ladder.store.sql import Sql
from prowess.rating import VALUE, Odds

RUN_LENGTH = 32
CHECKPOINT_EVERY = 32
"""What the system has learnt is kept after each match whose number is a multiple of this."""

POSITION = Struct("<qq")
HEADER = Struct("<qq5d")
WIDTH = Struct("<H")
"""The start of a stored run: how many bytes of each step follow."""

Run = tuple[int, int, int, bytes]
"""A row of `history`: the player's id, the first step's position, and the steps as stored."""
Spot = tuple[int, int, int]
"""A player's id and a position."""

_RUNS_IN_MEMORY = 4096
_RUN_BEFORE = (
    "FROM history WHERE player = w.column1 AND (date, number) < (w.column2, w.column3) "
    "ORDER BY date DESC, number DESC LIMIT 1"
)


class Step(NamedTuple):
    """A match's position and forecast, then one participant's part of the engine's trail."""

    date: int
    number: int
    expected: float
    draw: float
    verdict: float
    drift: float
    before: float
    row: Sequence[float]

    @property
    def position(self) -> Position:
        return self.date, self.number

    @property
    def after(self) -> float:
        return self.row[VALUE]

    @property
    def odds(self) -> Odds | None:
        return None if isnan(self.expected) else Odds.of(self.expected, self.draw)


class Trails:
    """One ladder's histories and checkpoints, within a transaction."""

    def __init__(self, sql: Sql, ladder: int, settings: Settings) -> None:
        self.sql, self.ladder, self.row = sql, ladder, settings.row
        self.size = HEADER.size + self.row.size

    def add(self, runs: Iterable[Run]) -> None:
        self.sql.insert("history", runs)

    def add_checkpoints(self, checkpoints: Iterable[tuple[int, int, bytes]]) -> None:
        self.sql.insert("checkpoints", [(self.ladder, *checkpoint) for checkpoint in checkpoints])

    def widened(self, stored: bytes) -> bytes:
        """A stored run's steps at their full size."""
        (width,) = WIDTH.unpack_from(stored)
        zeros = bytes(self.size - width)
        return zeros.join([stored[at : at + width] for at in range(WIDTH.size, len(stored), width)]) + zeros

    def unpack(self, steps: bytes) -> list[Step]:
        return [self._step(steps, start) for start in range(0, len(steps), self.size)]

    def at(self, spots: Iterable[Spot]) -> dict[Spot, Step]:
        """The steps at exactly these spots, where there are any."""
        found = self.last_before([(player, date, number + 1) for player, date, number in spots])
        return {(spot[0], *step.position): step for spot, step in found if step.position == (spot[1], spot[2] - 1)}

    def last_before(self, spots: Sequence[Spot]) -> Iterator[tuple[Spot, Step]]:
        """Each spot that has a step before it, with the last such step."""
        for spot, steps in self._runs_before(spots):
            yield spot, self._step(steps, self._length_before(steps, spot[1:]) - self.size)

    def latest(self, members: Iterable[Member], count: int) -> dict[int, list[Step]]:
        """By player id, up to so many of their last steps, oldest first."""
        packed = {member.id: b"" for member in members}
        spots = [(player, *LAST) for player in packed]
        while spots:
            found, spots = self._runs_before(spots), []
            for (player, _, _), steps in found:
                packed[player] = steps + packed[player]
                if len(packed[player]) < count * self.size:
                    spots.append((player, *position_in(steps)))
        return {player: self.unpack(steps[-count * self.size :]) for player, steps in packed.items()}

    def backwards(self, member: Member, end: Position = LAST) -> Iterator[Step]:
        """A player's steps before a position, newest first, read as they are needed."""
        limit = 8
        while runs := self.sql.run(
            "SELECT date, number, steps FROM history WHERE player = ? AND (date, number) < (?, ?) "
            "ORDER BY date DESC, number DESC LIMIT ?",
            member.id, *end, limit,
        ):  # fmt: skip
            for _, _, stored in runs:
                yield from reversed(self.unpack(self.cut(self.widened(stored), end)))
            end, limit = runs[-1][:2], min(4 * limit, 2048)

    def everyones(self, roster: Roster) -> Iterator[tuple[int, bytes]]:
        """Each run's player id and steps, in order."""
        query = "SELECT player, steps FROM history WHERE player BETWEEN ? AND ? ORDER BY player, date, number"
        return ((player, self.widened(stored)) for player, stored in self.sql.stream(query, *roster.span))

    def rewind(self, members: Sequence[Member], cut: Position) -> None:
        """Takes the players back to just before a position, and deletes their steps from there on."""
        runs = self._runs_before([(member.id, *cut) for member in members] if cut > START else [])
        by_id, doomed, shortened = {member.id: member for member in members}, {}, []
        for member in members:
            member.state, doomed[member.id] = None, (member.id, *cut)
        for (player, _, _), steps in runs:
            member, kept = by_id[player], self.cut(steps, cut)
            member.state = kept[-self.row.size :]
            if len(kept) < len(steps):
                doomed[player] = (player, *position_in(kept))
                shortened.append(run_of(member, [kept[at : at + self.size] for at in range(0, len(kept), self.size)]))
        self.sql.delete(
            "history", "player = w.column1 AND (date, number) >= (w.column2, w.column3)", [*doomed.values()]
        )
        self.add(shortened)

    def rewind_checkpoints(self, cut: Position) -> tuple[int, int, bytes] | None:
        """Deletes the checkpoints from a position on, and gives the last one before it."""
        scope = "FROM checkpoints WHERE ladder = ? AND (date, number)"
        self.sql.run(f"DELETE {scope} >= (?, ?)", self.ladder, *cut)
        last = f"SELECT date, number, learnt {scope} < (?, ?) ORDER BY date DESC, number DESC LIMIT 1"
        return next(iter(self.sql.run(last, self.ladder, *cut)), None)

    def cut(self, steps: bytes, end: Position) -> bytes:
        """The steps before a position."""
        return steps[: self._length_before(steps, end)]

    def _length_before(self, steps: bytes, end: Position) -> int:
        return self.size * bisect_left(range(0, len(steps), self.size), end, key=partial(POSITION.unpack_from, steps))

    def _runs_before(self, spots: Sequence[Spot]) -> Iterator[tuple[Spot, bytes]]:
        """Each spot that has a step before it, with the whole run of the last such step."""
        columns = f"w.column1, w.column2, w.column3, (SELECT steps {_RUN_BEFORE})"
        for start in range(0, len(spots), _RUNS_IN_MEMORY):
            rows = self.sql.evaluate(columns, spots[start : start + _RUNS_IN_MEMORY])
            yield from ((row[:3], self.widened(row[3])) for row in rows if row[3])

    def _step(self, steps: bytes, start: int) -> Step:
        return Step(*HEADER.unpack_from(steps, start), self.row.unpack_from(steps, start + HEADER.size))  # type: ignore[call-arg]


def position_in(steps: bytes) -> Position:
    """The position of the first of the steps."""
    date, number = POSITION.unpack_from(steps)
    return date, number


def run_of(member: Member, steps: Sequence[bytes]) -> Run:
    width = max([len(step.rstrip(b"\0")) for step in steps])
    return member.id, *position_in(steps[0]), WIDTH.pack(width) + b"".join([step[:width] for step in steps])
