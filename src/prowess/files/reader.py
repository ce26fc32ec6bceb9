"""The one reader that every command and `prowess.replay` share."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from prowess.engine.table import MatchTable
from prowess.files.assembly import assemble
from prowess.files.cells import fresh_categories
from prowess.files.finder import find_roles
from prowess.files.groups import group_notes
from prowess.files.namesakes import name_by_ids
from prowess.files.options import ReadOptions
from prowess.files.part import Part
from prowess.files.per_match import read_per_match
from prowess.files.per_player import read_per_player
from prowess.files.roles import Roles
from prowess.files.roster import Roster, lookalikes
from prowess.files.rows import Report, Rows, counted
from prowess.files.sheet import Sheet, with_pairing_split
from prowess.files.sources import Opened, Opener, Source, is_table, reading_files
from prowess.files.words import LIKELY_CONTEXTS, squashed
from prowess.model.errors import FileError
from prowess.model.names import printable


@dataclass(frozen=True)
class Reading:
    table: MatchTable
    _remarks: list[str] | None = None

    @cached_property
    def notes(self) -> list[str]:
        """How the source was read, in short lines that are safe to print. Those on the players wait until here."""
        if self._remarks is None:
            return []
        alike = [] if self.table.exact_names else lookalikes(self.table.players)
        return [printable(note) for note in (*self._remarks, *alike, *group_notes(self.table), _summary(self.table))]


def read(source: Source, options: ReadOptions | None = None) -> Reading:
    """The matches in a source, checked and in rated order."""
    if isinstance(source, MatchTable):
        return Reading(source)
    options = options or ReadOptions()
    report, roster = Report(), Roster(options.exact_names)
    with reading_files() as stack:
        opener = Opener(options, stack)
        sources, matches = _sorted_out(source)
        loaded = [_loaded(opened, report, options) for each in sources for opened in opener.open(each)]
        parts = _parts(loaded, roster, options)
        whole = assemble(parts or [_match_part(matches, roster)], report)
        bad = report.bad_lines()
    if bad and not options.skip_bad_rows:
        heading = f"{counted(report.bad_count, 'row')} cannot be read:"
        raise FileError("\n".join([heading, *bad, "Correct the rows, or give --skip-bad-rows to go on without them"]))
    left_out = ", ".join(f"{count:,} {reason}" for reason, count in report.left_out.items() if count)
    skipped = [f"skipped {counted(report.bad_count, 'bad row')}:", *bad] if bad else []
    notes = [*opener.notes, *report.note_lines(), *([f"rows left out: {left_out}"] if left_out else []), *skipped]
    if whole.matches.is_empty() and any(isinstance(one, str) or hasattr(one, "__fspath__") for one in sources):
        raise FileError("\n".join(["there are no matches to rate", *map(printable, notes)]))
    table = _table(whole, roster, notes, by_position=bool(parts) and all(part.sheet for part in parts))
    return Reading(table, notes)


def _sorted_out(source: Source) -> tuple[list[Source], list[Any]]:
    """The tables to open, or else the items that should be `Match` objects."""
    if is_table(source):
        return [source], []
    if not isinstance(source, Iterable) or isinstance(source, bytes | Mapping) or hasattr(source, "read"):
        raise FileError(f"expected a path, a frame or Match objects, not a {type(source).__name__}")
    items = list(source)
    if items and all(map(is_table, items)):
        return items, []
    return ([items], []) if items and all(isinstance(item, dict) for item in items) else ([], items)


def _match_part(matches: Iterable[Any], roster: Roster) -> Part:
    table = MatchTable.from_matches(matches, roster.exact)
    seats = table.participants
    (names,) = roster.number([table.players["name"].gather(seats["player"])])
    return Part(table.matches, seats.with_columns(player=names.players))


def _parts(loaded: list[tuple[Rows, Roles] | Opened], roster: Roster, options: ReadOptions) -> list[Part]:
    if not options.team_separator:
        name_by_ids([one for one in loaded if isinstance(one, tuple)], options)
    parts = []
    while loaded:  # Each table's cells are let go once it is read.
        if isinstance(one := loaded.pop(0), tuple):
            parts.append((read_per_match if one[1].sides else read_per_player)(*one, roster, options))
        else:
            parts.append(_match_part(one, roster))
    return parts


def _loaded(opened: Opened, report: Report, options: ReadOptions) -> tuple[Rows, Roles] | Opened:
    if not (sheets := [sheet for sheet in opened if isinstance(sheet, Sheet)]):
        return opened
    sheet, roles = _chosen(sheets, options)
    rows = Rows(sheet, sheet.load(_kinds(sheet, roles)), report)
    rows.note(f"{'read' if sheet.headed else 'no header; read the columns as'} {roles.describe()}")
    report.left_out += sheet.left_out
    contexts = [column for column in sheet.columns if squashed(column) in LIKELY_CONTEXTS]
    if "context" not in roles.columns and contexts and len(sheet.distinct(contexts[0])) > 1:
        rows.note(f"if skill differs by {contexts[0]}, give --column context={contexts[0]}")
    teams = sheet.distinct(roles.sides[0][0]) if roles.sides and not options.team_separator else []
    for mark in "&/+,":
        if teams and all(mark in text for text in teams) and (mark != "," or "team" in roles.sides[0][0].lower()):
            rows.note(f"each cell is one player; if {mark} stands between team-mates, give --team-separator '{mark}'")
    return rows, roles


def _chosen(sheets: list[Sheet], options: ReadOptions) -> tuple[Sheet, Roles]:
    """The one sheet of a workbook that holds results."""
    readable, errors = [], []
    for sheet in sheets:
        try:
            readable.append((sheet, find_roles(sheet, options.columns)))
        except FileError as error:
            errors.append(printable(str(error)))
            with suppress(FileError):
                readable.append((split := with_pairing_split(sheet), find_roles(split, options.columns)))
    if not readable:
        raise FileError("\n".join(errors))
    # A table of standings could pass for a single match.
    histories = [one for one in readable if one[1].sides or one[1].has("match", "gathering", "date")]
    if len(readable := histories or readable) > 1:
        names = "; ".join(sheet.name for sheet, _ in readable)
        raise FileError(printable(f"several sheets hold results, so choose one with --sheet: {names}"))
    return readable[0]


def _kinds(sheet: Sheet, roles: Roles) -> dict[str, Any]:
    """How to hold each column of a text file: as categories, unless nearly every value may be different."""
    names = [*[column for side in roles.sides for column in side], *roles.columns.get("winner", ())]
    kinds: dict[str, Any] = {column: fresh_categories() for column in roles.used()}
    kinds |= dict.fromkeys(names, fresh_categories())
    for role in ("match", "id", "gathering", "context", "duration", "strokes"):
        kinds |= dict.fromkeys(roles.columns.get(role, ()), pl.String)
    for role, longest in (("date", 9), ("points", 4)):
        for column in roles.columns.get(role, ()):
            texts = sheet.distinct(column)
            if any(":" in text or (len(text) > longest and text.replace(".", "", 1).isdigit()) for text in texts):
                kinds[column] = pl.String
    return kinds


def _table(whole: Part, roster: Roster, notes: list[str], by_position: bool) -> MatchTable:
    """`by_position` says that the first side is at home only because it stands first."""
    matches, seats = whole.matches, whole.seats
    numbered = matches.select("a", "b") if seats is None else seats.select("player")
    players, places = roster.finish(numbered, notes)
    renumbered = [pl.lit(places).gather(pl.col(column)).alias(column) for column in numbered.columns]
    if seats is None:
        matches = matches.with_columns(renumbered)
        first_loses = (matches["score"] == 0).any()
    else:
        seats = seats.with_columns(renumbered)
        first_loses = by_position and ((seats["side"] == 1) & (seats["rank"].diff() < 0)).any()
    if by_position and (at_home := int(matches["home"].sum())) and first_loses:
        but = f", in {at_home:,} of the matches" if at_home < matches.height else ""
        notes.append(f"the first side is at home, or White{but}")
    elif by_position and (seats is None or at_home):
        notes.append("the first side never loses, so the order of the sides is not taken as home and away")
        matches = matches.with_columns(home=pl.repeat(False, matches.height, eager=True))
    return MatchTable(players, matches.rechunk(), None if seats is None else seats.rechunk(), roster.exact)


def _summary(table: MatchTable) -> str:
    summary = f"{counted(len(table), 'match', 'matches')} among {counted(table.players.height, 'player')}"
    dates = table.matches.get_column("date", default=pl.Series()).drop_nulls()
    if dates.is_empty():
        return f"{summary}, undated and in the order given"
    first, last = dates.gather([0, -1]).dt.strftime("%Y-%m-%d")
    undated = f", {len(table) - len(dates):,} of them undated" if len(dates) < len(table) else ""
    return f"{summary}, from {first} to {last}{undated}"
