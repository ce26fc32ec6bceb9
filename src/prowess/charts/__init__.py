"""Line charts and histograms as inline SVG, with no script and no inline style.

A page that shows them includes `stylesheet()`. Labels are placed by percentages and only the lines
are stretched, so one drawing fits a phone and a desktop with its text at the same size.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, tzinfo
from html import escape
from importlib.resources import files
from math import floor, isfinite

from markupsafe import Markup

from prowess.charts.axes import Axis, date_axis, number_axis

MAX_POINTS = 400
"""A longer series is thinned to about this many points, keeping its peaks and troughs."""

_COLOURS = 9
_ROWS = 9
_GRAIN = 2000
"""Lines are drawn in whole units, this many to a side."""


@dataclass(frozen=True, slots=True)
class Series:
    """One line, with `xs` ascending. Points that are not finite are left out.

    `band` gives the lower and upper edge of a shaded area around it. A `guide`, such as the diagonal
    of a calibration plot, is dashed and grey. A series with no name is not in the legend. `describe`
    gives the words for the point at an index, which a page's script finds in `data-points`.
    """

    name: str
    xs: Sequence[float]
    ys: Sequence[float]
    band: tuple[Sequence[float], Sequence[float]] | None = None
    markers: bool = False
    guide: bool = False
    describe: Callable[[int], str] | None = None


def stylesheet() -> str:
    """The CSS of the charts. Labels take the text colour of the page, light or dark."""
    return files(__name__).joinpath("charts.css").read_text("utf-8")


def line_chart(
    series: Sequence[Series],
    *,
    title: str,
    x_label: str = "",
    y_label: str = "",
    dates: bool = False,
    zone: tzinfo = UTC,
    x_ticks: Sequence[tuple[float, str]] | None = None,
    y_range: tuple[float, float] | None = None,
) -> Markup:
    """A figure of lines, or nothing if there are no points.

    `title` describes it to screen readers. With `dates`, x is in seconds since 1970, and is labelled in the `zone`.
    """
    kept = [(line, _shown_points(line)) for line in series]
    xs = [line.xs[at] for line, points in kept for at in points]
    if not xs:
        return Markup()
    ys = [edge[at] for line, points in kept for edge in (line.ys, *(line.band or ())) for at in points]
    whole = not dates and all(x == floor(x) for x in xs)
    across = date_axis(min(xs), max(xs), zone) if dates else number_axis(min(xs), max(xs), whole)
    if x_ticks is not None:
        across = Axis(across.low, across.high, list(x_ticks))
    margin = (max(ys) - min(ys)) * 0.04
    up = number_axis(*(y_range or (min(ys) - margin, max(ys) + margin)), steps=_ROWS)

    paths, markers, legend, coloured = [], [], [], 0
    for line, points in kept:
        style = "guide" if line.guide else f"series-{coloured % _COLOURS}"
        coloured += not line.guide
        lefts = [f"{round(across.share(line.xs[at]) * _GRAIN)}," for at in points]
        if line.band:
            lower, upper = (_trace(lefts, edge, points, up) for edge in line.band)
            outline = upper + lower[::-1]
            paths.append(f'<path class="band {style}" d="M{" ".join(outline)}Z"/>')
        words = f' data-points="{escape("|".join(map(line.describe, points)))}"' if line.describe else ""
        paths.append(f'<path class="line {style}" d="M{" ".join(_trace(lefts, line.ys, points, up))}"{words}/>')
        if line.markers or len(points) == 1:
            markers += [
                f'<circle class="{style}" cx="{across.share(line.xs[at]):.2%}" '
                f'cy="{1 - up.share(line.ys[at]):.2%}" r="3"/>'
                for at in points
            ]
        if line.name:
            legend.append(f'<li class="{style}"><span>{escape(line.name)}</span></li>')
    plot = f'<svg viewBox="0 0 {_GRAIN} {_GRAIN}" preserveAspectRatio="none">{"".join(paths)}</svg>'
    return _figure(title, plot + "".join(markers), across, up, x_label, y_label, legend)


def histogram(
    bars: Sequence[tuple[float, float, int]],
    *,
    title: str,
    x_label: str = "",
    y_label: str = "",
    mark: tuple[float, str] | None = None,
) -> Markup:
    """A figure of bars, each given as (from, to, count). `mark` labels one place on the x axis."""
    if not bars:
        return Markup()
    reach = [edge for bar in bars for edge in bar[:2]] + ([mark[0]] if mark else [])
    across = number_axis(min(reach), max(reach))
    up = number_axis(0, max(1, *(count for *_, count in bars)) * 1.05, whole=True, steps=_ROWS)
    parts = []
    for low, high, count in bars:
        left, width = across.share(low), across.share(high) - across.share(low)
        parts.append(
            f'<rect class="series-0" x="{left + width * 0.05:.2%}" y="{1 - up.share(count):.2%}" '
            f'width="{width * 0.9:.2%}" height="{up.share(count):.2%}">'
            f"<title>{low:g} to {high:g}: {count:,}</title></rect>"
        )
    if mark:
        share = across.share(mark[0])
        anchor = "end" if share > 0.5 else "start"
        parts.append(
            f'<line class="mark" x1="{share:.2%}" x2="{share:.2%}" y2="100%"/>'
            f'<text class="mark" x="{share:.2%}" y="-6" text-anchor="{anchor}">{escape(mark[1])}</text>'
        )
    return _figure(title, "".join(parts), across, up, x_label, y_label, [])


def _shown_points(line: Series) -> list[int]:
    points = [at for at, (x, y) in enumerate(zip(line.xs, line.ys, strict=True)) if isfinite(x + y)]
    if len(points) <= MAX_POINTS:
        return points
    size = -(-2 * len(points) // MAX_POINTS)
    runs = (points[start : start + size] for start in range(0, len(points), size))
    extremes = {pick(run, key=line.ys.__getitem__) for run in runs for pick in (min, max)}
    return sorted(extremes | {points[0], points[-1]})


def _trace(lefts: list[str], ys: Sequence[float], points: list[int], up: Axis) -> list[str]:
    """The points as a path writes them. `lefts` has the first half of each, which a line and its band share."""
    top, scale = up.high, _GRAIN / (up.high - up.low)
    return [f"{left}{round((top - ys[at]) * scale)}" for left, at in zip(lefts, points, strict=True)]


def _figure(title: str, plot: str, across: Axis, up: Axis, x_label: str, y_label: str, legend: list[str]) -> Markup:
    parts = ['<figure class="chart">']
    if y_label:
        parts.append(f'<div class="y-label">{escape(y_label)}</div>')
    parts.append(f'<svg role="img" aria-label="{escape(title)}">')
    for value, label in up.ticks:
        y = f"{1 - up.share(value):.1%}"
        parts.append(f'<line x2="100%" y1="{y}" y2="{y}"/><text class="y" x="-8" y="{y}">{label}</text>')
    for (value, label), fits in zip(across.ticks, across.fit_on_a_phone(), strict=True):
        style = "x" if fits else "x spare"
        parts.append(f'<text class="{style}" x="{across.share(value):.1%}" y="100%" dy="20">{escape(label)}</text>')
    parts.append(f"{plot}</svg>")
    if x_label:
        parts.append(f'<div class="x-label">{escape(x_label)}</div>')
    if legend:
        parts.append(f'<ul class="legend">{"".join(legend)}</ul>')
    return Markup("".join([*parts, "</figure>"]))
