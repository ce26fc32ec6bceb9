"""Runs the ladders' work off the event loop, shared among the requests that wait for it."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, TypeVar

from prowess.errors import ProwessError, StorageError
from prowess.ladder import Database, Ladder
from prowess.ladder.results import Player, Recorded
from prowess.match import Match
from prowess.web.access import Access
from prowess.web.keys import Key, Scope
from prowess.web.limits import MAX_QUEUE
from prowess.web.metrics import Metrics
from prowess.web.problems import Refusal
from prowess.web.sharing import Shared
from prowess.web.writer import Writer

T = TypeVar("T")
Item = TypeVar("Item")
Outcomes = Sequence[Recorded | bool | ProwessError]
"""What became of each match. Without details, a stored one is only new or not."""
Lane = Literal["read", "page", "past"]
"""A kind of read. A table of the past is slow, and needs every player in memory."""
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
        # Each kind of work has threads of its own, so that a long correction, and the reports that
        # wait behind it, take none from readers.
        self._threads = [ThreadPoolExecutor(count) for count in (4, 4, 2, 8, 4)]
        reads, pages, pasts, reports, self._corrections = self._threads
        self._lanes = {"read": Shared(_once, reads), "page": Shared(_once, pages), "past": Shared(_once, pasts)}
        self._players = Shared(self._find_players, reads)
        self._reports = Shared(self._record_together, reports)
        self._reporters: set[Ticket] = set()
        self._queued = 0

    def close(self) -> None:
        for threads in self._threads:
            threads.shutdown(cancel_futures=True)
        self.writer.close()
        self.access.database.close()

    async def share(self, lane: Lane, question: Hashable, answer: Callable[[], T]) -> T:
        """Answers once for all who wait with the same question, which must include their key."""
        shared: T = await self._lanes[lane].submit(question, answer)
        return shared

    async def visit(self, ticket: Ticket, scope: Scope) -> Visit:
        return await self.share("read", (ticket, scope), lambda: self.open(ticket, scope))

    async def player(self, ticket: Ticket, player: str) -> tuple[Visit, Player | None]:
        return await self._players.submit(ticket, player)

    async def admit_reporter(self, ticket: Ticket) -> None:
        """Keeps strangers out of the queue. A known key passes unchecked, since `record` checks it afresh."""
        if ticket not in self._reporters:
            await self.visit(ticket, "report")
            self._reporters.add(ticket)

    async def record(self, ticket: Ticket, matches: list[Match], details: bool) -> Outcomes:
        """Returns once the matches are committed, in one transaction with others that were waiting."""
        return await self._queue(lambda: self._reports.submit((ticket[1], details), (ticket, matches)))

    async def alone(self, work: Callable[[], T]) -> T:
        """Runs a correction, or other work that may take long."""
        return await self._queue(lambda: asyncio.wrap_future(self._corrections.submit(work)))

    def commit(self, name: str, matches: list[Match], details: bool, atomic: bool = False) -> Outcomes:
        record: Callable[..., Outcomes] = Ladder.record_many if details else Ladder.record_batch
        with self.metrics.commits.labels(name).time():
            outcomes = self.writer.call(name, record, matches, atomic=atomic)
        for kind, count in tally(outcomes).items():
            self.metrics.matches.labels(name, kind).inc(count)
        return outcomes

    async def _queue(self, start: Callable[[], Awaitable[T]]) -> T:
        if self._queued >= MAX_QUEUE:
            raise Refusal(429, f"{MAX_QUEUE:,} requests are waiting to write: repeat this one")
        self._queued += 1
        try:
            return await start()
        finally:
            self._queued -= 1

    def open(self, ticket: Ticket, scope: Scope) -> Visit:
        secret, name = ticket
        key = self.access.key(secret)
        return Visit(self.access.ladder(name, key, scope), key)

    def _find_players(self, ticket: Ticket, names: list[str]) -> Sequence[tuple[Visit, Player | None] | Exception]:
        visit = self.open(ticket, "read")
        return _isolated(lambda some: [(visit, found) for found in visit.ladder.players(some)], names)

    def _record_together(
        self, group: tuple[str, bool], reports: list[tuple[Ticket, list[Match]]]
    ) -> list[Outcomes | Exception]:
        name, details = group
        refusals = {}
        for ticket in {ticket for ticket, _ in reports}:
            try:
                self.open(ticket, "report")
            except Refusal as refusal:
                self._reporters.discard(ticket)
                refusals[ticket] = refusal

        def record(batches: list[list[Match]]) -> list[Outcomes]:
            outcomes = iter(self.commit(name, [match for batch in batches for match in batch], details))
            return [list(islice(outcomes, len(batch))) for batch in batches]

        allowed = [matches for ticket, matches in reports if ticket not in refusals]
        results = iter(_isolated(record, allowed) if allowed else ())
        return [refusals.get(ticket) or next(results) for ticket, _ in reports]


def _once(_: Hashable, answers: list[Callable[[], Any]]) -> list[Any]:
    return [answers[0]()] * len(answers)


def tally(outcomes: Outcomes) -> Counter[str]:
    """How many matches were recorded, repeated and refused."""
    return Counter(
        "refused" if isinstance(each, Exception) else "recorded" if getattr(each, "new", each) else "repeated"
        for each in outcomes
    )


def _isolated(work: Callable[[list[Item]], Sequence[T]], items: list[Item]) -> Sequence[T | Exception]:
    """Does the work on all the items at once, or if one of them spoils that, on each alone."""
    try:
        return work(items)
    except Exception as error:
        if len(items) == 1 or isinstance(error, StorageError):
            return [error] * len(items)
    return [_isolated(work, [item])[0] for item in items]
