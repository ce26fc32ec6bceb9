"""Reads a plain text as a number, a yes or no, a place or a round."""

import re
from math import inf, nan

from prowess.files.values.cells import NO_VALUE
from prowess.files.words import CELL_WORDS, LISTS
from prowess.model.numbers import MAX_MAGNITUDE

LAST_PLACE = inf
"""The place of everyone who started and did not finish."""
DAY_ZERO = r"(?:1899-12-3\d|1904-01-01) "
"""A spreadsheet writes a time as a moment on the first day of its calendar, of which there are two."""

_FLAGS = dict.fromkeys(CELL_WORDS["yes"], True) | dict.fromkeys(NO_VALUE | CELL_WORDS["no"], False)
_KNOCKOUT = 1e6
_BRONZE = _KNOCKOUT - 2


def parse_number(text: str) -> float | None:
    """A finite number, with a decimal point or comma or a half; or h:mm:ss, or m:ss:thousandths, in seconds."""
    try:
        value = float(text) if "_" not in text else nan
    except ValueError:
        if text[:1].isalpha():
            return None
        value = nan
        if re.fullmatch(r"[-+]?\d*,\d+", text):
            value = float(text.replace(",", "."))
        elif re.fullmatch(r"[-+]?\d{1,3}(?:[ .']\d{3})+(?:,\d+)?", text):
            value = float(re.sub("[ .']", "", text).replace(",", "."))
        elif half := re.fullmatch(r"(?:(\d+) )?1/2", text):
            value = float(half[1] or 0) + 0.5
        elif span := re.fullmatch(rf"(?:{DAY_ZERO})?(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)", text):
            value = float(span[1] or 0) * 3600 + float(span[2]) * 60 + float(span[3].replace(",", "."))
        elif lap := re.fullmatch(r"(\d+):(\d\d):(\d{3})", text):
            value = float(lap[1]) * 60 + float(f"{lap[2]}.{lap[3]}")
    return value if abs(value) <= MAX_MAGNITUDE else None


def parse_flag(text: str) -> bool | None:
    return _FLAGS[text] if text in _FLAGS else {0.0: False, 1.0: True, None: None}.get(parse_number(text))


def parse_place(text: str) -> float | None:
    """3, 3rd, T3 or =3; or the last place, for DNF and the like."""
    found = re.fullmatch(r"[t=#p]?-? ?(\d+) ?(?:st|nd|rd|th|[.=ºo°t着位名위])?", text)
    return parse_finish(found[1] if found else text)


def parse_finish(text: str) -> float | None:
    """Points or a time; or the last place, for DNF and the like."""
    return LAST_PLACE if text in CELL_WORDS["unfinished"] else parse_number(text)


def round_orders(texts: list[str]) -> list[float | None]:
    """For each round's name, a number that is greater for later rounds."""
    upper, lower = LISTS["brackets"]
    stages = [re.sub(f"{upper}|{lower}", "", text).strip() for text in texts]
    orders = _orders_in_bracket(stages)
    if not any(re.search(lower, text) for text in texts):
        return orders

    def bracket(text: str, order: float) -> int:
        """Everybody plays in the winners' bracket, then in the losers', and last for the places."""
        if re.search(lower, text):
            return 1
        return 2 * (not re.search(upper, text) and (order >= _BRONZE or "place" in text))

    return [
        None if order is None else order + 2 * _KNOCKOUT * bracket(text, order)
        for text, order in zip(texts, orders, strict=True)
    ]


def _orders_in_bracket(texts: list[str]) -> list[float | None]:
    known = set(texts)

    def order(text: str) -> float | None:
        numbers = [int(digits) for digits in re.findall(r"\d{1,9}", text)]
        if re.match(r"q\d|q$|.*qualif|prelim", text):
            return -1e3 + sum(numbers[:1])
        for stage, pattern in enumerate(LISTS["stages"]):
            if re.search(pattern, text):
                return _KNOCKOUT - (32 >> stage)  # The first stage listed is the round of 32.
        if not numbers:
            return 0 if re.search(r"^(?:rr|er)$|robin|^gr[ou]+p\D*$", text) else None
        first = numbers[0]
        # R16 is the round of sixteen, unless there is an R15 before it.
        name = text.removesuffix(str(first))
        knockout = first in (16, 32, 64, 128, 256) and name in ("r", "round") and f"{name}{first - 1}" not in known
        if knockout or re.match(r"round of|last \d|ro\d", text):
            return _KNOCKOUT - first
        return first + sum(numbers[1:2]) / 1e4

    return [order(text) for text in texts]
