"""The export format: a ladder's whole log as JSON Lines. docs/ladders.md describes it."""

import json
import os
import struct
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from prowess.files import InputFile as File
from prowess.files import PathName
from prowess.ladder import checks
from prowess.ladder.instants import BEGINNING, END, FIRST, LAST, datetime_of, instant_of
from prowess.ladder.records import StoredMatch
from prowess.ladder.roster import COLUMNS, NUMBER_MASK, Member
from prowess.ladder.settings import Reset, Settings
from prowess.ladder.starts import Starts
from prowess.ladder.view import View
from prowess.ladder.write import Write
from prowess.model.errors import FileError, InvalidInputError, ProwessError
from prowess.model.names import name_key
from prowess.model.numbers import number
from prowess.systems.base import System

FORMAT, VERSION = "prowess-ladder", 1

_OPTIONS = ("public", "home", "exact_names", "inactive_days")
_LONGEST_LINE = 32 * 2**20
_PART = 20_000
_DAMAGE = ProwessError, ValueError, LookupError, TypeError, AttributeError, RecursionError, struct.error

Record = dict[str, Any]


def lines(view: View) -> Iterator[str]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    return (encode(record) + "\n" for record in _records(view))


def export_in(source: Any) -> PathName | None:
    """The path, if the source is one file that is an export."""
    path = source[0] if isinstance(source, list | tuple) and len(source) == 1 else source
    if isinstance(path, str) and path == "-":
        start = sys.stdin.buffer.peek(64)  # type: ignore[union-attr]
    elif isinstance(path, str | os.PathLike) and os.path.isfile(path) and os.access(path, os.R_OK):
        start = File.named(path, ExitStack()).head()
    else:
        return None
    return path if f'"format":"{FORMAT}"'.encode() in start[:64].replace(b" ", b"") else None


def restore(write: Write, path: PathName, by: str, public: bool | None) -> int:
    """Fills an empty ladder from an export. `public`, if given, stands whatever the export says."""
    restoring = _Restoring(write, public)
    write.sql.run("DELETE FROM events WHERE ladder = ?", write.head.id)
    write.head.events = 0
    for position, line in enumerate(_lines_of(path), 1):
        try:
            if line.strip():
                restoring.take(json.loads(line))
        except _DAMAGE as error:
            cause = f"{error} is missing" if type(error) is KeyError else error
            raise FileError(f"{path}, line {position}: {cause}") from None
        if position % _PART == 0:
            restoring.flush()
    restoring.flush()
    if not restoring.ended:
        raise FileError(f"{path} is cut short: an export's last line is of the type 'end'")
    if restoring.revision != write.settings.revision:
        parameters, revisions = write.settings.parameters, [restoring.revision, write.settings.revision]
        reason = "restored by a release with other formulas"
        write.note("switch", by, reason, before=parameters, after=parameters, revisions=revisions)
    write.rerate_everything()
    return write.head.matches


def _lines_of(path: PathName) -> Iterator[bytes]:
    try:
        with ExitStack() as stack, File.named(path, stack).unpacked().path.open("rb") as file:
            yield from iter(lambda: file.readline(_LONGEST_LINE), b"")
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from None


def _records(view: View) -> Iterator[Record]:
    head, settings, span = view.head, view.settings, view.roster.span
    yield {
        "format": FORMAT,
        "version": VERSION,
        "name": head.name,
        "system": settings.parameters,
        "revision": settings.revision,
        **{name: getattr(settings, name) for name in _OPTIONS},
        "seasons": [{"name": name, "start": _iso(start), "keep": keep} for name, start, keep in settings.resets],
    }
    for row in view.sql.stream(f"SELECT {COLUMNS} FROM players WHERE id BETWEEN ? AND ? ORDER BY id", *span):
        member = Member(*row)
        since = member.banned_since
        yield {
            "type": "player",
            "number": member.number,
            "id": member.name,
            "name": member.display,
            "merged_into": member.merged_into,
            "banned": since is not None,
            "banned_since": None if since is None or since == BEGINNING else _iso(since),
            "start": member.start and json.loads(member.start),
        }
    for rows in view.log.pages(FIRST, LAST, _PART):
        yield from ({"type": "match"} | StoredMatch._make(row).to_dict() for row in rows)
    refunds = defaultdict(list)
    listed = "SELECT event, player, before, after FROM refunds WHERE player BETWEEN ? AND ? ORDER BY player"
    for event, player, before, after in view.sql.run(listed, *span):
        refunds[event].append({"player": player & NUMBER_MASK, "before": before, "after": after})
    events = "SELECT number, kind, date, author, reason, match, player, details FROM events WHERE ladder = ?"
    for event, kind, date, by, reason, match, player, details in view.sql.stream(f"{events} ORDER BY number", head.id):
        yield {
            "type": "event", "number": event, "kind": kind, "date": _iso(date), "by": by, "reason": reason,
            "match": match, "player": player, "details": json.loads(details), "refunds": refunds[event],
        }  # fmt: skip
    yield {"type": "end", "players": head.players, "matches": head.matches, "events": head.events}


def _iso(instant: int) -> str:
    return datetime_of(instant).isoformat()


