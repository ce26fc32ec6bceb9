"""The forms of JSON that several routes take."""

from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, GetPydanticSchema

from prowess.model.errors import InvalidInputError
from prowess.model.match import MAX_METADATA_BYTES, MAX_STATS, MAX_WEIGHT, Match
from prowess.model.names import MAX_NAME_LENGTH
from prowess.model.times import to_datetime
from prowess.web.limits import MAX_PAGE, MAX_PLAYERS

_UNSET_DATES = {
    datetime(1, 1, 1, tzinfo=UTC),  # Go and C#
    datetime(1601, 1, 1, tzinfo=UTC),  # Windows
    datetime(1970, 1, 1, tzinfo=UTC),  # Unix, Java and JavaScript
}
"""What programs send for a time that was never set."""


def _either(message: str) -> GetPydanticSchema:
    """Gives a union one plain error, in place of one for each of its members."""
    options = {"mode": "left_to_right", "custom_error_type": "union", "custom_error_message": message}
    return GetPydanticSchema(lambda source, handler: {**handler(source), **options})


def _as_teams(sides: list[Any]) -> list[Any]:
    return [side if isinstance(side, list) else [side] for side in sides]


_NAME = f"a whole number or 1 to {MAX_NAME_LENGTH} characters of text"
_SIDE = f"a player or a list of up to {MAX_PLAYERS:,}, each {_NAME}"

Text = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
Name = Annotated[Text | int, _either(f"Input should be {_NAME}")]
Names = Annotated[list[Name], Field(max_length=MAX_PLAYERS, fail_fast=True)]
Numbers = Annotated[list[float], Field(max_length=MAX_PLAYERS, fail_fast=True)]
Sides = Annotated[
    list[Annotated[Names | Name, _either(f"Input should be {_SIDE}")]],
    Field(min_length=2, max_length=MAX_PLAYERS, fail_fast=True, description="Each side's players."),
    AfterValidator(_as_teams),
]
When = Annotated[
    str | float,
    _either("Input should be a date"),
    Field(description="ISO 8601, in UTC unless it says, or seconds since 1970."),
]
RankedSetting = Annotated[
    bool | dict[str, Any] | None,
    _either("Input should be true, false or an object of settings for the tiers"),
    Field(description="True for the usual tiers, false for none, or the settings of a policy of tiers."),
]
Limit = Annotated[int, Field(ge=1, le=MAX_PAGE)]


class Body(BaseModel):
    # A misspelt field, if ignored, would give a wrong rating with no sign of it.
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


def example(body: dict[str, Any]) -> ConfigDict:
    """The `model_config` that makes /docs fill in this body. It must work as it stands, and do no harm."""
    return ConfigDict(json_schema_extra={"examples": [body]})


class Result(Body):
    """Who played and how it ended. Give `ranks`, `points` or both."""

    # These are the fields of `Match`, under the same names. `Match` checks what they mean.
    sides: Sides
    ranks: Numbers | None = Field(None, description="Each side's place: 1 is first, and equal places tie.")
    points: Numbers | None = Field(None, description="Each side's points: more is better.")
    date: When | None = None
    leavers: Names | None = Field(None, description="The players who left before the end.")
    guests: Names | None = Field(None, description="The players who are not to be rated.")
    context: str | None = Field(None, description="A map, surface or time control.")
    home: bool | None = Field(None, description="Whether the first side is at home, or White.")
    duration: float | None = Field(None, description="Seconds.")
    weight: float | None = Field(None, description=f"How much the match counts, from 0 to {MAX_WEIGHT}; 1 by default.")
    played: dict[Text, float] | None = Field(
        None, max_length=MAX_PLAYERS, description="The share of the match, from 0 to 1, that a player was there for."
    )
    parties: list[Names] | None = Field(
        None, max_length=MAX_PLAYERS, fail_fast=True, description="Team-mates who queued together."
    )
    stats: dict[Text, Annotated[dict[Text, float], Field(max_length=MAX_STATS)]] | None = Field(
        None, max_length=MAX_PLAYERS, description="Each player's own figures, such as kills and deaths."
    )
    metadata: dict[str, Any] | None = Field(
        None, description=f"Your own JSON, of up to {MAX_METADATA_BYTES:,} bytes. Only callers with a key see it."
    )

    def to_match(self, match_id: Any) -> Match:
        check_players(sum(map(len, self.sides)))  # type: ignore[arg-type]
        check_date_is_set(self.date)
        given = {name: value for name, value in vars(self).items() if value is not None and name in _MATCH_FIELDS}
        return Match(id=match_id, **given)


_MATCH_FIELDS = frozenset(Result.model_fields)


def check_players(count: int) -> None:
    if count > MAX_PLAYERS:
        raise InvalidInputError(f"a match may have {MAX_PLAYERS:,} players here, not {count:,}")


def check_date_is_set(date: str | float | None) -> None:
    """Refuses a zero time, however it is written. Taken at its word, it would rate the whole log again."""
    if date is None:
        return
    moments = {to_datetime(date)}
    if isinstance(date, str):
        # Some programs give their zero the offset of the local zone.
        moments.add(datetime.fromisoformat(date.strip()).replace(tzinfo=UTC))
    if moments & _UNSET_DATES:
        raise InvalidInputError(f"the date {date} looks unset: give the real one, or leave it out")
