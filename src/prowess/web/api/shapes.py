"""The forms of JSON that several routes take and give."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetPydanticSchema,
    PlainSerializer,
    TypeAdapter,
)
from starlette.responses import Response

from prowess.model.errors import InvalidInputError
from prowess.model.match import Match
from prowess.model.names import MAX_NAME_LENGTH
from prowess.queries.results import Opponent, Player, Standing, Standings
from prowess.rating import Odds
from prowess.web.limits import MAX_PAGE, MAX_PLAYERS


def _either(message: str) -> GetPydanticSchema:
    """Gives a union one plain error, in place of one for each of its members."""
    options = {"mode": "left_to_right", "custom_error_type": "union", "custom_error_message": message}
    return GetPydanticSchema(lambda source, handler: {**handler(source), **options})


_NAME = f"a whole number or 1 to {MAX_NAME_LENGTH} characters of text"
_SIDE = f"a player or a list of up to {MAX_PLAYERS:,}, each {_NAME}"

Text = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
Name = Annotated[Text | int, _either(f"Input should be {_NAME}")]
Names = Annotated[list[Name], Field(max_length=MAX_PLAYERS, fail_fast=True)]
Numbers = Annotated[list[float], Field(max_length=MAX_PLAYERS, fail_fast=True)]
Sides = Annotated[
    list[Annotated[Names | Name, _either(f"Input should be {_SIDE}")]],
    Field(min_length=2, max_length=MAX_PLAYERS, fail_fast=True, description="Each side's players."),
]
When = Annotated[
    str | float,
    _either("Input should be a date"),
    Field(description="ISO 8601, in UTC unless it says, or seconds since 1970."),
]
Limit = Annotated[int, Field(ge=1, le=MAX_PAGE)]


class Body(BaseModel):
    # A misspelt field, if ignored, would give a wrong rating with no sign of it.
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Result(Body):
    """Who played and how it ended. Give `ranks`, `points` or both."""

    sides: Sides
    ranks: Numbers | None = Field(None, description="Each side's place: 1 is first, and equal places tie.")
    points: Numbers | None = Field(None, description="Each side's points: more is better.")
    date: When | None = None
    leavers: Names | None = Field(None, description="The players who left before the end.")
    guests: Names | None = Field(None, description="The players who are not to be rated.")
    context: str | None = Field(None, description="A map, surface or time control.")
    home: bool | None = Field(None, description="Whether the first side is at home, or White.")
    duration: float | None = Field(None, description="Seconds.")

    def to_match(self, match_id: Any) -> Match:
        match = Match(
            id=match_id,
            sides=self.sides,  # type: ignore[arg-type]
            ranks=self.ranks,
            points=self.points,
            date=self.date,
            leavers=self.leavers or (),  # type: ignore[arg-type]
            guests=self.guests or (),  # type: ignore[arg-type]
            context=self.context,
            home=self.home,
            duration=self.duration,
        )
        check_players(sum(map(len, match.sides)))
        if self.date == 0 or (isinstance(self.date, str) and self.date.startswith("0001-01-01")):
            # Go and C# send these for a time that was never set. Each would rate the whole log again.
            raise InvalidInputError(f"the date {self.date} looks unset: give the real one, or leave it out")
        return match


def check_players(count: int) -> None:
    if count > MAX_PLAYERS:
        raise InvalidInputError(f"a match may have {MAX_PLAYERS:,} players here, not {count:,}")


@dataclass(slots=True)
class Forecast:
    """The chances of the side named first."""

    win: float
    draw: float
    loss: float


def _odds_as_object(_: type, handler: GetCoreSchemaHandler) -> Any:
    as_object = PlainSerializer(lambda odds: Forecast(*odds), return_type=Forecast)
    return handler.generate_schema(Annotated[Any, as_object])


# Pydantic would write a named tuple as an array. Its hook is set here since the core does not import it.
Odds.__get_pydantic_core_schema__ = staticmethod(_odds_as_object)  # type: ignore[attr-defined]

_BOMBS: dict[Any, Any] = {
    Player: {"bombs"},
    list[Player]: {"__all__": {"bombs"}},
    list[Standing]: {"__all__": {"bombs"}},
    list[Opponent]: {"__all__": {"standing": {"bombs"}}},
    Standings: {"players": {"__all__": {"bombs"}}},
}
"""Where each kind of answer holds bomb counts."""

_adapter = cache(TypeAdapter)


def encode(kind: Any, value: Any, admin: bool = False) -> bytes:
    """The value as JSON, with bomb counts for an admin only."""
    return _adapter(kind).dump_json(value, exclude=None if admin else _BOMBS.get(kind))


class Json(Response):
    """An answer that is encoded already."""

    background = None

    def __init__(self, body: bytes, status_code: int = 200) -> None:
        self.body, self.status_code = body, status_code
        self.raw_headers = [(b"content-length", b"%d" % len(body)), (b"content-type", b"application/json")]
