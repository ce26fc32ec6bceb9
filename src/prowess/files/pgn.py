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

_TAGS = "White Black Result Date UTCDate UTCTime Time Round Termination Site Link GameId".split()  # noqa: SIM905
_TAG = re.compile(r'\[\s*(\w+)\s+"(.*?)"\s*\](?=\s*(?:\[|$|[;{\d*]))')
_AT_ONCE = 2
_GAME_ADDRESS = r"^https?://lichess\.org/\w{8}$"

_Tags = tuple[pl.DataFrame, int]
"""The wanted tags in a chunk, and the number of its lines."""


def is_pgn(head: bytes) -> bool:
    return bool(re.search(rb'(?:^|[\r\n])\s*\[(?:Event|White) +"[^\r\n]*"\s*\]\s*\[', head))


def read_pgn(file: File, head: bytes, expected: Collection[str]) -> Sheet:
    """`expected` may name more tags to keep, in lower case."""
    present = dict.fromkeys(re.findall(r'\[(\w+) "', head.decode()))
    more = [tag for tag in present if tag.lower() in expected and tag not in _TAGS]
    names = pl.Enum([f"[{tag} " for tag in dict.fromkeys(["Event", *_TAGS, *more])])
    parts, line = [], 0
    for tags, lines in _in_turn(partial(_tags, names=names), _whole_games(file)):
        parts.append(tags.with_columns(pl.col("number") + line))
        line += lines
    games = _games(pl.concat(parts), more)
    sheet = frame_sheet(file.name, games.drop("number"), "line", games["number"])
    sheet.roles = {"a": "White", "b": "Black", "score": "Result", "date": "Date"}
    optional = {"round": "Round", "time": "Time", "status": "Termination", "id": "Link"}
    unused = [tag for tag in optional.values() if games[tag].null_count() == games.height]
    sheet.head = {tag: cells for tag, cells in sheet.head.items() if tag not in unused}
    sheet.roles |= {role: tag for role, tag in optional.items() if tag not in unused and role != "id"}
    return sheet


def _in_turn(work: Callable[[bytes], _Tags], chunks: Iterator[bytes]) -> Iterator[_Tags]:
    """Works on a few chunks at once, and reads no further ahead."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        pending = [pool.submit(work, chunk) for chunk in islice(chunks, _AT_ONCE)]
        while pending:
            pending += [pool.submit(work, chunk) for chunk in islice(chunks, 1)]
            yield pending.pop(0).result()


def _whole_games(file: File) -> Iterator[bytes]:
    rest = b""
    for block in file.utf8_blocks():
        text = rest + block
        cut = _last_game(text)
        if cut:
            yield text[:cut]
        rest = text[cut:]
        if len(rest) > MAX_GAME_BYTES:
            raise FileError(f"{file.name} has a game of over {MAX_GAME_BYTES >> 20} MB, which is the limit")
    if rest.strip():
        yield rest


def _last_game(text: bytes) -> int:
    """Where the last game starts that follows a result, or failing that an empty line."""
    for start in (max(0, len(text) - 50_000), 0):
        for before in (rb"(?:1-0|0-1|1/2|\*)\s*[\r\n]", rb"\n\r?\n"):
            for found in reversed(list(re.compile(before + rb'(?=\[\w+ ")').finditer(text, start))[-50:]):
                if text.rfind(b"{", start, found.end()) <= text.rfind(b"}", start, found.end()):
                    return found.end()
    return 0


def _tags(chunk: bytes, names: pl.Enum) -> _Tags:
    if not chunk.isascii():
        # Files that were joined end to end each bring a byte-order mark.
        chunk = chunk.replace("\ufeff".encode(), b"")
    if b"\n" not in chunk:
        chunk = chunk.replace(b"\r", b"\n")
    # Cut at quotation marks, a tag's line is `[Name `, the value and `]`. A leading line keeps Polars from
    # taking the text for a packed file.
    lines = pl.read_csv(
        b'""\n' + chunk,
        has_header=False,
        separator='"',
        quote_char=None,
        schema=dict.fromkeys(("name", "value", "end"), pl.String),
        truncate_ragged_lines=True,
    ).with_row_index("number")[1:]
    name = lines["name"].cast(names, strict=False)
    start = name.to_physical().eq_missing(0)
    if _is_regular(lines, start):
        return lines.select("number", name, "value", start=start).filter(name.is_not_null()), lines.height
    tags = _any_tags(chunk.decode().split("\n")).cast({"name": names}, strict=False)
    return tags.filter(tags["start"] | tags["name"].is_not_null()), lines.height


def _is_regular(lines: pl.DataFrame, start: pl.Series) -> bool:
    """Whether each tag has a line of its own, and each game starts with Event right after a result."""
    text, tag = lines["name"], lines["end"].eq_missing("]")
    if not start.any() or (tag & ~tag.shift(fill_value=False) != start).any():
        return False
    filled = text.is_not_null().arg_true()
    ends = text.gather(filled.gather(filled.search_sorted(start.arg_true()[1:]) - 1))
    ended = ends.str.contains(r"(?:1-0|0-1|1/2|\*) *$").all()
    return bool(ended and start[filled[0]] and (text.str.starts_with("[").fill_null(False) == tag).all())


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


def _games(tags: pl.DataFrame, more: list[str]) -> pl.DataFrame:
    numbers = tags["number"].filter(tags["start"])
    columns = {name: pl.repeat(None, len(numbers), dtype=pl.String, eager=True) for name in ("Event", *_TAGS, *more)}
    found = tags.select("name", "value", game=pl.col("start").cum_sum() - 1).drop_nulls("name")
    for (name,), own in found.partition_by("name", as_dict=True).items():
        columns[name[1:-1]].scatter(own["game"], own["value"])
    utc = pl.col("UTCDate").is_not_null() & ~pl.col("UTCDate").str.starts_with("?")
    address = pl.when(pl.col("Site").str.contains(_GAME_ADDRESS)).then("Site")
    unknown = (pl.col("White") == "?") | (pl.col("Black") == "?")
    return pl.DataFrame(columns).select(
        numbers,
        pl.col("White", "Black").str.replace_many(['\\"', "\\\\"], ['"', "\\"]),
        "Round",
        "Termination",
        *more,
        Result=pl.when(unknown).then(pl.lit("*")).otherwise("Result"),
        Date=pl.when(utc).then("UTCDate").otherwise("Date"),
        Time=pl.coalesce("UTCTime", "Time"),
        Link=pl.coalesce(address, "Link", "GameId"),
    )
