"""Chess games in PGN. The file is streamed, and only a few tags of each game are kept."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain

import polars as pl

from prowess.files.formats.opening import InputFile
from prowess.files.grid import Grid, frame_grid
from prowess.files.limits import MAX_GAME_BYTES
from prowess.model.errors import FileError

_USED = ("White", "Black", "Result", "Date", "UTCDate", "UTCTime", "Time", "Site", "Link", "GameId")
_PASSED_ON = ("Round", "Termination", "WhiteFideId", "BlackFideId")
_GAME_ADDRESS = r"^https?://lichess\.org/[0-9A-Za-z]{8}$"

# The standard allows any space between the parts of a tag, and comments between tags.
_SPACE = r"[ \t\r\n\ufeff]"
_TAG = rf'\[{_SPACE}*[A-Za-z0-9_]+{_SPACE}*"[^\n]*?"{_SPACE}*\]'
_COMMENT = r"\{[^}]*\}?|;[^\n]*|\n%[^\n]*"
_TAGS = rf"{_TAG}(?:(?:{_COMMENT}|{_SPACE})*{_TAG})*"
_MOVES = rf"(?:{_COMMENT}|[^\[{{;])+"


def is_pgn(head: bytes) -> bool:
    tags = re.findall(rb'(?:^|[\r\n\]}])\s*\[\s*(Event|White|Black)\s*"[^\r\n]*?"\s*\]', head)
    return len(set(tags)) > 1


def read_pgn(file: InputFile, head: bytes, expected: Collection[str]) -> Grid:
    """`expected` may name more tags to keep, in lower case."""
    asked = [tag for tag in map(bytes.decode, re.findall(rb'\[\s*(\w+)\s*"', head)) if tag.lower() in expected]
    more = [tag for tag in dict.fromkeys([*_PASSED_ON, *asked]) if tag not in (*_USED[:4], "Time", "Link")]
    tags = pl.concat(_tags(file, list(dict.fromkeys([*_USED, *more]))))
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
    grid = frame_grid(file.name, games[kept], "line", tags["\0line"])
    in_utc = tags.select(utc.any()).item()
    return replace(grid, roles={role: tag for role, tag in roles.items() if tag in kept}, in_utc=in_utc)


def _tags(file: InputFile, wanted: list[str]) -> Iterator[pl.DataFrame]:
    """For each block of the file, a row per game with its line and the wanted tags."""
    text = pl.col("text")
    rest, line = "\n", 0
    for block in chain(file.texts(), [None]):
        whole = rest + (block or "").replace("\0", "")
        if whole.find("\n", 1) < 0:
            whole = whole.replace("\r", "\n")
        # The pieces cover the whole text: a game's tags, then its moves with their comments, and so on.
        pieces = pl.Series("text", [whole]).str.extract_all(rf"{_TAGS}|{_MOVES}|\[")[0].to_frame("text")
        breaks = text.str.count_matches("\n", literal=True)
        is_tags = text.str.starts_with("[") & (text != "[")
        pieces = pieces.with_columns(line=breaks.cum_sum() - breaks + line, is_tags=is_tags)
        if block is not None:
            # The last game may go on in the next block.
            last = pieces["is_tags"].arg_true().last() or 0
            pieces, later = pieces.head(last), pieces.slice(last)  # type: ignore[arg-type]
            rest, line = "".join(later["text"]), later["line"][0]
            if len(rest) > MAX_GAME_BYTES:
                raise FileError(f"{file.name} has a game of over {MAX_GAME_BYTES >> 20} MB, which is the limit")
        games = _one_game_each(pieces.filter("is_tags"))
        values = {tag: text.str.extract(rf'\[{_SPACE}*{tag}{_SPACE}*"([^\n]*?)"{_SPACE}*\]') for tag in wanted}
        columns = [value.replace("", None).alias(tag) for tag, value in values.items()]
        yield games.select(*columns, pl.col("line").alias("\0line"))


def _one_game_each(sections: pl.DataFrame) -> pl.DataFrame:
    """Runs of tags without their comments. Games that have no moves at all make one run, which is cut apart."""
    text = pl.col("text")
    if sections.select(text.str.contains(r"\]\s*[{;%]").any()).item():
        sections = sections.with_columns(text.str.replace_all(f"({_TAG})|{_COMMENT}", "$1"))
    several = text.str.count_matches('[White "', literal=True) > 1
    if not sections.select(several.any()).item():
        return sections
    games = [
        (game, line)
        for run, line in sections.select("text", "line").rows()
        for game in re.split(f"(?={re.escape(run[: run.index(chr(34))])})", run)[1:]
    ]
    return pl.DataFrame(games, {"text": pl.String, "line": sections["line"].dtype}, orient="row")
