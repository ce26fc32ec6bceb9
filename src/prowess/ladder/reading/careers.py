"""What comes from a player's whole history: their curve, their rivals, and their meetings with another."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prowess.ladder.instants import SECOND, cursor_of
from prowess.ladder.reading.describing import steps_in
from prowess.ladder.store.handle import Store
from prowess.ladder.store.history import DREW, FIRST_SIDE, LOST, MANY_SIDES, NO_DATE, STEP_COLUMNS, WON
from prowess.ladder.store.roster import Member
from prowess.queries.curves import curve_of
from prowess.queries.results import Rival
from prowess.queries.source import Curve, Formats, Meetings
from prowess.systems.conduct import GUEST, PENALISED

Array = NDArray[Any]
Field = dict[int, tuple[int, float]]
"""The side and rank of each account that a match rated."""

SEATS_FOR_RIVALS = 2000
"""In matches of teams and in races, rivals are looked for among so many of a player's latest fellow players."""

_STEP = np.dtype(STEP_COLUMNS)
_KEPT = 32
"""How many players' histories stay in memory."""
_SEATS_KEPT = 200_000


class Careers:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._read: dict[int, Array] = {}
        self._fields_read: dict[int, Field] = {}
        self._seats_kept = 0
        self.last_read: tuple[int, bytes] = (0, b"")
        """The number of the player whose history was read last, and all its steps."""

    def curve(self, member: Member, points: int | None) -> Curve:
        steps = self._rated_steps(member.number)
        times = np.where(steps["marks"] & NO_DATE, np.nan, steps["date"] / SECOND)
        return curve_of(times, steps["after"], steps["deviation"], points)

    def formats(self, member: Member) -> Formats:
        steps = self._rated_steps(member.number)
        games = steps[steps["number"] > 0]
        left = (games["verdict"] == PENALISED) & (games["result"] != MANY_SIDES)
        losses, draws, wins, races = np.bincount(np.where(left, LOST, games["result"]), minlength=4).tolist()
        return Formats(wins, draws, losses, races)

    def meetings(self, first: Member, second: Member, limit: int) -> Meetings:
        steps, results = self._met(first, second.number)
        losses, draws, wins = np.bincount(results, minlength=3).tolist()
        latest = steps[::-1][:limit]
        return Meetings(wins, draws, losses, list(map(cursor_of, latest[["date", "number"]].tolist())))

    def rivals(self, member: Member, limit: int) -> list[Rival]:
        steps, roster = self._rated_steps(member.number), self._store.roster
        plain = _plain_duels(steps)
        others, records = steps["number"][~plain & (steps["number"] > 0)][::-1], self._duel_records(steps, plain, limit)
        latest = list(self._latest_fields(others))
        for field in latest:
            for opponent, theirs in field.items():
                if (result := _result(field[member.number], theirs)) != MANY_SIDES:
                    records[opponent][result] += 1
        roster.load_numbers(records)
        best = sorted(records, key=lambda number: (-sum(records[number]), roster.by_number[number].name))[:limit]
        if len(latest) < len(others):
            records = {number: np.bincount(self._met(member, number)[1], minlength=3).tolist() for number in best}
            best.sort(key=lambda number: (-sum(records[number]), roster.by_number[number].name))
        return [Rival(roster.by_number[each].name, roster.by_number[each].shown, *records[each][::-1]) for each in best]

    def _duel_records(self, steps: Array, plain: Array, limit: int) -> dict[int, list[int]]:
        """Losses, draws and wins by opponent. If all games were plain duels, only of those who can be rivals."""
        opponents, index, counts = np.unique(steps["opponent"][plain], return_inverse=True, return_counts=True)
        records = np.bincount(3 * index + steps["result"][plain], minlength=3 * len(opponents)).reshape(-1, 3)
        if len(counts) > limit > 0 and (plain | (steps["number"] == 0)).all():
            kept = counts >= np.sort(counts)[-limit]
            opponents, records = opponents[kept], records[kept]
        return defaultdict(lambda: [0, 0, 0], zip(opponents.tolist(), records.tolist(), strict=True))

    def _latest_fields(self, numbers: Array) -> Iterator[Field]:
        seats, start, count = 0, 0, 8
        while seats < SEATS_FOR_RIVALS and start < len(numbers):
            fields = self._fields(numbers[start : start + count].tolist())
            yield from fields
            seats, start = seats + sum(map(len, fields)), start + count
            count = max(8, (SEATS_FOR_RIVALS - seats) * start // seats + 1)

    def _fields(self, numbers: list[int]) -> list[Field]:
        """The fields of these matches. They are kept, since rivals have their matches in common."""
        if self._seats_kept > _SEATS_KEPT:
            self._fields_read, self._seats_kept = {}, 0
        store = self._store
        matches = store.log.numbered([number for number in numbers if number not in self._fields_read]).values()
        seatings = [match.seating() for match in matches]
        store.roster.load_numbers([number for seating in seatings for number in seating.players])
        # Only in a match with a leaver, a guest or players' details can some be rated and others not.
        doubtful = [
            match
            for match, seating in zip(matches, seatings, strict=True)
            if any(seating.marks) or (match.details and "played" in match.details)
        ]
        steps, in_doubt = steps_in(store, doubtful, {}), {match.number for match in doubtful}
        for match, seating in zip(matches, seatings, strict=True):
            accounts = [store.roster.account(number).number for number in seating.players]
            self._seats_kept += len(accounts)
            self._fields_read[match.number] = {
                account: (side, seating.ranks[side])
                for account, side, marks in zip(accounts, seating.sides, seating.marks, strict=True)
                if match.number not in in_doubt or (not marks & GUEST and steps[account, match.number].rated)
            }
        return [self._fields_read[number] for number in numbers]

    def _met(self, member: Member, other: int) -> tuple[Array, Array]:
        """The member's steps in which they met another player, and their result against that player in each."""
        ours = self._rated_steps(member.number)
        if (_plain_duels(ours) | (ours["number"] == 0)).all():
            met = ours[ours["opponent"] == other]
            return met, met["result"]
        theirs = self._rated_steps(other)
        ours, theirs = (
            one[np.isin(one["number"], two["number"]) & (one["number"] > 0)]
            for one, two in ((ours, theirs), (theirs, ours))
        )
        results, many = ours["result"].copy(), np.flatnonzero(ours["result"] == MANY_SIDES)
        results[(ours["marks"] ^ theirs["marks"]) & FIRST_SIDE == 0] = MANY_SIDES
        fields = self._fields(ours["number"][many].tolist())
        results[many] = [_result(field[member.number], field[other]) for field in fields]
        return ours[results < MANY_SIDES], results[results < MANY_SIDES]

    def _rated_steps(self, player: int) -> Array:
        if player not in self._read:
            if len(self._read) >= _KEPT:
                self._read.clear()
            self.last_read = player, self._store.history.whole(player)
            steps = np.frombuffer(self.last_read[1], _STEP)
            rated = steps["verdict"] <= PENALISED
            self._read[player] = steps if rated.all() else steps[rated]
        return self._read[player]


def _result(ours: tuple[int, float], theirs: tuple[int, float]) -> int:
    """The result between two entries of a `Field`. Team-mates have none, which is MANY_SIDES as in a step."""
    if ours[0] == theirs[0]:
        return MANY_SIDES
    return WON if ours[1] < theirs[1] else LOST if ours[1] > theirs[1] else DREW


def _plain_duels(steps: Array) -> Array:
    """The duels that the player did not leave. The opponent was rated too, so the step tells all."""
    plain: Array = (steps["opponent"] > 0) & (steps["verdict"] < PENALISED)
    return plain
