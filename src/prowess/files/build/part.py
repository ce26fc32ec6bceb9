"""The matches of one grid, and what rows per match and rows per participant have in common."""

import re
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_

import polars as pl

from prowess.files.build.rows import NAME_TOO_LONG, Rows
from prowess.files.grid import Grid
from prowess.files.layout.model import Layout
from prowess.files.options import ReadOptions
from prowess.files.values.cells import Distinct, as_text, plain, positions, replaced
from prowess.files.values.clocks import in_zone, with_clock
from prowess.files.values.numbers import LAST_PLACE, parse_flag, round_orders
from prowess.files.values.results import UNPLAYED, why_unplayed
from prowess.files.words import ROLE_HEADINGS, squashed, words
from prowess.model.names import MAX_NAME_LENGTH

IGNORED = "that are no matches (headings, totals)"

_TOTAL = re.compile(r"(?:grand |sub)?(?:totals?|totaal|sum|summe|suma|gesamt|razem|average)\b")


@dataclass(frozen=True)
class Part:
    """Frames as in a `MatchTable`. `matches` may also have `round`, `event` and `kept`."""

    matches: pl.DataFrame
    seats: pl.DataFrame | None = None
    grid: Grid | None = None
    ids_in_doubt: str | None = None
    """The column of the ids, if its name does not promise that they are ids of matches."""
    unplayed: "Part | None" = None
    row_count: int = 0
    counting_down: str | None = None
    """As in the `Layout`."""
    by_rounds: bool = False
    """Whether undated matches were put in the order of their seasons, events or rounds."""

    def take(self, rows: pl.Series) -> "Part":
        """The matches at these positions."""
        if self.seats is None:
            return replace(self, matches=self.matches[rows])
        places = pl.repeat(None, self.matches.height, dtype=pl.UInt32, eager=True)
        places.scatter(rows, positions(len(rows)))
        seats = self.seats.with_columns(match=places.gather(self.seats["match"])).drop_nulls("match")
        return replace(self, matches=self.matches[rows], seats=seats.sort("match", maintain_order=True))


def leave_out_non_matches(rows: Rows, layout: Layout, names: dict[str, Distinct], nameless: pl.Series) -> None:
    """Leaves out repeated headers, totals among the nameless rows, and what a status calls unplayed."""
    first, cells = next(iter(names.items()))
    again = cells.where(cells.values.str.strip_chars().str.to_lowercase() == first.lower())
    if rows.grid.headed and again.any():
        # A player may be called A or Home, so the row must repeat the other headings too.
        others = [column for column in layout.used() if column != first and not column.isdigit()][:3]
        repeats = [rows.where(one, {plain(one), plain(re.sub(r"\.\d+$", "", one))}.__contains__) for one in others]
        rows.leave_out(reduce(and_, repeats, again), IGNORED)
    for status in layout.columns.get("status", ()):
        cells, heading = rows.cells(status), squashed(status)
        reasons = [_why_left_out(heading, text.removeprefix("status_")) for text in cells.texts]
        for reason in sorted({*reasons} - {None}, key=str):
            rows.leave_out(cells.where(one == reason for one in reasons), reason)
    leave_out_totals(rows, nameless)


def _why_left_out(heading: str, status: str) -> str | None:
    if heading == "completed" or heading in ROLE_HEADINGS["over"]:
        return UNPLAYED if status and parse_flag(status) is False else None
    if heading in ROLE_HEADINGS["off"]:
        return why_unplayed(heading.removeprefix("is")) if parse_flag(status) else None
    # A remark counts only where it says nothing else.
    return why_unplayed(status) if 1 < len(status) < 16 and status.strip("-?*") else None


def leave_out_totals(rows: Rows, nameless: pl.Series) -> None:
    for column in rows.frame.columns if nameless.any() else ():
        if column in rows.grid.head and not rows.frame[column].dtype.is_numeric():
            rows.leave_out(rows.where(column, _TOTAL.match) & nameless, IGNORED)


def leave_out_blank_rows(rows: Rows, blank: pl.Series) -> None:
    """Rows with no player and no result are counted only if they hold anything else."""
    if blank.any():
        texts = [
            as_text(rows.frame[column]).str.strip_chars() != ""
            for column in rows.frame.columns
            if column in rows.grid.head
        ]
        rows.leave_out(blank & pl.select(pl.any_horizontal(texts)).to_series(), IGNORED)
        rows.leave_out(blank, None)


def details(rows: Rows, layout: Layout, options: ReadOptions) -> dict[str, pl.Series]:
    """For each row, what it says about its match beside the players and the result."""
    found = {"row": positions(len(rows))}
    if columns := layout.columns.get("date"):
        found["date"] = rows.dates(columns, options.date_format)
        if column := layout.one("time"):
            found["date"], columns = with_clock(found["date"], rows.frame[column]), (*columns, column)
        cells = [rows.frame[column] for column in columns]
        in_utc = rows.grid.in_utc or any(
            "utc" in words(one.name) or getattr(one.dtype, "time_zone", None) for one in cells
        )
        if options.timezone and not in_utc:
            found["date"] = in_zone(found["date"], cells, options.timezone)
    if column := layout.one("round"):
        rounds = rows.cells(column)
        found["round"] = rounds.spread(round_orders(rounds.texts), pl.Float64)
    for role, name in (("event", "event"), ("context", "context"), ("match", "id"), ("id", "id")):
        if columns := layout.columns.get(role):
            found[name] = rows.text(columns)
            if role in ("context", "match"):
                rows.reject(found[name].str.len_chars() > MAX_NAME_LENGTH, NAME_TOO_LONG, columns[0])
    if column := layout.one("duration"):
        found["duration"] = rows.amounts(column, "a number of seconds")
    if column := layout.one("weight"):
        found["weight"] = rows.amounts(column, "a weight, which is a number from 0 up")
    if column := layout.one("neutral"):
        found["home"] = ~rows.flags(column)
    if (column := layout.one("at_home")) and layout.family != "own":
        found["home"] = rows.flags(column) & found.get("home", True)
    if columns := layout.columns.get("kept"):
        kept = [
            as_text(one) if isinstance(one.dtype, pl.Categorical) else one
            for one in map(rows.frame.get_column, columns)
        ]
        found["kept"] = pl.DataFrame({str(number): cells for number, cells in enumerate(kept)}).to_struct()
    return found


def signed(points: pl.Series, lower_wins: bool) -> pl.Series:
    """Points of which more are better. Whoever did not finish has the fewest."""
    return 0.0 - points if lower_wins else replaced(points, points == LAST_PLACE, -LAST_PLACE)
