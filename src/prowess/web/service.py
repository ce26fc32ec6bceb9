"""What a running server holds: the database, and the threads and processes that work on it."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Literal, TypeVar

from prowess.ladder import Database
from prowess.ladder.keys import Scope
from prowess.model.errors import StorageError
from prowess.queries.results import Player
from prowess.web.access import Access, Credentials, Visit
from prowess.web.batching import Batcher, isolated
from prowess.web.jobs import Jobs
from prowess.web.limits import WaitingRoom
from prowess.web.metrics import Metrics
from prowess.web.recorder import Recorder

Q = TypeVar("Q")
T = TypeVar("T")

_PAGES_TOGETHER = 16

Lane = Literal["key", "read", "page", "past", "monitor"]
"""A kind of reading. Each has threads of its own, so that slow kinds, such as past standings, delay no other."""


class Service:
    def __init__(self, location: str) -> None:
        self.database = Database(location)
        self.access = Access(self.database)
        self.metrics = Metrics()
        self.queue = WaitingRoom("to write")
        self.followers = WaitingRoom("for a change")
        self.stopping = False
        """Set when the server is told to stop, so that those who wait for a change are answered at once."""
        self.jobs = Jobs(location, self.queue)
        self.database.start_upkeep = self.jobs.start_upkeep
        self.recorder = Recorder(self.jobs, self.queue, self.metrics)
        # Threads that compete pass Python's lock around at every statement, which can double a page's cost.
        # More than one pays only while they wait for a database server.
        pages = 1 if self.database.path else 2
        counts: dict[Lane, int] = {"key": 4, "read": 4, "page": pages, "past": 2, "monitor": 2}
        self._threads = {lane: ThreadPoolExecutor(count) for lane, count in counts.items()}
        self._questions = Batcher(self._answer_once)
        self._players = Batcher(self._find_players)
        self._pages = Batcher(self._answer_together, _PAGES_TOGETHER)

    def close(self) -> None:
        for threads in self._threads.values():
            threads.shutdown(cancel_futures=True)
        self.recorder.close()
        self.jobs.close()
        self.database.close()

    def upgrade(self) -> None:
        with suppress(StorageError):  # The first request for each ladder tries again.
            self.database.upgrade()

    def share(self, lane: Lane, question: Hashable, answer: Callable[[], T]) -> Awaitable[T]:
        """Calls `answer` in a thread, once for all who wait with the same question, which must include their key."""
        return self._questions.submit((lane, question), answer)

    def together(
        self, answer: Callable[[str, list[Q]], Sequence[T | Exception]], ladder: str, question: Q
    ) -> Awaitable[T]:
        """Calls `answer` in the thread for pages, with the ladder's name and some of the questions that wait for it."""
        return self._pages.submit((answer, ladder), question, 1)

    def visit(self, credentials: Credentials, scope: Scope) -> Awaitable[Visit]:
        """The ladder, if the caller's key has that scope on it."""
        return self.share("key", (credentials, scope), lambda: self.access.visit(credentials, scope))

    def player(self, credentials: Credentials, player: str) -> Awaitable[tuple[Visit, Player | None]]:
        """Looks up a player, in one query with the others that this caller is waiting for."""
        return self._players.submit(credentials, player)

    async def _answer_once(self, asked: tuple[Lane, Hashable], answers: list[Callable[[], Any]]) -> list[Any]:
        lane, _ = asked
        return [await asyncio.wrap_future(self._threads[lane].submit(answers[0]))] * len(answers)

    async def _answer_together(self, asked: tuple[Callable[..., Any], str], questions: list[Any]) -> Any:
        answer, ladder = asked
        return await asyncio.wrap_future(self._threads["page"].submit(answer, ladder, questions))

    async def _find_players(
        self, credentials: Credentials, names: list[str]
    ) -> Sequence[tuple[Visit, Player | None] | Exception]:
        def find() -> Sequence[tuple[Visit, Player | None] | Exception]:
            visit = self.access.visit(credentials, "read")
            return isolated(lambda some: [(visit, found) for found in visit.ladder.players(some)], names)

        return await asyncio.wrap_future(self._threads["read"].submit(find))
