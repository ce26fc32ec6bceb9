"""A history made ready to be replayed and scored many times."""

from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from prowess import systems
from prowess.analysis.scoring import Floats, log_loss, pair_order, three_way_loss
from prowess.engine.drivers import BEFORE
from prowess.engine.run import run_table
from prowess.engine.table import MatchTable
from prowess.kernel import with_draws
from prowess.systems import SystemLike
from prowess.systems.base import Classic, System

_WORTH_COMPILING = 400_000
"""Participants replayed in all, below which plain Python is done before compiled code would be."""
_DRAW_RATES = np.arange(5001) / 10_000
_DRAW_SAMPLE = 100_000
_DRAW_PRIOR_GAMES = 5


class Forecasts(NamedTuple):
    """What a system foresaw, each time knowing only the earlier matches."""

    expected: Floats
    """Per two-sided match."""
    draw: Floats
    order: Floats
    """Per free-for-all, the share of pairs that the ratings put in the right order."""


class Backtest:
    """Threads share one, and a cluster gets a copy. `replays` says about how often each system will run."""

    def __init__(self, table: MatchTable, replays: int = 1) -> None:
        self.table = table
        # Settled once, since plain and compiled runs may differ in the last digits.
        self.compiled = table.schedule.work * replays > _WORTH_COMPILING
        self.two_sided: NDArray[Any] = np.arange(len(table))
        """The positions of the matches with two sides."""
        self.score: Floats
        """What the first side got in each of them."""
        self.free_for_alls: NDArray[Any] = np.arange(0)
        """The positions of the matches with more sides, unless all their rated players tied."""
        self.field_weight = 0.0
        """How many duels' worth of evidence a free-for-all is: placing n sides takes n − 1 comparisons."""
        if table.seats is None:
            self.score = table.matches["score"].to_numpy()
        else:
            self._sort_out(table.seats)

    def _sort_out(self, seats: pl.DataFrame) -> None:
        rank, side = pl.col("rank"), pl.col("side")
        seats = seats.with_row_index("seat").with_columns(sides=side.max().over("match") + 1)
        score = (rank.last() - rank.first()).sign() / 2 + 0.5
        pairs = seats.filter(pl.col("sides") == 2).group_by("match", maintain_order=True).agg(score=score)
        self.two_sided, self.score = pairs["match"].to_numpy(), pairs["score"].to_numpy()

        rated = ~pl.col("guest") if "guest" in seats else True
        field = seats.filter(pl.col("sides") > 2, rated).filter((rank.max() > rank.min()).over("match"))
        leads = (side.ne_missing(side.shift()) | (pl.col("match").diff() != 0)).alias("leads")
        sides = field.with_row_index("member").filter(leads)
        self._members, self._side_starts = field["seat"].to_numpy(), sides["member"].to_numpy()
        self._side_sizes = np.diff(self._side_starts, append=field.height)
        self._places = sides.select(rank.rank("dense").over("match").cast(pl.Int64)).to_series().to_numpy()
        self.free_for_alls, first_sides = np.unique(sides["match"].to_numpy(), return_index=True)
        self._match_starts = np.append(first_sides, sides.height)
        self.field_weight = sides.height / max(1, len(first_sides)) - 1.0

    @property
    def measure(self) -> str:
        return main_measure(len(self.two_sided), len(self.free_for_alls))

    @property
    def evidence(self) -> float:
        """The size of the history in duels."""
        return len(self.two_sided) + self.field_weight * len(self.free_for_alls)

    def forecasts(self, system: System) -> Forecasts:
        order = np.empty(len(self.free_for_alls))
        run = run_table(system, self.table, history="values" if len(order) else "none", compiled=self.compiled)
        expected, draw = np.asarray(run.expected), np.asarray(run.draw)
        if len(self.two_sided) < len(self.table):
            expected, draw = expected[self.two_sided], draw[self.two_sided]
        if len(order):
            strengths = np.asarray(run.history)[:, BEFORE][self._members]
            if len(self._side_starts) < len(strengths):
                strengths = np.add.reduceat(strengths, self._side_starts) / self._side_sizes
            self._pair_order()(strengths, self._places, self._match_starts, order)
        return Forecasts(expected, draw, order)

    def _pair_order(self) -> Any:
        if not self.compiled:
            return pair_order
        from prowess.engine import jit

        return jit.compiled(pair_order)

    def cost(self, system: System) -> float:
        """The total log loss. A share of pairs in the wrong order counts as that much loss in each duel."""
        expected, _, order = self.forecasts(system)
        return float(log_loss(expected, self.score).sum() + self.field_weight * (1.0 - order).sum())

    def three_way_cost(self, system: System) -> float:
        expected, draw, _ = self.forecasts(system)
        return float(three_way_loss(expected, draw, self.score).sum())

    def with_fitted_draws(self, system: Classic, matches: int) -> tuple[Classic, Forecasts]:
        """The system with the `draw_rate` that suits the first so many matches, and its forecasts."""
        usual = system.replace(draw_rate=system.draw_rate or Classic.draw_rate)
        made = self.forecasts(usual)
        end = int(np.searchsorted(self.two_sided, matches))
        recent = slice(max(0, end - _DRAW_SAMPLE), end)
        rate = _best_draw_rate(made.expected[recent], made.draw[recent], self.score[recent], usual.draw_rate)
        fitted = system.replace(draw_rate=rate)
        # Where draws are only laid over the expected score, a second replay would tell nothing new.
        expected: Any = made.expected
        if np.allclose(made.draw, with_draws(expected, usual.draw_rate)[1], rtol=1e-12, atol=0):
            return fitted, made._replace(draw=np.asarray(with_draws(expected, rate)[1]))
        return fitted, self.forecasts(fitted)


def _best_draw_rate(expected: Floats, draw: Floats, score: Floats, rate: float) -> float:
    """The rate of least three-way loss, given the chances of a draw at one rate, which scale with it."""
    # A few imagined games between equals keep a short history from ruling draws out.
    weights = np.append(np.ones(len(score)), np.array([rate, 1.0 - rate]) * _DRAW_PRIOR_GAMES)
    expected, score = np.append(expected, [0.5, 0.5]), np.append(score, [0.5, 1.0])
    per_rate = np.append(draw / rate, [1.0, 1.0])

    def cost(step: int) -> float:
        return float((three_way_loss(expected, per_rate * _DRAW_RATES[step], score) * weights).sum())

    steps = range(len(_DRAW_RATES) - 1)
    return float(_DRAW_RATES[bisect_left(steps, True, key=lambda step: cost(step + 1) > cost(step))])


def main_measure(two_sided: int, free_for_alls: int) -> str:
    """What systems are judged by: the measure of the more common kind of match."""
    return "pair_order" if free_for_alls > two_sided else "log_loss"


def unlearnt(system: SystemLike) -> System:
    """The system without what an earlier replay taught it, which may be these very results."""
    chosen = systems.system(system)
    return chosen.replace(learnt=type(chosen).learnt)
