"""Filling an empty ladder from an export of any version."""

import json
import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from prowess.files import InputFile, PathName
from prowess.ladder import checks as ladder_checks
from prowess.ladder.commands.draft import PendingChange
from prowess.ladder.instants import BEGINNING, END, START, instant_of
from prowess.ladder.match_ids import is_masked
from prowess.ladder.rating.starts import Starts
from prowess.ladder.records import IMPORTED, MAX_NUMBER, StoredMatch
from prowess.ladder.settings import Options, Reset, Settings
from prowess.ladder.store.events import StoredEvent, StoredRefund
from prowess.ladder.store.handle import Store
from prowess.ladder.store.roster import Member
from prowess.ladder.transfer.export_file import FORMAT
from prowess.model import codec
from prowess.model.errors import ConflictError, FileError, InvalidInputError, ProwessError
from prowess.model.names import name_key
from prowess.model.numbers import number
from prowess.queries import checks
from prowess.systems.base import System

Record = dict[str, Any]

_LONGEST_LINE = 32 * 2**20
_PLAYERS_AT_ONCE = 5000
_DAMAGE = ProwessError, ValueError, LookupError, TypeError, AttributeError, RecursionError, struct.error


class Export:
    """An export, read and checked whole before anything is stored."""

    def __init__(self, path: PathName) -> None:
        self.version, self.ended = 0, False
        self.players: dict[int, Member] = {}
        self.matches: dict[int, tuple[StoredMatch, str]] = {}
        """By number, each with who entered it."""
        self.events: list[StoredEvent] = []
        self.refunds: list[StoredRefund] = []
        self._ids: set[str] = set()
        self._keys: set[str] = set()
        for position, line in enumerate(_lines_of(path), 1):
            try:
                if line.strip():
                    self._take(json.loads(line))
            except _DAMAGE as error:
                cause = f"{error} is missing" if type(error) is KeyError else error
                raise FileError(f"{path}, line {position}: {cause}") from None
        if not self.ended:
            raise FileError(f"{path} is cut short: an export's last line is of the type 'end'")

    def _take(self, record: Record) -> None:
        takers = {"player": self._player, "match": self._match, "event": self._event, "end": self._end}
        if not self.version:
            self._header(record)
        elif self.ended or record["type"] not in takers:
            raise InvalidInputError(f"a line of the type {record['type']!r} does not belong here")
        else:
            takers[record["type"]](record)

    def _header(self, record: Record) -> None:
        if record["format"] != FORMAT or record["version"] not in range(1, codec.VERSION + 1):
            raise InvalidInputError(f"this export is of version {record['version']!r}: upgrade Prowess to read it")
        resets = tuple(
            Reset(
                ladder_checks.name(each["name"], "a season's name"),
                instant_of(each["start"]),
                number(each["keep"], "keep", 0, 1),
            )
            for each in record["seasons"]
        )
        starts = [reset.start for reset in resets]
        if starts != sorted(set(starts)):
            raise InvalidInputError("the seasons are out of order")
        settings = Settings.of(System.from_dict(record["system"]), record["exact_names"])
        options = {name: record.get(name) for name in Options.__annotations__}
        self.settings = replace(settings.with_options(options), resets=resets)
        self.revision, self._starts = checks.count(record["revision"], "a revision"), Starts(settings.system)
        self.version = record["version"]

    def _player(self, record: Record) -> None:
        name = checks.text(record["id"], "a player's id")
        key = name_key(name, self.settings.exact_names)
        member = Member(checks.count(record["number"], "a player's number", 1), key, name)
        if member.number in self.players or key in self._keys:
            raise InvalidInputError("players are listed once each")
        self.players[member.number] = member
        self._keys.add(key)
        if record.get("name") is not None:
            member.display = ladder_checks.name(record["name"], "a display name")
        if record.get("banned"):
            member.banned_since = instant_of(record["banned_since"]) if record["banned_since"] else BEGINNING
            # A ban of version 1 took out all of the player's matches.
            member.banned_wholly = int(self.version == 1 or bool(record["all_matches"]))
        if record.get("suspended_until"):
            member.suspended_until = instant_of(record["suspended_until"])
        if record.get("start"):
            member.start = json.dumps(record["start"])
            checks.count(record["start"]["seasons"], "a starting point's seasons")
            number(record["start"]["unit"], "a starting point's unit", 1e-12)
            self._starts.row(member.start)
        if record.get("merged_into") is not None:
            member.merged_into = checks.count(record["merged_into"], "merged_into", 1)

    def _match(self, record: Record) -> None:
        match = self._checked_match(record)
        if match.id in self._ids or match.number in self.matches:
            raise InvalidInputError(f"the id or number of the match {match.id!r} is used twice")
        self._ids.add(match.id)
        self.matches[match.number] = match, checks.text(record.get("by") or "", "by")

    def _event(self, record: Record) -> None:
        count, kind, details = len(self.events) + 1, record["kind"], dict(record["details"])
        if record["number"] != count:
            raise InvalidInputError("events are numbered from 1")
        if kind == "amend":
            details["by_import"] = bool(details["by_import"])
            for version in ("before", "after"):
                self._checked_match(details[version])
        for name in ("matches", "file", "first", "last", "from", "to") if kind == "import" else ():
            checks.count(details[name], f"an import's {name!r}", BEGINNING, END)
        if link := {"merge": "into", "unmerge": "from"}.get(kind):
            self._listed(details[link])
        texts = [
            checks.text(record[name], name, 10 * ladder_checks.MAX_REASON_LENGTH) for name in ("kind", "by", "reason")
        ]
        match, player = record["match"], record["player"]
        about = match and checks.text(match, "a match id"), player and self._listed(player)
        event = count, texts[0], instant_of(record["date"]), *texts[1:], *about, json.dumps(details)
        self.events.append(StoredEvent._make(event))
        for player, refund in {self._listed(each["player"]): each for each in record["refunds"]}.items():
            before, after = (
                None if refund[name] is None else number(refund[name], name) for name in ("before", "after")
            )
            self.refunds.append((player, count, before, after))

    def _end(self, record: Record) -> None:
        for name, listed in (("players", self.players), ("matches", self.matches), ("events", self.events)):
            if record[name] != len(listed):
                raise InvalidInputError(f"the export should have {record[name]} {name}, but has {len(listed)}")
        if self.version == 1:
            self._fill_in_from_events()
        for member in self.players.values():
            chain = {member.number}
            while member.merged_into is not None:
                if member.merged_into in chain:
                    raise InvalidInputError(f"the player numbered {member.number} is merged wrongly")
                member = self.players[self._listed(member.merged_into)]
                chain.add(member.number)
        self.ended = True

    def _fill_in_from_events(self) -> None:
        """Version 1 kept only the last account of a chain of merges, marked no imports, and counted no amendments."""
        amendments = Counter(event.match for event in self.events if event.kind == "amend")
        for each, (match, by) in self.matches.items():
            if match.id in amendments:
                self.matches[each] = match._replace(version=1 + amendments[match.id]), by
        for event in self.events:
            details = json.loads(event.details)
            if event.kind == "merge":
                self.players[event.player or 0].merged_into = details["into"]
            elif event.kind == "import":
                for each in range(max(1, details["first"]), min(details["last"], len(self.matches)) + 1):
                    match, by = self.matches[each]
                    self.matches[each] = match._replace(flags=match.flags | IMPORTED), by

    def _checked_match(self, record: Record) -> StoredMatch:
        match = StoredMatch.from_dict(record)
        for player in match.players:
            self._listed(player)
        return match

    def _listed(self, number: int) -> int:
        if number not in self.players:
            raise InvalidInputError(f"the player numbered {number!r} is not listed")
        return number


