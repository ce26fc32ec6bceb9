"""The one reader that every command and `prowess.replay` share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any

import polars as pl

from prowess.engine.table import MatchTable
from prowess.files.build.assembly import assemble
from prowess.files.build.groups import group_notes
from prowess.files.build.part import Part
from prowess.files.build.per_match import MatchBuilder
from prowess.files.build.per_participant import build_participants
from prowess.files.build.player_ids import name_by_ids
from prowess.files.build.rows import RowAccount, Rows
from prowess.files.build.table import fixtures_of, match_table
from prowess.files.formats.opening import InputFile
from prowess.files.formats.sources import Source, inputs, opened
from prowess.files.grid import Grid, labelled
from prowess.files.layout.choice import COLUMN_ADVICE, runners_up
from prowess.files.layout.model import Layout, Question
from prowess.files.loading import loaded
from prowess.files.options import ReadOptions
from prowess.files.proposals import Proposal, Trial, checked_proposals, unclear
from prowess.files.values.cells import as_text, counted, joined
from prowess.files.values.names import PlayerIndex, lookalikes
from prowess.model.errors import FileError, InvalidInputError, nearest
from prowess.model.names import printable


@dataclass(frozen=True)
class Reading:
    table: MatchTable
    kept: pl.DataFrame = field(default_factory=pl.DataFrame)
    """The columns that `keep` asked for, with a row per match."""
    _remarks: list[str] | None = None
    _timezone: str | None = None

    @cached_property
    def notes(self) -> list[str]:
        """How the source was read, in short lines that are safe to print. They are made only when asked for."""
        if self._remarks is None:
            return []
        alike = [] if self.table.exact_names else lookalikes(self.table.players)
        summary = _summary(self.table, self._timezone or "UTC")
        return [printable(note) for note in (*self._remarks, *alike, *group_notes(self.table), summary)]


def read(
    source: Source, options: ReadOptions | None = None, *, keep: Sequence[str] = (), fractional: bool = False
) -> Reading:
    """The matches in a source, checked and in rated order.

    `keep` names further columns to give back. `fractional` allows any score from 0 to 1 between two players.
    """
    if isinstance(source, MatchTable):
        return Reading(source)
    options = options or ReadOptions()
    with inputs(source) as items:
        trial = _asking(items, options, keep=keep, fractional=fractional)
    if not len(trial.table) and any(isinstance(item, InputFile) for item in items):
        raise FileError("\n".join(["there are no matches to rate", *map(printable, trial.notes)]))
    matches = trial.table.matches
    if "kept" not in matches:
        return Reading(trial.table, _remarks=trial.notes, _timezone=options.timezone)
    kept = pl.DataFrame(dict(zip(keep, matches["kept"].struct.unnest(), strict=True)))
    return Reading(replace(trial.table, matches=matches.drop("kept")), kept, trial.notes, options.timezone)


def read_fixtures(source: Source, options: ReadOptions | None = None) -> pl.DataFrame:
    """Every row that has its sides, in the source's order and as `FIXTURE_COLUMNS` says. No result is read."""
    with inputs(source) as items:
        fixtures = _asking(items, options or ReadOptions(), needs_result=False).table.fixtures
    if fixtures is None:
        raise FileError("there are no fixtures: no row has two sides")
    return fixtures


def read_cells(source: Source, options: ReadOptions | None = None) -> list[list[str]]:
    """The rows of a source that are not empty, as text. A file's header is a row like any other."""
    found: list[tuple[str, ...]] = []
    with inputs(source) as items:
        for one in (one for item in items for one in opened(item, options or ReadOptions(), (), lambda *_: None)):
            if isinstance(raw := next(iter(one.values())) if isinstance(one, dict) else one, list):
                return [[str(cell).strip()] for cell in raw]
            grid = raw if isinstance(raw, Grid) else raw.table(0, labelled([""] * max(map(len, raw.rows), default=0)))
            if not grid.head:
                continue
            frame = grid.load(dict.fromkeys(grid.head, pl.String))
            columns = [as_text(frame[name]).fill_null("").str.strip_chars() for name in grid.head]
            # With no other delimiter in the file, a space stands inside a name.
            found += zip(*[joined(columns).fill_null("")] if grid.delimiter == " " else columns, strict=True)
    return [list(row) for row in found if any(row)]


