"""Matchmaking on the ratings of a ladder, of a replay, or that the caller holds."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from prowess import systems
from prowess.analysis.matchmaking.lobbies import Matchmaking, QueuedPlayer, make_lobbies
from prowess.analysis.matchmaking.tickets import Ticket, TicketLike, checked_tickets, queue_rules
from prowess.model.errors import InvalidInputError
from prowess.model.names import name_key
from prowess.model.times import Moment, to_datetime
from prowess.queries.odds import check_may_play, table_for
from prowess.queries.players import find
from prowess.queries.source import RatingTable, Source
from prowess.rating import Rating
from prowess.systems import System

if TYPE_CHECKING:
    from prowess.queries.lineups import Rated

_REFUSALS_TOLD = 20


def matchmake(
    rated: "Rated | System | str",
    tickets: Iterable[TicketLike],
    team_size: int = 1,
    *,
    ratings: Mapping[str, Rating] | None = None,
    context: str | None = None,
    at: Moment | None = None,
    skip_refused: bool = False,
    **rules: Any,
) -> Matchmaking:
    """Turns a queue into lobbies, and changes nothing.

    `rated` is a ladder, the result of `prowess.replay`, or a system together with the players' `ratings`. Each ticket
    is a `Ticket` or a mapping of its fields. Unknown players are newcomers. A banned or suspended player is refused
    with an error, unless `skip_refused` leaves their ticket out. The other keywords are those of `QueueRules`: teams,
    gap, widening, max_gap and rematch_wait.
    """
    shape = queue_rules({"team_size": team_size, **rules})
    queue = checked_tickets(tickets, shape)
    if isinstance(rated, System | str):
        system = systems.system(rated)
        return make_lobbies(system, queue, _given_players(system, queue, ratings), shape, context=context, at=at)
    if ratings is not None:
        raise InvalidInputError("a ladder or a replay has its own ratings: leave out `ratings`, or give a system")
    with _reading(rated) as source:
        table = table_for(source, at)
        players, refused = _stored_players(source, table, queue)
        system, home = table.system, source.info.home
        when = table.moment if at is None else to_datetime(at, source.info.zone)
    if refused and not skip_refused:
        told = "; ".join(f"ticket {id!r}: {why}" for id, why in list(refused.items())[:_REFUSALS_TOLD])
        more = f"; and {len(refused) - _REFUSALS_TOLD:,} more" if len(refused) > _REFUSALS_TOLD else ""
        raise InvalidInputError(f"{told}{more}. Take such tickets out, or ask for skip_refused (--skip-refused)")
    admitted = [ticket for ticket in queue if ticket.id not in refused]
    made = make_lobbies(system, admitted, players, shape, context=context, at=when, home=home)
    return replace(made, refused=refused)


def _reading(rated: "Rated") -> AbstractContextManager[Source]:
    if hasattr(rated, "reading"):
        return rated.reading()
    # A replay needs Polars, which a game's server does without.
    from prowess.queries.lineups import reading

    return reading(rated)


def _given_players(system: System, queue: list[Ticket], ratings: Any) -> dict[str, QueuedPlayer]:
    if not hasattr(ratings, "items"):
        raise InvalidInputError("with a system, give the players' ratings too, as in ratings={'ann': rating}")
    known = {str(name): rating for name, rating in ratings.items()}
    # A name that is no key as it stands is looked up in any case, as it is on a ladder.
    spellings = {name_key(name): name for name in known}
    ids = {name: name if name in known else spellings.get(name_key(name), name_key(name)) for name in _named(queue)}
    for name, rating in known.items():
        if not isinstance(rating, Rating):
            raise InvalidInputError(f"player {name!r} needs a rating from system.rating(...), not {rating!r}")
    return _queued(queue, ids, known, {}, system.rating())


def _stored_players(
    source: Source, table: RatingTable, queue: list[Ticket]
) -> tuple[dict[str, QueuedPlayer], dict[str, str]]:
    """Everyone in the queue with their rating in a table, and why some tickets are refused."""
    names, exact = _named(queue), source.info.exact_names
    accounts = dict(zip(names, find(source.table, names), strict=True))
    ids = {name: account.player if account else name_key(name, exact) for name, account in accounts.items()}
    is_present = table is source.table
    rated = accounts.values() if is_present else table.accounts(list(ids.values()))
    ratings = {account.player: account.rating for account in rated if account}
    # A player's last match says nothing of whom they had met at an earlier moment.
    playing = {ids[name] for ticket in queue for name in ticket.players} if is_present else set()
    opponents = _last_opponents(source, [player for player in ratings if player in playing and ratings[player].games])
    refused = {}
    for ticket in queue:
        try:
            for account in filter(None, map(accounts.get, ticket.players)):
                check_may_play(account)
        except InvalidInputError as error:
            refused[ticket.id] = str(error)
    return _queued(queue, ids, ratings, opponents, table.system.rating()), refused


def _last_opponents(source: Source, players: Sequence[str]) -> dict[str, list[str]]:
    latest = {
        player: steps[0].position
        for player, steps in zip(players, source.steps(players, 1, None), strict=True)
        if steps and steps[0].kind == "match"
    }
    positions, opponents = list(dict.fromkeys(latest.values())), {}
    for position, match in zip(positions, source.matches_at(positions), strict=True):
        # Nobody minds meeting the same people again in a race.
        if len(match.sides) == 2:
            for side, rivals in (match.sides, match.sides[::-1]):
                opponents.update({player: rivals for player in side if latest.get(player) == position})
    return opponents


def _named(queue: list[Ticket]) -> list[str]:
    return list(dict.fromkeys(name for ticket in queue for name in (*ticket.players, *ticket.recent_opponents)))


def _queued(
    queue: list[Ticket],
    ids: Mapping[str, str],
    ratings: Mapping[str, Rating],
    opponents: Mapping[str, list[str]],
    newcomer: Rating,
) -> dict[str, QueuedPlayer]:
    """The players by their names on the tickets. `ids` says whom each name means, and the others go by id."""
    name_of: dict[str, str] = {}
    for ticket in queue:
        for name in ticket.players:
            if ids[name] in name_of:
                raise InvalidInputError(f"{name!r} is in the queue twice, the second time on ticket {ticket.id!r}")
            name_of[ids[name]] = name
    players = {}
    for ticket in queue:
        for name in ticket.players:
            recent = (*opponents.get(ids[name], ()), *[ids[rival] for rival in ticket.recent_opponents])
            met = [name_of[rival] for rival in recent if rival in name_of]
            players[name] = QueuedPlayer(ratings.get(ids[name], newcomer), met)
    return players
