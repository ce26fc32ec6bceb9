"""A ladder's players: who they are (`players`), and where they stand in one generation (`ratings`).

A player who has no row in `ratings` is not on the ladder yet: a correction that is still at work has only
taken a number for their name.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from prowess.ladder.instants import END
from prowess.ladder.store.head import Head
from prowess.ladder.store.schema import NUMBER_BITS, NUMBER_MASK, TABLES, key_span
from prowess.ladder.store.sql import Sql
from prowess.model.errors import NotFoundError
from prowess.model.names import name_key, search_key
from prowess.queries import checks

_IDENTITY = ("key", "name", "display", "merged_into", "banned_since", "banned_wholly", "suspended_until", "start")
_identity_of = attrgetter(*_IDENTITY)
_COLUMNS = (
    f"p.id & {NUMBER_MASK}, {', '.join(f'p.{name}' for name in _IDENTITY)}, "
    f"r.id IS NOT NULL, COALESCE(r.earliest, {END}), r.state, r.place, r.recheck"
)


@dataclass(slots=True, eq=False)
class Member:
    """A row of `players`, with its row of `ratings`."""

    number: int
    key: str
    name: str
    display: str | None = None
    merged_into: int | None = None
    banned_since: int | None = None
    banned_wholly: int = 0
    """1 if the ban also takes out the matches that they lost."""
    suspended_until: int | None = None
    start: str | None = None
    joined: bool = False
    """Whether they have a row in `ratings`."""
    earliest: int = END
    """No match of theirs is dated before this."""
    state: bytes | None = None
    place: bytes | None = None
    recheck: int | None = None

    @property
    def shown(self) -> str:
        return self.display or self.name

    def banned_at(self, instant: int) -> bool:
        return self.banned_since is not None and self.banned_since <= instant


class StoredRoster:
    """The players that one transaction has met, each read once. `edited` holds identities that are not stored."""

    def __init__(self, sql: Sql, head: Head, edited: Mapping[int, Member]) -> None:
        self._sql, self._head, self._edited = sql, head, edited
        self._base, self._rating_base = head.id << NUMBER_BITS, head.generation << NUMBER_BITS
        self._shift = self._rating_base - self._base
        self._joined = f"players p LEFT JOIN ratings r ON r.id = p.id + {self._shift}"
        self._whole = False
        self.exact = head.rules.exact_names
        self.by_number: dict[int, Member] = {}
        self.by_key: dict[str, Member] = {}

    @property
    def key(self) -> Callable[[str], str]:
        """What tells which names are one player."""
        return str if self.exact else name_key

    def load_keys(self, keys: Iterable[str]) -> None:
        if self._head.last_player:
            wanted = [(key,) for key in sorted(set(keys)) if key not in self.by_key]
            where = f"p.key = w.column1 AND p.ladder = {self._head.id}"
            self._keep(self._sql.lookup(_COLUMNS, self._joined, where, wanted))

    def load_numbers(self, numbers: Iterable[int]) -> None:
        if wanted := [(self._base + number,) for number in sorted(set(numbers)) if number not in self.by_number]:
            self._keep(self._sql.lookup(_COLUMNS, self._joined, "p.id = w.column1", wanted))

    def everyone(self) -> list[Member]:
        """Every player with a number, joined or not."""
        if not self._whole:
            self._whole = True
            self._scan("1 = 1")
        return list(self.by_number.values())

    def account(self, number: int) -> Member:
        """The player that a loaded number counts for, which is another after a merge."""
        member = self.by_number[number]
        return member if member.merged_into is None else self.account(member.merged_into)

    def find(self, names: Sequence[str]) -> list[Member | None]:
        """The accounts that the names count for."""
        return [member and self.account(member.number) for member in self.find_exactly(names)]

    def find_exactly(self, names: Sequence[str]) -> list[Member | None]:
        """The players with these ids, merged or not."""
        keys = [self.key(checks.text(name, "a player's name")) for name in names]
        self.load_keys(keys)
        return [member if member and member.joined else None for member in map(self.by_key.get, keys)]

    def get(self, name: str) -> Member:
        return self.require([name])[0]

    def require(self, names: Sequence[str]) -> list[Member]:
        found = self.find(names)
        if None in found:
            name = names[found.index(None)]
            hint = "".join(f": that is the display name of {each.name!r}" for each in self.shown_as([str(name)])[:1])
            raise NotFoundError(f"there is no player {name!r}{hint}")
        return [member for member in found if member]

    def shown_as(self, names: Sequence[str]) -> list[Member]:
        """The accounts with any of these display names."""
        marks, keys = ", ".join("?" * len(names)), set(map(name_key, names))
        found = self._accounts(f"p.display_search IN ({marks})", *map(search_key, names)) if names else []
        return [member for member in found if name_key(member.shown) in keys]

    def named(self, key: str) -> list[Member]:
        return self._accounts("(p.name_search = ? OR p.display_search = ?)", key, key)

    def named_like(self, words: Sequence[str], limit: int, banned: bool) -> list[Member]:
        patterns = ["%" + "".join(f"!{each}" if each in "!%_" else each for each in word) + "%" for word in words]
        like = "(p.name_search LIKE ? ESCAPE '!' OR p.display_search LIKE ? ESCAPE '!') AND " * len(words)
        rated = "(r.state IS NOT NULL AND p.banned_since IS NULL)"
        wanted = f"({rated} OR p.banned_since IS NOT NULL)" if banned else rated
        values = [pattern for pattern in patterns for _ in range(2)]
        return self._accounts(f"{like}{wanted} ORDER BY r.place IS NULL, r.place, p.id LIMIT ?", *values, limit)

    def banned(self) -> list[Member]:
        return self._accounts("p.banned_since IS NOT NULL")

    def merged(self) -> list[Member]:
        return self._scan("p.merged_into IS NOT NULL")

    def from_place(self, place: bytes, skip: int, limit: int) -> list[Member]:
        return self._by_index("r.place >= ? ORDER BY r.place LIMIT ? OFFSET ?", place, limit, skip)

    def due(self, now: int, limit: int = END) -> list[Member]:
        """The players whose stored place may no longer hold."""
        if self._head.recheck > now:
            return []
        return self._by_index("r.recheck <= ? ORDER BY r.recheck LIMIT ?", now, limit)

    def soonest_recheck(self) -> int:
        soonest = "SELECT min(recheck) FROM ratings WHERE generation = ? AND recheck IS NOT NULL"
        return self._sql.run(soonest, self._head.generation)[0][0] or END

    def stored_states(self, numbers: Iterable[int]) -> dict[int, bytes | None]:
        keys = [(self._rating_base + number,) for number in numbers]
        return dict(self._sql.lookup(f"id & {NUMBER_MASK}, state", "ratings", "id = w.column1", keys))

    def enrol(self, names: Mapping[str, str], store: bool = True) -> list[Member]:
        """Numbers the players who are new among these keys, each under its name, and gives them."""
        self.load_keys(names)
        new = []
        for key, name in names.items():
            if key not in self.by_key:
                self._head.last_player += 1
                new.append(Member(self._head.last_player, key, name if self.exact else name.strip()))
        self.adopt(new)
        if store:
            self.insert_identities(new)
        return new

    def adopt(self, members: Iterable[Member]) -> None:
        for member in members:
            self.by_key[member.key] = self.by_number[member.number] = member

    def insert_identities(self, members: Iterable[Member]) -> None:
        self._sql.insert("players", map(self._identity_row, members))

    def save_identities(self, members: Iterable[Member]) -> None:
        self._sql.update("players", tuple(TABLES["players"])[1:], list(map(self._identity_row, members)))

    def save_ratings(self, members: Iterable[Member], rescheduled: bool = True) -> None:
        """Without `rescheduled`, nobody's time to recheck has changed, and that index is left alone."""
        base, head, ordered = self._rating_base, self._head, sorted(members, key=attrgetter("number"))
        if not ordered:
            return
        columns = ("earliest", "state", "place", "recheck")[: 4 if rescheduled else 3]
        values = attrgetter(*columns)
        self._sql.update("ratings", columns, [(base + one.number, *values(one)) for one in ordered if one.joined])
        new = [member for member in ordered if not member.joined]
        rows = [(base + one.number, head.generation, one.earliest, one.state, one.place, one.recheck) for one in new]
        self._sql.insert("ratings", rows)
        head.players += len(new)
        for member in new:
            member.joined = True

    def unjoined(self) -> list[int]:
        statement = f"SELECT p.id FROM {self._joined} WHERE p.id BETWEEN ? AND ? AND r.id IS NULL"
        return [id for (id,) in self._sql.run(statement, *key_span(self._head.id))]

    def delete_unjoined(self, ids: Sequence[int]) -> None:
        """Deletes what `unjoined` gave, but for those whom a report has made join since."""
        where = f"id = w.column1 AND NOT EXISTS (SELECT 1 FROM ratings r WHERE r.id = w.column1 + {self._shift})"
        self._sql.delete("players", where, [(id,) for id in ids])

    def _identity_row(self, member: Member) -> tuple[Any, ...]:
        searches = search_key(member.name), member.display and search_key(member.display)
        return self._base + member.number, self._head.id, *_identity_of(member), *searches

    def _accounts(self, condition: str, *values: object) -> list[Member]:
        return self._scan(f"r.id IS NOT NULL AND p.merged_into IS NULL AND {condition}", *values)

    def _scan(self, condition: str, *values: object) -> list[Member]:
        statement = f"SELECT {_COLUMNS} FROM {self._joined} WHERE p.id BETWEEN ? AND ? AND {condition}"
        return self._keep(self._sql.run(statement, *key_span(self._head.id), *values))

    def _by_index(self, condition: str, *values: object) -> list[Member]:
        found = f"SELECT * FROM ratings r WHERE r.generation = ? AND {condition}"
        statement = f"SELECT {_COLUMNS} FROM ({found}) r CROSS JOIN players p WHERE p.id = r.id - ? ORDER BY r.place"
        return self._keep(self._sql.run(statement, self._head.generation, *values, self._shift))

    def _keep(self, rows: list[Any]) -> list[Member]:
        members, by_number, by_key, edited = [], self.by_number, self.by_key, self._edited
        for row in rows:
            member = by_number.get(row[0])
            if member is None:
                if row[0] in edited:
                    row = (row[0], *_identity_of(edited[row[0]]), *row[1 + len(_IDENTITY) :])
                member = by_number[row[0]] = Member(*row)
                by_key[member.key] = member
            members.append(member)
        self.load_numbers([member.merged_into for member in members if member.merged_into is not None])
        return members
