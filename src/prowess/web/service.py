"""Runs the ladders' work off the event loop, shared among the requests that wait for it."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, Literal, TypeVar

from prowess.ladder import Database, Ladder
from prowess.ladder.keys import Key, Scope
from prowess.model.match import Match
from prowess.queries.results import Player
from prowess.web.access import Access
from prowess.web.limits import MAX_QUEUE
from prowess.web.metrics import Metrics
from prowess.web.problems import Refusal
from prowess.web.rounds import Outcomes, Reports, record_round
from prowess.web.sharing import Shared, isolated
from prowess.web.writer import Writer

T = TypeVar("T")
Lane = Literal["read", "page", "past", "alone"]
"""A kind of work. A table of the past is slow, and needs every player in memory."""
_THREADS: dict[Lane, int] = {"read": 4, "page": 4, "past": 2, "alone": 4}
_FEW_MATCHES = 200
Ticket = tuple[str | None, str]
"""The secret that a request gave, if any, and the name of the ladder that it asks for."""


@dataclass(frozen=True, slots=True)
class Visit:
    """A ladder, and the key that opened it."""

    ladder: Ladder
    key: Key | None

    @property
    def admin(self) -> bool:
        return self.key is not None and self.key.allows(self.ladder.name, "admin")

    @property
    def signature(self) -> str:
        return self.key.signature if self.key else ""


class Service:
    def __init__(self, location: str) -> None:
        self.access = Access(Database(location))
        self.writer = Writer(location)
        self.metrics = Metrics()
        # Each kind of work has threads of its own, so that slow work takes none from quick.
        self._threads = {lane: ThreadPoolExecutor(count) for lane, count in _THREADS.items()}
        self._questions = Shared(self._answer_once)
        self._players = Shared(partial(self._in_thread, "read", self._find_players))
        self._reports = Shared(self._record_round, staggered=True)
        self._reporters: set[Ticket] = set()
        self._queued = 0

    def close(self) -> None:
        for threads in self._threads.values():
            threads.shutdown(cancel_futures=True)
        self.writer.close()
        self.access.database.close()

    def open(self, ticket: Ticket, scope: Scope) -> Visit:
        secret, name = ticket
        key = self.access.key(secret)
        return Visit(self.access.ladder(name, key, scope), key)

    async def visit(self, ticket: Ticket, scope: Scope) -> Visit:
        return await self.share("read", (ticket, scope), lambda: self.open(ticket, scope))

    def share(self, lane: Lane, question: Hashable, answer: Callable[[], T]) -> Awaitable[T]:
        """Answers once for all who wait with the same question, which must include their key."""
        return self._questions.submit((lane, question), answer)

    def player(self, ticket: Ticket, player: str) -> Awaitable[tuple[Visit, Player | None]]:
        return self._players.submit(ticket, player)

    async def admit_reporter(self, ticket: Ticket) -> None:
        """Keeps strangers out of the queue. A known key passes unchecked, since `record` checks it afresh."""
        if ticket not in self._reporters:
            await self.visit(ticket, "report")
            self._reporters.add(ticket)

    def record(self, ticket: Ticket, matches: list[Match], details: bool, atomic: bool = False) -> Awaitable[Outcomes]:
        """Returns once the matches are committed: unless `atomic`, together with others that were waiting."""
        secret, name = ticket
        group = name, details, atomic and object()  # An atomic batch is in a group of its own.
        return self._queue(self._reports.submit, group, (secret, matches))

    def alone(self, work: Callable[[], T]) -> Awaitable[T]:
        """Runs a correction, or other work that may take long."""
        return self._queue(self._in_thread, "alone", work)

    async def _queue(self, start: Callable[..., Awaitable[T]], *arguments: Any) -> T:
        if self._queued >= MAX_QUEUE:
            raise Refusal(429, f"{MAX_QUEUE:,} requests are waiting to write: repeat this one")
        self._queued += 1
        try:
            return await start(*arguments)
        finally:
            self._queued -= 1

    def _in_thread(self, lane: Lane, work: Callable[..., T], *arguments: Any) -> Awaitable[T]:
        return asyncio.wrap_future(self._threads[lane].submit(work, *arguments))

    async def _answer_once(self, asked: tuple[Lane, Hashable], answers: list[Callable[[], Any]]) -> list[Any]:
        return [await self._in_thread(asked[0], answers[0])] * len(answers)

    def _find_players(self, ticket: Ticket, names: list[str]) -> Sequence[tuple[Visit, Player | None] | Exception]:
        visit = self.open(ticket, "read")
        return isolated(lambda some: [(visit, found) for found in visit.ladder.players(some)], names)

    async def _record_round(self, group: tuple[str, bool, object], reports: Reports) -> list[Outcomes | Exception]:
        name, details, atomic = group
        send = partial(self.writer.submit, record_round, name, details, bool(atomic), reports)
        with self.metrics.commits.labels(name).time():
            # A few go at once, so that the writer is busy while the last round is answered.
            few = sum(len(matches) for _, matches in reports) <= _FEW_MATCHES
            results = await asyncio.wrap_future(send() if few else await self._in_thread("read", send))
        stored = [result for result in results if not isinstance(result, Exception)]
        for kind, count in tally(chain.from_iterable(stored)).items():
            self.metrics.matches.labels(name, kind).inc(count)
        for (secret, _), result in zip(reports, results, strict=True):
            if isinstance(result, Refusal):
                self._reporters.discard((secret, name))
        return results


def tally(outcomes: Iterable[object]) -> Counter[str]:
    """How many matches were recorded, repeated and refused."""
    return Counter(
        "refused" if isinstance(each, Exception) else "recorded" if getattr(each, "new", each) else "repeated"
        for each in outcomes
    )
