"""Lets requests that wait for the same thing share one trip to the database."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Executor
from typing import Any, Generic, TypeVar

Group = TypeVar("Group", bound=Hashable)
Item = TypeVar("Item")
Result = TypeVar("Result")


class Shared(Generic[Group, Item, Result]):
    """Runs `work` in a thread on all the items that wait in a group, one round at a time for each group.

    A round starts after each of its items was submitted, so nobody gets an answer older than their
    request. Nothing waits for a timer: a lone item is a round of one. `work` gives a result or an
    exception for each item; one that it raises goes to them all.
    """

    def __init__(self, work: Callable[[Group, list[Item]], Sequence[Result | Exception]], threads: Executor) -> None:
        self._work = work
        self._threads = threads
        self._waiting: dict[Group, list[tuple[Item, asyncio.Future[Result]]]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()  # The event loop holds tasks only weakly.

    def submit(self, group: Group, item: Item) -> asyncio.Future[Result]:
        loop = asyncio.get_running_loop()
        if group not in self._waiting:
            self._waiting[group] = []
            task = loop.create_task(self._serve(group))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        answer: asyncio.Future[Result] = loop.create_future()
        self._waiting[group].append((item, answer))
        return answer

    async def _serve(self, group: Group) -> None:
        loop = asyncio.get_running_loop()
        while waiting := self._waiting[group]:
            self._waiting[group] = []
            items = [item for item, _ in waiting]
            try:
                results = await loop.run_in_executor(self._threads, self._work, group, items)
            except Exception as error:
                results = [error] * len(items)
            for (_, answer), result in zip(waiting, results, strict=True):
                if answer.cancelled():
                    continue
                if isinstance(result, Exception):
                    answer.set_exception(result)
                else:
                    answer.set_result(result)
        del self._waiting[group]
