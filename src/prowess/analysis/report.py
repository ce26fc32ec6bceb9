"""A comparison as one HTML page that needs no other file."""

import os
from importlib.resources import files as package_files
from typing import TYPE_CHECKING, Any

import polars as pl
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from prowess import files
from prowess.analysis.text import MEASURES
from prowess.analysis.tuning import settings_text
from prowess.charts import Series, line_chart, stylesheet

if TYPE_CHECKING:
    from prowess.analysis.comparison import Comparison

_MOST_LINES = 6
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
        most_lines=_MOST_LINES,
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
    ends = table.select("gap", low=pl.coalesce("gap_low", "gap"), high=pl.coalesce("gap_high", "gap"), zero=0.0)
    least, most = ends.to_numpy().min(), ends.to_numpy().max()
    scaled = ends.select((pl.all() - least) * 96 / (most - least or 1) + 2)
    return scaled.hstack([table["distinct"]]).to_dicts()


def _calibration(comparison: "Comparison") -> dict[str, Markup]:
    bins = comparison.calibration
    least = min([0.5, *bins["score"]])
    diagonal = Series("", [0.5, 1], [0.5, 1], guide=True)
    plots = {}
    for (label,), own in bins.group_by("system", maintain_order=True):
        plots[str(label)] = line_chart(
            [diagonal, Series("", own["forecast"].to_list(), own["score"].to_list(), markers=True)],
            title=f"Calibration of {label}",
            x_ticks=[(0.5, "0.5"), (0.75, "0.75"), (1, "1")],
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
    axis = {"x_label": "" if dated else "match", "dates": dated}
    name, runs = MEASURES[comparison.measure], runs.with_columns(behind=_behind(comparison, "match"))
    built_up = (pl.col("behind") * pl.col("matches")).cum_sum().over("system") / first["matches"].sum()
    return [
        _lines(runs, pl.col(comparison.measure), xs, name, axis),
        _lines(runs, built_up, xs, f"how the gap to {runs['system'][0]} builds up", axis),
    ]


def _by_experience(comparison: "Comparison") -> list[Markup]:
    bands = comparison.by_experience.filter(pl.col("matches") >= _LEAST_TO_PLOT)
    least_games = [band.partition("–")[0] for band in bands["games"].unique(maintain_order=True)]
    if not least_games:
        return []
    xs = list(range(len(least_games)))
    axis = {"x_label": "earlier games, from", "x_ticks": list(enumerate(least_games))}
    return [
        _lines(bands, pl.col(comparison.measure), xs, MEASURES[comparison.measure], axis),
        _lines(bands, _behind(comparison, "games"), xs, f"behind {bands['system'][0]}", axis),
    ]


def _behind(comparison: "Comparison", group: str) -> pl.Expr:
    """The distance from the best system, in which the noise that all share cancels."""
    measure = pl.col(comparison.measure)
    return (measure - measure.first().over(group)) * comparison.sign


def _lines(groups: pl.DataFrame, y: pl.Expr, xs: list[int], y_label: str, axis: dict[str, Any]) -> Markup:
    lines = groups.select("system", y=y).group_by("system", maintain_order=True).agg("y").head(_MOST_LINES)
    series = [Series(label, xs, ys, markers=len(xs) < 10) for label, ys in lines.rows()]
    return line_chart(series, title=y_label, y_label=y_label, **axis)
