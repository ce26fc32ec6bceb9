"""Group commit: the reports that wait for a ladder are stored in one transaction."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import NamedTuple

from prowess.ladder import Ladder, SlowReportError
from prowess.model.errors import ProwessError
from prowess.model.match import Match
from prowess.queries.results import Recorded
from prowess.web.access import Visit
from prowess.web.batching import Batcher, isolated
from prowess.web.jobs import Jobs
from prowess.web.limits import WaitingRoom
from prowess.web.metrics import Metrics

Outcomes = Sequence[Recorded | bool | ProwessError]
"""What became of each match. Without details, all that is said of a stored match is whether it was new."""

_MATCHES_TOGETHER = 500
"""A transaction takes no further request once it has this many matches, so that it holds the lock only briefly."""


class _Request(NamedTuple):
    matches: list[Match]
    by: str


class _Group(NamedTuple):
    """Requests share a transaction if they agree in all of this. So a single report never queues behind batches."""

    ladder: Ladder
    batch: bool
    details: bool
    atomic: object = None
    """A token that puts an atomic batch in a group of its own."""
    slow: bool = False
    """Whether the matches are so late or so large that rating them is a long job."""


class Recorder:
    """Each method returns once the matches are committed."""

    def __init__(self, jobs: Jobs, queue: WaitingRoom, metrics: Metrics) -> None:
        self._jobs, self._queue, self._metrics = jobs, queue, metrics
        self._threads = ThreadPoolExecutor(16)
        self._batcher = Batcher(self._commit, _MATCHES_TOGETHER)

    async def record(self, visit: Visit, match: Match) -> Recorded:
        (outcome,) = await self._submit(_Group(visit.ladder, batch=False, details=True), visit, [match])
        if isinstance(outcome, Exception):
            raise outcome
        assert isinstance(outcome, Recorded)
        return outcome

    async def record_batch(self, visit: Visit, matches: list[Match], details: bool, atomic: bool) -> Outcomes:
        """With `atomic`, it stores all the matches or, raising the first error, none."""
        return await self._submit(_Group(visit.ladder, True, details, object() if atomic else None), visit, matches)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    async def _submit(self, group: _Group, visit: Visit, matches: list[Match]) -> Outcomes:
        request = _Request(matches, visit.signature)
        with self._queue.place():
            try:
                outcomes = await self._batcher.submit(group, request, len(matches))
            except SlowReportError:
                outcomes = await self._batcher.submit(group._replace(slow=True), request, len(matches))
        # The answer to a repeat is the stored match, which somebody else may have entered.
        visit.hide_private(outcome for outcome in outcomes if isinstance(outcome, Recorded))
        return outcomes

    async def _commit(self, group: _Group, requests: list[_Request]) -> Sequence[Outcomes | Exception]:
        ladder, arguments = group.ladder, (requests, group.details, group.atomic is not None, not group.slow)
        with self._metrics.commits.labels(ladder.name).time():
            if group.slow:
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
    ladder: Ladder, requests: list[_Request], details: bool, atomic: bool, defer: bool
) -> Sequence[Outcomes | Exception]:
    """Records the matches of several requests in one transaction, and gives each request its own outcomes."""

    def record(some: list[_Request]) -> list[Outcomes]:
        matches = [match for request in some for match in request.matches]
        authors = [request.by for request in some for _ in request.matches]
        store = ladder.record_many if details else ladder.record_batch
        outcomes: Outcomes = store(matches, atomic=atomic, by=authors, defer=defer)
        remaining = iter(outcomes)
        return [list(islice(remaining, len(request.matches))) for request in some]

    return isolated(record, requests)
