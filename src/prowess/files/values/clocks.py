"""Reads times of day and time zones."""

import re
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import polars as pl

from prowess.engine.table import UTC_TIME
from prowess.files.values.cells import Distinct, as_text, plain
from prowess.files.values.numbers import DAY_ZERO
from prowess.files.words import LISTS
from prowess.model.times import DAY

CLOCK_IN_DATE = (
    r"(?i)(?:T| at | ?@ ?|[\s,_]+)(\d{1,2}(?::\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[ap]\.?m\.?)?|\s?[ap]m|\s?[ap]\.m\.)"
    r"(?:\s?[a-z]{1,4}\b)?(?:\s?[-+]\d\d?:?(?:\d\d)?)?(?:\s?[\[(].*[\])])?|noon$|midnight$)"
)
_CLOCK = (
    rf"(?:{DAY_ZERO})?(?P<hour>\d\d?)(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?|h|uhr)? ?(?P<zone>[a-z]{0,4})"
    r" ?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?(?: ?[\[(].*[\])])?"
)
_NAMES_ITS_ZONE = r"(?i)(?::\d\d|t\d{4}|[ap]m)[\d.,]*\s?(?:z|utc|gmt|msk|[a-z]{2,3}t|[-+]\d+)\b|^\s*1\d{9}|^\d{9}$"


def parse_clock(text: str) -> float | None:
    """Seconds from midnight in UTC."""
    found = re.fullmatch(_CLOCK, {"noon": "12:00", "midnight": "0:00"}.get(text, text))
    if not found or not (found["minute"] or found["half"]) or (zone := _zone_offset(found["zone"])) is None:
        return None
    hour, minute = int(found["hour"]), int(found["minute"] or 0)
    second = float((found["second"] or "0").replace(",", "."))
    if hour > (12 if found["half"] else 24) or minute > 59 or second >= 61:
        return None
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "p")
    offset = (int(found["hours"] or 0) * 60 + int(found["minutes"] or 0)) * (-1 if found["sign"] == "-" else 1)
    return (hour * 60 + minute - offset) * 60 + second - zone


@cache
def _zone_offset(abbreviation: str) -> float | None:
    """How many seconds a zone is ahead of UTC. CST is left out, since China and America both use it."""
    if abbreviation in ("", "z", "utc"):
        return 0
    moments = [datetime(2024, month, 1, tzinfo=ZoneInfo(zone)) for zone in LISTS["zones"] for month in (1, 7)]
    offsets = {str(moment.tzname()).lower(): moment.utcoffset() or timedelta() for moment in moments}
    return offsets[abbreviation].total_seconds() if abbreviation in offsets.keys() - {"cst"} else None


def is_time_of_day(text: str) -> bool:
    """Figures with a point may be a duration, so they count only if they are as round as 19.30."""
    return (_typed_clock if re.match(r"\d\d?\.[0-5][05](?!\d)", text) else parse_clock)(text) is not None


def _typed_clock(text: str) -> float | None:
    """In a column of times, 19.30 is one too. A spreadsheet keeps it as 19.3, and 19.00 as 19."""
    hours_and_minutes = r"^(\d\d?)(?:\.(\d\d?))?(?![\d:h])"
    return parse_clock(re.sub(hours_and_minutes, lambda found: f"{found[1]}:{found[2] or '':0<2}", text))


def microseconds(seconds: float | None) -> int | None:
    return None if seconds is None else round(seconds * 1e6)


def with_clock(moments: pl.Series, column: pl.Series) -> pl.Series:
    """The dates that have no time of day yet, at the times in another column."""
    cells = Distinct.of(column)
    # A day has too many seconds to read each in Python.
    clocks = cells.values.str.to_time("%H:%M:%S", strict=False).to_physical() // 1000
    others = clocks.is_null().arg_true()
    typed = [microseconds(_typed_clock(plain(text)) or 0) for text in cells.values.gather(others)]
    ticks = moments.to_physical()
    return (ticks + clocks.scatter(others, typed).gather(cells.codes) * (ticks % round(DAY * 1e6) == 0)).cast(UTC_TIME)


def in_zone(moments: pl.Series, cells: list[pl.Series], zone: str) -> pl.Series:
    """Moves moments that were read as UTC into a zone, but for those whose cells name a zone or count from 1970."""

    def moved(wall: pl.Series) -> pl.Series:
        return wall.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null").dt.convert_time_zone("UTC")

    # A time that the clocks skipped in spring is taken an hour later.
    local = moved(moments).fill_null(moved(moments + timedelta(hours=1)))
    for column in cells:
        local = moments.zip_with(as_text(column).str.contains(_NAMES_ITS_ZONE).fill_null(False), local)
    return local
