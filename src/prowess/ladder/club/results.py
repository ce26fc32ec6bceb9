"""Entering, undoing, confirming and disputing results."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain

from prowess.ladder import Database, Ladder, checks
from prowess.ladder.club.decisions import NEWCOMER, decide
from prowess.ladder.club.entries import Actor, ClubResult, as_match, from_json, to_json
from prowess.ladder.club.members import accounts
from prowess.ladder.club.repeats import among_the_same_players, days_around, same_result, same_sides
from prowess.ladder.club.rights import Rights, require
from prowess.ladder.instants import BEGINNING, SECOND
from prowess.ladder.store import club as store
from prowess.ladder.store.sql import Sql
from prowess.ladder.transfer.same_games import find_imported
from prowess.model.errors import ConflictError, NotFoundError
from prowess.model.match import Match
from prowess.model.names import name_key
from prowess.model.times import to_datetime, to_seconds

REPEAT_MINUTES = 30
"""The same sides, entered again within this time, may be the same game whatever its date."""

LONGEST_NOTE = 500

_LATEST_MATCHES = 30
_CHANGED = "this result has been changed or taken back since you opened it"


class ClubResults:
    """A ladder's results, as one person may act on them."""

    def __init__(self, database: Database, ladder: Ladder, actor: Actor) -> None:
        self._database, self._ladder, self._actor = database, ladder, actor
        self._name, self._now = ladder.name, database.clock()

    @cached_property
    def rights(self) -> Rights:
        return Rights(self._ladder, self._actor, self._now)

    def find(self, id: str) -> ClubResult | None:
        with self._database.reading() as sql:
            entry = store.find_entry(sql, self._name, checks.text(id, "a match id"))
            disputes = store.disputes_of(sql, self._name, id)
        rated = None
        with suppress(NotFoundError):
            rated = self._ladder.match(id)
        if rated:
            match = as_match(rated)
        elif entry and entry.waiting:
            match = from_json(entry.waiting)
        else:
            return None
        named = [*chain.from_iterable(match.sides), *(dispute.player for dispute in disputes)]
        named += filter(None, [entry.player, entry.confirmer] if entry else [])
        return ClubResult(
            id, match, rated, entry, disputes, dict(zip(named, accounts(self._ladder, named), strict=True))
        )

    def get(self, id: str) -> ClubResult:
        if result := self.find(id):
            return result
        raise NotFoundError("there is no such result: it may have been taken back")

    def waiting(self) -> list[ClubResult]:
        """The results that wait for confirmation: all of them for an admin, and their own for a member."""
        with self._database.reading() as sql:
            entries = store.waiting_entries(sql, self._name)
        if entries and not self._actor.admin:
            # Every page of a member's asks for these, so the other members' results are not loaded.
            players = {entry.match: list(chain(*from_json(entry.waiting or "").sides)) for entry in entries}
            own = self.rights.own_names(set(chain(*players.values())))
            entries = [entry for entry in entries if not own.isdisjoint(players[entry.match])]
        return [result for entry in entries if (result := self.find(entry.match)) and result.waiting]

    def to_confirm(self) -> list[ClubResult]:
        return [result for result in self.waiting() if self.rights.why_not_confirm(result) is None]

    def disputed(self) -> list[ClubResult]:
        """The results that an admin has still to decide on, oldest first."""
        with self._database.reading() as sql:
            ids = dict.fromkeys(dispute.match for dispute in store.open_disputes(sql, self._name))
        return [result for result in map(self.find, ids) if result and not result.voided]

    def repeats(self, match: Match) -> list[ClubResult]:
        """The results between the same sides that may be this very game, the latest saved first.

        They were saved minutes ago, or typed in for the same day, or by someone else for a day before or after with
        the same outcome.
        """
        info, since = self._ladder.info(), self._now - REPEAT_MINUTES * 60
        day = info.local(match.date or to_datetime(self._now)).date()
        start, end = days_around(day, info.zone)
        with self._database.reading() as sql:
            entries = store.entries_since(sql, self._name, min(since, start.timestamp()))
        saved = {entry.match: entry.entered for entry in entries}
        ids = among_the_same_players(self._ladder, match, saved, start, end)
        ids |= {entry.match for entry in entries if entry.waiting or entry.entered >= since}
        for other in self._ladder.matches(_LATEST_MATCHES).matches:
            if to_seconds(other.date) >= since and len(other.players) == sum(map(len, match.sides)):
                saved.setdefault(other.id, to_seconds(other.date))
                ids.add(other.id)

        def may_be_it(result: ClubResult) -> bool:
            if result.voided or not same_sides(result.match, match, self._key):
                return False
            apart = abs(info.local(result.match.date or start).date() - day).days
            if saved[result.id] >= since or apart == 0:
                return True
            return apart == 1 and not self.rights.entered(result) and self.agrees(result, match)

        found = map(self.find, sorted(ids, key=saved.__getitem__, reverse=True))
        return [result for result in found if result and may_be_it(result)]

    def agrees(self, result: ClubResult, match: Match) -> bool:
        """Whether the two have the same sides and the same outcome."""
        return same_result(result.match, match, self._key)

    def imported_as(self, match: Match, after: float | None = None) -> ClubResult | None:
        """A row of a file that may be this very game. With `after`, only one that was imported since that time."""
        with self._ladder.reading() as source:
            id = find_imported(source.store, match, BEGINNING if after is None else round(after * SECOND))
        return self.find(id) if id else None

    def enter(self, match: Match) -> None:
        """Records a new match. On a ladder that requires confirmation, a member's match waits for that."""
        require(self.rights.why_not_enter(match))
        id = checks.name(match.id, "a match id")
        if self.find(id):
            raise ConflictError("this result was saved a moment ago")
        if self._needs_confirmation:
            with self._database.writing() as sql:
                self._hold(sql, id, match)
        else:
            entry = store.EntryRow(id, self._actor.player, self._actor.key_id, self._now)
            self._ladder.record(match, by=self._actor.name, also=lambda sql: store.add_entry(sql, self._name, entry))

    def correct(self, result: ClubResult, match: Match) -> None:
        """Puts a match in the place of a result that was entered wrongly a moment ago."""
        require(self.rights.why_not_replace(result) or self.rights.why_not_enter(match))
        match = replace(match, id=result.id, date=match.date or result.match.date)
        if result.rated:
            reason = "corrected from the result form"
            self._ladder.amend(match, replaces=result.rated.version, by=self._actor.name, reason=reason)
        else:
            with self._database.writing() as sql:
                self._remove_waiting(sql, result)
                self._hold(sql, result.id, match)

    def undo(self, result: ClubResult) -> None:
        require(self.rights.why_not_undo(result))
        if result.waiting:
            with self._database.writing() as sql:
                self._remove_waiting(sql, result)
        else:
            self._ladder.void(
                result.id, by=self._actor.name, reason="undone by whoever entered it", also=self.settling(result.id)
            )

    def confirm(self, result: ClubResult, version: str) -> None:
        """Makes a waiting result count, from the time when it was played. `version` is the one that was shown."""
        self._require_confirmer(result, version)

        def mark(sql: Sql) -> None:
            self._check_unchanged(sql, result)
            # An organiser's confirmation names no player.
            store.confirm_entry(sql, self._name, result.id, "" if self._actor.admin else self._actor.player)
            store.settle_disputes(sql, self._name, result.id, self._now)

        author = result.names[result.entry.player] if result.entry and result.entry.player else ""
        self._ladder.record(result.match, by=author, also=mark)

    def confirm_as_imported(self, result: ClubResult, version: str, row: ClubResult) -> None:
        """Drops a waiting result whose game counts already, as this row of a file."""
        self._require_confirmer(result, version)
        remove = partial(self._remove_waiting, result=result)
        decide(self._database, self._name, "discard", remove, self._actor.name, same_as=row.id)

    def dispute(self, result: ClubResult, note: str) -> None:
        """Sends a result to the organiser. One that counts goes on counting until they decide."""
        require(self.rights.why_not_dispute(result))
        note = checks.text(note, "a note", LONGEST_NOTE).strip()
        with self._database.writing() as sql:
            store.add_dispute(
                sql, self._name, store.DisputeRow(result.id, self._actor.player or "", note, self._now, None)
            )

    def let_stand(self, result: ClubResult) -> None:
        """Closes the disputes of a result that counts, and changes nothing else."""
        self._require_admin()
        if result.waiting:
            raise ConflictError("this result does not count yet: confirm it or discard it")
        if result.open_disputes:
            decide(self._database, self._name, "let-stand", self.settling(result.id), self._actor.name, id=result.id)

    def settling(self, id: str) -> Callable[[Sql], None]:
        """What a correction of this match does `also`: it closes the match's disputes."""
        return partial(store.settle_disputes, ladder=self._name, match=id, now=self._now)

    def discard(self, result: ClubResult, tell: Callable[[Match, dict[str, str]], str]) -> None:
        """Throws a waiting result away. `tell` puts it in words for the audit trail, given a name for each id."""
        self._require_admin()
        ids = list(chain.from_iterable(result.match.sides))
        known = zip(ids, self._ladder.players(ids), strict=True)
        told = tell(result.match, {id: player.name if player else NEWCOMER for id, player in known})
        remove = partial(self._remove_waiting, result=result)
        decide(self._database, self._name, "discard", remove, self._actor.name, told)

    @cached_property
    def _key(self) -> Callable[[str], str]:
        return partial(name_key, exact=self._ladder.exact_names)

    @property
    def _needs_confirmation(self) -> bool:
        return not self._actor.key_id and self._ladder.info().confirm

    def _require_admin(self) -> None:
        require(None if self._actor.admin else "only the organiser can decide on a result")

    def _require_confirmer(self, result: ClubResult, version: str) -> None:
        require(self.rights.why_not_confirm(result))
        if version != result.version:
            raise ConflictError(_CHANGED)

    def _hold(self, sql: Sql, id: str, match: Match) -> None:
        for text in (*chain.from_iterable(match.sides), match.context or ""):
            checks.text(text, "a name or context")
        self._ladder.system.check_field(len(match.sides))
        dated = replace(match, date=match.date or to_datetime(self._now))
        store.add_entry(sql, self._name, store.EntryRow(id, self._actor.player, None, self._now, to_json(dated)))

    def _check_unchanged(self, sql: Sql, result: ClubResult) -> None:
        store.take_turn(sql)
        if not result.waiting or store.find_entry(sql, self._name, result.id) != result.entry:
            raise ConflictError(_CHANGED)

    def _remove_waiting(self, sql: Sql, result: ClubResult) -> None:
        self._check_unchanged(sql, result)
        store.remove_waiting(sql, self._name, result.id)
