"""The sections of the page that reports a comparison. Each is made from one of the comparison's frames."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl
from markupsafe import Markup

from prowess.analysis.text import MEASURES
from prowess.analysis.tuning import settings_text
from prowess.charts import Series, line_chart
from prowess.charts.document import section
from prowess.systems.base import System

STYLE = """
.ranking :is(th, td):first-child { text-align: left; }
.ranking tbody tr:first-child > :nth-child(-n+2) { font-weight: 700; }
.ranking .interval { width: 24%; min-width: 7rem; padding-block: 0; }
.interval svg { display: block; width: 100%; height: 2.4rem; overflow: visible; color: var(--accent); }
.interval svg { fill: currentColor; stroke: currentColor; }
.interval .distinct { color: var(--quiet); }
.interval .zero { stroke: var(--quiet); stroke-dasharray: 2 3; }
.columns { font-size: 0.9rem; color: var(--quiet); }
.columns dt { float: left; margin-right: 0.4em; font-weight: 600; color: var(--text); }
.columns dd { margin: 0 0 0.4rem; }
.plots.large { grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); --chart-height: 16rem; }
.plots.small { grid-template-columns: repeat(auto-fill, minmax(9.5rem, 1fr)); gap: 0.5rem; --chart-height: 7.5rem; }
summary { padding: 0.2rem 0; cursor: pointer; }
pre { margin: 0.25rem 0 0.75rem; padding: 0.75rem; overflow-x: auto; border-radius: 0.3rem; background: var(--page); }
@media (max-width: 50rem) {
  /* Each system becomes a card, so that no figure is cut off or has to be scrolled to. */
  .ranking thead, .ranking td:empty { display: none; }
  .ranking tr { display: flex; flex-wrap: wrap; gap: 0 1rem; padding: 0.6rem 0; border-bottom: 1px solid var(--rule); }
  .ranking :is(th, td) { padding: 0; border: 0; }
  .ranking th, .ranking .interval { width: 100%; font-weight: 600; white-space: normal; overflow-wrap: anywhere; }
  .ranking .interval { order: 1; }
  .ranking [data-label]::before { content: attr(data-label) " "; font-weight: 400; color: var(--quiet); }
  .interval svg { height: 1.2rem; }
}
"""

_MEANINGS = {
    "log loss": "is how surprised the system was by the results, with a draw as half a win. Lower is better, and "
    "calling every match even scores 0.6931.",
    "pair order": "is the share of pairs in a match that the ratings beforehand put in the right order. Higher is "
    "better, and guessing scores 0.5.",
    "behind (95%)": "is the gap to the best system, with its margin of error. The bar draws both. Where it reaches "
    "the dashed line, the data cannot tell that system from the best.",
    "3-way": "is the log loss with win, draw and loss as three separate results. Lower is better.",
    "Brier": "is the mean squared difference between the expected score and the real one. Lower is better.",
    "accuracy": "is how often the favourite won, with draws left out. Higher is better.",
    "calibration": "is how far, on average, favourites' real scores were from their expected ones. Lower is better.",
}
_INTERVAL = Markup(
    '<td class="interval"><svg aria-hidden="true" class="{style}">'
    '<line class="zero" x1="{zero:.1f}%" x2="{zero:.1f}%" y2="100%"/>'
    '<line x1="{low:.1f}%" x2="{high:.1f}%" y1="50%" y2="50%" stroke-width="2"/>'
    '<circle cx="{gap:.1f}%" cy="50%" r="3.5"/></svg></td>'
)
_MOST_LINES = 6
_LEAST_TO_PLOT = 20
"""A mean over fewer matches is mostly noise, and would set the scale of its plot."""


def ranking(verdict: str, measure: str, table: pl.DataFrame, headings: list[str], rows: list[list[str]]) -> Markup:
    """The table as `headings` and `rows` give it, with a bar for each gap and the meaning of each column."""
    head = [Markup('<th scope="col">{}</th>').format(heading) for heading in headings]
    head.insert(3, Markup("<td></td>"))
    body = []
    for (system, *figures), interval in zip(rows, _intervals(table), strict=True):
        labelled = zip(headings[1:], figures, strict=True)
        cells = [Markup('<td data-label="{}">{}</td>').format(*cell) for cell in labelled]
        cells.insert(2, interval)
        body.append(Markup('<tr><th scope="row">{}</th>{}</tr>').format(system, Markup().join(cells)))
    meanings = [Markup("<dt>{}</dt><dd>{}</dd>").format(heading, _MEANINGS[heading]) for heading in headings[1:]]
    shown = Markup(
        '<div class="wide" tabindex="0"><table class="ranking"><thead><tr>{}</tr></thead><tbody>{}</tbody></table>'
        '</div><dl class="columns">{}</dl>'
    ).format(*map(Markup().join, (head, body, meanings)))
    return section(verdict, f"The systems are ranked by {MEASURES[measure]}.", shown)


def calibration(bins: pl.DataFrame) -> Iterator[Markup]:
    least = min([0.5, *bins["score"]])
    diagonal = Series("", [0.5, 1], [0.5, 1], guide=True)
    plots = []
    for (label,), own in bins.group_by("system", maintain_order=True):
        plot = line_chart(
            [diagonal, Series("", own["forecast"].to_list(), own["score"].to_list(), markers=True)],
            title=f"Calibration of {label}",
            x_ticks=[(0.5, "0.5"), (0.75, "0.75"), (1, "1")],
            y_range=(least, 1),
        )
        plots.append(Markup("<div><h3>{}</h3>{}</div>").format(label, plot))
    if plots:
        yield section(
            "Calibration",
            "What favourites were expected to score (across) and what they scored (up); a dot is a tenth of the "
            "matches. Below the diagonal a system is too sure, and above it too timid.",
            _grid("small", plots),
        )


def settings(systems: Mapping[str, System]) -> Markup:
    folded = Markup("<details><summary>{}</summary><pre>{}</pre></details>")
    each = [folded.format(label, settings_text(system)) for label, system in systems.items()]
    return section("Settings", Markup("Save one as a .toml file to use it with <code>--system</code>."), *each)


@dataclass(frozen=True)
class Plots:
    """Plots of the measure that ranks the systems. `sign` is 1 if less of it is better, and -1 if more is."""

    measure: str
    sign: int
    systems: int

    def over_time(self, runs: pl.DataFrame) -> Iterator[Markup]:
        best = runs["system"][0]
        first = runs.filter(pl.col("system") == best)
        if first.height < 2:
            return
        dated = "date" in first and first["date"].is_sorted() and first["date"].n_unique() == first.height
        xs = (first["date"].dt.epoch("s") if dated else first["match"]).to_list()
        axis = {"x_label": "" if dated else "match", "dates": dated}
        runs = runs.with_columns(behind=self._behind("match"))
        built_up = (pl.col("behind") * pl.col("matches")).cum_sum().over("system") / first["matches"].sum()
        yield self._section(
            "over time",
            f"Each point is a run of about {first['matches'][0]:,} matches. A gap that grows steadily is one to trust.",
            _lines(runs, pl.col(self.measure), xs, MEASURES[self.measure], axis),
            _lines(runs, built_up, xs, f"how the gap to {best} builds up", axis),
        )

    def by_experience(self, bands: pl.DataFrame) -> Iterator[Markup]:
        bands = bands.filter(pl.col("matches") >= _LEAST_TO_PLOT)
        least_games = [band.partition("–")[0] for band in bands["games"].unique(maintain_order=True)]
        if not least_games:
            return
        xs = list(range(len(least_games)))
        axis = {"x_label": "earlier games, from", "x_ticks": list(enumerate(least_games))}
        who = "the middle player" if self.measure == "pair_order" else "the newer side"
        yield self._section(
            "by experience",
            f"By the games that {who} had played before. The left end shows how well a system places newcomers.",
            _lines(bands, pl.col(self.measure), xs, MEASURES[self.measure], axis),
            _lines(bands, self._behind("games"), xs, f"behind {bands['system'][0]}", axis),
        )

    def _behind(self, group: str) -> pl.Expr:
        """The distance from the best system, in which the noise that all share cancels."""
        measure = pl.col(self.measure)
        return (measure - measure.first().over(group)) * self.sign

    def _section(self, subject: str, explanation: str, *plots: Markup) -> Markup:
        name = MEASURES[self.measure]
        explanation += f" A {'lower' if self.sign > 0 else 'higher'} {name} is better."
        if self.systems > _MOST_LINES:
            explanation += f" The best {_MOST_LINES} systems are drawn."
        return section(f"{name.capitalize()} {subject}", explanation, _grid("large", list(plots)))


def _intervals(table: pl.DataFrame) -> list[Markup]:
    """For each system, a cell that shows where its gap and the interval around it lie."""
    ends = table.select("gap", low=pl.coalesce("gap_low", "gap"), high=pl.coalesce("gap_high", "gap"), zero=0.0)
    least, most = ends.to_numpy().min(), ends.to_numpy().max()
    percentages = ends.select((pl.all() - least) * 96 / (most - least or 1) + 2).to_dicts()
    styles = ["distinct" if distinct else "" for distinct in table["distinct"]]
    return [_INTERVAL.format(style=style, **along) for style, along in zip(styles, percentages, strict=True)]


def _lines(groups: pl.DataFrame, y: pl.Expr, xs: list[int], y_label: str, axis: dict[str, Any]) -> Markup:
    lines = groups.select("system", y=y).group_by("system", maintain_order=True).agg("y").head(_MOST_LINES)
    series = [Series(label, xs, ys, markers=len(xs) < 10) for label, ys in lines.rows()]
    return line_chart(series, title=y_label, y_label=y_label, **axis)


def _grid(size: str, plots: list[Markup]) -> Markup:
    return Markup('<div class="plots {}">{}</div>').format(size, Markup().join(plots))
