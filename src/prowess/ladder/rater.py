"""Takes a stretch of the corrected log through the engine, and keeps what comes out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import nan
from typing import Any

from prowess.engine.drivers import AFTER
from prowess.engine.live import run_match
from prowess.ladder.instants import LAST, SECOND, START, Position
from prowess.ladder.records import HOME, SEAT, UNDATED, StoredMatch
from prowess.ladder.roster import Member
from prowess.ladder.settings import pack_floats
from prowess.ladder.starts import Starts, loaded_after
from prowess.ladder.trails import CHECKPOINT_EVERY, HEADER, RUN_LENGTH, Run, Spot, Step, run_of
from prowess.ladder.view import View
from prowess.rating import VALUE, Row
from prowess.systems.conduct import GUEST, RATED

MANY = 2000
"""From so many participants on, working on columns repays loading Polars and NumPy."""
AT_ONCE = 500_000
_SEATS = StoredMatch._fields.index("seats")


class Rater:
    """One pass forward through matches.

    With a `cut`, each player is first taken back to that position. `touched` gains each player whose
    state may change, with the state that they had.
    """

    def __init__(
        self, view: View, learnt: Row, touched: dict[Member, bytes | None], cut: Position | None = None
    ) -> None:
        self.view, self.learnt, self._touched, self._cut = view, learnt, touched, cut
        self._met: set[Member] = set()
        self.steps: dict[Spot, Step] = {}
        """The steps of the last matches that were rated one by one."""

    def meet(self, members: Iterable[Member]) -> None:
        """Makes players ready to be rated."""
        new = [member for member in dict.fromkeys(members) if member not in self._met]
        self._met.update(new)
        for member in new:
            self._touched.setdefault(member, member.state)
        if self._cut is not None:
            self.view.trails.rewind([member for member in new if member.state is not None], self._cut)

    def start(self, members: Iterable[Member]) -> None:
        """Gives players who have no history their starting points."""
        starts, runs = Starts(self.view.settings.system), []
        for member in members:
            if member.start is not None:
                row = starts.row(member.start)
                runs.append(self._jump(member, START, row[VALUE], row))
        self.view.trails.add(runs)

    def run_from(self, first: Position) -> None:
        """Rates every stored match, and begins every season, from a position on."""
        for count, reset in enumerate(self.view.settings.resets, 1):
            if (reset.start, 0) >= first:
                self._run_between(first, (reset.start, 0))
                self._begin_season(count, reset.start, reset.keep)
                first = (reset.start, 1)
        self._run_between(first, LAST)

    def rate(self, rows: Sequence[Any]) -> None:
        """Rates rows of `matches`, which are in order and within one season."""
        if sum([len(row[_SEATS]) for row in rows]) >= MANY * SEAT.size:
            from prowess.ladder import bulk

            bulk.rate(self, bulk.Columns.from_rows(rows))
        else:
            self._rate_one_by_one(list(map(StoredMatch._make, rows)))

    def _run_between(self, first: Position, end: Position) -> None:
        for rows in self.view.log.pages(first, end, AT_ONCE):
            self.rate(rows)

    def _rate_one_by_one(self, matches: Sequence[StoredMatch]) -> None:
        view, learnt = self.view, self.learnt
        system, packing, account = view.settings.system, view.settings.row, view.roster.account
        seatings = [list(SEAT.iter_unpack(match.seats)) for match in matches]
        numbers = {seat[0] for seats in seatings for seat in seats}
        view.roster.load_numbers(numbers)
        members = set(map(account, numbers))
        self.meet(members)
        blank = system.rating_type.blank_row
        rows = {member: list(packing.unpack(member.state)) if member.state else blank() for member in members}
        packed: dict[Member, list[bytes]] = defaultdict(list)
        checkpoints = []
        self.steps = {}
        for (_, date, number, _, flags, _, context, duration), seats in zip(matches, seatings, strict=True):
            if view.exclusion(date, flags, seats):
                continue
            players, sides, ranks, points, marks = zip(*seats, strict=True)
            if len(seats) > sides[-1] + 1:
                ranks, points = (tuple(dict(zip(sides, each, strict=True)).values()) for each in (ranks, points))
            seated = list(map(account, players))
            expected, draw, trail = run_match(
                system, learnt, [rows[member] for member in seated], sides, ranks,
                marks=marks, points=points, time=nan if flags & UNDATED else date / SECOND,
                home=bool(flags & HOME), context=context, duration=duration,
            )  # fmt: skip
            for member, mark, entry in zip(seated, marks, trail, strict=True):
                if not mark & GUEST:
                    header, row = (date, number, expected, draw, *map(float, entry[:AFTER])), entry[AFTER:]
                    self.steps[member.id, date, number] = Step(*header, row)  # type: ignore[call-arg, arg-type]
                    member.state = packing.pack(*row)
                    packed[member].append(HEADER.pack(*header) + member.state)
            if learnt and number % CHECKPOINT_EVERY == 0:
                checkpoints.append((date, number, pack_floats(learnt)))
        view.trails.add(
            run_of(member, steps[start : start + RUN_LENGTH])
            for member, steps in packed.items()
            for start in range(0, len(steps), RUN_LENGTH)
        )
        view.trails.add_checkpoints(checkpoints)

    def _begin_season(self, count: int, date: int, keep: float) -> None:
        view, runs = self.view, []
        starts, everyone = Starts(view.settings.system), view.roster.everyone()
        self.meet(everyone)
        for member in everyone:
            if member.state is None:
                continue
            # A starting point that was loaded later is not reset, unless a match has built on it.
            untouched = member.start and member.state == pack_floats(starts.row(member.start))
            if member.start and untouched and loaded_after(member.start, count):
                continue
            row = list(view.settings.row.unpack(member.state))
            before = row[VALUE]
            starts.reset(row, keep)
            runs.append(self._jump(member, (date, 0), before, row))
        view.trails.add(runs)
        if self.learnt:
            view.trails.add_checkpoints([(date, 0, pack_floats(self.learnt))])

    def _jump(self, member: Member, position: Position, before: float, row: Row) -> Run:
        """Gives a player a row that comes from no match."""
        member.state = self.view.settings.row.pack(*row)
        return run_of(member, [HEADER.pack(*position, nan, nan, RATED, 0.0, before) + member.state])