def layouts(source: Source, **reading: Any) -> list[Proposal]:
    """The ways in which a source can be read, best first. Each has been tried on the whole source.

    The keywords are those of `replay`. If there is no way at all, this raises `FileError` with the cause.
    """
    known = [one.name for one in fields(ReadOptions)]
    for name in reading.keys() - set(known):
        raise InvalidInputError(f"there is no option {name!r}.{nearest(name, known)}")
    options = ReadOptions(**reading)
    with inputs(source) as items:
        attempt = partial(_attempt, items)
        try:
            trial = attempt(options)
        except Question as question:
            if proposals := checked_proposals(attempt, options, question.answers):
                return proposals
            raise unclear(question, [], options) from None
        others = [one for grid, _ in trial.layouts[:1] for one in runners_up(grid, options)]
        first, *rest = checked_proposals(attempt, options, [{}, *others], first=trial)
        return [replace(first, certain=not trial.bad_count or options.skip_bad_rows), *rest]


def _asking(items: list[Any], options: ReadOptions, **wishes: Any) -> Trial:
    """The one reading of the items, or else an error that offers the readings which pass the checks."""
    attempt: Callable[[ReadOptions], Trial] = partial(_attempt, items, **wishes)
    try:
        trial = attempt(options)
    except Question as question:
        raise unclear(question, checked_proposals(attempt, options, question.answers), options) from None
    if trial.bad_count and not options.skip_bad_rows:
        cause = "\n".join([f"{counted(trial.bad_count, 'row')} cannot be read:", *trial.bad_lines])
        advice = "Correct the rows" + ", or give --skip-bad-rows to go on without them" * (len(trial.table) > 0)
        others = []
        if trial.layouts and not trial.fits:
            # So many bad rows may mean that the layout is wrong, and that another reads every row.
            grid, layout = trial.layouts[0]
            advice += f"\nThe columns were read as {layout.describe()}. {COLUMN_ADVICE}"
            others = runners_up(grid, options)
        clean = [one for one in checked_proposals(attempt, options, others) if "skip_bad_rows" not in one.keywords]
        raise unclear(Question(cause, others, advice), clean, options)
    return trial


def _attempt(
    items: list[Any],
    options: ReadOptions,
    keep: Sequence[str] = (),
    fractional: bool = False,
    needs_result: bool = True,
) -> Trial:
    account, index = RowAccount(), PlayerIndex(options.exact_names)
    sources = list(loaded(items, options, account, keep, needs_result))
    tables = [one for one in sources if isinstance(one, tuple)]
    chosen, id_types = [(rows.grid, layout) for rows, layout in tables], _id_types(tables)
    name_by_ids([one for one in tables if not one[1].team_separator], options)
    parts = []
    del tables
    while sources:  # Each table's cells are let go once it is built.
        if isinstance(one := sources.pop(0), list):
            parts.append(_part_of_matches(one, index))
        else:
            built = (
                MatchBuilder(*one, index, options, fractional).build()
                if one[1].sides
                else build_participants(*one, index, options)
            )
            parts.append(replace(built, counting_down=one[1].counting_down, row_count=len(one[0])))
    whole, fixtures = assemble(parts, account), fixtures_of(parts, index, played_too=not needs_result)
    bad, notes = account.bad_lines(), account.note_lines()
    notes += [f"skipped {counted(account.bad_count, 'bad row')}:", *bad] if bad else []
    table = match_table(whole, index, [layout for _, layout in chosen] if len(chosen) == len(parts) else [], notes)
    table = replace(table, fixtures=fixtures, input_rows=sum(part.row_count for part in parts), **id_types)
    return Trial(table, notes, chosen, account.bad_count, bad)


def _id_types(tables: list[tuple[Rows, Layout]]) -> dict[str, Any]:
    """The types of a frame's players and match ids, where they are integers."""
    players = {rows.frame[name].dtype for rows, layout in tables for names in layout.name_columns() for name in names}
    ids = {
        rows.frame[name].dtype for rows, one in tables for name in one.columns.get("match", one.columns.get("id", ()))
    }
    found = {"id_type": players, "match_id_type": ids}
    return {
        name: kinds.pop() for name, kinds in found.items() if len(kinds) == 1 and all(k.is_integer() for k in kinds)
    }


def _part_of_matches(matches: list[Any], index: PlayerIndex) -> Part:
    table = MatchTable.from_matches(matches, index.exact)
    seats = table.participants
    (names,) = index.number([table.players["name"].gather(seats["player"])])
    return Part(table.matches.with_row_index("row"), seats.with_columns(player=names.players), row_count=len(table))


def _summary(table: MatchTable, zone: str) -> str:
    summary = f"{counted(len(table), 'match', 'matches')} among {counted(table.players.height, 'player')}"
    if not table.dated:
        return f"{summary}, undated{' and in the order given' * table.ordered}"
    dates = table.matches["date"].drop_nulls()
    first, last = dates.gather([0, -1]).dt.convert_time_zone(zone).dt.strftime("%Y-%m-%d")
    undated = f", {len(table) - len(dates):,} of them undated" if len(dates) < len(table) else ""
    return f"{summary}, from {first} to {last}{undated}"
