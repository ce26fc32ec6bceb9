"""Every error that Prowess raises for bad input."""

from collections.abc import Iterable


class ProwessError(Exception):
    """The base of every error that Prowess raises on purpose."""


class InvalidInputError(ProwessError, ValueError):
    """A rating, match or argument that cannot be right."""


class SettingsError(InvalidInputError):
    """An unknown system or parameter, or a value that a parameter does not allow."""


class FileError(ProwessError):
    """A file or frame that cannot be read or written as asked."""


class NotFoundError(ProwessError, LookupError):
    """A player, match or ladder that does not exist."""


class ConflictError(ProwessError):
    """A request that contradicts what is already stored."""


class StorageError(ProwessError):
    """A database that cannot be used now. Repeating the request is safe."""


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the known word most like `word`, or nothing if none is known."""
    from difflib import get_close_matches

    close = get_close_matches(word, list(known), n=1, cutoff=0)
    return f" Did you mean {close[0]!r}?" if close else ""
