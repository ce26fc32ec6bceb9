"""What each public page shows. A view gives the variables of the template that has its name."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from markupsafe import Markup

from prowess.charts import Series, histogram, line_chart
from prowess.model.errors import NotFoundError
from prowess.queries import histories, players
from prowess.queries import matches as log
from prowess.queries import standings as tables
from prowess.queries.results import Player, Point, Standing
from prowess.queries.source import Source
from prowess.web.pages.render import Site
from prowess.web.pages.steps import explain
from prowess.web.pages.words import day

Context = dict[str, Any]

PAGE = 100
"""Rows in a page of players or of a history."""
MATCHES = 50
RECENT_GAMES = 10
_LATEST = 6
_CLIMBERS = 5
_LATELY = timedelta(days=60)
_BARS = 30
_FEW_POINTS = 30


def standings(site: Site, source: Source, page: int = 1, season: int | None = None) -> Context:
    table = tables.standings(source, PAGE, offset=(page - 1) * PAGE, season=season)
    if page > 1 and not table.players:
        raise NotFoundError(f"the leaderboard has no page {page}")
    movement = {} if season else histories.movement(source, [row.player for row in table.players], RECENT_GAMES)
    front = page == 1 and not season
    return {
        "table": table,
        "page": page,
        "pages": -(-table.total // PAGE),
        "season": season,
        "seasons": source.seasons(),
        "movement": movement,
        "recent_games": RECENT_GAMES,
        "climbers": _climbers(table.players, movement),
        "latest": [site.sheet(match) for match in log.matches(source, _LATEST).matches] if front else [],
    }


def player(site: Site, source: Source, id: str) -> Context:
    context = history(site, source, id, limit=PAGE // 4)
    found = context["player"]
    career = histories.career(source, found.player)
    games = [step.match for step in context["history"].entries if step.match and not step.unrated]
    return context | {
        "career": career,
        "ranked": tables.standings(source, 1).ranked,
        "form": [site.sheet(game).seen_by(found.player) for game in games[:RECENT_GAMES]][::-1],
        "chart": _rating_chart(site, found, career.curve),
    }


def history(site: Site, source: Source, id: str, before: str | None = None, limit: int = PAGE) -> Context:
    found = players.player(source, id)
    told = histories.history(source, found.player, limit, before=before)
    steps = [explain(site, found.player, entry) for entry in told.entries]
    return {"player": found, "history": told, "steps": steps}


def match(site: Site, source: Source, id: str, page: int = 1) -> Context:
    sheet = site.sheet(log.match(source, id))
    seats = [(side, seat) for side in sheet.by_place for seat in side.members]
    if len(seats) <= (page - 1) * PAGE:
        raise NotFoundError(f"the match has no page {page}")
    return {
        "sheet": sheet,
        "match": sheet.match,
        "seats": seats[(page - 1) * PAGE : page * PAGE],
        "page": page,
        "pages": -(-len(seats) // PAGE),
    }


def matches(site: Site, source: Source, before: str | None = None) -> Context:
    found = log.matches(source, MATCHES, before=before)
    return {"sheets": [site.sheet(match) for match in found.matches], "older": found.next}


def versus(site: Site, source: Source, first: str, second: str) -> Context:
    one, other = players.player(source, first), players.player(source, second)
    record = histories.head_to_head(source, one.player, other.player, PAGE // 5)
    sheets = [site.sheet(match) for match in record.matches]
    return {"first": one, "second": other, "record": record, "sheets": sheets}


def distribution(site: Site, source: Source, id: str | None = None) -> Context:
    marked = None if id is None else players.player(source, id)
    buckets = tables.distribution(source, min(_BARS, 2 + site.info.players // 2))
    chart = histogram(
        [(bucket.low, bucket.high, bucket.players) for bucket in buckets],
        title="How many players have each rating",
        x_label="Rating",
        y_label="Players",
        mark=(marked.rating, marked.name) if marked else None,
    )
    ranked = tables.standings(source, 1).ranked
    return {"chart": chart, "buckets": buckets, "player": marked, "ranked": ranked}


VIEWS: dict[str, Callable[..., Context]] = {
    view.__name__: view for view in (standings, matches, distribution, match, player, history, versus)
}


def _climbers(rows: list[Standing], movement: dict[str, float]) -> list[Standing]:
    newest = max((row.last_played for row in rows if row.last_played), default=None)
    active = [row for row in rows if not (newest and row.last_played) or newest - row.last_played <= _LATELY]
    rising = [row for row in active if not row.provisional and movement.get(row.player, 0) > 0]
    return sorted(rising, key=lambda row: -movement[row.player])[:_CLIMBERS]


def _rating_chart(site: Site, player: Player, curve: list[Point]) -> Markup:
    if len(curve) < 2:
        return Markup()
    times = [point.date.timestamp() for point in curve if point.date]
    # A few club nights on a time axis would stack their games on top of each other.
    days = {day(point.date) for point in curve}
    dated = len(times) == len(curve) and len(days) >= min(len(curve), _FEW_POINTS // 3)
    ratings = [point.rating for point in curve]
    band = [p.rating - p.deviation for p in curve], [p.rating + p.deviation for p in curve]
    line = Series(
        "",
        times if dated else range(1, len(curve) + 1),
        ratings,
        band if player.deviation else None,
        markers=len(curve) <= _FEW_POINTS,
        describe=lambda at: f"{site.rating(ratings[at])} · {day(curve[at].date) or f'game {at + 1}'}",
    )
    title = f"Rating of {player.name} over time"
    return line_chart([line], title=title, dates=dated, x_label="" if dated else "Games")
