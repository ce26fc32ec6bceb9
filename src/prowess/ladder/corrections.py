"""Corrections: each is an event in the audit trail, after which ratings are as if it had always been so."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import inf
from secrets import token_hex
from typing import Any, TypedDict, Unpack

from prowess import systems
from prowess.ladder import checks
from prowess.ladder.handle import Handle
from prowess.ladder.instants import BEGINNING, END, FIRST, check_past, datetime_of, instant_of
from prowess.ladder.recording import checked_seats, stored_form
from prowess.ladder.records import HOME, STAMPED, UNDATED, VOIDED, StoredMatch
from prowess.ladder.roster import Member
from prowess.ladder.settings import Reset, unpack_floats
from prowess.ladder.starts import describe_start
from prowess.ladder.write import Write
from prowess.model.errors import ConflictError, InvalidInputError
from prowess.model.match import Match
from prowess.model.names import name_key
from prowess.model.numbers import number
from prowess.model.times import Moment
from prowess.queries.results import Correction, Move
from prowess.rating import VALUE
from prowess.systems import SystemLike

_NOTICEABLE = 1e-9


class Why(TypedDict, total=False):
    """Who makes a correction and why. A dry run shows who would move, and changes nothing."""

    by: str
    reason: str
    dry_run: bool


class Fix:
    """A correction in the making."""

    def __init__(self, write: Write, kind: str, by: str = "", reason: str = "", dry_run: bool = False) -> None:
        self.write, self.kind, self.by, self.reason, self.dry_run = write, kind, by, reason, dry_run
        self.event: int | None = None
        self.affected: set[Member] = set()
        """The players of the matches concerned, whose histories will explain the change."""

    def note(self, match: str | None = None, player: Member | None = None, **details: Any) -> None:
        self.event = self.write.note(self.kind, self.by, self.reason, match, player, **details)

    def concerns(self, matches: Iterable[StoredMatch]) -> None:
        matches = list(matches)
        self.write.load_players(matches)
        self.affected.update(self.write.roster.account(one) for match in matches for one in match.players)

    def concerns_matches_of(self, member: Member, since: int) -> None:
        steps = self.write.trails.backwards(member)
        self.concerns(self.write.log.at(step.position for step in steps if step.date >= since).values())

    def conclude(self) -> None:
        moves, refunds = [], []
        for member, state in self.write.touched.items():
            before, after = _value(state), _value(member.state)
            if before != after and (before is None or after is None or abs(after - before) > _NOTICEABLE):
                moves.append(Move(member.name, member.shown, before, after))
                if member in self.affected and self.event:
                    refunds.append((member.id, self.event, before, after))
        self.write.sql.insert("refunds", refunds)
        self.result = Correction(
            self.kind, None if self.dry_run else self.event, self.dry_run, sorted(moves, key=_size)
        )


class Corrections(Handle):
    """Each takes `by`, `reason` and `dry_run`. Repeating one changes nothing."""

    def void(self, match_id: str, **why: Unpack[Why]) -> Correction:
        """Takes a match out of the ratings. Its id stays taken."""
        return self._set_voided("void", match_id, VOIDED, why)

    def restore(self, match_id: str, **why: Unpack[Why]) -> Correction:
        """Makes a voided match count again."""
        return self._set_voided("restore", match_id, 0, why)

    def amend(self, match: Match, **why: Unpack[Why]) -> Correction:
        """Replaces the stored match that has the same id. A `date` or `home` left out stays as it was."""
        with self._correcting("amend", why) as fix:
            write = fix.write
            seats = checked_seats(write, match)
            if match.id is None:
                raise InvalidInputError("an amendment needs the id of the match that it replaces")
            old = write.log.get(match.id)
            write.roster.load_keys([seat.key for seat in seats])
            numbers = [write.roster.enrol(seat.key, seat.name).number for seat in seats]
            default = old.date, old.flags & (HOME | STAMPED | UNDATED)
            new = stored_form(write, old.id, match, seats, numbers, default)
            if not new.repeats(old):
                fix.concerns([old, new])
                fix.event = write.amend(old, new, fix.by, fix.reason)
                write.rerate((min(old.date, new.date), old.number), fix.affected)
        return fix.result

    def ban(self, player: str, since: Moment | None = None, **why: Unpack[Why]) -> Correction:
        """Takes a player off the board, and out of the ratings all their matches from `since`, or ever."""
        with self._correcting("ban", why) as fix:
            now = fix.write.now
            start = BEGINNING if since is None else min(now, check_past(instant_of(since), now, "the ban"))
            _set_ban(fix, player, start)
        return fix.result

    def unban(self, player: str, **why: Unpack[Why]) -> Correction:
        """Lifts a ban: all the player's matches count again."""
        with self._correcting("unban", why) as fix:
            _set_ban(fix, player, None)
        return fix.result

    def merge(self, duplicate: str, into: str, **why: Unpack[Why]) -> Correction:
        """Makes one account's matches, past and future, count for another. This cannot be undone."""
        with self._correcting("merge", why) as fix:
            write, roster = fix.write, fix.write.roster
            source, target = roster.require([duplicate, into])
            if roster.key(str(duplicate)) == roster.key(str(into)):
                raise InvalidInputError(f"{source.name!r} cannot be merged into itself")
            if source is not target:
                if source.banned_since is not None:
                    raise ConflictError(f"{source.name!r} is banned: unban them before merging")
                fix.concerns_matches_of(source, BEGINNING)
                for alias in (source, *roster.among_all("merged_into = ?", source.number)):
                    alias.merged_into = target.number
                    roster.save_identity(alias)
                cut, restarted = (source.earliest, 0), [source]
                if source.start is not None and target.start is None:
                    target.start, cut, restarted = source.start, FIRST, [source, target]
                source.start, target.earliest = None, min(source.earliest, target.earliest)
                roster.save_identity(source)
                roster.save_identity(target)
                fix.note(player=source, into=target.number)
                fix.affected.add(target)
                write.restart(restarted)
                write.rerate(cut, [target])
        return fix.result

    def rename(self, player: str, name: str, **why: Unpack[Why]) -> Correction:
        """Gives a player a display name. Their id stays."""
        with self._correcting("rename", why) as fix:
            member, name = fix.write.roster.get(player), checks.name(name, "a display name")
            if name != member.shown:
                member.display, member.display_key = name, name_key(name)
                fix.write.roster.save_identity(member)
                fix.note(player=member, name=name)
        return fix.result

    def erase(self, player: str, **why: Unpack[Why]) -> Correction:
        """Replaces a person's ids and names, everywhere and for ever, by a random one. No rating changes."""
        with self._correcting("erase", why) as fix:
            write, member = fix.write, fix.write.roster.get(player)
            fix.note(player=member)
            accounts = [member, *write.roster.among_all("merged_into = ?", member.number)]
            _scrub_events(write, accounts)
            for account in accounts:
                account.key = account.name = f"erased-{token_hex(6)}"
                account.display = account.display_key = None
                write.roster.save_identity(account)
            write.touch([member])
            write.refence = True
        if not fix.dry_run:
            self._storage.purge(("players", "events", "fences"))
        return fix.result

    def switch(
        self,
        system: SystemLike = None,
        *,
        by: str = "",
        reason: str = "",
        dry_run: bool = False,
        **parameters: Any,
    ) -> Correction:
        """Rates the whole log again with another system, or the present one with other parameters."""
        with self._correcting("switch", Why(by=by, reason=reason, dry_run=dry_run)) as fix:
            write, old = fix.write, fix.write.settings
            new = old.using(systems.system(system or old.system, **parameters))
            if new != old:
                write.configure(new)
                revisions = [old.revision, new.revision]
                fix.note(before=old.parameters, after=new.parameters, revisions=revisions)
                write.rerate_everything()
        return fix.result

    def start_season(
        self, name: str | None = None, *, at: Moment | None = None, keep: float = 0.5, **why: Unpack[Why]
    ) -> Correction:
        """Begins a season, now or `at` a past time. Ratings `keep` a share of their distance from the start."""
        with self._correcting("season", why) as fix:
            write, resets = fix.write, fix.write.settings.resets
            start = max(write.now, write.head.latest + 1)
            if at is not None:
                start = check_past(instant_of(at), write.now, "the season")
            name = f"Season {len(resets) + 2}" if name is None else checks.name(name, "a season's name")
            reset = Reset(name, start, number(keep, "keep", 0, 1))
            if not resets or resets[-1] != reset._replace(start=resets[-1].start if at is None else start):
                if name_key(name) in [name_key(each.name) for each in resets] or name_key(name) == "season 1":
                    raise ConflictError(f"there is already a season {name!r}")
                if resets and start <= resets[-1].start:
                    began = datetime_of(resets[-1].start)
                    raise ConflictError(f"the present season began at {began:%Y-%m-%d %H:%M}: start after that")
                write.configure(replace(write.settings, resets=(*resets, reset)))
                write.head.latest = max(write.head.latest, start)
                fix.note(name=name, start=datetime_of(start).isoformat(), keep=reset.keep)
                write.rerate((start, 0))
        return fix.result

    def seed(self, ratings: Any, **why: Unpack[Why]) -> Correction:
        """Loads starting points: a mapping of players to ratings or numbers, or a file or frame of them."""
        from prowess.replays import starting_ratings

        with self._correcting("seed", why) as fix:
            write, roster, system = fix.write, fix.write.roster, fix.write.settings.system
            given = starting_ratings(system, ratings, write.settings.exact_names)
            keys = {roster.key(checks.name(name, "a player's name") and name): name for name in given}
            roster.load_keys(keys)
            accounts = {roster.account(roster.enrol(key, name).number): name for key, name in keys.items()}
            if len(accounts) < len(given):
                twice = min(given.keys() - accounts.values())
                raise InvalidInputError(f"{twice!r} has two starting ratings")
            describe, changed = describe_start(system, len(write.settings.resets)), []
            for member, name in accounts.items():
                if type(given[name]) is not system.rating_type:
                    raise InvalidInputError(f"the starting rating of {name!r} is not one of {system.name}")
                if member.start is None or json.loads(member.start)["rating"] != given[name].to_dict():
                    member.start = describe(given[name])
                    changed.append(member)
            if changed:
                roster.save_identity(*changed)
                fix.note(players=len(changed))
                write.restart(changed)
                if (earliest := min(member.earliest for member in changed)) < END:
                    write.rerate((earliest, 0))
        return fix.result

    def configure(
        self,
        *,
        public: bool | None = None,
        home: bool | None = None,
        inactive_days: float | None = None,
        timezone: str | None = None,
        confirm: bool | None = None,
        ranked: dict[str, Any] | None = None,
        **why: Unpack[Why],
    ) -> Correction:
        """Changes the options that are given. Zero `inactive_days` means that nobody is ever inactive."""
        with self._correcting("configure", why) as fix:
            write, old = fix.write, fix.write.settings
            new = old.with_options(inactive_days, timezone, ranked, public=public, home=home, confirm=confirm)
            if new != old:
                write.configure(new)
                fix.note(public=new.public, home=new.home, inactive_days=new.inactive_days)
                if new.inactive_days != old.inactive_days:
                    write.touch(write.roster.everyone())
        return fix.result

    @contextmanager
    def _correcting(self, kind: str, why: Why) -> Iterator[Fix]:
        with self._writing(dry_run=why.get("dry_run", False)) as write:
            fix = Fix(write, kind, **why)
            yield fix
            fix.conclude()

    def _set_voided(self, kind: str, match_id: str, voided: int, why: Why) -> Correction:
        with self._correcting(kind, why) as fix:
            match = fix.write.log.get(match_id)
            if match.flags & VOIDED != voided:
                fix.write.log.replace(match, match._replace(flags=match.flags ^ VOIDED))
                fix.concerns([match])
                fix.note(match.id)
                fix.write.rerate(match.position)
        return fix.result


