"""A database of ladders."""

from collections.abc import Callable
from contextlib import suppress
from time import time
from typing import Self, Unpack

from prowess import systems
from prowess.files import PathName
from prowess.ladder.checks import is_ladder_name
from prowess.ladder.commands import configure, upkeep
from prowess.ladder.commands.applying import correct
from prowess.ladder.ladder import Ladder
from prowess.ladder.settings import Options, Settings
from prowess.ladder.store.backup import back_up
from prowess.ladder.store.handle import Handle
from prowess.ladder.store.head import every_head
from prowess.model.errors import ConflictError, NotFoundError, ProwessError
from prowess.queries import results
from prowess.systems import SystemLike


class Database(upkeep.KeptStorage):
    """A SQLite file or a PostgreSQL database, with any number of ladders. `clock` gives the time."""

    def __init__(self, location: PathName, create: bool = True, clock: Callable[[], float] = time) -> None:
        self._ladders: dict[str, Ladder] = {}
        super().__init__(location, create, clock)

    def ladders(self) -> list[results.LadderInfo]:
        """Every ladder's settings and size, by name."""
        return [head.info() for head in every_head(self)]

    def ladder(self, name: str) -> Ladder:
        """An existing ladder, which shares this database's connections."""
        if not is_ladder_name(name):
            raise NotFoundError(f"there is no ladder {name!r}")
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
        exact_names: bool = False,
        by: str = "",
        **options: Unpack[Options],
    ) -> Ladder:
        """A new ladder, with the options of `Ladder.configure`.

        With `exact_names`, ids that differ in case, Unicode form or surrounding space are different players.
        """
        configure.create(self, name, Settings.of(systems.system(system), exact_names).with_options(options), by)
        return self.ladder(name)

    def restore_ladder(self, name: str, path: PathName, *, by: str = "", dry_run: bool = False) -> int:
        """Makes a ladder from an export, and gives the number of its matches."""
        from prowess.ladder.transfer.restoring import Export, restore

        configure.check_name(name)
        if name in [each.name for each in self.ladders()]:
            raise ConflictError(f"there is already a ladder {name!r}")
        export = Export(path)
        if not dry_run:
            self.create_ladder(name, by=by)
            correct(Handle(self, name), "import", lambda draft: restore(draft, export, None), {"by": by})
        return len(export.matches)

    def backup(self, path: PathName) -> None:
        """Copies every ladder and key, as of one moment, to a SQLite file. Writers need not stop."""
        back_up(self, path)

    def upgrade(self) -> None:
        """Rates again every ladder that an earlier release rated. Otherwise each does so when it is next used."""
        for head in every_head(self):
            with suppress(ProwessError):  # Whoever uses that ladder is told.
                if upkeep.is_due(head):
                    self.ladder(head.name).keep_up()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
