"""When two spellings are one player, and how a name is shown safely."""

import re
from unicodedata import normalize

MAX_NAME_LENGTH = 200

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def name_key(name: str, exact: bool = False) -> str:
    """What identifies a player: the name without its surrounding space, Unicode form and case."""
    if exact:
        return name
    name = name.strip()
    return name.lower() if name.isascii() else normalize("NFC", normalize("NFD", name).casefold())


def printable(text: str) -> str:
    """The text with its control characters spelt out, so that they do nothing to a terminal."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
