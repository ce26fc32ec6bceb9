"""One ladder in a database, and the transactions in which it is read and written."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from threading import Lock
from time import monotonic, sleep

from prowess.ladder.instants import SECOND
from prowess.ladder.records import StoredMatch
from prowess.ladder.store.connections import BusyError, Storage
from prowess.ladder.store.events import Events
from prowess.ladder.store.head import Head, peek_head, read_head, save_head
from prowess.ladder.store.history import StoredHistory
from prowess.ladder.store.log import Labels, Log
from prowess.ladder.store.rank_index import BoundsCache, RankIndex
from prowess.ladder.store.roster import Member, StoredRoster
from prowess.ladder.store.sql import WAIT_SECONDS, Sql

_GAP_SECONDS = 0.002
"""Long enough for a writer that waits in another process to take its turn."""


@dataclass
class Edits:
    """Changes to players and matches, by number, that a correction wants seen before they are stored."""

    players: dict[int, Member] = field(default_factory=dict)
    matches: dict[int, StoredMatch] = field(default_factory=dict)


class Store:
    """One ladder as one transaction sees it."""

    def __init__(self, sql: Sql, head: Head, now: int, bounds: BoundsCache, edits: Edits | None = None) -> None:
        self.sql, self.head, self.now, self.bounds = sql, head, now, bounds
        self.edits = edits or Edits()
        self.roster = StoredRoster(sql, head, self.edits.players)
        self.log = Log(sql, head, self.edits.matches)
        self.labels, self.events, self.history = Labels(sql, head), Events(sql, head), StoredHistory(sql, head)

    def seeing(self, head: Head, edits: Edits) -> "Store":
        """The same transaction with another row for the ladder, such as one that names a new generation."""
        return Store(self.sql, head, self.now, self.bounds if head.generation == self.head.generation else {}, edits)

    def rank_index(self) -> RankIndex:
        return RankIndex(self.sql, self.roster, self.head, self.bounds)

    def save(self, visible: bool = True) -> None:
        """Stores the ladder's row. Its version rises if the write is one that readers can see."""
        self.head.version += visible
        save_head(self.sql, self.head)


class Handle:
    """Holds nothing that another host's write could make stale, and is safe to share between threads."""

    def __init__(self, storage: Storage, name: str) -> None:
        self.storage, self.name = storage, name
        self._bounds: BoundsCache = {}
        # Waiting here is prompt, and leaves the pool's connections to readers.
        self._turn = Lock()
        self._last_turn = 0.0

    def head(self) -> Head:
        return peek_head(self.storage, self.name)

    def now(self) -> int:
        return round(self.storage.clock() * SECOND)

    @contextmanager
    def reading(self) -> Iterator[Store]:
        with self.storage.reading() as sql:
            yield Store(sql, read_head(sql, self.name), self.now(), self._bounds)

    @contextmanager
    def writing(self, wait: bool = True) -> Iterator[Store]:
        """A transaction that holds the ladder's write lock. Without `wait`, a held lock raises BusyError."""
        if not self._turn.acquire(timeout=WAIT_SECONDS if wait else 0):
            raise BusyError(f"the ladder {self.name!r} is busy with another write")
        try:
            with self.storage.writing(wait) as sql:
                head = read_head(sql, self.name, sql.lock_row if wait else sql.lock_row_unless_busy)
                yield Store(sql, head, self.now(), self._bounds)
        except BaseException:
            self._bounds.clear()  # It may hold bounds that were just rolled back.
            raise
        finally:
            self._turn.release()

    @contextmanager
    def writing_in_turn(self) -> Iterator[Store]:
        """One of the many short writes of a long job, which lets any waiting report go first."""
        with self._after_a_gap(), self.writing() as store:
            yield store

    @contextmanager
    def writing_aside(self) -> Iterator[Sql]:
        """A short write to rows that no reader sees, which needs no lock on the ladder."""
        with self._after_a_gap() if self.storage.path else nullcontext(), self.storage.writing() as sql:
            yield sql

    @contextmanager
    def correcting(self, wait: bool = True) -> Iterator[None]:
        """Keeps other corrections, on any host, waiting. Reports go on."""
        with self.storage.exclusively(self.head().id, wait):
            yield

    @contextmanager
    def _after_a_gap(self) -> Iterator[None]:
        sleep(max(0.0, self._last_turn + _GAP_SECONDS - monotonic()))
        yield
        self._last_turn = monotonic()
