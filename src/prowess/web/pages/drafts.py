"""The result form's fields, and the match that they describe."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from starlette.datastructures import ImmutableMultiDict

from prowess.model.errors import InvalidInputError
from prowess.model.match import Match
from prowess.queries.results import RatedMatch
from prowess.web.limits import MAX_PLAYERS
from prowess.web.pages.words import plain

MOST_SIDES = 100
_WINNERS = {"first": (1, 2), "draw": (1, 1), "second": (2, 1)}


@dataclass(frozen=True)
class Draft:
    """Everything is text as it was typed, so that a refused form comes back unchanged.

    Two sides have a `winner`, and more have `places` or finished in the `order` listed.
    Either may be left to the points.
    """

    sides: list[list[str]]
    places: list[str]
    points: list[str]
    winner: str = ""
    date: str = ""
    context: str = ""
    duration: str = ""
    home: bool = False
    leavers: list[str] = field(default_factory=list)
    guests: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    """The unknown names that were confirmed as new players."""

    @classmethod
    def of_fields(cls, fields: ImmutableMultiDict[str, str]) -> Self:
        """Reads a posted form, or a link to one: `sides` and `size` there give its shape."""
        count = _whole(fields.get("sides", "2"), "the number of sides", 2, MOST_SIDES)
        size = _whole(fields.get("size", "1"), "the size of a team", 1, MAX_PLAYERS // count)
        sides = [fields.getlist(f"side{side}") for side in range(count)]
        if sum(map(len, sides)) > MAX_PLAYERS:
            raise InvalidInputError(f"a match may have {MAX_PLAYERS:,} players")
        return cls(
            sides=[names + [""] * (size - len(names)) for names in sides],
            places=[fields.get(f"place{side}", "") for side in range(count)],
            points=[fields.get(f"points{side}", "") for side in range(count)],
            winner=fields.get("winner", ""),
            date=fields.get("date", ""),
            context=fields.get("context", ""),
            duration=fields.get("duration", ""),
            home="home" in fields,
            leavers=_filled(fields.get("leavers", "").splitlines()),
            guests=_filled(fields.get("guests", "").splitlines()),
            new=fields.getlist("new"),
        )

    @classmethod
    def of_match(cls, match: RatedMatch) -> Self:
        """The form for amending it, with a spare seat on each side. An empty date stays as stored."""
        first, second = match.ranks[:2]
        return cls(
            sides=[[*side, ""] for side in match.sides],
            places=[plain(rank) for rank in match.ranks],
            points=[plain(scored) for scored in match.points or ()] or [""] * len(match.sides),
            winner="first" if first < second else "second" if second < first else "draw",
            context=match.context or "",
            duration="" if match.duration is None else plain(match.duration),
            home=match.home,
            leavers=match.leavers,
            guests=match.guests,
        )

    @property
    def players(self) -> list[str]:
        return [name for side in self.sides for name in _filled(side)]

    def renamed(self, ids: dict[str, str]) -> Self:
        def spelt(names: list[str]) -> list[str]:
            return [ids.get(name, name) for name in names]

        sides = [spelt(side) for side in self.sides]
        return replace(self, sides=sides, leavers=spelt(self.leavers), guests=spelt(self.guests))

    def to_match(self, id: str) -> Match:
        taken = [side for side, names in enumerate(self.sides) if _filled(names)]
        if len(taken) < 2:
            raise InvalidInputError("name the players of at least two sides")
        points, places = _numbers(self.points, taken, "points"), _numbers(self.places, taken, "a place")
        ranks: Sequence[float] | None = _WINNERS.get(self.winner) if len(self.sides) == 2 else places
        if self.winner == "order":
            ranks = places or range(1, len(taken) + 1)
        if not ranks and not points:
            raise InvalidInputError(
                f"{'say who won' if len(self.sides) == 2 else 'give the places'}, or give the points"
            )
        if ranks and points and len(self.sides) == 2 and (ranks[0] - ranks[1]) * (points[0] - points[1]) > 0:
            raise InvalidInputError("the points say otherwise: correct them or the winner, or leave them out")
        return Match(
            id=id,
            sides=[_filled(self.sides[side]) for side in taken],
            ranks=ranks,
            points=points,
            date=self.date or None,
            context=self.context.strip(),
            duration=_number(self.duration) if self.duration.strip() else None,
            home=self.home and taken[0] == 0,
            leavers=self.leavers,
            guests=self.guests,
        )


def _filled(names: list[str]) -> list[str]:
    return [name for name in names if name.strip()]


def _numbers(texts: list[str], taken: list[int], what: str) -> list[float] | None:
    given = _filled([texts[side] for side in taken])
    if given and len(given) < len(taken):
        raise InvalidInputError(f"give {what} for every side, or for none")
    return [_number(text) for text in given] or None


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InvalidInputError(f"{text[:20]!r} is not a number") from None


def _whole(text: str, what: str, low: int, high: int) -> int:
    value = _number(text)
    if not (low <= value <= high and value.is_integer()):
        raise InvalidInputError(f"{what} must be a whole number from {low} to {high}")
    return int(value)
