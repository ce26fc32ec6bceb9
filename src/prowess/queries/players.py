"""Finding players, and where each of them stands."""

from collections.abc import Sequence
from typing import Any

from prowess.analysis.tiers import Badge
from prowess.model.errors import NotFoundError, nearest
from prowess.model.names import name_key, search_key, single_spaced
from prowess.queries import checks
from prowess.queries.results import Player
from prowess.queries.source import Account, Place, RatingTable, Source
from prowess.queries.tiers import badges
from prowess.rating import Rating

_SUGGESTIONS = 200
"""How many players with the same first or last letters are weighed for a "Did you mean"."""


def player(source: Source, player: str) -> Player:
    """A player's rating, rank and percentile."""
    return _players(source, require(source, [player]))[0]


def players(source: Source, players: Sequence[str]) -> list[Player | None]:
    """Several players at once, with None for each unknown one."""
    accounts = find(source.table, players)
    found = iter(_players(source, [account for account in accounts if account]))
    return [next(found) if account else None for account in accounts]


def ratings(source: Source, players: Sequence[str], *, newcomers: bool = False) -> dict[str, Rating]:
    """Several ratings, under the names given. With `newcomers`, unknown players are new ones."""
    table = source.table
    accounts = find(table, players) if newcomers else require(source, players)
    return {
        name: account.rating if account else table.system.rating()
        for name, account in zip(players, accounts, strict=True)
    }


def identify(source: Source, name: str) -> str | None:
    """The id of the player whom somebody means by a name that they typed, if it can only be one player.

    That is the player with this id, or else the only one whose id or display name looks the same on a page,
    where two spaces look like one.
    """
    (account,) = find(source.table, [name])
    if account:
        return account.player
    exact, typed = source.info.exact_names, single_spaced(str(name))
    found = [
        account.player
        for account in source.named(search_key(typed))
        if name_key(single_spaced(account.player), exact) == name_key(typed, exact)
        or (account.name != account.player and name_key(single_spaced(account.name)) == name_key(typed))
    ]
    return found[0] if len(found) == 1 else None


def search(source: Source, text: str, limit: int = 20, *, banned: bool = False) -> list[Player]:
    """The best-placed players who have each word of the text in their id or display name.

    Case, accents, hyphens and apostrophes do not matter. Banned players are found only if asked for.
    """
    return _players(source, source.named_like(search_words(text), checks.count(limit, "limit"), banned))


def search_words(text: str) -> list[str]:
    words = [search_key(word) for word in checks.text(text, "a search").split()]
    # A dash or a stop between words is not itself a word to look for.
    return [word for word in words if any(map(str.isalnum, word))] or words


def find(table: RatingTable, names: Sequence[str]) -> list[Account | None]:
    return table.accounts([checks.text(name, "a player's name") for name in names])


def require(source: Source, names: Sequence[str]) -> list[Account]:
    accounts = find(source.table, names)
    if None in accounts:
        raise unknown_player(source, names[accounts.index(None)])
    return [account for account in accounts if account]


def unknown_player(source: Source, name: str) -> NotFoundError:
    key, missing = search_key(str(name)), f"there is no player {name!r}"
    alike = source.named(key)
    for account in alike:
        if account.name != account.player and name_key(account.name) == name_key(str(name)):
            return NotFoundError(f"{missing}: that is the display name of {account.player!r}")
    alike = alike or [each for part in (key[:3], key[-3:]) for each in source.named_like([part], _SUGGESTIONS, False)]
    hint = nearest(str(name), [account.player for account in alike])
    return NotFoundError(f"{missing}.{hint}" if hint else missing)


def level(account: Account) -> Place:
    """The place just before everyone who shares the account's rank."""
    return Place(account.provisional, -account.rating.value)


def figures(account: Account, badge: Badge | None) -> dict[str, Any]:
    """The fields that a Standing and a Player share, but for the rank."""
    rating = account.rating
    return {
        "player": account.player,
        "name": account.name,
        "rating": rating.value,
        "deviation": account.deviation,
        "games": rating.games,
        "wins": rating.wins,
        "draws": rating.draws,
        "losses": rating.losses,
        "provisional": account.provisional,
        "last_played": rating.last_played,
        "bombs": rating.bombs,
        "tier": badge.tier if badge else None,
    }


def _players(source: Source, accounts: list[Account]) -> list[Player]:
    table, found = source.table, []
    above = iter(table.count_before([level(account) for account in accounts if account.listed]))
    for account, badge in zip(accounts, badges(source, table, accounts), strict=True):
        rank = next(above) + 1 if account.listed else None
        percentile = 100 * (1 - (rank - 1) / table.ranked) if rank and not account.provisional else None
        found.append(
            Player(
                rank=rank,
                **figures(account, badge),
                status=account.status,
                percentile=percentile,
                suspended_until=account.suspended_until,
                placement_left=badge.placement_left if badge else None,
            )
        )
    return found
