"""The fields of the result form."""

from dataclasses import dataclass, field, replace
from datetime import datetime, time
from typing import Any, Self

from starlette.datastructures import ImmutableMultiDict

from prowess.model.errors import InvalidInputError
from prowess.model.match import Match
from prowess.queries.results import LadderInfo
from prowess.web.limits import MAX_PLAYERS
from prowess.web.pages.fields import field as text
from prowess.web.pages.fields import filled, lines, to_whole
from prowess.web.pages.words import plain

SHAPES = {"1 v 1": (2, 1), "2 v 2": (2, 2), "3 v 3": (2, 3), "Teams": (2, 5), "Free-for-all": (6, 1)}
"""The kinds of match that the form offers, each with its number of sides and of seats on a side."""

WINNERS = {"first": [1.0, 2.0], "draw": [1.0, 1.0], "second": [2.0, 1.0]}
IN_ORDER = "order"

END_OF_DAY = time(23, 59, 59)
"""When a game is rated that was entered later, with a date and no time."""

_ADDED_ROWS = 6


@dataclass(frozen=True)
class Row:
    """One side. An empty name is a spare seat, and a row with no names is a spare row."""

    seats: list[str]
    place: str = ""
    points: str = ""

    @property
    def names(self) -> list[str]:
        return filled(self.seats)

    def with_seats(self, count: int) -> Self:
        return replace(self, seats=self.names + [""] * (count - len(self.names)))


@dataclass(frozen=True)
class ResultDraft:
    """Everything is text as it was typed, so that a refused form comes back unchanged.

    With two rows, `winner` is a key of `WINNERS`. With more, it is `IN_ORDER` if they finished as listed.
    """

    rows: list[Row]
    winner: str = ""
    date: str = ""
    time: str = ""
    context: str = ""
    duration: str = ""
    home: bool = False
    leavers: list[str] = field(default_factory=list)
    guests: list[str] = field(default_factory=list)

    @classmethod
    def of_fields(cls, fields: ImmutableMultiDict[str, Any]) -> Self:
        """Reads a posted form, or a link to one: `sides` and `size` there give its shape."""
        count = to_whole(str(fields.get("sides", 2)), "the number of sides", 2, MAX_PLAYERS)
        size = to_whole(str(fields.get("size", 1)), "the size of a team", 1, MAX_PLAYERS // count)
        rows = []
        for side in range(count):
            seats = [str(name) for name in fields.getlist(f"side{side}")]
            seats += [""] * (size - len(seats))
            rows.append(Row(seats, text(fields, f"place{side}"), text(fields, f"points{side}")))
        return cls(
            rows=_within_limit(rows),
            home="home" in fields,
            leavers=lines(text(fields, "leavers")),
            guests=lines(text(fields, "guests")),
            **{name: text(fields, name) for name in ("winner", "date", "time", "context", "duration")},
        )

    @classmethod
    def of_match(cls, match: Match, info: LadderInfo) -> Self:
        """The form for amending it. A free-for-all gets a spare row, for a finisher who was forgotten."""
        points = [plain(scored) for scored in match.points or ()] or [""] * len(match.sides)
        rows = [
            Row(list(side), plain(rank), points[at])
            for at, (side, rank) in enumerate(zip(match.sides, match.ranks, strict=True))
        ]
        first, second = match.ranks[:2]
        winner = "first" if first < second else "second" if second < first else "draw"
        if len(rows) > 2 and sum(map(len, match.sides)) < MAX_PLAYERS:
            rows.append(Row([""]))
        local = match.date and info.local(match.date)
        return cls(
            rows=_within_limit(rows),
            winner=winner if len(rows) == 2 else "",
            date=local.date().isoformat() if local else "",
            time=clock(local) if local else "",
            context=match.context or "",
            duration="" if match.duration is None else plain(match.duration),
            home=bool(match.home),
            leavers=list(match.leavers),
            guests=list(match.guests),
        )

    @property
    def taken(self) -> list[Row]:
        return [row for row in self.rows if row.names]

    @property
    def size(self) -> int:
        return max(len(row.seats) for row in self.rows)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), self.size

    def reshaped(self, wish: str) -> Self:
        """The form after one of the buttons that change its rows and seats. What was typed stays."""
        if wish in SHAPES:
            return self._as_shape(*SHAPES[wish])
        if wish == "seat":
            return self._with_rows([replace(row, seats=[*row.seats, ""]) for row in self.rows])
        if wish == "row":
            added = 1 if len(self.rows) == 2 else max(_ADDED_ROWS, len(self.rows) // 2)
            return self._with_rows([*self.rows, *[Row([""] * self.size)] * added])
        return self

    def _as_shape(self, count: int, size: int) -> Self:
        rows = self.taken if count > 2 else self.rows[:2]
        if any(len(row.names) > size for row in rows) or any(row.names for row in self.rows[count:]):
            # The sides do not fit the new shape, so their names are dealt out again in order.
            names = [name for row in self.rows for name in row.names]
            if count == 2:
                size = max(size, -(-len(names) // 2))
            rows = [Row(names[start : start + size]) for start in range(0, len(names), size)]
            return replace(self, winner="", rows=[row.with_seats(size) for row in _padded(rows, count)])
        return self._with_rows([row.with_seats(size) for row in _padded(rows, count)])

    def _with_rows(self, rows: list[Row]) -> Self:
        """Two rows have a winner and more have places, so the one becomes the other."""
        winner = self.winner if (len(rows) == 2) == (len(self.rows) == 2) else ""
        if len(self.rows) == 2 < len(rows) and len(self.taken) == 2 and self.winner in WINNERS:
            first, second = map(plain, WINNERS[self.winner])
            rows = [replace(rows[0], place=first), replace(rows[1], place=second), *rows[2:]]
        return replace(self, rows=_within_limit(rows), winner=winner)


def clock(local: datetime) -> str:
    """The time of day, or nothing for a moment that only stands for a date."""
    return "" if local.time() in (time.min, END_OF_DAY) else f"{local:%H:%M}"


def _padded(rows: list[Row], count: int) -> list[Row]:
    return rows + [Row([])] * (count - len(rows))


def _within_limit(rows: list[Row]) -> list[Row]:
    if sum(len(row.seats) for row in rows) > MAX_PLAYERS:
        raise InvalidInputError(f"this form holds {MAX_PLAYERS:,} players at most")
    return rows
