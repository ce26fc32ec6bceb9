"""The later matches of a history, on which systems are judged."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from prowess.analysis import scoring
from prowess.analysis.backtest import Backtest, Forecasts, main_measure
from prowess.analysis.scoring import Floats
from prowess.model.errors import InvalidInputError
from prowess.systems.base import System


class Showing(NamedTuple):
    """How well one system forecast the later matches."""

    system: System
    measures: dict[str, float]
    values: Floats
    """The ranking measure in each match."""
    calibration: tuple[Floats, ...]
    """Empty without two-sided matches."""


class Holdout:
    """The matches from the position `earlier` on."""

    def __init__(self, backtest: Backtest, earlier: int) -> None:
        self.table, self.earlier = backtest.table, earlier
        self._duels = slice(np.searchsorted(backtest.two_sided, earlier), None)
        self._fields = slice(np.searchsorted(backtest.free_for_alls, earlier), None)
        self._score = backtest.score[self._duels]
        duels, fields = backtest.two_sided[self._duels], backtest.free_for_alls[self._fields]
        self.measure = main_measure(len(duels), len(fields))
        self.positions = fields if self.measure == "pair_order" else duels
        """The matches that the ranking measure applies to."""
        if not len(self.positions):
            raise InvalidInputError(f"none of the {len(self.table):,} matches is left to judge on: raise the holdout")

    def entry(self, system: System, made: Forecasts) -> Showing:
        expected, draw, score = made.expected[self._duels], made.draw[self._duels], self._score
        per_match = {}
        if len(score):
            per_match["log_loss"] = scoring.log_loss(expected, score)
            if (score == 0.5).any():
                per_match["three_way_log_loss"] = scoring.three_way_loss(expected, draw, score)
            per_match["brier"] = scoring.brier(expected, score)
            per_match["accuracy"] = scoring.accuracy(expected, score)
        per_match["pair_order"] = made.order[self._fields]
        measures = {name: float(values.mean()) for name, values in per_match.items() if len(values)}
        calibration = scoring.calibration(expected, score) if len(score) else ()
        if calibration:
            measures["calibration_error"] = scoring.calibration_error(*calibration)
        return Showing(system, measures, per_match[self.measure], calibration)

    @cached_property
    def dates(self) -> pl.Series | None:
        """Those of `positions`, if all have one."""
        dates = self.table.matches.get_column("date", default=None)
        if dates is not None:
            dates = dates.gather(self.positions)
        return None if dates is None or dates.has_nulls() else dates

    @cached_property
    def experience(self) -> pl.Series:
        """For each of `positions`, the earlier games of the newer side, or a field's middle one."""
        games = pl.int_range(pl.len()).over("player").alias("games")
        seats = self.table.participants.select("match", "side", games).filter(pl.col("match") >= self.earlier)
        sides = seats.group_by("match", "side").agg(pl.col("games").mean())
        matches = sides.group_by("match").agg(pl.col("games").quantile(0.5, "lower")).sort("match")
        return matches["games"].gather(self.positions - self.earlier).cast(pl.Int64)
