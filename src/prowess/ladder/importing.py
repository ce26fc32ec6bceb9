"""Adding the new rows of a file, and telling them from rows that were imported before."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from prowess import files
from prowess.engine.table import MatchTable
from prowess.ladder import bulk, checks
from prowess.ladder.bulk import SEATS, Array, Columns
from prowess.ladder.ids import UNDATED_PREFIX, derived_ids
from prowess.ladder.instants import END, Position, check_past
from prowess.ladder.pairing import Versions, pair
from prowess.ladder.records import HOME, UNDATED, VOIDED, StoredMatch
from prowess.ladder.roster import Member
from prowess.ladder.write import Write
from prowess.model.errors import InvalidInputError
from prowess.model.match import Match
from prowess.queries.results import Imported, LadderInfo
from prowess.replays import read_options
from prowess.systems.conduct import GUEST, LEFT

_PART = 50_000
_STRANGERS_CHECKED = 1_000
_FEW_EDITS = 2


def read(source: Any, ladder: LadderInfo, reading: Mapping[str, Any]) -> tuple[MatchTable, list[str]]:
    if reading.get("exact_names") and not ladder.exact_names:
        raise InvalidInputError(f"the ladder {ladder.name!r} was not created with exact names")
    if ladder.home and isinstance(source, list | tuple | Iterator):
        source = [
            replace(each, home=True) if isinstance(each, Match) and each.home is None else each for each in source
        ]
    found = files.read(source, read_options({**reading, "exact_names": ladder.exact_names}))
    return found.table, list(found.notes)


def _check_same_file(changed: list[StoredMatch], repeated: int) -> None:
    """Another week's undated games may repeat or resemble some of the last week's, and must not be taken for them."""
    if (count := sum(match.id.startswith(UNDATED_PREFIX) for match in changed)) > max(repeated, _FEW_EDITS):
        raise InvalidInputError(
            f"these rows have no dates or ids, and could be new games or an edited copy of an earlier file: {count:,} "
            f"of its matches are changed or missing, and {repeated:,} are the same. If they are new games, add a "
            "`date` or `match` column. If they are the same file, give --amend"
        )


class Import:
    """One file's matches on their way into a ladder. Their seats hold the file's own player numbers."""

    def __init__(self, write: Write, table: MatchTable, by: str, reason: str) -> None:
        self.write, self.table, self.by, self.reason = write, table, by, reason
        self.keys: list[str] = table.players["key"].to_list()
        self.new = np.ones(len(table), bool)
        self.edits: dict[int, StoredMatch] = {}
        """By row, the stored match of which it is another version."""
        self.taken: set[int] = set()
        """The rows whose derived ids are stored with other content."""
        self.lineage = write.head.events + 1
        """Which file this is a version of, by the event of its first import."""

    def run(self, amend: bool, notes: list[str]) -> Imported:
        write = self.write
        if not len(self.table):
            return Imported(0, 0, [], [], notes)
        self.columns = self._columns()
        write.roster.load_keys(self.keys)
        namesakes = self._namesakes() if write.head.players else []
        removed = self._set_aside_known() if write.head.matches else []
        added, repeated = int(self.new.sum()), len(self.table) - int(self.new.sum()) - len(self.edits)
        if not amend and (added or self.edits):
            _check_same_file([*removed, *self.edits.values()], repeated)
        cuts, others = self._apply_edits() if amend else ([], [])
        self._add(cuts, others)
        edited = [old.id for old in sorted(self.edits.values())]
        return Imported(added, repeated, edited, [old.id for old in removed], notes + namesakes)

    def _namesakes(self) -> list[str]:
        """Points out the file's strangers whose id is somebody's display name."""
        roster = self.write.roster
        strangers = [key for key in self.keys if key not in roster.by_key][:_STRANGERS_CHECKED]
        return [
            f"{member.shown!r} counts as a new player, though it is the display name of {member.name!r}: "
            "if they are one person, `prowess ladder merge` joins them"
            for member in roster.shown_as(*strangers)
        ]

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
        self.derived = matches["id"].is_null().to_numpy()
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

    def _set_aside_known(self) -> list[StoredMatch]:
        """Sorts the rows into new, edited and repeated, and gives the matches whose rows are gone."""
        write, ids, stored = self.write, self.columns.matches["id"], {}
        for start in range(0, len(ids), _PART):
            stored.update(write.log.find(ids.slice(start, _PART).to_list()))
        if not stored:
            return []
        self.new = ~ids.is_in(list(stored)).to_numpy()
        known, differing = {}, {}
        for row, match in self._rows(~self.new):
            if match.repeats(old := stored[match.id]) and not old.flags & VOIDED:
                known[row] = old.number
            else:
                differing[row] = match
        unclaimed = self._gone(sorted(match.number for match in stored.values()))
        versions = Versions(write, [*unclaimed, *[stored[match.id] for match in differing.values()]])
        for row, match in differing.items():
            old = stored[match.id]
            if not old.flags & VOIDED and versions.agree(match, old):
                known[row] = old.number
            elif self.derived[row]:
                self.new[row] = True
                self.taken.add(row)
                unclaimed.append(old)
            elif not versions.agree(match, old):
                self.edits[row] = old
        rows = dict(self._rows(self.new & self.derived)) if unclaimed else {}
        first_date = int(self.columns.matches["date"].to_numpy().min())
        pairs = pair(versions, unclaimed, rows, first_date, known)
        self.new[list(pairs)] = False
        self.edits |= {
            row: old for row, old in pairs.items() if not (old.flags & VOIDED or versions.agree(rows[row], old))
        }
        return sorted(old for old in set(unclaimed).difference(pairs.values()) if not old.flags & VOIDED)

    def _gone(self, found: list[int]) -> list[StoredMatch]:
        """The other matches from earlier versions of this file, which are those that share a match with it."""
        write = self.write
        events = write.sql.run("SELECT details FROM events WHERE ladder = ? AND kind = 'import'", write.head.id)
        imports = [json.loads(details) for (details,) in events]
        for each in imports:
            each["found"] = bisect_right(found, each["last"]) - bisect_left(found, each["first"])
        lineages = {each["file"] for each in imports if each["found"]}
        self.lineage = min(lineages, default=self.lineage)
        present = set(found)
        return [
            match
            for each in imports
            if each["file"] in lineages and each["found"] < each["matches"]
            for match in map(StoredMatch._make, write.log.between((each["from"], 0), (each["to"] + 1, 0), END))
            if each["first"] <= match.number <= each["last"] and match.number not in present
        ]

    def _apply_edits(self) -> tuple[list[Position], list[Member]]:
        """Amends the edited matches. Gives the positions affected, and the players that they had."""
        write, chosen, cuts = self.write, np.zeros(len(self.new), bool), []
        chosen[list(self.edits)] = True
        for row, match in self._rows(chosen, enrol=True) if self.edits else ():
            old = self.edits[row]
            date = old.date if match.flags & UNDATED else match.date
            if date == old.date or not self.derived[row]:
                write.amend(old, match._replace(id=old.id, date=date), self.by, self.reason, by_import=True)
            else:
                # Under its old id, which holds the old date, the next import would not find it.
                write.log.replace(old, old._replace(flags=old.flags | VOIDED))
                write.note("void", self.by, self.reason, old.id, replaced_by=match.id)
                self.new[row] = True
            cuts.append((min(old.date, date), 0))
        return cuts, [write.roster.account(number) for old in self.edits.values() for number in old.players]

    def _free_ids(self) -> None:
        """Adds a number to each new row's derived id that belongs to another match."""
        matches, copy = self.columns.matches, 1
        ids, rows = matches["id"].clone(), sorted(row for row in self.taken if self.new[row])
        while rows:
            copy += 1
            tried = [f"{matches['id'][row]}-{copy}" for row in rows]
            ids.scatter(rows, tried)
            taken = self.write.log.find(tried)
            rows = [row for row, id in zip(rows, tried, strict=True) if id in taken]
        self.columns = self.columns._replace(matches=matches.with_columns(ids))

    def _add(self, cuts: list[Position], others: list[Member]) -> None:
        write, head = self.write, self.write.head
        if self.new.any():
            self._free_ids()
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
            details = {"matches": count, "file": self.lineage, "first": first, "last": head.matches}
            write.note("import", self.by, self.reason, None, None, **details, **span)
            write.sql.insert("matches", columns.rows(head.id))
            if not cuts:
                rater = write.appender()
                bulk.rate(rater, columns)
                write.keep_learnt(rater)
        if cuts:
            write.rerate(min(cuts), others)
