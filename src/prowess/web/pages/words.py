"""Dates, places and chances as people say them."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import lru_cache
from math import floor

from prowess.charts.axes import day_name

_OPEN_PERCENTS = ["<1%", *(f"{whole}%" for whole in range(1, 100)), ">99%"]


def day(moment: datetime | None) -> str:
    """The date in the moment's own time zone. `Site.day` gives it in the ladder's."""
    return _day(moment.date()) if moment else ""


@lru_cache(maxsize=2**15)
def _day(when: date) -> str:
    return f"{day_name(when)} {when.year}"


def ordinal(place: int) -> str:
    ending = "th" if 11 <= place % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place:,}{ending}"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def percent(chance: float) -> str:
    """A whole percentage that never calls an open result certain."""
    return _percent(round(100 * chance), chance)


def percents(chances: Sequence[float]) -> list[str]:
    """Whole percentages that add up to 100, for chances that add up to 1."""
    wholes = [floor(100 * chance + 0.5) for chance in chances]
    while excess := sum(wholes) - 100:
        # The one that rounding moved furthest in that direction gives way.
        step = 1 if excess > 0 else -1
        errors = [step * (whole - 100 * chance) for whole, chance in zip(wholes, chances, strict=True)]
        wholes[errors.index(max(errors))] -= step
    return list(map(_percent, wholes, chances))


def _percent(whole: int, chance: float) -> str:
    return _OPEN_PERCENTS[whole] if 0 < chance < 1 else f"{whole}%"


def sentence(message: object) -> str:
    text = str(message)
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")


@lru_cache(maxsize=2**10)
def plain(number: float) -> str:
    """The number with all its digits and no needless `.0`."""
    return f"{number:z.15g}"
