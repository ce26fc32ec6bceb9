"""The team balancer."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.datastructures import QueryParams

from prowess.analysis.lobby import MAX_LOBBY, balance
from prowess.ladder import Ladder
from prowess.model.errors import InvalidInputError
from prowess.model.names import search_key, single_spaced
from prowess.web.pages.fields import field, lines, to_whole
from prowess.web.pages.questions import Questions, UnansweredError
from prowess.web.pages.results.matches import uneven_answer
from prowess.web.pages.results.names import KnownPlayers
from prowess.web.pages.visitor import Visiting, address
from prowess.web.pages.words import percents

router = APIRouter()

_OFFERED = 48


@router.get("/ladders/{name:segment}/balance")
def teams(visitor: Visiting, name: str) -> Response:
    ladder, site = visitor.open(name)
    visitor.require(name, "read")
    given = visitor.request.query_params
    roster, questions = KnownPlayers(ladder, visitor.members(name).ids()), Questions(given)
    ticked, others = given.getlist("player"), [single_spaced(line) for line in lines(field(given, "others"))]
    if len(ticked) + len(others) > MAX_LOBBY:
        raise InvalidInputError(f"teams can be made from {MAX_LOBBY:,} players at most")
    offered = dict(roster.first(_OFFERED)) | {id: roster.likely.get(id, id) for id in ticked}
    context: dict[str, Any] = {
        "offered": sorted(offered.items(), key=lambda each: search_key(each[1])),
        "ticked": ticked,
        "others": others,
        "party_of": {typed: party for typed in ticked + others if (party := given.get(f"party:{typed}"))},
        "teams": given.get("teams", 2),
        "home": "home" in given,
        "questions": questions,
        "split": None,
        "error": None,
    }
    try:
        if "teams" in given:
            context |= _split(ladder, given, _lobby(roster, ticked + others, questions), questions)
    except UnansweredError:
        pass
    except InvalidInputError as error:
        context["error"] = error
    return visitor.form_page("results/balance", site, context, 422 if context["error"] else 200)


def _lobby(roster: KnownPlayers, typed: list[str], questions: Questions) -> dict[str, str]:
    """The id for each name. Two spellings of one newcomer get the same id."""
    ids: dict[str, str] = {}
    spelt: dict[str, str] = {}
    for name in typed:
        id = roster.find(name) or roster.ask_about(name, questions)[0]
        ids[name] = spelt.setdefault(roster.key(id), id)
    questions.require_answers()
    return ids


def _split(ladder: Ladder, given: QueryParams, ids: dict[str, str], questions: Questions) -> dict[str, Any]:
    lobby = list(dict.fromkeys(ids.values()))
    players = dict(zip(lobby, ladder.players(lobby), strict=True))
    for player in players.values():
        if player and (player.status == "banned" or player.suspended_until):
            raise InvalidInputError(f"{player.name} is {'banned' if player.status == 'banned' else 'suspended'}")
    party_of = {id: party for name, id in ids.items() if (party := given.get(f"party:{name}"))}
    parties = defaultdict(list)
    for id, party in party_of.items():
        parties[party].append(id)

    count, home = to_whole(field(given, "teams"), "the number of teams", 2, MAX_LOBBY), "home" in given
    ratings = ladder.ratings(lobby, newcomers=True)
    split = balance(ladder.system, ratings, count, parties.values(), at=datetime.now(UTC), home=home)
    # The result form starts as the odds were worked out, so that the game is rated as it was shown.
    line_up = {f"side{side}": team for side, team in enumerate(split.teams)}
    answers = questions.answers | uneven_answer([len(team) for team in split.teams])
    return {
        "split": split,
        "shares": percents(split.chances),
        "ratings": ratings,
        "names": {id: player.name if player else id for id, player in players.items()},
        "strangers": [id for id, player in players.items() if not player or player.status == "unrated"],
        "report": address(ladder.name, "report", sides=count, home="yes" if home else "no", **line_up, **answers),
    }
