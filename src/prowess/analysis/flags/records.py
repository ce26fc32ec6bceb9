"""What the tests read: every player's games, with what was expected of them beforehand."""

from dataclasses import dataclass
from functools import cached_property
from math import log10
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import ndtri

from prowess.analysis.flags.flag import Kind
from prowess.engine.result import Replay
from prowess.engine.table import MatchTable
from prowess.systems.adaptive import Adaptive
from prowess.systems.conduct import AS_GUEST, PENALISED
from prowess.systems.elo import LOGITS_PER_POINT

MAX_SCORE = 99.0
_SUREST = 1e-4
"""No result is taken to be more certain than all but this, so that one upset proves nothing."""


class Finding(NamedTuple):
    player: int
    """Their number in the table."""
    kind: Kind
    chance: float
    """About how often an honest player would leave such a record."""
    evidence: str

    @property
    def score(self) -> float:
        """2 means one honest player in a hundred, 3 one in a thousand, and so on."""
        return round(-log10(max(self.chance, 10**-MAX_SCORE)), 1)


@dataclass(frozen=True)
class Records:
    """A history as the default system rates it, whatever its ladder uses, since the tests need true odds."""

    table: MatchTable

    @cached_property
    def _replay(self) -> Replay:
        # A fast track shows newcomers on a winning run higher than they are believed to be.
        return Replay(Adaptive(fast_track=0), self.table)

    @cached_property
    def seats(self) -> pl.DataFrame:
        """A row per participant but for guests, in rated order, with the columns of `table.participants` and:

        rated, and the rating `before` and `after` and the `deviation` after; how many `sides` the match had, and
        the `size` of their own; their `score` from 0 to 1 and the `expected` one; and `leverage`, the log odds that
        a point of their own rating is worth. Among more than two sides, the score is the share of others beaten.
        """
        seats, odds = self.table.participants, self._replay.odds
        first_expected = (odds["win"] + odds["draw"] / 2).gather(seats["match"])
        seats = seats.hstack(self._replay.steps).with_columns(
            first_expected=first_expected,
            quit=pl.col("quit") if "quit" in seats else False,
            sides=pl.col("side").max().over("match") + 1,
            size=pl.len().over("match", "side"),
            field=pl.len().over("match"),
            place=pl.col("rank").rank().over("match"),
        )
        opponents = pl.col("field") - pl.col("size")
        behind = pl.col("field") - pl.col("place") - (pl.col("size") - 1) / 2
        seats = seats.with_columns(score=behind / opponents).filter(pl.col("verdict") != AS_GUEST)
        lead = pl.col("before").mean().over("match", "side") - pl.col("before").mean().over("match")
        expected = (
            pl.when(pl.col("sides") > 2)
            .then(1 / (1 + (-LOGITS_PER_POINT * lead).exp()))
            .when(pl.col("side") == 0)
            .then("first_expected")
            .otherwise(1 - pl.col("first_expected"))
        )
        return seats.with_columns(
            rated=pl.col("verdict") <= PENALISED,
            expected=expected.fill_nan(0.5).clip(_SUREST, 1 - _SUREST),
            leverage=LOGITS_PER_POINT / pl.col("size").sqrt(),
        )

    @cached_property
    def games(self) -> pl.DataFrame:
        """The `seats` that were rated. `game` counts each player's from 1, and `worth` sums up their statistics."""
        games = self.seats.filter("rated")
        return games.with_columns(game=pl.int_range(1, pl.len() + 1).over("player"), worth=_worth(games))

    def name(self, player: int) -> str:
        return str(self.table.players["name"][player])

    def label(self, match: int) -> str:
        """A match in words, by its id or number and its date, so that a moderator can look it up."""
        date = self.table.matches["date"][match] if "date" in self.table.matches else None
        return f"match {self._replay.match_labels[match]}" + (f" on {date:%Y-%m-%d}" if date else "")


def _worth(games: pl.DataFrame) -> pl.Series:
    """Each seat's statistics as one number, weighed by what they say of winning. Null where there are none."""
    if "stats" not in games:
        return pl.repeat(None, games.height, dtype=pl.Float64, eager=True)
    figures = games["stats"].struct.unnest().select(pl.all().rank() / (pl.all().count() + 1))
    known = figures.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    values = ndtri(figures.fill_null(0.5).to_numpy())
    weights = np.linalg.lstsq(values, games["score"].to_numpy() - 0.5, rcond=None)[0]
    # Someone who left has poor figures for that reason alone.
    return pl.select(pl.when(known & ~games["quit"]).then(pl.Series(values @ weights))).to_series()
