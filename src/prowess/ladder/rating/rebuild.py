"""Rating a long stretch of the log again while reports go on.

The new ratings and history are stored as a new *generation*, which nobody reads, in many short transactions. Then
the generation catches up with the matches that arrived meanwhile, a few at a time under the write lock. In the
transaction in which it has caught up, the ladder's row is pointed at it.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from prowess.ladder.columns import Columns
from prowess.ladder.instants import END, FIRST, LAST, SECOND, START, Position
from prowess.ladder.rating import stretches
from prowess.ladder.rating.counting import Concerned
from prowess.ladder.rating.eligibility import Eligibility, save_places
from prowess.ladder.rating.moves import Moves
from prowess.ladder.rating.rater import Rater
from prowess.ladder.rating.stretches import Stretch, work_of
from prowess.ladder.records import StoredMatch
from prowess.ladder.settings import Settings, pack_floats
from prowess.ladder.store import generations
from prowess.ladder.store.handle import Edits, Handle, Store
from prowess.ladder.store.head import SUPERSEDED, Segment
from prowess.ladder.store.history import STEP, Run, add_checkpoints, add_runs
from prowess.ladder.store.log import RATED_FIELDS
from prowess.ladder.store.rank_index import build_rank_index
from prowess.ladder.store.roster import Member

LARGEST_SEGMENT, SMALLEST_SEGMENT = 4_000_000, 50_000
"""In seats. The first bounds the memory that rating needs."""
GROWTH = 8
"""Each segment is about so many times as long as the next, so that a recent correction need not go far back."""
TAIL = 4000
"""The work in the last matches, which are left in the recent segment so that a late report can be rated in place."""
ROUND = 1000
"""The work of one round of catching up, beyond keeping pace with new reports."""

_RECENT_SECONDS = 60
_MOST_PASSES = 4
_BYTES_AT_ONCE, _PLAYERS_AT_ONCE = 2 * 2**20, 10_000
_DERIVED = ("settings", "players", "learnt", "counts", "reshaped", "recheck", "generation", "segments", "recent")
"""The fields of the ladder's row that belong to a generation."""


class Job(NamedTuple):
    """What to rate, and how the caller takes part."""

    settings: Settings
    edits: Edits
    cut: Position
    concerned: Concerned
    event: int
    """The event that the refunds belong to."""
    writing: Callable[[], AbstractContextManager[Store]]
    commit: Callable[[Store], None]
    """Stores the correction itself, in the transaction that makes the generation the present one."""
    progress: Callable[[int, int], None]


class TooLateError(Exception):
    """A match has arrived that belongs in a part of the new history that is already packed."""


def rebuild(handle: Handle, job: Job) -> Moves:
    tail = TAIL
    while True:
        try:
            return _Generation(handle, job, tail).build()
        except TooLateError:
            tail = stretches.MOST_WORK


