"""Keeps account of a sheet's rows: which are left out, which are bad, and why."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl
import polars.selectors as cs

from prowess.files.cells import NO_VALUE, Distinct, as_text, parse_flag, parse_number
from prowess.files.dates import AmbiguousDatesError, joined_date, read_dates
from prowess.files.limits import MAX_CELL_LENGTH, too_long
from prowess.files.sheet import OVERFLOW, Sheet
from prowess.model.errors import FileError
from prowess.model.names import printable
from prowess.model.numbers import MAX_MAGNITUDE

LISTED = 20


@dataclass
class Report:
    """What the user is told of all the sheets together."""

    left_out: Counter[str] = field(default_factory=Counter)
    bad_count: int = 0
    _notes: dict[str, list[str]] = field(default_factory=dict)
    _bad: list[tuple[Sheet, int, str]] = field(default_factory=list)

    def note(self, source: str, text: str) -> None:
        self._notes.setdefault(text, []).append(source)

    def note_lines(self) -> list[str]:
        """A note that holds for several files stands once."""
        return [
            f"{first} and {len(others):,} more: {text}" if others else f"{first}: {text}"
            for text, (first, *others) in self._notes.items()
        ]

    def add_bad(self, sheet: Sheet, count: int, first: list[tuple[int, str]]) -> None:
        self.bad_count += count
        self._bad += [(sheet, row, cause) for row, cause in first]

    def bad_lines(self) -> list[str]:
        lines: list[str] = []
        for sheet in {id(sheet): sheet for sheet, _, _ in self._bad}.values():
            own = sorted((row, cause) for one, row, cause in self._bad if one is sheet)[: LISTED - len(lines)]
            places = sheet.places([row for row, _ in own]) if own else []
            lines += [f"{sheet.name}, {place}: {cause}" for place, (_, cause) in zip(places, own, strict=True)]
        if self.bad_count > len(lines):
            lines.append(f"and {self.bad_count - len(lines):,} more")
        return [f"  {printable(line)}" for line in lines]


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def quoted(text: str | None) -> str:
    return "(empty)" if not text else repr(text if len(text) <= 50 else text[:47] + "...")


class Rows:
    """A sheet's columns. A row that is left out or bad is so for the first reason given."""

    def __init__(self, sheet: Sheet, frame: pl.DataFrame, report: Report) -> None:
        self.sheet, self.frame, self.report = sheet, frame, report
        self.out: pl.Series | None = None
        self.bad: pl.Series | None = None
        self.renamed: dict[str, pl.Series] = {}
        """The players of a column of names, where their ids tell them apart or join them."""
        for column in frame.select(cs.string(), cs.categorical()):
            texts = column if column.dtype == pl.String else Distinct.of(column).values
            if (texts.str.len_bytes() > MAX_CELL_LENGTH).any():
                for row in (as_text(column).str.len_chars() > MAX_CELL_LENGTH).arg_true()[:1]:
                    raise too_long(f"{sheet.name}, {sheet.places([row])[0]}")

    def __len__(self) -> int:
        return self.frame.height

    def note(self, text: str) -> None:
        self.report.note(self.sheet.name, text)

    def cells(self, column: str) -> Distinct:
        return Distinct.of(self.frame[column]).plain()

    def leave_out(self, mask: pl.Series | None, reason: str | None) -> pl.Series | None:
        """Gives the rows that were still in, if any. Without a reason they are not counted."""
        if mask is None:
            return None
        mask = mask.fill_null(False) if self.out is None else mask.fill_null(False) & ~self.out
        if not (count := int(mask.sum())):
            return None
        self.out = mask if self.out is None else self.out | mask
        if reason:
            self.report.left_out[reason] += count
        return mask

    def reject(self, mask: pl.Series | None, cause: str, *columns: str) -> None:
        """Marks rows as bad. Each {} in the cause is a column's name and value."""
        if (mask := self.leave_out(mask, None)) is None:
            return
        self.bad = mask if self.bad is None else self.bad | mask
        rows = mask.arg_true().head(LISTED)
        cells = [
            [f"{column} {quoted(text)}" for text in as_text(self.frame[column].gather(rows))] for column in columns
        ]
        causes = [cause.format(*[shown[n] for shown in cells]) if cells else cause for n in range(len(rows))]
        self.report.add_bad(self.sheet, int(mask.sum()), list(zip(rows, causes, strict=True)))

    def kept(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame if self.out is None else frame.filter(~self.out)

    def reject_overflow(self) -> None:
        if OVERFLOW in self.frame:
            cause = "it has more cells than the header. A cell that holds the separator needs quotation marks"
            self.reject(self.frame[OVERFLOW], cause)

    def numbers(self, column: str, parse: Callable[[str], float | None] = parse_number) -> "Numbers":
        cells = self.frame[column]
        if not (isinstance(cells.dtype, pl.Categorical | pl.Enum) or cells.dtype.is_temporal() or self._points_group):
            values = cells.cast(pl.Float64, strict=False)
            if values.null_count() == cells.null_count() and (values.abs() <= MAX_MAGNITUDE).all():
                return Numbers(values, values.is_null() if values.has_nulls() else None, None)
        return self.numbers_by_text(column, parse)

    @cached_property
    def _points_group(self) -> bool:
        """Whether 1.200 is over a thousand: no number has other decimals, and they fit in with the rest."""
        texts = [
            text
            for column in self.frame.columns
            if self.sheet.continental and column in self.sheet.head
            for text in self.sheet.distinct(column)
        ]
        dotted = [text for text in texts if re.fullmatch(r"\d*\.\d+", text)]
        if not dotted or not all(re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text) for text in dotted):
            return False
        return max(map(float, dotted)) < 4 or any(len(text) == 3 and text.isdigit() for text in texts)

    def numbers_by_text(self, column: str, parse: Callable[[str], float | None]) -> "Numbers":
        texts = self.cells(column)
        mark = "." if self._points_group else ","
        grouped = [text for text in texts.texts if mark in text]
        # 1,500 is one and a half only among other decimal commas.
        if grouped and all(
            re.fullmatch(rf"-?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[.,]\d+)?", text) for text in grouped
        ):
            self.note(f"the {mark!r} in {column}, as in {quoted(grouped[0])}, sets off thousands")
            texts = texts.mapped(lambda text: text.replace(mark, ""))
        parsed = [parse(text) for text in texts.texts]
        absent = [
            value is None and (text in NO_VALUE or text == "nan")
            for text, value in zip(texts.texts, parsed, strict=True)
        ]
        unread = texts.where(value is None and not blank for value, blank in zip(parsed, absent, strict=True))
        return Numbers(texts.spread(parsed, pl.Float64), texts.where(absent), unread)

    def flags(self, column: str) -> pl.Series:
        cells = self.cells(column)
        flags = [parse_flag(text) for text in cells.texts]
        self.reject(cells.where(flag is None for flag in flags), "{} is not yes or no (1 or 0)", column)
        return cells.spread(map(bool, flags), pl.Boolean)

    def dates(self, columns: list[str], date_format: str | None) -> pl.Series:
        parts = [self.frame[column] for column in columns]
        try:
            moments, bad, order = read_dates(parts[0] if len(parts) == 1 else joined_date(parts), date_format)
        except AmbiguousDatesError as error:
            place = self.sheet.places([error.row])[0]
            raise FileError(f"{self.sheet.name}, {place}: {error}") from None
        if order:
            self.note(f"dates are {order}")
        advice = "does not fit --date-format" if date_format else "is not a date (for unusual ones, give --date-format)"
        self.reject(bad, f"{' '.join('{}' for _ in columns)} {advice}", *columns)
        return moments

    def repeats_header(self, column: str, cells: Distinct) -> pl.Series | None:
        same = cells.values.str.strip_chars().str.to_lowercase() == column.lower()
        return same.gather(cells.codes) if same.any() else None


@dataclass(frozen=True)
class Numbers:
    values: pl.Series
    absent: pl.Series | None
    unread: pl.Series | None
    """The rows that hold something else than a number."""


def either(*masks: pl.Series | None) -> pl.Series | None:
    """None stands for no rows."""
    found = None
    for mask in masks:
        if mask is not None:
            found = mask if found is None else found | mask
    return found


def both(*masks: pl.Series | None) -> pl.Series | None:
    found = None
    for mask in masks:
        if mask is None:
            return None
        found = mask if found is None else found & mask
    return found
