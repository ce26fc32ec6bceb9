"""Group commit: the reports that wait for a ladder are stored in one transaction."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import NamedTuple

from prowess.ladder import Ladder
from prowess.model.errors import ProwessError
from prowess.model.match import Match
from prowess.queries.results import Recorded
from prowess.web.batching import Batcher, isolated
from prowess.web.jobs import Jobs
from prowess.web.limits import WriteQueue
from prowess.web.metrics import Metrics

Outcomes = Sequence[Recorded | bool | ProwessError]
"""What became of each match. Without details, all that is said of a stored match is whether it was new."""

_TRANSACTION_COST = 2_000
"""The most work for one transaction, in the units of `_cost`: a thousand duels, or one very large race."""

_LATE_SECONDS = 3_600
"""A match that is older than this may need many later ones to be rated again, so it is treated as long work."""


class _Group(NamedTuple):
    """Reports share a transaction if they agree in all of this. So a single report never queues behind batches."""

    ladder: Ladder
    batch: bool
    details: bool
    late: bool


class Recorder:
    """Each method returns once the matches are committed."""

    def __init__(self, jobs: Jobs, queue: WriteQueue, metrics: Metrics) -> None:
        self._jobs, self._queue, self._metrics = jobs, queue, metrics
        self._threads = ThreadPoolExecutor(16)
        self._batcher = Batcher(self._commit, _TRANSACTION_COST)

    async def record(self, ladder: Ladder, match: Match) -> Recorded:
        group = _Group(ladder, batch=False, details=True, late=_is_late(match))
        with self._queue.place():
            (outcome,) = await self._batcher.submit(group, [match], _cost(match))
        if isinstance(outcome, Exception):
            raise outcome
        assert isinstance(outcome, Recorded)
        return outcome

    async def record_batch(self, ladder: Ladder, matches: list[Match], details: bool) -> Outcomes:
        """Stores a large batch in several transactions, so that other reports get their turn in between."""
        group = _Group(ladder, batch=True, details=details, late=any(map(_is_late, matches)))
        outcomes: list[Recorded | bool | ProwessError] = []
        with self._queue.place():
            for part, cost in _parts(matches):
                outcomes += await self._batcher.submit(group, part, cost)
        return outcomes

    async def record_atomically(self, ladder: Ladder, matches: list[Match], details: bool) -> Outcomes:
        """Stores all the matches or, raising the first error, none."""
        long = any(map(_is_late, matches)) or sum(map(_cost, matches)) > _TRANSACTION_COST
        with self._queue.place():
            (outcomes,) = await self._commit(_Group(ladder, True, details, late=long), [matches], atomic=True)
        if isinstance(outcomes, Exception):
            raise outcomes
        return outcomes

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    async def _commit(
        self, group: _Group, reports: list[list[Match]], atomic: bool = False
    ) -> Sequence[Outcomes | Exception]:
        ladder, arguments = group.ladder, (reports, group.details, atomic)
        with self._metrics.commits.labels(ladder.name).time():
            if group.late:
                results = await self._jobs.run(ladder.name, _record_together, *arguments)
            else:
                results = await asyncio.wrap_future(self._threads.submit(_record_together, ladder, *arguments))
        stored = [result for result in results if not isinstance(result, Exception)]
        for outcome, count in tally(chain.from_iterable(stored)).items():
            self._metrics.matches.labels(ladder.name, outcome).inc(count)
        return results


def tally(outcomes: Iterable[object]) -> Counter[str]:
    """How many matches were recorded, repeated and refused."""
    return Counter(
        "refused" if isinstance(each, Exception) else "recorded" if getattr(each, "new", each) else "repeated"
        for each in outcomes
    )


def _record_together(
    ladder: Ladder, reports: list[list[Match]], details: bool, atomic: bool
) -> Sequence[Outcomes | Exception]:
    """Records the matches of several requests in one transaction, and gives each request its own outcomes."""

    def record(requests: list[list[Match]]) -> list[Outcomes]:
        store = ladder.record_many if details else ladder.record_batch
        outcomes: Outcomes = store(chain.from_iterable(requests), atomic=atomic)
        remaining = iter(outcomes)
        return [list(islice(remaining, len(matches))) for matches in requests]

    return isolated(record, reports)


def _is_late(match: Match) -> bool:
    return match.date is not None and match.date.timestamp() < time.time() - _LATE_SECONDS


def _cost(match: Match) -> float:
    """Roughly the work of a match, as a number of players stored. Some systems also compare every pair of sides."""
    return sum(map(len, match.sides)) + len(match.sides) ** 2 / 500


def _parts(matches: list[Match]) -> Iterator[tuple[list[Match], float]]:
    """The matches in runs that each fill about one transaction, with the cost of each run."""
    part, cost = [], 0.0
    for match in matches:
        part.append(match)
        cost += _cost(match)
        if cost >= _TRANSACTION_COST:
            yield part, cost
            part, cost = [], 0.0
    if part:
        yield part, cost
