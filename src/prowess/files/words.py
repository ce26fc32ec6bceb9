"""Cuts headings into words, and looks them up in words.toml."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

_DATA = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
_LATIN = str.maketrans({"ß": "ss", "ł": "l", "ø": "o", "ı": "i", "’": "'"})


def _unaccented(text: str) -> str:
    return normalize("NFC", re.sub("[\u0300-\u036f]", "", normalize("NFKD", text.translate(_LATIN))))


def _lists(section: str) -> dict[str, list[str]]:
    return {name: _unaccented(text).split() for name, text in _DATA[section].items()}


FAMILIES = {family: [_unaccented(side).split() for side in sides] for family, sides in _DATA["sides"].items()}
"""The ways to mark sides, such as home and away: for each side in turn, the words that mark it."""
ROLE_HEADINGS, RATING_HEADINGS, NOUN_LISTS = _lists("roles"), _lists("ratings"), _lists("nouns")
NOUNS = {name: frozenset(listed) for name, listed in NOUN_LISTS.items()}
CELL_WORDS = {name: {word.replace("_", " ") for word in text.split()} for name, text in _DATA["cells"].items()}
LISTS: dict[str, list[str]] = _DATA["lists"]
OPPONENTS = frozenset(FAMILIES["own"][1])
PLAYER_NOUNS = NOUNS["person"] | NOUNS["group"]

_MARKS: dict[str, list[tuple[str, int]]] = {}
for _family, _sides in FAMILIES.items():
    for _side, _words in enumerate(_sides):
        for _word in _words:
            _MARKS.setdefault(_word, []).append((_family, _side))

_VERDICTS = NOUNS["result"] | NOUNS["quit"]
_KNOWN_NOUNS = PLAYER_NOUNS | _VERDICTS | NOUNS["place"] | NOUNS["points"] | {"id"}
_KNOWN_HEADINGS = {heading for headings in ROLE_HEADINGS.values() for heading in headings}


class Mark(NamedTuple):
    """The side that a heading names, and the heading's other words."""

    family: str
    side: int
    rest: tuple[str, ...]


@lru_cache(maxsize=4096)
def words(heading: str) -> tuple[str, ...]:
    """`HomeTeam`, `home_team` and `HOMETEAM` are all ("home", "team")."""
    text = _unaccented(heading[:100]).replace("IDs", "Id")
    text = re.sub(r"(?i)\b(10|[1-9])(?:st|nd|rd|th)(?![a-z])", lambda n: FAMILIES["first"][int(n[1]) - 1][0], text)
    text = re.sub(r"(?i)'s\b|^\s*(?:who(?: played(?: as)?)?|what) (?:was |is )?|\b(?:the|of) ", "", text)
    # Text in brackets is dropped where it lists the forms of an answer, or marks the side a second time.
    if (aside := re.fullmatch(r"(.+)\((.*)\)\W*", text)) and (
        re.search("[/,=]", aside[2]) or (any(map(is_mark, words(aside[1]))) and any(map(is_mark, words(aside[2]))))
    ):
        return words(aside[1])
    if (short := re.sub(r"[\W_]", "", text).lower()) in _DATA["abbreviations"]:
        return tuple(_DATA["abbreviations"][short].split())
    if short.isalpha() and (short in _KNOWN_NOUNS or short in _MARKS):
        return (short,)
    found = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|[^\W\d_A-Za-z]+", text)
    parts = [part for word in found for part in _unglued(word.lower())]
    # A nested field may repeat its parent's name, as in home_team.home_team_name.
    return tuple([part for at, part in enumerate(parts) if len(part) < 4 or part not in parts[:at]])


@lru_cache(maxsize=4096)
def _unglued(word: str) -> tuple[str, ...]:
    if word in _MARKS or word in _KNOWN_NOUNS or word in _KNOWN_HEADINGS or len(word.encode()) < 4:
        return (word,)
    for cut in range(len(word) - 1, 0, -1):
        head, tail = word[:cut], word[cut:]
        if (head in _MARKS and tail in _KNOWN_NOUNS) or (head in _KNOWN_NOUNS and tail in _MARKS):
            return head, tail
    # A longer run, such as idequipolocal, is cut only into words that are spelt out.
    for cut in range(2, len(word) - 5):
        if word[:cut] in _KNOWN_NOUNS and len(rest := _unglued(word[cut:])) > 1 and min(map(len, rest)) > 2:
            return word[:cut], *rest
    return (word,)


def squashed(heading: str) -> str:
    return "".join(words(heading))


def is_mark(word: str) -> bool:
    return word in _MARKS or (word.isdigit() and word.isascii())


@lru_cache(maxsize=4096)
def marks(heading: str) -> list[Mark]:
    """The sides that a heading may stand for. In `team2_player1` and `away 1`, the other number is a member's."""
    parts = words(heading)
    places = [place for place, word in enumerate(parts) if is_mark(word)]
    if not places:
        return []

    def likelihood(place: int) -> tuple[bool, ...]:
        word, before = parts[place], parts[place - 1] if place else ""
        spelt_out = len(word.encode()) > 2 and word not in ("one", "two")
        return word not in _VERDICTS, spelt_out, before in NOUNS["group"], before not in NOUNS["period"]

    chosen = {max(places, key=likelihood)}
    if parts[0] in _MARKS and parts[0] in _VERDICTS:
        chosen.add(0)  # `winner 2` may be the second of the winners, or say whether side 2 won.
    return [
        Mark(family, side, parts[:place] + parts[place + 1 :])
        for place in sorted(chosen)
        for family, side in ([("1", int(parts[place]) - 1)] if parts[place].isdigit() else _MARKS[parts[place]])
    ]


def is_known(heading: str) -> bool:
    """Whether the text is one of the usual headings of a column."""
    parts = words(heading)
    if all(word.isdigit() for word in parts):
        return False
    return "".join(parts) in _KNOWN_HEADINGS or all(is_mark(word) or word in _KNOWN_NOUNS for word in parts)


def owners(headings: list[str]) -> list[str]:
    """The players after whom columns are named. `AnnScore` and `BenScore` are Ann's and Ben's."""
    noun = "|".join(NOUNS["points"] | {"result", "results"})
    for pattern in (rf"(.+?)(?:'s)?(?:[ _.]+|(?=[A-Z]))(?i:{noun})", rf"(?i:{noun})(?:[ _.]+|(?=[A-Z]))(.+)"):
        if all(found := [re.fullmatch(pattern, heading) for heading in headings]):
            names = [one[1] for one in found if one]
            return names if len(set(names)) == len(names) else headings
    return headings
