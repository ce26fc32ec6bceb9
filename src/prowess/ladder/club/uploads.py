"""A file between its upload and its import. It waits in the database, where every server can find it."""

from secrets import token_hex

from prowess.ladder import Database, checks
from prowess.ladder.store import club as store
from prowess.model.errors import NotFoundError
from prowess.model.times import DAY


def keep_upload(database: Database, ladder: str, name: str, content: bytes) -> str:
    """Keeps the file for a day, and gives its id."""
    id, now = token_hex(8), database.clock()
    with database.writing() as sql:
        store.clear_expired(sql, now)
        store.add_upload(sql, ladder, id, checks.text(name, "a file's name"), content, now + DAY)
    return id


def find_upload(database: Database, ladder: str, id: str) -> tuple[str, bytes]:
    """The file's name and content."""
    with database.reading() as sql:
        if found := store.find_upload(sql, ladder, checks.text(id, "a file's id"), database.clock()):
            return found
    raise NotFoundError("this file was imported already, or was uploaded more than a day ago")


def drop_upload(database: Database, ladder: str, id: str) -> None:
    with database.writing() as sql:
        store.remove_upload(sql, ladder, id)
