"""Checks on the text and counts that callers hand in."""

import re
from numbers import Integral
from typing import Any

from prowess.model.errors import InvalidInputError
from prowess.model.names import MAX_NAME_LENGTH
from prowess.model.numbers import whole_number

MAX_COUNT = 2**31 - 1

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> bool:
    return not _UNSTORABLE.search(text)


def text(value: Any, what: str, longest: int = MAX_NAME_LENGTH) -> str:
    """The value as text that both databases can hold. A whole number stands for its digits."""
    if not isinstance(value, str):
        if isinstance(value, bool) or not isinstance(value, Integral):
            raise InvalidInputError(f"{what} must be some text, not {value!r}")
        return text(str(value), what, longest)
    if len(value) > longest:
        raise InvalidInputError(f"{what} may have {longest:,} characters, not {len(value):,}")
    if not storable(value):
        raise InvalidInputError(f"{what} may not hold a NUL or half of a surrogate pair: {value!r}")
    return value


def count(value: Any, what: str, low: int = 0, high: int = MAX_COUNT) -> int:
    return whole_number(value, what, low, high)
