"""Corrections to matches and players. After each, ratings are as if it had always been so."""

from collections.abc import Sequence

from prowess.ladder import checks as ladder_checks
from prowess.ladder.commands.admission import checked_seats
from prowess.ladder.commands.draft import PendingChange
from prowess.ladder.instants import BEGINNING, START, check_past, instant_of, iso
from prowess.ladder.records import HOME, STAMPED, UNDATED, VOIDED, StoredMatch
from prowess.ladder.store.roster import Member
from prowess.model.errors import ConflictError, InvalidInputError
from prowess.model.match import Match, listed
from prowess.model.numbers import boolean
from prowess.model.times import Moment
from prowess.queries import checks

MAX_BANS = 10_000
"""The most players in one ban."""


def set_voided(draft: PendingChange, match_id: str, voided: bool) -> None:
    match = draft.store.log.get(match_id)
    if bool(match.flags & VOIDED) != voided:
        draft.edit_match(match, match._replace(flags=match.flags ^ VOIDED))
        draft.note(match.id)


def amend(draft: PendingChange, match: Match, replaces: int | None) -> None:
    seats, roster = checked_seats(draft.store, match), draft.store.roster
    if match.id is None:
        raise InvalidInputError("an amendment needs the id of the match that it replaces")
    old = draft.store.log.get(match.id)
    known = roster.find([seat.name for seat in seats])
    draft.check_stays_erased(old, [member.number if member else 0 for member in known])
    draft.enrol({seat.key: seat.name for seat in reversed(seats)})
    players = [roster.by_key[seat.key].number for seat in seats]
    # A match is shown with its players as merged. A seat that stays keeps its own id, so that `unmerge` gives it back.
    roster.load_numbers(old.players)
    as_reported = {roster.account(number).number: number for number in set(old.players) - set(players)}
    players = [number if number in old.players else as_reported.get(number, number) for number in players]
    new = StoredMatch.of(match, seats, players, old.date, old.flags & (HOME | STAMPED | UNDATED))
    if new.repeats(old):
        return
    if replaces is not None and checks.count(replaces, "the version that an amendment replaces", 1) != old.version:
        raise ConflictError(
            f"the match {old.id!r} is now at version {old.version}, not {replaces}: "
            "someone else has amended it. Look at it again before you change it"
        )
    draft.amend(old, new)


def ban(draft: PendingChange, players: str | Sequence[str], since: Moment | None, all_matches: bool) -> None:
    now, all_matches = draft.store.now, boolean(all_matches, "all_matches")
    start = BEGINNING if since is None else min(now, check_past(instant_of(since), now, "the ban"))
    for member in _accounts(draft, players):
        if (member.banned_since, member.banned_wholly) != (start, all_matches):
            _set_ban(draft, member, start, all_matches)
            draft.note(player=member, since=None if since is None else iso(start), all_matches=all_matches)


def unban(draft: PendingChange, players: str | Sequence[str]) -> None:
    for member in _accounts(draft, players):
        if member.banned_since is not None:
            _set_ban(draft, member, None, False)
            draft.note(player=member)


def suspend(draft: PendingChange, player: str, until: Moment) -> None:
    member, end = draft.store.roster.get(player), instant_of(until)
    if end <= draft.store.now:
        raise InvalidInputError(f"a suspension must end in the future, and {iso(end)} has passed")
    if end != member.suspended_until:
        member.suspended_until = end
        draft.edit_player(member)
        draft.note(player=member, until=iso(end))


def unsuspend(draft: PendingChange, player: str) -> None:
    member = draft.store.roster.get(player)
    if (member.suspended_until or BEGINNING) > draft.store.now:
        member.suspended_until = None
        draft.edit_player(member)
        draft.note(player=member)


def merge(draft: PendingChange, duplicate: str, into: str) -> None:
    roster = draft.store.roster
    source, target = roster.require([duplicate, into])
    if roster.key(str(duplicate)) == roster.key(str(into)):
        raise InvalidInputError(f"{source.name!r} cannot be merged into itself")
    if source is not target:
        if source.banned_since is not None:
            raise ConflictError(f"{source.name!r} is banned: unban them before merging")
        if (source.suspended_until or BEGINNING) > draft.store.now:
            raise ConflictError(
                f"{source.name!r} is suspended, which a merge would end: unsuspend them, merge, "
                f"and then suspend {target.name!r}"
            )
        source.merged_into = target.number
        _relink(draft, source, target, source.earliest)
        draft.note(player=source, into=target.number)


def unmerge(draft: PendingChange, duplicate: str) -> None:
    roster = draft.store.roster
    account, (source,) = roster.get(duplicate), roster.find_exactly([duplicate])
    if source and source.merged_into is not None:
        details = {"from": source.merged_into}
        source.merged_into = None
        _relink(draft, source, account, account.earliest)
        draft.note(player=source, **details)  # type: ignore[arg-type]


def rename(draft: PendingChange, player: str, name: str) -> None:
    member, name = draft.store.roster.get(player), ladder_checks.name(name, "a display name")
    if name != member.shown:
        member.display = name
        draft.edit_player(member)
        draft.note(player=member, name=name)


def _accounts(draft: PendingChange, players: str | Sequence[str]) -> list[Member]:
    names = [players] if isinstance(players, str | int) else listed(players, "players")
    if not 1 <= len(names) <= MAX_BANS:
        raise InvalidInputError(f"name from 1 to {MAX_BANS:,} players, not {len(names):,}")
    return list(dict.fromkeys(draft.store.roster.require(names)))


def _set_ban(draft: PendingChange, member: Member, since: int | None, wholly: bool) -> None:
    first = min(date for date in (since, member.banned_since) if date is not None)
    member.banned_since, member.banned_wholly = since, int(wholly)
    draft.edit_player(member)
    draft.rate_from((max(first, member.earliest), 0))
    draft.concerned.since = min(first, draft.concerned.since) if draft.concerned.subjects else first
    draft.concerned.subjects.add(member.number)


def _relink(draft: PendingChange, source: Member, account: Member, earliest: int) -> None:
    """Rates again after a player has joined or left an account."""
    draft.edit_player(source)
    draft.touched.add(account.number)
    # A player who joins an account brings a starting point of their own, or one that they were brought.
    seeded = source.start or any(member.start for member in draft.store.roster.merged())
    draft.rate_from(START if seeded else (earliest, 0))
    draft.concerned.subjects.add(source.number)
    draft.concerned.players.add(account.number)
