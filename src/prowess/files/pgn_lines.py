"""PGN as programs write it, read by looking only at the two ends of each line."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def regular_games(chunk: bytes, wanted: list[str]) -> tuple[bytes, NDArray[np.intp], int] | None:
    """None unless each tag has a line, and each game follows a result.

    The chunk has an empty line and a result before its own lines, and a line of spaces after them.
    """
    data = np.frombuffer(chunk, np.uint8)
    eights = np.ndarray(len(chunk) - 7, "<u8", chunk, strides=(1,))
    breaks = np.flatnonzero(data == ord("\n"))
    ends = breaks[1:] - 1
    for spare in b"\r ":
        ends -= data.take(ends) == spare
    filled = np.flatnonzero(ends > breaks[:-1])
    starts, ends = breaks.take(filled) + 1, ends.take(filled)
    last = data.take(ends)
    tag = (data.take(starts) == ord("[")) & (data[1:].take(starts) != ord("%"))
    closed = (last == ord("]")) & (data.take(ends - 1) == ord('"'))
    firsts = np.flatnonzero(tag[1:] & ~tag[:-1]) + 1
    results = eights[ends[firsts - 1] - 2]
    ended = _begin(results, b"1-0") | _begin(results, b"0-1") | _begin(results, b"1/2") | (last[firsts - 1] == ord("*"))
    if (tag != closed).any() or not ended.all() or (last <= ord(" ")).any():
        return None
    tags = np.flatnonzero(tag)
    initials = eights[starts.take(tags)].astype(np.uint32)
    spans = np.zeros((2, len(wanted), len(firsts)), np.int32)
    for number, name in enumerate(wanted):
        opening = f'[{name} "'.encode()
        lines = tags.take(np.flatnonzero(_begin(initials, opening[:4])))
        for at in range(4, len(opening), 8):
            lines = lines[_begin(eights[starts.take(lines) + at], opening[at : at + 8])]
        one_each = len(lines) == len(firsts) and (lines >= firsts).all() and (lines[:-1] < firsts[1:]).all()
        if name in ("White", "Black", "Result") and not one_each:
            return None
        games = slice(None) if one_each else firsts.searchsorted(lines, "right") - 1
        spans[:, number, games] = starts.take(lines) + len(opening), ends.take(lines) - 1
    rows = _rows(data, spans[0].T, spans[1].T)
    shared_line = b"]" in rows and b'"]' in rows
    return None if shared_line else (rows, filled[firsts], len(breaks) - 3)


def _rows(data: NDArray[np.uint8], starts: NDArray[np.int32], stops: NDArray[np.int32]) -> bytes:
    """A line for each row of spans, with a NUL between their texts."""
    lengths = (stops - starts).clip(0).ravel() + 1
    ends = lengths.cumsum()
    sources = np.repeat(starts.ravel() + lengths - ends, lengths)
    sources += np.arange(len(sources))
    text = data.take(sources)
    text[ends - 1] = 0
    text[ends.reshape(starts.shape)[:, -1] - 1] = ord("\n")
    return bytes(text)


def _begin(words: NDArray[Any], text: bytes) -> NDArray[np.bool_]:
    """Which of the numbers, as little-endian bytes, begin with the text."""
    found: NDArray[np.bool_] = words & (256 ** len(text) - 1) == int.from_bytes(text, "little")
    return found
