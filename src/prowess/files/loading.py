"""Takes each source from its bytes to its rows, under the layout that clearly wins."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from prowess.files.build.rows import RowAccount, Rows
from prowess.files.formats.sources import opened
from prowess.files.grid import Grid, RawGrid
from prowess.files.layout.choice import choose
from prowess.files.layout.header import with_header
from prowess.files.layout.model import Layout, Question
from prowess.files.layout.survey import Survey
from prowess.files.layout.teams import with_team_separator
from prowess.files.options import ReadOptions
from prowess.files.values.cells import fresh_categories, plain
from prowess.model.errors import FileError
from prowess.model.match import Match

_RESULT_ROLES = ("score", "result", "points", "points_a", "points_b", "rank", "place", "position", "weight")


def loaded(
    items: list[Any], options: ReadOptions, account: RowAccount, keep: Sequence[str], needs_result: bool
) -> Iterator[tuple[Rows, Layout] | list[Match]]:
    named = [*options.columns.values(), *options.stats, *keep]
    listed = [str(name) for names in named for name in (names if isinstance(names, list | tuple) else [names])]
    expected = {plain(name) for name in [*listed, *",".join(listed).split(",")] if name}
    for source in (one for item in items for one in opened(item, options, expected, account.note)):
        if isinstance(source, list):
            yield source
            continue
        if isinstance(source, dict):
            grid, layout = _best_sheet(source, options, expected, needs_result)
            for title in [title for title, sheet in source.items() if sheet.name != grid.name]:
                account.note(source[title].name, "this sheet is not read")
        else:
            grid, layout = _laid_out(source, options, expected, needs_result)
        if keep:
            kept = [Survey(grid).resolve([name])[0].name for name in keep]
            layout = replace(layout, columns={**layout.columns, "kept": tuple(kept)})
        frame = _frame(grid, layout)
        if layout.team_separator is None and layout.family != "scorecard":
            layout = with_team_separator(layout, frame)
        rows = Rows(grid, frame, account)
        for remark in (
            f"{'read' if grid.headed else 'no header; read the columns as'} {layout.describe()}",
            *layout.remarks,
        ):
            rows.note(remark)
        account.left_out += grid.left_out
        yield rows, layout


def _laid_out(
    raw: RawGrid | Grid, options: ReadOptions, expected: Collection[str], needs_result: bool
) -> tuple[Grid, Layout]:
    grid = with_header(raw, expected)
    if not needs_result:
        # The options are those of the history, which may have columns that its fixtures lack.
        columns = {
            role: names for role, names in options.columns.items() if role not in _RESULT_ROLES and _has(grid, names)
        }
        options = replace(options, columns=columns, stats=())
    return choose(grid, options, expected, needs_result)


def _has(grid: Grid, names: Any) -> bool:
    try:
        Survey(grid).resolve(names)
    except FileError:
        return False
    return True


def _best_sheet(
    sheets: dict[str, RawGrid], options: ReadOptions, expected: Collection[str], needs_result: bool
) -> tuple[Grid, Layout]:
    """The one sheet of a workbook that holds results."""
    readable, errors = {}, {}
    for title, sheet in sheets.items():
        try:
            readable[title] = _laid_out(sheet, options, expected, needs_result)
        except FileError as error:
            errors[title] = error
    if not readable:
        answers = [{"sheet": title} | one for title, error in errors.items() for one in getattr(error, "answers", ())]
        raise Question("\n".join(map(str, errors.values())), answers, getattr(errors[title], "otherwise", ""))
    # A table of standings could pass for a single match.
    histories = [title for title, (_, one) in readable.items() if one.sides or one.has("match", "gathering", "date")]
    if len(titles := histories or list(readable)) > 1:
        cause = f"several sheets hold results: {'; '.join(sheets[title].name for title in titles)}"
        raise Question(cause, [{"sheet": title} for title in titles])
    return readable[titles[0]]


def _frame(grid: Grid, layout: Layout) -> pl.DataFrame:
    """The columns that the layout uses. Text is held as categories, unless nearly every value may be different."""
    names = [*[column for side in layout.sides for column in side], *layout.columns.get("winner", ())]
    kinds: dict[str, Any] = {column: fresh_categories() for column in layout.used()}
    for role in ("match", "id", "gathering", "context", "duration", "strokes", "weight", "stats", "kept"):
        kinds |= dict.fromkeys(layout.columns.get(role, ()), pl.String)
    for role, longest in (("date", 9), ("points", 4)):
        for column in layout.columns.get(role, ()):
            texts = [cell for cell in grid.head[column][:40] if isinstance(cell, str)]
            if any(":" in text or (len(text) > longest and text.replace(".", "", 1).isdigit()) for text in texts):
                kinds[column] = pl.String
    # All columns of players share their categories, so that each name is looked at once.
    frame = grid.load(kinds | dict.fromkeys(names, shared := fresh_categories()))
    if texts := [name for name in names if frame[name].dtype == pl.String]:
        frame = frame.with_columns(frame[texts].cast(shared))
    return frame
