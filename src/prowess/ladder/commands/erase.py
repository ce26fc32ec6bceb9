"""Erasing a person: their ids and names go from every table, and then from the database's files."""

import json
from collections.abc import Iterable
from secrets import token_hex
from typing import Any
from unicodedata import category, normalize

from prowess.ladder.commands.applying import correct
from prowess.ladder.commands.draft import PendingChange, Why
from prowess.ladder.records import StoredMatch, compact_json
from prowess.ladder.store import club
from prowess.ladder.store.events import StoredEvent
from prowess.ladder.store.handle import Handle, Store
from prowess.ladder.store.head import UNPURGED
from prowess.ladder.store.log import AUTHOR
from prowess.ladder.store.migrations.club_tables import TABLES as CLUB_TABLES
from prowess.model.errors import NotFoundError, StorageError
from prowess.queries.results import Correction

ERASED = "[erased]"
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


class Mentions:
    """Finds names in a text, whatever their case, accents, Unicode form and spacing."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = sorted({_folded(name)[0] for name in names} - {""}, key=len, reverse=True)

    def sub(self, replacement: str, text: str, /) -> str:
        folded, origins = _folded(text)
        pieces, copied, at = [], 0, 0
        while at < len(folded):
            for name in self._names:
                end = at + len(name)
                if folded.startswith(name, at) and not any(_joined(folded, origins, each) for each in (at, end)):
                    pieces += [text[copied : origins[at]], replacement]
                    copied, at = origins[end - 1] + 1, end - 1
                    while copied < len(text) and category(text[copied]) == "Mn":
                        copied += 1
                    break
            at += 1
        return "".join([*pieces, text[copied:]])

    def scrubbed(self, value: Any) -> Any:
        """A JSON value with the names taken out of all its texts."""
        if isinstance(value, dict):
            return {self.scrubbed(key): self.scrubbed(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(self.scrubbed, value))
        return self.sub(ERASED, value) if isinstance(value, str) else value


def _folded(text: str) -> tuple[str, list[int]]:
    """The text without case or accents, and with single spaces, and where each of its letters came from."""
    letters: list[str] = []
    origins = []
    for origin, given in enumerate(text):
        for letter in normalize("NFKD", normalize("NFKD", given).casefold()):
            if category(letter) not in ("Mn", "Cf") and not (letter.isspace() and letters[-1:] in ([], [" "])):
                letters.append(" " if letter.isspace() else letter)
                origins.append(origin)
    return "".join(letters).rstrip(), origins


def _joined(folded: str, origins: list[int], at: int) -> bool:
    """Whether a position is inside a word. Scripts without case, such as Chinese, need no space between words."""
    if not 0 < at < len(folded):
        return False
    return origins[at - 1] == origins[at] or all(each.islower() or each.isdigit() for each in folded[at - 1 : at + 1])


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
    draft.edits.matches |= {
        match.number: match for match in _without_names(store.log.with_metadata(), numbers, mentions)
    }
    scrubbed = [_scrubbed(event, mentions, event in renames) for event in events]

    def commit(store: Store) -> None:
        store.log.replace(_without_names(draft.arrivals(store), numbers, mentions))
        store.events.rewrite(set(scrubbed).difference(events))
        authors = store.labels.every(AUTHOR).items()
        store.labels.rewrite({number: new for number, old in authors if (new := mentions.sub(ERASED, old)) != old})
        club.forget(store.sql, store.head.name, ids, member.name, mentions, exact=roster.exact)
        store.head.chores |= UNPURGED

    draft.on_commit.append(commit)


def _without_names(matches: Iterable[StoredMatch], players: set[int], mentions: Mentions) -> list[StoredMatch]:
    """The players' matches that have metadata, with the names taken out of it."""
    return [
        match._replace(metadata=compact_json(mentions.scrubbed(match.read_metadata())))
        for match in matches
        if match.metadata and players.intersection(match.players)
    ]


def _scrubbed(event: StoredEvent, mentions: Mentions, names_them: bool) -> StoredEvent:
    details = "{}" if names_them else event.details
    if event.kind == "amend":
        versions = json.loads(details)
        for version in (versions["before"], versions["after"]):
            version["metadata"] = mentions.scrubbed(version.get("metadata"))
        details = json.dumps(versions)
    author, reason = mentions.sub(ERASED, event.author), mentions.sub(ERASED, event.reason)
    return event._replace(author=author, reason=reason, details=details)
