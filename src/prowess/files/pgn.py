"""Chess games in PGN. The file is streamed, and only a few tags of each game are kept."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from io import BytesIO
from itertools import islice

import polars as pl

from prowess.files.limits import MAX_GAME_BYTES
from prowess.files.opening import File
from prowess.files.sheet import Sheet, frame_sheet
from prowess.model.errors import FileError

_OPTIONAL = {"round": "Round", "time": "Time", "status": "Termination"}
_TAGS = ("White", "Black", "Result", "Date", "UTCDate", "UTCTime", "Time", "Site", "Link", "GameId")
_TAGS_AS_THEY_ARE = ("Round", "Termination", "WhiteFideId", "BlackFideId")
_TAG = re.compile(r'\[\s*(\w+)\s+"(.*?)"\s*\](?=\s*(?:\[|$|[;{\d*]))')
_AT_ONCE = 2
_CHUNK_BYTES = 2 << 20
_GAME_ADDRESS = r"^https?://lichess\.org/[0-9A-Za-z]{8}$"

_SMALL_BYTES = 300_000
"""Below this, loading NumPy takes longer than it saves."""
_BEFORE, _AFTER = b"\n1-0\n", b"\n" + b" " * 256

_Games = tuple[bytes, Iterable[int], int]
"""Of a chunk: a row for each game with a NUL between its tags' values, each game's line, and the count of lines."""


def is_pgn(head: bytes) -> bool:
    return bool(re.search(rb'(?:^|[\r\n])\s*\[(?:Event|White) +"[^\r\n]*"\s*\]\s*\[', head))


def read_pgn(file: File, head: bytes, expected: Collection[str]) -> Sheet:
    """`expected` may name more tags to keep, in lower case."""
    present = dict.fromkeys(map(bytes.decode, re.findall(rb'\[(\w+) "', head)))
    more = [*_TAGS_AS_THEY_ARE, *[tag for tag in present if tag.lower() in expected]]
    more = [tag for tag in dict.fromkeys(more) if tag not in ("White", "Black", "Result", "Date", "Time", "Link")]
    wanted = list(dict.fromkeys([*_TAGS, *more]))
    text, numbers, line = BytesIO(), [], 0
    text.write("\0".join(wanted).encode() + b"\n")
    for rows, starts, lines in _in_turn(partial(_games, wanted=wanted), _whole_games(file)):
        text.write(rows)
        numbers.append(pl.Series(starts, dtype=pl.Int64) + line)
        line += lines
    games = _tidied(pl.read_csv(text.getvalue(), separator="\0", quote_char=None, infer_schema=False), more)
    roles = {"a": "White", "b": "Black", "score": "Result", "date": "Date"}
    kept = [tag for tag in games.columns if tag in roles.values() or games[tag].null_count() < games.height]
    sheet = frame_sheet(file.name, games[kept], "line", pl.concat(numbers))
    sheet.roles = roles | {role: tag for role, tag in _OPTIONAL.items() if tag in kept}
    return sheet


def _in_turn(work: Callable[[bytes], _Games], chunks: Iterator[bytes]) -> Iterator[_Games]:
    """Works on a few chunks at once, and reads no further ahead."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        pending = [pool.submit(work, chunk) for chunk in islice(chunks, _AT_ONCE)]
        while pending:
            pending += [pool.submit(work, chunk) for chunk in islice(chunks, 1)]
            yield pending.pop(0).result()


def _whole_games(file: File) -> Iterator[bytes]:
    rest = b""
    for block in file.utf8_blocks(_CHUNK_BYTES):
        if cut := _last_game(block):
            yield b"".join([_BEFORE, rest, memoryview(block)[:cut], _AFTER])
            rest = b""
        rest += block[cut:]
        if len(rest) > MAX_GAME_BYTES:
            raise FileError(f"{file.name} has a game of over {MAX_GAME_BYTES >> 20} MB, which is the limit")
    yield _BEFORE + rest + _AFTER


def _last_game(text: bytes) -> int:
    """Where the last game starts that follows a result, or failing that an empty line."""
    for start in (max(0, len(text) - 8_000), 0):
        for before in (rb"(?:1-0|0-1|1/2|\*)\s*[\r\n]", rb"\n\r?\n"):
            for found in reversed(list(re.compile(before + rb'(?=\[\w+ ")').finditer(text, start))[-50:]):
                if text.rfind(b"{", start, found.end()) <= text.rfind(b"}", start, found.end()):
                    return found.end()
    return 0


def _games(chunk: bytes, wanted: list[str]) -> _Games:
    if b"\xef" in chunk or b"\0" in chunk:
        # Files that were joined end to end each bring a byte-order mark.
        chunk = chunk.replace("\ufeff".encode(), b"").replace(b"\0", b"")
    if chunk.find(b"\n", len(_BEFORE), -len(_AFTER)) < 0:
        chunk = chunk.replace(b"\r", b"\n")
    if len(chunk) > _SMALL_BYTES:
        from prowess.files.pgn_lines import regular_games

        if found := regular_games(chunk, wanted):
            return found
    lines = chunk.decode().split("\n")[2:-1]
    games = _any_games(lines)
    rows = ["\0".join([tags.get(name, "") for name in wanted]) + "\n" for _, tags in games]
    return "".join(rows).encode(), [number for number, _ in games], len(lines) - 1


def _any_games(lines: list[str]) -> list[tuple[int, dict[str, str]]]:
    """Each game's line and tags, past comments, escapes and odd spacing."""
    games: list[tuple[int, dict[str, str]]] = []
    in_comment, moved = False, True
    for number, text in enumerate(map(str.strip, lines), 1):
        if not text or (not in_comment and text[0] in "%;"):
            continue
        if not in_comment and text[0] == "[":
            for name, value in _TAG.findall(text):
                if moved or (name in games[-1][1] and name in ("Event", "White", "Black")):
                    games.append((number, {}))
                games[-1][1][name], moved = value, False
            continue
        moved = True
        for mark in re.findall("[{};]", text):
            if mark == ";" and not in_comment:
                break
            in_comment = mark == "{" or (in_comment and mark != "}")
    return games


def _tidied(games: pl.DataFrame, more: list[str]) -> pl.DataFrame:
    utc = pl.col("UTCDate").is_not_null() & ~pl.col("UTCDate").str.starts_with("?")
    address = pl.when(pl.col("Site").str.contains(_GAME_ADDRESS)).then("Site")
    unknown = (pl.col("White") == "?") | (pl.col("Black") == "?")
    return games.select(
        pl.col("White", "Black").str.replace_many(['\\"', "\\\\"], ['"', "\\"]),
        *more,
        Result=pl.when(unknown).then(pl.lit("*")).otherwise("Result"),
        Date=pl.when(utc).then("UTCDate").otherwise("Date"),
        Time=pl.coalesce("UTCTime", "Time"),
        Link=pl.coalesce(address, "Link", "GameId"),
    )
