"""Each feature through each interface, at a usual size and at ten times it, and the first run after installing."""

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import PROWESS, process, seconds, table_row
from benchmarks.matches import invented_duels, invented_tables, named
from prowess.ladder import Database
from prowess.ladder.keys import Keys
from tests.web.servers import Server

HEADINGS = ("Work", "Usual size", "Time", "Memory", "Time at 10×", "Memory at 10×")
Measure = tuple[str, int, float, float]
"""The work, its size, its seconds and its peak MB."""

CLUB, SEASON, PORTAL = 2_000, 20_000, 100_000
CALLS = 500


@dataclass(frozen=True)
class Growth:
    usual: Measure
    larger: Measure

    def row(self) -> str:
        costs = (
            cell for *_, time, memory in (self.usual, self.larger) for cell in (f"{time:.2f} s", f"{memory:,.0f} MB")
        )
        return table_row([self.usual[0], f"{self.usual[1]:,}", *costs])


def run(size: float) -> Iterator[Growth]:
    with TemporaryDirectory() as usual, TemporaryDirectory() as larger:
        for feature in (rating, first_runs, analysis, ladder, service):
            yield from map(Growth, feature(Bench(Path(usual), size)), feature(Bench(Path(larger), 10 * size)))


@dataclass(frozen=True)
class Bench:
    """A folder of invented files, each a multiple of its usual size."""

    folder: Path
    times: float

    def scaled(self, usual: int) -> int:
        return max(int(usual * self.times), 100)

    def duels(self, usual: int, suffix: str = "csv") -> Path:
        path, count = self.folder / f"duels{usual}.{suffix}", self.scaled(usual)
        if not path.exists():
            games = named(invented_duels(count, max(count // 50, 20), seed=usual))
            {"csv": games.write_csv, "xlsx": games.write_excel, "parquet": games.write_parquet}[suffix](path)
        return path

    def tables(self, usual: int, sides: int, size: int) -> Path:
        path, count = self.folder / f"tables{sides}.csv", self.scaled(usual)
        invented_tables(count, max(count // 5, 100), sides, size).write_csv(path)
        return path

    def command(self, work: str, usual: int, *words: object, repeats: int = 1, **options: object) -> Measure:
        return work, self.scaled(usual), *process([*PROWESS, *words], repeats, cwd=self.folder, **options)

    def python(self, work: str, usual: int, program: str) -> Measure:
        command = [sys.executable, "-c", f"import prowess\n{program}"]
        return work, self.scaled(usual), *process(command, 2, cwd=self.folder)


def rating(bench: Bench) -> Iterator[Measure]:
    # Of two runs the second is the faster, since the first may have had to compile.
    for work, usual, path, *options in (
        ("`rate`, a workbook", CLUB, bench.duels(CLUB, "xlsx")),
        ("`rate --site`", CLUB, bench.duels(CLUB), "--site", "site"),
        ("`rate`, duels", PORTAL, bench.duels(PORTAL)),
        ("`rate --history`, Parquet", PORTAL, bench.duels(PORTAL, "parquet"), "--history", "history.parquet"),
        ("`rate`, 5 v 5", SEASON, bench.tables(SEASON, 2, 5)),
        ("`rate`, tables of 8", SEASON, bench.tables(SEASON, 8, 1)),
    ):
        yield bench.command(work, usual, "rate", path, *options, repeats=2)
    games = f"import pandas\ngames = pandas.read_csv({bench.duels(PORTAL).name!r})"
    yield bench.python("Python: a pandas frame to history", PORTAL, f"{games}\nprowess.replay(games).history")
    duels = f"for game in range({bench.scaled(SEASON)}): a, b = system.duel(a, b, game % 2)"
    yield bench.python("Python: single duels", SEASON, f"system = prowess.system()\na = b = system.rating()\n{duels}")


def first_runs(bench: Bench) -> Iterator[Measure]:
    """As after installing, no machine code is cached."""
    for work, usual, path in (
        ("a club", CLUB, bench.duels(CLUB)),
        ("duels", PORTAL, bench.duels(PORTAL)),
        ("5 v 5", SEASON, bench.tables(SEASON, 2, 5)),
    ):
        with TemporaryDirectory() as cache:
            yield bench.command(
                f"The first `rate`, {work}", usual, "rate", path, env=os.environ | {"NUMBA_CACHE_DIR": cache}
            )


def analysis(bench: Bench) -> Iterator[Measure]:
    games = bench.duels(SEASON)
    yield bench.command("`compare --report`", SEASON, "compare", games, "--report", "report.html", repeats=2)
    yield bench.command("`tune`", SEASON, "tune", games, "--output", "tuned.toml", repeats=2)
    yield bench.command("`predict`", SEASON, "predict", games, "player1", "player2")
    lobby = max(int(10 * bench.times), 2)
    balancing = (
        f"system = prowess.system()\nprowess.balance(system, [system.rating(n ** 3 % 997) for n in range({lobby})])"
    )
    yield "Python: `balance`, players", lobby, *bench.python("", 0, balancing)[2:]


def ladder(bench: Bench) -> Iterator[Measure]:
    bench.command("", 0, "ladder", "create", "portal", "--public")
    games = bench.duels(PORTAL)
    for work, command, *words in (
        ("`ladder import`", "import", games),
        ("`ladder import`, again", "import", games),
        ("`ladder standings`", "standings"),
        ("`ladder player`", "player", "player1"),
        ("`ladder record`", "record", "player1", "player2"),
        ("`ladder ban`, of a player from the first day", "ban", "player3"),
        ("`ladder verify`", "verify"),
        ("`ladder export`", "export", "portal.jsonl"),
    ):
        yield bench.command(work, PORTAL, "ladder", command, "portal", *words)
    yield bench.command("`ladder backup`", PORTAL, "ladder", "backup", "copy.db")
    match = "prowess.Match(sides=[['player1'], ['player2']], ranks=[game % 2, 0.5])"
    program = (
        f"ladder = prowess.Ladder.open('prowess.db', 'portal')\nfor game in range({CALLS}): ladder.record({match})"
    )
    yield bench.python(f"Python: {CALLS} × `record`", PORTAL, program)


def service(bench: Bench) -> Iterator[Measure]:
    """One client on the ladder above. The memory is the server's peak so far."""
    path, api = bench.folder / "prowess.db", "/api/v1/ladders/portal"
    with Database(path) as database:
        secret, _ = Keys(database).create("report")
    players = [f"player{4 + call % (bench.scaled(PORTAL) // 50 - 4)}" for call in range(CALLS)]
    with Server(path) as server, server.client(secret) as client:

        def report(player: str) -> object:
            match = {"id": os.urandom(8).hex(), "sides": [[player], ["player1"]], "ranks": [1, 2]}
            return client.post(f"{api}/matches", json=match)

        for work, call in (
            ("a match reported", report),
            ("a player with rank", lambda player: client.get(f"{api}/players/{player}")),
            ("the leaderboard page", lambda _: client.get("/ladders/portal")),
            ("a player's page", lambda player: client.get("/ladders/portal/player", params={"id": player})),
        ):
            time = seconds(lambda call=call: [call(player).raise_for_status() for player in players], 1)
            peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())
            yield f"HTTP: {CALLS} × {work}", bench.scaled(PORTAL), time, int(peak[1]) / 1024
