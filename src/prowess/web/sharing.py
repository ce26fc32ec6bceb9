"""Lets requests that wait for the same thing share one trip to the database."""

import asyncio
import traceback
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Any, Generic, TypeVar

from prowess.model.errors import ProwessError, StorageError

Group = TypeVar("Group", bound=Hashable)
Item = TypeVar("Item")
Result = TypeVar("Result")


class Shared(Generic[Group, Item, Result]):
    """Runs `work` on the items that wait in a group, one round at a time for each group.

    A round starts after each of its items was submitted, so nobody gets an answer older than their
    request. Nothing waits for a timer: a lone item is a round of one. `work` gives a result or an
    exception for each item; one that it raises goes to them all.

    Work that another process does is `staggered`: a round takes half of those who wait or were just
    answered, so that one half is worked on while the other gets its answers.
    """

    def __init__(
        self, work: Callable[[Group, list[Item]], Awaitable[Sequence[Result | Exception]]], staggered: bool = False
    ) -> None:
        self._work, self._staggered = work, staggered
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
        results: Sequence[Result | Exception] = ()
        while waiting := self._waiting[group]:
            size = (len(waiting) + len(results) + 1) // 2 if self._staggered else len(waiting)
            taken, self._waiting[group] = waiting[:size], waiting[size:]
            try:
                results = await self._work(group, [item for item, _ in taken])
            except Exception as error:
                results = [error] * len(taken)
            for (_, answer), result in zip(taken, results, strict=True):
                if answer.cancelled():
                    continue
                if isinstance(result, Exception):
                    answer.set_exception(result)
                else:
                    answer.set_result(result)
        del self._waiting[group]


def isolated(work: Callable[[list[Item]], Sequence[Result]], items: list[Item]) -> Sequence[Result | Exception]:
    """Does the work on all the items at once, or if one of them spoils that, on each alone."""
    try:
        return work(items)
    except Exception as error:
        if len(items) == 1 or isinstance(error, StorageError):
            return [portable(error)] * len(items)
    return [isolated(work, [item])[0] for item in items]


def portable(error: Exception) -> Exception:
    """The error in a form that can go to another process, with its traceback if it is a fault."""
    return error if isinstance(error, ProwessError) else RuntimeError("".join(traceback.format_exception(error)))
