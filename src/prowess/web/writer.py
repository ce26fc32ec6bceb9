"""Writes to ladders in a second process.

Python's threads take turns, so in the server's own process, rating would hold up every request, and
requests the one writer that a ladder has. Calls and answers are pickled, on the child's standard streams.
"""

import copyreg
import gc
import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from itertools import count
from operator import attrgetter
from threading import Lock, Thread
from typing import IO, Any, TypeVar

from prowess.errors import ProwessError, StorageError
from prowess.ladder import Database
from prowess.ladder.results import Change, Move, Recorded

T = TypeVar("T")


class Writer:
    """Safe to share between threads. The child ends when the server does, and is replaced if it dies."""

    def __init__(self, location: str) -> None:
        self._location, self._lock, self._numbers = location, Lock(), count()
        self._start()

    def call(self, name: str, action: Callable[..., T], /, *args: Any, **more: Any) -> T:
        """Runs a method of the ladder, or a module's function that takes it, and waits for the result."""
        request, answer = pickle.dumps((name, action, args, more)), Future[bytes]()
        with self._lock:
            if self._ended:
                self._start()
            self._waiting[number := next(self._numbers)] = answer
            with suppress(OSError):  # The listener fails the call.
                _send(self._child.stdin, (number, request))
        result: T | Exception = pickle.loads(answer.result())
        if isinstance(result, Exception):
            raise result
        return result

    def close(self) -> None:
        """Waits for the calls in progress."""
        with self._lock:
            _close(self._child.stdin)
        self._listener.join()

    def _start(self) -> None:
        command = [sys.executable, "-P", "-m", __name__]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self._waiting: dict[int, Future[bytes]] = {}
        self._ended = False
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()
        _send(self._child.stdin, self._location)  # Not as an argument, which would show its password.

    def _listen(self) -> None:
        for number, answer in _received(self._child.stdout):
            self._waiting.pop(number).set_result(answer)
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


def _serve(calls: Iterator[Any], answers: IO[bytes]) -> None:
    # It is opened by the first call, so that a database which is away just now fails only that call.
    location, lock = next(calls, ""), Lock()
    database = cache(lambda: Database(location))

    def answer(number: int, request: bytes) -> None:
        try:
            name, action, args, more = pickle.loads(request)
            result = pickle.dumps(action(database().ladder(name), *args, **more))
        except Exception as error:
            plain = error if isinstance(error, ProwessError) else RuntimeError(traceback.format_exc())
            result = pickle.dumps(plain)
        with lock, suppress(OSError):
            _send(answers, (number, result))

    with ThreadPoolExecutor(64) as threads:
        for call in calls:
            threads.submit(answer, *call)
    if database.cache_info().currsize:
        database().close()


def _by_fields(fields: Callable[[Any], tuple[Any, ...]], result: Any) -> tuple[Any, ...]:
    return type(result), fields(result)


if __name__ == "__main__":
    # A signal to the whole group must not cut short the writes that a stopping server waits for.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    # Several times faster than a dataclass pickles itself.
    for kind in (Recorded, Change, Move):
        copyreg.pickle(kind, partial(_by_fields, attrgetter(*kind.__match_args__)))
    gc.freeze()
    gc.set_threshold(50_000)
    _serve(_received(sys.stdin.buffer), sys.stdout.buffer)
