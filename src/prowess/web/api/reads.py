"""Routes that read a ladder. Anyone may call them on a public one."""

from typing import Annotated, Any

from fastapi import Query, Request
from pydantic import BaseModel, ConfigDict, Field

from prowess.model.errors import NotFoundError
from prowess.queries import results
from prowess.queries.results import Opponent, Player, Standing, Standings
from prowess.web.access import Visit
from prowess.web.api.answers import Json, encode
from prowess.web.api.bodies import Limit, Text
from prowess.web.api.callers import MATCH, PLAYER, Asking, MatchId, PlayerId, Reader, filled_in, router_for, service_of
from prowess.web.limits import MAX_PAGE
from prowess.web.service import Lane

router = router_for("Read")

Before = Annotated[str | None, Query(description="The `next` of the page before.")]
Few = Annotated[int, Query(ge=1, le=100)]


class Table(BaseModel):
    """Which standings to give."""

    model_config = ConfigDict(frozen=True)

    limit: Limit = 100
    offset: int = Field(0, ge=0, description="How many rows to skip.")
    after: str | None = Field(None, description="The `next` of the page before.")
    among: tuple[Text, ...] = Field((), max_length=MAX_PAGE, description="Only these players: `among=ann&among=ben`.")
    as_of: str | None = Field(None, description="The table as it stood at this ISO 8601 date or time.")
    season: str | None = Field(None, description="The table at the end of a season, by number or name.")

    def answer(self, visit: Visit) -> bytes:
        choice: dict[str, Any] = vars(self) | {"among": self.among or None}
        page = visit.ladder.standings(**choice)
        return encode(Standings, page, visit.admin)


@router.get("/standings", response_model=Standings)
async def get_standings(request: Request, credentials: Asking, table: Annotated[Table, Query()]) -> Json:
    """A page of the leaderboard."""
    lane: Lane = "read" if table.as_of is None and table.season is None else "past"
    service = service_of(request)

    def answer() -> bytes:
        return table.answer(service.access.visit(credentials, "read"))

    return Json(await service.share(lane, (credentials, table), answer))


@router.get("/seasons")
def list_seasons(visit: Reader) -> list[results.Season]:
    return visit.ladder.seasons()


@router.get("/distribution")
def get_distribution(visit: Reader, buckets: Few = 30) -> list[results.Bucket]:
    """How many players stand in each band of ratings."""
    return visit.ladder.distribution(buckets)


@router.get("/movement")
def get_movement(
    visit: Reader,
    player: Annotated[list[Text], Query(max_length=MAX_PAGE, openapi_examples=filled_in(["ann"]))],
    games: Few = 10,
) -> dict[str, float]:
    """How far each of these players' ratings moved over their last games."""
    return visit.ladder.movement(player, games)


@router.get("/head-to-head")
def get_head_to_head(
    visit: Reader,
    first: Annotated[Text, Query(openapi_examples=filled_in("ann"))],
    second: Annotated[Text, Query(openapi_examples=filled_in("ben"))],
    limit: Limit = 20,
) -> results.HeadToHead:
    record = visit.ladder.head_to_head(first, second, limit)
    visit.hide_private(record.matches)
    return record


@router.get("/matches")
def list_matches(visit: Reader, limit: Limit = 50, before: Before = None) -> results.Matches:
    """Matches, newest first."""
    page = visit.ladder.matches(limit, before=before)
    visit.hide_private(page.matches)
    return page


@router.get(MATCH)
def get_match(visit: Reader, id: MatchId) -> results.RatedMatch:
    """A match, the odds beforehand and who gained what."""
    match = visit.ladder.match(id)
    visit.hide_private([match])
    return match


@router.get("/players", response_model=list[Player])
def search_players(
    visit: Reader, search: Annotated[Text, Query(openapi_examples=filled_in("ann"))], limit: Limit = 20
) -> Json:
    """The players whose id or display name holds some text. Only an admin finds banned ones."""
    return Json(encode(list[Player], visit.ladder.search(search, limit, banned=visit.admin), visit.admin))


@router.get(PLAYER + "/history")
def get_history(visit: Reader, player: PlayerId, limit: Limit = 50, before: Before = None) -> results.History:
    """Every change to a player's rating, newest first."""
    page = visit.ladder.history(player, limit, before=before)
    visit.hide_private(entry.match for entry in page.entries if entry.match)
    return page


@router.get(PLAYER + "/career")
def get_career(visit: Reader, player: PlayerId) -> results.Career:
    """A player's rating over time, peak, form and rivals."""
    return visit.ladder.career(player)


@router.get(PLAYER + "/leaves")
def get_leaves(visit: Reader, player: PlayerId, games: Few = 20) -> results.Leaves:
    """How many of their latest games a player left before the end."""
    return visit.ladder.leaves(player, games)


@router.get(PLAYER + "/neighbours", response_model=list[Standing])
def list_neighbours(visit: Reader, player: PlayerId, count: Few = 5) -> Json:
    """The player's row of the standings, with `count` rows above and below."""
    return Json(encode(list[Standing], visit.ladder.neighbours(player, count), visit.admin))


@router.get(PLAYER + "/opponents", response_model=list[Opponent])
def list_opponents(visit: Reader, player: PlayerId, count: Few = 5) -> Json:
    """The best-matched opponents."""
    return Json(encode(list[Opponent], visit.ladder.opponents(player, count), visit.admin))


# Last, since a player's id may hold slashes and so matches the paths above too.
@router.get(PLAYER, response_model=Player)
async def get_player(request: Request, credentials: Asking, player: PlayerId) -> Json:
    """A player's rating, rank and percentile."""
    visit, found = await service_of(request).player(credentials, player)
    if found is None:
        raise NotFoundError(f"there is no player {player!r}")
    return Json(encode(Player, found, visit.admin))
