"""Routes for ranked play: matchmaking, stakes, tiers and flags."""

from dataclasses import dataclass
from typing import Any

from pydantic import Field
from starlette.concurrency import run_in_threadpool

from prowess.analysis.flags.flag import Flag
from prowess.analysis.lobby import MAX_LOBBY
from prowess.analysis.matchmaking.lobbies import MatchedLobby
from prowess.analysis.matchmaking.tickets import MAX_QUEUE, MAX_RECENT_OPPONENTS
from prowess.ladder import Ladder
from prowess.queries.odds import context_remarks
from prowess.queries.stakes import Stakes
from prowess.queries.tiers import TierTable
from prowess.web.api.bodies import Body, Name, Names, Sides, Text, When, check_date_is_set, check_players, example
from prowess.web.api.callers import Admin, Keyholder, Reader, Running, router_for

router = router_for("Ranked")

_QUICK_QUEUE = 300
"""A queue of up to this many players is matched in the server's own process, where it need not wait for a job."""


class ComingMatch(Body):
    """A match of two sides, with those of a report's fields that are known beforehand."""

    model_config = example({"sides": [["ann"], ["ben"]]})

    sides: Sides
    home: bool | None = Field(None, description="Whether the first side is at home; by default, as in a match.")
    date: When | None = None
    context: str | None = None
    weight: float | None = None
    parties: list[Names] | None = Field(None, max_length=MAX_LOBBY)
    guests: Names | None = None


class QueuedTicket(Body):
    """One player, or a party that stays together."""

    id: Name
    players: list[Name] = Field(min_length=1, max_length=MAX_LOBBY, fail_fast=True)
    waited: float = Field(0, description="Seconds in the queue.")
    pool: Text | None = Field(None, description="Only tickets of one pool, such as a region and a mode, are matched.")
    recent_opponents: list[Name] = Field(
        [], max_length=MAX_RECENT_OPPONENTS, fail_fast=True, description="Besides those of their last match."
    )


class Queue(Body):
    """Everyone who is waiting. Gaps are in rating points, and by default suit the ladder's scale and the team size."""

    model_config = example(
        {
            "team_size": 1,
            "tickets": [{"id": "t1", "players": ["ann"], "waited": 30}, {"id": "t2", "players": ["dee"], "waited": 60}],
        }
    )

    tickets: list[QueuedTicket] = Field(max_length=MAX_QUEUE, fail_fast=True)
    team_size: int = 1
    teams: int = 2
    gap: float | None = Field(None, description="How far apart the ratings in a lobby may be at once.")
    widening: float | None = Field(None, description="How much the gap grows with each second of waiting.")
    max_gap: float | None = Field(None, description="The gap never grows beyond this.")
    rematch_wait: float | None = Field(None, description="The seconds after which a rematch beats no match.")
    context: str | None = None
    skip_refused: bool = Field(False, description="List banned and suspended players' tickets as `refused`, and go on.")


@dataclass(frozen=True)
class Lobbies:
    """The matches to start and the ids of the tickets that go on `waiting`, both with the longest wait first.

    `refused` is there if `skip_refused` was asked for, and says by id why tickets were left out. If a `context`
    was given, `new_context` says whether no match has had it, and `nearest_context` is then the most similar one.
    """

    lobbies: list[MatchedLobby]
    waiting: list[str]
    refused: dict[str, str] | None = None
    new_context: bool | None = None
    nearest_context: str | None = None


@dataclass(frozen=True)
class Flags:
    """The highest score first."""

    flags: list[Flag]


@router.post("/matchmake", response_model_exclude_none=True)
async def matchmake(visit: Keyholder, service: Running, queue: Queue) -> Lobbies:
    """Turns a queue into fair lobbies, and changes nothing. Unknown players count as newcomers.

    It is costly, so it needs a key on a public ladder too.
    """
    request: dict[str, Any] = queue.model_dump(exclude_none=True)
    if sum(len(ticket.players) for ticket in queue.tickets) <= _QUICK_QUEUE:
        made = await run_in_threadpool(visit.ladder.matchmake, **request)
    else:
        made = await service.jobs.run(visit.ladder.name, Ladder.matchmake, **request)
    remarks = await run_in_threadpool(_remarks, visit.ladder, queue.context) if queue.context else {}
    return Lobbies(made.lobbies, made.waiting, made.refused if queue.skip_refused else None, **remarks)


def _remarks(ladder: Ladder, context: str) -> dict[str, Any]:
    with ladder.reading() as source:
        return context_remarks(source, context)


@router.post("/stakes")
def stakes(visit: Reader, match: ComingMatch) -> Stakes:
    """What each player would gain or lose, exactly as a report of the bare result would pay it."""
    check_players(sum(map(len, match.sides)))  # type: ignore[arg-type]
    check_date_is_set(match.date)
    return visit.ladder.stakes(**match.model_dump(exclude_none=True))


@router.get("/tiers")
def tiers(visit: Reader) -> TierTable:
    """The tiers of a ranked ladder, with the rating at which each begins now."""
    return visit.ladder.tiers()


@router.get("/flags")
async def flags(visit: Admin, service: Running) -> Flags:
    """Signs of smurfs, sandbagging, win trading and habitual leaving. It replays the whole log, so ask seldom."""
    return Flags(await service.jobs.run(visit.ladder.name, Ladder.flags))
