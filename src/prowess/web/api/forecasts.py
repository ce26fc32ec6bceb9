"""Routes that look ahead. A player whom the ladder does not know counts as a newcomer."""

from dataclasses import dataclass

from pydantic import Field

from prowess.analysis.lobby import MAX_LOBBY, Balance, balance
from prowess.queries.odds import context_remarks, line_up, prediction
from prowess.queries.results import Prediction
from prowess.web.api.bodies import Body, Name, Names, Sides, check_players, example
from prowess.web.api.callers import Keyholder, Reader, router_for

router = router_for("Forecast")

_HOME = "Whether the first side is at home. By default it is as in a match of this ladder."


class Predicting(Body):
    model_config = example({"sides": [["ann"], ["ben"]]})

    sides: Sides
    home: bool | None = Field(None, description=_HOME)
    context: str | None = None


class Balancing(Body):
    model_config = example({"players": ["ann", "ben", "cy", "dee"], "teams": 2})

    players: list[Name] = Field(min_length=2, max_length=MAX_LOBBY)
    teams: int = Field(2, ge=2, le=MAX_LOBBY)
    parties: list[Names] = Field([], max_length=MAX_LOBBY, description="Groups who must stay together.")
    home: bool | None = Field(None, description=_HOME)
    context: str | None = None


@dataclass(frozen=True)
class FairTeams(Balance):
    """Teams, and how even they are. `new_context` and `nearest_context` are as in a prediction."""

    new_context: bool
    nearest_context: str | None


@router.post("/predict")
def predict(visit: Reader, asked: Predicting) -> Prediction:
    """The odds of any line-up. The answer points out unknown players and an unknown context."""
    sides = [[str(name) for name in side] for side in asked.sides]  # type: ignore[union-attr]
    check_players(sum(map(len, sides)))
    with visit.ladder.reading() as source:
        return prediction(source, sides, home=asked.home, context=asked.context, newcomers=True, new_context=True)


@router.post("/balance")
def balance_teams(visit: Keyholder, lobby: Balancing) -> FairTeams:
    """The fairest split of a lobby into teams. It is costly, so it needs a key on a public ladder too."""
    with visit.ladder.reading() as source:
        ratings = line_up(source, source.table, list(map(str, lobby.players)), newcomers=True)
        system, now = source.table.system, source.table.moment
        home = source.info.home and lobby.teams == 2 if lobby.home is None else lobby.home
        remarks = context_remarks(source, lobby.context)
    parties = [list(map(str, party)) for party in lobby.parties]
    split = balance(system, ratings, lobby.teams, parties, context=lobby.context, at=now, home=home)
    return FairTeams(**vars(split), **remarks)
