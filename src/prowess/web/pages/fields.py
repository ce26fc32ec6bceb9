"""Reading the fields of a form."""

from collections.abc import Mapping
from datetime import date, time
from math import isfinite
from typing import Any

from prowess.model.errors import InvalidInputError

FIRST_YEAR = 1800
"""An earlier year is a slip: a date field takes "27" as the year 0027."""


def field(form: Mapping[str, Any], name: str) -> str:
    return str(form.get(name, ""))


def lines(text: str) -> list[str]:
    return filled(text.splitlines())


def filled(texts: list[str]) -> list[str]:
    return [text for text in texts if text.strip()]


def to_number(text: str) -> float:
    try:
        if isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise InvalidInputError(f"“{text[:20]}” is not a number")


def to_whole(text: str, what: str, low: int, high: int) -> int:
    value = to_number(text)
    if not (low <= value <= high and value.is_integer()):
        raise InvalidInputError(f"{what} must be a whole number from {low:,} to {high:,}")
    return int(value)


def to_day(text: str) -> date:
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        raise InvalidInputError(f"“{text[:20]}” is not a date: write it as 2025-03-02") from None
    if not FIRST_YEAR <= day.year < date.max.year:
        raise InvalidInputError(f"the year {day.year:04} cannot be right: write all four of its digits")
    return day


def to_time(text: str) -> time:
    try:
        if (clock := time.fromisoformat(text.strip())).tzinfo is None:
            return clock
    except ValueError:
        pass
    raise InvalidInputError(f"“{text[:20]}” is not a time: write it as 19:30")
