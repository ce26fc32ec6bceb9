"""Work that no caller asked for: upgrading, packing the recent history, and clearing up after a crash."""

from contextlib import suppress

from prowess.ladder.commands.applying import apply, plan_upgrade, sweep
from prowess.ladder.commands.draft import Draft
from prowess.ladder.commands.erase import purge
from prowess.ladder.store.connections import BusyError
from prowess.ladder.store.handle import Handle
from prowess.ladder.store.head import Head

MOST_RECENT = 100_000
"""The recent segment is packed once it has more seats than this, and more than the ladder has players."""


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
        purge(handle, patience=0)


def _is_long(head: Head) -> bool:
    return head.recent > max(MOST_RECENT, head.players)


def _plan_packing(draft: Draft) -> None:
    """A correction that corrects nothing still writes the recent history again, in long runs."""
    draft.as_new_generation = True
