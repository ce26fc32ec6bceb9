"""Checks on the text and counts that callers hand in."""

import re
from typing import Any

from prowess.model.errors import InvalidInputError
from prowess.model.names import MAX_NAME_LENGTH

MAX_COUNT = 2**31 - 1

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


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


def count(value: Any, what: str, low: int = 0, high: int = MAX_COUNT) -> int:
    if type(value) is not int or not low <= value <= high:
        raise InvalidInputError(f"{what} must be a whole number from {low} to {high:,}, not {value!r}")
    return value
