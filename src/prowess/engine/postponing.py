"""Lets a command leave compiling to another process, where plain Python would be done sooner."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import NamedTuple


class ReplayKind(NamedTuple):
    """A kind of replay, each of which has its own machine code."""

    system: str
    layout: str
    has_extras: bool


postponed: ContextVar[set[ReplayKind] | None] = ContextVar("postponed", default=None)
"""What is left to compile afterwards, or None where replays compile when they need to."""


@contextmanager
def compiling_afterwards() -> Iterator[None]:
    """For a command that ends soon: a replay that is quicker in plain Python than compiling would be runs plain.

    On leaving, a process of its own compiles that replay into the cache for later commands, and then ends.
    """
    kinds: set[ReplayKind] = set()
    token = postponed.set(kinds)
    try:
        yield
    finally:
        postponed.reset(token)
    for system, layout, has_extras in kinds:
        command = [sys.executable, "-P", "-m", "prowess.engine.precompile", system, layout, "extras" * has_extras]
        silent = subprocess.DEVNULL
        # Where no process can be started, later commands run plain too.
        with suppress(OSError):
            subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent, start_new_session=True)
