"""Work that no caller asked for: upgrading, packing the recent history, and clearing up after a crash."""

from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from time import time

from prowess.files import PathName
from prowess.ladder.commands.applying import apply, plan_upgrade, sweep
from prowess.ladder.commands.draft import PendingChange
from prowess.ladder.commands.erase import purge
from prowess.ladder.store.connections import BusyError, Storage
from prowess.ladder.store.handle import Handle
from prowess.ladder.store.head import Head
from prowess.model.errors import ProwessError

MOST_RECENT = 100_000
"""The recent segment is packed once it has more seats than this, and more than the ladder has players."""


class KeptStorage(Storage):
    """A database whose ladders can ask for upkeep, which by default runs in a thread until it is closed."""

    def __init__(self, location: PathName, create: bool = True, clock: Callable[[], float] = time) -> None:
        self._threads: list[Thread] = []
        self.start_upkeep: Callable[[str], object] = self._keep_up_in_a_thread
        """Called with a ladder's name when its `keep_up` is due. A server may hand that to another process."""
        super().__init__(location, create, clock)

    def close(self) -> None:
        """Closes the connections, once any upkeep is done."""
        for thread in self._threads:
            thread.join()
        super().close()

    def _keep_up_in_a_thread(self, name: str) -> None:
        def run() -> None:
            with suppress(ProwessError):  # It is still due, so a later report starts it again.
                keep_up(Handle(self, name))

        thread = Thread(target=run, name=f"prowess upkeep of {name}")
        thread.start()
        self._threads = [*filter(Thread.is_alive, self._threads), thread]


def is_due(head: Head) -> bool:
    return bool(head.chores) or head.outdated or _is_long(head)


def keep_up(handle: Handle) -> None:
    """Does what is due, unless a correction is under way."""
    with suppress(BusyError), handle.correcting(wait=False):
        sweep(handle)
        if handle.head().outdated:
            apply(handle, "upgrade", plan_upgrade, {})
        if _is_long(handle.head()):
            apply(handle, "pack", _plan_packing, {})
            _give_back_space(handle)
        purge(handle, patience=0)


def _give_back_space(handle: Handle) -> None:
    more = True
    while more:
        with handle.writing_aside() as sql:
            more = sql.shrink()


def _is_long(head: Head) -> bool:
    return head.recent > max(MOST_RECENT, head.players)


def _plan_packing(draft: PendingChange) -> None:
    """Packing is a correction that changes nothing: a new generation stores the recent history in long runs."""
    draft.as_new_generation = True
