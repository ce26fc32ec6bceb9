"""The result of a simulation."""

import os
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from prowess.analysis.scoring import Floats
from prowess.analysis.simulation.report import grid_html, write_report
from prowess.analysis.simulation.wording import finish_heading, percent
from prowess.analysis.text import text_table


@dataclass(frozen=True, repr=False)
class Simulation:
    """How a league or a bracket is likely to end. Printing it shows the grid of places."""

    places: pl.DataFrame
    """A row per `player`, the likely best first, with the chance of coming `first` and of each other finish."""
    points: pl.DataFrame
    """In the same order, a league's `points` so far and `expected_points` at the end."""
    runs: int
    notes: list[str]
    """How the sources were read, and which rules were used."""

    @classmethod
    def of(
        cls,
        names: pl.Series,
        finishes: list[str],
        chances: Floats,
        points: dict[str, Floats],
        runs: int,
        notes: list[str],
    ) -> Self:
        order = np.argsort(chances @ np.arange(len(finishes)), kind="stable")
        players = pl.DataFrame({"player": names})
        places = players.hstack(pl.DataFrame(chances, finishes, orient="row"))
        return cls(places[order], players.with_columns(**points)[order], runs, notes)

    def write_report(self, path: str | os.PathLike[str], title: str = "How it may end") -> None:
        """Writes one self-contained HTML page with the grid of places."""
        write_report(self.places, self.points, self.runs, self.notes, path, title)

    def _repr_html_(self) -> str:
        return grid_html(self.places, self.points)

    def __repr__(self) -> str:
        headings = ["player", *(["points", "expected"] if "points" in self.points else [])]
        headings += map(finish_heading, self.places.columns[1:])
        rows = [
            [str(name), *([f"{points[0]:g}", f"{points[1]:.1f}"] if points else []), *map(percent, chances)]
            for (name, *points), (_, *chances) in zip(self.points.rows(), self.places.rows(), strict=True)
        ]
        return text_table(headings, rows, "<" + ">" * (len(headings) - 1))
