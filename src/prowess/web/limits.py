"""What the service accepts. The limits on load hold for each worker process."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from prowess.web.problems import Refusal

MAX_HEAD = 64 * 2**10
"""Bytes in the URL and headers of one request."""

MAX_BODY = 4 * 2**20
"""Bytes in the body of one request."""

MAX_BATCH = 5_000
"""Matches in one batch."""

MAX_PLAYERS = 1_000
"""Players in one match, line-up or list."""

MAX_PAGE = 1_000
"""Rows in one page of an answer."""

MAX_QUEUE = 1_000
"""Requests that wait to write, and again those that wait for a change. They leave room within `MAX_REQUESTS`."""

MAX_JOBS = 4
"""Corrections, imports and other long jobs that run at once. Further ones wait their turn."""

MAX_REQUESTS = 4_000
"""Requests in progress."""

MAX_HELD = 16 * 2**20
"""Bytes in the bodies of all requests in progress. Parsed, a body takes some tens of times its size."""

SMALL_BODY = 4 * 2**10
"""A body up to this size passes even beyond `MAX_HELD`, so that large uploads cannot shut out single reports."""

ARRIVAL_SECONDS = 60
"""How long a request may take to arrive, so that a stalled upload gives back its share of `MAX_HELD`."""

MAX_WAIT_SECONDS = 60
"""How long a request for changes may wait for one."""

STOP_SECONDS = 30
"""How long a stopping server waits for the requests in progress."""

HEALTH_SECONDS = 3
"""How long the database may take to answer before the server calls itself unhealthy."""


class WaitingRoom:
    """Counts the requests that wait for one kind of thing, and turns away those beyond `MAX_QUEUE`."""

    def __init__(self, purpose: str) -> None:
        self.length = 0
        self._purpose = purpose
        self._lock = Lock()

    @contextmanager
    def place(self) -> Iterator[None]:
        with self._lock:
            if self.length >= MAX_QUEUE:
                raise Refusal(429, f"{MAX_QUEUE:,} requests are waiting {self._purpose}: repeat this one")
            self.length += 1
        try:
            yield
        finally:
            with self._lock:
                self.length -= 1
