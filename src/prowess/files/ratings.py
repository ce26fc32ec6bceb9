"""Reads a list of existing ratings, such as Prowess's own standings."""

from math import isclose

import polars as pl

from prowess.files.cells import is_number, positions
from prowess.files.options import ReadOptions
from prowess.files.part import leave_out_totals
from prowess.files.roles import listing
from prowess.files.roster import Roster
from prowess.files.rows import Report, Rows, both
from prowess.files.sheet import Sheet, frame_sheet
from prowess.files.sources import Opener, Source, is_table, reading_files
from prowess.files.words import squashed
from prowess.files.writer import FORMULA_START
from prowess.model.errors import FileError

_NAMES = {
    "player": "player playername name username user playerid userid team teamname club model driver id",
    "value": "rating value elo elorating currentrating startrating rtg mmr glicko mu skill r",
    "deviation": "deviation rd ratingdeviation sigma dev sd uncertainty",
    "games": "games gamesplayed matches matchesplayed played gp n",
    "wins": "wins won w",
    "draws": "draws drawn ties d",
    "losses": "losses lost l",
    "last_played": "lastplayed lastgame lastmatch lastactive",
    "bombs": "bombs",
    "volatility": "volatility vol",
}
_COUNTS = ("games", "wins", "draws", "losses", "bombs")


def read_ratings(source: Source, options: ReadOptions | None = None) -> pl.DataFrame:
    """The columns `player` and `value`, and those of a rating's other fields that the source has.

    A missing cell in another column is null. Prowess's own standings also give `as_of`, the moment up to
    which their deviations have grown. The options that name columns or sheets are not used here.
    """
    options = options or ReadOptions()
    if not is_table(source):
        raise FileError(f"expected a path or a frame of ratings, not a {type(source).__name__}")
    report = Report()
    with reading_files() as stack:
        opener = Opener(ReadOptions(encoding=options.encoding), stack, " ".join(_NAMES.values()).split())
        sheets = [sheet for opened in opener.open(source) for sheet in opened if isinstance(sheet, Sheet)]
        sheet, columns = _chosen(sheets)
        frame = _read(Rows(sheet, sheet.load(dict.fromkeys(columns.values(), pl.String)), report), columns, options)
        if bad := report.bad_lines():
            raise FileError("\n".join(["the ratings cannot be read:", *bad]))
    if "provisional" in sheet.head and "last_played" in frame:
        return frame.with_columns(as_of=pl.col("last_played").max())
    return frame


def _chosen(sheets: list[Sheet]) -> tuple[Sheet, dict[str, str]]:
    for sheet in sheets:
        named = {squashed(column): column for column in reversed(sheet.columns)}
        found = {field: [named[name] for name in names.split() if name in named] for field, names in _NAMES.items()}
        cells = [sheet.sample(column) for column in sheet.columns]
        if not found["value"] and cells and all(len(one) == 1 and is_number(one[0]) for one in cells):
            pairs = pl.DataFrame({"player": sheet.columns, "value": [one[0] for one in cells]})
            return frame_sheet(sheet.name, pairs, "entry", 1), {"player": "player", "value": "value"}
        if not sheet.headed and len(sheet.columns) == 2:
            return sheet, dict(zip(("player", "value"), sheet.columns, strict=True))
        if found["player"] and found["value"]:
            return sheet, {field: columns[0] for field, columns in found.items() if columns}
    seen = "; ".join(f"{sheet.name} has {listing(sheet.columns)}" for sheet in sheets)
    raise FileError(f"a list of ratings needs the columns player and rating. {seen}")


def _read(rows: Rows, columns: dict[str, str], options: ReadOptions) -> pl.DataFrame:
    player = columns["player"]
    (names,) = Roster(options.exact_names).number([rows.frame[player]])
    value = rows.numbers(columns["value"])
    rows.leave_out(both(names.missing, value.absent), None)
    if len(rows) > 2 and isclose(value.values.head(-1).sum(), value.values[-1] or 0, rel_tol=1e-4):
        leave_out_totals(rows, positions(len(rows)) == len(rows) - 1)
    rows.reject_overflow()
    rows.reject(names.missing, f"a player is missing: {player} is empty")
    names.reject_long(rows, player)
    rows.reject(~names.players.is_first_distinct(), "{} is listed twice", player)
    rows.reject(value.absent, "{} is not a number", columns["value"])
    spelt = names.cells.spread(names.cells.texts, pl.String)
    if rows.sheet.escapes_formulas:
        spelt = spelt.str.replace(FORMULA_START.replace("^", "^'"), "$1")
    fields = {"player": spelt if options.exact_names else spelt.str.strip_chars()}
    for field, column in list(columns.items())[1:]:
        if field == "last_played":
            fields[field] = rows.dates([column], None)
            continue
        numbers = rows.numbers(column)
        rows.reject(numbers.unread, "{} is not a number", column)
        if field != "value":
            rows.reject(numbers.values < 0, "{} is negative", column)
        if field in _COUNTS:
            rows.reject(numbers.values % 1 != 0, "{} is not a whole number", column)
        fields[field] = numbers.values.cast(pl.Int64) if field in _COUNTS else numbers.values
    return rows.kept(pl.DataFrame(fields))