class _Restoring:
    """Checks an export's records one by one, and stores them."""

    def __init__(self, write: Write, public: bool | None) -> None:
        self.write, self.public = write, public
        self.ended = False
        self.revision: int | None = None
        self._waiting: dict[str, list[Any]] = defaultdict(list)
        self._ids: set[str] = set()
        self._numbers: set[int] = set()

    def take(self, record: Record) -> None:
        takers = {"player": self._player, "match": self._match, "event": self._event, "end": self._end}
        if self.revision is None:
            self._header(record)
        elif self.ended or record["type"] not in takers:
            raise InvalidInputError(f"a line of the type {record['type']!r} does not belong here")
        else:
            takers[record["type"]](record)

    def flush(self) -> None:
        while self._waiting:
            self.write.sql.insert(*self._waiting.popitem())

    def _header(self, record: Record) -> None:
        if (record["format"], record["version"]) != (FORMAT, VERSION):
            raise InvalidInputError(f"this export is of version {record['version']!r}: upgrade Prowess to read it")
        options = {name: record[name] for name in _OPTIONS} | ({} if self.public is None else {"public": self.public})
        resets = tuple(
            Reset(
                checks.name(each["name"], "a season's name"),
                instant_of(each["start"]),
                number(each["keep"], "keep", 0, 1),
            )
            for each in record["seasons"]
        )
        starts = [reset.start for reset in resets]
        if starts != sorted(set(starts)):
            raise InvalidInputError("the seasons are out of order")
        settings = Settings.of(System.from_dict(record["system"])).with_options(**options)
        self.write.configure(replace(settings, resets=resets))
        self.write.head.latest = max(starts, default=BEGINNING)
        self.revision, self._starts = checks.count(record["revision"], "a revision"), Starts(settings.system)

    def _player(self, record: Record) -> None:
        name = checks.text(record["id"], "a player's id")
        member = self.write.roster.enrol(self.write.roster.key(name), name)
        if (member.number, self.write.roster.size) != (record["number"],) * 2:
            raise InvalidInputError("players are listed once each, numbered from 1")
        if record["name"] is not None:
            member.display = checks.name(record["name"], "a display name")
            member.display_key = name_key(member.display)
        if record["banned"]:
            member.banned_since = instant_of(record["banned_since"]) if record["banned_since"] else BEGINNING
        if record["start"]:
            member.start = json.dumps(record["start"])
            checks.count(record["start"]["seasons"], "a starting point's seasons")
            number(record["start"]["unit"], "a starting point's unit", 1e-12)
            self._starts.row(member.start)
        if record["merged_into"] is not None:
            member.merged_into = checks.count(record["merged_into"], "merged_into", 1)

    def _match(self, record: Record) -> None:
        head = self.write.head
        match = StoredMatch.from_dict(head.id, record)
        if match.id in self._ids or match.number in self._numbers:
            raise InvalidInputError(f"the id or number of the match {match.id!r} is used twice")
        self._ids.add(match.id)
        self._numbers.add(match.number)
        self.write.seen(map(self._known, match.players), match.date)
        head.matches, head.latest = head.matches + 1, max(head.latest, match.date)
        self._waiting["matches"].append(match)

    def _event(self, record: Record) -> None:
        head, details = self.write.head, dict(record["details"])
        head.events += 1
        if record["number"] != head.events:
            raise InvalidInputError("events are numbered from 1")
        for version in ("before", "after") if record["kind"] == "amend" else ():
            for player in StoredMatch.from_dict(head.id, details[version]).players:
                self._known(player)
        if record["kind"] == "amend":
            details["by_import"] = bool(details["by_import"])
        for name in ("matches", "file", "first", "last", "from", "to") if record["kind"] == "import" else ():
            checks.count(details[name], f"an import's {name!r}", BEGINNING, END)
        if record["kind"] == "merge":
            self._known(details["into"])
        texts = [checks.text(record[name], name, 10 * checks.MAX_REASON_LENGTH) for name in ("kind", "by", "reason")]
        match, player = record["match"], record["player"]
        about = match and checks.text(match, "a match id"), player and self._known(player)
        date = instant_of(record["date"])
        self._waiting["events"].append((head.id, head.events, texts[0], date, *texts[1:], *about, json.dumps(details)))
        for player, refund in {self._known(each["player"]): each for each in record["refunds"]}.items():
            values = [None if refund[name] is None else number(refund[name], name) for name in ("before", "after")]
            self._waiting["refunds"].append((self.write.roster.base + player, head.events, *values))

    def _end(self, record: Record) -> None:
        head, roster = self.write.head, self.write.roster
        found = {"players": roster.size, "matches": head.matches, "events": head.events}
        for name, count in found.items():
            if record[name] != count:
                raise InvalidInputError(f"the export should have {record[name]} {name}, but has {count}")
        if max(self._numbers, default=0) != head.matches:
            raise InvalidInputError("matches are numbered from 1")
        for member in roster.everyone():
            self._known(member.number)
        self.ended = True

    def _known(self, number: int) -> int:
        """The number of a listed player, who is merged into nobody or into one who is not."""
        listed = self.write.roster.by_number
        target = listed.get(listed[number].merged_into or number) if number in listed else None
        if target is None or target.merged_into is not None:
            raise InvalidInputError(f"the player numbered {number!r} is not listed, or is merged wrongly")
        return number
