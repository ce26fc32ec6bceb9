"""One pass forward through the log: starting points, matches and new seasons. It reads and writes no database."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from math import nan
from operator import attrgetter
from typing import TYPE_CHECKING, Union

from prowess.engine.drivers import AFTER, BEFORE, DRIFT, VERDICT
from prowess.engine.live import run_match
from prowess.ladder.instants import SECOND, START, Position
from prowess.ladder.rating.counting import Concerned, why_left_out
from prowess.ladder.rating.starts import Starts, loaded_after, reset, starts_of
from prowess.ladder.records import HOME, UNDATED, StoredMatch, StoredSeats
from prowess.ladder.settings import Settings, pack_floats
from prowess.ladder.store import history
from prowess.ladder.store.history import Checkpoint, Run, Spot, Step, one_step
from prowess.ladder.store.roster import Member, StoredRoster
from prowess.model import codec
from prowess.rating import DEVIATION, VALUE, Row
from prowess.systems.conduct import GUEST, LEFT, RATED

if TYPE_CHECKING:
    from prowess.ladder.columns import Columns

Matches = Union[Sequence[StoredMatch], "Columns"]
"""In rated order. A list is rated match by match, into the recent segment's form, and columns into long runs."""

CHECKPOINT_EVERY = 32
"""In the recent segment, what the system has learnt is kept after each match whose number is a multiple of this."""


class Rater:
    """Changes the `state` and `earliest` of the roster's members, who must be loaded, and collects their history."""

    def __init__(
        self, settings: Settings, roster: StoredRoster, learnt: Row, concerned: Concerned | None = None
    ) -> None:
        self.settings, self.roster, self.learnt = settings, roster, learnt
        self.concerned = concerned or Concerned()
        self.keeps_history = True
        self.runs: list[Iterable[Run]] = []
        self.checkpoints: list[Checkpoint] = []
        self.steps: dict[Spot, Step] = {}
        """The steps of the matches that were rated one by one."""

    def run(self, matches: Matches, first: Position, end: Position) -> None:
        """Goes from one position up to another. `matches` are all that lie between them."""
        if first == START:
            self._start()
        for count, season in enumerate(self.settings.resets, 1):
            if first <= (season.start, 0) < end:
                earlier, matches = _split(matches, season.start)
                self._rate(earlier)
                if first < (season.start, 0):
                    self.checkpoints.append((season.start, 0, pack_floats(self.learnt)))
                self._begin_season(count, season.start, season.keep)
        self._rate(matches)

    def _rate(self, matches: Matches) -> None:
        if isinstance(matches, list):
            rows: dict[Member, Row] = {}
            self.runs.append([run for match in matches for run in self._rate_match(match, rows)])
        else:
            from prowess.ladder.rating.bulk import rate_columns

            arguments = self.settings, self.roster, self.learnt, self.concerned
            runs = rate_columns(matches, *arguments, self.keeps_history)  # type: ignore[arg-type]
            self.runs.append(runs)

    def _rate_match(self, match: StoredMatch, rows: dict[Member, Row]) -> list[Run]:
        seating, settings, date = match.seating(), self.settings, match.date
        accounts = list(map(self.roster.account, seating.players))
        for account in accounts:
            account.earliest = min(account.earliest, date)
            if account not in rows:
                blank = settings.system.rating_type.blank_row
                rows[account] = blank() if account.state is None else settings.row(account.state)
        if self.concerned.subjects and date >= self.concerned.since:
            numbers = [account.number for account in accounts]
            if self.concerned.subjects.intersection([*numbers, *seating.players]):
                self.concerned.players.update(numbers)
        if why_left_out(match, seating, accounts):
            return []
        details, earlier = match.read_details(), [rows[account][VALUE] for account in accounts]
        played, parties, stats = codec.seat_details(details, len(accounts)) if details else ((), (), ())
        named = codec.match_details(details)
        expected, draw, entries = run_match(
            settings.system, self.learnt, [rows[account] for account in accounts], seating.sides, seating.ranks,
            marks=seating.marks, points=seating.points, time=nan if match.flags & UNDATED else date / SECOND,
            home=bool(match.flags & HOME), played=played, parties=parties, stats=stats,
            context=named["context"], duration=named["duration"], weight=named["weight"],
        )  # fmt: skip
        if self.learnt and match.number % CHECKPOINT_EVERY == 0:
            self.checkpoints.append((date, match.number + 1, pack_floats(self.learnt)))
        runs: list[Run] = []
        for seat, (account, entry) in enumerate(zip(accounts, entries, strict=True)):
            if not seating.marks[seat] & GUEST:
                opponent = accounts[1 - seat].number if len(accounts) == 2 else 0
                figures = entry[BEFORE], entry[AFTER + VALUE], entry[AFTER + DEVIATION]
                step = self.steps[account.number, match.number] = Step(
                    date, match.number, opponent, expected, draw, *figures, int(entry[VERDICT]),
                    *_result_and_marks(match, seating, seat), entry[DRIFT],
                )  # fmt: skip
                account.state = pack_floats(entry[AFTER:])
                runs.append((account.number, date, match.number, account.state, one_step(earlier[seat], step)))
        return runs

    def _start(self) -> None:
        starts = Starts(self.settings.system)
        rows = {account: starts.row(start) for account, start in starts_of(self.roster).items()}
        self.runs.append([_jump(account, START, row[VALUE], row) for account, row in rows.items()])

    def _begin_season(self, count: int, date: int, keep: float) -> None:
        system, runs = self.settings.system, []
        newcomer, starts, seeded = system.knowing(self.learnt).rating(), Starts(system), starts_of(self.roster)
        for member in self.roster.everyone():
            if member.state is None:
                continue
            # A starting point that was loaded later is not reset, unless a match has built on it.
            start = seeded.get(member)
            if start and loaded_after(start, count) and member.state == pack_floats(starts.row(start)):
                continue
            row = self.settings.row(member.state)
            before = row[VALUE]
            reset(system, newcomer, row, keep)
            runs.append(_jump(member, (date, 0), before, row))
        self.runs.append(runs)


def _split(matches: Matches, date: int) -> tuple[Matches, Matches]:
    """The matches before a date, and the rest."""
    if isinstance(matches, list):
        count = bisect_left(matches, date, key=attrgetter("date"))
        return matches[:count], matches[count:]
    return matches.split(date)  # type: ignore[union-attr]


def _result_and_marks(match: StoredMatch, seating: StoredSeats, seat: int) -> tuple[int, int]:
    side, result = seating.sides[seat], history.MANY_SIDES
    if len(seating.ranks) == 2:
        ours, theirs = seating.ranks[side], seating.ranks[1 - side]
        result = history.WON if ours < theirs else history.LOST if ours > theirs else history.DREW
    marks = history.QUIT if seating.marks[seat] & LEFT else 0
    return result, marks | (history.NO_DATE if match.flags & UNDATED else 0) | (0 if side else history.FIRST_SIDE)


def _jump(member: Member, position: Position, before: float, row: Row) -> Run:
    """Gives a player a row that comes from no match."""
    member.state = pack_floats(row)
    marks = history.NO_DATE if position == START else 0
    step = Step(*position, 0, nan, nan, before, row[VALUE], row[DEVIATION], RATED, history.MANY_SIDES, marks)
    return member.number, *position, member.state, one_step(before, step)
