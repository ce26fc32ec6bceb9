"""Checks on what callers hand to a ladder."""

import re
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from prowess.model.errors import InvalidInputError, nearest
from prowess.model.names import MAX_NAME_LENGTH

MAX_REASON_LENGTH = 2000
MAX_COUNT = 2**31 - 1

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_LADDER_NAME = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9_.-]{0,63}")


def storable(text: str) -> bool:
    return not _UNSTORABLE.search(text)


def text(value: Any, what: str, longest: int = MAX_NAME_LENGTH) -> str:
    """The value as text that both databases can hold. A whole number stands for its digits."""
    value = str(value) if type(value) is int else value
    if not isinstance(value, str):
        raise InvalidInputError(f"{what} must be some text, not {value!r}")
    if len(value) > longest:
        raise InvalidInputError(f"{what} may have {longest:,} characters, not {len(value):,}")
    if not storable(value):
        raise InvalidInputError(f"{what} may not hold a NUL or half of a surrogate pair: {value!r}")
    return value


def name(value: Any, what: str) -> str:
    if stripped := text(value, what).strip():
        return stripped
    raise InvalidInputError(f"{what} may not be empty")


def count(value: Any, what: str, low: int = 0, high: int = MAX_COUNT) -> int:
    if type(value) is not int or not low <= value <= high:
        raise InvalidInputError(f"{what} must be a whole number from {low} to {high:,}, not {value!r}")
    return value


def is_ladder_name(value: Any) -> bool:
    return isinstance(value, str) and bool(_LADDER_NAME.fullmatch(value))


def timezone(value: Any) -> str:
    zone = name(value, "a time zone")
    try:
        return ZoneInfo(zone).key
    except (LookupError, ValueError, OSError):
        hint = nearest(zone, available_timezones())
        raise InvalidInputError(f"there is no time zone {zone!r}: give a name such as Europe/Warsaw.{hint}") from None
