"""A ladder's own row, which every write locks first and changes last."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from prowess.ladder.instants import BEGINNING, END, Position, datetime_of
from prowess.ladder.settings import Settings, parse_settings
from prowess.ladder.store.connections import Storage
from prowess.ladder.store.schema import TABLES, columns_of
from prowess.ladder.store.sql import Sql
from prowess.model.errors import ConflictError, InvalidInputError, NotFoundError
from prowess.queries.results import LadderInfo

MAX_FIGURES = 64
"""Rating many matches at once takes a column for each stat that any of them has."""

UNFINISHED, SUPERSEDED, UNPURGED = 1, 2, 4
"""The bits of `Head.chores`.

UNFINISHED: a correction has stored rows that nobody sees yet. It is still at work, or it has died.
SUPERSEDED: the rows of an earlier generation are still there. UNPURGED: the files may still hold an erased name.
"""


class Segment(NamedTuple):
    """The history of one stretch of the log, which lasts until the next segment's `start`."""

    id: int
    start: Position
    seats: int


@dataclass(slots=True)
class Head:
    """A row of `ladders`."""

    id: int
    name: str
    settings: str
    version: int = 0
    matches: int = 0
    players: int = 0
    events: int = 0
    latest: int = BEGINNING
    """No match or season is dated after this."""
    learnt: bytes = b""
    counts: bytes = bytes(4)
    """How many players each block of the rank index holds."""
    reshaped: int = 0
    """How often those blocks have been given new bounds."""
    recheck: int = END
    """No player's place needs looking at again before this."""
    generation: int = 0
    """Which rows of `ratings` are the present ones. It is also the id of the last segment."""
    segments: str = "[]"
    """As JSON. A ladder that comes from format 1 has none until it is rated again."""
    recent: int = 0
    """About how many seats the last segment holds."""
    last_match: int = 0
    last_player: int = 0
    """The highest numbers given out. A correction that failed leaves a gap."""
    labels: int = 0
    changes: int = 0
    """The length of the feed."""
    next_match: int = 0
    """The match that would continue the feed's last row, or 0."""
    staged_from: int = 0
    staged_to: int = 0
    """The first and last number of the matches that a correction has stored, but not yet made visible."""
    chores: int = 0
    turn: int = 0
    """Counts clean-ups, by which a correction that has lost its lock finds out that its rows are gone."""
    most_sides: int = 0
    masked: int = 0
    """How many matches' ids have been masked, since they held an erased name."""
    figures: str = "[]"
    """As JSON, the names of all the stats that its matches have had."""
    stored: tuple[Any, ...] = ()
    """The row as the database has it, so that only what differs need be sent."""

    @property
    def rules(self) -> Settings:
        return parse_settings(self.settings)

    @property
    def history(self) -> Sequence[Segment]:
        return _parse_segments(self.segments)

    @property
    def outdated(self) -> bool:
        return self.rules.outdated or not self.history

    def add_figures(self, names: Iterable[str], most: float = MAX_FIGURES) -> None:
        known = json.loads(self.figures)
        if new := sorted(set(names).difference(known)):
            if len(known) + len(new) > most:
                raise InvalidInputError(
                    f"a ladder's matches may have {MAX_FIGURES} different stats in all, and {new[-1]!r} is one too "
                    "many: keep figures that do not tell of skill in `metadata`"
                )
            self.figures = json.dumps(known + new)

    def info(self) -> LadderInfo:
        rules = self.rules
        facts: dict[str, Any] = {"matches": self.matches, "players": self.players, "version": self.version}
        facts["free_for_all"] = self.most_sides > 2
        facts["utc_days_until"] = None if rules.utc_days_until is None else datetime_of(rules.utc_days_until)
        return LadderInfo(self.name, dict(rules.parameters), exact_names=rules.exact_names, **rules.options, **facts)


_SELECT = f"SELECT {columns_of('ladders')} FROM ladders"
_NAMES = list(TABLES["ladders"])
_row_of = attrgetter(*_NAMES)


def every_head(storage: Storage) -> list[Head]:
    return sorted([_head_of(row) for row in storage.query(_SELECT)], key=attrgetter("name"))


def peek_head(storage: Storage, name: str) -> Head:
    """The row, read outside any transaction."""
    return _only(storage.query(f"{_SELECT} WHERE name = ?", name), name)


def read_head(sql: Sql, name: str, lock: str = "") -> Head:
    return _only(sql.run(f"{_SELECT} WHERE name = ?{lock}", name), name)


def save_head(sql: Sql, head: Head) -> None:
    row = _row_of(head)
    if changed := {name: new for name, new, old in zip(_NAMES, row, head.stored, strict=True) if new != old}:
        sql.change(
            "ladders", f"UPDATE ladders SET {' = ?, '.join(changed)} = ? WHERE id = ?", *changed.values(), head.id
        )
    head.stored = row


def insert_head(sql: Sql, name: str, settings: Settings) -> Head:
    sql.run(sql.lock_database)
    if sql.run("SELECT 1 FROM ladders WHERE name = ?", name):
        raise ConflictError(f"there is already a ladder {name!r}")
    head = Head((sql.run("SELECT max(id) FROM ladders")[0][0] or 0) + 1, name, settings.text)
    head.stored = _row_of(head)
    sql.insert("ladders", [head.stored])
    return head


def _only(rows: list[tuple[object, ...]], name: str) -> Head:
    if not rows:
        raise NotFoundError(f"there is no ladder {name!r}")
    return _head_of(rows[0])


def _head_of(row: tuple[Any, ...]) -> Head:
    head = Head(*row)
    head.stored = row
    return head


@lru_cache(maxsize=1024)
def _parse_segments(text: str) -> Sequence[Segment]:
    return tuple(Segment(id, (date, number), seats) for id, (date, number), seats in json.loads(text))
