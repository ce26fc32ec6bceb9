"""The team balancer."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import Response

from prowess.analysis.lobby import MAX_LOBBY, balance
from prowess.model.errors import InvalidInputError
from prowess.model.names import name_key
from prowess.web.pages.reporting import roster
from prowess.web.pages.visitor import Visiting
from prowess.web.problems import Refusal

router = APIRouter()

_OFFERED = 48


@router.get("/ladders/{name:segment}/balance")
def teams(
    visitor: Visiting,
    name: str,
    player: Annotated[list[str] | None, Query(max_length=MAX_LOBBY)] = None,
    others: str = "",
    teams: int | None = None,
) -> Response:
    ladder, site = visitor.open(name)
    if not visitor.may(site, "read"):
        raise Refusal(401, "sign in to make teams")
    typed = [line.strip() for line in others.splitlines() if line.strip()][: MAX_LOBBY + 1]
    lobby = list(dict.fromkeys([*(player or []), *(ladder.identify(each) or each for each in typed)]))
    names = {id: found.name if found else id for id, found in zip(lobby, ladder.players(lobby), strict=True)}
    party_of = {id: visitor.request.query_params.get(f"party:{id}", "") for id in lobby}
    parties = defaultdict(list)
    for id in filter(party_of.get, lobby):
        parties[party_of[id]].append(id)

    ratings = ladder.ratings(lobby, newcomers=True)
    split = error = None
    if teams is not None:
        try:
            split = balance(ladder.system, ratings, teams, parties.values(), at=datetime.now(UTC))
        except InvalidInputError as refusal:
            error = refusal
    offered = dict(list(roster(ladder).items())[:_OFFERED]) | names
    context = {
        "offered": sorted(offered.items(), key=lambda each: name_key(each[1])),
        "names": names,
        "ratings": ratings,
        "party_of": party_of,
        "teams": teams or 2,
        "split": split,
        "line_up": {f"side{side}": team for side, team in enumerate(split or ())},
        "error": error,
    }
    return visitor.page("balance", site, context, 422 if error else 200)
