"""What each column of a sheet is for, and the user's say in that."""

import re
import shlex
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

from prowess.files.cells import plain
from prowess.files.sheet import Sheet
from prowess.files.sides import Sides
from prowess.model.errors import FileError, nearest

_NAMES = "a b winner loser score points_a points_b quit_a quit_b player team rank points quit guest match date time"
_ROLES = [*_NAMES.split(), "round", "neutral", "context", "duration", "status", "player_id"]
VENUES = dict.fromkeys(("home", "h", "white", "w"), 1) | {"neutral": 0, "n": 0}
VENUES |= dict.fromkeys(("away", "a", "@", "black", "b"), -1)
"""Whether the side named first is at home (1), away (-1) or neither."""

_ALIASES = {"home": "a", "white": "a", "away": "b", "black": "b", "result": "score", "id": "match"}
_ALIASES |= {"place": "rank", "position": "rank", "players": "player", "name": "player"}
_SEVERAL = {"a", "b", "winner", "loser", "score", "player", "rank", "points", "match", "date", "status", "player_id"}


@dataclass
class Roles:
    """The columns of each role. With `sides`, a row is a match; without, it is a participant."""

    columns: dict[str, list[str]] = field(default_factory=dict)
    sides: Sides = field(default_factory=list)
    family: str = ""
    """How the sides were marked. As `winner` they stand in the order of finishing; as `scorecard`, each
    side's column is named after its player and holds points."""
    score_side: int = 0
    """The side whose result the `score` column gives."""
    score_is_flag: bool = False
    """Whether that column only says if the side won, so that it is false for a draw too."""
    quits: dict[int, str] = field(default_factory=dict)

    def one(self, role: str) -> str | None:
        return next(iter(self.columns.get(role, ())), None)

    def has(self, *roles: str) -> bool:
        """Whether any of the roles has a column."""
        return not self.columns.keys().isdisjoint(roles)

    def name_columns(self) -> list[list[str]]:
        """For each player in a row, the columns that make up the name."""
        return [[column] for side in self.sides for column in side] or [self.columns["player"]]

    def used(self) -> list[str]:
        listed = [*self.sides, *self.columns.values(), self.quits.values()]
        return list(dict.fromkeys(column for columns in listed for column in columns))

    def describe(self) -> str:
        two = ("winner", "loser") if self.family == "winner" else ("a", "b")
        names = two if len(self.sides) == 2 else [f"side {n + 1}" for n in range(len(self.sides))]
        shown = {"id": "match", "gathering": "match", "strokes": "points", "won": "rank"}
        pairs = [*zip(names, self.sides, strict=True), *self.columns.items(), ("quit", sorted(self.quits.values()))]
        pairs = [(shown.get(role, role), columns) for role, columns in pairs if columns and role != "side_ids"]
        return listing([f"{role}={'+'.join(columns)}" for role, columns in pairs], 200)


def given_columns(sheet: Sheet, wanted: Mapping[str, str | Sequence[str]]) -> dict[str, list[str]]:
    """The user's choice of columns, under the sheet's own spelling. No column switches a role off."""
    by_plain = {str(number): column for number, column in enumerate(sheet.columns, 1)}
    by_plain |= {plain(column): column for column in reversed(sheet.columns)}
    given = {}
    for name, listed in wanted.items():
        role = name.strip().lower()
        role = _ALIASES.get(role, role)
        if role not in _ROLES:
            raise FileError(f"--column knows no role {name!r}.{nearest(role, _ROLES)} Roles: {', '.join(_ROLES)}")
        names = [str(one) for one in (listed if isinstance(listed, list | tuple) else [listed]) if one]
        if ",".join(names) in sheet.head:
            names = [",".join(names)]
        elif len(names) == 1:
            names = names[0].split(",")
        names = [member for one in names for member in _members(sheet, one, by_plain)]
        if missing := [one for one in names if one not in sheet.head and plain(one) not in by_plain]:
            raise FileError(
                f"{sheet.name} has no column {missing[0]!r}.{nearest(missing[0], sheet.columns)} "
                f"Its columns are {listing(sheet.columns)}"
            )
        if len(names) > 1 and role not in _SEVERAL:
            raise FileError(f"--column {role} takes one column, not {len(names)}")
        given[role] = [one if one in sheet.head else by_plain[plain(one)] for one in names]
    return given


def _members(sheet: Sheet, name: str, columns: Container[str]) -> list[str]:
    """The columns that a list was spread over, or else the name itself."""
    spread = [column for column in sheet.columns if re.fullmatch(rf"{re.escape(plain(name))}\.\d+", plain(column))]
    return spread if spread and plain(name) not in columns else [name]


def option(role: str, columns: list[str]) -> str:
    return "--column " + shlex.quote(f"{role}={','.join(column[:60] for column in columns)}")


def listing(columns: list[str], width: int = 60) -> str:
    more = f" and {len(columns) - 60:,} more" if len(columns) > 60 else ""
    return ", ".join(column[:width] for column in columns[:60]) + more
