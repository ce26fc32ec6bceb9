"""Whole logs in and out. The modules that need Polars are loaded when they are called for."""

import gzip
import os
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from prowess.files import PathName, whole_file
from prowess.ladder import archive
from prowess.ladder.standings import StandingsReads
from prowess.ladder.verification import verify
from prowess.model.errors import ConflictError, FileError
from prowess.queries.results import Imported, Verification

if TYPE_CHECKING:
    import polars as pl

    from prowess.engine.table import MatchTable


class Keeping(StandingsReads):
    def import_matches(
        self,
        source: Any,
        *,
        amend: bool = False,
        by: str = "",
        reason: str = "",
        dry_run: bool = False,
        **reading: Any,
    ) -> Imported:
        """Adds the new matches of anything that `prowess.replay` reads, all or none.

        Rows that were edited since an earlier import are pointed out, and with `amend` also applied.
        An export is restored whole, into a ladder that is still empty.
        """
        if path := archive.export_in(source):
            with self._writing(dry_run=dry_run) as write:
                if write.head.players:
                    raise ConflictError(f"an export is restored into a new or empty ladder, which {self.name!r} is not")
                return Imported(archive.restore(write, path, by, write.settings.public), 0, [], [], [])
        from prowess.ladder.importing import Import, read

        table, notes = read(source, self.info(), reading)
        with self._writing(dry_run=dry_run) as write:
            return Import(write, table, by, reason).run(amend, notes)

    def export(self, path: PathName) -> None:
        """Writes the whole log, as JSON Lines, to a file that `import_matches` restores. A .gz file is packed."""
        if os.path.isfile(path) and os.path.getsize(path) and not archive.export_in(os.path.abspath(path)):
            raise FileError(f"{path} is not an earlier export, and would be lost: write to another file")
        opener: Any = partial(gzip.open, compresslevel=3) if os.fspath(path).endswith(".gz") else open
        with whole_file(path) as draft, opener(draft, "wt", encoding="utf-8", newline="") as file:
            file.writelines(self.export_lines())

    def export_lines(self) -> Iterator[str]:
        """The lines of an export, each with its line end, all as of one moment."""
        with self._reading() as view:
            yield from archive.lines(view)

    def backup(self, path: PathName) -> None:
        """Copies the whole database, with its other ladders and its keys, to a SQLite file."""
        self._storage.backup(path)

    def verify(self) -> Verification:
        """Replays the corrected log afresh, and compares every stored figure with it, to 1e-9."""
        with self._reading() as view:
            return verify(view)

    def table(self) -> "MatchTable":
        """The matches that count, in rated order, for `prowess.replay`, `compare` and `tune`."""
        from prowess.ladder.frames import corrected_table

        with self._reading() as view:
            return corrected_table(view)

    def standings_frame(self, limit: int | None = None, **choice: Any) -> "pl.DataFrame":
        """`standings` as a Polars frame, in the columns of a replay's."""
        from prowess.ladder.frames import standings_frame

        return standings_frame(self.standings(limit, **choice).players, self.system.uses_bombs)

    def history_frame(self) -> "pl.DataFrame":
        """Everyone's history, in the columns of a replay's. A season's reset counts as drift."""
        from prowess.ladder.frames import history_frame

        with self._reading() as view:
            return history_frame(view)
