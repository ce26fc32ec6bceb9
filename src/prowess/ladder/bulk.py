"""Stored matches as columns, for rating many at once."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from prowess.engine.run import Run as EngineRun
from prowess.engine.run import run_table
from prowess.engine.table import UTC_TIME, MatchTable
from prowess.ladder.records import HOME, SEAT, UNDATED, VOIDED
from prowess.ladder.roster import Member
from prowess.ladder.settings import pack_floats
from prowess.ladder.trails import CHECKPOINT_EVERY, RUN_LENGTH, WIDTH, Run
from prowess.ladder.view import View
from prowess.systems.conduct import GUEST, LEFT

if TYPE_CHECKING:
    from prowess.ladder.rater import Rater

Array = NDArray[Any]

SEATS = np.dtype([("player", "<u4"), ("side", "<u4"), ("rank", "<f8"), ("points", "<f8"), ("marks", "u1")])
"""SEAT, for NumPy."""

_MATCHES = pl.Schema(
    {"date": pl.Int64, "number": pl.Int64, "id": pl.String, "flags": pl.Int64}
    | {"context": pl.String, "duration": pl.Float64}
)
_SEATS_TO_STORE, _SEATS_TO_RATE = 100_000, 1_000_000
"""How many are worked on at once, which bounds the memory."""
_RUNS_AT_ONCE = 512


class Columns(NamedTuple):
    """A frame of the plain columns of `matches`, how many seats each has, and all the seats."""

    matches: pl.DataFrame
    sizes: Array
    seats: Array

    @classmethod
    def from_rows(cls, rows: Sequence[Any]) -> "Columns":
        date, number, id, flags, seats, context, duration = ([row[at] for row in rows] for at in range(1, 8))
        sizes = np.fromiter(map(len, seats), np.int64, len(seats)) // SEAT.size
        frame = pl.DataFrame([date, number, id, flags, context, duration], _MATCHES, orient="col")
        return cls(frame, sizes, np.frombuffer(b"".join(seats), SEATS))

    def rows(self, ladder: int) -> Iterator[Any]:
        """The rows of `matches`."""
        for part in self.parts(_SEATS_TO_STORE):
            packed, ends = part.seats.tobytes(), (part.sizes.cumsum() * SEAT.size).tolist()
            seats = [packed[start:end] for start, end in zip([0, *ends], ends, strict=False)]
            date, number, id, flags, context, duration = (part.matches[name].to_list() for name in _MATCHES)
            yield from zip(repeat(ladder), date, number, id, flags, seats, context, duration)

    def parts(self, seats: int) -> Iterator["Columns"]:
        """Stretches of whole matches with about so many seats each."""
        starts = np.append(0, self.sizes.cumsum())
        for first, end in pairwise(np.unique(starts.searchsorted([*range(0, starts[-1], seats), starts[-1]])).tolist()):
            yield Columns(self.matches[first:end], self.sizes[first:end], self.seats[starts[first] : starts[end]])

    def where(self, kept: Array) -> "Columns":
        if kept.all():
            return self
        seats = self.seats.view(f"V{SEAT.size}")[kept.repeat(self.sizes)].view(SEATS)
        return Columns(self.matches.filter(kept), self.sizes[kept], seats)

    @property
    def match_of_seat(self) -> Array:
        return np.arange(len(self.sizes), dtype=np.uint32).repeat(self.sizes)


class Corrected(NamedTuple):
    """The matches that count, their players' accounts, and each seat's position among those."""

    columns: Columns
    members: list[Member]
    players: Array

    @classmethod
    def of(cls, view: View, columns: Columns) -> "Corrected":
        numbers = np.flatnonzero(np.bincount(columns.seats["player"])).tolist()
        view.roster.load_numbers(numbers)
        accounts = list(map(view.roster.account, numbers))
        positions = {member: position for position, member in enumerate(dict.fromkeys(accounts))}
        position_of = np.zeros(view.roster.size + 1, np.uint32)
        position_of[numbers] = [positions[member] for member in accounts]
        doubtful = [
            number
            for number, member in zip(numbers, accounts, strict=True)
            if member.banned_since is not None or member.number != number
        ]
        columns = columns.where(_counted(view, columns, doubtful))
        return cls(columns, list(positions), position_of[columns.seats["player"]])

    def table(self, exact_names: bool) -> MatchTable:
        (frame, sizes, seats), members, players = self
        people = {"name": [member.name for member in members], "key": [member.key for member in members]}
        named = pl.DataFrame(people, {"name": pl.String, "key": pl.String})
        matches = frame.select(
            "id",
            "context",
            "duration",
            date=pl.when((pl.col("flags") & UNDATED) == 0).then("date").cast(UTC_TIME),
            home=(pl.col("flags") & HOME) > 0,
        )
        matches = matches.drop(name for name in ("context", "duration") if frame[name].null_count() == len(frame))
        quit, guest = (seats["marks"] & LEFT) > 0, (seats["marks"] & GUEST) > 0
        if len(seats) > 2 * len(sizes) or guest.any():
            columns = {"match": self.columns.match_of_seat, "side": seats["side"], "player": players}
            columns |= {"rank": seats["rank"], "points": seats["points"], "quit": quit, "guest": guest}
            return MatchTable(named, matches, pl.DataFrame(_series(columns)), exact_names)
        ranks = seats["rank"]
        duels = {"a": players[::2], "b": players[1::2], "score": (np.sign(ranks[1::2] - ranks[::2]) + 1) / 2}
        if not np.isnan(seats["points"]).all():
            duels |= {"points_a": seats["points"][::2], "points_b": seats["points"][1::2]}
        if quit.any():
            duels |= {"quit_a": quit[::2], "quit_b": quit[1::2]}
        return MatchTable(named, matches.hstack(_series(duels)), None, exact_names)


def rate(rater: "Rater", columns: Columns) -> None:
    for part in columns.parts(_SEATS_TO_RATE):
        _rate(rater, part)


def _rate(rater: "Rater", columns: Columns) -> None:
    view = rater.view
    corrected = Corrected.of(view, columns)
    members, frame = corrected.members, corrected.columns.matches
    rater.meet(members)
    if frame.is_empty():
        return
    system, size = view.settings.system.knowing(rater.learnt), view.settings.row.size
    blank = pack_floats(system.rating_type.blank_row())
    rows = np.frombuffer(b"".join([member.state or blank for member in members]), "<f8")
    table = corrected.table(view.settings.exact_names)
    kept = np.flatnonzero(frame["number"].to_numpy() % CHECKPOINT_EVERY == 0)
    run = run_table(system, table, rows.reshape(len(members), -1), history="rows", checkpoints=kept.tolist())
    rows = np.asarray(run.rows, "<f8")
    for member, state, unseen in zip(members, _packed(rows, size), np.isnan(rows[:, 0]).tolist(), strict=True):
        member.state = None if unseen else state
    view.trails.add(_runs(corrected, run))
    if rater.learnt:
        learnt = _packed(np.asarray(run.learnt, "<f8"), 8 * len(rater.learnt))
        view.trails.add_checkpoints(zip(frame["date"][kept], frame["number"][kept], learnt, strict=True))
        rater.learnt[:] = run.system.learnt


def _counted(view: View, columns: Columns, doubtful: list[int]) -> Array:
    """Which matches count. Only void ones, and those of the doubtful players, can fail to."""
    flags, dates = columns.matches["flags"].to_numpy(), columns.matches["date"].to_numpy()
    counted: Array = flags & VOIDED == 0
    if doubtful:
        ends = columns.sizes.cumsum()
        for match in np.unique(columns.match_of_seat[np.isin(columns.seats["player"], doubtful)]).tolist():
            seats = columns.seats[ends[match] - columns.sizes[match] : ends[match]].tolist()
            counted[match] = not view.exclusion(int(dates[match]), int(flags[match]), seats)
    return counted


def _runs(corrected: Corrected, run: EngineRun) -> Iterator[Run]:
    """The engine's trail as rows of `history`, player by player."""
    columns, members, players = corrected
    ids = np.array([member.id for member in members])
    rated = np.flatnonzero(columns.seats["marks"] & GUEST == 0)
    ordered = np.sort(players[rated].astype(np.int64) << 32 | rated)
    players, seats = ordered >> 32, ordered & 0xFFFFFFFF
    counts = np.bincount(players)
    nth = np.arange(len(seats)) - (counts.cumsum() - counts).repeat(counts)
    bounds = np.append(np.flatnonzero(nth % RUN_LENGTH == 0), len(seats))

    shared = np.empty((len(columns.sizes), 4), "<f8")
    shared.view("<i8")[:, :2] = columns.matches.select("date", "number").to_numpy()
    shared[:, 2], shared[:, 3] = run.expected, run.draw
    trail, matches = np.asarray(run.history, "<f8"), columns.match_of_seat[seats]
    for first in range(0, len(bounds) - 1, _RUNS_AT_ONCE):
        edges = bounds[first : first + _RUNS_AT_ONCE + 1]
        part = slice(edges[0], edges[-1])
        entries = trail.take(seats[part], axis=0)
        used = np.flatnonzero(np.bitwise_or.reduce(entries.view("<i8")))[-1] + 1
        steps = np.hstack([shared.take(matches[part], axis=0), entries[:, :used]])
        width, packed = WIDTH.pack(steps[0].nbytes), steps.reshape(-1).view(np.uint8).data
        dates, numbers = steps.view("<i8")[edges[:-1] - edges[0], :2].T.tolist()
        blobs = [width + packed[start:end] for start, end in pairwise(((edges - edges[0]) * steps[0].nbytes).tolist())]
        yield from zip(ids[players[edges[:-1]]].tolist(), dates, numbers, blobs, strict=True)


def _packed(rows: Array, size: int) -> list[bytes]:
    packed: list[bytes] = np.ascontiguousarray(rows).reshape(-1).view(f"V{size}").tolist()
    return packed


def _series(columns: dict[str, Array]) -> list[pl.Series]:
    return [pl.Series(name, np.ascontiguousarray(values), nan_to_null=True) for name, values in columns.items()]