class _Generation:
    def __init__(self, handle: Handle, job: Job, tail: int) -> None:
        self.handle, self.job, self.tail, self.backlog = handle, job, tail, True
        with handle.reading() as live:
            self.seen, self.seats_seen = live.head.last_match, live.head.recent
            self.segments, self.first, seats = _kept_segments(live, job.cut)
            self.head = replace(live.head, settings=job.settings.text)
            store = live.seeing(self.head, job.edits)
            self.members = store.roster.everyone()
            self.moves = Moves(stretches.go_back(store, self.members, self.first))
            learnt = stretches.restart_point(store, self.first)[1]
        self.rater = Rater(job.settings, store.roster, learnt, job.concerned)
        # Each seat is read and then written, and each player is worth a few seats.
        self.done, self.total = 0, 2 * seats + 4 * len(self.members) + 1

    def build(self) -> Moves:
        self._advance(0)
        for passes in range(1, _MOST_PASSES + 1):
            for columns, end in self._stretches():
                self._write_segment(columns, end)
            if passes == _MOST_PASSES or not self._take_in_backlog():
                break
        self._write_players()
        frontier: Position | None = self.first
        while frontier:
            with self.job.writing() as live:
                frontier = self._catch_up(live, frontier)
        self.job.progress(self.total, self.total)
        return self.moves

    def _stretches(self) -> Iterator[tuple[Columns, Position]]:
        """The log up to the tail, cut into segments, each with the position at which it ends."""
        pages: list[Columns] = []
        for page in self._pages():
            pages.append(page)
            while sum(len(each.seats) for each in pages) > LARGEST_SEGMENT + stretches.MOST_WORK:
                whole, rest = _cut(Columns.joined(pages), LARGEST_SEGMENT)
                yield whole, _after(whole)
                pages = [rest]
        rest = Columns.joined(pages)
        # Starting points and seasons move every player, which is too much for a round of catching up.
        last_jump = max([FIRST, *[(season.start, 1) for season in self.job.settings.resets]])
        rest = rest.slice(0, max(self._tail_start(rest), len(rest.split(last_jump[0])[0].sizes)))
        # A segment holds a state for each of its players, so it is only worth making if it has many more seats.
        while len(rest.seats) // GROWTH >= max(SMALLEST_SEGMENT, GROWTH * len(self.members)):
            whole, rest = _cut(rest, len(rest.seats) - len(rest.seats) // GROWTH)
            yield whole, _after(whole)
        if (end := max(last_jump, _after(rest))) > self.first:
            yield rest, end

    def _pages(self) -> Iterator[Columns]:
        """Each is read in a transaction of its own, since a long one would keep SQLite from trimming its log."""
        position = self.first
        while position < LAST:
            with self.handle.reading() as live:
                log = live.seeing(live.head, self.job.edits).log
                log.hidden = self.seen + 1, END
                rows, position = log.page(position, LAST, stretches.PAGE, RATED_FIELDS)
            page = Columns.from_rows(rows, RATED_FIELDS)
            self._advance(len(page.seats))
            yield page

    def _tail_start(self, columns: Columns) -> int:
        """How many of the matches come before the tail, which also takes in the last minute if it can."""
        sizes, fresh = columns.sizes[::-1][: stretches.MOST_WORK], self.handle.now() - _RECENT_SECONDS * SECOND
        work = np.cumsum(list(map(work_of, sizes.tolist())))
        is_fresh = columns.column("date")[::-1][: len(sizes)] >= fresh
        return len(columns.sizes) - int(((work <= self.tail) | (is_fresh & (work <= stretches.MOST_WORK))).sum())

    def _new_segment(self, seats: int) -> int:
        with self.handle.writing_aside() as sql:
            id = generations.new_id(sql, self.head.id)
            if self.first > START:
                add_checkpoints(sql, id, [(*self.first, pack_floats(self.rater.learnt))])
        self.segments.append(Segment(id, self.first, seats))
        return id

    def _write_segment(self, columns: Columns, end: Position) -> None:
        rater, id = self.rater, self._new_segment(len(columns.seats))
        rater.run(columns, self.first, end)
        for runs, steps in _batches(chain.from_iterable(rater.runs)):
            with self.handle.writing_aside() as sql:
                add_runs(sql, id, runs)
            self._advance(steps)
        with self.handle.writing_aside() as sql:
            add_checkpoints(sql, id, rater.checkpoints)
        rater.runs, rater.checkpoints, self.first = [], [], end

    def _take_in_backlog(self) -> bool:
        """If a flood of reports has come meanwhile, prepares to rate them as columns too, and says so."""
        with self.handle.reading() as live:
            if live.head.recent - self.seats_seen <= stretches.MOST_WORK:
                return False
            self._arrivals(live)
            self.seats_seen = live.head.recent
            present = live.seeing(live.head, self.job.edits).roster.everyone()
        known = self.rater.roster.by_number
        new = [replace(member, state=None) for member in present if member.number not in known]
        self.rater.roster.adopt(new)
        self.members += new
        self.moves.update({known[member.number]: member.state for member in present})
        return True

    def _arrivals(self, live: Store) -> list[StoredMatch]:
        """The matches that were reported since this was last asked."""
        arrivals, self.seen = live.log.arrived_after(self.seen), live.head.last_match
        if any(match.position < self.first for match in arrivals):
            raise TooLateError
        return arrivals

    def _write_players(self) -> None:
        head, now = self.head, self.handle.now()
        head.generation, head.segments = self._new_segment(0), json.dumps(self.segments)
        head.players, head.recent, head.learnt = 0, 0, pack_floats(self.rater.learnt)
        place = Eligibility(self.job.settings, now).place
        for start in range(0, len(self.members), _PLAYERS_AT_ONCE):
            members = self.members[start : start + _PLAYERS_AT_ONCE]
            for member in members:
                member.joined, (member.place, member.recheck) = False, place(member)
            with self.handle.writing_aside() as sql:
                store = Store(sql, head, now, {})
                store.roster.save_ratings(members)
                self._refund(store, members)
            self._advance(4 * len(members))
        head.recheck = min([END, *[member.recheck or END for member in self.members]])
        places = sorted([member.place for member in self.members if member.place])
        with self.handle.writing_aside() as sql:
            build_rank_index(sql, head, places)

    def _catch_up(self, live: Store, frontier: Position) -> Position | None:
        """Rates on from the frontier, or from a match that has arrived before it. Gives the next frontier, if any."""
        arrivals = self._arrivals(live)
        cut = min([frontier, *[match.position for match in arrivals]])
        store = live.seeing(self.head, self.job.edits)
        store.log.hidden = 0, 0
        first, learnt = frontier, self.job.settings.learnt(self.head.learnt)
        if cut < frontier:
            first, learnt = stretches.restart_point(store, cut)
        # A round rates twice what has just arrived, so that it gains on the reports. The first round does not,
        # since its arrivals are all that came while the segments were written, and would hold the lock too long.
        allowed = ROUND + (0 if self.backlog else 2 * sum([work_of(match.size) for match in arrivals]))
        matches, end, self.backlog = [], LAST, False
        for match in store.log.between(first, LAST):
            if match.position >= frontier:
                if allowed <= 0:
                    end = match.position
                    break
                allowed -= work_of(match.size)
                self.head.recent += match.size
            matches.append(match)
        stretch = Stretch(first, end, learnt, matches)
        _, rated = stretches.rate_in_place(store, stretch, concerned=self.job.concerned, again=cut < frontier)
        save_places(store, rated)
        present = live.roster.stored_states([member.number for member in rated])
        self.moves.update({member: present.get(member.number) for member in rated})
        self._refund(store, rated)
        if end < LAST:
            return end
        self.job.commit(live)
        for name in _DERIVED:
            setattr(live.head, name, getattr(self.head, name))
        live.head.chores |= SUPERSEDED
        live.save()
        return None

    def _refund(self, store: Store, members: Iterable[Member]) -> None:
        numbers = self.job.concerned.players.intersection([member.number for member in members])
        store.events.delete_refunds(self.job.event, numbers)
        store.events.add_refunds(self.moves.refunds(self.job.event, numbers))

    def _advance(self, amount: int) -> None:
        self.done = min(self.done + amount, self.total - 1)
        self.job.progress(self.done, self.total)


def _kept_segments(store: Store, cut: Position) -> tuple[list[Segment], Position, int]:
    """The segments that stay as they are, the position at which they end, and about how many seats follow."""
    head, segments = store.head, list(store.history.segments)
    first, seats = START, head.recent + 2 * (head.staged_to - head.staged_from)
    if not segments:
        return [], START, 2 * head.matches
    # A short segment before the cut is taken along, which keeps the segments few.
    while segments and (
        first == START or first > cut or segments[-1].seats < min(GROWTH // 2 * seats, LARGEST_SEGMENT // 2)
    ):
        last = segments.pop()
        first, seats = last.start, seats + last.seats
    return segments, first, seats


def _cut(columns: Columns, seats: int) -> tuple[Columns, Columns]:
    """The first matches, with about so many seats, and the rest."""
    count = int(columns.starts.searchsorted(seats))
    return columns.slice(0, count), columns.slice(count, len(columns.sizes))


def _after(columns: Columns) -> Position:
    """The position just after the last of the matches."""
    return (columns.matches["date"][-1], columns.matches["number"][-1] + 1) if len(columns.sizes) else START


def _batches(runs: Iterable[Run]) -> Iterator[tuple[list[Run], int]]:
    """As many runs as one short transaction takes, and the number of their steps."""
    batch: list[Run] = []
    size = 0
    for run in runs:
        batch.append(run)
        size += len(run[4])
        if size >= _BYTES_AT_ONCE or len(batch) >= _PLAYERS_AT_ONCE:
            yield batch, size // STEP.size
            batch, size = [], 0
    yield batch, size // STEP.size
