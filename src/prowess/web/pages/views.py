"""What each public page shows. A view gives the variables of the template that has its name."""

from datetime import timedelta
from typing import Any

from prowess.charts import histogram
from prowess.model.errors import NotFoundError
from prowess.queries import histories, players
from prowess.queries import matches as log
from prowess.queries import standings as tables
from prowess.queries.results import Player, Season, Standing
from prowess.queries.source import Source
from prowess.web.pages.rating_chart import POINTS, rating_chart
from prowess.web.pages.render import Site
from prowess.web.pages.rows import Histories, meeting_row, seat_row, table_rows
from prowess.web.pages.sheets import MatchSheet

Context = dict[str, Any]

PAGE = 100
"""Rows in a page of players or of a history."""
MATCHES = 50
FOUND = 50
MEETINGS = 20
RECENT_GAMES = 10
_FIRST_STEPS = 25
_LATEST = 6
_CLIMBERS = 5
_LATELY = timedelta(days=60)
_BARS = 30
_MATCHES_FOR_FORMAT = 200
_FEW_TWO_SIDED = 0.1


def standings(site: Site, source: Source, page: int = 1, season: int | None = None) -> Context:
    past = past_season(source, season)
    season = past.number if past else None
    table = tables.standings(source, PAGE, offset=(page - 1) * PAGE, season=season)
    if page > 1 and not table.players:
        raise NotFoundError(f"the leaderboard has no page {page}")
    trends = {} if past else histories.trends(source, [row.player for row in table.players], RECENT_GAMES)
    latest = log.matches(source, _LATEST).matches if page == 1 and not past else []
    return {
        "table": table,
        "page": page,
        "pages": -(-table.total // PAGE),
        "season": season,
        "seasons": source.seasons(),
        "trends": trends,
        "racing": site.info.free_for_all and _mostly_races(source),
        "recent_games": RECENT_GAMES,
        "climbers": _climbers(table.players, trends),
        "latest": list(map(site.sheet, latest)),
    }


def search(
    site: Site, source: Source, text: str, season: int | None = None, first: str = "", banned: bool = False
) -> Context:
    """With a `first` player, the results lead to a head to head with them."""
    past, rival = past_season(source, season), players.player(source, first) if first else None
    found: list[Player] | list[Standing]
    if past:
        found = tables.search_season(source, text, past.number, FOUND + 1)
    else:
        found = players.search(source, text, FOUND + 1, banned=banned)
        # Whoever has just this name must not be crowded out by better players whose names contain it.
        if text.strip() and len(found) > FOUND and (named := players.identify(source, text)):
            exact = players.player(source, named)
            if banned or exact.status != "banned":
                found = [exact, *(row for row in found if row.player != named)]
    shown = [row for row in found[:FOUND] if not rival or row.player != rival.player]
    return {"text": text, "found": shown, "cut": len(found) > FOUND, "most": FOUND, "season": past, "first": rival}


def player(site: Site, source: Source, id: str, rows: Histories | None = None) -> Context:
    return _profile(site, source, players.player(source, id), rows)


def profiles(site: Site, source: Source, ids: list[str]) -> list[Context]:
    """What `player` gives for each of several players, who are found and ranked together."""
    players.require(source, ids)
    return [_profile(site, source, found) for found in players.players(source, ids) if found]


def _profile(site: Site, source: Source, found: Player, rows: Histories | None = None) -> Context:
    # The curve comes first, since a ladder then has the latest steps at hand.
    curve = source.curve(found.player, POINTS)
    steps, older = (rows or Histories(site, source)).page(found.player, _FIRST_STEPS, None)
    return {
        "player": found,
        "steps": steps,
        "table_rows": table_rows(steps),
        "older": older,
        "peak": histories.peak_of(curve),
        "rivals": source.rivals(found.player, histories.RIVALS),
        "refunds": source.refunds(found.player, histories.REFUNDS),
        "ranked": source.table.ranked,
        "formats": source.formats(found.player) if site.info.free_for_all else None,
        "form": [row for row in steps if row.game][:RECENT_GAMES][::-1],
        "chart": rating_chart(site, found, curve),
    }


def history(site: Site, source: Source, id: str, before: str | None = None, rows: Histories | None = None) -> Context:
    (found,) = players.require(source, [id])
    steps, older = (rows or Histories(site, source)).page(found.player, PAGE, before)
    return {"player": found, "steps": steps, "table_rows": table_rows(steps), "older": older}


def match(site: Site, source: Source, id: str, page: int = 1) -> Context:
    return match_page(site, site.sheet(log.match(source, id)), page)


def match_page(site: Site, sheet: MatchSheet, page: int) -> Context:
    seats = [seat for side in sheet.by_place for seat in side.members]
    if len(seats) <= (page - 1) * PAGE:
        raise NotFoundError(f"the match has no page {page}")
    return {
        "sheet": sheet,
        "match": sheet.match,
        "seats": [seat_row(site, sheet, seat) for seat in seats[(page - 1) * PAGE : page * PAGE]],
        "page": page,
        "pages": -(-len(seats) // PAGE),
    }


def matches(site: Site, source: Source, before: str | None = None) -> Context:
    found = log.matches(source, MATCHES, before=before)
    return {"sheets": list(map(site.sheet, found.matches)), "older": found.next}


def versus(site: Site, source: Source, first: str, second: str) -> Context:
    one, other = players.player(source, first), players.player(source, second)
    record = histories.head_to_head(source, one.player, other.player, MEETINGS)
    meetings = [meeting_row(site, match, one.player, other.player) for match in record.matches]
    return {"first": one, "second": other, "record": record, "meetings": meetings, "most": MEETINGS}


def opponent_meant(source: Source, first: str, typed: str) -> str | None:
    """The only player besides the first whom a name, or a part of one, can mean."""
    own = players.player(source, first).player
    if (named := players.identify(source, typed)) and named != own:
        return named
    found = [row.player for row in players.search(source, typed, 3) if row.player != own]
    return found[0] if len(found) == 1 else None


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
    return {"chart": chart, "buckets": buckets, "player": marked, "ranked": source.table.ranked}


def past_season(source: Source, number: int | None) -> Season | None:
    """The season with that number, unless it is still being played."""
    season = None if number is None else tables.find_season(source, number)
    return season if season and season.end else None


def _mostly_races(source: Source) -> bool:
    """Whether so few of the latest matches had two sides that a column of losses would mislead."""
    sides = source.side_counts(_MATCHES_FOR_FORMAT)
    return sides.count(2) < _FEW_TWO_SIDED * len(sides)


def _climbers(rows: list[Standing], trends: dict[str, float]) -> list[Standing]:
    newest = max((row.last_played for row in rows if row.last_played), default=None)
    active = [row for row in rows if not (newest and row.last_played) or newest - row.last_played <= _LATELY]
    rising = [row for row in active if not row.provisional and trends.get(row.player, 0) > 0]
    return sorted(rising, key=lambda row: -trends[row.player])[:_CLIMBERS]
