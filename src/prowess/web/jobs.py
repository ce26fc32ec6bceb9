"""Runs long work, such as a correction or an import, in other processes.

Python's threads take turns. In the server's own process, long work would slow every request, and
busy readers would slow that work while it held the ladder's lock.
"""

import asyncio
import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial
from threading import Lock, Thread
from typing import Any, TypeVar

from prowess.ladder import Database
from prowess.model.errors import StorageError
from prowess.web.limits import MAX_JOBS, WaitingRoom

T = TypeVar("T")


class Jobs:
    """A pool of processes, which start when they are first needed."""

    def __init__(self, location: str, queue: WaitingRoom) -> None:
        self._location, self._queue = location, queue
        self._processes = _new_pool()
        self._replacing = Lock()
        self._callers = ThreadPoolExecutor(MAX_JOBS)

    def call(self, ladder: str, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> T:
        """Waits for `function(the ladder, *arguments, **keywords)`. All of these, and the result, must pickle."""
        with self._queue.place():
            return self._call(ladder, function, arguments, keywords)

    async def run(self, ladder: str, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> T:
        """As `call`, for a coroutine."""
        with self._queue.place():
            return await asyncio.wrap_future(self._callers.submit(self._call, ladder, function, arguments, keywords))

    def close(self) -> None:
        """Waits for the jobs that have begun."""
        self._callers.shutdown(cancel_futures=True)
        self._processes.shutdown(cancel_futures=True)

    def _call(self, ladder: str, function: Callable[..., T], arguments: Any, keywords: Any) -> T:
        pool = self._processes
        try:
            return pool.submit(_on_ladder, self._location, ladder, function, arguments, keywords).result()
        except BrokenProcessPool as error:
            with self._replacing:
                if self._processes is pool:
                    self._processes = _new_pool()
            raise StorageError("a process for long work was killed, perhaps for want of memory") from error


def when_parent_ends(action: Callable[[], object]) -> None:
    """Does the action as soon as the process that started this one is gone, even if that was killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            action()

    Thread(target=watch, daemon=True).start()


def _new_pool() -> ProcessPoolExecutor:
    # Forking would copy the server's threads' locks and its open connections.
    return ProcessPoolExecutor(MAX_JOBS, multiprocessing.get_context("spawn"), initializer=_prepare_process)


def _prepare_process() -> None:
    # Ctrl+C and service managers signal every process of the server. The work must be allowed to finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    when_parent_ends(partial(os._exit, 1))


_database = cache(Database)


def _on_ladder(location: str, ladder: str, function: Callable[..., T], arguments: Any, keywords: Any) -> T:
    return function(_database(location).ladder(ladder), *arguments, **keywords)
