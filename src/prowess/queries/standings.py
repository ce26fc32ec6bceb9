"""The standings: now, on a past date, and at the end of a past season."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from math import ceil, isfinite

from prowess.charts.axes import round_step
from prowess.model.errors import InvalidInputError, NotFoundError, nearest
from prowess.model.names import name_key, search_key
from prowess.model.times import Moment, to_datetime
from prowess.queries import checks
from prowess.queries.players import figures, find, level, require, search_words
from prowess.queries.results import Bucket, Opponent, Season, Standing, Standings
from prowess.queries.source import Account, Place, RatingTable, Source
from prowess.queries.tables import SortedTable
from prowess.queries.tiers import badges
from prowess.systems.base import System

Ranked = tuple[int, Account]
"""A rank, and who holds it."""
_BEFORE_EVERYTHING = datetime.min.replace(tzinfo=UTC)


def standings(
    source: Source,
    limit: int | None = 100,
    *,
    offset: int = 0,
    after: str | None = None,
    among: Iterable[str] | None = None,
    as_of: Moment | None = None,
    season: int | str | None = None,
) -> Standings:
    """A page of the standings, or with no `limit` all of them.

    `among` ranks only the given players. `as_of` gives the table after the matches up to that moment.
    `season`, a number or a name, gives the final table of those who played in a past one.
    """
    limit = checks.MAX_COUNT if limit is None else checks.count(limit, "limit")
    offset = checks.count(offset, "offset")
    table = whole = table_of(source, as_of, season)
    if among is not None:
        known = find(source.table, [among] if isinstance(among, str) else list(among))
        chosen = known if table is source.table else table.accounts([each.player for each in known if each])
        table = SortedTable(table.system, table.moment, filter(None, chosen), source.info.exact_names)
    if after is not None:
        offset += table.count_before([_place_after(after)])[0]
    page = table.page(offset, limit)
    following = _cursor(page[-1].place) if page and offset + len(page) < table.total else None
    return Standings(_rows(source, whole, _ranked(table, page, offset)), table.total, table.ranked, following)


def search_season(source: Source, text: str, season: int | str, limit: int) -> list[Standing]:
    """Like `players.search`, but among the rows of a season's final table."""
    words, table = search_words(text), table_of(source, season=season)
    found: list[Ranked] = []
    for position, account in enumerate(table.page(0, table.total)):
        if len(found) == limit:
            break
        keys = f"{search_key(account.player)} {search_key(account.name)}"
        if all(word in keys for word in words):
            found += _ranked(table, [account], position)
    return _rows(source, table, found)


def neighbours(source: Source, player: str, count: int = 5) -> list[Standing]:
    """The player, with up to `count` above and below; nothing if they are not in the standings."""
    count = checks.count(count, "count")
    (account,) = require(source, [player])
    return _rows(source, source.table, _around(source.table, [account.place], count)) if account.listed else []


def opponents(source: Source, player: str, count: int = 5) -> list[Opponent]:
    """The players in the standings who would give this one the most even match, but for any who are suspended."""
    count, table = checks.count(count, "count"), source.table
    (own,) = require(source, [player])
    # The odds depend on more than the rating, so more are weighed than are asked for.
    near = _around(table, _places_of(own.rating.value), 2 * count + 10)
    others = {
        account.player: (rank, account)
        for rank, account in near
        if account.player != own.player and not account.suspended_until
    }
    odds = {name: table.system.predict(own.rating, each.rating, at=table.moment) for name, (_, each) in others.items()}
    closest = sorted(odds, key=lambda name: abs(odds[name].expected - 0.5))[:count]
    return [Opponent(row, odds[row.player]) for row in _rows(source, table, [others[name] for name in closest])]


