"""Reads a column of dates. The column as a whole decides whether the day or the month comes first."""

import re
from datetime import UTC, date, datetime
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import polars as pl

from prowess.engine.table import UTC_TIME
from prowess.files.values.cells import NO_VALUE, Distinct, as_text, no_rows, plain
from prowess.files.values.clocks import CLOCK_IN_DATE, microseconds, parse_clock
from prowess.files.words import LISTS
from prowess.model.errors import FileError
from prowess.model.times import DAY, to_seconds

ORDERS = {"day-first": "dmy", "month-first": "mdy", "year-first": "ymd"}

_UNDATED = NO_VALUE | {"nan", "tbd", "tba", "unknown", "0000-00-00", "??"}
_ISO_MOMENT = r"\d{4}-\d\d-\d\d([T ])\d\d:\d\d(:\d\d)?(\.\d+)?(Z|[-+]\d\d:?\d\d)?"
_USUAL_DAY = r"^([12]\d{3}[-./][01]\d[-./][0-3]\d)$"
_OF_A_CLOCK = [":", "m", "noon"]
_YEAR_1000 = datetime(1000, 1, 1, tzinfo=UTC)
_SPREADSHEET_1970 = 25_569
_LEAP_YEAR = 366 * DAY


class Dates(NamedTuple):
    moments: pl.Series
    bad: pl.Series
    """The rows that hold something else than a date."""
    order: str | None = None
    """`day-first` or the like, where it mattered."""


class AmbiguousDatesError(FileError):
    """Two orders fit, and `rows` marks the rows on which they disagree."""

    def __init__(self, rows: pl.Series, orders: tuple[str, str]) -> None:
        super().__init__(f"{' and '.join(orders)} fit the column equally well")
        self.rows, self.orders = rows, orders


def read_dates(column: pl.Series, date_format: str | None) -> Dates:
    """The column in UTC, which is also the zone of a time that names none."""
    if isinstance(column.dtype, pl.Datetime) and column.dtype.time_zone:
        return Dates(column.dt.convert_time_zone("UTC").dt.cast_time_unit("us"), no_rows(column))
    if column.dtype in (pl.Date, pl.Datetime):
        return Dates(column.cast(UTC_TIME), no_rows(column))
    order = _stated_order(date_format)
    if date_format and not order:
        cells = Distinct.of(column)
        return _spread(cells, [_formatted(text.strip(), date_format) for text in cells.texts])
    if not isinstance(column.dtype, pl.Categorical):
        uniform = _uniform(column)
        return _read_texts(as_text(column), order) if uniform is None else Dates(uniform, no_rows(column))
    cells = Distinct.of(column)
    try:
        moments, bad, found = _read_texts(cells.values, order)
    except AmbiguousDatesError as error:
        error.rows = cells.where(error.rows)
        raise
    return Dates(moments.gather(cells.codes), cells.where(bad), found)


def is_date(text: str) -> bool:
    """Whether a plain text can be read as a date, in some order."""
    day = re.sub(CLOCK_IN_DATE, " ", text[:100]).strip() if any(sign in text for sign in _OF_A_CLOCK) else text
    if _is_undated(day) or re.fullmatch(_USUAL_DAY, day):
        return True
    return any(map(str.isdigit, day)) and any(_parse_day(day, order) is not None for order in ("dmy", "mdy"))


def runs_backwards(texts: list[str]) -> bool:
    """Whether plain dates that have no years fall from one to the next, in every order that they can be read in."""
    days = [f"{re.sub(CLOCK_IN_DATE, ' ', text[:100])} 2000" for text in texts]
    verdicts = []
    for order in ("dmy", "mdy"):
        if None not in (seconds := [_parse_day(day, order) for day in days]):
            # A step back over New Year looks like a step of nearly a year forward.
            steps = [(later - earlier) % _LEAP_YEAR for earlier, later in pairwise(filter(None, seconds))]
            back, on = sum(step > _LEAP_YEAR / 2 for step in steps), sum(0 < step <= _LEAP_YEAR / 2 for step in steps)
            verdicts.append(back >= max(2, 3 * on))
    return bool(verdicts) and all(verdicts)


def _is_undated(text: str) -> bool:
    """PGN writes ???? for an unknown year, and a day without its year says nothing."""
    return text in _UNDATED or text.startswith("????")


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
    if not texts.str.contains_any(_OF_A_CLOCK, ascii_case_insensitive=True).any():
        return _read_days(Distinct.of(texts), order)
    moments, bad, found = _read_days(Distinct.of(texts.str.replace(CLOCK_IN_DATE, " ")), order)
    clocks = Distinct.of(texts.str.extract(CLOCK_IN_DATE)).plain()
    seconds = [parse_clock(text) if text else 0.0 for text in clocks.texts]
    moments = (moments.to_physical() + clocks.spread(map(microseconds, seconds), pl.Int64)).cast(UTC_TIME)
    return Dates(moments, bad | clocks.where(second is None for second in seconds), found)


