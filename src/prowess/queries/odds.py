"""The odds of a line-up. Python, the command line and HTTP all ask here."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from difflib import get_close_matches
from numbers import Integral
from statistics import fmean
from typing import Any

from prowess.model.errors import InvalidInputError, NotFoundError
from prowess.model.match import check_sizes
from prowess.model.names import name_key
from prowess.model.numbers import boolean
from prowess.model.times import Moment, to_datetime, to_seconds
from prowess.queries.players import find, unknown_player
from prowess.queries.results import Prediction
from prowess.queries.source import Account, RatingTable, Source
from prowess.rating import Odds, Rating
from prowess.systems.arguments import context_code, setting_of


def prediction(
    source: Source,
    sides: Sequence[Sequence[str]],
    *,
    home: bool | None = None,
    context: str | None = None,
    at: Moment | None = None,
    newcomers: bool = False,
    new_context: bool = False,
) -> Prediction:
    """The chances of each side, given as a list of players.

    Left out, `home` is the ladder's default, as in a match. A past `at` means the ratings of that moment. An unknown
    player is refused unless `newcomers` is true, and a context that no match has had unless `new_context` is.
    """
    check_sizes([len(side) for side in sides])
    if not new_context:
        check_context(source, context)
    table = table_for(source, at)
    ratings = line_up(source, table, [name for side in sides for name in side], newcomers)
    teams = [[ratings[name] for name in side] for side in sides]
    home = source.info.home if home is None else boolean(home, "home")
    system, when = table.system, table.moment if at is None else to_datetime(at, source.info.zone)
    return Prediction(
        chances=system.chances(teams, home=home, context=context, at=when),
        odds=system.predict(*teams, home=home, context=context, at=when) if len(teams) == 2 else None,
        newcomers=[name for name, rating in ratings.items() if not rating.games],
        ratings=[fmean(rating.value for rating in team) for team in teams],
        # A new context that was not allowed has been refused above.
        **context_remarks(source, context if new_context else None),
    )


def odds(
    source: Source,
    first: str | Sequence[str],
    second: str | Sequence[str],
    *,
    home: bool | None = None,
    context: str | None = None,
    at: Moment | None = None,
    new_context: bool = False,
) -> Odds:
    """The first side's odds. Each side is a player or a list of players. The options are those of `prediction`."""
    sides = [[side] if isinstance(side, str | Integral) else side for side in (first, second)]
    found = prediction(source, sides, home=home, context=context, at=at, new_context=new_context).odds
    assert found is not None
    return found


def odds_of_pairs(
    table: RatingTable, ratings: Mapping[str, Rating], pairs: Iterable[tuple[str, str]]
) -> Iterator[Odds]:
    """The odds of the first player of each pair, with neither at home.

    They equal those of `System.predict`, which would apply a player's idle time again for every pair.
    """
    system, neutral, learnt = table.system, setting_of(False, None), list(table.system.learnt)
    teams = {player: [rating.to_row()] for player, rating in ratings.items()}
    for (row,) in teams.values():
        system.referee.arrive(system, learnt, row, to_seconds(table.moment))
    for first, second in pairs:
        yield Odds.of(*system.kernel.odds(system, learnt, teams[first], teams[second], neutral))


def table_for(source: Source, at: Moment | None) -> RatingTable:
    """The ratings with which a match at that moment would have been played."""
    if at is None:
        return source.table
    moment = to_datetime(at, source.info.zone)
    changes = [match.date for match in source.matches_at(source.log(1, None))]
    changes += [season.start for season in source.seasons()]
    return source.table_at(moment) if any(date and date > moment for date in changes) else source.table


def line_up(source: Source, table: RatingTable, names: Sequence[str], newcomers: bool = False) -> dict[str, Rating]:
    """The rating in a table of each player of one match, under the name given. Nobody may be there twice.

    Those who are banned or suspended are refused, unless the table is a past one.
    """
    known = find(source.table, names)
    ids = [account.player if account else str(name) for name, account in zip(names, known, strict=True)]
    accounts = known if table is source.table else table.accounts(ids)
    ratings, seen = {}, set()
    for name, player, now, then in zip(names, ids, known, accounts, strict=True):
        key = name_key(player, source.info.exact_names)
        if key in seen:
            raise InvalidInputError(f"{name!r} is listed twice")
        seen.add(key)
        if not now and not newcomers:
            raise unknown_player(source, name)
        if now and table is source.table:
            check_may_play(now)
        if not then and not newcomers:
            raise NotFoundError(f"{name!r} had no rating yet on {_day(source, table.moment)}")
        ratings[name] = then.rating if then else table.system.rating()
    return ratings


def check_may_play(account: Account) -> None:
    """Refuses a banned or suspended player. A ban takes their games away, so they would pass for a newcomer."""
    if account.status == "banned":
        raise InvalidInputError(f"{account.player!r} is banned")
    if account.suspended_until:
        raise InvalidInputError(f"{account.player!r} is suspended until {account.suspended_until:%Y-%m-%d %H:%M} UTC")


def is_new_context(source: Source, context: str | None) -> bool:
    code = context_code(context)
    return bool(code) and code not in map(context_code, source.contexts())


def context_remarks(source: Source, context: str | None) -> dict[str, Any]:
    """The fields by which an answer points out a context that no match has had."""
    new = is_new_context(source, context)
    return {"new_context": new, "nearest_context": _nearest_context(source, context) if new else None}


def check_context(source: Source, context: str | None) -> None:
    """Refuses a context that no match has had. It is most often a slip of the keys, and would give other odds."""
    if is_new_context(source, context):
        nearest = _nearest_context(source, context)
        hint = f"Did you mean {nearest!r}?" if nearest else "No match has any context."
        raise InvalidInputError(
            f"no match has the context {context!r}. {hint} If it is a new one, say so with new_context (--new-context)"
        )


def _day(source: Source, moment: datetime | None) -> str:
    return f"{moment.astimezone(source.info.zone):%Y-%m-%d}" if moment else "that date"


def _nearest_context(source: Source, context: str | None) -> str | None:
    spellings = {known.casefold(): known for known in sorted(source.contexts())}
    closest = get_close_matches(str(context).casefold(), spellings, n=1, cutoff=0)
    return spellings[closest[0]] if closest else None
