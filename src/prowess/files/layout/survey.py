"""What each column of a grid holds, judged by its first cells, and what the user has said of it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import takewhile
from typing import Any

from prowess.files.grid import Grid
from prowess.files.options import ReadOptions
from prowess.files.values.cells import NO_VALUE, listing, plain
from prowess.files.values.clocks import parse_clock
from prowess.files.values.dates import is_date
from prowess.files.values.numbers import parse_flag, parse_number
from prowess.files.values.results import RESULT_WORDS, CellResult, column_words, parse_result
from prowess.files.words import NOUNS, ROLE_HEADINGS, is_known, words
from prowess.model.errors import FileError, nearest

Parse = Callable[[str], Any]
"""Reads a plain text, and gives None or False for one that it does not understand."""

_SINGLE_ROLES = (
    "points_a points_b quit_a quit_b team quit guest time round neutral context duration weight played party"
)
_ROLES = [*("a", "b", "winner", "loser", "score", "player", "rank", "points", "match", "date", "status", "player_id")]
_ROLES += _SINGLE_ROLES.split()
_ALIASES = {"home": "a", "white": "a", "away": "b", "black": "b", "result": "score", "id": "match"}
_ALIASES |= {"place": "rank", "position": "rank", "players": "player", "name": "player"}
_OWN_HEADINGS = {"score": ("score", "result"), "date": ("date", "datum", "fecha")}
_OTHER_HEADINGS = {key for role in ("match", "id", "date", "moment", "round", "event") for key in ROLE_HEADINGS[role]}
_OTHER_HEADINGS |= {"neutral", "context", "duration", "status", "table", "board"}


class Column:
    def __init__(self, name: str, position: int, head: Sequence[Any]) -> None:
        self.name, self.position, self._head = name, position, head
        self.words = words(name)
        self.key = "".join(self.words)
        self.untitled = name == str(position + 1)

    @cached_property
    def cells(self) -> list[str]:
        """The first cells as plain text."""
        return ["" if cell is None or cell != cell else plain(str(cell)[:200]) for cell in self._head]

    @cached_property
    def values(self) -> list[str]:
        """The different cells that say something."""
        return [text for text in dict.fromkeys(self.cells) if text not in NO_VALUE]

    @cached_property
    def numbers(self) -> list[float | None]:
        return list(map(parse_number, self.cells))

    @cached_property
    def figures(self) -> list[float]:
        """The numbers without the gaps between them."""
        return [number for number in self.numbers if number is not None]

    @cached_property
    def result_words(self) -> dict[str, float]:
        return RESULT_WORDS | column_words(self.values, self.key)

    @cached_property
    def results(self) -> list[CellResult]:
        read = {text: parse_result(text, self.result_words) or CellResult() for text in set(self.cells)}
        return [read[text] for text in self.cells]

    def says(self, nouns: str) -> bool:
        """Whether the heading has a word from one list of nouns."""
        return not NOUNS[nouns].isdisjoint(self.words)

    def holds(self, parse: Parse, share: float = 0.5) -> bool:
        """Whether that share of the first filled cells are understood. An empty column holds anything."""
        texts = [text for text in self.cells if text not in NO_VALUE][:60]
        understood = {text for text in set(texts) if (found := parse(text)) is not None and found is not False}
        return sum(text in understood for text in texts) >= share * len(texts)

    def holds_flags(self, share: float = 0.5) -> bool:
        return self.holds(lambda text: parse_flag(text) is not None, share)

    def holds_results(self, share: float = 0.5) -> bool:
        return self.holds(lambda text: parse_result(text, self.result_words), share)

    @cached_property
    def kind(self) -> str:
        """One of date, time, number, result and name; or `other` for a column that is empty or names no player."""
        if not self.values or set(self.values) <= {"white", "black", "home", "away", "neutral"}:
            return "other"
        if self.holds(lambda text: len(text) > 5 and is_date(text)):
            return "date"
        if all(len(text) > 4 and parse_clock(text) is not None for text in self.values):
            return "time"
        if self.holds(lambda text: None if ":" in text else parse_number(text), 0.8):
            return "number"
        if self.holds_results(0.67) or set(self.values) <= {"h", "d", "a"}:
            return "result"
        return "name" if self.holds(lambda text: len(text) < 100 and re.search(r"[^\W\d]", text)) else "other"


Roles = dict[str, list[Column]]


class Survey:
    def __init__(self, grid: Grid, options: ReadOptions | None = None, needs_result: bool = True) -> None:
        self.grid, self.options, self.needs_result = grid, options or ReadOptions(), needs_result
        wanted = self.options.columns
        self.columns = [Column(name, position, head) for position, (name, head) in enumerate(_sample(grid).items())]
        self.given: Roles = {_role(name): self.resolve(listed) for name, listed in {**grid.roles, **wanted}.items()}
        """The columns that the user or the format has named. A role with no columns is switched off."""
        for role in _SINGLE_ROLES.split():
            if len(self.given.get(role, ())) > 1:
                raise FileError(f"--column {role} takes one column, not {len(self.given[role])}")
        taken = {column for columns in self.given.values() for column in columns}
        self.free = [column for column in self.columns if column not in taken]
        self._by_key: dict[str, list[Column]] = defaultdict(list)
        for column in self.free:
            self._by_key[column.key].append(column)

    def resolve(self, listed: Any) -> list[Column]:
        """The columns that the user means by their names or numbers."""
        exact = {column.name: column for column in self.columns}
        loose = {str(column.position + 1): column for column in self.columns}
        loose |= {plain(column.name): column for column in reversed(self.columns)}
        names = [str(one) for one in (listed if isinstance(listed, list | tuple) else [listed]) if one]
        names = [",".join(names)] if ",".join(names) in exact else names[0].split(",") if len(names) == 1 else names
        found = []
        for name in names:
            # A list is spread over the columns name.1, name.2 and so on.
            members = [one for one in self.columns if re.fullmatch(rf"{re.escape(plain(name))}\.\d+", plain(one.name))]
            if not (column := exact.get(name) or loose.get(plain(name))) and not members:
                hint = f"{nearest(name, exact)} Its columns are {listing([*exact])}"
                raise FileError(f"{self.grid.name} has no column {name!r}.{hint}")
            found += [column] if column else members
        return found

    def headed(self, keys: Iterable[str]) -> list[Column]:
        """The free columns with any of these headings, in the order of the headings."""
        return [column for key in keys for column in self._by_key.get(key, ())]

    def find(self, role: str, used: Iterable[Column], test: Callable[[Column], bool] | None = None) -> list[Column]:
        """The columns given for a role, or else the likeliest one with a usual heading whose contents pass the test."""
        if role in self.given:
            return self.given[role]
        free = [column for column in self.headed(ROLE_HEADINGS[role]) if column not in used]
        passing = [column for column in free if any(column.cells) and (test is None or test(column))]
        # A column under the role's own name may be empty at the top only.
        passing += [column for column in self.under_own_name(role, used) if not any(column.cells)]
        return passing if role in ("status", "gathering") else passing[:1]

    def under_own_name(self, role: str, used: Iterable[Column]) -> list[Column]:
        """A column such as Result, whatever it holds. The rows that cannot be read are then reported."""
        own = [] if role in self.given else self.headed(_OWN_HEADINGS.get(role, (role,)))
        return [column for column in own if column not in used][:1]

    def has_other_role(self, column: Column) -> bool:
        """Whether the heading is a usual one for something else than a player or a result."""
        return column.key in _OTHER_HEADINGS or column.words[-1:] in (("no",), ("number",))

    def is_usual(self, column: Column) -> bool:
        """Whether the heading has any word that no player would be called."""
        return (
            is_known(column.name)
            or any(map(column.says, ("not_points", "points", "result")))
            or column.key in NOUNS["tally"]
        )

    def under(self, column: Column) -> list[Column]:
        """The columns with no heading that follow this one, as under a merged cell."""
        return (
            list(takewhile(lambda one: one.untitled, self.columns[column.position + 1 :])) if self.grid.headed else []
        )


def _sample(grid: Grid) -> Mapping[str, Sequence[Any]]:
    """The first cells without the header's repeats, which would pass for names and hide what the columns hold."""
    names = list(grid.head)[:3] if grid.headed else []
    rows = zip(*[grid.head[name] for name in names], strict=False)
    again = {number for number, row in enumerate(rows) if list(map(str, row)) == names}
    if not again:
        return grid.head
    return {name: [cell for row, cell in enumerate(cells) if row not in again] for name, cells in grid.head.items()}


def _role(name: str) -> str:
    role = _ALIASES.get(name.strip().lower(), name.strip().lower())
    if role not in _ROLES:
        raise FileError(f"--column knows no role {name!r}.{nearest(role, _ROLES)} Roles: {', '.join(_ROLES)}")
    return role


def holding(parse: Parse) -> Callable[[Column], bool]:
    return lambda column: column.holds(parse)


def columns_of(*roles: Mapping[Any, list[Column]]) -> list[Column]:
    return [column for mapping in roles for columns in mapping.values() for column in columns]


def names_of(columns: Iterable[Column]) -> str:
    return listing([column.name for column in columns])