def _read_days(days: Distinct, order: str | None) -> Dates:
    """Polars reads the days that start with their year, and leaves the others to Python."""
    usual = days.values.str.extract(_USUAL_DAY).str.replace_all("[./]", "-")
    known = usual.str.to_date("%Y-%m-%d", strict=False).cast(UTC_TIME)
    others = Distinct.of(days.values.set(known.is_not_null(), "")).plain()
    cells = Distinct(others.values, others.codes.gather(days.codes))
    unordered = [text for text in cells.texts if re.match(r"[^?\d]*\d\d?(\W+\d\d?\W+)\d", text)]
    order = (order or _decided_order(cells, unordered)) if unordered else None
    moments, bad, _ = _spread(cells, [_parse_day(text, ORDERS[order or "year-first"]) for text in cells.texts])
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
        doubtful = {text for text, one, other in zip(texts, days[best], days[rival], strict=True) if one != other}
        if doubtful:
            raise AmbiguousDatesError(cells.where(text in doubtful for text in cells.texts), (best, rival))
    return best


def _parse_day(text: str, order: str) -> float | None:
    """Seconds since 1970."""
    if len(text) > 60 or _is_undated(text):
        return None
    try:
        if re.fullmatch(r"\d+(?:[.,]\d+)?(?:e\+?\d\d?)?", text) and not re.fullmatch(r"\d\d?\.\d+", text):
            return _numbered_day(float(text.replace(",", ".")))
        if re.fullmatch(r"\d{8}t\d{4,6}(?:z|[-+]\d+)?", text):
            return to_seconds(text.upper())
        fields = _fields(text, order)
        year = int(fields["y"]) + (0 if len(fields["y"]) != 2 else 1900 if fields["y"] >= "69" else 2000)
        return to_seconds(date(year, int(fields["m"]), int(fields["d"]))) if year >= 1000 else None
    except (ValueError, OverflowError):
        return None


def _fields(text: str, order: str) -> dict[str, str]:
    """The figures of the year, the month and the day. It raises ValueError if there are others, or too few."""
    weekday = r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
    text = re.sub(rf"{weekday}|(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de)\b|[年月日년월일]", " ", text)
    # This takes out a week's number, and a weekday in any language before the date.
    text = re.sub(r"\(w\d+\)|^[^\W\d]+\W+(?=\d+\W+\w+\W+\d+\W*$)", "", text)
    numbers, names = re.findall(r"\d+", text.replace("??", "01")), re.findall(r"[^\W\d_]+", text)
    if len(numbers) == 1 and len(numbers[0]) == 4 and names:
        numbers.append("1")
    if names:
        month = _calendar().month(names[0]) if len(names) == 1 and len(numbers) == 2 else None
        return dict(zip("yd" if numbers and len(numbers[0]) == 4 else "dy", numbers, strict=True)) | {"m": str(month)}
    if numbers and len(numbers[0]) == 4:
        order, numbers = "ymd", [*numbers, "1"] if re.fullmatch(r"\d{4}-\d\d", text) else numbers
    return dict(zip(order, numbers, strict=True))


@cache
def _calendar() -> Any:
    """Knows each month by its names in several languages, and by their first letters where those are its own."""
    from dateutil.parser import parserinfo

    pairs = zip(parserinfo.MONTHS, LISTS["months"], strict=True)
    spelt = [[english[-1].lower(), *others.split()] for english, others in pairs]
    starts = [{name[:length] for name in names for length in range(3, len(name) + 1)} for names in spelt]
    months = [tuple(own.difference(*[other for other in starts if other is not own])) for own in starts]
    return type("Calendar", (parserinfo,), {"MONTHS": months})()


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
        return to_seconds(float(text) if date_format == "%s" else datetime.strptime(text, date_format))  # noqa: DTZ007
    except (ValueError, re.error):
        return None


def _spread(cells: Distinct, seconds: list[float | None]) -> Dates:
    pairs = zip(cells.texts, seconds, strict=True)
    bad = cells.where(found is None and not _is_undated(plain(text)) for text, found in pairs)
    return Dates(cells.spread(map(microseconds, seconds), pl.Int64).cast(UTC_TIME), bad)
