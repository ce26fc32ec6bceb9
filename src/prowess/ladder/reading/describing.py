"""Stored matches and events, as callers see them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from itertools import takewhile
from math import nan
from operator import attrgetter
from typing import Any

from prowess.analysis.tiers import RatedGame, TierChange, TierPolicy
from prowess.ladder.instants import SECOND, datetime_of
from prowess.ladder.rating.counting import why_left_out
from prowess.ladder.reading.table import LiveTable
from prowess.ladder.records import HOME, IMPORTED, UNDATED, VOIDED, StoredMatch
from prowess.ladder.store.events import StoredEvent
from prowess.ladder.store.handle import Store
from prowess.ladder.store.history import NO_DATE, Spot, Step
from prowess.model import codec
from prowess.queries.matches import Participant, rated_match
from prowess.queries.results import Event, RatedMatch, Recorded
from prowess.queries.tiers import floors_in
from prowess.systems.conduct import GUEST, LEFT

_SEATS_AT_ONCE = 5000
_FIELDS = [field.name for field in fields(RatedMatch) if field.init]
_values_of = attrgetter(*_FIELDS)


def described(
    store: Store, matches: Sequence[StoredMatch], known: Mapping[Spot, Step] | None = None
) -> Iterator[RatedMatch]:
    """The matches with what they did, read as they are asked for. `known` holds steps that need no reading."""
    part, seats = [], 0
    for count, match in enumerate(matches, 1):
        part.append(match)
        seats += match.size
        if seats >= _SEATS_AT_ONCE or count == len(matches):
            steps, authors = steps_in(store, part, known or {}), store.labels.texts([each.author for each in part])
            yield from (_described(store, each, steps, authors.get(each.author or 0)) for each in part)
            part, seats = [], 0


def recorded(store: Store, reports: Sequence[tuple[StoredMatch, bool]], known: Mapping[Spot, Step]) -> list[Recorded]:
    """The answers to reports, each a match and whether it was new."""
    policy = None if store.head.outdated or not reports else store.head.rules.policy
    floors = floors_in(policy, LiveTable(store)) if policy else []
    return [
        Recorded(
            **dict(zip(_FIELDS, _values_of(rated), strict=True)),
            new=new,
            tiers=_tier_changes(store, policy, floors, match) if policy else [],
        )
        for (match, new), rated in zip(reports, described(store, [each[0] for each in reports], known), strict=True)
    ]


def steps_in(store: Store, matches: Sequence[StoredMatch], known: Mapping[Spot, Step]) -> dict[Spot, Step]:
    """Loads the matches' players, and gives their steps."""
    rated, account = {number for _, number in known}, store.roster.account
    seated = [(player, match.position) for match in matches if match.number not in rated for player in match.players]
    if not seated:
        return dict(known)
    store.roster.load_numbers([player for player, _ in seated])
    wanted = {(account(player).number, position) for player, position in seated}
    return {**known, **store.history.steps_at(wanted if store.history.segments else ())}


def time_of(step: Step) -> float:
    return nan if step.marks & NO_DATE else step.date / SECOND


def event_of(store: Store, event: StoredEvent) -> Event:
    def named(number: int) -> str:
        store.roster.load_numbers([number])
        return store.roster.by_number[number].name

    details: dict[str, Any] = json.loads(event.details)
    if link := {"merge": "into", "unmerge": "from"}.get(event.kind):
        details[link] = named(details[link])
    for version in ("before", "after") if event.kind == "amend" else ():
        content = StoredMatch.from_dict(details[version]).content(named)
        details[version] = content | {"date": content["date"] and content["date"].isoformat()}
    about = event.match, named(event.player) if event.player else None
    return Event(event.number, event.kind, datetime_of(event.date), event.author, event.reason, *about, details)


def _described(store: Store, match: StoredMatch, steps: Mapping[Spot, Step], author: str | None) -> RatedMatch:
    seating, details = match.seating(), match.read_details()
    accounts, seats, odds = list(map(store.roster.account, seating.players)), [], None
    for account, side, marks, *more in zip(
        accounts, seating.sides, seating.marks, *codec.seat_details(details, len(accounts)), strict=True
    ):
        figures: tuple[Any, ...] = (None,) * 5
        if not marks & GUEST and (step := steps.get((account.number, match.number))):
            odds, figures = odds or step.odds, (step.verdict, step.drift, step.before, step.after, step.deviation)
        result = seating.ranks[side], seating.points[side] if seating.points else nan
        conduct = bool(marks & LEFT), bool(marks & GUEST)
        seats.append(Participant._make((account.name, account.shown, side, *result, *conduct, *figures, *more)))
    return rated_match(
        match.id,
        None if match.flags & UNDATED else datetime_of(match.date),
        seats,
        odds,
        **codec.match_details(details),
        home=bool(match.flags & HOME),
        metadata=match.read_metadata(),
        entered_by=author,
        imported=bool(match.flags & IMPORTED),
        version=match.version,
        voided=bool(match.flags & VOIDED),
        left_out=why_left_out(match, seating, accounts),
    )


def _tier_changes(store: Store, policy: TierPolicy, floors: Sequence[float], match: StoredMatch) -> list[TierChange]:
    accounts, count = dict.fromkeys(map(store.roster.account, match.players)), policy.games_needed
    while True:
        latest = store.history.latest([each.number for each in accounts], count, (match.date, match.number + 1))
        seasons = [list(takewhile(lambda step: step.number, steps)) for steps in latest.values()]
        # Matches that did not rate a player take up room, so more steps may have to be read.
        if all(len(steps) < count or sum(step.rated for step in steps) >= policy.games_needed for steps in seasons):
            break
        count *= 4
    return [
        policy.change(
            account.name, [RatedGame(time_of(step), step.after) for step in steps[::-1] if step.rated], floors
        )
        for account, steps in zip(accounts, seasons, strict=True)
        if steps and steps[0].number == match.number and steps[0].rated
    ]
