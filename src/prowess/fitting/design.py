"""A table of matches as the design of a regression: which players' strengths enter which result."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from prowess.engine.table import MatchTable
from prowess.fitting.arrays import Flags, Floats, Integers, run_bounds, run_numbers, run_starts, totals
from prowess.model.errors import InvalidInputError


@dataclass(frozen=True)
class Design:
    """The rated matches as rows, each of which is a weighted sum of players' strengths.

    The first rows are the two-sided matches, each as the first side's lead. The others are the sides of the
    free-for-alls, which are called races here. A side's strength is the mean of its members'.
    """

    match: Integers
    """Per row, its match's position in the table."""
    weight: Floats
    home: Floats
    """Per row, 1 if it is for a side at home."""
    numbers: Floats
    """Per row, the log of the side's size, less that of the second side where there are two."""
    score: Floats
    """Per two-sided match, the first side's score from 0 to 1."""
    margin: Floats
    """Per two-sided match, the first side's points less the second's, or NaN."""
    place: Floats
    """Per side of a race, its place. The sides of a race are sorted from the best."""
    seat_row: Integers
    """Per seat, the row that it is part of. The seats are sorted by it."""
    seat_player: Integers
    seat_share: Floats
    """Per seat, the player's weight in the row, which is negative on the second of two sides."""

    @property
    def rows(self) -> int:
        return len(self.match)

    @property
    def pairs(self) -> int:
        """How many matches have two sides."""
        return len(self.score)

    @property
    def race_starts(self) -> Flags:
        """Per side of a race, whether it is its race's first."""
        return run_starts(self.match[self.pairs :])

    @property
    def has_teams(self) -> bool:
        return len(self.seat_row) > self.rows + self.pairs

    def matrix(self, seat_column: Integers, columns: int) -> sparse.csr_array:
        """The matrix that turns strengths into rows, given which strength each seat has."""
        bounds = run_bounds(run_starts(self.seat_row))
        index = np.int32 if max(len(seat_column), columns) < 2**31 else np.int64
        return sparse.csr_array(
            (self.seat_share, seat_column.astype(index), bounds.astype(index)), shape=(self.rows, columns)
        )

    def seat_scores(self) -> Floats:
        """What each seat adds to a player's record. In a race only first place wins, and sharing it is a draw."""
        starts = self.race_starts
        race = run_numbers(starts)
        first = self.place == self.place[starts][race]
        in_races = first * np.where(totals(race, first)[race] > 1, 0.5, 1.0)
        scores = np.concatenate([self.score, in_races])[self.seat_row]
        return np.where(self.seat_share > 0, scores, 1 - scores)


def design_of(table: MatchTable) -> Design:
    """Leaves out guests, players who were there for none of a match, and matches that then have nothing to tell."""
    design = _of_duels(table.matches) if table.seats is None else _of_seats(table.matches, table.seats)
    if not design.rows:
        raise InvalidInputError("there are no matches to fit: none has two rated sides and a weight above 0")
    return design


def _column(frame: pl.DataFrame, name: str, absent: float) -> Floats:
    return frame[name].cast(pl.Float64).to_numpy() if name in frame else np.full(frame.height, absent)


def _of_duels(matches: pl.DataFrame) -> Design:
    rated = np.flatnonzero(_column(matches, "weight", 1.0) > 0)
    duels = matches if len(rated) == matches.height else matches[rated]
    return Design(
        match=rated,
        weight=_column(duels, "weight", 1.0),
        home=_column(duels, "home", 0.0),
        numbers=np.zeros(len(rated)),
        score=_column(duels, "score", np.nan),
        margin=_column(duels, "points_a", np.nan) - _column(duels, "points_b", np.nan),
        place=np.empty(0),
        seat_row=np.arange(len(rated)).repeat(2),
        seat_player=np.column_stack([duels["a"].to_numpy(), duels["b"].to_numpy()]).astype(np.int64).ravel(),
        seat_share=np.tile([1.0, -1.0], len(rated)),
    )


def _of_seats(matches: pl.DataFrame, seats: pl.DataFrame) -> Design:
    weight = _column(matches, "weight", 1.0)
    present = (_column(seats, "guest", 0.0) == 0) & (_column(seats, "played", 1.0) > 0)
    seats = seats.filter(present & (weight[seats["match"].to_numpy()] > 0))
    seat_match = seats["match"].to_numpy()
    sides_in_match = totals(seat_match, run_starts(seat_match, seats["side"].to_numpy()))[seat_match]
    seats = (
        seats.with_columns(racing=sides_in_match > 2)
        .filter(sides_in_match > 1)
        .sort("racing", "match", pl.col("rank") * pl.col("racing"), maintain_order=True)
    )

    side_starts = run_starts(seats["match"].to_numpy(), seats["side"].to_numpy())
    seat_side, played = run_numbers(side_starts), _column(seats, "played", 1.0)
    sides, size = seats.filter(side_starts), totals(seat_side, played)
    paired = sides.height - int(sides["racing"].sum())
    first, second = slice(0, paired, 2), slice(1, paired, 2)
    opens_row = np.ones(sides.height, bool)
    opens_row[second] = False

    match = sides["match"].to_numpy().astype(np.int64)[opens_row]
    place, points, numbers = _column(sides, "rank", np.nan), _column(sides, "points", np.nan), np.log(size)
    return Design(
        match=match,
        weight=weight[match],
        home=_column(matches, "home", 0.0)[match] * (sides["side"].to_numpy()[opens_row] == 0),
        numbers=np.concatenate([numbers[first] - numbers[second], numbers[paired:]]),
        score=(1 + np.sign(place[second] - place[first])) / 2,
        margin=points[first] - points[second],
        place=place[paired:],
        seat_row=run_numbers(opens_row)[seat_side],
        seat_player=seats["player"].to_numpy().astype(np.int64),
        seat_share=played * (np.where(opens_row, 1.0, -1.0) / size)[seat_side],
    )