def distribution(source: Source, buckets: int = 30) -> list[Bucket]:
    """How the ratings in the standings are spread, in about so many buckets of a round width."""
    buckets, table = checks.count(buckets, "buckets", 1, 1000), source.table
    ends = {0, table.ranked - 1, table.ranked, table.total - 1} - {-1}
    extremes = [account.rating.value for end in ends for account in table.page(end, 1)]
    if not extremes:
        return []
    lowest, highest = min(extremes), max(extremes)
    spread = highest - lowest if highest - lowest > 1e-6 * abs(highest) else 0
    width = round_step(spread / buckets or 1.0)
    edges = [step * width for step in range(ceil(lowest / width) - 2, ceil(highest / width) + 2)]
    counts = table.count_before([place for edge in edges for place in _places_of(edge)])
    above = [ranked + provisional for ranked, provisional in zip(counts[::2], counts[1::2], strict=True)]
    return [
        Bucket(low, high, more - fewer)
        for (low, high), (more, fewer) in zip(pairwise(edges), pairwise(above), strict=True)
        if high >= lowest and low < highest
    ]


def decimal_places(system: System) -> int:
    """How many decimals a system's ratings are shown with, on pages and on the command line alike.

    Whole numbers do on a scale in the thousands. On one that starts at 25, they would hide what a game moves.
    """
    newcomer = system.rating()
    if abs(newcomer.value) >= 500:
        return 0
    first_gain = system.duel(newcomer, newcomer, 1)[0].value - newcomer.value
    return 0 if first_gain >= 10 else 2


def table_of(source: Source, as_of: Moment | None = None, season: int | str | None = None) -> RatingTable:
    """The ratings now, or at a moment, or at the end of a season."""
    if season is None:
        return source.table if as_of is None else source.table_at(to_datetime(as_of, source.info.zone))
    if as_of is not None:
        raise InvalidInputError("ask for a season or for a date, not both")
    chosen = find_season(source, season)
    if chosen.end is None:
        return source.table
    return source.table_at(chosen.end - timedelta(microseconds=1), chosen.start or _BEFORE_EVERYTHING)


def find_season(source: Source, wanted: int | str) -> Season:
    """The season with a number or a name. Text is first taken for a name, since a season may be called 2."""
    seasons = source.seasons()
    named = {name_key(season.name): season for season in seasons}
    numbered = {str(season.number): season for season in seasons}
    if found := (named | numbered if isinstance(wanted, int) else numbered | named).get(name_key(str(wanted))):
        return found
    raise NotFoundError(f"there is no season {wanted!r}.{nearest(str(wanted), [each.name for each in seasons])}")


def _places_of(rating: float) -> list[Place]:
    """Where a rating would stand among the ranked players, and among the provisional ones."""
    return [Place(False, -rating), Place(True, -rating)]


def _cursor(place: Place) -> str:
    return json.dumps(place).encode().hex()


def _place_after(cursor: str) -> Place:
    try:
        provisional, minus_rating, player = json.loads(bytes.fromhex(cursor))
        if isfinite(minus_rating):
            # No id sorts between a player's own and that id with the lowest character that can be stored.
            return Place(bool(provisional), float(minus_rating), checks.text(player, "a player") + "\1")
    except (ValueError, TypeError, OverflowError, RecursionError):
        pass
    raise InvalidInputError(f"{cursor!r} is not the `next` of an earlier page")


def _around(table: RatingTable, places: list[Place], count: int) -> list[Ranked]:
    found = []
    for position in table.count_before(places):
        offset = max(0, position - count)
        found += _ranked(table, table.page(offset, position - offset + count + 1), offset)
    return found


def _ranked(table: RatingTable, page: list[Account], offset: int) -> list[Ranked]:
    rows: list[Ranked] = []
    shared, rank = None, 0
    for position, account in enumerate(page, offset + 1):
        if level(account) != shared:
            shared = level(account)
            # The page's first players may tie with some on the page before.
            rank = position if rows or not offset else table.count_before([shared])[0] + 1
        rows.append((rank, account))
    return rows


def _rows(source: Source, whole: RatingTable, ranked: list[Ranked]) -> list[Standing]:
    """Tiers may go by percentile, so they are judged in the `whole` table."""
    earned = badges(source, whole, [account for _, account in ranked])
    return [Standing(rank, **figures(account, badge)) for (rank, account), badge in zip(ranked, earned, strict=True)]
