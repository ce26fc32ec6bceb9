"""What each player stands to gain or lose in a match that is yet to be played."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from prowess.engine.drivers import AFTER, BEFORE
from prowess.engine.live import rate_match
from prowess.model.errors import InvalidInputError, nearest
from prowess.model.match import Match, Seat, listed
from prowess.model.names import name_key
from prowess.model.numbers import boolean
from prowess.model.times import Moment, to_datetime, to_seconds
from prowess.queries.odds import check_may_play, table_for
from prowess.queries.players import find
from prowess.queries.source import Source
from prowess.rating import VALUE, Row
from prowess.systems import System

_DETAILS = ("context", "weight", "parties", "guests")


class LiveSource(Source, Protocol):
    """The source of a ladder."""

    @property
    def stamp(self) -> datetime:
        """The date that a report without one would get."""


@dataclass(frozen=True, slots=True)
class Stake:
    """The change in a player's rating if their side wins, draws or loses."""

    player: str
    win: float
    draw: float
    loss: float


@dataclass(frozen=True, slots=True)
class Stakes:
    """Everyone but the guests, in listing order."""

    players: list[Stake]


def stakes(
    source: LiveSource,
    sides: Iterable[Iterable[str] | str],
    *,
    home: bool | None = None,
    date: Moment | None = None,
    **details: Any,
) -> Stakes:
    """What a match of two sides would pay. Nothing is changed.

    Each figure is the `after` minus the `before` that a report of the bare result would give. The keywords are
    those of a `Match` that are known beforehand: home, date, context, weight, parties and guests.
    Unknown players are newcomers. A banned or suspended player is refused.
    """
    for name in details.keys() - set(_DETAILS):
        raise InvalidInputError(f"stakes take no {name!r}.{nearest(name, ('home', 'date', *_DETAILS))}")
    teams = listed(sides, "sides")
    if len(teams) != 2:
        raise InvalidInputError(f"stakes are for a match of two sides, not {len(teams)}")
    outcomes = [Match(sides=teams, ranks=ranks, **details) for ranks in ((1, 2), (1, 1), (2, 1))]
    seats = outcomes[0].seats(lambda name: name_key(name, source.info.exact_names))
    # As in a report, a date that names no zone is in UTC, and not in the ladder's zone.
    date = None if date is None else to_datetime(date)
    system, rows = _rows(source, seats, date)
    time = to_seconds(date or source.stamp)
    at_home = source.info.home if home is None else boolean(home, "home")

    def changes(match: Match) -> list[float]:
        history = rate_match(system, [*system.learnt], [row[:] for row in rows], match, seats, time, at_home).history
        return [entry[AFTER + VALUE] - entry[BEFORE] for entry in history]

    return Stakes(
        [
            Stake(seat.name, first, draw, second) if seat.side == 0 else Stake(seat.name, second, draw, first)
            for seat, first, draw, second in zip(seats, *map(changes, outcomes), strict=True)
            if not seat.guest
        ]
    )


def _rows(source: Source, seats: Sequence[Seat], date: Moment | None) -> tuple[System, list[Row]]:
    """The system and each participant's state, as a report with that date would find them."""
    names = [seat.name for seat in seats]
    found, seen = find(source.table, names), set()
    # Guests are checked too, since a banned or doubled one keeps the whole match from being rated.
    for account in filter(None, found):
        check_may_play(account)
        if account.player in seen:
            raise InvalidInputError(f"{account.player!r} is listed twice, under two ids that were merged")
        seen.add(account.player)
    known = [None if seat.guest else each for seat, each in zip(seats, found, strict=True)]
    table = table_for(source, date)
    then = table.accounts([account.player if account else name for name, account in zip(names, known, strict=True)])
    blank = table.system.rating_type.blank_row
    return table.system, [
        account.rating.to_row() if now and account and account.status != "unrated" else blank()
        for now, account in zip(known, then, strict=True)
    ]
