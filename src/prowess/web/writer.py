"""Writes to ladders in a second process.

Python's threads take turns, so in one process rating and answering requests would hold each other up.
Calls and answers are pickled, on the child's standard streams.
"""

import copyreg
import gc
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from itertools import count
from operator import attrgetter
from threading import Lock, Thread
from typing import Any, TypeVar

from prowess.ladder import Database
from prowess.model.errors import StorageError
from prowess.model.match import Match
from prowess.queries.results import Change, Move, Recorded
from prowess.web.sharing import portable

T = TypeVar("T")


class Writer:
    """Safe to share between threads. The child ends when the server does, and is replaced if it dies."""

    def __init__(self, location: str) -> None:
        self._location, self._lock, self._numbers = location, Lock(), count()
        self._start()

    def submit(self, action: Callable[..., T], *arguments: Any) -> Future[T]:
        """Starts a module's function, with the child's database as its first argument."""
        request, answer = pickle.dumps((action, arguments)), Future[T]()
        answer.set_running_or_notify_cancel()  # It cannot be called back.
        with self._lock:
            if self._ended:
                self._start()
            self._waiting[number := next(self._numbers)] = answer
            with suppress(OSError):  # The listener fails the call.
                _send(self._child.stdin, (number, request))
        return answer

    def call(self, name: str, action: Callable[..., T], /, *arguments: Any, **more: Any) -> T:
        """Runs a method of the ladder, or a module's function that takes it, and waits for the result."""
        answer: Future[T] = self.submit(_on_ladder, name, action, arguments, more)
        return answer.result()

    def close(self) -> None:
        """Waits for the calls in progress."""
        with self._lock:
            _close(self._child.stdin)
        self._listener.join()

    def _start(self) -> None:
        command = [sys.executable, "-P", "-c", f"import {__name__} as writer; writer.serve()"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self._waiting: dict[int, Future[Any]] = {}
        self._ended = False
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()
        _send(self._child.stdin, self._location)  # Not as an argument, which would show its password.

    def _listen(self) -> None:
        for number, result in _received(self._child.stdout):
            answer = self._waiting.pop(number)
            (answer.set_exception if isinstance(result, Exception) else answer.set_result)(result)
        with self._lock:
            _close(self._child.stdin)
            self._ended, code = True, self._child.wait()
            for unanswered in self._waiting.values():
                unanswered.set_exception(StorageError(f"the writing process ended with the code {code}"))


def _send(pipe: Any, message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _received(pipe: Any) -> Iterator[Any]:
    with pipe, suppress(EOFError, pickle.UnpicklingError):  # A killed sender may leave half a message.
        while True:
            yield pickle.load(pipe)


def _close(pipe: Any) -> None:
    with suppress(OSError):
        pipe.close()


def _on_ladder(database: Database, name: str, action: Callable[..., T], arguments: Any, more: Any) -> T:
    return action(database.ladder(name), *arguments, **more)


def serve() -> None:
    """What the child runs."""
    # A signal to the whole group must not cut short the writes that a stopping server waits for.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    calls, answers, lock = _received(sys.stdin.buffer), sys.stdout.buffer, Lock()
    sys.stdout = sys.stderr
    # The first call opens it, so that a database which is away just now fails only that call.
    database = cache(partial(Database, next(calls, "")))

    def answer(number: int, request: bytes) -> None:
        try:
            action, arguments = pickle.loads(request)
            result = action(database(), *arguments)
        except Exception as error:
            result = portable(error)
        with lock, suppress(OSError):
            _send(answers, (number, result))

    import_module("prowess.web.rounds")  # Now, so that the first report need not wait for it.
    gc.freeze()
    gc.set_threshold(1_000_000)  # A round of batches keeps about as many objects alive.
    with ThreadPoolExecutor(64) as threads:
        for call in calls:
            threads.submit(answer, *call)
    if database.cache_info().currsize:
        database().close()


def _pickle_by_fields(kind: Any, make: Callable[..., Any]) -> None:
    """Several times faster than a dataclass pickles itself."""
    fields = attrgetter(*kind.__match_args__)
    copyreg.pickle(kind, lambda value: (make, fields(value)))


def _checked_match(*values: Any) -> Match:
    match = object.__new__(Match)
    for fill, value in zip(_FILLERS, values, strict=True):
        fill(match, value)
    return match


_FILLERS = [getattr(Match, name).__set__ for name in Match.__match_args__]
_pickle_by_fields(Match, _checked_match)
for result in (Recorded, Change, Move):
    _pickle_by_fields(result, result)
