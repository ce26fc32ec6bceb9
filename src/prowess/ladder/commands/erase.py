"""Erasing a person: their ids and names go from every table, and then from the database's files."""

import json
from collections.abc import Iterable, Mapping
from secrets import token_hex

from prowess.ladder.commands.applying import correct
from prowess.ladder.commands.draft import PendingChange, Why
from prowess.ladder.commands.mentions import ERASED, Mentions
from prowess.ladder.match_ids import is_derived, is_masked, is_random, masked_id
from prowess.ladder.records import StoredMatch, compact_json
from prowess.ladder.store import club
from prowess.ladder.store.events import SAME_GAMES, StoredEvent
from prowess.ladder.store.handle import Handle, Store
from prowess.ladder.store.head import UNPURGED
from prowess.ladder.store.log import AUTHOR
from prowess.ladder.store.migrations.club_tables import TABLES as CLUB_TABLES
from prowess.model.errors import NotFoundError, StorageError
from prowess.queries.results import Correction

PURGE_SECONDS = 10
"""How long `erase` waits for readers who began before it, and so keep the old pages alive."""

_TABLES_WITH_NAMES = ("players", "ratings", "rank_blocks", "events", "labels", "matches", *CLUB_TABLES)


def erase(handle: Handle, player: str, why: Why) -> Correction:
    try:
        result = correct(handle, "erase", lambda draft: _plan(draft, player), why)
    except NotFoundError:
        # This may be the repeat that an earlier call asked for, by which time the name is unknown.
        if why.get("dry_run") or not handle.head().chores & UNPURGED:
            raise
        result = Correction("erase", None, False, [])
    if not result.dry_run and not purge(handle, PURGE_SECONDS):
        raise StorageError(
            "the name is gone from the ladder, but not yet from the database's files, because a long read such as "
            "an export is still under way. Run the same erase again when that has ended"
        )
    return result


def purge(handle: Handle, patience: float) -> bool:
    """Clears erased names out of the files, if there are any, and says whether that is done."""
    head = handle.head()
    if head.chores & UNPURGED:
        if not handle.storage.purge(_TABLES_WITH_NAMES, patience):
            return False
        with handle.writing() as store:
            # Another erase may have come meanwhile, whose names are not purged yet.
            if all(event.kind != "erase" for event in store.events.before(limit=store.head.events - head.events)):
                store.head.chores &= ~UNPURGED
                store.save(visible=False)
    return True


def _plan(draft: PendingChange, player: str) -> None:
    store, roster = draft.store, draft.store.roster
    member = roster.get(player)
    accounts = [member, *[each for each in roster.merged() if roster.account(each.number) is member]]
    numbers, ids = {account.number for account in accounts}, [account.name for account in accounts]
    events = store.events.before()
    renames = [event for event in events if event.kind == "rename" and event.player in numbers]
    mentions = Mentions([*ids, *[json.loads(event.details).get("name", "") for event in renames]])

    for account in accounts:
        account.key = account.name = f"erased-{token_hex(6)}"
        account.display = None
        draft.edit_player(account)
    draft.erased_names = ids
    draft.by, draft.reason = mentions.sub(ERASED, draft.by), mentions.sub(ERASED, draft.reason)
    draft.note(player=member)
    # An amendment may have taken them out of a match, and left its metadata as it was.
    once_theirs = {event.match for event in events if event.kind == "amend" and numbers & _players_before(event)}

    new_ids: dict[str, str] = {}

    def without_names(matches: Iterable[StoredMatch]) -> list[StoredMatch]:
        changed = []
        for old in matches:
            if old.id in once_theirs or not numbers.isdisjoint(old.players):
                metadata = old.metadata and compact_json(mentions.scrubbed(old.read_metadata()))
                if (new := old._replace(id=_id_without_name(old.id, mentions), metadata=metadata)) != old:
                    changed.append(new)
                if new.id != old.id:
                    new_ids[old.id] = new.id
        return changed

    draft.edits.matches |= {match.number: match for match in without_names(store.log.every())}
    scrubbed = [_with_ids(_scrubbed(event, mentions, event in renames), new_ids, mentions) for event in events]

    def commit(store: Store) -> None:
        store.log.replace(without_names(draft.arrivals(store)))
        club.replace_match_ids(store.sql, store.head.name, new_ids)
        store.head.masked += len(new_ids)
        store.events.rewrite(set(scrubbed).difference(events))
        authors = store.labels.every(AUTHOR).items()
        store.labels.rewrite({number: new for number, old in authors if (new := mentions.sub(ERASED, old)) != old})
        club.forget(store.sql, store.head.name, ids, member.name, mentions, exact=roster.exact)
        store.head.chores |= UNPURGED

    draft.on_commit.append(commit)


def _players_before(amendment: StoredEvent) -> set[int]:
    return set(StoredMatch.from_dict(json.loads(amendment.details)["before"]).players)


def _scrubbed(event: StoredEvent, mentions: Mentions, names_them: bool) -> StoredEvent:
    details = "{}" if names_them else event.details
    if event.kind == "amend":
        versions = json.loads(details)
        for version in (versions["before"], versions["after"]):
            version["metadata"] = mentions.scrubbed(version.get("metadata"))
        details = json.dumps(versions)
    author, reason = mentions.sub(ERASED, event.author), mentions.sub(ERASED, event.reason)
    return event._replace(author=author, reason=reason, details=details)


def _id_without_name(match_id: str, mentions: Mentions) -> str:
    made_here = is_masked(match_id) or is_derived(match_id) or is_random(match_id)
    return masked_id(match_id) if not made_here and mentions.show_in(match_id) else match_id


def _with_ids(event: StoredEvent, new_ids: Mapping[str, str], mentions: Mentions) -> StoredEvent:
    new_id = new_ids.get(event.match or "")
    if not new_id and event.kind != SAME_GAMES:
        return event
    details = json.loads(event.details)
    if event.kind == SAME_GAMES:
        rows = details["rows"].items()
        details["rows"] = {_id_without_name(row, mentions): new_ids.get(match, match) for row, match in rows}
    elif event.kind == "amend":
        details["before"]["id"] = details["after"]["id"] = new_id
    return event._replace(match=new_id or event.match, details=json.dumps(details))
