"""Finding a person's names in free text and in JSON, in order to erase them."""

import re
from collections.abc import Iterable
from typing import Any
from unicodedata import category, normalize

from prowess.model.names import SEARCH_SPELLINGS

ERASED = "[erased]"

_DISTINCTIVE = 6
"""With fewer letters or digits, a name is too easily taken for other words ("Ina", "in a"), or an id for a count."""
_TELLING = 3
"""A word with fewer letters stands inside too many others."""
_GAP = "[ _.-]*"
_PLAIN_LETTERS = {ord(letter): plain for letter, plain in SEARCH_SPELLINGS.items() if plain}


class Mentions:
    """Finds names in a text, whatever their case, accents, Unicode form and spacing."""

    def __init__(self, names: Iterable[str]) -> None:
        folded = sorted({_folded(name)[0] for name in names} - {""}, key=len, reverse=True)
        self._patterns = list(map(_pattern, folded))
        self._numbers = {name for name in folded if name.isdecimal() and len(name) >= _DISTINCTIVE}
        words = {word for name in folded for word in re.findall(r"[^\W\d_]+|\d+", name)}
        self._words = {word for word in words if len(word) >= (_DISTINCTIVE if word.isdecimal() else _TELLING)}
        self._with_letters = [name for name in folded if not name.isdecimal()]

    def show_in(self, match_id: str) -> bool:
        """Whether an id holds a name or a word of one. Ids run words together, and a small number in one is a count."""
        folded = _folded(match_id)[0]
        return any(word in folded for word in self._words) or any(
            re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", folded) for name in self._with_letters
        )

    def sub(self, replacement: str, text: str, /) -> str:
        folded, origins = _folded(text)
        pieces, copied, at = [], 0, 0
        while at < len(folded):
            for pattern in self._patterns:
                found = pattern.match(folded, at)
                if found and not any(_joined(folded, origins, edge) for edge in found.span()):
                    pieces += [text[copied : origins[at]], replacement]
                    copied, at = origins[found.end() - 1] + 1, found.end() - 1
                    while copied < len(text) and category(text[copied]) == "Mn":
                        copied += 1
                    break
            at += 1
        return "".join([*pieces, text[copied:]])

    def scrubbed(self, value: Any) -> Any:
        """A JSON value with the names taken out of all its texts. An id may also stand there as a number."""
        if isinstance(value, dict):
            return {self.scrubbed(key): self.scrubbed(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(self.scrubbed, value))
        if isinstance(value, str):
            return self.sub(ERASED, value)
        return ERASED if isinstance(value, int) and str(value) in self._numbers else value


def _pattern(name: str) -> re.Pattern[str]:
    """Matches a folded name, and if that is safe, its letters with any gaps between them, as in ann_lee."""
    letters = re.sub(_GAP, "", name)
    if letters and (len(letters) >= _DISTINCTIVE or not any(map(_needs_spaces, letters))):
        whole = _GAP.join(map(re.escape, letters))
        return re.compile(f"{re.escape(name)}|{whole}")
    return re.compile(re.escape(name))


def _folded(text: str) -> tuple[str, list[int]]:
    """The text without case or accents, and with single spaces, and where each of its letters came from."""
    letters: list[str] = []
    origins = []
    for origin, given in enumerate(text):
        for letter in normalize("NFKD", normalize("NFKD", given).casefold()).translate(_PLAIN_LETTERS):
            if category(letter) not in ("Mn", "Cf") and not (letter.isspace() and letters[-1:] in ([], [" "])):
                letters.append(" " if letter.isspace() else letter)
                origins.append(origin)
    return "".join(letters).rstrip(), origins


def _joined(folded: str, origins: list[int], at: int) -> bool:
    """Whether a position is inside a word."""
    if not 0 < at < len(folded):
        return False
    return origins[at - 1] == origins[at] or all(map(_needs_spaces, folded[at - 1 : at + 1]))


def _needs_spaces(letter: str) -> bool:
    """Scripts without case, such as Chinese, need no space between words."""
    return letter.islower() or letter.isdigit()
