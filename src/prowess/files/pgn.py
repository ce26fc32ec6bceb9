"""Chess games in PGN. The file is streamed, and only a few tags of each game are kept."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import islice

import polars as pl

from prowess.errors import FileError
from prowess.files.limits import MAX_GAME_BYTES
from prowess.files.opening import File
from prowess.files.sheet import Sheet, frame_sheet

_OPTIONAL = {"round": "Round", "time": "Time", "status": "Termination"}
_TAGS = ("Event", "White", "Black", "Result", "Date", "UTCDate", "UTCTime", "Site", "Link", "GameId")
_TAGS_AS_THEY_ARE = ("Round", "Termination", "WhiteFideId", "BlackFideId")
_TAG = re.compile(r'\[\s*(\w+)\s+"(.*?)"\s*\](?=\s*(?:\[|$|[;{\d*]))')
_AT_ONCE = 2
_GAME_ADDRESS = r"^https?://lichess\.org/\w{8}$"

_RESULT = r"(?:1-0|0-1|1/2|\*)\s*[\r\n]"

_Games = tuple[pl.DataFrame, int]
"""The games in a chunk, and the number of its lines."""


def is_pgn(head: bytes) -> bool:
    return bool(re.search(rb'(?:^|[\r\n])\s*\[(?:Event|White) +"[^\r\n]*"\s*\]\s*\[', head))


def read_pgn(file: File, head: bytes, expected: Collection[str]) -> Sheet:
    """`expected` may name more tags to keep, in lower case."""
    present = dict.fromkeys(map(bytes.decode, re.findall(rb'\[(\w+) "', head)))
    more = [*_TAGS_AS_THEY_ARE, *[tag for tag in present if tag.lower() in expected]]
    more = [tag for tag in dict.fromkeys(more) if tag not in ("White", "Black", "Result", "Date", "Time", "Link")]
    parts, line = [], 0
    for games, lines in _in_turn(partial(_games, more=more), _whole_games(file)):
        parts.append(games.with_columns(games["number"] + line))
        line += lines
    games = pl.concat(parts)
    roles = {"a": "White", "b": "Black", "score": "Result", "date": "Date"}
    kept = [tag for tag in games.columns[1:] if tag in roles.values() or games[tag].null_count() < games.height]
    sheet = frame_sheet(file.name, games[kept], "line", games["number"])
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
    """Chunks that each start with a line like a game's end, which also keeps Polars from taking one for packed."""
    rest = b""
    for block in file.utf8_blocks():
        if cut := _last_game(block):
            yield b"".join([b'""*\n', rest, memoryview(block)[:cut]])
            rest = b""
        rest += block[cut:]
        if len(rest) > MAX_GAME_BYTES:
            raise FileError(f"{file.name} has a game of over {MAX_GAME_BYTES >> 20} MB, which is the limit")
    yield b'""*\n' + rest


def _last_game(text: bytes) -> int:
    """Where the last game starts that follows a result, or failing that an empty line."""
    for start in (max(0, len(text) - 20_000), 0):
        for before in (_RESULT.encode(), rb"\n\r?\n"):
            for found in reversed(list(re.compile(before + rb'(?=\[\w+ ")').finditer(text, start))[-50:]):
                if text.rfind(b"{", start, found.end()) <= text.rfind(b"}", start, found.end()):
                    return found.end()
    return 0


def _tags(chunk: bytes, names: pl.Enum) -> tuple[pl.DataFrame, int]:
    """The wanted tags with their line and whether they start a game; and the number of lines."""
    if b"\xef" in chunk:
        # Files that were joined end to end each bring a byte-order mark.
        chunk = chunk.replace("\ufeff".encode(), b"")
    if chunk.find(b"\n", 4) < 0:
        chunk = chunk.replace(b"\r", b"\n")
    # Cut at quotation marks, a tag's line is `[Name `, the value and `]`.
    lines = pl.read_csv(
        chunk,
        has_header=False,
        separator='"',
        quote_char=None,
        schema=dict.fromkeys(("name", "value", "end"), pl.String),
        truncate_ragged_lines=True,
    ).with_row_index("number")[1:]
    name = lines["name"].cast(names, strict=False)
    start = name.to_physical().eq_missing(0)
    if _is_regular(chunk, lines, start):
        return lines.select("number", name, "value", start=start), lines.height
    return _any_tags(chunk.decode().split("\n")[1:]).cast({"name": names}, strict=False), lines.height


def _is_regular(chunk: bytes, lines: pl.DataFrame, start: pl.Series) -> bool:
    """Whether each tag has a line of its own, and each game starts with Event right after a result."""
    tag = lines["end"].eq_missing("]")
    bracketed = lines["name"].str.starts_with("[").fill_null(False) & lines["end"].is_not_null()
    if not (tag & ~tag.shift(fill_value=False)).equals(start) or not bracketed.equals(tag):
        return False
    return bool(pl.Series([chunk]).cast(pl.String).str.count_matches(_RESULT + r'\[Event "')[0] == start.sum())


def _any_tags(lines: list[str]) -> pl.DataFrame:
    """The tags, past comments, escapes and odd spacing."""
    tags: list[tuple[int, str, str, bool]] = []
    seen: set[str] = set()
    in_comment, moved = False, True
    for number, text in enumerate(map(str.strip, lines), 1):
        if not text or (not in_comment and text[0] in "%;"):
            continue
        if not in_comment and text[0] == "[":
            for found in _TAG.finditer(text):
                if moved := moved or (found[1] in seen and found[1] in ("Event", "White", "Black")):
                    seen.clear()
                tags.append((number, f"[{found[1]} ", found[2], moved))
                seen.add(found[1])
                moved = False
            continue
        moved = True
        for mark in re.findall("[{};]", text):
            if mark == ";" and not in_comment:
                break
            in_comment = mark == "{" or (in_comment and mark != "}")
    schema = {"number": pl.UInt32, "name": pl.String, "value": pl.String, "start": pl.Boolean}
    return pl.DataFrame(tags, schema, orient="row")


def _games(chunk: bytes, more: list[str]) -> _Games:
    wanted = list(dict.fromkeys([*_TAGS, "Time", *more]))
    tags, lines = _tags(chunk, pl.Enum([f"[{tag} " for tag in wanted]))
    numbers = tags["number"].filter(tags["start"])
    columns = {name: pl.repeat(None, len(numbers), dtype=pl.String, eager=True) for name in wanted}
    found = tags.select("name", "value", game=pl.col("start").cum_sum() - 1).drop_nulls("name")
    for (name,), own in found.partition_by("name", as_dict=True).items():
        columns[name[1:-1]].scatter(own["game"], own["value"])
    utc = pl.col("UTCDate").is_not_null() & ~pl.col("UTCDate").str.starts_with("?")
    address = pl.when(pl.col("Site").str.contains(_GAME_ADDRESS)).then("Site")
    unknown = (pl.col("White") == "?") | (pl.col("Black") == "?")
    games = pl.DataFrame(columns).select(
        numbers,
        pl.col("White", "Black").str.replace_many(['\\"', "\\\\"], ['"', "\\"]),
        *more,
        Result=pl.when(unknown).then(pl.lit("*")).otherwise("Result"),
        Date=pl.when(utc).then("UTCDate").otherwise("Date"),
        Time=pl.coalesce("UTCTime", "Time"),
        Link=pl.coalesce(address, "Link", "GameId"),
    )
    return games, lines
