"""A player's rating, and the layout of the row of numbers that holds it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from math import nan
from typing import Any, ClassVar, NamedTuple, Self

from prowess.model.errors import InvalidInputError, nearest
from prowess.model.numbers import MAX_MAGNITUDE, number
from prowess.model.times import from_seconds, to_seconds

Row = list[float]
"""One player's whole state: a list in single calls, a row of an array in compiled replays."""

VALUE, DEVIATION, GAMES, LAST_PLAYED, WINS, DRAWS, LOSSES, BOMBS, LAST_QUIT = range(9)
OWN = 9
"""Where a system's own columns start."""

COMMON_COLUMNS = (
    "value", "deviation", "games", "last_played", "wins", "draws", "losses", "bombs", "last_quit",
)  # fmt: skip
_COUNTS = {"games", "wins", "draws", "losses", "bombs"}
_MOMENTS = {"last_played", "last_quit"}


class Odds(NamedTuple):
    """The chances of the side named first."""

    win: float
    draw: float
    loss: float

    @classmethod
    def of(cls, expected: float, draw: float) -> "Odds":
        """The odds that an expected score and a chance of a draw come to."""
        return cls(max(0.0, expected - draw / 2), draw, max(0.0, 1.0 - expected - draw / 2))

    @property
    def expected(self) -> float:
        """The expected score, a draw counting as half a win."""
        return self.win + self.draw / 2


class Rating:
    """What a system knows of one player. It never changes: rating a match gives new ones."""

    __slots__ = ("_row",)
    _row: Row

    own: ClassVar[tuple[str, ...]] = ()
    """The names of the system's own columns. A subclass lists them, and each reads as an attribute."""

    def __init_subclass__(cls) -> None:
        _BY_OWN_COLUMNS.setdefault(frozenset(cls.own), cls)
        for column, name in enumerate(cls.own, OWN):
            setattr(cls, name, property(lambda rating, column=column: rating._row[column]))  # type: ignore[misc]

    def __init__(self) -> None:
        raise InvalidInputError("ratings come from a system: use system.rating(...)")

    @classmethod
    def from_row(cls, row: Sequence[float]) -> Self:
        """Wraps a row that Prowess computed, unchecked."""
        rating = object.__new__(cls)
        rating._row = list(row)
        return rating

    def to_row(self) -> Row:
        return self._row[:]

    @classmethod
    def blank_row(cls) -> Row:
        """The row of a player who has not yet appeared."""
        return [nan, 0.0, 0.0, nan, 0.0, 0.0, 0.0, 0.0, nan] + [0.0] * len(cls.own)

    @property
    def value(self) -> float:
        """The rating as shown."""
        return self._row[VALUE]

    @property
    def deviation(self) -> float:
        """How uncertain the value was after the last game; 0 in systems that do not track it."""
        return self._row[DEVIATION]

    @property
    def games(self) -> int:
        return int(self._row[GAMES])

    @property
    def wins(self) -> int:
        return int(self._row[WINS])

    @property
    def draws(self) -> int:
        return int(self._row[DRAWS])

    @property
    def losses(self) -> int:
        return int(self._row[LOSSES])

    @property
    def bombs(self) -> int:
        """The disconnect count of the `bombs` leaver rule."""
        return int(self._row[BOMBS])

    @property
    def last_played(self) -> datetime | None:
        return from_seconds(self._row[LAST_PLAYED])

    @property
    def last_quit(self) -> datetime | None:
        return from_seconds(self._row[LAST_QUIT])

    def replace(self, /, **fields: Any) -> Self:
        """A copy with other values in the given fields."""
        columns = COMMON_COLUMNS + self.own
        row = self.to_row()
        for name, value in fields.items():
            if name not in columns:
                raise InvalidInputError(f"this rating has no field {name!r}.{nearest(name, columns)}")
            row[columns.index(name)] = _checked(name, value)
        return self.from_row(row)

    def to_dict(self) -> dict[str, Any]:
        """Every field, in plain JSON types."""
        fields = {name: getattr(self, name) for name in COMMON_COLUMNS + self.own}
        return fields | {name: fields[name] and fields[name].isoformat() for name in _MOMENTS}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Rating":
        """The rating that `to_dict` described, of whichever system made it."""
        if not isinstance(fields, Mapping) or "value" not in fields:
            raise InvalidInputError(f"a stored rating is a mapping with a 'value', not {fields!r}")
        kind = cls
        if cls is Rating:
            # A system may have gained columns since the rating was stored, so the smallest kind that fits is taken.
            own = frozenset(fields).difference(COMMON_COLUMNS)
            kind = _BY_OWN_COLUMNS[min(filter(own.issubset, _BY_OWN_COLUMNS), key=len, default=frozenset())]
        return kind.from_row(kind.blank_row()).replace(**fields)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rating) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash((self.value, self.deviation, self.games))

    def __repr__(self) -> str:
        return f"Rating(value={self.value:g}, deviation={self.deviation:g}, games={self.games})"


_BY_OWN_COLUMNS: dict[frozenset[str], type[Rating]] = {frozenset(): Rating}


def _checked(name: str, value: Any) -> float:
    if name in _MOMENTS:
        return to_seconds(value)
    unsigned = name in _COUNTS or name in ("deviation", "volatility")
    checked = number(value, f"a rating's {name}", 0 if unsigned else -MAX_MAGNITUDE)
    if name in _COUNTS and not checked.is_integer():
        raise InvalidInputError(f"a rating's {name} must be a whole number, not {value!r}")
    return checked
