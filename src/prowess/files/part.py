"""The matches of one sheet, and what both layouts do with their rows."""

import re
from dataclasses import dataclass, replace

import polars as pl

from prowess.files.cells import LAST_PLACE, parse_flag, positions, replaced, round_orders, trimmed
from prowess.files.dates import with_clock
from prowess.files.options import ReadOptions
from prowess.files.results import UNPLAYED, why_unplayed
from prowess.files.roles import Roles
from prowess.files.roster import Names
from prowess.files.rows import Rows, both
from prowess.files.sheet import Sheet
from prowess.files.words import squashed
from prowess.match import MAX_PLAYERS
from prowess.names import MAX_NAME_LENGTH

IGNORED = "that are no matches (headings, totals)"

_TOTAL = re.compile(r"(?:grand |sub)?(?:totals?|totaal|sum|summe|suma|gesamt|razem|average)\b")


@dataclass(frozen=True)
class Part:
    """Frames as in a `MatchTable`. `matches` may also have `round`, `event`, and beside an id, its `row`."""

    matches: pl.DataFrame
    seats: pl.DataFrame | None = None
    sheet: Sheet | None = None
    ids_in_doubt: str | None = None
    """The column of the ids, if its name does not promise that they are ids of matches."""

    def take(self, rows: pl.Series) -> "Part":
        """The matches at these positions."""
        if self.seats is None:
            return replace(self, matches=self.matches[rows])
        places = pl.repeat(None, self.matches.height, dtype=pl.UInt32, eager=True)
        places.scatter(rows, positions(len(rows)))
        seats = self.seats.with_columns(match=places.gather(self.seats["match"])).drop_nulls("match")
        return replace(self, matches=self.matches[rows], seats=seats.sort("match", maintain_order=True))


def leave_out_headers(rows: Rows, column: str, names: Names, suspect: pl.Series | None) -> None:
    """Leaves out the header where it is repeated among the suspect rows."""
    if suspect is not None:
        rows.leave_out(both(rows.repeats_header(column, names.cells), suspect), IGNORED)


def leave_out_by_status(rows: Rows, roles: Roles) -> None:
    for status in roles.columns.get("status", ()):
        cells = rows.cells(status)
        # A remark counts only where it says nothing else.
        said = [text.removeprefix("status_") for text in cells.texts]
        reasons = [why_unplayed(text) if 1 < len(text) < 16 and text.strip("-?*") else None for text in said]
        if squashed(status) == "completed":
            reasons = [UNPLAYED if text and parse_flag(text) is False else None for text in said]
        for reason in sorted({*reasons} - {None}, key=str):
            rows.leave_out(cells.where(one == reason for one in reasons), reason)


def leave_out_totals(rows: Rows, nameless: pl.Series | None) -> None:
    for column in rows.frame.columns if nameless is not None else ():
        if column in rows.sheet.head and not rows.frame[column].dtype.is_numeric():
            cells = rows.cells(column)
            total = cells.where(map(_TOTAL.match, cells.texts))
            rows.leave_out(both(total, nameless), IGNORED)


def reject_long(rows: Rows, column: str, names: Names) -> None:
    rows.reject(names.too_long, f"{{}} is longer than a name may be: {MAX_NAME_LENGTH} characters", column)


def details(rows: Rows, roles: Roles, options: ReadOptions) -> dict[str, pl.Series]:
    """For each row, what it says about its match beside the players and the result."""
    found = {}
    if columns := roles.columns.get("date"):
        found["date"] = rows.dates(columns, options.date_format)
        if column := roles.one("time"):
            found["date"] = with_clock(found["date"], rows.frame[column])
    if column := roles.one("round"):
        cells = rows.cells(column)
        found["round"] = cells.spread(round_orders(cells.texts), pl.Float64)
    for role, name in (("event", "event"), ("context", "context"), ("match", "id"), ("id", "id")):
        if columns := roles.columns.get(role):
            found[name] = labels(rows, columns)
            if role in ("context", "match"):
                too_long = found[name].str.len_chars() > MAX_NAME_LENGTH
                rows.reject(too_long, f"{{}} is longer than {MAX_NAME_LENGTH} characters, the limit", columns[0])
    if column := roles.one("duration"):
        duration = rows.numbers(column)
        rows.reject(duration.unread, "{} is not a number of seconds", column)
        rows.reject(duration.values < 0, "{} is negative", column)
        found["duration"] = duration.values
    if column := roles.one("neutral"):
        found["home"] = ~rows.flags(column)
    return found


def labels(rows: Rows, columns: list[str]) -> pl.Series:
    """The text of one column, or of several joined."""
    if len(columns) == 1:
        return trimmed(rows.frame[columns[0]])
    texts = pl.DataFrame([trimmed(rows.frame[column]) for column in columns])
    return trimmed(texts.select(pl.concat_str(pl.all(), separator=" ", ignore_nulls=True)).to_series())


def signed(points: pl.Series, lower_wins: bool) -> pl.Series:
    """Points of which more are better. Whoever did not finish has the fewest."""
    return 0.0 - points if lower_wins else replaced(points, points == LAST_PLACE, -LAST_PLACE)


def repeated(seats: pl.DataFrame) -> pl.Series | None:
    """The seats whose player already has one in the match. Guests may share a name."""
    pairs = seats["match"].cast(pl.UInt64) * (1 << 32) + seats["player"]
    if pairs.sort().n_unique() == seats.height:
        return None
    again = ~pairs.is_first_distinct()
    return again & ~seats["guest"] if "guest" in seats else again


def renumbered_sides(seats: pl.DataFrame) -> pl.DataFrame:
    """Sorted seats with the sides of each match counted from 0."""
    runs = seats["side"].rle_id()
    starts = (seats["match"] != seats["match"].shift()).fill_null(True).arg_true()
    return seats.with_columns(side=runs - runs.gather(starts).gather(seats["match"].rle_id()))


def crowded(match: pl.Series) -> pl.Series | None:
    """The seats of the matches that have too many."""
    if len(match) <= MAX_PLAYERS:
        return None
    ordered = match.sort()
    over = ordered.filter(ordered == ordered.shift(MAX_PLAYERS)).unique()
    return match.is_in(over.implode()) if len(over) else None


def ranked(seats: pl.DataFrame) -> pl.DataFrame:
    """Seats with a finite rank each, and with points only where they agree with the ranks."""
    rank, points = pl.col("rank"), pl.col("points")
    if "rank" not in seats or seats["rank"].has_nulls():
        leads = pl.col("side") != pl.col("side").shift()
        heads = pl.when((leads | (pl.col("match") != pl.col("match").shift())).fill_null(True)).then(points)
        by_points = heads.rank("min", descending=True).over("match").forward_fill().cast(pl.Float64)
        seats = seats.with_columns(rank=by_points if "rank" not in seats else rank.fill_null(by_points))
    if seats["rank"].max() == LAST_PLACE:
        finished = pl.when(rank != LAST_PLACE).then(rank)
        seats = seats.with_columns(rank=finished.fill_null(finished.max().over("match").fill_null(0) + 1))
    if "points" not in seats:
        return seats
    same_match = pl.col("match") == pl.col("match").shift()
    step, gain = rank.diff(), points.diff()
    contrary = same_match & ((gain > 0) | ((step == 0) & (gain != 0)))
    unusable = points.is_null() | points.is_infinite() | contrary.fill_null(False)
    marginless = seats.select("match", "rank", "points").sort("match", "rank").filter(unusable)["match"]
    return seats.with_columns(pl.when(~pl.col("match").is_in(marginless.implode())).then(points).alias("points"))
