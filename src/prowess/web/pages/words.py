"""Dates, places and chances as people say them."""

from datetime import datetime
from functools import lru_cache

from prowess.charts.axes import day_name


@lru_cache(maxsize=2**15)
def day(moment: datetime | None) -> str:
    return f"{day_name(moment)} {moment.year}" if moment else ""


def ordinal(place: int) -> str:
    ending = "th" if 11 <= place % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place:,}{ending}"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def percent(chance: float) -> str:
    """A whole percentage that never calls an open result certain."""
    return "<1%" if 0 < chance < 0.005 else ">99%" if 0.995 <= chance < 1 else f"{chance:.0%}"


def sentence(message: object) -> str:
    text = str(message)
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")


def plain(number: float) -> str:
    """The number with all its digits and no needless `.0`."""
    return f"{number:.15g}"
