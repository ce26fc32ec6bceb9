"""Reads a list of existing ratings, such as Prowess's own standings."""

from math import isclose

import polars as pl

from prowess.files.build.part import leave_out_totals
from prowess.files.build.rows import NAME_TOO_LONG, RowAccount, Rows
from prowess.files.formats.sources import Source, inputs, opened
from prowess.files.grid import Grid, frame_grid
from prowess.files.layout.header import with_header
from prowess.files.layout.survey import Survey
from prowess.files.options import ReadOptions
from prowess.files.output.writer import FORMULA_START
from prowess.files.values.cells import listing, positions
from prowess.files.values.names import PlayerIndex
from prowess.files.words import RATING_HEADINGS
from prowess.model.errors import FileError

_COUNTS = ("games", "wins", "draws", "losses", "bombs")


def read_ratings(source: Source, options: ReadOptions | None = None) -> pl.DataFrame:
    """The columns `player` and `value`, and those of a rating's other fields that the source has.

    A missing cell in another column is null. Prowess's own standings also give `as_of`, the moment up to
    which their deviations have grown. The options that name columns or sheets are not used here.
    """
    options = options or ReadOptions()
    account, expected = RowAccount(), {heading for headings in RATING_HEADINGS.values() for heading in headings}
    with inputs(source) as items:
        found = [
            one for item in items for one in opened(item, ReadOptions(encoding=options.encoding), (), account.note)
        ]
        sheets = [sheet for one in found for sheet in (one.values() if isinstance(one, dict) else [one])]
        grid, columns = _chosen([with_header(sheet, expected) for sheet in sheets if not isinstance(sheet, list)])
        frame = _read(Rows(grid, grid.load(dict.fromkeys(columns.values(), pl.String)), account), columns, options)
        if bad := account.bad_lines():
            raise FileError("\n".join(["the ratings cannot be read:", *bad]))
    if "provisional" in grid.head and "last_played" in frame:
        return frame.with_columns(as_of=pl.col("last_played").max())
    return frame


def _chosen(grids: list[Grid]) -> tuple[Grid, dict[str, str]]:
    for grid in grids:
        survey = Survey(grid)
        found = {field: survey.headed(headings) for field, headings in RATING_HEADINGS.items()}
        if not found["value"] and all(len(one.cells) == 1 and one.kind == "number" for one in survey.columns):
            # This is one record, with a field for each player.
            pairs = pl.DataFrame({"player": list(grid.head), "value": [one.cells[0] for one in survey.columns]})
            entries = frame_grid(grid.name, pairs, "entry", range(1, pairs.height + 1))
            return entries, {"player": "player", "value": "value"}
        if not grid.headed and len(grid.head) == 2:
            return grid, dict(zip(("player", "value"), grid.head, strict=True))
        if found["player"] and found["value"]:
            return grid, {field: columns[0].name for field, columns in found.items() if columns}
    seen = "; ".join(f"{grid.name} has {listing(list(grid.head))}" for grid in grids)
    raise FileError(f"a list of ratings needs the columns player and rating. {seen}")


def _read(rows: Rows, columns: dict[str, str], options: ReadOptions) -> pl.DataFrame:
    player = columns["player"]
    (names,) = PlayerIndex(options.exact_names).number([rows.frame[player]])
    value = rows.numbers(columns["value"])
    rows.leave_out(names.missing & value.absent, None)
    if len(rows) > 2 and isclose(value.values.head(-1).sum(), value.values[-1] or 0, rel_tol=1e-4):
        leave_out_totals(rows, positions(len(rows)) == len(rows) - 1)
    rows.reject_overflow()
    rows.reject(names.missing, f"a player is missing: {player} is empty")
    rows.reject(names.too_long, NAME_TOO_LONG, player)
    rows.reject(~names.players.is_first_distinct(), "{} is listed twice", player)
    rows.reject(value.absent, "{} is not a number", columns["value"])
    spelt = names.cells.spread(names.cells.texts, pl.String)
    if rows.grid.delimiter:
        spelt = spelt.str.replace(FORMULA_START.replace("^", "^'"), "$1")
    fields = {"player": spelt if options.exact_names else spelt.str.strip_chars()}
    for field, column in list(columns.items())[1:]:
        if field == "last_played":
            fields[field] = rows.dates((column,), None)
            continue
        numbers = rows.numbers(column)
        rows.reject(numbers.unread, "{} is not a number", column)
        if field != "value":
            rows.reject(numbers.values < 0, "{} is negative", column)
        if field in _COUNTS:
            rows.reject(numbers.values % 1 != 0, "{} is not a whole number", column)
        fields[field] = numbers.values.cast(pl.Int64) if field in _COUNTS else numbers.values
    return rows.kept(pl.DataFrame(fields))
