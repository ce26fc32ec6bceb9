"""The reads that only a ladder has: its audit trail, its feed of changes, and a player's leaves."""

from dataclasses import replace

from prowess.ladder.instants import END, datetime_of
from prowess.ladder.reading.describing import described, event_of
from prowess.ladder.store.handle import Store
from prowess.ladder.store.head import Head
from prowess.ladder.store.history import NO_DATE, QUIT
from prowess.model.errors import InvalidInputError
from prowess.queries import checks
from prowess.queries.matches import SEATS_IN_A_PAGE
from prowess.queries.results import Changes, Event, FeedEntry, Leaves, RatedMatch

_PRIVATE_KINDS = ("erase", "suspend", "unsuspend")
"""Only an admin is told whom these events are about."""


def audit(store: Store, limit: int | None, before: int | None) -> list[Event]:
    limit = checks.MAX_COUNT if limit is None else checks.count(limit, "limit")
    end = END if before is None else checks.count(before, "before", 0, END)
    return [event_of(store, event) for event in store.events.before(end, limit)]


def place_in_feed(head: Head, after: str | None) -> int:
    """How many changes come up to and including a cursor."""
    if after is None or after == "now":
        return head.changes if after else 0
    cursor = str(after)
    if not (cursor.isascii() and cursor.isdecimal() and len(cursor) < 20 and int(cursor) <= head.changes):
        raise InvalidInputError(f"{after!r} is not a cursor of this ladder: give the `next` of an earlier answer")
    return int(cursor)


def changes(store: Store, start: int, limit: int, admin: bool) -> Changes:
    """The changes from a place in the feed on. A page of huge matches ends early."""
    feed = store.events.feed(start, limit)
    stored = store.log.numbered([match for match, _ in feed if match])
    events = store.events.numbered([event for _, event in feed if event])
    results = described(store, [stored[match] for match, _ in feed if match in stored])
    entries, place, room = [], start, max(SEATS_IN_A_PAGE, 100 * limit)
    for place, (match, event) in enumerate(feed, start + 1):
        if match in stored:
            entries.append(_match_entry(str(place), next(results), admin))
            room -= stored[match].size
        elif event in events:
            entries.append(_event_entry(str(place), event_of(store, events[event]), admin))
        if room < 0:
            break
    return Changes(entries, str(place))


def leaves(store: Store, player: str, games: int) -> Leaves:
    member, games = store.roster.get(player), checks.count(games, "games", 1, 1000)
    latest = store.history.latest([member.number], games + len(store.head.rules.resets))[member.number]
    played = [step for step in latest if step.number][:games]
    left = [step for step in played if step.marks & QUIT]
    matches = store.log.numbered([step.number for step in left])
    last = next((datetime_of(step.date) for step in left if not step.marks & NO_DATE), None)
    return Leaves(member.name, len(played), len(left), [matches[step.number].id for step in left], last)


def _match_entry(cursor: str, result: RatedMatch, admin: bool) -> FeedEntry:
    result = result if admin else replace(result, entered_by=result.public_reporter)
    return FeedEntry(cursor, "match", result.date, result.id, None, result, result.entered_by, None, None)


def _event_entry(cursor: str, event: Event, admin: bool) -> FeedEntry:
    player = event.player if admin or event.kind not in _PRIVATE_KINDS else None
    private = (event.by, event.reason, event.details) if admin else (None, None, None)
    return FeedEntry(cursor, event.kind, event.date, event.match, player, None, *private)
