"""A ladder's name and database, and the transactions that all its methods work in."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Lock

from prowess.ladder import checks
from prowess.ladder.instants import END, SECOND
from prowess.ladder.old_source import StoredSource
from prowess.ladder.settings import Head, Settings
from prowess.ladder.store.connections import Storage
from prowess.ladder.store.schema import columns_of
from prowess.ladder.store.sql import WAIT_SECONDS
from prowess.ladder.view import View
from prowess.ladder.write import Write, insert_head
from prowess.model.errors import InvalidInputError, NotFoundError, StorageError
from prowess.queries.results import LadderInfo
from prowess.queries.source import Source
from prowess.systems.base import System

HEADS = f"SELECT {columns_of('ladders')} FROM ladders"
_HEAD = f"{HEADS} WHERE name = ?"
_MOST_OVERDUE = 200
"""A reader who had to judge more places than this stores them, if no writer is in the way."""


class Handle:
    """Holds nothing that another host's write could make stale, and is safe to share between threads."""

    def __init__(self, storage: Storage, name: str) -> None:
        self.name, self._storage = name, storage
        self._fences: dict[int, Sequence[bytes]] = {}
        # Waiting here is fair and prompt, and leaves the pool's connections to readers.
        self._turn = Lock()

    def info(self) -> LadderInfo:
        """The ladder's settings and size."""
        return self._head(self._storage.query(_HEAD, self._known_name)).info()

    @property
    def version(self) -> int:
        """A number that every write raises."""
        return int(self._storage.query("SELECT version FROM ladders WHERE name = ?", self.name)[0][0])

    @property
    def system(self) -> System:
        """The rating system, with what it has learnt about the game."""
        return self._head(self._storage.query(_HEAD, self.name)).system()

    @property
    def public(self) -> bool:
        """Whether anyone may read it over HTTP."""
        return self.info().public

    @property
    def home(self) -> bool:
        """Whether the first side is at home in a match that does not say."""
        return self.info().home

    @property
    def exact_names(self) -> bool:
        """Whether ids that differ in case, Unicode form or surrounding space are different players."""
        return self.info().exact_names

    @property
    def _known_name(self) -> str:
        return self.name if checks.is_ladder_name(self.name) else ""

    def _head(self, rows: list[tuple[object, ...]]) -> Head:
        if not rows:
            raise NotFoundError(f"there is no ladder {self.name!r}")
        return Head(*rows[0])  # type: ignore[arg-type]

    def _now(self) -> int:
        return round(self._storage.clock() * SECOND)

    @contextmanager
    def reading(self) -> Iterator[Source]:
        """One consistent state of the ladder, for the functions of `prowess.queries`."""
        with self._reading() as view:
            yield StoredSource(view)

    @contextmanager
    def _reading(self) -> Iterator[View]:
        with self._storage.reading() as sql:
            view = View(sql, self._head(sql.run(_HEAD, self.name)), self._now(), self._fences)
            yield view
        if view.overdue > _MOST_OVERDUE:
            with suppress(StorageError), self._writing(wait=False) as write:
                write.changed, write.rechecks = True, END

    @contextmanager
    def _writing(self, *, dry_run: bool = False, wait: bool = True, new: Settings | None = None) -> Iterator[Write]:
        """`new` makes the ladder, in the same transaction."""
        if new and not checks.is_ladder_name(self.name):
            raise InvalidInputError(
                f"a ladder's name is up to 64 letters, digits, '_', '-' and (not first) '.', unlike {self.name!r}"
            )
        if not self._turn.acquire(timeout=WAIT_SECONDS if wait else 0):
            raise StorageError(f"the ladder {self.name!r} is busy with another write")
        try:
            transaction = self._storage.writing(wait)
            transaction.keep = not dry_run
            with transaction as sql:
                if new:
                    insert_head(sql, self.name, new)
                locked = sql.run(_HEAD + (sql.lock_row if wait else sql.lock_row_unless_busy), self.name)
                write = Write(sql, self._head(locked), self._now(), self._fences)
                yield write
                if not dry_run:
                    write.finish()
        finally:
            self._turn.release()
