"""The chart of a player's rating over time."""

from math import isnan

from markupsafe import Markup

from prowess.charts import Series, line_chart
from prowess.queries.results import Player
from prowess.queries.source import Curve
from prowess.web.pages.render import Site

POINTS = 200
"""A longer curve is thinned to about this many points, which is more than a phone can tell apart."""
_FEW_POINTS = 30
_FEW_DAYS = 10


def rating_chart(site: Site, player: Player, curve: Curve) -> Markup:
    numbers, times, ratings, deviations = curve
    if len(ratings) < 2:
        return Markup()
    days = list(map(site.day_at, times))
    # A few club nights on a time axis would stack their games on top of each other.
    dated = not any(map(isnan, times)) and len(set(days)) >= min(len(days), _FEW_DAYS)
    low = [rating - deviation for rating, deviation in zip(ratings, deviations, strict=True)]
    high = [rating + deviation for rating, deviation in zip(ratings, deviations, strict=True)]
    line = Series(
        "",
        times if dated else numbers,
        ratings,
        (low, high) if player.deviation else None,
        markers=len(ratings) <= _FEW_POINTS,
        describe=lambda at: f"{site.rating(ratings[at])} · {days[at] or f'game {numbers[at]}'}",
    )
    title = f"Rating of {player.name} over time"
    return line_chart([line], title=title, dates=dated, zone=site.zone, x_label="" if dated else "Games")
