"""Runs long work, such as a correction or an import, in other processes.

Python's threads take turns. In the server's own process, long work would slow every request, and
busy readers would slow that work while it held the ladder's lock.
"""

import asyncio
import multiprocessing
import os
import signal
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial
from queue import LifoQueue
from threading import Thread
from typing import Any, TypeVar

from prowess.ladder import Database, Ladder
from prowess.model.errors import StorageError
from prowess.web.limits import MAX_JOBS, WaitingRoom
from prowess.web.problems import log

T = TypeVar("T")


class Jobs:
    """Up to `MAX_JOBS` processes, each of which starts when it is first needed.

    Each is an executor of its own, since the death of one process would fail every job of a shared one.
    """

    def __init__(self, location: str, queue: WaitingRoom) -> None:
        self._location, self._queue = location, queue
        self._callers = ThreadPoolExecutor(MAX_JOBS)
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._upkeep: dict[str, Future[None]] = {}
        # The process that was used last is taken first, so that no more start than are needed at once.
        self._idle: LifoQueue[ProcessPoolExecutor] = LifoQueue()
        for _ in range(MAX_JOBS):
            self._idle.put(_new_process())

    def call(self, ladder: str, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> T:
        """Waits for `function(the ladder, *arguments, **keywords)`. All of these, and the result, must pickle."""
        with self._queue.place():
            return self._submit(ladder, function, arguments, keywords).result()

    async def run(self, ladder: str, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> T:
        """As `call`, for a coroutine."""
        with self._queue.place():
            return await asyncio.wrap_future(self._submit(ladder, function, arguments, keywords))

    async def correct(self, ladder: str, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> T:
        """As `run`, for a correction. A ladder takes one at a time, so the rest wait here, in no process."""
        with self._queue.place():
            async with self._turns[ladder]:
                return await asyncio.wrap_future(self._submit(ladder, function, arguments, keywords))

    def start_upkeep(self, ladder: str) -> None:
        """Begins a ladder's upkeep, unless that is under way. If it fails, a later report will ask for it again."""
        if ladder not in self._upkeep or self._upkeep[ladder].done():
            self._upkeep[ladder] = self._submit(ladder, Ladder.keep_up, (), {})
            self._upkeep[ladder].add_done_callback(_log_failure)

    def close(self) -> None:
        """Waits for the jobs that have begun."""
        self._callers.shutdown(cancel_futures=True)
        while not self._idle.empty():
            self._idle.get().shutdown()

    def _submit(self, ladder: str, function: Callable[..., T], arguments: Any, keywords: Any) -> Future[T]:
        return self._callers.submit(self._call, ladder, function, arguments, keywords)

    def _call(self, ladder: str, function: Callable[..., T], arguments: Any, keywords: Any) -> T:
        process = self._idle.get()
        try:
            return process.submit(_on_ladder, self._location, ladder, function, arguments, keywords).result()
        except BrokenProcessPool as error:
            process = _new_process()
            raise StorageError("a process for long work was killed, perhaps for want of memory") from error
        finally:
            self._idle.put(process)


def when_parent_ends(action: Callable[[], object]) -> None:
    """Does the action as soon as the process that started this one is gone, even if that was killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            action()

    Thread(target=watch, daemon=True).start()


def _log_failure(upkeep: Future[None]) -> None:
    if not upkeep.cancelled() and (error := upkeep.exception()):
        log.warning("The upkeep of a ladder failed: %r", error)


def _new_process() -> ProcessPoolExecutor:
    # Forking would copy the server's threads' locks and its open connections.
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=_prepare_process)


def _prepare_process() -> None:
    # Ctrl+C and service managers signal every process of the server. The work must be allowed to finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    when_parent_ends(partial(os._exit, 1))


_database = cache(Database)


def _on_ladder(location: str, ladder: str, function: Callable[..., T], arguments: Any, keywords: Any) -> T:
    return function(_database(location).ladder(ladder), *arguments, **keywords)
