"""A copy of a whole database in a SQLite file."""

import os
from contextlib import closing
from pathlib import Path

from prowess.files import PathName, whole_file
from prowess.ladder.store.connections import Storage
from prowess.ladder.store.schema import TABLES, columns_of
from prowess.model.errors import FileError, ProwessError


def back_up(storage: Storage, path: PathName) -> None:
    if os.path.exists(f"{os.path.realpath(path)}-wal"):
        raise FileError(f"{path} is a database that is in use: back up to another file")
    if os.path.isfile(path) and os.path.getsize(path) and not _is_ahead(storage, path):
        raise FileError(f"{path} is not an earlier backup of this database, and would be lost: name another file")
    with whole_file(path) as draft:
        try:
            _copy(storage, draft)
        finally:
            for ending in ("-wal", "-shm", "-journal"):
                Path(f"{draft}{ending}").unlink(missing_ok=True)


def _copy(storage: Storage, path: Path) -> None:
    with closing(Storage(path)) as copy:
        with storage.reading() as source, copy.writing() as target:
            for table in TABLES:
                target.insert(table, source.stream(f"SELECT {columns_of(table)} FROM {table}"))
        # Closing would also move everything into the file, but would not say if the disk is full.
        copy.purge(())


def _is_ahead(storage: Storage, path: PathName) -> bool:
    """Whether a file is a database with only this one's ladders, none of them newer."""
    # Two databases may each have a ladder of one name, but the two were not created in the same microsecond.
    versions = "SELECT name, date, version FROM ladders LEFT JOIN events ON ladder = id AND number = 1"
    try:
        with closing(Storage(path, create=False, migrate=False)) as other:
            theirs = other.query(versions)
    except ProwessError:
        return False
    ours = {(name, created): version for name, created, version in storage.query(versions)}
    return all(version <= ours.get((name, created), -1) for name, created, version in theirs)
