"""Many stored matches as columns. Only work on thousands of matches loads this module, and Polars with it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from prowess.engine.table import UTC_TIME, MatchTable
from prowess.ladder.records import HOME, NEW_SIDE, UNDATED, StoredMatch
from prowess.model import codec
from prowess.systems.conduct import GUEST, LEFT

Array = NDArray[Any]

_SEAT = np.dtype([("player", "<u4"), ("marks", "u1")])
_PLAIN: dict[str, Any] = {
    "date": pl.Int64, "number": pl.Int64, "flags": pl.Int64, "details": pl.String,
    "id": pl.String, "metadata": pl.String, "author": pl.Int64, "version": pl.Int64,
}  # fmt: skip
_MATCHES_AT_ONCE = 50_000


class Columns(NamedTuple):
    """`matches` has the plain fields of `StoredMatch` that were read, and `sizes` each match's number of seats.

    `seats` has a row for each participant: player, side, marks, rank, and points or NaN.
    """

    matches: pl.DataFrame
    sizes: Array
    seats: pl.DataFrame

    @classmethod
    def from_rows(cls, rows: Sequence[Any], fields: Sequence[str] = StoredMatch._fields) -> "Columns":
        """From rows that hold these first fields of `StoredMatch`."""
        given = {name: [row[at] for row in rows] for at, name in enumerate(fields)}
        frame = pl.DataFrame([pl.Series(name, given[name], _PLAIN[name]) for name in fields if name in _PLAIN])
        sizes = np.fromiter(map(len, given["seats"]), np.int64, len(rows)) // _SEAT.itemsize
        packed = np.frombuffer(b"".join(given["seats"]), _SEAT)
        team = np.cumsum(packed["marks"] >= NEW_SIDE) - 1
        side = team - team[sizes.cumsum() - sizes].repeat(sizes)
        points = np.full(len(packed), np.nan)
        if any(given["points"]):
            unknown = np.float64("nan").tobytes()
            scored = [
                each or unknown * (len(ranks) // 8) for each, ranks in zip(given["points"], given["ranks"], strict=True)
            ]
            points = np.frombuffer(b"".join(scored), "<f8")[team]
        seats = {
            "player": packed["player"].copy(),
            "side": side.astype(np.uint32),
            "marks": packed["marks"] % NEW_SIDE,
            "rank": np.frombuffer(b"".join(given["ranks"]), "<f8")[team],
            "points": points,
        }
        return cls(frame, sizes, pl.DataFrame(seats))

    @classmethod
    def joined(cls, parts: Sequence["Columns"]) -> "Columns":
        matches, sizes, seats = zip(*parts, strict=True)
        return cls(pl.concat(matches, rechunk=True), np.concatenate(sizes), pl.concat(seats, rechunk=True))

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Plain tuples with the fields of `StoredMatch`."""
        for first in range(0, len(self.sizes), _MATCHES_AT_ONCE):
            part = self.slice(first, first + _MATCHES_AT_ONCE)
            leads, ends = part.leaders, part.sizes.cumsum()
            seats = np.empty(len(leads), _SEAT)
            seats["player"], seats["marks"] = part.column("player"), part.column("marks") + leads * NEW_SIDE
            side_ends, points = leads.cumsum()[ends - 1], part.column("points")
            unscored = np.logical_or.reduceat(np.isnan(points), part.starts).tolist()
            scored = _pieces(points[leads], side_ends)
            fields = part.matches.to_dict(as_series=False) | {
                "seats": _pieces(seats, ends),
                "ranks": _pieces(part.column("rank")[leads], side_ends),
                "points": [None if lacking else each for lacking, each in zip(unscored, scored, strict=True)],
            }
            yield from zip(*[fields[name] for name in StoredMatch._fields], strict=True)

    def slice(self, first: int, end: int) -> "Columns":
        sizes = self.sizes[first:end]
        return Columns(self.matches[first:end], sizes, self.seats.slice(self.sizes[:first].sum(), sizes.sum()))

    def split(self, date: int) -> tuple["Columns", "Columns"]:
        """The matches before a date, and the rest."""
        count = int(self.column("date").searchsorted(date))
        return self.slice(0, count), self.slice(count, len(self.sizes))

    def where(self, kept: Array) -> "Columns":
        if kept.all():
            return self
        return Columns(self.matches.filter(kept), self.sizes[kept], self.seats.filter(kept.repeat(self.sizes)))

    def shuffled(self) -> "Columns":
        """The same matches in a random order, which is the same on every run."""
        places = np.random.default_rng(0).permutation(len(self.sizes))
        order, seats = places.argsort(), places.repeat(self.sizes).argsort(kind="stable")
        return Columns(self.matches[order], self.sizes[order], self.seats[seats])

    def with_players(self, players: Array) -> "Columns":
        return self._replace(seats=self.seats.with_columns(player=players.astype(np.uint32)))

    def column(self, name: str) -> Array:
        """A column of `seats`, or else of `matches`."""
        return (self.seats if name in self.seats else self.matches)[name].to_numpy()

    @property
    def starts(self) -> Array:
        """Each match's first seat."""
        starts: Array = self.sizes.cumsum() - self.sizes
        return starts

    @property
    def leaders(self) -> Array:
        """Which seats are the first of their side. Every match has a second side, so the number changes there."""
        leaders: Array = np.diff(self.column("side"), prepend=1) != 0
        return leaders

    @property
    def match_of_seat(self) -> Array:
        return np.arange(len(self.sizes), dtype=np.uint32).repeat(self.sizes)

    def table(self, players: pl.DataFrame, exact_names: bool) -> MatchTable:
        """The matches for the engine. Their seats must hold positions in `players`."""
        of_matches, of_seats = self.details()
        matches = self.matches.select(
            *{"id", "metadata"}.intersection(self.matches.columns),
            date=pl.when((pl.col("flags") & UNDATED) == 0).then("date").cast(UTC_TIME),
            home=(pl.col("flags") & HOME) > 0,
        ).hstack(of_matches)
        marks = self.column("marks")
        quit, guest = (marks & LEFT) > 0, (marks & GUEST) > 0
        if len(marks) > 2 * len(self.sizes) or guest.any() or of_seats:
            seats = self.seats.drop("marks").with_columns(
                pl.col("points").fill_nan(None), match=self.match_of_seat, quit=quit, guest=guest
            )
            return MatchTable(players, matches, seats.hstack(of_seats), exact_names)
        player, ranks, points = map(self.column, ("player", "rank", "points"))
        duels = {"a": player[::2], "b": player[1::2], "score": (np.sign(ranks[1::2] - ranks[::2]) + 1) / 2}
        if not np.isnan(points).all():
            duels |= {"points_a": points[::2], "points_b": points[1::2]}
        if quit.any():
            duels |= {"quit_a": quit[::2], "quit_b": quit[1::2]}
        series = [pl.Series(name, np.ascontiguousarray(values), nan_to_null=True) for name, values in duels.items()]
        return MatchTable(players, matches.hstack(series), None, exact_names)

    def details(self) -> tuple[list[pl.Series], list[pl.Series]]:
        """The columns of a `MatchTable` that the details set: those of its matches, and those of its seats."""
        texts = self.matches["details"]
        if texts.null_count() == len(texts):
            return [], []
        decoded = texts.fill_null("{}").str.json_decode(infer_schema_length=None).struct.unnest()
        given = {column.name: column for column in decoded if column.null_count() < len(column)}
        match = self.match_of_seat
        nth = pl.Series(np.arange(len(match)) - self.starts[match])

        def by_seat(lists: pl.Series) -> pl.Series:
            """A list for each match, or null, as a value for each seat."""
            present = lists.is_not_null().to_numpy()
            offsets = (self.sizes * present).cumsum() - self.sizes
            index = (nth + offsets[match]).scatter(np.flatnonzero(~present[match]), None)
            return lists.drop_nulls().explode(empty_as_null=False).gather(index)

        def filled(column: pl.Series, default: Any) -> pl.Series:
            return column if default is None else column.fill_null(default)

        of_matches = [filled(given[name], default) for name, default in codec.MATCH_DETAILS.items() if name in given]
        of_seats = [
            filled(by_seat(given[name]), default).cast(pl.UInt32 if name == "party" else pl.Float64)
            for name, default in codec.SEAT_DETAILS.items()
            if name in given
        ]
        if "stats" in given:
            figures = {lists.name: by_seat(lists).cast(pl.Float64) for lists in given["stats"].struct.unnest()}
            of_seats.append(pl.DataFrame(dict(sorted(figures.items()))).to_struct("stats"))
        return of_matches, of_seats


def details_of(table: MatchTable) -> pl.Series:
    """Each match's details as JSON, or null if it has none. This is `codec.details_of` for a whole table."""
    matches, seats = table.matches, table.participants
    given = [matches[name] for name in codec.MATCH_DETAILS if name in matches]
    given = [column for column in given if column.null_count() < len(column)]

    def by_match(values: pl.Series) -> pl.Series:
        lists = pl.DataFrame({"match": seats["match"], "value": values}).group_by("match", maintain_order=True)
        return lists.agg("value")["value"].alias(values.name)

    given += [by_match(seats[name]) for name in codec.SEAT_DETAILS if name in seats]
    if "stats" in seats:
        given.append(pl.DataFrame([by_match(each) for each in seats["stats"].struct.unnest()]).to_struct("stats"))
    if not given:
        return pl.repeat(None, len(matches), dtype=pl.String, eager=True).alias("details")
    return pl.DataFrame(given).to_struct("details").struct.json_encode()


def _pieces(values: Array, ends: Array) -> list[bytes]:
    packed = values.tobytes()
    return [packed[start:end] for start, end in pairwise([0, *(ends * values.itemsize).tolist()])]
