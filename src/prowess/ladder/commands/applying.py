"""The one path of every correction: plan it, store its new matches out of sight, rate, and commit."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from prowess.ladder.commands.draft import PendingChange, Why
from prowess.ladder.instants import LAST, START
from prowess.ladder.rating import stretches
from prowess.ladder.rating.eligibility import save_places
from prowess.ladder.rating.moves import Moves
from prowess.ladder.store import generations
from prowess.ladder.store.connections import ClashError
from prowess.ladder.store.handle import Edits, Handle, Store
from prowess.ladder.store.head import SUPERSEDED, UNFINISHED
from prowess.model.errors import ConflictError, ProwessError
from prowess.queries.results import Correction

Plan = Callable[[PendingChange], None]

_ROWS_AT_ONCE = 5000
_ATTEMPTS = 3


class TooLongError(Exception):
    """Rating in place would hold the write lock for too long."""


def correct(handle: Handle, kind: str, plan: Plan, why: Why, *, upgrading: bool = False) -> Correction:
    """Makes a correction. One that is `upgrading` rates everything again anyway, with this release's formulas."""
    if why.get("dry_run"):
        if not upgrading:
            upgrade(handle)
        return _preview(handle, kind, plan, why)
    with handle.correcting():
        if not upgrading and handle.head().outdated:
            apply(handle, "upgrade", plan_upgrade, {})
        return apply(handle, kind, plan, why)


def upgrade(handle: Handle, wait: bool = True) -> None:
    """Rates the ladder again if its ratings come from an earlier format, or from earlier formulas."""
    if handle.head().outdated:
        with handle.correcting(wait):
            apply(handle, "upgrade", plan_upgrade, {})


def plan_upgrade(draft: PendingChange) -> None:
    old, head = draft.settings, draft.store.head
    new = old.using(old.system)
    if old.revision > new.revision:
        raise ConflictError(
            f"the ladder {head.name!r} is rated by revision {old.revision} of {old.system.name}, and this Prowess "
            f"has the older revision {new.revision}. Upgrade Prowess, or run `prowess ladder switch {head.name}`"
        )
    if head.outdated:
        draft.rate_from(START)
    if old.outdated:
        draft.configure(new)
        draft.reason = "this release rates by other formulas"
        draft.note(revisions=[old.revision, new.revision])


def apply(handle: Handle, kind: str, plan: Plan, why: Why) -> Correction:
    """Makes a correction, for a caller who holds the lock on corrections."""
    sweep(handle)
    for _ in range(_ATTEMPTS - 1):
        # A report may take an id between the planning of a match and its storing.
        with suppress(ClashError):
            return _attempt(handle, kind, plan, why)
    return _attempt(handle, kind, plan, why)


def sweep(handle: Handle) -> None:
    """Deletes what failed corrections and earlier generations have left. It needs the lock on corrections."""
    if not handle.head().chores & (UNFINISHED | SUPERSEDED):
        return
    with handle.writing() as store:
        head = store.head
        head.turn += 1
        unused = generations.unused_ids(store.sql, head)
        store.save(visible=False)
    if head.chores & UNFINISHED:
        with handle.reading() as store:
            unjoined = store.roster.unjoined()
        for start in range(head.staged_from, head.staged_to + 1, _ROWS_AT_ONCE):
            with handle.writing_in_turn() as store:
                store.log.delete(start, min(start + _ROWS_AT_ONCE - 1, head.staged_to))
        for players in _chunks(unjoined):
            with handle.writing_in_turn() as store:
                store.roster.delete_unjoined(players)
    while unused:
        with handle.writing_aside() as sql:
            if not generations.delete_some(sql, unused[-1]):
                unused.pop()
    with handle.writing() as store:
        if head.chores & UNFINISHED:
            store.events.delete_unseen_refunds()
        store.head.chores &= ~(UNFINISHED | SUPERSEDED)
        store.head.staged_from = store.head.staged_to = 0
        store.save(visible=False)


def _preview(handle: Handle, kind: str, plan: Plan, why: Why) -> Correction:
    with handle.reading() as store:
        draft = PendingChange(handle, store, kind, **why)
        plan(draft)
        before = stretches.rate_in_memory(draft.store, draft.cut, also=draft.touched)[1] if draft.cut < LAST else {}
    return Correction(kind, None, True, Moves(before).listed())


def _attempt(handle: Handle, kind: str, plan: Plan, why: Why) -> Correction:
    try:
        with handle.reading() as store:
            draft = PendingChange(handle, store, kind, **why)
            plan(draft)
            if kind in ("configure", "import"):
                draft.mark_utc_days()
        for rows in _chunks(draft.new_rows):
            with draft.writing() as store:
                store.log.insert(rows)
        try:
            moves = _in_place(draft)
        except TooLongError:
            moves = _as_new_generation(draft)
    finally:
        # Whatever stops this now is tried again by the next correction, or after a report.
        with suppress(ProwessError):
            sweep(handle)
    return Correction(kind, draft.events[-1].number if draft.events else None, False, moves.listed())


def _in_place(draft: PendingChange) -> Moves:
    if not (draft.changes_anything or draft.also):
        return Moves({})
    players = draft.store.head.players if draft.places_everyone else len(draft.touched)
    if draft.as_new_generation or players + draft.new_seats > stretches.MOST_WORK:
        raise TooLongError
    with draft.writing() as live:
        draft.commit(live)
        store = live.seeing(live.head, Edits())
        moves = _rate_in_place(draft, store)
        store.save(visible=draft.changes_anything)
    return moves


def _rate_in_place(draft: PendingChange, store: Store) -> Moves:
    # A ban or a merge goes back to the player's first match, and an earlier one may have come since it was planned.
    for match in draft.arrivals(store) if draft.concerned.subjects else ():
        draft.rate_from(match.position)
    before: stretches.States = {}
    if draft.cut < LAST:
        stretch = stretches.short_stretch(store, draft.cut)
        if stretch is None:
            raise TooLongError
        _, before = stretches.rate_in_place(store, stretch, draft.touched, draft.concerned)
    store.roster.load_numbers(draft.touched)
    others = (
        store.roster.everyone() if draft.places_everyone else map(store.roster.by_number.__getitem__, draft.touched)
    )
    save_places(store, [*before, *others], draft.erased_names)
    moves = Moves(before)
    store.events.add_refunds(moves.refunds(store.head.events, draft.concerned.players))
    return moves


def _as_new_generation(draft: PendingChange) -> Moves:
    from prowess.ladder.rating.rebuild import Job, rebuild

    with draft.preparing():
        pass
    job = Job(
        draft.settings,
        draft.edits,
        draft.cut,
        draft.concerned,
        draft.events[-1].number if draft.events else 0,
        draft.writing,
        draft.commit,
        draft.progress or (lambda done, total: None),
    )
    return rebuild(draft.handle, job)


def _chunks(rows: Any) -> Iterator[list[Any]]:
    rest = iter(rows)
    while chunk := list(islice(rest, _ROWS_AT_ONCE)):
        yield chunk
