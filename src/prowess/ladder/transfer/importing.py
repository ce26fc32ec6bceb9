"""Adding the new rows of a file, and telling them from rows that were imported before."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from prowess.engine.table import MatchTable
from prowess.ladder.columns import Array, Columns
from prowess.ladder.commands.applying import correct
from prowess.ladder.commands.draft import PendingChange, Why
from prowess.ladder.instants import DAY, datetime_of
from prowess.ladder.match_ids import is_masked, is_random, masked_id
from prowess.ladder.records import HOME, IMPORTED, UNDATED, VOIDED, StoredMatch
from prowess.ladder.store import club
from prowess.ladder.store.events import SAME_GAMES, StoredImport
from prowess.ladder.store.handle import Handle
from prowess.ladder.transfer.incoming import check_table, columns_of, contexts_of, read_source
from prowess.ladder.transfer.pairing import Versions, pair
from prowess.ladder.transfer.rereading import Meeting, check_same_reading
from prowess.ladder.transfer.reshaping import check_not_reshaped
from prowess.ladder.transfer.same_games import NEAR, find_lookalikes, say_the_same
from prowess.model.errors import InvalidInputError
from prowess.queries.results import Imported, SameGame

_PART = 50_000
_STRANGERS_CHECKED = 1_000
_EARLY_CHECKED = 5_000
_UNDATED_REACH = 60 * DAY
"""How far back to look for the typed-in match of a row that has no date."""


def import_matches(
    handle: Handle, source: Any, amend: bool, same_games: Collection[str] | None, why: Why, reading: Mapping[str, Any]
) -> Imported:
    table, notes, zone = read_source(handle, source, reading)
    results = []
    correct(
        handle, "import", lambda draft: results.append(Import(draft, table, zone).plan(amend, same_games, notes)), why
    )
    return results[-1]


class Import:
    """One file's matches on their way into a ladder. Their seats hold the file's own player numbers."""

    def __init__(self, draft: PendingChange, table: MatchTable, zone: str) -> None:
        self.draft, self.store, self.table, self.zone = draft, draft.store, table, zone
        self.keys: list[str] = table.players["key"].to_list()
        self.new = np.ones(len(table), bool)
        self.edits: dict[int, StoredMatch] = {}
        """By row, the stored match of which it is another version."""
        self.known: dict[int, int] = {}
        """By row, the number of the stored match that it repeats."""
        self.taken: set[int] = set()
        """The rows whose derived ids are stored with other content."""
        self.lineage = self.store.head.events + 1
        """Which file this is a version of, by the event of its first import."""

    def plan(self, amend: bool, same_games: Collection[str] | None, notes: list[str]) -> Imported:
        store = self.store
        if not len(self.table):
            return Imported(0, 0, [], [], notes)
        self.columns, self.derived = columns_of(store, self.table)
        check_table(store, self.table, self.columns)
        store.roster.load_keys(self.keys)
        namesakes = self._namesakes() if store.head.players else []
        self._set_aside_typed()
        removed = self._set_aside_known() if store.head.matches else []
        self._check_early_imports()
        other_files = [each for each in self._imports if each.file != self.lineage]
        if same_games is None and other_files and self.new.any():
            check_not_reshaped(store, self.columns.where(self.new), self.keys, self.zone, other_files)
        repeated = len(self.table) - int(self.new.sum()) - len(self.edits)
        offered = self._offer_typed(same_games)
        added = int(self.new.sum())
        if not amend and (added or self.edits):
            self._check_same_file(removed, repeated)
        if not self.draft.dry_run:
            if amend and self.edits:
                self._apply_edits()
            if self.new.any():
                self._add()
            if taken := {game.row: game.match for game in offered if game.taken}:
                self.draft.note(kind=SAME_GAMES, rows=taken)
        edited = [old.id for old in sorted(self.edits.values())]
        return Imported(added, repeated, edited, [old.id for old in removed], notes + namesakes, offered)

    def _namesakes(self) -> list[str]:
        """Points out the file's strangers whose id is somebody's display name."""
        roster = self.store.roster
        strangers = [key for key in self.keys if key not in roster.by_key][:_STRANGERS_CHECKED]
        return [
            f"{member.shown!r} counts as a new player, though it is the display name of {member.name!r}: "
            "if they are one person, `prowess ladder merge` joins them"
            for member in roster.shown_as(strangers)
        ]

    def _in_ladder(self, chosen: Array, enrol: bool) -> Columns:
        """Some of the matches with the ladder's player numbers; 0 for a player who is not enrolled."""
        columns, known = self.columns.where(chosen), self.store.roster.by_key
        present = np.flatnonzero(np.bincount(columns.column("player")))
        keys = [self.keys[position] for position in present.tolist()]
        if enrol:
            self.draft.enrol(dict(zip(keys, self.table.players["name"].gather(present), strict=True)))
        numbers = np.zeros(len(self.keys), np.uint32)
        numbers[present] = [known[key].number if key in known else 0 for key in keys]
        return columns.with_players(numbers[columns.column("player")])

    def _rows(self, chosen: Array, enrol: bool = False) -> Iterator[tuple[int, StoredMatch]]:
        rows = self._in_ladder(chosen, enrol).rows()
        return zip(np.flatnonzero(chosen).tolist(), map(StoredMatch._make, rows), strict=True)

    @cached_property
    def _typed_rows(self) -> dict[str, str]:
        """By a row's id, the typed-in match that an earlier import took the row for."""
        events = [json.loads(event.details) for event in self.store.events.of_kind(SAME_GAMES)]
        typed = {row: match for event in events for row, match in event["rows"].items()}
        if any(is_masked(row) for row in typed):
            typed |= {row: typed[masked_id(row)] for row in self.columns.matches["id"] if masked_id(row) in typed}
        return typed

    def _set_aside_typed(self) -> None:
        """Sorts the rows that were taken for typed-in matches before into edited and repeated."""
        if not self._typed_rows:
            return
        rows = dict(self._rows(self.columns.matches["id"].is_in(list(self._typed_rows)).to_numpy()))
        # A row that was since edited and applied may be stored under its own id.
        stored = self.store.log.find([id for match in rows.values() for id in (match.id, self._typed_rows[match.id])])
        versions = Versions(self.store, list(stored.values()))
        for row, match in rows.items():
            if match.id not in stored:
                self.new[row], old = False, stored[self._typed_rows[match.id]]
                agrees = any(say_the_same(versions.by_account(match), version) for version in versions.of(old))
                if not agrees and not old.flags & VOIDED:
                    self.edits[row] = old

    def _offer_typed(self, same_games: Collection[str] | None) -> list[SameGame]:
        """Finds the new rows that look like typed-in matches, and sets aside those that are taken for them."""
        typed = self._typed_matches()
        if not typed:
            return []
        versions, dates = Versions(self.store, typed), self.columns.column("date")
        undated = self.columns.column("flags") & UNDATED > 0
        near = self.new & (undated | ((dates >= typed[0].date - NEAR) & (dates <= typed[-1].date + NEAR)))
        if not self.derived[near].all():
            # Ids tell a game server's matches apart. No file can know those that were made up here.
            from_form = {entry.match for entry in club.entries_since(self.store.sql, self.store.head.name, 0)}
            typed = [match for match in typed if match.id in from_form or is_random(match.id)]
        rows = {row: versions.by_account(match) for row, match in self._rows(near)} if typed and near.any() else {}
        zones = ZoneInfo(self.zone), ZoneInfo(self.store.head.rules.timezone)
        offered = []
        for row, (match, likely) in find_lookalikes(rows, map(versions.by_account, typed), *zones).items():
            taken = likely if same_games is None else rows[row].id in same_games
            self.new[row] = not taken
            offered.append(
                SameGame(rows[row].id, None if undated[row] else datetime_of(rows[row].date), match.id, taken)
            )
        return offered

    def _typed_matches(self) -> list[StoredMatch]:
        """The matches from around the new rows' dates that came from no file, oldest first."""
        if not self.new.any() or self.store.head.matches <= sum(each.matches for each in self._imports):
            return []
        dates, claimed = self.columns.column("date")[self.new], set(self._typed_rows.values())
        undated = (self.columns.column("flags")[self.new] & UNDATED).any()
        start = int(dates.min()) - (_UNDATED_REACH if undated else NEAR)
        around = self.store.log.between((start, 0), (int(dates.max()) + NEAR, 0))
        return [match for match in around if not match.flags & (IMPORTED | VOIDED) and match.id not in claimed]

    def _set_aside_known(self) -> list[StoredMatch]:
        """Sorts the rows into new, edited and repeated, and gives the matches whose rows are gone."""
        store, ids, stored = self.store, self.columns.matches["id"], {}
        for start in range(0, len(ids), _PART):
            stored.update(store.log.find(ids.slice(start, _PART).to_list()))
        if not stored:
            return []
        is_stored = ids.is_in(list(stored)).to_numpy() & self.new
        self.new &= ~is_stored
        known, differing = self.known, {}
        for row, match in self._rows(is_stored):
            if match.repeats(old := stored[match.id]) and not old.flags & VOIDED:
                known[row] = old.number
            else:
                differing[row] = match
        unclaimed = self._gone(sorted(match.number for match in stored.values()))
        versions = Versions(store, [*unclaimed, *[stored[match.id] for match in differing.values()]])
        for row, match in differing.items():
            old = stored[match.id]
            agrees = versions.agree(match, old) or self._was_misread(match, old, versions)
            if agrees and not old.flags & VOIDED:
                known[row] = old.number
            elif self.derived[row]:
                self.new[row] = True
                self.taken.add(row)
                unclaimed.append(old)
            elif not agrees:
                self.edits[row] = old
        rows = dict(self._rows(self.new & self.derived)) if unclaimed else {}
        first_date = int(self.columns.matches["date"].to_numpy().min())
        pairs = pair(versions, unclaimed, rows, first_date, known)
        self.new[list(pairs)] = False
        self.edits |= {
            row: old for row, old in pairs.items() if not (old.flags & VOIDED or versions.agree(rows[row], old))
        }
        return sorted(old for old in set(unclaimed).difference(pairs.values()) if not old.flags & VOIDED)

    def _check_same_file(self, removed: list[StoredMatch], repeated: int) -> None:
        """Another file's games may have the ids of stored ones by chance, and must not be taken for them."""
        # A file that keeps only its latest rows has lost the others for their age.
        start = int(self.columns.column("date").min())
        count = len(self.edits) + sum(bool(old.flags & UNDATED) or old.date >= start for old in removed)
        derived = self.derived.all()
        if count > (0 if derived and self._seems_shuffled() else max(repeated, 1)):
            how = "add a `match` column with new ids" if derived else "give them other ids, or give --column match="
            raise InvalidInputError(
                f"these rows could be new games or an edited copy of an earlier file: {count:,} of its matches are "
                f"changed or missing, and {repeated:,} are the same. If they are new games, {how}. If they are the "
                "same file, give --amend"
            )

    def _seems_shuffled(self) -> bool:
        """Whether the rows that repeat stored matches are in another order, as rows that do so by chance are."""
        steps = np.diff([self.known[row] for row in sorted(self.known)])
        return self.table.ordered and 4 * int((steps < 0).sum()) > len(steps)

    def _was_misread(self, row: StoredMatch, old: StoredMatch, versions: Versions) -> bool:
        """Prowess 0.1.0 took more first sides to be at home than the reader does now."""
        early = any(each.is_early and each.added(old) for each in self._imports)
        return early and versions.agree(row._replace(flags=row.flags | HOME), old)

    def _check_early_imports(self) -> None:
        """Compares the rows that seem new with the matches from Prowess 0.1.0 that the file seems to lack."""
        early = [each for each in self._imports if each.is_early]
        if not early or not (self.new & self.derived).any():
            return
        roster, ids = self.store.roster, {*self.columns.matches["id"], *[old.id for old in self.edits.values()]}
        chosen = self.new & self.derived
        chosen &= chosen.cumsum() <= _PART
        new = map(StoredMatch._make, self.columns.where(chosen).rows())
        rows = [Meeting.of(match, [self.keys[player] for player in match.players]) for match in new]
        for each in early:
            imported = self.store.log.between((each.earliest, 0), (each.latest + 1, 0))
            lacking = (one for one in imported if each.added(one) and one.id not in ids)
            matches = list(islice(lacking, _EARLY_CHECKED))
            roster.load_numbers(player for match in matches for player in match.players)
            keys = [[roster.by_number[player].key for player in match.players] for match in matches]
            check_same_reading(list(map(Meeting.of, matches, keys)), rows)

    @cached_property
    def _imports(self) -> list[StoredImport]:
        return self.store.events.imports()

    def _gone(self, found: list[int]) -> list[StoredMatch]:
        """The other matches from earlier versions of this file, which are those that share a match with it."""
        counts = {each: bisect_right(found, each.last) - bisect_left(found, each.first) for each in self._imports}
        lineages = {each.file for each, count in counts.items() if count}
        self.lineage = min(lineages, default=self.lineage)
        present = set(found)
        return [
            match
            for each, count in counts.items()
            if each.file in lineages and count < each.matches
            for match in self.store.log.between((each.earliest, 0), (each.latest + 1, 0))
            if each.added(match) and match.number not in present
        ]

    def _apply_edits(self) -> None:
        draft, chosen = self.draft, np.zeros(len(self.new), bool)
        chosen[list(self.edits)] = True
        for row, match in self._rows(chosen):
            draft.check_stays_erased(self.edits[row], match.players)
        for row, match in self._rows(chosen, enrol=True):
            old = self.edits[row]
            date = old.date if match.flags & UNDATED else match.date
            if date == old.date or not self.derived[row]:
                draft.amend(old, match._replace(date=date), by_import=True)
            else:
                # Under its old id, which holds the old date, the next import would not find it.
                draft.edit_match(old, old._replace(flags=old.flags | VOIDED))
                draft.note(old.id, kind="void", replaced_by=match.id)
                self.new[row] = True
        draft.concerned.players.clear()

    def _free_ids(self) -> None:
        """Adds a number to each new row's derived id that belongs to another match."""
        matches, copy = self.columns.matches, 1
        ids, rows = matches["id"].clone(), sorted(row for row in self.taken if self.new[row])
        while rows:
            copy += 1
            tried = [f"{matches['id'][row]}-{copy}" for row in rows]
            ids.scatter(rows, tried)
            taken = self.store.log.find(tried)
            rows = [row for row, id in zip(rows, tried, strict=True) if id in taken]
        self.columns = self.columns._replace(matches=matches.with_columns(ids))

    def _add(self) -> None:
        self._free_ids()
        draft, columns = self.draft, self._in_ladder(self.new, enrol=True)
        if not self.table.ordered:
            # A ladder cannot hold skills still for one file. Mixing its rows keeps its last groups from counting most.
            columns = columns.shuffled()
        count, dates = len(columns.sizes), columns.column("date")
        draft.latest = max(draft.latest, int(dates.max()))
        draft.most_sides = max(draft.most_sides, int(columns.column("side").max()) + 1)
        draft.contexts.update(contexts_of(self.table))
        author = draft.reserve(count, [draft.by]).get(draft.by)
        first, last = draft.new_numbers[0], draft.new_numbers[-1]
        numbered = columns.matches.with_columns(number=pl.int_range(first, last + 1), author=pl.lit(author, pl.Int64))
        draft.new_rows, draft.new_seats = columns._replace(matches=numbered).rows(), len(columns.seats)
        draft.rate_from((int(dates.min()), first))
        details: dict[str, Any] = {"matches": count, "file": self.lineage, "first": first, "last": last}
        draft.note(**details, **{"from": int(dates.min()), "to": int(dates.max())}, timezone=self.zone)  # type: ignore[arg-type]
