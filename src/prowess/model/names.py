"""When two spellings are one player, and how a name is shown safely."""

import re
from unicodedata import normalize

MAX_NAME_LENGTH = 200

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_SURROGATES = re.compile("[\ud800-\udfff]")
# Odd spaces and full-width letters. Other compatibility forms stay apart: x² and x2 may be two people.
_OTHER_WIDTHS = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000\uff01-\uffee]+")


def name_key(name: str, exact: bool = False) -> str:
    """What identifies a player: the name without its surrounding space, Unicode form and case."""
    if exact:
        return name
    name = name.strip()
    if name.isascii():
        return name.lower()
    name = _OTHER_WIDTHS.sub(lambda found: normalize("NFKC", found[0]), name)
    return normalize("NFC", normalize("NFD", name).casefold())


def is_unicode(text: str) -> bool:
    """Whether the text is free of lone surrogates, which no file or database can hold."""
    return not _SURROGATES.search(text)


def printable(text: str) -> str:
    """The text with its control characters spelt out, so that they do nothing to a terminal."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
