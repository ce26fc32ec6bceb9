"""A ladder, and the database that holds it."""

from collections.abc import Callable
from time import time
from typing import Any, Self

from prowess import systems
from prowess.files import PathName
from prowess.ladder.corrections import Corrections
from prowess.ladder.handle import HEADS
from prowess.ladder.histories import HistoryReads
from prowess.ladder.keeping import Keeping
from prowess.ladder.recording import Recording
from prowess.ladder.settings import Head, Settings
from prowess.ladder.store.connections import Storage
from prowess.model.errors import NotFoundError, nearest
from prowess.queries.results import LadderInfo
from prowess.systems import SystemLike


class Ladder(Recording, Corrections, HistoryReads, Keeping):
    """A durable match log, whose standings and histories always equal a replay of it as corrected."""

    _owns_storage = False

    @classmethod
    def open(cls, location: PathName, name: str) -> "Ladder":
        """An existing ladder in a SQLite file, or at a PostgreSQL URL."""

        def find(database: Database) -> Ladder:
            try:
                return database.ladder(name)
            except NotFoundError as error:
                known = [each.name for each in database.ladders()]
                raise NotFoundError(f"{error} in {database.label}.{nearest(str(name), known)}") from None

        return _sole(Database(location, create=False), find)

    @classmethod
    def create(cls, location: PathName, name: str, system: SystemLike = None, **options: Any) -> "Ladder":
        """A new ladder, in a database that is made if need be. The options are those of `create_ladder`."""
        chosen = systems.system(system)
        return _sole(Database(location), lambda database: database.create_ladder(name, chosen, **options))

    def close(self) -> None:
        """Closes its connections, unless they belong to a `Database`."""
        if self._owns_storage:
            self._storage.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Ladder {self.name!r} in {self._storage.label}>"


class Database(Storage):
    """A SQLite file or a PostgreSQL database, with any number of ladders. `clock` gives the time."""

    def __init__(self, location: PathName, create: bool = True, clock: Callable[[], float] = time) -> None:
        super().__init__(location, create, clock)
        self._ladders: dict[str, Ladder] = {}

    def ladders(self) -> list[LadderInfo]:
        """Every ladder's settings and size, by name."""
        return sorted((Head(*row).info() for row in self.query(HEADS)), key=lambda info: info.name)

    def ladder(self, name: str) -> Ladder:
        """An existing ladder, which shares this database's connections."""
        if name not in self._ladders:
            ladder = Ladder(self, name)
            ladder.info()
            self._ladders.setdefault(name, ladder)
        return self._ladders[name]

    def create_ladder(
        self,
        name: str,
        system: SystemLike = None,
        *,
        public: bool = False,
        home: bool = False,
        exact_names: bool = False,
        inactive_days: float | None = None,
        timezone: str = "UTC",
        confirm: bool = False,
        ranked: dict[str, Any] | None = None,
        by: str = "",
    ) -> Ladder:
        """A new ladder.

        Anyone may read a `public` one over HTTP. With `home`, the first side is at home in a match that
        does not say. With `exact_names`, ids that differ in case, Unicode form or surrounding space are
        different players. Players leave the board after `inactive_days` without a game.
        """
        settings = Settings.of(systems.system(system))
        settings = settings.with_options(
            inactive_days, timezone, ranked, public=public, home=home, exact_names=exact_names, confirm=confirm
        )
        with Ladder(self, name)._writing(new=settings) as write:
            write.note("create", by, "", system=settings.parameters)
        return self.ladder(name)

    def restore_ladder(self, name: str, path: PathName, *, by: str = "", dry_run: bool = False) -> int:
        """Makes a ladder from an export, and gives the number of its matches."""
        from prowess.ladder.archive import restore

        with Ladder(self, name)._writing(new=Settings.of(systems.system()), dry_run=dry_run) as write:
            return restore(write, path, by, public=None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _sole(database: Database, find: Callable[[Database], Ladder]) -> Ladder:
    """A ladder that closes its database."""
    try:
        ladder = find(database)
    except BaseException:
        database.close()
        raise
    ladder._owns_storage = True
    return ladder
