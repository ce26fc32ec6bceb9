"""Reads a column of dates. The column as a whole decides whether the day or the month comes first."""

import re
from datetime import UTC, date, datetime
from typing import NamedTuple

import polars as pl

from prowess.engine.table import UTC_TIME
from prowess.files.cells import NO_VALUE, Distinct, as_text, fresh_categories, plain, trimmed
from prowess.model.errors import FileError
from prowess.model.times import DAY, to_seconds

ORDERS = {"day-first": "dmy", "month-first": "mdy", "year-first": "ymd"}

_UNDATED = NO_VALUE | {"nan", "tbd", "tba", "unknown", "????.??.??", "????-??-??", "0000-00-00", "??"}
_MONTHS = [
    "january januar janvier enero gennaio",
    "february februar février febrero",
    "march märz mrz mars marzo",
    "april avril abril",
    "may mai mayo mei",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
]
_WEEKDAY = r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_ZONE_HOURS = {"": 0, "z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3}
_ZONE_HOURS |= {"jst": 9, "kst": 9, "aest": 10, "aedt": 11, "est": -5, "edt": -4, "cdt": -5, "mst": -7}
_ZONE_HOURS |= {"mdt": -6, "pst": -8, "pdt": -7}
_CLOCK = (
    r"(\d{1,2})(?:[:h](\d\d)(?::(\d\d(?:[.,]\d+)?))?)? ?(?:([ap])\.?m\.?|h|uhr)?"
    r" ?([a-z]{0,4}) ?(?:([-+])(\d\d?):?(\d\d)?)?(?: ?[\[(].*[\])])?"
)
_CLOCK_IN_DATE = (
    r"(?i)(?:T| at |[\s,_]+)(\d{1,2}(?::\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[ap]\.?m\.?)?|\s?[ap]m)"
    r"(?:\s?[a-z]{1,4}\b)?(?:\s?[-+]\d\d?:?(?:\d\d)?)?(?:\s?[\[(].*[\])])?)"
)
_ISO_MOMENT = r"\d{4}-\d\d-\d\d([T ])\d\d:\d\d(:\d\d)?(\.\d+)?(Z|[-+]\d\d:?\d\d)?"
_USUAL_DAY = r"^([12]\d{3}[-./][01]\d[-./][0-3]\d)$"
_YEAR_1000 = datetime(1000, 1, 1, tzinfo=UTC)
_SPREADSHEET_1970 = 25_569


class Dates(NamedTuple):
    moments: pl.Series
    bad: pl.Series | None = None
    """The rows that hold something else than a date."""
    order: str | None = None
    """`day-first` or the like, where it mattered."""


class AmbiguousDatesError(FileError):
    def __init__(self, row: int, readings: str) -> None:
        super().__init__(readings)
        self.row = row


def read_dates(column: pl.Series, date_format: str | None) -> Dates:
    """The column in UTC, which is also the zone of a time that names none."""
    if isinstance(column.dtype, pl.Datetime) and column.dtype.time_zone:
        return Dates(column.dt.convert_time_zone("UTC").dt.cast_time_unit("us"))
    if column.dtype in (pl.Date, pl.Datetime):
        return Dates(column.cast(UTC_TIME))
    order = _stated_order(date_format)
    if date_format and not order:
        cells = Distinct.of(column)
        return _spread(cells, [_formatted(text.strip(), date_format) for text in cells.texts])
    if not isinstance(column.dtype, pl.Categorical) and (quick := _uniform(column)) is not None:
        return Dates(quick)
    if not isinstance(column.dtype, pl.Categorical):
        return _read_texts(as_text(column), order)
    cells = Distinct.of(column)
    try:
        moments, bad, found = _read_texts(pl.Series(cells.texts, dtype=pl.String), order)
    except AmbiguousDatesError as error:
        error.row = cells.codes.index_of(error.row) or 0
        raise
    return Dates(moments.gather(cells.codes), None if bad is None else bad.gather(cells.codes), found)


def with_clock(moments: pl.Series, column: pl.Series) -> pl.Series:
    """The dates that have no time of day yet, at the times in another column."""
    cells = Distinct.of(column)
    # A day has too many seconds to read each in Python.
    clocks = cells.values.str.to_time("%H:%M:%S", strict=False).to_physical() // 1000
    others = clocks.is_null().arg_true()
    clocks = clocks.scatter(others, [_ticks(_typed_clock(plain(text)) or 0) for text in cells.values.gather(others)])
    clocks = clocks.gather(cells.codes)
    ticks = moments.to_physical()
    return (ticks + clocks * (ticks % round(DAY * 1e6) == 0)).cast(UTC_TIME)


def is_time_of_day(text: str) -> bool:
    """Figures with a point may be a duration, so they count only if they are as round as 19.30."""
    return (_typed_clock if re.match(r"\d\d?\.[0-5][05](?!\d)", text) else parse_clock)(text) is not None


def _typed_clock(text: str) -> float | None:
    """In a column of times, 19.30 is one too. A spreadsheet keeps it as 19.3, and 19.00 as 19."""
    hours_and_minutes = r"^(\d\d?)(?:\.(\d\d?))?(?![\d:h])"
    return parse_clock(re.sub(hours_and_minutes, lambda found: f"{found[1]}:{found[2] or '':0<2}", text))


def parse_clock(text: str) -> float | None:
    """Seconds from midnight in UTC. A spreadsheet writes a time as one on its day zero."""
    found = re.fullmatch(_CLOCK, re.sub(r"^1899-12-3\d ", "", text))
    if not found or not (found[2] or found[4]) or found[5] not in _ZONE_HOURS:
        return None
    hour, minute, second = int(found[1]), int(found[2] or 0), float((found[3] or "0").replace(",", "."))
    if hour > (12 if found[4] else 24) or minute > 59 or second >= 61:
        return None
    if found[4]:
        hour = hour % 12 + 12 * (found[4] == "p")
    offset = (int(found[7] or 0) * 60 + int(found[8] or 0)) * (-1 if found[6] == "-" else 1)
    return ((hour - _ZONE_HOURS[found[5]]) * 60 + minute - offset) * 60 + second


def is_date(text: str) -> bool:
    """Whether a plain text can be read as a date, in some order."""
    day = re.sub(_CLOCK_IN_DATE, " ", text[:100]).strip() if ":" in text or "m" in text else text
    return (
        day in _UNDATED
        or bool(re.fullmatch(_USUAL_DAY, day))
        or any(_parse_day(day, order) is not None for order in ("dmy", "mdy"))
    )


def _stated_order(date_format: str | None) -> str | None:
    if date_format is None or date_format in ORDERS:
        return date_format
    if "%" not in date_format:
        letters = "".join(dict.fromkeys(re.sub(r"\W", "", date_format.lower())))
    elif fields := re.fullmatch(r"%([dmyY])\W%([dmyY])\W%([dmyY])(?:[ T]%H:%M(?::%S)?)?", date_format):
        letters = "".join(fields.groups()).lower()
    else:
        return None
    order = next((name for name in ORDERS if ORDERS[name] == letters), None)
    if order is None and "%" not in date_format:
        raise FileError(f"--date-format is {', '.join(ORDERS)} or a pattern like %d/%m/%Y, not {date_format!r}")
    return order


def _uniform(column: pl.Series) -> pl.Series | None:
    """The column at once, if it is all ISO times of one shape, or all epoch seconds or milliseconds."""
    first = str(column.drop_nulls().first())
    if column.dtype == pl.String and (shape := re.fullmatch(_ISO_MOMENT, first)):
        seconds = ":%S" * bool(shape[2]) + "%.f" * bool(shape[3])
        zone = {None: "", "Z": "Z"}.get(shape[4], "%z")
        pattern = f"%Y-%m-%d{shape[1]}%H:%M{seconds}{zone}"
        moments = column.str.to_datetime(pattern, time_unit="us", strict=False, cache=False).cast(UTC_TIME)
        whole = moments.null_count() == column.null_count() and not (moments < _YEAR_1000).any()
        return moments if whole else None
    if shape := re.fullmatch(r"\d{10}(\d{3})?(?:\.\d*)?", first):
        since = column.cast(pl.Float64, strict=False) * (1e3 if shape[1] else 1e6)
        if since.null_count() == column.null_count() and since.is_between(1e15, 1e16).all():
            return since.round().cast(pl.Int64).cast(UTC_TIME)
    return None


def _read_texts(texts: pl.Series, order: str | None) -> Dates:
    """Days and times of day are read apart, since each has few distinct values."""
    if not texts.str.contains_any([":", "m", "M"]).any():
        return _read_days(Distinct.of(texts), order)
    moments, bad, found = _read_days(Distinct.of(texts.str.replace(_CLOCK_IN_DATE, " ")), order)
    clocks = Distinct.of(texts.str.extract(_CLOCK_IN_DATE)).plain()
    seconds = [parse_clock(text) if text else 0.0 for text in clocks.texts]
    moments = (moments.to_physical() + clocks.spread(map(_ticks, seconds), pl.Int64)).cast(UTC_TIME)
    if (unread := clocks.where(second is None for second in seconds)) is not None:
        bad = unread if bad is None else bad | unread
    return Dates(moments, bad, found)


def _read_days(days: Distinct, order: str | None) -> Dates:
    """Polars reads the days that start with their year, and leaves the others blank for Python."""
    usual = days.values.str.extract(_USUAL_DAY).str.replace_all("[./]", "-")
    known = usual.str.to_date("%Y-%m-%d", strict=False).cast(UTC_TIME)
    others = Distinct.of(days.values.set(known.is_not_null(), "")).plain()
    cells = Distinct(others.values, others.codes.gather(days.codes))
    unordered = [text for text in cells.texts if re.match(r"\D*\d\d?(\W+\d\d?\W+)\d", text)]
    if not unordered:
        order = None
    elif order is None:
        order = _decided_order(cells, unordered)
    letters = ORDERS[order or "year-first"]
    moments, bad, _ = _spread(cells, [_parse_day(text, letters) for text in cells.texts])
    return Dates(known.gather(days.codes).fill_null(moments), bad, order)


def _decided_order(cells: Distinct, texts: list[str]) -> str:
    days = {name: [_parse_day(text, order) for text in texts] for name, order in ORDERS.items()}
    fitting = {name: [day for day in found if day is not None] for name, found in days.items()}
    span = {name: max(found, default=0) - min(found, default=0) for name, found in fitting.items()}
    best, rival = sorted(("day-first", "month-first"), key=lambda name: -len(fitting[name]))
    # 17/08/02 may be 2017-08-02, but that is a rival only where it makes the history shorter.
    if len(fitting["year-first"]) > len(fitting[best]):
        best = "year-first"
    elif len(fitting["year-first"]) == len(fitting[best]) and span["year-first"] < span[best]:
        rival = "year-first"
    if len(fitting[rival]) == len(fitting[best]):
        for text, one, other in zip(texts, days[best], days[rival], strict=True):
            if one != other:
                row = cells.codes.index_of(cells.texts.index(text)) or 0
                raise AmbiguousDatesError(
                    row,
                    f"the date {text!r} is ambiguous: {best} and {rival} fit the column equally well. "
                    f"Give --date-format {best} or --date-format {rival}",
                )
    return best


def _parse_day(text: str, order: str) -> float | None:
    """Seconds since 1970."""
    if len(text) > 60:
        return None
    try:
        if re.fullmatch(r"\d+(?:[.,]\d+)?(?:e\+?\d\d?)?", text) and not re.fullmatch(r"\d\d?\.\d+", text):
            return _numbered_day(float(text.replace(",", ".")))
        if re.fullmatch(r"\d{8}t\d{4,6}(?:z|[-+]\d+)?", text):
            return to_seconds(text.upper().replace(" ", ""))
        fields = _fields(text, order)
        if fields is None or len(fields["y"]) not in (2, 4):
            return None
        year = int(fields["y"])
        if len(fields["y"]) == 2:
            year += 1900 if year >= 69 else 2000
        return to_seconds(date(year, int(fields["m"]), int(fields["d"]))) if year >= 1000 else None
    except (ValueError, OverflowError):
        return None


def _fields(text: str, order: str) -> dict[str, str] | None:
    text = re.sub(rf"{_WEEKDAY}|(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de)\b|[年月日년월일]", " ", text)
    # A week's number, or the weekday in any language before a date in figures.
    text = re.sub(r"\(w\d+\)|^[^\W\d]+\W+(?=\d+\W+\w+\W+\d+\W*$)", "", text)
    numbers, names = re.findall(r"\d+", text.replace("??", "01")), re.findall(r"[^\W\d_]+", text)
    if len(names) == 1 and len(names[0]) >= 3 and len(numbers) in (1, 2):
        months = [n for n, spelt in enumerate(_MONTHS, 1) if f" {names[0]}" in f" {spelt}"]
        if len(months) != 1 or (len(numbers) == 1 and len(numbers[0]) != 4):
            return None
        numbers = [*numbers, "1"][:2]
        return dict(zip("yd" if len(numbers[0]) == 4 else "dy", numbers, strict=True)) | {"m": str(months[0])}
    if names or not numbers:
        return None
    if len(numbers[0]) == 4:
        order, numbers = "ymd", [*numbers, "1"] if re.fullmatch(r"\d{4}-\d\d", text) else numbers
    return dict(zip(order, numbers, strict=True))


def _numbered_day(number: float) -> float | None:
    """A year, a spreadsheet's day, 20240302, 20240302183000, or a count from 1970."""
    if 1500 <= number <= 2200 and number.is_integer():
        return to_seconds(date(int(number), 1, 1))
    if 1e4 <= number < 8e4:
        return round((number - _SPREADSHEET_1970) * DAY)
    digits = f"{number:.0f}"
    if len(digits) == 8 or (len(digits) in (12, 14) and digits.startswith(("19", "20"))):
        return to_seconds(datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}"))
    return next((number / unit for unit in (1, 1e3, 1e6, 1e9) if 1e8 <= number / unit < 1e10), None)


def _formatted(text: str, date_format: str) -> float | None:
    try:
        if date_format == "%s":
            return to_seconds(float(text))
        return to_seconds(datetime.strptime(text, date_format))  # noqa: DTZ007
    except (ValueError, re.error):
        return None


def _ticks(seconds: float | None) -> int | None:
    return None if seconds is None else round(seconds * 1e6)


def _spread(cells: Distinct, seconds: list[float | None]) -> Dates:
    pairs = zip(cells.texts, seconds, strict=True)
    bad = cells.where(found is None and plain(text) not in _UNDATED for text, found in pairs)
    return Dates(cells.spread(map(_ticks, seconds), pl.Int64).cast(UTC_TIME), bad)


def joined_date(parts: list[pl.Series]) -> pl.Series:
    """One column from a year, a month and a day; or from a date and a time."""
    texts = pl.DataFrame([trimmed(part) for part in parts])
    return texts.select(pl.concat_str(pl.all(), separator=" ", ignore_nulls=True).cast(fresh_categories())).to_series()
