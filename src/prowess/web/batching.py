"""Lets requests that wait for the same thing share one trip to the database."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Hashable, Sequence
from math import inf
from typing import Generic, NamedTuple, TypeVar

from prowess.model.errors import StorageError

Group = TypeVar("Group", bound=Hashable)
Item = TypeVar("Item")
Result = TypeVar("Result")


class _Waiting(NamedTuple, Generic[Item, Result]):
    item: Item
    cost: float
    answer: asyncio.Future[Result]


class Batcher(Generic[Group, Item, Result]):
    """Collects the items that arrive while their group is busy, and passes them to `work` together.

    Work starts only after an item was submitted, so nobody gets an answer that is older than their
    request. Nothing waits for a timer: an item that arrives alone is a batch of one. `work` gives a
    result or an exception for each item, and an exception that it raises goes to all of them.
    A batch ends early once its items have cost `budget`.
    """

    def __init__(
        self, work: Callable[[Group, list[Item]], Awaitable[Sequence[Result | Exception]]], budget: float = inf
    ) -> None:
        self._work, self._budget = work, budget
        self._queues: dict[Group, deque[_Waiting[Item, Result]]] = {}
        self._tasks: dict[Group, asyncio.Task[None]] = {}  # The event loop holds its tasks only weakly.

    def submit(self, group: Group, item: Item, cost: float = 0) -> asyncio.Future[Result]:
        loop = asyncio.get_running_loop()
        if group not in self._queues:
            self._queues[group] = deque()
            self._tasks[group] = loop.create_task(self._drain(group))
        answer: asyncio.Future[Result] = loop.create_future()
        self._queues[group].append(_Waiting(item, cost, answer))
        return answer

    async def _drain(self, group: Group) -> None:
        queue = self._queues[group]
        while queue:
            batch, spent = [], 0.0
            while queue and spent < self._budget:
                batch.append(queue.popleft())
                spent += batch[-1].cost
            try:
                results = await self._work(group, [waiting.item for waiting in batch])
            except Exception as error:
                results = [error] * len(batch)
            for waiting, result in zip(batch, results, strict=True):
                if waiting.answer.cancelled():
                    continue
                if isinstance(result, Exception):
                    waiting.answer.set_exception(result)
                else:
                    waiting.answer.set_result(result)
        del self._queues[group], self._tasks[group]


def isolated(work: Callable[[list[Item]], Sequence[Result]], items: list[Item]) -> Sequence[Result | Exception]:
    """Does the work on all the items at once. If that fails, it tries each alone, so that one cannot fail the rest."""
    try:
        return work(items)
    except Exception as error:
        if len(items) == 1 or isinstance(error, StorageError):
            return [error] * len(items)
    return [isolated(work, [item])[0] for item in items]
