"""A correction as it is planned: what it will change, and from where the log must be rated again."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from math import inf
from typing import Any, TypedDict

from prowess.ladder.checks import MAX_REASON_LENGTH
from prowess.ladder.instants import BEGINNING, END, LAST, Position
from prowess.ladder.rating.counting import Concerned
from prowess.ladder.records import IMPORTED, VOIDED, StoredMatch
from prowess.ladder.settings import Settings
from prowess.ladder.store.connections import ClashError
from prowess.ladder.store.events import StoredEvent, StoredImport
from prowess.ladder.store.handle import Edits, Handle, Store
from prowess.ladder.store.head import UNFINISHED
from prowess.ladder.store.log import AUTHOR, CONTEXT
from prowess.ladder.store.roster import Member
from prowess.ladder.store.sql import Sql, Values
from prowess.model.errors import InvalidInputError
from prowess.queries import checks

_PLAYERS_AT_ONCE = 5000


class Why(TypedDict, total=False):
    """Who makes a correction and why. A `dry_run` shows who would move, and changes nothing.

    `progress` is called with the work done and its total. `also` runs in the transaction that commits the
    correction, for statements that must stand or fall with it.
    """

    by: str
    reason: str
    dry_run: bool
    progress: Callable[[int, int], None] | None
    also: Callable[[Sql], None] | None


class PendingChange:
    """Planning reads through `store`, which shows the draft's edits, and leaves what readers see as it is."""

    def __init__(
        self,
        handle: Handle,
        store: Store,
        kind: str,
        by: str = "",
        reason: str = "",
        dry_run: bool = False,
        progress: Callable[[int, int], None] | None = None,
        also: Callable[[Sql], None] | None = None,
    ) -> None:
        self.handle, self.kind, self.dry_run, self.progress, self.also = handle, kind, dry_run, progress, also
        self.by, self.reason = checks.text(by, "by"), checks.text(reason, "a reason", MAX_REASON_LENGTH)
        self.edits = Edits()
        self.store = store.seeing(replace(store.head), self.edits)
        self.settings: Settings = store.head.rules
        self.events: list[StoredEvent] = []
        self.cut: Position = LAST
        """The position from which to rate again."""
        self.touched: set[int] = set()
        """The players to rate and place again even if they are in no match after the cut."""
        self.places_everyone = self.as_new_generation = self.replaces_events = False
        self.concerned = Concerned()
        self.erased_names: list[str] = []
        self.on_commit: list[Callable[[Store], None]] = []
        self.new_rows: Iterable[Values] = ()
        self.new_numbers, self.new_matches, self.new_seats = range(0), 0, 0
        self.contexts: set[str] = set()
        self.most_sides, self.latest = 0, BEGINNING
        self.unfinished = False
        """Whether anything has been stored for it yet."""
        self._last_match = store.head.last_match
        self._begun = store.head.turn, store.head.events

    @property
    def changes_anything(self) -> bool:
        return bool(self.events or self.on_commit or self.cut < LAST or self.as_new_generation)

    def note(self, match: str | None = None, player: Member | None = None, kind: str = "", **details: Any) -> None:
        """Adds an event to the audit trail."""
        number, about = (
            (self.events[-1].number if self.events else self.store.head.events) + 1,
            (match, player and player.number),
        )
        event = number, kind or self.kind, self.store.now, self.by, self.reason, *about, json.dumps(details)
        self.events.append(StoredEvent._make(event))

    def rate_from(self, position: Position) -> None:
        if position[0] < END:
            self.cut = min(self.cut, position)

    def arrivals(self, store: Store) -> list[StoredMatch]:
        """The matches that a later transaction has, and that planning did not see."""
        return store.log.arrived_after(self._last_match)

    def configure(self, settings: Settings) -> None:
        self.settings, self.store.head.settings = settings, settings.text

    def mark_utc_days(self) -> None:
        """A day without a time that was imported in UTC must still be shown as that day in the ladder's own zone."""
        events = [*self.store.events.of_kind("import"), *[event for event in self.events if event.kind == "import"]]
        imports = map(StoredImport.of, events if self.settings.timezone != "UTC" else ())
        until = max([each.latest for each in imports if each.zone == "UTC"], default=None)
        self.configure(replace(self.settings, utc_days_until=until))

    def edit_player(self, member: Member) -> None:
        """Notes that the member's identity was changed in memory."""
        self.edits.players[member.number] = member
        self.touched.add(member.number)

    def edit_match(self, old: StoredMatch, new: StoredMatch) -> None:
        self.edits.matches[old.number] = new
        self.store.roster.load_numbers(old.players + new.players)
        accounts = {self.store.roster.account(number).number for number in old.players + new.players}
        self.touched |= accounts
        self.concerned.players |= accounts
        self.rate_from(min(old.position, new.position))

    def check_stays_erased(self, old: StoredMatch, players: list[int]) -> None:
        """Refuses a stranger, who is 0 in `players`, in an erased player's seat. It may be the name that was erased."""
        if 0 in players:
            self.store.roster.load_numbers(old.players)
            accounts = {self.store.roster.account(number).number for number in old.players}
            if replaced := (accounts & self.store.events.erased_players()).difference(players):
                erased = self.store.roster.by_number[min(replaced)]
                raise InvalidInputError(
                    f"in the match {old.id!r}, a new name would take the place of an erased player. If it is the same "
                    f"person, write {erased.name!r}. If not, void it and record another"
                )

    def amend(self, old: StoredMatch, new: StoredMatch, by_import: bool = False) -> None:
        flags = new.flags & ~IMPORTED | old.flags & (VOIDED | IMPORTED)
        new = new._replace(id=old.id, number=old.number, flags=flags, author=old.author, version=old.version + 1)
        self.edit_match(old, new)
        self.learn_of(new)
        self.note(old.id, kind="amend", before=old.to_dict(), after=new.to_dict(), by_import=by_import)

    def learn_of(self, match: StoredMatch) -> None:
        """Notes what the ladder keeps about all its matches."""
        details = match.read_details()
        self.contexts.add(details.get("context") or "")
        if details.get("stats"):
            self.store.head.add_figures(details["stats"], most=inf)
        self.most_sides, self.latest = max(self.most_sides, len(match.ranks) // 8), max(self.latest, match.date)

    def enrol(self, names: Mapping[str, str]) -> None:
        """Gives numbers to the new players among these keys, each under its name, and loads them all."""
        roster = self.store.roster
        roster.load_keys(names)
        new = [(key, name) for key, name in names.items() if key not in roster.by_key]
        if self.dry_run:
            roster.enrol(dict(new), store=False)
            return
        for start in range(0, len(new), _PLAYERS_AT_ONCE):
            part = dict(new[start : start + _PLAYERS_AT_ONCE])
            with self.preparing() as store:
                store.roster.enrol(part)
                roster.adopt(store.roster.by_key[key] for key in part)
        self.touched.update([roster.by_key[key].number for key, _ in new])

    def reserve(self, count: int, authors: Iterable[str] = ()) -> dict[str, int]:
        """Takes `new_numbers` for matches that stay hidden until the commit. Gives the authors' numbers."""
        with self.preparing() as store:
            head = store.head
            head.staged_from, head.staged_to = head.last_match + 1, head.last_match + count
            head.last_match += count
            self.new_numbers, self.new_matches = range(head.staged_from, head.staged_to + 1), count
            return store.labels.add(AUTHOR, authors)

    @contextmanager
    def writing(self) -> Iterator[Store]:
        """A short write under the ladder's lock, once it is sure that no other correction has come between."""
        with self.handle.writing_in_turn() if self.unfinished else self.handle.writing() as store:
            if (store.head.turn, store.head.events) != self._begun:
                raise ClashError("another correction came between: try again")
            yield store

    @contextmanager
    def preparing(self) -> Iterator[Store]:
        """A write that readers do not see, and that is cleared away if the correction fails."""
        with self.writing() as store:
            self.unfinished = True
            yield store
            store.head.chores |= UNFINISHED
            # Reports without a date must come after whatever is being prepared.
            store.head.latest = max(store.head.latest, self.latest)
            store.save(visible=False)

    def commit(self, store: Store) -> None:
        """Stores all but the ratings."""
        head = store.head
        head.settings = self.settings.text
        store.roster.save_identities(self.edits.players.values())
        store.log.replace(list(self.edits.matches.values()))
        store.labels.add(CONTEXT, self.contexts)
        head.add_figures(json.loads(self.store.head.figures), most=inf)
        head.most_sides, head.latest = max(head.most_sides, self.most_sides), max(head.latest, self.latest)
        if self.new_numbers:
            store.events.publish_matches(self.new_numbers[0], self.new_numbers[-1])
        head.matches, head.recent = head.matches + self.new_matches, head.recent + self.new_seats
        head.staged_from = head.staged_to = 0
        head.chores &= ~UNFINISHED
        if self.replaces_events:
            store.events.clear()
        store.events.add(self.events)
        for action in self.on_commit:
            action(store)
        if self.also:
            self.also(store.sql)
