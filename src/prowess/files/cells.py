"""Reads a column once per distinct value, and single cells as numbers, flags, places and rounds."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from math import inf, nan
from typing import Any
from unicodedata import normalize

import polars as pl

from prowess.model.numbers import MAX_MAGNITUDE

NO_VALUE = frozenset({"", "-", "--", "?", "na", "n/a", "null", "none", "nat", "<na>", "\\n"})
LAST_PLACE = inf
"""The place of everyone who started and did not finish."""

_NAMESPACE = "prowess"
_PLAIN = str.maketrans("–—−‐‑⁄", "-----/")
_FLAGS = dict.fromkeys(("true", "t", "yes", "y", "x", "✓", "wahr", "vrai", "ja", "oui"), True)
_FLAGS |= dict.fromkeys((*NO_VALUE, "nan", "false", "f", "no", "n", "falsch", "faux", "nein", "non"), False)
_UNFINISHED = {"dnf", "dsq", "dq", "ret", "retired", "nc", "disqualified", "wd", "cut", "mc", "r", "otl", "\\n"}
_UNFINISHED |= {"did not finish", "dnc", "ocs", "withdrawn"}
NOT_STARTED = frozenset({"dns", "dnq", "dnp", "dnpq", "did not start", "absent", "bye"})
_STAGES = (
    (r"\b(?:qf|quarter)", 2e6),
    (r"\b(?:sf|semi)", 3e6),
    (r"^br$|bronze|(?:third|3rd).place", 4e6),
    (r"^f$|^(?:the |grand )?finals?$", 5e6),
    (r"^(?:rr|er)$|robin|^group\D*$", 0),
)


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
    """A column as its distinct texts, and for each row the position of its text. An empty cell is ""."""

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
            codes = [_found_in(values.to_physical(), column.to_physical()) for column in columns]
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

    def where(self, marks: Iterable[object]) -> pl.Series | None:
        """The rows whose text is marked, or None if no text is."""
        flags = [bool(mark) for mark in marks]
        return self.spread(flags, pl.Boolean) if any(flags) else None


def _found_in(ordered: pl.Series, column: pl.Series) -> pl.Series:
    found = ordered.search_sorted(column)
    return replaced(found, column.is_null(), None)


def replaced(column: pl.Series, rows: pl.Series | None, value: Any) -> pl.Series:
    """The column with a value in the marked rows."""
    return column if rows is None or not rows.any() else column.set(rows.fill_null(False), value)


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


def plain(text: str) -> str:
    """A cell in lower case, with ordinary digits, dashes and spaces."""
    if not text.isascii():
        text = normalize("NFKC", text.replace("½", " 1/2")).translate(_PLAIN)
    return " ".join(text.lower().split())


def mostly(texts: list[str], test: Callable[[str], object]) -> bool:
    """Whether at least half of the plain texts that hold a value pass the test."""
    filled = [text for text in texts if text not in NO_VALUE]
    return 2 * sum(bool(test(text)) for text in filled) >= len(filled)


def parse_number(text: str) -> float | None:
    """A finite number, with a decimal point or comma or a half; or h:mm:ss in seconds."""
    try:
        value = float(text) if "_" not in text else nan
    except ValueError:
        value = nan
        if re.fullmatch(r"[-+]?\d*,\d+", text):
            value = float(text.replace(",", "."))
        elif re.fullmatch(r"[-+]?\d{1,3}(?:[ .']\d{3})+(?:,\d+)?", text):
            value = float(re.sub("[ .']", "", text).replace(",", "."))
        elif half := re.fullmatch(r"(?:(\d+) )?1/2", text):
            value = float(half[1] or 0) + 0.5
        elif span := re.fullmatch(r"(?:1899-12-3\d )?(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)", text):
            value = float(span[1] or 0) * 3600 + float(span[2]) * 60 + float(span[3].replace(",", "."))
    return value if abs(value) <= MAX_MAGNITUDE else None


def is_number(text: str) -> bool:
    return parse_number(text) is not None


def parse_flag(text: str) -> bool | None:
    return _FLAGS[text] if text in _FLAGS else {0.0: False, 1.0: True, None: None}.get(parse_number(text))


def is_flag(text: str) -> bool:
    return parse_flag(text) is not None


def parse_place(text: str) -> float | None:
    """3, 3rd, T3 or =3; or the last place, for DNF and the like."""
    if text in _UNFINISHED:
        return LAST_PLACE
    found = re.fullmatch(r"[t=#p]?-? ?(\d+) ?(?:st|nd|rd|th|[.=ºo°t])?", text)
    return parse_number(found[1] if found else text)


def parse_finish(text: str) -> float | None:
    """Points or a time; for DNF and the like, the last place."""
    return LAST_PLACE if text in _UNFINISHED else parse_number(text)


def round_orders(texts: list[str]) -> list[float | None]:
    """For each round's name, a number that is greater for later rounds."""
    known = set(texts)

    def order(text: str) -> float | None:
        numbers = [int(digits) for digits in re.findall(r"\d{1,9}", text)]
        if re.match(r"q\d|q$|.*qualif|prelim", text):
            return -1e3 + sum(numbers[:1])
        for pattern, stage in _STAGES:
            if re.search(pattern, text):
                return stage
        if not numbers:
            return None
        first = numbers[0]
        # R16 is the round of sixteen, unless there is an R15 before it.
        knockout = first in (16, 32, 64, 128, 256) and text == f"r{first}" and f"r{first - 1}" not in known
        if knockout or re.match(r"round of|last \d|ro\d", text):
            return 1e6 - first
        return first + sum(numbers[1:2]) / 1e4

    return [order(text) for text in texts]
