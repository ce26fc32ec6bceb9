"""Keeps account of a grid's rows: which are left out, which are bad, and why."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import polars as pl

from prowess.files.grid import OVERFLOW, Grid
from prowess.files.layout.model import Question
from prowess.files.limits import MAX_CELL_LENGTH, too_long
from prowess.files.values.cells import NO_VALUE, Distinct, as_text, fresh_categories, joined, no_rows, quoted, trimmed
from prowess.files.values.dates import AmbiguousDatesError, read_dates
from prowess.files.values.numbers import parse_flag, parse_number
from prowess.files.values.results import UNPLAYED
from prowess.model.names import MAX_NAME_LENGTH, printable
from prowess.model.numbers import MAX_MAGNITUDE

LISTED = 20
NAME_TOO_LONG = f"{{}} is longer than the limit of {MAX_NAME_LENGTH} characters"


@dataclass
class RowAccount:
    """What the user is told of all the grids together."""

    left_out: Counter[str] = field(default_factory=Counter)
    bad_count: int = 0
    _notes: dict[str, list[str]] = field(default_factory=dict)
    _bad: list[tuple[Grid, int, str]] = field(default_factory=list)

    def note(self, source: str, text: str) -> None:
        self._notes.setdefault(text, []).append(source)

    def note_lines(self) -> list[str]:
        """A note that holds for several files stands once."""
        lines = [
            f"{first} and {len(others):,} more: {text}" if others else f"{first}: {text}"
            for text, (first, *others) in self._notes.items()
        ]
        left_out = ", ".join(f"{count:,} {reason}" for reason, count in self.left_out.items() if count)
        return [*lines, f"rows left out: {left_out}"] if left_out else lines

    def add_bad(self, grid: Grid, count: int, first: list[tuple[int, str]]) -> None:
        self.bad_count += count
        self._bad += [(grid, row, cause) for row, cause in first]

    def bad_lines(self) -> list[str]:
        lines: list[str] = []
        for grid in {id(grid): grid for grid, _, _ in self._bad}.values():
            own = sorted((row, cause) for one, row, cause in self._bad if one is grid)[: LISTED - len(lines)]
            places = grid.places([row for row, _ in own]) if own else []
            lines += [f"{grid.name}, {place}: {cause}" for place, (_, cause) in zip(places, own, strict=True)]
        if self.bad_count > len(lines):
            lines.append(f"and {self.bad_count - len(lines):,} more")
        return [f"  {printable(line)}" for line in lines]


class Numbers(NamedTuple):
    values: pl.Series
    absent: pl.Series
    unread: pl.Series
    """The rows that hold something else than a number."""


class Rows:
    """A grid's columns. A row that is left out or bad is so for the first reason given."""

    def __init__(self, grid: Grid, frame: pl.DataFrame, account: RowAccount) -> None:
        self.grid, self.frame, self.account = grid, frame, account
        self.none = no_rows(frame)
        self.out = self.bad = self.unplayed = self.none
        self.renamed: dict[str, pl.Series] = {}
        """The players of a column of names, where their ids tell them apart or join them."""
        for column in [column for column in frame if isinstance(column.dtype, pl.String | pl.Categorical)]:
            texts = column if column.dtype == pl.String else Distinct.of(column).values
            if (texts.str.len_bytes() > MAX_CELL_LENGTH).any():
                for row in (as_text(column).str.len_chars() > MAX_CELL_LENGTH).arg_true()[:1]:
                    raise too_long(f"{grid.name}, {grid.places([row])[0]}")

    def __len__(self) -> int:
        return self.frame.height

    def note(self, text: str) -> None:
        self.account.note(self.grid.name, text)

    def cells(self, column: str) -> Distinct:
        return Distinct.of(self.frame[column]).plain()

    def where(self, column: str, test: Callable[[str], object]) -> pl.Series:
        """The rows whose plain text in a column passes a test."""
        cells = self.cells(column)
        return cells.where(map(test, cells.texts))

    def text(self, columns: tuple[str, ...]) -> pl.Series:
        return joined(self.frame[column] for column in columns)

    def leave_out(self, mask: pl.Series, reason: str | None) -> pl.Series:
        """Gives those of the rows that were still in. Without a reason they are not counted, which suits empty rows."""
        if not mask.any():
            return self.none
        mask = mask.fill_null(False) & ~self.out
        self.out = self.out | mask
        if reason == UNPLAYED:
            self.unplayed = self.unplayed | mask
        if reason:
            self.account.left_out[reason] += int(mask.sum())
        return mask

    def reject(self, mask: pl.Series, cause: str, *columns: str) -> None:
        """Marks rows as bad. Each {} in the cause is a column's name and value."""
        if not (mask := self.leave_out(mask, None)).any():
            return
        self.bad = self.bad | mask
        rows = mask.arg_true().head(LISTED)
        cells = [[f"{name} {quoted(text)}" for text in as_text(self.frame[name].gather(rows))] for name in columns]
        causes = [cause.format(*[shown[n] for shown in cells]) if cells else cause for n in range(len(rows))]
        self.account.add_bad(self.grid, int(mask.sum()), list(zip(rows, causes, strict=True)))

    def kept(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.filter(~self.out) if self.out.any() else frame

    def reject_overflow(self) -> None:
        cause = "it has more cells than the header. A cell that holds the separator needs quotation marks"
        self.reject(self.frame.get_column(OVERFLOW, default=self.none), cause)

    def numbers(self, column: str, parse: Callable[[str], float | None] = parse_number) -> Numbers:
        cells = self.frame[column]
        if not (isinstance(cells.dtype, pl.Categorical | pl.Enum) or cells.dtype.is_temporal() or self._points_group):
            values = cells.cast(pl.Float64, strict=False)
            if values.null_count() == cells.null_count() and (values.abs() <= MAX_MAGNITUDE).all():
                return Numbers(values, values.is_null(), self.none)
        return self.numbers_by_text(column, parse)

    def amounts(self, column: str, what: str, most: float = MAX_MAGNITUDE) -> pl.Series:
        """Numbers from 0 to `most`. Any other filled cell makes its row bad."""
        values, _, unread = self.numbers(column)
        self.reject(unread | (values < 0) | (values > most), f"{{}} is not {what}", column)
        return values

    @cached_property
    def _points_group(self) -> bool:
        """Whether 1.200 is over a thousand: the file has semicolons and no other decimals, and it fits in."""
        columns = [column for column in self.frame.columns if column in self.grid.head and self.grid.delimiter == ";"]
        texts = {cell.strip() for column in columns for cell in self.grid.head[column] if cell}
        dotted = [text for text in texts if re.fullmatch(r"\d*\.\d+", text)]
        if not dotted or not all(re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text) for text in dotted):
            return False
        return max(map(float, dotted)) < 4 or any(len(text) == 3 and text.isdigit() for text in texts)

    def numbers_by_text(self, column: str, parse: Callable[[str], float | None]) -> Numbers:
        cells = self.cells(column)
        mark = "." if self._points_group else ","
        grouped = [text for text in cells.texts if mark in text]
        # 1,500 is one and a half only among other decimal commas.
        if grouped and all(re.fullmatch(rf"-?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[.,]\d+)?", one) for one in grouped):
            self.note(f"the {mark!r} in {column}, as in {quoted(min(grouped))}, sets off thousands")
            cells = cells.mapped(lambda text: text.replace(mark, ""))
        values = cells.spread(map(parse, cells.texts), pl.Float64)
        blank = cells.where(text in NO_VALUE or text == "nan" for text in cells.texts)
        return Numbers(values, values.is_null() & blank, values.is_null() & ~blank)

    def flags(self, column: str) -> pl.Series:
        cells = self.cells(column)
        flags = [parse_flag(text) for text in cells.texts]
        self.reject(cells.where(flag is None for flag in flags), "{} is not yes or no (1 or 0)", column)
        return cells.where(flags)

    def dates(self, columns: tuple[str, ...], date_format: str | None) -> pl.Series:
        cells = self.frame[columns[0]] if len(columns) == 1 else self.text(columns).cast(fresh_categories())
        try:
            moments, bad, order = read_dates(cells, date_format)
        except AmbiguousDatesError as error:
            row = error.rows.arg_true()[0]
            place = f"{self.grid.name}, {self.grid.places([row])[0]}"
            cause = f"{place}: the date {quoted(trimmed(cells.slice(row, 1))[0])} is ambiguous: {error}"
            advice = "Correct the dates so that all have the same order, or give --date-format and --skip-bad-rows"
            raise Question(cause, [{"date_format": order} for order in error.orders], advice) from None
        if order:
            self.note(f"dates are {order}")
        advice = "does not fit --date-format" if date_format else "is not a date (for unusual ones, give --date-format)"
        self.reject(bad, f"{' '.join('{}' for _ in columns)} {advice}", *columns)
        return moments