def _set_ban(fix: Fix, player: str, since: int | None) -> None:
    write, member = fix.write, fix.write.roster.get(player)
    if since == member.banned_since:
        return
    first = max(member.earliest, min(date for date in (since, member.banned_since) if date is not None))
    fix.concerns_matches_of(member, first)
    member.banned_since = since
    write.roster.save_identity(member)
    fix.note(player=member, since=None if since in (None, BEGINNING) else datetime_of(since or 0).isoformat())
    write.touch([member])
    if first < END:
        write.rerate((first, 0))
    fix.concerns_matches_of(member, first)


def _scrub_events(write: Write, accounts: list[Member]) -> None:
    """Takes every name that the accounts have had out of the audit trail."""
    numbers, ladder = {account.number for account in accounts}, write.head.id
    events = write.sql.run("SELECT number, kind, player, author, reason, details FROM events WHERE ladder = ?", ladder)
    renames = {
        event[0]: json.loads(event[5]).get("name") for event in events if event[1] == "rename" and event[2] in numbers
    }
    names = {account.name for account in accounts} | {name for name in renames.values() if name}
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    mention = re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])", re.IGNORECASE)
    for event, _, _, author, reason, details in events:
        scrubbed = (
            mention.sub("[erased]", author),
            mention.sub("[erased]", reason),
            "{}" if event in renames else details,
        )
        if scrubbed != (author, reason, details):
            change = "UPDATE events SET author = ?, reason = ?, details = ? WHERE ladder = ? AND number = ?"
            write.sql.run(change, *scrubbed, ladder, event)


def _value(state: bytes | None) -> float | None:
    return unpack_floats(state)[VALUE] if state else None


def _size(move: Move) -> tuple[float, str]:
    return (-inf if move.before is None or move.after is None else -abs(move.after - move.before)), move.player
