"""Answers as JSON, without what only an admin may see."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

from pydantic import GetCoreSchemaHandler, PlainSerializer, TypeAdapter
from starlette.responses import Response

from prowess.queries.results import Opponent, Player, Standing, Standings
from prowess.rating import Odds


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

    media_type = "application/json"