def restore(draft: PendingChange, export: Export, public: bool | None) -> None:
    """`public`, if given, stands whatever the export says."""
    _check_empty(draft.store)
    if draft.dry_run:
        return
    settings = export.settings.with_options({"public": public})
    draft.configure(settings)
    draft.latest = max([BEGINNING, *[season.start for season in settings.resets]])
    for match, _ in export.matches.values():
        draft.learn_of(match)
    players, last_match = list(export.players.values()), max(export.matches, default=0)
    with draft.preparing() as store:
        _check_empty(store)
        # The export's numbers are kept, since its events hold them.
        store.head.last_match, store.head.last_player = 0, max(export.players, default=0)
    authors = draft.reserve(min(last_match, MAX_NUMBER), [by for _, by in export.matches.values()])
    for start in range(0, len(players), _PLAYERS_AT_ONCE):
        with draft.preparing() as store:
            store.roster.insert_identities(players[start : start + _PLAYERS_AT_ONCE])
    draft.new_rows = [match._replace(author=authors.get(by)) for match, by in export.matches.values()]
    draft.new_matches, draft.new_seats = len(export.matches), sum([match.size for match, _ in export.matches.values()])
    draft.touched.update(export.players)
    draft.rate_from(START)
    draft.events, draft.replaces_events = list(export.events), True
    if export.revision != settings.revision:
        draft.reason = "restored by a release with other formulas"
        draft.note(kind="upgrade", revisions=[export.revision, settings.revision])

    def commit(store: Store) -> None:
        if store.head.matches > len(export.matches):
            raise ConflictError(f"a match was reported to {store.head.name!r} while an export was restored into it")
        store.events.add_refunds(export.refunds)
        store.head.masked = sum(is_masked(match.id) for match, _ in export.matches.values())

    draft.on_commit.append(commit)


def _check_empty(store: Store) -> None:
    if store.head.players:
        raise ConflictError(f"an export is restored into a new or empty ladder, which {store.head.name!r} is not")


def _lines_of(path: PathName) -> Iterator[bytes]:
    try:
        with ExitStack() as stack, InputFile.named(path, stack).unpacked().path.open("rb") as file:
            yield from iter(lambda: file.readline(_LONGEST_LINE), b"")
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from None
