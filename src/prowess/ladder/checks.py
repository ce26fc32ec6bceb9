"""Checks on what callers hand to a ladder, beyond those that queries share."""

import re
from typing import Any

from prowess.model.errors import InvalidInputError
from prowess.model.times import checked_zone
from prowess.queries.checks import text as text

MAX_REASON_LENGTH = 2000

_LADDER_NAME = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9_.-]{0,63}")


def name(value: Any, what: str) -> str:
    if stripped := text(value, what).strip():
        return stripped
    raise InvalidInputError(f"{what} may not be empty")


def is_ladder_name(value: Any) -> bool:
    return isinstance(value, str) and bool(_LADDER_NAME.fullmatch(value))


def timezone(value: Any) -> str:
    return checked_zone(name(value, "a time zone"))
