"""A ladder's players: who they are, and where they stand now."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from prowess.ladder import checks
from prowess.ladder.instants import END
from prowess.ladder.store.schema import TABLES, columns_of
from prowess.ladder.store.sql import Sql
from prowess.model.errors import NotFoundError
from prowess.model.names import name_key

COLUMNS = columns_of("players")
NUMBER_BITS = 32
NUMBER_MASK = (1 << NUMBER_BITS) - 1

_RATED = ("earliest", "state", "place")
_WHOLE_ROW = attrgetter(*TABLES["players"])


@dataclass(slots=True, eq=False)
class Member:
    """A row of `players`. The id is the ladder's, shifted left, plus the player's number in it."""

    id: int
    ladder: int
    key: str
    name: str
    display: str | None = None
    display_key: str | None = None
    merged_into: int | None = None
    banned_since: int | None = None
    start: str | None = None
    earliest: int = END
    """No match of theirs is dated before this."""
    state: bytes | None = None
    place: bytes | None = None
    recheck: int | None = None

    @property
    def number(self) -> int:
        return self.id & NUMBER_MASK

    @property
    def shown(self) -> str:
        return self.display or self.name

    def banned_at(self, instant: int) -> bool:
        return self.banned_since is not None and self.banned_since <= instant


class Roster:
    """The players that one transaction has met, each read once."""

    def __init__(self, sql: Sql, ladder: int, size: int, exact_names: bool) -> None:
        self._sql, self._ladder = sql, ladder
        self.base = ladder << NUMBER_BITS
        self.span = self.base, self.base + NUMBER_MASK
        """The lowest and the highest id."""
        self.exact = exact_names
        self.size = self._stored = size
        self.by_number: dict[int, Member] = {}
        self.by_key: dict[str, Member] = {}

    @property
    def key(self) -> Callable[[str], str]:
        """What tells which names are one player."""
        return str if self.exact else name_key

    def load_keys(self, keys: Iterable[str]) -> None:
        if self._stored:
            wanted = [(key,) for key in sorted(set(keys)) if key not in self.by_key]
            where = f"key = w.column1 AND ladder = {self._ladder}"
            self._keep(self._sql.lookup(COLUMNS, "players", where, wanted))

    def load_numbers(self, numbers: Iterable[int]) -> None:
        wanted = [(self.base + number,) for number in sorted(set(numbers)) if number not in self.by_number]
        self._keep(self._sql.lookup(COLUMNS, "players", "id = w.column1", wanted))

    def select(self, condition: str, *values: object) -> list[Member]:
        """Those who meet a condition, which may end in ORDER BY and LIMIT."""
        return self._keep(self._sql.run(f"SELECT {COLUMNS} FROM players WHERE {condition}", *values))

    def among_all(self, condition: str = "1 = 1", *values: object) -> list[Member]:
        """Those stored who meet a condition for which there is no index."""
        return self.select(f"id BETWEEN ? AND ? AND {condition}", *self.span, *values)

    def everyone(self) -> list[Member]:
        if len(self.by_number) < self.size:
            self.among_all()
        return list(self.by_number.values())

    def account(self, number: int) -> Member:
        """The player that a loaded number counts for, which is another after a merge."""
        member = self.by_number[number]
        return member if member.merged_into is None else self.by_number[member.merged_into]

    def find(self, names: Sequence[str]) -> list[Member | None]:
        """The accounts that the names count for."""
        keys = [self.key(checks.text(name, "a player's name")) for name in names]
        self.load_keys(keys)
        return [self.account(self.by_key[key].number) if key in self.by_key else None for key in keys]

    def get(self, name: str) -> Member:
        return self.require([name])[0]

    def require(self, names: Sequence[str]) -> list[Member]:
        found = self.find(names)
        if None in found:
            name = names[found.index(None)]
            hint = "".join(f": that is the display name of {each.name!r}" for each in self.shown_as(name)[:1])
            raise NotFoundError(f"there is no player {name!r}{hint}")
        return [member for member in found if member]

    def shown_as(self, *names: str) -> list[Member]:
        """The accounts with any of these display names."""
        condition = f"display_key IN ({', '.join('?' * len(names))}) AND merged_into IS NULL"
        return self.among_all(condition, *[name_key(str(name)) for name in names]) if names else []

    def enrol(self, key: str, name: str) -> Member:
        """The player with a key that `load_keys` was asked for, added if they are new."""
        member = self.by_key.get(key)
        if member is None:
            self.size += 1
            member = Member(self.base + self.size, self._ladder, key, name if self.exact else name.strip())
            self.by_key[key] = self.by_number[self.size] = member
        return member

    def save_identity(self, *members: Member) -> None:
        """Stores a change to who players are."""
        self._sql.update("players", tuple(TABLES["players"])[1:], list(map(_WHOLE_ROW, members)))

    def save(self, rated: Iterable[Member], rescheduled: Iterable[Member]) -> None:
        """Stores the newcomers, and others' ratings. Only the `rescheduled` have a new time to recheck."""
        last = self.base + self._stored
        for members, columns in ((rated, _RATED), (rescheduled, (*_RATED, "recheck"))):
            stored = sorted([member for member in members if member.id <= last], key=attrgetter("id"))
            self._sql.update("players", columns, list(map(attrgetter("id", *columns), stored)))
        newcomers = map(self.by_number.__getitem__, range(self._stored + 1, self.size + 1))
        self._sql.insert("players", map(_WHOLE_ROW, newcomers))
        self._stored = self.size

    def _keep(self, rows: list[Any]) -> list[Member]:
        members, targets = [], []
        for row in rows:
            member = Member(*row)
            member = self.by_number.setdefault(member.id & NUMBER_MASK, member)
            self.by_key[member.key] = member
            members.append(member)
            if member.merged_into is not None:
                targets.append(member.merged_into)
        if targets:
            self.load_numbers(targets)
        return members
