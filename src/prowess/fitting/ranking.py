"""The result of `rank`."""

from collections.abc import Callable
from functools import cached_property

import polars as pl

from prowess.files import PathName
from prowess.fitting.order_free.covariates import HOME


class Ranking:
    """An order-free table, with 95% intervals."""

    def __init__(
        self,
        standings: pl.DataFrame,
        covariates: pl.DataFrame,
        matches: int,
        cluster: str | None,
        notes: Callable[[], list[str]],
    ) -> None:
        self.standings = standings
        """A row per player, best first: rank, player, rating, low, high, rank_low, rank_high, games."""
        self.covariates = covariates
        """A row per covariate, with the rating points that one unit of it is worth: covariate, effect, low, high."""
        self.matches = matches
        """How many matches were fitted."""
        self.cluster = cluster
        """The column by which the intervals are clustered, if any."""
        self._notes = notes

    @cached_property
    def notes(self) -> list[str]:
        """How the source was read, and which ratings the results alone do not settle."""
        return self._notes()

    @property
    def summary(self) -> str:
        """One sentence on what was fitted."""
        clustered = "" if self.cluster is None else f", clustered by {self.cluster}"
        return f"{self.standings.height:,} players and {self.matches:,} matches, with 95% intervals{clustered}."

    def write_report(self, path: PathName, title: str = "Order-free ratings") -> None:
        """Writes a page that needs no other file, with the intervals drawn."""
        from prowess.fitting.reports import write_ranking

        write_ranking(path, title, self.summary, self.standings, self.covariates, self.notes)

    def _repr_html_(self) -> str:
        from prowess.charts.document import notebook_table

        return notebook_table(self.summary, self.standings, notes=[*self.covariate_lines(), *self.notes])

    def covariate_lines(self) -> list[str]:
        """Each covariate's effect as a sentence."""
        return [
            f"{name}: {effect:+.4g} points{' per unit' * (name != HOME)} (95% interval {low:.4g} to {high:.4g})"
            for name, effect, low, high in self.covariates.rows()
        ]

    def __repr__(self) -> str:
        return f"<Ranking of {self.standings.height:,} players from {self.matches:,} matches>"
