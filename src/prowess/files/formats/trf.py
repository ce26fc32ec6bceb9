"""FIDE's Tournament Report File: a line per player, with each game seen from both sides."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from prowess.files.formats.opening import InputFile
from prowess.files.grid import Grid, frame_grid
from prowess.files.values.results import BYE, UNPLAYED, WALKOVER
from prowess.model.errors import FileError

_FIRST_ROUND = 91
_SCORES = {"1": 1.0, "=": 0.5, "0": 0.0}
_NO_GAME = dict.fromkeys("+-", WALKOVER) | dict.fromkeys("WDL", "marked as not rated") | {" ": UNPLAYED}
_COLUMNS = dict.fromkeys(("White", "Black", "Result", "Date", "Round", "WhiteFideId", "BlackFideId"), pl.String)


class _Entry(NamedTuple):
    line: int
    opponent: int
    colour: str
    result: str


def is_trf(head: bytes) -> bool:
    return bool(re.search(rb"(?:^|[\r\n])001 [ \d]{3}\d ", head) and re.match(rb"(?:\xef\xbb\xbf)?\s*\w{3}\s", head))


def read_trf(file: InputFile) -> Grid:
    names: dict[int, str] = {}
    fide_ids: dict[int, str] = {}
    entries: dict[tuple[int, int], _Entry] = {}
    start, round_dates = "", ""
    for line, text in enumerate(file.path.read_text("utf-8-sig").split("\n"), 1):
        if text.startswith("042"):
            start = text[4:].strip()
        elif text.startswith("132"):
            round_dates = text
        elif text.startswith("001"):
            player = _number(file, line, text[4:8])
            names[player], fide_ids[player] = text[14:47].strip(), text[57:68].strip().lstrip("0")
            for round, at in enumerate(range(_FIRST_ROUND, len(text.rstrip()), 10), 1):
                cell = text[at : at + 8].ljust(8)
                entries[round, player] = _Entry(line, _number(file, line, cell[:4]), cell[5].lower(), cell[7].upper())
    namesakes = Counter(names.values())
    names = {player: f"{name} ({player})" if name and namesakes[name] > 1 else name for player, name in names.items()}
    games, lines, left_out = [], [], Counter[str]()
    for (round, player), (line, opponent, colour, result) in sorted(entries.items()):
        if not opponent:
            left_out[BYE] += result in "HFUZ+1="
            continue
        reply = entries.get((round, opponent))
        if reply is None or reply.opponent != player:
            raise FileError(f"{file.name}, line {line}: in round {round}, player {opponent} does not list this game")
        if (colour != "w", player) > (reply.colour != "w", opponent):
            continue
        if result in _NO_GAME or result == reply.result == "0":
            left_out[_NO_GAME.get(result, WALKOVER)] += 1
            continue
        agreed = result in _SCORES and _SCORES.get(reply.result) == 1 - _SCORES[result]
        score = str(_SCORES[result]) if agreed else f"{result} here but {reply.result} on line {reply.line}"
        date = _date(round_dates, round) or start
        games.append((names[player], names[opponent], score, date, str(round), fide_ids[player], fide_ids[opponent]))
        lines.append(line)
    grid = frame_grid(file.name, pl.DataFrame(games, _COLUMNS, orient="row"), "line", lines)
    roles: dict[str, str | list[str]] = {"a": "White", "b": "Black", "score": "Result"}
    return replace(grid, roles=roles | {"player_id": ["WhiteFideId", "BlackFideId"]}, left_out=+left_out)


def _number(file: InputFile, line: int, cell: str) -> int:
    if not re.fullmatch(r" *[0-9]* *", cell):
        raise FileError(f"{file.name}, line {line}: {cell!r} is not a player's number. Are the columns aligned?")
    return int(cell.strip() or 0)


def _date(round_dates: str, round: int) -> str:
    """The format writes YY/MM/DD above each round. A round with no date is on the day of the one before."""
    written = [round_dates[at : at + 8].strip() for at in range(_FIRST_ROUND, _FIRST_ROUND + 10 * round, 10)]
    date = next(filter(None, reversed(written)), "")
    return f"{19 if date >= '69' else 20}{date}" if re.fullmatch(r"\d\d/\d\d/\d\d", date) else date
