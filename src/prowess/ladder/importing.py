"""Adding the new rows of a file, and telling them from rows that were imported before."""

import json
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from prowess import files
from prowess.conduct import GUEST, LEFT
from prowess.engine.table import MatchTable
from prowess.errors import InvalidInputError
from prowess.ladder import bulk, checks
from prowess.ladder.bulk import SEATS, Array, Columns
from prowess.ladder.ids import derived_ids
from prowess.ladder.instants import END, Position, check_past
from prowess.ladder.rater import AT_ONCE
from prowess.ladder.records import HOME, SEAT, UNDATED, VOIDED, StoredMatch
from prowess.ladder.results import Imported, LadderInfo
from prowess.ladder.roster import Member
from prowess.ladder.write import Write
from prowess.match import Match
from prowess.replays import read_options

_PART = 50_000
_FEW = 3
"""More rows than this gone from the start of a file were dropped for their age, and not edited."""


def read(source: Any, ladder: LadderInfo, reading: Mapping[str, Any]) -> tuple[MatchTable, list[str]]:
    if reading.get("exact_names") and not ladder.exact_names:
        raise InvalidInputError(f"the ladder {ladder.name!r} was not created with exact names")
    if ladder.home and isinstance(source, list | tuple | Iterator):
        source = [_at_home(each) if isinstance(each, Match) and each.home is None else each for each in source]
    found = files.read(source, read_options({**reading, "exact_names": ladder.exact_names}))
    return found.table, list(found.notes)


def _at_home(match: Match) -> Match:
    fields: dict[str, Any] = {name: getattr(match, name) for name in Match.__slots__}
    fields["home"] = True
    return Match(**fields)


