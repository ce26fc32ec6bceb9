"""Columns of text, held so that each distinct value is read only once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from unicodedata import normalize

import polars as pl

NO_VALUE = frozenset({"", "-", "--", "?", "na", "n/a", "null", "none", "nat", "<na>", "\\n"})

_NAMESPACE = "prowess"
_PLAIN = str.maketrans("–—−‐‑⁄", "-----/")


def fresh_categories() -> pl.Categorical:
    """A type whose categories are exactly the values of the columns that are read with it."""
    return pl.Categorical(pl.Categories.random(namespace=_NAMESPACE))


def categories(codes: list[pl.Series], kind: pl.Categorical) -> pl.Series:
    """The text of every code up to the highest of these."""
    count = pl.Series([column.max() for column in codes], dtype=pl.Int64).max()
    return positions(count + 1 if isinstance(count, int) else 0).cat.to(kind).cast(pl.String)


def positions(count: int) -> pl.Series:
    return pl.int_range(count, dtype=pl.UInt32, eager=True)


@dataclass(frozen=True)
class Distinct:
    """A column as its distinct texts, and for each row the position of its text. An empty cell is "".

    Polars numbers the texts in parallel, so their order changes from run to run. No result or message may depend on it.
    """

    values: pl.Series
    codes: pl.Series

    @cached_property
    def texts(self) -> list[str]:
        return self.values.to_list()

    @classmethod
    def of(cls, column: pl.Series) -> "Distinct":
        return cls.sharing([column])[0]

    @classmethod
    def sharing(cls, columns: list[pl.Series]) -> list["Distinct"]:
        """Several columns over one list of texts."""
        kind = columns[0].dtype
        if any(column.dtype != kind for column in columns):
            return cls.sharing([as_text(column) for column in columns])
        if kind == pl.String:
            frame = pl.DataFrame({str(number): column for number, column in enumerate(columns)})
            return cls.sharing(frame.lazy().cast(fresh_categories()).collect(engine="streaming").get_columns())
        if isinstance(kind, pl.Categorical) and kind.categories.namespace() == _NAMESPACE:
            codes = [column.to_physical() for column in columns]
            values = categories(codes, kind)
        else:
            values = pl.concat([column.unique() for column in columns]).unique().drop_nulls()
            values = values.gather(values.to_physical().arg_sort())
            found = [values.to_physical().search_sorted(column.to_physical()) for column in columns]
            codes = [replaced(code, column.is_null(), None) for code, column in zip(found, columns, strict=True)]
        texts = as_text(values).fill_null("")
        if any(column.has_nulls() for column in codes):
            codes = [column.fill_null(len(texts)) for column in codes]
            texts = texts.extend_constant("", 1)
        return [cls(texts, column) for column in codes]

    def plain(self) -> "Distinct":
        return self.mapped(plain)

    def mapped(self, change: Callable[[str], str]) -> "Distinct":
        return Distinct(pl.Series(list(map(change, self.texts)), dtype=pl.String), self.codes)

    def spread(self, values: Iterable[Any], kind: Any) -> pl.Series:
        """For each row, the value that stands at the position of its text."""
        return pl.Series(list(values), dtype=kind).gather(self.codes)

    def where(self, marks: Iterable[object]) -> pl.Series:
        """For each row, whether its text is marked."""
        flags = marks if isinstance(marks, pl.Series) else pl.Series(list(map(bool, marks)), dtype=pl.Boolean)
        return flags.gather(self.codes) if flags.any() else no_rows(self.codes)


def no_rows(column: pl.Series | pl.DataFrame) -> pl.Series:
    """False for each row."""
    return pl.Series([False]).new_from_index(0, len(column))


def replaced(column: pl.Series, rows: pl.Series, value: Any) -> pl.Series:
    """The column with a value in the marked rows."""
    return column.set(rows.fill_null(False), value) if rows.any() else column


def as_text(column: pl.Series) -> pl.Series:
    """The column as a person would type it: 7.0 is 7."""
    if column.dtype.is_float():
        return column.cast(pl.String).str.strip_suffix(".0")
    if isinstance(column.dtype, pl.Duration):
        return as_text(column.dt.total_microseconds() / 1e6)
    return column.cast(pl.String)


def trimmed(column: pl.Series) -> pl.Series:
    """The column as text without its surrounding space, and null where none is left."""
    text = as_text(column.fill_nan(None) if column.dtype.is_float() else column).str.strip_chars()
    return replaced(text, text == "", None)


def joined(columns: Iterable[pl.Series], separator: str = " ") -> pl.Series:
    """The trimmed text of one column, or of several in a row."""
    first, *others = map(trimmed, columns)
    if not others:
        return first
    return trimmed(pl.select(pl.concat_str(first, *others, separator=separator, ignore_nulls=True)).to_series())


def plain(text: str) -> str:
    """A cell in lower case, with ordinary digits, dashes and spaces."""
    if not text.isascii():
        text = normalize("NFKC", text.replace("½", " 1/2")).translate(_PLAIN)
    return " ".join(text.lower().split())


def quoted(text: str | None) -> str:
    return "(empty)" if not text else repr(text if len(text) <= 50 else text[:47] + "...")


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listing(names: list[str]) -> str:
    more = f" and {len(names) - 60:,} more" if len(names) > 60 else ""
    return ", ".join(name[:60] for name in names[:60]) + more
