"""When two spellings are one player, and how a name is shown safely."""

import re
from unicodedata import category, normalize

MAX_NAME_LENGTH = 200

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_SURROGATES = re.compile("[\ud800-\udfff]")
# Odd spaces and full-width letters. Other compatibility forms stay apart: x² and x2 may be two people.
_OTHER_WIDTHS = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000\uff01-\uffee]+")

SEARCH_SPELLINGS = {
    **dict.fromkeys(" .,_-'`\u2010\u2012\u2013\u2014\u2018\u2019\u02bb\u02bc\u2032\u00b7\u30fb", ""),
    "\u0142": "l",
    "\u00f8": "o",
    "\u0111": "d",
    "\u00f0": "d",
    "\u0127": "h",
    "\u0131": "i",
    "\u00e6": "ae",
    "\u0153": "oe",
    "\u00fe": "th",
    "\u00df": "ss",
    "\u03c2": "\u03c3",
}
"""What a search passes over (spaces, stops, dashes and apostrophes), and the letters that have no accent to take
off but are typed as plainer ones, such as the Polish barred l."""
_SEARCH_TABLE = str.maketrans(SEARCH_SPELLINGS)


def name_key(name: str, exact: bool = False) -> str:
    """What identifies a player: the name without its surrounding space, Unicode form and case."""
    if exact:
        return name
    name = name.strip()
    if name.isascii():
        return name.lower()
    name = _OTHER_WIDTHS.sub(lambda found: normalize("NFKC", found[0]), name)
    return normalize("NFC", normalize("NFD", name).casefold())


def single_spaced(name: str) -> str:
    """The name as a page shows it, with one space between its words and none around them."""
    return " ".join(name.split())


def search_key(name: str) -> str:
    """What a search compares: the name without case, accents, spaces, hyphens and apostrophes.

    Ladders store these keys, so a change here needs a migration. The static site's script has a twin of it.
    """
    name = normalize("NFKD", name).casefold()
    if not name.isascii():
        name = "".join([letter for letter in name if category(letter) not in ("Mn", "Cf")])
    # A name that is all punctuation can still be found by it.
    return name.translate(_SEARCH_TABLE) or name.strip()


def is_unicode(text: str) -> bool:
    """Whether the text is free of lone surrogates, which no file or database can hold."""
    return not _SURROGATES.search(text)


def printable(text: str) -> str:
    """The text with its control characters spelt out, so that they do nothing to a terminal."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
