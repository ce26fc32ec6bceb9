"""From checked tickets and their players' ratings to lobbies with teams and odds."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from prowess.analysis.matchmaking.filling import Entrant, Seating, is_rematch
from prowess.analysis.matchmaking.seating import seat_pool
from prowess.analysis.matchmaking.tickets import QueueRules, Ticket
from prowess.analysis.partition import Party, dealt, members
from prowess.analysis.splits import Split, SplitJudge, mean_value, points_ahead
from prowess.model.errors import InvalidInputError
from prowess.model.names import name_key
from prowess.model.times import Moment
from prowess.rating import Odds, Rating
from prowess.systems.base import System

_SHORTLIST = 32
"""How many of a lobby's splits the system is asked about. Neighbours in a queue differ too little to need more."""
_FEW_TEAMS = 8
"""More teams than this are drafted, the best party first, since levelling every pair of them would take too long."""
_PROBE_SIZE = 5
"""A player's strength is measured in teams of at most this size, since larger ones cost more and say the same."""


@dataclass(frozen=True, slots=True)
class MatchedLobby:
    """A match to start: each team's players, the ids of their tickets, and with two teams the first one's odds."""

    teams: list[list[str]]
    tickets: list[str]
    odds: Odds | None


@dataclass(frozen=True, slots=True)
class Matchmaking:
    """The `lobbies` to start and the ids of the tickets still `waiting`, both with the longest wait first.

    `refused` says, by id, why a ticket was left out. It is empty unless `skip_refused` was asked for.
    """

    lobbies: list[MatchedLobby]
    waiting: list[str]
    refused: dict[str, str] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        lobbies = [
            {"teams": lobby.teams, "tickets": lobby.tickets, "odds": lobby.odds and lobby.odds._asdict()}
            for lobby in self.lobbies
        ]
        return {"lobbies": lobbies, "waiting": self.waiting} | ({"refused": self.refused} if self.refused else {})


class QueuedPlayer(NamedTuple):
    """What is known of a player in the queue. Players are named as on their tickets."""

    rating: Rating
    recent_opponents: Iterable[str] = ()


def make_lobbies(
    system: System,
    tickets: Sequence[Ticket],
    players: Mapping[str, QueuedPlayer],
    rules: QueueRules,
    *,
    context: str | None = None,
    at: Moment | None = None,
    home: bool = False,
) -> Matchmaking:
    """Seats the tickets. Those that have waited equally long take their turns in the order given."""
    if not tickets:
        return Matchmaking([], [])
    queue = sorted(tickets, key=lambda ticket: -ticket.waited)
    names = [name for ticket in queue for name in ticket.players]
    numbers = {name: number for number, name in enumerate(names)}
    everyone = [players[name].rating for name in names]
    judge = SplitJudge(system, everyone, context, at, home)
    strength = _strength_measure(judge, everyone, rules)

    pools = defaultdict(list)
    for turn, ticket in enumerate(queue):
        ratings = [players[name].rating for name in ticket.players]
        total = sum(map(strength, ratings)) + judge.party_bonus(len(ratings), rules.team_size)
        recent = [
            frozenset(numbers[rival] for rival in players[name].recent_opponents if rival in numbers)
            for name in ticket.players
        ]
        entrant = Entrant(
            turn=turn,
            party=Party(tuple(numbers[name] for name in ticket.players), total),
            rating=mean_value(ratings),
            gap=rules.accepted_gap(ticket.waited, judge.elo_point),
            recent_opponents=tuple(filter(None, recent)),
            accepts_rematch=ticket.waited >= rules.rematch_wait,
        )
        pools[name_key(ticket.pool or "")].append(entrant)

    typical = [system.rating()] * rules.team_size
    edges = [points_ahead(judge.predict, typical, typical) if home else 0.0] + [0.0] * (rules.teams - 1)
    lobbies, waiting = {}, set(range(len(queue)))
    for seating in (seating for pool in pools.values() for seating in seat_pool(pool, rules)):
        split, turns = _best_split(judge, seating, rules, edges), sorted(entrant.turn for entrant in seating.entrants)
        teams = [[names[member] for member in members(team)] for team in split]
        odds = judge.odds(split) if rules.teams == 2 else None
        lobbies[turns[0]] = MatchedLobby(teams, [queue[turn].id for turn in turns], odds)
        waiting.difference_update(turns)
    return Matchmaking([lobbies[turn] for turn in sorted(lobbies)], [queue[turn].id for turn in sorted(waiting)])


def _strength_measure(judge: SplitJudge, everyone: list[Rating], rules: QueueRules) -> Callable[[Rating], float]:
    """A player's rating as forecasts see it, which may count their form, their context or their being new."""
    predict = judge.predict_as_neutral if rules.teams == 2 else judge.predict_among_many
    typical, size = (
        sorted(everyone, key=lambda player: player.games)[len(everyone) // 2],
        min(rules.team_size, _PROBE_SIZE),
    )
    if not typical.own:
        # Such a system knows nothing of a player but a value and how sure it is.
        return lambda player: player.value

    def strength(player: Rating) -> float:
        twin = typical.replace(value=player.value, deviation=player.deviation)
        return player.value + points_ahead(predict, [player] * size, [twin] * size, steps=1)

    return strength


def _best_split(judge: SplitJudge, seating: Seating, rules: QueueRules, edges: list[float]) -> Split:
    if rules.team_size == 1 and (rules.teams > 2 or not edges[0]):
        return sorted(seating.teams, key=members)
    rematch = partial(is_rematch, seating.entrants)
    last_resort = rematch(seating.teams)
    parties = [entrant.party for entrant in seating.entrants]
    sizes = [rules.team_size] * rules.teams
    try:
        if rules.teams <= _FEW_TEAMS:
            splits = judge.even_splits(parties, sizes, edges, _SHORTLIST)
        else:
            splits = [dealt(sorted(parties, key=lambda party: -party.strength), sizes)]
    except InvalidInputError:
        # The search gave up on awkward parties, but the seating already holds one way to fit them.
        splits = []
    return judge.choose([split for split in (*splits, seating.teams) if last_resort or not rematch(split)])
