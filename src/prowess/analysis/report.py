"""A comparison as one HTML page that needs no other file."""

import os
from importlib.resources import files as package_files
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from prowess import files
from prowess.analysis.text import MEASURES
from prowess.analysis.tuning import settings_text
from prowess.charts import Series, line_chart, stylesheet

if TYPE_CHECKING:
    from prowess.analysis.comparison import Comparison

_LEAST_TO_PLOT = 20
"""A mean over fewer matches is mostly noise, and would set the scale of its plot."""


def write_report(comparison: "Comparison", path: str | os.PathLike[str], title: str) -> None:
    source = package_files(__package__).joinpath("report.html").read_text("utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True).from_string(source)
    headings, rows = comparison.cells()
    page = template.render(
        title=title,
        comparison=comparison,
        measure=MEASURES[comparison.measure],
        headings=headings,
        rows=zip(rows, _intervals(comparison.table), strict=True),
        calibration=_calibration(comparison),
        over_time=_over_time(comparison),
        by_experience=_by_experience(comparison),
        settings={label: settings_text(system) for label, system in comparison.systems.items()},
        chart_style=Markup(stylesheet()),
    )
    with files.whole_file(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _intervals(table: pl.DataFrame) -> list[dict[str, Any]]:
    """Where each gap and its interval lie along a bar, in percent."""
    ends = table.select(
        "gap", low=pl.coalesce("gap_low", "gap"), high=pl.coalesce("gap_high", "gap"), zero=0.0
    )
    least, most = ends.to_numpy().min(), ends.to_numpy().max()
    return (
        ends.select(2 + 96 * (pl.all() - least) / (most - least or 1)).hstack([table["distinct"]]).to_dicts()
    )


def _calibration(comparison: "Comparison") -> dict[str, Markup]:
    bins = comparison.calibration
    least = min([0.5, *bins["score"]])
    diagonal = Series("", [0.5, 1], [0.5, 1], guide=True)
    plots = {}
    for colour, ((label,), own) in enumerate(bins.group_by("system", maintain_order=True)):
        # Empty series before it give each system the colour that it has in the other plots.
        line = Series("", own["forecast"].to_list(), own["score"].to_list(), markers=True)
        plots[str(label)] = line_chart(
            [diagonal, *[Series("", [], [])] * colour, line],
            title=f"Calibration of {label}",
            x_label="forecast",
            y_label="score",
            y_range=(least, 1),
        )
    return plots


def _over_time(comparison: "Comparison") -> list[Markup]:
    runs = comparison.over_time
    first = runs.filter(pl.col("system") == runs["system"][0])
    if first.height < 2:
        return []
    dated = "date" in first and first["date"].is_sorted() and first["date"].n_unique() == first.height
    xs = (first["date"].dt.epoch("s") if dated else first["match"]).to_list()
    return _level_and_gap(comparison, runs, xs, "over time", x_label="" if dated else "match", dates=dated)


def _by_experience(comparison: "Comparison") -> list[Markup]:
    bands = comparison.by_experience.filter(pl.col("matches") >= _LEAST_TO_PLOT)
    ticks = list(enumerate(bands["games"].unique(maintain_order=True)))
    if not ticks:
        return []
    xs = [x for x, _ in ticks]
    return _level_and_gap(comparison, bands, xs, "by experience", x_label="earlier games", x_ticks=ticks)


def _level_and_gap(
    comparison: "Comparison", groups: pl.DataFrame, xs: list[int], what: str, **axis: Any
) -> list[Markup]:
    """Two plots: the measure, and the distance from the best system, in which shared noise cancels."""
    name, labels = MEASURES[comparison.measure], list(comparison.systems)
    levels = groups[comparison.measure].to_numpy().reshape(len(labels), len(xs))
    plots = {name: levels}
    if len(labels) > 1:
        plots[f"{name} less that of {labels[0]}"] = np.subtract(levels, levels[0])
    return [
        line_chart(
            [
                Series(label, xs, ys.tolist(), markers=len(xs) < 10)
                for label, ys in zip(labels, lines, strict=True)
            ],
            title=f"{y_label} {what}",
            y_label=y_label,
            **axis,
        )
        for y_label, lines in plots.items()
    ]
