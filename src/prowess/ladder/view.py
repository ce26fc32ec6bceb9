"""One ladder as one transaction sees it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from prowess.ladder.board import FIRST_FENCES, Board, unpack_fences
from prowess.ladder.places import Judge
from prowess.ladder.records import SEAT, VOIDED, Log, StoredMatch
from prowess.ladder.roster import Member, Roster
from prowess.ladder.settings import Head, parse_settings
from prowess.ladder.store.sql import Sql
from prowess.ladder.trails import Spot, Step, Trails
from prowess.queries.results import Change, RatedMatch
from prowess.rating import DEVIATION, VALUE, Rating
from prowess.systems.base import System
from prowess.systems.conduct import AS_GUEST, GUEST, PENALISED, VERDICTS

VOID, BANNED, SELF_MATCH = "voided", "a player is banned", "two of its players were merged into one"


class View:
    """`fences` keeps the board's fences, by version, from one transaction to the next."""

    def __init__(self, sql: Sql, head: Head, now: int, fences: dict[int, Sequence[bytes]]) -> None:
        self.sql, self.head, self.now, self._fences = sql, head, now, fences
        self.settings = parse_settings(head.settings)
        self.roster = Roster(sql, head.id, head.players, self.settings.exact_names)
        self.log = Log(sql, head.id)
        self.trails = Trails(sql, head.id, self.settings)
        self.overdue = 0
        """How many places had to be judged again in memory."""

    @cached_property
    def system(self) -> System:
        return self.head.system()

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.settings, self.now)

    @cached_property
    def board(self) -> Board:
        """The standings now. Take it before reading any player's `place`."""
        board, due = self.stored_board(), self.due()
        board.suppose([(member, self.judge.place(member)[0]) for member in due])
        self.overdue = len(due)
        return board

    def stored_board(self) -> Board:
        fences = self._fences.get(self.head.fenced) if self.head.fenced else FIRST_FENCES
        if fences is None:
            fences = unpack_fences(self.sql.run("SELECT places FROM fences WHERE ladder = ?", self.head.id)[0][0])
            self._fences.clear()
            self._fences[self.head.fenced] = fences
        return Board(self.sql, self.roster, self.head, fences)

    def due(self, limit: int = 2**62) -> list[Member]:
        """The players whose stored place may no longer hold."""
        if self.head.recheck > self.now:
            return []
        condition = "ladder = ? AND recheck <= ? ORDER BY recheck LIMIT ?"
        return self.roster.select(condition, self.head.id, self.now, limit)

    def rating(self, member: Member | None) -> Rating:
        if member is None or member.state is None:
            return self.system.rating()
        return self.system.rating_type.from_row(self.settings.row.unpack(member.state))

    def exclusion(self, date: int, flags: int, seats: Sequence[Sequence[Any]]) -> str | None:
        """Why a match, whose players are loaded, is left out of the corrected log."""
        if flags & VOIDED:
            return VOID
        numbers = {seat[0] for seat in seats}
        accounts = set(map(self.roster.account, numbers))
        for account in accounts:
            if account.banned_at(date):
                return BANNED
        return SELF_MATCH if len(accounts) < len(numbers) else None

    def load_players(self, matches: Iterable[StoredMatch]) -> None:
        self.roster.load_numbers([number for match in matches for number in match.players])

    def steps_in(self, matches: Sequence[StoredMatch]) -> dict[Spot, Step]:
        self.load_players(matches)
        account = self.roster.account
        return self.trails.at({(account(one).id, *match.position) for match in matches for one in match.players})

    def describe(self, matches: Sequence[StoredMatch]) -> list[RatedMatch]:
        steps = self.steps_in(matches)
        return [RatedMatch(**self.facts(match, steps)) for match in matches]

    def facts(self, match: StoredMatch, steps: Mapping[Spot, Step]) -> dict[str, Any]:
        """The fields of a RatedMatch."""
        account, seats = self.roster.account, list(SEAT.iter_unpack(match.seats))
        changes, odds, rated = [], None, False
        for number, side, _, _, marks in seats:
            member = account(number)
            step = None if marks & GUEST else steps.get((member.id, match.date, match.number))
            if step is None:
                why = VERDICTS[AS_GUEST] if marks & GUEST else self.exclusion(match.date, match.flags, seats)
                changes.append(Change(member.name, member.shown, side, None, None, None, None, why))
                continue
            odds, why = odds or step.odds, unrated(step)
            rated |= why is None
            numbers = step.before, step.row[VALUE], step.drift, step.row[DEVIATION]
            changes.append(Change(member.name, member.shown, side, *numbers, why))
        if not rated:
            reasons = [change.unrated for change in changes if change.unrated != VERDICTS[AS_GUEST]]
            why = self.exclusion(match.date, match.flags, seats) or (reasons or [VERDICTS[AS_GUEST]])[0]
        facts = match.content(lambda number: account(number).name)
        facts.update(
            id=match.id,
            voided=bool(match.flags & VOIDED),
            unrated=None if rated else why,
            odds=odds,
            players=changes,
        )
        return facts


def unrated(step: Step) -> str | None:
    return None if step.verdict <= PENALISED else VERDICTS[int(step.verdict)]
