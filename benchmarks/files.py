"""The reader beside bare Polars, and PGN beside python-chess."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import chess.pgn
import numpy as np
import polars as pl

from benchmarks.harness import PROWESS, SHARED, Figure, process, seconds
from prowess.files import read


def invented_games(count: int) -> pl.DataFrame:
    random, players = np.random.default_rng(0), max(count // 20, 2)
    first = random.integers(players, size=count)
    numbers = {
        "moment": np.sort(random.integers(1_500_000_000, 1_700_000_000, count)),
        "a": first,
        "b": (first + random.integers(1, players, count)) % players,
        "goals_a": random.poisson(1.5, count),
        "goals_b": random.poisson(1.2, count),
    }
    return pl.DataFrame(numbers).with_columns(
        pl.from_epoch("moment"),
        a=pl.format("player{}", "a"),
        b=pl.format("player{}", "b"),
        score=((pl.col("goals_a") - pl.col("goals_b")).sign() + 1) / 2,
    )


def tables(count: int, folder: Path) -> Iterator[Figure]:
    games, moment = invented_games(count), pl.col("moment").dt
    layouts = {
        "plain columns": games.select("a", "b", "score", date=moment.date()),
        "times of day, goals, newest first": games.reverse().select(
            "a", "b", "goals_a", "goals_b", date=moment.strftime("%Y-%m-%dT%H:%M:%S")
        ),
        "day-first dates, a winner's name": games.select(
            "a",
            "b",
            winner=pl.when(pl.col("score") == 1).then("a").otherwise("b"),
            date=moment.strftime("%d/%m/%Y"),
        ),
    }
    path = folder / "games.csv"
    for name, frame in layouts.items():
        frame.write_csv(path)
        names = dict.fromkeys(("a", "b", "winner")[: 2 + ("winner" in frame)], pl.Categorical)
        floor = seconds(lambda names=names: pl.read_csv(path, schema_overrides=names), 1)
        ours = seconds(lambda: read(path), 1)
        yield Figure(f"Reading {count:,} matches: {name}", ours, "s", "Polars reading it", floor, within=2)


def json_lines(count: int, folder: Path) -> Iterator[Figure]:
    path = folder / "games.jsonl"
    invented_games(count).select("a", "b", "score", date=pl.col("moment").dt.date()).write_ndjson(path)
    floor = seconds(lambda: pl.read_ndjson(path))
    yield Figure(f"Reading {count:,} matches: JSON Lines", seconds(lambda: read(path)), "s", "Polars reading it", floor)


def chess_games(count: int, folder: Path) -> Iterator[Figure]:
    """The published games over and over under new addresses: as they are, cut down, and with a comment to each move."""
    published = (SHARED / "files/public/lichess_chess960.pgn").read_text("utf-8")
    kinds = {
        "as published": (published, count),
        "seven tags": (re.sub(r'\[(?!(?:Event|Site|Date|Round|White|Black|Result) )\w+ ".*\n', "", published), count),
        "annotated": (re.sub(r" (?=\d+\.\s)", ' { [%clk 0:03:00] A "quiet"\nmove. } ', published), count // 4),
    }
    path = folder / "games.pgn"

    def headers() -> None:
        with path.open(encoding="utf-8") as stream:
            while chess.pgn.read_headers(stream) is not None:
                pass

    for kind, (text, games) in kinds.items():
        copies = range(max(1, games // text.count("[Event ")))
        with path.open("w", encoding="utf-8") as out:
            out.writelines(re.sub(r"(?<=lichess\.org/)\w{3}", f"{copy:03}", text) for copy in copies)
        work = f"Reading {len(read(path).table):,} games of PGN, {kind}"
        yield Figure(work, seconds(lambda: read(path)), "s", "python-chess's headers", seconds(headers, 1), 5)
        yield Figure("… peak memory of `prowess rate`", process([*PROWESS, "rate", path], 1)[1], "MB")


def run(size: float) -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        yield from tables(int(10_000_000 * size), Path(folder))
        yield from json_lines(int(300_000 * size), Path(folder))
        if SHARED.is_dir():
            yield from chess_games(int(100_000 * size), Path(folder))
