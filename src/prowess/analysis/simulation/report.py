"""The grid of places as HTML, for a page of its own and for a notebook."""

import os

import polars as pl
from markupsafe import Markup

from prowess.analysis.simulation.wording import finish_heading, percent
from prowess.charts.document import section, write_document

_STYLE = """
.places th, .places td { padding: 0.4rem 0.3rem; font-size: 0.85rem; }
.places .chance { min-width: 2.2rem; text-align: center; }
.places .text { position: sticky; left: 0; max-width: 38vw; overflow: hidden; text-overflow: ellipsis; }
.places .text { background: var(--card); }
"""
_DARKEST = 0.7
"""The opacity of the likeliest cell, at which its text can still be read on a light or a dark page."""


def write_report(
    places: pl.DataFrame, points: pl.DataFrame, runs: int, notes: list[str], path: str | os.PathLike[str], title: str
) -> None:
    explanation = "Each row is a team, and each cell its chance of that finish. A blank cell never happened."
    if "points" in points:
        explanation += " Points are those so far, and expected is the mean at the end."
    grid = section("The chance of each finish", explanation, grid_html(places, points))
    write_document(path, title, f"Played out {runs:,} times.", [grid], notes=notes, style=_STYLE)


def grid_html(places: pl.DataFrame, points: pl.DataFrame) -> Markup:
    """A table whose cells are shaded by their chance."""
    headings = Markup('<th scope="col" class="text">player</th>')
    if "points" in points:
        headings += Markup('<th scope="col">points</th><th scope="col">expected</th>')
    for column in places.columns[1:]:
        headings += Markup('<th scope="col" class="chance">{}</th>').format(finish_heading(column))
    rows = []
    for (name, *standing), (_, *chances) in zip(points.rows(), places.rows(), strict=True):
        row = Markup('<th scope="row" class="text">{}</th>').format(name)
        if standing:
            row += Markup("<td>{:g}</td><td>{:.1f}</td>").format(*standing)
        rows.append(Markup("<tr>{}{}</tr>").format(row, Markup().join(map(_cell, chances))))
    table = (
        '<div class="wide" tabindex="0"><table class="places"><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>'
    )
    return Markup(table).format(headings, Markup("\n").join(rows))


def _cell(chance: float) -> Markup:
    # The root keeps chances of a few percent visible beside a near certainty.
    shade = f"background: rgb(56 140 220 / {_DARKEST * chance**0.5:.2f})"
    return Markup('<td class="chance" style="{}">{}</td>').format(shade, percent(chance))
