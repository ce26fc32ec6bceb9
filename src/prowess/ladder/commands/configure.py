"""Changes to a ladder's rules: its options, its system, its seasons and its starting points."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from prowess import systems
from prowess.ladder import checks
from prowess.ladder.commands.draft import PendingChange
from prowess.ladder.instants import LAST, SECOND, START, check_past, datetime_of, instant_of, iso
from prowess.ladder.rating.starts import describe_start
from prowess.ladder.settings import Reset, Settings, pack_floats
from prowess.ladder.store import generations
from prowess.ladder.store.connections import Storage
from prowess.ladder.store.events import StoredEvent
from prowess.ladder.store.handle import Store
from prowess.ladder.store.head import Segment, insert_head
from prowess.model.errors import ConflictError, InvalidInputError
from prowess.model.names import name_key
from prowess.model.numbers import number
from prowess.model.times import Moment
from prowess.queries.checks import text
from prowess.systems import SystemLike


def create(storage: Storage, name: str, settings: Settings, by: str) -> None:
    check_name(name)
    with storage.writing() as sql:
        head, now = insert_head(sql, name, settings), round(storage.clock() * SECOND)
        head.generation, head.learnt = generations.new_id(sql, head.id), pack_floats(settings.system.learnt)
        head.segments = json.dumps([Segment(head.generation, START, 0)])
        store, details = Store(sql, head, now, {}), json.dumps({"system": settings.parameters})
        store.events.add([StoredEvent(1, "create", now, text(by, "by"), "", None, None, details)])
        store.save()


def check_name(name: str) -> None:
    if not checks.is_ladder_name(name):
        raise InvalidInputError(
            f"a ladder's name is up to 64 letters, digits, '_', '-' and (not first) '.', unlike {name!r}"
        )


def set_options(draft: PendingChange, options: Mapping[str, Any]) -> None:
    old = draft.settings
    new = old.with_options(options)
    if changed := {name: value for name, value in new.options.items() if value != old.options[name]}:
        draft.configure(new)
        draft.note(**changed)
        draft.places_everyone = "inactive_days" in changed or "ranked" in changed


def switch(draft: PendingChange, system: SystemLike, parameters: Mapping[str, Any]) -> None:
    old = draft.settings
    new = old.using(systems.system(system or old.system, **parameters))
    if new != old or draft.store.head.outdated:
        draft.configure(new)
        draft.note(before=old.parameters, after=new.parameters, revisions=[old.revision, new.revision])
        draft.rate_from(START)


def start_season(draft: PendingChange, name: str | None, at: Moment | None, keep: float) -> None:
    resets, now = draft.settings.resets, draft.store.now
    start = max(now, draft.store.head.latest + 1) if at is None else check_past(instant_of(at), now, "the season")
    if name is None and at is None and resets and not _has_matches(draft, resets[-1]):
        if resets[-1].keep != keep:
            raise ConflictError(f"{resets[-1].name} has no match yet: give a name to reset the ratings once more")
        return
    name = f"Season {len(resets) + 2}" if name is None else checks.name(name, "a season's name")
    reset = Reset(name, start, number(keep, "keep", 0, 1))
    if resets and resets[-1] == reset._replace(start=resets[-1].start if at is None else start):
        return
    if name_key(name) in [name_key(each.name) for each in resets] or name_key(name) == "season 1":
        raise ConflictError(f"there is already a season {name!r}")
    if resets and start <= resets[-1].start:
        began = datetime_of(resets[-1].start)
        raise ConflictError(f"the present season began at {began:%Y-%m-%d %H:%M}: start after that")
    draft.configure(replace(draft.settings, resets=(*resets, reset)))
    draft.latest = start
    draft.note(name=name, start=iso(start), keep=reset.keep)
    draft.rate_from((start, 0))


def _has_matches(draft: PendingChange, season: Reset) -> bool:
    return any(date >= season.start for date, _ in draft.store.log.positions_before(LAST, 1))


def seed(draft: PendingChange, ratings: Any) -> None:
    from prowess.replays import starting_ratings

    roster, settings, system = draft.store.roster, draft.settings, draft.settings.system
    given = starting_ratings(system, ratings, settings.exact_names)
    for name, rating in given.items():
        checks.name(name, "a player's name")
        if type(rating) is not system.rating_type:
            raise InvalidInputError(f"the starting rating of {name!r} is not one of {system.name}")
    keys = {roster.key(name): name for name in given}
    draft.enrol(keys)
    accounts = {roster.account(roster.by_key[key].number): name for key, name in keys.items()}
    if len(accounts) < len(given):
        raise InvalidInputError(f"{min(given.keys() - accounts.values())!r} has two starting ratings")
    describe = describe_start(system, len(settings.resets))
    for member, name in accounts.items():
        if member.start is None or json.loads(member.start)["rating"] != given[name].to_dict():
            member.start = describe(given[name])
            draft.edit_player(member)
    if draft.edits.players:
        draft.note(players=len(draft.edits.players))
        draft.rate_from(START)
