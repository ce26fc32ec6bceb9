"""The pages of `smooth` and `rank`: careers with bands, and a forest of intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.resources import files as package_files

import polars as pl
from markupsafe import Markup

from prowess.charts import Series, line_chart
from prowess.charts.axes import Axis, number_axis
from prowess.charts.document import html_table, section, write_document
from prowess.files import PathName

MOST_CAREERS = 12
_MOST_LINES, _TABLE_ROWS, _FOREST_ROWS = 6, 25, 300
_BAND = 1.96

_SETTINGS = {
    "spread": "Newcomers differ in skill by about {:.0f} points.",
    "drift": "Skill wanders by about {:.0f} points in a year.",
    "step": "Skill wanders by about {:.1f} points with each match.",
    "form": "Form strays from skill by about {:.0f} points.",
    "form_days": "Half of a player's form fades in {:.0f} days.",
    "practice": "A regular has moved {:+z.0f} points from their debut, on average.",
    "context_spread": "A player's strength differs between contexts by about {:.0f} points.",
    "advantage": "Playing at home is now worth {:+z.0f} points.",
}


def write_hindsight(
    path: PathName,
    title: str,
    summary: str,
    careers: Sequence[pl.DataFrame],
    peaks: pl.DataFrame,
    standings: pl.DataFrame,
    settings: Mapping[str, float],
    notes: Sequence[str],
) -> None:
    dated, lines = "match" not in careers[0], [_career(curve) for curve in careers]
    edges = [edge for line in lines for side in line.band or () for edge in side]

    def chart(series: list[Series], name: str, y_range: tuple[float, float] | None = None) -> Markup:
        return line_chart(series, title=name, dates=dated, x_label="" if dated else "match", y_range=y_range)

    each = Markup().join(
        Markup("<div><h3>{}</h3>{}</div>").format(
            line.name, chart([replace(line, name="")], f"The career of {line.name}", (min(edges), max(edges)))
        )
        for line in lines
    )
    learnt = Markup().join(Markup("<li>{}</li>").format(_SETTINGS[name].format(settings[name])) for name in settings)
    sections = [
        section(
            "Careers",
            "Each line is a rating that draws on later matches as well as earlier ones. Its band is a 95% interval.",
            Markup('<div class="careers">{}</div>').format(chart(lines[:_MOST_LINES], "The careers together")),
        ),
        section(
            "One by one",
            "These all have the same scale of ratings.",
            Markup('<div class="plots">{}</div>').format(each),
        ),
        section("Peaks", _top("The highest point of each career.", peaks), _short_table(peaks)),
        section("Standings", _top("The table after the last match.", standings), _short_table(standings)),
        section("What was learnt about the game", "", Markup('<ul class="notes">{}</ul>').format(learnt)),
    ]
    write_document(path, title, summary, sections, notes=notes, style=_style())


def write_ranking(
    path: PathName, title: str, summary: str, standings: pl.DataFrame, covariates: pl.DataFrame, notes: Sequence[str]
) -> None:
    reading = (
        "A dot is a rating, and its line is the 95% interval. The last column has the ranks that the player may "
        "hold: below everyone who is surely better, and above everyone who is surely worse."
    )
    sections = [section("Ratings", _top(reading, standings, _FOREST_ROWS), _forest(standings.head(_FOREST_ROWS)))]
    if covariates.height:
        effects = covariates.with_columns(pl.col("effect", "low", "high").round_sig_figs(3).cast(pl.String))
        reading = "The rating points that one unit more than the other side is worth, with the 95% interval."
        sections.append(section("Covariates", reading, html_table(effects)))
    write_document(path, title, summary, sections, notes=notes, style=_style())


def _career(curve: pl.DataFrame) -> Series:
    xs = curve["match"] if "match" in curve else curve["date"].dt.epoch("s")
    rating, reach = curve["rating"], _BAND * curve["deviation"]
    band = ((rating - reach).to_list(), (rating + reach).to_list())
    return Series(str(curve["player"][0]), xs.to_list(), rating.to_list(), band)


def _top(explanation: str, table: pl.DataFrame, rows: int = _TABLE_ROWS) -> str:
    return explanation + f" These are the top {rows} of {table.height:,} players." * (table.height > rows)


def _short_table(table: pl.DataFrame) -> Markup:
    shown = table.head(_TABLE_ROWS)
    blank = [name for name in ("date", "last_played", "provisional") if name in shown and not any(shown[name])]
    return html_table(shown.drop(blank))


def _forest(standings: pl.DataFrame) -> Markup:
    axis = number_axis(min(standings["low"]), max(standings["high"]))
    labels = Markup().join(
        Markup('<text x="{:.1%}" y="70%">{}</text>').format(axis.share(value), label) for value, label in axis.ticks
    )
    head = Markup(
        '<tr><th scope="col">rank</th><th scope="col" class="text">player</th><td class="bar">'
        '<svg aria-hidden="true">{}</svg></td><th scope="col">rating</th><th scope="col">games</th>'
        '<th scope="col">ranks</th></tr>'
    ).format(labels)
    row = Markup(
        '<tr><td>{rank}</td><th scope="row" class="text">{player}</th><td class="bar">{bar}</td>'
        "<td>{rating:.0f} <small>±{reach:.0f}</small></td><td>{games:,}</td><td>{ranks}</td></tr>\n"
    )
    rows = Markup().join(
        row.format(
            **line,
            bar=_interval(axis, line["low"], line["rating"], line["high"]),
            reach=line["high"] - line["rating"],
            ranks="–".join(map(str, sorted({line["rank_low"], line["rank_high"]}))),
        )
        for line in standings.iter_rows(named=True)
    )
    return Markup('<table class="forest"><thead>{}</thead><tbody>{}</tbody></table>').format(head, rows)


def _interval(axis: Axis, low: float, rating: float, high: float) -> Markup:
    rule = Markup('<line class="rule" x1="{0:.1%}" x2="{0:.1%}" y2="100%"/>')
    return Markup(
        '<svg aria-hidden="true">{}<line x1="{:.2%}" x2="{:.2%}" y1="50%" y2="50%"/>'
        '<circle cx="{:.2%}" cy="50%" r="3"/></svg>'
    ).format(
        Markup().join(rule.format(axis.share(value)) for value, _ in axis.ticks), *map(axis.share, (low, high, rating))
    )


def _style() -> str:
    return package_files(__package__).joinpath("reports.css").read_text("utf-8")
