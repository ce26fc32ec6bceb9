"""The result of comparing systems."""

import os
from functools import cached_property
from itertools import combinations
from textwrap import fill
from typing import Any

import numpy as np
import polars as pl

from prowess.analysis.holdout import Holdout, Showing
from prowess.analysis.scoring import BATCHES, margin_of_error
from prowess.analysis.text import MEASURES, text_table
from prowess.model.names import printable
from prowess.systems.base import System

_PERIODS = 24
_LEAST_PER_GROUP = 30
_EXPERIENCE_FROM = (0, 1, 3, 10, 30, 100, 300, 1000)


class Comparison:
    """Systems ranked by their forecasts. Printing it shows the table and the verdict."""

    def __init__(self, entries: dict[str, Showing], holdout: Holdout, tuned: bool, notes: list[str]) -> None:
        self.measure = holdout.measure
        """What ranks the systems: `log_loss`, or `pair_order` where most matches are free-for-alls."""
        self.sign = -1 if self.measure == "pair_order" else 1
        """1 if less of the measure is better, -1 if more is."""
        ranked = sorted(entries.items(), key=lambda item: self.sign * item[1].measures[self.measure])
        self._entries, self._holdout, self._tuned = dict(ranked), holdout, tuned
        self.systems: dict[str, System] = {label: entry.system for label, entry in ranked}
        """Each system with the parameters it ran with, the best first."""
        self.best: System = ranked[0][1].system
        self.notes = notes
        """How the source was read."""

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row per system, the best first, with its measures and its `gap` to the best."""
        best = next(iter(self._entries))
        return pl.DataFrame(
            {"rank": rank, "system": label}
            | {name: entry.measures[name] for name in MEASURES if name in entry.measures}
            | self._gap(best, label)
            for rank, (label, entry) in enumerate(self._entries.items(), 1)
        ).fill_nan(None)

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """A row per pair of systems, the better first, with the `gap` between them."""
        labels = list(self._entries)
        rows = [{"better": one, "worse": other} | self._gap(one, other) for one, other in combinations(labels, 2)]
        # Given, since a lone system has no pairs to infer the columns from.
        columns = pl.Schema(
            {"better": str, "worse": str, "gap": float, "gap_low": float, "gap_high": float, "distinct": bool}
        )
        return pl.DataFrame(rows, columns).fill_nan(None)

    def _gap(self, better: str, worse: str) -> dict[str, Any]:
        behind = self.sign * (self._entries[worse].values - self._entries[better].values)
        gap, margin = float(behind.mean()) + 0.0, margin_of_error(behind)
        # Two systems with one formula may still differ by rounding.
        return {
            "gap": gap,
            "gap_low": gap - margin,
            "gap_high": gap + margin,
            "distinct": gap - margin > 1e-9,
        }

    @cached_property
    def calibration(self) -> pl.DataFrame:
        """For each system and tenth of the two-sided matches, the favourite's mean forecast and score."""
        rows = [(label, *bin) for label, entry in self._entries.items() for bin in zip(*entry.calibration, strict=True)]
        columns = pl.Schema({"system": pl.String, "forecast": pl.Float64, "score": pl.Float64, "matches": pl.Int64})
        return pl.DataFrame(rows, columns, orient="row")

    @cached_property
    def over_time(self) -> pl.DataFrame:
        """The measure by system and run of matches. `match` and `date` are those that end the run."""
        positions, dates = self._holdout.positions, self._holdout.dates
        periods = max(1, min(_PERIODS, len(positions) // _LEAST_PER_GROUP))
        period = np.arange(len(positions)) * periods // len(positions)
        ends = np.cumsum(np.bincount(period)) - 1
        groups = pl.DataFrame({"match": positions[ends].astype(np.int64) + 1})
        return self._grouped(period, groups if dates is None else groups.with_columns(dates.gather(ends)))

    @cached_property
    def by_experience(self) -> pl.DataFrame:
        """The measure by system and by the `games` that the newer side had played before."""
        bands = np.searchsorted(_EXPERIENCE_FROM, self._holdout.experience.to_numpy(), "right") - 1
        present, group = np.unique(bands, return_inverse=True)
        return self._grouped(group, pl.DataFrame({"games": [_band(band) for band in present]}))

    def _grouped(self, group: Any, groups: pl.DataFrame) -> pl.DataFrame:
        counts = np.bincount(group)
        return pl.concat(
            groups.select(
                pl.lit(label).alias("system"),
                pl.all(),
                pl.Series("matches", counts),
                pl.Series(self.measure, np.bincount(group, entry.values) / counts),
            )
            for label, entry in self._entries.items()
        )

    @property
    def method(self) -> str:
        """A sentence on what was measured."""
        holdout, dates = self._holdout, self._holdout.dates
        span = "" if dates is None else f", {dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}"
        total = len(holdout.table)
        settings = f"Tuned on the {holdout.earlier:,} before them" if self._tuned else "Not tuned"
        return f"Forecasts of the last {total - holdout.earlier:,} of {total:,} matches{span}. {settings}."

    @property
    def verdict(self) -> str:
        """Which system is best, and which others the data cannot tell from it."""
        best, *others = self.table["system"]
        close = self.table[1:].filter(~pl.col("distinct"))["system"].to_list()
        if not others:
            return f"{best} is the only system here."
        if len(self._holdout.positions) < BATCHES:
            return f"The data cannot tell the systems apart: that takes at least {BATCHES} matches to judge on."
        if not close:
            return f"{best} forecasts best, by more than chance would explain."
        rivals = " or ".join(filter(None, (", ".join(close[:-1]), close[-1])))
        return f"{best} scores best, but the data cannot tell it from {rivals}."

    def cells(self) -> tuple[list[str], list[list[str]]]:
        """The table's headings and rows as they are shown."""
        measures = [name for name in MEASURES if name in self.table]
        measures.sort(key=lambda name: name != self.measure)
        rows = []
        for row in self.table.iter_rows(named=True):
            first, *rest = ("" if row[name] is None else f"{row[name]:.4f}" for name in measures)
            margin = "" if row["gap_high"] is None else f" ±{row['gap_high'] - row['gap']:.4f}"
            gap = f"{row['gap']:.4f}{margin}" if row["rank"] > 1 else ""
            rows.append([row["system"], first, gap, *rest])
        first, *rest = (MEASURES[name] for name in measures)
        return ["system", first, "behind (95%)", *rest], rows

    def write_report(self, path: str | os.PathLike[str], title: str = "Rating systems compared") -> None:
        """Writes one self-contained HTML page with the table and plots."""
        from prowess.analysis import report
        from prowess.charts.document import write_document

        plots = report.Plots(self.measure, self.sign, len(self.systems))
        sections = [
            report.ranking(self.verdict, self.measure, self.table, *self.cells()),
            *report.calibration(self.calibration),
            *plots.over_time(self.over_time),
            *plots.by_experience(self.by_experience),
            report.settings(self.systems),
        ]
        summary = f"{self.method} Each forecast was made before its match was learnt."
        write_document(path, title, summary, sections, notes=self.notes, style=report.STYLE)

    def _repr_html_(self) -> str:
        from prowess.charts.document import notebook_table

        headings, rows = self.cells()
        return notebook_table(self.verdict, pl.DataFrame(rows, headings, orient="row"), notes=[self.method])

    def __repr__(self) -> str:
        headings, rows = self.cells()
        table = text_table(headings, rows, "<" + ">" * (len(headings) - 1))
        verdict = fill(printable(self.verdict), 100, break_on_hyphens=False)
        return "\n\n".join([self.method.replace(". ", ".\n"), table, verdict])


def changed_parameters(system: System) -> dict[str, Any]:
    """The parameters that are not at their defaults."""
    values = {name: getattr(system, name) for name in system.parameters()}
    return {name: value for name, value in values.items() if value != system.parameters()[name].default}


def _band(band: int) -> str:
    low = _EXPERIENCE_FROM[band]
    if band + 1 == len(_EXPERIENCE_FROM):
        return f"{low}+"
    return f"{low}–{_EXPERIENCE_FROM[band + 1] - 1}" if low else "0"
