"""What a matchmaker is given: the tickets in a queue, and the rules for seating them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from math import inf, sqrt
from typing import Any

from prowess.analysis.lobby import MAX_LOBBY
from prowess.model.errors import InvalidInputError, nearest
from prowess.model.match import checked_names, checked_text, listed
from prowess.model.numbers import number, whole_number

MAX_QUEUE = 50_000
"""The most players that one call takes."""
MAX_RECENT_OPPONENTS = 256
MAX_WAIT = 1e7

_GAP = 200.0
"""In Elo points. The better player of a duel then wins three times in four."""
_WIDENING = 5.0


@dataclass(frozen=True)
class Ticket:
    """One player in the queue, or a party that stays together.

    `waited` is in seconds. A ticket is only matched with others of the same `pool`, such as a region and a mode.
    A match in which its players would face only `recent_opponents` is a rematch.
    """

    id: str
    players: Sequence[str]
    waited: float = 0.0
    pool: str | None = None
    recent_opponents: Sequence[str] = ()

    def __post_init__(self) -> None:
        fill = object.__setattr__
        fill(self, "id", checked_text(self.id, "a ticket's id"))
        fill(self, "players", checked_names(self.players))
        fill(self, "waited", number(self.waited, "the seconds that a ticket has waited", 0, MAX_WAIT))
        fill(self, "pool", None if self.pool in (None, "") else checked_text(self.pool, "a pool"))
        fill(self, "recent_opponents", checked_names(self.recent_opponents))
        if not self.players:
            raise InvalidInputError("a ticket needs at least one player")
        if len(self.recent_opponents) > MAX_RECENT_OPPONENTS:
            raise InvalidInputError(f"a ticket may list {MAX_RECENT_OPPONENTS} recent opponents, and no more")


TicketLike = Ticket | Mapping[str, Any]
_TICKET_FIELDS = [each.name for each in fields(Ticket)]


@dataclass(frozen=True, kw_only=True)
class QueueRules:
    """The shape of a lobby, and how unequal its players may be.

    Each lobby has `teams` teams of `team_size`. The ratings of its tickets may lie `gap` points apart, and
    `widening` more for each second of its longest wait, up to `max_gap`. The total ratings of two teams may differ
    by half as much. A rematch is only made as a last resort, for a ticket that has waited `rematch_wait` seconds.
    """

    team_size: int = 1
    teams: int = 2
    gap: float | None = None
    widening: float | None = None
    max_gap: float | None = None
    rematch_wait: float = 30.0

    def __post_init__(self) -> None:
        whole_number(self.team_size, "team_size", 1, MAX_LOBBY // 2)
        whole_number(self.teams, "teams", 2, MAX_LOBBY)
        if self.seats > MAX_LOBBY:
            raise InvalidInputError(f"a lobby may have {MAX_LOBBY} players, not {self.seats:,}")
        for name in ("gap", "widening", "max_gap"):
            if getattr(self, name) is not None:
                number(getattr(self, name), name, 0)
        number(self.rematch_wait, "rematch_wait", 0)

    @property
    def seats(self) -> int:
        return self.teams * self.team_size

    def accepted_gap(self, waited: float, elo_point: float) -> float:
        """The defaults are in Elo points. They are wider in larger lobbies, where one player matters less."""
        unit = elo_point * sqrt(self.seats / 2)
        gap = _GAP * unit if self.gap is None else self.gap
        widening = _WIDENING * unit if self.widening is None else self.widening
        return min(gap + widening * waited, inf if self.max_gap is None else self.max_gap)


def queue_rules(settings: Mapping[str, Any]) -> QueueRules:
    known = [each.name for each in fields(QueueRules)]
    for name in settings.keys() - set(known):
        raise InvalidInputError(f"matchmaking has no option {name!r}.{nearest(name, known)}")
    return QueueRules(**settings)


def checked_tickets(tickets: Iterable[TicketLike], rules: QueueRules) -> list[Ticket]:
    if isinstance(tickets, Mapping):
        raise InvalidInputError("tickets must be a list, such as [{'id': 't1', 'players': ['ann'], 'waited': 30}]")
    checked: dict[str, Ticket] = {}
    players = 0
    for position, given in enumerate(listed(tickets, "tickets"), 1):
        try:
            ticket = _ticket(given)
        except InvalidInputError as error:
            raise InvalidInputError(f"ticket {position}: {error}") from None
        if ticket.id in checked:
            raise InvalidInputError(f"two tickets have the id {ticket.id!r}")
        if len(ticket.players) > rules.team_size:
            raise InvalidInputError(
                f"ticket {ticket.id!r} has {len(ticket.players)} players, but the team size is {rules.team_size}"
            )
        players += len(ticket.players)
        if players > MAX_QUEUE:
            raise InvalidInputError(f"a queue may have {MAX_QUEUE:,} players: send each pool by itself")
        checked[ticket.id] = ticket
    return list(checked.values())


def _ticket(given: Any) -> Ticket:
    if isinstance(given, Ticket):
        return given
    if not isinstance(given, Mapping):
        raise InvalidInputError(f"a ticket is a mapping such as {{'id': 't1', 'players': ['ann']}}, not {given!r}")
    for name in given.keys() - set(_TICKET_FIELDS):
        raise InvalidInputError(f"a ticket has no field {name!r}.{nearest(str(name), _TICKET_FIELDS)}")
    if "id" not in given or "players" not in given:
        raise InvalidInputError("a ticket needs an id and players")
    return Ticket(**given)