class Import:
    """One file's matches on their way into a ladder. Their seats hold the file's own player numbers."""

    def __init__(self, write: Write, table: MatchTable, by: str, reason: str) -> None:
        self.write, self.table, self.by, self.reason = write, table, by, reason
        self.keys: list[str] = table.players["key"].to_list()
        self.new = np.ones(len(table), bool)
        self.edits: list[tuple[StoredMatch, int]] = []
        """Stored matches, each with the row that it has become."""
        self.found: list[int] = []
        """The numbers of the stored matches whose ids are in the file."""

    def run(self, amend: bool, notes: list[str]) -> Imported:
        write = self.write
        if not len(self.table):
            return Imported(0, 0, [], [], notes)
        self.columns = self._columns()
        write.roster.load_keys(self.keys)
        lineage = write.head.events + 1
        removed: list[StoredMatch] = []
        if write.head.matches:
            self._set_aside_known()
            lineage, removed = self._earlier_versions()
            removed = self._set_aside_lookalikes(removed)
        added, repeated = int(self.new.sum()), len(self.table) - int(self.new.sum()) - len(self.edits)
        cuts, others = self._apply_edits() if amend else ([], [])
        self._add(lineage, cuts, others)
        return Imported(added, repeated, [old.id for old, _ in self.edits], [old.id for old in removed], notes)

    def _columns(self) -> Columns:
        write, frame, given = self.write, self.table.matches, self.table.participants
        seats = np.zeros(given.height, SEATS)
        seats["points"] = np.nan
        for name in {"player", "side", "rank", "points"}.intersection(given.columns):
            seats[name] = given[name].to_numpy()
        for name, mark in (("quit", LEFT), ("guest", GUEST)):
            if name in given:
                seats["marks"] |= given[name].to_numpy() * np.uint8(mark)
        write.settings.system.check_field(int(seats["side"].max()) + 1)

        def column(name: str, kind: type[pl.DataType]) -> pl.Expr:
            return (pl.col(name) if name in frame else pl.repeat(None, frame.height)).cast(kind).alias(name)

        date = column("date", pl.Int64)
        matches = frame.select(
            date.forward_fill().backward_fill().fill_null(max(write.now, write.head.latest)),
            pl.lit(0, pl.Int64).alias("number"),
            column("id", pl.String),
            (date.is_null() * UNDATED + column("home", pl.Boolean).fill_null(False) * HOME)
            .cast(pl.Int64)
            .alias("flags"),
            column("context", pl.String),
            column("duration", pl.Float64),
        )
        columns = Columns(matches, np.bincount(given["match"].to_numpy()), seats)
        self.derived = matches["id"].is_null()
        for texts in (matches["id"], matches["context"], self.table.players["name"]):
            for text in texts.filter(texts.str.contains("\0", literal=True)).head(1):
                checks.text(text, "a name, id or context")
        if not self.derived.all() and matches["id"].drop_nulls().is_duplicated().any():
            raise InvalidInputError(f"two matches have the id {matches['id'].drop_nulls().mode()[0]!r}")
        if self.derived.any():
            columns = columns._replace(
                matches=matches.with_columns(pl.col("id").fill_null(derived_ids(self.table, columns)))
            )
        last = int(matches["date"].arg_max() or 0)
        names = self.table.players["name"].gather(given.filter(pl.col("match") == last)["player"].head(2))
        if not matches["flags"][last] & UNDATED:
            check_past(matches["date"][last], write.now, f"the match of {names[0]!r} and {names[1]!r}")
        return columns

    def _in_ladder(self, chosen: Array, enrol: bool) -> Columns:
        """Some of the matches with the ladder's player numbers; 0 for a player who is not enrolled."""
        columns, roster = self.columns.where(chosen), self.write.roster
        present = np.flatnonzero(np.bincount(columns.seats["player"]))
        names = self.table.players["name"].gather(present).to_list()
        numbers = np.zeros(len(self.keys), np.uint32)
        numbers[present] = [
            roster.enrol(key, name).number if enrol or key in roster.by_key else 0
            for key, name in zip(map(self.keys.__getitem__, present.tolist()), names, strict=True)
        ]
        seats = columns.seats.view(np.uint8).copy().view(SEATS)
        seats["player"] = numbers[seats["player"]]
        return columns._replace(seats=seats)

    def _rows(self, chosen: Array, enrol: bool = False) -> Iterator[tuple[int, StoredMatch]]:
        rows = self._in_ladder(chosen, enrol).rows(self.write.head.id)
        return zip(np.flatnonzero(chosen).tolist(), map(StoredMatch._make, rows), strict=True)

    def _set_aside_known(self) -> None:
        log, ids, stored = self.write.log, self.columns.matches["id"], {}
        for start in range(0, len(ids), _PART):
            stored.update(log.find(ids.slice(start, _PART).to_list()))
        if not stored:
            return
        self.new = ~ids.is_in(list(stored)).to_numpy()
        self.found = sorted(match.number for match in stored.values())
        earlier = log.earlier_versions(stored.values())
        for row, match in self._rows(~self.new):
            old = stored[match.id]
            if not match.repeats(old) and not any(map(match.repeats, earlier.get(old.id, ()))):
                self.edits.append((old, row))

    def _earlier_versions(self) -> tuple[int, list[StoredMatch]]:
        """Which file this is a version of, by the event of its first import, and what is gone from it."""
        write = self.write
        events = write.sql.run("SELECT details FROM events WHERE ladder = ? AND kind = 'import'", write.head.id)
        imports = [json.loads(details) for (details,) in (events if self.found else ())]
        for each in imports:
            each["found"] = bisect_right(self.found, each["last"]) - bisect_left(self.found, each["first"])
        lineages = {each["file"] for each in imports if each["found"]}
        found, removed = set(self.found), []
        for each in imports:
            if each["file"] in lineages and each["found"] < each["matches"]:
                for match in map(StoredMatch._make, write.log.between((each["from"], 0), (each["to"] + 1, 0), END)):
                    if (
                        each["first"] <= match.number <= each["last"]
                        and match.number not in found
                        and not match.flags & VOIDED
                    ):
                        removed.append(match)
        return min(lineages, default=write.head.events + 1), sorted(removed)

    def _set_aside_lookalikes(self, removed: list[StoredMatch]) -> list[StoredMatch]:
        """Pairs rows that are gone with new ones that seem to be their edits, and gives the rest.

        Editing a row's date or one of its names changes the id that is derived from it.
        """
        if not removed or not self.derived.any():
            return removed
        first = self.columns.matches["date"].min()
        older = [old for old in removed if old.date < first]  # type: ignore[operator]
        self.write.load_players(removed)
        candidates: dict[Any, list[tuple[int, StoredMatch]]] = defaultdict(list)
        for row, match in self._rows(self.new & self.derived.to_numpy()):
            for trait in _traits(match := self._by_account(match)):
                candidates[trait].append((row, match))
        paired = set()
        for old in removed[len(older) :] if len(older) > _FEW else removed:
            known = self._by_account(old)
            alike = [(row, match) for trait in _traits(known) for row, match in candidates[trait] if self.new[row]]
            if alike:
                row, match = min(alike, key=lambda each: (not each[1].repeats(known), abs(each[1].date - old.date)))
                self.new[row] = False
                paired.add(old.id)
                if not match.repeats(known):
                    self.edits.append((old, row))
        return [old for old in removed if old.id not in paired]

    def _by_account(self, match: StoredMatch) -> StoredMatch:
        account = self.write.roster.account
        seats = [SEAT.pack(player and account(player).number, *rest) for player, *rest in SEAT.iter_unpack(match.seats)]
        return match._replace(seats=b"".join(seats))

    def _apply_edits(self) -> tuple[list[Position], list[Member]]:
        """Amends the edited matches. Gives the positions affected, and the players that they had."""
        write, chosen, cuts = self.write, np.zeros(len(self.new), bool), []
        olds = {row: old for old, row in self.edits}
        chosen[list(olds)] = True
        write.load_players(olds.values())
        for row, match in self._rows(chosen, enrol=True) if olds else ():
            old = olds[row]
            if match.id == old.id:
                write.amend(
                    old,
                    match._replace(date=old.date) if match.flags & UNDATED else match,
                    self.by,
                    self.reason,
                )
            else:
                write.log.replace(old, old._replace(flags=old.flags | VOIDED))
                write.note("void", self.by, self.reason, old.id, replaced_by=match.id)
                self.new[row] = True
            cuts.append((min(old.date, match.date), 0))
        return cuts, [write.roster.account(number) for old in olds.values() for number in old.players]

    def _add(self, lineage: int, cuts: list[Position], others: list[Member]) -> None:
        write, head = self.write, self.write.head
        if self.new.any():
            columns = self._in_ladder(self.new, enrol=True)
            first, count, dates = head.matches + 1, len(columns.sizes), columns.matches["date"].to_numpy()
            columns = columns._replace(matches=columns.matches.with_columns(number=pl.int_range(first, first + count)))
            earliest = np.full(write.roster.size + 1, END)
            np.minimum.at(earliest, columns.seats["player"], dates.repeat(columns.sizes))
            present = np.flatnonzero(earliest < END)
            for number, date in zip(present.tolist(), earliest[present].tolist(), strict=True):
                write.seen((number,), date)
            span = {"from": int(dates.min()), "to": int(dates.max())}
            if span["from"] < head.latest or (np.diff(dates) < 0).any():
                cuts.append((span["from"], first))
            head.matches, head.latest = head.matches + count, max(head.latest, span["to"])
            write.note(
                "import",
                self.by,
                self.reason,
                None,
                None,
                matches=count,
                file=lineage,
                first=first,
                last=head.matches,
                **span,
            )
            write.sql.insert("matches", columns.rows(head.id))
            if not cuts:
                rater = write.appender()
                for part in columns.parts(2 * AT_ONCE):
                    bulk.rate(rater, part)
                write.keep_learnt(rater)
        if cuts:
            write.rerate(min(cuts), others)


def _traits(match: StoredMatch) -> list[Any]:
    """An edit of a row keeps its players and result, or its date and one of its players."""
    date = None if match.flags & UNDATED else match.date
    return [repr(match.lineup()), *[(date, player) for player in match.players if player]]
