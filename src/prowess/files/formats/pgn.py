"""Chess games in PGN. The file is streamed, and only a few tags of each game are kept."""

import re
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise

import polars as pl

from prowess.files.formats.opening import InputFile
from prowess.files.grid import Grid, frame_grid
from prowess.files.limits import MAX_GAME_BYTES
from prowess.model.errors import FileError

_USED = ("White", "Black", "Result", "Date", "UTCDate", "UTCTime", "Time", "Site", "Link", "GameId")
_PASSED_ON = ("Round", "Termination", "WhiteFideId", "BlackFideId")
_BLOCK_BYTES = 2 << 20
_GAME_ADDRESS = r"^https?://lichess\.org/[0-9A-Za-z]{8}$"

# The standard allows any space between the parts of a tag, and comments between tags.
_SPACE = r"[ \t\r\n\ufeff]"
_TAG = rf'\[{_SPACE}*([A-Za-z0-9_]+){_SPACE}*"([^\n]*?)"{_SPACE}*\]'
_COMMENT = r"\{[^}]*\}?|;[^\n]*|\n%[^\n]*"
_TAGS = rf"{_TAG}(?:(?:{_COMMENT}|{_SPACE})*{_TAG})*"
_COMMENTED_MOVES = r"(?:(?:\{[^}]*\}?|;[^\n]*)[^\[{;]*)+"
_EXPORT_FORM = r'^(?:\[[A-Za-z0-9_]+ "[^"\n]*"\](?:\r?\n|$))+$'


def is_pgn(head: bytes) -> bool:
    tags = re.findall(rb'(?:^|[\r\n\]}])\s*\[\s*(Event|White|Black)\s*"[^\r\n]*?"\s*\]', head)
    return len(set(tags)) > 1


def read_pgn(file: InputFile, head: bytes, expected: Collection[str]) -> Grid:
    """`expected` may name more tags to keep, in lower case."""
    asked = [tag for tag in map(bytes.decode, re.findall(rb'\[\s*(\w+)\s*"', head)) if tag.lower() in expected]
    more = [tag for tag in dict.fromkeys([*_PASSED_ON, *asked]) if tag not in (*_USED[:4], "Time", "Link")]
    wanted = list(dict.fromkeys([*_USED, *more]))
    # One thread picks out a block's values while the other finds the next block's tags.
    with ThreadPoolExecutor(1) as pool:
        pending = chain((pool.submit(_values, sections, wanted) for _, sections in _blocks(file)), [None])
        tags = pl.concat([block.result() for block, _ in pairwise(pending) if block])
    utc = pl.col("UTCDate").is_not_null() & ~pl.col("UTCDate").str.starts_with("?")
    unknown = (pl.col("White") == "?") | (pl.col("Black") == "?")
    games = tags.select(
        pl.col("White", "Black").str.replace_many(['\\"', "\\\\"], ['"', "\\"]),
        *more,
        Result=pl.when(unknown).then(pl.lit("*")).otherwise("Result"),
        Date=pl.when(utc).then("UTCDate").otherwise("Date"),
        Time=pl.coalesce("UTCTime", "Time"),
        Link=pl.coalesce(pl.when(pl.col("Site").str.contains(_GAME_ADDRESS)).then("Site"), "Link", "GameId"),
    )
    kept = [tag for tag in games.columns if tag in _USED[:4] or games[tag].null_count() < games.height]
    roles = {"a": "White", "b": "Black", "score": "Result", "date": "Date"}
    roles |= {"round": "Round", "time": "Time", "status": "Termination"}
    grid = replace(frame_grid(file.name, games[kept], "line", ()), places=partial(_places, file))
    in_utc = tags.select(utc.any()).item()
    return replace(grid, roles={role: tag for role, tag in roles.items() if tag in kept}, in_utc=in_utc)


def _blocks(file: InputFile) -> Iterator[tuple[str, pl.Series]]:
    """The text in blocks of whole games, each with the tag section of every game in it."""
    rest = ""
    for block in chain(file.texts(_BLOCK_BYTES), [None]):
        text = rest + (block or "").replace("\0", "")
        text = text if "\n" in text else text.replace("\r", "\n")
        # Comments are matched too, so that a tag inside one is passed over.
        pieces = pl.Series([text]).str.extract_all(f"{_TAGS}|{_COMMENTED_MOVES}")[0]
        sections = _one_for_each_game(pieces.filter(pieces.str.starts_with("[")))
        if block is not None:
            # The last game may go on in the next block.
            cut = text.rfind(sections[-1]) if len(sections) else 0
            text, rest, sections = text[:cut], text[cut:], sections[:-1]
            if len(rest) > MAX_GAME_BYTES:
                raise FileError(f"{file.name} has a game of over {MAX_GAME_BYTES >> 20} MB, which is the limit")
        yield text, sections


def _one_for_each_game(sections: pl.Series) -> pl.Series:
    """Games that have no moves at all make one section, which is cut wherever its first tag comes again."""
    if not (sections.str.count_matches('\n[White "', literal=True) > 1).any():
        return sections
    starts = [re.escape(section.partition('"')[0]) for section in sections]
    return pl.Series(
        [game for start, one in zip(starts, sections, strict=True) for game in re.split(f"(?={start})", one)[1:]]
    )


def _values(sections: pl.Series, wanted: list[str]) -> pl.DataFrame:
    if not sections.str.contains(_EXPORT_FORM).all():
        sections = sections.str.replace_all(f"{_TAG}|{_COMMENT}", '[$1 "$2"]\n')
    tags = {tag: pl.first().str.extract(rf'\[{tag} "[^\n]*"\]', 0) for tag in wanted}
    values = [found.str.strip_prefix(f'[{tag} "').str.strip_suffix('"]').alias(tag) for tag, found in tags.items()]
    # Adding empty text copies the values, which would otherwise keep all of the block's tags in memory.
    return sections.to_frame().select((value + "").replace("", None) for value in values)


def _places(file: InputFile, rows: list[int]) -> list[str]:
    lines, line = [], 1
    for text, sections in _blocks(file):
        start = end = 0
        for section in sections:
            found = text.index(section, end)
            line, start, end = line + text.count("\n", start, found), found, found + len(section)
            lines.append(line)
        line += text.count("\n", start)
    return [f"line {lines[row]}" for row in rows]
