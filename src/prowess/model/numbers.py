"""Checks on the numbers and booleans that callers give."""

from array import array
from contextlib import suppress
from math import hypot
from numbers import Integral
from typing import Any

from prowess.model.errors import InvalidInputError

MAX_MAGNITUDE = 1e15


def number(value: Any, what: str, low: float = -MAX_MAGNITUDE, high: float = MAX_MAGNITUDE) -> float:
    """The value as a float, refused unless it is a number from `low` to `high`."""
    try:
        if low <= value <= high:
            return float(value)
    except (TypeError, ValueError, ArithmeticError):
        pass
    raise InvalidInputError(f"{what} must be a number from {low:g} to {high:g}, not {value!r}")


def finite_numbers(values: list[Any], what: str) -> list[float]:
    """`number` for each value, but faster where all are good."""
    try:
        numbers = array("d", values).tolist()
        if hypot(*numbers) <= MAX_MAGNITUDE:
            return numbers
    except (TypeError, ValueError, ArithmeticError):
        pass
    return [number(value, what) for value in values]


def whole_number(value: Any, what: str, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InvalidInputError(f"{what} must be a whole number from {low} to {high:,}, not {value!r}")
    return int(value)


def boolean(value: Any, what: str) -> bool:
    """True or False, or 1 or 0. Python's own `bool` would take the text "false", and NaN, for true."""
    with suppress(TypeError, ValueError):
        if value in (True, False):
            return bool(value)
    raise InvalidInputError(f"{what} must be True or False, not {value!r}")
