"""Routes that look ahead. A player whom the ladder does not know counts as a newcomer."""

import time
from dataclasses import dataclass

from pydantic import Field

from prowess.analysis.lobby import MAX_LOBBY, Balance, balance
from prowess.ladder import Ladder
from prowess.model.match import Match
from prowess.model.names import name_key
from prowess.rating import Odds, Rating
from prowess.web.api.bodies import Body, Name, Names, Sides, check_players, example
from prowess.web.api.callers import Keyholder, Reader, router_for

router = router_for("Forecast")


class LineUp(Body):
    model_config = example({"sides": [["ann"], ["ben"]]})

    sides: Sides
    home: bool | None = Field(None, description="Whether the first side is at home; by default, as in a match.")
    context: str | None = None


@dataclass
class Prediction:
    """Each side's chance of first place, and with two sides, the first one's odds.

    `newcomers` names those with no rated game, so that a misspelt name shows.
    """

    chances: list[float]
    odds: Odds | None
    newcomers: list[str]


class Lobby(Body):
    model_config = example({"players": ["ann", "ben", "cy", "dee"], "teams": 2})

    players: list[Name] = Field(min_length=2, max_length=MAX_LOBBY)
    teams: int = Field(2, ge=2, le=MAX_LOBBY)
    parties: list[Names] = Field([], max_length=MAX_LOBBY, description="Groups who must stay together.")
    context: str | None = None


@router.post("/predict")
def predict(visit: Reader, line_up: LineUp) -> Prediction:
    """The odds of any line-up. Unknown players count as newcomers."""
    ladder, system, now = visit.ladder, visit.ladder.system, time.time()
    teams, ratings = _seated(ladder, line_up.sides)
    sides = [[ratings[name] for name in team] for team in teams]
    home = ladder.home if line_up.home is None else line_up.home
    odds = system.predict(*sides, home=home, context=line_up.context, at=now) if len(sides) == 2 else None
    chances = system.chances(sides, home=home, context=line_up.context, at=now)
    return Prediction(chances, odds, [name for name, rating in ratings.items() if not rating.games])


@router.post("/balance")
def balance_teams(visit: Keyholder, lobby: Lobby) -> Balance:
    """The fairest split of a lobby into teams. It is costly, so it needs a key on a public ladder too."""
    ladder = visit.ladder
    _, ratings = _seated(ladder, [[player] for player in lobby.players])
    parties = [list(map(str, party)) for party in lobby.parties]
    return balance(ladder.system, ratings, lobby.teams, parties, context=lobby.context, at=time.time())


def _seated(ladder: Ladder, sides: Sides) -> tuple[tuple[tuple[str, ...], ...], dict[str, Rating]]:
    """The sides, checked as those of a match are, and everyone's rating."""
    match = Match(sides=sides, ranks=[1] * len(sides))  # type: ignore[arg-type]
    seats = match.seats(lambda name: name_key(name, ladder.exact_names))
    check_players(len(seats))
    return match.sides, ladder.ratings([seat.name for seat in seats], newcomers=True)
