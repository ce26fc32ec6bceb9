"""Chess games in PGN. The file is streamed, and only a few tags of each game are kept."""

import re
from collections.abc import Collection, Iterator

import polars as pl

from prowess.errors import FileError
from prowess.files.limits import MAX_GAME_BYTES
from prowess.files.opening import File
from prowess.files.sheet import Sheet, frame_sheet

_TAGS = "White Black Result Date UTCDate UTCTime Time Round Termination Site Link GameId".split()  # noqa: SIM905
_TAG = re.compile(r'\[\s*(\w+)\s+"(.*?)"\s*\](?=\s*(?:\[|$|[;{\d*]))')
_GAME_ADDRESS = r"^https?://lichess\.org/\w{8}$"


def is_pgn(head: bytes) -> bool:
    return bool(re.search(rb'(?:^|[\r\n])\s*\[(?:Event|White) +"[^\r\n]*"\s*\]\s*\[', head))


def read_pgn(file: File, head: bytes, expected: Collection[str]) -> Sheet:
    """`expected` may name more tags to keep, in lower case."""
    present = dict.fromkeys(re.findall(r'\[(\w+) "', head.decode()))
    more = [tag for tag in present if tag.lower() in expected and tag not in _TAGS]
    parts, line = [], 1
    for chunk in _whole_games(file):
        lines = _lines(chunk, line)
        tags = _regular_tags(lines)
        parts.append(_games(_any_tags(lines) if tags is None else tags, _TAGS + more, more))
        line += lines.height
    games = pl.concat(parts)
    sheet = frame_sheet(file.name, games.drop("number"), "line", games["number"])
    sheet.roles = {"a": "White", "b": "Black", "score": "Result", "date": "Date"}
    optional = {"round": "Round", "time": "Time", "status": "Termination", "id": "Link"}
    unused = [tag for tag in optional.values() if games[tag].null_count() == games.height]
    sheet.head = {tag: cells for tag, cells in sheet.head.items() if tag not in unused}
    sheet.roles |= {role: tag for role, tag in optional.items() if tag not in unused and role != "id"}
    return sheet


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


def _lines(chunk: bytes, first: int) -> pl.DataFrame:
    if not chunk.isascii():
        # Files that were joined end to end each bring a byte-order mark.
        chunk = chunk.replace("\ufeff".encode(), b"")
    if b"\n" not in chunk:
        chunk = chunk.replace(b"\r", b"\n")
    # A leading line keeps Polars from taking the text for a packed file.
    return pl.read_lines(b"\n" + chunk, row_index_name="number", row_index_offset=first - 1).slice(1)


def _regular_tags(lines: pl.DataFrame) -> pl.DataFrame | None:
    """The tags, if each has a line of its own, and each game starts with Event right after a result."""
    line = pl.col("line")
    is_tag, starts = line.str.starts_with("["), line.str.starts_with('[Event "')
    filled = lines.lazy().filter(line != "").with_columns(tag=is_tag, start=starts).collect()
    tag, start, text = filled["tag"], filled["start"], filled["line"]
    if not start.any() or not start[0] or (tag & ~tag.shift(fill_value=False) != start).any():
        return None
    ends = text.filter(start.shift(-1, fill_value=False))
    tags = filled.filter(tag)
    if not ends.str.contains(r"(?:1-0|0-1|1/2|\*) *$").all() or not tags["line"].str.ends_with('"]').all():
        return None
    return None if '"] [' in text[0] or '"][' in text[0] else tags


def _any_tags(lines: pl.DataFrame) -> pl.DataFrame:
    """The tags in their regular form, past comments, escapes and odd spacing."""
    tags: list[tuple[int, str, bool]] = []
    seen: set[str] = set()
    in_comment, moved = False, True
    for number, text in lines.select("number", pl.col("line").str.strip_chars()).iter_rows():
        if not text or (not in_comment and text[0] in "%;"):
            continue
        if not in_comment and text[0] == "[":
            for found in _TAG.finditer(text):
                if moved := moved or (found[1] in seen and found[1] in ("Event", "White", "Black")):
                    seen.clear()
                tags.append((number, f'[{found[1]} "{found[2]}"]', moved))
                seen.add(found[1])
                moved = False
            continue
        moved = True
        for mark in re.findall("[{};]", text):
            if mark == ";" and not in_comment:
                break
            in_comment = mark == "{" or (in_comment and mark != "}")
    return pl.DataFrame(tags, {"number": pl.UInt32, "line": pl.String, "start": pl.Boolean}, orient="row")


def _games(tags: pl.DataFrame, names: list[str], more: list[str]) -> pl.DataFrame:
    game, lines = tags["start"].cum_sum() - 1, tags["line"]
    numbers = tags["number"].filter(tags["start"])
    columns = {"number": numbers}
    for name in names:
        rows = lines.str.starts_with(f'[{name} "').arg_true()
        values = lines.gather(rows).str.strip_prefix(f'[{name} "').str.strip_suffix('"]')
        columns[name] = pl.repeat(None, len(numbers), dtype=pl.String, eager=True)
        if len(rows):
            columns[name].scatter(game.gather(rows), values)
    utc = pl.col("UTCDate").is_not_null() & ~pl.col("UTCDate").str.starts_with("?")
    address = pl.when(pl.col("Site").str.contains(_GAME_ADDRESS)).then("Site")
    unknown = (pl.col("White") == "?") | (pl.col("Black") == "?")
    games = pl.DataFrame(columns).select(
        "number",
        pl.col("White", "Black").str.replace_many(['\\"', "\\\\"], ['"', "\\"]),
        "Round",
        "Termination",
        *more,
        Result=pl.when(unknown).then(pl.lit("*")).otherwise("Result"),
        Date=pl.when(utc).then("UTCDate").otherwise("Date"),
        Time=pl.coalesce("UTCTime", "Time"),
        Link=pl.coalesce(address, "Link", "GameId"),
    )
    # Text that is cut from the lines shares their memory, moves and all, until it is copied.
    return pl.read_ipc(games.write_ipc(None).getvalue())
