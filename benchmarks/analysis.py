"""The default system beside riix and elo-mmr-py, tuning beside its replays alone, and balancing."""

import random
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path

import elo_mmr_py
import polars as pl
from riix.models.glicko import Glicko

import prowess
from benchmarks.engine import riix_rate
from benchmarks.harness import PROWESS, Figure, process, seconds
from benchmarks.histories import DATA, history
from benchmarks.matches import invented_duels, named
from prowess import files
from prowess.analysis.backtest import Backtest
from prowess.analysis.workers import threads
from prowess.engine.result import Replay
from prowess.engine.run import run_table
from prowess.engine.table import MatchTable
from prowess.systems import DEFAULT

CLUB = Path(__file__).parents[1] / "examples" / "club.csv"


def run(size: float) -> Iterator[Figure]:
    yield from _duel_replays(size)
    yield from _balancing()
    yield from _small_commands()
    if DATA.is_dir():
        yield _contest_replay(size)
        yield from _tuning(size)
        yield from _comparing(size)


def _duel_replays(size: float) -> Iterator[Figure]:
    for players in (200, 100_000):
        duels = invented_duels(int(1_000_000 * size), players)
        table = files.read(named(duels)).table
        ours = len(table) / seconds(partial(_forecasts, table), 6)
        work = f"Replay, {DEFAULT}, {players:,} players"
        yield Figure(work, ours, "matches/s", "riix's Glicko", riix_rate(Glicko, duels, players), 4)


def _forecasts(table: MatchTable) -> pl.DataFrame:
    return Replay(prowess.system(DEFAULT), replace(table), compiled=True).forecasts


def _contest_replay(size: float) -> Figure:
    table = history("codeforces", size)
    above, below = (pl.col("rank").rank(tie).over("match") - 1 for tie in ("min", "max"))
    places = table.participants.select("match", pl.col("player").cast(pl.String), above=above, below=below)
    contests = [
        elo_mmr_py.Contest(contest.sort("above").drop("match").rows(), time_seconds=time)
        for contest, time in zip(places.partition_by("match"), table.matches["date"].dt.epoch("s"), strict=True)
    ]
    theirs = seconds(partial(elo_mmr_py.rate_latest, contests, "mmr-fast"), 1)
    ours = seconds(lambda: Replay(prowess.system(DEFAULT), replace(table), compiled=True).standings)
    return Figure(f"Replay, {DEFAULT}, {len(table):,} Codeforces contests", ours, "s", "elo-mmr-py", theirs, 20)


def _replays_alone(table: MatchTable, systems: list[prowess.System]) -> float:
    """On as many threads as tuning has."""

    def replay(system: prowess.System) -> None:
        run_table(system, table, compiled=True)

    with threads(Backtest(table, replays=10**6)) as pool:
        return seconds(lambda: list(pool.map(replay, systems)), 1)


def _tuning(size: float) -> Iterator[Figure]:
    tennis, tunings = history("tennis_atp", size), []
    prowess.tune(history("tennis_atp", 1), DEFAULT, budget=8)
    ours = seconds(lambda: tunings.append(prowess.tune(tennis, DEFAULT)), 1)
    floor = _replays_alone(tennis, [tunings[0].system] * tunings[0].replays)
    peer = f"its {tunings[0].replays:,} replays alone"
    yield Figure(f"`tune` {DEFAULT} on tennis_atp", ours, "s", peer, floor, within=1.3)
    with tempfile.TemporaryDirectory() as folder:
        command = [*PROWESS, "tune", DATA / "tennis_atp.csv.gz", "--output", Path(folder, "tuned.toml")]
        ours, _ = process(command + ["--budget", 50] * (size < 1), 1)
    yield Figure("`prowess tune` on tennis_atp", ours, "s", "half a minute", 30, within=1)


def _comparing(size: float) -> Iterator[Figure]:
    for name, systems in (("go_tygem", None), ("codeforces", [DEFAULT, "weng-lin"])):
        table = history(name, size)
        ran = list(prowess.compare(table, systems).systems.values())
        ours = seconds(lambda: str(prowess.compare(table, systems)), 1)  # noqa: B023
        floor = _replays_alone(table, ran)
        yield Figure(f"`compare` {len(ran)} systems on {name}", ours, "s", "their replays alone", floor)


def _balancing() -> Iterator[Figure]:
    draw, system = random.Random(0), prowess.system()
    lobby = [system.rating(draw.gauss(1500, 250), draw.uniform(50, 200)) for _ in range(100)]

    def every_split() -> float:
        values = [rating.value for rating in lobby[:20]]
        half = sum(values) / 2 - values[0]
        return min(abs(sum(team) - half) for team in combinations(values[1:], 9))

    ours = 1000 * seconds(partial(prowess.balance, system, lobby[:20]))
    yield Figure("`balance` 20 players, exactly", ours, "ms", "summing every split", 1000 * seconds(every_split))
    for teams in (2, 20):
        ours = 1000 * seconds(partial(prowess.balance, system, lobby, teams))
        yield Figure(f"`balance` 100 players into {teams} teams", ours, "ms")


def _small_commands() -> Iterator[Figure]:
    floor, _ = process([sys.executable, "-c", "import polars"])
    players = prowess.replay(CLUB).standings["player"].to_list()
    for command, arguments in (("predict", players[:2]), ("balance", players), ("compare", []), ("tune", [])):
        ours, _ = process([*PROWESS, command, CLUB, *arguments])
        yield Figure(f"`prowess {command}` on the example club", ours, "s", "importing Polars", floor)
