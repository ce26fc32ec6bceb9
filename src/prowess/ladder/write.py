"""The one write path: change the log, rate again from the earliest time affected, store what follows."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from typing import Any

from prowess.ladder import checks
from prowess.ladder.instants import END, FIRST, START, Position
from prowess.ladder.places import Judge
from prowess.ladder.rater import Rater
from prowess.ladder.records import AMENDED, VOIDED, StoredMatch
from prowess.ladder.roster import Member
from prowess.ladder.settings import Head, Settings, pack_floats, unpack_floats
from prowess.ladder.store.schema import TABLES
from prowess.ladder.store.sql import Sql
from prowess.ladder.trails import Spot, Step, Trails
from prowess.ladder.view import View
from prowess.model.errors import ConflictError

_CHANGING = tuple(TABLES["ladders"])[2:]
_SAVE_HEAD = f"UPDATE ladders SET {', '.join(f'{name} = ?' for name in _CHANGING)} WHERE id = ?"


class Write(View):
    """A transaction that holds the ladder's lock."""

    def __init__(self, sql: Sql, head: Head, now: int, fences: dict[int, Sequence[bytes]]) -> None:
        super().__init__(sql, head, now, fences)
        self.touched: dict[Member, bytes | None] = {}
        """The players to place and store again, each with the state that they had."""
        self.changed = False
        self.refence = False
        """Set to choose all the board's fences anew, since they hold names."""
        self.rechecks = 2000
        """How many overdue places to bring up to date on the way."""

    def configure(self, settings: Settings) -> None:
        self.settings, self.head.settings, self.changed = settings, settings.text, True
        self.trails, self.roster.exact = Trails(self.sql, self.head.id, settings), settings.exact_names

    def note(
        self,
        kind: str,
        by: str,
        reason: str,
        match: str | None = None,
        player: Member | None = None,
        **details: Any,
    ) -> int:
        """Adds an event to the audit trail, and gives its number."""
        by, reason = checks.text(by, "by"), checks.text(reason, "a reason", checks.MAX_REASON_LENGTH)
        self.head.events += 1
        event = (
            self.head.events,
            kind,
            self.now,
            by,
            reason,
            match,
            player and player.number,
            json.dumps(details),
        )
        self.sql.insert("events", [(self.head.id, *event)])
        self.changed = True
        return self.head.events

    def touch(self, members: Iterable[Member]) -> None:
        for member in members:
            self.touched.setdefault(member, member.state)

    def seen(self, numbers: Iterable[int], date: int) -> None:
        """Notes that loaded players have a match at this date."""
        for account in map(self.roster.account, numbers):
            if date < account.earliest:
                account.earliest = date

    def add(self, matches: Sequence[StoredMatch]) -> dict[Spot, Step]:
        """Stores and rates new matches, which were `seen`. Gives those of their steps that are at hand."""
        matches = sorted(matches)
        self.sql.insert("matches", matches)
        first, latest = matches[0], self.head.latest
        self.head.latest = max(latest, matches[-1].date)
        if first.date < latest:
            return self.rerate(first.position)
        rater = self.appender()
        rater.rate(matches)
        self.keep_learnt(rater)
        return rater.steps

    def amend(self, old: StoredMatch, new: StoredMatch, by: str, reason: str, by_import: bool = False) -> int:
        """Stores another version of a match whose players are loaded, without rating again."""
        new = new._replace(number=old.number, flags=new.flags | old.flags & VOIDED | AMENDED)
        self.seen(new.players, new.date)
        self.head.latest = max(self.head.latest, new.date)
        self.log.replace(old, new)
        return self.note("amend", by, reason, old.id, before=old.to_dict(), after=new.to_dict(), by_import=by_import)

    def appender(self, cut: Position | None = None) -> Rater:
        system = self.settings.system
        if system.revision != self.settings.revision:
            raise ConflictError(
                f"the ladder {self.head.name!r} is rated by revision {self.settings.revision} of {system.name}, "
                f"and this Prowess has revision {system.revision}. To rate it again with that, run "
                f"`prowess ladder switch {self.head.name}`; with --dry-run it shows who would move"
            )
        self.changed = True
        return Rater(self, unpack_floats(self.head.learnt), self.touched, cut)

    def keep_learnt(self, rater: Rater) -> None:
        self.head.learnt = pack_floats(rater.learnt)

    def restart(self, members: Sequence[Member]) -> None:
        """Takes players back to their starting points. Their matches then need rating again."""
        rater = self.appender(START)
        rater.meet(members)
        rater.start(members)

    def rerate(self, cut: Position, also: Iterable[Member] = ()) -> dict[Spot, Step]:
        """Rates again from a position on. `also` are players who are no longer in a match after it."""
        if self.head.learnt or self.settings.system.learnt:
            checkpoint = self.trails.rewind_checkpoints(cut)
            cut = (checkpoint[0], checkpoint[1] + 1) if checkpoint else FIRST
            self.head.learnt = checkpoint[2] if checkpoint else pack_floats(self.settings.system.learnt)
        rater = self.appender(cut)
        rater.meet(also)
        rater.run_from(cut)
        self.keep_learnt(rater)
        return rater.steps

    def rerate_everything(self) -> None:
        self.restart(self.roster.everyone())
        self.rerate(FIRST)

    def finish(self) -> None:
        """Stores the players, the board and the ladder's row."""
        if not self.changed:
            return
        head, board = self.head, self.stored_board()
        overdue = head.recheck <= self.now
        self.touch(self.due(self.rechecks))
        place = Judge(self.settings, self.now).place
        rescheduled: list[Member] = []
        others: list[Member] = []
        for member in self.touched:
            old, recheck = member.place, member.recheck
            member.place, member.recheck = place(member)
            board.move(old, member.place)
            (others if member.recheck == recheck else rescheduled).append(member)
        head.recheck = min([head.recheck, *[member.recheck or END for member in rescheduled]])
        self.roster.save(others, rescheduled)
        head.version += 1
        head.players = self.roster.size
        board.save(self.refence)
        if overdue:
            soonest = "SELECT min(recheck) FROM players WHERE ladder = ? AND recheck IS NOT NULL"
            head.recheck = self.sql.run(soonest, head.id)[0][0] or END
        self.sql.change("ladders", _SAVE_HEAD, *[getattr(head, name) for name in _CHANGING], head.id)


def insert_head(sql: Sql, name: str, settings: Settings) -> None:
    """Makes an empty ladder."""
    sql.run(sql.lock_database)
    if sql.run("SELECT 1 FROM ladders WHERE name = ?", name):
        raise ConflictError(f"there is already a ladder {name!r}")
    id = (sql.run("SELECT max(id) FROM ladders")[0][0] or 0) + 1
    sql.insert("ladders", [astuple(Head(id, name, settings.text, learnt=pack_floats(settings.system.learnt)))])
