"""The matches of one sheet, and what both layouts do with their rows."""

import re
from dataclasses import dataclass, replace

import polars as pl

from prowess.files.cells import LAST_PLACE, parse_flag, positions, replaced, round_orders, trimmed
from prowess.files.dates import with_clock
from prowess.files.options import ReadOptions
from prowess.files.results import UNPLAYED, why_unplayed
from prowess.files.roles import Roles
from prowess.files.rows import Rows, both
from prowess.files.sheet import Sheet
from prowess.files.words import squashed
from prowess.model.names import MAX_NAME_LENGTH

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


def leave_out_non_matches(rows: Rows, roles: Roles, headers: pl.Series | None, nameless: pl.Series | None) -> None:
    """Leaves out repeated headers, totals among the nameless rows, and what a status calls unplayed."""
    rows.leave_out(headers, IGNORED)
    for status in roles.columns.get("status", ()):
        cells = rows.cells(status)
        # A remark counts only where it says nothing else.
        said = [text.removeprefix("status_") for text in cells.texts]
        reasons = [why_unplayed(text) if 1 < len(text) < 16 and text.strip("-?*") else None for text in said]
        if squashed(status) == "completed":
            reasons = [UNPLAYED if text and parse_flag(text) is False else None for text in said]
        for reason in sorted({*reasons} - {None}, key=str):
            rows.leave_out(cells.where(one == reason for one in reasons), reason)
    leave_out_totals(rows, nameless)


def leave_out_totals(rows: Rows, nameless: pl.Series | None) -> None:
    for column in rows.frame.columns if nameless is not None else ():
        if column in rows.sheet.head and not rows.frame[column].dtype.is_numeric():
            cells = rows.cells(column)
            total = cells.where(map(_TOTAL.match, cells.texts))
            rows.leave_out(both(total, nameless), IGNORED)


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
