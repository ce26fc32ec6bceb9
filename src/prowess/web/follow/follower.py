"""Reads a ladder's feed in order, and remembers how far it has got."""

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

from prowess.files import whole_file
from prowess.ladder import Ladder
from prowess.model.errors import FileError, StorageError
from prowess.queries.results import FeedEntry

_PAGE = 100
_WAIT_SECONDS = 30
_OUTAGE_SECONDS = 5


def feed_id(ladder: Ladder) -> str:
    """Tells this ladder's feed from that of any other, even one that is made later under the same name."""
    created = ladder.audit(1, before=2)[0].date
    return sha256(f"{ladder.name} {created.isoformat()}".encode()).hexdigest()[:16]


@dataclass
class Bookmark:
    """What a follower keeps between runs: its feed, its place in it, and the secret that it made for signing."""

    feed: str
    cursor: str | None = None
    secret: str | None = None

    @classmethod
    def load(cls, path: Path, feed: str) -> "Bookmark":
        """The bookmark in a file, or a new one if there is no such file yet."""
        if not path.exists():
            return cls(feed)
        try:
            bookmark = cls(**json.loads(path.read_bytes()))
        except (ValueError, TypeError):
            raise FileError(f"{path} is not a cursor file, and would be lost: name another file") from None
        if bookmark.feed != feed:
            raise FileError(f"{path} holds the cursor of another ladder: name another file")
        return bookmark

    def save(self, path: Path) -> None:
        with whole_file(path) as draft:
            draft.chmod(0o600)
            draft.write_text(json.dumps(asdict(self)) + "\n")


def follow(
    ladder: Ladder, after: str | None, *, admin: bool, once: bool, warn: Callable[[str], None]
) -> Iterator[FeedEntry]:
    """Every change after a cursor. With `once` it ends at the last one, and otherwise it waits for more."""
    while True:
        try:
            page = ladder.changes(after, _PAGE, wait=0 if once else _WAIT_SECONDS, admin=admin)
        except StorageError as error:
            if once:
                raise
            warn(f"{error}. Trying again in {_OUTAGE_SECONDS} s.")
            time.sleep(_OUTAGE_SECONDS)
            continue
        if once and page.next == after:
            return
        yield from page.changes
        after = page.next
